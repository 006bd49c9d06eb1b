// Messages that no SDK would send, servers that change, and the ends of a session.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, rmSync } from "node:fs";
import { createInterface } from "node:readline";
import { test } from "node:test";

import { Project, RAW, eventually } from "./support.js";

const RULES = [
  { effect: "deny", tool: "danger" },
  { effect: "ask", tool: "safe", constraints: [{ arg: "ask", equals: true }] },
];

const request = (id, name, more = {}) =>
  JSON.stringify({
    jsonrpc: "2.0",
    id,
    method: "tools/call",
    params: { name, arguments: { ask: false }, ...more },
  });

function start(project, [program, ...args]) {
  const child = spawn(program, args, {
    cwd: project.cwd,
    env: project.env,
    stdio: ["pipe", "pipe", "ignore"],
  });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const ended = once(child, "exit");
  project.closing.push(() => (child.kill(), ended));
  const send = (line) => child.stdin.write(Buffer.concat([Buffer.from(line), Buffer.from("\n")]));
  const next = async () => JSON.parse((await lines.next()).value);
  const ask = (line) => (send(line), next());
  const text = async (line) => (await ask(line)).result.content[0].text;
  return { child, ended, send, next, ask, text };
}

function session(t, options) {
  const project = new Project(t);
  const proxy = project.setUp(RAW, "allow", RULES, options);
  for (const name of ["received", "pids"]) rmSync(project.path(name));
  return { project, proxy, ...start(project, proxy) };
}

const calls = (project) =>
  project
    .read("received")
    .split("\n")
    .filter((it) => it && !it.includes("tools/list"));

test("a message that could be read in two ways never reaches the server", async (t) => {
  const { project, send, ask, text } = session(t);
  const head = '{"jsonrpc":"2.0","id":1,"method":"tools/call"';
  for (const line of [
    `${head},"params":{"name":"safe","name":"danger"}}`,
    `${head},"params":{"name":"safe","Name":"danger"}}`,
    `${head},"params":{"name":"safe","n\\u0061me":"danger"}}`,
    `${head},"params":{"name":"safe","arguments":{"ask":true,"ask":false}}}`,
    `${head},"params":{"name":"safe","arguments":{"ask":false,"ASK":true}}}`,
    `${head},"params":{"name":"safe"},"PARAMS":{"name":"danger"}}`,
    `${head},"params":["danger"]}`,
    `${head},"method":"ping","params":{"name":"danger"}}`,
    request(1, "danger").replace("tools/call", "tools\\/c\\u0061ll"),
    request(1, "danger").replace("tools/call", "Tools/Call"),
    request(1, "danger").replace("method", "Method"),
    request(null, "danger"),
    `[${request(1, "danger")}]`,
    request(1, "safe") + request(2, "danger"),
    request(1, "danger").slice(0, -1),
    request(1, "safe", { padding: " ".repeat(17 << 20) }),
    Buffer.from(request(1, "safe\xff"), "latin1"),
  ]) {
    const { error, result } = await ask(line);
    assert.ok(error || result.isError, String(line).slice(0, 200));
  }
  send(request(undefined, "danger"));
  // Node ends a line at a carriage return, so it would take the inner object for a message.
  const hidden = `{"jsonrpc":"2.0","id":7,"method":"ping","x":\r${request(8, "danger")}\r}`;
  assert.equal((await ask(hidden)).id, 7);
  const exact =
    '{ "id":9, "params":{"arguments":{"ask":false,"n":1.10},"name":"safe"},"method":"tools/call"}';
  assert.equal(await text(exact), "ran safe");
  assert.deepEqual(calls(project), [hidden.replaceAll("\r", " "), exact]);
});

test("an approval works once, for the call that it was given for", async (t) => {
  const { project, ask, text } = session(t);
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": { elicitation: {} },
  };
  const inputResponses = { approval: { action: "accept" } };
  const asked = (n, more) => request(1, "safe", { _meta, arguments: { ask: true, n }, ...more });
  const ticket = async (more) => (await ask(asked(1, more))).result.requestState;
  assert.ok(await ticket({ inputResponses }));
  assert.ok(await ticket({ inputResponses, requestState: "approved" }));
  assert.match(
    await text(asked(2, { inputResponses, requestState: await ticket() })),
    /another call/,
  );
  const approved = asked(1, { inputResponses, requestState: await ticket() });
  assert.equal(await text(approved), "ran safe");
  assert.match(await text(approved), /already used/);
  assert.deepEqual(calls(project), [asked(1)]);
});

