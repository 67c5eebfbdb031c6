"""Prints a facetd.conf for the Superset in whose Python it runs, and writes the secret files."""

import argparse
import os
import re
import sys
import zoneinfo
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

from config_draft import Draft
from site_changes import (FLAGS, SETTINGS_AS_FLAGS, Config, Failure, Site, defaults, is_on,
                          is_set_by_site, load_site, manager_overrides, metadata_url,
                          reasons_for_custom)

# What facetd has.
TOOLS = {
    "apply_dashboard_filters", "call_tool", "generate_chart", "get_chart_data", "get_chart_info",
    "get_chart_type_schema", "get_dashboard_info", "get_dataset_info", "get_instance_info",
    "get_schema", "health_check", "list_charts", "list_dashboards", "list_datasets",
    "manage_dashboard_certification", "manage_dashboard_owners", "manage_dashboard_roles",
    "manage_dashboard_markdown", "manage_dashboard_layout",
    "query_dataset", "search_tools", "update_chart", "update_dashboard", "list_filter_values",
    "resolve_dashboard_filters", "get_chart_preview", "get_chart_sql", "generate_explore_link",
    "update_chart_preview", "get_dashboard_layout", "get_dashboard_datasets", "find_users",
    "list_roles", "list_tags", "search",
    "add_chart_to_existing_dashboard", "remove_chart_from_dashboard", "duplicate_dashboard",
    "manage_native_filters",
    "list_databases", "get_database_info", "list_tables", "describe_table",
    "list_changes", "undo_change",
    "create_dataset", "create_virtual_dataset", "update_dataset",
    "create_dataset_metric", "update_dataset_metric", "delete_dataset_metric",
    "create_dataset_column", "update_dataset_column", "delete_dataset_column",
    "delete_chart", "delete_dashboard", "restore_chart", "restore_dashboard",
    "delete_dataset", "restore_dataset",
    "generate_dashboard", "get_dashboard_data",
    "execute_sql",
    "save_sql_query", "open_sql_lab_with_context", "list_saved_queries", "get_saved_query_info",
}
GUEST_TOOLS = {"get_chart_data", "get_chart_info", "get_dashboard_info", "list_charts",
               "list_dashboards", "get_chart_preview"}
# Superset has no names for these tools. Each is allowed when all those whose data it gives are.
OWN_TOOLS = {
    "list_filter_values": {"get_dashboard_info"},
    "resolve_dashboard_filters": {"get_dashboard_info"},
    "get_dashboard_data": {"get_dashboard_info", "get_chart_data"},
    "search": {"list_dashboards", "list_charts", "list_datasets"},
}
CHART_TYPES = set("%CHART_TYPES%".split())  # make fills these in from src/chart/type_list.h
SECRET_MIN_BYTES = 32
LOOPBACK = r"localhost|127(\.\d+){3}|::1"

MCP_CALLBACKS = ("MCP_AUTH_FACTORY", "MCP_USER_RESOLVER", "MCP_RESTRICTED_TOOL_POLICY",
                 "MCP_CHART_PLUGIN_ENABLED_FUNC")
MCP_MAPPED = {
    "MCP_API_KEY_ENABLED", "MCP_AUTH_ENABLED", "MCP_DATASET_ROLE_ALLOWLIST", "MCP_DEBUG",
    "MCP_DEV_USERNAME", "MCP_DISABLED_TOOLS", "MCP_EMBEDDED_GUEST_AUTH_ENABLED",
    "MCP_FACTORY_CONFIG", "MCP_GUEST_ALLOWED_TOOLS", "MCP_JWKS_URI", "MCP_JWT_ALGORITHM",
    "MCP_JWT_AUDIENCE", "MCP_JWT_ISSUER", "MCP_JWT_PUBLIC_KEY", "MCP_JWT_SECRET",
    "MCP_METADATA_TOOL_WORKERS", "MCP_RBAC_ENABLED", "MCP_REQUIRED_SCOPES",
    "MCP_RESPONSE_SIZE_CONFIG", "MCP_SERVICE_HOST", "MCP_SERVICE_PORT", "MCP_SERVICE_URL",
    "MCP_STRUCTURED_OUTPUT_ENABLED", "MCP_TOOL_WORKERS", "MCP_TOOL_SEARCH_CONFIG",
    "MCP_DISABLED_CHART_PLUGINS", *MCP_CALLBACKS,
}
# These restrict nothing that facetd offers.
MCP_HARMLESS = {
    "MCP_API_KEY_CREATE_URL", "MCP_BUG_REPORT_CONTACT", "MCP_CACHE_CONFIG",
    "MCP_CSRF_CONFIG", "MCP_ERROR_HOOK", "MCP_JWT_DEBUG_ERRORS", "MCP_NATIVE_TOOL_LIST_CONFIG",
    "MCP_PARSE_REQUEST_ENABLED", "MCP_SESSION_CONFIG", "MCP_STATELESS_HTTP", "MCP_STORE_CONFIG",
}

