"""A stored proposal names its tool's revision, so a declaration must keep the revision that a release gave it."""

from tests.support.app import opened, propose

DECLARATION = """
[[http]]
name = "close_ticket"
description = "Close a ticket."
url = "https://tickets.invalid/close"
method = "POST"
"""


async def test_a_declaration_keeps_its_released_revision(home):
    home.configure(DECLARATION)
    async with opened(home) as app:
        proposed = await propose(app, "close_ticket")
        [record] = await app.gateway.open_proposals("owner")
    assert (record.id, record.plan.patches[0].key) == (proposed.id, "1f2f027fe12e6aef")
