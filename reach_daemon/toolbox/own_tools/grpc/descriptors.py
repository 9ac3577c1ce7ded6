"""Gets the descriptors of a gRPC server's services, from a file or by reflection."""

from collections.abc import Iterable, Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import grpc
from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.descriptor_pb2 import DescriptorProto, FileDescriptorProto, FileDescriptorSet
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message import DecodeError
from grpc_reflection.v1alpha.reflection_pb2 import ServerReflectionRequest, ServerReflectionResponse

from reach_connectors import files
from reach_daemon.errors import SettingsError
from reach_daemon.toolbox.own_tools.grpc.connection import Server

HOW = "Make one with `protoc --include_imports --include_source_info -o FILE your.proto`."
REFLECTION_SECONDS = 10


class Descriptors:
    """The methods of a set of .proto files by full name, and the comments on methods and fields."""

    def __init__(self, data: bytes) -> None:
        try:
            protos = {proto.name: proto for proto in FileDescriptorSet.FromString(data).file}
        except DecodeError:
            raise SettingsError(f"The file is not a descriptor set. {HOW}") from None
        imports = {name: proto.dependency for name, proto in protos.items()}
        if missing := {name for names in imports.values() for name in names} - set(protos):
            raise SettingsError(f"The descriptor set lacks {min(missing)}. {HOW}")
        self.pool = DescriptorPool()
        try:
            for name in TopologicalSorter(imports).static_order():
                self.pool.Add(protos[name])
        except (TypeError, CycleError) as error:
            raise SettingsError(f"The descriptors do not fit together: {error}.") from None
        services = [each for name in protos for each in self.pool.FindFileByName(name).services_by_name.values()]
        self._methods = {f"{each.full_name}/{method.name}": method for each in services for method in each.methods}
        self.comments = {name: comment for proto in protos.values() for name, comment in _comments(proto)}

    @property
    def choices(self) -> str:
        return ", ".join(name for name in self._methods if not name.startswith("grpc.reflection.")) or "none"

    def method(self, written: str) -> MethodDescriptor:
        """Find a method by its name, with as much of its service and package as tells it from the others."""
        ending = "." + written.strip("/").replace("/", ".")
        found = [name for name, method in self._methods.items() if f".{method.full_name}".endswith(ending)]
        if not found:
            raise SettingsError(f"There is no such method. The methods are {self.choices}.")
        if len(found) > 1:
            raise SettingsError(f"Write one of {', '.join(found)}.")
        return self._methods[found[0]]


def read_file(path: Path) -> bytes:
    if not (data := files.read(path)):
        raise SettingsError(f"{path.name} is missing or empty. {HOW}")
    return data


async def reflect(server: Server) -> bytes:
    """Ask a server for its descriptors, and return them as a descriptor set."""
    metadata = await server.metadata()
    async with server.connected() as channel:
        for version in ("v1", "v1alpha"):  # their messages are the same
            try:
                return await _reflect(channel, version, metadata)
            except grpc.aio.AioRpcError as error:
                if error.code() != grpc.StatusCode.UNIMPLEMENTED:
                    raise server.failure(error, reads=True) from None
    raise SettingsError(f"The server has no reflection, so give a descriptor set as file. {HOW}")


async def _reflect(channel: grpc.aio.Channel, version: str, metadata: tuple[tuple[str, str], ...]) -> bytes:
    method = channel.unary_stream(  # on the wire, a stream of one request is the same as a single one
        f"/grpc.reflection.{version}.ServerReflection/ServerReflectionInfo",
        ServerReflectionRequest.SerializeToString,
        ServerReflectionResponse.FromString,
    )

    async def ask(request: ServerReflectionRequest) -> list[ServerReflectionResponse]:
        return [reply async for reply in method(request, metadata=metadata, timeout=REFLECTION_SECONDS)]

    listings = await ask(ServerReflectionRequest(list_services=""))
    names = [service.name for listing in listings for service in listing.list_services_response.service]
    requests = [ServerReflectionRequest(file_containing_symbol=name) for name in names]
    protos: dict[str, FileDescriptorProto] = {}
    asked: set[str] = set()
    while requests:
        for request in requests:
            for reply in await ask(request):
                found = map(FileDescriptorProto.FromString, reply.file_descriptor_response.file_descriptor_proto)
                protos |= {proto.name: proto for proto in found}
        missing = {name for proto in protos.values() for name in proto.dependency} - set(protos) - asked
        requests = [ServerReflectionRequest(file_by_filename=name) for name in missing]
        asked |= missing
    return FileDescriptorSet(file=[protos[name] for name in sorted(protos)]).SerializeToString()


def _comments(proto: FileDescriptorProto) -> Iterator[tuple[str, str]]:
    """Yield the full names of a file's methods and fields, each with its comment.

    A comment's place is a path of field numbers and indexes in descriptor.proto: 6 is a service, 4 a message, 3 a
    message within one, and 2 a method or a field.
    """
    written = {
        tuple(place.path): " ".join((place.leading_comments or place.trailing_comments).split())
        for place in proto.source_code_info.location
    }

    def fields(messages: Iterable[DescriptorProto], scope: str, path: tuple[int, ...]) -> Iterator[tuple[str, str]]:
        for index, message in enumerate(messages):
            for number, field in enumerate(message.field):
                yield f"{scope}{message.name}.{field.name}", written.get((*path, index, 2, number), "")
            yield from fields(message.nested_type, f"{scope}{message.name}.", (*path, index, 3))

    package = f"{proto.package}." if proto.package else ""
    yield from fields(proto.message_type, package, (4,))
    for index, service in enumerate(proto.service):
        for number, method in enumerate(service.method):
            yield f"{package}{service.name}.{method.name}", written.get((6, index, 2, number), "")
