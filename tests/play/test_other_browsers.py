"""The page in Debian's Firefox, and in its WebKitGTK, which is the engine of Safari and iPhones.

Playwright cannot drive those builds, so these tests send WebDriver's commands themselves.
"""

import json
import os
import shutil
import signal
import socket
import string
import subprocess
import time
from contextlib import contextmanager, suppress
from http.client import HTTPConnection

import pytest

from blackhole_rl.agents import solve_solitaire
from blackhole_rl.envs import make_game
from blackhole_rl.envs.record import Record, link_fragment

pytestmark = pytest.mark.slow

FIREFOX_PREFERENCES = {
    "marionette.port": 0,  # any that is free
    "network.dns.disabled": True,  # so that the browser calls nobody
    "ui.prefersReducedMotion": 1,
}
PATIENCE_MS = 120_000
ENTER_KEY = "\ue007"  # as WebDriver spells it
DEAL = 2  # it can be won


class Browser:
    """What the test does in a browser. A subclass sends the commands."""

    def wait_for(self, path):
        """The id of the first element that matches an XPath, once the page is at rest."""
        found = self._find(f"//main[@aria-busy='false']{path}")
        (element_id,) = found.values()
        return element_id

    def click(self, path):
        self._click(self.wait_for(path))

    def press_enter(self, path):
        self._type(self.wait_for(path), ENTER_KEY)


class WebKit(Browser):
    """A client of WebKitWebDriver, which takes JSON over HTTP."""

    def __init__(self, port):
        self._port = port
        self._session = ""
        capabilities = {"alwaysMatch": {"timeouts": {"implicit": PATIENCE_MS}}}
        self._session = "/" + self._command("", capabilities=capabilities)["sessionId"]

    def open(self, url):
        self._command("/url", url=url)

    def _find(self, path):
        return self._command("/element", using="xpath", value=path)

    def _click(self, element_id):
        self._command(f"/element/{element_id}/click")

    def _type(self, element_id, text):
        self._command(f"/element/{element_id}/value", text=text)

    def _command(self, path, **parameters):
        connection = HTTPConnection("127.0.0.1", self._port)
        connection.request("POST", f"/session{self._session}{path}", json.dumps(parameters))
        response = connection.getresponse()
        reply = json.load(response)
        connection.close()
        assert response.status == 200, (reply, parameters)
        return reply["value"]


class Firefox(Browser):
    """A Marionette client. Each message is its length in digits, a colon, and so much JSON."""

    def __init__(self, connection):
        self._stream = connection.makefile("rwb")
        self._receive()  # the browser's greeting
        self._command("NewSession", timeouts={"implicit": PATIENCE_MS})

    def open(self, url):
        self._command("Navigate", url=url)

    def _find(self, path):
        return self._command("FindElement", using="xpath", value=path)["value"]

    def _click(self, element_id):
        self._command("ElementClick", id=element_id)

    def _type(self, element_id, text):
        self._command("ElementSendKeys", id=element_id, text=text)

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


def require(*programs):
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"needs {program} on PATH")


@contextmanager
def firefox(tmp_path):
    require("firefox-esr")
    lines = [
        f'user_pref("{name}", {json.dumps(value)});\n'
        for name, value in FIREFOX_PREFERENCES.items()
    ]
    (tmp_path / "user.js").write_text("".join(lines))

    command = ["firefox-esr", "--headless", "--marionette", "--profile", tmp_path]
    with subprocess.Popen(command) as process:
        try:
            port = wait_for_port(process, profile=tmp_path)
            with socket.create_connection(("127.0.0.1", port)) as connection:
                yield Firefox(connection)
        finally:
            process.terminate()


def is_listening(port):
    with suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False


@contextmanager
def webkit(tmp_path):
    require("WebKitWebDriver", "xvfb-run")  # it cannot run without a screen
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]

    command = ["xvfb-run", "--auto-servernum", "WebKitWebDriver", f"--port={port}"]
    environment = os.environ | {"HOME": str(tmp_path), "TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, env=environment, start_new_session=True) as process:
        try:
            while not is_listening(port):
                assert process.poll() is None, "WebKitWebDriver has stopped"
                time.sleep(0.1)
            yield WebKit(port)
        finally:
            os.killpg(process.pid, signal.SIGTERM)  # with its screen and its browser


@pytest.fixture(params=[firefox, webkit])
def other_browser(request, tmp_path):
    with request.param(tmp_path) as browser:
        yield browser


def test_a_game_of_each_kind(other_browser, server):
    browser = other_browser
    pencil = Record(make_game("pencil", rows=5))
    browser.open(server.url + link_fragment(pencil))
    for circle in range(14):
        browser.click(open_spot(circle))
    # The hole is o, between the second player's 5 in j and 7 in n.
    browser.wait_for("//*[@id='status' and .='Blue wins! 0 is less than 12']")

    browser.open(server.url)  # it has been kept
    browser.click("//button[@id='review' and not(@hidden)]")
    browser.wait_for("//*[@id='strip']//i[15][@class='win here']")
    browser.click("//button[@id='hint']")
    browser.click("//button[@id='why' and not(@hidden)]")
    browser.click("//button[@class='line good']")
    browser.wait_for("//*[@id='advice']//p[starts-with(., 'Next: circle')]")

    solitaire = Record(make_game("solitaire"), start=DEAL)
    browser.open(server.url + link_fragment(solitaire))
    browser.wait_for("//*[@id='caption' and .='0 played, 51 left']")
    for fan in solve_solitaire(DEAL).moves:
        browser.press_enter(open_spot(fan))  # two quick clicks on one fan would count as one
    browser.wait_for("//*[@id='status' and starts-with(., 'You win!')]")
