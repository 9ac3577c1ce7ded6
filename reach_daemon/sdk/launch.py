"""Starts and stops a home's daemon from outside it."""

import fcntl
import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache

from reach_daemon.errors import ReachError, Unavailable
from reach_daemon.paths import Home

ALREADY_RUNNING = 75
"""The exit status of a daemon that found another one holding the lock."""
EMBEDDED = "embedded"
"""The last word in the lock of a program that has the gateway embedded."""
PATIENCE_SECONDS = 90


def answers(home: Home) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        try:
            probe.connect(str(home.socket))
        except OSError:
            return False
        return home.socket.stat().st_uid == os.getuid()


def running_pid(home: Home) -> int | None:
    return next((int(pid) for pid in _lock_words(home)[:1]), None)


@cache
def installed_version() -> str:
    from importlib.metadata import version

    return version("reach-assistant")


def daemon_command(home: Home) -> list[str]:
    # -P keeps the current folder off the import path.
    return [sys.executable, "-P", "-m", "reach_daemon", str(home.settings), str(home.data)]


def start(home: Home) -> None:
    """Return once a daemon answers that is no older than this client, restarting one that is.

    Of several commands that ask at once, one starts it and the others wait.
    """
    if answers(home) and not _outdated(home):
        return
    with _turn(home):
        if _outdated(home):
            stop(home)
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not answers(home):
            _refuse_if_embedded(home)
            if running_pid(home) is None:
                _spawn(home, deadline)
            else:  # one is on its way up or down
                _pause(home, deadline)


def stop(home: Home) -> bool:
    """Return once the daemon has ended; False if none ran."""
    _refuse_if_embedded(home)
    pid = running_pid(home)
    if pid is None:
        return False
    with suppress(ProcessLookupError):
        os.kill(pid, signal.SIGTERM)
        os.kill(pid, signal.SIGCONT)  # a suspended process would not hear it
    deadline = time.monotonic() + PATIENCE_SECONDS
    while running_pid(home) == pid:
        _pause(home, deadline)
    return True


@contextmanager
def stopped(home: Home) -> Iterator[None]:
    """Stop the daemon, and make any client that would start it wait."""
    with _turn(home):
        stop(home)
        yield


@contextmanager
def _turn(home: Home) -> Iterator[None]:
    home.prepare()
    with os.fdopen(os.open(home.data / "start.lock", os.O_WRONLY | os.O_CREAT, 0o600), "w") as turn:
        fcntl.flock(turn, fcntl.LOCK_EX)
        yield


def _lock_words(home: Home) -> list[str]:
    """The running daemon's id and version. The kernel drops the lock when it dies, so a leftover is never trusted."""
    with suppress(FileNotFoundError, NotADirectoryError), home.lock.open() as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return lock.read().split()
    return []


def _refuse_if_embedded(home: Home) -> None:
    if EMBEDDED in (words := _lock_words(home)):
        raise Unavailable(f"Process {words[0]} has this home open as an embedded gateway. Wait for it, or end it.")


def _outdated(home: Home) -> bool:
    return any(_release(running) < _release(installed_version()) for running in _lock_words(home)[1:2])


def _release(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:3]]


def _spawn(home: Home, deadline: float) -> None:
    with tempfile.TemporaryFile(dir=home.data) as errors:
        quiet = subprocess.DEVNULL
        child = subprocess.Popen(
            daemon_command(home), stdin=quiet, stdout=quiet, stderr=errors, cwd=home.data, start_new_session=True
        )
        try:
            while not answers(home) and child.poll() is None:
                _pause(home, deadline)
        except (KeyboardInterrupt, SystemExit):  # until it holds the lock, nobody else could stop it
            child.terminate()
            child.wait()
            raise
        if child.returncode not in (None, ALREADY_RUNNING):
            errors.seek(0)
            raise ReachError(_cause(home, errors.read().decode(errors="replace").strip()))


def _cause(home: Home, said: str) -> str:
    if "Traceback (most recent call last)" in said:
        return f"The daemon failed as it started: {said.splitlines()[-1]}. `reach daemon run` shows the details."
    if not said and not os.statvfs(home.data).f_bavail:  # it had nowhere to say so
        return f"The daemon cannot start: the disk that holds {home.data} is full."
    return said or f"The daemon ended as it started. See {home.log}."


def _pause(home: Home, deadline: float) -> None:
    if time.monotonic() > deadline:
        raise Unavailable(f"The daemon has not responded for {PATIENCE_SECONDS} seconds. See {home.log}.")
    time.sleep(0.02)
