import pytest

from reach_daemon.models.protocol import Call
from reach_daemon.models.repair import calls_in, read_call, without_thoughts

TOOLS = ["agenda", "list_todos"]


@pytest.mark.parametrize(
    "text",
    [
        '<tool_call>{"name": "agenda", "arguments": {"when": "today"}}</tool_call>',
        '<tool_call>[{"name": "agenda", "arguments": {"when": "today"}}]',
        "<tool_call><function=agenda>\n<parameter=when>\ntoday\n</parameter>\n</function></tool_call>",
        '<invoke name="agenda"><parameter name="when">today</parameter></invoke>',
        '<function=agenda>{"when": "today"}</function>',
        '{"name": "agenda", "parameters": {"when": "today"}}',
        'Let me look.\n```json\n{"name": "agenda", "arguments": "{\\"when\\": \\"today\\"}"}\n```',
        '[TOOL_CALLS][{"type": "function", "function": {"name": "agenda", "arguments": {"when": "today"}}}]',
        '[{"tool": "agenda", "when": "today"}]',
        '[agenda(when="today")]',
        "agenda(when='today')",
    ],
)
def test_a_call_written_as_text_is_a_call(text):
    assert calls_in(text, TOOLS) == [Call("agenda", {"when": "today"})]


@pytest.mark.parametrize(
    "text", ["Your agenda (today) is empty.", '{"name": "Sam", "age": 3}', "print(1)", "{" * 500, ""]
)
def test_other_text_is_not(text):
    assert calls_in(text, TOOLS) == []


def test_a_broken_call_says_so():
    assert calls_in('<tool_call>{"name": "agenda", "arguments": {"when": ', TOOLS)[0].fault
    assert read_call({"name": "agenda", "arguments": '{"when": '}).fault


def test_a_parameter_may_be_called_name():
    assert calls_in('[{"tool": "add_job", "name": "x"}]', TOOLS) == [Call("add_job", {"name": "x"})]


def test_thinking_goes_even_when_the_template_opened_it():
    assert without_thoughts("hmm</think>Yes.") == "Yes."
    assert without_thoughts("<think>never closed") == ""
