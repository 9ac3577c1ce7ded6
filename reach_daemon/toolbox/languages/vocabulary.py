"""The words with which people name events, todos and reminders, in all of Reach's languages at once.

Each language has one file of patterns under these names, and leaves out those that it has no words for.
"""

import re
from typing import Any

from reach_daemon.toolbox.languages import chinese, english

LANGUAGES = (english, chinese)


def _values(name: str) -> list[Any]:
    return [getattr(language, name) for language in LANGUAGES if hasattr(language, name)]


def _any(name: str) -> re.Pattern[str]:
    return re.compile("|".join(_values(name)), re.IGNORECASE)


def _each(name: str) -> list[re.Pattern[str]]:
    return [re.compile(pattern, re.IGNORECASE) for pattern in _values(name)]


def _table(name: str) -> dict[re.Pattern[str], str]:
    return {re.compile(pattern, re.IGNORECASE): value for table in _values(name) for pattern, value in table.items()}


# Words of a title.
FILLER = _any("FILLER")  # "the", "my"
GENERIC = _any("GENERIC")  # Words for a kind of item. They break a tie, and a title need not have them.
ONE_TO_ONE = _any("ONE_TO_ONE")  # The spellings of "1:1"
NUMBERS: dict[str, int] = {word: number for table in _values("NUMBERS") for word, number in table.items()}

# Parts of a reference.
NOISE = _any("NOISE")  # Words of the request that were copied with the reference: "do I have", "on my calendar"
NOUN = _any("NOUN")  # "meeting"
PLURAL = _any("PLURAL")  # "meetings", "calendar"
TIMED = _any("TIMED")  # The nouns that never mean an all-day event
NARROW = _any("NARROW")  # The nouns that narrow a set to the titles that have them, if there are any
EVERY = _any("EVERY")  # "all"
UNSTATED_SET = _any("UNSTATED_SET")  # A set that only points back: "both", "all that"
REMINDER = _any("REMINDER")
SERIES = _any("SERIES")  # "the whole series"
OF_THEM = _any("OF_THEM")  # What is left of "all of them" behind a title
RECURRING = _any("RECURRING")  # "recurring"
REWORDED = _table("REWORDED")  # Short forms, with what they stand for: "my 3" is "my 3 o'clock"
NAMED_CALENDAR = _any("NAMED_CALENDAR")  # "in my work calendar"
FUTURE = _any("FUTURE")  # "upcoming"
ONWARD = _any("ONWARD")  # "from now on"
WEEKLY = _any("WEEKLY")  # "on fridays"
EACH_WEEK = _any("EACH_WEEK")  # The part of those words that is not the weekday
POSITIONS = _table("POSITIONS")  # "first", "next three"
PERIODS = _table("PERIODS")  # Words that mean another time in a reference than they do alone, with that time
LOOSE_PERIODS = _table("LOOSE_PERIODS")  # Words that are a time only in a reference: "my afternoon"
BARE_HOUR = _any("BARE_HOUR")  # An hour that may be before or after noon
STRAY = _any("STRAY")  # What means nothing here: the "from" of "the call from friday", the "s" of "fridays call"
OPEN_END = _any("OPEN_END")  # The "after" of "after friday"
EXCEPT = _any("EXCEPT")
ASIDE = _any("ASIDE")  # What sets a reason apart from the reference: "the standup, we are all away"
AND = _any("AND")
OR = _any("OR")
OWN_ITEM = _any("OWN_ITEM")  # After "with Ana and", what begins another event and not another person
PEOPLE = _each("PEOPLE")  # "with Ana". A "|" stands where words were taken out.
PLACE = _each("PLACE")  # "at Market hall"

# Invitations and clashes.
ANSWERS = _table("ANSWERS")  # The words for each answer to an invitation
INVITATION = _table("INVITATION")  # "the invite from Ana", with the words that name the same event

