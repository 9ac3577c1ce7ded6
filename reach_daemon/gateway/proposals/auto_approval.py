"""Standing rules: the writes that the person has approved in advance."""

from collections.abc import Collection
from fnmatch import fnmatchcase

from reach_daemon.config.settings import ApprovalRule
from reach_daemon.gateway.tools.definition import OWNER
from reach_daemon.store.proposals import ProposalRecord

TOKEN = "token:"


def covering_rule(
    rules: list[ApprovalRule], record: ProposalRecord, above: tuple[str, ...] = (), local_callers: Collection[str] = ()
) -> str | None:
    """Return the name of the first standing rule that approves a proposal, or None if the person must decide.

    Rules cover only the level `write`. A proposal that changes several calendars or lists needs one rule that covers
    them all. An agent's proposal is covered only if the same one would be from each caller `above` it.

    No pattern covers a token. A rule names one as "token:NAME", or as "NAME" if that is none of the `local_callers`.
    Nor does one cover a job that a webhook has started.
    """
    if record.level != "write" or record.plan.socket_only:
        return None
    callers = [*(caller for caller in above if caller != OWNER), record.caller]
    naming = [[rule for rule in rules if _matches(caller, rule.caller)] for caller in callers]
    if (principal := record.identity.get("principal", "")).startswith(TOKEN):
        names = {principal, *({principal.removeprefix(TOKEN)} - set(local_callers))}
        naming[0] = [rule for rule in rules if rule.caller in names]
    if record.identity.get("by_webhook"):
        naming[0] = [rule for rule in rules if rule.caller == callers[0]]
    covering = [next((rule for rule in each if _covers(rule, record)), None) for each in naming]
    return f"rule {rules.index(covering[-1]) + 1}" if covering[-1] and all(covering) else None


def _covers(rule: ApprovalRule, record: ProposalRecord) -> bool:
    targets = (change.target for change in record.plan.changes)
    return _matches(record.tool, rule.tool) and all(_matches(target, rule.target) for target in targets)


def _matches(name: str, pattern: str) -> bool:
    return name == pattern or fnmatchcase(name, pattern)
