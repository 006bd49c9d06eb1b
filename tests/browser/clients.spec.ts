// Codex and opencode in the page, alone and beside Claude Code.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type App, expect, expectAccessible, test } from "./support/app";

const CLAUDE = JSON.stringify({ permissions: { deny: ["Bash(git push *)"] } });
const CODEX = 'prefix_rule(pattern=["git", "push", "-f"], decision="forbidden")\n';
const OPENCODE = JSON.stringify({ permission: { bash: { "*": "ask", "git push *": "deny" } } });
const RULES = "~/.codex/rules/default.rules";

async function dropThree(app: App) {
  const files = {
    "settings.local.json": CLAUDE,
    "default.rules": CODEX,
    "opencode.json": OPENCODE,
  };
  await app.drop(app.main, files);
  await expect(app.message).toContainText("Opened as a new workspace");
}

test("a goal that fails only in Codex is fixed with rules, and then with a setting", async ({
  app,
  page,
}) => {
  await dropThree(app);
  await app.go("Goals");
  const standing = page.getByRole("status", { name: "In each client" });
  await expect(standing).toContainText(
    "holds in Claude Code and opencode, and fails in Codex with git push",
  );
  await expect(app.region("Runs without a prompt")).toContainText("2>&1");
  await expect(app.region("Beyond rules")).toContainText("Codex's rules cannot meet this goal");
  await expectAccessible(page);

  await app.button("Add rules for this goal…").click();
  await app.applyFix();
  await expect(app.region("Runs without a prompt")).not.toContainText("2>&1");
  await expect(standing).toContainText("fails in Codex");
  await app.button("Add this setting…").click();
  await app.applyFix();
  await expect(standing).toHaveText("It holds in Claude Code, Codex and opencode.");

  await app.button("Download settings").click();
  const download = page.waitForEvent("download");
  const rules = await app.download(app.button(RULES));
  expect((await download).suggestedFilename()).toBe("default.rules");
  expect(rules).toContain(CODEX);
  expect(rules).toContain('["git", "push", "--force"], decision="forbidden"');
  await app.button("Download settings").click();
  expect(await app.download(app.button("~/.codex/config.toml"))).toContain('"untrusted"');
});

test("one call is shown in every client, with the rule that decides it", async ({ app, page }) => {
  await dropThree(app);
  await app.go("Compare");
  await app.setArgument("Command", "git push -f 2>&1");
  const answer = (name: string) => app.main.getByRole("group", { name, exact: true });
  await expect(answer("Claude Code")).toContainText("deny");
  await expect(answer("Codex")).toContainText("allow in the sandbox");
  await expect(app.region("Calls on which the clients differ")).toContainText("git push");
  await expectAccessible(page);
  await answer("opencode").getByRole("link", { name: "Show the rule" }).click();
  await expect(app.field("Text of the file opencode.json")).toBeFocused();
  await expect(app.verdict).toContainText("Refused by opencode");
});

test("a tab in a rules file is shown on its line, and the verdict follows the repair", async ({
  app,
  page,
}) => {
  await app.openFile("default.rules", `${CODEX}\tprefix_rule(["ls"])\n`);
  await app.go("Settings");
  await app.setArgument("Command", "git push -f");
  await expect(app.verdict).toContainText("Allowed by Codex");
  await expect(page.getByRole("list", { name: "Problems" })).toContainText("Line 2");
  await expectAccessible(page);
  await app.field(`Text of the file ${RULES}`).fill(`${CODEX}prefix_rule(["ls"])\n`);
  await expect(app.verdict).toContainText("Refused by Codex");
  await app.setArgument("Command", "ls");
  await expect(app.verdict).toContainText("outside the sandbox");

  await app.button("Move to").click();
  await app.button(".codex/rules/default.rules").click();
  await app.tab("All rules").click();
  await app.button("Remove the rule at .codex/rules/default.rules, line 2").click();
  await expect(app.verdict).toContainText("inside the sandbox");
  await app.tab("Session").click();
  await app.field("I have told Codex to trust this project").uncheck();
  await expect(app.panel).toContainText("is not read");
  await app.reload();
  await expect(app.panel).toContainText("is not read");
});

