"""The example requests by which chat picks each calendar tool."""

from reach_daemon.gateway.tools.definition import Usage
from reach_daemon.toolbox.events.invitation_tools import format_invitations
from reach_daemon.toolbox.events.result_text import format_agenda, format_find_event, format_free_slots

AGENDA = Usage(
    roles={"when": "time"},
    core=True,
    tell=format_agenda,
    finds="events",
    examples="""
    * what's planned for [monday](when)?
    show my [thursday](when)
    do i have plans [tonight](when)
    is there anything in the calendar on [the 4th of june](when)
    read me my schedule for [next week](when)
    which meetings do i have [this afternoon](when)
    have i got any appointments [may sixth](when)
    how many meetings are there [wednesday after 2](when)
    what does my day look like[](when=today)
    list my upcoming events[](when=the next 7 days)
    what events are coming up [this month](when)
    tell me what is happening [this weekend](when)
    are any meetings scheduled [between 1 and 3 today](when)
    do any of my events overlap [tomorrow](when)?
    what did i have on [last friday](when)
    check what i put on my calendar for [july 9](when)
    and [wednesday](when)?
    anything [this evening](when)?
    [后天](when)有哪些安排？
    [下周三上午](when)有会吗
    what's on [sunday](when)
    what have i got going on [tomorrow at four](when)
    run me through my meetings[](when=today)
    share my schedule with me[](when=today)
    am i expected anywhere [today](when)
    tell me what my calendar says for [october 12th](when)
    what is scheduled for me [in june](when)
    i'd like to hear [tomorrow](when)'s agenda
    anything clashing [on monday](when)?
    give me the details of everything on my schedule [today](when)
    am i going to be in any meetings [this morning](when)
    how does [saturday](when) look
    what's the first thing on [monday](when)
    give me a rundown of [next friday](when)
    what are all the things i have [on the 12th](when)
    [这周六](when)我有什么事
    [明天](when)的日程是什么？
    """,
)

FIND_EVENT = Usage(
    roles={"event": "event"},
    core=True,
    tell=format_find_event,
    finds="events",
    alternatives=("list_todos", "search_notes"),
    examples="""
    * where is the [vet visit](event)
    when is my [meeting with Bo](event)
    what time does [choir on thursday](event) start
    do i have a [meeting with Ali this week](event)?
    is [the school play](event) on my calendar?
    am i seeing [Noor tomorrow](event)
    did i put [the boiler service](event) in the calendar for [june 3](event)
    when did i [last meet Bo](event)?
    what's my [next meeting](event)
    when is my [first appointment on friday](event)
    what time does my [last meeting today](event) finish
    who is attending [my 2pm](event)
    what's the zoom link for [the board meeting](event)
    how long is the [safety training](event)
    which room is [the audit](event) in
    tell me more about [the gala on saturday](event)
    show [all my meetings with Ali next week](event)
    what day is [Noor's birthday party](event)
    where is [it](event)?
    [例会](event)几点开始？
    [明天的晚饭](event)在哪儿，和谁？
    when's the [eye clinic](event)
    who's coming to [the launch party](event)
    when did i have my [flu jab](event)
    do i have a [physio appointment on monday](event)
    is there a [meeting with the auditors](event) on my schedule
    can you check if [Ali's wedding](event) is on the calendar
    remind me which date [the gala](event) is on
    when does [the concert](event) begin
    are there any [concerts](event) in my calendar
    how many [calls with Noor this month](event) do i have
    how many [meetings with Bo before the end of the week](event) are there?
    what is the [next event](event) on my calendar
    what time am i scheduled to meet [Noor](event)
    is it true that [the school trip](event) is in may
    remind me of the time of the event called [kite festival](event)
    [the retreat](event) is when again?
    """,
)

FREE_SLOTS = Usage(
    roles={"when": "time"},
    core=True,
    tell=format_free_slots,
    examples="""
    any time for a walk on [sunday](when)?
    am i free [monday at 3](when)
    am i busy [wednesday 9-11](when)?
    find me [45 minutes on tuesday afternoon](when)
    when could i fit in [an hour](when) [next week](when)
    what's my earliest free slot [tomorrow after 2](when)
    is [4pm today](when) still open
    how much of a gap is there between my meetings on [thursday](when)
    what is my availability [this week](when)
    [周五上午](when)有空吗
    got a spare [half hour this afternoon](when)?
    could i squeeze in a chat [monday at 10](when)?
    would [tuesday 4pm](when) clash with anything
    when are [Noor](people) and i both free [on thursday](when)
    find [an hour next week](when) that works for [Bo and Ali](people)
    is [kim@example.org](people) available [monday at 11](when)?
    give me my open times [tomorrow](when) in [Tokyo time](zone)
    我和[小张](people)[周四下午](when)什么时候都有空
    """,
)

