"""What the person is told. Code states what was found and done; the model's words are added only where they hold."""

from reach_daemon.agent import evidence, rendering
from reach_daemon.agent.turn import Ending, Turn, data_of, error_of, has_read, has_written
from reach_daemon.agent.words import numbers, shared
from reach_daemon.models import tokens
from reach_daemon.store.conversations import Entry
from reach_daemon.wire.calls import Proposal
from reach_daemon.wire.chat import Citation

SHOWN_LINES = 60
SHOWN_TOKENS = 3000
NOTHING_CHANGED = "Nothing was changed."
NOT_UNDERSTOOD = "I could not work out what to do, and nothing was changed. Try other words, or one thing at a time."


def decided(proposal: Proposal) -> str:
    if proposal.status == "applied":
        return f"Done: {proposal.summary}"
    if proposal.status == "rejected":
        return f"Rejected, so not done: {proposal.summary}"
    return f"Not done ({proposal.status}): {proposal.summary} {proposal.note}".strip()


def ending(turn: Turn, prose: str, gave_up: str = "") -> Ending:
    """`prose` is the model's last word, if any, and `gave_up` why the turn stopped short."""
    calls = turn.calls
    if not calls:
        return Ending(prose, seen=prose) if prose else Ending(gave_up or NOT_UNDERSTOOD, failed=True)
    writes, errors = [entry for entry in calls if has_written(entry)], _standing_errors(calls)
    prose = "" if errors or writes or gave_up else prose
    found, citations = _findings(turn, prose) if turn.request.asks or not writes else ([], [])
    lines = [*found, *map(_change, writes), *dict.fromkeys(entry.text for entry in errors), gave_up]
    questions_only = {error_of(entry) for entry in errors} == {"ambiguous"}
    if not writes and not questions_only and (errors or gave_up or turn.request.orders) and not turn.request.only_asks:
        lines.append(NOTHING_CHANGED)
    text = "\n".join(filter(None, lines))
    return Ending(text, prose if prose and prose in text else "", citations, failed=bool(gave_up) and not writes)


def _standing_errors(calls: list[Entry]) -> list[Entry]:
    """The failures that no later call made good."""
    return [
        failed
        for index, failed in enumerate(calls)
        if error_of(failed) and not any(_makes_good(later, failed) for later in calls[index + 1 :])
    ]


def _makes_good(later: Entry, failed: Entry) -> bool:
    slip = error_of(failed) == "unknown_tool" or "tools" in data_of(failed) or not failed.asked
    first, second = (" ".join(map(str, entry.asked.values())) for entry in (failed, later))
    return not error_of(later) and (slip or (later.tool == failed.tool and bool(shared(first, second))))


def _findings(turn: Turn, prose: str) -> tuple[list[str], list[Citation]]:
    reads = [entry for entry in turn.calls if has_read(entry)]
    passages = [passage for entry in reads for passage in _passages(entry)]
    lists = [_listed(entry) for entry in reads if entry.tool in rendering.LISTS]
    others = [
        entry for entry in reads if entry.tool not in (*rendering.LISTS, "search_notes", "read_note", "read_more")
    ]
    if passages and not (others and prose):
        other_words = " ".join(data_of(entry).get("other_words", "") for entry in reads if entry.tool == "search_notes")
        text, citations = evidence.answer_from(passages, turn.request.head, prose, other_words)
        return [*lists, text], citations
    if not lists and not others:
        caveats = [entry.text for entry in reads if data_of(entry).get("problems") or "reach.toml" in entry.text]
        return [evidence.NOT_IN_NOTES, *caveats] if reads else [], []
    known = f"{turn.text} {turn.material} {turn.last_result}"
    true = prose if numbers(prose) <= numbers(known) and not evidence.claims_action(prose) else ""
    return [true, *lists, *([] if true else map(_listed, others))], []


def _passages(entry: Entry) -> list[dict[str, object]]:
    data = data_of(entry)
    if entry.tool == "read_note":
        lines = enumerate(data["text"].split("\n"), data["line"])
        return [{"path": data["path"], "line": number, "text": text} for number, text in lines if text.strip()]
    return list(data.get("passages", [])) if entry.tool == "search_notes" else []


def _listed(entry: Entry) -> str:
    lines = rendering.body(entry.tool or "", data_of(entry)).splitlines()
    more = [f"… and {len(lines) - SHOWN_LINES} more lines."] * (len(lines) > SHOWN_LINES)
    return "\n".join([entry.text, tokens.clip("\n".join(lines[:SHOWN_LINES]), SHOWN_TOKENS), *more]).strip()


def _change(entry: Entry) -> str:
    returned = rendering.returned(data_of(entry))
    return " ".join([entry.text.rstrip(".") + ".", *data_of(entry).get("warnings", []), returned]).strip()