test("opencode's page shows hidden tools, its limits, and advice that ends a prompt", async ({
  app,
  page,
}) => {
  await app.openFile("opencode.json", '{"permission": {"bash": "ask", "webfetch": "deny"}}');
  await app.go("Settings");
  await expect(app.main).toContainText("opencode 1 differs");
  await app.setArgument("Command", "make test");
  await app.button("Add to the file opencode.json").click();
  await expect(app.verdict).toContainText("Allowed by opencode");
  await app.tab("What the model sees").click();
  await expect(page.getByRole("list", { name: "Hidden tools" })).toContainText("WebFetch");
  await app.tab("Session").click();
  await expect(app.main).toContainText("What was not recorded");
  await expectAccessible(page);
});

test("a starter for another client is added beside the first", async ({ app, page }) => {
  await app.openSettings(CLAUDE);
  await app.go("Settings");
  await app.button("Another client").click();
  await app.main.getByRole("link", { name: "Codex" }).click();
  await page.getByRole("link", { name: "Create starter settings" }).click();
  await app.field("Rust").check();
  await app.button("Use as the project settings").click();
  await app.setArgument("Command", "git push --force");
  await expect(app.verdict).toContainText("Refused by Codex");
  await app.callAs("Claude Code only");
  await expect(app.verdict).toContainText("Refused by Claude Code");
});

test("a conversion says what is more permissive, and can be downloaded and kept", async ({
  app,
  page,
}) => {
  await app.openSettings(CLAUDE);
  await app.go("Convert");
  await app.field("To").selectOption("opencode");
  await expect(page.getByRole("status", { name: "Conclusion" })).toContainText(
    "opencode is more permissive",
  );
  await expect(app.region("More permissive")).toContainText("git push");
  await expectAccessible(page);
  const text = await app.download(app.button("Download", app.region("opencode.json")));
  expect(JSON.parse(text).permission.bash).toEqual({ "*": "ask", "git push *": "deny" });
  await app.button("Add these files to the workspace").click();
  await expect(app.region("Calls on which the clients differ")).toBeVisible();
});

test("a project's folder stands for the files of every client in it", async ({ app, page }) => {
  const folder = test.info().outputPath("project");
  const agent = "---\npermission:\n  edit: deny\n---\n";
  for (const [name, text] of Object.entries({
    ".claude/settings.json": CLAUDE,
    ".codex/rules/team.rules": CODEX,
    ".opencode/agent/review.md": agent,
    ".opencode/command/notes.md": "Not settings",
    "opencode.json": OPENCODE,
    "data/rows.jsonl": "{}",
  })) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files: [folder], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"] as const) {
    await session.send("Input.dispatchDragEvent", { type, x: 600, y: 20, data });
  }
  await expect(app.message).toContainText("Opened as a new workspace");
  const { claude_code, codex, opencode } = await app.backup();
  expect(claude_code.settings_text).toEqual({ project: CLAUDE });
  expect(codex).toEqual({ files: { ".codex/rules/team.rules": CODEX }, trusted: true });
  expect(opencode.files).toEqual({ ".opencode/agent/review.md": agent, "opencode.json": OPENCODE });
});

test("a session that Codex wrote is replayed under its rules", async ({ app }) => {
  await app.openFile("default.rules", 'prefix_rule(["git", "push"], "forbidden")');
  await expect(app.message).toContainText("Opened as a new workspace");
  await app.openFile(
    "rollout.jsonl",
    readFileSync(new URL("../codex/session.jsonl", import.meta.url)),
  );
  await expect(app.region("Verdicts")).toContainText("calls in 1 file");
  await expect(app.main).toContainText("Every working rule decided at least one call");
});
