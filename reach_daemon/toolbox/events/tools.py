"""Declares the calendar tools."""

from reach_daemon.clock import Clock
from reach_daemon.config.settings import Settings
from reach_daemon.gateway.tools.definition import ReadTool, Tool, WriteTool
from reach_daemon.sources.calendars import Calendars
from reach_daemon.toolbox.events import examples
from reach_daemon.toolbox.events.conflicts import ClashChecker
from reach_daemon.toolbox.events.find_event import FindEvent, FindEventTool
from reach_daemon.toolbox.events.free_time import AskFreeSlots, FreeTimeTool
from reach_daemon.toolbox.events.invitation_tools import AnswerInvitation, InvitationTools, ListInvitations
from reach_daemon.toolbox.events.plans import EventPlanner
from reach_daemon.toolbox.events.read_tools import AgendaTool, AskAgenda
from reach_daemon.toolbox.events.relative_times import TimeResolver
from reach_daemon.toolbox.events.selection import EventFinder
from reach_daemon.toolbox.events.write_tools import AddEvent, CalendarWriteTools, CancelEvent, EditEvent, MoveEvent


def event_tools(calendars: Calendars, settings: Settings, clock: Clock) -> list[Tool]:
    read = AgendaTool(calendars, clock)
    free = FreeTimeTool(calendars, settings.me, clock)
    clashes = ClashChecker(calendars, settings.me, clock)
    finder = EventFinder(calendars, clock)
    plan = CalendarWriteTools(
        finder, TimeResolver(finder, settings.me), EventPlanner(calendars, clashes, settings, clock)
    )
    invitations = InvitationTools(finder, plan.planner)
    find, recheck = FindEventTool(finder).find, plan.recheck
    return [
        ReadTool("agenda", "List calendar events and clashes.", AskAgenda, read.agenda, usage=examples.AGENDA),
        ReadTool(
            "find_event", "Find events by title, person, place or time.", FindEvent, find, usage=examples.FIND_EVENT
        ),
        ReadTool("free_slots", "Find free time.", AskFreeSlots, free.free_slots, usage=examples.FREE_SLOTS),
        WriteTool(
            "add_event", "Add a new calendar event.", AddEvent, plan.add, "write", recheck, usage=examples.ADD_EVENT
        ),
        WriteTool(
            "move_event",
            "Move an event to another day or time.",
            MoveEvent,
            plan.move,
            "sensitive",
            recheck,
            usage=examples.MOVE_EVENT,
        ),
        WriteTool(
            "cancel_event", "Delete an event.", CancelEvent, plan.cancel, "sensitive", usage=examples.CANCEL_EVENT
        ),
        WriteTool(
            "edit_event",
            "Change an event's title, place, length or guests.",
            EditEvent,
            plan.edit,
            "sensitive",
            recheck,
            usage=examples.EDIT_EVENT,
        ),
        ReadTool(
            "list_invitations",
            "List unanswered invitations.",
            ListInvitations,
            invitations.unanswered,
            usage=examples.LIST_INVITATIONS,
        ),
        WriteTool(
            "answer_invitation",
            "Accept, decline or say maybe to an invitation.",
            AnswerInvitation,
            invitations.answer,
            "sensitive",
            usage=examples.ANSWER_INVITATION,
        ),
    ]
