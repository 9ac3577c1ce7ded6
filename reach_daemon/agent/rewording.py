"""Other words for a question, from the model, for when the notes do not use the question's own."""

import json
from dataclasses import replace

from reach_daemon.agent.words import terms
from reach_daemon.models.protocol import Line, Prompt

MOST_WORDS, REPLY_TOKENS, LONGEST_WORD = 5, 60, 40
SCHEMA = {
    "type": "object",
    "properties": {"words": {"type": "array", "items": {"type": "string"}, "minItems": 1, "maxItems": MOST_WORDS}},
    "required": ["words"],
}
ASK = "Give English synonyms and related terms that a note on this might use: "
EXAMPLES = {
    "what does the car's garage charge": ["mechanic", "workshop", "repair", "price", "cost"],
    "孩子几点放学": ["school", "kids", "pickup", "ends", "timetable"],
    "who does my taxes": ["accountant", "tax advisor", "CPA", "finance", "return"],
}


def asking(before: Prompt, question: str) -> Prompt:
    """The turn's prompt, with the question for words in place of its request, so the server's cache holds."""
    last = max(index for index, line in enumerate(before.lines) if line.role == "user")
    lines = before.lines[:last]
    for example, words in EXAMPLES.items():
        lines += [Line("user", ASK + example), Line("assistant", json.dumps({"words": words}, separators=(",", ":")))]
    return replace(before, lines=[*lines, Line("user", ASK + question)], max_tokens=REPLY_TOKENS, schema=SCHEMA)


def words_in(reply: str, question: str) -> str:
    """Those that add to the question; "" if the reply is no list of words."""
    try:
        words = [str(word)[:LONGEST_WORD] for word in json.loads(reply)["words"][:MOST_WORDS]]
    except (ValueError, KeyError, TypeError):
        return ""
    return " ".join(word for word in words if terms(word) - terms(question))