# What facetd assumes when it makes a token for Superset's API.
API_TOKEN = {"JWT_ALGORITHM": "HS256", "JWT_IDENTITY_CLAIM": "sub", "JWT_DECODE_AUDIENCE": None,
             "JWT_DECODE_ISSUER": None, "JWT_HEADER_NAME": "Authorization",
             "JWT_HEADER_TYPE": "Bearer"}

# Superset ignores that token for what the public role may read. Then only a session cookie counts.
API_COOKIE = {"SESSION_COOKIE_NAME": "session", "SESSION_SERVER_SIDE": False,
              "SESSION_PROTECTION": "basic"}

# Flask-AppBuilder's AUTH_DB and AUTH_LDAP: facetd's name for each, and its sign-in page.
PASSWORD_AUTH_TYPES = {1: ("db", "authdbview"), 2: ("ldap", "authldapview")}


def put_url(draft: Draft, setting: str, url: str, source: str) -> None:
    if re.fullmatch(r"https?://[^\s/@?#]+(/[^\s?#]*)?", url):
        draft.put(setting, url.rstrip("/"), source)
    else:
        draft.refuse(source, "facetd needs a URL such as https://HOST/PATH, with no user or query")


def import_sign_in(site: Site, draft: Draft) -> None:
    """A site's own sign-in page may ask for more than a password, which Superset's API does not."""
    name, page = PASSWORD_AUTH_TYPES.get(site.config["AUTH_TYPE"], ("other", ""))
    if page and (own := manager_overrides(site.manager) & {page, "register_views"}):
        name = "other"
        draft.note("superset", "auth_type is other because CUSTOM_SECURITY_MANAGER overrides "
                   f"{', '.join(sorted(own))}, so facetd will take no passwords")
    draft.put("superset.auth_type", name, "AUTH_TYPE")


def import_hooks(site: Site, draft: Draft, url: str | None) -> None:
    config, reasons = site.config, list(reasons_for_custom(site))
    for reason in reasons:
        draft.note("superset", f"hooks is custom because {reason}")
    draft.put("superset.hooks", "custom" if reasons else "none", "hooks")
    draft.put_names("superset.fab_roles", config.get("FAB_ROLES") or (), "FAB_ROLES")
    draft.put_names("superset.hidden_users", config.get("EXCLUDE_USERS_FROM_LISTS") or (),
                    "EXCLUDE_USERS_FROM_LISTS")
    addons = filter(str.isidentifier, config["JINJA_CONTEXT_ADDONS"])
    draft.put("superset.jinja_context_addons", " ".join(addons), "JINJA_CONTEXT_ADDONS")

    source = "--url" if url else "WEBDRIVER_BASEURL"
    if not url and config[source] != defaults().get(source):
        url = config[source]
    if url:
        put_url(draft, "superset.url", url, source)
    elif not draft.is_for_setup:
        draft.note("superset", "set url to where Superset is, or pass --url: without it, "
                   + ("nothing is served" if reasons else "what only Superset can run is refused"))
    source = "WEBDRIVER_BASEURL_USER_FRIENDLY"
    if config.get(source) and config[source] != defaults().get(source):
        put_url(draft, "superset.public_url", config[source], source)
    # With a url facetd reads the flags itself, and a copy could only grow stale.
    flags = [name if is_on(config, name) else f"-{name}"
             for name in (() if url or draft.is_for_setup else FLAGS) + SETTINGS_AS_FLAGS]
    draft.put("superset.features", " ".join(flags), "FEATURE_FLAGS")
    draft.put_secret("superset.jwt_secret_key_file", config.get("JWT_SECRET_KEY"), "JWT_SECRET_KEY")

    obstacles = [name for name, usual in API_TOKEN.items() if config.get(name, usual) != usual]
    if any(site.manager.is_item_public("can_read", view) for view in ("Chart", "Dashboard")):
        obstacles += [name for name, usual in API_COOKIE.items()
                      if (config.get(name) or usual) != usual]
    for name in obstacles + ["GLOBAL_ASYNC_QUERIES"] * is_on(config, "GLOBAL_ASYNC_QUERIES"):
        if reasons:
            draft.refuse(name, f"it keeps facetd from Superset's API, needed since {reasons[0]}")
        else:
            draft.note("superset", f"{name} keeps facetd from having Superset run a query")


