import type { Page } from "@playwright/test";
import { EXAMPLE, expect, expectAccessible, test } from "./support/app";

/** Each entry of the navigation, with its tabs. The tests fail if one is missing here. */
const PAGES = {
  Learn: [],
  Catalog: [],
  Agents: ["Agents", "Delegation"],
  Rules: ["Rules", "Guided start"],
  Enforce: ["Install", "Rollout"],
  Settings: ["Files", "All rules", "What the model sees", "Session", "Starter settings"],
  Compare: ["Compare", "Convert"],
  Findings: ["Findings", "Goals", "Tidy"],
  Tests: ["Tests", "Changes", "Access matrix"],
  History: ["Activity", "Replay"],
};

const startingWith = (labels: string[]) => labels.map((label) => new RegExp(`^\\s*${label}`));

for (const [screen, viewport] of [
  ["a wide screen", { width: 1440, height: 900 }],
  ["a phone", { width: 390, height: 844 }],
] as const) {
  test.describe(`on ${screen}`, () => {
    test.use({ viewport });

    async function expectUsable(page: Page) {
      await expect(page.locator("[aria-busy=true]")).toHaveCount(0);
      await expectAccessible(page);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(viewport.width);
    }

    for (const [entry, labels] of Object.entries(PAGES)) {
      test(`every page of ${entry} passes axe, light and dark, and fits the width`, async ({
        app,
        page,
      }) => {
        test.slow();
        await app.button("Invoke").click();
        await expect(page.getByRole("navigation").getByRole("link")).toHaveText(
          startingWith(Object.keys(PAGES)),
        );
        await app.go(entry);
        const tabs = page.getByRole("group", { name: "Tabs" }).getByRole("link");
        await expect(tabs).toHaveText(startingWith(labels));
        if (!labels.length) await expectUsable(page);
        for (const label of labels) {
          await test.step(label, async () => {
            await app.tab(label).click();
            await expect(app.tab(label)).toHaveAttribute("aria-current", "true");
            await expectUsable(page);
          });
        }
      });
    }

    test("the folder dialog and an import that changes a tool pass axe, and fit", async ({
      app,
      page,
    }) => {
      test.slow();
      const overflow = () => app.dialog.evaluate((it) => it.scrollWidth - it.clientWidth);
      await app.button("Keep to a folder").click();
      await app.field("Folders").fill("/docs");
      await expect(app.dialog).toContainText("path is outside /docs");
      await expectUsable(page);
      expect(await overflow()).toBe(0);
      await page.keyboard.press("Escape");

      const [first, ...rest] = EXAMPLE.servers[0].tools;
      const tools = [{ ...first, description: "Moves money. ".repeat(20) }, ...rest];
      await app.go("Catalog");
      await app.button("Import again").click();
      await app.startsWorkspace.uncheck();
      await app.field("Or paste it").fill(JSON.stringify({ tools }));
      await expect(app.dialog).toContainText("transfer_funds changed its description");
      await expectUsable(page);
      expect(await overflow()).toBe(0);
    });
  });
}

test("editors, dialogs and the approval queue pass axe", async ({ app, page }) => {
  test.slow();
  await app.chooseTool("send_email");
  await app.button("Invoke").click();
  await app.button("Edit rule 1").click();
  await app.field("Value").fill("lots");
  await expectAccessible(page);
  await app.go("Delegation");
  await app.button("Kill researcher").click();
  await expectAccessible(page);
  for (const opener of ["Create a token", "Open your file", "Share"]) {
    await app.button(opener).click();
    await expectAccessible(page);
    await page.keyboard.press("Escape");
    await expect(app.button(opener)).toBeFocused();
  }
});

test("a rule is edited and moved with the keyboard alone", async ({ app, page }) => {
  const tabTo = async (target) => {
    for (let presses = 0; presses < 120; presses++) {
      if (await target.evaluate((element) => element === document.activeElement)) return;
      await page.keyboard.press("Tab");
    }
    throw new Error(`Tab never reached ${target}`);
  };
  await tabTo(app.button("Edit rule 1"));
  await page.keyboard.press("Enter");
  await tabTo(app.field("Value"));
  await page.keyboard.type("900\n");
  await app.expectReason("rule_allow");
  await expect(app.rule(1)).toBeFocused();
  await tabTo(app.button("Move rule 1 down"));
  await page.keyboard.press("Enter");
  await expect(app.button("Move rule 1 down")).toBeFocused();
  await expect(app.rule(1)).toContainText("priority 25");
});

test("on a phone the verdict stays in view", async ({ app, page }) => {
  await page.setViewportSize({ width: 390, height: 700 });
  const bar = page.getByRole("complementary", { name: "Verdict in brief" });
  await app.button("Delete rule 1").click();
  await expect(bar).toBeInViewport();
  await expect(bar).toContainText("Allowed by rule 2");
  await bar.getByRole("button").click();
  await expect(app.verdict).toBeInViewport();
});

test("a control that goes away hands the focus on", async ({ app, page }) => {
  await app.button("Edit rule 3").click();
  await app.button("Add a constraint").press("Enter");
  await expect(app.field("Argument", app.ruleEditor)).toBeFocused();
  await app.button("Remove this constraint").press("Enter");
  await expect(app.button("Add a constraint")).toBeFocused();
  await page.keyboard.press("Escape");

  await app.go("Agents");
  await app.button("Add an agent").click();
  await app.field("Name").press("Escape");
  await expect(app.button("Add an agent")).toBeFocused();

  await app.go("Catalog");
  await app.button("Edit read_file").click();
  await app.button("Save the tool").press("Enter");
  await expect(page.getByRole("group", { name: "Tool read_file", exact: true })).toBeFocused();

  const deny = ["a", "b", "c", "d", "e"].map((name) => `Write(/${name}/**)`);
  await app.openSettings(JSON.stringify({ permissions: { deny } }));
  await app.button("Show all 5").press("Enter");
  await expect(app.main.getByRole("article").nth(3)).toBeFocused();
  await app.button("Add to the local settings").press("Enter");
  await expect(app.verdict).toBeFocused();
});

test("on a small laptop the rule editor shows a tool's whole name", async ({ app, page }) => {
  await page.setViewportSize({ width: 1024, height: 700 });
  await app.button("Edit rule 1").click();
  const tool = app.field("Tool", app.ruleEditor);
  expect(await tool.evaluate((box) => box.scrollWidth - box.clientWidth)).toBe(0);
});

test("the focus stays in the page after a delete", async ({ app }) => {
  for (const [where, name] of [
    ["Rules", "rule 3"],
    ["Tests", EXAMPLE.tests[1].name],
    ["Delegation", "t2"],
    ["Agents", "planner"],
    ["Catalog", "get_balance"],
  ]) {
    await app.go(where);
    await app.button(`Delete ${name}`).press("Enter");
    await expect(app.button(`Delete ${name}`)).toHaveCount(0);
    await expect(app.main.locator(":focus"), where).toHaveCount(1);
  }
});
