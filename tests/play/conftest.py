"""One server and one browser for each module of browser tests."""

import shutil
import socket
import threading

import pytest
import uvicorn

from blackhole_rl.play import create_app


class Server:
    port = 0

    def start(self):
        listener = socket.create_server(("127.0.0.1", self.port))
        self.port = listener.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}/"
        self.running = uvicorn.Server(uvicorn.Config(create_app(), log_config=None))
        self.thread = threading.Thread(target=self.running.run, args=([listener],), daemon=True)
        self.thread.start()

    def stop(self):
        self.running.should_exit = True
        self.thread.join()


@pytest.fixture(scope="module")
def server():
    server = Server()
    server.start()
    yield server
    server.stop()


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("the browser tests need chromium on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visit(browser, server):
    """Open a tab, on a record's link if one is given. Any script error or outside request fails the test."""
    from browsing import PATIENCE_MS, link, settle

    contexts, problems = [], []

    def note(message):
        refused = "Failed to load resource" in message.text and "/api/" in message.location["url"]
        if message.type == "error" and not refused:
            problems.append(message.text)

    def open_tab(record=None, **device):
        if not contexts:
            contexts.append(browser.new_context(**{"reduced_motion": "reduce"} | device))
            contexts[0].set_default_timeout(PATIENCE_MS)
        page = contexts[0].new_page()
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", note)
        page.on(
            "request",
            lambda sent: sent.url.startswith((server.url, "data:")) or problems.append(sent.url),
        )
        page.goto(server.url + (link(record) if record else ""))
        settle(page)
        return page

    yield open_tab
    contexts[0].close()
    assert not problems
