"""Words the banner, which shows broken settings, a daemon that is gone, and the reminders that have rung."""

from reach_daemon.wording.text import one_line
from reach_tui.actions import Keymap
from reach_tui.daemon_connection import DaemonConnection


def banner_text(connection: DaemonConnection, keymap: Keymap) -> str:
    problems = [each for each in (connection.status.settings_problem, *keymap.problems) if each]
    start, away = keymap.key("sync", typing=True), keymap.key("put_away", typing=True)
    if connection.hung:
        problems = [f"The daemon is not responding, so this may be out of date; {start} restarts it."]
    elif connection.gone:
        problems = [f"The daemon is gone. Reach reconnects when it is back; {start} starts it."]
    problems += [f"Reminder ({away} puts it away): {one_line(each.text)}" for each in connection.fired_reminders[::-1]]
    return "\n".join(f"! {each}" for each in problems)
