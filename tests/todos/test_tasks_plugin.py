"""A vault's todos follow the settings of its Tasks plugin, unless Reach's own say otherwise."""

import json
from datetime import UTC, datetime

import pytest

from reach_connectors.todos.markdown import MarkdownTodos
from reach_daemon.gateway.tools.definition import Caller
from tests.support.app import opened, propose

DATA = "vault/.obsidian/plugins/obsidian-tasks-plugin/data.json"
STATUSES = [(">", "Moved", "CANCELLED"), ("p", "Pro", "NON_TASK"), ("w", "Waiting", "TODO"), ("X", "Urgent", "TODO")]
PLUGIN = {
    "globalFilter": "#task",
    "taskFormat": "dataview",
    "setCreatedDate": True,
    "statusSettings": {"customStatuses": [{"symbol": s, "name": n, "type": t} for s, n, t in STATUSES]},
}
NOTE = "- [ ] Socks\n- [>] #task Moved\n- [p] #task Pro\n- [w] #task Quote\n- [X] #task Urgent #home\n"


def vault(home, settings="", plugin=PLUGIN):
    home.configure(f'[[notes]]\npath = "vault"\n{settings}\n[defaults]\ntodos = "vault"')
    home.write(DATA, "\ufeff" + json.dumps(plugin))
    return home.write("vault/Todos.md", NOTE)


async def listed(app):
    return (await app.gateway.call("list_todos", {}, Caller())).data


async def approve(app, tool, **arguments):
    assert (await app.inbox.approve((await propose(app, tool, **arguments)).id)).status == "applied"


async def test_the_filter_statuses_and_format_hold_for_old_and_new_todos(home):
    note = vault(home)
    async with opened(home) as app:
        found = [(todo["title"], todo["waiting"], todo["tags"]) for todo in (await listed(app))["todos"]]
        assert found == [("#task Quote", True, []), ("#task Urgent #home", False, ["home"])]
        await approve(app, "add_todo", title="Call", due="friday", scheduled="tomorrow", project="tax")
        await approve(app, "edit_todo", todo="quote", waiting=False, tags=["a"])
        await approve(app, "complete_todo", todo="urgent")
    assert note.read_text().splitlines()[3:] == [
        "- [ ] #task Quote #a",
        "- [x] #task Urgent #home  [completion:: 2027-03-10]",
        "- [ ] Call #task [project:: tax]  [created:: 2027-03-10]  [due:: 2027-03-12]  [scheduled:: 2027-03-11]",
    ]


async def test_reachs_settings_override_the_plugins(home):
    note = vault(home, 'todos = "all"\ntask_format = "emoji"\ntask_statuses = {">" = "open", "w" = "done"}')
    async with opened(home) as app:
        assert [todo["title"] for todo in (await listed(app))["todos"]] == [
            "Socks",
            "#task Moved",
            "#task Urgent #home",
        ]
        await approve(app, "add_todo", title="Call", due="friday")
    assert note.read_text().endswith("- [ ] Call ➕ 2027-03-10 📅 2027-03-12\n")


@pytest.mark.parametrize(
    ("name", "content", "problems"),
    [
        (DATA, "{}", 0),
        (DATA, '{"globalFilter": ', 1),
        (DATA, "[]", 1),
        ("vault/.obsidian/community-plugins.json", "[]", 0),
    ],
)
async def test_settings_that_are_changed_broken_or_switched_off_stop_applying_at_once(home, name, content, problems):
    vault(home)
    async with opened(home) as app:
        assert len((await listed(app))["todos"]) == 2
        home.write(name, content)
        found = await listed(app)
    assert (len(found["todos"]), len(found["problems"])) == (4, problems)


async def test_a_new_todo_warns_that_the_settings_could_not_be_read(tmp_path):
    (plugin := tmp_path / ".obsidian/plugins/obsidian-tasks-plugin").mkdir(parents=True)
    (plugin / "data.json").write_text("{broken")
    change = await MarkdownTodos("vault", tmp_path).add("rake", None, datetime(2027, 3, 9, tzinfo=UTC))
    assert "Tasks" in change.warnings[-1]
