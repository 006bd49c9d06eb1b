// A server with no SDK. It keeps every line that it gets in `received`, lists one tool on each page,
// and ends only when it is made to.

import { spawn } from "node:child_process";
import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";

const helper = spawn("sleep", ["600"], { stdio: "ignore" });
writeFileSync("pids", JSON.stringify([process.pid, helper.pid]));
if (!existsSync("stubborn")) process.stdin.on("end", () => process.exit());
else process.on("SIGTERM", () => {});

const inputSchema = { type: "object" };
const tools = () =>
  existsSync("tools.json")
    ? JSON.parse(readFileSync("tools.json"))
    : ["safe", "danger", "crash", "slow"].map((name) => ({ name, inputSchema }));

for await (const line of createInterface({ input: process.stdin })) {
  appendFileSync("received", line + "\n");
  const { id, method, params } = JSON.parse(line);
  const reply = (result) => console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
  if (method === "initialize") {
    const serverInfo = { name: "raw", version: "1" };
    reply({ protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo });
  } else if (method === "tools/list") {
    const at = Number(params?.cursor ?? 0);
    reply({ tools: [tools()[at]], nextCursor: tools()[at + 1] && String(at + 1) });
  } else if (params?.name === "crash") {
    process.exit(3);
  } else if (id !== undefined && params?.name !== "slow") {
    reply({ content: [{ type: "text", text: `ran ${params?.name}` }] });
  }
}
