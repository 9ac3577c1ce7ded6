"""The `reach` command. With no arguments and a running daemon it goes straight to the app, past the option parser."""

import gc
import sys

from reach_daemon.paths import Home
from reach_daemon.startup import skip_extras
from reach_tui.glance import Glance

COLLECTION_THRESHOLDS = (3000, 10, 100)
"""Small collections stay short, and a full one, which stalls a key, is rare."""


def main() -> None:
    gc.disable()  # imports make no garbage
    skip_extras()
    if not sys.argv[1:] and sys.stdin and sys.stdout and sys.stdin.isatty() and sys.stdout.isatty():
        glance = Glance(Home.default())
        if glance.asked:
            from reach_tui.app import ReachApp

            gc.freeze()
            gc.set_threshold(*COLLECTION_THRESHOLDS)
            gc.enable()
            app = ReachApp(glance)
            app.run()
            sys.exit(app.return_code)
    from reach_tui.cli.main import main as run_command

    gc.freeze()  # nor need the exit look through them
    gc.enable()
    run_command()


if __name__ == "__main__":
    main()
