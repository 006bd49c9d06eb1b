// Starts the wasm, caches the site for offline use, and shows a recovery screen if the app fails.
// This is a classic script, not a module, so that the site and the single file can share its text.
"use strict";

/**
 * The key and text of each workspace that the app holds only in memory.
 * @type {[string, string][]}
 */
let unsaved = [];

/**
 * @param {string} id
 * @returns {{ content: DocumentFragment, part: (selector: string) => HTMLElement }}
 */
function fromTemplate(id) {
  const template = /** @type {HTMLTemplateElement} */ (document.getElementById(id));
  const content = document.importNode(template.content, true);
  return {
    content,
    part: (selector) => /** @type {HTMLElement} */ (content.querySelector(selector)),
  };
}

/**
 * Replaces the page with an error screen. Only the first failure is shown, because later failures
 * usually follow from it.
 * @param {string} title
 * @param {string} advice
 * @param {unknown} cause
 */
function showFailure(title, advice, cause) {
  const root = document.documentElement;
  if (root.hasAttribute("data-failed")) return;
  root.toggleAttribute("data-failed", true);
  root.removeAttribute("data-ready");

  const { content, part } = fromTemplate("failure");
  const links = workspaces().map(downloadItem);
  const heading = part("h1");
  heading.textContent = title;
  part("[data-advice]").textContent = advice;
  part("pre").textContent = String(cause);
  part("button").addEventListener("click", () => location.reload());
  part("[data-saved]").textContent = links.length
    ? "Each download is a full backup, with any secrets that the workspace holds."
    : "This browser holds none.";
  part("ul").append(...links);
  document.body.replaceChildren(content);
  heading.focus();
}

/** @returns {{ id: string, text: string }[]} */
function workspaces() {
  const prefix = "toolgate.workspace.";
  return [...new Map([...stored(), ...unsaved])]
    .filter(([key]) => key.startsWith(prefix))
    .sort()
    .map(([key, text]) => ({ id: key.slice(prefix.length), text }));
}

/** @returns {[string, string][]} */
function stored() {
  try {
    return Object.entries(localStorage);
  } catch {
    // Storage is disabled, so nothing was saved.
    return [];
  }
}

/**
 * @param {{ id: string, text: string }} workspace
 * @returns {HTMLLIElement}
 */
function downloadItem({ id, text }) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  link.download = `toolgate-${id}.json`;
  link.textContent = `Download ${workspaceName(text) || id}`;
  const item = document.createElement("li");
  item.append(link);
  return item;
}

/**
 * @param {string} text
 * @returns {string} Empty if the workspace has no name or cannot be read.
 */
function workspaceName(text) {
  try {
    const { name } = JSON.parse(text);
    return typeof name === "string" ? name : "";
  } catch {
    return "";
  }
}

/** @param {unknown} cause */
function showCrash(cause) {
  showFailure(
    "Toolgate stopped unexpectedly",
    "This is a bug in Toolgate. Download your work below before you reload.",
    cause,
  );
}

/** @param {unknown} error */
function reportTrap(error) {
  // A stack overflow in wasm is a RangeError, or an InternalError in Firefox.
  if (error instanceof Error && /^(Runtime|Range|Internal)Error$/.test(error.name)) {
    dispatchEvent(new CustomEvent("toolgate:panic", { detail: String(error) }));
  }
}

/**
 * @param {string} id The module's element in the single file.
 * @param {string} name Its file on a hosted site.
 * @returns {Promise<Response>}
 */
async function fetchWasm(id, name) {
  const first = document.getElementById("wasm");
  if (first instanceof HTMLLinkElement) {
    const response = await fetch(new URL(name, first.href));
    if (!response.ok) throw new Error(`${response.url} answered ${response.status}`);
    return response;
  }
  const source = /** @type {HTMLElement} */ (document.getElementById(id));
  const gzipped = Uint8Array.from(atob(source.textContent), (byte) => byte.charCodeAt(0));
  const stream = new Blob([gzipped]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream, { headers: { "Content-Type": "application/wasm" } });
}

/**
 * Adds the second wasm module to the first, which calls this. It tries until it succeeds.
 * @param {number} callback The index of the function to call then.
 * @param {number} data
 */
// eslint-disable-next-line no-unused-vars -- The generated bindings use it.
async function loadRest(callback, data) {
  for (;;) {
    try {
      const bytes = await (await fetchWasm("rest", "rest.wasm")).arrayBuffer();
      await WebAssembly.instantiate(bytes, { __wasm_split: wasm_bindgen.initSync() });
      break;
    } catch (error) {
      console.info("Toolgate could not load its second module:", error);
      dispatchEvent(new Event("toolgate:download-failed"));
      await new Promise((resolve) => addEventListener("toolgate:retry", resolve, { once: true }));
    }
  }
  const table = /** @type {WebAssembly.Table} */ (
    wasm_bindgen.initSync().__indirect_function_table
  );
  table.get(callback)(data, true);
}

function offerUpdate() {
  if (document.querySelector(".boot-update")) return;
  const { content, part } = fromTemplate("update");
  const notice = part("aside");
  part("[data-reload]").addEventListener("click", () => location.reload());
  part("[data-later]").addEventListener("click", () => notice.remove());
  document.body.append(content);
}

async function keepForOffline() {
  const workers = navigator.serviceWorker;
  // The first service worker serves the release that is already running, so only a later change of
  // worker means an update.
  let hadWorker = workers.controller !== null;
  workers.addEventListener("controllerchange", () => {
    if (hadWorker) offerUpdate();
    hadWorker = true;
  });
  await workers.register("service-worker.js");
}

async function start() {
  try {
    await wasm_bindgen({ module_or_path: await fetchWasm("wasm", "app.wasm") });
  } catch (error) {
    showFailure(
      "Toolgate could not start",
      "Check your connection and reload. Toolgate needs a current browser with WebAssembly turned on.",
      error,
    );
    watchForUpdates();
  }
}

function watchForUpdates() {
  if (document.documentElement.hasAttribute("data-single-file")) return;
  // Plain HTTP and some private windows have no service workers. The app works without one.
  keepForOffline().catch((error) => console.info("Toolgate will not work offline:", error));
}

addEventListener("toolgate:ready", () => {
  const root = document.documentElement;
  root.toggleAttribute("data-ready", !root.hasAttribute("data-failed"));
  watchForUpdates();
});
addEventListener("toolgate:unsaved", (event) => {
  unsaved = JSON.parse(/** @type {CustomEvent} */ (event).detail);
});
addEventListener("toolgate:panic", (event) => showCrash(/** @type {CustomEvent} */ (event).detail));
addEventListener("error", (event) => reportTrap(event.error));
addEventListener("unhandledrejection", (event) => reportTrap(event.reason));
addEventListener("DOMContentLoaded", start);
