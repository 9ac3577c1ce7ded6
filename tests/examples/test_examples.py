import json

import pytest

from examples.daily_report import __main__ as daily_report
from examples.help_desk import __main__ as help_desk
from examples.stock import __main__ as stock
from examples.ticket_triage import __main__ as ticket_triage
from tests.support.model import ScriptedModel, call


@pytest.mark.parametrize(("word", "count"), [("y", 111), ("n", 120)])
def test_the_stock_is_corrected_only_after_approval(word, count):
    assert stock.main(lambda _: word) == count


def test_a_ticket_goes_to_the_team_that_solved_the_senders_earlier_ones():
    ticket = ticket_triage.main(lambda _: "y")
    assert (ticket["team"], ticket["priority"]) == ("billing", "high") and "within 4 hours" in ticket["reason"]


def test_the_daily_report_is_posted_by_a_model_that_saw_totals_and_no_address():
    orders = sum(hour["orders"] for hour in daily_report.metrics()["hours"])
    with ScriptedModel() as model:
        model.script(call("shop_metrics"), call("post_report", text=f"{orders} orders."))
        posts = daily_report.main(model.toml)
    assert posts == [{"msg_type": "text", "content": {"text": f"{orders} orders."}}]
    assert f'"sum":{orders}' in model.prompt(1)
    assert len(model.requests[1]["messages"][-1]["content"]) < len(json.dumps(daily_report.metrics())) / 3
    assert not any(text in json.dumps(model.requests) for text in (daily_report.WEBHOOK, "127.0.0.1", "m3trics-k3y"))


def test_the_help_desk_answers_looks_up_or_hands_over():
    (notes, shipped, lost, not_theirs), tickets = help_desk.main()
    assert "within 30 days" in notes and "shipped on 8 March" in shipped
    assert lost == not_theirs == "A person will get back to you."
    assert [(ticket.level, ticket.summary) for ticket in tickets] == [("manual", "Answer ana"), ("manual", "Answer bo")]
    assert "lost by the carrier" in tickets[0].preview and "Enamel mug" not in tickets[1].preview
