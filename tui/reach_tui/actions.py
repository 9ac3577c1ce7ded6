"""The one table of actions behind the keys, the hints, the help and the palette.

An action belongs to the nearest widget around the focus that has a `do_<name>` method, unless its `can(name)` says no.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches

from textual.keys import KEY_ALIASES, Keys

SPELLINGS = {"escape": "esc", "left": "←", "right": "→", "up": "↑", "down": "↓", "pageup": "pgup", "pagedown": "pgdn"}
NAMED_KEYS = {key.value for key in Keys} | set(KEY_ALIASES)


@dataclass(frozen=True)
class Action:
    """Something that the person can do in the app, with its keys and its descriptions."""

    name: str
    keys: str
    """The keys that run the action, separated by spaces."""
    hint: str
    """The label in the bar of key hints. If it is empty, the action is not shown there."""
    help: str

    def usable_keys(self, typing: bool) -> list[str]:
        """Return the action's keys. While the person is typing, leave out those that would insert a character."""
        return [key for key in self.keys.split() if not typing or (len(key) > 1 and key != "space")]


TABLE: dict[str, list[Action]] = {
    "Proposals": [
        Action("approve", "a", "approve", "Approve the proposal"),
        Action("reject", "r", "reject", "Reject the proposal"),
        Action("done", "d", "done", "Settle it: this was done"),
        Action("not_done", "n", "not done", "Settle it: this was not done"),
        Action("choices", "c", "choices", "Choose how to resolve the conflict"),
        Action("edit", "e", "edit", "Edit the proposal"),
        Action("respond", "s", "say", "Say in words what should be different"),
        Action("drop_block", "x", "drop", "Drop the block from the plan"),
        Action("pin_block", "p", "pin", "Pin the block where it is, or unpin it"),
        Action("fresh_plan", "enter", "new plan", "Go to the proposal that took its place"),
        Action("undo", "u", "undo", "Undo the selected change, or else your last one"),
    ],
    "Meetings": [
        Action("accept", "y", "yes", "Accept the invitation"),
        Action("decline", "d", "decline", "Decline the invitation"),
        Action("maybe", "M", "maybe", "Answer the invitation with maybe"),
        Action("join", "o", "link", "Show the meeting's link, and then open it"),
        Action("meeting_note", "e", "note", "Start the meeting's note, or show it"),
    ],
    "Todos": [
        Action("tick", "space", "tick", "Tick off the todo, or close what is owed"),
        Action("reschedule", "d", "due", "Change the due date"),
        Action("schedule", "s", "", "Choose the day on which to do it"),
        Action("rename", "r", "rename", "Rename the todo"),
        Action("prioritise", "!", "priority", "Set the priority"),
        Action("estimate", "~", "", "Estimate how long it takes"),
        Action("todo_details", "e", "", "Set project, tags, start, or whom it waits on"),
        Action("delete_todo", "x", "", "Delete the todo"),
        Action("mark_todo", "v", "mark", "Mark the todo, to change several at once"),
        Action("group", "o", "group", "Group by when, by project or by list"),
        Action("filter", "/ i", "filter", "Filter the todos as you type"),
    ],
    "Today": [
        Action("plan", "p", "plan", "Plan the day or the week that is shown"),
        Action("move_event", "m", "move", "Move the event"),
        Action("cancel_event", "x", "cancel", "Cancel the event"),
        Action("add_event", "n", "new", "Add an event"),
        Action("earlier", "left h", "prev", "Go to the day or week before"),
        Action("later", "right l", "next", "Go to the day or week after"),
        Action("this_day", "t", "today", "Go back to today"),
        Action("week", "w", "week", "Switch between the day and the week"),
        Action("brief", "b", "", "Run the briefing, which proposes fixes"),
    ],
    "Inbox": [
        Action("history", "h", "history", "Switch between open and decided proposals"),
        Action("mark", "space", "mark", "Mark the proposal, to decide several at once"),
        Action("mark_all", "A", "", "Mark all proposals or todos, or none"),
    ],
    "Chat": [
        Action("stop", "escape", "stop", "Stop the answer"),
        Action("send", "enter", "send", "Send the message"),
        Action("new_line", "ctrl+j shift+enter", "new line", "Start a new line"),
        Action("older_input", "up", "", "Recall the message before"),
        Action("newer_input", "down", "", "Recall the message after"),
        Action("conversations", "ctrl+o", "chats", "List the conversations"),
        Action("new_conversation", "ctrl+n", "new", "Start a new conversation"),
        Action("copy", "y", "", "Copy the last answer"),
    ],
    "Notes": [Action("editor", "enter e", "edit", "Open the note in $EDITOR at this line")],
    "Activity": [
        Action("run_job", "r", "run now", "Run the job now"),
        Action("pause_job", "p", "pause", "Pause the job"),
        Action("resume_job", "p", "resume", "Resume the job"),
        Action("cancel_run", "x", "cancel", "Cancel the run"),
    ],
    "Moving about": [
        Action("submit", "enter", "go on", "Submit the form"),
        Action("choose", "enter", "choose", "Take the selected choice"),
        Action("open", "enter", "open", "Open what is selected"),
        Action("type", "i /", "type", "Go to the text field"),
        Action("leave", "escape", "back", "Leave the text field or the dialog"),
        Action("next_pane", "tab", "switch", "Go to the next pane or field"),
        Action("previous_pane", "shift+tab", "", "Go to the previous pane or field"),
        Action("up", "up k", "", "Up"),
        Action("down", "down j", "", "Down"),
        Action("page_up", "pageup", "", "A page up"),
        Action("page_down", "pagedown", "", "A page down"),
        Action("first", "home g", "", "To the top"),
        Action("last", "end G", "", "To the bottom"),
    ],
    "Everywhere": [
        Action("today", "1 f1", "", "Show Today"),
        Action("inbox", "2 f2", "", "Show the Inbox"),
        Action("chat", "3 f3", "", "Show Chat"),
        Action("notes", "4 f4", "", "Show Notes"),
        Action("activity", "5 f5", "", "Show Activity"),
        Action("add_todo", "N + ctrl+s", "", "Add a todo, an event or a reminder in one line"),
        Action("todos", "6 f6", "", "Show Todos"),
        Action("sync", "ctrl+r", "", "Sync now, or start the daemon if it is gone"),
        Action("put_away", "z ctrl+l", "", "Put away the reminders that have rung"),
        Action("theme", "ctrl+t", "", "Switch between the light and the dark theme"),
        Action("palette", "ctrl+p", "", "Search the commands"),
        Action("help", "? ctrl+g", "help", "Show the keys"),
        Action("quit", "q ctrl+q", "", "Quit; the daemon keeps running"),
    ],
}


