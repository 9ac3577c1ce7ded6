"""Renders the Activity view's detail pane: a job's schedule, and a run's steps, audit rows and output."""

from reach_daemon.wire.calls import AuditEntry
from reach_daemon.wire.runs import Job, Run, RunStep
from reach_daemon.wording.text import format_moment
from reach_tui.themes import BAD, GOOD, MUTED, WARNING
from reach_tui.widgets.lines import BLANK, Line, heading, line, paragraph

STATES = {
    "queued": ("○", MUTED),
    "running": ("◐", WARNING),
    "waiting_approval": ("○", WARNING),
    "done": ("✓", GOOD),
    "failed": ("✗", BAD),
    "cancelled": ("–", MUTED),
}
LONGEST_OUTPUT = 20_000


def run_status_label(run: Run) -> tuple[str, str]:
    """Return a run's status as a label and its style."""
    sign, style = STATES[run.status]
    return f"{sign} {run.status.replace('_', ' for ')}", style


def next_run(job: Job) -> str:
    """Describe when a job runs next, or say that it is paused or not scheduled."""
    return "paused" if job.paused else f"next {format_moment(job.next)}" if job.next else "not scheduled"


def job_lines(job: Job, width: int) -> list[Line]:
    lines = paragraph(width, (job.name, "bold"), (f"  {job.words or job.when}", MUTED))
    last = ("last ", format_moment(job.last.started), " ", run_status_label(job.last)) if job.last else ("never run",)
    lines += paragraph(width, next_run(job), " · ", *last)
    return lines + (paragraph(width, (job.prompt, MUTED), lead="› ") if job.prompt else [])


def run_lines(run: Run, audit: list[AuditEntry], width: int) -> list[Line]:
    took = f" · {(run.ended - run.started).total_seconds():.1f} s" if run.ended else ""
    lines = [
        heading(f"Run {run.id}", run.job or "chat"),
        line(run_status_label(run), f" · {format_moment(run.started)}{took}"),
    ]
    if run.steps:
        lines += [BLANK, heading("Steps"), *(row for step in run.steps for row in _step(step, width))]
    if audit:
        lines += [BLANK, heading("Audit")]
    for entry in audit:
        facts = (f" {entry.outcome} · {entry.who} · {entry.duration_ms:.0f} ms", MUTED)
        lines += paragraph(width, entry.what, facts, lead=(f"{entry.time:%H:%M:%S} ", MUTED))
    if run.output:
        rest = f"\n… `reach runs show {run.id}` shows the rest." if run.output[LONGEST_OUTPUT:] else ""
        lines += [BLANK, heading("Output"), *paragraph(width, run.output[:LONGEST_OUTPUT] + rest)]
    return lines


def _step(step: RunStep, width: int) -> list[Line]:
    tokens = f" · {step.prompt_tokens:,} tokens in, {step.reply_tokens:,} out" if step.kind == "model" else ""
    lines = paragraph(width, step.name, (f" · {step.seconds:.1f} s{tokens}", MUTED), lead=(f"{step.kind:6}", MUTED))
    return lines + (paragraph(width, (step.summary, MUTED), lead=" " * 6)[:3] if step.summary else [])
