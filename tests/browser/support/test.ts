// The `test` that every spec uses: it serves dist/ from a sub-path and watches every page.
import { fileURLToPath } from "node:url";
import { AxeBuilder } from "@axe-core/playwright";
import { test as base, expect, type Page } from "@playwright/test";
import { serveDirectory } from "../../../scripts/site/server.js";

export { expect };

export const DIST = fileURLToPath(new URL("../../../dist", import.meta.url));

export const test = base.extend<{ problems: string[] }, { siteUrl: string }>({
  siteUrl: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads dependencies from the pattern.
    async ({}, use) => {
      const { url, server } = await serveDirectory(DIST, { base: "/some/sub-path/" });
      await use(url);
      server.close().closeAllConnections();
    },
    { scope: "worker" },
  ],

  baseURL: ({ siteUrl }, use) => use(siteUrl),

  // Fails the test on an uncaught error, a panic, a policy violation or a request to another origin.
  // A test that causes one on purpose takes it out: `expect(problems.splice(0)).toEqual(...)`.
  problems: [
    async ({ context, baseURL }, use) => {
      const problems: string[] = [];
      context.on("weberror", (error) => problems.push(`error: ${error.error().message}`));
      context.on("request", (request) => {
        const url = new URL(request.url());
        if (url.protocol !== "file:" && url.host && url.origin !== new URL(baseURL!).origin) {
          problems.push(`request: ${url}`);
        }
      });
      await context.exposeFunction("reportProblem", (problem: string) => problems.push(problem));
      await context.addInitScript(() => {
        addEventListener("securitypolicyviolation", (event) =>
          reportProblem(`policy: ${event.effectiveDirective} ${event.blockedURI}`),
        );
        addEventListener("toolgate:panic", (event) => reportProblem(`panic: ${event.detail}`));
      });
      await use(problems);
      expect(problems).toEqual([]);
    },
    { auto: true },
  ],
});

/** Waits until the app has mounted, as after a reload. */
export async function ready(page: Page) {
  await expect(page.locator("html")).toHaveAttribute("data-ready", { timeout: 30_000 });
  await expect(page.getByRole("banner")).toContainText("Toolgate");
}

/** Opens the app, at a route such as `#/rules` if one is given. */
export async function open(page: Page, url = "./") {
  await page.goto(url);
  await ready(page);
}

/** Runs axe on the page as it stands, in light and in dark. */
export async function expectAccessible(page: Page) {
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    // Preloading fetches the stylesheets again, which the single file's policy refuses.
    const { violations } = await new AxeBuilder({ page }).options({ preload: false }).analyze();
    const found = violations.flatMap(({ id, nodes }) =>
      nodes.map((node) => `${colorScheme}: ${id} at ${node.target}: ${node.failureSummary}`),
    );
    expect(found).toEqual([]);
  }
}
