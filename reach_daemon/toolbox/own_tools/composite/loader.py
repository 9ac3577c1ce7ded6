"""Loads a [[composite]] declaration, and makes its tool from the tools that its steps name."""

from functools import partial
from typing import Any, get_args

from reach_daemon.config.composites import CompositeSettings, StepSettings
from reach_daemon.config.own_tools import parse_declaration
from reach_daemon.errors import SettingsError
from reach_daemon.gateway.steps import StepRunner
from reach_daemon.gateway.tools.definition import Arguments, ReadTool, Steps, Tool, WriteTool, traits_of
from reach_daemon.gateway.tools.executor import timeout_of
from reach_daemon.gateway.tools.json_schema import arguments_from_schema
from reach_daemon.gateway.tools.registry import schema_of
from reach_daemon.toolbox.own_tools.composite.references import names_in
from reach_daemon.toolbox.own_tools.composite.sequence import StepSequence
from reach_daemon.toolbox.own_tools.definition import LoadContext, LoadResult, fingerprint
from reach_daemon.wire.calls import Level
from reach_daemon.wire.traits import USAGE_TRAITS, Traits

LONGEST_TIMEOUT = 86_400


async def load(declared: dict[str, Any], context: LoadContext) -> LoadResult:
    settings = parse_declaration(CompositeSettings, declared, context.folder)
    return LoadResult(compose=partial(_compose, settings, arguments_from_schema(settings.parameters)))


def _compose(settings: CompositeSettings, parameters: type[Arguments], runner: StepRunner) -> Tool:
    """Make a composite's tool, which is a write if any step is. Raises `SettingsError` if the steps cannot work."""
    if settings.profile and not runner.has_profile(settings.profile):
        raise SettingsError(f'There is no profile called "{settings.profile}".')
    tools = _tools(settings, runner)
    reads = {label: tool for label, tool in tools.items() if isinstance(tool, ReadTool)}
    traits = _traits(settings, list(tools.values()))
    sequence = StepSequence(settings, traits, list(reads), runner)
    described = (settings.name, settings.description, parameters)
    revision = fingerprint(settings.model_dump(exclude=USAGE_TRAITS))
    steps = Steps(tuple(step.tool for step in settings.steps), settings.profile)
    if len(reads) < len(tools):
        levels: list[Level] = [settings.level or "write", *(tool.level for tool in tools.values())]
        level = max(levels, key=get_args(Level).index)
        return WriteTool(*described, sequence.plan, level, None, traits, revision, steps=steps)
    if settings.level:
        raise SettingsError("All its steps read, so it takes no level.")
    return ReadTool(*described, sequence.read, "read", traits, revision, sends=_sent_out(settings, tools), steps=steps)


def _tools(settings: CompositeSettings, runner: StepRunner) -> dict[str, Tool]:
    tools: dict[str, Tool] = {}
    for step in settings.steps:
        tool = runner.tool(step.tool)
        if tool is None:
            raise SettingsError(f"The step {step.label} needs the tool {step.tool}, which is missing or a composite.")
        if fault := _fault(step, tool, tools, set(settings.parameters["properties"])):
            raise SettingsError(f"The step {step.label} {fault}.")
        tools[step.label] = tool
    return tools


def _fault(step: StepSettings, tool: Tool, earlier: dict[str, Tool], parameters: set[str]) -> str | None:
    writes = {label for label, each in earlier.items() if isinstance(each, WriteTool)}
    used, schema = names_in(step.arguments), schema_of(tool)
    if tool.level == "manual":
        return "is done by hand, so it cannot be part of one proposal with others"
    if isinstance(tool, ReadTool) and tool.calls_back:
        return "is a read that completes by callback, which no later step can wait for"
    if writes and isinstance(tool, ReadTool):
        return "reads after a write. Put the reads first, since they run before the writes are approved"
    if used & writes:
        return f"uses the result of {min(used & writes)}, a write, which is not known when the proposal is shown"
    if unknown := used - parameters - earlier.keys():
        return f"uses {{{min(unknown)}}}, which is neither a parameter nor an earlier step"
    if schema.get("additionalProperties") is False and (extra := step.arguments.keys() - schema["properties"]):
        return f"sets {min(extra)}, and {tool.name} has no such argument"
    return None


def _traits(settings: CompositeSettings, tools: list[Tool]) -> Traits:
    """Return a composite's traits. Those that it does not declare follow from its steps."""
    steps, only_reads = [traits_of(tool) for tool in tools], all(isinstance(tool, ReadTool) for tool in tools)
    return settings.traits(
        timeout=min(sum(timeout_of(each) + each.queue_seconds for each in steps), LONGEST_TIMEOUT),
        idempotent=only_reads and all(each.idempotent for each in steps),
        slow=only_reads and any(each.slow for each in steps),
        outbound=only_reads and any(each.outbound and not each.trusted for each in steps),
        public=all(each.public for each in steps),
        rows=max(each.rows if tool.traits else 100_000 for tool, each in zip(tools, steps, strict=True)),
    )


def _sent_out(settings: CompositeSettings, tools: dict[str, Tool]) -> frozenset[str]:
    """Name the tools whose private results a later step could send to a service that is not trusted."""
    private, sent = set[str](), set[str]()
    for step in settings.steps:
        traits = traits_of(tools[step.label])
        if traits.outbound and not traits.trusted and names_in(step.arguments) & tools.keys():
            sent |= private - {step.tool}
        if not traits.public:
            private.add(step.tool)
    return frozenset(sent)
