"""Caches the model's answers on whether lines of minutes are action items, so that it is asked about each only once."""

from reach_daemon.store.database import Database


class SuggestionCache:
    def __init__(self, cache: Database) -> None:
        self._cache = cache

    async def has(self, key: str) -> bool:
        return await self._cache.one("SELECT 1 FROM suggestions WHERE key = ?", (key,)) is not None

    async def put(self, key: str, accepted: bool) -> None:
        await self._cache.execute("INSERT OR REPLACE INTO suggestions VALUES (?, ?)", (key, accepted))

    async def accepted(self) -> set[str]:
        """Return the keys of the lines that the model took for action items."""
        return {key for (key,) in await self._cache.fetch("SELECT key FROM suggestions WHERE accepted")}
