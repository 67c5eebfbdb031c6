"""The tool `search`: what it finds, and that it knows only what the caller may list."""

import json
import random
import signal

import pytest

from support import sampling, tokens
from support.catalog import ids
from support.facetd import Daemon, write_config
from support.releases import add_subjects

TYPES = "dashboard", "chart", "dataset"
WORDS = ("revenue region tickets queue spend orders country payroll sales units summary supplier "
         "revnue countries zebra").split()
EMBEDDED = "5f0c1a52-7d0e-4c3b-9a55-0e6b1d2c3f40"
HINT = "Few synonyms match, so try other words for these."
CLOSED = list(range(500, 560))  # more dashboards than a reply holds


def ask(client, query, **more):
    return client.call("search", request={"query": query, **more})


def found(client, query, **more):
    return [(one["type"], one["id"]) for one in ask(client, query, **more).value["results"]]


def tabbed(name):
    return {"ROOT_ID": {"type": "ROOT", "children": ["TABS-1"]},
            "TABS-1": {"type": "TABS", "children": ["TAB-1"]},
            "TAB-1": {"type": "TAB", "meta": {"text": name}}}


def test_a_question_finds_its_dashboard(daemon):
    first = ask(daemon.client("alice"), "Which dashboard has tickets by queue?").value["results"][0]
    assert first.pop("url").endswith("/superset/dashboard/support/")
    assert first == {"type": "dashboard", "id": 2, "name": "Customer Care",
                     "matched": {"filter": "queue", "chart": "tickets"},
                     "best_chart": {"id": 13, "name": "Open Tickets"}}
    assert found(daemon.client("alice"), "tickets by queue")[0] == ("dashboard", 2)
    assert ask(daemon.client("nora"), "tickets by queue").value == {
        "results": [], "has_more": False, "unmatched_words": ["tickets", "queue"], "hint": HINT}


def test_words_that_match_nothing_are_named(daemon):
    alice = daemon.client("alice")
    partly = ask(alice, "what we pay our carriers").value
    assert partly["results"] and (partly["unmatched_words"], partly["hint"]) == (["carriers"], HINT)
    assert ask(alice, "carriers").value == {
        "results": [], "has_more": False, "unmatched_words": ["carriers"], "hint": HINT}
    assert set(ask(alice, "revnue by region").value) == {"results", "has_more"}


def test_a_synonym_ranks_below_the_word_and_is_named(metadata, serve_shared):
    metadata.sql("""
        UPDATE dashboards SET dashboard_title = 'Prospects' WHERE id = 1;
        UPDATE dashboards SET dashboard_title = 'Leads' WHERE id = 2;
        UPDATE slices SET slice_name = 'Prospect' WHERE id = 13""")
    admin = serve_shared().client("admin")
    reply = ask(admin, "leads", types=["dashboard"]).value
    assert [(one["id"], one["matched"]) for one in reply["results"]] == [
        (2, {"title": "leads"}), (1, {"title": "prospect (for leads)"})]
    assert "unmatched_words" not in reply
    metadata.sql("UPDATE dashboards SET dashboard_title = 'Care' WHERE id = 2")
    assert ask(admin, "leads", types=["dashboard"]).value["results"][1]["matched"] == {
        "chart": "prospect (for leads)"}


def test_the_first_result_names_up_to_50_dashboards(metadata, serve_shared):
    admin = serve_shared().client("admin")
    metadata.sql("""
        UPDATE slices SET slice_name = 'Zebra' WHERE id IN (1, 2);
        DELETE FROM dashboard_slices WHERE slice_id IN (1, 2)""")
    for added, has_more in (range(500, 550), False), ([550], True):
        metadata.sql("""
            WITH board AS (INSERT INTO dashboards (id, dashboard_title, published)
                           SELECT unnest(%s::int[]), 'Board', true RETURNING id)
            INSERT INTO dashboard_slices (id, dashboard_id, slice_id)
            SELECT id * 10 + chart, id, chart FROM board, generate_series(1, 2) chart""",
                     list(added))
        results = ask(admin, "zebra", types=["chart"]).value["results"]
        assert [(len(one["dashboards"]), "has_more_dashboards" in one) for one in results] == [
            (50, has_more), (5, True)]


@pytest.mark.parametrize("tool", [
    "get_chart_info", "get_chart_data", "get_chart_sql", "get_chart_preview", "get_dataset_info",
    "get_dashboard_info", "get_dashboard_data", "get_dashboard_layout", "get_dashboard_datasets"])
