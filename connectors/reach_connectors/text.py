"""Bytes to text and back, for files as people really save them."""

import math
from dataclasses import dataclass

from charset_normalizer import from_bytes

from reach_connectors.errors import ConnectorError

# Offered every code page, the library takes a short Western file for Urdu and a Chinese one for Korean.
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "gb18030"]


@dataclass(frozen=True)
class Encoding:
    name: str = "utf_8"
    bom: bool = False

    @property
    def guessed(self) -> bool:
        """Nothing in a file says which legacy encoding it is in."""
        return not self.name.startswith("utf")

    def encode(self, text: str) -> bytes:
        try:
            return ("\ufeff" * self.bom + text).encode(self.name)
        except UnicodeEncodeError as error:
            character = error.object[error.start]
            raise ConnectorError(f"its encoding, {self.name}, cannot hold {character!r}; save it as UTF-8") from None


def decode(data: bytes) -> str:
    """The text of a file without its BOM, line ends untouched."""
    return decode_with_encoding(data)[0]


def decode_with_encoding(data: bytes) -> tuple[str, Encoding]:
    """The text, and the encoding that writes it back."""
    # By default a short UTF-8 file that is rich in symbols counts as too messy to be UTF-8.
    matches = from_bytes(data, cp_isolation=ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    match = min(matches, key=lambda each: each.encoding != "utf_8", default=None)
    if match is None or "\0" in str(match):
        raise ConnectorError("it is not text in an encoding that Reach knows; save it as UTF-8")
    name = match.encoding
    if name in ("utf_16", "utf_32"):  # these codecs would write the machine's byte order
        name += "_le" if data.startswith(b"\xff\xfe") else "_be"
    return str(match), Encoding(name, match.bom)
