"""Turns a call of a writing tool into a proposal that is not stored yet."""

from typing import Any, get_args

from reach_connectors.errors import ConnectorError
from reach_daemon.clock import Clock
from reach_daemon.errors import UnknownTool
from reach_daemon.gateway.failures import as_reach_error
from reach_daemon.gateway.registry import Registry, validate
from reach_daemon.gateway.tool import Caller, WriteTool
from reach_daemon.store.database import new_id
from reach_daemon.store.proposals import Record
from reach_daemon.wire.calls import Level


class Planner:
    def __init__(self, registry: Registry, clock: Clock) -> None:
        self._registry = registry
        self._clock = clock

    async def draft(self, tool: WriteTool[Any], arguments: dict[str, Any], caller: Caller) -> Record:
        parsed = validate(tool, arguments)
        try:
            plan = await tool.plan(parsed)
        except ConnectorError as error:
            raise as_reach_error(error) from error
        return Record(
            id=new_id(),
            tool=tool.name,
            arguments=parsed.model_dump(mode="json", exclude_unset=True),
            level=max(tool.level, plan.level, key=get_args(Level).index),
            plan=plan,
            caller=caller.name,
            reason=caller.reason,
            request_id=caller.request_id or new_id(),
            run=caller.run,
            created=self._clock.now().replace(microsecond=0),
        )

    async def redraft(self, record: Record, changes: dict[str, Any]) -> Record:
        """Plan the same change against what is there now. An argument that is changed to None is removed."""
        tool = self._registry.get(record.tool)
        if not isinstance(tool, WriteTool):
            raise UnknownTool(f"The tool {record.tool} no longer exists.")
        arguments = {name: value for name, value in {**record.plan.pinned, **changes}.items() if value is not None}
        caller = Caller(record.caller, record.request_id, record.run, record.reason)
        return (await self.draft(tool, arguments, caller)).changed(replaces=record.id)
