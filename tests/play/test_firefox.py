"""The page in Debian's Firefox. Playwright cannot drive that build, so this speaks its Marionette protocol."""

import json
import shutil
import socket
import subprocess
import time
from itertools import takewhile

import pytest

from blackhole_rl.agents import solve_solitaire
from blackhole_rl.envs import make_game
from blackhole_rl.envs.record import Record, link_fragment

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("firefox-esr"), reason="needs firefox-esr on PATH"),
]

PREFERENCES = {"marionette.port": 0, "network.dns.disabled": True, "ui.prefersReducedMotion": 1}
PATIENCE_MS = 120_000


class Firefox:
    def __init__(self, connection):
        self.stream = connection.makefile("rwb")
        self.receive()
        self.command("NewSession", timeouts={"implicit": PATIENCE_MS})

    def receive(self):
        length = b"".join(takewhile(bytes.isdigit, iter(lambda: self.stream.read(1), b"")))
        return json.loads(self.stream.read(int(length)))

    def command(self, name, **parameters):
        message = json.dumps([0, 0, f"WebDriver:{name}", parameters]).encode()
        self.stream.write(b"%d:%b" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self.receive()
        assert error is None, error["message"]
        return result

    def wait_for(self, path):
        """The id of the first element that matches an XPath, once the page is at rest."""
        found = self.command(
            "FindElement", using="xpath", value=f"//main[@aria-busy='false']{path}"
        )
        return next(iter(found["value"].values()))

    def click(self, path):
        self.command("ElementClick", id=self.wait_for(path))

    def enter(self, path):
        self.command("ElementSendKeys", id=self.wait_for(path), text="\ue007")


def spot(move):
    return f"//button[@data-name='{chr(97 + move)}' and @aria-disabled='false']"


@pytest.fixture
def firefox(tmp_path):
    lines = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in PREFERENCES.items())
    (tmp_path / "user.js").write_text("".join(lines))
    command, port = (
        ["firefox-esr", "--headless", "--marionette", "--profile", tmp_path],
        tmp_path / "MarionetteActivePort",
    )
    with subprocess.Popen(command) as process:
        try:
            while not (port.exists() and port.read_text()):
                assert process.poll() is None
                time.sleep(0.1)
            with socket.create_connection(("127.0.0.1", int(port.read_text()))) as connection:
                yield Firefox(connection)
        finally:
            process.terminate()


def test_a_game_of_each_kind(firefox, server):
    firefox.command("Navigate", url=server.url + link_fragment(Record(make_game("pencil", rows=5))))
    for circle in range(14):
        firefox.click(spot(circle))
    # The hole is o, between the second player's 5 in j and 7 in n.
    firefox.wait_for("//*[@id='status' and .='Blue wins! 0 is less than 12']")
    firefox.click("//button[@id='review']")
    firefox.wait_for("//*[@id='strip']//i[15][@class='win here']")

    firefox.command(
        "Navigate", url=server.url + link_fragment(Record(make_game("solitaire"), (), 2))
    )
    firefox.wait_for("//*[@id='caption' and .='0 played, 51 left']")
    for fan in solve_solitaire(2).moves:
        firefox.enter(spot(fan))  # two quick clicks on one fan would count as one
    firefox.wait_for("//*[@id='status' and starts-with(., 'You win!')]")
