"""Mends what small models get wrong in the form of a reply: calls written as text, and leaked thinking."""

import ast
import json
import re
from collections.abc import Collection, Iterator
from typing import Any

from reach_daemon.models.protocol import Call, OnText

THOUGHT = re.compile(r"<think>.*?(?:</think>|\Z)|\A(?:(?!<think>).)*?</think>", re.DOTALL)
XML_CALL = re.compile(r"<(?:function=|invoke name=\")([\w.-]+)\"?>(.*?)(?:</function>|</invoke>|\Z)", re.DOTALL)
XML_ARGUMENT = re.compile(r"<parameter(?:=| name=\")(\w+)\"?>(.*?)</parameter>", re.DOTALL)
WRAPPING = re.compile(r"</?tool_calls?>|\[TOOL_CALLS\]|```\w*")


def without_thoughts(text: str) -> str:
    return THOUGHT.sub("", text).strip()


class ThoughtFilter:
    """Passes streamed text on without its <think> blocks, wherever the chunks break."""

    def __init__(self, on_text: OnText) -> None:
        self._on_text = on_text
        self._text = ""
        self._sent = ""

    def add(self, piece: str) -> None:
        self._text += piece
        visible = re.sub(r"</?[a-z]{0,5}\Z", "", without_thoughts(self._text))
        if visible.startswith(self._sent) and visible != self._sent:
            self._on_text(visible[len(self._sent) :])
            self._sent = visible


def read_call(value: dict[str, Any]) -> Call:
    """A call from any of the shapes that servers and models give one."""
    if isinstance(value.get("function"), dict):
        value = value["function"]
    label = next((key for key in ("tool", "name", "function") if key in value), "")
    flat = {key: item for key, item in value.items() if key != label}
    name, arguments = str(value.get(label) or ""), value.get("arguments", value.get("parameters", flat)) or {}
    if isinstance(arguments, str):
        arguments = next(_json_values(arguments), None)
    return Call(name, arguments) if isinstance(arguments, dict) else Call(name, fault="they are not a JSON object")


def calls_in(text: str, tools: Collection[str]) -> list[Call]:
    """The calls that a reply spells out as JSON, XML or Python. Outside call tags, only known tools count."""
    found = _xml_calls(text) or _python_calls(WRAPPING.sub("", text).strip()) or _json_calls(text)
    tagged = "<tool_call" in text or text.startswith(('{"tool"', '[{"tool"'))
    if tagged and not found:
        return [Call("", fault="the call is not whole, valid JSON")]
    return [call for call in found if tagged or call.name in tools]


def _xml_calls(text: str) -> list[Call]:
    return [
        Call(name, {key: value.strip() for key, value in XML_ARGUMENT.findall(body)} or next(_json_values(body), {}))
        for name, body in XML_CALL.findall(text)
    ]


def _python_calls(text: str) -> list[Call]:
    try:
        body = ast.parse(text, mode="eval").body
        return [
            Call(node.func.id, {str(word.arg): ast.literal_eval(word.value) for word in node.keywords})
            for node in (body.elts if isinstance(body, ast.List | ast.Tuple) else [body])
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Name)
        ]
    except (SyntaxError, ValueError, RecursionError):
        return []


def _json_calls(text: str) -> list[Call]:
    objects = [item for value in _json_values(text) for item in value.get("tool_calls") or [value]]
    return [call for item in objects if isinstance(item, dict) and (call := read_call(item)).name]


def _json_values(text: str) -> Iterator[dict[str, Any]]:
    """Each outermost JSON object in a text."""
    decoder, position = json.JSONDecoder(strict=False), 0
    while (start := text.find("{", position)) >= 0:
        try:
            value, position = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            position = start + 1
        else:
            yield value
