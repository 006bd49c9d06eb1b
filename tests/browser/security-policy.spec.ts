import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { DIST, expect, open, ready, test } from "./support/test";

/** The single file, away from the rest of the site. */
function singleFileUrl() {
  const path = test.info().outputPath("toolgate.html");
  copyFileSync(join(DIST, "toolgate.html"), path);
  return pathToFileURL(path).href;
}

test("the single file runs from disk, asks for nothing and keeps its storage", async ({ page }) => {
  const url = singleFileUrl();
  const requests: string[] = [];
  page.on("request", (request) => requests.push(request.url()));
  await open(page, url);
  await expect(page.locator("html")).toHaveAttribute("data-single-file");
  expect(requests).toEqual([url]);

  await page.evaluate(() => localStorage.setItem("probe", "kept"));
  await page.reload();
  await ready(page);
  expect(await page.evaluate(() => localStorage.getItem("probe"))).toBe("kept");
});

for (const [form, url] of [
  ["the site", () => "./"],
  ["the single file", singleFileUrl],
] as const) {
  test(`${form} refuses inline code and other origins`, async ({ page, problems, siteUrl }) => {
    // The test's own server, under a name that makes it another origin.
    const elsewhere = siteUrl.replace("127.0.0.1", "localhost");
    await open(page, url());
    await page.evaluate(async (elsewhere) => {
      const script = document.createElement("script");
      script.textContent = "document.title = 'injected'";
      document.body.append(script);
      document.body.setAttribute("style", "display: none");
      await fetch(elsewhere, { mode: "no-cors" }).catch(() => {});
    }, elsewhere);

    await expect.poll(() => problems.length).toBe(3);
    expect(problems.splice(0).sort()).toEqual([
      `policy: connect-src ${elsewhere}`,
      "policy: script-src-elem inline",
      "policy: style-src-attr inline",
    ]);
    await expect(page).not.toHaveTitle("injected");
    await expect(page.getByRole("banner")).toBeVisible();
  });
}
