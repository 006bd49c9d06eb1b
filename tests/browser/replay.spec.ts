import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type App, expect, expectAccessible, test } from "./support/app";

/** A session in which the model runs these commands. */
function transcript(session: string, commands: string[]) {
  const record = (type: string, block: object) =>
    JSON.stringify({
      type,
      sessionId: session,
      cwd: "/home/sam/shop",
      message: { content: [block] },
    });
  const turn = (command: string, n: number) => [
    record("assistant", { type: "tool_use", id: session + n, name: "Bash", input: { command } }),
    record("user", { type: "tool_result", tool_use_id: session + n, content: "private output" }),
  ];
  return commands.flatMap(turn).join("\n") + "\n";
}

const totals = (app: App) => app.main.getByRole("list", { name: "Totals" }).getByRole("listitem");

test.beforeEach(async ({ app }) => {
  const permissions = { allow: ["Bash(make docs)"], deny: ["Bash(git push *)"] };
  await app.load({ claude_code: { settings: { project: { permissions } } } });
});

test("a folder is replayed, a suggestion ends its prompts, and nothing is kept", async ({
  app,
}) => {
  const folder = test.info().outputPath("projects");
  mkdirSync(join(folder, "a/subagents"), { recursive: true });
  const main = ["ls", "cargo test cart", "git push origin", "API_TOKEN=hunter2222 ./deploy"];
  writeFileSync(join(folder, "a.jsonl"), transcript("a", main) + '{"type":"assi');
  writeFileSync(join(folder, "a/subagents/agent-1.jsonl"), transcript("b", ["cargo test tax"]));
  writeFileSync(join(folder, "notes.txt"), "not history");
  await app.go("Replay");
  await app.field("Choose a folder").setInputFiles(folder);

  await expect(app.region("Verdicts")).toContainText("5 calls in 2 files");
  await expect(totals(app)).toHaveText([/run 1 /, /prompt 3 /, /refused 1 /]);
  await expect(app.main).toContainText(
    /1 unreadable line.*The first unreadable line is a\.jsonl:9/,
  );
  await expect(app.main.getByRole("list", { name: "Rules never used" })).toContainText("make docs");
  await expect(app.main).not.toContainText("hunter2222");
  await expectAccessible(app.page);

  const commonest = app.main
    .getByRole("list", { name: "Most common prompts" })
    .locator("li")
    .first();
  await expect(commonest).toContainText("Allowing Bash(cargo test *) would avoid 2 prompts");
  await commonest.getByRole("button", { name: "Allow" }).click();
  await expect(totals(app)).toHaveText([/run 3 .*was 1/, /prompt 1 .*was 3/, /refused 1 /]);
  await expect(app.main.getByRole("list", { name: "Compared with the baseline" })).toContainText(
    "cargo test tax",
  );

  expect(await app.download(app.button("Download local settings"))).toContain("Bash(cargo test *)");

  const stored = await app.page.evaluate(() => JSON.stringify([localStorage, sessionStorage]));
  expect(stored).toContain("cargo test *");
  expect(stored).not.toMatch(/hunter2222|private output|cargo test cart|home\/sam/);
});

test("Add all adds every suggestion, and none for a call that a person refused", async ({
  app,
}) => {
  const commands = ["cargo test a", "cargo test b", "make all", "make clean"];
  const result = { type: "tool_result", tool_use_id: "a3", is_error: true, content: "No." };
  const refusal = { type: "user", toolDenialKind: "user-rejected", message: { content: [result] } };
  await app.openFile("session.jsonl", transcript("a", commands) + JSON.stringify(refusal));
  await expect(app.main.getByRole("list", { name: "Most common prompts" })).toContainText(
    "the rule would also allow a call that a person refused.",
  );

  await app.button("Add all").click();
  await expect(totals(app)).toHaveText([/run 3 /, /prompt 1 /, /refused 0 /]);
  await expect(app.button("Add all")).toHaveCount(0);
});

test("a transcript opened like any file is replayed, and can be cancelled", async ({ app }) => {
  // Delay file reads until the `release` event, so that the test can see a replay in progress.
  await app.page.evaluate(() => {
    const read = Blob.prototype.arrayBuffer;
    const released = new Promise((resolve) => addEventListener("release", resolve));
    Blob.prototype.arrayBuffer = function () {
      return released.then(() => read.call(this));
    };
  });
  await app.openFile("session.jsonl", transcript("a", Array(1000).fill("ls")));
  await expect(app.main.getByRole("progressbar")).toBeVisible();
  await app.button("Cancel").click();
  await app.page.evaluate(() => dispatchEvent(new Event("release")));
  await expect(app.main).toContainText("Cancelled.");
  await expect(totals(app)).toHaveCount(0);

  await app.button("Start again").click();
  await expect(app.region("Verdicts")).toContainText("1000 calls in 1 file");
});

test("a file that is not history is refused", async ({ app }) => {
  await app.openFile("notes.jsonl", "hello");
  await expect(app.main.getByRole("alert")).toContainText(/no transcript records/i);
});

test("a folder can be dropped on any page, and a file that changes is skipped", async ({ app }) => {
  const folder = test.info().outputPath("projects");
  mkdirSync(join(folder, "deep/er"), { recursive: true });
  writeFileSync(join(folder, "running.jsonl"), transcript("a", ["ls"]));
  writeFileSync(join(folder, "deep/er/done.jsonl"), transcript("b", ["make all", "ls"]));
  const session = await app.page.context().newCDPSession(app.page);
  const data = { items: [], files: [folder], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"] as const) {
    await session.send("Input.dispatchDragEvent", { type, x: 600, y: 20, data });
  }
  await expect(app.region("Verdicts")).toContainText("3 calls in 2 files");

  rmSync(join(folder, "running.jsonl"));
  await app.button("Allow").click();
  await expect(app.region("Verdicts")).toContainText("2 calls in 1 file");
  await expect(app.region("Verdicts")).toContainText("1 file that changed or could not be read");
});

test("a pasted transcript is replayed", async ({ app }) => {
  const call = { hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: { command: "ls" } };
  await app.button("Open your file").click();
  await app.field("Or paste it").fill(`${JSON.stringify(call)}\n`.repeat(2));
  await app.button("Open the text").click();
  await expect(app.region("Verdicts")).toContainText("2 calls in 1 file");
});

test("a long history reads the same in UTF-8 and in both forms of UTF-16", async ({ app }) => {
  // With megabytes of emoji, some boundaries between reads fall in the middle of a character.
  const commands = Array.from({ length: 600 }, () => `echo ${"😀".repeat(1001)}`);
  const text = `\ufeff${transcript("a", [...commands, "git push origin"])}`;
  const utf16 = () => Buffer.from(text, "utf16le");
  const buffers = [Buffer.from(text), utf16(), utf16().swap16()];
  await app.go("Replay");
  await app.main
    .locator("input[type=file]:not([webkitdirectory])")
    .setInputFiles(buffers.map((buffer, n) => ({ name: `${n}.jsonl`, mimeType: "", buffer })));
  await expect(app.region("Verdicts")).toContainText("601 calls in 3 files");
  await expect(app.main).toContainText("1202 repeated calls");
  await expect(app.main).not.toContainText("unreadable");
});
