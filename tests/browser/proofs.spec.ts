import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { EXAMPLE, expect, expectAccessible, test } from "./support/app";

const BINARY = fileURLToPath(new URL("../../target/debug/toolgate", import.meta.url));
const text = { type: "string" };
const tool = (name, readOnlyHint, properties) => ({
  name,
  annotations: { readOnlyHint, destructiveHint: false },
  inputSchema: { type: "object", properties, required: Object.keys(properties) },
});
const FILE_TOOLS = [
  tool("read_text_file", true, { path: text }),
  tool("read_multiple_files", true, { paths: { type: "array", items: text } }),
  tool("write_file", false, { path: text, content: text }),
  tool("move_file", false, { source: text, destination: text }),
];

const conclusion = (app, within = app.main) => within.getByRole("status", { name: "Conclusion" });
const finding = (app, words) => app.main.getByRole("article").filter({ hasText: words });
const link = (app, name) => app.page.getByRole("navigation").getByRole("link", { name });
const withRules = (...rules) => ({
  ...EXAMPLE,
  rules: [...EXAMPLE.rules, ...rules.map((rule, i) => ({ id: 100 + i, priority: 100, ...rule }))],
});

async function addNeverTest(app, name, tool, [argument, comparison, value]) {
  await app.button("Add a “never” test").click();
  const editor = app.page.getByRole("form", { name: "Test editor" });
  await app.field("Tool", editor).fill(tool);
  await app.button("Add a constraint").click();
  await app.field("Argument", editor).fill(argument);
  await app.field("Comparison", editor).selectOption({ label: comparison });
  await app.field("Value", editor).fill(value);
  await app.field("Name", editor).fill(name);
  await app.button("Save the test").click();
  return app.main.getByRole("listitem", { name, exact: true });
}

async function raiseTheCap(app) {
  await app.go("Rules");
  await app.button("Edit rule 1").click();
  await app.field("Value", app.ruleEditor).fill("900");
  await app.saveRule();
}

test("an agent is kept in one folder, siblings included, and that is proved", async ({ app }) => {
  await app.load({ name: "Files" });
  await app.openFile("files.json", JSON.stringify({ tools: FILE_TOOLS }));
  await app.button("Import", app.dialog).click();
  await app.go("Agents");
  await app.addAgent("writer", "files:use");
  await app.go("Rules");
  for (const tool of ["read_text_file", "write_file"]) {
    await app.addRule({ effect: "deny", tool, conditions: [["path", "is outside", "/project"]] });
  }
  await expect(app.main).toContainText(/bypass this rule.*read_multiple_files.*move_file/);

  await app.go("Tests");
  const reads = await addNeverTest(app, "Reads stay in", "read_multiple_files", [
    "paths[]",
    "is outside",
    "/project",
  ]);
  await expect(reads).toContainText("failed");
  await app.button("Try it", reads).click();
  await app.expectReason("default_allow");

  await app.go("Findings");
  await app.button("Fix…").click();
  await expect(conclusion(app, app.dialog)).toContainText(
    "nothing is more permissive. 2 changes are stricter",
  );
  await expectAccessible(app.page);
  await app.button("Apply the fix").click();
  await expect(app.main).toContainText("No findings");

  await app.go("Tests");
  await expect(reads).toContainText("proved");
  const moves = await addNeverTest(app, "Moves stay in", "move_file", [
    "destination",
    "is outside",
    "/project",
  ]);
  await expect(moves).toContainText("proved");
  const report = execFileSync(BINARY, ["test", "-"], { input: await app.exported() });
  expect(report.toString()).toContain("2 of 2 tests passed");
});

test("an edit reruns the tests and shows what it newly allows", async ({ app }) => {
  await expect(link(app, "Tests")).toHaveText(/(\d+)\/\1$/);
  await raiseTheCap(app);
  await expect(link(app, "Tests")).not.toHaveText(/ (\d+)\/\1$/);
  await app.go("Changes");
  await expect(conclusion(app)).toContainText("1 more permissive");
  await expectAccessible(app.page);
  await app.button("Try it", app.region("More permissive")).click();
  await app.expectReason("rule_allow");
});

test("a widening is accepted with a reason, until it is reopened or grows", async ({ app }) => {
  await raiseTheCap(app);
  await app.go("Changes");
  const accept = async () => {
    await app.button("Accept…", app.region("More permissive")).click();
    await expect(app.button("Accept", app.dialog)).toBeDisabled();
    await app.field("Reason").fill("Finance agreed");
    await app.button("Accept", app.dialog).click();
    await expect(app.region("Accepted")).toContainText("Finance agreed");
  };
  await accept();
  await expect(conclusion(app)).toContainText("1 more permissive but accepted.");
  await expectAccessible(app.page);
  await app.button("Reopen").click();
  await expect(conclusion(app)).toContainText("1 more permissive.");

  await accept();
  await app.go("Rules");
  await app.button("Edit rule 1").click();
  await app.field("Value", app.ruleEditor).fill("901");
  await app.saveRule();
  await app.go("Changes");
  await expect(conclusion(app)).toContainText("1 more permissive.");
});

test("a never test says that calls still prompt, and can demand a refusal", async ({ app }) => {
  await app.load({
    ...EXAMPLE,
    tests: [],
    rules: [{ id: 1, priority: 1, effect: "ask", tool: "*" }],
  });
  await app.go("Tests");
  const reads = await addNeverTest(app, "Reads", "read_file", ["path", "is outside", "/docs"]);
  await expect(reads).toContainText("No such call runs without a prompt");
  await expect(reads).toContainText("Some of these calls still prompt");
  await app.button("Edit Reads").click();
  await app.page.getByRole("checkbox", { name: /^They must be refused/ }).check();
  await app.button("Save the test").click();
  await expect(reads).toContainText("failed");
  expect(JSON.parse(await app.exported()).tests[0].expect).toBe("deny");
});

