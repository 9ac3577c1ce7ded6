"""Enforces profiles: which tools a caller may use, and for which users."""

from collections.abc import Iterable
from dataclasses import replace
from fnmatch import fnmatchcase

from reach_daemon.config.profiles import Profile
from reach_daemon.errors import NotAllowed
from reach_daemon.gateway.tools.definition import OWNER, Caller, Tool, is_person_only
from reach_daemon.gateway.tools.registry import schema_of


class Permissions:
    """Checks callers against the profiles in the settings. A profile has only the rights that it names."""

    def __init__(self, profiles: list[Profile]) -> None:
        self._profiles = {profile.name: profile for profile in profiles}

    def admit(self, caller: Caller) -> Caller:
        """Check a caller's profile and scope, and return it with the scope filled in if the profile has only one.

        Raises `NotAllowed` for a profile or a scope that the settings do not name.
        """
        if caller.profile and caller.profile not in self._profiles:
            raise NotAllowed(f'There is no profile called "{caller.profile}". Add it to reach.toml as [[profiles]].')
        for profile in self.chain(caller):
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
        for profile in self.chain(caller):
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
        tables = [profile.bind for profile in reversed(self.chain(caller))] + [tool.traits.bind if tool.traits else {}]
        agent = next((name for name in caller.above if name != OWNER), caller.name)
        identity = {"agent_id": agent, "user_scope": caller.scope}
        return {
            name: identity[part]
            for table in tables
            for name, part in table.items()
            if name in schema_of(tool)["properties"]
        }

    def chain(self, caller: Caller) -> list[Profile]:
        """Return the profiles of a caller and its callers. One named after a job, or "chat", applies to that too."""
        names = (*caller.above, caller.name, *caller.within)
        return [self._profiles[name] for name in names if name in self._profiles]


def matching(name: str, patterns: Iterable[str]) -> str | None:
    """Return the first pattern that a name matches, if any."""
    return next((pattern for pattern in patterns if name == pattern or fnmatchcase(name, pattern)), None)


def _matches(name: str, patterns: Iterable[str]) -> bool:
    return matching(name, patterns) is not None
