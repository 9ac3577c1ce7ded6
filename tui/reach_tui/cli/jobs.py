"""The commands for jobs and their runs."""

from typing import Annotated

import typer
from rich.text import Text

from reach_daemon.errors import ReachError
from reach_daemon.wire.runs import Job, Jobs, Run, Runs, Times
from reach_daemon.wording.text import format_moment, one_line
from reach_tui.cli.options import Json, completion_callback, examples
from reach_tui.cli.output import echo, hint, print_table, styled
from reach_tui.cli.reporting import reporting

app, jobs, runs = typer.Typer(), typer.Typer(), typer.Typer()
app.add_typer(jobs, name="jobs")
app.add_typer(runs, name="runs")

COLOURS = {"done": "green", "failed": "red", "running": "yellow", "waiting_approval": "yellow"}
LONGEST_GIST = 80
SCHEDULE = 'Cron, an interval, a single time, or a phrase like "weekdays at 7:30".'

_names = completion_callback(lambda client: [(job.name, job.words) for job in client.jobs().jobs])
Name = Annotated[str, typer.Argument(metavar="NAME", autocompletion=_names)]


@jobs.callback(invoke_without_command=True, epilog=examples("reach jobs", "reach jobs resume weekly-review"))
def list_jobs(context: typer.Context, as_json: Json = False) -> None:
    """Show, add, run and pause what Reach does by itself."""
    if context.invoked_subcommand is None:
        with reporting(as_json, Jobs) as out:
            out.show(out.client.jobs(), _draw_jobs)


@jobs.command(epilog=examples('reach jobs add loose-ends --when "fridays at 4pm" --prompt "List my overdue todos"'))
def add(
    name: Annotated[str, typer.Argument(metavar="NAME")],
    when: Annotated[str, typer.Option(metavar="W", help=SCHEDULE)],
    prompt: Annotated[str, typer.Option(metavar="TEXT", help="What the model is asked each time.")],
    tool: Annotated[list[str] | None, typer.Option(metavar="NAME", help="A tool that it may use; repeat it.")] = None,
    steps: Annotated[int | None, typer.Option(min=1, metavar="N", help="The most model calls in a run.")] = None,
    minutes: Annotated[float | None, typer.Option(metavar="N", help="The longest that a run may take.")] = None,
    as_json: Json = False,
) -> None:
    """Add a job that asks the model on a schedule."""
    with reporting(as_json, Job) as out:
        out.show(out.client.add_job(name, when, prompt, tools=tool or None, steps=steps, minutes=minutes), _draw_job)


@jobs.command(epilog=examples("reach jobs run briefing"))
def run(name: Name, as_json: Json = False) -> None:
    """Run a job now, and show its result."""
    with reporting(as_json, Run) as out:
        with out.waiting("Running"):
            ended = out.client.run_job(name)
        failed = ended.status in ("failed", "cancelled")
        failure = ReachError(ended.output or "The run was cancelled.") if failed else None
        out.show(ended, lambda _: None if failed else _draw_result(ended), failure)


@jobs.command(epilog=examples("reach jobs pause briefing"))
def pause(name: Name, as_json: Json = False) -> None:
    """Turn a job off."""
    with reporting(as_json, Job) as out:
        out.show(out.client.pause_job(name), _draw_job)


@jobs.command(epilog=examples("reach jobs resume wrap-up"))
def resume(name: Name, as_json: Json = False) -> None:
    """Turn a job on."""
    with reporting(as_json, Job) as out:
        out.show(out.client.resume_job(name), _draw_job)


@jobs.command(epilog=examples("reach jobs remove loose-ends"))
def remove(name: Name, as_json: Json = False) -> None:
    """Remove a job that was added by a command or in chat."""
    with reporting(as_json, Job) as out:
        out.show(out.client.remove_job(name), lambda job: echo(f"Removed {one_line(job.name)}."))


@jobs.command(epilog=examples('reach jobs preview "每周一早上9点"', 'reach jobs preview "0 8 * * 1-5" --count 10'))
def preview(
    when: Annotated[str, typer.Argument(metavar="W", help=SCHEDULE)],
    after: Annotated[str | None, typer.Option(metavar="TIME", help="Count from this time instead of now.")] = None,
    count: Annotated[int, typer.Option(min=1, max=1000, metavar="N", help="How many times to show.")] = 5,
    as_json: Json = False,
) -> None:
    """Read a schedule back, with its next times."""
    with reporting(as_json, Times) as out:
        found = out.client.preview(when, after, count)
        out.show(found, lambda _: echo("\n  ".join([found.words, *map(format_moment, found.times)])))


@runs.callback(invoke_without_command=True, epilog=examples("reach runs --job briefing", "reach runs show 3f2a9c1d"))
def list_runs(
    context: typer.Context,
    job: Annotated[str | None, typer.Option(metavar="NAME", help="Only this job's.", autocompletion=_names)] = None,
    as_json: Json = False,
) -> None:
    """Show the latest runs of jobs and of chat."""
    if context.invoked_subcommand is None:
        with reporting(as_json, Runs) as out:
            out.show(out.client.runs(job), _draw_runs)


@runs.command(epilog=examples("reach runs show 3f2a9c1d"))
def show(run_id: Annotated[str, typer.Argument(metavar="ID")], as_json: Json = False) -> None:
    """Show a run's steps and its output."""
    with reporting(as_json, Run) as out:
        out.show(out.client.run(run_id), _draw_run)


def _draw_jobs(found: Jobs) -> None:
    rows = [
        (job.name, styled("paused", "dim") if job.paused else format_moment(job.next) or "-", _last(job), job.words)
        for job in found.jobs
    ]
    print_table(("Job", "Next", "Last", "When"), rows)
    if any(job.paused for job in found.jobs):
        hint("`reach jobs resume NAME` turns one on.")


def _last(job: Job) -> Text:
    return _status(job.last).append(f" {format_moment(job.last.started)}") if job.last else styled("-")


def _draw_job(job: Job) -> None:
    upcoming = f" Next: {format_moment(job.next)}." if job.next else ""
    echo(f"{one_line(job.name)} {'is paused' if job.paused else f'runs {job.words}'}.{upcoming}")


def _draw_runs(found: Runs) -> None:
    rows = [
        (styled(each.id, "cyan"), each.job or "chat", format_moment(each.started), _status(each), _gist(each.output))
        for each in found.runs
    ]
    print_table(
        ("Run", "Job", "Started", "Status", "Output"), rows, "Nothing has run yet. Try `reach jobs run briefing`."
    )


def _draw_run(shown: Run) -> None:
    echo(styled(f"{shown.id}  {shown.job or 'chat'}  {format_moment(shown.started)}  ").append(_status(shown)))
    steps = [(s.name, f"{s.seconds:.1f}", str(s.prompt_tokens + s.reply_tokens or ""), s.summary) for s in shown.steps]
    if steps:
        print_table(("Step", "Seconds", "Tokens", "Summary"), steps)
    echo()
    _draw_result(shown)


def _draw_result(shown: Run) -> None:
    echo(shown.output or "Nothing to report.")
    if shown.status == "waiting_approval":
        hint("It waits for a decision. See `reach inbox`.")


def _status(shown: Run) -> Text:
    return Text().append(shown.status, COLOURS.get(shown.status, "dim"))


def _gist(output: str) -> str:
    text = " ".join(output.split())
    return text if len(text) <= LONGEST_GIST else f"{text[:LONGEST_GIST]}…"
