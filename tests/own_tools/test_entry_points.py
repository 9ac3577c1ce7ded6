"""Commands, the API, MCP and the adapters, against one real daemon."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from langchain_core.messages import ToolMessage
from mcp import Client, StdioServerParameters
from openai.types.chat import ChatCompletionMessageFunctionToolCall

from reach_daemon.errors import InvalidArguments, NotFound
from reach_daemon.sdk.adapters import OpenAITools, langchain_tools
from tests.support.home import REACH, RunningHome
from tests.support.own_tools import IMPORTS

SETTINGS = """
[[todos]]
path = "todo.txt"

[[profiles]]
name = "guest"
tools = ["echo"]
"""
ECHO = IMPORTS + "@tool(level='read')\ndef echo(text):\n    return {'echo': text}\n"
HEAVY = ("mcp", "httpx2", "authlib", "psycopg", "jsonschema", "docstring_parser", "langchain_core", "grpc", "pymysql")


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    with RunningHome(tmp_path_factory.mktemp("home")) as home:
        home.configure(SETTINGS)
        home.write("todo.txt", "Pay rent\n")
        home.write("tools/echo.py", ECHO)
        home.start()
        yield home


def only_proposed(daemon, result):
    proposal = daemon.client.proposal(result["proposal_id"])
    return (result["status"], proposal.status, (daemon.folder / "todo.txt").read_text()) == (
        "pending",
        "pending",
        "Pay rent\n",
    )


def test_a_home_without_tools_imports_none_of_their_libraries(home):
    script = (
        "import asyncio, sys; from reach_daemon.app import open_app; from reach_daemon.paths import Home\n"
        "from reach_daemon.config.loading import load_settings\n"
        "async def main():\n"
        "    async with open_app(home := Home.default(), load_settings(home.settings)) as app:\n"
        "        await app.tool_loader.check()\n"
        "asyncio.run(main()); print(*sys.modules)"
    )
    imported = subprocess.run([sys.executable, "-c", script], env=home.env, capture_output=True, text=True, check=True)
    assert set(HEAVY) & set(imported.stdout.split()) == set()


def test_a_starter_works_at_once_and_each_save_is_there_for_the_next_command(daemon):
    path = Path(daemon.json("tools", "new", "count_words")["path"])
    assert daemon.client.call("count_words", {"text": "a b"}).data == {"words": 2}
    assert "exists already" in daemon.json("tools", "new", "count_words", status=1)["error"]["message"]
    path.write_text(path.read_text().replace('"words"', '"total"'))
    assert daemon.client.call("count_words", {"text": "a b"}).data == {"total": 2}
    path.unlink()
    assert daemon.client.call("count_words", {"text": "a b"}).error.code == "unknown_tool"


@pytest.mark.parametrize("kind", ["http", "sql"])
def test_the_other_starters_load(daemon, kind):
    path = Path(daemon.json("tools", "new", "starter", "--kind", kind)["path"])
    names = [tool.name for tool in daemon.client.tools().tools]
    path.unlink()
    assert "starter" in names


def test_what_is_broken_or_weak_is_reported(daemon):
    broken = daemon.write("tools/bad.toml", "[[http]\n")
    listed, checked, doctor = daemon.run("tools"), daemon.json("tools", "check", status=1), daemon.run("doctor")
    broken.unlink()
    assert listed.returncode == 0 and "echo" in listed.stdout and "tools/bad.toml" in listed.stderr
    assert "tools/bad.toml" in doctor.stdout and "not valid TOML" in checked["problems"][0]["message"]
    advice = " ".join(each["message"] for each in checked["advice"] if each["source"] == "echo")
    assert "description says too little" in advice and "text has no type" in advice


def test_a_posted_tool_is_kept_until_it_is_removed(daemon, service):
    client, parcel = daemon.client, {"name": "parcel", "description": ".", "url": service.url + "/{code}"}
    for wrong in (parcel, parcel | {"name": "echo", "url": service.url}, parcel | {"name": "../x"}):
        with pytest.raises(InvalidArguments):
            client.add_tool(wrong)
    schema = {"type": "object", "properties": {"code": {"type": "string"}}, "required": ["code"]}
    assert [tool.name for tool in client.add_tool(parcel | {"parameters": schema}).tools] == ["parcel"]
    assert client.call("parcel", {"code": "7"}).data == {"ok": True}
    assert (daemon.paths.tools / "posted-parcel.toml").exists()
    client.remove_tool("parcel")
    assert client.call("parcel", {"code": "7"}).error.code == "unknown_tool"
    with pytest.raises(NotFound):
        client.remove_tool("echo")


def test_a_wrong_tool_in_the_settings_costs_only_itself(home, service):
    good = f'[[http]]\nname = "good"\ndescription = "."\nurl = "{service.url}"\n'
    home.configure(good + '[[http]]\nname = "bad"\n')
    assert home.client.call("good").data == {"ok": True}
    assert [problem.source for problem in home.client.tools().problems] == ["reach.toml: [[http]] bad"]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_the_official_mcp_client_reads_and_proposes_with_the_built_in_tools(daemon, mode):
    async with Client(StdioServerParameters(command=str(REACH), args=["mcp"], env=daemon.env), mode=mode) as mcp:
        names = [tool.name for tool in (await mcp.list_tools()).tools]
        assert "agenda" in names and "echo" not in names
        assert (await mcp.call_tool("echo", {"text": "hi"})).is_error
        assert (await mcp.call_tool("list_todos")).structured_content["data"]["todos"][0]["title"] == "Pay rent"
        assert only_proposed(daemon, (await mcp.call_tool("add_todo", {"title": "Buy milk"})).structured_content)


async def test_over_mcp_a_profile_has_its_own_tools(daemon):
    async with Client(StdioServerParameters(command=str(REACH), args=["mcp", "--as", "guest"], env=daemon.env)) as mcp:
        assert [tool.name for tool in (await mcp.list_tools()).tools] == ["echo"]
        assert (await mcp.call_tool("echo", {"text": "hi"})).structured_content["data"] == {"echo": "hi"}
        assert (await mcp.call_tool("list_todos")).structured_content["error"]["code"] == "not_allowed"
    assert daemon.run("mcp", "--as", "nobody").returncode == 1


@pytest.mark.parametrize(
    ("single", "name", "arguments"),
    [
        (False, "add_todo", {"title": "Buy tea"}),
        (True, "reach_call", {"action": "add_todo", "params": {"title": "Tea"}}),
    ],
)
def test_an_openai_function_call_only_proposes(daemon, single, name, arguments):
    adapter, function = OpenAITools(daemon.client, single=single), {"name": name, "arguments": json.dumps(arguments)}
    offered = [each["function"]["name"] for each in adapter.definitions()]
    message = adapter.answer(ChatCompletionMessageFunctionToolCall(id="c1", type="function", function=function))
    assert name in offered and (len(offered) == 1) == single
    assert message["tool_call_id"] == "c1" and only_proposed(daemon, json.loads(message["content"]))
    cut_off = adapter.answer({"id": "c2", "function": {"name": name, "arguments": '{"title": '}})
    assert json.loads(cut_off["content"])["error"]["code"] == "invalid_arguments"


async def test_a_langchain_tool_call_goes_through_the_adapter(daemon):
    tools = {tool.name: tool for tool in langchain_tools(daemon.client)}
    message = tools["add_todo"].invoke({"type": "tool_call", "id": "c1", "name": "add_todo", "args": {"title": "Jam"}})
    assert isinstance(message, ToolMessage) and only_proposed(daemon, json.loads(message.content))
    [echo] = langchain_tools(daemon.client, profile="guest")
    assert json.loads(await echo.ainvoke({"text": "hi"}))["data"] == {"echo": "hi"}
