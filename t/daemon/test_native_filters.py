"""manage_native_filters stores what Superset's filter dialog would, and reads it back."""

import json
import re
from contextlib import contextmanager

import pytest

from support.boards import ALICE, EMMA, Boards, grant_what_check_asks, select, tree
from support.client import ask, listing
from support.facetd import Daemon, write_config
from support.releases import add_subjects

FILTERS = "native_filter_configuration"
REGION, COUNTRY = "NATIVE_FILTER-region", "NATIVE_FILTER-country"
NO_DEFAULT = {"extraFormData": {}, "filterState": {}, "ownState": {}}
TABBED = tree(("ROOT_ID", "TABS-1"), ("TABS-1", "TAB-a", "TAB-b"), ("TAB-a", "ROW-1"),
              ("TAB-b", "ROW-2"), ("ROW-1", "CHART-1"), ("ROW-2", "CHART-2", "CHART-3"))
TABBED["TAB-a"]["meta"], TABBED["TAB-b"]["meta"] = {"text": "Summary"}, {"text": "Detail"}


def item(column, kind="select", **more):
    return {"filter_type": f"filter_{kind}", "name": column.title(), "dataset_id": 1,
            "column": column} | more


def bare(kind, **more):
    return {"filter_type": f"filter_{kind}", "name": kind} | more


class Editor(Boards):
    def tabbed(self, *filters):
        board = self.new(ALICE, EMMA, position_json=json.dumps(TABBED),
                         json_metadata=json.dumps({FILTERS: filters, "color_scheme": "kept"}))
        self.sql("INSERT INTO dashboard_slices (dashboard_id, slice_id) VALUES (%s, 2), (%s, 3)",
                 board, board)
        return board

    def manage(self, board, user="alice", **request):
        return self.daemon.client(user).call("manage_native_filters",
                                             request={"dashboard_id": board, **request})

    def added(self, *items):
        board = self.tabbed()
        return board, *self.manage(board, add=items).value["added_filter_ids"]

    def refusal(self, board, **request):
        before = self.state(board)
        error = self.manage(board, **request).error
        assert self.state(board) == before
        return json.loads(error)["error"] if error.startswith("{") else error

    def read(self, board, client=None):
        return (client or self.daemon.client("alice")).dashboard(
            board, select_columns=["filter_settings"]).value["filter_settings"]


@contextmanager
def editing(database, folder):
    config = write_config(folder, database)
    grant_what_check_asks(database, config)
    with database.session() as cursor, Daemon(config) as daemon:
        editor = Editor(database, cursor)
        editor.daemon = daemon
        yield editor


@pytest.fixture(scope="module")
def site(cluster, tmp_path_factory):
    with editing(cluster.metadata(), tmp_path_factory.mktemp("facetd")) as editor:
        yield editor


WHOLE = [
    item("country", parents=["region", "time"], time_column="order_date", sort_metric="count",
         sort_ascending=False, multi_select=False, search_all_options=True, description="Where",
         enable_empty_filter=True, default_value=["France"], scope_tabs=["detail"],
         scope_chart_ids=[3], pre_filter_time_range="2000-01-01 : 2100-01-01",
         pre_filters=[{"column": "quantity", "op": ">", "value": 0},
                      {"column": "city", "op": "IS NOT NULL"}, {"sql": "country <> 'Spain'"}]),
    item("region", inverse_selection=True, default_value=["Africa"], scope_chart_ids=[1, 2]),
    item("quantity", "range", default_value=[2, None]),
    bare("time", default_time_range="2001-01-01 : 2099-01-01"),
    bare("timegrain", dataset_id=1, default_value=["P1M"]),
    bare("timecolumn", dataset_id=1, default_value=["order_date"]),
]


