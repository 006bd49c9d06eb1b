import { readFileSync } from "node:fs";
import { EXAMPLE, expect, test } from "./support/app";

test("the trace follows an edit, and only Save stores it", async ({ app }) => {
  await app.button("Edit rule 1").click();
  await app.field("Value").fill("1000");
  await app.expectReason("rule_allow");
  await expect(app.button("Invoke")).toBeDisabled();
  await app.button("Cancel").click();
  await app.expectReason("rule_deny");

  await app.button("Edit rule 1").click();
  await app.field("Value").fill("1000");
  await app.go("Catalog");
  await app.expectReason("rule_deny");
  await app.go("Rules");
  await app.saveRule();
  await expect(app.rule(1)).toContainText("when amount is above 1000");
});

test("a half-typed edit shows its error and never replaces the rule", async ({ app }) => {
  const before = await app.exported();
  await app.button("Edit rule 4").click();
  await app.field("Value").fill("^(?!admin)");
  await expect(app.ruleEditor.getByRole("alert")).toContainText(/look-?ahead|look-around/i);
  await app.field("Value").press("Enter");
  await expect(app.button("Save the rule")).toBeDisabled();
  await expect(app.ruleEditor.getByRole("alert")).toHaveCount(1);
  await app.ruleEditor.getByRole("radio", { name: "JSON" }).click();
  await expect(app.ruleEditor.getByRole("radio", { name: "Rows" })).toBeChecked();
  await expect(app.field("Value")).toHaveValue("^(?!admin)");
  expect(await app.exported()).toBe(before);
});

test("rows and JSON stay in step", async ({ app }) => {
  await app.button("Edit rule 2").click();
  await expect(app.field("Value")).toHaveValue("acme-supplies, payroll");
  await app.field("Value").fill("payroll, 2041");
  await app.ruleEditor.getByRole("radio", { name: "JSON" }).check();
  const json = app.field("Constraints as JSON");
  expect(JSON.parse(await json.inputValue())).toEqual([{ arg: "to", in: ["payroll", "2041"] }]);

  await json.fill('[{"arg": "amount", "mx": 5}]');
  await expect(app.ruleEditor.getByRole("alert")).toContainText("did you mean max");
  await json.fill('[{"arg": "amount", "min": 5, "not": true}]');
  await app.ruleEditor.getByRole("radio", { name: "Rows" }).check();
  await expect(app.field("Value")).toHaveValue("5");
  await expect(app.ruleEditor).toContainText("transfer_funds when amount is below 5");

  await app.ruleEditor.getByRole("radio", { name: "JSON" }).check();
  await json.fill('[{"arg": "to", "prefix": ""}]');
  await app.ruleEditor.getByRole("radio", { name: "Rows" }).check();
  await app.ruleEditor.getByRole("radio", { name: "JSON" }).check();
  expect(JSON.parse(await json.inputValue())).toEqual([{ arg: "to", prefix: "" }]);
});

test("each ready-made rule suits a tool of the catalog", async ({ app }) => {
  await app.load({ ...EXAMPLE, rules: [] });
  await expect(app.main).toContainText("Each agent's default mode decides");
  await app.addLimit("Only these hosts", "example.com");
  await app.addLimit("Keep to a folder", "/docs");
  for (const template of ["Cap an amount", "Ask first"]) {
    await app.button(template).click();
    await app.saveRule();
  }
  await expect(app.main.getByRole("list", { name: "Rules" }).locator("> li")).toContainText([
    /deny.*transfer_funds when amount is above 100/,
    /deny.*read_file.*list_files.*write_file.*delete_file when path is outside \/docs/,
    /deny.*fetch_url when url is not on the host example.com/,
    /ask.*transfer_funds/,
  ]);
});

test("a long list is paged, filtered, and opened at the deciding rule", async ({ app }) => {
  const rules = Array.from({ length: 400 }, (_, i) => ({
    id: i + 1,
    priority: i,
    effect: "deny",
    tool: "transfer_funds",
    constraints: [{ arg: "amount", equals: i + 200 }],
  }));
  await app.load({ ...EXAMPLE, rules });
  await expect(app.main).toContainText("1–50 of 400");
  await app.panel.getByRole("link", { name: "rule 301" }).click();
  await expect(app.rule(301)).toContainText("decided");
  await app.field("Filter the rules").fill("amount 599");
  await expect(app.main.getByRole("list", { name: "Rules" }).locator("> li")).toHaveCount(1);
});

