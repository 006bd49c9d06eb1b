import { defineConfig } from "@playwright/test";
import { onPath } from "./support/programs";

export default defineConfig({
  outputDir: "../../test-results",
  forbidOnly: Boolean(process.env.CI),
  fullyParallel: true,
  // A test that needs its second try is reported as flaky.
  retries: process.env.CI ? 1 : 0,
  reporter: "list",
  timeout: 60_000,
  expect: { timeout: 10_000 },
  use: {
    viewport: { width: 1440, height: 900 },
    actionTimeout: 10_000,
    screenshot: "only-on-failure",
    // A worker would hide requests from `page.route`. The offline tests allow it.
    serviceWorkers: "block",
    launchOptions: {
      // With neither, Playwright uses the browser that it downloaded.
      executablePath:
        process.env.CHROMIUM || onPath("chromium", "chromium-browser", "google-chrome"),
      args: [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--disable-quic",
      ],
    },
  },
});
