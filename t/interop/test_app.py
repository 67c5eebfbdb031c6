"""The app in Chromium, under the official AppBridge, the default CSP and a real facetd."""

import json
import re
import uuid

import pytest

from support.app_host import AppHost
from support.app_tab import find
from support.app_user import AppUser, build_host, card, field
from support.boards import grant_what_check_asks, tree
from support.charts import PIE
from support.client import selecting
from support.facetd import Daemon
from support.fixture_builder import definition
from support.page_numbers import PageNumbers
from support.recordings import DROPDOWNS, recorded

SALES = {"identifier": "sales"}
TOTAL, REGIONS, COUNTRIES = 1, 2, 5  # its charts
EMMAS_ORDERS = ("region IN ('Europe, Middle East', 'Africa', 'Asia Pacific')"
                " AND channel IN ('web', 'marketplace') AND category <> 'Internal'")

PING = "bridge.request({method: 'ping'})"

MARKUP = "<img src=x onerror=\"throw 1\"><b>&amp;</b></script>"
MADE_BY_MARKUP = "main img, main script, main b"

# How the page writes what could not otherwise be seen.
VISIBLE = {None: "(no value)", "": "(empty text)", " refund": "·refund", "refund ": "refund·",
           "\trefund\t": "⇥refund⇥", "refund\n": "refund↵", "late\tdelivery": "late⇥delivery",
           "bell\a": "bell‹U+0007›", "de   ": "de···", "en   ": "en···", "ja   ": "ja···"}
LONGEST_OPTION = 300


@pytest.fixture(scope="module")
def host_files(tmp_path_factory):
    return build_host(tmp_path_factory.mktemp("host"))


@pytest.fixture(scope="module")
def host(builder_daemon, host_files):
    with AppHost(builder_daemon.url, host_files) as running:
        yield running


@pytest.fixture(scope="module")
def app_browser():
    with AppUser() as running:
        yield running


@pytest.fixture
def app(app_browser):
    """No test may make the page throw, break the protocol, or try what the CSP forbids."""
    app_browser.resize(1100, 1400)
    yield app_browser
    assert app_browser.seen("errors") == [] and app_browser.problems == []


def total_under(daemon, **selections):
    reply = daemon.client("alice").call("get_dashboard_data", request=SALES | {
        "filter_state": selecting(selections), "apply": False}).value
    [[[total]]] = [one["sample_data"] for one in reply["charts"] if one["chart_id"] == TOTAL]
    return pytest.approx(total)


def test_a_region_narrows_the_countries_and_the_link_shows_the_same_numbers(
        app, site, superset, neighbour, host_files):
    def links():
        return site.sql("SELECT count(*) FROM key_value WHERE resource = 'dashboard_permalink'")

    with AppHost(neighbour.url, host_files) as host:
        app.show(host, "emma", "get_dashboard_data", SALES)
        everywhere, links_before = app.figure(TOTAL), links()
        all_countries = app.open_filter("country")
        app.keys("Escape")
        app.pick("region", "Asia Pacific")
        app.rest()
        countries = app.open_filter("country")
        app.keys("Escape")
        assert links() == links_before
        app.point_at(find("button", "Open in Superset"))
        app.await_seen("links.length")
    [link] = app.seen("links")
    assert "Japan" in countries and set(countries) < set(all_countries)
    assert 0 < app.figure(TOTAL) < everywhere
    app.await_told("Asia Pacific")
    assert link.startswith(f"{superset.url}/superset/dashboard/p/")

    with PageNumbers(superset.url, "emma") as pages:
        answers = pages.at_link("emma", link)
    theirs = {chart: [list(row.values()) for row in answers[chart]["result"][0]["data"]]
              for chart in (TOTAL, REGIONS, COUNTRIES)}
    assert [[pytest.approx(app.figure(TOTAL))]] == theirs[TOTAL]
    assert app.texts(f"{card(REGIONS)} .chart-name") == [name for name, _ in theirs[REGIONS]]
    assert [[region, country, *(pytest.approx(float(cell)) for cell in numbers)]
            for region, country, *numbers in app.cells(COUNTRIES)] == theirs[COUNTRIES]
    assert sorted(row[1] for row in theirs[COUNTRIES]) == sorted(countries)


