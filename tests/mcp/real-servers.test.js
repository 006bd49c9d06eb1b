// The reference servers behind the proxy, driven by the official SDK's client.

import assert from "node:assert/strict";
import { rmSync, symlinkSync } from "node:fs";
import { test } from "node:test";

import { ToolListChangedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";

import { ACCEPT, EVERYTHING, FILESYSTEM, Project, call, eventually, toolNames } from "./support.js";

const within = (folder) => [{ arg: "path", within: folder }];
const RULES = [
  { effect: "deny", tool: "read_text_file", constraints: within("${project}/private") },
  { effect: "allow", tool: "read_text_file", constraints: within("${project}") },
  { effect: "ask", tool: "write_file", constraints: within("${project}") },
];

function files(t, options) {
  const project = new Project(t);
  project.write("docs/a.md", "hello");
  project.write("private/key", "private");
  project.write("../outside/secret", "secret");
  return [project, project.setUp(FILESYSTEM, "deny", RULES, options)];
}

const read = (client, path) => call(client, "read_text_file", { path });

test("three commands lead from .mcp.json to a narrow, enforced policy", async (t) => {
  const project = new Project(t);
  project.write("docs/a.md", "hello");
  const [command, ...args] = FILESYSTEM;
  project.write(".mcp.json", { mcpServers: { files: { command, args } } });
  project.run(["import", "toolgate.json", "--from", ".mcp.json", "--yes"]);
  project.run(
    "proxy toolgate.json --agent assistant --log log.jsonl --install .mcp.json".split(" "),
  );
  const { files } = JSON.parse(project.read(".mcp.json")).mcpServers;
  let questions = 0;
  const client = await project.connect([files.command, ...files.args], {
    answer: () => (questions++, ACCEPT),
  });
  assert.equal(await read(client, project.path("docs/a.md")), "hello");
  assert.equal(questions, 1);

  project.run(["replay", "toolgate.json", "log.jsonl", "--write"]);
  assert.deepEqual(await toolNames(client), ["read_text_file"]);
  assert.equal(await read(client, project.path("docs/a.md")), "hello");
  assert.match(await read(client, project.path(".mcp.json")), /^error: Toolgate: Refused/);
  assert.equal(questions, 1);
  project.run(["import", "toolgate.json", "--from", ".mcp.json", "--yes", "--check"]);
});

test("a call is allowed or refused, and only usable tools are listed", async (t) => {
  const [project, proxy] = files(t);
  const client = await project.connect(proxy);
  assert.equal(await read(client, project.path("docs/a.md")), "hello");
  assert.match(await read(client, project.path("private/key")), /^error: .*rule 1/);
  assert.match(await read(client, project.path("../outside/secret")), /^error: .*Refused/);
  const move = { source: project.path("docs/a.md"), destination: project.path("b.md") };
  assert.match(await call(client, "move_file", move), /^error: .*Refused/);
  assert.ok(project.has("docs/a.md"));
  assert.deepEqual(await toolNames(client), ["read_text_file", "write_file"]);
  assert.deepEqual(
    project.lines("log.jsonl").map((it) => it.verdict),
    ["allow", "deny", "deny", "deny"],
  );
});

test("a person approves or declines, and an approval is decided again", async (t) => {
  const [project, proxy] = files(t);
  let answer;
  const client = await project.connect(proxy, { answer: (message) => answer(message) });
  const write = (name) =>
    call(client, "write_file", { path: project.path(name), content: "new text" });

  answer = (message) =>
    /write_file[^]*yes\.md[^]*new text/.test(message) ? ACCEPT : { action: "cancel" };
  assert.match(await write("yes.md"), /^Successfully/);
  for (const refusal of [
    { action: "decline" },
    { action: "cancel" },
    { action: "accept", content: { approve: false } },
  ]) {
    answer = () => refusal;
    assert.match(await write("no.md"), /^error: .*Refused by a person/);
  }
  answer = () => (project.run(["kill", "toolgate.json", "assistant"]), ACCEPT);
  assert.match(await write("no.md"), /^error: .*kill switch/);
  assert.deepEqual([project.has("yes.md"), project.has("no.md")], [true, false]);
});

test("a call that nobody can or does approve is refused, and says why", async (t) => {
  const [project, proxy] = files(t, ["--ask-timeout", "1"]);
  const input = { path: project.path("no.md"), content: "" };
  assert.match(
    await call(await project.connect(proxy), "write_file", input),
    /^error: .*cannot ask/,
  );
  const silent = await project.connect(proxy, { answer: () => new Promise(() => {}) });
  const waiting = call(silent, "write_file", input);
  assert.equal(await read(silent, project.path("docs/a.md")), "hello");
  assert.match(await waiting, /^error: .*nobody answered within 1 second/);
  assert.ok(!project.has("no.md"));
});

test("a kill, a revival and a broken or missing policy act on the next call", async (t) => {
  const [project, proxy] = files(t);
  const [client, policy] = [await project.connect(proxy), project.read("toolgate.json")];
  let changes = 0;
  client.setNotificationHandler(ToolListChangedNotificationSchema, () => changes++);
  await client.listTools();
  const next = () => read(client, project.path("docs/a.md"));
  project.run(["kill", "toolgate.json", "assistant"]);
  assert.match(await next(), /^error: .*kill switch/);
  await eventually(() => changes > 0);
  assert.deepEqual(await toolNames(client), []);
  project.run(["revive", "toolgate.json", "assistant"]);
  assert.equal(await next(), "hello");
  assert.equal(project.read("toolgate.json"), policy);
  // These two have the same length, and follow each other within a step of the file system's clock.
  for (let round = 0; round < 5; round++) {
    project.write("toolgate.json", policy.replace("{", "["));
    assert.match(await next(), /^error: .*policy cannot be used/);
    project.write("toolgate.json", policy);
    assert.equal(await next(), "hello");
  }
  rmSync(project.path("toolgate.json"));
  assert.match(await next(), /^error: .*no such file/);
});

test("a link cannot lead out of a folder, or into a forbidden one", async (t) => {
  const [project, proxy] = files(t);
  const links = {
    out: "../outside",
    key: "private/key",
    same: "docs",
    loop: "loop",
    new: "../outside/new",
  };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, project.path(name));
  assert.equal(await read(await project.connect(FILESYSTEM), project.path("out/secret")), "secret");
  const client = await project.connect(proxy, { answer: () => ACCEPT });
  for (const path of ["out/secret", "key", "loop", "out/../outside/secret"]) {
    assert.match(
      await read(client, `${project.cwd}/${path}`),
      /^error: Toolgate: .*[Ss]ymbolic links/,
      path,
    );
  }
  assert.match(
    await call(client, "write_file", { path: project.path("new"), content: "" }),
    /^error: Toolgate/,
  );
  assert.equal(await read(client, project.path("same/a.md")), "hello");
});

