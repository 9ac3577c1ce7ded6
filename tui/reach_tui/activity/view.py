"""The Activity view: the lists of jobs and runs, beside the details of the selected one."""

from collections.abc import Callable

from textual.app import ComposeResult
from textual.containers import Vertical

from reach_daemon.wire.calls import AuditEntry
from reach_daemon.wire.runs import Job, Run
from reach_daemon.wording.text import format_moment
from reach_tui.activity.details import STATES, job_lines, next_run, run_lines, run_status_label
from reach_tui.daemon_connection import run_in_thread
from reach_tui.themes import MUTED, WARNING
from reach_tui.widgets.lines import BLANK, Line, Selectable, empty_state, line, paragraph
from reach_tui.widgets.scroll_pane import ScrollPane
from reach_tui.widgets.view import View


class ActivityView(View):
    DEFAULT_CSS = """
    #run { width: 1.5fr; }
    #jobs { height: auto; min-height: 4; max-height: 50%; }
    """

    def __init__(self, id: str) -> None:
        super().__init__(id)
        self._all_jobs: list[Job] = []
        self._all_runs: list[Run] = []
        self._run: tuple[Run, list[AuditEntry]] | None = None
        self._jobs = ScrollPane(self._draw_jobs, id="jobs")
        self._runs = ScrollPane(self._draw_runs, id="runs")
        self._detail = ScrollPane(self._draw_detail, id="run")
        self._source = self._jobs
        """The list whose selection is shown."""

    def compose(self) -> ComposeResult:
        self._jobs.border_title, self._runs.border_title = "Jobs", "Runs"
        with Vertical(id="lists"):
            yield from (self._jobs, self._runs)
        yield self._detail

    @property
    def _selected(self) -> object:
        focused = self.screen.focused
        if focused in (self._jobs, self._runs) and isinstance(focused, ScrollPane):
            self._source = focused
        return self._source.selected

    @property
    def _selected_run(self) -> Run | None:
        selected = self._selected
        return selected.last if isinstance(selected, Job) else selected if isinstance(selected, Run) else None

    def activate(self) -> None:
        super().activate()
        self.load(self._read)

    def handle_updates(self, kinds: set[str]) -> None:
        if kinds & {"reset", "run", "status"}:  # a pause elsewhere sends no update
            self.load(self._read)

    def on_scroll_pane_moved(self) -> None:
        self._detail.redraw(top=0)
        self.load(self._read_run)

    on_descendant_focus = on_scroll_pane_moved

    async def _read(self) -> None:
        self._all_jobs = (await run_in_thread(self.connection.client.jobs)).jobs
        self._all_runs = (await run_in_thread(self.connection.client.runs)).runs
        for pane in (self._jobs, self._runs):
            pane.redraw()
            if pane.selected is None:
                pane.select(next(iter(pane.selectables), None))
        self.load(self._read_run)

    async def _read_run(self) -> None:
        if listed := self._selected_run:
            run = await run_in_thread(self.connection.client.run, listed.id)
            self._run = (
                run,
                (await run_in_thread(self.connection.client.audit, run.request_id)).entries if run.request_id else [],
            )
        self._detail.redraw()

    def _draw_jobs(self, width: int) -> list[Line]:
        lines = [] if self._all_jobs else paragraph(width, ("No jobs. Add one with `reach jobs add`.", MUTED))
        for job in self._all_jobs:
            selectable = Selectable(job.name, job)
            lines.append(
                line((job.name, "bold"), " ", run_status_label(job.last) if job.last else "", selectable=selectable)
            )
            lines.append(line((f"  {next_run(job)}", WARNING if job.paused else MUTED), selectable=selectable))
        return lines

    def _draw_runs(self, width: int) -> list[Line]:
        def row(run: Run) -> Line:
            when = (f" {format_moment(run.started)} ", MUTED)
            return line(STATES[run.status], when, run.job or "chat", selectable=Selectable(run.id, run))

        first = f"Nothing has run yet. Press {self.key('run_job')} on a job."
        return [row(run) for run in self._all_runs] or paragraph(width, (first, MUTED))

    def _draw_detail(self, width: int) -> list[Line]:
        selected, listed = self._selected, self._selected_run
        lines = [*job_lines(selected, width), BLANK] if isinstance(selected, Job) else []
        if listed is None:
            return lines + empty_state(
                width, "No run to show.", f"Select a job and press {self.key('run_job')} to run it."
            )
        run, audit = self._run if self._run and self._run[0].id == listed.id else (listed, [])
        return lines + run_lines(run, audit, width)

    def can(self, action: str) -> bool:
        job, run = self._selected, self._selected_run
        return {
            "run_job": isinstance(job, Job),
            "pause_job": isinstance(job, Job) and not job.paused,
            "resume_job": isinstance(job, Job) and job.paused,
            "cancel_run": run is not None and run.status in ("running", "waiting_approval"),
        }.get(action, True)

    def do_run_job(self) -> None:
        async def run(name: str) -> None:
            ended = await run_in_thread(self.connection.client.run_job, name)
            self.reach.show_notice(f"{name}: {ended.status.replace('_', ' for ')}.", good=ended.status != "failed")

        self.reach.run_in_background(run(self._jobs.cursor or ""))

    def do_pause_job(self) -> None:
        self._change(self.connection.client.pause_job, self._jobs.cursor or "")

    def do_resume_job(self) -> None:
        self._change(self.connection.client.resume_job, self._jobs.cursor or "")

    def do_cancel_run(self) -> None:
        assert self._selected_run
        self._change(self.connection.client.cancel, self._selected_run.id)

    def _change(self, send: Callable[[str], object], name: str) -> None:
        async def change() -> None:
            await run_in_thread(send, name)
            self.load(self._read)

        self.reach.run_in_background(change())
