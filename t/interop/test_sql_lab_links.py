"""What save_sql_query stores, and what the readers show of it, against Superset's own API."""

from support.sql_lab import WAREHOUSE, unique


def test_a_saved_query_is_its_users_alone_in_both(lab, browser):
    client, admin = lab.daemon.client(lab.analyst), lab.daemon.client("admin")
    texts = {"label": unique("Orders & \"é\""), "sql": "SELECT 'a''b' -- 100%\nFROM orders",
             "schema": "public", "catalog": "warehouse", "description": "<b>Daily</b>"}
    saved = client.call("save_sql_query", request={"database_id": WAREHOUSE, **texts}).value
    assert saved.items() >= texts.items()
    assert saved["url"].endswith(f"/sqllab?savedQueryId={saved['id']}")

    # SQL Lab's page opens the link with this request.
    path = f"saved_query/{saved['id']}"
    status, body = browser.ask(lab.analyst, "GET", path)
    assert status == 200 and body["result"].items() >= texts.items()
    assert body["result"]["database"]["id"] == WAREHOUSE

    request = {"identifier": saved["id"]}
    assert client.call("get_saved_query_info", request=request).value.items() >= texts.items()
    listed = client.call("list_saved_queries").value["saved_queries"]
    _, theirs = browser.ask(lab.analyst, "GET", "saved_query/")
    assert [one["id"] for one in listed] == theirs["ids"] == [saved["id"]]
    assert browser.ask("admin", "GET", path)[0] == 404
    assert admin.call("get_saved_query_info", request=request).error_type == "not_found"