# Times that depend on the calendar.
RELATIVE = _each("RELATIVE")  # "30 minutes before the dentist", as its lead, side and anchor
AFTER = _any("AFTER")
ADJOINING = _any("ADJOINING")  # The "right" of "right after"
ANCHOR_END = _any("ANCHOR_END")  # The "ends" of "after the standup ends"
OWNED = _any("OWNED")  # What makes "my 1pm" an event and not a time
A_DAY = _any("A_DAY")  # "the day" before
STATED_LENGTH = _any("STATED_LENGTH")  # The "for" of "for an hour"
FREE_SLOT = _any("FREE_SLOT")  # "sometime", "my first free slot"
WITHIN = _any("WITHIN")  # The "between" of "an hour between 2 and 5"
FROM_TO = [*_each("FROM_TO"), *_each("INSTEAD_OF")]  # A move's old and new time
GAP_BETWEEN = _any("GAP_BETWEEN")  # The free time "between the audit and lunch"
SURE_TIME = _any("SURE_TIME")  # What shows that a number in a title is a time of day

# Todos and reminders.
THE_LIST = _any("THE_LIST")  # The list itself: "from my to do list"
TODO_ONE = _any("TODO_ONE")  # "task"
TODO_MANY = _any("TODO_MANY")  # "tasks"
TODO_EVERY = _any("TODO_EVERY")  # "all", when no word of a title comes before it
POSSESSIVE_END = _any("POSSESSIVE_END")  # What makes "tomorrow's" all that are due tomorrow
WHOLE_LIST = _any("WHOLE_LIST")  # "clear", when nothing else is said
TODO_FILLER = _any("TODO_FILLER")  # "the", "about"
LABEL_KIND = _any("LABEL_KIND")  # The "project" of "the tax project"
IMPORTANT = _any("IMPORTANT")  # "high priority"
NAMED_PRIORITY = _any("NAMED_PRIORITY")  # "priority B"
TODO_EXCEPTING = _any("TODO_EXCEPTING")  # "except"
TODO_JOINING = _any("TODO_JOINING")  # "and"
TODO_TOWARDS = _any("TODO_TOWARDS")  # The "to" of "laundry to friday"
DUE = _any("DUE")  # "due"
ANY_DATE = _any("ANY_DATE")  # A whole value that sets no limit: "any"
VAGUE = _any("VAGUE")  # A whole value that names no time: "later"
ENQUIRING = _any("ENQUIRING")  # The words of a question about the whole list: "need", "left"
ONTO_THE_LIST = _any("ONTO_THE_LIST")  # The "to my todo list" that was copied into a new title
OVERDUE = _any("OVERDUE")
UNDATED = _any("UNDATED")  # "with no due date"
NO_DATE = _any("NO_DATE")  # A whole value that means no date: "none"
UP_TO = _any("UP_TO")  # The "by" of "by friday"
PRIORITY_FILLER = _any("PRIORITY_FILLER")  # "priority"
PRIORITIES = _table("PRIORITIES")  # The words for each level of priority

# Meetings and people.
HONORIFIC = _any("HONORIFIC")  # "Dr"
WITH_NAME = _any("WITH_NAME")  # The "with Ana" of a title
BESIDE_NAME = _any("BESIDE_NAME")  # What stands around the names in a title: "call", "/"
PEOPLE_FOLDER = _any("PEOPLE_FOLDER")  # The name of a folder with a note for each person
NEXT_MEETING = _any("NEXT_MEETING")  # A whole value that means whichever meeting comes next
OCCURRENCE_MARK = _any("OCCURRENCE_MARK")  # What differs between the titles of one series: "3 March", "#12"
SPLIT_COMPOUND = _any("SPLIT_COMPOUND")  # "stand-up", which is also spelt as one word
NOT_SUBJECT = _any("NOT_SUBJECT")  # The words of a title that never tell one meeting from another: "minutes"
GENERAL_SUBJECT = _any("GENERAL_SUBJECT")  # Those that do only if there are no others: "weekly"
MEAL = _any("MEAL")  # "lunch", "coffee break"
BIRTHDAY = _any("BIRTHDAY")  # An all-day event that is no day off
FOCUS_TIME = _any("FOCUS_TIME")  # "deep work"

