// A scratch project, the command line run inside it, and the official SDK's clients.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import * as version2 from "@modelcontextprotocol/client";
import * as stdio2 from "@modelcontextprotocol/client/stdio";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";

export const checkout = (path) => resolve(import.meta.dirname, "../..", path);
export const TOOLGATE = resolve(
  checkout(process.env.CARGO_TARGET_DIR ?? "target"),
  "debug/toolgate",
);

const installed = (name) => checkout(`node_modules/@modelcontextprotocol/${name}/dist/index.js`);
// The server may reach the whole scratch folder, so only the gate keeps it inside the project.
export const FILESYSTEM = ["node", installed("server-filesystem"), ".."];
export const EVERYTHING = ["node", installed("server-everything"), "stdio"];
export const SHOP = ["node", checkout("tests/mcp/shop-server.js")];
export const RAW = ["node", checkout("tests/mcp/raw-server.js")];

export class Project {
  constructor(test) {
    this.test = test;
    this.root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "toolgate-")));
    this.cwd = join(this.root, "project");
    this.env = { PATH: `${dirname(TOOLGATE)}:${process.env.PATH}`, HOME: join(this.root, "home") };
    this.closing = [];
    fs.mkdirSync(this.cwd);
    test.after(async () => {
      for (const close of this.closing) await close();
      fs.rmSync(this.root, { recursive: true });
    });
  }

  path = (name) => join(this.cwd, name);
  has = (name) => fs.existsSync(this.path(name));
  read = (name) => fs.readFileSync(this.path(name), "utf8");
  lines = (name) =>
    this.read(name)
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line));

  write(name, content) {
    fs.mkdirSync(dirname(this.path(name)), { recursive: true });
    fs.writeFileSync(
      this.path(name),
      typeof content === "string" ? content : JSON.stringify(content),
    );
  }

  run(args, status = 0) {
    const ran = spawnSync(TOOLGATE, args, { cwd: this.cwd, env: this.env, encoding: "utf8" });
    assert.equal(ran.status, status, ran.stdout + ran.stderr);
    return ran;
  }

  edit(change) {
    const policy = JSON.parse(this.read("toolgate.json"));
    change(policy);
    this.write("toolgate.json", policy);
  }

  /** Imports a server as `s`, and returns the command that starts it behind the proxy. */
  setUp(server, default_mode, rules = [], options = []) {
    this.run(["import", "toolgate.json", "--server", "s", "--", ...server]);
    this.edit((policy) => {
      policy.agents[0].default_mode = default_mode;
      policy.rules = rules.map((rule, at) => ({ id: at + 1, priority: at, ...rule }));
    });
    const own = ["--agent", "assistant", "--server", "s", "--log", "log.jsonl", ...options];
    return [TOOLGATE, "proxy", "toolgate.json", ...own, "--", ...server];
  }

  /** `answer` replies to questions. Without it, the client cannot ask. */
  async connect([command, ...args], { answer, era = "legacy" } = {}) {
    const start = { command, args, cwd: this.cwd, env: this.env, stderr: "ignore" };
    const client = newClient(era, answer);
    await client.connect(
      era === "legacy" ? new StdioClientTransport(start) : new stdio2.StdioClientTransport(start),
    );
    this.closing.push(() => client.close());
    return client;
  }
}

/** The protocols before 2026-07-28, with version 1 of the SDK, and that protocol, with version 2. */
export const ERAS = ["legacy", "modern"];

export function newClient(era, answer) {
  const info = { name: "test", version: "1" };
  const capabilities = answer ? { elicitation: { form: {} } } : {};
  const client =
    era === "legacy"
      ? new Client(info, { capabilities })
      : new version2.Client(info, {
          capabilities,
          versionNegotiation: { mode: { pin: "2026-07-28" } },
        });
  const method = era === "legacy" ? ElicitRequestSchema : "elicitation/create";
  if (answer) client.setRequestHandler(method, ({ params }) => answer(params.message));
  return client;
}

export const ACCEPT = { action: "accept", content: { approve: true } };

/** The text of a call's result, after `error: ` if it is an error. */
export async function call(client, name, input = {}) {
  const { isError, content } = await client.callTool({ name, arguments: input });
  return (isError ? "error: " : "") + content.map((it) => it.text).join("\n");
}

export const toolNames = async (client) => (await client.listTools()).tools.map((it) => it.name);

export async function eventually(condition) {
  for (let tries = 0; !condition(); tries++) {
    assert.ok(tries < 1000, `this never became true: ${condition}`);
    await sleep(20);
  }
}
