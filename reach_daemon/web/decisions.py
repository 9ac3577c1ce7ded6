"""The forms of a card, each of which takes a decision, and the page for choosing another time."""

from datetime import datetime, timedelta

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from reach_daemon.api.principals import Right, principal_of
from reach_daemon.app import App
from reach_daemon.errors import InvalidArguments, NotAllowed
from reach_daemon.sources.availability import SEARCH_DAYS, nearest_slots
from reach_daemon.toolbox.events.formatting import absolute_when
from reach_daemon.web.cards import Cards, has_other_times
from reach_daemon.web.pages import LOCAL_ADDRESS, Frame, PageRoute, form_of, go_back, page, proposal_id
from reach_daemon.wire.calls import Proposal
from reach_daemon.wire.days import Event
from reach_daemon.wording import proposals as wording
from reach_daemon.wording.text import format_day, format_hours

SLOTS = 4


def routes(app: App) -> list[PageRoute]:
    inbox = app.inbox

    async def take(proposal: Proposal, form: dict[str, str], by: str) -> Proposal:
        decision, _, detail = form.get("decision", "").partition(" ")
        match decision:
            case "approve":
                return await inbox.approve(proposal.id, by)
            case "reject":
                return await inbox.reject(proposal.id, by)
            case "undo":
                return await inbox.undo(proposal.id, by)
            case "done" | "not_done":
                return await inbox.settle(proposal.id, done=decision == "done", by=by)
            case "respond":
                return await inbox.respond(proposal.id, form.get("text", ""), by)
            case "drop" | "pin":
                return await inbox.edit(proposal.id, wording.adjustment(proposal, detail, decision), by)
            case "alternative" if detail in map(str, range(len(proposal.alternatives))):
                return await inbox.edit(proposal.id, proposal.alternatives[int(detail)].arguments, by)
            case "time" if form.get("when", "").strip():
                changes = {"event": detail, "scope": None} if detail else {}
                return await inbox.edit(proposal.id, {**changes, "when": form["when"]}, by)
        raise InvalidArguments("The form does not say what to do.")

    async def decide(request: Request, id: str) -> Response:
        form, proposal, by = await form_of(request), await inbox.get(id), principal_of(request).name
        decision, _, event = form.get("decision", "").partition(" ")
        if decision == "time" and proposal.status == "pending" and not has_other_times(proposal):
            # The conflict is ended by a move, in place of the cancellation or the decline.
            move = {"event": event, "when": form.get("when", "")}
            made = proposal_id(await app.gateway.call("move_event", move, principal_of(request).caller()))
            await inbox.reject(proposal.id, by)
            return RedirectResponse(f"/inbox/{made}", 303)
        try:
            await take(proposal, form, by)
        except NotAllowed:
            now = await inbox.get(id)
            if now.status == form.get("status", now.status):
                raise  # otherwise the card was out of date, and now says what happened
        return go_back(form, f"/inbox/{proposal.id}")

    async def times(request: Request, id: str) -> Response:
        frame, proposal = await Frame.open(app, request), await inbox.get(id)
        choices = {}
        if has_other_times(proposal) and (event := proposal.event_after):
            choices[""] = (event, await _free_times(app, event, proposal.event_before or event))
        moving = proposal.event_before.id if choices and proposal.event_before else None
        conflict = await Cards(app, request).conflict(proposal)
        for other in conflict.events if conflict else ():
            if other.id != moving and other.writable and other.own:
                choices[other.id] = (other, await _free_times(app, other, other))
        if not choices or "edit" not in wording.open_decisions(proposal):
            return RedirectResponse(f"/inbox/{proposal.id}", 303)
        back = request.query_params.get("back", "")
        back = back if LOCAL_ADDRESS.fullmatch(back) else f"/inbox/{proposal.id}"
        return await frame.render("times.html", "", proposal=proposal, choices=choices, back=back)

    return [page("POST", "/inbox/{id}", Right.DECIDE, decide), page("GET", "/inbox/{id}/times", Right.READ, times)]


async def _free_times(app: App, wanted: Event, current: Event) -> dict[str, str] | None:
    """Return the free times nearest to an event, as `when` arguments by label, or None if they cannot be known."""
    start, end = wanted.start, wanted.end
    if not (isinstance(start, datetime) and isinstance(end, datetime)):
        return None
    reach = timedelta(days=SEARCH_DAYS + 1)
    span = await app.sources.calendars.between(start - reach, end + reach)
    if not span.busy_known:
        return None
    others = [each for each in span.occurrences if each.id != current.id]
    slots = nearest_slots(others, start, end, app.settings.me, app.state.clock.now(), SLOTS + 2)
    offered = [slot for slot in slots if slot.start not in (start, current.start)][:SLOTS]
    return {
        f"{format_day(slot.start)} {format_hours(slot.start, slot.end)}": absolute_when(slot.start, slot.end)
        for slot in sorted(offered, key=lambda slot: slot.start)
    }
