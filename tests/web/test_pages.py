"""The pages and their forms as plain HTTP, which is also how they work in a browser that runs no script."""

import html
import re

import pytest

from reach_daemon.web.markup import markdown
from tests.support.app import ics
from tests.support.model import call


@pytest.fixture(scope="module")
def phone(daemon):
    device = daemon.device("plain")
    device.follow_redirects = True
    return device


def words(response):
    assert response.status_code < 500, response.text
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", response.text)).split())


def cards(response):
    return re.findall(r'<article [^>]*id="p-(\w+)"', response.text)


def values(response, name):
    return list(map(html.unescape, re.findall(rf'name="{name}" value="([^"]*)"', response.text)))


def propose(web, tool, **arguments):
    result = web.home.client.call(tool, arguments)
    assert result.status == "pending", result.summary
    return result.proposal_id


def test_no_page_changes_anything_or_names_another_host(web, phone):
    move = propose(web, "move_event", event="dentist", when="friday at 10")
    before = web.home.client.audit().entries
    for path in ("/", "/?date=tomorrow", "/inbox", "/decided", f"/inbox/{move}/times", "/chat", "/permissions"):
        page = phone.get(path)
        assert page.status_code == 200 and "Reach" in words(page)
        for address in re.findall(r'(?:href|src|action)="([^"]*)"', page.text):
            assert re.fullmatch(r"/(?!/).*", address)
            assert not address.startswith("/static/") or phone.get(address).status_code == 200
    phone.get(f"/inbox/{move}?decision=approve")
    assert web.home.client.audit().entries == before


def test_what_is_overdue_from_others_is_listed_once_and_can_be_ticked(web, phone):
    web.home.write("todo.txt", "Signed lease waiting:Noor due:2027-03-08\nWater the plants due:2027-03-10\n")
    web.home.client.sync()
    today = phone.get("/")
    assert re.search(r"Water the plants .* Overdue from others Noor: Signed lease was due Mon 8 Mar", words(today))
    assert len(values(today, "todo")) == 1
    [owed] = values(today, "owed")
    after = phone.post("/tick", data={"owed": owed, "back": "/"})
    assert web.home.client.proposal(cards(after)[0]).status == "applied"
    assert "Overdue from others" not in words(after)


def test_a_card_shows_its_warning_the_day_and_other_times(web, phone):
    move = propose(web, "move_event", event="dentist", when="today at 11:30")
    card = words(phone.get("/inbox"))
    assert f"Warning: {web.home.client.proposal(move).warnings[0]}" in card
    assert re.search(r"Before: .*15:00.* After: .*11:30.* Wed 10 Mar as it would be .* Dentist moved clash", card)
    when = values(phone.get(f"/inbox/{move}/times"), "when")[0]
    [chosen] = cards(
        phone.post(f"/inbox/{move}", data={"decision": "time", "when": when, "back": f"/inbox?shown={move}"})
    )
    assert web.home.client.proposal(chosen).replaces == move and not web.home.client.proposal(chosen).warnings
    page = phone.post(f"/inbox/{chosen}", data={"decision": "respond", "text": "Not this week"})
    assert "Rejected" in words(page) and web.home.client.proposal(chosen).response == "Not this week"


def test_a_conflict_can_be_ended_by_moving_the_other_event(web, phone):
    for uid in ("one", "two"):
        web.dav.put(web.calendar, f"{uid}.ics", ics(uid, f"Call {uid}", "0316T1000", "0316T1100"))
    web.home.client.sync()
    for tool, more in {"move_event": {"when": "2027-03-16 14:00"}, "cancel_event": {}}.items():
        first = propose(web, tool, event="call one", **more)
        page = phone.get(f"/inbox/{first}/times")
        other = re.search(r'ove Call two instead.*?name="decision" value="([^"]+)"', page.text, re.DOTALL)[1]
        [made] = cards(phone.post(f"/inbox/{first}", data={"decision": other, "when": "2027-03-16 15:00"}))
        assert web.home.client.proposal(made).summary.startswith('Move "Call two"')
        assert not web.home.client.proposal(first).in_inbox


def test_a_plan_is_one_card_whose_blocks_can_be_dropped(web, phone):
    page = phone.post("/plan", data={"date": "2027-03-10"})
    [plan], drops = cards(page), [each for each in values(page, "decision") if each.startswith("drop ")]
    assert len(drops) == len(web.home.client.proposal(plan).schedule.blocks) == 2
    [smaller] = cards(phone.post(f"/inbox/{plan}", data={"decision": drops[0]}))
    assert [f"drop {block.key}" for block in web.home.client.proposal(smaller).schedule.blocks] == drops[1:]


