"""Starts a Superset, and finds what its site has changed that facetd cannot follow."""

from __future__ import annotations

import base64
import hashlib
import inspect
import os
import re
import runpy
import sys
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from fnmatch import fnmatchcase
from functools import cache
from importlib import import_module, metadata
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

Config = Mapping[str, Any]

# What facetd has.
FLAGS = ("DASHBOARD_RBAC", "EMBEDDED_SUPERSET", "ENABLE_TEMPLATE_PROCESSING", "ENABLE_VIEWERS",
         "IMPERSONATE_WITH_EMAIL_PREFIX", "SOFT_DELETE", "TAGGING_SYSTEM", "ALERT_REPORTS",
         "AG_GRID_TABLE_ENABLED", "GRANULAR_EXPORT_CONTROLS")
SETTINGS_AS_FLAGS = ("GUEST_TOKEN_REVOCATION_ENABLED", "VIEWER_PROMISCUOUS_MODE")
NATIVE_ENGINES = ("clickhouse", "clickhousedb", "mariadb", "mysql", "postgresql", "trino")
TEMPLATE_NAMES = {
    "cache_key_wrapper", "current_user_email", "current_user_id", "current_user_rls_rules",
    "current_user_roles", "current_username", "dataset", "filter_values", "get_filters",
    "get_time_filter", "metric", "url_param",
    "columns", "filter", "from_dttm", "groupby", "metrics", "row_limit", "row_offset",
    "table_columns", "time_column", "time_grain", "to_dttm",
    "cycler", "dict", "joiner", "lipsum", "namespace", "range",
}

# facetd-import(8) has these four lists too, and a test keeps them in step.
CARRIED = """
    APP_NAME AUTH_ROLE_ADMIN AUTH_TYPE AUTH_USERNAME_CI DEFAULT_FEATURE_FLAGS
    EXCLUDE_USERS_FROM_LISTS FAB_API_KEY_ENABLED FAB_API_KEY_PREFIXES FEATURE_FLAGS
    GUEST_ROLE_NAME GUEST_TOKEN_HEADER_NAME GUEST_TOKEN_JWT_ALGO
    GUEST_TOKEN_JWT_AUDIENCE GUEST_TOKEN_JWT_SECRET GUEST_TOKEN_REVOCATION_ENABLED
    GUEST_TOKEN_VALIDATOR_HOOK JINJA_CONTEXT_ADDONS JWT_SECRET_KEY MCP_*
    NATIVE_FILTER_DEFAULT_ROW_LIMIT ROW_LIMIT SECRET_KEY SQLALCHEMY_DATABASE_URI
    SQLALCHEMY_ENGINE_OPTIONS SQL_MAX_ROW VIEWER_PROMISCUOUS_MODE WEBDRIVER_BASEURL_USER_FRIENDLY
""".split()

# Keyed by engine. Superset runs the queries of other engines than facetd's in any case.
BY_ENGINE = """
    DATABASE_OAUTH2_CLIENTS DISALLOWED_SQL_FUNCTIONS DISALLOWED_SQL_TABLES
    TIME_GRAIN_ADDON_EXPRESSIONS
""".split()