def test_an_unknown_title_as_an_identifier_points_to_search(daemon, tool):
    alice = daemon.client("alice")
    for identifier, points in ("No such title", True), (99999, False), (EMBEDDED[:-1] + "f", False):
        result = alice.call(tool, request={"identifier": identifier})
        assert result.error_type in ("not_found", "NotFound")
        assert ("`search` finds them" in result.text) == points


def test_a_name_as_a_dataset_to_query_points_to_search(daemon):
    assert "`search` finds them" in daemon.client("alice").call(
        "query_dataset", request={"dataset_id": "no such name", "metrics": ["count"]}).text


@pytest.mark.parametrize("query", ["revenue by region", "RÉGIONS revenue", "revnue region"])
def test_a_chart_names_its_dashboards(daemon, query):
    first = ask(daemon.client("admin"), query).value["results"][0]
    assert (first["name"], first["url"].split("?")[1]) == ("Revenue by Region", "slice_id=2")
    assert {one["id"] for one in first["dashboards"]} == {1, 4, 6}


def test_a_dashboard_is_found_by_a_title_in_its_layout(daemon):
    victor = daemon.client("victor")
    assert ids(victor, "charts") == []
    [only] = ask(victor, "total spend").value["results"]
    assert (only["id"], only["matched"]) == (4, {"chart": "total spend"})
    assert "best_chart" not in only


def test_types_and_limits(daemon):
    admin = daemon.client("admin")
    assert found(admin, "tickets", types=["dataset", "chart"]) == [("chart", 13), ("dataset", 3)]
    cut = ask(admin, "total revenue", limit=1).value
    [chart] = cut["results"]
    assert cut["has_more"] and "has_more_dashboards" not in chart and len(chart["dashboards"]) > 5
    assert "a word or a number" in ask(admin, " ?\0 ").error
    assert "at most 16 words" in ask(admin, " ".join(map(str, range(17)))).error
    assert found(admin, "zebra%' OR true --") == []


def test_the_data_model_is_only_for_those_who_may_know_it(daemon):
    assert ("chart", 13) in found(daemon.client("admin"), "customer care")
    assert found(daemon.client("admin"), "device id", types=["dashboard"])[0] == ("dashboard", 2)
    guest = daemon.guest(2)
    assert ask(guest, "device").value["results"][0]["matched"] == {"filter": "device"}
    assert found(guest, "id") == found(guest, "revenue") == []
    assert found(daemon.client("dana"), "revenue") != []
    assert found(daemon.client("dana"), "public") == []
    assert "Restricted" in ask(daemon.client("dana"), "orders", types=["dataset"]).text


def test_roles_scopes_and_custom_hooks_bind_it(daemon, serve_shared):
    narrow = daemon.client_with(tokens.mint("admin", scope="superset:dashboard:read"))
    assert found(narrow, "open") == [("dashboard", 2)]
    assert "best_chart" not in ask(narrow, "tickets").value["results"][0]
    assert narrow.request("tools/call", name="search", arguments={
        "request": {"query": "open", "types": ["chart"]}}).status == 403
    assert "Permission denied: can_read" in ask(daemon.client("zed"), "sales").error
    assert "only Superset can tell" in ask(
        serve_shared(superset={"hooks": "custom"}).client("alice"), "sales").error


def test_a_change_binds_the_next_search(metadata, serve_shared):
    alice = serve_shared().client("alice")
    assert found(alice, "zebra") == []
    layout = {**tabbed("Zebras"), "TAB-2": {"type": "TAB", "meta": {"text": "Okapis"}}}
    metadata.sql("UPDATE dashboards SET position_json = %s, json_metadata = '{' WHERE id = 2",
                 json.dumps(layout))
    assert ask(alice, "zebra").value["results"][0]["matched"] == {"tab": "zebra"}
    assert found(alice, "okapi") == []  # the page does not show that tab
    metadata.sql("UPDATE dashboards SET published = false WHERE id = 2;"
                 "DELETE FROM dashboard_user WHERE dashboard_id = 2")
    assert found(alice, "zebra") == []
    assert ask(alice, "open tickets").value["results"][0]["dashboards"] == []


def test_long_settings_are_read_in_pages(metadata, serve_shared):
    metadata.sql("""UPDATE dashboards SET json_metadata = json_build_object(
        'native_filter_configuration', json_build_array(json_build_object('name', 'zebra')),
        'padding', repeat('x', 900000)) WHERE id <= 7""")
    assert sorted(found(serve_shared().client("admin"), "zebra")) == [
        ("dashboard", number) for number in range(1, 8)]