def test_no_hidden_value_reaches_emmas_page(app, host, cluster):
    """Her rules are spelled out here, so that facetd is not the judge of what they hide."""
    columns = ["region", "country", "city", "channel", "category", "product"]
    hidden = {value for name in columns for value, in cluster.warehouse.sql(
        f"SELECT {name}::text FROM orders WHERE {name}::text <> ''")} - {
            value for name in columns for value, in cluster.warehouse.sql(
                f"SELECT {name}::text FROM orders WHERE {EMMAS_ORDERS}")}
    assert {"Head Office", "United States", "store", "Internal"} < hidden

    def reaching(user):
        app.show(host, user, "get_dashboard_data", SALES)
        for name in columns:
            app.open_filter(name)
            if name == "country":
                app.type("united")
                app.options()
            app.keys("Escape")
        received = json.dumps(app.seen("calls"), ensure_ascii=False)
        return {value for value in hidden if f'"{value}"' in received}

    assert reaching("emma") == set()
    assert reaching("admin") == hidden


def test_each_value_of_the_support_dashboard_is_text(app, host, builder_daemon):
    names = [case["filter_id"].removeprefix("NATIVE_FILTER-") for case in DROPDOWNS
             if (case["dashboard"], case["user"], case["dataMask"]) == (2, "alice", None)]
    client = builder_daemon.client("alice")
    assert len(names) == 20
    app.show(host, "alice", "get_dashboard_data", {"identifier": "support"}, is_stateless=True)
    app.point_at(find(".filter-more"))
    for name in names:
        options, pages = app.open_filter(name), [client.values("support", name).value]
        while cursor := pages[-1]["next_cursor"]:
            pages.append(client.values("support", name, cursor=cursor).value)
            app.point_at(find("button", "Show more"))
            options = app.options()
        assert options == [written(value) for page in pages for value in page["values"]]
        is_whole = len(options) == recorded(f"support/{name}")["total"]
        assert is_whole != ("left out" in app.texts("[role=dialog]")[0]), name
        assert app.texts(MADE_BY_MARKUP) == []
        app.keys("Escape")


def written(value):
    if value is None or isinstance(value, str) and len(value) <= LONGEST_OPTION:
        return VISIBLE.get(value, value)
    if isinstance(value, str):
        return f"{value[:LONGEST_OPTION]}… ({len(value) - LONGEST_OPTION} more characters)"
    return json.dumps(value).replace("e-0", "e-")


def test_labels_with_markup_are_text(app, host, builder):
    dataset = builder.dataset({"v": "TEXT"}, metrics={MARKUP: "COUNT(*)"},
                              sql=f"SELECT '{MARKUP}' AS v")
    board = builder.dashboard(
        definition("v", dataset, description=MARKUP) | {"name": MARKUP})
    forms = [{"viz_type": "table", "groupby": ["v"], "metrics": [MARKUP]},
             {"viz_type": "pie", "groupby": ["v"], "metric": MARKUP},
             {"viz_type": "echarts_timeseries_bar", "x_axis": "v", "metrics": [MARKUP]},
             {"viz_type": "big_number_total", "metric": MARKUP, "subheader": MARKUP}]
    charts = add_charts(builder, board, dataset, forms, MARKUP)
    position = tree(("ROOT_ID", "TABS-1"), ("TABS-1", "TAB-a"), ("TAB-a", "ROW-a"),
                    ("ROW-a", *(f"CHART-{chart}" for chart in charts)))
    position["TAB-a"]["meta"] = {"text": MARKUP}
    builder.sql("UPDATE dashboards SET dashboard_title = %s, position_json = %s WHERE id = %s",
                MARKUP, json.dumps(position), board)

    app.show(host, "alice", "get_dashboard_data", {"identifier": board})
    app.pick("v", MARKUP)
    app.rest()
    app.open_filter("v")
    counts = {"h1": 1, "h2": 4, "[role=tab]": 1, ".filter-name": 1, ".filter-summary": 1,
              "[role=option]": 1, "[role=dialog] > p": 1, "th": 1, "td": 1, ".chart-name": 2,
              ".chart-big .muted": 1}
    assert {place: app.texts(place).count(MARKUP) for place in counts} == counts
    assert app.texts(MADE_BY_MARKUP) == []


