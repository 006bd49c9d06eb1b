import { App, EXAMPLE, expect, test } from "./support/app";
import { open } from "./support/test";

const KEY = "toolgate.workspace.example";
const stored = (page, key) => page.evaluate((key) => localStorage.getItem(key), key);

/** Fills what room localStorage has left. */
function fill() {
  let text = "";
  for (let size = 1 << 22; size >= 1; size >>= 1) {
    try {
      localStorage.setItem("filler", text + "x".repeat(size));
      text += "x".repeat(size);
    } catch {
      // Too much: try half.
    }
  }
}

for (const [what, key, text, cause] of [
  ["a cut workspace", KEY, '{"version": 1, "name": "Mine", "agen', "line 1"],
  ["a newer workspace", KEY, '{"version": 2, "novel": true}', "newer release of Toolgate"],
  ["a newer log", "toolgate.log.example", '{"version": 2, "value": 7}', "newer Toolgate"],
]) {
  test(`${what} is never overwritten, and is offered as a download`, async ({ app, page }) => {
    await page.evaluate(([key, text]) => localStorage.setItem(key, text), [key, text]);
    await app.reload();
    await app.button("Invoke").click();
    await app.button("Delete rule 3").click();
    await app.reload();
    await app.go("Activity");
    await expect(page.getByRole("alert")).toContainText(cause);
    expect(await stored(page, key)).toBe(text);
    expect(await app.download(app.button("Download it"))).toBe(text);
    await app.button("Remove it").click();
    await expect(page.getByRole("alert")).toHaveCount(0);
  });
}

test("with storage disabled the app works, and a lasting notice offers Export", async ({
  page,
}) => {
  await page.addInitScript(() => {
    for (const name of ["localStorage", "sessionStorage"]) {
      Object.defineProperty(window, name, {
        get() {
          throw new DOMException("denied", "SecurityError");
        },
      });
    }
  });
  await open(page);
  const app = new App(page);
  await app.button("Delete rule 1").click();
  await app.expectReason("rule_allow");
  await app.go("Agents");
  const notice = page.getByRole("alert");
  await expect(notice).toContainText("storage is turned off");
  const saved = JSON.parse(await app.download(app.button("Export", notice)));
  expect(saved.rules).toHaveLength(EXAMPLE.rules.length - 1);
});

test("a full storage keeps the edit in memory, and saves it once there is room", async ({
  app,
  page,
}) => {
  const before = await stored(page, KEY);
  await page.evaluate(fill);
  await app.addRule({ tool: "a_new_tool" });
  const notice = page.getByRole("alert");
  await expect(notice).toContainText("Your latest changes to “Example: payments team”");
  expect(await stored(page, KEY)).toBe(before);
  await page.goto("#/learn/scopes");
  await expect(app.region("Lesson")).toBeVisible();
  expect(await app.download(app.button("Export", notice))).toContain("a_new_tool");

  await page.evaluate(() => localStorage.removeItem("filler"));
  await app.button("Leave the lesson").click();
  await app.go("Rules");
  await app.button("Delete rule 3").click();
  await expect(notice).toHaveCount(0);
  expect(await stored(page, KEY)).toContain("a_new_tool");
});

/** Whether the browser would ask before the page is left. */
const asksBeforeLeaving = (page) =>
  page.evaluate(() => !dispatchEvent(new Event("beforeunload", { cancelable: true })));

test("Undo saves a deleted workspace again, though an unsaved one took its room", async ({
  app,
  page,
}) => {
  const before = await stored(page, KEY);
  await page.evaluate(fill);
  await app.load({ name: "Only in memory", agents: EXAMPLE.agents });
  const menu = await app.workspaceMenu();
  await expect(menu.getByRole("button", { name: "Only in memory not saved" })).toBeVisible();
  await app.button("Example: payments team", menu).click();

  await app.workspaceMenu("Delete this workspace");
  await expect(page.getByText("not saved", { exact: true })).toHaveCount(0);
  await app.button("Undo", app.message).click();

  expect(await stored(page, KEY)).toBe(before);
  await expect(page.getByRole("alert")).toContainText("Your latest changes to “Only in memory”");
  const [question] = await Promise.all([
    page.waitForEvent("dialog").then(async (it) => (await it.accept(), it.type())),
    app.reload(),
  ]);
  expect(question).toBe("beforeunload");
  await expect(await app.workspaceMenu()).toContainText("Example: payments team");
});

test("leaving asks first only while something typed is not saved", async ({ app, page }) => {
  await app.button("Edit rule 1").click();
  expect(await asksBeforeLeaving(page)).toBe(false);
  await app.field("Value").fill("250");
  expect(await asksBeforeLeaving(page)).toBe(true);
  await app.saveRule();
  expect(await asksBeforeLeaving(page)).toBe(false);
});

