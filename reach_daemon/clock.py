"""The time, where the person is."""

from dataclasses import dataclass
from datetime import date, datetime
from zoneinfo import ZoneInfo


@dataclass(frozen=True)
class Clock:
    zone: ZoneInfo

    def now(self) -> datetime:
        return datetime.now(self.zone)

    def today(self) -> date:
        return self.now().date()

    def at(self, timestamp: float) -> datetime:
        """A stored moment in the person's zone, to the second."""
        return datetime.fromtimestamp(int(timestamp), self.zone)
