// The npm package's tarball, installed outside the checkout.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";

import * as client2 from "@modelcontextprotocol/client";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import * as server2 from "@modelcontextprotocol/server";
import { z } from "zod";

import { ACCEPT, Project, call, checkout, newClient, toolNames } from "./support.js";

const folder = fs.mkdtempSync(join(tmpdir(), "toolgate-"));
after(() => fs.rmSync(folder, { recursive: true }));
const [tarball] = fs.readdirSync(checkout("target/npm"));
fs.writeFileSync(join(folder, "package.json"), '{"type": "module"}');
execFileSync("npm", ["install", "--offline", "--silent", checkout(`target/npm/${tarball}`)], {
  cwd: folder,
});
const installed = fs.readdirSync(join(folder, "node_modules")).filter((it) => !it.startsWith("."));
for (const name of ["@modelcontextprotocol", "@types", "zod"]) {
  fs.symlinkSync(checkout(`node_modules/${name}`), join(folder, "node_modules", name));
}
for (const name of ["server.mjs", "enforced.json"])
  fs.copyFileSync(checkout(`examples/${name}`), join(folder, name));
const { load } = createRequire(join(folder, "package.json"))("toolgate");

const SUPPORT = { agent: "support" };
const METADATA = "https://shop.example/.well-known/oauth-protected-resource";
const refund = (amount) => ({ order: "A-1", amount });

function policy() {
  const policy = JSON.parse(fs.readFileSync(checkout("examples/enforced.json")));
  policy.agents.push({ id: "guest", scopes: [], default_mode: "allow" });
  return policy;
}

test("the package has no dependencies, and its types fit the example", () => {
  assert.deepEqual(installed, ["toolgate"]);
  fs.copyFileSync(join(folder, "server.mjs"), join(folder, "server.ts"));
  const options =
    "--noEmit --strict --skipLibCheck --module nodenext --target es2023 server.ts".split(" ");
  execFileSync(checkout("node_modules/.bin/tsc"), options, { cwd: folder, stdio: "inherit" });
});

test("every worked case of the gate gets its verdict, reason and rule", () => {
  let [time, judged] = [0, 0];
  for (const line of fs
    .readFileSync(checkout("tests/gate/cases.jsonl"), "utf8")
    .trim()
    .split("\n")) {
    const { id, workspace, cases } = JSON.parse(line);
    const gate = load(workspace, { now: () => time });
    for (const { call, expect } of cases) {
      time = Date.parse(call.now ?? "2026-06-01T00:00:00Z");
      const caller = { agent: call.agent, token: call.token };
      assert.deepEqual(
        gate.decide(caller, call.tool, call.input),
        expect,
        `${id}: ${JSON.stringify(call)}`,
      );
      judged++;
    }
  }
  assert.ok(judged > 200);
});

test("the example server is guarded", async (t) => {
  const answer = (message) => (message.includes("amount: 50") ? ACCEPT : { action: "decline" });
  const client = await new Project(t).connect(["node", join(folder, "server.mjs")], { answer });
  const results = await Promise.all(
    [5, 50, 60, 500].map((it) => call(client, "refund", refund(it))),
  );
  assert.match(
    results.join("|"),
    /^Refunded 5 .*\|Refunded 50 .*\|error: .*by a person.\|error: .*rule 1/,
  );
});

test("admit counts and logs, by the host's clock", () => {
  const [workspace, events] = [policy(), []];
  workspace.servers[0].tools.find((it) => it.name === "refund").rate_limit = {
    calls: 2,
    seconds: 60,
  };
  let [time, log] = [0, (event) => events.push(event)];
  const gate = load(workspace, { now: () => time, log: (event) => log(event) });
  const admit = (amount, approved) =>
    gate.admit(SUPPORT, "refund", refund(amount), approved).decision;
  assert.deepEqual(
    [admit(50), admit(500, true), admit(50, "no"), admit(50, true), admit(5), admit(5)],
    ["ask", "deny", "deny", "allow", "allow", "deny"],
  );
  assert.equal(events.at(-1).reason, "rate_limited");
  time = 61_000;
  assert.equal(admit(5), "allow");
  log = () => assert.fail("the disk is full");
  assert.match(
    gate.admit(SUPPORT, "refund", refund(5)).message,
    /log cannot be written.*disk is full/,
  );
  time = undefined;
  assert.throws(() => admit(5), /milliseconds/);
});

