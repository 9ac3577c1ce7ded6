"""A job gets metrics by a callback, summarises them, and posts to a webhook that the model never sees.

It needs a model server on this machine.
"""

import base64
import json
import random
import secrets
import socket
import threading
import time
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import httpx
from standardwebhooks import Webhook

from examples.stage import example_client, mock_service

WEBHOOK = "/hook/7f3a9c1e5b"


def metrics() -> dict[str, Any]:
    """Return made-up hourly shop metrics for one day."""
    chance, hours = random.Random(7), []
    for hour in range(24):
        for channel in ("web", "app"):
            visits = chance.randint(40, 400)
            orders = visits // chance.randint(15, 40)
            figures = {"visits": visits, "orders": orders, "revenue": orders * 38.5, "errors": chance.randint(0, 3)}
            hours.append({"hour": f"{hour:02}:00", "channel": channel, **figures})
    return {"day": "2027-03-09", "currency": "EUR", "hours": hours}


def call_back(address: str, secret: str) -> None:
    """Post the metrics to a callback address, signed, as the metrics service does when it has them."""
    body, message_id, now = json.dumps(metrics()), f"msg_{secrets.token_hex(8)}", datetime.now(UTC)
    headers = {
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Webhook(secret).sign(message_id, now, body),
    }
    httpx.post(address, content=body, headers=headers, timeout=60, trust_env=False).raise_for_status()


def main(model: str = "") -> list[Any]:
    """Run the report job, and return the messages that the group chat received.

    `model` is a [model] section of the settings. Without one, a local model server is used.
    """
    posts, secret = [], f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"
    with socket.create_server(("127.0.0.1", 0)) as free:
        web = f'[web]\nlisten = "127.0.0.1:{free.getsockname()[1]}"\n'

    def service(method: str, path: str, body: Any) -> Any:
        if (method, path) == ("POST", WEBHOOK):
            posts.append(body)
            return {"ok": True}
        if (method, path) == ("POST", "/metrics"):
            threading.Timer(0.5, call_back, [body["notify"], secret]).start()
            return {"queued": True}
        return None

    with mock_service(service) as url:
        env = {"METRICS_URL": f"{url}/metrics", "METRICS_TOKEN": "m3trics-k3y", "CHAT_WEBHOOK": url + WEBHOOK}
        with example_client(Path(__file__).parent, env | {"METRICS_SIGNING_SECRET": secret}, web + model) as client:
            run = client.run_job("daily-report")
            while run.ended is None and not client.inbox().proposals:  # it waits for the callback, and then goes on
                time.sleep(0.2)
                run = client.run(run.id)
    print(f"The job ended as {run.status}: {run.output}")
    for post in posts:
        print(f"The group chat received: {post['content']['text']}")
    return posts


if __name__ == "__main__":
    main()
