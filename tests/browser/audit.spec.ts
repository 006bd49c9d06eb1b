// Claude Code's settings: the audit, goals and tidying.
import { type App, expect, expectAccessible, test } from "./support/app";

const settings = (permissions: object) => JSON.stringify({ permissions }, null, 2);

async function open(app: App, text: string, page: string) {
  await app.openSettings(text);
  await expect(app.main.getByRole("heading", { name: "Findings", level: 1 })).toBeVisible();
  await app.go(page);
}

const summary = (app: App) => app.main.getByRole("status", { name: "Summary" });
const downloaded = (app: App) => app.download(app.button("Download settings"));

async function apply(app: App) {
  await app.button("Apply the fix", app.dialog).click();
  await expect(app.dialog).toHaveCount(0);
}

test("a file with a trailing comma and a dead deny is downloaded with neither", async ({ app }) => {
  const file = (deny: string) =>
    `{\n\t"model": "opus",\n\t"permissions": {\n\t\t"deny": [\n\t\t\t${deny}\n\t\t]\n\t}\n}\n`;
  await open(app, file(`"Write(migrations/**)",`), "Findings");
  const ignored = app.region("error: Claude Code ignores this file");
  await expect(ignored).toContainText("still has 1 error: Write(migrations/**) refuses nothing");
  await app.button("Fix…", ignored).click();
  await apply(app);

  const dead = app.region("error: Paths on tools that take none");
  await app.button("Try it", dead).click();
  await app.expectReason("client_ask");
  await app.button("Fix…", dead).click();
  await apply(app);
  await app.expectReason("client_deny");
  await expect(app.main).toContainText("Nothing to fix");
  expect(await downloaded(app)).toBe(file(`"Edit(migrations/**)"`));
});

test("a goal shows its open routes, closes them, and guards them as a test", async ({ app }) => {
  const deny = ["Bash(git push --force*)"];
  await open(app, settings({ allow: ["Bash(git push *)", "Bash(node *)"], deny }), "Goals");
  const running = app.region("Runs unasked");
  await expect(running).toContainText("git push origin +main");
  await expect(running).toContainText("Remove Bash(node *)");
  await expect(app.region("Only prompts")).toContainText("git -C . push --force");
  await expect(app.region("Only a sandbox closes these")).toContainText("sh -c");
  await expectAccessible(app.page);

  await app.button("Save as a test").click();
  await app.button(/^Close \d+ routes…$/).click();
  await apply(app);
  await expect(summary(app)).toContainText("None found");
  await expect(running).toHaveCount(0);
  const { permissions } = JSON.parse(await downloaded(app));
  expect(permissions.allow).toEqual(["Bash(git push *)"]);
  expect(permissions.deny).toContain("Bash(git push * +*)");
  const goal = { preset: "no-force-push" };
  expect(JSON.parse(await app.exported()).tests).toEqual([{ name: "Never force-push", goal }]);
});

test("a goal of one's own is checked as typed, and survives a reload", async ({ app }) => {
  await open(app, settings({ deny: ["Bash(sudo *)"] }), "Goals");
  await app.field("Kind of goal").selectOption({ label: "Never read" });
  await app.field("Command, path or host").fill("*.{pem,key}");
  await app.button("Find routes").click();
  await expect(app.main.getByRole("alert")).toContainText("write a path or a pattern");

  await app.field("Command, path or host").fill("my vault/**");
  await app.button("Find routes").click();
  await app.reload();
  await expect(app.main.getByRole("heading", { name: "Never read my vault/**" })).toBeVisible();
  await app.button("Fix…", app.region("Runs unasked")).first().click();
  await apply(app);
  await expect(summary(app)).toContainText("None found");
});

test("a route can be tried in a workspace that has no settings yet", async ({ app }) => {
  await app.load({});
  await app.go("Goals");
  await app.button("Try it", app.region("Only prompts")).first().click();
  await app.expectReason("client_ask");
});

test("tidying removes the safe rules at once, and the others only when chosen", async ({ app }) => {
  const oneOffs = ['Bash(git commit -m "First")', "Bash(ls /tmp/out)"];
  const allow = ["Bash(go *)", "Bash(go vet *)", "Bash(go *)", ...oneOffs];
  await open(app, settings({ allow }), "Tidy");
  await expect(summary(app)).toHaveText("5 rules can become 3, with every verdict the same.");
  await expectAccessible(app.page);
  await app.button("Remove 2 rules").click();
  await expect(app.region("Changes no verdict")).toHaveCount(0);
  expect(await downloaded(app)).toBe(settings({ allow: ["Bash(go *)", ...oneOffs] }));

  await expect(app.button("Review…")).toBeDisabled();
  await app.main.getByRole("checkbox", { name: /commit message/ }).check();
  await app.button("Review 1 edit…").click();
  await expect(app.dialog).toContainText('git commit -m "First"');
  await apply(app);
  expect(await downloaded(app)).toBe(settings({ allow: ["Bash(go *)", "Bash(ls /tmp/out)"] }));
});

test("a fix's preview lists every rule that it removes", async ({ app }) => {
  const allow = Array.from({ length: 12 }, (_, i) => `Bash(git commit -m "Step ${i}")`);
  await open(app, settings({ allow }), "Tidy");
  await app.main.getByRole("checkbox", { name: /^All:/ }).check();
  await app.button("Review 12 edits…").click();
  const edits = app.region("Edits to Claude Code's settings");
  await expect(edits.getByText(/Step \d+/)).toHaveCount(12);
});

test("an edit that changes nothing offers no Undo, which would take back another", async ({
  app,
}) => {
  await app.go("Claude Code");
  const file = { name: "settings.json", mimeType: "application/json", buffer: Buffer.from("{}") };
  for (const message of ["Loaded the project settings", "That changed nothing"]) {
    await app.main.locator("input[type=file]").setInputFiles(file);
    await expect(app.message).toContainText(message);
  }
  await expect(app.button("Undo", app.message)).toHaveCount(0);
});
