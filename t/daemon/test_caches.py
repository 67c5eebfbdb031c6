"""What is remembered between calls saves work, and never outlasts a change in Superset."""

import json
import random
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from support import TOP, tokens
from support.client import ask, listing, outcomes, unavailable
from support.facetd import MEASURED, Daemon, write_config
from support.process import wait_for
from support.fixture_builder import Builder, definition
from support.numbers import chart_data, make_chart, only, sql_filter
from support.postgres import WRITE_LOG

READER, GAMMA, GROUP, RULE = 6, 4, 900, 900
PERMISSION = "[Warehouse].[orders](id:1)"


class World:
    """One user, dataset, rule and dashboard, and a model of what the dropdown then holds."""

    CHOICES = {"active": [True, True, True, False], "direct": [True, False],
               "member": [True, False], "group_reads": [True, False], "named": [True, False],
               "kind": ["Regular", "Base"], "least": [1, 2, 3], "column": ["a", "b"],
               "owns": [True, True, True, False], "most": [4, 5, 6],
               "perm": [PERMISSION, PERMISSION, "other"], "offset": [10, 20]}

    def __init__(self, builder):
        self.dataset = builder.dataset({"a": "INTEGER", "b": "INTEGER"})
        self.dashboard = builder.dashboard()
        [(self.user,)] = builder.sql("SELECT id FROM ab_user WHERE username = 'dana'")
        builder.sql(f"""
            DELETE FROM sqlatable_user; DELETE FROM dashboard_user; DELETE FROM ab_user_group;
            UPDATE dashboards SET published = false;
            INSERT INTO ab_group (id, name) VALUES ({GROUP}, 'Made to order');
            INSERT INTO row_level_security_filters (id, name, clause) VALUES ({RULE}, 'Made', '');
            INSERT INTO rls_filter_tables (id, table_id, rls_filter_id)
                VALUES ({RULE}, {self.dataset}, {RULE})""")
        self.state = {name: values[0] for name, values in self.CHOICES.items()}
        for name, value in self.state.items():
            builder.sql(self.change(name, value))

    def change(self, name, value):
        def link(table, **ends):
            pair = f"({', '.join(ends)}) = {tuple(ends.values())}"
            return (f"DELETE FROM {table} WHERE {pair}; INSERT INTO {table} (id, {', '.join(ends)})"
                    f" SELECT 900, {', '.join(map(str, ends.values()))} WHERE {value}")

        rule = f"UPDATE row_level_security_filters SET %s WHERE id = {RULE}"
        dataset = f"UPDATE tables SET %s WHERE id = {self.dataset}"
        dashboard = f"UPDATE dashboards SET %s WHERE id = {self.dashboard}"
        saved = json.dumps({"native_filter_configuration": [definition("f", self.dataset, value)]})
        return {
            "active": f"UPDATE ab_user SET active = {value} WHERE id = {self.user}",
            "direct": link("ab_user_role", user_id=self.user, role_id=READER),
            "member": link("ab_user_group", user_id=self.user, group_id=GROUP),
            "group_reads": link("ab_group_role", group_id=GROUP, role_id=READER),
            "named": link("rls_filter_roles", rls_filter_id=RULE, role_id=GAMMA),
            "kind": rule % f"filter_type = '{value}'",
            "least": rule % f"clause = 'a > {{{{ {value} }}}}'",
            "column": dashboard % f"json_metadata = '{saved}'",
            "owns": link("dashboard_user", dashboard_id=self.dashboard, user_id=self.user),
            "most": dataset % f"sql = 'SELECT a FROM generate_series(1, {value}) AS a'",
            "perm": dataset % f"perm = '{value}'",
            "offset": f"UPDATE table_columns SET expression = 'a + {value}'"
                      f" WHERE table_id = {self.dataset} AND column_name = 'b'",
        }[name]

    def expected(self):
        s = self.state
        if not s["active"]:
            return "no user"
        if not s["owns"]:
            return "no dashboard"
        if s["perm"] != PERMISSION or not (s["direct"] or s["member"] and s["group_reads"]):
            return unavailable("permission_denied")
        least = s["least"] if s["named"] == (s["kind"] == "Regular") else 0
        return listing(*(a + s["offset"] * (s["column"] == "b")
                         for a in range(least + 1, s["most"] + 1)))

    def seen(self, client):
        reply = client.request("tools/call", name="get_dashboard_info", arguments={"request": {
            "identifier": self.dashboard, "include_filter_values": True}})
        if reply.status == 401:
            return "no user"
        if reply.result.get("isError"):
            return "no dashboard"
        return outcomes(json.loads(reply.result["content"][0]["text"]))[0]


