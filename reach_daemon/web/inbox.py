"""The pages of the inbox: what waits, what was decided, and one proposal alone."""

from contextlib import suppress
from urllib.parse import urlencode

from markupsafe import Markup
from starlette.requests import Request
from starlette.responses import Response

from reach_daemon.api.principals import Right
from reach_daemon.app import App
from reach_daemon.errors import NotFound
from reach_daemon.web.cards import Cards, returning_to
from reach_daemon.web.pages import Frame, PageRoute, page
from reach_daemon.wire.calls import Proposal

PAGE_BYTES = 22_000
"""The room for cards, so that a page with its styles and script stays under 60 kB however much waits."""
CARD_BYTES = 14_000
MOST_CARDS = 12
MOST_SHOWN = 60
HISTORY = 30


def routes(app: App) -> list[PageRoute]:
    async def waiting(request: Request) -> Response:
        """`shown` names the cards that are on the screen. They keep their places, even once they are decided."""
        frame, cards, query = await Frame.open(app, request), Cards(app, request), request.query_params
        listed = await app.inbox.listed()
        shown: dict[str, Proposal] = {}
        for each in filter(None, query.get("shown", "").split(",")[:MOST_SHOWN]):
            with suppress(NotFound):
                chain = await cards.chain(each)
                shown |= {proposal.id: proposal for proposal in chain}
        drawn = [await _card(cards, proposal) for proposal in shown.values()]
        first = await app.inbox.get(query["from"]) if query.get("from") else None
        rest = [each for each in _starting_at(listed, first) if each.id not in shown]
        room = PAGE_BYTES - sum(len(card.encode()) for card in drawn)
        while rest and len(shown) < MOST_SHOWN and sum(each.in_inbox for each in shown.values()) < MOST_CARDS:
            card = await _card(cards, rest[0])
            if (room := room - len(card.encode())) < 0 and any(each.in_inbox for each in shown.values()):
                break
            proposal = rest.pop(0)
            shown[proposal.id] = proposal
            drawn.append(card)
        state = ({"from": first.id} if first else {}) | ({"shown": ",".join(shown)} if shown else {})
        here = f"/inbox?{urlencode(state, safe=',')}".removesuffix("?")
        drawn = [returning_to(here, card) for card in drawn]
        return await frame.render("inbox.html", here, cards=drawn, rest=rest, history=False)

    async def decided(request: Request) -> Response:
        frame, cards = await Frame.open(app, request), Cards(app, request)
        recent = await app.inbox.listed(everything=True, limit=HISTORY + await app.ledger.proposals.count_in_inbox())
        closed = [each for each in reversed(recent) if not each.in_inbox][:HISTORY]
        drawn = [returning_to("/decided", await cards.render(each)) for each in closed]
        return await frame.render("inbox.html", "/decided", cards=drawn, rest=[], history=True)

    async def single(request: Request, id: str) -> Response:
        frame, cards = await Frame.open(app, request), Cards(app, request)
        await app.inbox.expire()
        chain = await cards.chain(id)
        here = f"/inbox/{chain[0].id}"
        drawn = [returning_to(here, await cards.render(each, alone=each is chain[-1])) for each in chain]
        return await frame.render("proposal.html", here, cards=drawn)

    return [
        page("GET", "/inbox", Right.READ, waiting),
        page("GET", "/decided", Right.READ, decided),
        page("GET", "/inbox/{id}", Right.READ, single),
    ]


async def _card(cards: Cards, proposal: Proposal) -> Markup:
    """A card that is too long for the list has no buttons there, so that nothing is approved unseen."""
    card = await cards.render(proposal)
    return card if len(card.encode()) <= CARD_BYTES else await cards.render(proposal, folded=True)


def _starting_at(listed: list[Proposal], first: Proposal | None) -> list[Proposal]:
    if first is None:
        return listed
    if first in listed:
        return listed[listed.index(first) :]
    return [each for each in listed if not (each.created and first.created) or each.created >= first.created]
