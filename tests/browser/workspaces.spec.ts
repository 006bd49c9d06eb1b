import { App, EXAMPLE, expect, test } from "./support/app";
import { open } from "./support/test";

const SECRET = "AKIAIOSFODNN7EXAMPLE";
const withSecret = { ...EXAMPLE, rules: [{ ...EXAMPLE.rules[0], note: `key ${SECRET}` }] };

test("an import of the same name stands beside the original", async ({ app }) => {
  await app.load({ ...EXAMPLE, rules: [] });
  await expect(app.main).toContainText("No rules");
  const menu = await app.workspaceMenu();
  await expect(menu).toContainText("Example: payments team 2");
  await app.button("Example: payments team", menu).click();
  await expect(app.rule(1)).toBeVisible();
});

test("a bad file gives the place and the cause, and changes nothing", async ({ app, page }) => {
  const before = await page.evaluate(() => JSON.stringify(localStorage));
  const rule = '{"id": 1, "effect": "allow", "tool": "*", "priority": 1, "constrants": []}';
  await app.openFile("mine.json", `{"version": 1,\n "rules": [${rule}]}`);
  await expect(app.dialog.getByRole("alert")).toContainText(/Line 2.*did you mean constraints/);
  expect(await page.evaluate(() => JSON.stringify(localStorage))).toBe(before);
});

test("a file saved as UTF-16 with CRLF opens like a clean one", async ({ app }) => {
  const text = JSON.stringify({ ...EXAMPLE, name: "Zahlungsläufe" }, null, 2);
  await app.openFile("a.json", Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le"));
  await expect(app.message).toContainText("Opened");
  expect(JSON.parse(await app.exported())).toEqual(JSON.parse(text));
});

test("a file dropped anywhere opens", async ({ app, page }) => {
  const dataTransfer = await page.evaluateHandle(() => {
    const data = new DataTransfer();
    data.items.add(new File(['{"version": 1, "name": "Dropped"}'], "a.json"));
    return data;
  });
  await app.main.dispatchEvent("drop", { dataTransfer });
  await expect(app.main).toContainText("No rules");
  expect(JSON.parse(await app.exported()).name).toBe("Dropped");
});

test("renaming and deleting a workspace can be undone", async ({ app }) => {
  await app.workspaceMenu("Make a copy");
  await app.workspaceMenu("Rename");
  await app.field("Name", app.dialog).fill("Staging");
  await app.button("Rename", app.dialog).click();
  await app.workspaceMenu("Delete this workspace");
  expect(
    JSON.parse(await app.page.evaluate(() => localStorage["toolgate.workspace.example"])),
  ).toEqual(EXAMPLE);
  await expect(app.button("Staging")).toHaveCount(0);
  await app.button("Undo", app.message).click();
  await app.reload();
  expect(JSON.parse(await app.exported()).name).toBe("Staging");
});

test("a workspace cannot be renamed to a name that is taken", async ({ app }) => {
  await app.workspaceMenu("New empty workspace");
  await app.workspaceMenu("Rename");
  await app.field("Name", app.dialog).fill(EXAMPLE.name);
  await app.button("Rename", app.dialog).click();
  await expect(app.dialog.getByRole("alert")).toContainText(/another workspace has this name/i);
  await app.page.keyboard.press("Escape");
  expect((await app.backup()).name).toBe("Untitled");
});

test("an export leaves secrets out and says so, and a full backup keeps them", async ({ app }) => {
  await app.load(withSecret);
  expect(await app.exported()).not.toContain(SECRET);
  await expect(app.dialog).toContainText("replaced 1 secret with <secret> in rule 1");
  await app.page.keyboard.press("Escape");
  expect(await app.exported("Full backup, with any secrets")).toContain(SECRET);
});

test.describe("a link", () => {
  async function share(app) {
    await app.button("Share").click();
    return app.dialog.getByRole("group", { name: "Link" }).innerText();
  }

  test("carries the workspace and the call, less secrets, and overwrites nothing", async ({
    app,
    page,
  }) => {
    await app.load({ ...withSecret, name: "Shared" });
    await app.setArgument("amount", "777");
    const link = await share(app);
    await expect(app.dialog).toContainText("replaced 1 secret with <secret> in rule 1");
    await page.evaluate(() => localStorage.clear());

    const reader = new App(await page.context().newPage());
    await open(reader.page);
    await reader.button("Delete rule 3").click();
    const own = await reader.exported();
    await reader.page.goto("about:blank");
    await open(reader.page, link);
    await expect(reader.verdict).toContainText("amount is 777");
    await expect(reader.rule(1)).toContainText("key <secret>");
    expect(reader.page.url()).not.toContain("link");
    await reader.workspaceMenu("Example: payments team");
    expect(await reader.exported()).toBe(own);
  });

  test("that is opened twice makes one workspace", async ({ app, page }) => {
    await app.workspaceMenu("Make a copy");
    await app.workspaceMenu("Rename");
    await app.field("Name", app.dialog).fill("Shared");
    await app.button("Rename", app.dialog).click();
    const link = await share(app);
    await page.keyboard.press("Escape");
    await app.workspaceMenu("Delete this workspace");
    for (const message of ["opened as a new workspace", "You already have the workspace"]) {
      await page.goto(link);
      await expect(app.message).toContainText(message);
    }
    await app.reload();
    await app.workspaceMenu("Example: payments team");
    await expect(app.button(/^Shared/, await app.workspaceMenu())).toHaveCount(1);
  });

  test("that was cut says so", async ({ app, page }) => {
    const link = await share(app);
    await page.keyboard.press("Escape");
    await page.goto(link.slice(0, -20));
    await expect(app.dialog).toContainText(/cannot be opened.*cut/);
  });

  test("that unpacks past the limit is refused", async ({ app, page }) => {
    const { deflateSync } = await import("node:zlib");
    const bomb = deflateSync(Buffer.alloc(40 << 20, " ")).toString("base64url");
    await page.goto(`#/link/1.${bomb}`);
    await expect(app.dialog).toContainText(/cannot be opened.*limit/);
  });
});

test("undo, the baseline and a deleted workspace outlast a visit to another", async ({ app }) => {
  await app.button("Delete rule 1").click();
  await app.workspaceMenu("New empty workspace");
  await expect(app.button("Undo", app.message)).toHaveCount(0);
  await app.workspaceMenu("Delete this workspace");
  await app.button("Delete rule 3").click();
  await app.button(/^Undo:/).click();
  await app.button(/^Undo:/).click();
  await expect(app.rule(1)).toBeVisible();
  await app.button(/^Redo:/).click();
  await app.workspaceMenu("Restore Untitled");
  await expect(app.main).toContainText("No rules");
  await app.workspaceMenu("Example: payments team");
  await app.reload();
  await app.go("Changes");
  await expect(app.main).toContainText("transfer_funds");
});
