"""Standing rules: the writes that the person has approved in advance."""

from fnmatch import fnmatchcase

from reach_daemon.config.settings import Rule
from reach_daemon.store.proposals import Record


def covering_rule(rules: list[Rule], record: Record) -> str | None:
    """The name of the first rule that lets a proposal through. None covers more than a plain `write`."""
    if record.level != "write":
        return None
    for number, rule in enumerate(rules, 1):
        pairs = ((record.tool, rule.tool), (record.caller, rule.caller), (record.plan.target, rule.target))
        if all(name == pattern or fnmatchcase(name, pattern) for name, pattern in pairs):
            return f"rule {number}"
    return None
