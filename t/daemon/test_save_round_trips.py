"""A save takes few round trips to the metadata database, even while Superset writes to it."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.boards import AUDITORS, DANA, Boards, default, grant_what_check_asks, layout, select
from support.charts import PIE
from support.facetd import Daemon, write_config
from support.process import wait_for
from support.round_trips import RoundTrips
from support.stored_tokens import migrate

FILTERS = "native_filter_configuration"
REGION = "NATIVE_FILTER-region"
GRAIN = select("grain", "order_date", filterType="filter_timegrain")
NEW_DEFAULT = {"json_metadata_overrides": {FILTERS: [{"id": REGION} | default(["Africa"])]}}
AFRICA = {"filter_name_or_id": REGION, "values": ["Africa"]}

SAVES = {
    "title": ("update_dashboard", {"title": "After"}),
    "layout": ("update_dashboard", {"position_json": layout(1, 2), "refresh_frequency": 60,
                                    "tags": [900]}),
    "owners": ("manage_dashboard_owners", {"add_owner_ids": [DANA]}),
    "roles": ("manage_dashboard_roles", {"add_role_ids": [AUDITORS]}),
    "certification": ("manage_dashboard_certification", {"certified_by": "Finance"}),
    "added chart": ("add_chart_to_existing_dashboard", {"chart_id": 2}),
    "removed chart": ("remove_chart_from_dashboard", {"chart_id": 1}),
    "new chart": ("generate_chart", {"dataset_id": 1, "config": PIE, "save_chart": True}),
    "chart name": ("update_chart", {"identifier": 4, "chart_name": "A", "generate_preview": False}),
    "chart": ("update_chart", {"identifier": 5, "config": PIE, "generate_preview": False}),
    "chart patch": ("update_chart", {
        "identifier": 2, "time_range": "2024", "generate_preview": False,
        "add_filters": [{"column": "category", "op": "=", "value": "Apparel"}]}),
    "chart's dataset": ("update_chart", {
        "identifier": 3, "dataset_id": 900, "config": PIE, "generate_preview": False}),
    "link": ("apply_dashboard_filters", {"dashboard_id": 1, "filters": [
        {"filter_name_or_id": "NATIVE_FILTER-region", "values": ["Africa"]}]}),
}


@pytest.fixture(scope="module")
def site(cluster, tmp_path_factory):
    metadata = cluster.metadata()
    metadata.sql("INSERT INTO tag (id, name, type) VALUES (900, 'kept', 'custom')")
    metadata.sql("""
        INSERT INTO tables (id, table_name, schema, catalog, database_id)
        SELECT 900, 'copy', schema, catalog, database_id FROM tables WHERE id = 1;
        UPDATE tables SET sql = (SELECT 'SELECT * FROM ' || concat_ws('.', schema, table_name)
                                 FROM tables WHERE id = 1) WHERE id = 900;
        INSERT INTO table_columns (id, table_id, column_name, type, expression)
        SELECT id + 90000, 900, column_name, type, expression FROM table_columns WHERE table_id = 1;
        INSERT INTO sql_metrics (id, table_id, metric_name, expression)
        SELECT id + 90000, 900, metric_name, expression FROM sql_metrics WHERE table_id = 1""")
    with RoundTrips(metadata) as trips, metadata.session() as cursor:
        config = write_config(tmp_path_factory.mktemp("facetd"), metadata, superset=trips.settings)
        grant_what_check_asks(metadata, config)
        migrate(config)
        with Daemon(config) as daemon:
            client = daemon.client("admin")
            # The first link of a site also makes the salt.
            assert client.call(SAVES["link"][0], request=SAVES["link"][1]).value
            yield Boards(metadata, cursor), trips, client


def void_the_cache(boards, client):
    """Commits a new dashboard, and returns it."""
    assert client.call("health_check").value
    # Within 2 ms of a snapshot the daemon expects no commit, and a wrong guess costs a round trip.
    time.sleep(0.003)
    return boards.new()


@pytest.mark.parametrize("save", SAVES)
def test_a_save_takes_at_most_five_round_trips(site, save):
    (boards, trips, client), (tool, request) = site, SAVES[save]
    board = void_the_cache(boards, client)
    if "dashboard" in tool and "dashboard_id" not in request:
        request = {"dashboard_id" if "chart" in tool else "identifier": board, **request}
    assert 0 < trips.during(lambda: client.call(tool, request=request).value) <= 5
    assert b"COMMIT" in trips.batches[-1]


FILTER_SAVES = {
    "default": ("update_dashboard", NEW_DEFAULT),
    "dataset": ("update_dashboard", {"json_metadata_overrides": {
        FILTERS: [select("region", "region", 900)]}}),
    "dataset and default": ("update_dashboard", {"json_metadata_overrides": {
        FILTERS: [select("region", "region", 900, **default(["Africa"]))]}}),
    "item": ("manage_native_filters", {"update": [{"id": REGION, "default_value": ["Africa"]}]}),
    "new item": ("manage_native_filters", {"add": [{
        "filter_type": "filter_select", "name": "City", "dataset_id": 900, "column": "city",
        "parents": [REGION], "scope_chart_ids": [1]}]}),
    "link": ("apply_dashboard_filters", {"filters": [AFRICA]}),
    "grain": ("apply_dashboard_filters", {"filters": [
        {"filter_name_or_id": "grain", "time_grain": ["P1M"]}]}),
    "base": ("apply_dashboard_filters", {"filters": [AFRICA]}),
    "words": ("resolve_dashboard_filters", {"terms": [{"text": "Africa"}], "apply": True}),
}


def board_with_filters(boards, padding=0):
    return boards.new(json_metadata=json.dumps({
        FILTERS: [select("region", "region", type="NATIVE_FILTER"), GRAIN],
        "color_namespace": "a" * padding}))


@pytest.mark.parametrize("padding", [0, 9000], ids=["short", "long"])
@pytest.mark.parametrize("save", FILTER_SAVES)
def test_a_save_of_filters_takes_at_most_five_round_trips(site, save, padding):
    (boards, trips, client), (tool, request) = site, FILTER_SAVES[save]
    board = board_with_filters(boards, padding)
    request = {"dashboard_id" if tool.startswith("apply") else "identifier": board, **request}

    # This also parses a long text, which takes one round trip for each version of it.
    link = client.call("apply_dashboard_filters",
                       request={"dashboard_id": board, **FILTER_SAVES["grain"][1]}).value
    if save == "base":
        request["base_permalink_key"] = link["permalink_key"]
    void_the_cache(boards, client)
    assert trips.during(lambda: client.call(tool, request=request).value) <= 5
    assert b"COMMIT" in trips.batches[-1]


@pytest.mark.parametrize("column, is_saved", [("region", True), ("country", False)])
def test_an_edit_made_during_the_trial_is_kept_and_tried(site, column, is_saved):
    boards, trips, client = site
    board = board_with_filters(boards)
    theirs = {FILTERS: [select("region", column, type="NATIVE_FILTER", description="Theirs")]}
    [(table,)] = boards.sql("SELECT concat_ws('.', schema, table_name) FROM tables WHERE id = 1")
    with ThreadPoolExecutor(1) as pool, boards.metadata.cluster.warehouse.session() as warehouse:
        warehouse.execute(f"BEGIN; LOCK {table}")
        try:
            call = pool.submit(client.call, "update_dashboard",
                               request={"identifier": board, **NEW_DEFAULT})
            wait_for("the trial", lambda: boards.sql("SELECT 1 FROM pg_locks WHERE NOT granted"))
            boards.sql("UPDATE dashboards SET json_metadata = %s WHERE id = %s",
                       json.dumps(theirs), board)
        finally:
            warehouse.execute("COMMIT")
        reply = call.result()
    assert reply.value if is_saved else "does not offer" in reply.error
    saved = boards.filters(board)[REGION]
    assert (saved["description"], "defaultDataMask" in saved) == ("Theirs", is_saved)


@pytest.mark.parametrize("before, after", [(9000, 9000), (0, 9000), (9000, 0)])
def test_long_metadata_is_read_back_before_the_commit(site, before, after):
    boards, trips, client = site
    board = boards.new(json_metadata=json.dumps({"color_namespace": "a" * before}))
    request = {"identifier": board, "json_metadata_overrides": {"color_namespace": "b" * after}}
    assert trips.during(lambda: client.call("update_dashboard", request=request).value) <= 5
    assert b"COMMIT" in trips.batches[-1]
    assert json.loads(boards.row(board)["json_metadata"])["color_namespace"] == "b" * after


def test_a_link_that_meets_a_lock_commits_only_once_it_has_it(site):
    (boards, trips, client), (tool, request) = site, SAVES["link"]
    trips.batches = []
    with ThreadPoolExecutor(1) as pool:
        boards.sql("BEGIN; LOCK key_value IN SHARE MODE")
        try:
            call = pool.submit(client.call, tool, request=request)
            wait_for("the second try", lambda: b"ROLLBACK TO" in b"".join(trips.batches))
            assert b"COMMIT" not in trips.batches[-1]
        finally:
            boards.sql("COMMIT")
        assert call.result().value["permalink_key"]
    assert b"COMMIT" in trips.batches[-1]
