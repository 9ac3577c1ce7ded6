import signal
import subprocess

import httpx

from tests.support.home import PATIENCE, REACH


def test_the_web_demo_needs_no_set_up_and_leaves_nothing(home, tmp_path):
    (scratch := tmp_path / "tmp").mkdir()
    command, environment = [REACH, "demo", "--web"], home.env | {"TMPDIR": str(scratch)}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as demo:
        try:
            link = httpx.URL(next(line.strip() for line in demo.stdout if line.startswith("http://127.0.0.1:")))
            with httpx.Client(follow_redirects=True, trust_env=False, timeout=PATIENCE) as browser:
                assert "Lunch with Jonas" in browser.post(link).text
                assert "Approve" in browser.get(link.join("/inbox")).text
                assert "helpdesk may use agenda" in browser.get(link.join("/permissions")).text
                assert "No model is set" in browser.get(link.join("/chat")).text
        finally:
            demo.send_signal(signal.SIGINT)
            demo.communicate(timeout=PATIENCE)
    assert (demo.returncode, list(scratch.iterdir()), home.pid) == (0, [], None)
