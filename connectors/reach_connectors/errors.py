"""The errors that connectors raise. Each message is a sentence for the person, free of secrets."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Problem:
    """An item or a file that could not be read, although the rest of its source could. The message names it."""

    source: str
    message: str


class ConnectorError(Exception):
    """A source refused or could not do something. If it was a write, nothing was written."""


class Unreachable(ConnectorError):
    """The source cannot be reached now, and may be later. Nothing was written."""


class Declined(ConnectorError):
    """A server refused a write, which may be temporary, as just after an outage. Nothing was written."""


class Stale(ConnectorError):
    """The content that a patch changes is no longer as it was when the patch was planned. Nothing was written."""


class Raced(ConnectorError):
    """The source changed between `rebase` and `write`. Nothing was written, so it is safe to rebase again."""


class Uncertain(ConnectorError):
    """A write was sent and no answer came. It may have happened."""


class InProgress(Uncertain):
    """A write was sent, and its source will say later how it ended."""
