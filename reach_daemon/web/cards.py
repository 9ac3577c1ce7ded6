"""Renders a proposal as a card, with the days that it changes and the decisions that a device may take on it."""

from datetime import date, timedelta

from markupsafe import Markup
from starlette.requests import Request

from reach_connectors.calendars.account import accepting_fresh_copies
from reach_daemon.api.principals import principal_of
from reach_daemon.app import App
from reach_daemon.sources.availability import conflicts, instant, to_event
from reach_daemon.web import timeline
from reach_daemon.web.pages import TEMPLATES
from reach_daemon.web.sessions import csrf_token
from reach_daemon.wire.calls import Proposal
from reach_daemon.wire.days import Agenda, Conflict
from reach_daemon.wording import proposals as wording
from reach_daemon.wording.text import day_of

BUTTONS = {"approve": "Approve", "reject": "Reject", "done": "Done", "not_done": "Not done", "undo": "Undo"}
BACK = Markup('<input type="hidden" name="back" value="">')
"""Stands in each form of a card until the page's own address is known."""
LONGEST_CHAIN = 50


class Cards:
    """Renders the cards of one page. Each day is read once."""

    def __init__(self, app: App, request: Request) -> None:
        self._app = app
        self._device = principal_of(request).name
        self._csrf = csrf_token(request)
        self._agendas: dict[date, Agenda] = {}

    async def chain(self, proposal_id: str) -> list[Proposal]:
        """Return a proposal and the one that now stands in its place, if any. An edit made here hides the old one."""
        chain = [await self._app.inbox.get(proposal_id)]
        while (successor := chain[-1].replaced_by) and len(chain) < LONGEST_CHAIN:
            chain.append(await self._app.inbox.get(successor))
        *earlier, current = chain
        news = [each for each in earlier if (each.status, each.decided_by) != ("superseded", self._device)]
        return [*news[-1:], current]

    async def agenda(self, day: date) -> Agenda:
        if day not in self._agendas:
            zone = self._app.state.clock.zone
            with accepting_fresh_copies():
                span = await self._app.sources.calendars.between(instant(day, zone), instant(day + timedelta(1), zone))
            events, clashes = list(map(to_event, span.occurrences)), conflicts(span.occurrences)
            self._agendas[day] = Agenda(events=events, conflicts=clashes, problems=span.problems)
        return self._agendas[day]

    async def conflict(self, proposal: Proposal) -> Conflict | None:
        """Return the conflict that a proposal would resolve, if any."""
        if not (event := proposal.event_before):
            return None
        return wording.resolved_conflict(proposal, (await self.agenda(day_of(event.start))).conflicts)

    async def render(self, proposal: Proposal, *, alone: bool = False, folded: bool = False) -> Markup:
        """A card that is `alone` shows a decided change too. A `folded` one only links to its page."""
        after = []
        for day in [] if folded else wording.affected_days(proposal):
            agenda = await self.agenda(day)
            rows = timeline.event_rows(*wording.day_after(proposal, day, agenda.events))
            after.append((day, rows, agenda.problems[:1]))
        decisions = wording.open_decisions(proposal) & (
            {"reject", "respond"} if proposal.socket_only else {*BUTTONS, "respond", "edit"}
        )
        says_more = proposal.status != "applied" and not (proposal.replaced_by or proposal.socket_only)
        html = TEMPLATES.get_template("card.html").render(
            proposal=proposal,
            alone=alone,
            folded=folded,
            decisions=decisions,
            buttons=BUTTONS | ({"reject": "Dismiss"} if proposal.unnoticed else {}),
            next_step=wording.next_step(proposal, BUTTONS) if says_more else "",
            own=proposal.caller == self._device,
            elsewhere=self._elsewhere(proposal),
            days_after=after,
            plan_days=timeline.plan_days(proposal.schedule) if proposal.schedule else [],
            has_times="edit" in decisions and bool(has_other_times(proposal) or await self.conflict(proposal)),
            now=self._app.state.clock.now(),
            csrf=self._csrf,
            back=BACK,
        )
        return Markup(html)

    def _elsewhere(self, proposal: Proposal) -> str:
        """Say where a proposal was decided, unless it was on this device."""
        by = proposal.decided_by
        if not by or by == self._device:
            return ""
        if by == "owner":
            return "Decided elsewhere, on Reach's own machine."
        kind, _, name = by.partition(":")
        return f"Decided elsewhere, on “{name}”." if kind == "device" else f"Decided by standing {by}."


def has_other_times(proposal: Proposal) -> bool:
    """Whether a proposal adds or moves one event, so that another time can be chosen for it."""
    return proposal.tool in ("add_event", "move_event") and proposal.event_after is not None


def returning_to(here: str, card: Markup) -> Markup:
    """Make a card's forms come back to a page."""
    return card.replace(BACK, Markup('<input type="hidden" name="back" value="{}">').format(here))
