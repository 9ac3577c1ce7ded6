"""Builds events with guests, and reads tools' data, for the tests of meetings and people."""

from reach_daemon.gateway.tools.definition import Caller
from tests.support.app import ics


def meeting(home, title, start, *guests, lines=()):
    """Write an hour's event that starts like "0311T1000". Each guest is a name, or a name and parameters."""
    uid = f"{start}-{len(list((home.folder / 'work').iterdir()))}"
    end = f"{start[:5]}{int(start[5:7]) + 1:02}{start[7:]}"
    invited = [f"ATTENDEE;CN={name}:mailto:guest{abs(hash(name))}@example.org" for name in guests]
    home.write(f"work/{uid}.ics", ics(uid, title, start, end, *invited, *lines))


async def read(app, tool, **arguments):
    result = await app.gateway.call(tool, arguments, Caller())
    assert not result.error, result.summary
    return result.data


def texts(items):
    return [item["text"] for item in items]
