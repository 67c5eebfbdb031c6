"""For each tool, a call by an ordinary user of the large site, and Superset's way to the same."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from support import Json
from support.boards import layout
from support.browser import query_context
from support.fixture_builder import definition, mask

from .large_site import DATASETS_A_ROLE, FIRST_ID, TENANTS, LargeSite

PAGE = "order_column:changed_on_delta_humanized,order_direction:desc,page:0,page_size:10"
DASHBOARD_COLUMNS = ("select_columns:!(id,dashboard_title,published,url,slug,changed_by,"
                     "changed_on_delta_humanized,owners.id,owners.first_name,owners.last_name,"
                     "owners,tags.id,tags.name,tags.type,status,certified_by,"
                     "certification_details,changed_on)")
PIE = {"chart_type": "pie", "dimension": {"name": "c1"},
       "metric": {"name": "m0", "saved_metric": True}}
C1_VALUES = '["v1_0","v1_1","v1_2","v1_3"]'
DATASETS = DATASETS_A_ROLE + 1
CHARTS = 20 * DATASETS
SPARE_DATASETS = 10_000_000  # plus a user's ID


class User:
    """What one user owns and sees. The counts follow from t/fixtures/large-site."""

    def __init__(self, site: LargeSite, number: int) -> None:
        self.name, self.id = f"u{number}", FIRST_ID + number
        self.dashboard, self.chart = self.id, FIRST_ID + 5 * number
        self.charts = range(self.chart, self.chart + 5)
        self.dataset = self.role = site.dataset(number)
        self.change_id = ""
        self.table = f"ds_{self.dataset - FIRST_ID}"
        self.spare_chart = FIRST_ID + 5 * ((number + site.datasets) % site.people)
        self.colleague = FIRST_ID + (number + 1) % site.people
        # The heavy dashboard has charts on the first 30 datasets.
        self.dashboards = 4 * DATASETS + any(
            (number + n) % site.datasets < 30 for n in range(DATASETS))
        rows = sum(n % TENANTS != number % TENANTS for n in range(4, 301, 4))
        self.first_slice = f'{{"c1":"v1_0","m0":{rows}}}'


@dataclass
class Rest:
    """A request below /api/v1. Its reply, as compact JSON, must contain `expected`."""

    path: str
    expected: str
    body: Json | None = None
    method: str = "GET"


@dataclass
class Work:
    """A tool's arguments. Its result must contain `expected`."""

    arguments: Json
    expected: str
    rest: list[Rest] = field(default_factory=list)
    follows: str | None = None  # a tool to call first, with the same arguments
    caller: str | None = None  # in place of the user


def work(request: Json, expected: str, *rest: Rest) -> Work:
    return Work({"request": request}, expected, list(rest))


def deletion(kind: str, number: int) -> Work:
    return work({"identifier": number}, f'"deleted_id":{number},',
                Rest(f"{kind}/{number}", '"OK"', method="DELETE"))


def restoration(kind: str, number: int) -> Work:
    return Work({"request": {"identifier": number}}, f'"restored_id":{number},',
                follows=f"delete_{kind}")


def dataset_edit(dataset: int, expected: str, **request: object) -> Work:
    """The site's users own no dataset, and row rules bind them."""
    return Work({"request": {"dataset_id": dataset, **request}}, expected, caller="admin")


def listed(model: str, count: int, query: str = "") -> Rest:
    columns = f",{DASHBOARD_COLUMNS}" if model == "dashboard" else ""
    return Rest(f"{model}/?q=({query}{PAGE}{columns})", f'"count":{count},')


def listing(model: str, count: int) -> Work:
    return work({}, f'"total_count":{count},', listed(model, count))


def search(model: str, column: str, operator: str, text: str, count: int) -> Work:
    return work({"search": text}, f'"total_count":{count},', listed(
        model, count, f"filters:!((col:{column},opr:{operator},value:'{text}')),"))


def options(u: User) -> Rest:
    case = {"dashboard": u.dashboard, "urlParams": []}
    body = query_context(case, definition("c1", u.dataset), {})
    return Rest("chart/data", '{"c1":"v1_2"},{"c1":"v1_3"}]', body, "POST")


