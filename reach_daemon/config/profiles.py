"""The settings of a profile, which limits what one calling agent may do."""

from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, model_validator

from reach_daemon.config.refused_text import refused_text
from reach_daemon.config.web import Network
from reach_daemon.wire.traits import Binding, Rate, Refused


class Profile(BaseModel):
    """One [[profiles]] table. `tools`, `forbidden`, `scopes` and the keys of `rates` are shell patterns."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    name: Annotated[str, StringConstraints(pattern=r"^[A-Za-z][A-Za-z0-9_-]{0,49}$")]
    tools: list[str] = []
    forbidden: list[str] = []
    scopes: list[str] = []
    """The users that the profile may act for. If any are listed, each call needs a scope that matches one."""
    networks: list[Network] = []
    """The addresses from which its tokens are accepted. If none are listed, they are accepted from any."""
    bind: dict[str, Binding] = {}
    rate: Rate | None = None
    rates: dict[str, Rate] = {}
    refused_values: Refused = []
    refused_patterns: Refused = []
    prompt: str = Field(default="", max_length=4000)
    """With a prompt, the profile is also a subagent, which others can call as a tool."""
    description: str = ""
    steps: int = Field(default=6, ge=1, le=50)
    minutes: float = Field(default=15, gt=0, le=1440)

    @model_validator(mode="after")
    def _refusals_compile(self) -> Self:
        refused_text(tuple(self.refused_values), tuple(self.refused_patterns))
        return self

    @model_validator(mode="after")
    def _not_reserved(self) -> Self:
        if self.name in ("owner", "reach"):
            raise ValueError(f'the name "{self.name}" is taken in the audit; choose another')
        return self
