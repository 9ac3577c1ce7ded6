import pytest

from tests.support.app import furnish, opened


@pytest.fixture
async def app(home):
    furnish(home)
    async with opened(home) as made:
        yield made