@dataclass(frozen=True)
class AvailableAction:
    """An action that can run now, with the method that runs it."""

    action: Action
    run: Callable[[], object]


class Keymap:
    """The table of actions with the person's key bindings applied. `problems` describes bindings that are invalid."""

    def __init__(self, own: Mapping[str, str]) -> None:
        self.actions = {action.name: action for group in TABLE.values() for action in group}
        self.problems: list[str] = []
        self._own: set[str] = set()
        for name, keys in own.items():
            self._remap(name, keys.replace(",", " ").split() or keys.split())

    def available_actions(self, owners: Iterable[object]) -> list[AvailableAction]:
        """Return the actions that the given widgets can run now, in the table's order.

        `owners` come innermost first.
        """
        owners = list(owners)
        found = []
        for name, action in self.actions.items():
            for owner in owners:
                if (run := getattr(owner, f"do_{name}", None)) and getattr(owner, "can", bool)(name):
                    found.append(AvailableAction(action, run))
                    break
        return found

    def match(self, available: list[AvailableAction], key: str, typing: bool) -> AvailableAction | None:
        """Return the available action that a key runs, or None. The person's own bindings win over the defaults."""
        matches = [candidate for candidate in available if key in candidate.action.usable_keys(typing)]
        return min(matches, key=lambda candidate: candidate.action.name not in self._own, default=None)

    def key(self, name: str, typing: bool = False) -> str:
        """Return an action's first usable key, formatted for display."""
        return next((format_key(key) for key in self.actions[name].usable_keys(typing)), "")

    def _remap(self, name: str, keys: list[str]) -> None:
        if name not in self.actions:
            nearest = "".join(f' Did you mean "{each}"?' for each in get_close_matches(name, self.actions, 1))
            self.problems.append(f'[tui.keys] has no action "{name}".{nearest}')
        elif unknown := [key for key in keys if not _is_key(key)]:
            self.problems.append(f'[tui.keys] {name}: "{unknown[0]}" is not a key. Write one like "y" or "ctrl+y".')
        else:
            self.actions[name] = replace(self.actions[name], keys=" ".join(keys))
            self._own.add(name)


def format_key(key: str) -> str:
    """Format a key's name for display, such as "^r" for "ctrl+r"."""
    return SPELLINGS.get(key) or key.replace("ctrl+", "^")


def _is_key(key: str) -> bool:
    *modifiers, last = key.split("+") if len(key) > 1 else [key]
    return set(modifiers) <= {"ctrl", "alt", "shift", "super"} and (len(last) == 1 or last in NAMED_KEYS)
