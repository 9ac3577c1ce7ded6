import pytest

from tests.support.model import ScriptedModel
from tests.support.tui import demo_home


@pytest.fixture(autouse=True)
def colour(monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)


@pytest.fixture(scope="session")
def shared_demo(tmp_path_factory):
    with demo_home(tmp_path_factory.mktemp("demo")) as home:
        yield home


@pytest.fixture
def demo(shared_demo):
    """One daemon for many tests. Each finds the inbox empty and the sample data as it was."""
    yield shared_demo
    _restore(shared_demo.client)


def _restore(client):
    for proposal in reversed(client.inbox(everything=True).proposals):
        if proposal.status == "pending":
            client.reject(proposal.id)
        elif proposal.status == "applied":
            assert client.undo(proposal.id).status == "undone"


@pytest.fixture(scope="session")
def shared_chat(tmp_path_factory):
    with ScriptedModel() as model, demo_home(tmp_path_factory.mktemp("chat"), model) as home:
        yield home, model


@pytest.fixture
def chat(shared_chat):
    """Another shared daemon, and the scripted model behind it."""
    yield shared_chat
    home, model = shared_chat
    model.replies.clear()
    _restore(home.client)
