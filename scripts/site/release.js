// Lays out one release of the site.
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { digest, hostedPage, singleFile } from "./pages.js";

/**
 * @param {string} name
 * @returns {Buffer}
 */
function siteFile(name) {
  return readFileSync(new URL(`../../site/${name}`, import.meta.url));
}

/**
 * @param {(string | Buffer)[]} contents
 * @returns {string}
 */
function fingerprint(contents) {
  return createHash("sha256").update(contents.map(digest).join()).digest("hex").slice(0, 12);
}

/**
 * The code goes in a folder named by its content, so that no cache can pair a page with the script
 * or wasm of another release.
 * @param {string} directory
 * @param {import("./pages.js").Parts} parts
 */
export function writeRelease(directory, parts) {
  const folder = `app-${fingerprint([parts.css, parts.script, parts.wasm, parts.rest])}`;
  /** @type {[string, string | Buffer][]} */
  const offline = [
    ["index.html", hostedPage(parts.html, folder)],
    [`${folder}/app.css`, parts.css],
    [`${folder}/app.js`, parts.script],
    [`${folder}/app.wasm`, parts.wasm],
    [`${folder}/rest.wasm`, parts.rest],
    ["icon.svg", siteFile("icon.svg")],
    ["icon-512.png", siteFile("icon-512.png")],
    ["manifest.json", siteFile("manifest.json")],
  ];
  const hashes = Object.fromEntries(
    offline.map(([name, content]) => [name === "index.html" ? "./" : name, digest(content)]),
  );
  const call = `serveRelease(self, "${fingerprint(Object.values(hashes))}", ${JSON.stringify(hashes)});`;

  mkdirSync(join(directory, folder), { recursive: true });
  for (const [name, content] of offline) writeFileSync(join(directory, name), content);
  writeFileSync(
    join(directory, "service-worker.js"),
    `${siteFile("service-worker.js")}\n${call}\n`,
  );
  writeFileSync(join(directory, "workspace.schema.json"), siteFile("workspace.schema.json"));
  writeFileSync(join(directory, "toolgate.html"), singleFile(parts, siteFile("icon.svg")));
}
