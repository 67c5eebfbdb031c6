"""update_dashboard changes what it names, and stores only what Superset's page can open."""

import json

import pytest

from support.boards import ALICE, Boards, default, grant_what_check_asks, select, tree
from support.facetd import Daemon, write_config

FILTERS = "native_filter_configuration"
REGION, COUNTRY, CITY = (f"NATIVE_FILTER-{name}" for name in ("region", "country", "city"))
EVERYWHERE = {"rootPath": ["ROOT_ID"], "excluded": []}
NO_DEFAULT = {"extraFormData": {}, "filterState": {}, "ownState": {}}
PERIOD = {"id": "NATIVE_FILTER-when", "name": "When", "filterType": "filter_time"}
TOP = ("ROOT_ID", "GRID_ID")


class Editor(Boards):
    def update(self, board, *filters, user="alice", settings=None, **request):
        overrides = (settings or {}) | ({FILTERS: filters} if filters else {})
        return self.daemon.client(user).call("update_dashboard", request={
            "identifier": board, "json_metadata_overrides": overrides, **request})

    def refusal(self, board, *filters, **request):
        before = self.state(board)
        error = json.loads(self.update(board, *filters, **request).error)["error"]
        assert self.state(board) == before
        return error


@pytest.fixture(scope="module")
def boards(cluster, tmp_path_factory):
    database = cluster.metadata()
    config = write_config(tmp_path_factory.mktemp("facetd"), database)
    grant_what_check_asks(database, config)
    with database.session() as cursor, Daemon(config) as daemon:
        editor = Editor(database, cursor)
        editor.daemon = daemon
        yield editor


@pytest.mark.parametrize("user", ["alice", "emma"], ids=["with targets", "without targets"])
@pytest.mark.parametrize("slug", ["sales", "planning", "operations"])
def test_filters_that_are_written_back_stay_as_they_were(boards, slug, user):
    board = boards.copy(slug)
    boards.sql("INSERT INTO dashboard_user (dashboard_id, user_id)"
               " SELECT %s, id FROM ab_user WHERE username = 'emma'", board)
    before = boards.settings(board)
    shown = boards.daemon.client(user).dashboard(board).value["native_filters"]
    assert any(one["targets"] for one in shown) == (user == "alice")
    boards.update(board, *json.loads(json.dumps(shown, sort_keys=True)), user=user).value
    assert boards.settings(board) == before


def test_a_new_filter_joins_the_others_and_is_completed(boards):
    board = boards.copy("operations")
    before = boards.filters(board)
    boards.update(board, select("new", "channel")).value
    *kept, new = boards.filters(board).values()
    assert kept == list(before.values()) and len(kept) == 19
    assert new.pop("controlValues")["multiSelect"]
    assert new == select("new", "channel") | {
        "type": "NATIVE_FILTER", "scope": EVERYWHERE, "defaultDataMask": NO_DEFAULT,
        "cascadeParentIds": [], "description": ""}


def test_a_filter_changes_only_in_what_is_sent(boards):
    board = boards.copy("planning")
    expected = boards.filters(board)
    boards.update(board, {"id": COUNTRY, "name": "Nation", "controlValues": {"multiSelect": True}},
                  {"id": CITY, "scope": {"excluded": [4]}}).value
    expected[COUNTRY]["name"], expected[COUNTRY]["controlValues"]["multiSelect"] = "Nation", True
    expected[CITY]["scope"]["excluded"] = [4]
    del expected[CITY]["chartsInScope"], expected[CITY]["tabsInScope"]
    assert list(boards.filters(board).items()) == list(expected.items())
    boards.update(board, *({"id": key} for key in reversed(expected))).value
    assert list(boards.filters(board).items()) == list(reversed(expected.items()))


def test_a_filter_goes_only_when_asked_and_leaves_its_children(boards):
    board = boards.copy("planning")
    expected = boards.filters(board)
    for nothing in [], None:
        assert "remove_filter_ids" in boards.refusal(board, settings={FILTERS: nothing})
    assert "no filter has this ID" in boards.refusal(board, remove_filter_ids=["Country"])
    assert "twice" in boards.refusal(board, {"id": COUNTRY}, remove_filter_ids=[COUNTRY])
    answer = boards.update(board, remove_filter_ids=[COUNTRY]).value
    del expected[COUNTRY]
    expected[CITY]["cascadeParentIds"] = []
    assert boards.filters(board) == expected and answer["changed_fields"] == ["json_metadata"]


