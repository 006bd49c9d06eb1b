import { randomBytes } from "node:crypto";
import { homedir } from "node:os";
import { resolve } from "node:path";

import { identify } from "./caller.js";
import evaluator from "./evaluator.cjs";
import { intercept, type Transport } from "./guard.js";
import type {
  Admission,
  Caller,
  Challenge,
  ChallengeOptions,
  Decision,
  GuardOptions,
  LoadOptions,
  LogEvent,
  SdkServer,
  Verdict,
} from "./types.js";

export type * from "./types.js";

/** Loads a workspace, as JSON text or as a parsed object. Throws if it is not valid. */
export function load(workspace: string | object, options: LoadOptions = {}): Gate {
  return new Gate(workspace, options);
}

/** A policy, with the counts for its rate limits. */
export class Gate {
  readonly #gate: evaluator.Gate;
  readonly #now: () => number;

  constructor(workspace: string | object, options: LoadOptions = {}) {
    const { now = Date.now, log, observe = false, project = ".", home = homedir() } = options;
    const logLine = log && ((line: string): void => log(JSON.parse(line) as LogEvent));
    const [text, secret] = [asText(workspace), randomBytes(32)];
    this.#gate = new evaluator.Gate(
      text,
      resolve(project),
      resolve(home),
      observe,
      secret,
      logLine,
    );
    this.#now = now;
  }

  /** Replaces the policy from the next call on. If this throws, the old policy stays. */
  update(workspace: string | object): void {
    this.#gate.update(asText(workspace));
  }

  /** Decides a call, without counting or logging it. */
  decide(caller: Caller, tool: string, input: unknown = {}): Decision {
    const [id, isToken] = identify(caller);
    const answer = this.#atNow().decide(id, isToken, tool, JSON.stringify(input));
    const [decision, reason, rule] = answer.split(" ");
    return { decision: decision as Verdict, reason, rule: rule ? Number(rule) : null };
  }

  /** Says in one sentence why a call gets its verdict. */
  explain(caller: Caller, tool: string, input: unknown = {}): string {
    return this.#atNow().explain(...identify(caller), tool, JSON.stringify(input));
  }

  /**
   * Decides, counts and logs a call. Run it only if the decision is `allow`. For `ask`, get a
   * person's answer, and admit the call again with that answer as `approved`.
   */
  admit(caller: Caller, tool: string, input: unknown = {}, approved?: boolean): Admission {
    const answer = approved === undefined ? undefined : approved === true;
    const text = JSON.stringify(input);
    return JSON.parse(this.#atNow().admit(...identify(caller), tool, text, answer)) as Admission;
  }

  /** The tools that this caller could ever use. */
  filterTools<T extends { name: string }>(
    caller: Caller,
    tools: readonly T[],
    server?: string,
  ): T[] {
    const [gate, name] = [this.#atNow(), this.#gate.server_name(server)];
    return tools.filter((tool) => gate.is_usable(...identify(caller), name, tool.name));
  }

  /**
   * The 401 or 403 response for an HTTP request whose caller needs another token. If there is none,
   * hand the request to a guarded server, which applies the rules.
   */
  challenge({ caller, body, resourceMetadata, server }: ChallengeOptions): Challenge | undefined {
    const [id, isToken] = caller ? identify(caller) : [undefined, false];
    const [name, text] = [this.#gate.server_name(server), JSON.stringify(body ?? null)];
    const [status, header] = this.#atNow().challenge(id, isToken, name, text, resourceMetadata);
    if (status === undefined) return undefined;
    return { status: parseInt(status) as 401 | 403, headers: { "WWW-Authenticate": header } };
  }

  /** Enforces the policy on every connection that this server makes from now on. */
  guard<S extends SdkServer>(server: S, options: GuardOptions): S {
    const name = this.#gate.server_name(options.server);
    if (typeof options.caller !== "function") identify(options.caller);
    // An `McpServer` connects through the `Server` inside it.
    const inner = ("server" in server ? server.server : server) as {
      transport?: Transport;
      connect(transport: Transport): Promise<void>;
    };
    if (inner.transport) throw new Error("the server is already connected; guard it before that");
    const connect = inner.connect.bind(inner);
    inner.connect = (transport) => {
      const session = this.#gate.connect(name, options.askSeconds ?? 120);
      intercept(transport, () => this.#atNow(), session, options);
      return connect(transport);
    };
    return server;
  }

  #atNow(): evaluator.Gate {
    const now = this.#now();
    // An unusable time would read as 1970, when no token has expired yet.
    if (!Number.isFinite(now)) throw new TypeError("`now` must return milliseconds since 1970");
    this.#gate.set_time(now);
    return this.#gate;
  }
}

function asText(workspace: string | object): string {
  if (workspace instanceof Uint8Array)
    return new TextDecoder("utf-8", { fatal: true }).decode(workspace);
  return typeof workspace === "string" ? workspace : JSON.stringify(workspace);
}