# These change no result and no access. A pattern covers only a part that facetd never uses.
HARMLESS = {
    "Appearance": """
        APP_ICON APP_ICON_WIDTH APP_THEME BABEL_* BUG_REPORT_* BUILD_NUMBER CURRENCIES
        CUSTOM_FONT_URLS D3_FORMAT D3_TIME_FORMAT DASHBOARD_AUTO_REFRESH_* DECKGL_BASE_MAP
        DOCUMENTATION_* ENABLE_UI_THEME_ADMINISTRATION ENVIRONMENT_TAG_CONFIG
        EXTRA_CATEGORICAL_COLOR_SCHEMES EXTRA_SEQUENTIAL_COLOR_SCHEMES FAB_BASE_TEMPLATE
        FAB_INDEX_VIEW FAVICONS HTML_SANITIZATION* LANGUAGES LOGO_* MAPBOX_API_KEY
        PERMISSION_INSTRUCTIONS_LINK SUPERSET_DASHBOARD_PERIODICAL_REFRESH_* THEME_*
        TROUBLESHOOTING_LINK VERSION_* WELCOME_PAGE_LAST_TAB""",
    "Forms, uploads and downloads": """
        ALLOWED_EXTENSIONS ALLOWED_USER_CSV_SCHEMA_FUNC COLUMNAR_EXTENSIONS CSV_DEFAULT_NA_NAMES
        CSV_EXPORT CSV_EXTENSIONS CSV_TO_HIVE_* CSV_UPLOAD_MAX_SIZE DASHBOARD_TEMPLATE_ID
        DATASET_HEALTH_CHECK DATASET_IMPORT_ALLOWED_DATA_URLS DBS_AVAILABLE_DENYLIST
        DB_SQLA_URI_VALIDATOR DEFAULT_TIME_FILTER DEFAULT_VIZ_TYPE EXCEL_EXPORT EXCEL_EXTENSIONS
        FILTER_SELECT_ROW_LIMIT IMG_* PDF_COMPRESSION_LEVEL
        PREFERRED_DATABASES PREVENT_UNSAFE_DB_CONNECTIONS PREVENT_UNSAFE_DEFAULT_URLS_ON_DATASET
        SAMPLES_ROW_LIMIT SQLALCHEMY_DISPLAY_TEXT SQLALCHEMY_DOCS_URL
        SUPERSET_DASHBOARD_POSITION_DATA_LIMIT TEST_DATABASE_CONNECTION_TIMEOUT
        UPLOADED_CSV_HIVE_NAMESPACE UPLOAD_CHUNK_SIZE UPLOAD_FOLDER VIZ_TYPE_DENYLIST
        ZIPPED_FILE_MAX_SIZE ZIP_FILE_MAX_COMPRESS_RATIO""",
    "SQL Lab": """
        DEFAULT_DB_ID DEFAULT_SQLLAB_LIMIT DISPLAY_MAX_ROW QUERY_COST_FORMATTERS_BY_ENGINE
        QUERY_SEARCH_LIMIT RESULTS_BACKEND* SCHEDULED_QUERIES SQLLAB_* SQL_VALIDATORS_BY_ENGINE
        TRACKING_URL_TRANSFORMER""",
    "Reports and thumbnails": """
        ALERT_* CELERY_* EMAIL_* MACHINE_AUTH_PROVIDER_CLASS REPORT_MINIMUM_INTERVAL SCREENSHOT_*
        SLACK_* SMTP_* THUMBNAIL_* WEBDRIVER_*""",
    "Signing in, and roles that end as stored rows": """
        AUTH_API_LOGIN_ALLOW_MULTIPLE_PROVIDERS AUTH_DB_FAKE_PASSWORD_HASH_CHECK AUTH_LDAP_*
        AUTH_RATE_LIMIT* AUTH_REMOTE_USER_ENV_VAR AUTH_ROLES_MAPPING AUTH_ROLES_SYNC_AT_LOGIN
        AUTH_ROLE_PUBLIC AUTH_USER_REGISTRATION* FAB_PASSWORD_* FAB_ROLES_MAPPING
        FAB_SAFE_REDIRECT_HOSTS FAB_UPDATE_PERMS GUEST_TOKEN_JWT_EXP_SECONDS JWT_*
        LOGOUT_REDIRECT_URL OAUTH_PROVIDERS OPENID_PROVIDERS PUBLIC_ROLE_LIKE RECAPTCHA_*
        ROBOT_PERMISSION_ROLES SAML_* SESSION_*""",
    "The web server": """
        APPLICATION_ROOT CONTENT_SECURITY_POLICY_WARNING CORS_OPTIONS DEFAULT_HTTP_HEADERS
        ENABLE_CHUNK_ENCODING ENABLE_CORS ENABLE_PROXY_FIX FAB_ADD_* FAB_API_ALLOW_JSON_QS
        FAB_API_MAX_PAGE_SIZE FAB_API_SHOW_STACKTRACE FAB_API_SWAGGER_* FAB_OPENAPI_SERVERS
        FAB_STATIC_* FLASK_USE_RELOAD GLOBAL_ASYNC_QUER* HTTP_HEADERS OVERRIDE_HTTP_HEADERS
        PREFERRED_URL_SCHEME PROXY_FIX_CONFIG RATELIMIT_* SEND_FILE_MAX_AGE_DEFAULT
        STATIC_ASSETS_PREFIX SUPERSET_WEBSERVER_* TALISMAN_* WTF_CSRF_*""",
    "Logs, caches and storage": """
        ALEMBIC_SKIP_LOG_CONFIG BACKUP_COUNT BASE_DIR CACHE_* CATALOGS_SIMPLIFIED_MIGRATION
        DATA_CACHE_CONFIG DATA_DIR DEBUG ENABLE_TIME_ROTATE EVENT_LOGGER
        EXPLORE_FORM_DATA_CACHE_CONFIG FILENAME FILTER_STATE_CACHE_CONFIG HASH_ALGORITHM* INTERVAL
        LOGGING_CONFIGURATOR LOG_FORMAT LOG_LEVEL PREVIOUS_SECRET_KEY PROFILING QUERY_LOGGER
        ROLLOVER SHOW_STACKTRACE SILENCE_FAB SQLALCHEMY_ENCRYPTED_FIELD_ENGINE
        SQLALCHEMY_EXAMPLES_URI SQLALCHEMY_TRACK_MODIFICATIONS SSL_CERT_PATH STATS_LOGGER
        STORE_CACHE_KEYS_IN_METADATA_DB SUPERSET_LOG_VIEW TIME_ROTATE_LOG_LEVEL""",
    "Queries that Superset runs in any case": """
        ADVANCED_DATA_TYPES ALLOWED_EXTRA_AUTHENTICATIONS DATABASE_OAUTH2_JWT_ALGORITHM
        DATABASE_OAUTH2_REDIRECT_URI DATABASE_OAUTH2_TIMEOUT DB_POLL_INTERVAL_SECONDS
        HIVE_POLL_INTERVAL MUTATE_AFTER_SPLIT PRESTO_POLL_INTERVAL SSH_TUNNEL_*
        SUPERSET_META_DB_LIMIT TIME_GRAIN_ADDONS""",
}
HARMLESS_FLAGS = """
    ALERTS_ATTACH_REPORTS ALERT_REPORTS_* ALERT_REPORT_* ALLOW_ADHOC_SUBQUERY ALLOW_FULL_CSV_EXPORT
    AVOID_COLORS_COLLISION CACHE_IMPERSONATION CACHE_QUERY_BY_USER CHART_PLUGINS_EXPERIMENTAL
    CONFIRM_DASHBOARD_DIFF CSS_TEMPLATES DASHBOARD_CROSS_FILTERS DASHBOARD_VIRTUALIZATION
    DATAPANEL_CLOSED_BY_DEFAULT DATASET_FOLDERS DATE_FORMAT_IN_EMAIL_SUBJECT
    DISABLE_EMBEDDED_SUPERSET_LOGOUT DISABLE_LEGACY_DATASOURCE_EDITOR DRILL_BY DRILL_TO_DETAIL
    DRUID_JOINS DYNAMIC_PLUGINS EMBEDDABLE_CHARTS ENABLE_ADVANCED_DATA_TYPES
    ENABLE_DASHBOARD_DOWNLOAD_WEBDRIVER_SCREENSHOT ENABLE_DASHBOARD_SCREENSHOT_ENDPOINTS
    ENABLE_FACTORY_RESET_COMMAND ENABLE_JAVASCRIPT_CONTROLS ENABLE_SUPERSET_META_DB
    ESCAPE_MARKDOWN_HTML ESTIMATE_QUERY_COST FILTERBAR_CLOSED_BY_DEFAULT GLOBAL_ASYNC_QUERIES
    HORIZONTAL_FILTER_BAR KV_STORE LISTVIEWS_DEFAULT_CARD_VIEW MENU_HIDE_USER_INFO
    PLAYWRIGHT_REPORTS_AND_THUMBNAILS PRESTO_EXPAND_DATA RLS_IN_SQLLAB SHARE_QUERIES_VIA_KV_STORE
    SLACK_ENABLE_AVATARS SQLLAB_* SSH_TUNNELING THUMBNAILS* USE_ANAL*GOUS_COLORS
""".split()

