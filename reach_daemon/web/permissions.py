"""The Permissions page: profiles against tools. What is changed there is proposed, and approved on the socket."""

import re
from dataclasses import dataclass
from typing import Any

from starlette.datastructures import FormData
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from reach_daemon.api.principals import Right, principal_of
from reach_daemon.app import App
from reach_daemon.config.profiles import Profile
from reach_daemon.errors import InvalidArguments
from reach_daemon.gateway.tools.definition import Caller
from reach_daemon.gateway.tools.permissions import matching
from reach_daemon.toolbox.profiles import change_profile
from reach_daemon.web.pages import Frame, PageRoute, form_of, page, proposal_id
from reach_daemon.wire.traits import PERIODS

MOST_FIELDS = 20_000


@dataclass(frozen=True)
class Cell:
    allowed: bool
    locked_by: str | None
    """The forbidding pattern that a tick could not lift."""

    @classmethod
    def of(cls, profile: Profile, tool: str) -> "Cell":
        allowed = bool(matching(tool, profile.tools) and not matching(tool, profile.forbidden))
        return cls(allowed, matching(tool, [each for each in profile.forbidden if each != tool]))


def routes(app: App) -> list[PageRoute]:
    async def grid(request: Request) -> Response:
        frame, profiles = await Frame.open(app, request), app.settings.profiles
        tools = sorted(app.gateway.tools(Caller()), key=lambda tool: tool.name)
        cells = {(each.name, tool.name): Cell.of(each, tool.name) for each in profiles for tool in tools}
        pending = [each for each in await app.inbox.listed() if each.tool == change_profile.NAME]
        return await frame.render(
            "permissions.html",
            "",
            profiles=profiles,
            reads=[tool for tool in tools if tool.level == "read"],
            writes=[tool for tool in tools if tool.level != "read"],
            cells=cells,
            limits={each.name: _limits(each) for each in profiles},
            periods=PERIODS,
            pending=pending,
        )

    async def propose(request: Request, changes: list[dict[str, Any]]) -> Response:
        """Propose each change. If one cannot be planned, the others are taken back."""
        made: list[str] = []
        try:
            for change in changes:
                result = await app.gateway.call(change_profile.NAME, change, principal_of(request).caller())
                made.append(proposal_id(result))
        except Exception:
            for each in made:
                await app.gateway.withdraw(each)
            raise
        return RedirectResponse(f"/inbox?shown={','.join(made)}" if made[1:] else f"/inbox/{made[0]}", 303)

    async def change(request: Request) -> Response:
        form = await request.form(max_files=0, max_fields=MOST_FIELDS)
        changes = {name: _changes(form, name) for name in map(str, form.getlist("profile"))}
        if not any(changes.values()):
            raise InvalidArguments("Nothing has been changed.")
        return await propose(request, [{"name": name, **each} for name, each in changes.items() if each])

    async def add(request: Request) -> Response:
        return await propose(request, [{"name": (await form_of(request)).get("name", ""), "new": True}])

    return [
        page("GET", "/permissions", Right.READ, grid),
        page("POST", "/permissions", Right.CALL, change),
        page("POST", "/permissions/new", Right.CALL, add),
    ]


def _limits(profile: Profile) -> dict[str, str]:
    """Return the text of a profile's fields."""
    calls, _, period = (profile.rate or "/minute").replace(" ", "").partition("/")
    return {
        "scopes": "\n".join(profile.scopes),
        "networks": "\n".join(map(str, profile.networks)),
        "calls": calls,
        "period": period,
        "rates": "\n".join(f"{tool} {rate}" for tool, rate in profile.rates.items()),
    }


def _changes(form: FormData, name: str) -> dict[str, Any]:
    """Compare a profile's fields with what the page showed, so that an old page undoes nobody else's change."""

    def read(prefix: str) -> dict[str, Any]:
        def lines(key: str) -> list[str]:
            typed = str(form.get(f"{prefix}.{key}", "")).splitlines()
            return list(dict.fromkeys(filter(None, map(str.strip, typed))))

        return {
            "scopes": lines("scopes"),
            "networks": [each for line in lines("networks") for each in re.split(r"[\s,]+", line) if each],
            "rate": "".join(f"{calls}/{form.get(f'{prefix}.period')}" for calls in lines("calls")),
            "rates": dict(map(_tool_rate, lines("rates"))),
        }

    now, was = read(name), read(f"{name}.was")
    ticked, shown = set(map(str, form.getlist(f"{name}.tools"))), set(str(form.get(f"{name}.was.tools", "")).split())
    tools = {"allow": sorted(ticked - shown), "deny": sorted(shown - ticked)}
    return {key: names for key, names in tools.items() if names} | {
        key: now[key] for key in now if now[key] != was[key]
    }


def _tool_rate(line: str) -> tuple[str, str]:
    if not (found := re.fullmatch(r"([^\s:=]+)[\s:=]+(\S.*)", line)):
        raise InvalidArguments(f'"{line}" should be a tool and its limit, like "agenda 10/minute".')
    return found[1], found[2]
