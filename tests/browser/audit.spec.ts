// Claude Code's settings: the audit, fixing and tidying.
import { type App, expect, expectAccessible, test } from "./support/app";

const settings = (permissions: object) => JSON.stringify({ permissions }, null, 2);

async function open(app: App, text: string, page: string) {
  await app.openSettings(text);
  await expect(app.main.getByRole("heading", { name: "Findings", level: 1 })).toBeVisible();
  await app.go(page);
}

const summary = (app: App) => app.main.getByRole("status", { name: "Summary" });

test("a file with a trailing comma and a dead deny is downloaded with neither", async ({ app }) => {
  const file = (deny: string) =>
    `{\n\t"model": "opus",\n\t"permissions": {\n\t\t"deny": [\n\t\t\t${deny}\n\t\t]\n\t}\n}\n`;
  await open(app, file(`"Write(migrations/**)",`), "Findings");
  const ignored = app.region("error: Claude Code ignores this file");
  await expect(ignored).toContainText("still has 1 error: Write(migrations/**) refuses nothing");
  await app.button("Fix…", ignored).click();
  await app.applyFix();

  const dead = app.region("error: Path rules that use the wrong tool name");
  await app.button("Try it", dead).click();
  await app.expectReason("client_ask");
  await app.button("Fix…", dead).click();
  await app.applyFix();
  await app.expectReason("client_deny");
  await expect(app.main).toContainText("Nothing to fix");
  expect(await app.downloadSettings()).toBe(file(`"Edit(migrations/**)"`));
});

test("Findings opens with what runs without a prompt, the worst first", async ({ app }) => {
  const programs = ["rm", "node", "ruby", "perl", "lua", "frobnicate"];
  await open(app, settings({ allow: programs.map((name) => `Bash(${name} *)`) }), "Findings");
  const exposed = app.region("What runs without a prompt");
  await expect(app.main.getByRole("heading", { level: 2 }).first()).toHaveText(/^What runs/);
  await expect(exposed.getByRole("heading", { level: 3 }).first()).toHaveText(/^Runs arbitrary/);
  await expect(app.field("Not checked", exposed)).toContainText("Bash(frobnicate *)");

  const anyCode = exposed.getByRole("group", { name: "Runs arbitrary code" });
  await expect(anyCode.getByRole("listitem")).toHaveCount(2);
  await expectAccessible(app.page);
  await app.button(/^Show all/, anyCode).click();
  await expect(anyCode.getByRole("listitem").nth(2)).toBeFocused();

  const destroys = exposed.getByRole("group", { name: "Destroys data" });
  await expect(destroys.getByRole("listitem").first()).toContainText("Bash(rm *)");
  await app.button("Try it", destroys).first().click();
  await app.expectReason("client_allow");
  await expect(app.field("Command", app.panel)).toHaveValue(/^rm /);
});

const FAULTY = settings({
  allow: ["Bash(npm test)", "Bash(npm test)", "Bash(node *)"],
  deny: ["Write(migrations/**)"],
});

test("one button fixes the findings, and leaves those that need a decision", async ({ app }) => {
  await open(app, FAULTY, "Findings");
  await app.button("Fix 2 findings…").dblclick();
  await expect(app.region("Steps")).toContainText("Replace it with Edit(migrations/**)");
  await expectAccessible(app.page);
  await app.applyFix();
  await expect(app.button(/^Fix \d+ findings?…$/)).toHaveCount(0);
  const left = app.main.getByRole("article");
  await expect(left).toHaveText([/Bash\(node \*\).*needs your decision/]);
  const fixed = { allow: ["Bash(npm test)", "Bash(node *)"], deny: ["Edit(migrations/**)"] };
  expect(await app.downloadSettings()).toBe(settings(fixed));
});

test("fixing shows that it works, and is dropped on Stop or on an edit", async ({ app, page }) => {
  await open(app, FAULTY, "Findings");
  await app.button("Fix…", app.region("error: Path rules that use the wrong tool name")).click();
  await app.applyFix();
  const fix = app.button(/^Fix \d+ findings?…$/);
  await expect(fix).toHaveText("Fix 1 finding…");

  // Background work waits for timers, so it stays unfinished while the clock is paused.
  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 60_000);
  const progress = app.main.getByRole("status", { name: "Progress" });
  await fix.click();
  await expect(progress).toHaveText("Checking the edits…");
  await app.button("Stop checking").click();
  await page.clock.runFor(2000);
  await expect(app.dialog).toHaveCount(0);

  await fix.click();
  await page.keyboard.press("Control+z");
  await expect(app.message).toContainText("The workspace changed, so the work was stopped.");
  await page.clock.resume();
  await expect(fix).toHaveText("Fix 2 findings…");
  await expect(app.dialog).toHaveCount(0);
});

test("tidying removes the safe rules at once, and the others only when chosen", async ({ app }) => {
  const oneOffs = ['Bash(git commit -m "First")', "Bash(ls /tmp/out)"];
  const allow = ["Bash(go *)", "Bash(go vet *)", "Bash(go *)", ...oneOffs];
  await open(app, settings({ allow }), "Tidy");
  await expect(summary(app)).toHaveText("5 rules can become 3, and no verdict changes.");
  await expectAccessible(app.page);
  await app.button("Remove 2 rules").click();
  await expect(app.region("Changes no verdict")).toHaveCount(0);
  expect(await app.downloadSettings()).toBe(settings({ allow: ["Bash(go *)", ...oneOffs] }));

  await expect(app.button("Review…")).toBeDisabled();
  await app.main.getByRole("checkbox", { name: /commit message/ }).check();
  await app.button("Review 1 edit…").click();
  await expect(app.dialog).toContainText('git commit -m "First"');
  await app.applyFix();
  expect(await app.downloadSettings()).toBe(
    settings({ allow: ["Bash(go *)", "Bash(ls /tmp/out)"] }),
  );
});

test("a fix's preview lists every rule that it removes", async ({ app }) => {
  const allow = Array.from({ length: 12 }, (_, i) => `Bash(git commit -m "Step ${i}")`);
  await open(app, settings({ allow }), "Tidy");
  await app.main.getByRole("checkbox", { name: /^All:/ }).check();
  await app.button("Review 12 edits…").click();
  const edits = app.region("Edits, file by file");
  const steps = allow.map((_, i) => `"Step ${i}"`);
  await expect(edits.getByText(/Step \d+/)).toContainText(steps.slice(0, 8));
  await app.button("Next page", edits).click();
  await expect(edits.getByText(/Step \d+/)).toContainText(steps.slice(8));
});

test("an edit that changes nothing offers no Undo, which would take back another", async ({
  app,
}) => {
  await app.go("Settings");
  const file = { name: "settings.json", mimeType: "application/json", buffer: Buffer.from("{}") };
  for (const message of ["Loaded the project settings", "That changed nothing"]) {
    await app.main.locator("input[type=file]").setInputFiles(file);
    await expect(app.message).toContainText(message);
  }
  await expect(app.button("Undo", app.message)).toHaveCount(0);
});
