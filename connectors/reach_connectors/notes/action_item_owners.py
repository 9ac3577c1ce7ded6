"""Recognises people's names in meeting notes, to decide who owns an action item."""

import re
from collections.abc import Iterable
from itertools import dropwhile, islice

from reach_connectors.notes.note import WIKILINK, ParsedNote
from reach_connectors.notes.outline import ITEM, strip_markup


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


SELF = _words("i me myself 我 本人")
EVERYONE = _words("all everyone everybody we group team 大家 所有人 全体 全员 我们") | {"all team members"}
OTHERS = _words("he she they 他 她 他们")
VERBS = _words(
    """add address adjust agree analyse analyze answer approve arrange ask assess assign attend audit automate
    benchmark book bring build buy call cancel catch chair change chase check circulate clarify clean close collect
    come compare compile complete confirm connect consolidate consult contact continue coordinate create debug decide
    define deliver demo deploy design determine develop diagram discuss do document draft e-mail email enable engage
    ensure escalate estimate evaluate explore extend file fill finalise finalize find finish fix follow forward gather
    generate get give go handle help hire host identify implement include inform interview introduce investigate
    invite join lead list look mail make map measure meet merge migrate model monitor move negotiate notify open order
    organise organize outline own patch pay pick ping plan polish post prepare present print profile propose prototype
    provide publish pull purchase push put raise reach read record refine release remind remove rename renew replace
    reply report reproduce request rerun research resolve respond retest review revise rework rewrite rotate run
    schedule scope seek select send set share ship show sign sketch speak start submit summarise summarize sync tackle
    take talk tell test track translate triage try update upgrade upload validate verify work write"""
)
NOT_NAMES = VERBS | _words(
    """a able action agenda agreed aim allow also an and any anyone approved back best better both budget but date
    deadline details docs done due easy else fine for free future goal good happy hard homework hope how idea if
    important in it item items legal link links need needs new next nice no nobody none not note notes nothing now ok
    okay on one objective ongoing optional or other others owner people possible pr priority proposal prs ready refer
    reminder risk some someone something status step steps task tasks tbd thanks that the then there these this those
    time to today tomorrow tonight topic unassigned urgent used want wants way ways welcome what when where whether
    which who why yes you monday tuesday wednesday thursday friday saturday sunday mon tue wed thu fri january february
    march july september october november december"""
)
SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何高林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘蒋蔡余杜叶程苏魏吕丁沈姚卢钱小老阿"
    "姜崔谭陆汪范廖贾夏韦傅邹孟熊秦邱江尹薛闫雷侯陶黎贺顾毛郝龚邵严覃武戴莫孔汤"
)

NAME_BY_FORM = re.compile(
    rf"@[\w.-]+|(?!周[一二三四五六日末报会]|高优|严重|严格)(?:[{SURNAMES}]|欧阳|司马|上官|诸葛)\w\w?|\w{{1,3}}[部组]"
)
# Names that end as English verbs do.
NAME_LIKE_VERB = re.compile(
    r"m[ou]hamm?ed|khaled|alfred|mildred|waleed|saeed|(?:[xqyj]|zh)[aeiou]+(?:ng?)?[bjlmnpqtxy]ing"
)
JOINT = re.compile(r"\s*(?:,? and/or |,? and | or |[,&/+、，]|(?<=\w)[和与](?=\w))\s*")
ATTENDEES = re.compile(
    r"[\s#*_>-]*(?:(?:meeting |members |also |in )?(?:attend(?:ees?|ance|ing|ed)|participants|present)(?: \(\w+\))?"
    r"|people|invitees|invited|roll call|(?:参会|与会|出席|列席|参加|参与)(?:人员?|者)?)[*_]*\s*(?:[:：]|$)",
    re.IGNORECASE,
)


def attendees(note: ParsedNote) -> list[str]:
    """Return the front-matter values and the lines of a note that list a meeting's attendees."""
    found = note.values("attendees", "participants", "people", "参会人", "参会人员")
    listing = False
    for line in _opening(note, 100):
        if label := ATTENDEES.match(line):
            found.append(line[label.end() :])
            listing = not found[-1].strip(" *_")
        elif line.startswith("#") or line.rstrip("*_ ").endswith((":", "：")):
            listing = False
        elif listing and line.strip():
            found.append(line)
    return found


def opens_attendee_list(text: str) -> bool:
    """Return whether a line is a label whose attendees are on the lines below it, and not on its own."""
    label = ATTENDEES.match(text)
    return label is not None and not any(map(str.isalpha, text[label.end() :]))


def attendee_names(note: ParsedNote) -> list[str]:
    """Return the name or address of each attendee, from the list of them or else from a row of names near the top.

    In a list with ticked boxes, those who are not ticked were absent.
    """
    lines = attendees(note)
    if not lines:
        sentences = (part for line in _opening(note, 6) for part in strip_markup(line).split(". "))
        lines = _company(note) or list(islice(filter(_lists_people, sentences), 1))
    items = [ITEM.fullmatch(line.strip()) for line in lines]
    ticked = any(item and item[1] in ("x", "X") for item in items)
    names = []
    for line, item in zip(lines, items, strict=True):
        if not (ticked and item and item[1] == " "):
            text = WIKILINK.sub(lambda link: link[1].rpartition("/")[2], item[2] if item else line)
            text = re.sub(r"(?<=\w) ?<[^<>]*>| [-–—] .*|[\[\]*✅✔✓\ufe0f]", "", strip_markup(text))
            names += [name.strip(" .。_<>").lstrip("@") for name in _names(re.sub("[;；]", ",", text))]
    return list(dict.fromkeys(part for name in names for part in _apart(name) if _could_name_someone(part)))