def is_in(column, values, op="IN"):
    return {"filters": [{"col": column, "op": op, "val": values}]}


@pytest.mark.parametrize("sent, value, predicates", [
    ({"id": COUNTRY} | default("Germany"), ["Germany"], is_in("country", ["Germany"])),
    ({"id": REGION, "defaultDataMask": None}, None, {}),
    ({"id": COUNTRY, "controlValues": {"inverseSelection": True}}, ["France"],
     is_in("country", ["France"], "NOT IN")),
    (select("n", "quantity", filterType="filter_range") | default([2, None]), [2, None],
     is_in("quantity", 2, ">=")),
    (select("n", "id", filterType="filter_timegrain") | default(["P1M"]), ["P1M"],
     {"time_grain_sqla": "P1M"}),
    (select("n", "id", filterType="filter_timecolumn") | default(["shipped_at"]), ["shipped_at"],
     {"granularity_sqla": "shipped_at"}),
])
def test_a_default_filters_by_what_its_control_shows(boards, sent, value, predicates):
    board = boards.copy("planning")
    boards.update(board, sent).value
    mask = boards.filters(board)[sent["id"]]["defaultDataMask"]
    assert (mask["filterState"].get("value"), mask["extraFormData"]) == (value, predicates)


def test_a_typed_time_range_means_what_a_person_means(boards):
    board = boards.new()
    boards.update(board, PERIOD | default("2023"), select("city", "city", time_range="2023")).value
    period, city = boards.filters(board).values()
    mask = period["defaultDataMask"]
    assert mask["filterState"]["value"] == mask["extraFormData"]["time_range"] == city["time_range"]
    assert [end[:10] for end in city["time_range"].split(" : ")] == ["2023-01-01", "2024-01-01"]
    assert period["targets"] == [{}]


@pytest.mark.parametrize("sent, said", [
    ({"name": "No ID"}, "needs an id"),
    (select("n", "city") | {"id": "mine"}, "starts with NATIVE_FILTER-"),
    (select("n", "city") | {"name": None}, "needs a name"),
    (select("n", "city", filterType="select"), "filter_select"),
    (select("n", "city", targets=[]), "needs targets"),
    (select("n", "city", targets=[None]), "targets.0"),
    (select("n", "city", targets=[{"datasetId": 1, "column": "city"}]), "targets.0.column"),
    (select("n", "City"), 'no column "City"'),
    (select("n", "city", filterType="filter_range"), "numeric"),
    (select("n", "city", sortMetric="none"), 'no metric "none"'),
    (select("n", "city", default_value=["Paris"]), "defaultDataMask"),
    (select("n", "city", controlValues={"multi_select": False}), "multiSelect"),
    (select("n", "city", scope={"excluded": ["1"]}), "scope.excluded.0"),
    (select("n", "city", scope={"rootPath": ["TAB-none"]}), "TAB-none"),
    (select("n", "city", chartsInScope=[1]), "scope"),
    (select("n", "city", adhoc_filters=[{"col": "id"}]), "adhoc_filters.0"),
    (select("n", "city", cascadeParentIds=["NATIVE_FILTER-none"]), "lacks"),
    (select("n", "city", defaultDataMask={"extraFormData": is_in("id", [1])}), "filterState"),
    (select("n", "city") | default({"a": 1}), "list"),
    (PERIOD | default("soon"), "default"),
    ({"id": REGION, "cascadeParentIds": [CITY]}, "in turn"),
    ({"id": REGION, "cascadeParentIds": [REGION]}, "in turn"),
    ({"id": REGION, "controlValues": {"multiSelect": False}}, "single value"),
    ({"id": REGION, "controlValues": {"defaultToFirstItem": True}}, "defaultToFirstItem"),
    ({"id": REGION, "type": "DIVIDER"}, "type cannot change"),
    (select("region", "city"), "former target"),
])
def test_a_filter_that_would_not_work_is_refused(boards, sent, said):
    assert said in boards.refusal(boards.copy("planning"), sent)


def test_maps_are_merged_and_completed(boards):
    board = boards.new(json_metadata=json.dumps({
        "label_colors": {"a": "red", "b": "blue"}, "expanded_slices": {"1": True}, "own": 1,
        "chart_configuration": {"1": {"id": 1, "crossFilters": {"scope": "global"}}}}))
    boards.update(board, settings={
        "label_colors": {"a": None, "c": "green"}, "expanded_slices": None, "own": 2,
        "chart_configuration": {"2": {"crossFilters": {"scope": {"excluded": [1]}}}},
        "global_chart_configuration": {"scope": {}}}).value
    assert boards.settings(board) == {
        "label_colors": {"b": "blue", "c": "green"}, "own": 2,
        "global_chart_configuration": {"scope": EVERYWHERE},
        "chart_configuration": {
            "1": {"id": 1, "crossFilters": {"scope": "global"}},
            "2": {"id": 2, "crossFilters": {"scope": EVERYWHERE | {"excluded": [1]}}}}}
    assert "null removes" in boards.refusal(board, settings={"label_colors": {}})