for (const [how, leave] of Object.entries({
  "for another rule": (app) => app.button("Edit rule 2").click(),
  "by Escape": (app) => app.page.keyboard.press("Escape"),
})) {
  test(`an edit left ${how} can be had back`, async ({ app }) => {
    await app.button("Edit rule 1").click();
    await app.field("Value").fill("250");
    await leave(app);
    await app.go("Agents");
    await app.button("Undo", app.message).click();
    await app.saveRule();
    await expect(app.rule(1)).toContainText("above 250");
  });
}

test("open editors wait for a visit to another page or workspace", async ({ app }) => {
  await app.button("Edit rule 1").click();
  await app.field("Value").fill("250");
  await app.go("Tests");
  await app.button("Add a “never” test").click();
  await app.field("Tool", app.main).fill("delete_*");
  await app.workspaceMenu("New empty workspace");
  await expect(app.button("Save the test")).toHaveCount(0);
  await app.workspaceMenu("Example: payments team");
  await app.go("Rules");
  await app.saveRule();
  await expect(app.rule(1)).toContainText("above 250");
  await app.go("Tests");
  await app.button("Cancel").click();
  await app.button("Undo", app.message).click();
  await app.button("Save the test").click();
  await expect(app.main.getByRole("listitem", { name: "Never delete_*" })).toBeVisible();
});

test("a test that is being edited follows a rename of its agent", async ({ app }) => {
  await app.go("Tests");
  await app.button(`Edit ${EXAMPLE.tests[0].name}`).click();
  await app.field("Name").fill("The cap");
  await app.go("Agents");
  await app.renameAgent("billing", "finance");
  await app.go("Tests");
  await app.button("Save the test").click();
  const { tests } = JSON.parse(await app.exported());
  expect(tests).toHaveLength(EXAMPLE.tests.length);
  expect(tests[0]).toMatchObject({ name: "The cap", call: { agent: "finance" } });
});

test("removing the condition that was refused removes the refusal", async ({ app }) => {
  await app.button("Add a rule").click();
  await app.button("Add a constraint").click();
  await app.button("Save the rule").click();
  await expect(app.ruleEditor).toContainText("needs a value");
  await app.button("Remove this constraint").click();
  await expect(app.ruleEditor).not.toContainText("needs a value");
});

test("bringing back one unsaved edit keeps the way back to another", async ({ app }) => {
  await app.button("Edit rule 1").click();
  await app.field("Note").fill("first");
  await app.button("Edit rule 2").click();
  await app.field("Note", app.rule(2)).fill("second");
  await app.button("Undo", app.message).click();
  await expect(app.field("Note", app.rule(1))).toHaveValue("first");
  await app.button("Undo", app.message).click();
  await expect(app.field("Note", app.rule(2))).toHaveValue("second");
});

test("the next page of rules is shown from its start", async ({ app }) => {
  const rule = (id: number) => ({ id, effect: "deny", tool: "read_file", priority: id });
  await app.load({ ...EXAMPLE, rules: Array.from({ length: 100 }, (_, i) => rule(i + 1)) });
  await app.button("Next page").click();
  await expect(app.rule(51)).toBeInViewport();
});

test("Keep to a folder covers every tool that takes a path", async ({ app }) => {
  const listing = readFileSync(
    new URL("../analysis/gate/filesystem.json", import.meta.url),
    "utf8",
  );
  await app.openFile("files.json", listing);
  await app.button("Import", app.dialog).click();
  await app.go("Rules");
  await app.addLimit("Keep to a folder", "/docs");
  const { rules } = await app.backup();
  const covered = rules.flatMap(({ effect, tool, constraints }) =>
    [tool].flat().map((name) => ({ effect, name, constraints })),
  );
  const expected = JSON.parse(listing).tools.flatMap(({ name, inputSchema }) =>
    ["path", "paths[]", "source", "destination"]
      .filter((arg) => arg.replace("[]", "") in inputSchema.properties)
      .map((arg) => ({ effect: "deny", name, constraints: [{ arg, within: "/docs", not: true }] })),
  );
  expect(new Set(expected.map(({ name }) => name)).size).toBe(13);
  expect(new Set(covered)).toEqual(new Set(expected));
});

test("a rule's tools can be typed with commas, saved and reopened", async ({ app }) => {
  await app.addRule({ effect: "deny", tool: "get_balance,read_inbox" });
  expect((await app.backup()).rules.at(-1).tool).toEqual(["get_balance", "read_inbox"]);
  await app.chooseTool("read_inbox");
  await expect(app.verdict).toContainText("Refused by rule 10");
  await app.button("Edit rule 10").click();
  await expect(app.field("Tool", app.ruleEditor)).toHaveValue("get_balance, read_inbox");
});
