// Whatever refers to a rule, token, agent or tool stays tied to that one thing.
import { expect, expectAccessible, test } from "./support/app";

async function jwtOf(app, token: string) {
  await app.button("JWT", app.region(`Token ${token}`)).click();
  const jwt = await app.dialog.getByRole("group", { name: "JWT" }).innerText();
  await app.button("Call with this JWT").click();
  return jwt;
}

for (const removal of ["Delete t3", /^Undo: /]) {
  test(`a JWT stays invalid after ${removal} and the same mint again`, async ({ app }) => {
    await app.go("Delegation");
    await app.mint("billing", "coder", ["payments:read"]);
    await jwtOf(app, "t3");
    await app.button(removal).click();
    await app.mint("billing", "coder", ["payments:read"]);
    await expect(app.region("Token t4")).toBeVisible();
    await app.expectReason("invalid_token");
  });
}

test("a waiting call is refused once its token is deleted", async ({ app, page }) => {
  await app.go("Delegation");
  await app.mint("billing", "planner", ["payments:write"]);
  await app.setInput({ to: "somebody-new", amount: 5 });
  await app.button("Call with it", app.region("Token t3")).click();
  await app.button("Invoke").click();
  await app.button("Delete t3").click();
  await app.mint("billing", "researcher", ["payments:write"]);
  await app.button("Approve").click();
  await expect(page.getByRole("group", { name: "Result" })).toContainText(/did not run.*deleted/);
});

test("the log shows a deleted rule as it was", async ({ app, page }) => {
  await app.addRule({ effect: "deny", tool: "get_balance" });
  await app.button("Edit rule 10").click();
  await app.field("Priority (low runs first)").fill("1");
  await app.saveRule();
  await app.chooseTool("get_balance");
  await app.button("Invoke").click();
  await app.button("Delete rule 10").click();
  await app.addRule({ tool: "unrelated" });
  await expect(app.rule(11)).toBeVisible();
  await app.go("Activity");
  const events = page.getByRole("list", { name: "Events" });
  await expect(events).toContainText(
    /At that time, rule 10 was: deny get_balance.*rule 10 \(deleted\)/,
  );
  await expect(events.getByRole("link")).toHaveCount(0);
});

test("a rename keeps a rate limit and an open editor, and warns about JWTs", async ({ app }) => {
  await app.setInput({ to: "payroll", amount: 5 });
  for (let call = 0; call < 5; call++) await app.button("Invoke").click();
  await app.button("Add a rule").click();
  await app.fillRule({ tool: "other" });
  await app.field("Agent", app.ruleEditor).selectOption("billing");
  await app.go("Agents");
  await app.renameAgent("billing", "finance");
  await app.expectReason("rate_limited");
  await app.button("Rename planner").click();
  await expect(app.region("Agent planner")).toContainText("in the JWTs of 2 tokens");
  await app.go("Rules");
  await app.saveRule();
  await expect(app.rule(10)).toContainText("for finance");
});

test.describe("an edit of the catalog", () => {
  test.beforeEach(({ app }) => app.go("Catalog"));

  test("takes a tool's rules along to another name and server", async ({ app }) => {
    await app.button("Edit transfer_funds").click();
    await app.field("Name", app.dialog).fill("pay");
    await app.field("Server", app.dialog).fill("bank");
    await app.button("Save the tool").click();
    await expect(app.dialog).toHaveCount(0);
    await expect(app.field("Tool", app.panel)).toHaveValue(/pay$/);
    await app.expectReason("rule_deny");
  });

  test("that escapes a deny is shown before it is saved", async ({ app, page }) => {
    const before = await app.backup();
    await app.button("Edit read_file").click();
    await app.field("Name", app.dialog).fill("open_document");
    await app.button("Save the tool").click();
    await expect(app.region("More permissive")).toContainText("open_document");
    await expectAccessible(page);
    await app.button("Go back").click();
    await expect(app.field("Name", app.dialog)).toHaveValue("open_document");
    await page.keyboard.press("Escape");
    expect(await app.backup()).toEqual(before);

    await app.button("Undo", app.message).click();
    await app.button("Save the tool").click();
    await app.button("Save the edit", app.loosening).click();
    await expect(page.getByRole("group", { name: "Tool open_document" })).toBeVisible();
  });

  test("by an import that loosens a schema is shown too", async ({ app }) => {
    const tools = [{ name: "transfer_funds", inputSchema: {} }];
    await app.drop(app.main, { "acme.json": JSON.stringify({ tools }) });
    await app.startsWorkspace.uncheck();
    await app.button("Import").click();
    await expect(app.loosening).toContainText("The schema of transfer_funds changed");
  });

  test("that hands out a scope is shown too", async ({ app }) => {
    await app.field("This scope").fill("web:read");
    await app.field("Also grants").fill("payments:write");
    await app.button("Add", app.region("Scope hierarchy")).click();
    await expect(app.loosening).toContainText("transfer_funds");
  });
});

test("a link that is shared with a JWT gives its reader the same verdict", async ({
  app,
  browser,
}) => {
  // Without an edit, the link would open the reader's own example.
  await app.button("Delete rule 9").click();
  await app.chooseTool("read_file");
  await app.setInput({ path: "/docs/guide.md" });
  await app.go("Delegation");
  const jwt = await jwtOf(app, "t2");
  await expect(app.verdict).toContainText("Allowed");
  await app.button("Share").click();
  const link = await app.dialog.getByRole("group", { name: "Link" }).innerText();
  const reader = await browser.newPage();
  await reader.goto(link);
  await expect(reader.getByRole("status", { name: "Verdict" })).toContainText("Allowed");
  await expect(reader.getByRole("banner")).toContainText("Example: payments team 2");
  await expect(reader.locator("body")).not.toContainText(jwt);
  await reader.close();
});
