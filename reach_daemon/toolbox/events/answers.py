"""Works out which part of an invitation's series an answer is for."""

from datetime import datetime

from reach_connectors.calendars.model import Answer, Occurrence
from reach_daemon.errors import Ambiguous, InvalidArguments
from reach_daemon.sources.availability import instant
from reach_daemon.sources.calendars import Calendars
from reach_daemon.toolbox.events.search import AHEAD
from reach_daemon.toolbox.events.selection import SCOPES, SelectedEvent
from reach_daemon.wire.days import ANSWER_WORDS

ANSWER_ARGUMENTS: dict[Answer, str] = {"accepted": "accept", "declined": "decline", "tentative": "maybe"}


async def answer_target(
    calendars: Calendars, member: SelectedEvent, answer: Answer, now: datetime
) -> tuple[SelectedEvent, list[Occurrence]]:
    """Return what to answer, and the occurrences of its series that are still to come.

    An answer can name one occurrence or all (RFC 5546), so "following" must mean all that are left. Raises
    `InvalidArguments` if the answer changes nothing.
    """
    event, coming = member.occurrence, []
    if event.series:
        span = await calendars.between(now, max(now, instant(event.start, now.tzinfo)) + AHEAD)
        coming = [each for each in span.occurrences if each.series == event.series]
    if member.scope == "following" and coming and coming[0].id != event.id:
        choices = [SCOPES["this"], SCOPES["all"]]
        question = f'An answer cannot start in the middle of "{event.title}". Is it for {choices[0]}, or {choices[1]}?'
        raise Ambiguous(question, {"candidates": [{"label": choice} for choice in choices]})
    meant = [event] if member.scope == "this" else coming or [event]
    if not (changing := [each for each in meant if each.response != answer]):
        raise InvalidArguments(f'Your answer to "{event.title}" is already "{ANSWER_WORDS[answer]}".')
    if member.scope == "this":
        return member, coming
    return SelectedEvent(next((each for each in changing if not each.declined), changing[0]), "all"), coming
