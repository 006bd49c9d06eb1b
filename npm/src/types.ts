/** Who makes a call. Your program establishes this, and never takes it from the call's arguments. */
export type Caller = { agent: string; token?: never } | { token: string; agent?: never };

export type Verdict = "allow" | "ask" | "deny";

export interface Decision {
  decision: Verdict;
  /** A reason code, such as `rule_deny` or `insufficient_scope`. */
  reason: string;
  /** The id of the rule that decided, if one did. */
  rule: number | null;
}

export interface Admission extends Decision {
  /** Why the call must wait or is refused. It is empty for a call that may run. */
  message: string;
}

/** One line of the log, with secrets masked. `toolgate replay` reads these as JSON Lines. */
export interface LogEvent {
  at: string;
  action: "invoked" | "approved" | "refused" | "retried";
  agent: string | null;
  on_behalf_of: string | null;
  call: { agent?: string; token?: string; tool: string; input: unknown } | null;
  verdict: Verdict;
  reason: string;
  rule: number | null;
  message?: string;
  observed?: true;
}

export interface LoadOptions {
  /** The clock, in milliseconds since 1970. The default is `Date.now`. */
  now?: () => number;
  /** Is given each event before the call runs. If it throws, the call is refused. */
  log?: (event: LogEvent) => void;
  /** Logs each verdict, but hides and refuses nothing. */
  observe?: boolean;
  /** What `${project}` stands for. The default is the working directory. */
  project?: string;
  /** What `${home}` stands for. The default is the user's home folder. */
  home?: string;
}

/** What the SDK knows about the HTTP request that a message came in. */
export interface RequestContext {
  authInfo?: { token: string; clientId: string; scopes: string[]; extra?: Record<string, unknown> };
}

export interface GuardOptions {
  /** The caller, or a function that finds it for each message. With no caller, calls are refused. */
  caller: Caller | ((request: RequestContext) => Caller | undefined);
  /** The server's name in the workspace. It may be left out if there is only one. */
  server?: string;
  /** How long a person has to approve a call. The default is 120. */
  askSeconds?: number;
}

export interface ChallengeOptions {
  /** `undefined` if the request has no token. */
  caller: Caller | undefined;
  /** The request's parsed JSON body, if it has one. */
  body?: unknown;
  /** The URL of the server's protected resource metadata. */
  resourceMetadata: string;
  /** The server's name in the workspace. It may be left out if there is only one. */
  server?: string;
}

export interface Challenge {
  status: 401 | 403;
  headers: { "WWW-Authenticate": string };
}

/** An `McpServer` or a `Server`, from version 1 or 2 of the official SDK. */
export interface SdkServer {
  connect(transport: never): Promise<void>;
}
