// Splits the page's wasm into the module that gives the first verdict, and the rest. Trunk cannot do
// that, so this starts again from cargo's output.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

/** The generated loader fetches by URL, which the single file cannot do. `boot.js` has ours. */
const GENERATED_LOADER = 'require("./__wasm_split.js")';

/** Inlining and higher levels gzip worse. By name, the copies of a generic function lie together. */
const OPTIMISATIONS = [
  "--enable-bulk-memory",
  "--enable-nontrapping-float-to-int",
  "--one-caller-inline-max-function-size=0",
  "-O1",
  "--reorder-functions-by-name",
];

/**
 * @param {boolean} isRelease
 * @returns {{ bindings: string, wasm: Buffer, rest: Buffer }}
 */
export function splitWasm(isRelease) {
  const target = resolve(process.env.CARGO_TARGET_DIR ?? "target", "wasm32-unknown-unknown");
  const cwd = mkdtempSync(join(tmpdir(), "toolgate-"));
  /** @type {(program: string, ...words: string[]) => unknown} */
  const run = (program, ...words) => execFileSync(program, words, { cwd, stdio: "inherit" });
  try {
    run(
      "wasm-split-cli",
      join(target, isRelease ? "web" : "debug", "web.wasm"),
      ".",
      "--out-name",
      "web",
    );
    run("wasm-bindgen", "web.wasm", "--out-dir=.", "--target=no-modules", "--keep-lld-exports");
    const [wasm, rest] = ["web_bg.wasm", "split_rest.wasm"].map((name) => {
      if (isRelease) run("wasm-opt", ...OPTIMISATIONS, name, "-o", name);
      return readFileSync(join(cwd, name));
    });
    const generated = readFileSync(join(cwd, "web.js"), "utf8");
    if (!generated.includes(GENERATED_LOADER))
      throw new Error(`the bindings lack ${GENERATED_LOADER}`);
    const bindings = generated.replaceAll(GENERATED_LOADER, "{ __wasm_split_load_rest: loadRest }");
    return { bindings, wasm, rest };
  } finally {
    rmSync(cwd, { recursive: true });
  }
}