def import_metadata(config: Config, draft: Draft) -> None:
    source = "SQLALCHEMY_DATABASE_URI"
    url, engine = metadata_url(config[source]), config["SQLALCHEMY_ENGINE_OPTIONS"]
    given = {"user": url.username, "password": url.password, "host": url.host, "port": url.port,
             "dbname": url.database, **url.query, **engine.get("connect_args", {})}
    options = {name: value for name, value in given.items() if value is not None}
    # libpq fills these in for Superset, but not for facetd.
    for name, variable in (("user", "PGUSER"), ("password", "PGPASSWORD"), ("host", "PGHOST"),
                           ("port", "PGPORT"), ("dbname", "PGDATABASE"), ("options", "PGOPTIONS"),
                           ("sslmode", "PGSSLMODE"), ("sslrootcert", "PGSSLROOTCERT")):
        if variable in os.environ:
            options.setdefault(name, os.environ[variable])
    if "creator" in engine or not all(isinstance(one, (str, int)) for one in options.values()):
        return draft.refuse(f"{source}, SQLALCHEMY_ENGINE_OPTIONS",
                            "facetd needs a connection that one libpq URI can describe")
    password = options.pop("password", None)
    if any(re.search("password|secret", name) for name in options):
        return draft.refuse(source, "facetd has a file for no secret of it but the password")

    user, database = (quote(options.pop(name, ""), safe="") for name in ("user", "dbname"))
    address = ""
    if re.fullmatch(r"[\w.-]+", options.get("host", "")):
        address = options.pop("host") + (f":{options.pop('port')}" if "port" in options else "")
    uri = f"postgresql://{user}{'@' if user else ''}{address}/{database}"
    draft.put("superset.metadata",
              f"{uri}?{urlencode(options, quote_via=quote)}" if options else uri, source)
    draft.put_secret("superset.metadata_password_file", password, source)


def import_time_zone(draft: Draft) -> None:
    name = os.environ.get("TZ", "/etc/localtime").removeprefix(":") or "UTC"
    if name.startswith("/"):
        name = os.path.realpath(name).rpartition("/zoneinfo/")[2] if os.path.exists(name) else "UTC"
    try:
        zoneinfo.ZoneInfo(name)
    except (ValueError, KeyError, OSError):
        return draft.refuse("TZ", "the time zone has no name; set TZ as in Europe/Berlin")
    draft.put("superset.time_zone", name, "TZ")


def import_superset(config: Config, draft: Draft) -> None:
    draft.put_secret("superset.secret_key_file", config["SECRET_KEY"], "SECRET_KEY", 1)
    if is_set_by_site(config.get("EXTRA_EDITORS_RESOLVER")):
        draft.put("superset.extra_editors_resolver", True, "EXTRA_EDITORS_RESOLVER")
    if not config.get("AUTH_USERNAME_CI", True):
        draft.put("superset.usernames_ignore_case", False, "AUTH_USERNAME_CI")
    draft.put("superset.admin_role", config["AUTH_ROLE_ADMIN"], "AUTH_ROLE_ADMIN")
    for setting, name in (("superset.filter_row_limit", "NATIVE_FILTER_DEFAULT_ROW_LIMIT"),
                          ("superset.row_limit", "ROW_LIMIT"),
                          ("superset.sql_max_row", "SQL_MAX_ROW")):
        draft.put_number(setting, config[name], name, 1, 10**9)
    import_time_zone(draft)


