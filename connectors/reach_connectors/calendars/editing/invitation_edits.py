"""Changes the person's answer to an invitation, and the guests of an event that they organise."""

from collections.abc import Sequence

from reach_connectors.calendars.editing.drafts import ItemDraft
from reach_connectors.calendars.ical.components import CONTROL, Component, ContentLine
from reach_connectors.calendars.ical.participants import calendar_address, read_attendance, read_participant
from reach_connectors.calendars.ical_document import ICalDocument
from reach_connectors.calendars.model import Answer, Revision
from reach_connectors.calendars.recurrence.series import Series
from reach_connectors.calendars.snapshot import CalendarSnapshot

INVITED = {"ROLE": "REQ-PARTICIPANT", "PARTSTAT": "NEEDS-ACTION", "RSVP": "TRUE"}


def revise_people(draft: ItemDraft, components: Sequence[Component], target: Component, revision: Revision) -> None:
    """Apply a revision's answer and guests to some of a draft's components, of which `target` was picked.

    An occurrence that was declined on its own stays so when its series is answered.
    """
    emails = draft.calendar.viewer.emails
    declined = [each for each in components if read_attendance(each, emails).response == "declined"]
    kept = declined if all(each.line("RECURRENCE-ID") for each in declined) else []
    for component in components:
        if revision.answer and (component is target or component not in kept):
            _set_answer(component, revision.answer, emails)
        component.rewrite(
            ("ATTENDEE",), lambda line: None if read_participant(line, emails).address in revision.uninvite else line
        )
        if revision.invite:
            _invite(draft, component, revision)


def keep_overrides(calendar: CalendarSnapshot, uid: str, after: str, current: str) -> str:
    """Return the text `after` of an invitation, with an override for each occurrence that has one in `current`.

    A scheduling server takes an override that disappears for a decline. So an undo resets the override instead.
    """
    document = ICalDocument(current)
    present = Series(document.components(uid), document.zones(calendar.viewer.zone))
    draft = ItemDraft.of(calendar.with_only(after), uid)
    series = draft.series()
    for key in present.overrides.keys() - series.overrides.keys():
        if instance := series.instance(key):
            draft.detach(series, instance)
    return draft.patch().after or after


def _set_answer(component: Component, answer: Answer, emails: frozenset[str]) -> None:
    def answered(line: ContentLine) -> ContentLine:
        if not read_participant(line, emails).me:
            return line
        parameters = {name: value for name, value in line.parameters.items() if name != "RSVP"}
        return ContentLine.of(line.name, line.value, parameters | {"PARTSTAT": answer.upper()})

    component.rewrite(("ATTENDEE",), answered)


def _invite(draft: ItemDraft, component: Component, revision: Revision) -> None:
    emails, own = draft.calendar.viewer.emails, draft.calendar.own_address
    if not component.line("ORGANIZER") and not own:
        raise ValueError("an invitation needs your own address. Put it in the settings, as [me] emails")
    for each in draft.components:  # all parts of a series must name the same organiser
        if not each.line("ORGANIZER"):
            each.add(ContentLine.of("ORGANIZER", calendar_address(own)))
    present = read_attendance(component, emails).participants
    if own and not present:
        component.add(ContentLine.of("ATTENDEE", calendar_address(own), {"ROLE": "CHAIR", "PARTSTAT": "ACCEPTED"}))
    for guest in revision.invite:
        if all(guest.address != each.address for each in present):
            name = {"CN": " ".join(CONTROL.sub(" ", guest.name).split())} if guest.name else {}
            component.add(ContentLine.of("ATTENDEE", calendar_address(guest.address), name | INVITED))
