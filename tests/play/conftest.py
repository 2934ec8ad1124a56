"""A server and a browser, shared by the tests of a module, and tabs that watch for errors."""

import shutil
import socket
import threading

import pytest
import uvicorn

from blackhole_rl.play import create_app


class Server:
    """The app, served from a thread. Once stopped, it can be started again on the same port."""

    def __init__(self):
        self.port = 0  # any that is free

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}/"

    def start(self):
        listener = socket.create_server(("127.0.0.1", self.port))
        self.port = listener.getsockname()[1]
        self._uvicorn = uvicorn.Server(uvicorn.Config(create_app(), log_config=None))
        self._thread = threading.Thread(
            target=self._uvicorn.run, kwargs={"sockets": [listener]}, daemon=True
        )
        self._thread.start()

    def stop(self):
        self._uvicorn.should_exit = True
        self._thread.join()


@pytest.fixture(scope="module")
def server():
    server = Server()
    server.start()
    yield server
    server.stop()


# Not for the whole session: while Playwright runs, no other test could call `asyncio.run`.
@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if not chromium:
        pytest.skip("the browser tests need chromium on PATH")
    playwright = pytest.importorskip("playwright.sync_api")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser, server):
    """A function that opens the page in a new tab, on a record's link if one is given.

    A test's tabs share one store, which starts empty. The first call may describe the device, in
    the keywords of Playwright's `new_context`. Any script error or outside request fails the test.
    """
    # Imported here, since it skips whatever imports it if Playwright is missing.
    from browsing import PATIENCE_MS, link, settle

    context = None
    problems = []

    def check_message(message):
        # The browser logs an error for each request that the server refuses, as it should some.
        is_refusal = (
            "Failed to load resource" in message.text and "/api/" in message.location["url"]
        )
        if message.type == "error" and not is_refusal:
            problems.append(message.text)

    def check_request(request):
        if not request.url.startswith((server.url, "data:")):
            problems.append(request.url)

    def open_tab(record=None, *, reduced_motion="reduce", **device):
        nonlocal context
        if context is None:
            context = browser.new_context(reduced_motion=reduced_motion, **device)
            context.set_default_timeout(PATIENCE_MS)

        page = context.new_page()
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", check_message)
        page.on("request", check_request)

        address = server.url
        if record:
            address += link(record)
        page.goto(address)
        settle(page)
        return page

    yield open_tab
    if context is not None:
        context.close()
    assert not problems