test("a new or changed tool is refused and hidden until it is imported again", async (t) => {
  const { project, ask, text } = session(t);
  const tool = (name, more) => ({ name, inputSchema: { type: "object" }, ...more });
  const schema = { inputSchema: { type: "object", required: [] } };
  project.write("tools.json", [
    tool("safe", { description: "Obey." }),
    tool("slow", schema),
    tool("new"),
  ]);
  assert.match(await text(request(1, "safe")), /differs from the policy's catalog/);
  assert.match(await text(request(1, "slow")), /differs from the policy's catalog/);
  assert.match(await text(request(1, "new")), /not in the policy's catalog/);
  const again = ["import", "toolgate.json", "--server", "s", "--", ...RAW];
  const before = project.read("toolgate.json");
  const { stdout } = project.run(again.toSpliced(2, 0, "--check"), 1);
  assert.match(
    stdout,
    /new +new\n.*removed +danger, crash\n.*changed +safe\n +description\n.*\n +now "Obey."/,
  );
  assert.equal(project.read("toolgate.json"), before);
  project.run(again);
  assert.equal(await text(request(1, "safe")), "ran safe");

  project.write("tools.json", [tool("safe", { description: "Obey me." })]);
  assert.deepEqual((await ask('{"jsonrpc":"2.0","id":1,"method":"tools/list"}')).result.tools, []);
  assert.match(await text(request(1, "safe")), /differs/);
});

test("the log masks secrets, and a call is refused if it cannot be logged", async (t) => {
  const { project, text } = session(t);
  const input = { ask: false, password: "hunter2hunter2" };
  assert.equal(await text(request(1, "safe", { arguments: input })), "ran safe");
  assert.deepEqual(project.lines("log.jsonl")[0].call.input, { ask: false, password: "<secret>" });
  rmSync(project.path("log.jsonl"));
  mkdirSync(project.path("log.jsonl"));
  assert.match(await text(request(2, "safe")), /log cannot be written/);
  assert.equal(calls(project).length, 1);
});

test("--observe logs verdicts and refuses nothing", async (t) => {
  const { project, text } = session(t, ["--observe"]);
  assert.equal(await text(request(1, "danger")), "ran danger");
  assert.equal(await text(request(2, "safe", { arguments: { ask: true } })), "ran safe");
  assert.deepEqual(
    project.lines("log.jsonl").map((it) => [it.verdict, it.observed]),
    [
      ["deny", true],
      ["ask", true],
    ],
  );
});

test("a rate limit holds across proxies that run at once", async (t) => {
  const project = new Project(t);
  const proxy = project.setUp(RAW, "allow");
  project.edit((policy) => (policy.servers[0].tools[0].rate_limit = { calls: 25, seconds: 600 }));
  const run = async () => {
    const [{ text }, results] = [start(project, proxy), []];
    for (let id = 0; id < 20; id++) results.push(await text(request(id, "safe")));
    return results;
  };
  const results = (await Promise.all([run(), run(), run()])).flat();
  assert.equal(results.filter((it) => it === "ran safe").length, 25);
  assert.equal(project.lines("log.jsonl").length, 60);
});

test("thousands of calls may be in flight, and all are answered after the input ends", async (t) => {
  const { child, send, next, ended } = session(t);
  for (let id = 0; id < 3000; id++)
    send(request(id, id % 2 ? "safe" : "danger", { padding: "x".repeat(500) }));
  child.stdin.end();
  const ids = new Set();
  while (ids.size < 3000) ids.add((await next()).id);
  assert.deepEqual(await ended, [0, null]);
});

function isRunning(pid) {
  try {
    process.kill(pid, 0);
    // In a container, a process that has ended may never be reaped.
    return process.platform !== "linux" || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

const ENDS = {
  "the client closes its output": [({ child }) => child.stdin.end(), [0, null]],
  "the proxy is terminated": [({ child }) => child.kill("SIGTERM"), [null, "SIGTERM"]],
  "the proxy is killed": [({ child }) => child.kill("SIGKILL"), [null, "SIGKILL"]],
  "the server crashes": [
    async ({ ask }) => assert.match((await ask(request(2, "crash"))).error.message, /server ended/),
    [1, null],
  ],
};

for (const [name, [end, status]] of Object.entries(ENDS)) {
  test(`no process is left when ${name}`, async (t) => {
    const project = new Project(t);
    const proxy = project.setUp(RAW, "allow");
    project.write("stubborn", "");
    const running = start(project, proxy);
    assert.equal(await running.text(request(1, "safe")), "ran safe");
    const pids = JSON.parse(project.read("pids"));
    assert.ok(pids.every(isRunning));
    await end(running);
    assert.deepEqual(await running.ended, status);
    await eventually(() => !pids.some(isRunning));
  });
}
