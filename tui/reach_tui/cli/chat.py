"""The commands `reach ask`, `conversations` and `memory`."""

from typing import Annotated

import typer

from reach_daemon.errors import ReachError, from_code
from reach_daemon.wire.chat import Answer, Conversation, Conversations, Fact, Facts
from reach_daemon.wording.text import format_moment, one_line
from reach_tui.cli.ask_output import AnswerPrinter, with_piped_input
from reach_tui.cli.options import Json, completion_callback, examples
from reach_tui.cli.output import echo, hint, print_table, styled
from reach_tui.cli.reporting import BadUsage, reporting

app, conversations, memory = typer.Typer(), typer.Typer(), typer.Typer()
app.add_typer(conversations, name="conversations")
app.add_typer(memory, name="memory")

_conversations = completion_callback(
    lambda client: ((found.id, found.title) for found in client.conversations().conversations)
)
_facts = completion_callback(lambda client: ((fact.id, fact.text) for fact in client.facts().facts))
ConversationId = Annotated[str, typer.Argument(metavar="ID", autocompletion=_conversations)]
FactId = Annotated[str, typer.Argument(metavar="ID", autocompletion=_facts)]
Words = Annotated[list[str], typer.Argument(metavar="TEXT", help="The fact, in your words.")]


@app.command(
    epilog=examples(
        'reach ask "move the dentist to friday 3pm"',
        'reach ask --continue "actually make it 4"',
        'reach ask "add the todos in this" < mail.txt',
    )
)
def ask(
    words: Annotated[
        list[str] | None, typer.Argument(metavar="TEXT", help="Piped input is added to it; - waits for a slow pipe.")
    ] = None,
    conversation: Annotated[
        str | None, typer.Option(metavar="ID", help="Go on with this conversation.", autocompletion=_conversations)
    ] = None,
    latest: Annotated[bool, typer.Option("--continue", "-c", help="Go on with the latest conversation.")] = False,
    steps: Annotated[bool, typer.Option("--steps", help="Show the tokens and time of each step.")] = False,
    as_json: Json = False,
) -> None:
    """Ask a question, or for a change. Ctrl+C cancels."""
    with reporting(as_json, Answer, status="failed", answer="", conversation=conversation) as out:
        if latest and conversation:
            raise BadUsage("Give either --continue or --conversation.")
        text = with_piped_input(words or [])
        if latest:
            conversation = next((found.id for found in out.client.conversations().conversations), None)
        view = AnswerPrinter(out, steps)
        answer = view.stream(out.client.ask_stream(text, conversation))
        out.show(answer, view.finish, _failure(answer))


@conversations.callback(
    invoke_without_command=True,
    epilog=examples("reach conversations", "reach conversations --search boiler", "reach conversations show 7be2"),
)
def list_conversations(
    context: typer.Context,
    search: Annotated[str | None, typer.Option(metavar="WORDS", help="Only those that mention this.")] = None,
    as_json: Json = False,
) -> None:
    """List, read and delete conversations."""
    if context.invoked_subcommand is None:
        with reporting(as_json, Conversations) as out:
            out.show(out.client.conversations(search), _draw_conversations)


@conversations.command()
def show(conversation: ConversationId, as_json: Json = False) -> None:
    """Print a conversation."""
    with reporting(as_json, Conversation) as out:
        out.show(out.client.conversation(conversation), _draw_conversation)


@conversations.command()
def delete(conversation: ConversationId, as_json: Json = False) -> None:
    """Delete a conversation for good."""
    with reporting(as_json, Conversation) as out:
        out.show(out.client.delete_conversation(conversation), lambda gone: echo(f"Deleted: {one_line(gone.title)}"))


@memory.callback(
    invoke_without_command=True,
    epilog=examples("reach memory", 'reach memory add "my dentist is Dr Okafor"', "reach memory forget 91c0"),
)
def list_facts(context: typer.Context, as_json: Json = False) -> None:
    """List and change what Reach remembers about you."""
    if context.invoked_subcommand is None:
        with reporting(as_json, Facts) as out:
            out.show(out.client.facts(), _draw_facts)


@memory.command()
def add(words: Words, as_json: Json = False) -> None:
    """Remember a fact."""
    with reporting(as_json, Fact) as out:
        out.show(out.client.remember(" ".join(words)), _draw_fact)


@memory.command()
def edit(fact: FactId, words: Words, as_json: Json = False) -> None:
    """Reword a fact."""
    with reporting(as_json, Fact) as out:
        out.show(out.client.edit_fact(fact, " ".join(words)), _draw_fact)


@memory.command()
def forget(fact: FactId, as_json: Json = False) -> None:
    """Forget a fact."""
    with reporting(as_json, Fact) as out:
        out.show(out.client.forget(fact), lambda gone: echo(f"Forgotten: {one_line(gone.text)}"))


def _failure(answer: Answer) -> ReachError | None:
    if answer.error:
        return from_code(answer.error.code, answer.error.message)
    return ReachError(f"The run ended as {answer.status}.") if answer.status in ("failed", "cancelled") else None


def _draw_conversations(found: Conversations) -> None:
    rows = [(styled(one.id, "cyan"), format_moment(one.updated), one.title) for one in found.conversations]
    print_table(("ID", "Updated", "Title"), rows, "No conversations. `reach ask` starts one.")


def _draw_conversation(conversation: Conversation) -> None:
    echo(one_line(conversation.title), "bold")
    for message in conversation.messages:
        if message.role == "tool":
            echo(f"  {one_line(f'{message.tool}: {message.text}')}", "dim")
        elif message.role == "user":
            echo(f"\nYou: {message.text}", "cyan")
        else:
            echo(f"Reach: {message.text}")
    hint(f"Go on with `reach ask --conversation {conversation.id} TEXT`.")


def _draw_facts(found: Facts) -> None:
    rows = [(styled(fact.id, "cyan"), fact.text) for fact in found.facts]
    print_table(("ID", "Fact"), rows, "Nothing is remembered. `reach memory add TEXT` adds a fact.")


def _draw_fact(fact: Fact) -> None:
    echo(f"Remembered as {fact.id}: {one_line(fact.text)}")
