"""Superset's URLs as identifiers, with the state that they hold."""

import hashlib
import json
import re
import uuid

import pytest

from support.boards import grant_what_check_asks
from support.client import ask, listing, selecting
from support.facetd import SUPERSET_URL
from support.numbers import ORDERS, chart_data, make_chart, query, share
from support.stand_in import Answer, StandIn

SALES = f"{SUPERSET_URL}/superset/dashboard/sales/"
AFRICA = selecting({"region": ["Africa"]})
COUNTRIES = listing("Côte d'Ivoire", "Kenya", "South Africa")
UNITS = {"viz_type": "big_number_total", "metric": "units", "datasource": f"{ORDERS}__table"}
PIE = {"chart_type": "pie", "dimension": "region", "metric": "units"}


@pytest.fixture
def admin(builder_daemon):
    return builder_daemon.client("admin")


@pytest.fixture(scope="module")
def chart(builder):
    return make_chart(builder, on=1, params=UNITS)


def cache(builder, name, prefix, entry, expires_on=None):
    key, seed = uuid.uuid4().hex, uuid.UUID(bytes=hashlib.md5(name).digest())
    builder.sql("INSERT INTO key_value (resource, uuid, value, expires_on)"
                " VALUES ('superset_metastore_cache', %s, %s, %s)",
                str(uuid.uuid3(seed, prefix + key)), json.dumps(entry).encode(), expires_on)
    return key


def filter_key(builder, dashboard=1, expires_on=None):
    return cache(builder, b"FILTER_STATE_CACHE_CONFIG", f"{dashboard};",
                 {"owner": 1, "value": json.dumps(AFRICA["dataMask"])}, expires_on)


def call(client, tool, **request):
    return client.call(tool, request=request)


def test_every_url_that_a_tool_gives_is_taken_back(admin):
    answers = [call(admin, tool, **request).text for tool, request in [
        ("list_dashboards", {"page_size": 3}), ("list_charts", {"page_size": 3}),
        ("list_datasets", {"select_columns": ["id", "url"], "page_size": 3}),
        ("get_dashboard_info", {"identifier": 1}), ("get_chart_info", {"identifier": 1}),
        ("get_chart_preview", {"identifier": 1, "format": "url"}),
        ("apply_dashboard_filters", {"dashboard_id": 1, "filters": [
            {"filter_name_or_id": "Region", "values": ["Africa"]}]}),
        ("resolve_dashboard_filters", {"identifier": 1, "terms": [{"text": "Kenya"}],
                                       "apply": True}),
        ("generate_explore_link", {"dataset_id": ORDERS}),
        ("generate_explore_link", {"dataset_id": ORDERS, "config": PIE})]]
    found = [re.findall(f'"({SUPERSET_URL}[^"]*)"', answer) for answer in answers]
    assert all(found), answers
    for url in set(sum(found, [])):
        kind = "dashboard" if "/dashboard/" in url else "dataset" if "source" in url else "chart"
        answer = call(admin, f"get_{kind}_info", identifier=url).value
        assert "/p/" in url or url.endswith((f"={answer['id']}", f"/{answer['id']}/",
                                             f"/{answer.get('slug')}/"))


@pytest.fixture
def editor(metadata, configure, serve):
    grant_what_check_asks(metadata, configure(superset={"url": None}))
    return serve(superset={"url": None}).client("admin")


def test_every_argument_that_names_an_object_may_be_text(editor):
    def arguments(schema):
        for name, inner in schema.get("properties", {}).items():
            inner = inner.get("items", inner)
            if re.fullmatch("(scope_)?(dashboard|chart|dataset)_ids?|identifier", name):
                yield name, inner
            yield from arguments(inner)

    found = [(tool["name"], *one) for tool in editor.definitions().values()
             for one in arguments(tool["inputSchema"])]
    assert len(found) > 20
    assert [one for one in found if "string" not in json.dumps(one[2])] == []


def test_urls_name_the_objects_of_an_edit(metadata, editor):
    made = call(editor, "generate_dashboard", dashboard_title="By URL",
                chart_ids=["/superset/slice/1/", 2],
                filters=[{"filter_type": "filter_select", "name": "Region", "column": "region",
                          "dataset_id": f"/dataset/{ORDERS}",
                          "scope_chart_ids": ["/explore/?slice_id=1"]}]).value
    url = made["dashboard_url"] + "?native_filters_key=unused"
    assert call(editor, "remove_chart_from_dashboard", dashboard_id=url,
                chart_id="/explore/?form_data_key=unused&slice_id=2").value
    assert metadata.sql("SELECT slice_id FROM dashboard_slices WHERE dashboard_id = %s",
                        made["dashboard"]["id"]) == [(1,)]


def test_an_embedded_page_names_its_dashboard(admin, builder_daemon):
    url = "/embedded/5f0c1a52-7d0e-4c3b-9a55-0e6b1d2c3f40?uiConfig=1"
    assert admin.dashboard(url).value["id"] == 6
    hidden, missing = (json.loads(builder_daemon.client("nora").dashboard(one).error)["error"]
                       for one in (url, "/embedded/0"))
    assert hidden == missing


