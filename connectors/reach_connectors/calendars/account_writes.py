"""Writes patches to a calendar account, and reads each one back."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime
from typing import TypeVar

from reach_connectors.calendars.account import CalendarAccount, in_daemon_thread
from reach_connectors.calendars.editing import rebase as patching
from reach_connectors.calendars.snapshot import CalendarSnapshot
from reach_connectors.calendars.storage import SharedFiles
from reach_connectors.errors import ConnectorError, Declined, Raced, Stale, Uncertain, Unreachable
from reach_connectors.patches import Outcome, Patch

T = TypeVar("T")


class WritableAccount(CalendarAccount):
    """A calendar account that accepts patches, as a `Writable`."""

    async def rebase(self, patch: Patch) -> Patch:
        return await _examine(patching.rebase, await self._synced_calendar(patch), patch, datetime.now(UTC))

    async def outcome(self, patch: Patch) -> Outcome:
        return await _examine(patching.outcome, await self._synced_calendar(patch), patch)

    async def write(self, patch: Patch) -> Patch:
        """Write a rebased patch, read the item back, and return the patch with what was stored.

        A reply of success proves nothing by itself, since a sign-in page gives one too.
        """
        try:
            async with self._turn:
                await self._put(patch)
                await self._refresh()
                return await self._read_back(patch)
        except Uncertain:
            # The sync token may lag behind the write, so the next pull lists the calendar in full.
            address = patching.address_of(patch)
            self._collections = {
                at: replace(each, token=None) if at == address else each for at, each in self._collections.items()
            }
            raise
        finally:
            await self._changed(self)

    async def _put(self, patch: Patch) -> None:
        calendar = self._readable(patch)
        href, text = await asyncio.to_thread(patching.render_resource, calendar, patch)
        collection = self._collections[calendar.collection.address]
        try:
            await in_daemon_thread(lambda: self._storage.put(collection, href, text))
        except (Unreachable, Uncertain, Raced):
            raise
        except ConnectorError as error:
            raise Declined(str(error)) if self.remote else error from None

    async def _read_back(self, patch: Patch) -> Patch:
        try:
            stored = await asyncio.to_thread(patching.as_stored, self._readable(patch), patch)
        except ConnectorError as error:
            raise Uncertain(f"It could not be read back. {error}") from None
        if stored is None:
            raise Uncertain(f"{self.name} answered as if it had taken the change, but does not show it.")
        return stored

    async def _synced_calendar(self, patch: Patch) -> CalendarSnapshot:
        if self.remote is None:
            await asyncio.to_thread(self._wait_until_quiet, patch)
        await self.sync()
        return self._readable(patch)

    def _wait_until_quiet(self, patch: Patch) -> None:
        if isinstance(self._storage, SharedFiles):
            self._storage.wait_until_quiet(patching.address_of(patch), patching.href_of(patch))

    def _readable(self, patch: Patch) -> CalendarSnapshot:
        """Return the patch's calendar as last pulled. Raises `Unreachable` if that pull could not read the item."""
        if self._failure:
            raise Unreachable(f"{self.name}: {self._failure}")
        calendar = self._calendar(patch)
        if calendar.collection.fault:
            raise Unreachable(f"{calendar.name}: {calendar.collection.fault}")
        if (href := patching.href_of(patch)) in calendar.collection.withheld:
            raise Unreachable(f"{calendar.name}: The server lists {href} but does not give its content.")
        return calendar

    def _calendar(self, patch: Patch) -> CalendarSnapshot:
        for calendar in self.calendars:
            if calendar.collection.address == patching.address_of(patch):
                return calendar
        raise Stale(f"Its calendar is no longer in {self.name}.")


async def _examine(look: Callable[..., T], *arguments: object) -> T:
    """Run a check of an item in a thread.

    A truncated or duplicated item raises `Unreachable`, so that the change waits until it is repaired.
    """
    try:
        return await asyncio.to_thread(look, *arguments)
    except Stale:
        raise
    except ConnectorError as error:
        raise Unreachable(str(error)) from None