def pie_data(u: User) -> Rest:
    return Rest("chart/data", u.first_slice, {
        "datasource": {"id": u.dataset, "type": "table"},
        "queries": [{"columns": ["c1"], "metrics": ["m0"], "row_limit": 100}],
        "form_data": {"slice_id": u.chart, "viz_type": "pie"}}, "POST")


def put(model: str, number: int, **fields: object) -> Rest:
    return Rest(f"{model}/{number}", f'"id":{number},', dict(fields), "PUT")


def settings(u: User, *charts: int) -> str:
    """Superset takes the layout, and so the dashboard's charts, from `positions`."""
    filters = [definition(column, u.dataset) for column in ("c1", "c2", "c3")]
    return json.dumps({"native_filter_configuration": filters}
                      | ({"positions": layout(*charts)} if charts else {}))


def put_settings(u: User, *charts: int) -> Rest:
    return put("dashboard", u.dashboard, json_metadata=settings(u, *charts))


# A row's name starts with its tool's. Those that write come last, since they change what is seen.
TOOLS: dict[str, Callable[[User], Work]] = {
    "list_dashboards": lambda u: listing("dashboard", u.dashboards),
    "list_charts": lambda u: listing("chart", CHARTS),
    "list_datasets": lambda u: listing("dataset", DATASETS),
    "list_dashboards with a search": lambda u: search(
        "dashboard", "dashboard_title", "title_or_slug", "Board", 4 * DATASETS),
    "list_charts with a search": lambda u: search(
        "chart", "slice_name", "chart_all_text", "things", CHARTS),
    "list_datasets with a search": lambda u: search("dataset", "table_name", "ct", "ds", DATASETS),
    "search": lambda u: work(
        {"query": f"board {u.dashboard - FIRST_ID}"}, f'"type":"dashboard","id":{u.dashboard},'),
    "list_filter_values": lambda u: work(
        {"identifier": u.dashboard, "filter": "c1"}, C1_VALUES, options(u)),
    "get_dashboard_info": lambda u: work(
        {"identifier": u.dashboard}, f'"id":{u.chart},',
        Rest(f"dashboard/{u.dashboard}", "NATIVE_FILTER-c3"),
        Rest(f"dashboard/{u.dashboard}/charts", f'"id":{u.chart},')),
    "get_chart_info": lambda u: work(
        {"identifier": u.chart}, f'"id":{u.chart},', Rest(f"chart/{u.chart}", f'"id":{u.chart},')),
    "get_dataset_info": lambda u: work(
        {"identifier": u.dataset}, f'"{u.table}"', Rest(f"dataset/{u.dataset}", f'"{u.table}"')),
    "get_dashboard_layout": lambda u: work(
        {"identifier": u.dashboard}, '"has_layout":',
        Rest(f"dashboard/{u.dashboard}", '"position_json":')),
    "get_dashboard_datasets": lambda u: work(
        {"identifier": u.dashboard}, f'"{u.table}"',
        Rest(f"dashboard/{u.dashboard}/datasets", f'"{u.table}"')),
    "find_users": lambda u: work(
        {"query": u.name}, f'"username":"{u.name}"',
        Rest(f"dashboard/related/owners?q=(filter:{u.name},page_size:10)", '"result":[{')),
    "list_roles": lambda u: work(
        {"search": "Gamma"}, '"name":"Gamma"',
        Rest("dashboard/related/roles?q=(filter:Gamma,page_size:10)", '"text":"Gamma"')),
    "list_tags": lambda u: work({}, '"total_count":', Rest("tag/?q=(page_size:10)", '"count":')),
    "list_databases": lambda u: work(
        {}, '"Warehouse"', Rest(f"database/?q=({PAGE})", '"Warehouse"')),
    "get_database_info": lambda u: work(
        {"identifier": 1}, '"Warehouse"', Rest("database/1", '"Warehouse"')),
    "list_saved_queries": lambda u: work(
        {}, '"total_count":1,', Rest(f"saved_query/?q=({PAGE})", '"count":1,')),
    "get_saved_query_info": lambda u: work(
        {"identifier": u.id}, '"SELECT 1"', Rest(f"saved_query/{u.id}", '"SELECT 1"')),
    "open_sql_lab_with_context": lambda u: work(
        {"database_connection_id": 1, "sql": "SELECT 1"}, "/sqllab?dbid=1&"),
    "get_instance_info": lambda u: work(
        {}, f'"total_charts":{CHARTS},',
        *(Rest(f"{model}/?q=(page_size:1,columns:!(id))", f'"count":{count},') for model, count in (
            ("dashboard", u.dashboards), ("chart", CHARTS), ("dataset", DATASETS)))),
    "get_schema": lambda u: work(
        {"model_type": "chart"}, "slice_name",
        Rest("chart/_info?q=(keys:!(filters))", "slice_name")),
    "get_chart_data": lambda u: work({"identifier": u.chart}, u.first_slice, pie_data(u)),
    "get_dashboard_data": lambda u: work({"identifier": u.dashboard}, '[["v1_'),
    "get_chart_preview": lambda u: work({"identifier": u.chart}, "###", pie_data(u)),
    "get_chart_sql": lambda u: work({"identifier": u.chart}, "GROUP BY"),
    "generate_explore_link": lambda u: work(
        {"dataset_id": u.dataset, "config": PIE}, "/explore/p/"),
    "update_chart_preview": lambda u: work(
        {"dataset_id": u.dataset, "config": PIE}, '"success":true'),
    "query_dataset": lambda u: work(
        {"dataset_id": u.dataset, "columns": ["c1"], "metrics": ["m0"]},
        u.first_slice, pie_data(u)),
    "resolve_dashboard_filters": lambda u: work(
        {"identifier": u.dashboard, "terms": [{"text": "v2_3"}]}, '"status":"resolved"'),
    "get_chart_type_schema": lambda u: Work({"chart_type": "pie"}, '"dimension"'),
    "health_check": lambda u: Work({}, '"healthy"'),
    "search_tools": lambda u: Work({"query": "chart"}, '"get_chart_data"'),
    "call_tool": lambda u: Work({"name": "health_check"}, '"healthy"'),
    "apply_dashboard_filters": lambda u: work(
        {"dashboard_id": u.dashboard, "filters": [{"filter_name_or_id": "c1", "values": ["v1_0"]}]},
        "/dashboard/p/", Rest(f"dashboard/{u.dashboard}/permalink", "/dashboard/p/", {
            "dataMask": {"NATIVE_FILTER-c1": mask("c1", ["v1_1"])}}, "POST")),
    "generate_chart": lambda u: work(
        {"dataset_id": u.dataset, "config": PIE, "chart_name": "Made", "save_chart": True},
        '"slice_name":"Made"', pie_data(u), Rest("chart/", '"slice_name":"Made"', {
            "slice_name": "Made", "viz_type": "pie", "datasource_id": u.dataset,
            "datasource_type": "table", "params": '{"groupby": ["c1"], "metric": "m0"}'}, "POST")),
    "update_chart": lambda u: work(
        {"identifier": u.chart, "chart_name": "Renamed", "generate_preview": False}, '"Renamed"',
        put("chart", u.chart, slice_name="Named again")),
    "update_dashboard": lambda u: work(
        {"identifier": u.dashboard, "dashboard_title": "Renamed"}, '"Renamed"',
        put("dashboard", u.dashboard, dashboard_title="Named again")),
    "add_chart_to_existing_dashboard": lambda u: work(
        {"dashboard_id": u.dashboard, "chart_id": u.spare_chart}, f'"CHART-{u.spare_chart}"',
        put_settings(u, *u.charts, u.spare_chart)),
    "remove_chart_from_dashboard": lambda u: work(
        {"dashboard_id": u.dashboard, "chart_id": u.charts[-1]}, '"removed_layout_keys":["',
        put_settings(u, *u.charts[:-1])),
    "generate_dashboard": lambda u: work(
        {"chart_ids": [u.chart], "dashboard_title": "New"}, '"dashboard_title":"New"',
        Rest("dashboard/", '"dashboard_title":"New"', {
            "dashboard_title": "New", "position_json": json.dumps(layout(u.chart))}, "POST")),
    "duplicate_dashboard": lambda u: work(
        {"dashboard_id": u.dashboard, "dashboard_title": "Copy"}, '"dashboard_title":"Copy"',
        Rest(f"dashboard/{u.dashboard}/copy/", '"last_modified_time":', {
            "dashboard_title": "Copy", "json_metadata": settings(u, *u.charts)}, "POST")),
    "manage_native_filters": lambda u: work(
        {"dashboard_id": u.dashboard,
         "update": [{"id": "NATIVE_FILTER-c3", "description": "Last"}]},
        '"description":"Last"', put_settings(u)),
    "undo_change": lambda u: work({"change_id": u.change_id}, '"old":"To undo"'),
    "list_changes": lambda u: work(
        {"object_type": "dashboard", "identifier": u.dashboard}, '"new":"To undo"'),
    "manage_dashboard_certification": lambda u: work(
        {"identifier": u.dashboard, "certified_by": "Finance"}, '"Finance"',
        put("dashboard", u.dashboard, certified_by="Sales")),
    "manage_dashboard_layout": lambda u: work(
        {"dashboard_id": u.dashboard, "operations": [{"op": "add_tab", "name": "All"}]}, '"TAB-',
        put_settings(u, *u.charts)),
    "manage_dashboard_markdown": lambda u: work(
        {"dashboard_id": u.dashboard, "add": [{"component_type": "divider"}]}, '"DIVIDER-',
        put_settings(u, *u.charts)),
    "manage_dashboard_owners": lambda u: work(
        {"identifier": u.dashboard, "add_owner_ids": [u.colleague]}, f"[{u.colleague}]",
        put("dashboard", u.dashboard, owners=[u.id, 1])),
    "manage_dashboard_roles": lambda u: work(
        {"identifier": u.dashboard, "add_role_ids": [u.role]}, f"[{u.role}]",
        put("dashboard", u.dashboard, roles=[1])),
    "update_dataset": lambda u: dataset_edit(
        u.dataset, f'"new":"For {u.name}"', description=f"For {u.name}"),
    "update_dataset_metric": lambda u: dataset_edit(
        u.dataset, f'"new":"For {u.name}"', metric="m0", description=f"For {u.name}"),
    "update_dataset_column": lambda u: dataset_edit(
        u.dataset, f'"new":"For {u.name}"', column="c1", description=f"For {u.name}"),
    "create_dataset_metric": lambda u: dataset_edit(
        u.dataset, f'"metric_name":"{u.name}"', metric_name=u.name, expression="MAX(c1)"),
    "create_dataset_column": lambda u: dataset_edit(
        u.dataset, f'"column_name":"{u.name}"', column_name=u.name, expression="upper(c1)"),
    "restore_dashboard with its deletion": lambda u: restoration("dashboard", u.dashboard),
    "restore_chart with its deletion": lambda u: restoration("chart", u.chart),
    "restore_dataset with its deletion": lambda u: replace(
        restoration("dataset", SPARE_DATASETS + u.id), caller="admin"),
    "delete_dataset_metric": lambda u: dataset_edit(
        SPARE_DATASETS + u.id, '"metric_name":"m0"', metric="m0"),
    "delete_dataset_column": lambda u: dataset_edit(
        SPARE_DATASETS + u.id, '"column_name":"c0"', column="c0"),
    "delete_dataset": lambda u: replace(
        deletion("dataset", SPARE_DATASETS + u.id), caller="admin", rest=[]),
    "delete_chart": lambda u: deletion("chart", u.chart),
    "delete_dashboard": lambda u: deletion("dashboard", u.dashboard),
}

# The list and info tools, which may take at most a tenth of Superset's CPU.
LIMITED = [name for name in TOOLS if name.startswith("list_") or name.endswith("_info")]
