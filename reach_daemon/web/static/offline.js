// A service worker that shows a notice when Reach does not answer. It stores no page with the person's data.

const FILES = ["/offline", "/static/reach.css", "/static/icon.svg"];

addEventListener("install", (event) => event.waitUntil(caches.open("offline").then((cache) => cache.addAll(FILES))));

addEventListener("fetch", (event) => {
  const { method, mode, url } = event.request;
  const stored = mode === "navigate" ? "/offline" : new URL(url).pathname;
  if (method !== "GET" || !FILES.includes(stored)) return;
  const answered = (response) => (response.status === 502 ? Promise.reject() : response);  // from a proxy
  event.respondWith(fetch(event.request).then(answered).catch(() => caches.match(stored)));
});
