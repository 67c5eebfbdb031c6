"""Edits that Superset's API saves: several at once, and one that fails halfway."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.boards import Boards, grant_what_check_asks
from support.charts import PIE
from support.pgbouncer import pgbouncer
from support.stand_in import Answer, StandIn
from support.stored_tokens import migrate


@pytest.fixture
def boards(metadata, configure):
    grant_what_check_asks(metadata, config := configure())
    migrate(config)
    with metadata.session() as cursor:
        yield Boards(metadata, cursor)


@pytest.fixture
def superset():
    with StandIn() as stand_in:
        yield stand_in


def open_doors(superset, *paths):
    superset.doors |= {f"/api/v1/{path}": 200 for path in paths}
    superset.doors["/api/v1/security/csrf_token/"] = 403


@pytest.mark.parametrize("route", ["custom hooks", "version history"])
def test_simultaneous_edits_are_all_kept(cluster, metadata, boards, superset, serve, route):
    board, charts = boards.new(), [2, 3, 4, 5]

    def save():
        settings = json.loads(json.loads(superset.requests[-1][2])["json_metadata"])
        with metadata.session() as cursor:
            if positions := settings.pop("positions", None):
                cursor.execute("""
                    UPDATE dashboards SET position_json = %(layout)s WHERE id = %(board)s;
                    DELETE FROM dashboard_slices WHERE dashboard_id = %(board)s;
                    INSERT INTO dashboard_slices (dashboard_id, slice_id)
                    SELECT %(board)s, jsonb_path_query(%(layout)s, '$.*.meta.chartId')::int""",
                               {"layout": json.dumps(positions), "board": board})
            cursor.execute("UPDATE dashboards SET json_metadata = %s WHERE id = %s",
                           [json.dumps(settings), board])
        return Answer(200, {})

    superset.gives(save)
    open_doors(superset, f"dashboard/{board}", *(f"chart/{chart}" for chart in charts),
               *(f"dataset/{dataset}" for (dataset,) in boards.sql("SELECT id FROM tables")))
    settings = {"url": superset.url}
    if route == "custom hooks":
        settings["hooks"] = "custom"
    else:
        boards.sql("CREATE TABLE dashboards_version ()")
    edits = [("add_chart_to_existing_dashboard", {"chart_id": chart}) for chart in charts] + [
        ("manage_native_filters", {"add": [{"filter_type": "filter_time", "name": name}]})
        for name in "abcd"]
    with pgbouncer(cluster, 2) as port, ThreadPoolExecutor(len(edits)) as threads:
        pooled = metadata.uri("facetd").replace(f":{cluster.port}/", f":{port}/")
        daemons = [serve(superset=settings | more)
                   for more in ({"connections": 1}, {"metadata": pooled})]
        calls = [threads.submit(daemons[number % 2].client("admin").call, tool,
                                request={"dashboard_id": board, **request})
                 for number, (tool, request) in enumerate(edits)]
        changes = [call.result().value["change_id"] for call in calls]
        assert not boards.sql("SELECT pid FROM pg_locks JOIN pg_stat_activity USING (pid)"
                              " WHERE state = 'idle' AND locktype = 'advisory'"
                              " AND datname = current_database()")
    assert boards.charts(board) == [1, *charts]
    assert sorted(one["name"] for one in boards.filters(board).values()) == list("abcd")
    assert sorted(boards.sql("SELECT change_id, is_pending FROM facetd.history")) == sorted(
        (change, False) for change in changes)


@pytest.mark.parametrize("is_deleted", [True, False])
def test_a_discarded_chart_leaves_no_history(boards, superset, serve, is_deleted):
    def answer():
        path = superset.requests[-1][0]
        if path == "/api/v1/chart/data":
            return Answer(body={"result": [{"colnames": ["region"], "coltypes": [1],
                                            "error": None, "data": [{"region": "Asia"}]}]})
        if path == "/api/v1/chart/":
            boards.sql("INSERT INTO slices (id, uuid, slice_name, datasource_id, datasource_type)"
                       " VALUES (900, gen_random_uuid(), 'Made', 1, 'table')")
            return Answer(201, {"id": 900})
        if path == "/api/v1/chart/900" and is_deleted:
            boards.sql("DELETE FROM slices WHERE id = 900")
            return Answer(200, {})
        return Answer(422, {})

    superset.gives(answer)
    open_doors(superset, "dataset/1", "chart/900")
    client = serve(superset={"url": superset.url, "hooks": "custom"}).client("admin")
    assert client.call("generate_dashboard", request={
        "dashboard_title": "Refused", "charts": [{"dataset_id": 1, "config": PIE}]}).is_error
    assert [path for path, *_ in superset.requests[-2:]] == [
        "/api/v1/dashboard/", "/api/v1/chart/900"]
    assert len(client.call("list_changes", request={}).value["history"]) == (not is_deleted)
    assert boards.sql("SELECT object_id FROM facetd.history") == [(900,)] * (not is_deleted)
