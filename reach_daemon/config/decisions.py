"""The settings that declare a decision table."""

from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, model_validator
from pydantic_core import to_jsonable_python

from reach_daemon.config.own_tools import Declaration, Parameters, StrictModel

MOST_RULES = 2000


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _bound(value: Any) -> float | date:
    if type(value) not in (int, float, date) or value != value:
        raise ValueError("write a number or a date, without quotes")
    bound: float | date = value
    return bound


Bound = Annotated[float | date, PlainValidator(_bound)]
Values = Annotated[list[Any], BeforeValidator(lambda value: to_jsonable_python(_as_list(value))), Field(min_length=1)]
Texts = Annotated[list[Annotated[str, Field(pattern=r"\S")]], BeforeValidator(_as_list), Field(min_length=1)]


class Condition(StrictModel):
    """What one argument must be for a rule to match. All the tests that are given must hold."""

    one_of: Values | None = None
    none_of: Values | None = None
    contains: Texts | None = None
    at_least: Bound | None = None
    above: Bound | None = None
    at_most: Bound | None = None
    below: Bound | None = None

    @model_validator(mode="before")
    @classmethod
    def _bare_values(cls, given: Any) -> Any:
        return given if isinstance(given, dict) else {"one_of": given}

    @model_validator(mode="after")
    def _has_a_test(self) -> Self:
        if not self.model_fields_set:
            raise ValueError("give a value or a test, or leave the condition out")
        return self

    @property
    def bounds(self) -> list[float | date]:
        return [each for each in (self.at_least, self.above, self.at_most, self.below) if each is not None]


class RuleSettings(StrictModel):
    when: dict[str, Condition] = {}
    then: Annotated[dict[str, Any], AfterValidator(lambda value: to_jsonable_python(value)), Field(min_length=1)]


class DecisionSettings(Declaration):
    description: str
    parameters: Parameters
    hit_policy: Literal["first", "unique", "collect"] = "first"
    rules: list[RuleSettings] = Field(min_length=1, max_length=MOST_RULES)