test("tools are filtered, and a bad policy or caller is an error", () => {
  const [gate, tools] = [load(policy()), [{ name: "refund" }, { name: "other" }]];
  assert.throws(() => gate.update('{"version": 1, "rulez": []}'), /line 1.*rulez/);
  assert.deepEqual(gate.filterTools(SUPPORT, tools), [tools[0]]);
  assert.deepEqual(gate.filterTools({ agent: "guest" }, tools), []);
  assert.match(gate.explain(SUPPORT, "refund", refund(500)), /rule 1/);
  assert.throws(() => gate.decide({}, "refund"), /caller/);
  assert.throws(() => gate.filterTools(SUPPORT, tools, "shoq"), /did you mean `shop`/);
});

function shop(gate, Server, inputSchema) {
  const server = new Server({ name: "shop", version: "1" });
  server.registerTool("refund", { inputSchema }, ({ amount }, context) => {
    const { clientId } = context.authInfo ?? context.http.authInfo;
    return { content: [{ type: "text", text: `${clientId} refunded ${amount}` }] };
  });
  return gate.guard(server, { caller: ({ authInfo }) => authInfo && { agent: authInfo.clientId } });
}

async function tryShop(gate, client) {
  assert.deepEqual(await toolNames(client), ["refund"]);
  assert.equal(await call(client, "refund", refund(5)), "support refunded 5");
  assert.equal(await call(client, "refund", refund(50)), "support refunded 50");
  assert.match(await call(client, "refund", refund(500)), /^error: .*rule 1/);
  gate.update({
    ...policy(),
    tests: [],
    rules: [{ id: 9, effect: "deny", tool: "*", priority: 1 }],
  });
  assert.match(await call(client, "refund", refund(5)), /^error: .*rule 9/);
  await client.close();
}

test("over HTTP, version 1 of the SDK gets challenges and asks on the call's stream", async (t) => {
  const gate = load(policy());
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: () => "one" });
  await shop(gate, McpServer, { order: z.string(), amount: z.number() }).connect(transport);
  const http = createServer(async (request, response) => {
    const text = Buffer.concat(await request.toArray()).toString();
    const [agent, body] = [
      request.headers.authorization?.slice(7),
      text ? JSON.parse(text) : undefined,
    ];
    const challenge = gate.challenge({
      caller: agent && { agent },
      body,
      resourceMetadata: METADATA,
    });
    if (challenge) return response.writeHead(challenge.status, challenge.headers).end();
    request.auth = { token: agent, clientId: agent, scopes: [] };
    await transport.handleRequest(request, response, body);
  }).listen(0, "127.0.0.1");
  t.after(() => (http.close().closeAllConnections(), transport.close()));
  await once(http, "listening");
  const url = new URL(`http://127.0.0.1:${http.address().port}`);
  const as = (agent) => (agent ? { authorization: `Bearer ${agent}` } : {});

  const body = JSON.stringify({
    jsonrpc: "2.0",
    id: 1,
    method: "tools/call",
    params: { name: "refund", arguments: refund(5) },
  });
  for (const [agent, status, header] of [
    [undefined, 401, /^Bearer scope="[^"]+", resource_metadata="https:/],
    ["stranger", 401, /^Bearer error="invalid_token"/],
    ["guest", 403, /^Bearer error="insufficient_scope", scope="[^"]+", resource_metadata/],
  ]) {
    const response = await fetch(url, { method: "POST", headers: as(agent), body });
    assert.equal(response.status, status);
    assert.match(response.headers.get("www-authenticate"), header);
  }
  assert.equal(
    gate.challenge({ caller: { agent: "stranger" }, resourceMetadata: METADATA }).status,
    401,
  );
  const client = newClient("legacy", () => ACCEPT);
  await client.connect(
    new StreamableHTTPClientTransport(url, { requestInit: { headers: as("support") } }),
  );
  await tryShop(gate, client);
});

test("with version 2 of the SDK, an approval carries over to the next request's server", async () => {
  const gate = load(policy());
  const handler = server2.createMcpHandler(() =>
    shop(gate, server2.McpServer, z.object({ order: z.string(), amount: z.number() })),
  );
  const connect = async (authInfo) => {
    const fetch = (url, init) => handler.fetch(new Request(url, init), { authInfo });
    const client = newClient("modern", () => ACCEPT);
    await client.connect(
      new client2.StreamableHTTPClientTransport(new URL("http://localhost"), { fetch }),
    );
    return client;
  };
  assert.match(
    await call(await connect(undefined), "refund", refund(5)),
    /^error: Toolgate: Refused/,
  );
  await tryShop(gate, await connect({ token: "t", clientId: "support", scopes: [] }));
});
