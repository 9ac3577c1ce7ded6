"""The JSON results of `reach init`, `doctor`, `service`, `backup` and `restore`."""

from typing import Literal

from reach_daemon.wire.base import Shape
from reach_daemon.wire.days import Briefing


class Check(Shape):
    """The result of one health check, with the fix if it did not pass."""

    name: str
    status: Literal["ok", "warning", "fault"]
    message: str
    fix: str = ""


class Checkup(Shape):
    """The result of `reach doctor`."""

    healthy: bool
    checks: list[Check] = []


class VariableUse(Shape):
    """One place where the settings name an environment variable."""

    file: str
    key: str
    variable: str
    default: str | None = None
    value: str | None = None
    """None if the variable is not set, or is empty."""


class Environment(Shape):
    """The variables that the settings name, as the daemon has them."""

    uses: list[VariableUse] = []


class SetUp(Shape):
    """The result of `reach init`."""

    settings: str
    checks: list[Check] = []
    previous: str | None = None
    """Where the settings that were replaced are kept."""
    briefing: Briefing | None = None


class Service(Shape):
    """The state of the login service after it was installed or removed."""

    path: str
    installed: bool
    active: bool = False
    notes: list[str] = []


class Backup(Shape):
    path: str
    previous: str | None = None
    """After a restore, the path of the archive that holds the data which was replaced."""
