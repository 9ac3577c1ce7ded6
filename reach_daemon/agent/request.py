"""The grammar of a request: whether it asks or orders, and its parts. It limits the model, and never picks a tool."""

import re
from dataclasses import dataclass
from functools import cached_property

from reach_daemon.agent.words import terms
from reach_schedules.phrases import find_phrases

LONGEST_HEAD = 2000


def pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_LEAD = (
    r"\W*(?:(?:and|also|then|ok|okay|so|now|oh|hey|hi|hm+|actually|just|please|pls|but|btw)\b\W*|[请再那也]|然后|顺便)*"
)
_POLITE = r"(?:(?:can|could|would|will) (?:you|u|we) (?:please |pls |also |just )?|let'?s )"
_TELLING = r"(?:show|list|tell|find|search|give|check|look|read|explain|summari[sz]e|remind me (?=wh|how))"
_VERB = (
    r"(?:add|put|book|schedule|reschedule|rebook|create|set|block|move|shift|push|postpone|delay|bring|change|make|cancel"
    r"|delete|remove|drop|skip|clear|take|get rid|mark|tick|cross|check(?: \w+){0,4} off|complete|note|jot|write|append"
    r"|save|remind me(?! wh| how)|remember|todo|every|each|daily|weekly|don'?t (?:let me )?forget)\b"
    r"|帮我(?![查看找])|把|添?加|新建|取消|删|改|推迟|提前|记[下住一到]|提醒我|每[天周个]"
)
ORDER = pattern(
    rf"{_LEAD}(?:(?:能不能|可以|能)?(?:{_VERB})|{_POLITE}(?:{_VERB}|(?!{_TELLING}|do\b(?!.*instead)|help|please)\w))"
)
QUESTION = pattern(
    rf"{_LEAD}(?:{_POLITE}?{_TELLING}\b|(?:wh(?:at|en|ere|o|y|ich|ose)|how)(?:'?s)?\b(?! about)"
    r"|(?:is|are|am|was|were|does|should|shall|any|anything|if|suppose|i wonder)\b"
    r"|(?:do|did|have|has|can|could|would|will|may) (?:i|you|we|it|they|there)\b|查|看看|列出|如果)"
    r"|(?!\W*(?:how|what) about).*(?:[?？]|[吗呢]\W*$|什么|哪|谁|几点|多[少久]|怎么|是否|要不要|有没有)"
)
# In Chinese the order comes first even when the sentence only asks about it.
WONDERING = pattern(r"^(?!.*帮我|\W*(?:请|能|可以)).*(?:[吗呢]\W*$|怎[么样]|会不会|要不要|多少|什么)")
REFUSAL = pattern(rf"{_LEAD}(?:(?:don'?t|do not|never|no need to)\b(?! (?:let me )?forget| need)|不要|不用|别(?!忘))")
MUSING = pattern(r"\b(?:might|thinking (?:about|of)|considering|tempted to|not sure|wondering)\b|考虑|犹豫|可能|也许")
NOT_YET = pattern(r"\b(?:ha(?:ve|s)(?:n'?t| not)|not yet|not (?:done|finished))\b|还没")
ANOTHER = pattern(
    r"\b(?:add|another|new|book|schedule|create|block|put|set up|second|need|must|have to|to-?do)\b|加|新|安排|要"
)
POINTING = pattern(r"\b(?:it|that|this|them)\b|它|[那这][个条场]")
PERSONAL = pattern(r"\b(?:i|my|mine|we|our|me)\b|我")
_CLAUSE = pattern(r"(?<=[?？!！;；,，。+\n])|(?<=\.)(?=\s)|(?=\b(?:and|then|also)\b)|(?=然后|顺便)")
_JOINED = pattern(r"\W*(?:and|then|also|然后|顺便|再)")
_POINTS_BACK = pattern(r"\b(?:it|that|this|them|those)\b(?! \w*day| week| morning| afternoon| evening)|它|那[条个]")
_SEVERAL = pattern(r"\b(?:those|these|them|both)\b|[这那]些|它们")
_PLACES = pattern(rf"{_VERB}|\b(?:calendar|todos?|list|tasks?|notes?|done|dates?)\b|日历里?|待办")


