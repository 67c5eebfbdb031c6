"""facetd-import, under the real Superset's Python."""

import base64
import configparser
import json
import re
import runpy
import stat
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from support import BUILD, TOP, tokens
from support.client import ask
from support.facetd import SECRET_KEY, Daemon, run
from support.process import PATIENCE
from support.recordings import complete
from support.superset import environment, program

IMPORTER = BUILD / "facetd-import"

GUESTS = "MCP_EMBEDDED_GUEST_AUTH_ENABLED = True\n"
TOKENS = f"""
MCP_AUTH_ENABLED = True
MCP_JWT_ALGORITHM = "HS256"
MCP_JWT_SECRET = {tokens.JWT_SECRET!r}
MCP_JWT_ISSUER = [{tokens.ISSUER!r}]
MCP_JWT_AUDIENCE = {tokens.AUDIENCE!r}
MCP_SERVICE_PORT = 0
"""
PUBLIC_READERS = """
WEBDRIVER_BASEURL = "https://superset.example"
patch.object(SupersetSecurityManager, "auth_role_public", "Gamma").start()
"""
EVERYTHING = TOKENS + GUESTS + """
os.environ["TZ"] = ":Europe/Berlin"
APP_NAME = 'Sales # "EU"'
AUTH_ROLE_ADMIN = "Site admin"
JWT_SECRET_KEY = "key-of-the-api"
NATIVE_FILTER_DEFAULT_ROW_LIMIT = 50
SQL_MAX_ROW, ROW_LIMIT = 7000, 600
AUTH_USERNAME_CI = False
JINJA_CONTEXT_ADDONS = {"tenant": 1, "home": print}
WEBDRIVER_BASEURL = "https://superset.example/"
WEBDRIVER_BASEURL_USER_FRIENDLY = "https://bi.example/superset/"
FEATURE_FLAGS.update(DASHBOARD_RBAC=False, VIEWER_PROMISCUOUS_MODE=True)
DEFAULT_FEATURE_FLAGS["SOFT_DELETE"] = GUEST_TOKEN_REVOCATION_ENABLED = True
MCP_SERVICE_HOST, MCP_SERVICE_PORT = "::1", 5010
MCP_SERVICE_URL = "https://mcp.example/"
MCP_DEBUG = MCP_STRUCTURED_OUTPUT_ENABLED = True
MCP_REQUIRED_SCOPES = ["superset:read", "openid"]
MCP_RESPONSE_SIZE_CONFIG = {"enabled": False, "max_bytes": 9000, "max_list_items": 7}
MCP_TOOL_WORKERS, MCP_METADATA_TOOL_WORKERS = 3, 6
"""


class Result(NamedTuple):
    status: int
    output: str
    errors: str

    @property
    def settings(self):
        assert self.status == 0, self.errors
        parser = configparser.ConfigParser(interpolation=None)
        parser.read_string(self.output)
        return {f"{section}.{name}": value
                for section in parser.sections() for name, value in parser[section].items()}

    def saved_in(self, folder):
        assert self.status == 0, self.errors
        (folder / "facetd.conf").write_text(self.output)
        return folder / "facetd.conf"


