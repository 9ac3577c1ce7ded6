"""A tool's result in words: in full for the person, and capped and marked as untrusted for the model."""

import json
import re
from itertools import groupby
from typing import Any

from reach_daemon.gateway.digest import digest
from reach_daemon.models import tokens
from reach_daemon.wire.calls import Result
from reach_daemon.wire.days import Event, Slot, Todo
from reach_schedules.phrases import spell, spell_length

SUMMARY_TOKENS = 120
RETURNED_TOKENS = 200
LISTS = ("agenda", "find_event", "free_slots", "list_todos", "action_items")
"""The tools whose results are an answer as they stand."""


def body(tool: str, data: dict[str, Any] | None) -> str:
    if not data:
        return ""
    if tool == "search_notes":
        return "\n".join(_passages(data.get("passages", [])))
    if tool == "read_note":
        return str(data["text"])
    if tool not in LISTS:
        return json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    slots = [Slot.model_validate(slot) for slot in data.get("slots", [])]
    lines = [
        *(f"- Free: {spell(slot.start, slot.end)} ({spell_length(slot.end - slot.start)})" for slot in slots),
        *(f"- {_todo(Todo.model_validate(todo))}" for todo in data.get("todos", [])),
        *(
            f"- {item['text']} ({item['path']}:{item['line']})"
            for meeting in data.get("meetings", [])
            for item in meeting["action_items"]
        ),
        *_events([Event.model_validate(event) for event in data.get("events", [])], tool == "find_event"),
        *(
            f'Clash: "{first["title"]}" and "{second["title"]}".'
            for first, second in (conflict["events"] for conflict in data.get("conflicts", []))
        ),
    ]
    return "\n".join(lines)


def for_model(tool: str, result: Result, room: int, start: int = 0) -> tuple[str, int]:
    """The result from character `start` of its body, and where to read on from (0 at the end)."""
    summary = defused(tokens.clip(result.summary, SUMMARY_TOKENS))
    if result.error:
        return json.dumps({"error": result.error.code, "message": summary}, ensure_ascii=False), 0
    text = returned(result.data or {}) if result.proposal_id else body(tool, result.data)[start:]
    brief = "" if result.proposal_id else _digested(tool, result.data)
    if brief:  # it comes first, and read_more goes on into the whole
        text = f"{brief}\n{body(tool, result.data)}"[start:]
    shown = tokens.clip(f"{brief}\n" if brief and not start else text, room)
    if shown == text:
        return "\n".join([summary, *[untrusted(text)] * bool(text), *["truncated: true"] * result.truncated]), 0
    shown = shown[:-1] if "\n" not in shown[len(shown) // 2 :] else shown.rpartition("\n")[0]
    return f"{summary}\n{untrusted(shown)}\ntruncated: true. Call read_more for the next part.", start + len(shown)


def returned(proposal: dict[str, Any]) -> str:
    """What one of the person's own tools answered to a write."""
    data = json.dumps(digest(proposal["result"]), ensure_ascii=False) if proposal.get("result") else ""
    return tokens.clip(f"{proposal.get('result_summary', '')} {data}".strip(), RETURNED_TOKENS)


def untrusted(text: str) -> str:
    return f"<data>\n{defused(text.strip())}\n</data>"


def defused(text: str) -> str:
    """Text that can neither close its <data> block nor pass for a template's own marks."""
    return re.sub(r"(?i)<(?=\s*/?\s*(?:data|tool_\w+|think|s>|\w+_of_turn)|[|｜])|\[(?=/?INST\])", "‹", text)


def _digested(tool: str, data: dict[str, Any] | None) -> str:
    """Long data from a tool of the person's own, in brief."""
    brief = data if tool in (*LISTS, "search_notes", "read_note") else digest(data)
    return "" if brief == data else body(tool, brief)


def _events(events: list[Event], detailed: bool) -> list[str]:
    lines = []
    spelled = [(*spell(event.start, event.end).partition(", ")[::2], event) for event in events]
    for day, group in groupby(spelled, key=lambda entry: entry[0]):
        lines += [f"{day}:", *(f"- {hours} {_event(event, detailed or len(events) < 4)}" for _, hours, event in group)]
    return lines


def _event(event: Event, detailed: bool) -> str:
    lasts = detailed and not event.all_day and spell_length(event.end - event.start)
    people = event.attendees[: 30 if detailed else 5]
    more = f" and {len(event.attendees) - len(people)} more" * (len(people) < len(event.attendees))
    facts = (
        lasts,
        event.location,
        people and f"with {', '.join(people)}{more}",
        event.declined and "declined",
        detailed and event.description,
    )
    said = "; ".join(fact for fact in facts if isinstance(fact, str) and fact)
    return " ".join((f"{event.title} ({said})" if said else event.title).split())


def _todo(todo: Todo) -> str:
    facts = [
        fact for fact in (todo.due and f"due {spell(todo.due)}", todo.priority and f"priority {todo.priority}") if fact
    ]
    return f"{todo.title} ({'; '.join(facts)})" if facts else todo.title


def _passages(passages: list[dict[str, Any]]) -> list[str]:
    lines = []
    for source, group in groupby(passages, key=lambda passage: passage["path"] or "The user said"):
        lines += [f"{source}:", *(passage["text"] for passage in group)]
    return lines
