"""Gives Reach's tools to an AutoGen agent. This needs autogen-core."""

import asyncio
import json
from typing import Any, cast

from autogen_core import CancellationToken
from autogen_core.tools import BaseTool, ParametersSchema, ToolSchema
from pydantic import RootModel

from reach_daemon.sdk.adapters import Offer
from reach_daemon.sdk.client import Client
from reach_daemon.wire.calls import ToolInfo

AnyArguments = RootModel[dict[str, Any]]
"""The gateway validates the arguments, and words a fault for the model."""


class ReachTool(BaseTool[AnyArguments, str]):  # type: ignore[misc, unused-ignore]
    """One of Reach's tools as an AutoGen tool, which returns its result or its error as JSON text."""

    def __init__(self, offer: Offer, tool: ToolInfo) -> None:
        super().__init__(AnyArguments, str, tool.name, tool.description)
        self._offer = offer
        self._parameters: dict[str, Any] = {"properties": {}, "required": []} | tool.parameters

    @property
    def schema(self) -> ToolSchema:
        parameters = cast(ParametersSchema, self._parameters)
        return ToolSchema(name=self.name, description=self.description, parameters=parameters, strict=False)

    async def run(self, args: AnyArguments, cancellation_token: CancellationToken) -> str:
        call = asyncio.create_task(asyncio.to_thread(self._offer.call, self.name, args.root))
        cancellation_token.link_future(call)
        return json.dumps(await call, ensure_ascii=False)


def autogen_tools(client: Client, *, profile: str | None = None, scope: str | None = None) -> list[ReachTool]:
    """Return Reach's tools, to pass as `tools` to an agent such as `AssistantAgent`."""
    offer = Offer(client, profile, scope)
    return [ReachTool(offer, tool) for tool in offer.tools()]
