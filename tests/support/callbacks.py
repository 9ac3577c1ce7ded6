"""A mock service that starts work and calls back, signing with the Standard Webhooks library."""

import base64
import json
import uuid
from datetime import UTC, datetime

import httpx
from standardwebhooks import Webhook

from tests.support.service import Reply, Service

SECRET = "whsec_" + base64.b64encode(b"a key for the tests, of 32 bytes").decode()
TOOL = """
[[http]]
name = "{name}"
description = "Has the service do a long piece of work."
level = "{level}"
method = "POST"
url = "{url}/work"
trusted = true
parameters = {{ item = "What to work on." }}
body = {{ notify = "{{callback_url}}" }}
{keys}
[http.callback]
secret = "env:HOOK_SECRET"
done = {{ state = "finished" }}
failed = {{ state = ["failed", "cancelled"] }}
{callback}
"""
POLLED = 'status_path = "/{reply.id}"\npoll = 0.2'


def signed(body, secret=SECRET, message_id=None, at=None):
    """The content and the headers of a message."""
    content, at = body if isinstance(body, bytes) else json.dumps(body).encode(), at or datetime.now(UTC)
    headers = {"webhook-id": message_id or f"msg_{uuid.uuid4().hex}", "webhook-timestamp": str(int(at.timestamp()))}
    headers["webhook-signature"] = Webhook(secret).sign(headers["webhook-id"], at, content)
    return {"content": content, "headers": headers}


class Worker(Service):
    """`addresses` has each item's callback address, and `states` what its status address says, if not "running"."""

    def __init__(self):
        super().__init__()
        self.addresses, self.states, self.started = {}, {}, []
        self.on_start = lambda item: None
        """Runs before the request is answered. What it returns, if anything, is the answer."""
        self.answer = self._answer
        self.http = httpx.Client(timeout=60, trust_env=False, verify=False)

    def __exit__(self, *details):
        self.http.close()
        super().__exit__(*details)

    def tool(self, name, level="read", callback="", keys=""):
        return TOOL.format(name=name, level=level, url=self.url, callback=callback, keys=keys)

    def call_back(self, item, state="finished", **signing):
        return self.http.post(self.addresses[item], **signed({"state": state, "item": item}, **signing))

    def _answer(self, request):
        if request.method == "GET":
            item = request.path.rpartition("/")[2]
            return {"state": self.states.get(item, "running"), "item": item}
        asked = json.loads(request.body)
        self.addresses[asked["item"]] = asked["notify"]
        self.started.append(asked["item"])
        return self.on_start(asked["item"]) or Reply({"id": asked["item"], "state": "queued"}, 202)