def test_every_setting_is_stored_as_the_dialog_stores_it(site):
    board, country, region, quantity, time, grain, column = site.added(*WHOLE)
    saved = site.filters(board)
    assert list(saved) == [country, region, quantity, time, grain, column]
    assert all(re.fullmatch("NATIVE_FILTER-[0-9a-f]{8}", one) for one in saved)
    simple = {"expressionType": "SIMPLE", "clause": "WHERE"}
    assert saved[country] == {
        "id": country, "type": "NATIVE_FILTER", "filterType": "filter_select", "name": "Country",
        "description": "Where", "targets": [{"datasetId": 1, "column": {"name": "country"}}],
        "controlValues": {"multiSelect": False, "enableEmptyFilter": True, "sortAscending": False,
                          "searchAllOptions": True, "defaultToFirstItem": False,
                          "inverseSelection": False},
        "sortMetric": "count", "cascadeParentIds": [region, time],
        "scope": {"rootPath": ["TAB-b"], "excluded": [2]}, "granularity_sqla": "order_date",
        "time_range": saved[country]["time_range"],
        "adhoc_filters": [
            simple | {"subject": "quantity", "operator": ">", "operatorId": "GREATER_THAN",
                      "comparator": 0},
            simple | {"subject": "city", "operator": "IS NOT NULL", "operatorId": "IS_NOT_NULL",
                      "comparator": None},
            {"expressionType": "SQL", "clause": "WHERE", "sqlExpression": "country <> 'Spain'"}],
        "defaultDataMask": {
            "filterState": {"value": ["France"], "label": "France"}, "ownState": {},
            "extraFormData": {"filters": [{"col": "country", "op": "IN", "val": ["France"]}]}}}
    assert saved[region]["scope"] == {"rootPath": ["ROOT_ID"], "excluded": [3]}
    assert [saved[one]["defaultDataMask"]["extraFormData"]
            for one in (region, quantity, grain, column)] == [
        {"filters": [{"col": "region", "op": "NOT IN", "val": ["Africa"]}]},
        {"filters": [{"col": "quantity", "op": ">=", "val": 2}]},
        {"time_grain_sqla": "P1M"}, {"granularity_sqla": "order_date"}]
    assert [saved[one]["targets"] for one in (time, grain, column)] == [
        [{}], [{"datasetId": 1}], [{"datasetId": 1}]]
    assert site.settings(board)["color_scheme"] == "kept" and site.layout(board) == TABBED


def test_every_setting_is_read_back_under_its_own_name(site):
    board = site.tabbed()
    reply = site.manage(board, add=WHOLE).value
    ids = reply["added_filter_ids"]
    assert reply["dashboard_id"] == board and site.read(board) == reply["filters"]
    expected = [WHOLE[0] | {"parents": [ids[1], ids[3]], "scope_tabs": ["TAB-b"]}, *WHOLE[1:]]
    for sent, shown in zip(expected, reply["filters"], strict=True):
        assert shown.items() >= sent.items()


@pytest.mark.parametrize("user", ["alice", "emma"])
@pytest.mark.parametrize("slug", ["sales", "planning", "operations"])
def test_what_is_written_back_stays_as_it_was(site, slug, user):
    board = site.copy(slug)
    site.sql("INSERT INTO dashboard_user (dashboard_id, user_id) VALUES (%s, %s)", board, EMMA)
    before = site.settings(board)
    shown = site.read(board, site.daemon.client(user))
    assert site.manage(board, user, update=shown[::-1]).value["filters"] == shown
    assert site.settings(board) == before


def test_restricted_users_and_guests_read_nothing_of_the_data_model(site):
    board, *_ = site.added(*WHOLE)
    site.sql("INSERT INTO embedded_dashboards (uuid, dashboard_id) VALUES (gen_random_uuid(), %s)",
             board)
    for shown in (site.read(board, site.daemon.client("emma")),
                  site.read(board, site.daemon.guest(board)),
                  site.manage(board, "emma", update=[{"id": "Country"}]).value["filters"]):
        assert shown[0]["default_value"] == ["France"] and shown[0]["targets"] == []
        assert not re.search(r'dataset_id|"column"|order_date|quantity|"count"|Spain|pre_filter',
                             json.dumps(shown))


def test_a_cascade_narrows(site):
    board, _, country = site.added(
        item("region", default_value=["Africa"]),
        item("country", parents=["Region"], sort_metric="count", pre_filters=[
            {"column": "country", "op": "IN", "value": ["France", "Kenya"]}]))
    assert site.filters(board)[country]["controlValues"]["sortAscending"] is True
    assert site.daemon.client("alice").dropdown(
        board, ask("country") | {"filter_id": country}) == listing("Kenya")


