// Keeps a page current, and sends its forms without leaving it. The daemon renders everything.

export const byId = (id) => document.getElementById(id);
export const main = byId("main");
const csrf = document.querySelector("meta[name=csrf]").content;
let queue = Promise.resolve(), refreshing = null, updates = null, retry = 0;

export function post(address, body) {
  return fetch(address, { method: "POST", headers: { "X-CSRF-Token": csrf }, body });
}

export function showError(text) {
  byId("error").textContent = text;
  byId("error").hidden = !text;
}

// Make `old` like `fresh`, keeping the elements that stay, and so their focus and what is typed in them.
function morph(old, fresh) {
  if (old.nodeName !== fresh.nodeName) return old.replaceWith(fresh);
  if (!old.attributes && old.data !== fresh.data) old.data = fresh.data;
  if (!old.attributes || old.hasAttribute("data-keep")) return;
  for (const { name } of [...old.attributes, ...fresh.attributes]) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  const wanted = [...fresh.childNodes];
  let at = old.firstChild;
  const drop = () => {
    const gone = at;
    at = at.nextSibling;
    gone.remove();
  };
  for (const child of wanted) {
    const kept = child.id && [...old.children].find((each) => each.id === child.id);
    while (at && (kept ? at !== kept : at.id && !wanted.some((each) => each.id === at.id))) drop();
    if (at && (at.id || "") === (child.id || "")) {
      const next = at.nextSibling;
      morph(at, child);
      at = next;
    } else old.insertBefore(child, at);
  }
  while (at) drop();
}

function positions() {
  return [...main.querySelectorAll("[id^=a-], .todo")].map((each) => each.id + each.getBoundingClientRect().top).join();
}

// Show the page that a request ends at. Returns true if it is shown, and false if Reach did not answer.
async function show(request, quiet) {
  let response, page;
  try {
    response = await request;
    page = new DOMParser().parseFromString(await response.text(), "text/html");
  } catch {}
  const answered = Boolean(page?.querySelector("meta[name=csrf]"));  // a proxy's error page has none
  byId("offline").hidden = answered;
  if (!answered) return false;
  if (response.status === 401) return location.reload();
  if (!response.ok) return quiet ? undefined : showError(page.getElementById("why").textContent);
  morph(byId("tabs"), page.getElementById("tabs"));
  const fresh = page.getElementById("main");
  main.dataset.update = fresh.dataset.update;
  if (quiet && !main.dataset.here) return;  // a form that is being filled in stays as it is
  if (!main.dataset.here || fresh.className !== main.className) return location.assign(response.url);
  const before = positions();
  morph(main, fresh);
  if (before !== positions()) {  // a tap that was meant for the old place must not land on another button
    document.body.classList.add("settling");
    setTimeout(() => document.body.classList.remove("settling"), 500);
  }
  main.dispatchEvent(new Event("shown"));
  return true;
}

// Requests take turns, so that an old answer never replaces a newer one.
const inTurn = (work) => (queue = queue.then(work, work));

export function refresh() {
  return (refreshing ??= inTurn(() => {
    refreshing = null;
    return show(fetch(main.dataset.here || location.href), true);
  }));
}

export function moveTo(address) {
  return inTurn(() => {
    history.replaceState(null, "", address);
    return show(fetch(address));
  });
}

document.addEventListener("submit", (event) => {
  const form = event.target, button = event.submitter;
  if (form.method !== "post" || form.hasAttribute("data-own")) return;
  event.preventDefault();
  if (form.ariaBusy) return;
  const body = new URLSearchParams(new FormData(form, button)), card = form.closest("article");
  const address = form.action, earlier = new Set(main.querySelectorAll("article"));
  form.ariaBusy = "true";
  showError("");
  inTurn(async () => {
    if (main.dataset.here) body.set("back", main.dataset.here);
    const shown = await show(post(address, body));
    form.ariaBusy = null;
    if (shown === false) showError("No answer came, so this may not have been done. Look again when Reach is back.");
    if (!shown) return;
    form.reset();
    const target = card?.isConnected ? card : [...main.querySelectorAll("article")].find((each) => !earlier.has(each));
    target?.focus();
    if (target) byId("spoken").textContent = target.querySelector(".state").textContent;
  });
});

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-in-place]");
  if (event.target.id === "error") showError("");
  if (!link) return;
  event.preventDefault();
  moveTo(link.href);
});

document.addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  showError("");
  byId("close")?.click();
});

// A hidden page holds no connection, since a browser allows only a few to one host.
function follow() {
  updates?.close();
  clearTimeout(retry);
  if (document.hidden) return;
  updates = new EventSource(`/updates?after=${main.dataset.update}`);
  updates.onmessage = refresh;
  updates.onopen = () => byId("offline").hidden || refresh();
  updates.onerror = () => {
    updates.close();
    refresh();
    retry = setTimeout(follow, 2000);
  };
}

document.addEventListener("visibilitychange", () => {
  follow();
  if (!document.hidden) refresh();
});
addEventListener("pagehide", () => updates?.close());
setInterval(() => document.hidden || refresh(), 60_000);  // the clock moves, and a todo file sends no update
follow();
navigator.serviceWorker?.register("/static/offline.js", { scope: "/" }).catch(() => {});
