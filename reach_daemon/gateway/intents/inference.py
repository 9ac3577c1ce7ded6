"""Has the model choose among a few tools, and fill in a tool's arguments, from a description."""

import json
from dataclasses import dataclass
from typing import Any

from reach_daemon.errors import Unavailable
from reach_daemon.gateway.intents.grounding import grounded
from reach_daemon.models import tokens
from reach_daemon.models.client import ModelClient
from reach_daemon.models.protocol import Line, Prompt
from reach_daemon.wire.calls import ToolInfo

LONGEST_TEXT = 200
NEITHER = "none"
CHOOSE = f'Choose the tool that does what the request asks. Answer in JSON. If none clearly does, choose "{NEITHER}".'
FILL = (
    "Extract a tool's arguments from the request, as JSON. Copy each value from the request, word for word. "
    "Write null for an argument that the request does not state. Never guess."
)
SHOWN = (
    (
        "Tool book_table: Book a table.\n- restaurant: Its name.\n- guests: How many people.\n- note: A wish.",
        "get me a table at Casa Lupe for 4",
        {"restaurant": "Casa Lupe", "guests": 4, "note": None},
    ),
    (
        "Tool send_fax: Send a fax.\n- number: The fax number.\n- text: What it says.",
        "fax them that the roof is mended",
        {"number": None, "text": "the roof is mended"},
    ),
)


@dataclass(frozen=True)
class Inference:
    """What a description gives of a tool's arguments."""

    arguments: dict[str, Any]
    missing: list[str]
    """The required arguments that it does not give."""
    dropped: list[str]
    """The optional arguments for which the model wrote a value that it does not give."""


async def choose(model: ModelClient, tools: list[ToolInfo], description: str) -> ToolInfo | None:
    """Return the one of these tools that the model takes a description to mean, or None."""
    listing = "\n".join(f"- {tool.name}: {tool.description[:LONGEST_TEXT]}" for tool in tools)
    lines = [Line("system", CHOOSE), Line("user", _asked(f"Tools:\n{listing}", description))]
    schema = _closed({"tool": {"enum": [*(tool.name for tool in tools), NEITHER]}})
    chosen = (await _answer(model, Prompt(lines, 60, schema=schema))).get("tool")
    return next((tool for tool in tools if tool.name == chosen), None)


async def infer(model: ModelClient, tool: ToolInfo, description: str) -> Inference:
    """Have the model fill in a tool's arguments, and keep those that the description states."""
    properties: dict[str, Any] = tool.parameters["properties"]
    lines = [Line("system", FILL)]
    for shown, request, answer in SHOWN:
        lines += [Line("user", _asked(shown, request)), Line("assistant", json.dumps(answer))]
    lines.append(Line("user", _asked(_signature(tool), description)))
    # Every argument may be null, or a server that enforces the schema would force the model to make one up.
    schema = _closed({name: {"anyOf": [{"type": "null"}, part]} for name, part in properties.items()})
    schema |= {key: tool.parameters[key] for key in ("$defs", "definitions") if key in tool.parameters}
    room = 40 + 2 * tokens.count(description) + sum(tokens.count(name) + 8 for name in properties)
    written = await _answer(model, Prompt(lines, room, schema=schema))
    proposed = {name: value for name, value in written.items() if name in properties and value not in (None, "", [])}
    arguments, required = grounded(tool, description, proposed), tool.parameters.get("required", [])
    unusual = [name for name, value in proposed.items() if value != properties[name].get("default")]
    return Inference(
        arguments,
        missing=[name for name in required if name not in arguments],
        dropped=[name for name in unusual if name not in arguments and name not in required],
    )


async def _answer(model: ModelClient, prompt: Prompt) -> dict[str, Any]:
    reply = await model.complete(prompt, background=True)
    try:
        found: dict[str, Any] = json.JSONDecoder().raw_decode(reply.text, reply.text.index("{"))[0]
    except (ValueError, RecursionError):
        raise Unavailable("The model's answer could not be read. Name the tool, and give its arguments.") from None
    return found


def _signature(tool: ToolInfo) -> str:
    lines = [f"Tool {tool.name}: {tool.description[:LONGEST_TEXT]}"]
    for name, part in tool.parameters["properties"].items():
        choices = next((each["enum"] for each in (part, *part.get("anyOf", ())) if "enum" in each), None)
        about = [part.get("description", "")[:LONGEST_TEXT], choices and f"One of {json.dumps(choices)}."]
        lines.append(f"- {name}: {' '.join(filter(None, about))}".removesuffix(": "))
    return "\n".join(lines)


def _asked(tools: str, description: str) -> str:
    return f"{tools}\nRequest: {description}"


def _closed(properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}
