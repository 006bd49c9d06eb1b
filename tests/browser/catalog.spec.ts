import { expect, test } from "./support/app";

const tool = (name, properties = {}, more = {}) => ({
  name,
  inputSchema: { type: "object", properties },
  ...more,
});
const list = { type: "array", items: { type: "object", properties: { path: { type: "string" } } } };
const TOOLS = [
  tool("get_note", { id: { type: "integer" } }, { annotations: { readOnlyHint: true } }),
  tool("put_notes", { files: list }),
];
const response = (tools, more = {}) =>
  JSON.stringify({ jsonrpc: "2.0", id: 1, result: { tools, ...more } });
const row = (app, name) => app.page.getByRole("group", { name: `Tool ${name}`, exact: true });

test("imported tools start on one scope, and a split is applied only once reviewed", async ({
  app,
}) => {
  await app.openFile("notes.json", response(TOOLS));
  await expect(app.field("Server name")).toHaveValue("notes");
  await app.button("Import", app.dialog).click();
  await expect(row(app, "get_note")).toContainText("notes:use");

  await app.button("Split read and write", app.region("Server notes")).click();
  await expect(row(app, "get_note")).toContainText("notes:use");
  await app.button("Apply these scopes").click();
  await expect(row(app, "get_note")).toContainText("notes:read");
  await expect(row(app, "put_notes")).toContainText("notes:write");

  await app.field("Select every tool of notes").check();
  await app.field("Scope for the selected tools").fill("notes:all");
  await app.button("Assign to 2 tools").click();
  await expect(row(app, "put_notes")).toContainText("notes:all");
});

test("the form and the rule editor know nested and list arguments", async ({ app }) => {
  await app.openFile("notes.json", response(TOOLS));
  await app.startsWorkspace.uncheck();
  await app.button("Import", app.dialog).click();
  await app.go("Agents");
  await app.grant("billing", "notes:use");
  await app.chooseTool("put_notes");
  await app.go("Rules");
  await app.addLimit("Keep to a folder", "/docs");
  const added = app.main.getByRole("listitem").filter({ hasText: "put_notes" });
  await app.button(/^Edit rule/, added).click();
  await expect(app.field("Argument", app.ruleEditor)).toHaveValue("files[].path");
  await app.saveRule();
  await app.setArgument("files", '[{"path": "/docs/a"}, {"path": "/etc/b"}]');
  await expect(app.verdict).toContainText('files[].path has "/etc/b"');
  await app.setArgument("files", '[{"path": "/docs/a"}]');
  await app.expectReason("default_allow");
});

test("importing again keeps scopes and names the wildcards that grant a new tool", async ({
  app,
}) => {
  const tools = [...TOOLS, tool("old")].map((each) => ({ ...each, required_scope: "mine" }));
  await app.load({
    servers: [{ name: "notes", tools }],
    rules: [{ id: 7, effect: "allow", tool: "get_*", priority: 1 }],
    claude_code: { settings: { project: { permissions: { allow: ["mcp__notes__*"] } } } },
  });
  await app.go("Catalog");
  await app.button("Import again").click();
  const firstPage = response([{ ...TOOLS[0], description: "New words" }], { nextCursor: "" });
  await app.field("Or paste it").fill(firstPage);
  await expect(app.dialog).toContainText("the last page has a nextCursor");
  await app.field("Or paste it").fill(`${firstPage}\n${response([TOOLS[1], tool("get_keys")])}`);
  const changes = app.dialog.getByRole("list", { name: "What the import changes" });
  for (const line of [
    "1 new: get_keys",
    "1 removed: old",
    "get_note changed its description",
    "Rule 7 already allows get_keys, because the rule is for get_*",
    "Claude Code already allows get_keys, because of the rule mcp__notes__*",
  ]) {
    await expect(changes).toContainText(line);
  }
  await app.button("Import", app.dialog).click();
  await expect(row(app, "get_note")).toContainText("mine");
});

