"""A todo's dates, estimate, tags, project and wait in text files: how they are read, and that edits lose nothing."""

import asyncio
from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reach_connectors.todos.details import TodoDetails
from reach_connectors.todos.markdown import MarkdownTodos
from reach_connectors.todos.todotxt import TodoTxt
from tests.support.patching import apply, seeded, undo

NOW = datetime(2027, 3, 9, 10, tzinfo=UTC)
DAY, OTHER = date(2027, 1, 12), date(2027, 4, 1)


def opened(folder, line):
    markdown = line.startswith("-")
    (path := folder / ("list.md" if markdown else "todo.txt")).write_bytes(line.encode())
    return (MarkdownTodos if markdown else TodoTxt)("list", path), path


@pytest.mark.parametrize(
    ("line", "fields"),
    [
        ("Call t:2027-01-12 scheduled:2027-04-01", {"start": DAY, "scheduled": OTHER, "label": "Call", "due": None}),
        ("Call +tax +q1 @phone #2 a@b.c +44", {"project": "tax", "tags": ("phone",), "label": ""}),
        ("Call est:1h30m", {"minutes": 90, "title": "Call est:1h30m", "label": "Call"}),
        ("Call ~45min", {"minutes": 45}),
        ("Call dur:1.5h", {"minutes": 90}),
        ("Call min:5", {"minutes": 5}),
        ("Call est:3 time:14:00 ~5 ~5miles", {"minutes": None}),
        ("Quote waiting:Ana_Lee", {"waiting": True, "waiting_on": "Ana Lee", "label": "Quote"}),
        ("Quote @waiting", {"waiting": True, "waiting_on": ""}),
        ("Waiting for Bo to sign", {"waiting": True, "waiting_on": "Bo"}),
        ("Paint the waiting room waiting:no", {"waiting": False}),
        ("Waiting room: order chairs", {"waiting": False}),
        ("Return rake due:2027-01-12.", {"due": DAY, "title": "Return rake due:2027-01-12."}),
        ("还书 due：２０２７-01-12", {"due": DAY}),
        ("(A)\xa0Call\xa0due:2027-01-12", {"priority": "A", "title": "Call", "due": DAY}),
        ("x 2027-04-01 2027-01-12 Call", {"done": True, "completed": OTHER, "created": DAY}),
        ("- [ ] Call 🛫 2027-01-12 ⏳ 2027-04-01", {"start": DAY, "scheduled": OTHER, "title": "Call", "due": None}),
        ("- [ ] Call [start:: 2027-01-12] (scheduled:: 2027-04-01)", {"start": DAY, "scheduled": OTHER}),
        ("- [ ] Rake 📅 2027-01-12 ask Jo", {"due": DAY, "title": "Rake 📅 2027-01-12 ask Jo", "label": "Rake ask Jo"}),
        ("- [ ] Rake ⏫ 🔁 every week 📅 2027-01-12.", {"due": DAY, "priority": "high", "recurring": True}),
        ("- [ ] Rake [due:: 2027-01-12] [owner:: Jo]", {"due": DAY}),
        ("- [ ] Rake 📅 [[2027-01-12]] ⏰ 10:00", {"due": DAY, "label": "Rake ⏰ 10:00"}),
        ("- [ ] Rake 📅 2027-04-01 ask Jo 📅 2027-01-12", {"due": DAY}),
        ("- [ ] Explain `📅 2027-01-12 #a` and [[b #c]] @Jo", {"due": None, "tags": ()}),
        ("-\xa0[\xa0]\xa0Call ⏫\xa0🔁\xa0every\xa0day", {"priority": "high", "recurring": True, "title": "Call"}),
        ("- [ ] Call [priority::\xa0high]", {"priority": "high"}),
        ("- [ ] Call #a/b #project/tax ⏫ #家，好", {"tags": ("a/b", "project/tax", "家"), "project": "tax"}),
        ("- [ ] Call [project:: [[Work/Big move]]] [duration:: 2 hours]", {"project": "Big move", "minutes": 120}),
        ("- [ ] Call ⏱️ 1h 15m [waiting-on:: [[Ana]]]", {"minutes": 75, "waiting_on": "Ana", "label": "Call"}),
        ("- [x] Call ➕ 2027-01-12 ✅ 2027-04-01", {"created": DAY, "completed": OTHER}),
    ],
)
async def test_a_line_gives_its_details(tmp_path, line, fields):
    [todo], _ = await opened(tmp_path, line)[0].read()
    assert {name: getattr(todo, name) for name in fields} == fields


EVERYTHING = {"details": TodoDetails(OTHER, DAY, 90, ("home",), "tax", "Ana Lee")}


