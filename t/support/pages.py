"""Opens pages of a live Superset in Chromium, and says what they drew and what went wrong."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from . import Json
from .browser import PASSWORD
from .chromium import Tab
from .process import wait_for

# After a frame: the page's alerts, and its charts' states as its Redux store has them.
# It pauses first, because looking at every frame keeps the browser busy.
LOOK = """new Promise(done => setTimeout(requestAnimationFrame, 100, done)).then(() => {
    const all = selector => [...document.querySelectorAll(selector)];
    const storeOf = node =>
        node && (node.memoizedProps?.store ?? storeOf(node.child) ?? storeOf(node.sibling));
    const root = document.getElementById('app')?._reactRootContainer?._internalRoot.current;
    const charts = Object.values(storeOf(root)?.getState().charts ?? {});
    const isEmpty = chart => chart.chartStatus === 'success'
        && chart.queriesResponse.every(result => result.data.length === 0);
    return {
        alerts: all('[role=alert], .missing-chart-container').map(box => box.innerText),
        busy: all('[role=status].loading').length > 0,
        drawn: charts.filter(chart => chart.chartStatus === 'rendered' || isEmpty(chart))
            .map(chart => chart.id),
        failed: charts.filter(chart => chart.chartStatus === 'failed')
            .map(chart => `chart ${chart.id}: ${chart.chartAlert}`),
        text: document.body?.innerText ?? '',
    };
})"""

# An animation would have frames drawn for as long as the page waits. Some widgets wait for its end.
HURRY = """addEventListener('DOMContentLoaded', () => document.head.insertAdjacentHTML('beforeend',
    '<style>*, ::before, ::after {animation-duration: 1ms !important;'
    + ' animation-iteration-count: 1 !important}</style>'))"""

# Keeps each chart's request from leaving the browser, so that nothing is queried or drawn.
HOLD = """
window.held = {};
window.send = fetch.bind(window);
window.fetch = (url, options) => {
    if (!/chart\\/data|explore_json/.test(url))
        return send(url, options);
    const body = typeof options.body === 'string' ? JSON.parse(options.body)
        : {form_data: JSON.parse(options.body.get('form_data'))};
    held[body.form_data.slice_id] = body;
    return new Promise(() => {});
};"""

FIND = """(selector, text) =>
    [...document.querySelectorAll(selector)].find(one => one.innerText.trim() === text)"""

# The nearest dropdown to a filter's title, and the options of the list that it has opened.
DROPDOWN = f"""name => {{
    let node = ({FIND})('h4', name);
    while (node && !node.querySelector('.ant-select-selector'))
        node = node.parentElement;
    return node?.querySelector('.ant-select-selector');
}}"""
OPTIONS = """box => [...document
    .getElementById(box.querySelector('input').getAttribute('aria-controls'))
    ?.closest('.ant-select-dropdown').querySelectorAll('.ant-select-item-option') ?? []]"""

PRESS = """node => node && ['mousedown', 'mouseup', 'click']
    .map(type => node.dispatchEvent(new MouseEvent(type, {bubbles: true, cancelable: true})))"""


@dataclass
class Page:
    errors: list[str] = field(default_factory=list)
    drawn: list[int] = field(default_factory=list)  # 0 is a chart that was never saved
    text: str = ""
    queries: dict[int, Json] = field(default_factory=dict)  # by chart, the last that it sent
    data_requests: dict[int, str] = field(default_factory=dict)  # and that request's ID
    pending: set[str] = field(default_factory=set)


class Pages(Tab):
    """One browser, signed in; use it in a `with` block."""

    def __init__(self, url: str, user: str) -> None:
        self._url, self._page = url, Page()
        super().__init__()
        self._call("Runtime.enable")
        self._call("Network.enable", maxPostDataSize=1 << 24)
        self._call("Page.addScriptToEvaluateOnNewDocument", source=HURRY)
        self._sign_in(user)

    def _sign_in(self, user: str) -> None:
        """Superset must not ask for a CSRF token."""
        form = json.dumps({"username": user, "password": PASSWORD})
        self._go("/health")
        status = self._evaluate(
            "fetch('/login/', {method: 'POST', redirect: 'manual',"
            f" body: new URLSearchParams({form})}})"
            ".then(() => fetch('/api/v1/me/')).then(reply => reply.status)")
        assert status == 200, f"cannot sign in as {user}: {status}"

    def _note(self, event: str, detail: Json) -> None:
        super()._note(event, detail)
        page, request = self._page, detail.get("requestId", "")
        if event == "Runtime.exceptionThrown":
            thrown = detail["exceptionDetails"]
            page.errors.append(thrown.get("exception", {}).get("description", thrown["text"]))
        elif event == "Network.requestWillBeSent" and "/api/v1/" in detail["request"]["url"]:
            page.pending.add(request)
            if "/chart/data" in detail["request"]["url"]:
                body = json.loads(detail["request"]["postData"])
                if "native_filter_id" not in body["form_data"]:
                    chart = body["form_data"].get("slice_id", 0)
                    page.queries[chart], page.data_requests[chart] = body["queries"][0], request
        elif event == "Network.responseReceived" and request in page.pending:
            if (status := detail["response"]["status"]) >= 400:
                page.errors.append(f"{status} from {detail['response']['url']}")
        elif event in ("Network.loadingFinished", "Network.loadingFailed"):
            page.pending.discard(request)

    def _go(self, path: str) -> None:
        self._navigate(self._url + path)

    def open(self, link: str, charts: int) -> Page:
        """The page once it has drawn that many charts and waits for nothing, or at an error."""
        self._go("/health")
        self._evaluate("0")
        path = urlsplit(link)._replace(scheme="", netloc="").geturl()
        return self.after(lambda: self._go(path), charts)

    def after(self, act: Callable[[], object], charts: int, queries: int = 0) -> Page:
        """As `open`, for an action on the page that makes that many charts send a query."""
        def has_settled() -> bool:
            seen = self._evaluate(LOOK)
            page.errors += seen["alerts"] + seen["failed"]
            page.drawn, page.text = sorted(seen["drawn"]), seen["text"]
            return bool(page.errors) or (
                len(page.drawn) >= charts and len(page.queries) >= queries
                and not seen["busy"] and not page.pending)

        page = self._page = Page()
        act()
        try:
            wait_for("the page", lambda: has_settled() and (page.errors or has_settled()))
        except TimeoutError:
            page.errors.append(f"it never settled: {page.text}")
        self._page = Page()
        return page

    def _point_at(self, element: str) -> None:
        """Clicks with the mouse, once the script finds something."""
        wait_for(element, lambda: bool(self._evaluate(f"({PRESS})({element})")))

    def show_tab(self, name: str) -> None:
        self._point_at(f"({FIND})('[role=tab]', {json.dumps(name)})")

    def choose(self, name: str, value: str) -> list[str]:
        """Picks a value in the filter of that name, and returns all that it offered."""
        box = f"({DROPDOWN})({json.dumps(name)})"
        wait_for("the filters", lambda: not self._evaluate(LOOK)["busy"])
        self._point_at(box)
        options = f"({OPTIONS})({box})"
        offered: list[str] = wait_for(f"the values of {name}", lambda: list(self._evaluate(
            f"{options}.map(one => one.innerText)") or []))
        self._point_at(f"{options}.find(one => one.innerText === {json.dumps(value)})")
        self._evaluate("document.activeElement.blur()")
        return [text for text in offered if not text.startswith("Select All")]

    def retitle(self, title: str) -> None:
        """Edits the dashboard as a person would, and saves it."""
        self.click("EDIT DASHBOARD")
        field = "document.querySelector('input[aria-label=\"Dashboard title\"]')"
        self._point_at(field)
        self._evaluate(f"{field}.select()")
        self._call("Input.insertText", text=title)
        self._evaluate(f"{field}.blur()")
        self._point_at("document.querySelector('button[aria-label=Save]:enabled')")
        wait_for("the save", lambda: "saved successfully" in self.text)

    def save_dataset_unchanged(self) -> None:
        """From a chart's page, opens the editor of its dataset and saves that."""
        self._point_at("document.querySelector('.datasource-modal-trigger')")
        self._point_at(f"({FIND})('[role=menuitem]', 'Edit dataset')")
        self._point_at(f"({FIND})('[role=dialog] button:enabled', 'SAVE')")
        self._point_at(f"({FIND})('.ant-modal-confirm button', 'OK')")
        wait_for("the save", lambda: "The dataset has been saved" in self.text)

    def results(self, page: Page, chart: int) -> list[Json]:
        """What Superset answered for each query of a chart on the page that is open."""
        reply = self._call("Network.getResponseBody", requestId=page.data_requests[chart])
        return list(json.loads(reply["body"])["result"])

    def requests(self, link: str, charts: int) -> dict[int, Json]:
        """By chart, the `form_data` that it would send, and its `queries` unless it is legacy."""
        script = self._call("Page.addScriptToEvaluateOnNewDocument", source=HOLD)
        self.visit(self._url + link)
        self._call("Page.removeScriptToEvaluateOnNewDocument", **script)
        wait_for("every chart's request", lambda: charts == int(self._evaluate(
            "new Promise(done => setTimeout(done, 200)).then(() => Object.keys(held).length)")))
        held = self._evaluate("held")
        self.visit(self._url + "/health")
        return {int(chart): body for chart, body in held.items()}

    def legacy_rows(self, form_data: Json) -> Json:
        form = json.dumps({"form_data": json.dumps(form_data)})
        return dict(self._evaluate(
            "fetch('/superset/explore_json/?results=true',"
            f" {{method: 'POST', body: new URLSearchParams({form})}}).then(reply => reply.json())"))
