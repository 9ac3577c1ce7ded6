"""Errors that say what happened and what to do, with the codes that the API reports."""

from typing import Any, ClassVar


class ReachError(Exception):
    """The base of Reach's errors. The message is written for the person, and `code` is what the API reports."""

    code: ClassVar[str] = "failed"

    def __init__(self, message: str, data: dict[str, Any] | None = None) -> None:
        super().__init__(message)
        self.data = data


class SettingsError(ReachError):
    """The settings file, or a secret that it names, cannot be used."""


class UnknownTool(ReachError):
    code = "unknown_tool"


class Unauthenticated(ReachError):
    """A request from the network has no valid token or session."""

    code = "unauthenticated"


class NotAllowed(ReachError):
    code = "not_allowed"


class InvalidArguments(ReachError):
    code = "invalid_arguments"


class NotFound(ReachError):
    code = "not_found"


class Ambiguous(ReachError):
    """Several things match the request. The message is a question, and `data["candidates"]` lists the choices."""

    code = "ambiguous"


class RateLimited(ReachError):
    """A rate limit was reached. `data["retry_after"]` is the wait in seconds."""

    code = "rate_limited"


class TimedOut(ReachError):
    code = "timeout"


class Unavailable(ReachError):
    code = "unavailable"


class NotResponding(Unavailable):
    """The daemon's process exists but does not answer. The request may still be carried out."""


def from_code(code: str, message: str, data: dict[str, Any] | None = None) -> ReachError:
    """Rebuild, in a client, the exception that matches an error code from the API."""
    kinds = (UnknownTool, NotAllowed, InvalidArguments, NotFound, Ambiguous, RateLimited, TimedOut, Unavailable)
    return next((kind for kind in (*kinds, Unauthenticated) if kind.code == code), ReachError)(message, data)