@pytest.mark.parametrize("seed, has_script", [(0, False), (1, True)])
def test_no_call_sees_what_a_commit_has_changed(cluster, tmp_path, seed, has_script):
    chance, metadata, kinds = random.Random(seed), cluster.metadata("next"), set()
    if has_script:
        metadata.load(TOP / "etc/speedup.sql")
    config = write_config(tmp_path, metadata, server=MEASURED, warehouse={"result_cache": 1})
    with metadata.session() as other, metadata.session() as writer, Daemon(config) as daemon:
        world, dana = World(Builder(metadata, writer)), daemon.client("dana")

        def check():
            for _ in range(chance.randint(1, 2)):
                assert world.seen(dana) == world.expected(), world.state
            kinds.add(str(world.expected()))

        for _ in range(150):
            name = chance.choice(list(world.CHOICES))
            value = chance.choice(world.CHOICES[name])
            writer.execute("BEGIN;" + world.change(name, value))
            # A later transaction that ends first leaves this one behind the snapshot's horizon.
            if chance.random() < 0.5:
                other.execute(WRITE_LOG)
            check()
            if commits := chance.random() < 0.9:
                world.state[name] = value
            writer.execute("COMMIT" if commits else "ROLLBACK")
            check()
        assert len(kinds) >= 8
        assert all(daemon.lookups(cache, "hit") > 0
                   for cache in ["metadata", "dashboards", "templates", "inspections", "results"])
    metadata.drop()


@pytest.mark.parametrize("has_script", [False, True])
def test_a_commit_binds_the_next_call_amid_other_calls(serve, metadata, has_script):
    if has_script:
        metadata.load(TOP / "etc/speedup.sql")
    with metadata.session() as cursor, ThreadPoolExecutor(4) as pool:
        dashboard, daemon = printing(Builder(metadata, cursor), "0"), serve()
        committed = 0

        def ask_until_the_last(user):
            client, least = daemon.client(user), 0
            while least < 200:
                least = committed
                assert int(client.dropdown(dashboard, ask("v"))[2][0]) >= least

        askers = pool.map(ask_until_the_last, ["emma", "emma", "dana", "alice"])
        for number in range(1, 201):
            cursor.execute(f"UPDATE tables SET sql = 'SELECT {number}::text AS v'"
                           " WHERE table_name LIKE 'made_%'")
            committed = number
        list(askers)


def test_while_nothing_is_written_nothing_is_read_again(serve):
    daemon = serve(server=MEASURED)

    def call_reads_nothing():
        before = daemon.lookups("metadata", "miss")
        assert daemon.client("emma").dropdown("sales", ask("region"))[0] == "complete"
        return daemon.lookups("metadata", "miss") == before

    assert not call_reads_nothing()
    wait_for("a quiet moment", call_reads_nothing)


COUNT = {"metrics": ["count"]}


@pytest.mark.parametrize("has_script", [False, True])
def test_a_remembered_chart_follows_its_row_and_its_readers(cluster, tmp_path, has_script):
    metadata = cluster.metadata()
    if has_script:
        metadata.load(TOP / "etc/speedup.sql")
    with metadata.session() as cursor, Daemon(write_config(tmp_path, metadata)) as daemon:
        builder, emma = Builder(metadata, cursor), daemon.client("emma")
        chart = make_chart(builder, COUNT)
        builder.sql("DELETE FROM sqlatable_user")
        for name in "First", "Second":
            builder.sql("UPDATE slices SET slice_name = %s WHERE id = %s", name, chart)
            assert [chart_data(emma, chart).value["chart_name"] for _ in range(3)] == [name] * 3
        builder.sql("DELETE FROM ab_permission_view_role r USING ab_permission_view v,"
                    " ab_permission p WHERE v.id = r.permission_view_id"
                    " AND p.id = v.permission_id AND p.name LIKE '%%_access'")
        assert chart_data(emma, chart).error_type == "NotFound"
    metadata.drop()


def test_sql_that_passed_is_judged_anew_for_another_author_or_dataset(builder, builder_daemon):
    admin, subquery = builder_daemon.client("admin"), "(SELECT count(*) > 0 FROM orders)"

    def chart_of(column):
        dataset = builder.dataset({column: "INTEGER"}, metrics={"count": "count(*)"},
                                  sql=f"SELECT 1 AS {column}")
        return dataset, make_chart(builder, COUNT, dataset=dataset)

    def filtered(chart, text):
        return chart_data(admin, chart, extra_form_data=sql_filter(text))

    (dataset, with_a), (_, with_b) = chart_of("a"), chart_of("b")
    assert only(filtered(with_a, "virtual_table.a = 1")) == 1
    assert "not a column of the dataset" in filtered(with_b, "virtual_table.a = 1").error
    builder.rule(dataset, "Admin", subquery)
    assert only(chart_data(admin, with_a)) == 1
    assert filtered(with_b, subquery).error_type == "ValidationError"


