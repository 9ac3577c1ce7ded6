"""What a source is opened with: the settings, the shared services, and the data that sources share."""

from dataclasses import dataclass
from functools import cached_property

from reach_daemon.clock import Clock
from reach_daemon.config.secrets import Secrets
from reach_daemon.config.settings import Settings
from reach_daemon.models.embeddings import ServerEmbedder
from reach_daemon.paths import Home
from reach_daemon.sources.calendars import Calendars
from reach_daemon.sources.minutes import MinutesReader
from reach_daemon.sources.notes import Notes
from reach_daemon.sources.todos import Todos
from reach_daemon.store.database import Database
from reach_daemon.store.suggestion_cache import SuggestionCache
from reach_daemon.store.update_feed import UpdateFeed


@dataclass(frozen=True)
class SourceContext:
    """Calendars, notes and todos are shared here because they use each other: a todo can be in a calendar or a note."""

    settings: Settings
    home: Home
    cache: Database
    secrets: Secrets
    feed: UpdateFeed
    clock: Clock

    @cached_property
    def calendars(self) -> Calendars:
        return Calendars(self.settings, self.home, self.cache, self.secrets, self.feed, self.clock)

    @cached_property
    def notes(self) -> Notes:
        embedder = ServerEmbedder(self.settings, self.secrets) if self.settings.search.semantic else None
        return Notes(self.settings, self.home, self.cache, self.feed, self.clock, embedder)

    @cached_property
    def todos(self) -> Todos:
        return Todos(self.settings, self.calendars, self.notes)

    @cached_property
    def minutes(self) -> MinutesReader:
        suggestions = None if self.settings.model.provider == "none" else SuggestionCache(self.cache)
        return MinutesReader(self.notes, self.settings.me.names, suggestions)
