"""Complete, reschedule and add details to every open checkbox in a copy of a vault. Check each change and its undo.

Usage: python benchmarks/todo_vault.py FOLDER
"""

import asyncio
import shutil
import sys
import tempfile
from collections import Counter
from dataclasses import replace
from datetime import date, datetime
from pathlib import Path

from reach_connectors.errors import ConnectorError
from reach_connectors.todos.details import TodoDetails
from reach_connectors.todos.markdown import MarkdownTodos
from reach_connectors.todos.model import Todo
from reach_connectors.todos.protocol import TodoChange

DUE = date(2031, 5, 17)
DETAILS = TodoDetails(date(2031, 5, 16), date(2031, 5, 15), 95, project="audit", waiting="Ana Lee")


async def open_todos(note: MarkdownTodos) -> list[Todo]:
    return [todo for todo in (await note.read())[0] if not todo.done]


async def fault(note: MarkdownTodos, todo: Todo, change: TodoChange) -> str | None:
    """What went wrong when the change was applied and undone."""
    assert todo.path and todo.line
    path, before = note.files.path(todo.path), await open_todos(note)
    original = path.read_bytes()
    written = await note.files.rebase(change.patches[0])
    await note.files.write(written)
    changed, after, outcome = path.read_bytes(), await open_todos(note), await note.files.outcome(written)
    await note.files.write(await note.files.rebase(written.inverse()))

    lines = original.splitlines(keepends=True)
    expected = filter(None, (change.result if each.id == todo.id else each for each in before))
    checks = {
        "other lines changed": changed.startswith(b"".join(lines[: todo.line - 1]))
        and changed.endswith(b"".join(lines[todo.line :])),
        "the todos differ from the preview": [(t.title, t.due) for t in after] == [(t.title, t.due) for t in expected],
        "the write was not recognised": outcome == "written",
        "undo left other bytes": path.read_bytes() == original,
    }
    return next((name for name, passed in checks.items() if not passed), None)


async def detail_fault(note: MarkdownTodos, todo: Todo) -> str | None:
    """What went wrong when the todo was given every detail, and one more tag."""
    change = await note.edit(todo, None, None, replace(DETAILS, tags=(*todo.tags, "checked")))
    new = change.result
    assert new
    found = TodoDetails(new.scheduled, new.start, new.minutes, project=new.project, waiting=new.waiting_on)
    if found != DETAILS or not {*todo.tags, "checked"} <= set(new.tags):
        return "the details were not saved"
    if (new.due, new.priority, new.recurring) != (todo.due, todo.priority, todo.recurring):
        return "the details changed another field"
    return await fault(note, todo, change)


async def check(vault: Path) -> Counter[str]:
    todos, problems = await MarkdownTodos("vault", vault, "all").read()
    counts = Counter(checkboxes=len(todos), problems=len(problems), faults=0)
    now = datetime.now().astimezone()
    for problem in problems:
        print(problem.message)
    for path in sorted({todo.path for todo in todos if todo.path}):
        note = MarkdownTodos("note", vault / path)
        for todo in await open_todos(note):
            try:
                done, moved = await note.complete(todo, now), await note.reschedule(todo, DUE, now)
                found = [await fault(note, todo, done), await fault(note, todo, moved), await detail_fault(note, todo)]
                faults = [*filter(None, found)]
            except ConnectorError as error:
                faults, warnings = [str(error)], ()
            else:
                warnings = done.warnings
                counts.update(recurring=todo.recurring, recurred=done.result is not None)
            counts.update(open=1, faults=len(faults))
            for message in (*faults, *warnings):
                print(f"{path}:{todo.line}: {message}")
    return counts


def main() -> int:
    if len(sys.argv) != 2 or not Path(sys.argv[1]).is_dir():
        print(__doc__, file=sys.stderr)
        return 2
    with tempfile.TemporaryDirectory() as scratch:
        vault = Path(shutil.copytree(sys.argv[1], Path(scratch) / "vault", symlinks=True))
        for path in (vault, *vault.rglob("*")):
            if not path.is_symlink():
                path.chmod(path.stat().st_mode | 0o200)
        counts = asyncio.run(check(vault))
    print(", ".join(f"{count} {name}" for name, count in counts.items()))
    return 1 if counts["faults"] else 0


if __name__ == "__main__":
    sys.exit(main())
