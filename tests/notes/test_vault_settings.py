"""Reading Obsidian's and Logseq's settings, and the overrides in Reach's own."""

import json
from datetime import UTC, date, datetime

import pytest

from reach_connectors.notes.file_listing import list_notes
from reach_connectors.notes.vaults.date_formats import format_moment, from_java_format, parse_day
from reach_connectors.notes.vaults.loader import VaultLoader
from reach_connectors.notes.vaults.templates import fill_daily_template
from reach_daemon.source_kinds.vault_checks import check_vault

DAY = date(2027, 3, 2)
NOW = datetime(2027, 3, 2, 15, 4, tzinfo=UTC)
DAILY, PERIODIC = ".obsidian/daily-notes.json", ".obsidian/plugins/periodic-notes/data.json"
CONFIG = "logseq/config.edn"


def loaded(vault, files, within="", **overrides):
    for path, content in files.items():
        vault.write(path, content if isinstance(content, str | bytes) else json.dumps(content))
    return VaultLoader(vault.folder / within, overrides).load()


@pytest.mark.parametrize(
    ("pattern", "text"),
    [
        ("YYYY/MM-MMMM/YYYY-MM-DD-dddd", "2027/03-March/2027-03-02-Tuesday"),
        ("MMM Do, YYYY", "Mar 2nd, 2027"),
        ("D.M.YY ddd", "2.3.27 Tue"),
        ("YYYY年M月D日", "2027年3月2日"),
        ("gggg/[Week] ww/[Q]Q YYYYMMDD", "2027/Week 10/Q1 20270302"),
        ("GGGG-[W]WW/LL", "2027-W09/March 2, 2027"),
        (from_java_format("EEE, do 'of' MMMM yyyy"), "Tue, 2nd of March 2027"),
    ],
)
def test_a_day_is_written_in_a_format_and_read_back(pattern, text):
    assert (format_moment(pattern, NOW), parse_day(pattern, text)) == (text, DAY)
    assert parse_day(pattern, f"{text} standup") is None


@pytest.mark.parametrize(
    ("files", "name"),
    [
        ({DAILY: {"folder": "/Log/Days/ ", "format": "DD.MM.YYYY"}}, "Log/Days/02.03.2027.md"),
        ({DAILY: {"folder": "Log\\Days", "format": ""}}, "Log/Days/2027-03-02.md"),
        ({DAILY: '{\r\n"folder": "日记"}'.encode("utf-16")}, "日记/2027-03-02.md"),
        ({DAILY: '\ufeff{"folder": "Log", "format": 7}'}, "Log/2027-03-02.md"),
        ({DAILY: {"folder": "Log"}, PERIODIC: {"daily": {"enabled": True, "folder": "P"}}}, "P/2027-03-02.md"),
        ({PERIODIC: {"calendarSets": [{"day": {"enabled": True, "folder": "P"}}]}}, "P/2027-03-02.md"),
        (
            {
                DAILY: {"folder": "Log"},
                PERIODIC: {"daily": {"enabled": True, "folder": "P"}},
                ".obsidian/community-plugins.json": [],
            },
            "Log/2027-03-02.md",
        ),
        ({CONFIG: "{}"}, "journals/2027_03_02.md"),
        ({CONFIG: '{;; days\r:journals-directory "d"}'}, "d/2027_03_02.md"),
        (
            {
                CONFIG: '{;; :journals-directory "no"\n :q (fn [r] (re-find #"[}]" @r)) #_:x #_1\n'
                ' :journals-directory "days", :journal/file-name-format "yyyy-MM-dd"}'
            },
            "days/2027-03-02.md",
        ),
    ],
)
def test_the_daily_note_is_where_the_settings_say(vault, files, name):
    found = loaded(vault, files)
    assert (found.daily_name(DAY), found.day_of(name), found.problems) == (name, DAY, ())


@pytest.mark.parametrize(
    ("path", "content"),
    [(DAILY, '{"folder": "Log",'), (DAILY, '["Log"]'), (CONFIG, '{:hidden ["a"'), (CONFIG, "Settings\n{}")],
)
def test_settings_that_cannot_be_read_are_named(vault, path, content):
    [problem] = loaded(vault, {path: content}).problems
    assert f"{path} cannot be read" in problem


@pytest.mark.parametrize(
    ("template", "text"),
    [
        ("{{date+1w:DD.MM.}} {{ TIME }} {{other}}", "10.03. 15:04 {{other}}"),
        ("<% tp.file.title %> <% tp.date.now() %>", "2027-03-03 2027-03-02"),
        ("<%tp.date.now('D MMM', -7)%> <% tp.date.yesterday(\"ddd\") %>", "23 Feb Mon"),
        ('<% tp.date.now("D", 1, tp.file.title, "YYYY-MM-DD") %>', "4"),
        ('<% tp.date.now("D", "P1M") %>', '<% tp.date.now("D", "P1M") %>'),
    ],
)
def test_the_template_of_tomorrows_note_is_filled_in_or_warned_of(vault, template, text):
    filled = fill_daily_template(loaded(vault, {DAILY: {"template": "Day"}, "Day.md": template}), date(2027, 3, 3), NOW)
    assert (filled.lines, bool(filled.warnings)) == ([text], "<%" in text)


def test_templates_and_excluded_files_are_known(vault):
    settings = {
        DAILY: {"template": "Meta/Day"},
        ".obsidian/templates.json": {"folder": "Vorlagen"},
        ".obsidian/plugins/templater-obsidian/data.json": {"templates_folder": "Meta/Scripts"},
        ".obsidian/app.json": {"userIgnoreFilters": ["Archive/", r"/\.draft\.md$/"]},
    }
    excluded = ["Vorlagen/a.md", "Meta/Day.md", "Meta/Scripts/b/c.md", "Archive/d.md", "Work/e.draft.md"]
    kept = ["Vorlagen 2/a.md", "Meta/Days.md", "Work/Archive/d.md", "Templates/a.md"]
    assert list(filter(loaded(vault, settings).is_excluded, excluded + kept)) == excluded


def test_a_folder_called_templates_counts_unless_the_settings_name_others(vault):
    assert loaded(vault, {}).is_excluded("90 Templates/a.md")
    assert not loaded(vault, {}, templates=[]).is_excluded("90 Templates/a.md")


def test_a_part_of_a_vault_has_its_settings_and_overrides_are_relative_to_that_part(vault):
    files = {DAILY: {"folder": "Work/Log"}, ".obsidian/app.json": {"userIgnoreFilters": ["Work/Old"]}, "Work/a.md": ""}
    part = loaded(vault, files, "Work")
    assert (part.day_of("Log/2027-03-02.md"), part.is_excluded("Old/a.md")) == (DAY, True)
    own = loaded(vault, files, "Work", daily_folder="Days", daily_format="YYMMDD", excluded=["New/"])
    assert own.daily_name(DAY) == "Work/Days/270302.md"
    assert (own.is_excluded("Old/a.md"), own.is_excluded("New/a.md")) == (False, True)


def test_the_doctor_counts_the_files_that_are_not_read(vault):
    others = dict.fromkeys(["pages/a.org", "journals/b.org", "assets/c.png", "logseq/bak/d.org", "pages/e.md"], "")
    graph = loaded(vault, {CONFIG: "{}"} | others)
    setup, unread = check_vault(vault.folder, graph, list_notes(vault.folder, "", [vault.folder]), NOW)
    assert setup.message == "my nötes (Logseq): today's note is journals/2027_03_02.md"
    assert (unread.status, unread.message) == ("warning", "my nötes: 3 files are not read (2 .org, 1 .png).")
