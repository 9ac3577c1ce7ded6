"""What spares Reach's own processes time and memory as they load their libraries."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager


def skip_extras() -> None:
    """Call it before httpx and pydantic are imported."""
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # or it reads every installed package's metadata
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]  # its command line loads rich and pygments


@contextmanager
def quick_imports() -> Iterator[None]:
    """Imports make no garbage, so no collection looks through what they made, then or later."""
    skip_extras()
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
