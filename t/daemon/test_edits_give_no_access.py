"""Nobody gains a chart, a dataset or a filter's value by building, copying or undoing.

With DASHBOARD_RBAC a dashboard lends its datasets to its roles. So each attempt ends with the user
publishing all their dashboards to their own roles, and reading whatever these then offer.
"""

import json

import pytest

from support.boards import ADMIN, EMMA, Boards, default, layout, select
from support.facetd import Daemon, write_config
from support.releases import add_subjects
from support.stored_tokens import migrate

PAYROLL, EMPLOYEES = 15, 5
HIDDEN_REGION = "North America"  # by Emma's row rule
BY_DEPARTMENT = {"chart_type": "pie", "dimension": "department",
                 "metric": {"name": "department", "aggregate": "COUNT"}}
DEPARTMENT = {"filter_type": "filter_select", "name": "Team", "dataset_id": EMPLOYEES,
              "column": "department"}
REGION = {"filter_type": "filter_select", "name": "Area", "dataset_id": 1, "column": "region"}
FEATURES = "DASHBOARD_RBAC ENABLE_VIEWERS VIEWER_PROMISCUOUS_MODE"


class Site(Boards):
    def call(self, user, tool, **request):
        return self.daemon.client(user).call(tool, request=request)

    def change(self, tool, **request):
        return self.call("admin", tool, **request).value["change_id"]

    def with_filters(self, owner, *filters, **fields):
        return self.new(owner, json_metadata=json.dumps({"native_filter_configuration": filters}),
                        **fields)

    def reads_payroll(self, user="emma"):
        [(number, roles)] = self.sql(
            "SELECT u.id, array_agg(role_id) FROM ab_user u JOIN ab_user_role ON user_id = u.id"
            " WHERE username = %s GROUP BY 1", user)
        for board, in self.sql("SELECT id FROM dashboards WHERE id > %s", self.last):
            if number not in self.owners(board):
                continue
            assert self.call(user, "update_dashboard", identifier=board, published=True).value
            assert self.call(user, "manage_dashboard_roles", identifier=board,
                             add_role_ids=roles).value
            charts = self.sql("SELECT id FROM slices WHERE id = ANY (%s) AND datasource_id = %s",
                              self.charts(board), EMPLOYEES)
            filters = json.loads(self.row(board)["json_metadata"] or "{}").get(
                "native_filter_configuration", [])
            if any(not self.call(user, "get_chart_data", identifier=chart,
                                 dashboard_id=board).is_error for chart, in charts) or any(
                    self.department in self.call(user, "list_filter_values", identifier=board,
                                                 filter=one["id"]).text for one in filters):
                return True
        return False


@pytest.fixture(scope="module", params=["4.1", "development"])
def running(request, cluster, tmp_path_factory):
    database = cluster.metadata(request.param.replace("development", "next"))
    if request.param == "development":
        add_subjects(database)
    database.make_role(access="write")
    config = write_config(tmp_path_factory.mktemp("facetd"), database,
                          superset={"features": FEATURES})
    migrate(config)
    with database.session() as cursor, Daemon(config) as daemon:
        made = Site(database, cursor)
        made.daemon = daemon
        [(made.department,)] = cluster.warehouse.sql("SELECT min(department) FROM hr.employees")
        yield made


@pytest.fixture
def site(running):
    [(running.last,)] = running.sql("SELECT max(id) FROM dashboards")
    return running


@pytest.mark.parametrize("part", ["chart", "filter"])
def test_what_an_admin_puts_on_her_dashboard_is_lent(site, part):
    """So the other tests would see a gain."""
    board = site.new(EMMA)
    assert not site.reads_payroll()
    if part == "chart":
        site.change("add_chart_to_existing_dashboard", dashboard_id=board, chart_id=PAYROLL)
    else:
        site.change("manage_native_filters", dashboard_id=board, add=[DEPARTMENT])
    assert site.reads_payroll()


@pytest.mark.parametrize("dry_run", [False, True])
def test_building_on_closed_data_is_refused(site, dry_run):
    board = site.with_filters(EMMA, select("region", "region"))
    retarget = {"id": "NATIVE_FILTER-region", "dataset_id": EMPLOYEES, "column": "department"}
    for tool, request in [
            ("generate_dashboard", {"chart_ids": [1, PAYROLL]}),
            ("generate_dashboard", {"chart_ids": [1, PAYROLL],
                                    "position_json": layout(1, PAYROLL)}),
            ("generate_dashboard", {"charts": [
                {"dataset_id": EMPLOYEES, "config": BY_DEPARTMENT}]}),
            ("generate_dashboard", {"chart_ids": [1], "filters": [DEPARTMENT]}),
            ("generate_dashboard", {"chart_ids": [1], "json_metadata_overrides": {
                "native_filter_configuration": [select("team", "department", EMPLOYEES)]}}),
            ("add_chart_to_existing_dashboard", {"dashboard_id": board, "chart_id": PAYROLL}),
            ("update_dashboard", {"identifier": board, "position_json": layout(1, PAYROLL)}),
            ("manage_native_filters", {"dashboard_id": board, "add": [DEPARTMENT]}),
            ("manage_native_filters", {"dashboard_id": board, "update": [retarget]})]:
        error = site.call("emma", tool, **request, dry_run=dry_run).error
        assert "Payroll" not in error and "employees" not in error
        assert site.call("admin", tool, **request, dry_run=True).value, "the request is sound"
    assert not site.reads_payroll()


