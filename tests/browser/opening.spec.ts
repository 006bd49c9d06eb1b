// Each file that is handed over goes where it belongs, or is refused with the cause.
import { readFileSync } from "node:fs";
import { expect, expectAccessible, test } from "./support/app";

const denying = (rule: string) => JSON.stringify({ permissions: { deny: [rule] } });
const listing = (tool: string) => JSON.stringify({ tools: [{ name: tool, inputSchema: {} }] });
const HISTORY = readFileSync(new URL("../cli/history/replay-cd.jsonl", import.meta.url), "utf8");

test("the page asks which layer a settings.json is", async ({ app, page }) => {
  const settings = JSON.stringify({ permissions: { defaultMode: "bypassPermissions" } });
  await app.openFile("settings.json", settings);
  await expectAccessible(page);
  await app.chooseLayers({ "settings.json": "user" });
  await expect(app.main).toContainText("bypassPermissions");
  await expect(app.main).not.toContainText("has no effect");
  expect((await app.backup()).claude_code.settings_text).toEqual({ user: settings });
});

test("a name that tells the layer needs no question", async ({ app }) => {
  await app.drop(app.main, {
    "managed-settings.json": denying("WebSearch"),
    "settings.local.json": denying("WebFetch"),
  });
  await expect(app.message).toContainText("Opened as a new workspace");
  const { settings_text } = (await app.backup()).claude_code;
  expect(Object.keys(settings_text)).toEqual(["managed", "local"]);
});

test("a Latin-1 settings file is refused with the place and the cause", async ({ app }) => {
  await app.openFile("settings.json", Buffer.from(denying("Read(/José/**)"), "latin1"));
  await expect(app.dialog).toContainText(/line 1, column 35: this is not UTF-8 text/i);
});

test("settings and a history that are dropped together both open", async ({ app }) => {
  const settings = denying("Read(/config/prod.yml)");
  await app.drop(app.main, { "a.jsonl": HISTORY, "settings.local.json": settings });
  await expect(app.region("Verdicts")).toContainText("3 calls in 1 file");
  expect((await app.backup()).claude_code.settings_text).toEqual({ local: settings });
});

test("files that are dropped on a layer's tile stay in the open workspace", async ({
  app,
  page,
}) => {
  await app.workspaceMenu("New empty workspace");
  await app.go("Settings");
  const files = { "settings.json": denying("WebSearch"), "settings.local.json": denying("Edit") };
  await app.drop(page.getByRole("link", { name: /^User/ }), files);
  await expect(app.message).toContainText("Loaded the user settings and the local settings");
  const workspace = await app.backup();
  expect([workspace.name, workspace.claude_code.settings_text]).toEqual([
    "Untitled",
    { user: files["settings.json"], local: files["settings.local.json"] },
  ]);
});

test("two servers' tools that are dropped together are imported in turn", async ({ app }) => {
  await app.drop(app.main, { "git.json": listing("commit"), "github.json": listing("merge") });
  for (const server of ["git", "github"]) {
    await expect(app.field("Server name")).toHaveValue(server);
    await app.startsWorkspace.uncheck();
    await app.button("Import").click();
  }
  const tools = (await app.backup()).servers.map((it) => [it.name, it.tools[0].name]);
  expect(tools.slice(1)).toEqual([
    ["git", "commit"],
    ["github", "merge"],
  ]);
});

test("the server's name follows the chosen file, until one is typed", async ({ app }) => {
  const choose = async (name: string) => {
    const file = { name, mimeType: "application/json", buffer: Buffer.from(listing(name)) };
    await app.dialog.locator("input[type=file]").setInputFiles(file);
    await expect(app.field("Or paste it")).toHaveValue(listing(name));
  };
  await app.go("Catalog");
  await app.button("Import tools").click();
  await choose("git.json");
  await choose("github.json");
  await expect(app.field("Server name")).toHaveValue("github");
  await app.field("Server name").fill("mine");
  await choose("git.json");
  await expect(app.field("Server name")).toHaveValue("mine");
});

test("a replay says that an ignored settings file played no part", async ({ app }) => {
  const broken = '{"permissions": {"deny": ["Read"],}}';
  await app.drop(app.main, { "a.jsonl": HISTORY, "settings.local.json": broken });
  await expect(app.main.getByRole("alert")).toContainText("is ignored by Claude Code");
  await expect(app.main).not.toContainText("Every working rule decided at least one call");
});

test("the sender and the reader of a masked copy are told what it changed", async ({
  app,
  page,
}) => {
  const text = readFileSync(new URL("../cli/secrets/rule-password.json", import.meta.url), "utf8");
  const workspace = JSON.parse(text);
  workspace.rules[0].constraints.push({ arg: "password", prefix: "fake8Xv3" });
  const changed = "The test ok passes in the original, but fails in this copy.";
  await app.load(workspace);
  const exported = await app.exported();
  expect(exported).not.toContain("8Xv3");
  await expect(app.dialog).toContainText(changed);
  await page.keyboard.press("Escape");

  await app.button("Share").click();
  await expect(app.dialog).toContainText("The call is allowed in the original");
  const link = await app.dialog.getByRole("group", { name: "Link" }).innerText();
  await page.goto(link);
  await expect(page.getByRole("alert")).toContainText(changed);
  await expectAccessible(page);
  expect(JSON.stringify(await app.backup())).not.toContain("8Xv3");
  await app.button("Dismiss", page.getByRole("alert")).click();
  await app.load(JSON.parse(exported));
  await expect(page.getByRole("alert")).toContainText(changed);
});

test("a drop during the question, and closing it, say what was not opened", async ({
  app,
  page,
}) => {
  await app.drop(app.main, { "settings.json": denying("Edit") });
  await expect(app.dialog).toBeVisible();
  await app.drop(app.dialog, { "settings.local.json": denying("WebSearch") });
  await expect(app.message).toContainText("were not opened");
  await page.keyboard.press("Escape");
  await expect(app.message).toContainText("None of the files was opened");
});

test("a ~/.claude.json without servers names what to open instead", async ({ app }) => {
  await app.openFile(".claude.json", JSON.stringify({ numStartups: 3, mcpServers: {} }));
  await expect(app.dialog.getByRole("alert")).toContainText(
    /~\/\.claude\/settings\.json.*use one of those/,
  );
});
