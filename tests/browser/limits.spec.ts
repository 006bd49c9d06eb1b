// Input past a limit is refused, and the page keeps running in under 512 MB. tests/cli/limits.rs
// covers more of the limits.
import { type App, expect, test } from "./support/app";

const range = (count: number) => Array.from({ length: count }, (_, n) => n);
const nested = (levels: number) => "[".repeat(levels) + "]".repeat(levels);
const tool = (inputSchema: object) => ({ name: "t", required_scope: "use", inputSchema });

/** A workspace that allows by default, so that a check which gave up would show as an allow. */
function open(more: object, schema = {}) {
  const agents = [{ id: "bot", scopes: ["use"], default_mode: "allow" }];
  return { version: 1, servers: [{ name: "s", tools: [tool(schema)] }], agents, ...more };
}

function denies(count: number, constraint: object) {
  const rule = { effect: "deny", tool: "t", priority: 1, constraints: [constraint] };
  return open({ rules: range(count).map((id) => ({ id, ...rule })) });
}

function references(count: number, step: (next: object) => object) {
  const $defs = range(count).map((n) => step({ $ref: `#/$defs/${n + 1}` }));
  return open({}, { $ref: "#/$defs/0", $defs: { ...$defs, [count]: {} } });
}

async function expectRefused(app: App, text: string | object, cause: string) {
  await app.openFile("a.json", typeof text === "string" ? text : JSON.stringify(text));
  await expect(app.dialog.getByRole("alert")).toContainText(cause, { timeout: 60_000 });
  await app.page.keyboard.press("Escape");
}

test.beforeEach(() => test.slow());

test.afterEach(async ({ page }) => {
  // A second `wasm_bindgen()` call returns the running module. Wasm memory never shrinks, so its
  // size now is the peak.
  const bytes = await page.evaluate(async () => (await wasm_bindgen()).memory.buffer.byteLength);
  expect(bytes).toBeLessThan(512_000_000);
});

test("a file past a limit is refused, and the open workspace stays", async ({ app }) => {
  const verdict = await app.verdict.innerText();
  const token = (n: number) => ({ id: `t${n}`, from: "bot", to: "bot", scopes: [] });
  const chain = range(33).map((n) => ({ ...token(n), parent: n ? `t${n - 1}` : null }));
  const crowded = `[${"0,".repeat(8_000_000)}0]`;
  for (const [text, cause] of [
    [" ".repeat(17 << 20), "limit of 16 MiB"],
    [`{"version": 1, "tests": ${nested(100_000)}}`, "limit of 100 levels"],
    [`{"permissions": {"deny": ${nested(100_000)}}}`, "limit of 100 levels"],
    [`{"version": 1, "tests": ${crowded}}`, "more values than the limit"],
    [`{"permissions": {"deny": ${crowded}}}`, "more values than the limit"],
    [denies(50_001, { arg: "a", max: 0 }), "number of rules is over the limit"],
    [open({ tokens: chain }), "limit of 32 tokens"],
    [denies(1, { arg: "a", matches: "((a{1000}){1000}){1000}" }), "size limit"],
    [
      denies(5_000, { arg: "a", matches: "\\p{L}".repeat(100) }),
      "together are over the size limit",
    ],
  ] as const) {
    await expectRefused(app, text, cause);
  }
  await expect(app.verdict).toHaveText(verdict, { useInnerText: true });
});

test("a schema past a limit refuses the call, and one at the limit does not", async ({ app }) => {
  for (const [workspace, said] of [
    [open({}, { $ref: "#" }), "leads back to itself"],
    [references(1_000, (next) => next), "limit of 400 levels"],
    [references(398, (next) => next), "default_allow"],
    [references(60, (next) => ({ allOf: [next, next] })), "takes too much work"],
    [open({}, { enum: range(20_000) }), "limit of 20000 JSON values"],
  ] as const) {
    await app.load(workspace);
    await expect(app.verdict).toContainText(said);
  }
});

test("arguments past a limit are refused", async ({ app }) => {
  await app.load(denies(1_000, { arg: "a[]", max: 0 }));
  await app.setInput(`{"a": ${nested(50_000)}}`);
  await expect(app.verdict).toContainText("limit of 100 levels");
  await app.setInput({ a: range(30_000).fill(1) });
  await expect(app.verdict).toContainText("takes too much work", { timeout: 60_000 });
});

test("a shell line or a settings text past a limit is never allowed", async ({ app }) => {
  const permissions = { allow: ["Bash"], deny: ["Bash(rm *)"] };
  await app.load({ claude_code: { settings: { project: { permissions } } } });
  for (const [before, after] of [
    ["echo $(", ")"],
    ["( ", " )"],
    ["if true; then ", "; fi"],
    ["true && ", ""],
  ]) {
    // A depth of 15 is within the limits, so the parser recurses all the way down.
    for (const times of [15, 60, 500, 10_000]) {
      await app.setArgument("Command", "ls");
      await app.expectReason("client_allow");
      await app.setArgument("Command", `${before.repeat(times)}rm x${after.repeat(times)}`);
      await expect(app.verdict).toContainText(/client_(deny|ask)/);
    }
  }
  await app.page.goto("#/claude-code/project");
  await app.field("Text of the project settings").fill(`{"env": ${nested(5_000)}}`);
  await expect(app.page.getByText("limit of 100 levels").first()).toBeVisible();
});