# A captured line.
TODO_PREFIX = _any("TODO_PREFIX")  # "todo:"
REMIND_ME = _any("REMIND_ME")
REMIND_OF = _any("REMIND_OF")  # The "to" that is left of "remind me at 4 to"
COUNTS_FROM = _any("COUNTS_FROM")  # A reminder's time that is only half said: "30 minutes before"
LOCATION = _each("LOCATION")  # "at Market hall", with the group "place". A line break stands where words were taken.
# What only looks like a time: "room 4". If a pattern has a group, only that is meant.
NOT_A_TIME = [re.compile(pattern, re.IGNORECASE) for patterns in _values("NOT_A_TIME") for pattern in patterns]
NUMBERED = _any("NUMBERED")  # The nouns that a number or a letter names one of: "room"
COUNTED = _any("COUNTED")  # The words that make a number before them a count: "people"
DETERMINER = _any("DETERMINER")  # "the", "Jo's"
LINKING = _any("LINKING")  # The words that are not nouns, and so may follow a time: "with"
ORDINARY_WORD = _any("ORDINARY_WORD")  # The short weekdays that are also words: "sun"
A_LITTLE = _any("A_LITTLE")  # A time of day that more often means something else
POSSESSIVE_DAY = _any("POSSESSIVE_DAY")  # The end of "friday's"
OF = _any("OF")  # What makes the day before it describe a noun
NEEDS_OBJECT = _any("NEEDS_OBJECT")  # An end of a text that a noun must follow: "lunch with "
TOPIC = _any("TOPIC")  # The "about" of "ask about friday"
ORIGIN = _any("ORIGIN")  # The "from" of "notes from friday"
AT = _any("AT")  # What makes a bare number an hour
BY = _any("BY")
DEADLINE_WORD = _any("DEADLINE_WORD")  # What makes a time a deadline: "by", "due"
TIME_LEAD = _any("TIME_LEAD")  # The words before a time that leave the title with it: "on"
TIME_TRAIL = _any("TIME_TRAIL")  # Those after it: "sharp"
TIME_NOISE = _any("TIME_NOISE")  # Those of them that say nothing about when: "deadline"
PHRASAL = _any("PHRASAL")  # Verbs that keep their particle: "look at", "drop by"
VERB_IN_LENGTH = _any("VERB_IN_LENGTH")  # A first character of a length that is also the title's verb
EACH = _any("EACH")  # The words that make a repeat only if a time follows: "every"
REPEATING = _any("REPEATING")  # The "repeat" of "repeat weekly"
IN_REPEAT = _any("IN_REPEAT")  # Words that are about time only after "every": "other"
BEFORE_REPEAT = _any("BEFORE_REPEAT")  # And before it: the "last" of "last friday of every month"
TIMES = _any("TIMES")  # The "times" of "ten times"
SERIES_START = _any("SERIES_START")  # A word after a day that makes it the first of a series

# Action items and questions about notes.
DEADLINE = _any("DEADLINE")  # An action item's deadline, with its day as a group
TASK_FILLER = _any("TASK_FILLER")  # The words that two wordings of one task may differ in
AROUND_MEETING = _any("AROUND_MEETING")  # The words around a meeting's name: "action items"
MEETING_SINCE = _any("MEETING_SINCE")  # The "from" of "from monday", which opens no period
BARE_WEEKDAY = _any("BARE_WEEKDAY")  # A weekday with no "last" or "next"
POINTING = _any("POINTING")  # The words of a question that name nothing: "how much"
ASKING = _any("ASKING")  # The words of a question that an answer need not repeat: "decide"

# Chat. None of these decides what a request is for: that is the model's work.
POINTER = _any("POINTER")  # An argument that only points back: "it", "that one"
ANCHOR_POINTER = _any("ANCHOR_POINTER")  # The "it" of "right after it"
THEN = _any("THEN")  # A time that only points back: "then"
CLAUSE = _any("CLAUSE")  # Where one clause of a request ends
REMEMBER = _any("REMEMBER")  # The words without which nothing is added to memory
CLAIM = _any("CLAIM")  # A model's claim that it has made a change
