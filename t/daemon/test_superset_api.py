"""How facetd takes a Superset that is slow, busy or broken. A stand-in gives the answers."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import jwt
import pytest

from support import tokens
from support.boards import tree
from support.client import ask, listing, outcomes, unavailable
from support.facetd import SECRET_KEY, Daemon, write_config
from support.numbers import make_chart
from support.process import PATIENCE
from support.stand_in import SILENCE, WHO_AM_I, Answer, Handler, StandIn, error
from support.fixture_builder import definition

SQLITE_DATASET = 15
FAILED, NOT_EXECUTED = unavailable("query_failed"), unavailable("query_not_executed")
NATIVE = listing("yes")
CONSENT = "https://idp.example/consent?state=1"


def rows(*data, **more):
    return Answer(body={"result": [
        {"colnames": ["team"], "coltypes": [1], "data": list(data), "error": None, **more}]})


WEB = rows({"team": "Web"})
ANY_CHART = "/api/v1/chart/0"


@pytest.fixture(scope="module")
def superset():
    with StandIn() as server:
        yield server


@pytest.fixture(scope="module")
def board(builder):
    """Only Superset can list `team` and its child `squad`; facetd lists `local` itself."""
    local = builder.dataset({"local": "TEXT"}, sql="SELECT 'yes' AS local")
    return builder.dashboard(definition("team", SQLITE_DATASET), definition("local", local),
                             definition("squad", SQLITE_DATASET, "team", parents="team"))


@pytest.fixture(scope="module")
def daemon(superset, builder, tmp_path_factory):
    with Daemon(write_config(tmp_path_factory.mktemp("facetd"), builder.metadata,
                             superset={"url": superset.url})) as running:
        yield running


def discover(daemon, board):
    return daemon.client("alice").discover(board, ask("team"), ask("local"))


def test_superset_gets_a_token_made_for_it_and_never_the_callers(daemon, superset, board, builder):
    superset.gives(WEB)
    token = tokens.mint("alice")
    assert daemon.client_with(token).dropdown(board, ask("team")) == listing("Web")
    [(path, headers, body)] = superset.requests
    assert path == "/api/v1/chart/data"
    assert token.rpartition(".")[2] not in f"{headers}{body}"
    claims = jwt.decode(headers["Authorization"].removeprefix("Bearer "), SECRET_KEY, ["HS256"])
    assert builder.sql("SELECT username FROM ab_user WHERE id = %s", claims["sub"]) == [("alice",)]


def test_the_token_is_signed_with_the_apis_own_key_if_it_has_one(serve, builder, superset, board):
    superset.gives(WEB)
    discover(serve(superset={"url": superset.url, "jwt_secret_key_file": b"api-key"}), board)
    [(_, headers, _)] = superset.requests
    assert jwt.decode(headers["Authorization"].removeprefix("Bearer "), "api-key", ["HS256"])


def test_a_guest_is_known_by_their_own_token_alone(daemon, superset, board):
    superset.gives(WEB)
    token = tokens.mint_guest(tokens.guest_claims(board))
    assert daemon.client_with(token).dropdown(board, ask("team")) == listing("Web")
    [(_, headers, _)] = superset.requests
    assert [headers[name] for name in ("X-GuestToken", "Authorization", "Cookie")] == [
        token, None, None]


def test_a_dead_superset_fails_only_the_filters_that_need_it(serve, builder, board):
    assert outcomes(discover(serve(), board).value) == [NOT_EXECUTED, NATIVE]


def test_without_a_url_the_log_says_what_to_set(serve, builder, board):
    daemon = serve(superset={"url": None})
    assert outcomes(discover(daemon, board).value) == [NOT_EXECUTED, NATIVE]
    assert "no driver for sqlite; set url in [superset]" in daemon.server.log


@pytest.mark.slow
@pytest.mark.parametrize("limits", [{"superset": {"timeout": 1}}, {"tools": {"call_timeout": 3}}])
def test_a_slow_superset_fails_only_the_filters_that_need_it(
        serve, builder, superset, board, limits):
    superset.gives(SILENCE)
    daemon = serve(**limits | {"superset": limits.get("superset", {}) | {"url": superset.url}})
    assert outcomes(discover(daemon, board).value) == [FAILED, NATIVE]
    superset.gives(WEB)
    assert outcomes(discover(daemon, board).value) == [listing("Web"), NATIVE]


@pytest.mark.parametrize("answer, start", [
    (Answer(429), "Error: MCP server busy:"),
    (Answer(503, b"<html>"), "Error: MCP server busy:"),
    (error(403, "OAUTH2_REDIRECT", url=CONSENT), "OAuth2Redirect"),
    (error(500, "OAUTH2_REDIRECT", url=CONSENT), "OAuth2Redirect"),
    (error(500, "OAUTH2_REDIRECT", url="javascript:alert(1)"), "OAuth2Error"),
    (error(500, "OAUTH2_REDIRECT_ERROR"), "OAuth2Error"),
])
@pytest.mark.parametrize("more", [{}, {"proposed_filter_values": [ask("team", values=["Web"])]}])
def test_busy_and_oauth_answers_end_the_call(daemon, superset, board, answer, start, more):
    superset.gives(answer)
    result = daemon.client("alice").discover(board, ask("local"), ask("squad"), **more)
    assert "available_values" not in result.error and "hush" not in result.error
    assert len(superset.requests) == 1
    if not start.startswith("OAuth2"):
        assert result.error.startswith(start) and "retry" in result.error.lower()
        return
    text = json.loads(result.error)["error"]
    assert result.error_type == start
    assert (text.endswith(f"\n\n{CONSENT}") if start == "OAuth2Redirect"
            else text.startswith("OAuth2 authentication error: "))


BROKEN = {
    "empty": Answer(),
    "a page": Answer(body=b"<html>Sign in</html>"),
    "not UTF-8": Answer(body=json.dumps(WEB.body).encode().replace(b"Web", b"\xff")),
    "too deep": Answer(body=b"[" * 100000),
    "no result": Answer(body={"result": []}),
    "rows without the column": rows({"team": "Web"}, {"other": "Web"}),
    "rows that are not objects": rows("Web"),
    "another column": rows({"salary": "1"}, colnames=["salary"]),
    "rows beside an error": rows({"team": "Web"}, error="hush"),
    "rows under an error status": WEB._replace(status=500),
    "a job for later": Answer(202, {"job_id": "1"}),
    "cut off": WEB._replace(headers={"Content-Length": 10000}),
    "huge": rows({"team": "Web"}, padding="x" * 2**26),
    "a redirect": WEB._replace(status=307, headers={"Location": "/elsewhere"}),
    "token refused": Answer(401, {"msg": "hush"}),
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_answer_gives_no_values(daemon, superset, board, name):
    superset.gives(BROKEN[name], WEB)
    result = discover(daemon, board)
    assert outcomes(result.value) == [FAILED, NATIVE]
    assert len(superset.requests) == 1 and "hush" not in result.text


def test_supersets_refusal_is_a_denial(daemon, superset, board):
    superset.gives(error(403, "DATASOURCE_SECURITY_ACCESS_ERROR"))
    assert outcomes(discover(daemon, board).value) == [unavailable("permission_denied"), NATIVE]


def test_with_custom_hooks_nothing_is_served_without_supersets_word(serve, builder, superset,
                                                                    board):
    daemon, opened = serve(superset={"url": superset.url, "hooks": "custom"}), Answer(body={})
    for answers, start in [
        ([Answer(404)], '{"error":"Dashboard'),
        ([Answer(503)], "Error: MCP server busy:"),
        ([opened, Answer(429)], "Error: MCP server busy:"),
        ([BROKEN["a page"]], "Error: Datasource error"),
        ([opened, Answer(500)], "Error: Datasource error"),
    ]:
        superset.gives(*answers)
        assert discover(daemon, board).error.startswith(start)
    superset.gives(opened, Answer(403))
    assert outcomes(discover(daemon, board).value) == 2 * [unavailable("permission_denied")]


@pytest.mark.parametrize("to_caller, to_stranger, owed", [
    (200, 404, listing("Web")), (401, 401, listing("Web")), (403, 401, listing("Web")),
    (401, 404, FAILED), (403, 404, FAILED), (302, 401, FAILED), (401, 500, FAILED)])
def test_an_answer_counts_only_if_it_cannot_be_a_strangers(daemon, superset, board, to_caller,
                                                           to_stranger, owed):
    superset.gives(WEB)
    superset.doors = {WHO_AM_I: lambda headers: 200 if "Authorization" in headers else to_caller,
                      ANY_CHART: to_stranger}
    assert daemon.client("alice").dropdown(board, ask("team")) == owed


def counting(seen, status):
    return lambda headers: seen.append(headers) or status


def together(count, answer):
    """Answers only when that many requests are waiting."""
    barrier = threading.Barrier(count, timeout=PATIENCE)
    return lambda: (barrier.wait(), answer)[1]


@pytest.mark.parametrize("to_caller", [200, 401])
def test_each_call_proves_its_caller_once(daemon, superset, board, to_caller):
    superset.gives(WEB)
    proofs, alice = [], daemon.client("alice")
    superset.doors = {WHO_AM_I: counting(proofs, to_caller), ANY_CHART: 401}
    for calls in 1, 2:
        answer = alice.discover(board, ask("team"), ask("squad")).value
        assert outcomes(answer) == 2 * [listing("Web")]
        assert (len(superset.requests), len(proofs)) == (2 * calls, calls)


def test_charts_that_end_together_share_one_proof(daemon, superset, builder):
    board = builder.dashboard()
    charts = [make_chart(builder, {"columns": ["team"]}, dataset=SQLITE_DATASET, on=board)
              for _ in range(2)]
    builder.sql("UPDATE dashboards SET position_json = %s WHERE id = %s", json.dumps(
        tree(("ROOT_ID", "GRID_ID"), ("GRID_ID", *(f"CHART-{one}" for one in charts)))), board)
    superset.gives(together(2, WEB))
    superset.doors = {WHO_AM_I: counting(proofs := [], 200)}
    answer = daemon.client("admin").call("get_dashboard_data", request={"identifier": board}).value
    assert [chart["sample_data"] for chart in answer["charts"]] == 2 * [[["Web"]]]
    assert len(proofs) == 1


def test_a_guests_token_is_tried_after_each_answer(daemon, superset, board):
    superset.gives(WEB)
    superset.doors = {WHO_AM_I: lambda _: 200 if len(superset.requests) < 2 else 401,
                      ANY_CHART: 404}
    answer = daemon.guest(board).discover(board, ask("team"), ask("squad")).value
    assert outcomes(answer) == [listing("Web"), FAILED]


def test_the_connections_of_one_burst_serve_the_next(serve, builder, board):
    connections = []

    class Lasting(Handler):
        protocol_version = "HTTP/1.1"

        def handle(self):
            connections.append(self.client_address)
            super().handle()

    with StandIn() as server, ThreadPoolExecutor(12) as pool:
        server.RequestHandlerClass = Lasting
        server.gives(together(12, WEB))
        daemon = serve(superset={"url": server.url}, warehouse={"connections": 100})
        clients = [daemon.client("alice") for _ in range(12)]
        for _ in range(3):
            answers = pool.map(lambda client: client.dropdown(board, ask("team")), clients)
            assert list(answers) == 12 * [listing("Web")]

    # One more may be that of the background polls.
    assert len(connections) <= 13


@pytest.mark.parametrize("answer, kind", [
    (error(403, "OAUTH2_REDIRECT", url=CONSENT), "OAuth2Redirect"),
    (error(500, "OAUTH2_REDIRECT_ERROR"), "OAuth2Error")])
def test_a_dataset_query_passes_on_the_need_for_consent(daemon, superset, answer, kind):
    superset.gives(answer)
    result = daemon.client("admin").call(
        "query_dataset", request={"dataset_id": SQLITE_DATASET, "columns": ["team"]})
    assert (result.error_type, CONSENT in result.error) == (kind, kind == "OAuth2Redirect")
