import { EXAMPLE, expect, test } from "./support/app";

test("a first visit shows a traced call and the rule that decided it", async ({ app }) => {
  await expect(app.verdict).toContainText("Refused by rule 1: amount is 500, which is above 100");
  await expect(app.rule(1)).toContainText("decided");
  await app.setArgument("amount", "50");
  await expect(app.rule(2)).toContainText("decided");
  await expect(app.rule(1)).not.toContainText("decided");
  await app.go("Activity");
  await expect(app.main).toContainText("Nothing has happened yet");
});

test("the whole gate, from an empty workspace to a reload", async ({ app, page }) => {
  test.slow();
  await app.workspaceMenu("New empty workspace");
  await app.go("Catalog");
  await app.button("Add the built-in server").click();

  await test.step("two scopes do not reach a third tool", async () => {
    await app.go("Agents");
    await app.addAgent("lead", "payments:write, files:read");
    await app.callAs("lead", "read_file");
    await app.expectReason("default_allow");
    await app.chooseTool("send_email");
    await app.expectReason("insufficient_scope");
    await expect(app.verdict).toContainText("lead lacks the scope mail:send");
  });

  await test.step("a token without a scope is refused for the same reason", async () => {
    await app.addAgent("middle");
    await app.addAgent("worker");
    await app.go("Delegation");
    await app.mint("lead", "middle", ["files:read"]);
    await app.callAs("middle with t1", "transfer_funds");
    await app.expectReason("insufficient_scope");
    await app.chooseTool("read_file");
    await app.expectReason("default_allow");
  });

  await test.step("a kill in the middle cuts the chain and spares the root", async () => {
    await app.mint("middle with t1", "worker", ["files:read"]);
    await app.callAs("worker with t2");
    await app.expectReason("default_allow");
    await app.button("Kill middle").hover();
    await expect(app.region("Token t2")).toContainText("Killing that agent would stop this token");
    await app.button("Kill middle").click();
    await app.expectReason("chain_inactive");
    await expect(app.region("Token t2")).toContainText("Stopped, because middle is killed");
    await app.callAs("lead");
    await app.expectReason("default_allow");
  });

  await test.step("a narrow allow counts only above a broad deny", async () => {
    await app.go("Rules");
    await app.addRule({ effect: "deny", tool: "read_file" });
    await app.addRule({ effect: "allow", conditions: [["path", "is within", "/docs"]] });
    await app.expectReason("rule_deny");
    await app.button("Move rule 2 up").click();
    await app.expectReason("rule_allow");
    await app.setArgument("path", "/docs/../etc/passwd");
    await app.expectReason("rule_deny");
  });

  await test.step("a deny fails closed on a missing amount", async () => {
    await app.chooseTool("transfer_funds");
    await app.button("Cap an amount").click();
    await app.saveRule();
    await app.setArgument("amount", "");
    await expect(app.verdict).toContainText(
      "rule 3, which applies because a constraint cannot be evaluated: amount is missing",
    );
    await expect(app.panel).toContainText("cannot be evaluated: amount is missing");
  });

  await test.step("default deny refuses what no rule matches", async () => {
    await app.setArgument("amount", "50");
    await app.expectReason("default_allow");
    await app.go("Agents");
    await app.region("Agent lead").getByRole("radio", { name: "deny" }).check();
    await app.expectReason("default_deny");
  });

  await test.step("a call waits, across a reload, until it is approved", async () => {
    await app.go("Rules");
    await app.button("Ask first").click();
    await app.saveRule();
    await app.button("Invoke").click();
    await app.reload();
    await expect(page.getByRole("group", { name: "Waiting call", exact: true })).toContainText(
      '"amount": 50',
    );
    await app.button("Approve").click();
    await expect(page.getByRole("group", { name: "Result" })).toContainText("Sent 50.00 USD");
  });

  await test.step("a reload finds it all", async () => {
    const before = await app.exported();
    await app.reload();
    expect(await app.exported()).toBe(before);
    expect(JSON.parse(before).rules).toHaveLength(4);
    await app.expectReason("rule_ask");
    await app.go("Activity");
    const events = page.getByRole("list", { name: "Events" }).getByRole("listitem");
    await expect(events).toContainText([/approved.*lead/, /invoked.*lead/, /killed.*middle/]);
  });
});

test("the trace gives each rule's standing, and leads to what it names", async ({ app, page }) => {
  await app.callAs("planner", "fetch_url");
  await expect(app.panel).toContainText("different agent");
  await app.callAs("billing", "transfer_funds");
  await app.setArgument("amount", "50");
  const rules = app.panel.getByRole("listitem").filter({ hasText: /^rule \d/ });
  await expect(rules).toContainText([/not matched.*false/, /matched.*true/, /not reached/]);
  await app.panel.getByRole("link", { name: "scope" }).click();
  await expect(app.region("Agent billing")).toBeFocused();
  await app.panel.getByRole("link", { name: "rule 3" }).click();
  await expect(app.rule(3)).toBeFocused();
  await page.goBack();
  await expect(app.region("Agent billing")).toBeVisible();
});

test("the form and the JSON show the same arguments", async ({ app }) => {
  await app.field("amount", app.panel).press("End");
  await app.page.keyboard.type(".50");
  await expect(app.field("amount", app.panel)).toHaveValue("500.50");
  await app.setInput('{"to": "payroll", "amount": "7", "memo": 1');
  await expect(app.verdict).toContainText("Line 1");
  await expect(app.button("Invoke")).toBeDisabled();
  await app.setInput('{"to": "payroll", "amount": 7, "amount": 900}');
  await app.expectReason("invalid_arguments");
  await app.setInput({ to: "payroll", amount: "7", memo: 1 });
  await app.expectReason("rule_allow");
  await app.panel.getByRole("radio", { name: "Form" }).click();
  await expect(app.field("amount", app.panel)).toHaveValue('"7"');
  await expect(app.panel).toContainText("edit under JSON: memo");
});

test("renaming an agent rewrites its references, and deleting it is one step", async ({ app }) => {
  await app.go("Agents");
  await app.callAs("researcher");
  await app.button("Rename researcher").click();
  await app.field("New name").fill("planner");
  await app.field("New name").press("Enter");
  await expect(app.main.getByRole("alert")).toContainText("already exists");
  await app.field("New name").fill("scout");
  await app.field("New name").press("Enter");
  await expect(app.verdict).toContainText("scout lacks");
  const renamed = await app.exported();
  expect(renamed).not.toContain('"researcher"');

  await app.button("Delete scout").click();
  const left = JSON.parse(await app.exported());
  expect([left.tokens, left.rules.length]).toEqual([undefined, EXAMPLE.rules.length - 1]);
  await app.button(/^Undo:/).click();
  expect(await app.exported()).toBe(renamed);
  await app.page.keyboard.press("Control+Shift+Z");
  await expect(app.region("Agent scout")).toHaveCount(0);
});
