"""The tools as a model is shown them: a core that never changes, and a few others that fit one request."""

import re
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from reach_daemon.agent.request import Request, pattern
from reach_daemon.agent.words import EMPTY, terms
from reach_daemon.gateway.routing import ranked
from reach_daemon.models import tokens
from reach_daemon.models.protocol import Call
from reach_daemon.wire.calls import Level, ToolInfo

MOST_EXTRAS = 3
FEW_TOOLS = 10
GUIDED_ROOM, NATIVE_ROOM = 150, 600
DESCRIPTION_TOKENS = 40


@dataclass(frozen=True)
class Brief:
    purpose: str
    parameters: str
    """The ones that a guided model fills in. Code takes the others from the request."""


CORE = {
    "agenda": Brief("calendar events on a day", "when"),
    "find_event": Brief("time, place or people of an event", "event"),
    "free_slots": Brief("free time", "when"),
    "list_todos": Brief("open tasks", "due"),
    "search_notes": Brief("any other fact", "query"),
    "add_event": Brief("new event at a time", "title when"),
    "move_event": Brief("change an event's time", "event when"),
    "cancel_event": Brief("remove an event", "event"),
    "add_todo": Brief("new task", "title due"),
    "complete_todo": Brief("a task is done", "todo"),
    "append_note": Brief("write in a note", "path text"),
}
NATIVE_CORE = (*CORE, "read_note", "read_more")


def _own(name: str, description: str, level: Level, *parameters: str) -> ToolInfo:
    properties = {parameter: {"type": "string"} for parameter in parameters}
    schema = {"type": "object", "properties": properties, "required": list(parameters)}
    return ToolInfo(name=name, description=description, level=level, parameters=schema)


# These three work on the conversation itself, so they do not pass through the gateway.
REPLY = _own("reply", "small talk, or an answer", "read", "text")
READ_MORE = _own("read_more", "The next part of a truncated result.", "read")
REMEMBER = _own("remember", "Keep a fact about the user.", "write", "fact")

EXAMPLES: list[tuple[str, list[Call]]] = [
    ("what's planned for monday?", [Call("agenda", {"when": "monday"})]),
    ("squash with Ali fri 6pm", [Call("add_event", {"title": "squash with Ali", "when": "fri 6pm"})]),
    ("what is the boiler's serial number", [Call("search_notes", {"query": "boiler serial number"})]),
    ("postpone the board meeting to 9am", [Call("move_event", {"event": "board meeting", "when": "9am"})]),
    ("I must file the claim by June 3", [Call("add_todo", {"title": "file the claim", "due": "June 3"})]),
    ("which tasks are due next week", [Call("list_todos", {"due": "next week"})]),
    ("paid the fine, cross it off", [Call("complete_todo", {"todo": "fine"})]),
    ("any time for a walk on sunday?", [Call("free_slots", {"when": "sunday"})]),
    (
        "write in the garden note that the hose leaks",
        [Call("append_note", {"path": "garden", "text": "the hose leaks"})],
    ),
    ("where is the vet visit", [Call("find_event", {"event": "vet visit"})]),
    ("show my thursday", [Call("agenda", {"when": "thursday"})]),
    ("the tiling is finished", [Call("complete_todo", {"todo": "tiling"})]),
    ("who is my insurance agent", [Call("search_notes", {"query": "insurance agent"})]),
    ("hello there", [Call("reply", {"text": "Hello! How can I help?"})]),
    (
        "choir is off, remove it and add a task to tell Bo",
        [Call("cancel_event", {"event": "choir"}), Call("add_todo", {"title": "tell Bo"})],
    ),
    ("把例会改到三点", [Call("move_event", {"event": "例会", "when": "三点"})]),
    ("do i have plans tonight", [Call("agenda", {"when": "tonight"})]),
    ("what did Bo say about the lease?", [Call("search_notes", {"query": "Bo lease"})]),
]


@dataclass(frozen=True)
class Occasional:
    """A built-in tool outside the core, with the words that call for it."""

    cue: re.Pattern[str]
    request: str
    arguments: dict[str, Any]


