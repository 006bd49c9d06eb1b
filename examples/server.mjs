// A guarded MCP server on stdio. Its policy is enforced.json, beside this file.

import { readFileSync } from "node:fs";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { load } from "toolgate";
import { z } from "zod";

const server = new McpServer({ name: "shop", version: "1.0.0" });
const inputSchema = { order: z.string(), amount: z.number() };
server.registerTool("refund", { inputSchema }, ({ order, amount }) => ({
  content: [{ type: "text", text: `Refunded ${amount} for order ${order}.` }],
}));

const gate = load(readFileSync(new URL("enforced.json", import.meta.url), "utf8"));
gate.guard(server, { caller: { agent: "support" } });
await server.connect(new StdioServerTransport());
