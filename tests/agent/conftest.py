import asyncio
import shutil
from contextlib import AsyncExitStack
from datetime import datetime
from pathlib import Path

import pytest
import time_machine

from reach_daemon.app import open_app
from reach_daemon.config.loading import parse_settings
from reach_daemon.paths import Home
from tests.support.model import ScriptedModel

WORLD = Path(__file__).parents[1] / "cases" / "chat" / "world"
TUESDAY_MORNING = datetime.fromisoformat("2027-03-09T08:00+01:00")


class Talk:
    """One conversation with the whole app, on a copy of the chat cases' world."""

    def __init__(self, folder, model):
        self.model = model
        self.world = shutil.copytree(WORLD, folder / "world")
        self.conversation = None
        self._home = Home.at(folder)
        self._stack = AsyncExitStack()

    async def open(self, *, notes=False, model=None, **settings):
        """Also a restart. Indexing notes takes a process of its own, so only the tests that need them ask."""
        await self.close()
        values = {
            "timezone": "Europe/Berlin",
            "model": {"url": self.model.url, "context": 4096, **(model or {})},
            "calendars": [{"path": "world/calendar"}],
            "todos": [{"path": "world/todo.txt"}],
            "notes": [{"path": "world/notes"}] * notes,
            **{job: {"enabled": False} for job in ("briefing", "conflict_watch", "meeting_prep")},
            **settings,
        }
        self.app = await self._stack.enter_async_context(
            open_app(self._home, parse_settings(values, self._home.settings))
        )
        await self.app.sources.sync()
        return self

    async def close(self):
        await self._stack.aclose()

    async def ask(self, text, *replies):
        self.model.script(*replies)
        answer = await self.app.chat.ask(text, self.conversation)
        self.conversation = answer.conversation
        return answer

    async def waiting(self):
        return [proposal.summary for proposal in await self.app.inbox.listed()]

    async def approve(self, answer):
        for proposal in answer.proposals:
            assert (await self.app.inbox.approve(proposal)).status == "applied"

    async def until(self, condition):
        async with asyncio.timeout(60):
            while not (value := await condition()):
                await asyncio.sleep(0.01)
        return value

    async def ended(self, run_id):
        async def found():
            run = await self.app.runs.get(run_id)
            return run.ended and run

        return await self.until(found)

    def files(self):
        return {path: path.read_bytes() for path in self.world.rglob("*") if path.is_file()}


@pytest.fixture
async def closed(tmp_path):
    with ScriptedModel() as model, time_machine.travel(TUESDAY_MORNING.timestamp()):
        talk = Talk(tmp_path, model)
        yield talk
        await talk.close()


@pytest.fixture
async def talk(closed):
    """With a model that calls tools natively."""
    return await closed.open()


@pytest.fixture
async def small(closed):
    """With a model in the guided style."""
    return await closed.open(model={"calling": "guided"})
