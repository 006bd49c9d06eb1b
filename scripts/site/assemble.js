// Trunk's post-build hook: turns its output, with site/ and style/, into a release.
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { writeRelease } from "./release.js";
import { splitWasm } from "./split.js";

const staging = process.env.TRUNK_STAGING_DIR;
if (!staging) throw new Error("Trunk runs this script: use scripts/build-site");

/**
 * Joins files, with LF line endings. The HTML parser turns CRLF into LF, so inlined text with CRLF
 * would not match its Content-Security-Policy hash.
 * @param {string[]} paths
 * @returns {string}
 */
function joinText(paths) {
  return paths.map((path) => readFileSync(path, "utf8").replaceAll("\r\n", "\n")).join("\n");
}

/** @returns {string[]} Every sheet under style/: tokens, base, then the rest by name. */
function stylesheets() {
  const names = readdirSync("style", { recursive: true, encoding: "utf8" });
  const first = ["tokens.css", "base.css"].filter((name) => names.includes(name));
  const sheets = new Set([...first, ...names.filter((name) => name.endsWith(".css")).sort()]);
  return [...sheets].map((name) => join("style", name));
}

const { bindings, wasm, rest } = splitWasm(process.env.TRUNK_PROFILE === "release");
writeRelease(staging, {
  html: joinText([join(staging, "index.html")]),
  css: joinText([...stylesheets(), "site/boot.css"]),
  script: `${joinText(["site/boot.js"])}\n${bindings}`,
  wasm,
  rest,
});
for (const unsplit of ["web.js", "web_bg.wasm"]) rmSync(join(staging, unsplit));