@pytest.mark.parametrize("items, said", [
    ([item("country", default_value=["france"])], 'not offer "france" (nearest: France)'),
    ([item("country", default_value=["France", "Oz"])], 'not offer "Oz"'),
    ([item("country", inverse_selection=True, default_value=["Oz"])], 'not offer "Oz"'),
    ([item("quantity", default_value=["two"])], 'not offer "two"'),
    ([item("country", default_value=["France"],
           pre_filters=[{"column": "region", "op": "=", "value": "Africa"}])], "not offer"),
    ([item("country", default_value=["France"], time_column="order_date",
           pre_filter_time_range="1990")], "not offer"),
    ([item("country", default_value=["France"], parents=["Region"]),
      item("region", default_value=["Africa"])], "Under its parents' defaults"),
    ([item("country", default_value=["France"], parents=["Region"]),
      item("region", default_to_first_item=True)], "Under its parents' defaults"),
    ([item("quantity", "range", default_value=[10**6, None])], "runs only from"),
    ([item("quantity", "range", default_value=[3, 2])], "low is above its high"),
    ([bare("timegrain", dataset_id=1, default_value=["P9Q"])], "time grain (available: PT1S"),
    ([bare("timecolumn", dataset_id=1, default_value=["city"])], "default"),
    ([bare("time", default_time_range="whenever")], "default"),
    ([item("city", default_to_first_item=True, default_value=["Paris"])], "default_to_first_item"),
    ([item("city", multi_select=False, default_value=["Paris", "Lyon"])], "single value"),
    ([item("city", enable_empty_filter=True)], "needs a default"),
    ([item("city", parents=["Country"]), item("country", parents=["Region"]),
      item("region", parents=["City"])], "City → Region → Country → City"),
    ([item("city", parents=["City"])], "City → City"),
    ([item("city", parents=["Contry"]), item("country")], "(nearest: Country)"),
    ([item("city", parents=["Country"]), item("country"), item("country")], "several"),
    ([item("city", parents=["timegrain"]), bare("timegrain", dataset_id=1)], "can be a parent"),
    ([bare("time", parents=["City"]), item("city")], "takes no parents"),
    ([item("quantity", "range", multi_select=True)], "takes no multi_select"),
    ([bare("select", dataset_id=1)], "needs a column"),
    ([bare("timegrain")], "needs a dataset_id"),
    ([item("City")], '"City" (nearest: city)'),
    ([item("city", "range")], "numeric"),
    ([item("city", dataset_id=99999)], "may read"),
    ([item("city", sort_metric="cont")], "no metric"),
    ([item("city", time_column="order_date")], "time_column needs"),
    ([item("city", time_column="city", pre_filter_time_range="2023")], "not a time column"),
    ([item("city", pre_filters=[{"sql": "nope > 1"}])], "pre-filter"),
    ([item("city", pre_filters=[{"column": "city", "op": "~", "value": "a"}])], "the op"),
    ([item("city", pre_filters=[{"column": "city", "op": "IN", "value": "a"}])], "a list for IN"),
    ([item("city", pre_filters=[{"column": "city", "sql": "true"}])], "or {sql}"),
    ([item("city", scope_tabs=["Nowhere"])], "Summary"),
    ([item("city", scope_chart_ids=[4])], "not on the dashboard"),
    ([item("city", scope_tabs=["Summary"], scope_chart_ids=[2])], "one of scope_tabs"),
])
def test_a_filter_that_would_not_work_is_refused(site, items, said):
    assert said in site.refusal(site.tabbed(), add=items)


def test_a_value_that_row_rules_hide_is_refused_like_one_that_no_row_has(site):
    board = site.tabbed()
    hidden, absent = (site.refusal(board, add=[item("category", default_value=[value])])
                      for value in ("Internal", "Internam"))
    assert hidden.replace("Internal", "Internam") == absent and "Apparel" in absent
    site.sql("INSERT INTO dashboard_user (dashboard_id, user_id) VALUES (%s, 5)", board)
    assert site.manage(board, "devon", add=[item("category", default_value=["Internal"])]).value


def test_a_time_is_given_as_list_filter_values_shows_it(site):
    board, day = site.added(item("order_date"))
    [first] = site.daemon.client("alice").values(board, "", filter=day, limit=1).value["values"]
    site.manage(board, update=[{"id": day, "default_value": [first]}]).value
    [stored] = site.filters(board)[day]["defaultDataMask"]["filterState"]["value"]
    assert site.sql("SELECT extract(epoch FROM %s::timestamp) * 1000", first) == [(stored,)]


def test_a_parents_new_default_must_leave_its_childs_offered(site):
    board, region, country = site.added(
        item("region"), item("country", parents=["Region"], default_value=["France"]))
    africa = {"id": region, "default_value": ["Africa"]}
    assert 'Filter "Country"' in site.refusal(board, update=[africa])
    site.manage(board, update=[africa, {"id": country, "default_value": ["Kenya"]}]).value


@pytest.mark.parametrize("change, is_kept", [
    ({"column": "city"}, False), ({"default_to_first_item": True}, False),
    ({"multi_select": False}, False), ({"default_value": []}, False),
    ({"name": "Land", "default_value": None, "column": "country"}, True),
    ({"search_all_options": True}, True),
], ids=str)
def test_a_default_goes_only_when_it_no_longer_fits(site, change, is_kept):
    board, country = site.added(item("country", default_value=["France", "Kenya"]))
    before = site.filters(board)[country]["defaultDataMask"]
    site.manage(board, update=[{"id": country} | change]).value
    assert site.filters(board)[country]["defaultDataMask"] == (before if is_kept else NO_DEFAULT)


