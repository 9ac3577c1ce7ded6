"""Finds the `Writable` that takes a patch, from the name of the patch's source."""

from collections.abc import Callable
from typing import Protocol, runtime_checkable

from reach_connectors.errors import ConnectorError
from reach_connectors.patches import Patch, Writable

FindWritable = Callable[[str], Writable]
"""Takes a patch's whole source, such as "calendar:work". Raises `ConnectorError` if that source no longer exists."""


@runtime_checkable
class Completing(Protocol):
    """A `Writable` whose service may say later how a write ended."""

    async def completion(self, patch: Patch) -> Patch | None:
        """Return a patch that was sent, with its receipt, once it is written. None leaves the question to `outcome`.

        Raises `InProgress` until then, and as `Writable.write` does if it failed or timed out.
        """


class WriterRegistry:
    """Each kind of source registers under the word that its patches' sources begin with, such as "calendar"."""

    def __init__(self) -> None:
        self._by_prefix: dict[str, FindWritable] = {}

    def register(self, prefix: str, find: FindWritable) -> None:
        if prefix in self._by_prefix:
            raise ValueError(f'Two kinds of source are called "{prefix}".')
        self._by_prefix[prefix] = find

    def find(self, source: str) -> Writable:
        prefix = source.partition(":")[0]
        if prefix not in self._by_prefix:
            raise ConnectorError(f'Reach has no kind of source called "{prefix}".')
        return self._by_prefix[prefix](source)
