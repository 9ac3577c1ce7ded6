"""The `reach` command. With no arguments and a running daemon it goes straight to the app, past the option parser."""

import gc
import os
import sys

from reach_daemon.paths import Home
from reach_tui.glance import Glance


def main() -> None:
    gc.disable()  # imports make no garbage; the app turns it on again after its first paint
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # or it reads every installed package's metadata
    if not sys.argv[1:] and sys.stdin and sys.stdout and sys.stdin.isatty() and sys.stdout.isatty():
        glance = Glance(Home.default())
        if glance.asked:
            from reach_tui.app import ReachApp

            app = ReachApp(glance)
            app.run()
            sys.exit(app.return_code)
    from reach_tui.cli.main import main as run_command

    gc.freeze()  # nor need the exit look through them
    gc.enable()
    run_command()


if __name__ == "__main__":
    main()
