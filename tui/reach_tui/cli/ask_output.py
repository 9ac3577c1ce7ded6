"""The input and output of `reach ask`: reads piped text, and prints the answer as it streams in."""

import select
import sys
from collections.abc import Iterator
from contextlib import ExitStack, suppress

from reach_connectors.encoding import decode
from reach_connectors.errors import ConnectorError
from reach_daemon.errors import InvalidArguments, ReachError, Unavailable
from reach_daemon.wire.chat import Answer, Progress
from reach_daemon.wire.runs import RunStep
from reach_daemon.wording.text import one_line
from reach_tui.cli.output import echo, hint, print_table, warn
from reach_tui.cli.proposal_output import draw_proposal
from reach_tui.cli.reporting import BadUsage, Reporter

LARGEST_INPUT = 150_000  # bytes; even as escaped JSON it fits a request
PIPE_SECONDS = 2


def with_piped_input(words: list[str]) -> str:
    """Join the command's words into a request, and append any text that is piped to standard input."""
    request = " ".join(word for word in words if word != "-").strip()
    parts = [request]
    if sys.stdin and ("-" in words or not sys.stdin.isatty()):
        # A script may pass on a pipe that nobody writes to or closes.
        if "-" in words or not request or select.select([sys.stdin], [], [], PIPE_SECONDS)[0]:
            parts.append(_read_input())
        else:
            warn(f"Nothing was piped in within {PIPE_SECONDS} seconds. Add - to the command to wait for it.", "yellow")
    if not any(parts):
        raise BadUsage('Say what you want, like `reach ask "what is on tomorrow?"`.')
    return "\n\n".join(filter(None, parts))


def _read_input() -> str:
    data = sys.stdin.buffer.read(LARGEST_INPUT + 1)
    if len(data) > LARGEST_INPUT:
        raise InvalidArguments(f"The piped input is past the limit of {LARGEST_INPUT:,} bytes.")
    try:
        return decode(data).strip()
    except ConnectorError as error:
        raise InvalidArguments(f"The piped input is not text that can be read: {error}.") from None


class AnswerPrinter:
    """Prints a streamed answer, followed by its proposals and, if asked, the run's steps."""

    def __init__(self, out: Reporter, steps: bool) -> None:
        self._out = out
        self._steps = steps
        self._printed = ""

    def stream(self, pieces: Iterator[Progress]) -> Answer:
        """Print the text as it arrives, and return the final answer. If the command is interrupted, cancel the run."""
        run = None
        try:
            with ExitStack() as spinner:
                spinner.enter_context(self._out.waiting("Starting"))
                for piece in pieces:
                    run = piece.run
                    if piece.answer:
                        return piece.answer
                    if not self._out.as_json:
                        spinner.close()
                        self._draw(piece)
                        if piece.kind != "text":
                            spinner.enter_context(self._out.waiting("The model is reading"))
        except (KeyboardInterrupt, BrokenPipeError, SystemExit):
            if run:
                with suppress(ReachError):
                    self._out.client.cancel(run)
            self._end_line()
            raise
        raise Unavailable("The daemon stopped before it had answered.")

    def finish(self, answer: Answer) -> None:
        """Print the part of the answer that was not streamed, and then the changes that it proposes."""
        if not answer.answer.startswith(printed := self._printed.strip()):
            self._end_line()
            printed = ""
        if not answer.error or answer.answer != answer.error.message:
            self._print(answer.answer[len(printed) :])
        self._end_line()
        for proposal in map(self._out.client.proposal, answer.proposals):
            echo()
            draw_proposal(proposal)
        if self._steps and answer.steps:
            echo()
            draw_steps(answer.steps)

    def _draw(self, piece: Progress) -> None:
        if piece.kind == "text":
            self._print(piece.text)
            return
        self._end_line()
        if piece.kind == "tool" and piece.message:
            hint(one_line(f"{piece.message.tool}: {piece.message.text.partition(chr(10))[0]}"))

    def _print(self, text: str) -> None:
        echo(text, end="")
        self._printed += text

    def _end_line(self) -> None:
        if self._printed:
            echo()
        self._printed = ""


def draw_steps(steps: list[RunStep]) -> None:
    rows = [
        (step.kind, f"{step.seconds:.1f} s", str(step.prompt_tokens or ""), str(step.reply_tokens or ""), step.name)
        for step in steps
    ]
    print_table(("Step", "Time", "Tokens in", "Tokens out", "Name"), rows)
