"""Decides whether two names, from calendars, minutes and todos, mean the same person."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from reach_connectors.calendars.model import Occurrence
from reach_connectors.notes.action_item_owners import JOINT
from reach_daemon.toolbox.languages import vocabulary
from reach_daemon.toolbox.text_overlap import HAN
from reach_daemon.toolbox.title_matching import all_words

Name = tuple[str, ...]


@lru_cache(maxsize=8192)
def name_words(name: str) -> Name:
    """The words of a name, or of an address before its "@", without case and accents. A Chinese name is one word."""
    bare = vocabulary.HONORIFIC.sub("", re.sub(r"[(（].*|(?<=\w)@.*", "", name))
    words = all_words(bare)
    return ("".join(words),) if words and all(map(HAN.match, words)) else tuple(words)


def fits(one: str, other: str) -> bool:
    """Whether two names can mean one person: "Priya" and "Priya N." fit "Priya Nair", and "Priya Shah" does not."""
    short, long = sorted((name_words(one), name_words(other)), key=lambda words: (len(words), len("".join(words))))
    if not short or short[0] != long[0]:
        return len(short) > 1 and short == long[::-1]
    return all(any(word in (each, each[0]) for each in long[1:]) for word in short[1:])


def split_names(owner: str | None) -> list[str]:
    """The names in a text such as "Priya and Jonas"."""
    return [name for name in JOINT.split(owner or "") if name]


def guests(event: Occurrence) -> list[str]:
    """The name, or else the address, of each other person who is invited to an event or organises it."""
    everyone = [*event.participants, *filter(None, [event.organizer])]
    labels: dict[str, str] = {}
    for each in everyone:
        if not each.me and each.role != "resource" and labels.get(each.address, each.address) == each.address:
            labels[each.address] = " ".join(" ".join(each.label.split(",", 1)[::-1]).split())  # "Nair, Priya"
    return list(labels.values())


class Directory:
    """All the names that are known, which shows when a first name alone could mean several people."""

    def __init__(self, names: Iterable[str], my_names: list[str]) -> None:
        self._my_names = my_names
        self._by_first: defaultdict[str, dict[Name, str]] = defaultdict(dict)
        for name in names:
            if words := name_words(name):
                self._by_first[words[0]].setdefault(words, name)

    def is_me(self, name: str) -> bool:
        full = [mine for mine in self._my_names if len(name_words(mine)) > 1]
        listed = name_words(name) in map(name_words, self._my_names)
        return listed or any(fits(name, mine) for mine in full or self._my_names)

    def bearers(self, name: str) -> list[str]:
        """The fullest known name of each person whom a name could mean."""
        words = name_words(name)
        found = (
            {key: each for key, each in self._by_first.get(words[0], {}).items() if fits(name, each)} if words else {}
        )
        return [
            each
            for key, each in found.items()
            if not any(len("".join(longer)) > len("".join(key)) and fits(each, found[longer]) for longer in found)
        ]

    def same(self, one: str, other: str) -> bool:
        """Whether two names mean one person, and could not just as well mean two."""
        if not fits(one, other):
            return False
        equal = sorted(name_words(one)) == sorted(name_words(other))
        return equal or max(len(self.bearers(one)), len(self.bearers(other))) <= 1

    def shared(self, people: Iterable[str], others: list[str]) -> list[str]:
        """Those of `people` who are among `others`."""
        return [name for name in people if any(self.same(name, other) for other in others)]

    def in_title(self, title: str) -> list[str]:
        """The people whom a title names, as "1:1 with Priya" and "Sam / Jonas" do."""
        pieces = vocabulary.BESIDE_NAME.split(vocabulary.ONE_TO_ONE.sub("/", title[:200]))
        names = (piece.strip() for piece in pieces)
        return [name for name in names if self._is_name(name, title) and not self.is_me(name)]

    def mentioned(self, person: str, text: str) -> bool:
        """Whether a text names a person, as "Send Priya's notes" and "ask @priya" do."""
        first = name_words(person)[:1]
        if first and HAN.match(first[0]):
            return len(first[0]) > 1 and first[0] in text
        for found in re.finditer(r"(?<![\w@])(@?)(\w+)(?=(?: (\w+))?)", text):
            sign, word, after = found.groups("")
            # A name that opens a task is more likely a verb: "Mark the exams".
            named = sign or (word[0].isupper() and (found.start() or text[found.end() :].startswith(("'", "’", ":"))))
            if named and name_words(word) == first:
                full = f"{word} {after}"
                if self.same(person, full if after.istitle() and self._has_surname(full) else word):
                    return True
        return False

    def _has_surname(self, name: str) -> bool:
        return name_words(name) in self._by_first.get(name_words(name)[0], {})

    def _is_name(self, piece: str, title: str) -> bool:
        words = name_words(piece)
        if not 0 < len(words) <= 3:
            return False
        known = any(
            len(key) >= len(words) and fits(piece, name) for key, name in self._by_first.get(words[0], {}).items()
        )
        announced = any(found["name"].startswith(piece) for found in vocabulary.WITH_NAME.finditer(title))
        return known or (announced and piece.istitle())
