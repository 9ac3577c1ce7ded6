"""The web app in a real Chromium, at a phone's size and at a desktop's."""

import re
import threading
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.home import PATIENCE
from tests.support.model import Chunks, Silence, call

SIZES = {"phone": {"width": 390, "height": 844}, "desktop": {"width": 1280, "height": 800}}
AT_REST = "/offline"
"""A page that follows no updates."""
expect.set_options(timeout=PATIENCE * 1000)
on_a_phone = pytest.mark.parametrize("paired", ["phone"], indirect=True)


@pytest.fixture(scope="module")
def browser(chromium):
    """For this module only, since Playwright keeps an event loop running that async tests cannot share."""
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module")
def faults():
    """Script errors, breaches of the content policy, and requests to another host."""
    return []


@pytest.fixture(scope="module")
def tabs(browser, daemon, faults):
    """One paired tab of each size for all the tests, since a new window costs Chromium more than most tests do."""
    made = {}
    for name, size in SIZES.items():
        touch = name == "phone"
        context = browser.new_context(viewport=size, base_url=daemon.url, is_mobile=touch, has_touch=touch)
        context.set_default_timeout(PATIENCE * 1000)
        tab = made[name] = context.new_page()
        tab.on("pageerror", lambda error: faults.append(error))
        tab.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
        tab.on("request", lambda sent: sent.url.startswith(f"{daemon.url}/") or faults.append(sent.url))
        tab.goto(daemon.home.client.pair(name).url)
        tab.get_by_role("button", name="Pair").click()
        expect(tab.get_by_role("heading", level=1)).to_contain_text("Today")
        tab.goto(AT_REST)
    return made


@pytest.fixture(params=SIZES)
def paired(request):
    return request.param


@pytest.fixture
def page(tabs, faults, web, paired):
    """A tab that must end with no faults."""
    yield tabs[paired]
    tabs[paired].goto(AT_REST)
    tabs[paired].emulate_media(color_scheme="light")
    found, faults[:] = faults[:], []
    assert found == []


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def propose(web, tool, **arguments):
    return web.home.client.call(tool, arguments).proposal_id


def todos(web):
    return (web.home.folder / "todo.txt").read_text()


def send(page, text):
    page.get_by_role("textbox", name="Message").fill(text)
    page.keyboard.press("Enter")


@contextmanager
def paused_reply(web, first, rest):
    """The model says `first`, and `rest` only when the block ends."""
    go_on = threading.Event()

    def lines():
        yield {"message": {"content": first}}
        go_on.wait(PATIENCE)
        yield from ({"message": {"content": rest}}, {"done": True, "done_reason": "stop"})

    web.model.script(Chunks(lines()))
    try:
        yield
    finally:
        go_on.set()


def test_a_move_arrives_is_approved_on_radicale_and_is_undone(page, web, paired):
    def start():
        return re.search(r"DTSTART.*:(\d{8}T\d{4})", web.dav.contents(web.calendar)["dentist.ics"])[1]

    page.goto("/inbox")
    expect(page.get_by_text("Nothing is waiting for you.")).to_be_visible()
    move = propose(web, "move_event", event="dentist", when="friday at 10")
    card = page.get_by_role("article")
    expect(card.locator("del")).to_contain_text("Thursday 11 March 2027, 15:00")
    expect(card.locator("ins")).to_contain_text("Friday 12 March 2027, 10:00")
    expect(card.locator(".moved b")).to_have_text("Dentist")
    button(card, "Approve").click()
    expect(card.locator(".state")).to_have_text("Applied")
    assert (start(), web.home.client.proposal(move).decided_by) == ("20270312T0900", f"device:{paired}")
    button(card, "Undo").click()
    expect(card.locator(".state")).to_have_text("Undone")
    assert start() == "20270311T1400"


