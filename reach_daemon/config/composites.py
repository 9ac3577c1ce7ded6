"""The settings that declare a composite tool."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator
from pydantic_core import to_jsonable_python

from reach_daemon.config.own_tools import Declaration, Parameters, StrictModel

MOST_STEPS = 20


class StepSettings(StrictModel):
    tool: str
    name: str = ""
    """What later steps call its result. The default is the tool's name."""
    arguments: Annotated[dict[str, Any], AfterValidator(lambda value: to_jsonable_python(value))] = {}

    @property
    def label(self) -> str:
        return self.name or self.tool


class CompositeSettings(Declaration):
    description: str
    parameters: Parameters = {}
    steps: list[StepSettings] = Field(min_length=1, max_length=MOST_STEPS)
    profile: str | None = None
    """A profile that limits the steps, beside the caller's own."""
    level: Literal["sensitive"] | None = None
    """Can raise the level of the composite's writes."""

    @model_validator(mode="after")
    def _distinct_names(self) -> Self:
        names = [*self.parameters["properties"], *(step.label for step in self.steps)]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise ValueError(f'"{twice}" names two steps, or a step and a parameter; give the step a name of its own')
        return self