def words(value: Any) -> list[str]:
    return [value] if isinstance(value, str) and value else list(value or ())


def import_guests(config: Config, draft: Draft) -> None:
    if not is_on(config, "EMBEDDED_SUPERSET"):
        return
    audience = config["GUEST_TOKEN_JWT_AUDIENCE"] or config["WEBDRIVER_BASEURL"]
    draft.put("superset.guest_role", config["GUEST_ROLE_NAME"], "GUEST_ROLE_NAME")
    if isinstance(audience, str):
        draft.put("superset.guest_audience", audience, "GUEST_TOKEN_JWT_AUDIENCE")
    if not config.get("MCP_EMBEDDED_GUEST_AUTH_ENABLED"):
        return draft.note("superset", "guests stay out, as MCP_EMBEDDED_GUEST_AUTH_ENABLED is off")

    draft.put_secret("superset.guest_secret_file", config["GUEST_TOKEN_JWT_SECRET"],
                     "GUEST_TOKEN_JWT_SECRET", SECRET_MIN_BYTES)
    if not isinstance(audience, str):
        draft.refuse("GUEST_TOKEN_JWT_AUDIENCE", "facetd needs one fixed audience")
    if config.get("GUEST_TOKEN_VALIDATOR_HOOK"):
        draft.refuse("GUEST_TOKEN_VALIDATOR_HOOK", "facetd cannot call it")
    for name, usual in (("GUEST_TOKEN_JWT_ALGO", "HS256"),
                        ("GUEST_TOKEN_HEADER_NAME", "X-GuestToken")):
        if config[name].lower() != usual.lower():
            draft.refuse(name, f"facetd knows only {usual}")
    allowed = config.get("MCP_GUEST_ALLOWED_TOOLS")
    if allowed is not None and (extra := GUEST_TOOLS.difference(words(allowed))):
        draft.refuse("MCP_GUEST_ALLOWED_TOOLS", f"facetd offers guests {', '.join(sorted(extra))}")


def import_server(config: Config, draft: Draft) -> None:
    host = config.get("MCP_SERVICE_HOST") or "localhost"
    host = {"localhost": "127.0.0.1"}.get(host, f"[{host}]" if ":" in host else host)
    draft.put("server.listen", f"{host}:{config.get('MCP_SERVICE_PORT', 5008)}", "MCP_SERVICE_HOST")
    if public := config.get("MCP_SERVICE_URL"):
        parts = urlsplit(public)
        address = parts.netloc.rpartition("@")[2]
        path = parts.path.rstrip("/").removesuffix("/mcp")
        draft.put("server.public_url", f"{parts.scheme}://{address}{path}/mcp", "MCP_SERVICE_URL")
        if config.get("MCP_DEV_USERNAME") and not re.fullmatch(LOOPBACK, parts.hostname or ""):
            draft.refuse("MCP_DEV_USERNAME", "facetd allows it only if MCP_SERVICE_URL is loopback")
    if config.get("MCP_DEBUG"):
        draft.put("server.log_level", "debug", "MCP_DEBUG")
    if re.fullmatch(LOOPBACK, host.strip("[]")):
        return
    draft.note("server", "Beyond loopback, set tls_certificate_file and tls_key_file, "
               "or tls_proxy = yes if a proxy provides TLS.")
    if config.get("MCP_DEV_USERNAME"):
        draft.refuse("MCP_DEV_USERNAME", "facetd allows it only if MCP_SERVICE_HOST is loopback")


def import_jwks(config: Config, draft: Draft) -> None:
    url = config["MCP_JWKS_URI"]
    if not re.match(r"(https://[^/@]+|http://(localhost|127[.\d]+|\[::1\])(:\d+)?)(/|$)", url):
        draft.refuse("MCP_JWKS_URI", "facetd fetches keys only by https, or from loopback")
    elif not config.get("MCP_JWT_ISSUER"):
        draft.refuse("MCP_JWKS_URI", "facetd needs MCP_JWT_ISSUER beside it")
    else:
        draft.put("auth.jwks_url", url, "MCP_JWKS_URI")


