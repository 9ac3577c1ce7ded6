"""Installs the service that starts the daemon at login: a systemd user unit on Linux, a launchd agent on macOS."""

import os
import plistlib
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from reach_daemon.config.loading import load_settings, variables_in
from reach_daemon.errors import NotAllowed
from reach_daemon.paths import Home
from reach_daemon.sdk import launch
from reach_daemon.wire.admin import Service

UNIT, LABEL = "reach.service", "local.reach.daemon"
MARK = "Written by `reach service install`"
COMMAND_SECONDS = 120
SERVICE_VARIABLES = "Set them with `systemctl --user edit reach`, or with `launchctl setenv` on macOS."
NO_SHELL = (
    "The settings name a secret as env:NAME, and a service does not see your shell's variables. "
    "Use keyring:NAME or cmd:COMMAND instead."
)


@dataclass(frozen=True)
class ServiceDefinition:
    """A service file's path and content, and the systemctl or launchctl commands that enable, start and remove it."""

    path: Path
    content: bytes
    enable: list[list[str]]
    start: list[list[str]]
    remove: list[list[str]]


def service_definition(home: Home, platform: str = sys.platform) -> ServiceDefinition:
    """Build the service definition for this home: launchd's on macOS, and systemd's elsewhere."""
    return _launchd(home) if platform == "darwin" else _systemd(home)


def install(home: Home, definition: ServiceDefinition, *, start: bool = True) -> Service:
    """Write the service file and, with `start`, restart the daemon under the service manager.

    If the service manager refuses, the file stays and the result's notes say why.
    """
    notes = [NO_SHELL] if "'env:" in repr(load_settings(home.settings)) else []
    if names := ", ".join(sorted({use.variable for use in variables_in(home) if use.value})):
        notes.append(f"The settings use {names} from your shell, which a service may not have. {SERVICE_VARIABLES}")
    _refuse_foreign(definition.path)
    definition.path.parent.mkdir(parents=True, exist_ok=True)
    definition.path.write_bytes(definition.content)
    refusal = None
    if start and not (refusal := _run(definition.enable)):
        launch.stop(home)
        refusal = _run(definition.start)
    if refusal or not start:
        commands = " && ".join(map(shlex.join, definition.enable + definition.start))
        notes.append(f"{refusal or 'It is not started.'} To start it: reach daemon stop && {commands}")
    return Service(path=str(definition.path), installed=True, active=start and not refusal, notes=notes)


def uninstall(definition: ServiceDefinition) -> Service:
    """Stop and disable the service, and delete its file. A file that Reach did not write is refused."""
    if not definition.path.exists():
        return Service(path=str(definition.path), installed=False, notes=["It was not installed."])
    _refuse_foreign(definition.path)
    refusal = _run(definition.remove)
    definition.path.unlink()
    return Service(path=str(definition.path), installed=False, notes=[refusal] if refusal else [])


def _systemd(home: Home) -> ServiceDefinition:
    # In ExecStart, "$" names a variable, except in the program's own path.
    program, *arguments = launch.daemon_command(home)
    command = " ".join(map(_quoted, [program, *(argument.replace("$", "$$") for argument in arguments)]))
    unit = f"""\
# {MARK}; use `systemctl --user edit reach` for changes of your own.
[Unit]
Description=Reach, the assistant for notes, calendars and todos

[Service]
ExecStart={command}
Environment={_quoted(f"PATH={_search_path()}")}
Restart=on-failure
RestartSec=10
SuccessExitStatus={launch.ALREADY_RUNNING}
KillMode=mixed

[Install]
WantedBy=default.target
"""
    folder = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    control = ["systemctl", "--user"]
    return ServiceDefinition(
        folder / "systemd" / "user" / UNIT,
        os.fsencode(unit),
        enable=[[*control, "daemon-reload"], [*control, "enable", UNIT]],
        start=[[*control, "restart", UNIT]],
        remove=[[*control, "disable", "--now", UNIT]],
    )


def _launchd(home: Home) -> ServiceDefinition:
    agent = {
        "Comment": MARK,
        "Label": LABEL,
        "ProgramArguments": launch.daemon_command(home),
        "EnvironmentVariables": {"PATH": _search_path(), launch.UNDER_LAUNCHD: "1"},
        "MaterializeDatalessFiles": True,  # without it, reading a file that iCloud has evicted fails with EDEADLK
        "RunAtLoad": True,
        "KeepAlive": {"SuccessfulExit": False},
        "ThrottleInterval": 30,
    }
    path, domain = Path.home() / "Library" / "LaunchAgents" / f"{LABEL}.plist", f"gui/{os.getuid()}"
    return ServiceDefinition(
        path,
        plistlib.dumps(agent),
        enable=[["launchctl", "enable", f"{domain}/{LABEL}"]],
        start=[["launchctl", "load", str(path)], ["launchctl", "kickstart", f"{domain}/{LABEL}"]],
        remove=[["launchctl", "bootout", f"{domain}/{LABEL}"]],
    )


def _search_path() -> str:
    """Return the shell's PATH, so that `cmd:` secrets and tool servers find the same programs under the service."""
    return os.environ.get("PATH", os.defpath)


def _quoted(word: str) -> str:
    return '"' + word.translate(str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "%": "%%"})) + '"'


def _refuse_foreign(path: Path) -> None:
    if path.exists() and MARK.encode() not in path.read_bytes():
        raise NotAllowed(f"{path} was not written by Reach, so it stays as it is. Move it away first.")


def _run(commands: list[list[str]]) -> str | None:
    """Run the commands in order. Return a message about the first that fails, or None if all succeed."""
    for command in commands:
        try:
            done = subprocess.run(
                command, stdin=subprocess.DEVNULL, capture_output=True, errors="replace", timeout=COMMAND_SECONDS
            )
        except FileNotFoundError:
            return f"This machine has no {command[0]}."
        except subprocess.TimeoutExpired:
            return f"`{shlex.join(command)}` gave no answer in {COMMAND_SECONDS} seconds."
        if done.returncode:
            return f"`{shlex.join(command)}` failed: {' '.join(done.stderr.split()).rstrip('.')}."
    return None
