"""The [web] section, and how the running daemon follows it."""

import re
import shutil
import socket

import psutil
import pytest

from reach_daemon.config.loading import load_settings
from reach_daemon.errors import SettingsError, Unavailable
from reach_daemon.sdk import Client
from tests.support.listener import Listener
from tests.support.tls import Authority

PROFILES = """
[[profiles]]
name = "helper"
tools = ["list_todos"]

[[profiles]]
name = "office"
networks = ["10.0.0.0/8"]
"""


def ports(home):
    return [each.laddr.port for each in psutil.Process(home.pid).net_connections() if each.status == "LISTEN"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ('listen = "0.0.0.0:8750"', "needs TLS"),
        ('listen = "192.168.1.2:8750"\nurl = "https://reach.example"', "needs TLS"),
        ('listen = "0.0.0.0:8750"\nsecured_by = "private-network"', "set url"),
        ('listen = "10.0.0.2:8750"\nsecured_by = "proxy"', "starts with https"),
        ("listen = 8750", "an IP address of this machine and a port"),
        ('certificate = "a.pem"', "go together"),
        ('url = "https://example.org/reach"', "only the scheme"),
        ('proxies = ["*"]', "not an IP address"),
        ('lisen = "127.0.0.1:8750"', 'did you mean "listen"'),
    ],
)
def test_unsafe_or_mistyped_settings_are_refused(home, keys, message):
    home.configure(f"[web]\n{keys}")
    with pytest.raises(SettingsError, match=message):
        load_settings(home.paths.settings)


def test_the_listener_follows_the_settings_and_costs_nothing_while_off(home, capfd):
    home.env["PYTHONPROFILEIMPORTTIME"] = "1"
    assert home.client.status().web is None and ports(home) == []
    assert not re.search(
        r"\| +(reach_daemon\.(listener|web)|jinja2|limits|segno|standardwebhooks)\b", capfd.readouterr().err
    )
    with pytest.raises(Unavailable, match="The listener is off"):
        home.client.pair()

    with Listener(home) as first, Listener(home) as second:
        home.configure(PROFILES + first.settings)
        agent, desk = first.agent("bot", "helper"), first.http(home.client.add_token("desk", "office").token)
        assert agent.tools().tools and ports(home) == [first.port]
        assert desk.get("/v1/tools", headers={"X-Forwarded-For": "10.0.0.1"}).status_code == 403  # no proxy is named

        with socket.create_server(("127.0.0.1", second.port)):
            home.configure(PROFILES + second.settings)
            assert "Address already in use" in home.client.status().web.problem and ports(home) == []
            checks = home.json("doctor", status=1)["checks"]
            assert [check["status"] for check in checks if check["name"] == "web"] == ["fault"]
        home.configure(second.settings)
        assert home.client.status().web.listening and ports(home) == [second.port]

        with second.device().stream("GET", "/v1/events"):
            home.configure()
            assert home.client.status().web is None and ports(home) == []


def test_tls_with_a_renewed_certificate(home, authority, tmp_path):
    listener, pem = Listener(home), home.write("server.pem", "not a certificate")
    settings = PROFILES + listener.settings + 'certificate = "server.pem"\nkey = "server.pem"'
    home.configure(settings)
    assert "not a PEM certificate" in home.client.status().web.problem and ports(home) == []
    made = home.client.add_token("bot", "helper")
    for issuer in (authority, Authority(tmp_path)):
        shutil.copyfile(issuer.file.with_name("server.pem"), pem)
        home.configure(settings)
        assert home.client.status().web.problem is None
        with Client(url=made.url, token=made.token, ca_file=issuer.file) as agent:
            assert agent.tools().tools
    with Client(url=made.url, token=made.token) as agent, pytest.raises(Unavailable, match="CERTIFICATE_VERIFY"):
        agent.tools()
    with listener:
        cookie = listener.http().post(home.client.pair().url).headers["Set-Cookie"]
    assert cookie.startswith("__Host-") and "Secure" in cookie