def test_a_filter_of_100000_values_is_read_a_page_at_a_time(app, host, builder):
    board = builder.dashboard(definition("v", builder.dataset({"v": "TEXT"}, sql=(
        "SELECT 'item ' || lpad(n::text, 6, '0') AS v FROM generate_series(1, 100000) AS n"))))
    app.show(host, "alice", "get_dashboard_data", {"identifier": board})
    first = app.open_filter("v")
    app.point_at(find("button", "Show more"))
    more = app.options()
    assert len(first) <= 200 and more == [f"item {n + 1:06}" for n in range(2 * len(first))]

    app.point_at(find("[role=combobox]"))
    for digit in "099999":
        app.type(digit)
    assert app.options() == ["item 099999"]
    app.keys("Enter")
    app.rest()
    assert app.texts(".filter-summary") == ["item 099999"]
    assert app.in_host("JSON.stringify(seen.calls).length") < 100_000


def test_late_numbers_do_not_replace_newer_ones(app, host, builder_daemon):
    app.show(host, "alice", "get_dashboard_data", SALES)
    app.in_host("seen.holds = 'get_dashboard_data'")
    app.pick("region", "Africa")
    app.await_seen("held.length")
    assert app.in_app("document.querySelector('main').ariaBusy") == "true"
    app.in_host("seen.holds = null")
    app.pick("region", "Europe")
    app.rest()
    release(app)
    assert app.figure(TOTAL) == total_under(builder_daemon, region=["Africa", "Europe"])
    app.await_told("Europe")


def test_a_link_waits_for_a_selection_that_is_being_checked(app, host, builder_daemon):
    app.show(host, "alice", "get_dashboard_data",
             SALES | {"filter_state": selecting({"country": ["Japan"]})})
    app.open_filter("region")
    app.in_host("seen.holds = 'list_filter_values'")
    app.point_at(find("[role=option]", "Africa"))
    app.await_seen("held.length")
    app.point_at(find("button", "Open in Superset"))
    app.in_host("seen.holds = null")
    release(app)
    app.await_seen("links.length")
    [link] = app.seen("links")
    reply = builder_daemon.client("alice").call("get_dashboard_data", request=SALES | {
        "permalink_key": link.split("/")[-2], "apply": False, "max_charts": 1}).value
    assert reply["applied_filters"] == [{"filter": "Region", "value": ["Africa"]}]


def test_a_late_list_does_not_replace_a_newer_one(app, host):
    app.show(host, "alice", "get_dashboard_data", SALES)
    app.open_filter("country")
    app.in_host("seen.holds = 'list_filter_values'")
    app.type("j")
    app.await_seen("held.length")
    app.in_host("seen.holds = null")
    app.keys("Backspace")
    app.type("germ")
    assert app.options() == ["Germany"]
    release(app)
    assert app.options() == ["Germany"]


def release(app):
    """Messages arrive in order, so the page has the late reply once it answers the ping."""
    app.in_host("seen.held.forEach(release => release()); new Promise(done => setTimeout(done))")
    app.in_host(PING)


def test_a_failed_call_takes_the_old_numbers_away_and_can_be_tried_again(app, host, builder_daemon):
    app.show(host, "alice", "get_dashboard_data", SALES)
    app.in_host("seen.fails = 'get_dashboard_data'")
    app.pick("region", "Africa")
    app.rest()
    assert app.texts(".card") == [] and "connection was lost" in app.texts("[role=alert]")[0]
    app.in_host("seen.fails = null")
    app.point_at(find("button", "Try again"))
    app.rest()
    assert app.figure(TOTAL) == total_under(builder_daemon, region=["Africa"])


