"""Needs systemd, so pytest runs it only by name: `pytest tests/admin/verify_unit.py`."""

import subprocess

import pytest

from tests.support.home import RunningHome


@pytest.mark.parametrize("folder", ["home", '100% "my" $HOME \\ 笔记'])
def test_systemd_accepts_the_unit(tmp_path, folder):
    with RunningHome(tmp_path / folder) as home:
        home.env |= {name: str(tmp_path) for name in ("HOME", "XDG_CONFIG_HOME", "XDG_RUNTIME_DIR")}
        unit = home.json("service", "install", "--no-start")["path"]
        done = subprocess.run(
            ["systemd-analyze", "--user", "verify", unit], env=home.env, capture_output=True, text=True
        )
    assert (done.returncode, done.stdout + done.stderr) == (0, "")
