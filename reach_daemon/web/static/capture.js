// Shows how the daemon reads the capture line while it is typed.

import { byId, post } from "./live.js";

const line = byId("line"), shown = byId("reading");
let reading = false;

function show({ sentence = "", error, candidates = [] }) {
  shown.className = error ? "asks" : "";
  shown.replaceChildren(sentence, ...candidates.map(({ label, text }) => {
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: label });
    button.onclick = () => {
      line.value = text;
      line.focus();
      read();
    };
    return button;
  }));
}

// One request is out at a time, until the reading is of what the line says now.
async function read() {
  if (reading) return;
  reading = true;
  for (let text; text !== line.value; ) {
    text = line.value;
    const answer = text.trim() && post("/v1/capture/read", JSON.stringify({ text })).then((reply) => reply.json());
    show(answer ? await answer.catch(() => ({})) : {});
  }
  reading = false;
}

line.addEventListener("input", read);
line.form.addEventListener("reset", () => show({}));