def test_an_empty_value_clears_a_setting(site):
    board, country, *_ = site.added(*WHOLE)
    cleared = {"parents": [], "pre_filters": [], "pre_filter_time_range": "", "time_column": "",
               "sort_metric": "", "scope_tabs": [], "description": ""}
    shown = site.manage(board, update=[{"id": country} | cleared]).value["filters"][0]
    saved = site.filters(board)[country]
    assert not shown.keys() & (cleared.keys() | {"scope_chart_ids"})
    assert not saved.keys() & {"adhoc_filters", "time_range", "granularity_sqla", "sortMetric"}
    assert saved["scope"] == {"rootPath": ["ROOT_ID"], "excluded": []}


def saved_cascade(site):
    return site.tabbed(
        select("region", "region", type="NATIVE_FILTER"),
        {"id": "NATIVE_FILTER_DIVIDER-1", "type": "DIVIDER", "title": "More"},
        select("country", "country", type="NATIVE_FILTER", cascadeParentIds=[REGION], own=[1]))


def test_one_call_removes_updates_reorders_and_adds(site):
    board, divider = saved_cascade(site), "NATIVE_FILTER_DIVIDER-1"
    reply = site.manage(board, remove=[REGION], reorder=[COUNTRY, divider],
                        update=[{"id": COUNTRY, "name": "Land"}, {"id": divider, "name": "Less"}],
                        add=[item("city", parents=["land"])]).value
    saved, [city] = site.filters(board), reply["added_filter_ids"]
    assert list(saved) == [one["id"] for one in reply["filters"]] == [COUNTRY, divider, city]
    assert (reply["updated_filter_ids"], reply["removed_filter_ids"]) == (
        [COUNTRY, divider], [REGION])
    assert (saved[COUNTRY]["cascadeParentIds"], saved[COUNTRY]["own"]) == ([], [1])
    assert (saved[city]["cascadeParentIds"], saved[divider]["title"]) == ([COUNTRY], "Less")


@pytest.mark.parametrize("change, said", [
    ({}, "send add, update"),
    ({"remove": ["NATIVE_FILTER-regio"]}, f"(nearest: region [{REGION}]"),
    ({"update": [{"id": "nope"}]}, "no filter has this ID"),
    ({"update": [{"id": REGION}, {"id": REGION}]}, "updated twice"),
    ({"update": [{"id": REGION}], "remove": [REGION]}, "both updated and removed"),
    ({"update": [{"id": REGION, "default_time_range": "2023"}]}, "takes no default_time_range"),
    ({"update": [{"id": REGION, "filter_type": "filter_range"}]}, "cannot change"),
    ({"update": [{"id": REGION, "targets": [{}]}]}, "dataset_id and column"),
    ({"update": [{"id": REGION, "multiselect": True}]}, "multi_select"),
    ({"update": [{"id": REGION, "parents": [COUNTRY]}]}, "region → country → region"),
    ({"add": [item("city", parents=[REGION])], "remove": [REGION]}, "its parent"),
    ({"reorder": [COUNTRY, REGION]}, f"stay: region [{REGION}], More ["),
    ({"reorder": [COUNTRY, REGION, REGION]}, "once each"),
    ({"reorder": [COUNTRY, REGION, "NATIVE_FILTER_DIVIDER-1"], "remove": [REGION]}, "once each"),
], ids=str)
def test_a_bad_request_changes_nothing(site, change, said):
    assert said in site.refusal(saved_cascade(site), **change)


def test_names_stand_for_ids(site):
    board, divider = saved_cascade(site), "NATIVE_FILTER_DIVIDER-1"
    reply = site.manage(board, remove=["Region"], reorder=["country", "More"],
                        update=[{"id": "country", "name": "Land"}]).value
    assert (reply["updated_filter_ids"], reply["removed_filter_ids"]) == ([COUNTRY], [REGION])
    assert list(site.filters(board)) == [COUNTRY, divider] and not reply["warnings"]
    reply = site.manage(board, add=[item("city", name="land")]).value
    assert "Several filters" in reply["warnings"][0]
    said = site.refusal(board, remove=["Land"])
    assert f"Land [{COUNTRY}], land [{reply['added_filter_ids'][0]}]" in said


