// Passes every message of a transport through the same session that `toolgate proxy` uses.

import { identify } from "./caller.js";
import type { Connection, Gate } from "./evaluator.cjs";
import type { GuardOptions, RequestContext } from "./types.js";

type Id = string | number;

interface Message {
  id?: Id;
  method?: string;
  params?: { requestId?: Id };
}

interface SendOptions {
  relatedRequestId?: Id;
}

export interface Transport {
  start(): Promise<void>;
  send(message: Message, options?: SendOptions): Promise<void>;
  onmessage?: (message: Message, context?: RequestContext) => void;
  onclose?: () => void;
  onerror?: (error: Error) => void;
}

const TICK_MILLISECONDS = 500;

/** `gate` returns the evaluator with its clock set. */
export function intercept(
  transport: Transport,
  gate: () => Gate,
  session: Connection,
  { caller }: GuardOptions,
): void {
  const { start, send } = transport;
  // A call that waits for approval reaches the server later, and needs its own context then.
  const contexts = new Map<Id | undefined, RequestContext | undefined>();
  let deliver: Transport["onmessage"];
  let isOpen = true;

  const report = (error: unknown): void =>
    transport.onerror?.(error instanceof Error ? error : new Error(String(error)));
  const isRequest = (message: Message): boolean => "method" in message && "id" in message;

  async function flush(context?: RequestContext, options?: SendOptions): Promise<void> {
    const [forServer, forClient] = [session.lines_for_server(), session.lines_for_client()];
    const sending = parse(forClient).map((message) => {
      if ("method" in message) return send.call(transport, message, options);
      contexts.delete(message.id);
      return send.call(transport, message, { ...options, relatedRequestId: message.id });
    });
    for (const message of parse(forServer)) {
      deliver?.(message, isRequest(message) ? contexts.get(message.id) : context);
    }
    await Promise.all(sending);
  }

  function callerOf(context: RequestContext): [string, boolean] {
    try {
      const found = typeof caller === "function" ? caller(context) : caller;
      if (found) return identify(found);
    } catch (error) {
      report(error);
    }
    // No token has an empty id.
    return ["", true];
  }

  async function receive(message: Message, context?: RequestContext): Promise<void> {
    const who = callerOf(context ?? {});
    if (isRequest(message) && !contexts.has(message.id)) contexts.set(message.id, context);
    if (message.method === "notifications/cancelled") contexts.delete(message.params?.requestId);
    session.take_from_client(gate(), JSON.stringify(message), ...who);
    await flush(context, isRequest(message) ? { relatedRequestId: message.id } : undefined);
  }

  async function tick(): Promise<void> {
    session.tick(gate());
    await flush();
  }

  transport.send = async (message, options) => {
    if (!isOpen) return send.call(transport, message, options);
    session.take_from_server(gate(), JSON.stringify(message));
    await flush(undefined, options);
  };
  // The SDK sets its handlers just before it starts the transport.
  transport.start = () => {
    const { onclose } = transport;
    const timer = setInterval(() => tick().catch(report), TICK_MILLISECONDS).unref();
    deliver = transport.onmessage;
    transport.onmessage = (message, context) => void receive(message, context).catch(report);
    transport.onclose = () => {
      if (isOpen) {
        isOpen = false;
        clearInterval(timer);
        session.close(gate());
        session.free();
      }
      onclose?.();
    };
    return start.call(transport);
  };
}

function parse(lines: string): Message[] {
  return lines
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line) as Message);
}
