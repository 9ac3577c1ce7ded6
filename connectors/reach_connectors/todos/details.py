"""The details that can be set on a todo besides its title, due date and priority."""

from dataclasses import dataclass
from datetime import date, datetime
from enum import Enum
from typing import Any


class Keep(Enum):
    KEEP = "keep"


KEEP = Keep.KEEP


@dataclass(frozen=True)
class TodoDetails:
    """The details to set. `KEEP` leaves one as it is, and None (or no tags) clears it."""

    scheduled: datetime | date | Keep | None = KEEP
    start: datetime | date | Keep | None = KEEP
    minutes: int | Keep | None = KEEP
    tags: tuple[str, ...] | Keep = KEEP
    """All the tags that it is to have, each one word without a sign."""
    project: str | Keep | None = KEEP
    waiting: str | Keep | None = KEEP
    """Whom it waits on, or "" if it waits on nobody in particular."""

    def given(self) -> dict[str, Any]:
        """Return the details that are set or cleared, by name."""
        return {name: value for name, value in vars(self).items() if value is not KEEP}


NO_DETAILS = TodoDetails()