def test_the_keyboard_alone_picks_a_value(app, host, builder_daemon):
    button = find(f"{field('region')} .filter-button")
    app.show(host, "alice", "get_dashboard_data", SALES)
    app.in_host("document.querySelector('iframe').focus()")
    app.keys("Tab", "Tab", "Enter")
    assert app.options()[:2] == ["(empty text)", "Africa"]
    app.keys("ArrowDown", "ArrowDown", "Enter")
    assert app.texts("[role=option][aria-selected=true]") == ["Africa"]
    app.keys("Escape")
    app.rest()
    assert app.in_app(f"document.activeElement === {button}")
    assert app.figure(TOTAL) == total_under(builder_daemon, region=["Africa"])
    assert app.unnamed_controls() == []


def test_an_unclear_word_has_no_numbers_until_a_candidate_is_clicked(app, host, builder_daemon):
    app.show(host, "alice", "resolve_dashboard_filters",
             SALES | {"terms": [{"text": "Germny"}, {"text": "web"}]})
    assert app.texts(".card, .filter") == []
    assert app.texts(".blank button") == ["Show them without “Germny”, “web”"]
    app.point_at(find(".filter-candidate", "Country: Germany"))
    app.rest()
    assert app.figure(TOTAL) == total_under(builder_daemon, country=["Germany"], channel=["web"])
    assert app.texts(".is-set .filter-summary") == ["Germany", "web"]
    app.await_told("Germany")


def test_a_saved_chart_is_drawn(app, host):
    app.show(host, "emma", "get_chart_data", {"identifier": REGIONS})
    assert sorted(app.texts(".chart-name")) == recorded("sales/region-as-emma")["values"]


def test_a_charts_period_is_given_by_its_first_and_last_day(app, host):
    app.show(host, "alice", "get_chart_data", {
        "identifier": TOTAL, "extra_form_data": {"time_range": "2024-01-01 : 2024-04-01"}})
    assert app.texts(".subtitle") == ["Filtered by: order_date is Jan 1, 2024 – Mar 31, 2024"]


def test_a_chart_that_was_just_made_is_drawn(app, metadata, configure, host_files):
    config = configure()
    grant_what_check_asks(metadata, config)
    with Daemon(config) as daemon, AppHost(daemon.url, host_files) as host:
        app.show(host, "alice", "generate_chart",
                 {"dataset_id": 1, "config": PIE, "save_chart": True})
    assert "Asia Pacific" in app.texts(".chart-name")


def test_a_refusal_is_shown(app, host):
    app.show(host, "emma", "get_dashboard_data", {"identifier": "people"})
    assert app.texts(".card") == []
    assert app.texts("[role=alert]") == ["Dashboard 'people' was not found."]


def test_it_fits_a_phone_and_follows_the_theme(app, host):
    def brightness(style):
        return sum(map(int, re.findall(r"\d+", app.in_app(
            f"getComputedStyle(document.querySelector('.card')).{style}"))[:3]))

    app.resize(340, 700)
    app.show(host, "alice", "get_dashboard_data", SALES)
    app.open_filter("country")
    assert app.in_app("document.documentElement.scrollWidth") == 340
    app.await_seen(f"height >= {app.in_app('document.body.offsetHeight')}")
    assert brightness("color") < brightness("backgroundColor")
    app.in_host("bridge.setHostContext({theme: 'dark'})")
    app.in_host(PING)
    assert brightness("color") > brightness("backgroundColor")
    assert app.in_host("bridge.teardownResource({})") == {}


def test_the_frame_has_no_network(app, host):
    """So the other tests, which fail at any blocked request, show that the page asks for none."""
    app.show(host, "alice", "get_chart_data", {"identifier": TOTAL})
    fetch = f"fetch('{host.url}', {{mode: 'no-cors'}})"
    assert app.in_app(f"{fetch}.then(() => 'sent', () => 'blocked')") == "blocked"
    assert app.in_app("origin") == "null"
    assert "Content Security Policy" in app.problems[0]
    app.problems.clear()


