"""Resolves a reference such as "the laundry task" or "all overdue todos" into todos or reminders."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Generic, Protocol, TypeVar

from reach_daemon.errors import Ambiguous, InvalidArguments, NotFound
from reach_daemon.toolbox.languages import vocabulary
from reach_daemon.toolbox.time_phrases import find_phrases
from reach_daemon.toolbox.title_matching import Titled, ambiguous_error, best_matches, not_found_error
from reach_daemon.toolbox.todos.due_periods import Due, DuePeriod, parse_due_period

LABEL = re.compile(r"(?<!\S)[+@#][^\W\d][\w/-]*")
"""A todo.txt project or context, or a tag."""
LEAST_IMPORTANT = 4
"""iCalendar's priorities 1 to 4 are the high ones."""
MOST_WORDS = 30
_ID = re.compile(r"t?[0-9a-f]{9,10}")
_WORD = re.compile(r"[^\W_]+(?:[.:'’-][^\W_]+)*")


class DueItem(Titled, Protocol):
    @property
    def due(self) -> Due: ...


T = TypeVar("T", bound=DueItem)
Falls = Callable[[T, DuePeriod], bool]


@dataclass(frozen=True)
class TodoReference:
    """A parsed description of todos or reminders, such as "all overdue +tax todos"."""

    terms: tuple[str, ...] = ()
    """Words of the title."""
    labels: frozenset[str] = frozenset()
    """Projects, contexts and tags, and a priority as "(a)"."""
    period: DuePeriod | None = None
    important: bool = False
    many: bool = False
    """True if every item that fits is meant, and False if one is."""

    @property
    def empty(self) -> bool:
        return not (self.terms or self.labels or self.period or self.important)


@dataclass(frozen=True)
class TodoSelection(Generic[T]):
    """The items that match a reference."""

    items: list[T]
    reference: TodoReference
    """How the words were read in the end."""
    loose: bool = False
    """True if the titles hold only some of the words."""


def parse_todo_reference(text: str, now: datetime, *, with_overdue: bool = False) -> TodoReference:
    """Parse a description of todos into title words, labels and a period. Unknown words count as title words."""
    possessive = vocabulary.POSSESSIVE_END.search(text)
    labels = frozenset(label.casefold() for label in LABEL.findall(text))
    labels |= {f"({level.casefold()})" for level in vocabulary.NAMED_PRIORITY.findall(text)}
    text = vocabulary.NAMED_PRIORITY.sub(" ", text)
    text = vocabulary.THE_LIST.sub(" ", " ".join(LABEL.sub(" ", text).split()))
    text, period = _take_period(text, now, with_overdue)
    text, important = vocabulary.IMPORTANT.subn(" ", text)
    text, plurals = vocabulary.TODO_MANY.subn(" ", text.strip())
    quantifier = vocabulary.TODO_EVERY.search(text)
    if quantifier and _terms(vocabulary.WHOLE_LIST.sub(" ", text[: quantifier.start()])):
        quantifier = None  # it is a part of the title, as in "water all the plants"
    terms = _terms(text[quantifier.end() :] if quantifier else text)
    named = tuple(term for term in terms if not vocabulary.LABEL_KIND.fullmatch(term))
    reference = TodoReference(named if named or labels else terms, labels, period, bool(important))
    if terms and not _terms(vocabulary.WHOLE_LIST.sub(" ", " ".join(terms))):
        return replace(reference, terms=(), many=True)
    return replace(reference, many=bool(quantifier or plurals or (possessive and period and not terms)))


