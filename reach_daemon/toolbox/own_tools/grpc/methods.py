"""Makes a tool of each listed method of a gRPC server."""

import asyncio
import logging
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import grpc
from google.protobuf import json_format
from google.protobuf.message import DecodeError, EncodeError, Message
from google.protobuf.message_factory import GetMessageClass

from reach_connectors import files
from reach_connectors.errors import ConnectorError, Uncertain
from reach_daemon.config.grpc_services import GrpcSettings
from reach_daemon.errors import InvalidArguments, ReachError, SettingsError
from reach_daemon.gateway.tools.definition import Arguments, ToolOutput
from reach_daemon.gateway.tools.executor import timeout_of
from reach_daemon.gateway.tools.json_schema import arguments_from_schema
from reach_daemon.toolbox.own_tools.definition import (
    LARGEST_REPLY,
    TOO_LARGE,
    LoadContext,
    LoadResult,
    ToolDefinition,
    as_data,
    fingerprint,
)
from reach_daemon.toolbox.own_tools.grpc.connection import Server
from reach_daemon.toolbox.own_tools.grpc.descriptors import Descriptors, read_file, reflect
from reach_daemon.toolbox.own_tools.grpc.schema import message_schema
from reach_daemon.wire.traits import USAGE_TRAITS

log = logging.getLogger(__name__)


async def load_methods(settings: GrpcSettings, context: LoadContext) -> LoadResult:
    server = Server(settings, context)
    loaded = LoadResult()

    def define(data: bytes) -> tuple[list[ToolDefinition], list[str]]:
        descriptors, tools, faults = Descriptors(data), [], []
        if not settings.methods:
            raise SettingsError(f"List the methods to offer under methods. They are {descriptors.choices}.")
        for written in settings.methods:
            try:
                tools.append(_Method(written, descriptors, settings, server).define())
            except SettingsError as error:
                faults.append(f"{written}: {error}")
        return tools, faults

    async def trial() -> None:
        if settings.file:
            await server.metadata()
            async with server.connected():
                return
        loaded.tools, loaded.faults = await asyncio.to_thread(
            define, await _reflect_and_keep(server, settings, context)
        )
        context.changed()

    if settings.file:
        data = await asyncio.to_thread(read_file, settings.file)
    else:
        try:
            data = await _reflect_and_keep(server, settings, context)
        except ConnectorError as error:  # the tools stay, so that an approved write waits for the server
            kept = await asyncio.to_thread(files.read, _kept(settings, context))
            if not kept:
                raise
            data = kept
            log.warning("%s, so its descriptors are those that it gave last", error)
    loaded.tools, loaded.faults = await asyncio.to_thread(define, data)
    loaded.trial = trial
    return loaded


async def _reflect_and_keep(server: Server, settings: GrpcSettings, context: LoadContext) -> bytes:
    data, path = await reflect(server), _kept(settings, context)
    with suppress(ConnectorError):  # the copy is only for a start while the server is away
        await asyncio.to_thread(lambda: files.replace(path, files.version(files.read(path)), data))
    return data


def _kept(settings: GrpcSettings, context: LoadContext) -> Path:
    return context.state / f"grpc-{fingerprint(settings.name, settings.url)}"


class _Method:
    def __init__(self, written: str, descriptors: Descriptors, settings: GrpcSettings, server: Server) -> None:
        self._written = written
        self._descriptors = descriptors
        self._settings = settings
        self._server = server
        self._method = descriptors.method(written)
        self._level = settings.levels.get(written, "sensitive")
        self._reads = self._level == "read"
        self._traits = settings.traits(outbound=self._reads, idempotent=self._reads)

    def define(self) -> ToolDefinition:
        method, settings, comments = self._method, self._settings, self._descriptors.comments
        if method.client_streaming:
            raise SettingsError("It takes a stream of requests, which a tool cannot send.")
        if method.server_streaming and not self._reads:
            raise SettingsError('It gives a stream of replies, so it can only be a tool of the level "read".')
        schema = message_schema(method.input_type, comments)
        if "properties" not in schema:
            raise SettingsError(f"It takes a bare {method.input_type.name}, which has no fields to be arguments.")
        about_this_method = settings.model_dump(exclude={*USAGE_TRAITS, "methods", "levels", "descriptions"})
        return ToolDefinition(
            settings.tool_name("_".join(re.findall(r"\w+", self._written)[-2:])),
            settings.descriptions.get(self._written) or comments.get(method.full_name) or f"Call {method.full_name}.",
            self._level,
            arguments_from_schema(schema),
            self._traits,
            fingerprint(about_this_method, self._level, method.full_name, message_schema(method.input_type, {})),
            self._call,
            self._check,
        )

    async def _check(self, arguments: Arguments) -> None:
        """Arguments that cannot be sent are refused before anyone is asked to approve them."""
        self._request(arguments)

    async def _call(self, arguments: Arguments) -> ToolOutput:
        request, metadata = self._request(arguments), await self._server.metadata()
        path = f"/{self._method.containing_service.full_name}/{self._method.name}"
        replies, size, cut = list[bytes](), 0, False
        async with self._server.connected() as channel:
            # On the wire, a single reply is a stream of one.
            send: grpc.aio.UnaryStreamMultiCallable[bytes, bytes] = channel.unary_stream(path)
            try:
                async for reply in send(request, metadata=metadata, timeout=timeout_of(self._traits)):
                    if cut := len(replies) == self._traits.rows:
                        break
                    if (size := size + len(reply)) > LARGEST_REPLY:
                        raise ReachError(f"{TOO_LARGE}. Ask for less.")
                    replies.append(reply)
            except grpc.aio.AioRpcError as error:
                raise self._server.failure(error, reads=self._reads) from None
        return await asyncio.to_thread(self._output, replies, cut)

    def _request(self, arguments: Arguments) -> bytes:
        message = GetMessageClass(self._method.input_type)()
        try:
            json_format.ParseDict(arguments.model_dump(), message, descriptor_pool=self._descriptors.pool)
            return message.SerializeToString()
        except (json_format.ParseError, EncodeError) as error:
            raise InvalidArguments(f"{' '.join(str(error).split()).rstrip('.')}.") from None

    def _output(self, replies: list[bytes], cut: bool) -> ToolOutput:
        kind = GetMessageClass(self._method.output_type)
        try:
            items = [self._as_json(kind.FromString(reply)) for reply in replies]
            [data] = [items] if self._method.server_streaming else items
        except (DecodeError, json_format.Error, TypeError, ValueError):
            unread = f"The reply of {self._method.name} does not fit its descriptor"
            raise (ReachError(f"{unread}.") if self._reads else Uncertain(unread)) from None
        return ToolOutput(f"The first {len(items):,} replies; there are more." if cut else "", as_data(data), cut)

    def _as_json(self, message: Message) -> Any:
        return json_format.MessageToDict(
            message,
            always_print_fields_with_no_presence=True,  # or a count of 0 would seem to be missing
            preserving_proto_field_name=True,
            descriptor_pool=self._descriptors.pool,
        )
