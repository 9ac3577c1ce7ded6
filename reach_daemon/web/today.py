"""The Today page: the timeline, the todos and the capture line, and the forms that propose something from it."""

from datetime import timedelta
from typing import Any
from urllib.parse import urlencode

from starlette.requests import Request
from starlette.responses import Response

from reach_connectors.calendars.account import accepting_fresh_copies
from reach_daemon.api.principals import Right, principal_of
from reach_daemon.app import App
from reach_daemon.toolbox.capture.service import Capture
from reach_daemon.web.cards import Cards, returning_to
from reach_daemon.web.pages import Frame, PageRoute, form_of, go_back, page, proposal_id
from reach_daemon.web.timeline import briefing_rows
from reach_daemon.wire.capture import CaptureLine

DAY = timedelta(days=1)


def routes(app: App) -> list[PageRoute]:
    clock = app.state.clock
    capture = Capture(app.sources, app.gateway, clock, app.routines.reminders.morning)

    async def today(request: Request) -> Response:
        """`date` names another day, and `proposal` a card to show over it."""
        frame, cards, query = await Frame.open(app, request), Cards(app, request), request.query_params
        day = app.briefings.day(query.get("date") or "today")
        with accepting_fresh_copies():
            briefing = await app.briefings.read(day)
        chain = await cards.chain(query["proposal"]) if query.get("proposal") else []
        dated = {"date": str(day)} if query.get("date") else {}
        here = _address(dated | ({"proposal": chain[0].id} if chain else {}))
        return await frame.render(
            "today.html",
            here,
            briefing=briefing,
            rows=briefing_rows(briefing, clock.now()),
            neighbours=(day - DAY, day + DAY),
            cards=[returning_to(here, await cards.render(each)) for each in chain],
            closed=_address(dated),
        )

    async def propose(request: Request, tool: str, **arguments: Any) -> str:
        return proposal_id(await app.gateway.call(tool, arguments, principal_of(request).caller()))

    async def add(request: Request) -> Response:
        form = await form_of(request)
        result = await capture.propose(CaptureLine(text=form.get("text", "")), principal_of(request).caller())
        return go_back(form, "/", proposal=proposal_id(result))

    async def tick(request: Request) -> Response:
        """The tick is the person's decision, unless the plan has something to warn of or cannot be undone."""
        form = await form_of(request)
        if "owed" in form:
            made = await propose(request, "close_waiting", item=form["owed"])
        else:
            made = await propose(request, "complete_todo", todo=form.get("todo", ""))
        proposal = await app.inbox.get(made)
        if proposal.status == "pending" and proposal.level == "write" and proposal.undoable and not proposal.warnings:
            await app.inbox.approve(proposal.id, principal_of(request).name)
        return go_back(form, "/", proposal=proposal.id)

    async def answer(request: Request) -> Response:
        form = await form_of(request)
        made = await propose(request, "answer_invitation", event=form.get("event", ""), answer=form.get("answer", ""))
        return go_back(form, "/", proposal=made)

    async def plan(request: Request) -> Response:
        form = await form_of(request)
        return go_back(form, "/", proposal=await propose(request, "plan_day", when=form.get("date")))

    return [
        page("GET", "/", Right.READ, today),
        page("POST", "/capture", Right.CALL, add),
        page("POST", "/tick", Right.DECIDE, tick),
        page("POST", "/answer", Right.CALL, answer),
        page("POST", "/plan", Right.CALL, plan),
    ]


def _address(query: dict[str, str]) -> str:
    return f"/?{urlencode(query)}".removesuffix("?")