def test_the_address_bar_gives_its_selections(admin, builder, chart):
    url = f"{SALES}?native_filters_key={filter_key(builder)}#TAB-1"
    assert admin.dropdown(url, ask("country")) == COUNTRIES
    assert admin.dropdown("sales", ask("country"), permalink_key=url) == COUNTRIES
    rows = chart_data(admin, f"/explore/?slice_id={chart}", dashboard_id=url).value["data"]
    assert rows == chart_data(admin, chart, dashboard_id=1, filter_state=AFRICA).value["data"]
    assert rows != chart_data(admin, chart, dashboard_id=SALES).value["data"]
    link = call(admin, "apply_dashboard_filters", dashboard_id=url, filters=[
        {"filter_name_or_id": "Country", "values": ["Kenya"]}]).value["dashboard_url"]
    assert admin.dropdown(link, ask("country")) == COUNTRIES


def test_a_dashboards_numbers_are_those_of_the_address_and_of_the_link_back(admin, builder, chart):
    def numbers(identifier, **request):
        answer = call(admin, "get_dashboard_data", identifier=identifier, **request).value
        return answer["charts"], answer["url"]

    charts, link = numbers(f"{SALES}?native_filters_key={filter_key(builder)}")
    assert charts == numbers(1, filter_state=AFRICA)[0] == numbers(link)[0] != numbers(SALES)[0]


def test_a_dead_key_never_stands_for_the_defaults(serve, builder, chart):
    admin = serve(superset={"url": None}).client("admin")
    for key in "unknown", filter_key(builder, expires_on="2020-01-01"), filter_key(builder, 2):
        url = f"{SALES}?native_filters_key={key}"
        assert "native_filters_key" in chart_data(admin, chart, dashboard_id=url).error
        assert admin.discover(url, ask("country")).error_type == "permalink_not_found"
    assert "expired" in chart_data(admin, f"/explore/?form_data_key=gone&slice_id={chart}").error


def test_superset_is_asked_for_a_key_that_is_kept_elsewhere(serve, builder):
    with StandIn() as superset:
        superset.gives(Answer(200, {"value": json.dumps(AFRICA["dataMask"])}), Answer(404, {}))
        admin = serve(superset={"url": superset.url}).client("admin")
        url = "/dashboard/sales/?native_filters_key=in-redis"
        assert admin.dropdown(url, ask("country")) == COUNTRIES
        assert admin.discover(url, ask("country")).error_type == "permalink_not_found"
    assert {path for path, *_ in superset.requests} == {"/api/v1/dashboard/1/filter_state/in-redis"}


def test_templates_read_the_first_of_a_urls_parameters(admin, builder):
    def state(url):
        return dict(admin.dashboard(url).value["filter_state"]["urlParams"])

    assert state(f"{SALES}?country=C%C3%B4te+d&country=Peru&standalone=1") == {"country": "Côte d"}
    key = share(builder, admin, 1, AFRICA | {"urlParams": [["a", "stored"]]})
    assert state(f"/dashboard/p/{key}/?a=added&b=added") == {"a": "stored", "b": "added"}
    assert state(f"{SALES}?permalink_key={key}&b=added") == {"b": "added"}
    assert admin.dropdown(f"{SALES}?permalink_key={key}&b=added", ask("country")) == COUNTRIES


def test_explores_address_gives_its_unsaved_state(admin, builder, chart):
    key = cache(builder, b"EXPLORE_FORM_DATA_CACHE_CONFIG", "", {
        "datasource_id": ORDERS, "form_data": json.dumps(UNITS | {"metric": "count"})})
    counted = query(admin, f"/dataset/{ORDERS}", metrics=["count"]).value["data"]
    for rest in f"slice_id={chart}", f"datasource_type=table&datasource_id={ORDERS}":
        assert chart_data(admin, f"/explore/?form_data_key={key}&{rest}").value["data"] == counted


@pytest.mark.parametrize("tool, arguments, words", [
    ("get_dashboard_info", {"identifier": "/explore/?slice_id=1"}, "of a chart.*get_chart_data"),
    ("get_chart_data", {"identifier": "/dashboard/1/"}, "of a dashboard.*get_dashboard_data"),
    ("get_chart_data", {"identifier": "/dataset/1"}, "of a dataset.*query_dataset"),
    ("get_dataset_info", {"identifier": "/superset/slice/1/"}, "of a chart"),
    ("get_dashboard_info", {"identifier": "/dashboard/list/"}, "not the URL of"),
    ("get_chart_data", {"identifier": 1, "dashboard_id": "a/b"}, "not the URL of"),
    ("get_dashboard_info", {"identifier": "https://other.example/dashboard/1/"}, "another site"),
    ("get_chart_data", {"identifier": "other.example/explore/?slice_id=1"}, "another site"),
    ("get_dashboard_info", {"identifier": "/dashboard/1/?native_filters=(a:1)"}, "native_filters"),
    ("get_dashboard_info", {"identifier": "/dashboard/1/?a=b", "permalink_key": "k"}, "both"),
    ("get_dashboard_info", {"identifier": "/dashboard/1/?a=b", "filter_state": AFRICA}, "both"),
    ("get_dashboard_info", {"identifier": 1, "permalink_key": "/dashboard/1/"}, "no state"),
    ("get_chart_data", {"identifier": "/explore/?slice_id=1&a=b"}, "extra parameters"),
    ("get_chart_info", {"identifier": 1, "dashboard_id": "/dashboard/1/?a=b"}, "cannot apply"),
    ("query_dataset", {"dataset_id": "/explore/?datasource_id=1&form_data_key=k",
                       "metrics": ["count"]}, "cannot apply"),
])
def test_a_url_that_cannot_be_taken_whole_is_refused(admin, tool, arguments, words):
    answer = admin.call(tool, request=arguments)
    assert answer.error_type == "invalid_request" and re.search(words, answer.error)
