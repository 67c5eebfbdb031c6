"""The sample retailer, grown to many users, row rules and dashboards."""

import json
from functools import cache

from support import Json
from support.postgres import Cluster
from support.recordings import request_of
from support.fixture_builder import definition, mask

from .load import Call, as_in_reply

ACTIVE_USERS = 200
ACTIVE_DASHBOARDS = 20
CALLS = 2000
FIRST_ID = 1000
REGIONS = ["Africa", "Asia Pacific", "Europe", "Latin America", "North America"]
HIDDEN = ["Brazil", "Chile", "France", "Germany", "Japan", "Kenya"]

# Each user has a role and a row rule of their own. Each dashboard is a variant of `sales`.
GROW = f"""
CREATE TEMPORARY TABLE made AS
    SELECT n, {FIRST_ID} + n AS id FROM generate_series(0, %(size)s - 1) AS n;
INSERT INTO ab_user (id, first_name, last_name, username, password, active, email, login_count,
                     fail_login_count)
    SELECT made.id, 'User', n, 'user' || n, password, true, 'user' || n || '@example.com', 0, 0
    FROM made, ab_user WHERE username = 'dana';
INSERT INTO ab_role SELECT id, 'Role ' || n FROM made;
INSERT INTO ab_user_role SELECT 3 * made.id + place, made.id, role
    FROM made, unnest(ARRAY[4, 6, made.id]) WITH ORDINALITY AS held (role, place);
INSERT INTO row_level_security_filters (id, name, filter_type, clause)
    SELECT id, 'Rule ' || n, 'Regular',
        format('country <> %%L AND sales_rep IS DISTINCT FROM %%L',
               (%(hidden)s)[1 + n %% {len(HIDDEN)}], coalesce(%(name)s, 'user' || n))
    FROM made;
INSERT INTO rls_filter_roles SELECT id, id, id FROM made;
INSERT INTO rls_filter_tables SELECT id, 1, id FROM made;
INSERT INTO dashboards (id, dashboard_title, published, uuid, json_metadata, position_json,
                        created_on, changed_on)
    SELECT made.id, 'Sales ' || n, true, gen_random_uuid(),
        (json_metadata::jsonb || jsonb_build_object('variant', n))::text, '{{}}', now(), now()
    FROM made, dashboards WHERE slug = 'sales';
INSERT INTO dashboard_slices SELECT id, id, 1 FROM made;
ANALYZE
"""


def cut_orders(cluster: Cluster) -> None:
    """Leaves 350 rows, so that the warehouse does not take all the machine's time."""
    cluster.warehouse.sql("DELETE FROM orders WHERE ctid NOT IN"
                          " (SELECT ctid FROM orders ORDER BY md5(orders::text) LIMIT 350)")
    cluster.warehouse.sql("VACUUM FULL ANALYZE orders")


class Site:
    def __init__(self, cluster: Cluster, size: int, templated: bool = False) -> None:
        self.size = size
        self.metadata = cluster.metadata()
        with self.metadata.session() as cursor:
            cursor.execute(GROW, {"size": size, "hidden": HIDDEN,
                                  "name": "{{ current_username() }}" if templated else None})
        self._countries = cache(lambda hidden, regions: [
            country for country, in cluster.warehouse.sql(
                "SELECT DISTINCT country FROM orders WHERE country <> %s AND region IN %s"
                " AND category NOT LIKE 'Intern%%' ORDER BY 1", hidden, regions)])

    def cases(self, count: int = CALLS) -> list[Json]:
        """Countries in two regions. A third, which is nowhere, makes each query unique."""
        cases = []
        for number in range(count):
            turn = number % ACTIVE_USERS
            user = turn * (self.size // ACTIVE_USERS) + turn % 2
            regions = REGIONS[number % 5], REGIONS[number // 7 % 5]
            cases.append({
                "user": f"user{user}", "filter_id": "NATIVE_FILTER-country", "urlParams": [],
                "dashboard": FIRST_ID + turn % ACTIVE_DASHBOARDS * (self.size // ACTIVE_DASHBOARDS),
                "dataMask": {"NATIVE_FILTER-region": mask("region", [*regions, f"Area {number}"])},
                "values": self._countries(HIDDEN[user % len(HIDDEN)], regions)})
        return cases

    def calls(self) -> list[Call]:
        return [Call(case["user"], request_of(case), as_in_reply(case["values"]))
                for case in self.cases()]

    def page_calls(self, width: int) -> list[Call]:
        """The same calls, each for all of `width` such dropdowns on one dashboard."""
        children = [definition(f"country{n}", 1, "country", parents="region") for n in range(width)]
        [(number,)] = self.metadata.sql(
            "INSERT INTO dashboards (id, published, json_metadata)"
            " SELECT max(id) + 1, true, %s FROM dashboards RETURNING id",
            json.dumps({"native_filter_configuration": [definition("region", 1), *children]}))
        self.metadata.sql("INSERT INTO dashboard_slices SELECT max(id) + 1, %s, 1"
                          " FROM dashboard_slices", number)
        items = [{"filter_id": child["id"]} for child in children]
        return [Call(call.user, call.request | {"identifier": number,
                                                "filter_value_requests": items}, call.expected)
                for call in self.calls()]
