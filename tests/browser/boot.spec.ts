import { readFileSync } from "node:fs";
import { expect, expectAccessible, open, ready, test } from "./support/test";

test.describe("starting", () => {
  test("says what Toolgate is before the wasm arrives", async ({ page }) => {
    const held = new Promise((resolve) => page.route("**/app.wasm", resolve));
    await page.goto("./", { waitUntil: "domcontentloaded" });
    await expect(page.getByRole("heading", { name: "Will this tool call run" })).toBeVisible();
    await expect(page.getByRole("status")).toHaveText("Loading…");

    await (await held).continue();
    await ready(page);
    await expect(page.locator(".boot")).toHaveCount(0);
  });

  test("names the cause when the wasm is missing, and Reload tries again", async ({ page }) => {
    await page.route("**/*.wasm", (route) => route.fulfill({ status: 404 }));
    await page.goto("./");
    await expect(page.getByRole("heading", { name: "Toolgate could not start" })).toBeVisible();
    await expect(page.getByText("app.wasm answered 404")).toBeVisible();

    await page.unrouteAll();
    await page.getByRole("button", { name: "Reload" }).click();
    await ready(page);
  });

  test("gives verdicts before the second module arrives, and keeps what was typed", async ({
    page,
  }) => {
    const held = new Promise((resolve) => page.route("**/rest.wasm", resolve));
    await page.goto("./");
    const [verdict, amount] = [
      page.locator("#verdict"),
      page.getByLabel("amount", { exact: true }),
    ];
    await expect(verdict).toContainText("Refused by rule 1");
    await expect(page.getByRole("main")).toContainText("Loading the pages…");
    await expectAccessible(page);
    await amount.fill("50");
    await page.getByRole("button", { name: "Invoke" }).click();
    await page.getByRole("button", { name: "Save as test" }).click();
    await expect(verdict).toHaveAttribute("data-verdict", "allow");

    await page.getByLabel("Call as").selectOption("agent:coder");
    await expect(verdict).toHaveText("Loading the model of Claude Code…");
    await expect(page.getByRole("button", { name: "Invoke" })).toBeDisabled();
    await amount.focus();
    await (await held).continue();
    await ready(page);
    await expect(verdict).toHaveAttribute("data-verdict");
    await expect(amount).toHaveValue("50");
    await expect(amount).toBeFocused();
    await expect(page.getByRole("link", { name: "Tests" })).toContainText("11/11");
  });

  for (const link of ["#/link/abc", "#/learn/scopes"]) {
    test(`gives no verdict from another workspace while ${link} loads`, async ({ page }) => {
      await page.route("**/rest.wasm", () => {});
      await page.goto(`./${link}`);
      await expect(page.getByRole("main").getByRole("status")).toHaveText("Loading the pages…");
      await expect(page.locator("#verdict")).toHaveCount(0);
    });
  }

  test("says when the second module cannot be downloaded, and tries again", async ({ page }) => {
    await page.route("**/rest.wasm", (route) => route.fulfill({ body: "cut short" }));
    await page.goto("./#/findings");
    await expect(page.getByRole("alert")).toContainText("could not be downloaded");
    await expect(page.locator("#verdict")).toContainText("Refused by rule 1");
    await page.getByLabel("Call as").selectOption("agent:coder");
    await expect(page.locator("#verdict")).toContainText("could not be downloaded");
    await page.unrouteAll();
    await page.getByRole("button", { name: "Try again" }).click();
    await expect(page.locator("#verdict")).toHaveAttribute("data-verdict", "deny");
    await expect(page.getByRole("heading", { name: "Findings", level: 1 })).toBeVisible();
  });

  test("advises a reload, after a while, when the script never arrives", async ({ page }) => {
    await page.route("**/app.js", (route) => route.abort());
    await page.goto("./");
    await expect(page.getByText("This is taking long")).toBeHidden();
    await page.evaluate(() => document.getAnimations().forEach((animation) => animation.finish()));
    await expect(page.getByText("This is taking long")).toBeVisible();
  });

  test("says so when the browser has no WebAssembly", async ({ page }) => {
    await page.addInitScript(() => delete window.WebAssembly);
    await page.goto("./");
    await expect(page.getByText("with WebAssembly turned on")).toBeVisible();
  });

  test.describe("without JavaScript", () => {
    test.use({ javaScriptEnabled: false });

    test("asks for it", async ({ page }) => {
      await page.goto("./");
      await expect(page.locator("noscript p")).toBeVisible();
      await expect(page.getByText("Loading…")).toBeHidden();
    });
  });
});

test.describe("a crash", () => {
  const crashed = { name: "Toolgate stopped unexpectedly" };
  const panic = (detail) => dispatchEvent(new CustomEvent("toolgate:panic", { detail }));

  test("shows the message as text and offers each saved workspace", async ({ page, problems }) => {
    const saved = { one: '{"name":"<b>Zahlungsläufe</b>"}', two: '{"name": "cut sho' };
    await open(page);
    await page.evaluate((saved) => {
      localStorage.clear();
      localStorage.setItem("toolgate.workspace.one", saved.one);
      localStorage.setItem("toolgate.workspace.two", saved.two);
      localStorage.setItem("toolgate.signing-key", "secret");
    }, saved);
    await page.evaluate(panic, "<img src=x> went wrong");

    await expect(page.getByRole("heading", crashed)).toBeFocused();
    await expect(page.getByText("<img src=x> went wrong")).toBeVisible();
    const links = page.getByRole("link");
    await expect(links).toHaveText(["Download <b>Zahlungsläufe</b>", "Download two"]);
    for (const [index, text] of Object.values(saved).entries()) {
      const download = page.waitForEvent("download");
      await links.nth(index).click();
      expect(readFileSync(await (await download).path(), "utf8")).toBe(text);
    }
    await expectAccessible(page);
    expect(problems.splice(0)).toEqual(["panic: <img src=x> went wrong"]);
  });

  test("is shown for a wasm trap, and Reload brings the app back", async ({ page, problems }) => {
    await open(page);
    await page.evaluate(async () => {
      // (module (func (export "f") unreachable))
      const trap = "AGFzbQEAAAABBAFgAAADAgEABwUBAWYAAAoFAQMAAAs=";
      const bytes = Uint8Array.from(atob(trap), (byte) => byte.charCodeAt(0));
      setTimeout((await WebAssembly.instantiate(bytes)).instance.exports.f);
    });
    await expect(page.getByRole("heading", crashed)).toBeVisible();
    await expect(page.getByText("RuntimeError: unreachable")).toBeVisible();

    await page.getByRole("button", { name: "Reload" }).click();
    await ready(page);
    expect(problems.splice(0).sort()).toEqual([
      "error: unreachable",
      "panic: RuntimeError: unreachable",
    ]);
  });

  test("offers what is only in memory when storage is disabled", async ({ page, problems }) => {
    await page.addInitScript(() =>
      Object.defineProperty(window, "localStorage", {
        get() {
          throw new DOMException("denied", "SecurityError");
        },
      }),
    );
    await open(page);
    await page.evaluate(panic, "went wrong");
    await expect(page.getByRole("link")).toHaveText(["Download Example: payments team"]);
    expect(problems.splice(0)).toEqual(["panic: went wrong"]);
  });
});
