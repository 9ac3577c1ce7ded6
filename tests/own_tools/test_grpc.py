"""gRPC tools, on a real server in the test's process."""

import itertools
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import pytest
from google.protobuf.descriptor_pb2 import FileDescriptorSet
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message_factory import GetMessageClass
from grpc_reflection.v1alpha import reflection

from tests.support.own_tools import open_bench

PROTO = Path(__file__).with_name("shop.proto")
READS = {"methods": ["Orders/Get", "Watch", "Place"], "levels": {"Orders/Get": "read", "Watch": "read"}}
BIG = 2**60 + 1


@pytest.fixture(scope="module")
def descriptor_set(tmp_path_factory):
    path = tmp_path_factory.mktemp("proto") / "shop.binpb"
    options = ["--include_imports", "--include_source_info", f"-o{path}", f"-I{PROTO.parent}"]
    subprocess.run([sys.executable, "-m", "grpc_tools.protoc", *options, PROTO.name], check=True)
    return path


class Shop:
    def __init__(self, descriptor_set):
        self.pool = DescriptorPool()
        for proto in FileDescriptorSet.FromString(descriptor_set.read_bytes()).file:
            self.pool.Add(proto)
        self.lookup, self.order = (
            GetMessageClass(self.pool.FindMessageTypeByName(f"shop.v1.{name}")) for name in ("Lookup", "Order")
        )
        self.received, self.failures, self.metadata, self.port = [], [], {}, 0

    def start(self, reflects=True, credentials=None):
        self.server, write = grpc.server(ThreadPoolExecutor(4)), self.order.SerializeToString
        methods = {
            "Get": grpc.unary_unary_rpc_method_handler(self._answer, self.lookup.FromString, write),
            "Place": grpc.unary_unary_rpc_method_handler(self._answer, self.order.FromString, write),
            "Watch": grpc.unary_stream_rpc_method_handler(self._watch, self.lookup.FromString, write),
        }
        self.server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler("shop.v1.Orders", methods)])
        if reflects:
            reflection.enable_server_reflection(["shop.v1.Orders"], self.server, self.pool)
        place = f"127.0.0.1:{self.port}"
        self.port = (
            self.server.add_secure_port(place, credentials) if credentials else self.server.add_insecure_port(place)
        )
        self.server.start()

    def stop(self):
        self.server.stop(0).wait()

    def _answer(self, request, context):
        self.received.append(request)
        self.metadata = dict(context.invocation_metadata())
        if self.failures:
            context.abort(self.failures.pop(0), f"No, {self.metadata.get('authorization')}")
        return request if isinstance(request, self.order) else self.order(id=request.id)

    def _watch(self, request, _):
        return (self.order(count=count) for count in (range(request.id) if request.id else itertools.count()))


@pytest.fixture
def shop(descriptor_set):
    made = Shop(descriptor_set)
    made.start()
    yield made
    made.stop()


async def declare(bench, shop, **keys):
    return await bench.declare("grpc", **{"name": "shop", "url": f"http://127.0.0.1:{shop.port}"} | READS | keys)


@pytest.mark.parametrize("source", ["reflection", "file"])
async def test_a_read_runs_and_a_write_waits_for_approval(bench, shop, descriptor_set, source):
    if source == "file":
        shop.stop()
        shop.start(reflects=False)
        assert "has no reflection" in await declare(bench, shop)
    assert await declare(bench, shop, **{"file": str(descriptor_set)} if source == "file" else {}) == ""
    found = await bench.call("shop_Orders_Get", id=BIG)
    assert found.data == {"id": str(BIG), "count": 0, "state": "OPEN", "gift_notes": [], "prices": {}}
    order = {"id": str(BIG), "count": 2, "state": "SHIPPED", "gift_notes": ["茶"], "prices": {"mug": 9.5}}
    order |= {"due": "2027-03-15T07:30:00Z", "replaces": found.data, "locker": "B7"}
    proposal = await bench.proposed("shop_Place", **order)
    assert (proposal.level, len(shop.received)) == ("sensitive", 1)
    assert (await bench.inbox.approve(proposal.id)).result == order