@pytest.mark.parametrize("may_read_logs, order", [(True, [8, 7, 3, 5]), (False, [8, 3, 7, 5])])
def test_certified_viewed_and_published_objects_come_first(metadata, serve, may_read_logs, order):
    metadata.sql("""
        UPDATE dashboards SET dashboard_title = 'Zebra' WHERE id IN (3, 5, 7, 8);
        UPDATE dashboards SET certified_by = 'QA' WHERE id = 8;
        DELETE FROM logs;
        INSERT INTO logs (id, user_id, dashboard_id, dttm)
        SELECT id, who, board, now() AT TIME ZONE 'UTC' - days * interval '1 day'
        FROM (VALUES (1, 1, 7, 0), (2, 2, 7, 6), (3, 1, 3, 0), (4, 1, 3, 1), (5, 1, 3, 2),
                     (6, 2, 3, 8), (7, 3, 3, 8)) AS v (id, who, board, days)""")
    if not may_read_logs:
        metadata.sql("REVOKE ALL ON logs FROM facetd")
    assert [number for _, number in found(serve().client("admin"), "zebra")] == order


def test_a_search_goes_on_without_views_that_are_slow_to_count(metadata, serve):
    daemon = serve()
    admin = daemon.client("admin")
    metadata.sql("UPDATE dashboards SET dashboard_title = 'Zebra' WHERE id = 3")
    with metadata.session() as locker:
        locker.execute("BEGIN; LOCK logs")
        assert found(admin, "zebra") == found(admin, "zebra") == [("dashboard", 3)]
        locker.execute("ROLLBACK")
    assert daemon.server.log.count("without an optional metadata query") == 1


def reload(daemon):
    """Empties its caches."""
    before = daemon.server.log.count("reloaded\n")
    daemon.server.send(signal.SIGHUP)
    daemon.server.wait_until("reload", lambda: daemon.server.log.count("reloaded\n") > before)


def test_only_a_large_site_has_its_words_read_before_a_search(metadata, serve):
    daemon = serve(server={"metrics_listen": "127.0.0.1:0"})
    daemon.client("admin").tools()
    assert daemon.lookups("search", "miss") == 0
    metadata.sql("""
        INSERT INTO dbs (id, database_name, sqlalchemy_uri) VALUES (900, 'vault', 'sqlite://');
        INSERT INTO tables (id, table_name, database_id)
        SELECT id, 'table ' || id, 900 FROM generate_series(1000, 3100) id;
        INSERT INTO table_columns (id, table_id, column_name) VALUES (90000, 1500, 'zebra');
        INSERT INTO sql_metrics (id, table_id, metric_name, expression)
        VALUES (90000, 1600, 'zebra', '1');
        ANALYZE tables""")
    reload(daemon)
    daemon.server.wait_until("read the words", lambda: "search is ready" in daemon.server.log)
    assert daemon.server.log.count("for search in the background") == 1
    misses = daemon.lookups("search", "miss")
    assert found(daemon.client("admin"), "zebra") == [("dataset", 1600), ("dataset", 1500)]
    assert found(daemon.client("emma"), "zebra") == []
    assert daemon.lookups("search", "miss") == misses > 0


def readable(client):
    offered = client.tools()
    seen = {kind: ids(client, f"{kind}s") if f"list_{kind}s" in offered else [] for kind in TYPES}
    if "not found" in client.call("get_dashboard_info", request={"identifier": CLOSED[0]}).text:
        seen["dashboard"] = [number for number in seen["dashboard"] if number not in CLOSED]
    return seen


def add_closed_dashboards(site):
    """Their charts carry other datasets' permission names, whose holders list but cannot open."""
    site.sql("""
        INSERT INTO dbs (id, database_name, sqlalchemy_uri) VALUES (900, 'vault', 'sqlite://');
        INSERT INTO tables (id, table_name, database_id) VALUES (900, 'vault', 900);
        INSERT INTO slices (id, slice_name, datasource_type, datasource_id, perm, schema_perm)
        SELECT 900 + id, 'Vault', 'table', 900, perm, schema_perm FROM tables WHERE id <= 3;
        INSERT INTO dashboards (id, dashboard_title, published)
        SELECT unnest(%s::int[]), 'Vault', true;
        INSERT INTO dashboard_slices (id, dashboard_id, slice_id)
        SELECT d.id * 1000 + s.id, d.id, s.id FROM dashboards d, slices s
        WHERE d.id = ANY (%s::int[]) AND s.datasource_id = 900""", CLOSED, CLOSED)


def add_views(site, rows, dashboards, charts):
    """Users take turns, and each row names a dashboard or a chart."""
    site.sql("""
        INSERT INTO logs (id, dttm, user_id, dashboard_id, slice_id)
        SELECT (SELECT coalesce(max(id), 0) FROM logs) + n, now() AT TIME ZONE 'UTC',
               users[1 + n / 2 %% cardinality(users)],
               CASE WHEN n %% 2 = 0 THEN boards[1 + n / 2 %% cardinality(boards)] END,
               CASE WHEN n %% 2 = 1 THEN charts[1 + n / 2 %% cardinality(charts)] END
        FROM generate_series(1, %s) n,
             (SELECT ARRAY(SELECT id FROM ab_user) users, %s::int[] boards, %s::int[] charts) a""",
             rows, dashboards, charts)


