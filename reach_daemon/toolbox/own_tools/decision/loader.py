"""Loads a [[decision]] declaration as a read that looks its arguments up in a table of rules."""

import asyncio
import json
import math
from functools import partial
from typing import Any

from reach_daemon.config.decisions import DecisionSettings
from reach_daemon.config.own_tools import parse_declaration
from reach_daemon.errors import InvalidArguments, NotFound, ReachError, SettingsError
from reach_daemon.gateway.tools.definition import Arguments, ToolOutput
from reach_daemon.gateway.tools.json_schema import arguments_from_schema, schema_checker
from reach_daemon.gateway.tools.threads import run_in_thread
from reach_daemon.toolbox.own_tools.decision import conditions
from reach_daemon.toolbox.own_tools.definition import LoadContext, LoadResult, ToolDefinition, fingerprint
from reach_daemon.wire.traits import USAGE_TRAITS


async def load(values: dict[str, Any], context: LoadContext) -> LoadResult:
    return LoadResult([await asyncio.to_thread(_define, values, context)])


def _define(values: dict[str, Any], context: LoadContext) -> ToolDefinition:
    table = parse_declaration(DecisionSettings, values, context.folder)
    parameters = arguments_from_schema(table.parameters)
    _check(table)
    return ToolDefinition(
        table.name,
        table.description,
        "read",
        parameters,
        table.traits(idempotent=True),
        fingerprint(values.get("rules"), table.model_dump(exclude={*USAGE_TRAITS, "rules"})),
        lambda arguments: run_in_thread(partial(_decide, table, arguments)),
    )


def _check(table: DecisionSettings) -> None:
    """Refuse the mistakes with which a rule would silently never match."""
    schemas = table.parameters["properties"]
    checks = {name: schema_checker(schema) for name, schema in schemas.items()}
    for number, rule in enumerate(table.rules, 1):
        if "rule" in rule.then:
            raise SettingsError(f'Rule {number}: "rule" is where the result gives its number. Choose another name.')
        if not rule.when and table.hit_policy == "first" and number < len(table.rules):
            raise SettingsError(f"Rule {number} has no conditions, so no later rule is reached. Put it last.")
        for name, condition in rule.when.items():
            if name not in schemas:
                raise SettingsError(f"Rule {number} tests {name}, which is not among the parameters.")
            if fault := conditions.fault(condition, schemas[name].get("type"), checks[name]):
                raise SettingsError(f"Rule {number}, {name}: {fault}.")


def _decide(table: DecisionSettings, arguments: Arguments) -> ToolOutput:
    given = {name: conditions.folded(value) for name, value in arguments.model_dump().items()}
    if any(isinstance(value, float) and math.isnan(value) for value in given.values()):
        raise InvalidArguments("NaN cannot be compared. Give a number.")
    matches = [
        {"rule": number} | rule.then
        for number, rule in enumerate(table.rules, 1)
        if all(conditions.holds(condition, name, given.get(name)) for name, condition in rule.when.items())
    ]
    if table.hit_policy == "collect":
        return ToolOutput(f"{len(matches):,} of {len(table.rules):,} rules match.", {"items": matches})
    if not matches:
        raise NotFound(f"No rule of {table.name} matches these arguments.")
    if table.hit_policy == "unique" and len(matches) > 1:
        raise ReachError(f"Rules {matches[0]['rule']} and {matches[1]['rule']} both match, and only one may.")
    outputs = (f"{name} is {json.dumps(value, ensure_ascii=False)}" for name, value in list(matches[0].items())[1:])
    return ToolOutput(f"By rule {matches[0]['rule']}, {', '.join(outputs)}.", matches[0])
