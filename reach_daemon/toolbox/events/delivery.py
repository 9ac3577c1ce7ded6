"""Says who will hear of a change to an event, which depends on who organises it and on its calendar's server."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from reach_connectors.calendars.model import Occurrence, Participant
from reach_connectors.calendars.storage import Scheduling
from reach_daemon.toolbox.events.formatting import first_few, with_address

NAMED = 10
NO_RECALL = "What the server sent cannot be recalled."


@dataclass(frozen=True)
class Delivery:
    """A preview's sentences on who is told, and what an undo then says. Both are empty if nobody else takes part."""

    warnings: list[str] = field(default_factory=list)
    beyond_undo: str = ""


def describe_delivery(
    before: Occurrence | None, after: Occurrence | None, scheduling: Scheduling, *, over: bool
) -> Delivery:
    """Describe who hears of an event that is added, changed or removed. `over` says that all of it is in the past."""
    event = after or before
    assert event
    organizer = event.organizer or (before and before.organizer)
    if not event.own and before and after and before.response == after.response and organizer:
        only_copy = f"Only your copy changes. {with_address(organizer)} organises it, and does not get the change."
        return Delivery([only_copy])
    messages = _from_organiser(before, after) if event.own else _from_attendee(event, after)
    people = [person for _, told in messages for person in told]
    if not people:
        return Delivery()
    if scheduling.delivery in ("local", "none"):
        return Delivery([_undelivered(event.calendar, scheduling, people)])
    mine = {each.address for each in (event.organizer, *event.participants) if each and each.me}
    sender = {organizer.address} if event.own and organizer else set() if event.own else mine
    doubt = _doubt(scheduling, bool(sender & set(scheduling.addresses)), people, over)
    verb = "may send" if doubt else "sends"
    warnings = [f"The server {verb} {what} to {_names(told)}." for what, told in messages if told]
    if event.own and before and after and _details(before) == _details(after) and _staying(before, after):
        warnings.append(f"It may send the new list of attendees to {_names(_staying(before, after))}.")
    return Delivery([*warnings, *filter(None, [doubt])], f"{NO_RECALL} {_on_undo(before, after, sure=not doubt)}")


def _from_organiser(before: Occurrence | None, after: Occurrence | None) -> list[tuple[str, list[Participant]]]:
    was, now = _guests(before), _guests(after)
    changed = _staying(before, after) if before and after and _details(before) != _details(after) else []
    return [
        ("an invitation", [person for address, person in now.items() if address not in was]),
        ("a cancellation", [person for address, person in was.items() if address not in now]),
        ("the change", changed),
    ]


def _from_attendee(event: Occurrence, after: Occurrence | None) -> list[tuple[str, list[Participant]]]:
    return [("your answer" if after else "a decline", [event.organizer] if event.organizer else [])]


def _guests(event: Occurrence | None) -> dict[str, Participant]:
    return {each.address: each for each in event.participants if not each.me} if event else {}


def _staying(before: Occurrence, after: Occurrence) -> list[Participant]:
    return [person for address, person in _guests(after).items() if address in _guests(before)]


def _details(event: Occurrence) -> tuple[object, ...]:
    return event.start, event.end, event.title, event.location


def _undelivered(calendar: str, scheduling: Scheduling, people: Sequence[Participant]) -> str:
    if scheduling.delivery == "none":
        return f"Nobody is told: the server of {calendar} delivers no invitations. Tell {_names(people)} yourself."
    return (
        f"Nobody is told: {calendar} is a local calendar, which delivers nothing. "
        f"Tell {_names(people)} yourself, unless you sync it to a server that does."
    )


def _doubt(scheduling: Scheduling, knows_sender: bool, people: Sequence[Participant], over: bool) -> str:
    """Say why it is not sure that the server sends anything, or return "" if it is."""
    if scheduling.delivery == "unknown":
        return "It does not say whether it delivers invitations."
    if not knows_sender:
        return f"It knows you as {scheduling.addresses[0]}, and the event does not name you so."
    if left := [each for each in people if not each.by_server]:
        return f"The event asks it to leave the messages for {_names(left)} to another program."
    return "Some servers send nothing about an event that is over." if over else ""


def _on_undo(before: Occurrence | None, after: Occurrence | None, *, sure: bool) -> str:
    sends = "sends" if sure else "may send"
    if before is None:
        return f"An undo {sends} a cancellation."
    if after:
        return f"An undo {sends} {'another update' if before.own else 'your earlier answer'}."
    if before.own:
        return f"An undo {sends} a new invitation."
    if before.response == "needs-action":
        return "After an undo, the organiser has you as declined until you answer."
    return f"An undo {sends} your earlier answer."


def _names(people: Sequence[Participant]) -> str:
    return first_few([with_address(each) for each in people], NAMED)
