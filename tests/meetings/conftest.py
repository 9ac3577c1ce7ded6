import pytest

from tests.support.app import furnish


@pytest.fixture
def home(home):
    furnish(home)
    return home