async def test_comments_describe_a_tool_and_its_arguments(bench, shop, descriptor_set):
    await declare(bench, shop, file=str(descriptor_set), descriptions={"Place": "Place an order."})
    get, place = bench.own()["shop_Orders_Get"], bench.own()["shop_Place"]
    assert (get.description, place.description) == ("Look an order up by its number.", "Place an order.")
    assert get.parameters["properties"]["id"]["description"] == "The order's number."


async def test_arguments_that_protobuf_refuses_are_never_proposed(bench, shop):
    await declare(bench, shop)
    wrong = [{"count": 2**40}, {"due": "friday"}, {"street": "a", "locker": "b"}, {"replaces": {"x": 1}}, {"id": "a"}]
    for arguments in wrong:
        assert (await bench.call("shop_Place", **arguments)).error.code == "invalid_arguments", arguments


async def test_a_stream_is_a_list_that_stops_at_the_cap(bench, shop):
    await declare(bench, shop, rows=3)
    for length, cut in ((3, False), (0, True)):
        found = await bench.call("shop_Watch", id=length)
        assert ([item["count"] for item in found.data["items"]], found.truncated) == ([0, 1, 2], cut)


async def test_only_a_read_is_sent_again_and_a_write_without_an_answer_is_in_doubt(bench, shop):
    await declare(bench, shop)
    shop.failures = [grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.NOT_FOUND]
    assert ((await bench.call("shop_Orders_Get", id=1)).error.code, len(shop.received)) == ("not_found", 2)
    shop.failures = [grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.FAILED_PRECONDITION]
    assert [(await bench.approved("shop_Place", id=number)).status for number in (1, 2)] == ["unknown", "failed"]
    assert len(shop.received) == 4


async def test_a_write_waits_for_a_server_that_is_away_when_reach_starts(home, shop):
    async with open_bench(home) as bench:
        await declare(bench, shop)
        proposal = await bench.proposed("shop_Place", id=1)
    shop.stop()
    async with open_bench(home) as bench:
        assert (await bench.inbox.approve(proposal.id)).status == "approved"
        assert "cannot be reached" in str(await bench.app.tool_loader.check())
        shop.start()
        assert await bench.app.tool_loader.check() == []
        assert (await bench.call("shop_Orders_Get", id=7)).data["id"] == "7"


async def test_a_token_goes_over_tls_to_a_trusted_server_and_is_never_shown(bench, shop, authority, secret):
    shop.stop()
    pem = authority.file.with_name("server.pem").read_bytes()
    shop.start(credentials=grpc.ssl_server_credentials([(pem, pem)]))
    keys = {"url": f"https://127.0.0.1:{shop.port}", "token": "env:PLANTED", "headers": {"X-Shop": "north"}}
    assert "its TLS is not as" in await declare(bench, shop, **keys)
    assert await declare(bench, shop, ca_file=str(authority.file), **keys) == ""
    shop.failures = [grpc.StatusCode.UNAUTHENTICATED]
    assert "No, Bearer [secret]" in (await bench.call("shop_Orders_Get", id=1)).summary
    assert (shop.metadata["authorization"], shop.metadata["x-shop"]) == (f"Bearer {secret}", "north")


async def test_a_wrong_declaration_says_what_is_wrong(bench, shop):
    for keys, told in (
        ({}, "They are shop.v1.Orders/Get, shop.v1.Orders/Place"),
        ({"methods": ["Get"]}, "one of shop.v1.Orders/Get, shop.v1.Returns/Get"),
        ({"methods": ["Cancel"]}, "no such method"),
        ({"methods": ["Upload"]}, "stream of requests"),
        ({"methods": ["Watch"]}, 'level "read"'),
        ({"levels": {"Plaec": "write"}}, "Plaec has a level"),
        ({"file": str(PROTO)}, "not a descriptor set"),
        ({"file": "gone.binpb"}, "gone.binpb is missing"),
    ):
        assert told in await declare(bench, shop, **{"methods": [], "levels": {}} | keys)
