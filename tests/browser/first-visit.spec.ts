// The first screen, and the way from it to each kind of visitor's result.
import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type App, expect, expectAccessible, test } from "./support/app";
import { buildCommandLine } from "./support/command-line";

const read = (path: string) => readFileSync(new URL(path, import.meta.url), "utf8");
const FILESYSTEM = read("../analysis/gate/filesystem.json");

const start = (app: App, title: string) =>
  app.region("Welcome").getByRole("button", { name: title }).click();
const entries = (app: App) => app.page.getByRole("navigation").getByRole("link");

async function choose(app: App, files: Record<string, string>) {
  const all = Object.entries(files).map(([name, text]) => ({
    name,
    mimeType: "application/json",
    buffer: Buffer.from(text),
  }));
  await app.dialog.locator("input[type=file]").setInputFiles(all);
}

/** Runs the command line in a folder that has this workspace as toolgate.json. */
function run(workspace: string, args: string[], input = "") {
  const cwd = test.info().outputPath("project");
  mkdirSync(cwd, { recursive: true });
  writeFileSync(join(cwd, "toolgate.json"), workspace);
  return spawnSync(buildCommandLine(), args, { cwd, input, encoding: "utf8" });
}

test("the first screen says what it is, and that it shows an example", async ({ app }) => {
  await expect(app.region("Welcome")).toContainText(/MCP servers.*Claude Code.*an example/);
  await expect(app.verdict).toContainText("Refused by rule 1");
  await expect(app.rule(1)).toBeInViewport();
  await expect(entries(app)).toHaveText([
    /Learn/,
    /Catalog/,
    /Agents/,
    /Rules/,
    /Enforce/,
    /Settings/,
    /Compare/,
    /Findings/,
    /Tests/,
    /History/,
  ]);
  await app.go("Settings");
  await expect(app.field("Command", app.panel)).toBeVisible();
  await app.go("Rules");
  await expect(app.field("amount", app.panel)).toBeVisible();

  await app.button("Hide the welcome").click();
  await app.reload();
  await expect(app.rule(1)).toBeVisible();
  await expect(app.region("Welcome")).toHaveCount(0);
  await expect(app.page.getByRole("banner")).toContainText("Example");
});

test("a learner finishes a lesson", async ({ app }) => {
  await start(app, "Take a lesson");
  await app.grant("assistant", "mail:send");
  await expect(app.region("Lesson")).toContainText("task 2 of 2");
  await app.chooseTool("transfer_funds");
  await app.go("Rules");
  await app.addRule({ effect: "allow" });
  await app.region("Lesson").getByRole("link", { name: "Next:" }).click();
  await expect(app.region("Lesson")).toContainText("task 1 of 3");
  await expect(entries(app).first()).toContainText("1/");
});

test("a server's author gets six proved rules, which the hook enforces", async ({ app }) => {
  test.setTimeout(600_000);
  await start(app, "Protect my MCP server");
  await choose(app, { "files.json": FILESYSTEM });
  await app.button("Import", app.dialog).click();
  await app.main.getByRole("link", { name: "Create a policy" }).click();
  await app.field("Folders").fill("~/docs");
  await expect(app.main.getByRole("alert")).toContainText("~/docs");
  await expect(app.button("Use this policy")).toHaveCount(0);
  await app.field("Folders").fill("/docs");
  await app.reload();
  await expect(app.field("Conclusion")).toContainText("6 rules, with 5 tests proved");
  await expect(app.field("read_file", app.main)).toBeChecked();
  await expect(app.field("write_file", app.main)).not.toBeChecked();
  await expectAccessible(app.page);
  await app.button("Use this policy").click();

  await expect(app.main.getByRole("list", { name: "Rules" }).locator("> li")).toHaveCount(6);
  await expect(app.verdict).toContainText("Refused by rule 1");
  await app.go("Enforce");
  const policy = await app.download(app.button("Download the policy file"));
  expect(run(policy, ["test", "toolgate.json"]).status).toBe(0);
  const hook = (tool: string, tool_input: object) => {
    const event = { hook_event_name: "PreToolUse", tool_name: `mcp__files__${tool}`, tool_input };
    const { stdout, status } = run(
      policy,
      ["hook", "toolgate.json", "--agent", "assistant"],
      JSON.stringify(event),
    );
    return stdout ? JSON.parse(stdout).hookSpecificOutput.permissionDecision : status;
  };
  expect(hook("read_multiple_files", { paths: ["/docs/a"] })).toBe(0);
  expect(hook("read_multiple_files", { paths: ["/docs/a", "/etc/passwd"] })).toBe("deny");
  expect(hook("write_file", { path: "/docs/a", content: "" })).toBe("ask");
});

