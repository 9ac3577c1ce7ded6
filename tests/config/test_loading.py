import pytest

from reach_daemon.config.loading import load_settings
from reach_daemon.errors import SettingsError

CLEAN = 'timezone = "Europe/Berlin"\n\n[me]\nnames = ["Zoë Müller", "Zoë"]\n\n[[notes]]\npath = "Büro Notizen"\n'


def load(tmp_path, data):
    path = tmp_path / "reach.toml"
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    return load_settings(path)


def test_a_missing_file_gives_the_defaults(tmp_path):
    assert load_settings(tmp_path / "reach.toml").briefing.when == "30 7 * * *"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding, line_end):
    settings = load(tmp_path, CLEAN.replace("\n", line_end).encode(encoding))
    assert settings.me.names == ["Zoë Müller", "Zoë"]
    assert settings.notes[0].path == tmp_path / "Büro Notizen"


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ('timzone = "UTC"', 'timzone: unknown key; did you mean "timezone"?'),
        ('timezone = "Asia/Beijing"', 'try "Asia/Shanghai"'),
        ('timezone = "UTC+8"', "name a city that keeps your time"),
        ('[[notes]]\npath = "a\\u0000"', "notes[1].path: a path cannot hold"),
        ('timezone = "Berlin"', 'try "Europe/Berlin"'),
        ('[me]\ntimezone = "UTC"', "move it to the top of the file"),
        ('[notes]\npath = "x"', "write the heading as [[notes]]"),
        ('[me]\nwork_hours = "18:00-09:00"', "me.work_hours: write a start and a later end"),
        ('[[calendars]]\nname = "x"', "calendars[1]: give exactly one of"),
        ('timezone =\u00a0"UTC"', "non-breaking"),
        ('timezone = "UTC"\r[me]\r', "bare carriage return"),
        ("timezone = “UTC”", "curly quotes"),
    ],
)
def test_a_fault_names_the_key_and_the_fix(tmp_path, text, told):
    with pytest.raises(SettingsError) as raised:
        load(tmp_path, text)
    assert told in str(raised.value)


def test_a_password_in_the_file_is_refused_without_being_repeated(tmp_path):
    with pytest.raises(SettingsError, match="holds no secrets") as raised:
        load(tmp_path, '[[calendars]]\nurl = "http://127.0.0.1:1/"\npassword = "hunter22"')
    assert "hunter22" not in str(raised.value)


def test_a_path_may_name_a_variable(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "sam"))
    assert load(tmp_path, '[[notes]]\npath = "$HOME/vault"').notes[0].path == tmp_path / "sam/vault"