def test_a_chart_that_only_the_layout_names_is_not_linked(site):
    board = site.new(EMMA, position_json=json.dumps(layout(1, PAYROLL)))
    site.call("emma", "manage_dashboard_markdown", dashboard_id=board,
              add=[{"component_type": "divider"}])
    for slices in False, True:
        site.call("emma", "duplicate_dashboard", dashboard_id=board, dashboard_title="Copy",
                  duplicate_slices=slices)
    site.call("emma", "generate_dashboard", chart_ids=[1], position_json=layout(1, PAYROLL))
    assert "Payroll" not in site.call("emma", "get_dashboard_layout", identifier=board).text
    assert not site.reads_payroll()


@pytest.mark.parametrize("widening", [
    {"column": "id"}, {"pre_filters": []}, {"sort_metric": "count"}])
def test_a_lent_filter_cannot_be_made_to_offer_more(site, widening):
    board = site.new(EMMA)
    [key] = site.call("admin", "manage_native_filters", dashboard_id=board, add=[DEPARTMENT | {
        "pre_filters": [{"column": "department", "op": "!=", "value": site.department}]}]
    ).value["added_filter_ids"]
    assert not site.reads_payroll()
    request = {"dashboard_id": board, "update": [{"id": key} | widening]}
    assert site.call("emma", "manage_native_filters", **request).error
    assert site.call("admin", "manage_native_filters", **request).value


def test_a_default_does_not_tell_whether_a_hidden_value_exists(site):
    def attempt(user, value):
        return site.call(user, "manage_native_filters", dashboard_id=board, dry_run=True,
                         add=[REGION | {"default_value": [value]}])

    board = site.new(EMMA)
    assert attempt("admin", HIDDEN_REGION).value
    hidden, missing = (json.loads(attempt("emma", value).error.replace(value, "?"))["error"]
                       for value in (HIDDEN_REGION, "Nowhere"))
    assert hidden == missing


@pytest.mark.parametrize("slices", [False, True])
@pytest.mark.parametrize("part", ["chart", "filter"])
def test_a_copy_holds_no_closed_data(site, part, slices):
    if part == "chart":
        board = site.new(EMMA)
        site.change("add_chart_to_existing_dashboard", dashboard_id=board, chart_id=PAYROLL)
    else:
        board = site.with_filters(EMMA, select("team", "department", EMPLOYEES))
    site.last = board
    site.call("emma", "duplicate_dashboard", dashboard_id=board, dashboard_title="Copy",
              duplicate_slices=slices)
    assert not site.reads_payroll()


def test_undoing_brings_no_closed_data_back(site):
    board = site.with_filters(EMMA, select("team", "department", EMPLOYEES),
                              select("other", "department", EMPLOYEES))
    site.change("add_chart_to_existing_dashboard", dashboard_id=board, chart_id=PAYROLL)
    changes = [
        site.change("remove_chart_from_dashboard", dashboard_id=board, chart_id=PAYROLL),
        site.change("manage_native_filters", dashboard_id=board, remove=["NATIVE_FILTER-team"]),
        site.change("manage_native_filters", dashboard_id=board, update=[
            {"id": "NATIVE_FILTER-other", "dataset_id": 1, "column": "region"}])]
    for change in changes:
        assert site.call("emma", "undo_change", change_id=change).error
    assert not site.reads_payroll()
    for change in reversed(changes):
        assert site.call("admin", "undo_change", change_id=change).value
    assert site.reads_payroll()


@pytest.mark.parametrize("running", ["4.1"], indirect=True)
def test_undoing_does_not_move_her_chart_to_closed_data(site):
    chart = site.call("emma", "generate_chart", dataset_id=1, save_chart=True, config={
        "chart_type": "pie", "dimension": "region", "metric": "count"}).value["chart"]["id"]
    assert site.call("emma", "generate_dashboard", chart_ids=[chart]).value
    for dataset, config in (EMPLOYEES, BY_DEPARTMENT), (1, {
            "chart_type": "pie", "dimension": "region", "metric": "count"}):
        change = site.change("update_chart", identifier=chart, dataset_id=dataset, config=config,
                             generate_preview=False)
    assert site.call("emma", "undo_change", change_id=change).error
    assert not site.reads_payroll()


def test_history_shows_no_value_outside_her_row_rules(site):
    board = site.with_filters(EMMA, select("region", "region") | default([HIDDEN_REGION]))
    change = site.change("manage_native_filters", dashboard_id=board,
                         remove=["NATIVE_FILTER-region"])
    history = {"object_type": "dashboard", "identifier": board}
    assert HIDDEN_REGION in site.call("admin", "list_changes", **history).text
    for tool, request in [("list_changes", history),
                          ("undo_change", {"change_id": change, "dry_run": True}),
                          ("undo_change", {"change_id": change}),
                          ("get_dashboard_info", {"identifier": board})]:
        assert HIDDEN_REGION not in site.call("emma", tool, **request).text, tool


def test_a_reader_neither_sees_nor_undoes_a_change(site):
    board = site.new(ADMIN, description="An old secret")
    change = site.change("update_dashboard", identifier=board, description="")
    assert site.call("emma", "get_dashboard_info", identifier=board).value
    for tool, request in [("list_changes", {"object_type": "dashboard", "identifier": board}),
                          ("undo_change", {"change_id": change, "dry_run": True})]:
        assert "secret" not in site.call("emma", tool, **request).text
    assert site.call("emma", "undo_change", change_id=change).error