def select(
    items: Sequence[T], text: str, now: datetime, *, listing: bool = False, falls: Falls[T] | None = None
) -> TodoSelection[T]:
    """Every item that fits a reference equally well, in the order given.

    A `listing` takes every title that holds the words, and counts what is overdue as due today. `falls` says whether
    an item falls in a period, for items that have more than one time.
    """
    text = " ".join(text.split())
    ids = set(text.split(","))
    if found := [item for item in items if item.id in ids]:
        return TodoSelection(found, TodoReference(terms=(text,), many=len(ids) > 1))
    if not listing and (found := [item for item in items if item.title.casefold() == text.casefold()]):
        return TodoSelection(found, TodoReference(terms=(text,)))
    if len(ids) > 1 and all(map(_ID.fullmatch, ids)):
        return TodoSelection([], TodoReference(terms=(text,)))  # ids that are all gone are not words to match
    if not (listing or _WORD.search(text)):
        return TodoSelection([], TodoReference(terms=(text,)))
    if literal := _as_title(items, text, listing):
        return literal
    wanted, *excepted = vocabulary.TODO_EXCEPTING.split(text, maxsplit=1)
    if excepted and (whole := select(items, wanted, now, listing=listing, falls=falls)).reference.many and whole.items:
        return _without(whole, select(items, excepted[0], now, listing=True, falls=falls), excepted[0])
    if several := _joined(items, text, now, falls):
        return several
    reference = parse_todo_reference(text, now, with_overdue=listing)
    pool = [item for item in items if _fits(item, reference, falls)]
    holding = [item for item in pool if _holds(item, reference.terms)]
    if not reference.terms or (listing and not holding and all(map(vocabulary.ENQUIRING.fullmatch, reference.terms))):
        return TodoSelection(pool, replace(reference, terms=()))
    if reference.many or (listing and holding):
        return TodoSelection(holding, reference)
    near = holding or [item for item in pool if any(_may_have(item, term) for term in reference.terms)]
    found = best_matches(near, " ".join(reference.terms))
    return TodoSelection(found, reference, loose=not holding)


def items_to_change(
    selection: TodoSelection[T], items: Sequence[T], text: str, kind: str, describe: Callable[[T], str]
) -> list[T]:
    """Return the selected items, or raise if there is none, or if there are several and one was asked for.

    `kind` and `describe` are used to word the errors.
    """
    found, reference = selection.items, selection.reference
    if not items:
        raise NotFound(f"There are no {kind}s.")
    if not found and reference.period and not (reference.terms or reference.labels or reference.important):
        raise NotFound(f"There are no {kind}s {reference.period.words}.")
    if not found:
        raise not_found_error(items, text, kind)
    if len(found) == 1 or reference.many:
        return found
    question = ambiguous_error(found, kind, describe)
    if reference.empty:
        raise Ambiguous(f'{question} Say "all" for all {len(found)}.', question.data)
    raise question


def _as_title(items: Sequence[T], text: str, listing: bool) -> TodoSelection[T] | None:
    """Read words such as "all" and "friday" as words of a title, if some title has them all: "all hands slides"."""
    bare = vocabulary.THE_LIST.sub(" ", text)
    for phrase in reversed(find_phrases(bare)):
        bare = f"{bare[: phrase.start]} {bare[phrase.end :]}"
    for pattern in (
        LABEL,
        vocabulary.TODO_MANY,
        vocabulary.TODO_EVERY,
        vocabulary.OVERDUE,
        vocabulary.UNDATED,
        vocabulary.IMPORTANT,
        vocabulary.UP_TO,
    ):
        bare = pattern.sub(" ", bare)
    quantifier, unlisted = vocabulary.TODO_EVERY.match(text), vocabulary.THE_LIST.sub(" ", text)
    plurals = tuple(vocabulary.TODO_MANY.findall(unlisted))
    only_plural = plurals and not (listing or quantifier)  # "chores" may be the todo "Do chores"
    if not (_terms(vocabulary.WHOLE_LIST.sub(" ", bare)) or only_plural) or LABEL.search(text):
        return None
    if vocabulary.NAMED_PRIORITY.search(text):
        return None
    if quantifier and vocabulary.TODO_FILLER.match(text[quantifier.end() :].lstrip()):
        return None
    terms = _terms(vocabulary.TODO_MANY.sub(" ", unlisted)) + plurals
    holding = [item for item in items if _holds(item, terms)]
    found = holding if listing else best_matches(holding, " ".join(terms))
    return TodoSelection(found, TodoReference(terms=terms)) if found else None


