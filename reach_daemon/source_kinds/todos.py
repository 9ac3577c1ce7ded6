"""Todo lists as a `Source`."""

from collections.abc import Iterator

from reach_connectors.patches import Writable
from reach_daemon.gateway.proposals.redaction import with_readers
from reach_daemon.gateway.tools.definition import Tool
from reach_daemon.sources.checks import SourceCheckup
from reach_daemon.sources.context import SourceContext
from reach_daemon.sources.protocol import Source
from reach_daemon.toolbox.planning.todo_changes import with_blocks
from reach_daemon.toolbox.todos.tools import todo_tools
from reach_daemon.wire.admin import Check
from reach_daemon.wire.base import Problem


class TodoSource(Source):
    name = "todos"
    reads_other_sources = True

    def __init__(self, context: SourceContext) -> None:
        self._context = context
        self._todos = context.todos

    def tools(self) -> list[Tool]:
        calendars, clock = self._context.calendars, self._context.clock
        return with_readers(("list_todos",), with_blocks(todo_tools(self._todos, clock), calendars, clock))

    def writable(self, source: str) -> Writable:
        return self._todos.writable(source)

    async def sync(self) -> list[Problem]:
        return await self._todos.sync()

    async def run(self) -> None:
        await self._todos.run()

    @staticmethod
    def checks(checkup: SourceCheckup) -> Iterator[Check]:
        checkup.add_problems(checkup.client.todos().problems)
        for entry in checkup.settings.todos:
            yield checkup.check_path("todos", entry.path)


SOURCE: type[Source] = TodoSource
