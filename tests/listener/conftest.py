import pytest

from tests.support.app import furnish
from tests.support.home import RunningHome
from tests.support.listener import Listener
from tests.support.own_tools import IMPORTS

SETTINGS = """
[[profiles]]
name = "helper"
tools = ["add_todo", "list_todos", "tide_*"]

[[profiles]]
name = "shop"
tools = ["tide_*", "add_todo"]
scopes = ["customer-*"]

[[profiles]]
name = "office"
tools = ["list_todos"]
networks = ["10.0.0.0/8"]

[[profiles]]
name = "mover"
tools = ["move_event"]

[[rules]]
tool = "add_todo"
caller = "token:trusted"
"""
TIDES = '''
@tool(level="read", cache=600)
def tide_times(harbour: str) -> dict:
    """High and low water for a harbour."""
    return {"harbour": harbour}

@tool(level="read", slow=True)
def tide_history(harbour: str) -> dict:
    """Past floods of a harbour."""
    return {"floods": 2}
'''


@pytest.fixture(scope="session")
def web(tmp_path_factory):
    """One daemon for all the tests. Loopback is its proxy, so a test can give a request any address."""
    with RunningHome(tmp_path_factory.mktemp("listener")) as home, Listener(home) as listener:
        furnish(home, SETTINGS + listener.settings + 'proxies = ["127.0.0.1"]')
        home.write("tools/tides.py", IMPORTS + TIDES)
        home.travel("2027-03-10T07:30:00+01:00")
        home.start()
        yield listener
