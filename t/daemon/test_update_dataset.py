"""What update_dataset does without a real Superset."""

import pytest
from support.facetd import Daemon, run, write_config
from support.stand_in import Answer, StandIn

ORDERS = 1


@pytest.fixture(scope="module", params=["4.1", "6.1", "next"])
def site(request, cluster, tmp_path_factory):
    database = cluster.metadata(request.param)
    database.make_role(access="write")
    config = write_config(tmp_path_factory.mktemp("facetd"), database, superset={"url": None})
    assert run(config, "migrate").returncode == 0
    with Daemon(config) as daemon:
        yield database, daemon
    database.drop()


def update(daemon, user="admin", **fields):
    return daemon.client(user).call("update_dataset", request={"dataset_id": ORDERS, **fields})


def stored(database):
    return database.sql("SELECT description, cache_timeout, main_dttm_col, changed_on FROM tables"
                        " WHERE id = %s", ORDERS)[0]


def test_a_field_is_set_kept_cleared_and_put_back(site):
    database, daemon = site
    first = stored(database)
    trial = update(daemon, description="Mine", cache_timeout=-1, dry_run=True).value
    assert stored(database) == first and trial["change_id"] is None

    done = update(daemon, description="Mine", cache_timeout=-1).value
    assert done["changes"] == trial["changes"] and len(done["changes"]) == 2
    assert stored(database)[:3] == ("Mine", -1, first[2]) and stored(database)[3] > first[3]
    assert update(daemon, description="Mine").value["changes"] == []

    update(daemon, main_dttm_col=None).value
    daemon.client("admin").call("undo_change", request={"change_id": done["change_id"]}).value
    assert stored(database)[:3] == (*first[:2], None)


def test_a_refusal_names_its_cause(site):
    database, daemon = site
    before = stored(database)
    for fields, cause in [({}, "send table_name"), ({"sync_columns": False}, "send table_name"),
                          ({"cache_timeout": -2}, "cache_timeout"),
                          ({"table_name": None}, "table_name"),
                          ({"main_dttm_col": "regin"}, "nearest: region"),
                          ({"main_dttm_col": "region"}, "must be a time column"),
                          ({"sync_columns": True}, "Only Superset can save"),
                          ({"dataset_id": 10**12, "description": "x"}, "not found"),
                          ({"user": "emma", "description": "x"}, "Permission denied"),
                          ({"user": "alice", "description": "x"}, "only an owner")]:
        assert cause in update(daemon, **fields).error
    database.sql("UPDATE tables SET is_managed_externally = true WHERE id = %s", ORDERS)
    assert "managed externally" in update(daemon, description="x").error
    database.sql("UPDATE tables SET is_managed_externally = false WHERE id = %s", ORDERS)
    assert stored(database) == before


def test_a_sync_that_fails_is_told_from_one_that_is_not_confirmed(site, tmp_path):
    with StandIn() as superset:
        superset.gives(Answer(404))
        with Daemon(write_config(tmp_path, site[0], superset={"url": superset.url})) as daemon:
            for status, outcome in (422, "are as they were"), (504, "may have changed"):
                superset.gives(lambda: Answer(
                    status if superset.requests[-1][0].endswith("/refresh") else 200, {}))
                superset.doors["/api/v1/security/csrf_token/"] = 403
                done = update(daemon, sync_columns=True).value
                assert not done["columns_synced"] and outcome in done["warnings"][0]


def test_earlier_grants_keep_their_tools(site):
    database, daemon = site
    database.sql("REVOKE INSERT, UPDATE, DELETE ON tables, table_columns, sql_metrics FROM facetd")
    with Daemon(daemon.config) as restarted:
        offered = restarted.client("admin").offered()
    assert "delete_chart" in offered and "update_dataset" not in offered
    assert "ON sql_metrics, table_columns, tables TO facetd;" in run(daemon.config, "check").stdout
    database.make_role(access="write")
