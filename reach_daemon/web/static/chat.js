// Streams an answer as plain text. The daemon renders it, and its proposals, once they are stored.

import { byId, main, moveTo, post, refresh, showError } from "./live.js";

const form = byId("ask"), request = byId("request"), streamed = byId("streamed");
let asking = false, following = location.pathname !== "/chat";

function scroll() {
  if (following) scrollTo(0, document.body.scrollHeight);
}

async function* pieces(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", chunk; !(chunk = await reader.read()).done; ) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop();
    for (const line of lines) if (line.startsWith("data:")) yield JSON.parse(line.slice(5));
  }
}

async function ask(text) {
  const conversation = form.elements.conversation.value || null;
  const response = await post("/v1/ask", JSON.stringify({ text, conversation, stream: true }));
  if (!response.ok) return showError((await response.json()).error.message);
  if (request.value === text) request.value = "";
  following = true;
  for await (const piece of pieces(response)) {
    if (piece.kind === "started") await moveTo(`/chat/${piece.conversation}`);
    if (piece.kind === "text") streamed.append(piece.text);
    if (piece.kind === "tool") refresh();
    if (piece.kind === "answer") {
      streamed.replaceChildren();
      await refresh();
      byId("spoken").textContent = piece.answer.answer;
    }
    scroll();
  }
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (asking) return;
  asking = true;
  showError("");
  await ask(request.value).catch(() => showError("The connection to Reach was lost."));
  streamed.replaceChildren();
  asking = false;
});

request.addEventListener("keydown", (event) => {
  // An input method, as for Chinese, takes Enter for itself. Safari tells that only by the key code.
  if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
  event.preventDefault();
  form.requestSubmit();
});
addEventListener("scroll", () => (following = scrollY + innerHeight > document.body.scrollHeight - 80));
main.addEventListener("shown", () => byId("empty") || scroll());
scroll();
