"""Settings from the environment."""

import pytest

from reach_daemon.config.loading import load_settings
from reach_daemon.errors import SettingsError
from tests.support.own_tools import open_bench

TOOL = """
[[sql]]
name = "numbers"
description = "Costs ${PRICE}."
database = "empty.db"
query = "SELECT '${PRICE}' AS n UNION ALL SELECT 2 UNION ALL SELECT 3"
rows = "${MOST_ROWS}"
"""


def loaded(tmp_path, text, **environ):
    (tmp_path / "reach.toml").write_text(text)
    return load_settings(tmp_path / "reach.toml", environ)


@pytest.mark.parametrize(
    ("written", "environ", "seconds"),
    [
        ("${WAIT}", {"WAIT": "2.5"}, 2.5),
        ("${WAIT:-7}", {"WAIT": "3\r"}, 3),
        ("${WAIT:-7}", {}, 7),
        ("${WAIT:-7}", {"WAIT": ""}, 7),
        ("${WAIT:-}", {}, 20),
    ],
)
def test_a_value_comes_from_the_variable_or_else_a_default(tmp_path, written, environ, seconds):
    assert loaded(tmp_path, f'[sync]\ntimeout = "{written}"', **environ).sync.timeout == seconds


def test_a_variable_gives_a_boolean_or_a_part_of_a_text_and_is_not_read_again(tmp_path):
    text = '[briefing]\nenabled = "${ON}"\n[[profiles]]\nname = "a"\nrate = "${N}/minute"\n[model]\nname = "${M}"'
    settings = loaded(tmp_path, text, ON="false", N="5", M='"${N}')
    assert (settings.briefing.enabled, settings.profiles[0].rate, settings.model.name) == (False, "5/minute", '"${N}')


def test_a_prompt_and_a_secrets_command_stay_as_written(tmp_path):
    text = '[secrets]\nkey = "cmd:pass ${WHO}"\n[[profiles]]\nname = "a"\nprompt = "Say ${WHO}"'
    settings = loaded(tmp_path, text, WHO="sam")
    assert (settings.secrets["key"], settings.profiles[0].prompt) == ("cmd:pass ${WHO}", "Say ${WHO}")


@pytest.mark.parametrize(
    ("environ", "told"), [({}, "sync.timeout: WAIT is not set"), ({"WAIT": "5s"}, "sync.timeout comes from WAIT")]
)
def test_a_missing_or_wrong_variable_is_named(tmp_path, environ, told):
    with pytest.raises(SettingsError, match=told):
        loaded(tmp_path, '[sync]\ntimeout = "${WAIT}"', **environ)


async def test_a_tools_variable_affects_only_that_tool(home, monkeypatch):
    home.configure(TOOL)
    home.write("empty.db", "")
    async with open_bench(home) as bench:
        assert "rows: MOST_ROWS is not set" in str(bench.app.tool_loader.problems)
        monkeypatch.setenv("MOST_ROWS", "many")
        assert "rows comes from MOST_ROWS" in str(await bench.app.tool_loader.check())
        monkeypatch.setenv("MOST_ROWS", "2")
        assert await bench.app.tool_loader.check() == []
        assert (await bench.call("numbers")).data == {"rows": [{"n": "${PRICE}"}, {"n": 2}]}


def test_doctor_reports_the_daemons_environment_and_where_the_commands_differs(home):
    home.configure('[sync]\ntimeout = "${WAIT}"\nminutes = "${EVERY:-9}"\n[model]\nprovider = "none"\nurl = "${AT}"')
    home.write("tools/numbers.toml", TOOL)
    home.write("empty.db", "")
    shell = home.env
    home.env = shell | {"WAIT": "4", "MOST_ROWS": "2", "AT": "http://127.0.0.1:9/private"}
    home.start()
    home.env = shell | {"MOST_ROWS": "50"}
    said = [(each["status"], each["message"]) for each in home.json("doctor")["checks"] if each["name"] == "env"]
    assert said == [
        ("ok", 'sync.timeout in reach.toml has "4" from WAIT in the daemon\'s environment; this command has none'),
        ("ok", 'sync.minutes in reach.toml has the file\'s default, "9", since the daemon has no EVERY'),
        ("ok", "model.url in reach.toml has an address from AT in the daemon's environment; this command has none"),
        (
            "warning",
            'sql[1].rows in tools/numbers.toml has "2" from MOST_ROWS in the daemon\'s environment, '
            'but this command has "50".',
        ),
    ]
