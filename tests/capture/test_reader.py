from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.capture import READER, judge, rows, written

TABLE = [row for name in ("lines.txt", "unseen.txt") for row in rows(Path(__file__).with_name(name))]
WORDS = sorted({word for row in TABLE for word in row[0].split()})


@pytest.mark.parametrize("row", TABLE, ids=lambda row: row[0])
def test_a_line_is_read_as_the_table_says(row):
    verdict, detail = judge(row)
    assert verdict == "right", detail


def test_the_judge_notices_each_kind_of_miss():
    right = [
        "gym every thu 2-3pm at Y",
        "event",
        "gym",
        "2027-03-11T14:00",
        "2027-03-11T15:00",
        "FREQ=WEEKLY",
        "location=Y",
    ]
    assert judge(right)[0] == "right"
    for column, other in enumerate(["todo", "Gym", "2027-03-11T02:00", "", "FREQ=WEEKLY;INTERVAL=2", ""], 1):
        assert judge([*right[:column], other, *right[column + 1 :]])[0] == "wrong"
    assert judge(["gym at 7 tomorrow", *right[1:]])[0] == "asked"


@pytest.mark.parametrize(
    ("line", "answers"),
    [
        ("call Ana tomorrow at 7", [("call Ana", "2027-03-11T07:00"), ("call Ana", "2027-03-11T19:00")]),
        ("dentist 10 tomorrow", [("dentist", "2027-03-11T10:00"), ("dentist 10", "2027-03-11")]),
        ("buy Sunday roast", [("buy roast", "2027-03-14"), ("buy Sunday roast", "")]),
    ],
)
def test_each_answer_to_a_question_is_a_line_that_settles_it(line, answers):
    readings = [READER.read(each.text) for each in READER.read(line).candidates]
    assert [(each.title, written(each.start)) for each in readings] == answers


def test_a_pasted_line_reads_as_a_clean_one():
    assert READER.read("\ufeff(A)\u00a0call  Ana\u200b tomorrow\u3000+tax\r\n") == READER.read(
        "(A) call Ana tomorrow +tax"
    )


@pytest.mark.parametrize("line", ["meet at 25:00", "meet feb 30 3pm", "x" * 1001])
def test_an_impossible_line_is_refused(line):
    assert READER.read(line).error.code == "invalid_arguments"


@settings(max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(WORDS), max_size=8), st.integers(1, 80))
def test_any_half_typed_line_gives_a_title_or_a_question(words, typed):
    reading = READER.read(" ".join(words)[:typed])
    assert reading.sentence
    assert bool(reading.title) != bool(reading.error)
