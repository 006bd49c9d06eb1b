// The same cases through the page's wasm and through the command line.
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { buildCommandLine } from "./support/command-line";
import { expect, open, test } from "./support/test";

const NOW = "2026-06-01T00:00:00Z";
const CLIENT_KEYS = "settings settings_text flags mode cwd home trusted mcp hook agents skills";

/** Quotes long integers, which JavaScript would round. Some cases depend on the last digit. */
const quoteLong = (json: string) => json.replace(/(?<=[:,[] ?)(-?\d{16,})(?=[,\]}])/g, '"#$1#"');
const write = (value: unknown) => JSON.stringify(value).replace(/"#(-?\d{16,})#"/g, "$1");
const lines = (text: string) => text.trim().split("\n");

function scenarios(folder: string) {
  const url = new URL(`../${folder}/`, import.meta.url);
  const files = readdirSync(url).filter(
    (name) => name.endsWith(".jsonl") && name != "session.jsonl",
  );
  const all = files.flatMap((name) => lines(readFileSync(new URL(name, url), "utf8")));
  return all.map((line) => JSON.parse(quoteLong(line)));
}

async function compare(page: Page, cases: { id: string; workspace: object; calls: object[] }[]) {
  test.setTimeout(600_000);
  const [program, file] = [buildCommandLine(), test.info().outputPath("toolgate.json")];
  await open(page);
  let compared = 0;
  for (const { id, ...given } of cases.filter(({ calls }) => calls.length)) {
    const [workspace, calls] = [write(given.workspace), given.calls.map(write).join("\n")];
    writeFileSync(file, workspace);
    const options = ["check", file, "--calls", "-", "--now", NOW, "--json"];
    const ran = spawnSync(program, options, { input: calls, encoding: "utf8", maxBuffer: 1e8 });
    expect(ran.status, `${id}: ${ran.stderr}`).toBe(0);
    const native = lines(ran.stdout).map((line) => {
      const { decision, reason, rule, client, sandboxed, trace } = JSON.parse(line);
      return { decision, reason, rule, client, sandboxed, headline: trace.headline };
    });
    const wasm = await page.evaluate((all) => wasm_bindgen.check(...all), [workspace, calls, NOW]);
    expect(
      lines(wasm).map((line) => JSON.parse(line)),
      id,
    ).toEqual(native);
    compared += native.length;
  }
  return compared;
}

test("the gate's cases get the native results", async ({ page }) => {
  const cases = scenarios("gate").map(({ id, workspace, cases }) => ({
    id,
    workspace,
    calls: cases.map(({ call }) => call),
  }));
  expect(await compare(page, cases)).toBeGreaterThan(200);
});

test("the recorded Claude Code cases get the native results", async ({ page }) => {
  const cases = scenarios("claude_code").map((scenario) => {
    const client = Object.fromEntries(CLIENT_KEYS.split(" ").map((key) => [key, scenario[key]]));
    const calls = scenario.calls.map(({ tool, input }) => ({ tool, input }));
    return { id: scenario.id, workspace: { version: 1, claude_code: client }, calls };
  });
  expect(await compare(page, cases)).toBeGreaterThan(2000);
});

for (const key of ["codex", "opencode"]) {
  test(`the recorded ${key} cases get the native results`, async ({ page }) => {
    const cases = scenarios(key).map(({ id, files, mcp, agent, calls }) => ({
      id,
      workspace: { version: 1, [key]: { files, mcp, agent } },
      calls: calls.map(({ tool, input }) => ({ tool, input })),
    }));
    expect(await compare(page, cases)).toBeGreaterThan(2000);
  });
}
