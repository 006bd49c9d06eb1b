// Goals: their routes, closing them, and keeping them as tests.
import { type App, expect, expectAccessible, test } from "./support/app";

const settings = (permissions: object) => ({ settings: { project: { permissions } } });

async function openGoals(app: App, claude_code?: object) {
  await app.load({ claude_code });
  // Without settings the Goals tab is left out, and only a link leads to the page.
  await (claude_code ? app.go("Goals") : app.page.goto("#/goals"));
  await expect(app.main.locator(".standing")).toHaveCount(4);
}

test("a goal shows its open routes, closes them, and guards them as a test", async ({ app }) => {
  const allow = ["Bash(git push *)", "Bash(frobnicate *)"];
  await openGoals(app, settings({ allow, deny: ["Bash(git push --force*)"] }));
  const running = app.region("Runs without a prompt");
  await expect(running).toContainText("git push -f");
  await expect(running).toContainText("Bash(git push *) allows it");
  await expect(app.field("Not checked")).toContainText("Bash(frobnicate *)");
  await expect(app.region("Refused")).toHaveCount(0);
  await app.main.getByText("Ways that are already refused").click();
  await expect(app.region("Refused")).toContainText("git push --force");
  await expectAccessible(app.page);

  await app.button("Save this goal as a test").click();
  await app.button("Add rules for this goal…").click();
  await expect(app.region("Steps")).toContainText("Bash(git push -f*)");
  await app.applyFix();
  await expect(app.main.getByRole("status", { name: "Summary" })).toContainText(/Proved.*no way/);
  await expect(running).toHaveCount(0);
  await expect(app.button("Add rules for this goal…")).toHaveCount(0);
  expect(JSON.parse(await app.downloadSettings()).permissions.deny).toContain("Bash(git push -f*)");
  const goal = { preset: "no-force-push" };
  expect(JSON.parse(await app.exported()).tests).toEqual([{ name: "Never force-push", goal }]);
});

test("what only a sandbox stops comes with the settings to copy", async ({ app, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await openGoals(app, settings({ deny: ["Read(.env)"] }));
  await app.main.getByRole("link", { name: "Never read .env or keys" }).click();
  const sandbox = app.region("Only a sandbox stops every call like these");
  await expect(sandbox).toContainText("grep -r");
  await expectAccessible(app.page);
  await app.button("Copy the sandbox settings", sandbox).click();
  await expect(app.message).toContainText("Copied.");
  const copied = await app.page.evaluate(() => navigator.clipboard.readText());
  expect(JSON.parse(copied).sandbox.enabled).toBe(true);
});

test("a goal that no edit of the settings closes says so", async ({ app }) => {
  await openGoals(app, { flags: { allowedTools: ["Bash(node *)"] }, mode: "bypassPermissions" });
  await app.button("Add rules for this goal…").click();
  await expect(app.main.getByRole("alert")).toContainText("found no edit that meets this goal");
  await expect(app.dialog).toHaveCount(0);
});

test("an edit that leaves the settings alone searches no goal again", async ({ app, page }) => {
  await openGoals(app, settings({ allow: ["Bash(git push *)"] }));
  await expect(app.button("Add rules for this goal…")).toBeEnabled();
  // A search that started now could not finish, and would keep the button disabled.
  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 60_000);
  await app.button("Save this goal as a test").click();
  await expect(app.main.getByRole("link", { name: "Saved as a test" })).toBeVisible();
  await expect(app.button("Add rules for this goal…")).toBeEnabled();
});

test("a goal of one's own is checked as typed, and survives a reload", async ({ app }) => {
  await openGoals(app, settings({ deny: ["Bash(sudo *)"] }));
  await app.field("Kind of goal").selectOption({ label: "Never read" });
  await app.field("Command, path or host").fill("*.{pem,key}");
  await app.button("Check this goal").click();
  await expect(app.main.getByRole("alert")).toContainText("write a path or a pattern");

  await app.field("Command, path or host").fill("my vault/**");
  await app.button("Check this goal").click();
  await app.reload();
  await expect(app.main.getByRole("heading", { name: "Never read my vault/**" })).toBeVisible();
  await expect(app.region("Runs without a prompt")).toContainText("my vault");
  await app.button("Add rules for this goal…").click();
  await expect(app.dialog).toBeVisible();
  await app.applyFix();
  await expect(app.region("Runs without a prompt")).toHaveCount(0);
  expect(await app.downloadSettings()).toContain("my vault/**");
});

test("a route can be tried in a workspace that has no settings yet", async ({ app }) => {
  await openGoals(app);
  await app.button("Try it", app.region("Prompts, but is not refused")).first().click();
  await app.expectReason("client_ask");
});
