"""Plans `change_profile`: an edit of one profile in reach.toml, which only the owner can approve."""

import asyncio
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from reach_connectors.errors import Stale
from reach_connectors.text_patches import TextFileSource
from reach_daemon.config.loading import parse_settings
from reach_daemon.config.profiles import Profile
from reach_daemon.config.values import RESERVED_JOB_NAMES
from reach_daemon.errors import InvalidArguments, NotFound, ReachError, SettingsError
from reach_daemon.gateway.tools.definition import Arguments, WriteTool
from reach_daemon.gateway.tools.permissions import matching
from reach_daemon.store.plans import Plan
from reach_daemon.toolbox.profiles.toml_edits import HEADING, table_spans, with_values
from reach_daemon.wire.calls import ToolInfo

NAME, SOURCE = "change_profile", "settings"
Names = Annotated[list[Annotated[str, Field(min_length=1, max_length=200)]], Field(max_length=2000)]


class ChangeProfile(Arguments):
    """What is left out stays as it is. An empty value removes its key."""

    name: str = Field(max_length=200)
    new: bool = False
    allow: Names = []
    deny: Names = []
    scopes: Names | None = None
    networks: Names | None = None
    rate: str | None = Field(default=None, max_length=200)
    rates: dict[str, str] | None = Field(default=None, max_length=2000)


@dataclass(frozen=True)
class ProfileEditor:
    path: Path
    tools: Callable[[], list[ToolInfo]]

    def tool(self) -> WriteTool[ChangeProfile]:
        about = "Change what a profile may do."
        return WriteTool(NAME, about, ChangeProfile, self.plan, "sensitive", self._recheck, person_only=True)

    def writable(self, source: str = SOURCE) -> TextFileSource:
        return TextFileSource(SOURCE, self.path.parent, only=self.path.name)

    async def plan(self, asked: ChangeProfile) -> Plan:
        return await asyncio.to_thread(self._plan, asked, {tool.name: tool for tool in self.tools()})

    async def _recheck(self, plan: Plan) -> None:
        """A patch can still apply to a file that it would now break, as when its new name has been taken."""
        try:
            fresh = await self.plan(ChangeProfile(**plan.pinned))
        except ReachError as error:
            raise Stale(str(error)) from None
        if (fresh.before, fresh.after) != (plan.before, plan.after):
            raise Stale(f"The profile has been changed in {self.path.name}.")

    def _plan(self, asked: ChangeProfile, tools: dict[str, ToolInfo]) -> Plan:
        if unknown := [name for name in asked.allow + asked.deny if name not in tools]:
            raise NotFound(f'There is no tool called "{unknown[0]}".')
        files = self.writable()
        file = files.open(self.path.name, expected=True)
        lines = file.text.lines
        written, spans = self._read(lines).get("profiles", []), table_spans(lines)
        if len(spans) != len(written):
            raise InvalidArguments(f"Reach can change profiles only if each has a {HEADING} heading of its own.")
        index = next((at for at, each in enumerate(written) if each["name"] == asked.name), len(written))
        if asked.new != (index == len(written)):
            raise InvalidArguments(f'There is {"already a" if asked.new else "no"} profile called "{asked.name}".')
        old, span = ({}, range(len(lines), len(lines))) if asked.new else (written[index], spans[index])
        changes = {
            key: value or None for key, value in _values(asked, old).items() if value != old.get(key, type(value)())
        }
        if not (changes or asked.new):
            raise InvalidArguments(f"That changes nothing for {asked.name}.")
        new = {key: value for key, value in (old | changes | {"name": asked.name}).items() if value is not None}
        profile = self._validated(new)
        before = lines[span.start : span.stop]
        after = with_values(before or [HEADING], ({"name": asked.name} if asked.new else {}) | changes)
        added = [""] * (asked.new and bool(lines) and bool(lines[-1].strip())) + after
        edited = self._read([*lines[: span.start], *added, *lines[span.stop :]])
        if _unordered(edited["profiles"][index]) != _unordered(new):
            raise InvalidArguments(f"Reach cannot edit {asked.name} as it is written. Change {self.path.name} by hand.")
        return Plan(
            summary=_summary(asked, changes),
            before="\n".join(before) or None,
            after="\n".join(after),
            patches=[files.splice(file, span.start, len(span), added)],
            target=self.path.name,
            pinned=asked.model_dump(exclude_defaults=True),
            warnings=list(_warnings(asked, old, profile, tools)),
            socket_only=True,
        )

    def _read(self, lines: list[str]) -> dict[str, Any]:
        try:
            values = tomllib.loads("\n".join(lines))
            parse_settings(values, self.path)
        except (tomllib.TOMLDecodeError, SettingsError):
            raise InvalidArguments(f"{self.path.name} has a fault. `reach doctor` says what to fix first.") from None
        return values

    def _validated(self, table: dict[str, Any]) -> Profile:
        try:
            return parse_settings({"profiles": [table]}, self.path).profiles[0]
        except SettingsError as error:
            faults = [line.strip().removeprefix("profiles[1]").lstrip(".: ") for line in str(error).splitlines()[1:]]
            raise InvalidArguments(f"In {table['name']}, {'; '.join(faults)}.") from None


def _values(asked: ChangeProfile, old: dict[str, Any]) -> dict[str, Any]:
    """Return the keys as they should be. Patterns stay, so a tool that one of them allows is denied by name."""
    tools = [each for each in old.get("tools", []) if each not in asked.deny]
    forbidden = [each for each in old.get("forbidden", []) if each not in asked.allow]
    for name in asked.allow:
        if pattern := matching(name, forbidden):
            raise InvalidArguments(f'"{pattern}" forbids {name} to {asked.name}. Change that pattern by hand.')
        tools += [] if matching(name, tools) else [name]
    forbidden += [name for name in asked.deny if matching(name, tools) and not matching(name, forbidden)]
    given = asked.model_dump(include={"scopes", "networks", "rate", "rates"}, exclude_none=True)
    return {"tools": tools, "forbidden": forbidden} | given


def _unordered(table: dict[str, Any]) -> dict[str, Any]:
    return {key: set(value) if isinstance(value, list) else value for key, value in table.items()}


def _summary(asked: ChangeProfile, changes: dict[str, Any]) -> str:
    def listed(names: list[str]) -> str:
        return ", ".join(names) if len(names) <= 3 else f"{len(names)} tools"

    parts = [f"{verb} {listed(names)}" for verb, names in (("allow", asked.allow), ("deny", asked.deny)) if names]
    if others := [key for key in changes if key not in ("tools", "forbidden")]:
        parts.append(f"set its {', '.join(others)}")
    return f'{"Add" if asked.new else "Change"} the profile "{asked.name}"' + (f": {'; '.join(parts)}" if parts else "")


def _warnings(asked: ChangeProfile, old: dict[str, Any], new: Profile, tools: dict[str, ToolInfo]) -> Iterator[str]:
    if asked.new and new.name in RESERVED_JOB_NAMES:
        yield f"A profile with this name also limits Reach's own {new.name}."
    if reads := [name for name in asked.allow if tools[name].level == "read"]:
        yield f"{new.name} could then use {', '.join(reads)} without asking you."
    if old.get("networks") and not new.networks:
        yield f"The tokens of {new.name} would be accepted from any address."
    if old.get("rate") and not new.rate:
        yield f"{new.name} would have no overall rate limit."
