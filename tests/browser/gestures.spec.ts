// Double clicks and held keys act only once, and typed text is read as the visitor meant it.
import { EXAMPLE, expect, test } from "./support/app";

test.use({ viewport: { width: 1920, height: 1080 } });

test("a double click approves one of two waiting calls", async ({ app, page }) => {
  await app.setInput({ to: "somebody-new", amount: 5 });
  await app.button("Invoke").click();
  await app.button("Invoke").click();
  await app.button("Approve").first().dblclick();
  await expect(page.getByRole("group", { name: "Waiting call", exact: true })).toHaveCount(1);
});

for (const [where, button, list, change] of [
  ["Rules", "Delete rule 3", "rules", -1],
  ["Agents", "Delete billing", "agents", -1],
  ["Tests", /^Delete /, "tests", -1],
  ["Rules", "Save as test", "tests", 1],
]) {
  test(`a double click on ${button} changes one of the ${list}`, async ({ app }) => {
    await app.go(where);
    await app.button(button).first().dblclick();
    expect((await app.backup())[list]).toHaveLength(EXAMPLE[list].length + change);
  });
}

test("a double click or a held Enter does not take back a kill or a revocation", async ({
  app,
  page,
}) => {
  await app.go("Delegation");
  await app.button("Revoke", app.region("Token t2")).dblclick();
  await expect(app.region("Token t2")).toContainText("revoked");
  await app.go("Agents");
  await app.button("Kill billing").dblclick();
  await expect(app.button("Revive billing")).toBeVisible();
  await app.button("Kill coder").focus();
  await page.keyboard.down("Enter");
  await page.keyboard.down("Enter");
  await expect(app.button("Revive coder")).toBeVisible();
});

test("a double click on Invoke is one call, and a longer run is several", async ({ app, page }) => {
  await app.setInput({ to: "somebody-new", amount: 5 });
  await app.button("Invoke").dblclick();
  await expect(page.getByRole("group", { name: "Waiting call", exact: true })).toHaveCount(1);
  await app.button("Invoke").click({ clickCount: 4 });
  await expect(page.getByRole("group", { name: "Waiting call", exact: true })).toHaveCount(4);
});

test("Undo can be clicked in quick succession", async ({ app, page }) => {
  await app.button("Delete rule 3").click();
  await app.button("Delete rule 4").click();
  await app.button(/^Undo: /, page.getByRole("banner")).dblclick();
  expect((await app.backup()).rules).toEqual(EXAMPLE.rules);
});

for (const [comparison, value, payee] of [
  ["starts with", '"evil"', "evil-corp"],
  ["is one of", '"Acme, Inc", "Evil Corp"', "Acme, Inc"],
]) {
  test(`quotes work in a row that says ${comparison}`, async ({ app }) => {
    await app.setInput({ to: payee, amount: 5 });
    await app.button("Edit rule 1").click();
    await app.saveRule({ conditions: [["to", comparison, value]] });
    await app.expectReason("rule_deny");
  });
}

test("scopes with a comma between them are two", async ({ app }) => {
  await app.go("Agents");
  await app.addAgent("new", "files:read,mail:send");
  expect((await app.backup()).agents.at(-1).scopes).toEqual(["files:read", "mail:send"]);
});

test("the rule form takes a whole rule, and a whole server", async ({ app }) => {
  await app.go("Settings");
  for (const rule of ["Read(.env)", "mcp__github"]) {
    await app.field("Pattern").fill(rule);
    await app.button("Add the rule").click();
  }
  await app.field("For the tool").selectOption("mcp__acme");
  await app.button("Add the rule").click();
  const { project } = (await app.backup()).claude_code.settings_text;
  expect(JSON.parse(project).permissions.deny.slice(-3)).toEqual([
    "Read(.env)",
    "mcp__github",
    "mcp__acme",
  ]);
});

test("a lesson is as it was left after a look at one's own workspace", async ({ app, page }) => {
  await page.goto("#/learn/scopes");
  await app.go("Agents");
  await app.addAgent("made-in-the-lesson");
  await app.workspaceMenu("Example: payments team");
  await page.goto("#/learn/scopes");
  await expect(app.region("Lesson")).toBeVisible();
  await app.go("Agents");
  await expect(app.region("Agent made-in-the-lesson")).toBeVisible();
});

test("a client version that is typed and cleared leaves no trace", async ({ app }) => {
  await app.workspaceMenu("New empty workspace");
  const before = await app.backup();
  await app.go("Rollout");
  const version = app.field("The version of Claude Code that you tested with");
  await version.fill("2.1");
  await app.reload();
  await expect(version).toHaveValue("2.1");
  await version.fill("");
  expect(await app.backup()).toEqual(before);
});
