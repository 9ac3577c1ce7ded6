"""Runs an AutoGen agent whose model makes the calls that are given as JSON, and prints what the model was sent."""

import asyncio
import json
import sys

from autogen_agentchat.agents import AssistantAgent
from autogen_core import FunctionCall
from autogen_core.models import CreateResult, RequestUsage
from autogen_ext.models.replay import ReplayChatCompletionClient

from reach_daemon.sdk import Client
from reach_daemon.sdk.autogen import autogen_tools


async def main(calls):
    content = [FunctionCall(str(number), json.dumps(given), name) for number, (name, given) in enumerate(calls)]
    calling = CreateResult(finish_reason="function_calls", content=content, usage=RequestUsage(0, 0), cached=False)
    abilities = {"vision": False, "json_output": False, "structured_output": False, "family": "unknown"}
    model = ReplayChatCompletionClient([calling, "Done."], abilities | {"function_calling": True})
    with Client(start=False) as client:
        agent = AssistantAgent("clerk", model, tools=autogen_tools(client, profile="clerk"), reflect_on_tool_use=True)
        await agent.run(task="See to the todos.")
    first, second = model.create_calls
    results = [json.loads(each.content) for each in second["messages"][-1].content]
    print(json.dumps({"tools": first["tools"], "results": results}))


asyncio.run(main(json.loads(sys.argv[1])))
