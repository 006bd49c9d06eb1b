// The npm package against cedar-wasm, and the proxy in front of a real server.
// Its argument is the file in which the Cedar benchmark saved its policies and calls.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

import { asTime, row, seconds } from "./support/measure.js";

const require = createRequire(import.meta.url);
const [PACKAGE, CEDAR] = ["target/npm-package", "node_modules/@cedar-policy/cedar-wasm/nodejs"];
const cedar = require("@cedar-policy/cedar-wasm/nodejs");
const { load } = require(resolve(PACKAGE, "index.js"));

for (const { rules, workspace, policies, calls } of JSON.parse(
  readFileSync(process.argv[2], "utf8"),
)) {
  const gate = load(workspace);
  assert.equal(cedar.preparsePolicySet("set", { staticPolicies: policies }).type, "success");
  const ours = () =>
    calls.map(({ agent, tool, input }) => gate.decide({ agent }, tool, input).decision);
  const theirs = () =>
    calls.map(
      ({ agent, tool, input }) =>
        cedar.statefulIsAuthorized({
          principal: { type: "Agent", id: agent },
          action: { type: "Action", id: tool },
          resource: { type: "Server", id: "bench" },
          context: input,
          preparsedPolicySetId: "set",
          entities: [],
        }).response.decision,
    );
  assert.deepEqual(ours(), theirs());
  const times = (await seconds([theirs, ours])).map((all) => all / calls.length);
  row(`A decision in Node at ${rules} rules: cedar-wasm, the npm package`, times, asTime, {
    least: rules > 10 ? 200 : 10,
  });
}

const size = (folder) =>
  readdirSync(folder)
    .filter((name) => /\.(c?js|wasm)$/.test(name))
    .reduce(
      (sum, name) =>
        sum + execFileSync("gzip", ["-9c", join(folder, name)], { maxBuffer: 1e8 }).length,
      0,
    );
row(
  "Gzipped code: the npm package, cedar-wasm",
  [PACKAGE, CEDAR].map(size),
  (it) => `${Math.round(it / 1e3)} KB`,
  { most: 0.5 },
);

const cwd = mkdtempSync(join(tmpdir(), "toolgate-"));
const toolgate = resolve(process.env.CARGO_TARGET_DIR ?? "target", "release/toolgate");
const server = [
  "node",
  resolve("node_modules/@modelcontextprotocol/server-everything/dist/index.js"),
];
execFileSync(toolgate, ["import", "toolgate.json", "--server", "s", "--", ...server], {
  cwd,
  stdio: "ignore",
});
const policy = JSON.parse(readFileSync(join(cwd, "toolgate.json"), "utf8"));
policy.rules = [
  {
    id: 1,
    effect: "allow",
    tool: "echo",
    priority: 1,
    constraints: [{ arg: "message", prefix: "hello" }],
  },
];
writeFileSync(join(cwd, "toolgate.json"), JSON.stringify(policy));
const proxy = [
  toolgate,
  ..."proxy toolgate.json --agent assistant --server s --log log --".split(" "),
];
const clients = [];
for (const [command, ...args] of [[...proxy, ...server], server]) {
  clients.push(new Client({ name: "bench", version: "1" }));
  await clients.at(-1).connect(new StdioClientTransport({ command, args, cwd, stderr: "ignore" }));
}
for (const [size, message] of [
  ["", "hello"],
  [" with 100 KB", "hello world\n".repeat(8_500)],
]) {
  const echo = (client) => async () =>
    assert.ok(!(await client.callTool({ name: "echo", arguments: { message } })).isError);
  const measure = `A round trip${size} to server-everything: through the proxy with its log, direct`;
  row(measure, await seconds(clients.map(echo)), asTime, { most: 3 });
}
await Promise.all(clients.map((client) => client.close()));
rmSync(cwd, { recursive: true });