@pytest.mark.parametrize("settings", [
    {"native_filters": []}, {"label_colors": {"a": 1}}, {"expanded_slices": {"a": True}},
    {"chart_configuration": {"1": {}}}, {"chart_configuration": {"1": 1}},
    {"chart_configuration": {"1": {"crossFilters": {"scope": "all"}}}},
    {"global_chart_configuration": {"scope": {"rootPath": "ROOT_ID"}}},
    {"default_filters": "none"}, {"filter_scopes": {"1": {"city": {}}}},
    {"timed_refresh_immune_slices": ["a"]}, {"color_scheme_domain": [1]},
    {"shared_label_colors": "a"}, {"refresh_frequency": 1.5}, {"refresh_frequency": 10**7},
    {"filter_bar_orientation": "DIAGONAL"}, {"chart_customization_config": []},
], ids=str)
def test_settings_that_superset_could_not_draw_or_save_are_refused(boards, settings):
    assert next(iter(settings)) in boards.refusal(boards.new(), settings=settings)


def test_chart_customizations_are_merged_by_id_and_guarded_like_filters(cluster, tmp_path):
    key, database = "chart_customization_config", cluster.metadata("next")
    database.sql("UPDATE alembic_version SET version_num = '4b2a8c9d3e1f'")
    config = write_config(tmp_path, database)
    grant_what_check_asks(database, config)
    saved = [select(name, "region", id=f"CHART_CUSTOMIZATION-{name}", type="CHART_CUSTOMIZATION",
                    filterType="chart_customization_dynamic_groupby", scope=EVERYWHERE)
             for name in "ab"]
    with database.session() as cursor, Daemon(config) as daemon:
        later = Editor(database, cursor)
        later.daemon = daemon
        [(victor,)] = later.sql("SELECT id FROM ab_user WHERE username = 'victor'")
        board, second = later.new(victor, json_metadata=json.dumps({key: saved})), saved[1]["id"]
        later.update(board, user="victor", settings={key: [{"id": second, "name": "B"}]}).value
        first, renamed = later.settings(board)[key]
        assert first == saved[0] and renamed.items() >= (saved[1] | {"name": "B"}).items()
        for sent, said in [({"id": second, "targets": [{"datasetId": 2}]}, "may read"),
                           (saved[0] | {"id": "CHART_CUSTOMIZATION-c"}, "only in Superset")]:
            assert said in later.refusal(board, user="victor", settings={key: [sent]})
        later.update(board, user="victor", remove_filter_ids=[second]).value
        assert later.settings(board)[key] == saved[:1]


def tabbed(*cells):
    return tree(("ROOT_ID", "TABS-1"), ("TABS-1", "TAB-a"), ("TAB-a", "ROW-1"),
                ("ROW-1", "CHART-1", *cells))


def test_a_layout_is_completed_and_its_parents_are_rebuilt(boards):
    board, sent = boards.new(), tabbed()
    sent["CHART-1"]["parents"] = ["ROOT_ID", "GRID_ID"]
    boards.update(board, position_json=sent).value
    saved = boards.layout(board)
    assert saved["CHART-1"]["parents"] == ["ROOT_ID", "TABS-1", "TAB-a", "ROW-1"]
    assert saved["CHART-1"]["children"] == saved["GRID_ID"]["children"] == []
    assert saved["ROW-1"]["meta"] == {"background": "BACKGROUND_TRANSPARENT"}
    assert (saved["TABS-1"]["meta"], saved["DASHBOARD_VERSION_KEY"]) == ({}, "v2")


