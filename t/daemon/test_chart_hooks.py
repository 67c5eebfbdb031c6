"""Writing charts where Superset decides access. A stand-in gives its answers."""

import json

import pytest

from support.charts import PIE, allow_chart_writes
from support.facetd import Daemon, write_config
from support.releases import add_subjects
from support.stand_in import Answer, StandIn, error

DATASET, CHART, TOKEN = "/api/v1/dataset/1", "/api/v1/chart/4", "/api/v1/security/csrf_token/"
CONSENT = "https://idp.example/consent?state=1"
ROWS = Answer(body={"result": [{"colnames": ["region"], "coltypes": [1], "error": None,
                                "data": [{"region": "Atlantis"}]}]})
NEW = ("generate_chart", {"dataset_id": 1, "preview_formats": ["table"]})
SAVE = ("update_chart", {"identifier": 4, "generate_preview": False, "preview_formats": ["table"]})
CALLS = [NEW, ("generate_chart", NEW[1] | {"save_chart": True}),
         ("update_chart", {"identifier": 4}), SAVE]


@pytest.fixture(scope="module")
def superset():
    with StandIn() as server:
        yield server


@pytest.fixture(scope="module")
def database(cluster):
    copy = cluster.metadata()
    allow_chart_writes(copy)
    yield copy
    copy.drop()


@pytest.fixture(scope="module")
def write(database, superset, tmp_path_factory):
    """As an admin, whom the tables would allow anything."""
    def call(tool, request, *answers, config=PIE, doors=None):
        superset.gives(*answers)
        superset.doors |= {DATASET: 200, CHART: 200, TOKEN: 403} | (doors or {})
        return daemon.client("admin").call(tool, request=request | {"config": config})

    with Daemon(write_config(tmp_path_factory.mktemp("facetd"), database,
                             superset={"url": superset.url, "hooks": "custom"})) as daemon:
        yield call


def failure(result):
    body = json.loads(result.error)
    assert (body["chart"], body["form_data"], body["previews"]) == (None, None, {})
    return body["error"]["error_type"], body["error"]["message"]


def paths(superset):
    return [path for path, _, _ in superset.requests]


@pytest.mark.parametrize("tool, fields", CALLS)
def test_a_dataset_that_superset_hides_looks_like_a_missing_one(write, superset, tool, fields):
    missing = failure(write(tool, fields | {"dataset_id": 9999}, ROWS))
    assert missing[0] == "DatasetNotAccessible"
    for status in 403, 404:
        for column in "region", "no_such_column":
            config = PIE | {"dimension": {"name": column}}
            result = write(tool, fields, ROWS, config=config, doors={DATASET: status})
            assert failure(result) == missing and paths(superset) == []


def test_a_chart_that_superset_hides_is_not_found(write):
    assert failure(write(*SAVE, ROWS, doors={CHART: 404}))[0] == "NotFound"


@pytest.mark.parametrize("tool, fields", CALLS)
def test_no_verdict_is_no_permission(write, superset, tool, fields):
    assert "Superset decides access" in write(tool, fields, ROWS, doors={DATASET: 500}).error
    assert paths(superset) == []


def test_the_rows_of_a_preview_are_supersets(write):
    answer = write(*NEW, ROWS, Answer(201, {"key": "k"})).value
    assert answer["previews"]["table"]["table_data"].split() == ["region", "|", "Atlantis", "|"]


@pytest.mark.parametrize("tool, fields", CALLS)
@pytest.mark.parametrize("answer, kind", [
    (error(403, "DATASOURCE_SECURITY_ACCESS_ERROR"), "DatasetNotAccessible"),
    (error(403, "OAUTH2_REDIRECT", url=CONSENT), "OAUTH2_REDIRECT"),
    (error(500, "OAUTH2_REDIRECT", url="javascript:alert(1)"), "OAUTH2_REDIRECT_ERROR"),
    (error(500, "OAUTH2_REDIRECT_ERROR"), "OAUTH2_REDIRECT_ERROR"),
])
def test_a_refused_trial_stores_nothing(write, superset, tool, fields, answer, kind):
    result = write(tool, fields, answer)
    said, message = failure(result)
    assert (said, message.endswith(CONSENT)) == (kind, kind == "OAUTH2_REDIRECT")
    assert "hush" not in result.error and "javascript" not in result.error
    assert paths(superset) == ["/api/v1/chart/data"]


def test_a_save_made_during_the_trial_is_not_overwritten(write, superset, database):
    def overtake(_):
        database.sql("UPDATE slices SET params = '{}' WHERE id = 4")
        return 200

    result = write(*SAVE, ROWS, Answer(body={"id": 4}), doors={DATASET: overtake})
    assert failure(result)[0] == "ChartChanged" and CHART not in paths(superset)
    assert write(*SAVE, ROWS, Answer(body={"id": 4})).value["success"]
    assert paths(superset)[-1] == CHART


def test_with_subjects_a_save_goes_through_superset(cluster, superset, tmp_path):
    later = cluster.metadata("next")
    add_subjects(later)
    later.make_role(access="write")
    superset.gives(Answer(body={"id": 4}))
    superset.doors[TOKEN] = 403
    with Daemon(write_config(tmp_path, later, superset={"url": superset.url})) as daemon:
        assert daemon.client("admin").call(SAVE[0], request=SAVE[1] | {"config": PIE}).value[
            "success"]
    [(path, _, body)] = superset.requests
    assert (path, json.loads(body)["viz_type"]) == (CHART, "pie")
    assert later.sql("SELECT viz_type = 'pie' FROM slices WHERE id = 4") == [(False,)]


def test_a_series_limit_reaches_superset(write, superset):
    config = {"chart_type": "xy", "y": [PIE["metric"]], "group_by": ["region"], "series_limit": 3}
    answer = write("generate_chart", {"dataset_id": 1}, ROWS, Answer(201, {"key": "k"}),
                   config=config).value
    assert answer["form_data"]["limit"] == 3
    assert json.loads(superset.requests[0][2])["queries"][0]["series_limit"] == 3