test("a marked baseline outlasts a reload, and a file can take its place", async ({ app }) => {
  await raiseTheCap(app);
  await app.go("Changes");
  await app.button("Make this version the baseline").click();
  await expect(conclusion(app)).toContainText("no call's verdict changes");
  await app.button(/^Undo/, app.page.getByRole("banner")).click();
  await app.reload();
  await expect(conclusion(app)).toContainText("nothing is more permissive. 1 change is stricter");

  const choose = (content) =>
    app.main.locator("input[type=file]").setInputFiles({
      name: "old.json",
      mimeType: "application/json",
      buffer: Buffer.from(content),
    });
  await choose('{"version": 1, "rulez": []}');
  await expect(app.main.getByRole("alert")).toContainText("rules");
  await choose(JSON.stringify({ ...EXAMPLE, tokens: [] }));
  await expect(app.region("More permissive")).toContainText("the token t2");
});

test("a finding leads from its rule to its fix, and can be accepted", async ({ app }) => {
  await app.load(withRules({ effect: "deny", tool: "get_balanse" }));
  await app.go("Rules");
  await expect(app.rule(100)).toContainText("not covered by a test");
  await expect(app.rule(1)).not.toContainText("not covered by a test");
  await expect(link(app, "Findings")).toContainText("1");
  await app.rule(100).getByRole("link").click();
  const misspelt = finding(app, "Did you mean get_balance?");
  await expect(misspelt).toBeFocused();
  await expectAccessible(app.page);

  await app.button("Accept…", misspelt).click();
  await app.field("Reason").fill("The tool ships next week");
  await app.button("Accept", app.dialog).click();
  await expect(app.region("Accepted")).toContainText("The tool ships next week");
  await expect(link(app, "Findings")).toHaveText("Findings");
  expect(JSON.parse(await app.exported()).accepted).toHaveLength(1);

  await app.button("Reopen").click();
  await app.button("Fix…", misspelt).click();
  await expect(app.dialog.getByRole("region", { name: "Stricter" })).toContainText("get_balance");
  await app.button("Cancel").click();
  await expect(misspelt).toBeVisible();
});

test("a cell of the matrix opens its rules and an example of each outcome", async ({ app }) => {
  await app.go("Access matrix");
  await expect(app.button("billing, get_balance: allowed")).toBeVisible();
  await expect(app.button("t2, write_file: no access")).toBeVisible();
  await app.button("billing, transfer_funds: depends").click();
  const detail = app.region("Examples and rules");
  await expect(detail.getByRole("link")).toHaveText(["rule 1", "rule 2", "rule 3"]);
  for (const [index, reason] of ["rule_allow", "rule_ask", "rule_deny"].entries()) {
    await app.button("Try it", detail).nth(index).click();
    await app.expectReason(reason);
  }
  await expectAccessible(app.page);
});

test("typing is answered while two long policies are compared", async ({ app }) => {
  const rules = (step) =>
    Array.from({ length: 100 }, (_, id) => ({
      id,
      priority: (id * step) % 100,
      effect: id % 2 ? "allow" : "ask",
      tool: "transfer_funds",
      // Patterns are not indexed, so the comparison has many steps.
      constraints: [{ arg: "to", matches: `^payee-${id}$` }],
    }));
  await app.load({ ...EXAMPLE, rules: rules(1) });
  await app.callAs("billing", "transfer_funds");
  await app.go("Changes");
  // On a clock that runs this fast, each step uses up a slice of work, however fast the machine is.
  const clock = await app.page.evaluateHandle(() => {
    const real = Date.now;
    let ahead = 0;
    Date.now = () => real() + (ahead += 5);
    return { restore: () => void (Date.now = real) };
  });
  const buffer = Buffer.from(JSON.stringify({ ...EXAMPLE, rules: rules(7) }));
  await app.main
    .locator("input[type=file]")
    .setInputFiles({ name: "old.json", mimeType: "application/json", buffer });
  await expect(app.main.getByRole("status", { name: "Baseline" })).toContainText("old.json");
  // Counts the frames that are painted before the comparison ends, up to 30.
  const frames = app.page.evaluate(async () => {
    let count = 0;
    for (; count < 30 && document.querySelector("main [aria-busy=true]"); count++)
      await new Promise(requestAnimationFrame);
    return count;
  });
  await app.setInput({ to: "payee-1", amount: 5 });
  await app.expectReason("rule_allow");
  expect(await frames).toBeGreaterThan(10);
  await clock.evaluate(({ restore }) => restore());
  await expect(app.main.locator("[aria-busy=true]")).toHaveCount(0);
  await expect(conclusion(app)).toContainText("no call's verdict changes");
});

test("a never test that is open while its agent is renamed stays with the agent", async ({
  app,
}) => {
  const never = { agent: "billing", tool: "delete_file" };
  await app.load({ ...EXAMPLE, tests: [{ name: "No deleting", never }] });
  await app.go("Tests");
  await app.button("Edit No deleting").click();
  await app.go("Agents");
  await app.renameAgent("billing", "payer");
  await app.go("Tests");
  await app.button("Save the test").click();
  expect(JSON.parse(await app.exported()).tests).toMatchObject([{ never: { agent: "payer" } }]);
});

test("an example shows a space at its end", async ({ app }) => {
  const call = { tool: "Bash", input: { command: "git push " } };
  await app.load({ ...EXAMPLE, tests: [{ name: "Padded", call, expect: "allow" }] });
  await app.go("Tests");
  await expect(
    app.main.getByRole("listitem", { name: "Padded" }).locator(".example"),
  ).toContainText("git push␣");
});
