import pytest

from tests.support.model import ScriptedModel


@pytest.fixture
def server():
    with ScriptedModel() as model:
        yield model