def import_tokens(config: Config, draft: Draft) -> None:
    algorithm = config.get("MCP_JWT_ALGORITHM") or "RS256"
    key = config.get("MCP_JWT_PUBLIC_KEY")
    if algorithm == "HS256":
        draft.put_secret("auth.jwt_secret_file", config.get("MCP_JWT_SECRET"), "MCP_JWT_SECRET",
                         SECRET_MIN_BYTES)
    elif config.get("MCP_JWKS_URI") and not key and re.fullmatch(r"[REP]S\d+|Ed\w+", algorithm):
        import_jwks(config, draft)
    elif algorithm not in ("RS256", "ES256", "ES384", "ES512", "EdDSA"):
        draft.refuse("MCP_JWT_ALGORITHM", "facetd verifies only HS256 with a secret, and RS256, "
                     "ES256, ES384, ES512 and EdDSA with a key in a file")
    elif key:
        draft.put_secret("auth.jwt_public_key_file", key, "MCP_JWT_PUBLIC_KEY")
    else:
        draft.refuse("MCP_AUTH_ENABLED", "facetd needs MCP_JWKS_URI or MCP_JWT_PUBLIC_KEY")

    for setting, name in (("auth.jwt_issuer", "MCP_JWT_ISSUER"),
                          ("auth.jwt_audience", "MCP_JWT_AUDIENCE")):
        values = words(config.get(name))
        if len(values) > 1:
            draft.refuse(name, "facetd takes only one")
        elif values:
            draft.put(setting, values[0], name)
    if not config.get("MCP_JWT_AUDIENCE"):
        draft.note("auth", "MCP_JWT_AUDIENCE is unset, so tokens must name facetd's own URL")
    draft.put("auth.required_scopes", " ".join(words(config.get("MCP_REQUIRED_SCOPES"))),
              "MCP_REQUIRED_SCOPES")
    draft.note("auth", "the claim sub names the user; if your tokens use another, set user_claim")


def import_auth(config: Config, draft: Draft) -> None:
    user = config.get("MCP_DEV_USERNAME")
    if (keys := config.get("MCP_API_KEY_ENABLED")) is None:
        keys = config.get("FAB_API_KEY_ENABLED")
    if config.get("MCP_AUTH_ENABLED"):
        import_tokens(config, draft)
    if keys:
        draft.put("auth.api_keys", True, "MCP_API_KEY_ENABLED")
        draft.put("auth.api_key_prefixes", " ".join(words(config.get("FAB_API_KEY_PREFIXES"))),
                  "FAB_API_KEY_PREFIXES")
    if config.get("MCP_AUTH_ENABLED") or keys:
        if user:
            draft.refuse("MCP_DEV_USERNAME", "it would let callers do without a token")
    elif user:
        draft.put("auth.dev_user", user, "MCP_DEV_USERNAME")
    elif not draft.is_for_setup:
        draft.note("auth", "MCP_AUTH_ENABLED is off; to serve, set sign_in, jwt_issuer, "
                   "jwt_secret_file or jwt_public_key_file")
    if not config.get("MCP_RBAC_ENABLED", True):
        draft.note("auth", "facetd checks role permissions, though MCP_RBAC_ENABLED is off")


def import_tool_search(config: Config, draft: Draft) -> None:
    """The MCP service searches by default, but facetd's whole list is small."""
    source = "MCP_TOOL_SEARCH_CONFIG"
    search = config.get(source) or {}
    if search != defaults().get(source):
        draft.put("tools.search", search.get("enabled"), source)
        draft.put_number("tools.search_results", search.get("max_results"), source, 1, 1000)
        draft.put("tools.search_schemas", search.get("include_schemas"), source)


