"""The page behind a pairing link. Opening it changes nothing, so a link preview does not spend it; its button does."""

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from reach_daemon.api.principals import Right
from reach_daemon.app import App
from reach_daemon.errors import Unauthenticated
from reach_daemon.store.tokens import SPENT
from reach_daemon.web.pages import PageRoute, page, render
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

    return [page("GET", "/pair/{code}", Right.PUBLIC, offer), page("POST", "/pair/{code}", Right.PUBLIC, pair)]


def _spent(request: Request) -> Response:
    return render(request, "not_paired.html", 401, message=SPENT)
