"""Which columns can be listed, held against the engine specs of the real Superset."""

import json
import subprocess

from support.client import ask, outcomes
from support.stand_in import Answer, StandIn
from support.fixture_builder import definition
from support.superset import environment, program

SCHEMES = """awsathena+rest bigquery clickhouse clickhousedb+connect cockroachdb databend
    databricks+connector databricks+pyhive doris druid duckdb elasticsearch hive impala kustosql
    mariadb mssql+pymssql mysql oceanbase oracle pinot postgresql+psycopg2 presto redshift
    risingwave snowflake sqlite starrocks trino vertica""".split()

TYPES = """ARRAY<INT> Array(Int32) BIGINT BINARY BIT BITMAP BLOB BOOLEAN CHAR(2) DATE DATETIME
    DECIMAL(9,2) DOUBLE ENUM Enum8('a'=1) FixedString(2) Float64 HLL INT64 INTERVAL JSONB LARGEINT
    LONG LONGTEXT LowCardinality(String) MAP MEDIUMINT MONEY NUMBER(9) NVARCHAR(9) Nullable(Bool)
    Nullable(Date32) Nullable(Decimal(9,2)) Nullable(Float64) Nullable(String) PERCENTILE Point
    QUANTILE_STATE REAL ROW SMALLDATETIME STRING STRUCT TEXT TIME TINYINT UInt32 UUID VARBINARY
    VARCHAR2(9) IPv4 SET YEAR""".split()

JUDGE = """
import json, sys
from superset.app import create_app
with create_app().app_context():
    from superset.db_engine_specs import get_engine_spec
    schemes, types = json.load(sys.stdin)
    specs = [get_engine_spec(*scheme.split("+")) for scheme in schemes]
    print(json.dumps([[(found := spec.get_column_spec(kind)) and found.generic_type.name
                       for kind in types] for spec in specs]))
"""

# Only text can be searched, and only text, numbers and booleans listed.
REASONS = {"STRING": "query_failed", "NUMERIC": "unsupported_search",
           "BOOLEAN": "unsupported_search", "TEMPORAL": "unsupported_target",
           None: "unsupported_target"}

# Superset gives these no class, yet its dropdowns list them.
MYSQL = {"ENUM": "STRING", "Enum8('a'=1)": "STRING", "SET": "STRING", "YEAR": "NUMERIC"}
CLICKHOUSE = {"Nullable(Float64)": "NUMERIC", "IPv4": "STRING"}
UNCLASSED = {"mysql": MYSQL, "mariadb": MYSQL, "clickhouse": CLICKHOUSE,
             "clickhousedb+connect": CLICKHOUSE}


def test_types_are_judged_as_each_engine_spec_does(builder, serve, tmp_path):
    done = subprocess.run(
        [program("python"), "-c", JUDGE], input=json.dumps([SCHEMES, TYPES]), text=True, check=True,
        stdout=subprocess.PIPE, env=environment(tmp_path, builder.metadata))
    verdicts = json.loads(done.stdout.splitlines()[-1])

    database = builder.insert("dbs", database_name="any engine", sqlalchemy_uri="none://")
    columns = {f"c{number}": kind for number, kind in enumerate(TYPES)}
    dataset = builder.dataset(columns, database_id=database)
    builder.sql("UPDATE table_columns SET is_dttm = false WHERE table_id = %s", dataset)
    board = builder.dashboard(*(definition(name, dataset) for name in columns))
    asked = [ask(name, search="x") for name in columns]
    with StandIn() as superset:
        superset.gives(Answer(500))
        alice = serve(superset={"url": superset.url},
                      warehouse={"through_superset": "any engine"}).client("alice")
        for scheme, kinds in zip(SCHEMES, verdicts, strict=True):
            builder.sql("UPDATE dbs SET sqlalchemy_uri = %s WHERE id = %s", f"{scheme}://",
                        database)
            reasons = [outcome[1] for at in range(0, len(asked), 10)
                       for outcome in outcomes(alice.discover(board, *asked[at:at + 10]).value)]
            kinds = [kind or UNCLASSED.get(scheme, {}).get(name)
                     for name, kind in zip(TYPES, kinds)]
            assert dict(zip(TYPES, reasons)) == dict(zip(TYPES, map(REASONS.get, kinds))), scheme
