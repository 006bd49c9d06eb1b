import { expect, expectAccessible, test } from "./support/app";

test("the settings for the proxy and the hook follow what is typed", async ({ app }) => {
  await app.go("Enforce");
  const settings = (kind: string) => app.main.getByRole("group", { name: `${kind} settings` });
  const choose = (label: string) => app.field("How to enforce").selectOption({ label });
  await app.field("Policy file").fill("/etc/my gate.json");
  await app.field("Command that starts the server").fill("node 'my server.js'");
  await expect(settings("Proxy")).toContainText("my server.js");
  const [{ command, args }] = Object.values(
    JSON.parse(await settings("Proxy").innerText()).mcpServers,
  );
  expect([command, ...args.slice(0, 4), ...args.slice(6)]).toEqual([
    ...["toolgate", "proxy", "/etc/my gate.json", "--agent", "coder"],
    ...["--log", "toolgate.jsonl", "--", "node", "my server.js"],
  ]);
  await expectAccessible(app.page);

  await choose("Proxy for Codex");
  await expect(settings("Proxy")).toContainText("[mcp_servers.");
  await choose("Proxy for opencode");
  await expect(settings("Proxy")).toContainText('"type": "local"');
  await app.field("Log file").fill("~/log");
  await expect(app.main.getByRole("alert")).toContainText("absolute path");

  await choose("Hook for Claude Code");
  await expect(settings("Hook")).toContainText(
    String.raw`toolgate hook '/etc/my gate.json' --agent coder --log \"$HOME\"/log || exit 2`,
  );
});

test("a log of the gate leads to a narrow policy, which one click puts in place", async ({
  app,
}) => {
  const inputSchema = { type: "object", properties: { path: { type: "string" } } };
  const tools = ["read", "write"].map((name) => ({ name, required_scope: "use", inputSchema }));
  await app.load({
    servers: [{ name: "files", tools }],
    agents: [{ id: "bot", scopes: ["use"], default_mode: "ask" }],
  });
  const event = (path: string) =>
    JSON.stringify({
      ...{ at: "2026-06-01T00:00:00Z", action: "invoked", agent: "bot", on_behalf_of: null },
      call: { agent: "bot", tool: "mcp__files__read", input: { path } },
      ...{ verdict: "ask", via: "proxy", observed: true, project: "/srv/shop" },
    });
  await app.openFile(
    "toolgate.jsonl",
    ["/srv/shop/docs/a.md", "/srv/shop/docs/b.md"].map(event).join("\n"),
  );
  const totals = app.main.getByRole("list", { name: "Totals" }).getByRole("listitem");
  await expect(totals).toHaveText([/run 0 /, /prompt 2 /, /refused 0 /]);
  await expect(app.region("Proposed policy")).toContainText("${project}/docs");
  await expectAccessible(app.page);

  await app.button("Use this policy").click();
  await expect(totals).toHaveText([/run 2 /, /prompt 0 /, /refused 0 /]);
  await expect(app.region("Proposed policy")).toContainText(
    "already the one that this log leads to",
  );
  await expect(app.button("Use this policy")).toHaveCount(0);
});