def test_the_demos_host_shows_the_app_as_the_user_chosen(app_browser, builder_daemon):
    with AppHost(builder_daemon.url) as host:
        app_browser.visit(host.url + "?user=emma")
        app_browser.rest()
        assert app_browser.open_filter("region") == recorded("sales/region-as-emma")["values"]


def add_charts(builder, board, dataset, forms, name=None):
    charts = [builder.insert(
        "slices", slice_name=name or f"Chart {number}", viz_type=form["viz_type"],
        datasource_id=dataset, datasource_type="table", uuid=str(uuid.uuid4()),
        params=json.dumps(form | {"datasource": f"{dataset}__table"}))
        for number, form in enumerate(forms)]
    for chart in charts:
        builder.insert("dashboard_slices", dashboard_id=board, slice_id=chart)
    return charts


def test_nested_tabs_reach_the_charts_past_one_replys_limit(app, host, builder):
    dataset = builder.dataset({"v": "TEXT"}, metrics={"n": "COUNT(*)"}, sql="SELECT 'a' AS v")
    board = builder.dashboard(definition("v", dataset))
    above, *many, inner, last = add_charts(
        builder, board, dataset, [{"viz_type": "big_number_total", "metric": "n"}] * 32)
    position = tree(
        ("ROOT_ID", "GRID_ID"), ("GRID_ID", "ROW-0", "TABS-1"), ("ROW-0", f"CHART-{above}"),
        ("TABS-1", "TAB-a", "TAB-b"), ("TAB-a", "ROW-a"),
        ("ROW-a", *(f"CHART-{chart}" for chart in many)),
        ("TAB-b", "TABS-2"), ("TABS-2", "TAB-c", "TAB-d"), ("TAB-c", "ROW-c"), ("TAB-d", "ROW-d"),
        ("ROW-c", f"CHART-{inner}"), ("ROW-d", f"CHART-{last}"))
    for name in "abcd":
        position[f"TAB-{name}"]["meta"] = {"text": name}
    builder.sql("UPDATE dashboards SET position_json = %s WHERE id = %s",
                json.dumps(position), board)

    app.show(host, "alice", "get_dashboard_data", {"identifier": board, "tab": "d"})
    assert app.texts("[aria-selected=true]") == ["b", "d"]
    assert app.texts("h2") == ["Chart 0", "Chart 31"]
    app.point_at(find("[role=tab]", "d"))
    app.rest()
    app.keys("ArrowLeft", "Enter")
    app.rest()
    assert app.texts("h2") == ["Chart 0", "Chart 30"] and app.texts(":focus") == ["c"]
    app.await_told("TAB-c")
    app.point_at(find("[role=tab]", "a"))
    app.rest()
    assert len(app.texts("h2")) == 30 and app.texts(".notice") == []


def test_charts_that_lose_rows_to_one_replys_size_are_fetched_whole(app, host, builder):
    dataset = builder.dataset({"v": "TEXT"}, metrics={"n": "COUNT(*)"}, sql=(
        "SELECT lpad(n::text, 900, 'x') AS v FROM generate_series(1, 20) AS n"))
    board = builder.dashboard(definition("v", dataset))
    add_charts(builder, board, dataset, [{"viz_type": "pie", "groupby": ["v"], "metric": "n"}] * 4)
    app.show(host, "alice", "get_dashboard_data", {"identifier": board})
    assert "get_chart_data" in json.dumps(app.seen("calls"))
    assert len(app.texts("canvas")) == 4 and len(app.texts(".chart-name")) == 4 * 20


def test_the_models_own_conditions_are_kept_and_named(app, host, builder_daemon):
    africa = {"filters": [{"col": "region", "op": "IN", "val": ["Africa"]}]}
    app.show(host, "alice", "get_dashboard_data", SALES | {"applied_filters": {TOTAL: africa}})
    assert app.figure(TOTAL) == total_under(builder_daemon, region=["Africa"])
    assert app.texts(f"{card(TOTAL)} > p") == ["Filtered by: region is “Africa”"]
    assert app.texts(".filter, .open:not([hidden])") == []