test("the log gives way before a policy does", async ({ app, page }) => {
  await app.button("Delete rule 3").click();
  for (let call = 0; call < 5; call++) await app.button("Invoke").click();
  await page.evaluate(fill);
  await app.addRule({ tool: "a_new_tool" });
  await expect(page.getByRole("alert")).toContainText("Your workspaces are saved");
  expect(await stored(page, KEY)).toContain("a_new_tool");
  expect(await stored(page, "toolgate.log.example")).toBeNull();
});

test.describe("two tabs", () => {
  test("stay in step, and an open editor does not undo the other's edit", async ({ app }) => {
    const other = await app.otherTab();
    await app.button("Delete rule 9").click();
    await app.button("Edit rule 1").click();
    await app.field("Value").fill("250");
    await other.button("Delete rule 3").click();
    await expect(app.rule(3)).toHaveCount(0);
    await expect(app.button("Undo", app.page.getByRole("banner"))).toBeDisabled();
    await app.saveRule();
    await expect(other.rule(1)).toContainText("above 250");
    expect(JSON.parse(await other.exported()).rules).toHaveLength(EXAMPLE.rules.length - 2);
  });

  test("the call being tried follows the other's rename", async ({ app }) => {
    await app.setArgument("amount", "777");
    const other = await app.otherTab();
    await other.go("Agents");
    await other.renameAgent("billing", "finance");
    await expect(app.field("Call as")).toHaveValue("agent:finance");
  });

  test("an edit builds on what was stored a moment ago", async ({ app, page }) => {
    // A write from this page raises no storage event here. That simulates another tab's write whose
    // event has not arrived yet.
    const text = JSON.stringify({ ...EXAMPLE, name: "Renamed elsewhere" });
    await page.evaluate(([key, text]) => localStorage.setItem(key, text), [KEY, text]);
    await app.button("Delete rule 3").click();
    const saved = JSON.parse(await stored(page, KEY));
    expect([saved.name, saved.rules.length]).toEqual([
      "Renamed elsewhere",
      EXAMPLE.rules.length - 1,
    ]);
  });

  test("a message offers no Undo that the other's edit has ended", async ({ app }) => {
    const other = await app.otherTab();
    await app.button("Delete rule 9").click();
    await other.button("Delete rule 3").click();
    await expect(app.message).toContainText("can no longer be undone");
    await expect(app.button("Undo", app.message)).toHaveCount(0);
  });

  test("an open editor says that the other has deleted its rule", async ({ app }) => {
    const other = await app.otherTab();
    await app.button("Edit rule 2").click();
    await other.button("Delete rule 2").click();
    await expect(app.message).toContainText("Rule 2 was deleted");
    await app.saveRule();
    await expect(app.rule(10)).toBeVisible();
  });

  test("Rename renames nothing once the other has deleted its workspace", async ({ app }) => {
    await app.workspaceMenu("New empty workspace");
    const other = await app.otherTab();
    await app.workspaceMenu("Rename");
    await app.field("Name", app.dialog).fill("Renamed");
    await other.workspaceMenu("Delete this workspace");
    await expect(app.dialog).toHaveCount(0);
    await expect(await app.workspaceMenu()).not.toContainText("Renamed");
  });

  test("each keeps its own open workspace across a reload", async ({ app }) => {
    const other = await app.otherTab();
    await other.workspaceMenu("New empty workspace");
    await app.reload();
    await expect(app.page.getByRole("banner")).toContainText("Untitled");
    await expect(app.rule(1)).toBeVisible();
  });
});

test("saving one part of a rule keeps another tab's edit to another part", async ({ app }) => {
  const other = await app.otherTab();
  await app.button("Edit rule 1").click();
  await app.field("Note").fill("Agreed with finance");
  await other.button("Edit rule 1").click();
  await other.field("Value").fill("7");
  await other.saveRule();
  await app.saveRule();
  await expect(other.rule(1)).toContainText(/above 7.*Agreed with finance/);
});

test("saving one part of a tool keeps another tab's edit to another part", async ({ app }) => {
  const other = await app.otherTab("./#/catalog");
  await app.go("Catalog");
  await app.button("Edit get_balance").click();
  await app.field("Description").fill("In cents");
  await other.button("Edit get_balance").click();
  await other.field("Required scope").fill("audit");
  await other.button("Save the tool").click();
  await app.page.keyboard.press("Escape");
  await app.button("Undo", app.message).click();
  await app.button("Save the tool").click();
  await expect(other.page.getByRole("group", { name: "Tool get_balance" })).toContainText(
    /In cents.*audit/,
  );
});

test("an edit stores the traced call again only if it renames a part of it", async ({
  app,
  page,
}) => {
  await app.setArgument("amount", "7");
  const writes = await page.evaluateHandle(() => {
    const [keys, store] = [[], Storage.prototype.setItem];
    Storage.prototype.setItem = function (key, text) {
      keys.push(key);
      store.call(this, key, text);
    };
    return keys;
  });
  await app.button("Delete rule 3").click();
  expect(await writes.jsonValue()).toEqual([KEY]);
});
