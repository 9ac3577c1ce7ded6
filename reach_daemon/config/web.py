"""The [web] section, which turns the network listener on."""

from contextlib import suppress
from ipaddress import IPv4Network, IPv6Network, ip_address, ip_network
from typing import Annotated, Any, Literal, NamedTuple, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, ConfigDict, PlainValidator, model_validator

from reach_daemon.config.values import FilePath, validate_url

LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "[::1]")


class Address(NamedTuple):
    """An IP address and a port."""

    ip: str
    port: int

    @property
    def host(self) -> str:
        """The address as it is written in a URL."""
        return f"[{self.ip}]" if ":" in self.ip else self.ip


def _address(value: Any) -> Address:
    host, _, port = str(value).strip().rpartition(":")
    with suppress(ValueError):
        if 0 < int(port) < 65536:
            return Address(str(ip_address("127.0.0.1" if host == "localhost" else host.strip("[]"))), int(port))
    raise ValueError('write an IP address of this machine and a port, like "127.0.0.1:8750"')


def _network(value: Any) -> IPv4Network | IPv6Network:
    try:
        return ip_network(str(value).strip(), strict=False)
    except ValueError:
        raise ValueError(f'"{value}" is not an IP address, or a network like "10.0.0.0/8"') from None


def _origin(value: str) -> str:
    """Return an address in the form that browsers send as `Origin`."""
    parts = urlsplit(validate_url(value))
    if parts.path.strip("/") or parts.query or parts.fragment or parts.username or "*" in parts.netloc:
        raise ValueError('write only the scheme, the host and the port, like "https://reach.example.org"')
    name = parts.hostname or ""
    host = f"[{name}]" if ":" in name else name.encode("idna").decode()
    usual = parts.port in (None, 443 if parts.scheme == "https" else 80)
    return f"{parts.scheme}://{host}" + ("" if usual else f":{parts.port}")


Network = Annotated[IPv4Network | IPv6Network, PlainValidator(_network)]


class WebSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    listen: Annotated[Address, PlainValidator(_address)] | None = None
    url: Annotated[str, AfterValidator(_origin)] | None = None
    certificate: FilePath | None = None
    key: FilePath | None = None
    secured_by: Literal["proxy", "private-network"] | None = None
    """What encrypts the traffic beyond loopback, if Reach does not."""
    proxies: list[Network] = []
    """The proxies whose `X-Forwarded-For` is believed."""

    @property
    def origins(self) -> list[str]:
        """The addresses under which the listener may be reached, the one that people use first. Empty if it is off."""
        if not self.listen:
            return []
        ip, scheme = ip_address(self.listen.ip), "https" if self.certificate else "http"
        hosts = [] if ip.is_unspecified else [self.listen.host]
        hosts += LOOPBACK_HOSTS if ip.is_loopback or ip.is_unspecified else ()
        return [*filter(None, [self.url]), *(_origin(f"{scheme}://{host}:{self.listen.port}") for host in hosts)]

    @property
    def public_url(self) -> str | None:
        """The address that people use, with no final slash, or None if the listener is off."""
        return next(iter(self.origins), None)

    @model_validator(mode="after")
    def _encrypted(self) -> Self:
        if bool(self.certificate) != bool(self.key):
            raise ValueError("certificate and key go together; they may name the same file")
        if not self.listen:
            return self
        ip = ip_address(self.listen.ip)
        if not (ip.is_loopback or self.certificate or self.secured_by):
            raise ValueError(
                f"{ip} is beyond loopback, so it needs TLS: set certificate and key, or say what gives it with"
                ' secured_by = "proxy" or "private-network"'
            )
        if ip.is_unspecified and not self.url:
            raise ValueError(f"{ip} stands for every address, so set url to the one that people use")
        if (self.certificate or self.secured_by == "proxy") and not (self.public_url or "").startswith("https:"):
            raise ValueError("with TLS, set url to an address that starts with https://")
        return self
