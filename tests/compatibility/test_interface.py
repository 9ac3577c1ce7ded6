from tests.compatibility.interface import current, released


def test_nothing_that_was_released_is_gone():
    old, now = released(), current()
    assert "--json" in old["command reach agenda"]
    assert [name for name in old if name not in now] == []
    assert {name: gone for name in old if (gone := old[name] - now[name])} == {}
