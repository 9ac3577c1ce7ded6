"""The tools `list_invitations` and `answer_invitation`."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Annotated, Literal

from pydantic import BeforeValidator

from reach_connectors.calendars.model import Occurrence, Scope
from reach_daemon.errors import Ambiguous, InvalidArguments, NotAllowed, NotFound
from reach_daemon.gateway.tools.definition import Arguments, ToolOutput
from reach_daemon.store.plans import Plan, check_size
from reach_daemon.toolbox.events.answers import ANSWER_ARGUMENTS
from reach_daemon.toolbox.events.bulk_plans import PlannedEvent, combine_event_plans
from reach_daemon.toolbox.events.formatting import ANSWERING, format_events, one_line
from reach_daemon.toolbox.events.open_invitations import open_invitations
from reach_daemon.toolbox.events.plans import EventPlanner
from reach_daemon.toolbox.events.selection import EventFinder, EventSelection
from reach_daemon.toolbox.events.write_tools import Text
from reach_daemon.toolbox.languages import vocabulary
from reach_daemon.wire.days import Invitations

ANSWERS = {word: answer for answer, word in ANSWER_ARGUMENTS.items()}


def _answer_word(given: object) -> object:
    words = (word for pattern, word in vocabulary.ANSWERS.items() if pattern.fullmatch(str(given).strip()))
    return next(words, given)


class ListInvitations(Arguments):
    pass


class AnswerInvitation(Arguments):
    event: Text
    answer: Annotated[Literal["accept", "decline", "maybe"], BeforeValidator(_answer_word)]
    on: str | None = None
    scope: Scope = "this"


@dataclass(frozen=True)
class InvitationTools:
    finder: EventFinder
    planner: EventPlanner

    async def unanswered(self, _: ListInvitations) -> ToolOutput:
        found = await open_invitations(self.finder.calendars, self.finder.clock.now())
        count = len(found.invitations) + found.more
        summary = f"{count or 'No'} invitation{'s wait' if count > 1 else ' waits'} for your answer."
        if found.problems:
            unread = ", ".join(dict.fromkeys(problem.source for problem in found.problems))
            summary += f" Some may be missing: {unread} could not be read in full."
        return ToolOutput(summary, found, truncated=bool(found.more))

    async def answer(self, asked: AnswerInvitation) -> Plan:
        selection, answer = await self._select(asked), ANSWERS[asked.answer]
        invited = [member for member in selection.members if _can_answer(member.occurrence)]
        if not invited:
            raise NotAllowed(_why_not(selection.members[0].occurrence))
        check_size(len(invited))
        parts, unchanged = [], []
        for member in invited:
            try:
                parts.append(PlannedEvent(member, await self.planner.answer(member, answer)))
            except InvalidArguments:
                unchanged.append(member.occurrence)
                if len(unchanged) == len(invited):
                    raise
        others = [member.occurrence for member in selection.members if member not in invited]
        left_out = {"not an invitation to you": others, "already answered so": unchanged}
        warnings = [f"Left out, as {why}: {format_events(events)}." for why, events in left_out.items() if events]
        verb = f"{ANSWERING[answer]} {{}}"
        plan = await combine_event_plans(self.finder.calendars, verb, parts, {"answer": asked.answer})
        return plan.model_copy(update={"warnings": [*map(one_line, [*selection.warnings, *warnings]), *plan.warnings]})

    async def _select(self, asked: AnswerInvitation) -> EventSelection:
        """Select among all events, and then among invitations if that is unclear.

        Words such as "Ana's invitation" first mean those that are not answered yet.
        """
        periods, text = self.finder.periods(asked.on), asked.event
        scope = asked.scope if "scope" in asked.model_fields_set else None
        for pattern, plain in vocabulary.INVITATION.items():
            text = pattern.sub(plain, text)
        titles = {title.casefold() for title in await self.finder.calendars.titles()}
        if text != asked.event and asked.event.casefold() not in titles:
            with suppress(NotFound):
                unanswered = replace(self.finder, among=lambda each: each.response == "needs-action")
                return await unanswered.select(text, periods, scope)
            with suppress(NotFound):
                return await replace(self.finder, among=_can_answer).select(text, periods, scope)
        try:
            return await self.finder.select(asked.event, periods, scope)
        except Ambiguous:
            with suppress(NotFound):
                return await replace(self.finder, among=_can_answer).select(asked.event, periods, scope)
            raise


def format_invitations(summary: str, data: dict[str, object]) -> str:
    """Format the result of `list_invitations` for a person."""
    return "\n".join([summary, *(f"- {each.text}" for each in Invitations.model_validate(data).invitations)])


def _can_answer(event: Occurrence) -> bool:
    return event.response is not None and not event.own


def _why_not(event: Occurrence) -> str:
    if event.own:
        return f'"{event.title}" is your own event, not an invitation. You can move or cancel it.'
    return f'"{event.title}" does not list you. If it has another address of yours, add that to [me] emails.'