def test_a_todo_is_captured_and_ticked(page, web):
    page.goto("/")
    page.get_by_role("textbox").fill("(A) call Ana today +tax")
    expect(page.locator("#reading")).to_contain_text("call Ana")
    button(page, "Add").click()
    expect(page.get_by_role("textbox")).to_have_value("")
    assert "Ana" not in todos(web)
    button(page, "Approve").click()
    expect(page.locator(".state")).to_have_text("Applied")
    assert re.search(r"^\(A\) .*call Ana due:2027-03-10 \+tax$", todos(web), re.MULTILINE)
    page.get_by_role("link", name="Close").click()
    page.get_by_role("button", name="Tick call Ana").click()
    expect(button(page, "Undo")).to_be_visible()
    assert re.search(r"^x .*call Ana", todos(web), re.MULTILINE)


def test_chat_streams_and_its_proposal_is_decided_in_place(page, web):
    page.goto("/chat")
    with paused_reply(web, "Good morning to you, Sam. It is a fine day. ", "How can I **help**?"):
        send(page, "hello")
        expect(page.locator("#streamed")).to_contain_text("Good morning")
    expect(page.locator(".assistant strong")).to_have_text("help")
    expect(page.get_by_role("main").get_by_text("Good morning")).to_have_count(1)
    web.model.script(call("add_todo", title="买邮票"))
    send(page, "add a todo 买邮票")
    button(page.get_by_role("article"), "Approve").click()
    expect(page.locator(".state")).to_have_text("Applied")
    assert "买邮票" in todos(web)


@on_a_phone
def test_an_answer_is_stopped(page, web):
    page.goto("/chat")
    web.model.script(silence := Silence())
    send(page, "hello")
    assert silence.began.wait(PATIENCE)
    button(page, "Stop").click()
    expect(page.locator(".assistant")).to_have_text("Cancelled.")
    assert silence.hung_up.wait(PATIENCE)


def test_a_permission_is_proposed_here_and_approved_on_the_socket(page, web, paired):
    tool, settings = {"phone": "agenda", "desktop": "add_todo"}[paired], web.home.paths.settings
    before = settings.read_text()
    page.goto("/permissions")
    page.get_by_label(f"desk may use {tool}", exact=True).check()
    button(page, "Propose the changes").click()
    expect(page.locator("ins")).to_contain_text(f'"{tool}"]  # reads only')
    expect(button(page, "Approve")).to_have_count(0)
    assert settings.read_text() == before
    web.home.client.approve(page.url.rpartition("/")[2])
    expect(page.get_by_text("Decided elsewhere, on Reach's own machine.")).to_be_visible()
    assert settings.read_text() == before.replace("]  # reads only", f', "{tool}"]  # reads only')
    page.goto("/permissions")
    expect(page.get_by_label(f"desk may use {tool}", exact=True)).to_be_checked()


@on_a_phone
def test_a_live_update_keeps_what_is_typed_and_what_was_decided_elsewhere(page, web):
    first, second = (propose(web, "add_todo", title=title) for title in ("One", "Two"))
    page.goto("/inbox")
    page.locator(f"#p-{second}").get_by_text("Respond").click()
    page.get_by_role("textbox").fill("Make it Thr")
    web.home.client.reject(first)
    expect(page.locator(f"#p-{first}")).to_contain_text("Decided elsewhere")
    page.keyboard.type("ee\n")
    expect(page.locator(".state")).to_have_text(["Rejected", "Rejected"])
    assert web.home.client.proposal(second).response == "Make it Three"


@on_a_phone
def test_markup_stays_text(page, web):
    def shows_as_text(*places):
        for place in places:
            expect(page.locator(place).filter(has_text=web.markup).first).to_be_attached()
        assert page.locator("main img, main script").count() == 0 and page.evaluate("window.ran") is None

    page.goto("/")
    page.get_by_role("textbox").fill("buy <img src=x> milk")
    expect(page.locator("#reading")).to_contain_text("buy <img src=x> milk")
    shows_as_text(".timeline b", ".todo")
    propose(web, "append_note", path="boiler", text=web.markup)
    page.goto("/inbox")
    shows_as_text(".diff div", ".diff ins")
    page.goto("/chat")
    with paused_reply(web, "Good morning &amp; hello, Sam. It is a fine day. ", web.markup):
        send(page, web.markup)
        expect(page.locator("#streamed")).to_contain_text("&amp;")  # the daemon holds back what follows a "<"
    shows_as_text(".user", ".assistant")
    expect(page.locator("#stop")).to_have_count(0)
    web.model.script(call("read_note", path=f"no {web.markup}"))
    send(page, "read my note")
    shows_as_text(".tool")