test("a tool whose schema cannot be used is named before the import", async ({ app }) => {
  const send = tool("send", { to: { $ref: "address.json" } });
  await app.openFile("mail.json", response([send, tool("find", { in: { pattern: "(." } })]));
  await expect(app.dialog).toContainText("Every call to send will be refused");
  await expect(app.dialog).toContainText("Some calls to find will be refused");
});

test("a tool is added and edited by hand", async ({ app }) => {
  await app.go("Catalog");
  await app.button("Add a tool").click();
  await app.field("Name", app.dialog).fill("refund");
  await app.field("Required scope").fill("payments:write");
  await app.field("Input schema").fill('{"type": "objet"}');
  await app.button("Save the tool").click();
  await expect(app.dialog.getByRole("alert")).toContainText("not a valid JSON Schema");
  await app.field("Input schema").fill('{"type": "object"}');
  await app.button("Save the tool").click();
  await app.button("Save the edit", app.loosening).click();
  await app.button("Try refund").click();
  await app.expectReason("default_allow");

  await app.button("Edit refund").click();
  await app.field("Required scope").fill("payments:refund");
  await app.button("Save the tool").click();
  await app.expectReason("insufficient_scope");
  await app.field("This scope").fill("payments:write");
  await app.field("Also grants").fill("payments:refund");
  await app.button("Add", app.region("Scope hierarchy")).click();
  await app.button("Save the edit", app.loosening).click();
  await app.expectReason("default_allow");
});

test("tests, the traced call and a waiting one follow a rename or a new namesake", async ({
  app,
}) => {
  await app.setInput({ to: "someone", amount: 5 });
  await app.button("Invoke").click();
  await app.openFile("bank.json", response([tool("transfer_funds")]));
  await app.startsWorkspace.uncheck();
  await expect(app.dialog).toContainText("the same name as a tool of another server");
  await app.button("Import", app.dialog).click();
  await app.expectReason("rule_ask");
  await app.button("Delete the server bank").click();

  await app.button("Edit transfer_funds").click();
  await app.field("Name", app.dialog).fill("pay");
  await app.button("Save the tool").click();
  await app.go("Agents");
  await app.renameAgent("billing", "finance");
  await app.expectReason("rule_ask");
  await expect(app.page.getByRole("link", { name: "Tests" })).toContainText("10/10");
  await app.button("Approve").click();
  await expect(app.page.getByRole("group", { name: "Result" })).toContainText("It ran");
});

test("a namesake added by hand leaves the tests on the tool that they meant", async ({ app }) => {
  await app.go("Catalog");
  await app.button("Add a tool").click();
  await app.field("Name", app.dialog).fill("transfer_funds");
  await app.field("Server", app.dialog).fill("bank");
  await app.field("Required scope").fill("bank:use");
  await app.button("Save the tool").click();
  const calls = JSON.parse(await app.exported()).tests.map((test) => test.call?.tool);
  expect(calls).toContain("mcp__acme__transfer_funds");
  expect(calls).not.toContain("transfer_funds");
});

test("tools can start a workspace of their own", async ({ app }) => {
  await app.openFile("notes.json", response(TOOLS));
  await expect(app.startsWorkspace).toBeChecked();
  await app.button("Import", app.dialog).click();
  await expect(row(app, "get_note")).toBeVisible();
  expect(JSON.parse(await app.exported())).toMatchObject({
    name: "notes",
    servers: [{ name: "notes" }],
  });
  await app.workspaceMenu("Example: payments team");
  await expect(row(app, "get_note")).toHaveCount(0);
});