def test_what_people_wrote_in_a_layout_goes_only_when_asked(boards):
    saved = tabbed("MARKDOWN-note")
    saved["MARKDOWN-note"]["meta"] = {"code": "Read me", "width": 8, "height": 9}
    saved["CHART-1"]["meta"] |= {"sliceNameOverride": "Ours", "height": 70}
    board = boards.new(position_json=json.dumps(saved))
    assert '"MARKDOWN-note" (Read me)' in boards.refusal(board, position_json=tabbed())
    moved = tabbed("MARKDOWN-note")
    moved["CHART-x"] = moved.pop("CHART-1") | {"id": "CHART-x"}
    moved["ROW-1"]["children"][0] = "CHART-x"
    boards.update(board, position_json=moved).value
    assert boards.layout(board)["MARKDOWN-note"]["meta"] == saved["MARKDOWN-note"]["meta"]
    assert boards.layout(board)["CHART-x"]["meta"].items() >= saved["CHART-1"]["meta"].items()
    boards.update(board, position_json=tabbed() | {"MARKDOWN-note": None}).value
    assert "MARKDOWN-note" not in boards.layout(board)


def test_a_layout_keeps_the_tabs_that_scopes_name(boards):
    board, flat = boards.new(ALICE), tree(TOP, ("GRID_ID", "CHART-1"))
    boards.update(board, select("city", "city", scope={"rootPath": ["TAB-a"]}),
                  position_json=tabbed()).value
    said = boards.refusal(board, position_json=flat)
    assert f"scope of native_filter_configuration[{CITY}]" in said
    boards.update(board, {"id": CITY, "scope": EVERYWHERE}, position_json=flat).value


def with_meta(key, **meta):
    sent = tabbed("MARKDOWN-1")
    sent[key]["meta"] = sent[key].get("meta", {}) | meta
    return sent


@pytest.mark.parametrize("sent, said", [
    (tabbed("WIDGET-1"), "cannot be in a ROW"),
    (tabbed("TAB-b"), "cannot be in a ROW"),
    (tabbed("DYNAMIC-1"), "only in Superset"),
    (tree(("ROOT_ID", "GRID-1"), ("GRID-1", "CHART-1")), "GRID_ID"),
    (tree(TOP, ("GRID_ID", "CHART-1", "TABS-1")), "at least one TAB"),
    (tree(TOP, ("GRID_ID", "CHART-1"), ("CHART-1", "DIVIDER-1")), "holds nothing"),
    (tabbed() | tree(("MARKDOWN-1",)), "cannot be reached"),
    (tabbed() | {"note": 1}, "cannot be reached"),
    (with_meta("ROW-1", background="red"), "BACKGROUND_WHITE"),
    (with_meta("CHART-1", width=13), "meta.width"),
    (with_meta("CHART-1", height="tall"), "meta.height"),
    (with_meta("TAB-a", text={}), "meta.text"),
    (with_meta("MARKDOWN-1", code=1), "meta.code"),
    (tree(TOP, ("GRID_ID", "CHART-1", "ROW-0"),
          *(node for n in range(20) for node in [
              (f"ROW-{n}", f"COLUMN-{n}"), (f"COLUMN-{n}", f"ROW-{n + 1}")])), "deep"),
])
def test_a_layout_that_the_page_could_not_draw_is_refused(boards, sent, said):
    assert said in boards.refusal(boards.new(), position_json=sent)


@pytest.mark.parametrize("column, more, why", [
    ("channel", {"defaultDataMask": {"filterState": {"value": ["Web"]}}}, "default"),
    ("order_date", {"defaultDataMask": {"filterState": {"value": ["2023"]}}}, "default"),
    ("quantity", {"defaultDataMask": {"filterState": {"value": ["abc"]}}}, "default"),
    ("country", {"defaultDataMask": {"filterState": {"value": ["france"]}}},
     "default. Its dropdown does not offer"),
    ("country", {"adhoc_filters": [{
        "expressionType": "SIMPLE", "clause": "WHERE", "subject": "order_date", "operator": ">",
        "comparator": "2023"}]}, "pre-filter"),
    ("country", {"adhoc_filters": [{
        "expressionType": "SQL", "clause": "WHERE", "sqlExpression": "nope ((("}]}, "pre-filter"),
    ("country", {"adhoc_filters": [{
        "expressionType": "SQL", "clause": "WHERE", "sqlExpression": "nope > 1"}]}, "pre-filter"),
])
def test_a_default_or_a_pre_filter_is_tried_before_it_is_saved(boards, column, more, why):
    assert f"cannot be saved with this {why}" in boards.refusal(
        boards.copy("sales"), select("new", column) | more)


@pytest.mark.parametrize("slug", ["_info", "export"])
def test_a_slug_that_supersets_api_would_take_for_its_own_is_refused(boards, slug):
    assert "Superset's API uses this word" in boards.update(boards.copy("sales"), slug=slug).error
