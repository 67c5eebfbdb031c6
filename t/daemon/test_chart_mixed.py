"""The second query of a mixed chart is held to the rules of the first."""

import hashlib
import json
import uuid

from support.facetd import Daemon, write_config
from support.numbers import chart_data, show_data_model

ON_VIRTUAL_DATASET = 14


def test_unsaved_sql_in_either_query_is_refused_above_hidden_rows(cluster, tmp_path):
    metadata = cluster.metadata("next")
    show_data_model(metadata, "emma")
    [(dataset,)] = metadata.sql("SELECT datasource_id FROM slices WHERE id = %s",
                                ON_VIRTUAL_DATASET)
    count = [{"expressionType": "SIMPLE", "aggregate": "COUNT", "label": "n",
              "column": {"column_name": "revenue"}}]
    form = {"viz_type": "mixed_timeseries", "datasource": f"{dataset}__table", "x_axis": "revenue",
            "metrics": count, "metrics_b": count}
    condition = [{"expressionType": "SQL", "clause": "WHERE", "sqlExpression": "true"}]
    seed = uuid.UUID(bytes=hashlib.md5(b"EXPLORE_FORM_DATA_CACHE_CONFIG").digest())
    for key in "unused", "adhoc_filters", "adhoc_filters_b":
        state = {"datasource_id": dataset, "datasource_type": "table",
                 "form_data": json.dumps(form | {key: condition})}
        metadata.sql("INSERT INTO key_value (resource, uuid, value)"
                     " VALUES ('superset_metastore_cache', %s, %s)",
                     str(uuid.uuid3(seed, key)), json.dumps(state).encode())
    with Daemon(write_config(tmp_path, metadata, superset={"url": None})) as daemon:
        emma = daemon.client("emma")
        assert chart_data(emma, None, form_data_key="unused").value["data"]
        for key in "adhoc_filters", "adhoc_filters_b":
            assert "filter in SQL" in chart_data(emma, None, form_data_key=key).error
    metadata.drop()