test("several servers are offered in turn, also after one starts a workspace", async ({ app }) => {
  const list = (name: string) => response([{ name, inputSchema: {} }]);
  await app.drop(app.main, { "a.json": list("x"), "b.json": list("y"), "c.json": list("z") });
  await expect(app.dialog).toContainText("Still to import: b, c.");
  await expect(app.startsWorkspace).toBeChecked();
  await app.button("Import", app.dialog).click();
  await expect(app.field("Server name")).toHaveValue("b");
  await app.button("Skip this one").click();
  await expect(app.field("Server name")).toHaveValue("c");
  await app.button("Import", app.dialog).click();
  await expect(app.dialog).toHaveCount(0);
  expect((await app.backup()).servers.map((server) => server.name)).toEqual(["a", "c"]);
});

test("tools in a workspace of their own are one click from a call that asks", async ({ app }) => {
  await app.openFile("notes.json", response(TOOLS));
  await expect(app.startsWorkspace).toBeChecked();
  await app.button("Import", app.dialog).click();
  await app.button("Add an agent that always asks").click();
  await app.expectReason("default_ask");
});

test("after an edit, one click shows a tool's definition", async ({ app }) => {
  await app.go("Catalog");
  await row(app, "get_balance").locator("summary").click();
  await expect(row(app, "get_balance")).toContainText("inputSchema");
  await app.button("Delete transfer_funds").click();
  await row(app, "read_file").locator("summary").click();
  await expect(row(app, "read_file").getByText("inputSchema")).toBeVisible();
});

test("importing again shows a tool before and after, with its rules", async ({ app }) => {
  const described = (description) => tool("get_note", {}, { description });
  await app.load({
    servers: [{ name: "notes", tools: [{ ...described("Old words"), required_scope: "mine" }] }],
    rules: [{ id: 7, effect: "allow", tool: "get_note", priority: 1 }],
  });
  await app.go("Catalog");
  await app.button("Import again").click();
  await app.field("Or paste it").fill(response([described("New words")]));
  await expect(app.field("Before", app.dialog)).toHaveText("Old words");
  await expect(app.field("After", app.dialog)).toHaveText("New words");
  await expect(app.dialog).toContainText(/rules for get_note \(1 in all\):\s*allow\s*get_note/);
});

test("without annotations, a split goes by the tools' names", async ({ app }) => {
  await app.openFile("github.json", response([tool("get_issue"), tool("create_issue")]));
  await app.button("Import", app.dialog).click();
  await app.button("Split read and write", app.region("Server github")).click();
  await expect(app.field("get_issue", app.dialog)).toBeChecked();
  await expect(app.field("create_issue", app.dialog)).not.toBeChecked();
});

test("a saved tool is scrolled into view", async ({ app }) => {
  const tools = Array.from({ length: 30 }, (_, n) => tool(`t${n}`, {}, { required_scope: "use" }));
  await app.load({ servers: [{ name: "notes", tools }] });
  await app.go("Catalog");
  await expect(row(app, "t29")).not.toBeInViewport();
  await app.button("Add a tool").click();
  await app.field("Name", app.dialog).fill("zip");
  await app.field("Required scope").fill("use");
  await app.button("Save the tool").click();
  await expect(row(app, "zip")).toBeInViewport();
});

test("the built-in server is offered beside another", async ({ app }) => {
  await app.openFile("notes.json", response(TOOLS));
  await app.button("Import", app.dialog).click();
  await app.button("Add the built-in server").click();
  await expect(app.button("Add the built-in server")).toHaveCount(0);
  expect((await app.backup()).servers.map((server) => server.name)).toEqual(["notes", "acme"]);
});

test("broken JSON in a list field is reported as such", async ({ app }) => {
  await app.openFile("notes.json", response([TOOLS[1]]));
  await app.button("Import", app.dialog).click();
  await app.button("Add an agent that always asks").click();
  await app.setArgument("files", '[{"path": "/docs/a"}');
  await expect(app.verdict).toContainText(/files.*missing closing bracket/i);
  await expect(app.button("Invoke")).toBeDisabled();
  await app.setArgument("files", '[{"path": "/docs/a"}]');
  await app.expectReason("default_ask");
});
