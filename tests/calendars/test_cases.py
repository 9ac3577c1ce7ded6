import json
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from tests.support.calendars import open_desk

FOLDER = Path(__file__).parents[1] / "cases" / "calendar"
ALL = json.loads((FOLDER / "expected.json").read_text(encoding="utf-8"))["cases"]
CASES = [case for case in ALL if case["format"] in ("ics", "vdir")]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
async def test_a_case_gives_its_answer(case, tmp_path):
    async with open_desk(tmp_path, {"path": str(FOLDER / case["file"])}, zone=ZoneInfo(case["tz"])) as desk:
        span = await desk.span(case["window"]["start"], case["window"]["end"])
        todos = await desk.open_todos()
    assert [
        {
            "summary": e.title,
            "start": e.start.isoformat(),
            "end": e.end.isoformat(),
            "all_day": e.all_day,
            "busy": e.busy,
        }
        for e in span.occurrences
    ] == case["occurrences"]
    assert [{"title": t.title, "due": t.due and t.due.isoformat(), "priority": t.priority} for t in todos] == case[
        "todos"
    ]
    assert all(uid in problem.message for uid, problem in zip(case["skipped"], span.problems, strict=True))
    assert span.complete
