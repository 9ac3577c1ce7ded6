"""Enforces profiles: which tools a caller may use, for which users, and how often."""

import math
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from dataclasses import replace
from fnmatch import fnmatchcase

from reach_daemon.config.profiles import Profile
from reach_daemon.errors import NotAllowed, RateLimited
from reach_daemon.gateway.tools.definition import OWNER, Caller, Tool, is_person_only
from reach_daemon.gateway.tools.registry import schema_of
from reach_daemon.wire.traits import read_rate


class Permissions:
    """Checks callers against the profiles in the settings. A profile has only the rights that it names."""

    def __init__(self, profiles: list[Profile], now: Callable[[], float] = time.monotonic) -> None:
        self._profiles = {profile.name: profile for profile in profiles}
        self._now = now
        self._calls: defaultdict[tuple[str, str], deque[float]] = defaultdict(deque)

    def admit(self, caller: Caller) -> Caller:
        """Check a caller's profile and scope, and return it with the scope filled in if the profile has only one.

        Raises `NotAllowed` for a profile or a scope that the settings do not name.
        """
        if caller.profile and caller.profile not in self._profiles:
            raise NotAllowed(f'There is no profile called "{caller.profile}". Add it to reach.toml as [[profiles]].')
        for profile in self._chain(caller):
            scopes, inherited = profile.scopes, profile.name != (*caller.above, caller.name)[0]
            if caller.scope is None and len(scopes) == 1 and not set(scopes[0]) & set("*?[") and not inherited:
                caller = replace(caller, scope=scopes[0])
            if caller.scope is None and scopes:
                raise NotAllowed(f"{profile.name} needs a user_scope, which says whom it acts for.")
            if caller.scope is not None and (scopes or not inherited) and not _matches(caller.scope, scopes):
                raise NotAllowed(f'{profile.name} may not act for "{caller.scope}".')
        return caller

    def refusal(self, tool: Tool, caller: Caller) -> str | None:
        """Say why an admitted caller may not use a tool, or return None if it may."""
        if is_person_only(tool) and (caller.profile or caller.run or not (caller.name == OWNER or caller.principal)):
            return f"{tool.name} is not for agents."
        for profile in self._chain(caller):
            if _matches(tool.name, profile.forbidden):
                return f"{tool.name} is forbidden to {profile.name}."
            if not _matches(tool.name, profile.tools):
                return f"{profile.name} may not use {tool.name}."
        if caller.tools is not None and tool.name not in caller.tools:
            return f"{caller.name} may not use {tool.name}."
        if caller.principal and not caller.profile and (tool.traits or tool.revision):
            return f"{caller.principal} may call only the built-in tools."
        if None in self.bound_arguments(tool, caller).values():
            return f"{tool.name} acts for a user_scope, and {caller.name} has none."
        return None

    def bound_arguments(self, tool: Tool, caller: Caller) -> dict[str, str | None]:
        """Return the arguments that are filled in from the caller's identity, and that it may not set itself.

        For an agent that another one called, that is the first one's identity. The owner has none unless it gives a
        scope.
        """
        if caller.name == OWNER and caller.scope is None:
            return {}
        tables = [profile.bind for profile in reversed(self._chain(caller))] + [tool.traits.bind if tool.traits else {}]
        agent = next((name for name in caller.above if name != OWNER), caller.name)
        identity = {"agent_id": agent, "user_scope": caller.scope}
        return {
            name: identity[part]
            for table in tables
            for name, part in table.items()
            if name in schema_of(tool)["properties"]
        }

    def count_call(self, tool: Tool, caller: Caller) -> None:
        """Count a call against every rate limit that covers it. At a limit, raise `RateLimited` and count nothing."""
        limits = {("", tool.name): tool.traits.rate if tool.traits else None}
        for profile in self._chain(caller):
            limits[profile.name, ""] = profile.rate
            limits |= {(profile.name, key): rate for key, rate in profile.rates.items() if fnmatchcase(tool.name, key)}
        now, counted = self._now(), {key: rate for key, rate in limits.items() if rate}
        if not counted:
            return
        wait, key = max((self._wait(key, rate, now), key) for key, rate in counted.items())
        if wait:
            whose = " with ".join(filter(None, key))
            raise RateLimited(f"The limit for {whose} is {counted[key]}. Try again in {wait} s.", {"retry_after": wait})
        for key in counted:
            self._calls[key].append(now)

    def _wait(self, key: tuple[str, str], rate: str, now: float) -> int:
        (most, seconds), calls = read_rate(rate), self._calls[key]
        while calls and calls[0] <= now - seconds:
            calls.popleft()
        return math.ceil(calls[-most] + seconds - now) if len(calls) >= most else 0

    def _chain(self, caller: Caller) -> list[Profile]:
        """Return the profiles of a caller and its callers. One named after a job, or "chat", applies to that too."""
        return [self._profiles[name] for name in (*caller.above, caller.name) if name in self._profiles]


def matching(name: str, patterns: Iterable[str]) -> str | None:
    """Return the first pattern that a name matches, if any."""
    return next((pattern for pattern in patterns if name == pattern or fnmatchcase(name, pattern)), None)


def _matches(name: str, patterns: Iterable[str]) -> bool:
    return matching(name, patterns) is not None