# Members of a security manager that end in a session or in stored rows, and decide no access.
SIGN_IN = re.compile(r"""
    auth_user_\w+ | auth_ldap_\w+ | auth_type\w* | auth_view | auth_roles_\w+ | auth_rate_limit
    | \w*oauth\w* | _?(search_)?ldap\w* | \w*saml\w* | oid | openid_providers | get_oid_identity_url
    | \w+_jwks | _decode_and_validate_azure_jwt | _validate_jwt | _get_authentik_token_info
    | auth\w+view | \w*register_?user\w* | reset\w*password\w* | user\w*view | register_views
    | add_user | update_user | update_user_auth_stat | get_roles_from_keys | on_user_log\w+
""", re.VERBOSE)

# Python puts these into every class.
CLASS_TRIMMINGS = {"__module__", "__doc__", "__dict__", "__weakref__", "__annotations__",
                   "__firstlineno__", "__static_attributes__"}


class Failure(Exception):
    """Each argument is a line for the operator, and holds no secret."""


class Site(NamedTuple):
    config: Config
    manager: Any
    named: Collection[str]  # by Superset's config.py or the site's; libraries add more


def flags_of(config: Config) -> dict[str, Any]:
    return {**config["DEFAULT_FEATURE_FLAGS"], **config["FEATURE_FLAGS"]}


