from contextlib import ExitStack

import pytest

from support.chromium import App, Chromium, Desktop
from support.process import wait_for


@pytest.fixture(scope="session")
def app():
    with App() as running:
        yield running


def start(stack, mode, url, folder, *options):
    """A server that is ready to drive the page. `browser` is None if it launched its own."""
    if mode == "launched":
        desktop = stack.enter_context(Desktop(folder, "--launch", url, *options))
        desktop.browser = None
    else:
        browser = stack.enter_context(Chromium(url))
        env = {"DESKTOP_AUTOMATION_PORT": str(browser.port), "http_proxy": "127.0.0.1:1"}
        # A short --timeout must not run while the browser is still starting.
        with Desktop(folder, "--allow-evaluate", **env) as patient:
            wait_for("the page", lambda: patient.call(
                "evaluate_js", code="document.title + document.readyState"
            ).text == "Sample appcomplete")
        desktop = stack.enter_context(Desktop(folder, *options, **env))
        desktop.browser = browser
    assert "Title: Sample app" in desktop("get_window_info")
    return desktop


@pytest.fixture(scope="session", params=["launched", "attached"])
def mode(request):
    return request.param


@pytest.fixture(scope="session")
def lasting(mode, app, tmp_path_factory):
    with ExitStack() as stack:
        yield start(stack, mode, app.url, tmp_path_factory.mktemp("desktop"), "--allow-evaluate")


@pytest.fixture
def desktop(lasting, app):
    """The sample app, freshly loaded, in a browser that other tests use too."""
    lasting("navigate", url=app.url + "frame.html")
    lasting("get_console_logs", clear=True)
    lasting("navigate", url=app.url)
    return lasting


@pytest.fixture
def own_desktop(mode, app, tmp_path):
    """own_desktop(*options) has a browser to itself."""
    with ExitStack() as stack:
        yield lambda *options, url=app.url: start(stack, mode, url, tmp_path, *options)
