"""The plain way to call tools, for comparison: JSON Schemas, ISO dates, raw results and the model's own answer."""

import json
from dataclasses import dataclass, field, replace
from datetime import datetime

from reach_daemon.agent.catalog import CORE
from reach_daemon.app import App
from reach_daemon.errors import ReachError
from reach_daemon.gateway.tool import Caller
from reach_daemon.models import tokens
from reach_daemon.models.protocol import Line, Prompt, as_functions
from reach_daemon.models.repair import calls_in

STEPS = 4
REPLY_TOKENS = 250
RESULT_TOKENS = 900
INSTRUCTIONS = "You are an assistant for the user's calendar, todos and notes. Give dates and times in ISO 8601."
# The wording that SmolLM2 and other models without a tool template are trained on.
IN_PROMPT = (
    "\nYou have access to the following tools:\n<tools>{}</tools>\nTo call one, answer only with "
    '<tool_call>[{{"name": "tool_name", "arguments": {{"argument": "value"}}}}]</tool_call>'
)


@dataclass
class Baseline:
    """One conversation, with Reach's own tools and its repair of calls that arrive as text."""

    app: App
    now: datetime
    lines: list[Line] = field(default_factory=list)
    counts: list[tuple[int, int]] = field(default_factory=list)

    async def ask(self, text: str) -> str:
        native = (await self.app.model.abilities()).tools
        tools = [tool for tool in self.app.gateway.tools(Caller()) if tool.name in (*CORE, "read_note")]
        system = f"{INSTRUCTIONS} It is {self.now:%A %Y-%m-%d %H:%M}."
        system += "" if native else IN_PROMPT.format(json.dumps(as_functions(tools), separators=(",", ":")))
        self.lines.append(Line("user", text))
        made = []
        for _ in range(STEPS):
            prompt = Prompt([Line("system", system), *self.lines], REPLY_TOKENS, tools if native else [])
            try:
                reply = await self.app.model.complete(prompt)
            except ReachError:
                return ""
            self.counts.append((reply.prompt_tokens, reply.reply_tokens))
            calls = reply.calls or calls_in(reply.text, [tool.name for tool in tools])
            if not calls or not native:
                self.lines.append(Line("assistant", reply.text))
            if not (fresh := [call for call in calls if call not in made]):
                return "" if calls else reply.text
            made += fresh
            for call in fresh:
                result = await self.app.gateway.call(call.name, call.arguments, Caller("chat"))
                shown = {"summary": result.summary, "data": None if result.proposal_id else result.data}
                seen = tokens.clip(json.dumps(shown, ensure_ascii=False, separators=(",", ":")), RESULT_TOKENS)
                numbered = replace(call, id=f"c{len(self.lines):08d}")
                pair = [Line("assistant", "", numbered), Line("tool", seen, numbered)]
                self.lines += pair if native else [Line("user", f"<tool_response>{seen}</tool_response>")]
        return ""