def is_on(config: Config, flag: str) -> bool:
    return bool((config if flag in SETTINGS_AS_FLAGS else flags_of(config)).get(flag))


@contextmanager
def silence() -> Iterator[None]:
    """What Superset or the site prints as it starts may hold secrets, and is no configuration."""
    saved = {stream: os.dup(stream.fileno()) for stream in (sys.stdout, sys.stderr)}
    with open(os.devnull, "wb") as nowhere:
        for stream in saved:
            os.dup2(nowhere.fileno(), stream.fileno())
    try:
        yield
    finally:
        for stream, descriptor in saved.items():
            stream.flush()
            os.dup2(descriptor, stream.fileno())
            os.close(descriptor)


def metadata_url(uri: str) -> Any:
    if not re.match(r"postgres(ql)?(\+\w+)?://", str(uri)):
        raise Failure("SQLALCHEMY_DATABASE_URI: facetd reads only PostgreSQL metadata")
    return import_module("sqlalchemy.engine").make_url(uri)


def load_site() -> Site:
    """Starts the application, since the site's code may still change settings while it does."""
    try:
        with silence():
            # First, because Superset would create a SQLite file, or miss another engine's driver.
            settings = import_module(os.environ.get("SUPERSET_CONFIG", "superset.config"))
            metadata_url(settings.SQLALCHEMY_DATABASE_URI)
            app = import_module("superset.app").create_app()
            defaults()
    except Failure:
        raise
    except (Exception, SystemExit) as error:
        if isinstance(error, ModuleNotFoundError) and error.name == "superset":
            raise Failure(f"{sys.executable} has no Superset; use Superset's Python") from None
        raise Failure(f"Superset did not start ({type(error).__name__}); its message may hold a "
                      "secret, so run `superset version` to see it") from None
    app.app_context().push()
    return Site(app.config, app.appbuilder.sm, set(filter(str.isupper, dir(settings))))


def folder_of(package: str) -> Path:
    return Path(inspect.getfile(import_module(package))).parent


@cache
def defaults() -> dict[str, Any]:
    """Runs Superset's config.py again, with the site's file and variables hidden from it."""
    variables = {name: value for name, value in os.environ.items()
                 if not name.startswith("SUPERSET_")}
    with patch.dict(os.environ, variables, clear=True):
        with patch.dict(sys.modules, superset_config=None):
            names = runpy.run_path(str(folder_of("superset") / "config.py"),
                                   run_name="superset.config")
    return {name: value for name, value in names.items() if name.isupper()}


@cache
def quoted_names() -> set[str]:
    """All that Superset and Flask-AppBuilder could be reading as a setting or a flag."""
    return {name.decode() for package in ("superset", "flask_appbuilder")
            for suffix in ("py", "html") for path in folder_of(package).rglob(f"*.{suffix}")
            if not {"examples", "migrations"} & set(path.relative_to(folder_of(package)).parts)
            for name in re.findall(rb"""["']([A-Z][A-Z0-9_]+)["']""", path.read_bytes())}


@cache
def released_hashes() -> dict[Path, Any]:
    return {Path(str(file.locate())).resolve(): file.hash
            for name in ("apache-superset", "Flask-AppBuilder")
            for file in metadata.files(name) or ()}


@cache
def is_released(path: str | None) -> bool:
    """Whether the file came with Superset, as it is. Sites do add to and edit its folder."""
    if not path or (recorded := released_hashes().get(Path(path).resolve())) is None:
        return False
    digest = hashlib.new(recorded.mode, Path(path).read_bytes()).digest()
    return bool(base64.urlsafe_b64encode(digest).rstrip(b"=").decode() == recorded.value)


