"""What sign-in stores: tokens on calls, codes and refresh tokens across copies, `facetd token`."""

import itertools
import json
import socket
from concurrent.futures import ThreadPoolExecutor

import jwt
import pytest

from support import oauth, tokens
from support.client import ask
from support.facetd import Daemon, run, write_config
from support.postgres import METADATA_ROLE
from support.process import wait_for
from support.recordings import complete
from support.relay import Relay
from support.stored_tokens import (REDIRECT, SIGN_IN, add_client, add_code, digest, listed,
                                   migrate, named_token, redeem, refresh, status)

NUMBERS = itertools.count(1000)


@pytest.fixture(scope="module")
def site(cluster):
    copy = cluster.metadata()
    copy.make_role(access="write")
    yield copy
    copy.drop()


@pytest.fixture(scope="module")
def copies(site, tmp_path_factory):
    first, second = (write_config(tmp_path_factory.mktemp("facetd"), site, auth=SIGN_IN)
                     for _ in range(2))
    migrate(first)
    with Daemon(first) as one, Daemon(second) as other:
        yield one, other


@pytest.fixture
def daemon(copies):
    return copies[0]


@pytest.fixture
def client(site, copies):
    return add_client(site)


@pytest.fixture
def user(site):
    number = next(NUMBERS)
    site.sql("INSERT INTO ab_user (id, first_name, last_name, username, email, active)"
             " VALUES (%s, '', '', %s, %s, true)", number, f"u{number}", f"{number}@example.com")
    return f"u{number}"


def test_a_token_gives_its_owners_rows_on_every_copy_beside_other_tokens(site, copies):
    token = named_token(copies[0].config, "emma")
    for daemon, one in itertools.product(copies, [token, tokens.mint("emma")]):
        assert daemon.client_with(one).dropdown("sales", ask("region")) == complete(
            "sales/region-as-emma")
    for other in token[:-1], token + "x", token + "x" * 1000, "facetd_at_", digest(token):
        assert status(copies[0], other) == 401
    assert token[-40:] not in copies[0].server.log


def test_only_hashes_are_stored(site, daemon, client):
    code = add_code(site, client)
    issued = redeem(daemon, client, code)
    stored = str([site.sql(f"TABLE facetd.{table}")
                  for table in ("sign_ins", "codes", "access_tokens")])
    for secret in code, issued["access_token"], *issued["refresh_token"].split("."):
        assert secret[-43:] not in stored
    assert digest(issued["access_token"]) in stored


@pytest.mark.parametrize("change", [
    "UPDATE ab_user SET active = false WHERE username = '{0}'",
    "UPDATE ab_user SET username = 'new-{0}' WHERE username = '{0}'",
    "UPDATE ab_user SET id = -id WHERE username = '{0}'",
    "UPDATE ab_user SET username = upper(username) WHERE username = '{0}'",
    "UPDATE facetd.sign_ins SET expires_at = now() WHERE username = '{0}'",
    "UPDATE facetd.sign_ins SET resource = 'https://b.example/mcp' WHERE username = '{0}'"])
def test_a_change_binds_the_next_call_and_refresh(site, copies, client, user, change):
    issued = redeem(copies[0], client, add_code(site, client, user))
    assert status(copies[0], issued["access_token"]) == 200
    site.sql(change.format(user))
    assert [status(daemon, issued["access_token"]) for daemon in copies] == [401, 401]
    assert refresh(copies[0], client, issued)["error"] == "invalid_grant"