ADD_EVENT = Usage(
    roles={"title": "text", "when": "time"},
    core=True,
    examples="""
    * [squash with Ali](title) [fri 6pm](when)
    * add [the school play](title) to my calendar for [may 6th](when)
    schedule a [meeting with Bo](title) [next tuesday at ten am](when)
    put [vet visit](title) on the calendar on [june 3 at 9:15](when)
    book [45 minutes](when) for [reading](title) [tomorrow at 2](when)
    set up a [call with Noor](title) [monday 8am, 20 min](when)
    block [13:00-15:00 on 4.6.](when) for [slides](title)
    block [study time](title) [on friday from 9 to 11](when)
    block out [monday morning](when) for [the tax return](title)
    create an event [on the ninth of july](when) called [street party](title)
    mark [august 2](when) as [Ali's birthday](title)
    i have a [pottery class](title) on [saturday from 10 to 12](when), pencil it in
    [lunch with Bo](title) [thursday at noon](when) at [Cafe Rosa](location)
    add [choir](title) [every wednesday 7-9pm](when)
    new repeating event: [payroll](title) on [the 25th of every month until october](when)
    [team sync](title) [mondays at 11](when)
    set up a [45 minute](when) [design clinic](title) [every other monday at 10, starting next monday](when)
    add a [20 min](when) [recap](title) [right after monday's audit](when)
    give me [15 minutes](when) of [prep](title) [before the board meeting](when)
    find [two hours tomorrow](when) for [the budget](title) and block them
    book [half an hour](when) for a [chat with Noor](title) in [my first free slot](when)
    am i free [sunday at 4](when)? if so add [tennis](title)[](if_free=true)
    if i have nothing on [at 5 on monday](when), add a [run](title) then[](if_free=true)
    if [monday 3pm](when) is open, book a [massage](title)[](if_free=true)
    if i haven't [met Bo this month](unless), set up [coffee with Bo](title) [friday at 9](when)
    unless i have a [meeting with Ali next week](unless), add a [call with Ali](title) [next monday at 2](when)
    add a [meeting with the bank](title) to my calendar[](when=)
    [周六晚上八点](when)加一个[和老李看电影](title)
    帮我安排[5月6日上午十点到十一点](when)的[项目评审](title)
    put [yoga](title) in for [tuesday the 8th, 7am, 50 min](when)
    add an all day event on [2 june](when): [open house](title)
    [drinks w/ the neighbours](title) [this friday 8.30pm](when), pls add
    i need [the ferry trip](title) added to my calendar on [sunday](when)
    on [october 12](when), put [Noor's graduation](title) in my calendar
    make an appointment for a [massage](title) at [three pm tomorrow](when)
    put [jogging](title) on my schedule for [six am every day next week](when)
    please note on my calendar that i have a [piano exam](title) on [may 20 at 4](when)
    new meeting [thursday at 5 pm](when)[](title=meeting)
    great, put a [nap](title) [there](when=then)
    [optician](title) [14.6. 8:45](when)
    put a [four pm](when) [call](title) down for [june ninth](when)
    put [rent](title) in the calendar [at 9am on the 1st of every month until december](when)
    [call w/ the landlord](title) [tue 8th 12-12:30](when)
    i must add [the flea market](title) to my calendar for [saturday](when)
    i have to put [Bo's recital](title) on the calendar for [june 5](when)
    i'm away on [the 28th](when), block the whole day[](title=away)
    [后天中午](when)[和小张吃饭](title)
    set up a [kickoff](title) [monday at 10](when) and invite [Noor and Bo](attendees)
    send [kim@example.org](attendees) an invite for [a demo](title) [friday 2pm](when)
    [周五下午三点](when)安排[方案讨论](title)，邀请[老李](attendees)
    """,
)

MOVE_EVENT = Usage(
    roles={"event": "event", "when": "time"},
    core=True,
    alternatives=("reschedule_todo",),
    examples="""
    * postpone the [board meeting](event) to [9am](when)
    move [monday's audit](event) to [wednesday at 2](when)
    push [my 4pm](event) back by [an hour](when=an hour later)
    start [choir](event) [15 minutes earlier](when)
    delay [the next meeting](event) by [20 minutes](when=20 minutes later)
    reschedule my [first meeting with Bo on friday](event) for [june 3, same time](when)
    the [vet visit](event) is now on [the 21st at 11](when)
    [tomorrow's training](event) has to be at [8:30](when) instead
    any chance we could do [squash](event) [sunday 5pm](when) instead?
    change the time of [lunch with Ali](event) to [1 pm](when)
    shift [all my meetings on thursday after 2](event) by [30 minutes](when=30 minutes later)
    move [everything tomorrow morning](event) to [monday](when)
    move [the recap](event) to [right after the audit](when)
    [pottery](event) -> [tue 8 june](when)
    actually, make [it](event) [5](when)
    sorry, i meant [wednesday](when)[](event=it)
    把[例会](event)改到[周三下午三点](when)
    [明天的面试](event)[推迟半小时](when)
    can you move [the checkup](event) to [monday 7/6 at 16:00](when)
    the [call with Noor and Bo](event) was changed, put it on [friday](when)
    could [the thing at the town hall](event) start at [6](when) instead?
    from now on choir is at [8pm](when)[](event=choir from now on)
    move [it](event) to [3pm](when) that day
    bring [monday's lunch](event) forward by [15 minutes](when=15 minutes earlier)
    rebook the [massage](event) for [the 9th at 5pm](when)
    """,
)

