import type { Caller } from "./types.js";

/** The caller's id, and whether it is a token's. */
export function identify(caller: Caller): [string, boolean] {
  const { agent, token } = caller ?? {};
  if (typeof agent === "string" && token === undefined) return [agent, false];
  if (typeof token === "string" && agent === undefined) return [token, true];
  throw new TypeError("a caller must be either { agent: ID } or { token: ID }");
}
