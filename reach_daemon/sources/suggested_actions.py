"""Asks the model which lines of minutes are action items, and remembers its answers.

The model never writes an item. It says yes or no to one line, so each suggestion is a note's own words at a known line.
"""

import hashlib
import re

from reach_connectors.notes.action_items import NoteAction
from reach_daemon.models.client import ModelClient
from reach_daemon.models.protocol import Line, Prompt

INSTRUCTION = (
    "Each message is a line of meeting minutes. Answer yes if it is an action item: a task that somebody is to do "
    "after the meeting. Answer no for facts, opinions, ideas and past work."
)
EXAMPLES = {
    "Noor can look over the contract": "yes",
    "Noor explained how the old contract works": "no",
    "Will send the slides round": "yes",
    "A bigger pump will help to keep the cellar dry": "no",
    "Write to the landlord about the roof": "yes",
    "Maybe we could use a bigger font": "no",
    "To be valid, a form needs a signature": "no",
    "We plan to show it to the board next month": "yes",
}
YES = re.compile(r"\W*yes\b", re.IGNORECASE)
ANSWER_TOKENS = 2


def answer_key(candidate: NoteAction) -> str:
    """Identify a question. Its answer holds for as long as the line's words stay, wherever the line moves."""
    return hashlib.sha256(repr((INSTRUCTION, EXAMPLES, candidate.text)).encode()).hexdigest()[:32]


async def is_action_item(model: ModelClient, candidate: NoteAction) -> bool:
    """Ask the model about one line, at background priority. Any answer but yes is a no."""
    lines = [Line("system", INSTRUCTION)]
    for line, answer in EXAMPLES.items():
        lines += [Line("user", _question(line)), Line("assistant", answer)]
    prompt = Prompt([*lines, Line("user", _question(candidate.text))], ANSWER_TOKENS)
    return bool(YES.match((await model.complete(prompt, background=True)).text))


def _question(line: str) -> str:
    """Addresses are left out, since they take many tokens and say nothing."""
    return re.sub(r"https?://\S+", "(link)", line) + "\nAction item?"
