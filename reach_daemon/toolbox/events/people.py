"""Resolves the people that a request names, by address or by a name that is known from events."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from email.utils import parseaddr
from typing import Annotated

from pydantic import Field

from reach_connectors.calendars.model import Participant
from reach_daemon.errors import Ambiguous, InvalidArguments
from reach_daemon.toolbox.events.formatting import with_address
from reach_daemon.toolbox.languages import vocabulary
from reach_daemon.toolbox.text_overlap import HAN
from reach_daemon.toolbox.title_matching import MAX_CANDIDATES, all_words, missing_words

MAX_PEOPLE = 50
ADDRESS = re.compile(r"[\w.!#$%&'*+/=?^`{|}~-]+@[\w-]+(?:\.[\w-]+)*")
ENTRY = re.compile(r'(?:"[^"]*"|[^,;、\n])+')
WITH_ADDRESS = re.compile(r"[^<>@]*<[^<>]*>|\S+")

_Text = Annotated[str, Field(max_length=2000)]
People = _Text | Annotated[list[_Text], Field(max_length=MAX_PEOPLE)]
"""A tool's argument: a list of names and addresses, or one text such as "Ana and bo@example.org"."""


def resolve_people(named: str | Sequence[str] | None, known: Iterable[Participant]) -> list[Participant]:
    """Return the people who are named, each once. Raises `Ambiguous` for a name that fits nobody or several."""
    known = list(known)
    texts = [unicodedata.normalize("NFKC", text) for text in ([named] if isinstance(named, str) else named or ())]
    entries = [entry for text in texts for entry in _entries(text, known)]
    if len(entries) > MAX_PEOPLE:
        raise InvalidArguments(f"Name at most {MAX_PEOPLE} people at once.")
    found = (_by_address(entry, known) if "@" in entry else _by_name(entry, known) for entry in entries)
    return list({each.address: each for each in found}.values())


def pin_people(people: Iterable[Participant]) -> list[str]:
    """Write people as an argument that means the same ones on any day."""
    return [each.address for each in people]


def _entries(text: str, known: Sequence[Participant]) -> list[str]:
    """Split a list of people. A known name stays whole, even one such as "Nair, Priya" or "李和平"."""
    names = {each.name.casefold() for each in known}
    entries: list[str] = []
    for part in [text] if text.strip().casefold() in names else ENTRY.findall(text):
        if "@" in part:
            pieces = re.split(rf"\s(?:{vocabulary.AND.pattern})\s", f" {part} ")
            words = (WITH_ADDRESS.findall(each) if each.count("@") > 1 else [each] for each in pieces)
            entries += [word for each in words for word in each]
        else:
            entries += [part] if part.strip().casefold() in names else vocabulary.AND.split(part)
    return [each.strip() for each in entries if each and each.strip()]


def _by_address(entry: str, known: Sequence[Participant]) -> Participant:
    name, address = parseaddr(entry) if "<" in entry else ("", entry)
    address = address.lower().removeprefix("mailto:")
    if not ADDRESS.fullmatch(address):
        raise InvalidArguments(f'"{entry[:200]}" is not an e-mail address.')
    return Participant(address, name or next((each.name for each in known if each.address == address), ""))


def _by_name(name: str, known: Sequence[Participant]) -> Participant:
    """A whole name of several words decides. Otherwise every word must be in one person's name or address."""
    words = all_words(name)
    whole = [each for each in known if len(words) > 1 and sorted(all_words(each.name)) == sorted(words)]
    found = _distinct(whole or [each for each in known if words and _has_name(each, name)])
    if len(found) == 1:
        return found[0]
    near = found or _distinct(each for each in known if words and not missing_words(name, _spelling(each)))
    shown = near[:MAX_CANDIDATES]
    candidates = {"candidates": [{"id": each.address, "label": with_address(each)} for each in shown]}
    if near:
        more = f" or one of {len(near) - len(shown)} more" if len(near) > len(shown) else ""
        choices = " or ".join(map(with_address, shown))
        raise Ambiguous(f'By "{name[:200]}", do you mean {choices}{more}?', candidates)
    raise Ambiguous(f'Who is "{name[:200]}"? Give their e-mail address.', candidates)


def _has_name(person: Participant, name: str) -> bool:
    if HAN.search(name):
        return "".join(all_words(name)) in "".join(all_words(person.name))
    return set(all_words(name)) <= set(all_words(_spelling(person)))


def _spelling(person: Participant) -> str:
    return f"{person.name} {person.address.partition('@')[0].replace('.', ' ')}"


def _distinct(people: Iterable[Participant]) -> list[Participant]:
    found = {each.address: Participant(each.address, each.name) for each in people}
    return [found[address] for address in sorted(found)]
