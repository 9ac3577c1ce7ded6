"""Opens a file at a line in the person's own editor."""

import os
import shlex
import subprocess
from contextlib import ExitStack, suppress
from pathlib import Path

from textual.app import SuspendNotSupported

from reach_tui.base_app import BaseApp

COLON_EDITORS = {"code": ["--goto"], "codium": ["--goto"], "cursor": ["--goto"], "subl": [], "hx": [], "zed": []}
"""The editors that take file:line, with the flags that they need for it. The others take +line."""


def editor_command(editor: str, file: str, line: int) -> list[str]:
    """Build the command that opens a file at a line. `file` must be absolute, so that it cannot pass for an option."""
    command = shlex.split(editor)
    flags = COLON_EDITORS.get(Path(command[0]).name)
    return [*command, f"+{line}", file] if flags is None else [*command, *flags, f"{file}:{line}"]


def edit_file(app: BaseApp, file: str, line: int) -> None:
    """Suspend the app, open a file at a line in the person's editor, and return when the editor exits."""
    editor = os.environ.get("EDITOR", "").strip() or os.environ.get("VISUAL", "").strip() or "vi"
    with ExitStack() as terminal:
        with suppress(SuspendNotSupported):  # with no terminal to hand over, an editor with a window still works
            terminal.enter_context(app.suspend())
        try:
            subprocess.run(editor_command(editor, file, line), check=False)
        except (OSError, ValueError) as error:
            app.show_notice(f"The editor {editor} did not start ({error}). Set $EDITOR to yours.", good=False)
    app.connection.forget_days()