def import_tools(config: Config, draft: Draft) -> None:
    source = "MCP_RESPONSE_SIZE_CONFIG"
    size = config.get(source) or {}
    draft.put("tools.app_name", config["APP_NAME"], "APP_NAME")
    if "enabled" in size:
        draft.put("tools.size_guard", bool(size["enabled"]), source)
    draft.put_number("tools.max_bytes", size.get("max_bytes"), source, 256, 2**24)
    draft.put_number("tools.max_list_items", size.get("max_list_items"), source, 1, 100000)
    if "token_limit" in size and "max_bytes" not in size:
        draft.note("tools", f"{source} has a token_limit, but facetd counts bytes: see max_bytes")
    if config.get("MCP_STRUCTURED_OUTPUT_ENABLED"):
        draft.put("tools.structured_output", True, "MCP_STRUCTURED_OUTPUT_ENABLED")
    disabled = TOOLS.intersection(words(config.get("MCP_DISABLED_TOOLS")))
    disabled |= {tool for tool, sources in OWN_TOOLS.items() if sources & disabled}
    draft.put("tools.disabled", " ".join(sorted(disabled)), "MCP_DISABLED_TOOLS")
    import_tool_search(config, draft)
    for setting, name in (("warehouse.connections", "MCP_TOOL_WORKERS"),
                          ("superset.connections", "MCP_METADATA_TOOL_WORKERS")):
        draft.put_number(setting, config.get(name), name, 1, 1000)


def refuse_restrictions(config: Config, draft: Draft) -> None:
    if config.get("MCP_DATASET_ROLE_ALLOWLIST") is not None:
        draft.refuse("MCP_DATASET_ROLE_ALLOWLIST", "facetd has no allow-list of datasets")
    if offered := CHART_TYPES.intersection(words(config.get("MCP_DISABLED_CHART_PLUGINS"))):
        draft.refuse("MCP_DISABLED_CHART_PLUGINS", f"facetd offers {', '.join(sorted(offered))}")
    for name in MCP_CALLBACKS:
        if is_set_by_site(config.get(name)):
            draft.refuse(name, "facetd cannot call it")
    factory = config.get("MCP_FACTORY_CONFIG") or {}
    for key in ("auth", "tools", "include_tags", "exclude_tags", "middleware"):
        if factory.get(key) is not None:
            draft.refuse("MCP_FACTORY_CONFIG", f"facetd cannot follow its {key}")
    for name in sorted(config.keys() - MCP_MAPPED - MCP_HARMLESS):
        if name.startswith("MCP_") and config[name] != defaults().get(name):
            draft.refuse(name, "this setting is unknown, and may be a restriction")


def translate(site: Site, draft: Draft, url: str | None) -> None:
    import_metadata(site.config, draft)
    import_hooks(site, draft, url)
    import_sign_in(site, draft)
    for step in (import_superset, import_guests, import_server, import_auth, import_tools,
                 refuse_restrictions):
        step(site.config, draft)
    if draft.errors:
        raise Failure(*draft.errors)


def write_secrets(draft: Draft) -> None:
    if taken := [path for path, secret in draft.secrets.items() if os.path.lexists(path)
                 and not (path.is_file() and path.read_bytes() == secret)]:
        raise Failure(*(f"{path} exists and differs; remove it, or name another folder with "
                        "--secrets" for path in taken))
    draft.folder.mkdir(0o700, parents=True, exist_ok=True)
    for path, secret in draft.secrets.items():
        if not path.exists():
            with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
                file.write(secret)
        path.chmod(0o600)


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="facetd-import", epilog="Run it with the Python and the environment of Superset.",
        description="Print a facetd.conf for this Superset, and write its secret files.")
    secrets = parser.add_mutually_exclusive_group()
    secrets.add_argument("--secrets", metavar="FOLDER", type=Path, default=Path(),
                         help="where the secret files go (default: the current folder)")
    secrets.add_argument("--with-secrets", action="store_true",
                         help="write no file, and print the secrets too, for `facetd setup --from`")
    parser.add_argument("--url", help="where facetd reaches Superset (default: WEBDRIVER_BASEURL)")
    options = parser.parse_args(arguments)
    if options.with_secrets and sys.stdout.isatty():
        parser.error("--with-secrets does not print to a terminal; pipe it to `facetd setup "
                     "--from -`, and give `docker exec` no -t")
    draft = Draft(Path("credentials") if options.with_secrets else options.secrets.absolute(),
                  options.with_secrets)
    try:
        translate(load_site(), draft, options.url)
        if not options.with_secrets:
            write_secrets(draft)
    except (Failure, OSError) as error:
        for line in error.args if isinstance(error, Failure) else [error]:
            print(f"facetd-import: {line}", file=sys.stderr)
        return 1
    for note in draft.notes:
        print(f"facetd-import: note: {note}", file=sys.stderr)
    sys.stdout.buffer.write(f"{draft.text()}\n".encode())
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
