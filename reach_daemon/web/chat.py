"""The Chat page: a conversation with its proposals in place. Its script streams an answer from `/v1/ask`."""

from contextlib import suppress

from markupsafe import Markup
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from reach_daemon.api.principals import Right
from reach_daemon.app import App
from reach_daemon.errors import NotFound
from reach_daemon.web.cards import Cards, returning_to
from reach_daemon.web.pages import Frame, PageRoute, form_of, go_back, page

MESSAGES = 40
RECENT = 15


def routes(app: App) -> list[PageRoute]:
    async def start(request: Request) -> Response:
        frame = await Frame.open(app, request)
        recent = (await app.chat.conversations.listed())[:RECENT]
        return await frame.render(
            "chat.html", "/chat", conversation=None, recent=recent, running=None, model=app.model.name
        )

    async def show(request: Request, id: str) -> Response:
        frame, cards = await Frame.open(app, request), Cards(app, request)
        conversation, whole = await app.chat.conversations.transcript(id), "all" in request.query_params
        here = f"/chat/{conversation.id}" + ("?all=1" if whole else "")
        messages = conversation.messages if whole else conversation.messages[-MESSAGES:]
        placed: dict[int, list[Markup]] = {}
        seen: set[str] = set()
        for message in messages:
            if message.result and message.result.proposal_id:
                with suppress(NotFound):
                    chain = [each for each in await cards.chain(message.result.proposal_id) if each.id not in seen]
                    placed[message.id] = [returning_to(here, await cards.render(each)) for each in chain]
                    seen |= {each.id for each in chain}
        running = next(
            (run for run in await app.runs.with_status("running") if run.conversation == conversation.id), None
        )
        return await frame.render(
            "chat.html", here, conversation=conversation, messages=messages, cards=placed, running=running
        )

    async def ask(request: Request) -> Response:
        """Answer in one piece, for a browser that runs no script."""
        form = await form_of(request)
        answer = await app.chat.ask(form.get("text", ""), form.get("conversation") or None)
        return RedirectResponse(f"/chat/{answer.conversation}", 303)

    async def stop(request: Request, run: str) -> Response:
        await app.chat.cancel(run)
        return go_back(await form_of(request), "/chat")

    return [
        page("GET", "/chat", Right.READ, start),
        page("GET", "/chat/{id}", Right.READ, show),
        page("POST", "/chat", Right.CHAT, ask),
        page("POST", "/chat/stop/{run}", Right.CHAT, stop),
    ]
