"""From a `[[calendars]]` entry to the storage that it names."""

import hashlib
from urllib.parse import urlsplit

from reach_connectors.calendars.account import Remote
from reach_connectors.calendars.local import IcsFile, Vdir
from reach_connectors.calendars.storage import Storage
from reach_connectors.errors import Unreachable
from reach_daemon.config.secrets import Secrets
from reach_daemon.config.settings import CalendarSettings, SyncSettings
from reach_daemon.errors import SettingsError
from reach_daemon.store.calendars import CalendarCache
from reach_daemon.store.database import Database


def cache_key(entry: CalendarSettings) -> str:
    return hashlib.sha256(repr((entry.name, entry.url, entry.username, entry.subscribe)).encode()).hexdigest()[:32]


def remote_of(entry: CalendarSettings, sync: SyncSettings, cache: Database) -> Remote | None:
    """A subscription comes whole, so reads leave it alone between two regular syncs."""
    if entry.path:
        return None
    rest = sync.minutes * 60 if entry.subscribe else 0
    return Remote(CalendarCache(cache, cache_key(entry)), sync.timeout, rest, read_only=bool(entry.subscribe))


def open_storage(entry: CalendarSettings, sync: SyncSettings, secrets: Secrets) -> Storage:
    """Slow for a server, whose libraries it imports: call it in a thread."""

    def reveal(reference: str) -> str:
        try:
            return secrets.reveal(reference)
        except SettingsError as error:
            raise Unreachable(str(error)) from None

    def login() -> tuple[str, str] | None:
        username = entry.username or urlsplit(entry.url or "").username
        return (username, reveal(entry.password) if entry.password else "") if username else None

    if entry.path:
        is_file = entry.path.is_file() or (entry.path.suffix.lower() == ".ics" and not entry.path.is_dir())
        return IcsFile(entry.path) if is_file else Vdir(entry.path)
    if entry.url:
        from reach_connectors.calendars.dav import CalDav

        return CalDav(entry.url, sync.timeout, login)
    from reach_connectors.calendars.subscription import Subscription

    return Subscription(lambda: reveal(entry.subscribe or ""), sync.timeout, login)
