"""Declares the todo tools, with the example requests by which chat picks them."""

from functools import partial

from reach_daemon.clock import Clock
from reach_daemon.gateway.tools.definition import ReadTool, Tool, Usage, WriteTool
from reach_daemon.sources.todos import Todos
from reach_daemon.toolbox.todos.arguments import AddTodo, EditTodo, NameTodo, RescheduleTodo
from reach_daemon.toolbox.todos.filters import ListTodos
from reach_daemon.toolbox.todos.read_tools import format_todos, list_todos
from reach_daemon.toolbox.todos.write_tools import TodoPlanner


def todo_tools(todos: Todos, clock: Clock) -> list[Tool]:
    plans = TodoPlanner(todos, clock)
    return [
        ReadTool(
            "list_todos",
            "List open todos, or look for one.",
            ListTodos,
            partial(list_todos, todos, clock),
            usage=LIST_TODOS,
        ),
        WriteTool("add_todo", "Add a todo.", AddTodo, plans.add, usage=ADD_TODO),
        WriteTool("complete_todo", "Mark a todo as done.", NameTodo, plans.complete, usage=COMPLETE_TODO),
        WriteTool(
            "reschedule_todo",
            "Change a todo's due date.",
            RescheduleTodo,
            plans.reschedule,
            "sensitive",
            usage=RESCHEDULE_TODO,
        ),
        WriteTool(
            "edit_todo", "Rename a todo or set its priority.", EditTodo, plans.edit, "sensitive", usage=EDIT_TODO
        ),
        WriteTool(
            "delete_todo", "Remove a todo from the list.", NameTodo, plans.delete, "sensitive", usage=DELETE_TODO
        ),
    ]


LIST_TODOS = Usage(
    roles={"due": "time", "search": "query"},
    core=True,
    tell=format_todos,
    finds="todos",
    examples="""
    * what's on my to do list
    which tasks are due [next week](due)
    read me my todo list
    what do i have to do [today](due)
    what chores are left
    anything [overdue](due)?
    is [ironing](search) on my to-do list?
    did i put [mow the lawn](search) on my list of things to do
    do i have a task about [the visa](search)
    check whether my todo list has [buy paint](search)
    when is the [claim](search) task due
    what do i still need to get done [by friday](due)
    what should i tackle first
    还有什么待办？
    whats [overdue](due)
    show my [priority B](search) todos
    is anything on my todo list due [on monday](due)?
    let me hear all the items on my list of things to do
    tell me which tasks i still have to accomplish
    does my chore list have [vacuuming](search) on it
    can you check if [posting the letter](search) is on my to do list
    when is [gardening](search) on my todo list
    anything in my todos about [the move](search)?
    i'd like to know what is left on the list
    what have i got on my list of tasks
    i want to know everything that is on my to-do list
    i wanna hear the to do list
    when is the [permit](search) thing due
    any [errands](search) left?
    """,
)

ADD_TODO = Usage(
    roles={"title": "text", "due": "time"},
    core=True,
    examples="""
    I must [file the claim](title) by [June 3](due)
    add [ironing](title) to my to do list
    * put [mow the lawn](title) on my list of things to do
    todo: [fix the gate](title)
    i need to [buy paint](title)
    new task for [monday](due): [email the school](title)
    please include [wash the car](title) in my chores
    on my to-do list, add [oil the hinges](title)
    can you stick [book the ferry](title) on the list, due [friday](due)
    add a todo to [take out the bins](title) [every thursday](due)
    don't let me forget to [pay the fine](title)
    remind me to [defrost the freezer](title)
    加一条待办：[还书](title)，[周五](due)前
    add [vacuuming](title) to my list
    put [laundry bags](title) on the to do list
    i have to [clean the gutters](title), so put that on my to do list
    make sure [posting the letter](title) gets on my task list
    [sweeping the yard](title) needs to go on my to do list
    i need a todo to [back up the laptop](title), due [every monday](due)
    please put [scrubbing the tub](title) on my list of tasks to complete
    place [sorting the mail](title) on my list of things to get done
    add [get a card for Noor](title)
    """,
)

COMPLETE_TODO = Usage(
    roles={"todo": "todo"},
    core=True,
    examples="""
    paid the [fine](todo), cross it off
    the [tiling](todo) is finished
    mark [mow the lawn](todo) as done
    tick off [the visa form](todo)
    i did the [ironing](todo), so check it off my to do list
    [ferry](todo) booked, done
    mark [all overdue todos](todo) as complete
    [书](todo)已经还了
    cross [vacuuming](todo) off my todo list
    sent the [invoice](todo), tick that off
    the [gate](todo) one is done
    [the parcels](todo) are posted
    """,
)

RESCHEDULE_TODO = Usage(
    roles={"todo": "todo", "due": "time"},
    alternatives=("move_event",),
    examples="""
    push the [claim](todo) task to [monday](due)
    the [visa form](todo) todo is now due [June 9](due)
    move [all overdue todos](todo) to [tomorrow](due)
    change the deadline for [tiling](todo) to [next friday](due)
    postpone [everything due today](todo) until [thursday](due)
    把[还书](todo)的截止日期改到[下周一](due)
    give [everything overdue](todo) a new deadline of [monday](due)
    """,
)

EDIT_TODO = Usage(
    roles={"todo": "todo", "title": "text", "priority": "text"},
    examples="""
    rename the [gate](todo) task to [replace the gate](title)
    make the [claim](todo) todo [high](priority) priority
    give [tiling](todo) priority [B](priority)
    the [visa](todo) task is urgent[](priority=high)
    change the [paint](todo) todo to say [Buy white paint](title)
    """,
)

DELETE_TODO = Usage(
    roles={"todo": "todo"},
    core=True,
    alternatives=("cancel_event", "cancel_reminder"),
    examples="""
    * take [ironing](todo) off my to do list
    remove [buy paint](todo) from my list of things to do
    delete the [gate](todo) task
    i don't need to [wash the car](todo) any more, drop it from my todos
    clear my to do list[](todo=all)
    erase [everything](todo) on my todo list
    删掉[还书](todo)的待办
    can you delete [coffee with Bo](todo) from my todo list
    i no longer have to [mow the lawn](todo), take it off the list
    empty my whole task list[](todo=all)
    clear out the whole todo list[](todo=all)
    delete the [audit prep](todo) task, Bo is doing it
    get rid of [all the items](todo) on my list of chores
    """,
)
