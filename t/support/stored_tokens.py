"""The schema facetd and the steps that use it, for tests that start after a person has approved."""

import base64
import hashlib
import json
import re
import secrets
from pathlib import Path

from . import Json, oauth
from .facetd import Daemon, Section, run
from .postgres import Database

SIGN_IN: Section = {"sign_in": "superset"}
VERIFIER = "v" * 43
REDIRECT = "http://127.0.0.1/callback"

# The resource of a daemon that listens on any free port and has no public_url.
RESOURCE = "http://127.0.0.1:0/mcp"


def digest(secret: str) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(secret.encode()).digest()).decode().rstrip("=")


def migrate(config: Path) -> None:
    done = run(config, "migrate")
    assert done.returncode == 0, done.stderr


def named_token(config: Path, *arguments: str) -> str:
    done = run(config, "token", *arguments)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()


def add_client(site: Database) -> str:
    client = secrets.token_urlsafe(18)
    site.sql("INSERT INTO facetd.clients (id, name, redirect_uris, expires_at)"
             " VALUES (%s, 'Agent', json_build_array(%s), now() + '1 day')", client, REDIRECT)
    return client


def add_code(site: Database, client: str, user: str = "emma", scopes: str = "superset:read",
             lifetime: str = "1 day", resource: str = RESOURCE) -> str:
    """A code for VERIFIER and REDIRECT."""
    code = secrets.token_urlsafe(32)
    site.sql("WITH made AS (INSERT INTO facetd.sign_ins"
             " (user_id, username, name, client_id, redirect_uri, resource, scopes, expires_at)"
             " SELECT id, username, 'Agent', %s, %s, %s, %s, now() + '2 min' FROM ab_user"
             " WHERE username = %s RETURNING *)"
             " INSERT INTO facetd.codes SELECT %s, id, %s, expires_at, now() + %s FROM made",
             client, REDIRECT, resource, scopes, user, digest(code), digest(VERIFIER), lifetime)
    return code


def status(daemon: Daemon, token: str) -> int:
    return daemon.client_with(token).request("tools/list").status


def post(daemon: Daemon, endpoint: str, **form: str) -> Json:
    reply = oauth.post(daemon.url.removesuffix("mcp") + "oauth/" + endpoint, form)
    return dict(json.loads(reply.body or "{}"))


def redeem(daemon: Daemon, client: str, code: str, **changes: str) -> Json:
    return post(daemon, "token", **{"grant_type": "authorization_code", "client_id": client,
                                    "code": code, "code_verifier": VERIFIER,
                                    "redirect_uri": REDIRECT} | changes)


def refresh(daemon: Daemon, client: str, issued: Json, **more: str) -> Json:
    return post(daemon, "token", grant_type="refresh_token", client_id=client,
                refresh_token=issued["refresh_token"], **more)


def listed(daemon: Daemon, *user: str) -> list[list[str]]:
    """The rows of `facetd token --list`."""
    return [re.split(" {2,}", line, maxsplit=6)
            for line in named_token(daemon.config, "--list", *user).splitlines()[1:]]
