// A short run in the system's Firefox. Playwright can drive only its own patched build of that, so
// this uses Puppeteer.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "@playwright/test";
import puppeteer, { type Page } from "puppeteer-core";
import { serveDirectory } from "../../scripts/site/server.js";
import { onPath } from "./support/programs";
import { DIST } from "./support/test";

async function expectVerdict(page: Page, words: string) {
  await page.waitForSelector("html[data-ready]");
  await expect.poll(() => page.$eval("#verdict", (it) => it.textContent)).toContain(words);
}

test("Firefox gives a verdict, keeps an edit over a reload, and runs the single file", async () => {
  test.setTimeout(180_000);
  const { url, server } = await serveDirectory(DIST, { base: "/" });
  const executablePath = process.env.FIREFOX || onPath("firefox", "firefox-esr");
  const browser = await puppeteer.launch({ browser: "firefox", executablePath });
  try {
    const [page, errors] = [await browser.newPage(), [] as unknown[]];
    page.on("pageerror", (error) => errors.push(error));
    await page.setViewport({ width: 1440, height: 900 });
    for (const address of [url, pathToFileURL(join(DIST, "toolgate.html")).href]) {
      await page.goto(`${address}#/agents`);
      await expectVerdict(page, "Refused by rule 1");
      await page.locator('main [aria-label="Kill billing"]').click();
      await expectVerdict(page, "kill switch");
      await page.reload();
      await expectVerdict(page, "kill switch");
    }
    expect(errors).toEqual([]);
  } finally {
    await browser.close();
    server.close().closeAllConnections();
  }
});
