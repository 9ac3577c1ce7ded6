"""Ollama's own API."""

import re
from contextlib import aclosing
from typing import Any

from reach_daemon.config.settings import ModelSettings
from reach_daemon.errors import NotFound, Unavailable
from reach_daemon.models.http import Server
from reach_daemon.models.protocol import TEMPERATURE, USUAL_WINDOW, Abilities, Line, OnText, Prompt, Reply, as_functions
from reach_daemon.models.repair import read_call

ADDRESS = "http://127.0.0.1:11434"
SUGGESTED = "qwen3.5:4b"


class Ollama:
    def __init__(self, settings: ModelSettings, url: str, key: str | None) -> None:
        self._settings = settings
        self._server = Server(url, key, settings.timeout, "Start it with `ollama serve`.")

    async def describe(self) -> Abilities:
        name, shown = await self._choose()
        return Abilities(name, await self._window(name, shown), "tools" in shown.get("capabilities", ()))

    async def complete(self, model: Abilities, prompt: Prompt, on_text: OnText) -> Reply:
        text, calls = "", []
        try:
            async with aclosing(self._server.lines("/api/chat", _request(model, prompt))) as lines:
                async for chunk in (self._server.parse(line) async for line in lines):
                    message = chunk.get("message") or {}
                    text += message.get("content") or ""
                    on_text(message.get("content") or "")
                    calls += [read_call(call) for call in message.get("tool_calls") or ()]
                    if chunk.get("done"):
                        counts = chunk.get("prompt_eval_count", 0), chunk.get("eval_count", 0)
                        return Reply(text, calls, *counts, cut=chunk.get("done_reason") == "length")
        except NotFound:
            raise _missing(model.name) from None
        raise self._server.broke_off()

    async def _choose(self) -> tuple[str, dict[str, Any]]:
        """The model that the settings name, or else the newest that chats and runs on this server itself."""
        listed = (await self._server.json("/api/tags")).get("models") or []
        if name := self._settings.name:
            try:
                return name, await self._server.json("/api/show", {"model": name})
            except NotFound:
                raise _missing(name) from None
        for name in (model["name"] for model in listed if not model.get("remote_host")):
            shown = await self._server.json("/api/show", {"model": name})
            if "completion" in shown.get("capabilities", ["completion"]) and not shown.get("remote_host"):
                return name, shown
        raise Unavailable(f"Ollama has no local chat model. Get one with `ollama pull {SUGGESTED}`.")

    async def _window(self, name: str, shown: dict[str, Any]) -> int:
        """The window in use, if the settings name none: asking for another would reload the model."""
        info = shown.get("model_info") or {}
        longest = info.get(f"{info.get('general.architecture')}.context_length")
        window = self._settings.context
        if not window:
            running = (await self._server.optional("/api/ps")).get("models") or []
            loaded = [model.get("context_length") for model in running if model["name"] in (name, f"{name}:latest")]
            own = re.findall(r"^num_ctx\s+(\d+)", shown.get("parameters", ""), re.MULTILINE)
            window = int(next(filter(None, [*loaded, *own]), USUAL_WINDOW))
        return min(window, int(longest or window))


def _missing(name: str) -> Unavailable:
    return Unavailable(f"Ollama has no model called {name}. Get it with `ollama pull {name}`.")


def _request(model: Abilities, prompt: Prompt) -> dict[str, Any]:
    request = {
        "model": model.name,
        "messages": [_message(line) for line in prompt.lines],
        "tools": as_functions(prompt.tools) or None,
        "format": prompt.schema,
        "think": False,
        "truncate": False,  # with "shift", makes an over-long prompt an error; by default it is cut silently
        "shift": False,
        "options": {
            "num_ctx": model.window,
            "num_predict": prompt.max_tokens,
            "temperature": TEMPERATURE,
            "repeat_penalty": 1.0,  # the default punishes copying words from the request
        },
    }
    return {key: value for key, value in request.items() if value is not None}


def _message(line: Line) -> dict[str, Any]:
    message: dict[str, Any] = {"role": line.role, "content": line.text}
    if line.call and line.role == "tool":
        message["tool_name"] = line.call.name
    elif line.call:
        message["tool_calls"] = [{"function": {"name": line.call.name, "arguments": line.call.arguments}}]
    return message
