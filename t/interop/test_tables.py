"""Databases, tables and columns, against what Superset's own API shows each user."""

import json

import pytest

from support.sql_lab import WAREHOUSE, unique

ODD = "it's \"a\"/b.c %41+!(x:y),&q=é"


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


@pytest.fixture(scope="module")
def schemas(lab):
    """SQLAlchemy misreads a foreign key to an odd name, so this one points into a plain schema.

    A schema with a double quote is refused, since Superset writes its name into SQL.
    """
    name, plain = unique(ODD.replace('"', "")), unique("places")
    warehouse, inside = lab.site.cluster.warehouse, quoted(name)
    warehouse.sql(f"""
        CREATE SCHEMA {inside}; CREATE SCHEMA {plain};
        CREATE TABLE {plain}.towns (id int PRIMARY KEY);
        CREATE TABLE {inside}.shops (id int PRIMARY KEY);
        CREATE TABLE {inside}.{quoted(ODD)} (
            town int REFERENCES {plain}.towns, price numeric(8, 2), CONSTRAINT once UNIQUE (price));
        COMMENT ON TABLE {inside}.{quoted(ODD)} IS 'Sales';
        COMMENT ON COLUMN {inside}.{quoted(ODD)}.price IS 'In euros';
        CREATE VIEW {inside}.open_shops AS SELECT id FROM {inside}.shops""")
    yield name, plain
    warehouse.sql(f"DROP SCHEMA {inside}, {plain} CASCADE")


def ask(client, tool, **request):
    return client.call(tool, request={"database_id": WAREHOUSE, **request})


@pytest.mark.parametrize("role", [None, "Orders Reader", "Public Schema", "Warehouse Catalog",
                                  "Warehouse Database"])
def test_a_user_sees_what_superset_shows_them(lab, browser, role):
    user = lab.user("Gamma", "sql_lab", *filter(None, [role]))
    client = lab.daemon.client(user)

    def superset(path):
        return browser.ask(user, "GET", "database/" + path)[1]["result"]

    assert [one["id"] for one in client.call("list_databases").value["databases"]] == [
        one["id"] for one in superset("")] == ([WAREHOUSE] if role else [])
    if role is None:
        assert "database was not found" in ask(client, "list_tables").error
        return
    assert ask(client, "list_tables").value["schemas"] == sorted(superset("1/schemas/"))
    assert [one["name"] for one in ask(client, "list_tables", schema="public").value["tables"]] == [
        one["value"] for one in superset("1/tables/?q=(catalog_name:warehouse,schema_name:public)")]
    orders = ask(client, "describe_table", schema="public", table="orders").value
    assert orders["columns"] and "dataset_id" not in orders, "Gamma is not told of datasets"
    hidden = ask(client, "describe_table", schema="hr", table="employees")
    assert hidden.is_error == (role in ("Orders Reader", "Public Schema"))


def test_a_database_has_supersets_fields(lab, browser):
    theirs = browser.ask(lab.analyst, "GET", f"database/{WAREHOUSE}")[1]["result"]
    ours = lab.daemon.client(lab.analyst).call(
        "get_database_info", request={"identifier": theirs["uuid"]}).value
    del theirs["driver"], theirs["engine_information"]
    assert {key: ours[key] for key in theirs} == theirs


def test_odd_names_stay_text(lab, schemas):
    client, (schema, plain) = lab.daemon.client(lab.analyst), schemas
    assert ask(client, "list_tables", search=schema).value["schemas"] == [schema]
    assert ask(client, "list_tables", schema=schema).value["tables"] == [
        {"name": ODD, "type": "table"}, {"name": "open_shops", "type": "view"},
        {"name": "shops", "type": "table"}]
    assert ask(client, "describe_table", schema=schema, table=ODD).value == {
        "database_id": WAREHOUSE, "backend": "postgresql", "schema": schema, "table": ODD,
        "comment": "Sales", "column_count": 2,
        "columns": [{"name": "town", "type": "INTEGER"},
                    {"name": "price", "type": "NUMERIC(8, 2)", "comment": "In euros"}],
        "foreign_keys": [{"columns": ["town"], "referred_schema": plain,
                          "referred_table": "towns", "referred_columns": ["id"]}],
        "indexes": [{"name": "once", "columns": ["price"], "unique": True}]}


def test_superset_4_1_loses_the_columns_of_a_primary_key(lab, browser, schemas):
    _, theirs = browser.ask(
        lab.analyst, "GET", f"database/1/table_metadata/?schema={schemas[1]}&name=towns")
    assert theirs["primaryKey"]["constrained_columns"] is None
    assert "primary_key" not in ask(lab.daemon.client(lab.analyst), "describe_table",
                                    schema=schemas[1], table="towns").value


def test_a_wrong_name_gets_the_nearest(lab):
    client = lab.daemon.client(lab.analyst)
    assert "nearest: public" in ask(client, "list_tables", schema="pubic").error
    assert "nearest: orders" in ask(client, "describe_table", schema="public", table="ordres").error
    assert "catalog was not found" in ask(client, "list_tables", database_id=2, catalog="x").error
    found = ask(client, "describe_table", schema="finance", table="orders", search="zzz").value
    assert (found["dataset_id"], found["columns"]) == (2, [])


def test_catalogs_are_listed_where_users_may_change_them(lab):
    client = lab.daemon.client(lab.analyst)
    several = lab.database(extra=json.dumps({"allow_multi_catalog": True}))
    assert "catalogs" not in ask(client, "list_tables").value
    assert "warehouse" in ask(client, "list_tables", database_id=several).value["catalogs"]
    inside = ask(client, "list_tables", database_id=several, catalog="warehouse").value
    assert "hr" in inside["schemas"]
