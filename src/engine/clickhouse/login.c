/* Neither driver is given the database's stored certificate, so it has no effect here either. */
#include "engine/clickhouse/login.h"
#include "base/base64.h"
#include "engine/uri.h"

#define HTTP_PORT 8123
#define HTTPS_PORT 8443

/* Each driver's options that cannot change what a query returns. */
static const char *const harmless_to_connect[] = { "client_name", "compress", "compression",
	"connect_timeout", "query_retries", "send_receive_timeout", NULL };
static const char *const harmless_to_sqlalchemy[] = { "ddl_timeout", "timeout", NULL };

/* A login being worked out.  Each step returns NULL or a cause. */
struct login_draft {
	struct arena *arena;
	struct clickhouse_login *login;
	struct engine_uri uri;
	bool is_secure;
	struct str protocol; /* if an option names it */
};

static bool
read_flag(const struct json *value, bool *flag)
{
	*flag = json_is_true(value) || str_is_nocase(json_str(value), "true");
	return *flag || json_is_false(value) || str_is_nocase(json_str(value), "false");
}

static bool
apply_option(struct login_draft *d, struct str name, const struct json *value)
{
	struct clickhouse_login *login = d->login;
	bool flag;

	if (str_is(name, "verify") && read_flag(value, &flag)) {
		login->skips_verification = !flag;
		return true;
	}
	if (str_is(name, login->is_connect ? "interface" : "protocol")) {
		d->protocol = json_str(value);
		return str_is(d->protocol, "http") || str_is(d->protocol, "https");
	}
	if (login->is_connect && str_is(name, "secure"))
		return read_flag(value, &d->is_secure);
	return str_index(name, login->is_connect ? harmless_to_connect : harmless_to_sqlalchemy) >=
	    0;
}

static const char *
apply_uri(struct login_draft *d, const struct database *database)
{
	struct clickhouse_login *login = d->login;

	login->is_connect = str_is(database_engine(database), "clickhousedb");
	if (!engine_uri_read(d->arena, database->uri, &d->uri) || d->uri.host.len == 0)
		return "its URI cannot be read, or names no host";
	if (d->uri.driver.len > 0 && !str_is(d->uri.driver, login->is_connect ? "connect" : "http"))
		return arena_printf(d->arena,
		    "facetd reaches ClickHouse over HTTP, and not as the driver \"%.*s\" does",
		    STR_ARG(d->uri.driver));

	/* Releases of SQLAlchemy differ on whether they decode it. */
	if (str_contains(d->uri.database, "%"))
		return "its URI has a percent sign in the database's name";
	login->database = arena_str(d->arena, d->uri.database);
	if (login->is_connect && str_is(login->database, "__default__"))
		login->database = STR_NONE;
	if (!login->is_connect && login->database.len == 0)
		login->database = STR("default");
	JSON_FOREACH (option, d->uri.options)
		if (!apply_option(d, option->key, option->value))
			return engine_unknown_setting(d->arena, "URI option", option->key);
	return NULL;
}

/* clickhouse-sqlalchemy has made its URL before it sees the connection arguments. */
static const char *
apply_engine_params(struct login_draft *d, const struct json *params)
{
	JSON_FOREACH (param, params)
		if (!str_is(param->key, "connect_args") && !engine_param_is_harmless(param->key))
			return engine_unknown_setting(d->arena, "engine parameter", param->key);
	JSON_FOREACH (arg, json_get(params, "connect_args"))
		if (str_is(arg->key, "protocol") || !apply_option(d, arg->key, arg->value))
			return engine_unknown_setting(d->arena, "connection argument", arg->key);
	return NULL;
}

static const char *
set_headers(struct login_draft *d, struct str password)
{
	struct buf pair = { .arena = d->arena };

	d->login->headers[0] = "Content-Type: text/plain; charset=utf-8";
	if (d->uri.user.len == 0)
		return password.len > 0 ? "its password lacks a user" : NULL;
	buf_add(&pair, d->uri.user);
	buf_putc(&pair, ':');
	buf_add(&pair, password);
	if (str_contains(d->uri.user, ":"))
		return "its user's name holds a colon";

	/* clickhouse-sqlalchemy would send them in Latin-1. */
	if (!d->login->is_connect && !str_is_ascii(buf_str(&pair)))
		return "its user or its password is not ASCII";
	d->login->headers[1] = arena_printf(d->arena, "Authorization: Basic %s",
	    base64_encode(d->arena, buf_str(&pair), BASE64_PADDED).ptr);
	return NULL;
}

/* Unless it is told the protocol, clickhouse-connect takes two ports for HTTPS. */
static void
settle_origin(struct login_draft *d)
{
	bool is_connect = d->login->is_connect, uses_tls = str_is(d->protocol, "https");
	int port = d->uri.port;

	if (is_connect && d->protocol.len == 0)
		uses_tls = d->is_secure || port == 443 || port == HTTPS_PORT;
	if (port < 0)
		port = is_connect && (uses_tls || d->is_secure) ? HTTPS_PORT : HTTP_PORT;
	d->login->origin = arena_printf(
	    d->arena, "%s:%d", engine_uri_http_host(d->arena, &d->uri, uses_tls), port);
}

struct clickhouse_login *
clickhouse_login(struct arena *arena, const struct backend_request *request, const char **cause)
{
	struct login_draft d = { .arena = arena,
		.login = ARENA_NEW(arena, struct clickhouse_login) };

	if ((*cause = apply_uri(&d, request->database)) != NULL ||
	    (*cause = apply_engine_params(&d, request->credentials.engine_params)) != NULL ||
	    (*cause = set_headers(&d, request->credentials.password)) != NULL)
		return NULL;
	settle_origin(&d);
	return d.login;
}