def test_only_touched_filters_are_given_whole(site):
    board, *_ = site.added(item("region"), item("country", parents=["Region"]), item("city"),
                           item("channel"))
    shown = site.manage(board, remove=["Region"], update=[{"id": "City", "name": "Town"}]).value
    *touched, other = site.read(board)
    assert shown["filters"] == [
        *touched, {key: other[key] for key in ("id", "name", "filter_type", "targets")}]


@pytest.mark.parametrize("sent, stored", [
    (item("quantity", default_value=["2"]), [2]),
    (item("quantity", "range", default_value=["2", "3"]), [2, 3]),
    (bare("timegrain", dataset_id=1, default_value=["month"]), ["P1M"]),
], ids=str)
def test_a_default_is_understood_as_it_is_meant(site, sent, stored):
    board, _ = site.added(sent)
    assert site.read(board)[0]["default_value"] == stored


@pytest.mark.parametrize("high, warnings", [(None, 1), (10**6, 0)])
def test_a_range_without_an_upper_end_is_warned_of(site, high, warnings):
    reply = site.manage(site.tabbed(), add=[item("quantity", "range", default_value=[2, high])])
    assert ["no upper end" in one for one in reply.value["warnings"]] == [True] * warnings


@pytest.mark.parametrize("field", ["scope_tabs", "scope_chart_ids"])
def test_an_empty_scope_is_every_chart(site, field):
    board, *ids = site.added(item("city", scope_chart_ids=[2]), item("region", **{field: []}))
    site.manage(board, update=[{"id": ids[0], field: []}]).value
    assert [one["scope"] for one in site.filters(board).values()] == [
        {"rootPath": ["ROOT_ID"], "excluded": []}] * 2


@pytest.mark.parametrize("roots", [[], ["ROOT_ID"], ["TAB-b"]], ids=str)
def test_a_filter_that_reaches_nothing_is_written_back_as_it_was(site, roots):
    board = site.tabbed(select("city", "city", type="NATIVE_FILTER",
                               scope={"rootPath": roots, "excluded": [1, 2, 3]}))
    before, shown = site.filters(board), site.read(board)
    site.manage(board, update=shown).value
    assert shown[0]["scope_chart_ids"] == [] and site.filters(board) == before


def test_a_divider_is_added(site):
    board, divider = site.added({"filter_type": "divider", "name": "Place", "description": "Where"})
    assert divider.startswith("NATIVE_FILTER_DIVIDER-") and site.filters(board)[divider] == {
        "id": divider, "type": "DIVIDER", "title": "Place", "description": "Where",
        "scope": {"rootPath": ["ROOT_ID"], "excluded": []}}


def test_only_an_editor_learns_anything(site):
    reply = json.loads(site.manage(saved_cascade(site), "dana", remove=["regio"]).error)
    assert reply["permission_denied"] and reply["filters"] == [] and REGION not in reply["error"]


def test_a_chart_that_the_layout_lacks_is_scoped_where_the_page_shows_it(site):
    board = site.tabbed()
    site.sql("INSERT INTO dashboard_slices (dashboard_id, slice_id) VALUES (%s, 4)", board)
    site.manage(board, add=[item("city", scope_chart_ids=[2, 3]),
                            item("region", scope_chart_ids=[4])]).value
    assert [one["scope"]["excluded"] for one in site.filters(board).values()] == [[1, 4], [1, 2, 3]]
    assert [one["scope_chart_ids"] for one in site.read(board)] == [[2, 3], [4]]


@pytest.mark.parametrize("has_subjects", [False, True])
def test_later_schemas(cluster, tmp_path, has_subjects):
    database = cluster.metadata("next")
    if has_subjects:
        add_subjects(database)
    with editing(database, tmp_path) as later:
        board, country, region, _, time, *_ = later.added(*WHOLE)
        assert later.read(board)[0]["parents"] == [region, time]
        later.manage(board, remove=[region]).value
        assert later.filters(board)[country]["cascadeParentIds"] == [time]


def test_a_user_whose_dropdown_is_refused_is_offered_no_values(metadata, configure, serve_shared):
    grant_what_check_asks(metadata, configure())
    metadata.sql("DELETE FROM ab_permission_view_role WHERE permission_view_id IN ("
                 " SELECT pv.id FROM ab_permission_view pv"
                 " JOIN ab_view_menu v ON v.id = view_menu_id WHERE v.name = 'Chart')")
    with metadata.session() as cursor:
        own = Editor(metadata, cursor)
        own.daemon = serve_shared()
        said = own.refusal(own.tabbed(), add=[item("country", default_value=["france"])])
    assert "permission_denied" in said and "France" not in said
