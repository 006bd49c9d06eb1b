import { base64url, jwtVerify } from "jose";
import { EXAMPLE, expect, test } from "./support/app";

test("an independent library verifies a minted JWT, and an edited one is refused", async ({
  app,
  page,
}) => {
  await app.go("Delegation");
  await app.mint("summarizer with t2", "billing", ["files:read"]);
  await app.button("JWT", app.region("Token t3")).click();
  const jwt = await app.dialog.getByRole("group", { name: "JWT" }).innerText();
  const key = await page.evaluate(() => localStorage.getItem("toolgate.signing-key"));
  const { payload } = await jwtVerify(jwt, base64url.decode(key));
  expect(payload).toMatchObject({
    jti: "t3",
    sub: "planner",
    scope: "files:read",
    act: { sub: "billing", act: { sub: "summarizer", act: { sub: "researcher" } } },
    exp: expect.any(Number),
  });

  await app.button("Call with this JWT").click();
  await app.chooseTool("read_file");
  await app.expectReason("default_allow");
  const [header, , signature] = jwt.split(".");
  const widened = base64url.encode(JSON.stringify({ ...payload, scope: "files:write" }));
  await app.field("JWT", app.panel).fill([header, widened, signature].join("."));
  await app.expectReason("invalid_token");
  expect(await app.exported("Full backup, with any secrets")).not.toContain(key);
});

test("revoking a token cuts off those below it", async ({ app }) => {
  await app.go("Delegation");
  await app.callAs("summarizer with t2", "read_file");
  await app.button("Revoke", app.region("Token t1")).click();
  await app.expectReason("chain_inactive");
  await expect(app.region("Token t2")).toContainText("t1 is revoked");
});

test("a token expires while the page is open", async ({ app, page }) => {
  await app.go("Delegation");
  await app.mint("billing", "summarizer", ["payments:read"]);
  await app.callAs("summarizer with t3", "get_balance");
  await app.expectReason("default_allow");
  await page.clock.setFixedTime(Date.now() + 2 * 3600 * 1000);
  await app.expectReason("token_expired");
});

test("the form offers only what the issuer has, and an agent says what its kill cuts off", async ({
  app,
}) => {
  await app.go("Agents");
  await expect(app.region("Agent researcher")).toContainText("t1 (researcher), t2 (summarizer)");
  await app.go("Delegation");
  await app.button("Delegate", app.region("Token t1")).click();
  await expect(app.dialog.locator("fieldset label")).toHaveText(["files:read", "web:read"]);
});

test("a JWT whose holder runs in Claude Code can call a built-in tool", async ({ app }) => {
  await app.go("Delegation");
  await app.mint("planner", "coder", ["files:read"]);
  await app.button("JWT", app.region("Token t3")).click();
  await app.button("Call with this JWT").click();
  await app.chooseTool("Bash");
  await app.expectReason("client_deny");
  await expect(app.field("JWT", app.panel)).toBeVisible();
});

test("delegating from a token preselects an agent outside its chain", async ({ app }) => {
  // The agents of the chain come first, so the first agent would be a wrong choice.
  await app.load({ ...EXAMPLE, agents: [...EXAMPLE.agents.slice(1), EXAMPLE.agents[0]] });
  await app.go("Delegation");
  await app.button("Delegate", app.region("Token t2")).click();
  await expect(app.field("To", app.dialog)).toHaveValue("coder");
});

test.describe("in another time zone", () => {
  test.use({ timezoneId: "Asia/Tokyo" });

  test("the trace gives local times", async ({ app, page }) => {
    await page.clock.setFixedTime("2030-01-01T00:00:00Z");
    await app.go("Delegation");
    await app.mint("billing", "summarizer", ["payments:read"]);
    await app.callAs("summarizer with t3", "get_balance");
    await page.clock.setFixedTime("2030-01-01T02:00:00Z");
    for (const place of [app.verdict, app.panel.getByRole("list", { name: "Trace" })]) {
      await expect(place).toContainText("expired at 2030-01-01 10:00:00");
    }
  });
});
