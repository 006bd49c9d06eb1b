// What a first visit downloads, gzipped.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";

/** `@cedar-policy/cedar-wasm` 4.13, gzipped: a policy engine with no interface. */
export const CEDAR_BYTES = 1_417_000;

/** Files that a visit does not download unless the visitor asks for them. */
const ON_REQUEST = ["toolgate.html", "workspace.schema.json"];

/**
 * @param {string} directory A built site.
 * @returns {{ names: string[], bytes: number, beforeVerdict: number }}
 */
export function firstVisit(directory) {
  const names = readdirSync(directory, { recursive: true, encoding: "utf8" }).filter(
    (name) => statSync(join(directory, name)).isFile() && !ON_REQUEST.includes(name),
  );
  /** @type {(total: number, name: string) => number} */
  const add = (total, name) =>
    total + gzipSync(readFileSync(join(directory, name)), { level: 9 }).length;
  const early = names.filter((name) => !name.endsWith("rest.wasm"));
  return { names, bytes: names.reduce(add, 0), beforeVerdict: early.reduce(add, 0) };
}
