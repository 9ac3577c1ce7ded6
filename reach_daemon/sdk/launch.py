"""Starts and stops a home's daemon from outside it."""

import fcntl
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time

from reach_daemon.errors import ReachError, Unavailable
from reach_daemon.paths import Home

ALREADY_RUNNING = 75
"""The exit status of a daemon that found another one holding the lock."""
PATIENCE_SECONDS = 90


def answers(home: Home) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        try:
            probe.connect(str(home.socket))
        except OSError:
            return False
        return home.socket.stat().st_uid == os.getuid()


def running_pid(home: Home) -> int | None:
    """The kernel drops the lock when the daemon dies, so an id that is left in the file is never trusted."""
    try:
        with home.lock.open() as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return int(lock.read() or 0) or None
    except FileNotFoundError:
        pass
    return None


def daemon_command(home: Home) -> list[str]:
    # -P keeps the current folder off the import path.
    return [sys.executable, "-P", "-m", "reach_daemon", str(home.settings), str(home.data)]


def start(home: Home) -> None:
    """Return once the daemon answers. Of several commands that ask at once, one starts it and the others wait."""
    if answers(home):
        return
    home.prepare()
    deadline = time.monotonic() + PATIENCE_SECONDS
    with os.fdopen(os.open(home.data / "start.lock", os.O_WRONLY | os.O_CREAT, 0o600), "w") as turn:
        fcntl.flock(turn, fcntl.LOCK_EX)
        while not answers(home):
            if running_pid(home) is None:
                _spawn(home, deadline)
            else:  # one is on its way up or down
                _pause(home, deadline)


def stop(home: Home) -> bool:
    """Return once the daemon has ended; False if none ran."""
    pid = running_pid(home)
    if pid is None:
        return False
    os.kill(pid, signal.SIGTERM)
    deadline = time.monotonic() + PATIENCE_SECONDS
    while running_pid(home) == pid:
        _pause(home, deadline)
    return True


def _spawn(home: Home, deadline: float) -> None:
    with tempfile.TemporaryFile(dir=home.data) as errors:
        quiet = subprocess.DEVNULL
        child = subprocess.Popen(
            daemon_command(home), stdin=quiet, stdout=quiet, stderr=errors, cwd=home.data, start_new_session=True
        )
        while not answers(home) and child.poll() is None:
            _pause(home, deadline)
        if child.returncode not in (None, ALREADY_RUNNING):
            errors.seek(0)
            said = errors.read().decode(errors="replace").strip()
            raise ReachError(said or f"The daemon ended as it started. See {home.log}.")


def _pause(home: Home, deadline: float) -> None:
    if time.monotonic() > deadline:
        raise Unavailable(f"The daemon has not responded for {PATIENCE_SECONDS} seconds. See {home.log}.")
    time.sleep(0.02)
