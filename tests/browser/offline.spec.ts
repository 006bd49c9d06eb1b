import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { writeRelease } from "../../scripts/site/release.js";
import { serveDirectory } from "../../scripts/site/server.js";
import { test as base, DIST, expect, open, ready } from "./support/test";

// Each test gets its own server and copy of the site, which the test can change or stop.
const test = base.extend({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads dependencies from the pattern.
  host: async ({}, use, testInfo) => {
    const directory = testInfo.outputPath("site");
    cpSync(DIST, directory, { recursive: true });
    const { url, server } = await serveDirectory(directory, { base: "/toolgate/" });
    const requests: string[] = [];
    server.on("request", (request) => requests.push(request.url));
    const stop = () => server.close().closeAllConnections();
    await use({ url, directory, requests, stop });
    stop();
    rmSync(directory, { recursive: true });
  },
  baseURL: ({ host }, use) => use(host.url),
});

test.use({ serviceWorkers: "allow" });

const codeFolder = (site: string) => readdirSync(site).find((name) => name.startsWith("app-"))!;

/** Replaces the host's files with a release whose page, styles, script and wasm all differ. */
function publishNextRelease(directory: string) {
  const built = (name: string) => readFileSync(join(DIST, codeFolder(DIST), name));
  // Appending an empty custom section named "x" changes the hash and keeps the wasm valid.
  const emptyCustomSection = Buffer.from([0, 2, 1, 0x78]);
  rmSync(directory, { recursive: true });
  writeRelease(directory, {
    html: readFileSync(join(DIST, "../index.html"), "utf8"),
    css: `${built("app.css")}\n/* next */`,
    script: `${built("app.js")}\n// next`,
    wasm: Buffer.concat([built("app.wasm"), emptyCustomSection]),
    rest: built("rest.wasm"),
  });
}

async function firstVisit(page: Page) {
  await open(page);
  await expect
    .poll(() => page.evaluate(() => navigator.serviceWorker.controller?.state))
    .toBe("activated");
}

/** Reloads, and gives the folders that the styles, script and wasm came from. */
async function reloadedFrom(page: Page) {
  await page.reload();
  await ready(page);
  const urls = await page.evaluate(() => performance.getEntries().map((entry) => entry.name));
  return [...new Set(urls.flatMap((url) => url.match(/app-[0-9a-f]+/) ?? []))];
}

test("after one visit the site loads with no network", async ({ page, context, host }) => {
  await firstVisit(page);
  await expect(page.getByText("A new version")).toHaveCount(0);
  expect(host.requests).toContain("/service-worker.js");
  expect(host.requests).not.toContain("/toolgate.html");

  host.stop();
  await context.setOffline(true);
  await open(await context.newPage());
  await open(await context.newPage(), "index.html?from=a-link");
});

test("the browser finds the site installable", async ({ page, context }) => {
  await firstVisit(page);
  const devtools = await context.newCDPSession(page);
  expect((await devtools.send("Page.getAppManifest")).errors).toEqual([]);
  const { installabilityErrors } = await devtools.send("Page.getInstallabilityErrors");
  // Playwright's contexts are private windows, where nothing installs.
  expect(installabilityErrors.filter(({ errorId }) => errorId !== "in-incognito")).toEqual([]);
});

test("a new release replaces the old one whole, and keeps the data", async ({ page, host }) => {
  await firstVisit(page);
  await page.evaluate(async () => {
    localStorage.setItem("probe", "kept");
    await caches.open("another site");
  });
  const stored = await page.evaluate(() => ({ ...localStorage }));

  publishNextRelease(host.directory);
  expect(await reloadedFrom(page)).toEqual([codeFolder(DIST)]);
  const notice = page.getByRole("complementary", { name: "Update" });
  await expect(notice).toContainText("A new version", { timeout: 30_000 });

  host.stop();
  await Promise.all([
    page.waitForEvent("load"),
    notice.getByRole("button", { name: "Reload" }).click(),
  ]);
  await ready(page);
  expect(codeFolder(host.directory)).not.toBe(codeFolder(DIST));
  expect(await reloadedFrom(page)).toEqual([codeFolder(host.directory)]);
  expect(await page.evaluate(() => ({ ...localStorage }))).toEqual(stored);
  expect(await page.evaluate(() => caches.keys())).toEqual([
    "another site",
    expect.stringContaining("toolgate"),
  ]);
});

test("a half-published release leaves the old one running", async ({ page, host }) => {
  await firstVisit(page);
  publishNextRelease(host.directory);
  writeFileSync(join(host.directory, codeFolder(host.directory), "app.wasm"), "cut short");

  const outcome = await page.evaluate(async () => {
    const { installing } = await (await navigator.serviceWorker.ready).update();
    await new Promise((resolve) => installing.addEventListener("statechange", resolve));
    return installing.state;
  });
  expect(outcome).toBe("redundant");
  host.stop();
  expect(await reloadedFrom(page)).toEqual([codeFolder(DIST)]);
});
