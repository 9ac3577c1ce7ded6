"""What a tool declares about how it is run. The settings, `@tool` and the gateway share these names."""

import re
from functools import lru_cache
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from reach_daemon.wire.examples import Role

Binding = Literal["agent_id", "user_scope"]
ADMISSION_TRAITS = ("queue_seconds", "queue_depth", "refused_values", "refused_patterns")
USAGE_TRAITS = {"examples", "roles", "direct", *ADMISSION_TRAITS}
"""The traits that only teach a model or admit a call. Changing them does not make a waiting proposal stale."""
PERIODS = {"second": 1, "minute": 60, "hour": 3600, "day": 86_400}


@lru_cache(maxsize=1000)
def read_rate(rate: str) -> tuple[int, int]:
    """Parse a rate limit such as "10/minute" into the number of calls and the period in seconds."""
    found = re.fullmatch(rf"([1-9][0-9]{{0,6}}) ?/ ?({'|'.join(PERIODS)})", rate)
    if not found:
        raise ValueError('write a rate like "10/minute"; the periods are second, minute, hour and day')
    return int(found[1]), PERIODS[found[2]]


Rate = Annotated[str, AfterValidator(lambda rate: read_rate(rate) and rate)]
Refused = Annotated[list[Annotated[str, Field(max_length=500)]], Field(max_length=1000)]


class Traits(BaseModel):
    """The options that say how the gateway runs a tool: timeouts, retries, privacy, caching and versions."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    timeout: float | None = Field(default=None, gt=0, le=86_400)
    """Seconds for one call, its retries included. None is 30, or an hour for a slow tool."""
    idempotent: bool = False
    """True if calling the tool twice has the same effect as calling it once. Only such calls are retried."""
    retries: int = Field(default=2, ge=0, le=10)
    outbound: bool = False
    """True for a read that sends its arguments off the machine."""
    trusted: bool = False
    """True for an outbound read that needs no approval."""
    public: bool = False
    """True if the results hold nothing private, so that seeing them does not make outbound reads need approval."""
    rate: Rate | None = None
    """A rate limit for all callers together, the owner included."""
    queue_seconds: float = Field(default=0, ge=0, le=300)
    """How long a call may wait for room under `rate`. With 0, it is refused at once."""
    queue_depth: int = Field(default=100, ge=1, le=1000)
    """How many calls may wait at a time."""
    refused_values: Refused = []
    """Texts that no argument may hold, whoever calls."""
    refused_patterns: Refused = []
    """Regular expressions, in RE2's syntax, that no argument may match."""
    slow: bool = False
    """True for a read that gives a job id at once, and its result later."""
    cache: float = Field(default=0, ge=0, le=86_400)
    """Seconds for which the same read by the same caller gives the same result."""
    fallback: list[str] = []
    """Reads with the same parameters, tried in order when this one is down."""
    returns: dict[str, Any] | None = None
    """A JSON Schema for the result's data."""
    fields: list[str] | None = None
    """If set, only these names or dotted paths of the result's data are kept."""
    rows: int = Field(default=1000, ge=1, le=100_000)
    """The largest number of items that a list in the result may hold."""
    bind: dict[str, Binding] = {}
    """Arguments that are taken from a profile's identity, and hidden from its model."""
    version: str = "1"
    share: float | None = Field(default=None, ge=0, le=1)
    """For a second version of a read under the same name: the part of the calls that it takes."""
    shadow: bool = False
    """For a second version of a read under the same name: it runs too, and is only compared."""
    examples: list[Annotated[str, Field(max_length=300)]] = Field(default=[], max_length=30)
    """Requests that the tool serves, with the arguments marked: "high water at [Kiel](harbour)"."""
    roles: dict[str, Role] = {}
    """What the arguments hold. A model with a small window is shown only these and the required ones."""
    direct: bool = False
    """The summary of a read is the answer as it stands, so chat does not ask the model to word one."""

    @model_validator(mode="after")
    def _queue_has_a_rate(self) -> Self:
        if self.queue_seconds and not self.rate:
            raise ValueError('queue_seconds needs a rate to wait for, like rate = "10/minute"')
        return self