def check_hidden_traffic(site, daemon, client):
    def replies():
        reload(daemon)
        return [ask(client, word).value for word in WORDS]

    site.sql("INSERT INTO slices (id, slice_name, datasource_type, datasource_id)"
             " VALUES (950, 'Vault', 'table', 900)")
    seen, unviewed = readable(client), replies()
    add_views(site, 200, seen["dashboard"][-1:], seen["chart"][1::2])
    viewed = replies()
    assert viewed != unviewed
    hidden = [[number for number, in site.sql(
        f"SELECT id FROM {table} WHERE id <> ALL (%s::int[])", seen[kind])]
        for table, kind in (("dashboards", "dashboard"), ("slices", "chart"))]
    site.sql("ALTER TABLE logs DISABLE TRIGGER ALL")  # to check each row's user is slow
    add_views(site, 60000, *hidden)
    assert replies() == viewed


def change_hidden(site, seen, chance):
    """Gives all that the user cannot read new texts and standing, and adds more of it."""
    def text():
        return " ".join(chance.sample(WORDS, chance.randint(1, 4)))

    filters = {"native_filter_configuration": [{"name": text()}]}
    site.sql("""
        UPDATE dashboards SET dashboard_title = %s, description = %s, certified_by = 'QA',
                              json_metadata = %s, position_json = %s WHERE id <> ALL (%s::int[]);
        UPDATE slices SET slice_name = %s, description = %s WHERE id <> ALL (%s::int[]);
        UPDATE tables SET description = %s WHERE id <> ALL (%s::int[]);
        UPDATE table_columns SET verbose_name = %s WHERE table_id <> ALL (%s::int[]);
        WITH board AS (INSERT INTO dashboards (id, dashboard_title, published)
                       SELECT max(id) + %s, %s, false FROM dashboards RETURNING id)
        INSERT INTO dashboard_slices (id, dashboard_id, slice_id)
        SELECT board.id * 1000 + s.id, board.id, s.id FROM board, slices s""",
             text(), text(), json.dumps(filters), json.dumps(tabbed(text())), seen["dashboard"],
             text(), text(), seen["chart"], text(), seen["dataset"], text(), seen["dataset"],
             chance.randint(1, 70), text())


@pytest.mark.parametrize("release", ["4.1", "6.1", "next"])
def test_hidden_objects_never_change_a_result(cluster, tmp_path, release):
    site, chance = cluster.metadata(release), random.Random(release)
    if release == "next":
        add_subjects(site)
    add_closed_dashboards(site)
    with Daemon(write_config(tmp_path, site)) as daemon:
        clients = [daemon.client(name) for name in ("alice", "dana", "emma", "victor")]
        assert set(ids(clients[1], "dashboards")) - set(readable(clients[1])["dashboard"]) == {
            *CLOSED}
        if release == "4.1":
            check_hidden_traffic(site, daemon, clients[2])
        results = 0
        for client in [*clients, daemon.guest(EMBEDDED)]:
            seen = readable(client)
            for _ in range(sampling.count(1, 10)):
                queries = [" ".join(chance.sample(WORDS, chance.randint(1, 3))) for _ in range(6)]
                before = [ask(client, query).value for query in queries]
                change_hidden(site, seen, chance)
                assert [ask(client, query).value for query in queries] == before
                for one in (one for reply in before for one in reply["results"]):
                    results += 1
                    assert one["id"] in seen[one["type"]]
                    assert all(d["id"] in seen["dashboard"] for d in one.get("dashboards", []))
                    assert "best_chart" not in one or one["best_chart"]["id"] in seen["chart"]
        assert results > 30

        site.sql("DELETE FROM dashboard_slices WHERE dashboard_id = ANY (%s::int[]);"
                 "DELETE FROM dashboards WHERE id = ANY (%s::int[])", CLOSED[1:], CLOSED[1:])
        site.sql("UPDATE dashboards SET description = 'okapi'; UPDATE slices SET description ="
                 " 'okapi'; UPDATE tables SET description = 'okapi'")
        for client in [*clients, daemon.client("admin"), daemon.guest(EMBEDDED)]:
            for kind, numbers in readable(client).items():
                if numbers:
                    assert sorted(found(client, "okapi", types=[kind], limit=50)) == [
                        (kind, number) for number in numbers]
