import { EXAMPLE, expect, test } from "./support/app";

const result = (app) => app.page.getByRole("group", { name: "Result" });

test("a refusal shows its status and challenge", async ({ app }) => {
  await app.chooseTool("fetch_url");
  await app.button("Invoke").click();
  await expect(result(app)).toContainText("403 Forbidden");
  await expect(result(app)).toContainText('Bearer error="insufficient_scope", scope="web:read"');
  await app.go("Agents");
  await app.button("Kill billing").click();
  await app.button("Invoke").click();
  await expect(result(app)).toContainText("401 Unauthorized");
});

test("output is sanitized, and the page shows what was hidden", async ({ app }) => {
  await app.chooseTool("read_inbox");
  await app.button("Invoke").click();
  await expect(result(app)).toContainText("1 secret masked");
  const text = await result(app).textContent();
  expect(text).not.toMatch(/Tr0ub4dor|\u202e/);
  expect(text).toMatch(/202E/i);
});

test("only calls that ran count towards a rate limit", async ({ app }) => {
  await app.button("Invoke").click();
  await app.setArgument("amount", "5");
  for (let call = 0; call < 5; call++) {
    await app.expectReason("rule_allow");
    await expect(app.verdict).not.toContainText("for the next call");
    await app.button("Invoke").click();
  }
  await app.expectReason("rate_limited");
  await expect(result(app)).toContainText("It ran");
  await expect(app.verdict).toContainText("The verdict for the next call:");
});

test("an approval decides again, so a kill in the meantime stands", async ({ app }) => {
  await app.chooseTool("send_email");
  await app.button("Invoke").click();
  await app.button("Invoke").click();
  await app.button("Refuse").first().click();
  await expect(result(app)).toContainText("It did not run. Refused by a person");
  await app.go("Agents");
  await app.button("Kill billing").click();
  await app.button("Approve").click();
  await expect(result(app)).toContainText(
    "It did not run. Refused: billing was stopped with the kill switch",
  );
});

test("the log filters, exports and loads a call back", async ({ app, page }) => {
  await app.button("Invoke").click();
  await app.callAs("summarizer with t2", "read_file");
  await app.setInput({ path: "/docs/a.md", password: "hunter2-hunter2" });
  await app.button("Invoke").click();
  await app.go("Activity");
  const lines = (await app.download(app.button("Export JSON Lines"))).trim().split("\n");
  expect(lines.map((line) => JSON.parse(line))).toMatchObject([
    { action: "invoked", agent: "billing", verdict: "deny", rule: 1 },
    { agent: "summarizer", on_behalf_of: "planner", call: { input: { password: "<secret>" } } },
  ]);
  await app.field("Filter the log").fill("deny");
  await expect(page.getByRole("list", { name: "Events" }).getByRole("listitem")).toHaveCount(1);
  await app.button("Try it", app.main).click();
  await expect(app.verdict).toContainText("Refused by rule 1");
});

test("undoing a kill is logged as a revival", async ({ app, page }) => {
  await app.go("Agents");
  await app.button("Kill billing").click();
  await app.button(/^Undo:/).click();
  await app.go("Activity");
  const events = page.getByRole("list", { name: "Events" }).getByRole("listitem");
  await expect(events).toHaveText([/revived.*billing/, /killed.*billing/]);
});

test("the count of waiting calls leads to them, and a token's call names its agent", async ({
  app,
  page,
}) => {
  await app.load({ ...EXAMPLE, rules: [{ id: 1, effect: "ask", tool: "*", priority: 1 }] });
  await app.callAs("summarizer with t2", "read_file");
  await app.button("Invoke").click();
  await page.getByRole("navigation").getByRole("link", { name: "1 waiting" }).click();
  await expect(app.main.getByRole("group", { name: "Waiting call", exact: true })).toContainText(
    "summarizer, with the token t2, is waiting to call read_file",
  );
  await app.button("Approve", app.main).click();
  await expect(result(app)).toContainText("It ran");
});

test("the log's filter finds a rule by its number", async ({ app, page }) => {
  await app.setArgument("amount", "444");
  await app.button("Invoke").click();
  await app.chooseTool("send_email");
  await app.button("Invoke").click();
  await app.go("Activity");
  const events = page.getByRole("list", { name: "Events" }).getByRole("listitem");
  await expect(events).toHaveCount(2);
  await app.field("Filter the log").fill("rule 4");
  await expect(events).toHaveText([/send_email/]);
});
