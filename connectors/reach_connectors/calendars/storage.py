"""The `Storage` protocol that every calendar backend implements, and its data types.

A storage holds collections, which the person knows as calendars. A collection holds resources, each an iCalendar
text under an href, with an etag that changes when the text does. A resource holds one item, or all of them.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, Protocol, runtime_checkable

from reach_connectors.encoding import Encoding, decode_with_encoding

LARGEST = 64 * 2**20
"""Bytes in a calendar file or in a server's reply."""
KINDS = frozenset({"VEVENT", "VTODO"})
FOLD_INSIDE_CHARACTER = re.compile(rb"(?<=[\x80-\xff])(\r?\n[ \t])([\x80-\xbf]+)")


@dataclass(frozen=True, slots=True)
class Resource:
    """One iCalendar text in a collection, and the etag of that version."""

    etag: str
    """Empty if it is not known, so that the next pull reads the resource again."""
    text: str
    fault: str = ""
    """Why there is no text."""


@dataclass(frozen=True)
class Scheduling:
    """What becomes of the invitations and answers that are written to a calendar (RFC 6638)."""

    delivery: Literal["local", "none", "server", "unknown"] = "local"
    """Only "server" delivers them. "none" is a server that does not, and "unknown" one that does not say."""
    addresses: tuple[str, ...] = ()
    """The e-mail addresses by which the server knows the person."""
    outbox: str = ""
    """The URL that answers free/busy requests."""


@dataclass(frozen=True)
class Collection:
    """One calendar in a storage: its resources by href, and what the storage says about it."""

    address: str
    title: str = ""
    resources: Mapping[str, Resource] = field(default_factory=dict)
    kinds: frozenset[str] = KINDS
    writable: bool = True
    token: str | None = None
    """The sync token from which the next pull continues."""
    only: str | None = None
    """The href of the one resource that holds every item, if the collection is a single file."""
    fault: str = ""
    """Why the last pull could not update this collection, although it could read the account."""
    withheld: frozenset[str] = frozenset()
    """The hrefs that the server lists but gave no text for. `resources` keeps any earlier text of them."""
    default: bool = False
    """Whether the server prefers it for new items."""
    busy: bool = True
    """False if the server says that its events take up no time."""
    scheduling: Scheduling = Scheduling()


Collections = Mapping[str, Collection]
"""By address."""
BusyTimes = Mapping[str, Sequence[tuple[datetime, datetime]]]
"""By e-mail address. Someone whose time is not known has no entry."""


class Storage(Protocol):
    """A backend that holds calendars. Both methods block, and are never called at the same time."""

    def pull(self, known: Collections) -> Collections:
        """Return the current collections, fetching only what differs from `known`. Raises `ConnectorError`."""

    def put(self, collection: Collection, href: str, text: str | None) -> None:
        """Write a resource, or remove it if `text` is None. Raises `Raced` if it differs from `collection`'s copy."""


@runtime_checkable
class SharedFiles(Protocol):
    """A storage whose files other programs save too."""

    def wait_until_quiet(self, address: str, href: str) -> None:
        """Block until nobody is saving a resource, or raise `Unreachable`."""


@runtime_checkable
class FreeBusyServer(Protocol):
    """A storage that may know when other people are busy."""

    def free_busy(self, scheduling: Scheduling, people: Sequence[str], start: datetime, end: datetime) -> BusyTimes:
        """Ask for the busy times of people, by e-mail address. Raises `ConnectorError`."""


def decode_ical(data: bytes) -> tuple[str, Encoding]:
    """Decode iCalendar bytes, and return the text and its encoding.

    RFC 5545 folds bytes, so a fold may fall inside a character. Such a fold is first moved behind the character.
    """
    return decode_with_encoding(data if data.isascii() else FOLD_INSIDE_CHARACTER.sub(rb"\2\1", data))


def is_calendar(text: str) -> bool:
    return re.search(r"^[ \t]*BEGIN:(VCALENDAR|VEVENT|VTODO)", text, re.I | re.M) is not None