CANCEL_EVENT = Usage(
    roles={"event": "event"},
    core=True,
    alternatives=("cancel_reminder", "delete_todo"),
    examples="""
    * cancel [monday's audit](event)
    [choir](event) is off, remove it
    delete the [vet visit](event) from my calendar for [june 3rd](event)
    take [dinner with Bo](event) off my calendar
    drop [my 4pm](event)
    remove my [next event](event)
    i can't make [the last meeting tomorrow](event), scrap it
    skip [training on the 21st](event), just that once
    i'm not going to [the gala](event) any more
    get rid of [the appointment on friday at 2](event)
    clear [my afternoon](event)
    clear my calendar for [may sixth](event)
    erase [all events this weekend](event)
    wipe [everything](event) from my calendar
    cancel [all my meetings on thursday after 2](event), i'm ill
    cancel [every future meeting with Ali](event)
    delete [every pottery class](event) for good
    never mind, cancel [that one](event)
    取消[周三的例会](event)
    [明天的面试](event)不去了，删掉
    remove the [rent payment on the first](event) from my calendar
    take the event named [garden party](event) off my schedule for [august 9](event)
    delete [all events](event)
    cancel [all of tomorrow's appointments](event)
    remove the [recurring budget meetings](event)
    no [squash on friday](event), i'm away. take it out
    i'm off [next monday](event), wipe the day
    the [picnic](event) got called off
    please delete the [meeting on tuesday morning](event)
    get rid of [every future call with Bo](event), he has left
    dismiss the [next appointment](event)
    i've left the [choir](event), remove the rest of them [from now on](event)
    i'm leaving early on [friday](event), so drop [the last meeting](event) of that day
    """,
)

EDIT_EVENT = Usage(
    roles={"event": "event", "title": "text", "location": "text", "minutes": "text"},
    core=True,
    examples="""
    rename the [vet visit](event) to [vaccination](title)
    [the audit](event) is now in [room 12](location), update it
    change the location of [friday's lunch](event) to [Cafe Rosa](location)
    [choir](event) has moved to [Mill Lane 4](location)
    the [massage](event) is now at [Bahnhofstrasse 20](location), please update that
    make [my 2pm](event) [45](minutes) minutes long
    extend the [board meeting](event) to [two hours](minutes=120)
    shorten [it](event) to [half an hour](minutes=30)
    call [tomorrow's sync](event) [Launch planning](title) instead
    [例会](event)的地点改成[三楼会议室](location)
    the [optician](event) has a new address, [9 Elm Street](location), please update the appointment
    rename [today's 4 o'clock](event) to [Offer call](title)
    invite [Noor](attendees) to [the board meeting](event)
    add [kim@example.org](attendees) as a guest to [friday's audit](event)
    uninvite [Bo](remove_attendees) from [the kickoff](event)
    take [Ali](remove_attendees) off the guest list of [tomorrow's sync](event)
    邀请[小张](attendees)参加[例会](event)
    """,
)

LIST_INVITATIONS = Usage(
    tell=format_invitations,
    examples="""
    do i have any invitations
    which invites haven't i answered yet?
    show my pending meeting requests
    has anyone invited me to anything
    is anything waiting for my rsvp
    any invites that i need to reply to?
    what do i still have to accept or decline
    list the invitations i haven't responded to
    有哪些邀请还没回复？
    """,
)

ANSWER_INVITATION = Usage(
    roles={"event": "event"},
    examples="""
    [accept](answer) [the board meeting](event)
    [decline](answer) [thursday's audit](event)
    say [maybe](answer) to [the launch party](event)
    rsvp [yes](answer=accept) to [Noor's invitation](event)
    [turn down](answer=decline) [the invite from Bo](event)
    tell the organiser i [can't attend](answer=decline) [the sync on the 21st](event)
    [tentatively](answer=maybe) accept [my 4pm](event)
    [accept](answer) [the whole series of design clinics](event)
    reply [no](answer=decline) to [all invitations on friday](event)
    mark me as a [maybe](answer) for [the offsite](event)
    [decline](answer) [the kickoff](event), i'm away that day
    [接受](answer=accept)[周三的评审邀请](event)
    [拒绝](answer=decline)[明天的例会](event)
    [周五的聚餐](event)回复[待定](answer=maybe)
    """,
)
