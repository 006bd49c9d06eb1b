// A server of both protocol eras. Its `confirm` tool asks a question of its own.

import {
  McpServer,
  acceptedContent,
  fromJsonSchema,
  inputRequired,
} from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

const text = (text) => ({ content: [{ type: "text", text }] });

serveStdio(() => {
  const server = new McpServer({ name: "shop", version: "1" });
  const inputSchema = fromJsonSchema({
    type: "object",
    properties: { amount: { type: "number" } },
  });
  server.registerTool("refund", { inputSchema }, ({ amount }) => text(`refunded ${amount}`));
  server.registerTool("confirm", { inputSchema }, (_, { mcpReq }) => {
    if (acceptedContent(mcpReq.inputResponses, "sure"))
      return text(`confirmed ${mcpReq.requestState()}`);
    const requestedSchema = { type: "object", properties: { approve: { type: "boolean" } } };
    const sure = inputRequired.elicit({ message: "Are you sure?", requestedSchema });
    return inputRequired({ inputRequests: { sure }, requestState: "mine" });
  });
  return server;
});