def test_a_decision_that_comes_too_late_changes_nothing_and_says_where_the_first_was_taken(web, phone):
    todo = propose(web, "add_todo", title="Too late")
    web.device("tablet").post(f"/v1/proposals/{todo}/reject")
    page = phone.post(f"/inbox/{todo}", data={"decision": "approve", "status": "pending"})
    assert "Rejected" in words(page) and "Decided elsewhere, on “tablet”." in words(page)
    assert "Too late" not in (web.home.folder / "todo.txt").read_text()


def test_a_full_inbox_stays_under_60_kb_and_every_proposal_can_be_reached(web, phone):
    long = propose(web, "append_note", path="boiler", text="很长的一段话。" * 10_000)
    made = [long, *(propose(web, "add_event", title=f"{'会' * 150} {n}", when="tomorrow 15:00") for n in range(16))]
    page, seen = phone.get("/inbox"), []
    assert f'id="f-{long}"' not in page.text and "Approve" in words(phone.get(f"/inbox/{long}"))
    files = [f"/static/{name}" for name in ("reach.css", "live.js", "icon.svg", "manifest.json", "offline.js")]
    rest = sum(len(phone.get(each).content) for each in [*files, "/offline", "/static/icon-192.png"])
    while True:
        assert len(page.content) + rest < 60_000
        seen += cards(page)
        if not (more := re.search(r'href="(/inbox\?from=\w+)"', page.text)):
            break
        page = phone.get(more[1])
    assert seen == made


def test_chat_answers_without_script(web, phone):
    web.model.script(call("add_todo", title="Buy stamps"))
    page = phone.post("/chat", data={"text": "add a todo: buy stamps"})
    assert cards(page) == [each.id for each in web.home.client.inbox().proposals] != []


def test_an_old_permissions_page_proposes_only_what_was_changed_on_it(web, phone):
    form = {"profile": "desk", "desk.was.tools": "list_reminders", "desk.tools": ["list_reminders", "agenda"]}
    form |= {
        "desk.calls": "60",
        "desk.period": "hour",
        "desk.rates": "agenda: 1/second\r\n",
        "desk.networks": "::1, ::2",
    }
    [made] = cards(page := phone.post("/permissions", data=form))
    assert web.home.client.proposal(made).arguments == {
        "name": "desk",
        "allow": ["agenda"],
        "rate": "60/hour",
        "rates": {"agenda": "1/second"},
        "networks": ["::1", "::2"],
    }
    assert values(page, "decision") == ["reject", "respond"]
    assert phone.post(f"/inbox/{made}", data={"decision": "approve"}).status_code == 403


@pytest.mark.parametrize(
    ("path", "form", "said"),
    [
        ("/permissions", {"profile": "desk"}, "Nothing has been changed."),
        ("/permissions", {"profile": "desk", "desk.networks": "office"}, '"office" is not an IP address'),
        ("/permissions", {"profile": "desk", "desk.rates": "agenda"}, "a tool and its limit"),
        ("/permissions", {"profile": ["desk", "gone"], "desk.scopes": "a", "gone.scopes": "a"}, "no profile called"),
        ("/inbox/ffffffffff", {"decision": "approve"}, "There is no proposal"),
        ("/pair", {"link": "https://example.org/"}, "not a link from"),
    ],
)
def test_a_bad_form_says_why_and_leaves_no_proposal(web, phone, path, form, said):
    assert said in words(phone.post(path, data=form))
    assert web.home.client.inbox().proposals == []


def test_a_form_never_leads_to_another_site(web, phone):
    todo = propose(web, "add_todo", title="Stay here")
    for back in ("//example.org", "https://example.org", "/\\example.org", "/\t/example.org"):
        reply = phone.post(f"/inbox/{todo}", data={"decision": "reject", "back": back}, follow_redirects=False)
        assert reply.headers["Location"] == f"/inbox/{todo}"


def test_a_pasted_pairing_link_opens_its_page(web):
    link = web.home.client.pair("pasted").url
    assert "As “pasted”" in words(web.http().post("/pair", data={"link": f" {link}\n"}, follow_redirects=True))


def test_hidden_characters_are_shown(web, phone):
    propose(web, "append_note", path="boiler", text="pay \u202e001 euros")
    assert "pay <U+202E>001 euros" in words(phone.get("/inbox"))


@pytest.mark.parametrize(
    ("reply", "shown"),
    [
        ("**a** <b>c</b>", "<strong>a</strong> &lt;b&gt;c&lt;/b&gt;"),
        ("[here](https://example.org/?q=secret)", "here (https://example.org/?q=secret)"),
        ("![](https://example.org/a.png)", "! (https://example.org/a.png)"),
        ("<https://example.org>", "https://example.org"),
        ("&#x202e;\u202e", "&amp;#x202e;&lt;U+202E&gt;"),
    ],
)
def test_a_reply_has_no_link_image_or_html(reply, shown):
    assert markdown(reply) == f"<p>{shown}</p>\n"
