// Serves one whole release from a cache. The build appends a call of `serveRelease`, so each release
// has a different worker, which takes over only once it holds every file of that release.
/* exported serveRelease */
"use strict";

/**
 * @param {ServiceWorkerGlobalScope} worker
 * @param {string} release
 * @param {Record<string, string>} files The integrity hash of each file, by relative URL.
 */
function serveRelease(worker, release, files) {
  const { scope } = worker.registration;
  // Caches belong to the origin, which other sites and other copies of Toolgate may share.
  const cachePrefix = `toolgate ${scope} `;
  const cacheName = cachePrefix + release;

  async function install() {
    const cache = await caches.open(cacheName);
    // All or nothing: a missing or stale file fails the install, and the old release stays.
    await cache.addAll(
      Object.entries(files).map(
        ([url, integrity]) => new Request(url, { integrity, cache: "no-cache" }),
      ),
    );
    await worker.skipWaiting();
  }

  async function activate() {
    const stale = (await caches.keys()).filter(
      (name) => name.startsWith(cachePrefix) && name !== cacheName,
    );
    await Promise.all(stale.map((name) => caches.delete(name)));
    await worker.clients.claim();
  }

  worker.addEventListener("install", (event) => event.waitUntil(install()));
  worker.addEventListener("activate", (event) => event.waitUntil(activate()));
  worker.addEventListener("fetch", (event) => {
    const { origin, pathname } = new URL(event.request.url);
    const url = origin + pathname.replace(/\/index\.html$/, "/");
    event.respondWith(
      caches
        .match(url, { cacheName, ignoreVary: true })
        .then((kept) => kept ?? fetch(event.request)),
    );
  });
}