test("with a policy that allows everything, results equal those without the proxy", async (t) => {
  const sessions = {
    [EVERYTHING[1]]: async (client) => {
      const progress = [];
      const onprogress = (it) => progress.push(it.progress);
      const long = {
        name: "trigger-long-running-operation",
        arguments: { duration: 0.3, steps: 3 },
      };
      const results = await Promise.all([
        client.callTool(long, undefined, { onprogress }),
        client.callTool({ name: "echo", arguments: { message: "é\u2028😀".repeat(100_000) } }),
        client.callTool({ name: "get-sum", arguments: { a: 0.1, b: 1e21 } }),
        client.callTool({ name: "get-tiny-image" }),
        client.callTool({ name: "get-structured-content", arguments: { location: "Chicago" } }),
        client.callTool({ name: "trigger-elicitation-request" }),
        client.listPrompts(),
        client.listResources(),
        client.ping(),
      ]);
      return [results, progress.slice(0, 2), await client.listTools()];
    },
    [FILESYSTEM[1]]: async (client, project) => [
      await client.listTools(),
      await client.callTool({
        name: "write_file",
        arguments: { path: project.path("a"), content: "\r\n" },
      }),
      await client.callTool({ name: "read_text_file", arguments: { path: project.path("a") } }),
      await client.callTool({
        name: "read_text_file",
        arguments: { path: project.path("missing") },
      }),
    ],
  };
  for (const server of [EVERYTHING, FILESYSTEM]) {
    const project = new Project(t);
    const results = [];
    for (const command of [server, project.setUp(server, "allow")]) {
      const client = await project.connect(command, { answer: () => ({ action: "decline" }) });
      results.push(await sessions[server[1]](client, project));
    }
    assert.deepEqual(results[1], results[0]);
  }
});

test("when the server is killed during a call, the call fails and the proxy ends", async (t) => {
  const project = new Project(t);
  const server = ["sh", "-c", 'echo $$ >pid; exec "$@"', "sh", ...EVERYTHING];
  const client = await project.connect(project.setUp(server, "allow"));
  const closed = new Promise((resolve) => (client.onclose = resolve));
  const onprogress = () => process.kill(Number(project.read("pid")), "SIGKILL");
  const long = { name: "trigger-long-running-operation", arguments: { duration: 50, steps: 50 } };
  await assert.rejects(
    client.callTool(long, undefined, { onprogress }),
    /the server ended before it answered/,
  );
  await closed;
});
