"""Declares the planning tools, with the example requests by which chat picks them."""

from typing import Any

from reach_daemon.gateway.tools.definition import ReadTool, Tool, Usage, WriteTool
from reach_daemon.toolbox.planning.day_planner import DayPlanner, PlanDay, PreviewPlan


def planning_tools(planner: DayPlanner) -> list[Tool]:
    return [
        WriteTool(
            "plan_day",
            "Block out time for todos on a day or in a week.",
            PlanDay,
            planner.plan,
            recheck=planner.recheck,
            readers=("preview_plan",),
            usage=PLAN_DAY,
        ),
        ReadTool(
            "preview_plan",
            "Say which todos fit, and which deadlines are at risk.",
            PreviewPlan,
            planner.preview,
            usage=PREVIEW_PLAN,
        ),
    ]


def _tell(summary: str, data: dict[str, Any]) -> str:
    return f"{summary}\n\n{data['text']}" if data.get("blocks") and data.get("text") else summary


PLAN_DAY = Usage(
    roles={"when": "time"},
    examples="""
    plan my day[](when=today)
    plan out [tomorrow](when) for me
    plan my week[](when=this week)
    fit my todos into [thursday](when)
    time-block my tasks for [next week](when)
    replan [this afternoon](when)
    block out time for my todos [on monday](when)
    organise my work for [the rest of the week](when)
    schedule my todos for [today](when)
    put my open tasks into my free time [tomorrow](when)
    spread my to-do list over [the next three days](when)
    fill the gaps [on friday](when) with my tasks
    make a plan for [monday](when)
    work out when i should do each of my tasks [this week](when)
    帮我规划一下[明天](when)
    把待办排进[下周](when)的日程
    """,
)

PREVIEW_PLAN = Usage(
    roles={"when": "time"},
    tell=_tell,
    examples="""
    will i make my deadlines [this week](when)?
    which deadlines are at risk[](when=this week)
    do my todos fit into [tomorrow](when)?
    am i overcommitted [next week](when)
    is there enough time for my workload [today](when)
    can i get everything done [by friday](when)?
    am i going to finish all that is due [next week](when)
    am i on track with my deadlines[](when=this week)
    [这周](when)的待办来得及做完吗
    """,
)
