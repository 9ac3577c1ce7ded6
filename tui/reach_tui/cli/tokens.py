"""The commands that let agents and devices use the network listener: `reach tokens`, `pair` and `devices`."""

import io
from typing import Annotated

import typer

from reach_daemon.wire.tokens import Devices, NewToken, Pairing, Token, Tokens
from reach_daemon.wording.text import format_moment
from reach_tui.cli.options import Json, completion_callback, examples
from reach_tui.cli.output import console, echo, print_table, styled, warn
from reach_tui.cli.reporting import reporting

app, tokens, devices = typer.Typer(), typer.Typer(), typer.Typer()
app.add_typer(tokens, name="tokens")
app.add_typer(devices, name="devices")

_tokens = completion_callback(lambda client: [(each.name, each.profile or "") for each in client.tokens().tokens])
_devices = completion_callback(lambda client: [(each.name, "") for each in client.devices().devices])


@tokens.callback(invoke_without_command=True, epilog=examples("reach tokens add helpdesk --profile support"))
def token_group(context: typer.Context, as_json: Json = False) -> None:
    """Show, add and revoke the tokens with which other machines call tools."""
    if context.invoked_subcommand is None:
        list_tokens(as_json)


@tokens.command("list")
def list_tokens(as_json: Json = False) -> None:
    """Show the tokens, with their last use."""
    with reporting(as_json, Tokens) as out:
        out.show(out.client.tokens(), _draw_tokens)


@tokens.command(epilog=examples("reach tokens add helpdesk --profile support --scope customer-17 --expires 30d"))
def add(
    name: Annotated[str, typer.Argument(metavar="NAME")],
    profile: Annotated[str, typer.Option("--profile", metavar="PROFILE", help="The profile whose tools it may call.")],
    scope: Annotated[str | None, typer.Option("--scope", metavar="USER", help="The only user it acts for.")] = None,
    expires: Annotated[str | None, typer.Option("--expires", metavar="AFTER", help="Such as 12h or 30d.")] = None,
    as_json: Json = False,
) -> None:
    """Make a token, and print it this once."""
    with reporting(as_json, NewToken) as out:
        out.show(out.client.add_token(name, profile, scope=scope, expires=expires), _draw_new_token)


@tokens.command("revoke", epilog=examples("reach tokens revoke helpdesk"))
def revoke_token(
    name: Annotated[str, typer.Argument(metavar="NAME", autocompletion=_tokens)], as_json: Json = False
) -> None:
    """End a token at once."""
    with reporting(as_json, Token) as out:
        out.show(out.client.revoke_token(name), lambda gone: echo(f"Revoked: {gone.name}"))


@app.command(epilog=examples("reach pair", "reach pair tablet"))
def pair(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="Its name in the audit.")] = None,
    as_json: Json = False,
) -> None:
    """Show a QR code and a link that let one phone or browser read and decide."""
    with reporting(as_json, Pairing) as out:
        out.show(out.client.pair(name), _draw_pairing)


@devices.callback(invoke_without_command=True, epilog=examples("reach devices", "reach devices revoke phone"))
def device_group(context: typer.Context, as_json: Json = False) -> None:
    """Show and revoke the paired devices."""
    if context.invoked_subcommand is None:
        list_devices(as_json)


@devices.command("list")
def list_devices(as_json: Json = False) -> None:
    """Show the devices, with their last use."""
    with reporting(as_json, Devices) as out:
        out.show(out.client.devices(), _draw_devices)


@devices.command("revoke", epilog=examples("reach devices revoke phone"))
def revoke_device(
    name: Annotated[str, typer.Argument(metavar="NAME", autocompletion=_devices)], as_json: Json = False
) -> None:
    """End a device's session at once."""
    with reporting(as_json, Token) as out:
        out.show(out.client.revoke_device(name), lambda gone: echo(f"Revoked: {gone.name}"))


def _draw_tokens(found: Tokens) -> None:
    rows = [(styled(each.name, "cyan"), each.profile or "", each.scope or "", *_times(each)) for each in found.tokens]
    empty = "There are no tokens. Make one with `reach tokens add NAME --profile PROFILE`."
    print_table(("Name", "Profile", "Scope", "Expires", "Last used"), rows, empty)


def _draw_devices(found: Devices) -> None:
    rows = [(styled(each.name, "cyan"), format_moment(each.created), *_times(each)) for each in found.devices]
    print_table(("Name", "Paired", "Expires", "Last used"), rows, "No device is paired. Try `reach pair`.")


def _times(token: Token) -> tuple[str, str]:
    used = f"{format_moment(token.last_used)} from {token.last_address}" if token.last_used else "never"
    return f"{token.expires:%Y-%m-%d %H:%M}" if token.expires else "never", used


def _draw_new_token(made: NewToken) -> None:
    print(made.token, flush=True)  # alone on standard output, for a script
    where = f"to {made.url}" if made.url else "once [web] in reach.toml turns the listener on"
    warn(f"It is shown only this once. Send it as `Authorization: Bearer TOKEN` {where}.", "dim")


def _draw_pairing(link: Pairing) -> None:
    import segno

    if console().encoding.startswith("utf"):
        segno.make(link.url, error="l", micro=False).terminal(drawing := io.StringIO(), compact=True, border=2)
        for line in drawing.getvalue().splitlines():
            echo(line, "bright_white on black")
    print(link.url, flush=True)
    echo(f'It pairs one device as "{link.name}", until {link.expires:%H:%M}.')
    if link.url.partition("//")[2].startswith(("127.", "localhost", "[::1]")):
        warn("This address works only on this machine. For a phone, set `url` under [web].", "yellow")