@pytest.mark.parametrize("paired", ["desktop"], indirect=True)
def test_it_works_by_keyboard(page, web):
    def tab_to(control):
        for _ in range(30):
            page.keyboard.press("Tab")
            if control.evaluate("control => control === document.activeElement"):
                assert control.evaluate("control => getComputedStyle(control).outlineStyle") == "solid"
                return
        pytest.fail(f"Tab never reached {control}")

    def press(control, key="Enter"):
        tab_to(control)
        page.keyboard.press(key)

    page.goto("/")
    tab_to(page.get_by_role("textbox"))
    page.keyboard.type("oil the gate\n")
    expect(page.get_by_role("article")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.get_by_role("article")).to_have_count(0)
    press(page.get_by_role("link", name="Inbox"))
    page.wait_for_url("/inbox")
    press(button(page, "Approve"))
    expect(page.get_by_role("status")).to_have_text("Applied")
    expect(page.get_by_role("article")).to_be_focused()  # not Undo, which a second Enter would press
    assert "oil the gate" in todos(web)
    page.goto("/permissions")
    press(page.get_by_label("desk may use list_todos"), "Space")
    page.keyboard.press("Enter")
    expect(page.locator("ins")).to_contain_text('"list_todos"')


@pytest.mark.parametrize(("paired", "theme"), [("phone", "light"), ("desktop", "dark")], indirect=["paired"])
def test_axe_finds_nothing_serious_and_no_page_is_too_wide(page, web, axe, paired, theme):
    move = propose(web, "move_event", event="dentist", when="today at 11:30")
    propose(web, "plan_day", when="today")
    propose(web, "change_profile", name="desk", rate="1/day")
    web.home.client.approve(propose(web, "add_todo", title="Unbreakable" * 20))
    web.model.script("# Title\n\n| a | b |\n|:-|-:|\n| 1 | 2 |\n\n```\ncode\n```")
    chat = web.home.client.ask("hello").conversation
    page.emulate_media(color_scheme=theme)
    paths = [f"/?proposal={move}", "/inbox", f"/inbox/{move}/times", "/decided", f"/chat/{chat}", "/permissions"]
    for path in [*paths, "/pair/spent"]:
        page.goto(path)
        page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
        page.evaluate(axe)
        found = page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
        serious = [each for each in found if each["impact"] in ("serious", "critical")]
        assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == [], path
        assert page.evaluate("document.documentElement.scrollWidth") <= SIZES[paired]["width"], path


def test_the_first_load_of_a_full_inbox_is_under_60_kb(browser, tabs, web):
    for number in range(14):
        propose(web, "add_event", title=f"Meeting {number}", when="today at 11:15")
    with browser.new_context(storage_state=tabs["phone"].context.storage_state(), viewport=SIZES["phone"]) as fresh:
        page = fresh.new_page()
        page.goto(f"{web.url}/inbox")
        sizes = page.evaluate("performance.getEntries().filter((each) => each.transferSize).map((e) => e.transferSize)")
    assert len(sizes) >= 3 and sum(sizes) < 60_000


@on_a_phone
def test_it_can_be_installed_and_says_when_the_daemon_is_stopped(page, web):
    todo = propose(web, "add_todo", title="Later")
    page.goto("/inbox")
    page.evaluate("navigator.serviceWorker.ready")
    manifest = page.context.new_cdp_session(page).send("Page.getAppManifest")
    assert manifest["errors"] == [] and '"standalone"' in manifest["data"]
    web.home.stop()
    expect(page.get_by_text("Reach is not answering.")).to_be_visible()
    button(page, "Approve").click()
    expect(page.get_by_text("No answer came")).to_be_visible()
    with page.context.new_page() as opened_now:
        opened_now.goto("/")
        expect(opened_now.get_by_role("heading")).to_have_text("Reach is not answering")
    web.home.client.reject(todo)  # which starts it again
    expect(page.locator(".state")).to_have_text("Rejected")
    expect(page.get_by_text("Reach is not answering.")).to_be_hidden()
