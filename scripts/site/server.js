// A static server on loopback, for scripts/serve and the browser tests.
import { once } from "node:events";
import { createServer } from "node:http";
import sirv from "sirv";

/**
 * @param {string} directory
 * @param {{ port?: number, base?: string }} options Any free port, and `/`, unless given.
 * @returns {Promise<{ url: string, server: import("node:http").Server }>}
 */
export async function serveDirectory(directory, { port = 0, base = "/" }) {
  const files = sirv(directory, { dev: true, etag: true });
  const server = createServer((request, response) => {
    if (request.url?.startsWith(base)) {
      request.url = request.url.slice(base.length - 1);
      files(request, response);
    } else {
      response.writeHead(404).end();
    }
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  const address = /** @type {import("node:net").AddressInfo} */ (server.address());
  return { url: `http://127.0.0.1:${address.port}${base}`, server };
}
