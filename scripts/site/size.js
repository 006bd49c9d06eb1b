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
 * @returns {{ names: string[], bytes: number }}
 */
export function firstVisit(directory) {
  const names = readdirSync(directory, { recursive: true, encoding: "utf8" }).filter(
    (name) => statSync(join(directory, name)).isFile() && !ON_REQUEST.includes(name),
  );
  const sizes = names.map((name) => gzipSync(readFileSync(join(directory, name)), { level: 9 }));
  return { names, bytes: sizes.reduce((total, packed) => total + packed.length, 0) };
}
