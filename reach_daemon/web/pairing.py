"""The page behind a pairing link. Opening it changes nothing, so a link preview does not spend it; its button does."""

import re

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from reach_daemon.api.principals import Right
from reach_daemon.app import App
from reach_daemon.errors import InvalidArguments, Unauthenticated
from reach_daemon.store.tokens import SPENT
from reach_daemon.web.pages import PageRoute, form_of, page, render
from reach_daemon.web.sessions import address_of, start_session


def routes(app: App) -> list[PageRoute]:
    async def offer(request: Request, code: str) -> Response:
        link = app.tokens.find("pairing", code)
        return render(request, "pair.html", name=link.name) if link else _spent(request)

    async def pair(request: Request, code: str) -> Response:
        try:
            _, secret = await app.tokens.finish_pairing(code, address_of(request))
        except Unauthenticated:
            return _spent(request)
        response = RedirectResponse("/", 303)
        start_session(response, app.settings.web, secret)
        return response

    return [
        page("GET", "/pair/{code}", Right.PUBLIC, offer),
        page("POST", "/pair/{code}", Right.PUBLIC, pair),
        page("POST", "/pair", Right.PUBLIC, _follow_pasted),
    ]


async def _follow_pasted(request: Request) -> Response:
    """Open a pasted link. An app on the home screen has no address bar, and may not share the browser's cookies."""
    code = re.search(r"/pair/([\w-]+)", (await form_of(request)).get("link", ""), re.ASCII)
    if not code:
        raise InvalidArguments("That is not a link from `reach pair`.")
    return RedirectResponse(f"/pair/{code[1]}", 303)


def _spent(request: Request) -> Response:
    return render(request, "not_paired.html", 401, message=SPENT)
