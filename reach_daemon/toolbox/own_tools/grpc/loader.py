"""Loads a [[grpc]] declaration, once it is known that the extra is installed."""

import asyncio
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from reach_daemon.config.grpc_services import GrpcSettings
from reach_daemon.config.own_tools import parse_declaration
from reach_daemon.errors import SettingsError
from reach_daemon.toolbox.own_tools.definition import LoadContext, LoadResult


async def load(values: dict[str, Any], context: LoadContext) -> LoadResult:
    settings = parse_declaration(GrpcSettings, values, context.folder)
    if not find_spec("grpc_reflection"):
        raise SettingsError("gRPC needs an extra: pip install 'reach-assistant[grpc]'.")
    methods = await asyncio.to_thread(import_module, f"{__package__}.methods")
    loaded: LoadResult = await methods.load_methods(settings, context)
    return loaded