def is_stock(code: Any) -> bool:
    """A function is judged by its code, since a wrapper copies the name of what it wraps."""
    if inspect.isfunction(code):
        return is_released(code.__code__.co_filename)
    return inspect.isclass(code) and is_released(
        getattr(sys.modules.get(code.__module__), "__file__", None))


def is_stock_member(member: Any) -> bool:
    code = member.fget if isinstance(member, property) else getattr(member, "__func__", member)
    return inspect.isclass(code) or not callable(code) or is_stock(code)


def is_set_by_site(value: Any) -> bool:
    return bool(value) and not is_stock(value)


def manager_overrides(manager: Any) -> set[str]:
    """What the site has replaced: in a subclass, in Superset's own class, or on the object."""
    stock = import_module("superset.security").SupersetSecurityManager
    known = set(dir(stock)) - CLASS_TRIMMINGS
    found = {name for name in vars(manager) if getattr(stock, name, None) is not None}
    for cls in type(manager).__mro__:
        for name, member in vars(cls).items():
            function = getattr(member, "__func__", member)
            if cls is object or (is_stock(cls) and is_stock_member(member)):
                continue
            # Most constructors only install a sign-in view: go by the members that they name.
            if name == "__init__" and inspect.isfunction(function):
                found.update(set(function.__code__.co_names) - {name})
            else:
                found.add(name)
    return found & known


def is_same(own: Any, usual: Any) -> bool:
    """Code and objects are made anew by each run of config.py, so they are compared by parts."""
    if own is usual or not (own or usual):
        return True
    if isinstance(own, Mapping) and isinstance(usual, Mapping):
        return all(is_same(own.get(key), usual.get(key)) for key in {*own, *usual})
    if isinstance(usual, (set, frozenset)) and isinstance(own, (set, frozenset, list, tuple)):
        return set(own) == usual
    if inspect.isfunction(own) and inspect.isfunction(usual):
        return is_stock(own) and own.__code__ == usual.__code__
    if inspect.isclass(own) and inspect.isclass(usual):
        return is_stock(own) and own.__qualname__ == usual.__qualname__
    if isinstance(own, (list, tuple)) and isinstance(usual, (list, tuple)):
        return len(own) == len(usual) and all(map(is_same, own, usual))
    if is_stock(type(own)) and type(own) is type(usual) and hasattr(own, "__dict__"):
        return is_same(vars(own), vars(usual))
    return bool(own == usual)


def is_listed(name: str, patterns: Collection[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)


def for_native_engines(value: Any) -> dict[str, Any]:
    return {key: one for key, one in (value or {}).items() if str(key).lower() in NATIVE_ENGINES}


def changed_settings(site: Site) -> Iterator[str]:
    """Those that are neither carried over nor harmless. The site's own constants do not count."""
    known = [*CARRIED, *" ".join(HARMLESS.values()).split(), "CUSTOM_SECURITY_MANAGER"]
    for name in sorted(name for name in {*site.named, *defaults()} if not is_listed(name, known)):
        own, usual = site.config.get(name), defaults().get(name)
        if name in BY_ENGINE:
            own, usual = for_native_engines(own), for_native_engines(usual)
        if name in defaults():
            if not is_same(own, usual):
                yield name
        # This setting has no known default, so even a false value may be a change.
        elif name in quoted_names() and own not in (None, {}, []):
            yield name


def reasons_in_flags(config: Config) -> Iterator[str]:
    own, usual = flags_of(config), flags_of(defaults())
    for name in sorted({*own, *usual} - {*FLAGS}):
        if (bool(own.get(name)) != bool(usual.get(name)) and not is_listed(name, HARMLESS_FLAGS)
                and name in quoted_names()):
            yield f"the feature flag {name} is {'on' if is_on(config, name) else 'off'}"


def reasons_for_custom(site: Site) -> Iterator[str]:
    if not is_released(str(folder_of("superset") / "config.py")):
        yield "Superset's config.py is not as it was released"
    yield from (f"{name} is set" for name in changed_settings(site))
    yield from reasons_in_flags(site.config)
    if shadows := TEMPLATE_NAMES.intersection(site.config["JINJA_CONTEXT_ADDONS"]):
        yield f"JINJA_CONTEXT_ADDONS redefines {', '.join(sorted(shadows))}"
    if overrides := [name for name in manager_overrides(site.manager)
                     if not SIGN_IN.fullmatch(name)]:
        yield f"CUSTOM_SECURITY_MANAGER overrides {', '.join(sorted(overrides))}"
