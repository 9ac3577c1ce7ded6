"""The settings that declare the methods of a gRPC server as tools."""

from typing import Self

from pydantic import model_validator

from reach_daemon.config.own_tools import Address, ToolGroupSettings
from reach_daemon.config.values import FilePath


class GrpcSettings(ToolGroupSettings):
    url: Address
    """https://HOST:PORT, or http:// for a server without TLS."""
    file: FilePath | None = None
    """A FileDescriptorSet. Without one, the server is asked by reflection."""
    ca_file: FilePath | None = None
    methods: list[str] = []
    descriptions: dict[str, str] = {}

    @model_validator(mode="after")
    def _credentials_fit_metadata(self) -> Self:
        if self.hmac or self.oauth2:
            raise ValueError("a gRPC server takes token, headers, or username and password, but not hmac or oauth2")
        return self

    @model_validator(mode="after")
    def _methods_are_listed(self) -> Self:
        if unlisted := {*self.levels, *self.descriptions} - set(self.methods):
            raise ValueError(f"{min(unlisted)} has a level or a description, and is not written so under methods")
        return self
