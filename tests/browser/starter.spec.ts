// The builder of starter settings.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, expectAccessible, test } from "./support/app";
import { buildCommandLine } from "./support/command-line";

/** The file that `toolgate init` writes with these options. */
function written(...options: string[]) {
  const cwd = test.info().outputPath("project");
  mkdirSync(cwd, { recursive: true });
  execFileSync(buildCommandLine(), ["init", "--client", "claude-code", ...options], { cwd });
  return readFileSync(join(cwd, ".claude/settings.json"), "utf8");
}

test("a visitor with no settings builds the file that init writes", async ({ app }) => {
  test.setTimeout(600_000);
  const expected = written("--stack", "node", "--stack", "rust", "--sandbox");
  await app.load({});
  await app.go("Settings");
  const invitation = app.main.getByRole("link", { name: "Create starter settings" });
  await invitation.click();
  await expect(app.main).toContainText("Choose at least one language");
  for (const choice of ["Rust", "Node.js", "Turn on the sandbox"]) await app.field(choice).check();
  await expect(app.field("Starter settings")).toHaveText(expected);
  await expectAccessible(app.page);
  expect(await app.download(app.button("Download"))).toBe(expected);

  await app.button("Use as the project settings").click();
  await expect(app.field("Text of the project settings")).toHaveValue(expected);
  await expect(invitation).toHaveCount(0);
});

test("a starter says that it replaces existing settings, and can be undone", async ({ app }) => {
  const own = '{"permissions": {"deny": ["WebSearch"]}}';
  await app.openSettings(own);
  await app.go("Settings");
  await app.main.getByRole("link", { name: "Starter" }).click();
  await app.field("Go").check();
  await expect(app.region("Preview")).toContainText("already has project settings");
  await app.button("Replace the project settings").click();
  const editor = app.field("Text of the project settings");
  await expect(editor).toHaveValue(/go test/);
  await app.button("Undo", app.message).click();
  await expect(editor).toHaveValue(own);
});
