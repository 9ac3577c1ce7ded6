import pytest

from tests.support.home import RunningHome


@pytest.fixture
def home(tmp_path):
    with RunningHome(tmp_path / "home") as made:
        yield made
