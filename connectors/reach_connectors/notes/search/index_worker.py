"""The child process that parses and indexes notes, and its client. It keeps the daemon responsive and small."""

import asyncio
import errno
import json
import os
import queue
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import asdict, dataclass
from datetime import date
from pathlib import Path
from typing import Any

from reach_connectors.errors import ConnectorError
from reach_connectors.notes.meetings import is_meeting, latest_day
from reach_connectors.notes.note import read_note
from reach_connectors.notes.search.engines import open_index
from reach_connectors.notes.search.index import Engine, IndexDamaged, IndexDocument, index_documents

LONGEST_REPLY = 64_000_000
PROGRESS_EVERY = 100
NOT_DAMAGE = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EMFILE)


@dataclass(frozen=True)
class NoteMetadata:
    """A note's title, date and kind, or the problem in reading it, so that the daemon need not open it."""

    title: str = ""
    day: str | None = None
    meeting: bool = False
    problem: str | None = None


class IndexWorker:
    """The client of the indexing process, which it starts on first use. It serves one task at a time."""

    def __init__(self) -> None:
        self._process: asyncio.subprocess.Process | None = None

    async def survey(self, notes: list[tuple[str, str, str]]) -> list[NoteMetadata]:
        """Return the metadata of each note, given as its folder, its path and, for a daily note, its day."""
        return [NoteMetadata(**facts) for facts in await self._request("survey", [notes], lambda _: None)]

    async def index(
        self,
        engine: Engine,
        place: Path,
        files: list[str],
        notes: list[tuple[str, str, str]],
        progress: Callable[[int], None],
    ) -> None:
        """Remove `files` from the index and add `notes`, each a folder, a path and a day. Raises `IndexDamaged`."""
        await self._request("index", [engine, str(place), files, notes], progress)

    async def stop(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            with suppress(ProcessLookupError):
                process.kill()
            await process.communicate()

    async def _request(self, task: str, arguments: list[Any], progress: Callable[[int], None]) -> Any:
        if self._process is None:
            pipe = asyncio.subprocess.PIPE
            self._process = await asyncio.create_subprocess_exec(
                sys.executable,
                "-P",
                "-m",
                __name__,
                stdin=pipe,
                stdout=pipe,
                limit=LONGEST_REPLY,
                start_new_session=True,
            )
        assert self._process.stdin and self._process.stdout
        self._process.stdin.write(json.dumps([task, arguments]).encode() + b"\n")
        while (line := await self._process.stdout.readline()).endswith(b"\n"):
            kind, value = json.loads(line)
            if kind == "done":
                return value
            if kind != "progress":
                raise IndexDamaged(value) if kind == "damaged" else ConnectorError(value)
            progress(value)
        raise ConnectorError("the indexing process ended early")


def _survey(notes: list[tuple[str, str, str]]) -> list[dict[str, Any]]:
    return [asdict(_read_metadata(Path(folder), path, daily)) for folder, path, daily in notes]


def _read_metadata(folder: Path, path: str, daily: str) -> NoteMetadata:
    try:
        note = read_note(folder, path, date.fromisoformat(daily) if daily else None)
    except ConnectorError as error:
        return NoteMetadata(problem=str(error))
    meeting = is_meeting(note)
    day = latest_day(note) if meeting else note.day
    return NoteMetadata(note.title, day.isoformat() if day else None, meeting)


def _index(engine: Engine, place: str, files: list[str], notes: list[tuple[str, str, str]]) -> None:
    with closing(open_index(engine, Path(place), create=not Path(place).exists())) as index:
        index.replace(files, _documents(notes))


def _documents(notes: list[tuple[str, str, str]]) -> Iterator[IndexDocument]:
    for count, (folder, path, day) in enumerate(notes, 1):
        with suppress(ConnectorError):  # changed since the survey, so another is due, which will name the cause
            yield from index_documents(read_note(Path(folder), path), f"{folder}/{path}", date.fromisoformat(day))
        if count % PROGRESS_EVERY == 0:
            _reply("progress", count)


def _reply(kind: str, value: Any) -> None:
    print(json.dumps([kind, value]), flush=True)


def _listen(requests: queue.Queue[str]) -> None:
    """Queue the requests from stdin, and exit when it closes, which it does however the daemon ends."""
    for line in sys.stdin:
        requests.put(line)
    os._exit(0)


def _serve() -> None:
    tasks: dict[str, Callable[..., Any]] = {"survey": _survey, "index": _index}
    requests: queue.Queue[str] = queue.Queue()
    threading.Thread(target=_listen, args=(requests,), daemon=True).start()
    while True:
        task, arguments = json.loads(requests.get())
        try:
            _reply("done", tasks[task](*arguments))
        except Exception as error:  # an engine fails in any way at all on a damaged file
            sound = task == "survey" or isinstance(error, ImportError) or getattr(error, "errno", None) in NOT_DAMAGE
            _reply("failed" if sound else "damaged", str(error) or type(error).__name__)


if __name__ == "__main__":
    _serve()
