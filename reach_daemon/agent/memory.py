"""What Reach knows of the person: facts that they asked it to keep, and what they said in earlier turns."""

import asyncio

from reach_daemon.agent.catalog import OCCASIONAL
from reach_daemon.agent.request import Request
from reach_daemon.agent.words import cover, shared, terms
from reach_daemon.models import tokens
from reach_daemon.store.conversations import ConversationStore
from reach_daemon.store.facts import FactStore

REMEMBERING = OCCASIONAL["remember"].cue
RECALLED = 3
RECALLED_TOKENS = 80


class Memory:
    def __init__(self, facts: FactStore, conversations: ConversationStore) -> None:
        self.facts = facts
        self._conversations = conversations

    async def facts_for(self, text: str) -> list[str]:
        """The facts that share most words with a text; of equals, the newest."""
        facts, asked = [fact.text for fact in reversed(await self.facts.listed())], terms(text)
        fits = await asyncio.to_thread(lambda: {fact: len(asked & terms(fact)) for fact in facts})
        best = sorted(filter(fits.__getitem__, fits), key=fits.__getitem__, reverse=True)
        return [tokens.clip(fact, RECALLED_TOKENS) for fact in best[:RECALLED]]

    async def said(self, question: str) -> list[str]:
        """Statements of the person's, in any conversation, that hold at least half of a question's words.

        A request to remember is left out, or a fact that was forgotten would come back.
        """
        found = [Request(entry.text) for entry in await self._conversations.said(question, 50)]
        stated = [each.head for each in found if not (each.asks or each.orders or REMEMBERING.search(each.head))]
        fitting = [text for text in dict.fromkeys(stated) if cover(question, text) >= 0.5]
        fitting.sort(key=lambda text: len(shared(question, text)), reverse=True)
        return [tokens.clip(text, RECALLED_TOKENS) for text in fitting[:RECALLED]]


class NoMemory(Memory):
    """For an agent that runs as a tool, since no profile gives the right to the person's memory."""

    def __init__(self) -> None:
        pass

    async def facts_for(self, text: str) -> list[str]:
        return []

    async def said(self, question: str) -> list[str]:
        return []
