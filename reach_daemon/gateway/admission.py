"""The checks between a permitted call and its tool: refused arguments, the schema, and rate limits."""

from fnmatch import fnmatchcase
from typing import Any

from reach_daemon.gateway.audit.timing import StageTimer
from reach_daemon.gateway.tools.definition import DEFAULT_TRAITS, Arguments, Caller, Tool, traits_of
from reach_daemon.gateway.tools.permissions import Permissions
from reach_daemon.gateway.tools.rate_limits import Limit, RateLimiter
from reach_daemon.gateway.tools.refused_arguments import check_refused
from reach_daemon.gateway.tools.registry import validate_arguments


class Admission:
    def __init__(self, permissions: Permissions, limiter: RateLimiter) -> None:
        self._permissions = permissions
        self._limiter = limiter

    async def parse(self, tool: Tool, arguments: dict[str, Any], caller: Caller) -> Arguments:
        """Return a call's arguments with those that are bound. Raises `NotAllowed` or `InvalidArguments`."""
        await check_refused(tool, arguments, self._permissions.chain(caller))
        return await validate_arguments(tool, arguments, self._permissions.bound_arguments(tool, caller))

    async def hand_on(self, tool: Tool, arguments: Arguments, caller: Caller) -> Arguments:
        """Parse one tool's arguments anew, for its fallback or its shadow."""
        bound = self._permissions.bound_arguments(tool, caller)
        given = arguments.model_dump(mode="json", exclude_unset=True, by_alias=True)
        return await self.parse(tool, {name: value for name, value in given.items() if name not in bound}, caller)

    async def screen(self, description: str, caller: Caller) -> None:
        """Hold a description to the refused texts of the caller's profiles, and count it against their total rates."""
        profiles = self._permissions.chain(caller)
        await check_refused(None, {"description": description}, profiles)
        await self._limiter.admit([Limit(each.name, "", each.rate) for each in profiles if each.rate], DEFAULT_TRAITS)

    async def count(self, tool: Tool, caller: Caller, stages: StageTimer) -> None:
        """Count a call against its rate limits, after a wait if the tool has a queue. Raises `RateLimited`."""
        stages.end("check")
        if await self._limiter.admit(self._limits(tool, caller), traits_of(tool)):
            stages.end("queue")

    def _limits(self, tool: Tool, caller: Caller) -> list[Limit]:
        """Return every rate limit that covers a call, each one once."""
        limits = [Limit("", tool.name, tool.traits.rate)] if tool.traits and tool.traits.rate else []
        for profile in self._permissions.chain(caller):
            limits += [Limit(profile.name, "", profile.rate)] if profile.rate else []
            limits += [Limit(profile.name, *each) for each in profile.rates.items() if fnmatchcase(tool.name, each[0])]
        return list(dict.fromkeys(limits))