def cancel(daemon, token):
    return daemon.client_with(token).post(json.dumps({
        "jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}}).encode()
    ).status


def test_a_revoked_token_soon_stops_serving_notifications(site, daemon, user, tmp_path):
    revoked, kept = named_token(daemon.config, user), named_token(daemon.config, "emma")
    with Daemon(write_config(tmp_path, site, auth=SIGN_IN, tools={"call_timeout": 1})) as brief:
        assert [cancel(brief, kept), cancel(brief, revoked)] == [202, 202]
        named_token(daemon.config, "--revoke", "all", user)
        wait_for("a refusal", lambda: cancel(brief, revoked) == 401)
        assert [cancel(brief, kept), cancel(brief, revoked)] == [202, 401]


def test_a_cancellation_does_not_wait_for_the_database(site, daemon, user):
    token = named_token(daemon.config, user)
    assert status(daemon, token) == 200
    with site.session() as cursor:
        cursor.execute("BEGIN; LOCK facetd.access_tokens")
        site.sql("SELECT txid_current()")  # a write, which empties the cache
        assert cancel(daemon, token) == 202
        cursor.execute("COMMIT")


def test_a_token_expires_though_nothing_is_written(copies, site, user):
    daemon, other = copies
    token = named_token(daemon.config, user)
    site.sql("UPDATE facetd.access_tokens SET expires_at = now() + '2 s' WHERE hash = %s",
             digest(token))
    assert (status(daemon, token), cancel(other, token)) == (200, 202)
    wait_for("the token to expire", lambda: status(daemon, token) == 401)
    assert cancel(other, token) == 401


def test_a_read_only_token_cannot_write(daemon):
    reader, writer = (daemon.client_with(named_token(daemon.config, *flags, "admin"))
                      for flags in (["--read-only"], []))
    assert "update_dashboard" in writer.tools() - reader.tools()
    reply = reader.request("tools/call", name="update_dashboard",
                           arguments={"request": {"identifier": 1, "title": "No"}})
    assert (reply.status, reply.json["error"]["message"]) == (
        403, "The token lacks the scope superset:write")


def test_a_repeated_call_takes_no_more_round_trips_than_with_a_jwt(cluster, site, daemon, tmp_path):
    class CountingRelay(Relay):
        syncs = 0

        def _pass_on(self, end):
            if self._faces_client(end):
                self.syncs += end.recv(1 << 16, socket.MSG_PEEK).count(b"S\0\0\0\4")
            super()._pass_on(end)

    def round_trips(caller):
        site.sql("SELECT txid_current()")  # a write, which empties the cache
        before = relay.syncs
        caller.dashboard("sales").value
        return relay.syncs - before

    with CountingRelay(cluster.port) as relay, Daemon(write_config(
            tmp_path, site, auth=SIGN_IN, superset={"connections": 1, "metadata": site.uri(
                METADATA_ROLE).replace(str(cluster.port), str(relay.port))})) as counted:
        fewest = [min(round_trips(caller) for _ in range(8)) for caller in (
            counted.client("emma"), counted.client_with(named_token(daemon.config, "emma")))]
    assert 0 < fewest[1] <= fewest[0]


def test_a_code_needs_its_client_redirect_and_verifier(site, daemon, client):
    code = add_code(site, client)
    wrongs = [{"client_id": add_client(site)}, {"redirect_uri": REDIRECT + "2"},
              {"code_verifier": "w" * 43}]
    for wrong in wrongs:
        assert redeem(daemon, client, code, **wrong)["error"] == "invalid_grant"
    token = redeem(daemon, client, code)["access_token"]
    for wrong in wrongs:  # whoever has only seen the code cannot end the sign-in
        assert redeem(daemon, client, code, **wrong)["error"] == "invalid_grant"
    assert status(daemon, token) == 200


def test_an_expired_code_is_refused_and_purged(site, daemon, client):
    code = add_code(site, client)
    site.sql("WITH c AS (UPDATE facetd.codes SET expires_at = now() WHERE hash = %s RETURNING *)"
             " UPDATE facetd.sign_ins SET expires_at = now() WHERE id = (SELECT sign_in_id FROM c)",
             digest(code))
    assert redeem(daemon, client, code)["error_description"] == "the code has expired"
    named_token(daemon.config, "emma")
    assert site.sql("SELECT 1 FROM facetd.codes WHERE hash = %s", digest(code)) == []


def use_at_once(site, copies, client, use, secret):
    with site.session() as cursor, ThreadPoolExecutor(6) as pool:
        cursor.execute("BEGIN; SELECT FROM facetd.sign_ins WHERE client_id = %s FOR UPDATE",
                       [client])
        answers = pool.map(lambda daemon: use(daemon, client, secret), copies * 3)
        wait_for("all to wait for the row", lambda: len(site.sql(
            "SELECT 1 FROM pg_stat_activity WHERE datname = %s AND wait_event_type = 'Lock'",
            site.name)) == 6)
        cursor.execute("COMMIT")
        return list(answers)


def test_many_refreshes_at_once_all_get_the_same_new_token(site, copies, client):
    issued = redeem(copies[0], client, add_code(site, client))
    answers = use_at_once(site, copies, client, refresh, issued)
    assert [status(copies[0], answer["access_token"]) for answer in answers] == [200] * 6
    [renewed] = {answer["refresh_token"] for answer in answers}
    assert renewed != issued["refresh_token"]
    site.sql("UPDATE facetd.sign_ins SET refreshed_at = refreshed_at - interval '1 hour'")
    assert status(copies[1], refresh(copies[1], client, answers[0])["access_token"]) == 200


def test_of_many_redemptions_at_once_one_succeeds_and_the_sign_in_ends(site, copies, client):
    answers = use_at_once(site, copies, client, redeem, add_code(site, client))
    [winner] = [answer for answer in answers if answer.get("error") != "invalid_grant"]
    assert status(copies[0], winner["access_token"]) == 401
    assert refresh(copies[1], client, winner)["error"] == "invalid_grant"


def test_any_older_refresh_token_ends_the_sign_in_and_rows_stay_few(site, copies, client):
    history = [redeem(copies[0], client, add_code(site, client))]
    for daemon in copies * 6:
        history.append(refresh(daemon, client, history[-1]))
    assert [status(copies[0], one["access_token"]) for one in history] == [401] * 3 + [200] * 10
    assert refresh(copies[0], add_client(site), history[0])["error"] == "invalid_grant"
    assert status(copies[0], history[-1]["access_token"]) == 200
    assert refresh(copies[1], client, history[0])["error"] == "invalid_grant"
    assert status(copies[0], history[-1]["access_token"]) == 401


def test_refreshing_narrows_scopes_and_never_extends_the_sign_in(site, daemon, client):
    both = "superset:read superset:write"
    issued = redeem(daemon, client, add_code(site, client, scopes=both, lifetime="10 min"))
    narrow = refresh(daemon, client, issued, scope="superset:read")
    wide = refresh(daemon, client, narrow)
    assert (narrow["scope"], wide["scope"]) == ("superset:read", both)
    assert 0 < wide["expires_in"] <= issued["expires_in"] <= 600
    reader = redeem(daemon, client, add_code(site, client))
    assert refresh(daemon, client, reader, scope=both)["error"] == "invalid_scope"
    assert refresh(daemon, client, reader)["scope"] == "superset:read"


def test_the_oldest_unapproved_clients_make_room(site, daemon):
    site.sql("INSERT INTO facetd.clients SELECT 'old' || n, '', '[]', NULL, n = 1,"
             " now() - (9000 - n) * interval '1 min', now() + '1 day'"
             " FROM generate_series(1, 5001) n")
    new = oauth.register(daemon.url.removesuffix("/mcp")).json["client_id"]
    assert site.sql("SELECT count(*) FROM facetd.clients WHERE NOT is_approved") == [(5000,)]
    assert {one for one, in site.sql("SELECT id FROM facetd.clients WHERE id = ANY (%s)",
                                     ["old1", "old2", "old5001", new])} == {"old1", "old5001", new}


def test_the_command_lists_and_revokes(site, copies, client, user):
    daemon = copies[0]
    kept = named_token(daemon.config, "emma")
    token = named_token(daemon.config, "--lifetime", "30d", "--name", "My \x1b[2Jreports", user)
    issued = redeem(daemon, client, add_code(site, client, user))
    add_code(site, client, user)  # not yet a sign-in
    signed_in, named = listed(daemon, user)
    assert (signed_in[1:4], signed_in[6]) == ([user, "client", "read"], "Agent")
    assert named[1:4] == [user, "token", "write"] and "\x1b" not in named[6]
    assert site.sql("SELECT (expires_at - created_at)::text FROM facetd.sign_ins WHERE id = %s",
                    named[0]) == [("30 days",)]
    assert {user, "emma"} <= {row[1] for row in listed(daemon)}

    def statuses():
        return [status(copies[1], one) for one in (token, issued["access_token"], kept)]

    assert statuses() == [200, 200, 200]
    named_token(daemon.config, "--revoke", named[0])
    assert statuses() == [401, 200, 200]
    assert named_token(daemon.config, "--revoke", "all", user) == "Revoked 1."
    assert statuses() == [401, 401, 200] and listed(daemon, user) == []


@pytest.mark.parametrize("claim, any_case, spelling", [
    ("sub", "yes", "U{}"), ("sub", "no", "u{}"), ("email", "yes", "{}@example.com")])
def test_the_command_finds_a_user_in_one_way_even_if_inactive(
        site, daemon, user, tmp_path, claim, any_case, spelling):
    config = write_config(tmp_path, site, auth=SIGN_IN | {"user_claim": claim},
                          superset={"usernames_ignore_case": any_case})
    typed = spelling.format(user[1:])
    named_token(config, "--name", f" {'n' * 100} ", typed)
    site.sql("UPDATE ab_user SET active = false WHERE username = %s", user)
    [row] = named_token(config, "--list", typed).splitlines()[1:]
    assert row.split()[1] == user and row.endswith(" UTC  " + "n" * 100)
    assert named_token(config, "--revoke", "all", typed) == "Revoked 1."
    assert listed(daemon, user) == []


def test_the_command_finds_tokens_under_a_former_name(site, daemon, user):
    named_token(daemon.config, user)
    site.sql("UPDATE ab_user SET username = 'new-' || username WHERE username = %s", user)
    assert len(listed(daemon, user)) == 1
    assert named_token(daemon.config, "--revoke", "all", user) == "Revoked 1."


@pytest.mark.parametrize("arguments, exit_status, cause", [
    ("nobody", 1, 'no active user "nobody"'), ("--lifetime 91d emma", 1, "token_lifetime_max"),
    ("--lifetime 9223372036854775807d emma", 1, "token_lifetime_max"),
    ("--lifetime 0 emma", 2, "as in 90m"), ("--lifetime 1w emma", 2, "as in 90m"),
    ("--lifetime d emma", 2, "as in 90m"), ("--name= emma", 1, "1 to 100 characters"),
    ("--list --read-only", 2, "one at a time"), ("--revoke all", 2, "--revoke all USER"),
    ("--revoke 1 emma", 2, "--revoke ID"), ("--revoke 999999", 1, "no such sign-in"),
    ("--revoke all nobody", 1, "no sign-in or token")])
def test_the_command_refuses(daemon, arguments, exit_status, cause):
    done = run(daemon.config, "token", *arguments.split())
    assert (done.returncode, done.stdout) == (exit_status, "") and cause in done.stderr


def test_a_user_has_at_most_a_hundred_named_tokens(site, daemon, user):
    site.sql("INSERT INTO facetd.sign_ins (user_id, username, name, resource, scopes, expires_at)"
             " SELECT id, username, '', '', '', now() + '1 day'"
             " FROM ab_user, generate_series(1, 99) WHERE username = %s", user)
    named_token(daemon.config, user)
    assert "at most 100 named tokens" in run(daemon.config, "token", user).stderr


def test_without_sign_in_a_token_is_a_jwt_and_stored_ones_are_refused(site, daemon, user, tmp_path):
    config = write_config(tmp_path, site)
    claims = jwt.decode(named_token(config, "--lifetime", "2h", user), tokens.JWT_SECRET, ["HS256"],
                        audience=tokens.AUDIENCE)
    assert claims["exp"] - claims["iat"] == 7200
    assert "need sign_in" in run(config, "token", "--read-only", user).stderr
    with Daemon(config) as plain:
        assert status(plain, named_token(daemon.config, user)) == 401
    site.sql("UPDATE ab_user SET active = false WHERE username = %s", user)
    assert "no active user" in run(config, "token", user).stderr