def opens_with_company(note: ParsedNote) -> bool:
    """Return whether a note begins by saying who else was there, as in "With Raj and Mei."."""
    return bool(_company(note))


def _company(note: ParsedNote) -> list[str]:
    found = (re.match(r"With:? (.+?)(?:\.(?: .*)?)?$", strip_markup(line[:200]).strip()) for line in _opening(note, 6))
    return [each[1] for each in found if each and _lists_people(f"me, {each[1]}")][:1]  # "with" implies the writer


def _lists_people(text: str) -> bool:
    """Whether a text is only a list of names, of which one may be "me"."""
    return is_name_list(re.sub(r"\bme\b", "Me", text))


def _opening(note: ParsedNote, count: int) -> Iterable[str]:
    """The first lines of a note's prose, from the first that is not blank."""
    return islice(dropwhile(lambda line: not line.strip(), note.prose), count)


def _apart(text: str) -> list[str]:
    """Chinese names have no spaces in them, so a space beside one divides two names."""
    return re.split(r"(?<=[\u4e00-\u9fff])\s+|\s+(?=[\u4e00-\u9fff])", text)


def _could_name_someone(text: str) -> bool:
    words = text.split()
    if not 0 < len(words) <= 4 or not text[0].isalpha() or text.casefold() in NOT_NAMES | EVERYONE | SELF:
        return False
    return len(words) == 1 or not (words[0].islower() or words[-1].islower()) or (len(words) == 2 and text.islower())


def is_name_list(text: str) -> bool:
    """Return whether a line is only a list of people's names."""
    names = _names(re.sub(r"^(?:Invited |\w+:)", "", text).rstrip("."))
    return len(names) > 1 and all(
        NAME_BY_FORM.fullmatch(name) or (name.istitle() and name.count(" ") < 3) for name in names
    )


class NameRecognizer:
    """Tells people's names from other capitalised words, using one note's attendees and vocabulary."""

    def __init__(self, note: ParsedNote, my_names: Iterable[str]) -> None:
        self._mine = {name.casefold().lstrip("@") for name in my_names if name.strip()}
        self._present = set(re.findall(r"\w+", " ".join(attendees(note)).casefold())) - NOT_NAMES
        self._initials = {"".join(word[0] for word in name.split()).upper() for name in self._mine if " " in name}
        self._common = set(re.findall(r"(?<![\w/@.=-])[a-z]+(?![\w/@]|\.\w)", "\n".join(note.prose)))

    def are_known(self, text: str) -> bool:
        """Return whether every name in the text is the person's own or an attendee's."""
        return all(self._is_me(name) or self._was_present(name) for name in _names(text))

    def are_named(self, text: str) -> bool:
        """Whether the text is one name or several, and nothing else."""
        return all(self.are_known(name) or self._looks_like_name(name) for name in _names(text))

    def include_me(self, owner: str) -> bool:
        """Return whether an item's owner is, or includes, the person. "Everyone" does."""
        return any(self._is_me(name) or name.casefold() in EVERYONE for name in _names(owner))

    def _is_me(self, name: str) -> bool:
        """Return whether a name is the person's. For Sam Lee, "Sam" and "Sam L." count, and "Sam Park" does not."""
        if name in self._initials:
            return True
        name = name.casefold().lstrip("@")
        if name in SELF or name in self._mine:
            return True
        first, _, rest = name.partition(" ")
        full = [mine for mine in self._mine if " " in mine]
        if not full:
            return first in self._mine and rest.isalpha() and rest not in self._common
        return any(
            f"{mine} ".startswith(f"{name} " if len(rest) > 2 or not rest else name.rstrip(".")) for mine in full
        )

    def _was_present(self, name: str) -> bool:
        words = name.split()
        return 0 < len(words) <= 3 and words[0].casefold() in self._present and not any(map(str.islower, words[1:]))

    def _looks_like_name(self, name: str) -> bool:
        if name.casefold() in EVERYONE | OTHERS or NAME_BY_FORM.fullmatch(name):
            return True
        words = name.split()
        if 0 < len(words) <= 3 and words[-1].casefold() in ("team", "group", "wg"):
            return words[0][0].isupper() and words[0].casefold() not in VERBS
        return 0 < len(words) <= 3 and all(self._looks_proper(word) for word in words)

    def _looks_proper(self, word: str) -> bool:
        lower = word.casefold()
        if word.istitle() and NAME_LIKE_VERB.fullmatch(lower) and lower not in NOT_NAMES:
            return True
        return (
            bool(re.fullmatch(r"[^\W\d]+(?:['’.-][^\W\d]*)*", word))
            and word[0].isupper()
            and not (word.isupper() and len(word) > 2)
            and not (len(word) > 1 and (lower in NOT_NAMES or lower in self._common))
            and not re.search(
                r"\w{3}(?:ing|tion|sion|ment|ity|ness)s?$|\w{4}(?:ed|ly|[^aeious]s)$|\w{3}[cgistu]es$", lower
            )
        )


def _names(text: str) -> list[str]:
    names = JOINT.split(re.sub(r"\s*[(（][^()（）]*[)）]", "", text).strip())
    return [name if " " not in name and name.startswith("@") else name.lstrip("@") for name in names]
