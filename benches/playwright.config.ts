import { defineConfig } from "@playwright/test";
import tests from "../tests/browser/playwright.config";

export default defineConfig(tests, {
  outputDir: "../test-results",
  reporter: "./rows-only.ts",
  timeout: 300_000,
  workers: 1,
});
