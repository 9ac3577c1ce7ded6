"""A real daemon with its network listener on a free loopback port, and clients for tokens and paired devices."""

import re
import socket
from contextlib import ExitStack

import httpx

from reach_daemon.sdk import Client


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Listener(ExitStack):
    """Put `settings` at the end of a home's settings. Leaving the `with` block closes the clients that it made."""

    def __init__(self, home):
        super().__init__()
        self.home, self.port = home, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.settings = f'\n[web]\nlisten = "127.0.0.1:{self.port}"\n'

    def http(self, token=None, **headers):
        """An HTTP client with this bearer token, or with none."""
        headers |= {"Authorization": f"Bearer {token}"} if token else {}
        options = {"timeout": 60, "trust_env": False, "verify": False}
        return self.enter_context(httpx.Client(base_url=self.url, headers=headers, **options))

    def agent(self, name, profile, **options):
        """Reach's own client, with a new token."""
        token = self.home.client.add_token(name, profile, **options).token
        return self.enter_context(Client(url=self.url, token=token))

    def device(self, name=None):
        """An HTTP client that is paired, and sends its CSRF token as a header. `cookies` has its session."""
        browser = self.http()
        page = browser.post(self.home.client.pair(name).url, follow_redirects=True)
        browser.headers["X-CSRF-Token"] = re.search(r'name="csrf" content="(\w+)"', page.text)[1]
        return browser
