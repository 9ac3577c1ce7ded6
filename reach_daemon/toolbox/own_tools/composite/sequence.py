"""Carries out one call of a composite tool: runs its reads in order, and joins the plans of its writes."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from reach_daemon.config.composites import CompositeSettings, StepSettings
from reach_daemon.errors import ReachError
from reach_daemon.gateway.proposals.composite_plans import join_steps
from reach_daemon.gateway.steps import StepRunner
from reach_daemon.gateway.tools.definition import CALLER, OWNER, Arguments, Caller, ToolOutput
from reach_daemon.store.plans import Plan, StepPlan
from reach_daemon.toolbox.own_tools.composite.references import fill, names_in
from reach_daemon.wire.calls import Result
from reach_daemon.wire.traits import Traits


class StepSequence:
    """The steps of one composite. `reads` has the labels of those that read, which come first."""

    def __init__(self, settings: CompositeSettings, traits: Traits, reads: list[str], runner: StepRunner) -> None:
        self._settings = settings
        self._reads, self._writes = settings.steps[: len(reads)], settings.steps[len(reads) :]
        self._runner = runner
        # An outbound composite that only reads has been approved as a whole, if it needed to be.
        self._may_send = traits.trusted or (traits.outbound and not self._writes)

    async def read(self, arguments: Arguments) -> ToolOutput:
        """Run the steps, and return the data of each under its name."""
        results = await self._run_reads(arguments, await self._caller())
        summary = " ".join(result.summary for result in results.values())
        return ToolOutput(summary, _data(results), any(result.truncated for result in results.values()))

    async def plan(self, arguments: Arguments) -> Plan:
        """Run the steps that read, and return those that write as one plan."""
        caller, steps = await self._caller(), []
        results = await self._run_reads(arguments, caller)
        for step in self._writes:
            with _naming(step):
                filled = fill(step.arguments, arguments.model_dump(), _data(results))
                plan = await self._runner.plan(step.tool, filled, caller, self._settings.name)
            steps.append(StepPlan(name=step.label, tool=step.tool, plan=plan))
        doubts = [
            f"The step {label} may not have read everything: {result.summary}"
            for label, result in results.items()
            if result.truncated or result.fallback or (result.data or {}).get("problems")
        ]
        return join_steps(steps, arguments.model_dump(mode="json", exclude_unset=True), doubts)

    async def _caller(self) -> Caller:
        """Return who calls the steps, once it is known that every step is permitted."""
        caller = CALLER.get().in_composite(self._settings.profile)
        for step in self._settings.steps:
            with _naming(step):
                await self._runner.check(step.tool, caller, self._settings.name)
        return caller

    async def _run_reads(self, arguments: Arguments, caller: Caller) -> dict[str, Result]:
        results: dict[str, Result] = {}
        private: set[str] = set()
        for step in self._reads:
            passes_on = caller.name != OWNER and names_in(step.arguments) & results.keys()
            holder = replace(caller, seen=caller.seen | private) if passes_on else caller
            with _naming(step):
                filled = fill(step.arguments, arguments.model_dump(), _data(results))
                results[step.label] = await self._runner.read(
                    step.tool, filled, holder, self._settings.name, may_send=self._may_send
                )
            if self._runner.is_private(step.tool):
                private.add(step.tool)
        return results


@contextmanager
def _naming(step: StepSettings) -> Iterator[None]:
    """Put the step's name before the message of its error."""
    try:
        yield
    except ReachError as error:
        error.args = (f"Step {step.label}: {error}",)
        raise


def _data(results: dict[str, Result]) -> dict[str, Any]:
    return {label: result.data or {} for label, result in results.items()}
