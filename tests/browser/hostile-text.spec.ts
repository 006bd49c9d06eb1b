// Markup, terminal escapes and formulas in names, descriptions and arguments stay text.
import type { Page } from "@playwright/test";
import { expect, test } from "./support/app";

const HOSTILE = `=1+1"'><em data-injected>marked</em>\u001b[2J\u009b\u202eend`;
const STEERING = ["\u001b", "\u009b", "\u202e"];

const call = { agent: HOSTILE, tool: HOSTILE, input: { [HOSTILE]: HOSTILE } };
const constraints = [{ arg: HOSTILE.replace("[", "\\["), equals: HOSTILE }];
const rule = { agent: HOSTILE, effect: "ask", tool: HOSTILE, note: HOSTILE, constraints };
const argument = { type: "string", description: HOSTILE, enum: [HOSTILE, "other"] };
const inputSchema = { type: "object", properties: { [HOSTILE]: argument } };
const rules = [`Bash(${HOSTILE} *)`, `Bash(${HOSTILE} *)`, `Read(${HOSTILE})`, HOSTILE];
const WORKSPACE = {
  name: HOSTILE,
  servers: [
    {
      name: HOSTILE,
      tools: [{ name: HOSTILE, description: HOSTILE, required_scope: "<em>", inputSchema }],
    },
  ],
  agents: [
    { id: HOSTILE, scopes: ["<em>"], default_mode: "allow" },
    { id: "helper", scopes: [], default_mode: "allow" },
  ],
  tokens: [{ id: HOSTILE, from: HOSTILE, to: "helper", scopes: ["<em>"] }],
  rules: [1, 2].map((id) => ({ id, priority: id, ...rule })),
  claude_code: { settings: { project: { permissions: { allow: rules } } } },
  tests: [
    { name: HOSTILE, call, expect: "deny" },
    { name: `${HOSTILE} never`, never: { tool: HOSTILE } },
  ],
};

/** Checks that no markup was injected, and that only text boxes hold raw control characters. */
async function expectOnlyText(page: Page, where: string) {
  await expect(page.locator("[data-injected]"), where).toHaveCount(0);
  const raw = await page.evaluate((steering) => {
    const steers = (text: string | null) => steering.some((it) => text?.includes(it));
    const shown = (element: Element) => [
      ...[...element.childNodes].map((node) => node.nodeValue),
      ...["title", "placeholder"].map((name) => element.getAttribute(name)),
    ];
    const elements = [...document.querySelectorAll("title, body *:not(textarea)")];
    const found = elements.filter((it) => !it.closest(".code-editor") && shown(it).some(steers));
    return found.map((element) => element.outerHTML.slice(0, 200));
  }, STEERING);
  expect.soft(raw, where).toEqual([]);
}

function expectSafeExport(text: string) {
  expect(text).toContain("data-injected");
  expect.soft(STEERING.filter((it) => text.includes(it))).toEqual([]);
  // Exports are JSON, so no line can start a spreadsheet formula.
  expect(text).not.toMatch(/^\s*[=+@]/m);
}

test("every page and export shows hostile text as text", async ({ app, page }) => {
  test.slow();
  await app.load(WORKSPACE);
  await expect(app.panel).toContainText("<em data-injected>marked</em>⟨U+001B⟩[2J");
  await app.button("Invoke").click();
  await app.openFile("history.jsonl", JSON.stringify(call) + "\n");

  const unvisited = await page.getByRole("navigation").first().getByRole("link").all();
  const routes = new Set(await Promise.all(unvisited.map((link) => link.getAttribute("href"))));
  for (const route of routes) {
    await page.goto(route!);
    await expect(page.locator("nav [aria-current=page]").first()).toBeVisible();
    await expect(page.locator("[aria-busy=true], progress")).toHaveCount(0);
    await expectOnlyText(page, route!);
    // A page's own tabs and rows are routes too. Lessons open workspaces of their own.
    for (const link of await app.main.locator("a[href^='#/']:not([href^='#/learn'])").all()) {
      routes.add(await link.getAttribute("href"));
    }
  }
  expect(routes.size).toBeGreaterThan(12);

  await app.go("Rules");
  await app.button("Edit rule 1").click();
  await expectOnlyText(page, "the rule editor");
  await app.go("Delegation");
  await app.button("Create a token").click();
  await expectOnlyText(page, "minting");
  await page.keyboard.press("Escape");

  expectSafeExport(await app.exported());
  await app.go("Activity");
  expectSafeExport(await app.download(app.button(/^Export/, app.main)));
});
