// Keeps one whole version of the site, for when there is no network.
//
// The cache is written once, on installing, so it never mixes versions. A file that is asked for with a
// hash in its name, or with this version's build, cannot go stale and comes from the cache; the others come
// from the network while there is one. A new version takes over when the last page of the old one has closed.

/** `scripts/build` fills this in. @type {string[]} */
const FILES = [];
/** And this: the stamp by which the page asks for its engine. */
const BUILD = "";

const scope = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const hashed = FILES.filter((name) => /-[0-9a-f]{12,}/.test(name));
const family = `fabricscope ${scope.registration.scope} `;
const version = family + hashed.join(" ");

async function install() {
  const responses = await Promise.all(FILES.map((name) => fetch(name, { cache: "no-cache" })));
  const page = await responses[FILES.indexOf("index.html")]?.clone().text();
  const engine = await responses[FILES.indexOf("engine_bg.wasm")]?.clone().text();
  if (responses.some((response) => !response.ok) || !hashed.every((name) => page.includes(name)) || !engine.includes(BUILD)) {
    throw new Error("the site changed while it was being stored");
  }
  const cache = await caches.open(version);
  // A response that was redirected may not answer a navigation, so each is stored afresh.
  await Promise.all(responses.map((response, place) => cache.put(FILES[place], new Response(response.body, response))));
}

async function forgetOthers() {
  for (const name of await caches.keys()) if (name.startsWith(family) && name !== version) await caches.delete(name);
}

/** @param {Request} request @param {string} name */
async function answer(request, name) {
  const stored = await caches.match(name, { cacheName: version });
  const isOfThisBuild = new URL(request.url).searchParams.get("build") === BUILD;
  if (stored && (isOfThisBuild || hashed.includes(name))) return stored;
  return fetch(request).catch(() => stored ?? Response.error());
}

scope.addEventListener("install", (event) => event.waitUntil(install()));
scope.addEventListener("activate", (event) => event.waitUntil(forgetOthers().then(() => scope.clients.claim())));
scope.addEventListener("fetch", (event) => {
  const address = event.request.url.split(/[?#]/)[0].replace(/\/$/, "/index.html");
  const name = address.replace(scope.registration.scope, "");
  if (FILES.includes(name)) event.respondWith(answer(event.request, name));
});
