"""Bytes to text, for files as people really save them."""

from charset_normalizer import from_bytes

from reach_connectors.errors import ConnectorError


def decode(data: bytes) -> str:
    """The text of a file without its BOM, line ends untouched."""
    match = from_bytes(data).best()
    if match is None:
        raise ConnectorError("it is not text in an encoding that Reach knows; save it as UTF-8")
    return str(match)
