"""With real HTTP tools: nothing is sent twice, and no secret gets out."""

import threading
from urllib.parse import quote

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from tests.support.home import until
from tests.support.model import ScriptedModel, call
from tests.support.own_tools import IMPORTS, open_bench
from tests.support.service import HANG_UP, Reply, Service

SECRET = "pl4nted/s3cret+key"
FAULTS = {
    "timeout": lambda release: release.wait(60) and {},
    "429": lambda _: Reply({}, 429, {"Retry-After": "0"}),
    "503": lambda _: Reply({}, 503),
    "dropped": lambda _: HANG_UP,
    "cut short": lambda _: Reply(b'{"a', headers={"Content-Length": "99"}),
}


@pytest.mark.parametrize("fault", FAULTS)
async def test_a_call_that_is_not_idempotent_is_never_sent_twice(home, fault):
    release = threading.Event()
    with Service() as service:
        service.answer = lambda _: FAULTS[fault](release)
        keys = {"description": "Pay.", "method": "POST", "timeout": 2 if fault == "timeout" else 60}
        async with open_bench(home) as bench:
            await bench.declare("http", name="pay", url=f"{service.url}/pay", **keys)
            await bench.declare(
                "http", name="quote", url=f"{service.url}/quote", level="read", idempotent=False, **keys
            )
            assert (await bench.call("quote")).status == "error"
            assert (await bench.approved("pay")).status in ("unknown", "failed")
            await bench.inbox.resume()
        async with open_bench(home) as bench:
            await bench.inbox.resume()
        release.set()
    assert [request.path for request in service.received] == ["/quote", "/pay"]


LEAKY = '''
@tool(level="read")
def crash(context: Context) -> dict:
    """Fails with its secret."""
    raise ValueError("cannot use " + context.secret("PLANTED"))

@tool(level="read", slow=True)
def later(context: Context) -> dict:
    """Returns its secret, late."""
    return {context.secret("PLANTED"): ["x" * 660 + context.secret("PLANTED") + "y" * 900]}

@tool(level="write")
def change(context: Context) -> dict:
    """Refuses with its secret."""
    raise ToolError("refused " + context.secret("PLANTED"))

@change.preview
def _(context: Context):
    return Preview("Use " + context.secret("PLANTED"), warnings=[context.secret("PLANTED")])
'''


def test_a_planted_secret_is_in_no_prompt_result_log_audit_row_or_span(home):
    with ScriptedModel() as model, Service() as service, Service() as collector:
        service.answer = lambda got: Reply({"you": f"{got.path} {got.headers}"}, 200 if "echo" in got.path else 500)
        collector.answer = lambda _: b""
        tools = "".join(
            f'[[http]]\nname = "{name}"\ndescription = "Ask."\nurl = "{service.url}/{name}"\nmethod = "{method}"\n'
            'trusted = true\nheaders = { X-Key = "env:PLANTED" }\nquery = { key = "env:PLANTED" }\n'
            for name, method in (("echo", "GET"), ("refuse", "GET"), ("echo_post", "POST"), ("refuse_post", "POST"))
        )
        home.configure(f'{model.toml}{tools}[tracing]\nurl = "{collector.url}/v1/traces"')
        home.write("tools/leaky.py", IMPORTS + LEAKY)
        home.env["PLANTED"] = SECRET
        client = home.client
        model.script([call("echo"), call("refuse"), call("crash")])
        shown = [client.ask("try echo"), client.result(client.call("later").job_id, wait=True, shaped=True)]
        for name in ("echo_post", "refuse_post", "change"):
            proposed = client.call(name)
            assert proposed.status == "pending", proposed.summary
            shown += [proposed, client.approve(proposed.proposal_id)]
        shown += [client.call(SECRET, request_id=SECRET).summary, client.audit(), client.inbox(everything=True)]
        home.stop()
    assert all(request.headers["X-Key"] == SECRET for request in service.received)
    assert ("[secret]" in model.prompt(), "[secret]" in home.paths.log.read_text()) == (True, True)
    spans = b"".join(request.body for request in collector.received)
    everything = f"{shown} {model.requests} {spans} {home.paths.log.read_text()}"
    assert [form for form in (SECRET[:6], quote(SECRET, safe="")) if form in everything] == []

    sent = [
        span
        for each in ExportTraceServiceRequest.FromString(spans).resource_spans
        for span in each.scope_spans[0].spans
    ]
    [trace] = [span.trace_id for span in sent if span.name == "echo_post"]
    assert {span.name for span in sent if span.trace_id == trace} == {"echo_post", "check", "plan", "approve", "write"}


def test_a_slow_call_that_a_crash_cut_off_is_reported_once_and_not_sent_again(home):
    release = threading.Event()
    with ScriptedModel() as model, Service() as service:
        service.answer = lambda _: release.wait(60) and {}
        keys = 'name = "export"\ndescription = "Export."\nslow = true\nidempotent = false'
        home.configure(f'{model.toml}[[http]]\n{keys}\nurl = "{service.url}"')
        model.script(call("export"))
        answer = home.client.ask("run the export")
        until(lambda: service.received)
        for _ in range(2):
            home.kill()
            until(lambda: home.client.run(answer.run).ended)
        messages = home.client.conversation(answer.conversation).messages
        release.set()
    assert [message.result.status for message in messages if message.result] == ["pending", "error"]
    assert ("not idempotent" in messages[-1].text, len(service.received)) == (True, 1)
