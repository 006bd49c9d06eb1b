// The two forms of index.html: the hosted page, and the single file that holds everything.
import { createHash } from "node:crypto";
import { gzipSync } from "node:zlib";

/**
 * @typedef {object} Parts
 * @property {string} html index.html as Trunk leaves it.
 * @property {string} css
 * @property {string} script
 * @property {Buffer} wasm The module that gives the first verdict.
 * @property {Buffer} rest The module with everything else.
 */

const SLOT = "<!-- policy and files: written by scripts/site/pages.js -->";

/**
 * @param {string | Buffer} content
 * @returns {string} The form that Content-Security-Policy and `integrity` take.
 */
export function digest(content) {
  return `sha256-${createHash("sha256").update(content).digest("base64")}`;
}

/**
 * @param {string} html
 * @param {string[]} allowed What the policy allows. It refuses everything else.
 * @param {string[]} tags
 * @returns {string}
 */
function withHead(html, allowed, tags) {
  if (!html.includes(SLOT)) throw new Error(`index.html lacks ${SLOT}`);
  const policy = ["default-src 'none'", "base-uri 'none'", "form-action 'none'", ...allowed];
  const meta = `<meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}" />`;
  return html.replace(SLOT, () => [meta, ...tags].join("\n    "));
}

/**
 * @param {string} html
 * @param {string} folder Where the release's stylesheet, script and wasm are.
 * @returns {string}
 */
export function hostedPage(html, folder) {
  return withHead(
    html,
    [
      "script-src 'self' 'wasm-unsafe-eval'",
      "style-src 'self'",
      "img-src 'self' data:",
      "connect-src 'self'",
      "manifest-src 'self'",
    ],
    [
      `<link rel="stylesheet" href="${folder}/app.css" />`,
      `<script defer src="${folder}/app.js"></script>`,
      `<link id="wasm" rel="preload" as="fetch" crossorigin href="${folder}/app.wasm" />`,
      `<link rel="icon" href="icon.svg" />`,
      `<link rel="apple-touch-icon" href="icon-512.png" />`,
      `<link rel="manifest" href="manifest.json" />`,
    ],
  );
}

/**
 * @param {Parts} parts
 * @param {Buffer} icon
 * @returns {string}
 */
export function singleFile({ html, css, script, wasm, rest }, icon) {
  const blocks = Object.entries({ wasm, rest }).map(
    ([id, bytes]) =>
      `<script id="${id}" type="application/gzip">${gzipSync(bytes).toString("base64")}</script>`,
  );
  const page = html
    .replace("<html", "<html data-single-file")
    .replace("</body>", `${blocks.join("")}</body>`);
  return withHead(
    page,
    [
      `script-src '${digest(script)}' 'wasm-unsafe-eval'`,
      `style-src '${digest(css)}'`,
      "img-src data:",
    ],
    [
      `<style>${css}</style>`,
      `<script>${script}</script>`,
      `<link rel="icon" href="data:image/svg+xml;base64,${icon.toString("base64")}" />`,
    ],
  );
}