OCCASIONAL = {
    "remember": Occasional(
        pattern(r"\bremember\b(?! to)|keep in mind|don'?t forget that|记住"),
        "remember that I take oat milk",
        {"fact": "I take oat milk"},
    ),
    "remind": Occasional(
        pattern(r"\bremind|\b(?:ping|nudge|alert) me|提醒"),
        "remind me at 5pm to feed the cat",
        {"text": "feed the cat", "when": "5pm"},
    ),
    "add_job": Occasional(
        pattern(r"\b(?:every|each|daily|weekly|monthly|hourly|weekdays)\b|每"),
        "each day at 7am, show the agenda",
        {"name": "agenda", "when": "each day at 7am", "prompt": "show the agenda"},
    ),
    "reschedule_todo": Occasional(
        pattern(
            r"^(?=.*(?:\b(?:due|deadline|todo|task)\b|待办|截止)).*(?:\b(?:make|move|push|change|postpone)\b|改|推)"
        ),
        "push the report task to monday",
        {"todo": "report", "due": "monday"},
    ),
    "edit_event": Occasional(
        pattern(r"\b(?:rename|retitle|call it|location|room|longer|shorter|extend|shorten)\b|改名|地点"),
        "rename the vet visit to vaccination",
        {"event": "vet visit", "title": "vaccination"},
    ),
    "action_items": Occasional(
        pattern(r"action (?:items?|points?)|next steps|行动项"),
        "my action items from the board meeting",
        {"meeting": "board meeting"},
    ),
    "read_note": Occasional(
        pattern(r"\b(?:read|open|show|summari[sz]e)\b.*(?:\bnote\b|\.md\b)|(?:打开|总结).*笔记"),
        "open the garden note",
        {"path": "garden"},
    ),
}


def extras(tools: list[ToolInfo], request: Request, just_used: set[str | None]) -> list[ToolInfo]:
    """The few tools outside the core that fit, the best first. A job or an agent with few tools gets them all."""
    others = [tool for tool in tools if tool.name not in (*CORE, *OCCASIONAL, READ_MORE.name)]
    everyday = frozenset(terms(" ".join(CORE).replace("_", " ")))
    fitting = [tool for _, tool in ranked(others, EMPTY.sub(" ", request.head), everyday)] if others else []
    cued = [
        tool for tool in tools if tool.name in OCCASIONAL and any(map(OCCASIONAL[tool.name].cue.search, request.parts))
    ]
    again = [tool for tool in others if tool.name in just_used and tool not in fitting]
    cued = [tool for tool in cued if tool.level == "read" or not request.only_asks]
    if len(tools) <= FEW_TOOLS:
        return [*cued, *others]
    return [*cued, *_affordable([*fitting, *again][:MOST_EXTRAS])][:MOST_EXTRAS]


def _affordable(tools: list[ToolInfo]) -> list[ToolInfo]:
    """The best one, and as many more as keep the prompt within its limit in either style."""
    lines = accumulate(tokens.count(signature(slim(tool, guided=True))) for tool in tools)
    schemas = accumulate(tokens.count(slim(tool, guided=False).model_dump_json()) for tool in tools)
    fits = [line <= GUIDED_ROOM and schema <= NATIVE_ROOM for line, schema in zip(lines, schemas, strict=True)]
    return tools[: max(1, sum(fits))]


def slim(tool: ToolInfo, *, guided: bool) -> ToolInfo:
    """The tool with a short description, and a schema without what servers drop or small models trip over."""
    brief = CORE.get(tool.name)
    built_in = bool(brief) or tool.name in OCCASIONAL
    properties = {
        name: _plain(schema, tool.parameters.get("$defs", {}), described=not built_in and not guided)
        for name, schema in tool.parameters.get("properties", {}).items()
        if not (brief and guided) or name in brief.parameters.split()
    }
    required = [name for name in tool.parameters.get("required", []) if name in properties]
    if brief and guided and tool.name not in ("list_todos", "add_todo"):
        required = list(properties)
    description = brief.purpose if brief else tokens.clip(" ".join(tool.description.split()), DESCRIPTION_TOKENS)
    schema = {"type": "object", "properties": properties, "required": required}
    return tool.model_copy(update={"description": description, "parameters": schema})


def signature(tool: ToolInfo) -> str:
    names = (name + "?" * (name not in tool.parameters["required"]) for name in tool.parameters["properties"])
    return f"{tool.name}({', '.join(names)}): {tool.description}"


def _plain(schema: dict[str, Any], definitions: dict[str, Any], described: bool) -> dict[str, Any]:
    choice = next((each for each in schema.get("anyOf", ()) if each.get("type") != "null"), schema)
    choice = definitions.get(choice.get("$ref", "").rpartition("/")[2], choice)
    plain = {key: choice[key] for key in ("type", "enum") if key in choice}
    if isinstance(choice.get("items"), dict):
        plain["items"] = _plain(choice["items"], {}, described=False)
    if described and schema.get("description"):
        plain["description"] = tokens.clip(schema["description"], DESCRIPTION_TOKENS // 2)
    return plain
