"""The page in Debian's Firefox.

Playwright cannot drive that build, so these tests speak its own protocol, Marionette.
"""

import json
import shutil
import socket
import string
import subprocess
import time

import pytest

from blackhole_rl.agents import solve_solitaire
from blackhole_rl.envs import make_game
from blackhole_rl.envs.record import Record, link_fragment

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("firefox-esr"), reason="needs firefox-esr on PATH"),
]

PREFERENCES = {
    "marionette.port": 0,  # any that is free
    "network.dns.disabled": True,  # so that the browser calls nobody
    "ui.prefersReducedMotion": 1,
}
PATIENCE_MS = 120_000
ENTER_KEY = "\ue007"  # as WebDriver spells it
DEAL = 2  # it can be won


class Firefox:
    """A Marionette client. Each message is its length in digits, a colon, and so much JSON."""

    def __init__(self, connection):
        self._stream = connection.makefile("rwb")
        self._receive()  # the browser's greeting
        self._command("NewSession", timeouts={"implicit": PATIENCE_MS})

    def open(self, url):
        self._command("Navigate", url=url)

    def wait_for(self, path):
        """The id of the first element that matches an XPath, once the page is at rest."""
        path_at_rest = f"//main[@aria-busy='false']{path}"
        found = self._command("FindElement", using="xpath", value=path_at_rest)
        (element_id,) = found["value"].values()
        return element_id

    def click(self, path):
        self._command("ElementClick", id=self.wait_for(path))

    def press_enter(self, path):
        self._command("ElementSendKeys", id=self.wait_for(path), text=ENTER_KEY)

    def _command(self, name, **parameters):
        message_type = 0  # a command
        message_id = 0  # there is only one at a time
        self._send([message_type, message_id, f"WebDriver:{name}", parameters])
        _, _, error, result = self._receive()
        assert error is None, error["message"]
        return result

    def _send(self, message):
        data = json.dumps(message).encode()
        self._stream.write(b"%d:%b" % (len(data), data))
        self._stream.flush()

    def _receive(self):
        length = b""
        byte = self._stream.read(1)
        while byte.isdigit():
            length += byte
            byte = self._stream.read(1)
        return json.loads(self._stream.read(int(length)))


def open_spot(move):
    """The XPath of a circle or a fan, if it can be played."""
    name = string.ascii_lowercase[move]
    return f"//button[@data-name='{name}' and @aria-disabled='false']"


def wait_for_port(process, profile):
    """The port on which Firefox listens, which it writes in its profile once it has started."""
    port_file = profile / "MarionetteActivePort"
    while not port_file.exists() or not port_file.read_text():
        assert process.poll() is None, "Firefox has stopped"
        time.sleep(0.1)
    return int(port_file.read_text())


@pytest.fixture
def firefox(tmp_path):
    lines = [f'user_pref("{name}", {json.dumps(value)});\n' for name, value in PREFERENCES.items()]
    (tmp_path / "user.js").write_text("".join(lines))

    command = ["firefox-esr", "--headless", "--marionette", "--profile", tmp_path]
    with subprocess.Popen(command) as process:
        try:
            port = wait_for_port(process, profile=tmp_path)
            with socket.create_connection(("127.0.0.1", port)) as connection:
                yield Firefox(connection)
        finally:
            process.terminate()


def test_a_game_of_each_kind(firefox, server):
    pencil = Record(make_game("pencil", rows=5))
    firefox.open(server.url + link_fragment(pencil))
    for circle in range(14):
        firefox.click(open_spot(circle))
    # The hole is o, between the second player's 5 in j and 7 in n.
    firefox.wait_for("//*[@id='status' and .='Blue wins! 0 is less than 12']")
    firefox.click("//button[@id='review']")
    firefox.wait_for("//*[@id='strip']//i[15][@class='win here']")

    solitaire = Record(make_game("solitaire"), start=DEAL)
    firefox.open(server.url + link_fragment(solitaire))
    firefox.wait_for("//*[@id='caption' and .='0 played, 51 left']")
    for fan in solve_solitaire(DEAL).moves:
        firefox.press_enter(open_spot(fan))  # two quick clicks on one fan would count as one
    firefox.wait_for("//*[@id='status' and starts-with(., 'You win!')]")
