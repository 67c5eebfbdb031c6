"""Superset's page and API take the metrics and calculated columns that facetd saves."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from support.pages import Pages
from support.sql_lab import WAREHOUSE, unique


class Dataset:
    def __init__(self, lab, browser):
        self.lab, self.browser = lab, browser
        status, made = browser.ask(lab.analyst, "POST", "dataset/", {
            "database": WAREHOUSE, "schema": "public", "table_name": unique("parts"),
            "sql": "SELECT city, quantity, revenue FROM orders",
            "always_filter_main_dttm": True})
        assert status == 201, made
        self.id = made["id"]

    def call(self, tool, daemon=None, **request):
        return (daemon or self.lab.daemon).client(self.lab.analyst).call(
            tool, request={"dataset_id": self.id, **request})

    def read(self):
        return self.browser.ask(self.lab.analyst, "GET", f"dataset/{self.id}")[1]["result"]

    def metrics(self):
        return {one["metric_name"]: one for one in self.read()["metrics"]}


@pytest.fixture(scope="module")
def dataset(lab, browser):
    made = Dataset(lab, browser)
    made.call("create_dataset_metric", metric_name="half", expression="SUM(revenue) / 2",
              verbose_name="Half of it", d3format=",.0f", currency={"symbol": "EUR"},
              extra='{"certification": {"certified_by": "Finance"}}').value
    made.call("create_dataset_column", column_name="size",
              expression="CASE WHEN quantity > 9 THEN 'large' ELSE 'small' END").value
    return made


@pytest.mark.only_in_full
def test_the_page_draws_them_and_its_editor_saves_them_unchanged(lab, dataset):
    def stored():
        return lab.site.sql(
            "SELECT uuid, metric_name, expression, d3format, currency::jsonb FROM sql_metrics"
            " WHERE table_id = %s UNION ALL SELECT uuid, column_name, expression, type,"
            " jsonb_build_array(groupby, filterable, is_dttm) FROM table_columns"
            " WHERE table_id = %s ORDER BY 1", dataset.id, dataset.id)

    chart = dataset.call("generate_chart", save_chart=True, config={
        "chart_type": "table", "columns": [{"name": "size"}, {"name": "half", "saved_metric": True}]
    }).value["chart"]
    [(large,)] = lab.site.cluster.warehouse.sql(
        "SELECT round(SUM(revenue) / 2) FROM orders WHERE quantity > 9")
    before = stored()
    with Pages(lab.url, lab.analyst) as pages:
        page = pages.open(f"/explore/?slice_id={chart['id']}", 1)
        assert not page.errors and f"€ {large:,}" in page.text
        pages.save_dataset_unchanged()
    assert stored() == before


@pytest.mark.parametrize("tool, fields, reason", [
    ("create_dataset_metric", {"metric_name": "a", "expression": "SUM(revenu)"}, "no such column"),
    ("create_dataset_metric", {"metric_name": "a", "expression": "length(team)"}, "must aggregate"),
    ("create_dataset_column", {"column_name": "a", "expression": "MAX(team)"}, "not aggregate"),
    ("create_dataset_metric", {"metric_name": "a", "expression": "MAX(team)"}, None),
    ("create_dataset_column", {"column_name": "a", "expression": "upper(team)"}, None)])
def test_superset_tries_an_expression_on_another_engine(lab, tool, fields, reason):
    result = lab.daemon.client("admin").call(
        tool, request={"dataset_id": 15, "dry_run": True, **fields})
    assert reason in result.error if reason else result.value["changes"]


def test_supersets_error_comes_without_its_statement(dataset):
    error = dataset.call("create_dataset_metric", metric_name="a", expression="SUM(revenu)").error
    assert "revenu\\\" does not exist" in error and "SELECT" not in error


def test_simultaneous_edits_through_the_api_all_stand(lab, dataset):
    def rest():
        return lab.site.sql("SELECT always_filter_main_dttm, catalog, schema, (SELECT count(*)"
                            " FROM table_columns WHERE table_id = t.id) FROM tables t"
                            " WHERE id = %s", dataset.id)

    daemon, before = lab.serve(superset={"hooks": "custom"}), rest()
    edits = [{"metric": "half", "description": "one"}, {"metric": "half", "warning_text": "two"},
             {"metric": "count", "currency": {"symbol": "JPY"}}]
    with ThreadPoolExecutor(len(edits)) as pool:
        for result in pool.map(
                lambda edit: dataset.call("update_dataset_metric", daemon, **edit), edits):
            assert result.value["change_id"]
    metrics = dataset.metrics()
    assert metrics["half"].items() >= {"description": "one", "warning_text": "two",
                                       "verbose_name": "Half of it"}.items()
    assert metrics["count"]["currency"] == '{"symbol":"JPY","symbolPosition":"prefix"}'
    assert rest() == before