def test_a_remembered_signature_vouches_only_for_its_token_and_until_that_expires(serve):
    key = ec.generate_private_key(ec.SECP256R1())
    daemon = serve(server=MEASURED, auth={
        "jwt_secret_file": None, "jwt_public_key_file": key.public_key().public_bytes(
            serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo)})

    def status(token):
        return daemon.client_with(token).request("tools/list").status

    good, other = (tokens.mint(user, key, "ES256").rpartition(".") for user in ["emma", "admin"])
    assert [status("".join(good)) for _ in range(3)] == [200] * 3
    assert daemon.lookups("tokens", "hit") == 2
    assert status(f"{other[0]}.{good[2]}") == status(f"{good[0]}.{other[2]}") == 401
    expired = tokens.mint("emma", key, "ES256", exp=int(time.time()) - 1)
    assert [status(expired) for _ in range(2)] == [401] * 2


def printing(builder, jinja, **fields):
    return builder.dashboard(definition("v", builder.dataset(
        {"v": "TEXT"}, sql=f"SELECT '{jinja}'::text AS v", **fields)))


def test_a_render_serves_only_calls_that_agree_on_what_it_read(serve, builder):
    daemon = serve(server=MEASURED)
    jinja = "{{ current_username() if url_param('who') else range }}"
    one, two = (printing(builder, jinja, template_params=json.dumps({"range": n})) for n in (1, 2))
    cases = [("emma", one, "", "1"), ("emma", two, "", "2"), ("dana", two, "", "2"),
             ("emma", one, "x", "emma"), ("dana", one, "x", "dana"), ("emma", one, "x", "emma"),
             ("dana", one, "", "1")]
    for user, dashboard, who, text in cases:
        assert daemon.client(user).dropdown(dashboard, ask("v"), filter_state={
            "dataMask": {}, "urlParams": [["who", who]]}) == listing(text)
    assert daemon.lookups("templates", "hit") == 2


@pytest.mark.parametrize("jinja", [
    "{{ range(99999) | random }}", "{{ lipsum(1, false, 9, 10) }}",
    "{{ [range(99999)] | map('ran' ~ 'dom') | first }}"])
def test_chance_is_asked_each_time(builder, builder_daemon, jinja):
    emma, dashboard = builder_daemon.client("emma"), printing(builder, jinja)
    assert len({emma.dropdown(dashboard, ask("v"))[2][0] for _ in range(3)}) > 1


@pytest.mark.parametrize("room, dataset, database, is_kept", [
    (None, 60, 60, False), (1, None, None, True), (1, 0, -1, True), (1, 60, -1, True),
    (1, -1, 60, False), (1, None, -1, False)])
def test_lists_are_kept_only_if_all_agree(serve, metadata, room, dataset, database, is_kept):
    with metadata.session() as cursor:
        dashboard = printing(Builder(metadata, cursor), "' || random() || '", cache_timeout=dataset)
    metadata.sql("UPDATE dbs SET cache_timeout = %s", database)
    daemon = serve(warehouse={"result_cache": room})
    first, second = (daemon.client(user).dropdown(dashboard, ask("v")) for user in ["emma", "dana"])
    assert first[0] == second[0] == "complete" and (first == second) == is_kept


@pytest.mark.parametrize("own, usual", [(1, 3600), (None, 1)])
def test_a_kept_list_ends_with_its_timeout(serve, builder, own, usual):
    dashboard = printing(builder, "' || random() || '", cache_timeout=own)
    emma = serve(warehouse={"result_cache": 1, "result_cache_timeout": usual}).client("emma")
    first = emma.dropdown(dashboard, ask("v"))
    wait_for("a new list", lambda: emma.dropdown(dashboard, ask("v"))[2] not in ([], first[2]))


@pytest.mark.parametrize("fresh", [
    {"use_cache": False}, {"force_refresh": True}, {"cache_timeout": 5}], ids=str)
def test_a_caller_can_pass_the_result_cache_by(serve, builder, fresh):
    dashboard = printing(builder, "' || random() || '")
    emma = serve(warehouse={"result_cache": 1}).client("emma")
    first = emma.dropdown(dashboard, ask("v"))
    assert emma.dropdown(dashboard, ask("v")) == first
    renewed = emma.dropdown(dashboard, ask("v"), **fresh)
    assert renewed[0] == "complete" and renewed != first
