"""Decision tables that are called as tools."""

from datetime import date

import pytest

PARAMETERS = {
    "topic": ".",
    "amount": {"type": "number", "default": 0},
    "plan": {"enum": ["free", "paid"], "required": False},
    "day": {"type": "string", "required": False},
}
RULES = [
    {"when": {"topic": ["invoice", "Rückgabe"], "amount": {"at_least": 500}}, "then": {"team": "finance"}},
    {"when": {"topic": "invoice", "amount": {"above": 0, "below": 600}}, "then": {"team": "billing"}},
    {"when": {"topic": {"contains": "parcel"}, "plan": {"none_of": "free"}}, "then": {"team": "shipping"}},
    {"when": {"day": {"at_most": date(2027, 3, 1)}}, "then": {"team": "archive"}},
]


async def declare(bench, rules=RULES, **keys):
    return await bench.declare("decision", name="route", description=".", parameters=PARAMETERS, rules=rules, **keys)


async def test_the_first_rule_that_matches_decides(bench):
    assert await declare(bench, [*RULES, {"then": {"team": "support"}}]) == ""
    for arguments, rule in (
        ({"topic": "invoice", "amount": 500}, 1),
        ({"topic": " RU\u0308CKGABE ", "amount": "800"}, 1),
        ({"topic": "Invoice", "amount": 499.99}, 2),
        ({"topic": "invoice"}, 5),
        ({"topic": "A lost Parcel", "plan": "paid"}, 3),
        ({"topic": "parcel", "plan": "free"}, 5),
        ({"topic": "parcel"}, 5),
        ({"topic": "x", "day": "2027-03-01"}, 4),
        ({"topic": "x", "day": "2027-03-02"}, 5),
    ):
        assert (await bench.call("route", **arguments)).data["rule"] == rule, arguments
    found = await bench.call("route", topic="invoice", amount=20)
    assert (found.summary, found.data) == ('By rule 2, team is "billing".', {"rule": 2, "team": "billing"})


async def test_it_never_guesses(bench):
    await declare(bench, hit_policy="unique")
    assert (await bench.call("route", topic="other")).error.code == "not_found"
    assert "Rules 1 and 2 both match" in (await bench.call("route", topic="invoice", amount=550)).summary
    assert (await bench.call("route", topic="x", day="01/02/2027")).error.code == "invalid_arguments"


async def test_collect_gives_every_match(bench):
    await declare(bench, hit_policy="collect")
    found = await bench.call("route", topic="invoice", amount=550)
    assert found.data == {"items": [{"rule": 1, "team": "finance"}, {"rule": 2, "team": "billing"}]}
    assert (await bench.call("route", topic="other")).data == {"items": []}


@pytest.mark.parametrize(
    ("when", "told"),
    [
        ({"topci": "a"}, "Rule 1 tests topci"),
        ({"plan": "payed"}, "'payed' is not one of"),
        ({"amount": "> 500"}, "is not of type 'number'"),
        ({"amount": {"above": "500"}}, "without quotes"),
        ({"amount": {"at_lest": 5}}, 'did you mean "at_least"'),
        ({"topic": {"above": 5}}, 'type = "number"'),
        ({}, "Put it last"),
    ],
)
async def test_a_rule_that_could_never_match_is_refused(bench, when, told):
    assert told in await declare(bench, [{"when": when, "then": {"team": "a"}}, *RULES])