@dataclass(frozen=True)
class Request:
    text: str

    @cached_property
    def head(self) -> str:
        """The first paragraph. What follows it, such as piped input, is material and gives no orders."""
        return self.text.partition("\n\n")[0][:LONGEST_HEAD].replace("’", "'")

    @property
    def material(self) -> str:
        return self.text.partition("\n\n")[2]

    @cached_property
    def clauses(self) -> list[str]:
        return [clause for clause in _CLAUSE.split(self.head) if clause]

    @cached_property
    def orders(self) -> bool:
        """A verb after "and" in a question belongs to the question: "should I cancel it and book another?"."""
        wondering = False
        for clause in self.clauses:
            if _is_order(clause) and not wondering:
                return True
            doubting = bool(QUESTION.match(clause)) and not re.match(rf"(?i){_LEAD}{_POLITE}?{_TELLING}", clause)
            wondering = (wondering or doubting) and not re.search(r"[?？.。!！;；,，]\s*$", clause)
        return False

    @cached_property
    def asks(self) -> bool:
        return any(QUESTION.match(clause) and not _is_order(clause) for clause in self.clauses)

    @cached_property
    def only_asks(self) -> bool:
        """True for a question, a "don't" or a mere thought, from which no proposal may come."""
        musing = MUSING.search(self.head) or (NOT_YET.search(self.head) and not ANOTHER.search(self.head))
        return not self.orders and bool(self.asks or musing or any(map(REFUSAL.match, self.clauses)))

    @property
    def personal(self) -> bool:
        return bool(PERSONAL.search(self.head))

    @property
    def points_to_several(self) -> bool:
        return bool(_SEVERAL.search(self.head))

    @cached_property
    def parts(self) -> list[str]:
        """The separate requests in it: a new one starts at an order or a question that names something of its own."""
        parts = [""]
        for clause in self.clauses:
            before = Request(parts[-1])
            supposing = re.match(rf"(?i){_LEAD}(?:if\b|suppose|如果)", parts[-1])
            follows = (
                before.orders or (before.asks and not supposing) or _JOINED.match(clause) or parts[-1].endswith("+")
            )
            own = terms(without_places(clause)) and not _POINTS_BACK.search(clause)
            anew = _is_order(clause) or _ASKS_ANEW.match(clause) or _timed_alike(parts[-1], clause)
            if terms(parts[-1]) and follows and own and anew:
                parts.append("")
            parts[-1] += clause
        return [part.strip() for part in parts]


_ASKS_ANEW = pattern(rf"{_LEAD}(?:{_TELLING}|wh(?:at|en|ere|o|ich)|how)(?:'?s)?\b")


def _timed_alike(before: str, clause: str) -> bool:
    """Whether an "and" brings a second thing with its own day or hour: "swim at 6 and sauna at 7"."""
    if not _JOINED.match(clause) or not (phrases := find_phrases(clause)):
        return False
    earlier = {kind for phrase in find_phrases(before) for kind in phrase.kinds}
    named = terms(without_places(clause[: phrases[0].start]))
    return bool(named and earlier & {"day", "time"} & {kind for phrase in phrases for kind in phrase.kinds})


def _is_order(clause: str) -> bool:
    return bool(ORDER.match(clause)) and not WONDERING.match(clause)


def without_order(text: str) -> str:
    """The words after a leading "please add" or its like."""
    return re.sub(rf"(?i)^{_LEAD}{_POLITE}?(?:{_VERB})?\W*(?:an?|the|my)?\b", "", text).strip(" ,.:，。：")


def without_places(text: str) -> str:
    """The text without the words for what to do and where, such as "add" and "calendar"."""
    return _PLACES.sub(" ", text)