test("the guided start leaves an existing policy as it is", async ({ app }) => {
  const before = await app.backup();
  await app.go("Guided start");
  await app.field("Hosts").fill("acme.example");
  await app.main.getByRole("radio", { name: "Refuse them" }).check();
  await expect(app.region("Tests")).toContainText("not marked read-only are always refused");
  await app.button("Use this policy").click();
  await expect(app.page.getByRole("banner")).toContainText("Guided policy");
  await app.workspaceMenu("Example: payments team");
  expect(await app.backup()).toEqual(before);
});

test("a Claude Code user fixes their settings, and sees no scopes or tokens", async ({ app }) => {
  await start(app, "Check my coding agent's settings");
  const permissions = { allow: ["Bash(git *)"], deny: ["Write(.env)"] };
  await choose(app, { "settings.local.json": JSON.stringify({ permissions }) });
  await expect(app.region("What runs without a prompt")).toContainText("git push --force");
  await expect(entries(app)).toHaveText([
    /Learn/,
    /Add a server/,
    /Settings/,
    /Compare/,
    /Findings/,
    /Tests/,
    /History/,
  ]);
  await app.button(/^Fix \d+ finding/).click();
  await expect(app.region("Edits, file by file")).toContainText(".claude/settings.local.json");
  await app.applyFix();
  expect(JSON.parse(await app.downloadSettings()).permissions.deny).toEqual(["Edit(.env)"]);
});

test("a Claude Code user with no settings gets a first file", async ({ app }) => {
  await start(app, "Check my coding agent's settings");
  await app.button("I have no settings yet").click();
  await app.field("Rust").check();
  expect(await app.download(app.button("Download"))).toContain("cargo test");
});

test("a security engineer turns a team's files into a check for CI", async ({ app }) => {
  test.setTimeout(600_000);
  await start(app, "Review my team's setup");
  await choose(app, {
    "settings.local.json": JSON.stringify({ permissions: { allow: ["Bash(git push *)"] } }),
    ".mcp.json": JSON.stringify({
      mcpServers: { "my files": { command: "x", env: { KEY: "hunter2" } } },
    }),
    "session.jsonl": read("../../examples/history.jsonl"),
  });
  await expect(app.field("Command", app.dialog)).toContainText(
    "toolgate import toolgate.json --from .mcp.json",
  );
  await choose(app, { "tools.json": FILESYSTEM });
  await expect(app.field("Server name")).toHaveValue("my files");
  await app.button("Import", app.dialog).click();
  await app.go("Replay");
  await expect(app.region("Verdicts")).toContainText("26 calls");

  await app.go("Goals");
  await expect(app.region("Runs without a prompt")).toContainText("git push -f");
  await app.button("Save this goal as a test").click();
  expect(run(await app.exported(), ["test", "toolgate.json"]).status).toBe(1);
  await app.button("Add rules for this goal…").click();
  await app.applyFix();
  await app.go("Tests");
  await expect(app.field("CI command")).toContainText("toolgate test toolgate.json");
  const workspace = await app.exported("Full backup, with any secrets");
  expect(run(workspace, ["test", "toolgate.json"]).status).toBe(0);
  expect(workspace).not.toContain("hunter2");
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 390, height: 844 }, hasTouch: true });

  test("every entry and every start is in view, and large enough to tap", async ({ app }) => {
    const starts = await app.region("Welcome").locator(".start").all();
    expect(starts).toHaveLength(4);
    for (const target of [...(await entries(app).all()), ...starts])
      await expect(target).toBeInViewport({ ratio: 1 });
    for (const target of [entries(app).first(), app.button("Edit rule 1"), app.button("Invoke")]) {
      expect((await target.boundingBox())!.height).toBeGreaterThanOrEqual(44);
    }
  });

  test("a message keeps clear of the field in use", async ({ app }) => {
    await app.button("Delete rule 9").click();
    const field = app.field("amount", app.panel);
    await field.evaluate((box) =>
      scrollBy(0, box.getBoundingClientRect().bottom - innerHeight + 90),
    );
    await field.focus();
    const toast = app.message.locator(".toast");
    await expect
      .poll(async () => {
        const [message, box] = [(await toast.boundingBox())!, (await field.boundingBox())!];
        return message.y + message.height < box.y;
      })
      .toBe(true);
  });

  test("the heads of the access matrix stay in view", async ({ app, page }) => {
    await page.setViewportSize({ width: 390, height: 500 });
    await app.go("Access matrix");
    await app.main
      .getByRole("rowheader", { name: "deploy_service" })
      .evaluate((it) => it.scrollIntoView({ block: "end" }));
    await expect(app.main.getByRole("columnheader", { name: "billing" })).toBeInViewport();
  });
});
