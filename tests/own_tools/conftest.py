import pytest

from tests.support.own_tools import open_bench
from tests.support.service import Service


@pytest.fixture
async def bench(home):
    async with open_bench(home) as made:
        yield made


@pytest.fixture
def service():
    with Service() as made:
        yield made


@pytest.fixture
def secret(monkeypatch):
    """It is in the environment as PLANTED."""
    monkeypatch.setenv("PLANTED", value := "pl4nted/s3cret+key")
    return value