@pytest.fixture(scope="module")
def cases(site, tmp_path_factory):
    with subprocess.Popen(
            [program("python"), TOP / "t/interop/import_cases.py", IMPORTER], text=True,
            env=environment(tmp_path_factory.mktemp("import"), site),
            stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield process


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "secret # files"


@pytest.fixture
def imported(cases, folder, site):
    def imported(settings="", *arguments):
        secrets = [] if "--with-secrets" in arguments else ["--secrets", str(folder)]
        case = {"settings": settings, "arguments": [*secrets, *arguments]}
        print(json.dumps(case), file=cases.stdin, flush=True)
        result = Result(*json.loads(cases.stdout.readline()))
        for secret in SECRET_KEY, tokens.JWT_SECRET, tokens.GUEST_SECRET, site.cluster.password:
            assert secret not in result.output + result.errors
        return result

    return imported


def command(folder, site, settings, python=None):
    done = subprocess.run([python or program("python"), IMPORTER], cwd=folder, text=True,
                          env=environment(folder, site, settings), capture_output=True,
                          timeout=PATIENCE)
    return Result(done.returncode, done.stdout, done.stderr)


def test_the_command_sees_the_started_application_and_none_of_its_output(site, tmp_path):
    result = command(tmp_path, site, """
print("starting with", SQLALCHEMY_DATABASE_URI)
def FLASK_APP_MUTATOR(app):
    app.config["SQL_MAX_ROW"] = 77
""")
    assert result.settings["superset.sql_max_row"] == "77"
    assert "hooks is custom because FLASK_APP_MUTATOR is set" in result.errors
    assert site.cluster.password not in result.output + result.errors
    assert (tmp_path / "secret-key").read_text() == SECRET_KEY


@pytest.mark.parametrize("settings, python, message", [
    ("SQLALCHEMY_DATABASE_URI = 'mysql://me:hush@127.0.0.1/superset'", None,
     "SQLALCHEMY_DATABASE_URI: facetd reads only PostgreSQL"),
    ("raise ValueError('hush')", None, "Superset did not start (ValueError)"),
    ("", sys.executable, "has no Superset"),
])
def test_the_command_says_why_it_cannot_begin(site, tmp_path, settings, python, message):
    status, output, errors = command(tmp_path, site, settings, python)
    assert (status, output) == (1, "")
    assert message in errors and "hush" not in errors


def test_facetd_accepts_the_output_and_serves_by_it(imported, folder, superset):
    result = imported(TOKENS + GUESTS, "--url", superset.url)
    assert result.settings["superset.hooks"] == "none"
    config = result.saved_in(folder)
    checked = run(config, "check")
    assert checked.returncode == 0, checked.stdout + checked.stderr
    assert "features:" not in checked.stdout
    with Daemon(config) as daemon:
        assert daemon.client("emma").dropdown("sales", ask("region")) == complete(
            "sales/region-as-emma")
        # Superset has no names for these four, which give what its own tools give a guest.
        assert daemon.guest(1).tools() == {
            *constant("GUEST_TOOLS"), "list_filter_values", "resolve_dashboard_filters",
            "get_dashboard_data", "search"}
    reference = (TOP / "docs/tool-reference.md").read_text(encoding="utf-8")
    assert set(re.findall("^## `(.*)`", reference, re.MULTILINE)) == set(constant("TOOLS"))


@pytest.mark.parametrize("tool, disabled", [
    ("get_dashboard_info",
     "get_dashboard_data get_dashboard_info list_filter_values resolve_dashboard_filters"),
    ("list_datasets", "list_datasets search"),
])
def test_a_tool_stays_off_where_its_data_was_withheld(imported, tool, disabled):
    settings = imported(TOKENS + f"MCP_DISABLED_TOOLS = {{'{tool}'}}").settings
    assert settings["tools.disabled"] == disabled


def test_the_choice_of_tools_is_carried_over(imported, folder):
    result = imported(TOKENS + "MCP_DISABLED_TOOLS = {'execute_sql', 'health_check'}\n"
                      "MCP_TOOL_SEARCH_CONFIG = {'enabled': True, 'max_results': 3}")
    assert result.settings["tools.search_results"] == "3"
    with Daemon(result.saved_in(folder)) as daemon:
        assert daemon.client("admin").tools() == {"get_instance_info", "search_tools", "call_tool"}


def test_guests_stay_out_unless_the_mcp_service_let_them_in(imported, folder):
    with Daemon(imported(TOKENS).saved_in(folder)) as daemon:
        assert daemon.guest(1).request("tools/list").status == 401


def test_a_public_key_is_carried_over(imported, folder):
    key = ec.generate_private_key(ec.SECP256R1())
    pem = key.public_key().public_bytes(
        serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo).decode()
    result = imported(TOKENS + f"MCP_JWT_ALGORITHM = 'ES256'; MCP_JWT_PUBLIC_KEY = {pem!r}")
    with Daemon(result.saved_in(folder)) as daemon:
        assert daemon.client_with(tokens.mint("alice", key, "ES256")).tools()
        assert daemon.client("alice").request("tools/list").status == 401


def test_each_setting_gets_its_value(imported, folder, site):
    result = imported(EVERYTHING)
    settings = result.settings
    files = {name: open(settings.pop(name).strip('"')).read()
             for name in list(settings) if name.endswith("_file")}
    assert files == {
        "superset.metadata_password_file": site.cluster.password,
        "superset.secret_key_file": SECRET_KEY,
        "superset.jwt_secret_key_file": "key-of-the-api",
        "superset.guest_secret_file": tokens.GUEST_SECRET,
        "auth.jwt_secret_file": tokens.JWT_SECRET,
    }
    assert settings == {
        "server.listen": "[::1]:5010",
        "server.public_url": "https://mcp.example/mcp",
        "server.log_level": "debug",
        "superset.metadata": site.uri("postgres"),
        "superset.connections": "6",
        "superset.hooks": "none",
        "superset.url": "https://superset.example",
        "superset.public_url": "https://bi.example/superset",
        "superset.auth_type": "db",
        "superset.features": "GUEST_TOKEN_REVOCATION_ENABLED -VIEWER_PROMISCUOUS_MODE",
        "superset.admin_role": "Site admin",
        "superset.filter_row_limit": "50",
        "superset.row_limit": "600",
        "superset.sql_max_row": "7000",
        "superset.usernames_ignore_case": "no",
        "superset.jinja_context_addons": "tenant home",
        "superset.time_zone": "Europe/Berlin",
        "superset.guest_role": "Embedded",
        "superset.guest_audience": tokens.GUEST_AUDIENCE,
        "auth.jwt_issuer": tokens.ISSUER,
        "auth.jwt_audience": tokens.AUDIENCE,
        "auth.required_scopes": "superset:read openid",
        "warehouse.connections": "3",
        "tools.app_name": "'Sales # \"EU\"'",
        "tools.size_guard": "no",
        "tools.max_bytes": "9000",
        "tools.max_list_items": "7",
        "tools.structured_output": "yes",
    }
    assert run(result.saved_in(folder), "token", "alice").returncode == 0


def test_without_a_url_the_flags_are_written_out(imported):
    assert imported(EVERYTHING + "WEBDRIVER_BASEURL = ''").settings["superset.features"] == (
        "-DASHBOARD_RBAC EMBEDDED_SUPERSET ENABLE_TEMPLATE_PROCESSING -ENABLE_VIEWERS"
        " -IMPERSONATE_WITH_EMAIL_PREFIX SOFT_DELETE -TAGGING_SYSTEM -ALERT_REPORTS"
        " -AG_GRID_TABLE_ENABLED -GRANULAR_EXPORT_CONTROLS"
        " GUEST_TOKEN_REVOCATION_ENABLED -VIEWER_PROMISCUOUS_MODE")


@pytest.mark.parametrize("settings, uri", [
    ("SQLALCHEMY_DATABASE_URI = 'postgresql+psycopg2://a%40b:p%2Fw@db/bi?sslmode=require'",
     "postgresql://a%40b@db/bi?sslmode=require"),
    ("SQLALCHEMY_DATABASE_URI = 'postgresql:///bi?host=/run/pg&password=p/w'",
     "postgresql:///bi?host=%2Frun%2Fpg"),
    ("SQLALCHEMY_DATABASE_URI = 'postgresql://me@[::1]:6/bi'; os.environ['PGPASSWORD'] = 'p/w'",
     "postgresql://me@/bi?host=%3A%3A1&port=6"),
    ("SQLALCHEMY_DATABASE_URI = 'postgresql://me@db/bi'\n"
     "SQLALCHEMY_ENGINE_OPTIONS['connect_args'] = {'password': 'p/w', 'options': '-c a=b'}",
     "postgresql://me@db/bi?options=-c%20a%3Db"),
])
def test_the_metadata_password_goes_to_its_file_from_anywhere(imported, folder, settings, uri):
    assert imported(settings).settings["superset.metadata"] == uri
    assert (folder / "metadata-password").read_text() == "p/w"


@pytest.mark.parametrize("secret", ["x" * 32 + "\n", "x" * 32 + "\r", "\ufeff é#" + "x" * 32])
def test_facetd_reads_a_secret_back_exactly(imported, folder, secret):
    with Daemon(imported(TOKENS + f"MCP_JWT_SECRET = {secret!r}").saved_in(folder)) as daemon:
        assert daemon.client_with(tokens.mint("alice", secret)).tools()


def test_secret_files_are_private_and_never_replaced(imported, folder):
    def files():
        return {path.name: (stat.S_IMODE(path.stat().st_mode), path.read_bytes())
                for path in folder.iterdir()}

    first, before = imported(), files()
    assert {mode for mode, _ in before.values()} == {0o600}
    (folder / "secret-key").chmod(0o644)
    assert (imported(), files()) == (first, before)

    status, output, errors = imported(TOKENS + "SECRET_KEY = 'another'")
    assert (status, output, files()) == (1, "", before)
    assert f"{folder}/secret-key exists and differs" in errors


def manager(body):
    return ("class Mixin:\n    " + body.replace("\n", "\n    ")
            + "\nclass Own(Mixin, SupersetSecurityManager): pass\nCUSTOM_SECURITY_MANAGER = Own")


@pytest.mark.parametrize("settings, auth_type", [
    ("", "db"),
    ("AUTH_TYPE = 2", "ldap"),
    ("AUTH_TYPE = 3", "other"),
    ("AUTH_TYPE = 4", "other"),
    (manager("authdbview = object"), "other"),
    (manager("def register_views(self): pass"), "other"),
    (manager("authldapview = object"), "db"),
    (manager("authldapview = object") + "\nAUTH_TYPE = 2", "other"),
])
def test_passwords_are_taken_only_where_supersets_page_asks_no_more(imported, settings, auth_type):
    assert imported(settings).settings["superset.auth_type"] == auth_type


def test_links_start_at_the_apis_address_unless_the_site_names_another(imported):
    assert "superset.public_url" not in imported("WEBDRIVER_BASEURL = 'http://bi:8088'").settings


def test_the_output_for_setup_carries_the_secrets_and_no_advice_that_setup_outdates(imported, site):
    result = imported("", "--with-secrets")
    assert {name: base64.b64decode(value).decode() for name, value in result.settings.items()
            if name.startswith("secrets.")} == {
        "secrets.metadata_password_file": site.cluster.password,
        "secrets.secret_key_file": SECRET_KEY}
    assert not Path(result.settings["superset.secret_key_file"]).exists()
    assert "DASHBOARD_RBAC" not in result.settings["superset.features"]
    assert "set url" not in result.output and "to serve" not in result.output


@pytest.mark.parametrize("arguments", [[], ["--with-secrets"]], ids=["plain", "with-secrets"])
def test_setup_reads_either_output(imported, tmp_path, arguments):
    saved = tmp_path / "imported"
    saved.write_text(imported(EVERYTHING, *arguments).output, encoding="utf-8")
    done = run(tmp_path / "facetd.conf", "setup", "--from", saved, "--access", "read", "--dry-run")
    assert done.returncode == 0, done.stderr
    assert set(re.findall(r"create +\S+/credentials/(.*)", done.stdout)) == {
        "metadata-password", "secret-key", "jwt-secret-key", "guest-secret", "jwt-secret"}


@pytest.mark.parametrize("settings, reason", [
    *((f"{name} = lambda *_, **__: None", f"{name} is set") for name in [
        "SQL_QUERY_MUTATOR", "DB_CONNECTION_MUTATOR", "SQLALCHEMY_CUSTOM_PASSWORD_STORE",
        "GET_FEATURE_FLAGS_FUNC", "IS_FEATURE_ENABLED_FUNC", "SQLA_TABLE_MUTATOR",
        "COMMON_BOOTSTRAP_OVERRIDES_FUNC", "APP_INITIALIZER"]),
    *((f"{name} = {{'key': print}}", f"{name} is set") for name in [
        "FAB_ROLES", "EXTRA_RELATED_QUERY_FILTERS", "EXTRA_DYNAMIC_QUERY_FILTERS",
        "CUSTOM_TEMPLATE_PROCESSORS", "TIME_GRAIN_JOIN_COLUMN_PRODUCERS"]),
    *((f"{name} = ['P1D']", f"{name} is set") for name in [
        "TIME_GRAIN_DENYLIST", "ADDITIONAL_MIDDLEWARE", "BLUEPRINTS", "ADDON_MANAGERS"]),
    ("TIME_GRAIN_ADDON_EXPRESSIONS = {'trino': {'P1W': '{col}'}}", "ADDON_EXPRESSIONS is set"),
    ("DATABASE_OAUTH2_CLIENTS = {'Trino': {'id': 'x'}}", "DATABASE_OAUTH2_CLIENTS is set"),
    # As a later release might: it reads a setting, or a flag, that the importer has never met.
    ("FAB_ALLOW_GET_UNSAFE_MUTATIONS = False", "FAB_ALLOW_GET_UNSAFE_MUTATIONS is set"),
    ("FEATURE_FLAGS['FAB_MENU'] = True", "the feature flag FAB_MENU is on"),
    ("import functools\nSQL_QUERY_MUTATOR = functools.wraps(SQL_QUERY_MUTATOR)(lambda sql: '')",
     "SQL_QUERY_MUTATOR is set"),
    ("class Own(SQLALCHEMY_ENCRYPTED_FIELD_TYPE_ADAPTER): pass\n"
     "SQLALCHEMY_ENCRYPTED_FIELD_TYPE_ADAPTER = Own", "FIELD_TYPE_ADAPTER is set"),
    ("DEFAULT_RELATIVE_END_TIME = 'now'", "DEFAULT_RELATIVE_END_TIME is set"),
    ("DISALLOWED_SQL_FUNCTIONS['postgresql'] = {'md5'}", "DISALLOWED_SQL_FUNCTIONS is set"),
    ("DISALLOWED_SQL_FUNCTIONS['mysql'] = {'md5'}", "DISALLOWED_SQL_FUNCTIONS is set"),
    ("JINJA_CONTEXT_ADDONS = {'from_dttm': 1, 'tenant': 2}", "ADDONS redefines from_dttm"),
    (manager("def raise_for_access(self, **_): pass"), "overrides raise_for_access"),
    (manager("def get_rls_filters(self, table): pass\ndef oauth_user_info(self): pass"),
     "overrides get_rls_filters"),
    (manager("def load_user(self, key): pass"), "overrides load_user"),
    (manager("auth_role_admin = 'Gamma'"), "overrides auth_role_admin"),
    (manager("def __init__(self, builder):\n    super().__init__(builder)\n"
             "    setattr(self, 'can_' + 'access', print)"), "overrides can_access"),
    (manager("def __init__(self, builder):\n    super().__init__(builder)\n"
             "    builder.app.before_request(print)"), "overrides before_request"),
    ("patch.object(SupersetSecurityManager, 'is_admin', lambda self: True).start()",
     "overrides is_admin"),
    ("import functools\npatch.object(SupersetSecurityManager, 'get_rls_filters',"
     " functools.cache(lambda self, table: [])).start()", "overrides get_rls_filters"),
    # As when a site puts its code into Superset's own folder.
    ("exec('def SQL_QUERY_MUTATOR(sql, **_): return sql', {'__name__': 'superset.config'},"
     " globals())", "SQL_QUERY_MUTATOR is set"),
    ("class Own(SupersetSecurityManager):\n    __module__ = 'superset.security.manager'\n"
     "    def can_access(self, *_): pass\nCUSTOM_SECURITY_MANAGER = Own", "overrides can_access"),
])
def test_code_that_facetd_cannot_follow_makes_hooks_custom(imported, settings, reason):
    result = imported(settings)
    assert result.settings["superset.hooks"] == "custom"
    [comment] = re.findall("^# (hooks is custom because .*)", result.output, re.MULTILINE)
    assert comment.endswith(reason) and comment in result.errors


@pytest.mark.parametrize("settings", [
    "",
    "JINJA_CONTEXT_ADDONS = {'tenant': print}",
    "DISALLOWED_SQL_FUNCTIONS['oracle'] = {'sleep'}",
    "TIME_GRAIN_ADDON_EXPRESSIONS = {'oracle': {'P1W': '{col}'}}",
    "REDIS_HOST = 'cache'; SMTP_HOST = 'mail'; CACHE_CONFIG = {'CACHE_TYPE': 'RedisCache'}",
    "AUTH_TYPE = 4; OAUTH_PROVIDERS = [{}]; EMAIL_HEADER_MUTATOR = print; FAB_ROLES = {}",
    "FEATURE_FLAGS.update(THUMBNAILS=True, DRILL_BY=False, DASHBOARD_NATIVE_FILTERS=True)",
    "MCP_DISABLED_TOOLS = {'execute_sql'}; MCP_CACHE_CONFIG = {'enabled': True}",
    "MCP_GUEST_ALLOWED_TOOLS = set()",
    "WEBDRIVER_BASEURL = 'https://superset.example'; SESSION_SERVER_SIDE = True",
    GUESTS + "MCP_GUEST_ALLOWED_TOOLS = {'get_dashboard_info', 'list_dashboards', 'list_charts',"
             " 'get_chart_info', 'get_chart_data', 'get_chart_preview'}",
    "FEATURE_FLAGS['GLOBAL_ASYNC_QUERIES'] = True",
    manager("'Signs in.'\ndef oauth_user_info(self, provider, response=None): pass\n"
            "def auth_user_oauth(self, info): pass\ndef helper(self): pass"),
    manager("def __init__(self, builder):\n    super().__init__(builder)\n"
            "    self.authdbview = type('Login', (self.authdbview,), {})"),
])
def test_what_changes_no_answer_leaves_hooks_none(imported, settings):
    assert imported(settings).settings["superset.hooks"] == "none"


@pytest.mark.parametrize("before, name, value", [
    ("", "MCP_DATASET_ROLE_ALLOWLIST", "{}"),
    ("", "MCP_DISABLED_CHART_PLUGINS", "['handlebars', 'pie']"),
    ("", "MCP_CHART_PLUGIN_ENABLED_FUNC", "lambda kind: False"),
    ("", "MCP_AUTH_FACTORY", "lambda app: None"),
    ("", "MCP_USER_RESOLVER", "lambda app, token: None"),
    ("", "MCP_RESTRICTED_TOOL_POLICY", "lambda user: None"),
    ("", "MCP_FACTORY_CONFIG", "{'exclude_tags': ['mutate']}"),
    ("", "MCP_WRITING_ENABLED", "False"),
    (TOKENS + "MCP_JWT_ALGORITHM = 'RS256'", "MCP_JWKS_URI", "'http://idp.example/keys'"),
    ("MCP_AUTH_ENABLED = True", "MCP_JWKS_URI", "'https://idp.example/keys'"),
    ("MCP_API_KEY_ENABLED = True", "MCP_DEV_USERNAME", "'alice'"),
    (TOKENS, "MCP_JWT_ALGORITHM", "'HS512'"),
    (TOKENS, "MCP_JWT_SECRET", "'short'"),
    (TOKENS, "MCP_JWT_ISSUER", "['https://a.example', 'https://b.example']"),
    (TOKENS, "MCP_DEV_USERNAME", "'admin'"),
    ("MCP_SERVICE_HOST = '0.0.0.0'", "MCP_DEV_USERNAME", "'admin'"),
    ("MCP_SERVICE_URL = 'https://mcp.example'", "MCP_DEV_USERNAME", "'admin'"),
    (GUESTS, "MCP_GUEST_ALLOWED_TOOLS", "{'get_chart_data'}"),
    (GUESTS, "GUEST_TOKEN_VALIDATOR_HOOK", "lambda token: True"),
    (GUESTS, "GUEST_TOKEN_JWT_AUDIENCE", "lambda: 'today'"),
    (GUESTS, "GUEST_TOKEN_JWT_SECRET", "'test-guest-secret-change-me'"),
    (GUESTS, "GUEST_TOKEN_JWT_ALGO", "'HS512'"),
    (GUESTS, "GUEST_TOKEN_HEADER_NAME", "'X-Visitor'"),
    ("", "SQLALCHEMY_DATABASE_URI", "'sqlite:///superset.db'"),
    ("", "SQLALCHEMY_DATABASE_URI", "'postgresql://db/bi?sslpassword=x'"),
    ("", "SQL_MAX_ROW", "0"),
    ("", "WEBDRIVER_BASEURL_USER_FRIENDLY", "'bi.example'"),
    ("", "APP_NAME", "'x\\n[auth]\\ndev_user = admin'"),
    (PUBLIC_READERS + "FAB_ROLES = {'Reader': []}", "SESSION_SERVER_SIDE", "True"),
    (PUBLIC_READERS + "FAB_ROLES = {'Reader': []}", "SESSION_COOKIE_NAME", "'bi'"),
    ("FAB_ROLES = {'Reader': []}", "JWT_ALGORITHM", "'RS256'"),
])
def test_what_facetd_cannot_enforce_or_serve_stops_the_import(
        imported, folder, before, name, value):
    status, output, errors = imported(f"{before}\n{name} = {value}")
    assert (status, output) == (1, "")
    assert re.fullmatch(f"facetd-import: {name}: .*\n", errors)
    assert not folder.exists()


PUBLISHED_KEYS = TOKENS + """
MCP_JWT_ALGORITHM = "PS256"
MCP_JWKS_URI = "https://idp.example/keys"
FAB_API_KEY_ENABLED = True
FAB_API_KEY_PREFIXES = ["sst_", "bi_"]
"""


def test_published_keys_and_api_keys_carry_over(imported):
    settings = imported(PUBLISHED_KEYS).settings
    assert [settings[f"auth.{name}"] for name in ("jwks_url", "api_keys", "api_key_prefixes")] == [
        "https://idp.example/keys", "yes", "sst_ bi_"]
    assert "auth.api_keys" not in imported(PUBLISHED_KEYS + "MCP_API_KEY_ENABLED = False").settings


def constant(name):
    """One of the importer's lists of what facetd has."""
    return re.findall(r'"(\w+)"', re.search(
        rf"^{name} = [({{](.*?)[)}}]", IMPORTER.read_text(), re.MULTILINE | re.DOTALL)[1])


# Superset has nothing that corresponds to these.
FACETDS_OWN = {
    "server.socket_mode", "server.tls_certificate_file", "server.tls_key_file", "server.tls_proxy",
    "server.max_connections", "server.request_timeout", "server.reply_timeout",
    "server.request_memory",
    "auth.jwks_ca_file", "auth.jwks_max_age", "auth.jwks_grace", "auth.needs_superset_scope",
    "auth.client_scopes", "auth.sign_in", "auth.sign_in_lifetime", "auth.token_lifetime_max",
    "auth.client_documents", "auth.client_document_hosts", "auth.client_document_ca_file",
    "server.allowed_origins", "server.allowed_hosts", "superset.allow_standby", "superset.timeout",
    "auth.user_claim", "warehouse.queue_length", "warehouse.queue_timeout", "templates.python",
    "superset.poll_interval", "superset.assume_features", "warehouse.through_superset",
    "warehouse.result_cache", "warehouse.result_cache_timeout",
    "templates.workers", "tools.call_timeout", "extensions.servers", "superset.accept_revision",
    "server.log_format", "server.metrics_listen", "tools.calls_per_user",
    "tools.sql_writes",
    "tools.read_only", "extensions.modules", "extensions.prompts", "extensions.dotted_names",
}


def test_the_importer_knows_every_setting_flag_and_macro_of_the_daemon(imported):
    source = (TOP / "src/cli/settings.c").read_text()
    written = set().union(*(imported(settings).settings for settings in [
        EVERYTHING, "FAB_ROLES = {'Reader': []}", "MCP_DEV_USERNAME = 'alice'", PUBLISHED_KEYS,
        "MCP_AUTH_ENABLED = True; MCP_JWT_PUBLIC_KEY = 'key'; EXCLUDE_USERS_FROM_LISTS = ['bot']",
        "EXTRA_EDITORS_RESOLVER = lambda resource: []; MCP_DISABLED_TOOLS = {'get_schema'}\n"
        "MCP_TOOL_SEARCH_CONFIG = {'enabled': True, 'max_results': 3, 'include_schemas': False}"]))
    tables = source + "".join((TOP / "src" / name).read_text()
                              for name in ("auth/settings.h", "mcp/transport/http_settings.h"))
    rows = re.findall(r'(?:SETTING\(|CONFIG_ROW\(target, )"(\w+)", "(\w+)"', tables)
    assert written == set(map(".".join, rows)) - FACETDS_OWN
    flags = imported().settings["superset.features"].replace("-", "").split()
    assert set(flags) == set(re.findall(r'"([A-Z]+(?:_[A-Z]+)+)"',
                                        (TOP / "src/superset/store/features.c").read_text()))
    macros = re.search(r" NAMES = \((.*?)\)", (TOP / "src/template/worker.py").read_text(), re.S)
    assert set(re.findall(r'"(\w+)"', macros[1])) < set(constant("TEMPLATE_NAMES"))


def test_the_manual_defines_none_by_the_importers_lists():
    lists = runpy.run_path(str(IMPORTER))
    manual = (TOP / "man/facetd-import.8").read_text()

    def listed(heading):
        text = re.search(rf"^\.(?:Ss|It) {heading}\n(.*?)^\.(?:Ss|It|El)\b", manual, re.M | re.S)[1]
        return " ".join(re.findall(r"^\.Dv (.*)", text, re.MULTILINE)).replace(",", "").split()

    assert listed("Carried over") == lists["CARRIED"]
    assert listed("Harmless for other engines") == lists["BY_ENGINE"]
    assert listed("Feature flags") == lists["HARMLESS_FLAGS"]
    for heading, names in lists["HARMLESS"].items():
        assert listed(heading) == names.split()
    harmless = manual.partition(".Ss Harmless\n")[2].partition(".El\n")[0]
    assert re.findall(r"^\.It (.*)", harmless, re.M) == [*lists["HARMLESS"], "Feature flags"]


def test_the_operations_page_maps_each_setting_of_the_python_service():
    known, mapped = (set(re.findall(pattern, path.read_text())) for pattern, path in [
        (r'"(MCP_[A-Z_]+)"', IMPORTER),
        (r"`(MCP_[A-Z_]+)`", TOP / "docs/operations.md")])
    assert known == mapped
