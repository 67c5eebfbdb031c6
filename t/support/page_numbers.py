"""The numbers that a dashboard's page gets for each chart, at a fraction of the cost of drawing it.

The page builds every request itself. Only each chart's last is sent, and the answer goes to the
test and not to the page.
"""

import json
from datetime import datetime, timezone
from typing import Any
from urllib.parse import urlsplit

from . import Json
from .gallery import is_same, is_same_row
from .pages import PRESS, Pages
from .process import wait_for

TEMPORAL = 2  # in `coltypes`
REFUSED = "DATASOURCE_SECURITY_ACCESS_ERROR"

# A dropdown's values change no chart, unless the filter selects the first of them.
WATCH = """
window.parent = {}; // the embedded page demands a frame
window.asked = {};
window.answers = new Map();
window.send = fetch.bind(window);
window.fetch = (url, options) => {
    if (!/chart\\/data/.test(url))
        return send(url, options);
    const form = JSON.parse(options.body).form_data;
    if (form.defaultToFirstItem)
        return send(url, options);
    if (!form.native_filter_id)
        asked[form.slice_id] = {url, options: {...options, signal: null}};
    return new Promise(() => {});
};
window.findStore = () => {
    const within = node =>
        node && (node.memoizedProps?.store ?? within(node.child) ?? within(node.sibling));
    return within(document.getElementById('app')?._reactRootContainer?._internalRoot.current);
};
addEventListener('DOMContentLoaded', () => document.head.insertAdjacentHTML('beforeend',
    '<style>* {visibility: hidden !important; animation: none !important;'
    + ' transition: none !important}</style>'));"""

# Whether every chart has asked for the state that the page is in. If not, it shows the next tab.
HAS_ASKED = f"""new Promise(done => setTimeout(done, 100)).then(() => {{
    const charts = Object.values(findStore()?.getState().charts ?? {{}});
    if (charts.length && charts.every(chart => asked[chart.id] && !chart.triggerQuery))
        return new Promise(done => setTimeout(done, 0, true));
    const tabs = [...document.querySelectorAll('.dashboard-component-tabs [role=tab]')];
    window.turn = (window.turn ?? 0) + 1;
    ({PRESS})(tabs[turn % tabs.length]);
    return false;
}})"""

ANSWERS = """Promise.all(Object.entries(asked).map(async ([chart, {url, options}]) => {
    if (!answers.has(options.body))
        answers.set(options.body, await (await send(url, options)).json());
    return [chart, {...answers.get(options.body), queries: JSON.parse(options.body).queries}];
})).then(Object.fromEntries)"""

# What the button "Apply filters" does. A filter that `masks` lacks returns to its default.
APPLY = """masks => {
    const store = findStore();
    for (const {id, defaultDataMask} of Object.values(store.getState().nativeFilters.filters)) {
        const dataMask = {extraFormData: {}, filterState: {}, ...defaultDataMask, ...masks[id]};
        const now = store.getState().dataMask[id];
        if (JSON.stringify(dataMask.extraFormData) !== JSON.stringify(now.extraFormData))
            store.dispatch({type: 'UPDATE_DATA_MASK', filterId: id, dataMask});
    }
}"""

# What the embedding SDK does from the page around the frame.
HAND_OVER = """guestToken => {
    const {port1, port2} = new MessageChannel();
    postMessage({type: '__embedded_comms__', handshake: 'port transfer'}, '*', [port2]);
    port1.postMessage({switchboardAction: 'emit', method: 'guestToken', args: {guestToken}});
}"""


class PageNumbers(Pages):
    """Its methods return, by chart, Superset's answer and the `queries` that the page sent."""

    def __init__(self, url: str, user: str) -> None:
        super().__init__(url, user)
        self._user: str | None = user
        self._call("Network.disable")
        self._call("Page.addScriptToEvaluateOnNewDocument", source=WATCH)

    def _leave(self) -> None:
        self.visit(self._url + "/health")
        self._page.errors.clear()

    def _answers(self) -> dict[int, Json]:
        wait_for("every chart's request",
                 lambda: bool(self._page.errors or self._evaluate(HAS_ASKED)))
        assert not self._page.errors
        return {int(chart): answer for chart, answer in self._evaluate(ANSWERS).items()}

    def at_link(self, user: str, link: str) -> dict[int, Json]:
        self._leave()
        if user != self._user:
            self.forget_cookies()
            self._sign_in(user)
            self._user = user
        self.visit(self._url + urlsplit(link).path)
        return self._answers()

    def in_state(self, data_mask: Json) -> dict[int, Json]:
        """Changes the selections on the page that is open."""
        self._evaluate(f"({APPLY})({json.dumps(data_mask)})")
        return self._answers()

    def embed(self, embedding: str, guest_token: str) -> None:
        """Opens the page that a guest sees, for `in_state`."""
        self._leave()
        self.forget_cookies()
        self._user = None
        self.visit(f"{self._url}/embedded/{embedding}")
        self._evaluate(f"({HAND_OVER})({json.dumps(guest_token)})")
        wait_for("the embedded page", lambda: bool(self._evaluate(
            "new Promise(done => setTimeout(done, 100)).then(() => Object.keys(asked).length)")))


def as_on_page(value: Any, kind: int) -> Any:
    """The page gets a time as milliseconds since 1970."""
    if kind != TEMPORAL or not isinstance(value, str):
        return value
    time = datetime.fromisoformat(value)
    return time.replace(tzinfo=time.tzinfo or timezone.utc).timestamp() * 1000


def rows_difference(ours: Json, result: Json, query: Json) -> str | None:
    names = result["colnames"]
    theirs = [[row[name] for name in names] for row in result["data"]]
    if ours.get("truncated"):
        return "not all rows are given"
    if theirs and ours["columns"] != names:
        return f"columns {ours['columns']}, not {names}"
    rows = [list(map(as_on_page, row, result["coltypes"])) for row in ours["sample_data"]]
    if len(rows) != len(theirs):
        return f"{len(rows)} rows, not {len(theirs)}"
    order = [names.index(key) for key, _ in query.get("orderby") or [] if key in names]
    unmatched = list(theirs)
    for row, in_its_place in zip(rows, theirs):
        match = next((one for one in unmatched if is_same_row(row, one)), None)
        if match is None or not all(is_same(row[key], in_its_place[key]) for key in order):
            return f"{row}, where the page has {in_its_place}"
        unmatched.remove(match)
    return None


def chart_difference(chart: Json, answer: Json) -> str | None:
    if [one["error_type"] for one in answer.get("errors", [])] == [REFUSED]:
        return None if chart.get("error") and not chart.get("sample_data") else "not refused"
    if chart.get("error") or "result" not in answer:
        return f"error {chart.get('error')}; the page got {str(answer)[:300]}"
    tables = [chart, *chart.get("queries", [])]
    if len(tables) != len(answer["result"]):
        return f"{len(tables)} results, not {len(answer['result'])}"
    found = [rows_difference(ours, result, query)
             for ours, result, query in zip(tables, answer["result"], answer["queries"])]
    return "; ".join(filter(None, found)) or None


def differences(reply: Json, answers: dict[int, Json]) -> dict[int, str]:
    """By chart, how a reply of get_dashboard_data with all rows departs from the page."""
    charts = {chart["chart_id"]: chart for chart in reply["charts"]}
    return {number: "only one side has it" for number in charts.keys() ^ answers.keys()} | {
        number: found for number in charts.keys() & answers.keys()
        if (found := chart_difference(charts[number], answers[number]))}