@pytest.mark.parametrize(
    ("line", "change", "after"),
    [
        ("Call", EVERYTHING, "Call @home +tax est:1h30m waiting:Ana_Lee t:2027-01-12 scheduled:2027-04-01"),
        (
            "- [ ] Call ⏫ ^id",
            EVERYTHING,
            "- [ ] Call #home +tax [estimate:: 1h30m] [waiting:: Ana Lee] ⏫ 🛫 2027-01-12 ⏳ 2027-04-01 ^id",
        ),
        ("@home Call dur:5m", {"details": TodoDetails(tags=(), minutes=60)}, "Call dur:1h"),
        ("- [ ] A #project/x #b", {"details": TodoDetails(project="y", tags=())}, "- [ ] A #project/y"),
        ("- [ ] Rake 📅 2027-01-12 ask Jo", {"due": OTHER}, "- [ ] Rake 📅 2027-04-01 ask Jo"),
        ("- [ ] Rake 📅 2027-04-01 ask Jo 📅 2027-01-12", {"due": None}, "- [ ] Rake ask Jo"),
        ("Rake due:2027-01-12.", {"due": OTHER}, "Rake due:2027-04-01."),
        ("due:2027-01-12 Rake", {"due": None}, "Rake"),
        ("- [ ] Rake 📅 2027-01-12 ask Jo ~5m", {"title": "Hoe"}, "- [ ] Hoe ~5m 📅 2027-01-12"),
        ("Rake est:5m do:2027-01-12", {"title": "Hoe"}, "Hoe est:5m do:2027-01-12"),
        (
            "Bins rec:+1w do:2027-01-12",
            {},
            "Bins rec:+1w do:2027-01-19\nx 2027-03-09 Bins rec:+1w do:2027-01-12",
        ),
        (
            "- [ ] Bins 🔁 every day 📅 2027-01-12.",
            {},
            "- [ ] Bins 🔁 every day 📅 2027-01-13.\n- [x] Bins 🔁 every day 📅 2027-01-12. ✅ 2027-03-09",
        ),
    ],
)
async def test_a_change_leaves_this_text(tmp_path, line, change, after):
    todos, path = opened(tmp_path, line)
    [todo], _ = await todos.read()
    if "due" in change:
        planned = await todos.reschedule(todo, change["due"], NOW)
    elif change:
        planned = await todos.edit(todo, change.get("title"), None, change.get("details", TodoDetails()))
    else:
        planned = await todos.complete(todo, NOW)
    await apply(todos.files, *planned.patches)
    assert path.read_text() == after


SHARED = ["milk", "茶", "+old", "#old", "#waiting", "est:5m", "~2h", "waiting:Bo", "id:7", "https://a.b/#c", "\xa0"]
PIECES = {
    "(B) 2027-01-01 Buy": [*SHARED, "@old", "due:2027-01-05", "t:2027-01-01", "do:2027-01-02.", "rec:+1m"],
    "- [ ] Buy": [
        *SHARED,
        *("📅 2027-01-05", "⏳ 2027-01-02", "🛫 2027-01-01.", "⏫", "[start:: 2027-01-03]", "[estimate:: 5m]"),
        *("[project:: Big move]", "[other:: 1]", "%%note%%", "`#code`"),
    ],
}
LINES = st.one_of(
    st.lists(st.sampled_from(pieces), max_size=6).map(lambda words, head=head: " ".join([head, *words]))
    for head, pieces in PIECES.items()
)
NAMES = st.from_regex(r"[a-v茶é][a-z0-9/_-]{0,4}", fullmatch=True)
VALUES = {
    "scheduled": st.none() | st.dates(),
    "start": st.none() | st.dates(),
    "minutes": st.none() | st.integers(1, 59_999),
    "tags": st.lists(NAMES, max_size=3, unique=True).map(tuple),
    "project": st.none() | NAMES,
    "waiting": st.sampled_from([None, "Ana", "Ana O'Neil", "李明"]),
}
KEPT = ("milk", "茶", "id:7", "https://a.b/#c", "[other:: 1]", "%%note%%", "`#code`", "rec:+1m")


def details(todo):
    tags = {tag for tag in todo.tags if tag != "waiting"}
    fields = {name: getattr(todo, name) for name in (*VALUES, "due", "priority", "recurring", "created")}
    return fields | {"tags": tags, "waiting": todo.waiting_on if todo.waiting else None}


@pytest.mark.parametrize("name", VALUES)
@seeded
@given(line=LINES, end=st.sampled_from(["", "\n", "\r\n"]), data=st.data())
def test_an_edit_sets_one_detail_keeps_the_rest_and_is_undone_to_the_byte(tmp_path, name, line, end, data):
    async def check(value):
        first = f"{line.partition('Buy')[0]}First{end or chr(10)}"
        todos, path = opened(tmp_path, original := first + line + end)
        other, old = (await todos.read())[0]
        change = await todos.edit(old, None, None, TodoDetails(**{name: value}))
        written = await apply(todos.files, *change.patches)

        assert (await todos.read())[0] == [other, change.result]
        assert details(change.result) == details(old) | {name: set(value) if name == "tags" else value}
        text = path.read_bytes().decode()
        assert text.startswith(first) and text.endswith(end)
        assert all(text.count(word) >= line.count(word) for word in KEPT)

        await undo(todos.files, written)
        assert path.read_bytes().decode() == original

    asyncio.run(check(data.draw(VALUES[name])))