def _joined(items: Sequence[T], text: str, now: datetime, falls: Falls[T] | None) -> TodoSelection[T] | None:
    """Read "laundry and dishes" as two items. Raises if it names one that is there and one that is not clear."""
    parts = [part for part in vocabulary.TODO_JOINING.split(text) if part.strip()]
    if not 1 < len(parts) <= MOST_WORDS or vocabulary.TODO_EVERY.match(text):
        return None
    selections = [select(items, part, now, falls=falls) for part in parts]
    if any(each.reference.empty or not each.items for each in selections):
        return None
    if unclear := next((each for each in selections if len(each.items) > 1 and not each.reference.many), None):
        return unclear
    ids = {item.id for each in selections for item in each.items}
    reference = TodoReference(terms=tuple(parts), many=len(ids) > 1)
    return TodoSelection([item for item in items if item.id in ids], reference, any(each.loose for each in selections))


def _without(whole: TodoSelection[T], excepted: TodoSelection[T], text: str) -> TodoSelection[T]:
    if not excepted.items:
        raise NotFound(f'Nothing matches "{text[:200]}", so it is not clear what to leave out.')
    ids = {item.id for item in excepted.items}
    reference = replace(whole.reference, terms=(*whole.reference.terms, text))
    return TodoSelection([item for item in whole.items if item.id not in ids], reference)


def _take_period(text: str, now: datetime, with_overdue: bool) -> tuple[str, DuePeriod | None]:
    """The text without the words that say when, and their period. Words that make no period stay in the text."""
    if found := vocabulary.OVERDUE.search(text) or vocabulary.UNDATED.search(text):
        return f"{text[: found.start()]} {text[found.end() :]}", parse_due_period(found[0], now)
    text = " ".join(vocabulary.DUE.sub("", text).split())
    phrases = [phrase for phrase in find_phrases(text) if phrase.kinds & {"day", "time"}]
    if not phrases:
        return text, None
    start, end = phrases[0].start, phrases[-1].end
    for limit in vocabulary.UP_TO.finditer(text):
        if limit.end() == start or limit.start() == end:
            start, end = min(start, limit.start()), max(end, limit.end())
    try:
        period = parse_due_period(text[start:end], now, with_overdue=with_overdue)
    except (Ambiguous, InvalidArguments):
        return text, None
    return f"{text[:start]} {text[end:]}", period


def _terms(text: str) -> tuple[str, ...]:
    return tuple(
        _WORD.findall(
            vocabulary.TODO_FILLER.sub(" ", vocabulary.TODO_ONE.sub(" ", vocabulary.DUE.sub(" ", text).strip()))
        )
    )


def _fits(item: T, reference: TodoReference, falls: Falls[T] | None) -> bool:
    if reference.labels and not reference.labels <= _labels(item):
        return False
    if reference.important and not (
        0 < getattr(item, "urgency", 0) <= LEAST_IMPORTANT or vocabulary.IMPORTANT.search(item.title)
    ):
        return False
    period = reference.period
    return period is None or (falls(item, period) if falls else period.holds(item.due))


def _labels(item: DueItem) -> set[str]:
    names = [*getattr(item, "tags", ()), getattr(item, "project", None)]
    labels = [*LABEL.findall(item.title), *(f"{sign}{name}" for name in names if name for sign in "#@+")]
    return {label.casefold() for label in (*labels, f"({getattr(item, 'priority', '')})")}


def _holds(item: DueItem, terms: Sequence[str]) -> bool:
    """Whether the title has every term, allowing for endings and slips of the keys."""
    return len(terms) <= MOST_WORDS and all(_has(item, term) for term in terms)


def _may_have(item: DueItem, term: str) -> bool:
    """Whether a word of the title begins as the term does. This spares most titles of a long list the comparison."""
    if not (term + item.title).isascii() or not term[:2].isalpha():
        return True
    start, title = term[:2].lower(), item.title.lower()
    return start in title and bool(re.search(rf"(?<![a-z]){start}", title))


def _has(item: DueItem, term: str) -> bool:
    if not term.isascii() and len(term) > 1 and term.upper() == term.lower():
        return all(character in item.title for character in term)  # a script with no spaces between its words
    if not _may_have(item, term):
        return False
    return term.casefold() in _WORD.findall(item.title.casefold()) or bool(best_matches([item], term))
