"""What spares Reach's own processes time and memory as they start."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

M_ARENA_MAX = -8


def skip_extras() -> None:
    """Call it before httpx and pydantic are imported."""
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # or it reads every installed package's metadata
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]  # its command line loads rich and pygments


def share_one_heap() -> None:
    """glibc gives each thread a heap of its own, and what one frees the others cannot use."""
    import ctypes

    if sys.platform == "linux" and (tune := getattr(ctypes.CDLL(None), "mallopt", None)):
        tune(M_ARENA_MAX, 1)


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
