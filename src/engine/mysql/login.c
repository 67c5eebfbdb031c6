#include "engine/mysql/login.h"
#include "engine/uri.h"

#define DEFAULT_PORT 3306
#define DEFAULT_TIMEOUT_MS 5000
#define MAX_TIMEOUT_S 3600

/* Arguments of a connection that cannot change what a query returns. */
static const char *const harmless_args[] = { "autocommit", "binary_prefix", "compress",
	"local_infile", "read_timeout", "write_timeout", NULL };

/* In the order of enum mysql_tls. */
static const char *const tls_modes[] = { "DISABLED", "PREFERRED", "REQUIRED", "VERIFY_CA",
	"VERIFY_IDENTITY", NULL };

/* A login being worked out.  Each step returns NULL or a cause, and overrides those before it. */
struct mysql_login_draft {
	struct arena *arena;
	struct mysql_login *login;
	bool is_pymysql;
	bool asks_for_tls; /* by `ssl' or one of its parts */
	int tls_mode; /* or -1 */
};

static bool
set_text(const struct mysql_login_draft *d, const char **field, struct str text)
{
	*field = text.len > 0 ? arena_cstr(d->arena, text) : NULL;
	return !str_has_nul(text);
}

static bool
set_tls_part(struct mysql_login_draft *d, struct str name, struct str value)
{
	struct mysql_login *login = d->login;
	const char **fields[] = { &login->ca, &login->capath, &login->cert, &login->key,
		&login->cipher };
	int index = str_index(name, WORDS("ca", "capath", "cert", "key", "cipher"));

	d->asks_for_tls = true;
	return index >= 0 && set_text(d, fields[index], value);
}

/* What "utf8" means is the server's to say, so the name is passed on as Superset passes it. */
static bool
set_charset(struct mysql_login *login, struct str name)
{
	static const char *const names[] = { "utf8mb4", "utf8", "utf8mb3", NULL };
	int index = str_index_nocase(name, names);

	login->charset = index >= 0 ? names[index] : NULL;
	return index >= 0;
}

static const char *
unknown_option(const struct mysql_login_draft *d, const char *kind, struct str name)
{
	return str_is(name, "charset") ? "its charset is neither utf8mb4 nor utf8" :
					 engine_unknown_setting(d->arena, kind, name);
}

/* False if the option is unknown, or has a value whose effect is not reproduced. */
static bool
set_option(struct mysql_login_draft *d, struct str name, struct str value)
{
	int64_t seconds;

	if (str_is(name, "charset"))
		return set_charset(d->login, value);
	if (str_is(name, "use_unicode"))
		return str_index_nocase(value, WORDS("1", "true")) >= 0;
	if (str_is(name, "unix_socket"))
		return set_text(d, &d->login->socket, value);
	if (str_is(name, "ssl_mode"))
		return (d->tls_mode = str_index(value, tls_modes)) >= 0;
	if (str_is(name, "ssl"))
		return d->asks_for_tls = str_index_nocase(value, WORDS("1", "true")) >= 0;
	if (!str_is(name, "connect_timeout"))
		return str_index(name, harmless_args) >= 0;
	if (!str_to_int(value, &seconds) || seconds < 1 || seconds > MAX_TIMEOUT_S)
		return false;
	d->login->timeout_ms = seconds * 1000;
	return true;
}

static const char *
apply_uri_options(struct mysql_login_draft *d, const struct json *options)
{
	JSON_FOREACH (option, options) {
		struct str part = option->key, value = json_str(option->value);

		if (!str_is(part, "ssl_mode") && str_take_prefix(&part, "ssl_") ?
			!set_tls_part(d, part, value) :
			!set_option(d, option->key, value))
			return unknown_option(d, "URI option", option->key);
	}
	return NULL;
}

/* Without a user, the driver would sign in under the name of Superset's process. */
static const char *
apply_uri(struct mysql_login_draft *d, const struct backend_request *request)
{
	struct mysql_login *login = d->login;
	struct engine_uri uri;

	if (!engine_uri_read(d->arena, request->database->uri, &uri) || uri.user.len == 0 ||
	    !set_text(d, &login->user, uri.user) || !set_text(d, &login->host, uri.host) ||
	    !set_text(d, &login->database, uri.database))
		return "its URI is not mysql://USER@HOST:PORT/DATABASE";
	if (str_index(uri.driver, WORDS("", "mysqldb", "pymysql")) < 0)
		return engine_unknown_setting(d->arena, "driver", uri.driver);
	if (!set_text(d, &login->password, request->credentials.password))
		return "its password holds NUL";
	d->is_pymysql = str_is(uri.driver, "pymysql");
	login->port = uri.port;
	return apply_uri_options(d, uri.options);
}

/* An `ssl' here replaces all that the URI's options of that name have set. */
static bool
set_tls_parts(struct mysql_login_draft *d, const struct json *parts)
{
	struct mysql_login *login = d->login;

	login->ca = login->capath = login->cert = login->key = login->cipher = NULL;
	JSON_FOREACH (part, parts)
		if (!json_is(part->value, JSON_STRING) ||
		    !set_tls_part(d, part->key, json_str(part->value)))
			return false;
	return true;
}

static const char *
apply_engine_params(struct mysql_login_draft *d, const struct json *params)
{
	JSON_FOREACH (param, params)
		if (str_index(param->key, WORDS("connect_args", "isolation_level")) < 0 &&
		    !engine_param_is_harmless(param->key))
			return engine_unknown_setting(d->arena, "engine parameter", param->key);
	JSON_FOREACH (arg, json_get(params, "connect_args")) {
		struct str text = json_is(arg->value, JSON_STRING) ?
		    json_str(arg->value) :
		    json_text(d->arena, arg->value);

		if (str_is(arg->key, "ssl") && json_is(arg->value, JSON_OBJECT) ?
			!set_tls_parts(d, arg->value) :
			!set_option(d, arg->key, text))
			return unknown_option(d, "connection argument", arg->key);
	}
	return NULL;
}

/*
 * mysqlclient may be built on MySQL's library or on MariaDB's.  Where the two differ about TLS,
 * this takes the stricter.
 */
static const char *
settle_tls(const struct mysql_login_draft *d)
{
	struct mysql_login *login = d->login;
	bool has_ca = login->ca != NULL || login->capath != NULL;

	if (d->is_pymysql && d->tls_mode >= 0)
		return engine_unknown_setting(d->arena, "option", STR("ssl_mode"));
	if (d->tls_mode == TLS_DISABLED && d->asks_for_tls)
		return "it both asks for TLS and disables it";
	if (d->tls_mode >= TLS_VERIFY_CA || (d->is_pymysql && has_ca))
		login->tls = TLS_VERIFY_IDENTITY;
	else if (has_ca)
		login->tls = TLS_VERIFY_CA;
	else if (d->asks_for_tls)
		login->tls = TLS_REQUIRED;
	else if (d->tls_mode >= 0)
		login->tls = (enum mysql_tls)d->tls_mode;
	else
		login->tls = login->host != NULL ? TLS_PREFERRED : TLS_DISABLED;
	return NULL;
}

/* To mysqlclient, "localhost" means a socket, and any other host makes it ignore one. */
static void
settle_address(const struct mysql_login_draft *d)
{
	struct mysql_login *login = d->login;

	if (login->host == NULL)
		login->host = "localhost";
	if (d->is_pymysql ? login->socket != NULL : str_is(str_from(login->host), "localhost"))
		login->host = NULL;
	if (login->port <= 0)
		login->port = DEFAULT_PORT;
}

struct mysql_login *
mysql_login(struct arena *arena, const struct backend_request *request, const char **cause)
{
	struct mysql_login_draft d = { arena, ARENA_NEW(arena, struct mysql_login),
		.tls_mode = -1 };

	d.login->timeout_ms = DEFAULT_TIMEOUT_MS;
	d.login->charset = "utf8mb4";
	if ((*cause = apply_uri(&d, request)) != NULL ||
	    (*cause = apply_engine_params(&d, request->credentials.engine_params)) != NULL)
		return NULL;
	settle_address(&d);
	return (*cause = settle_tls(&d)) == NULL ? d.login : NULL;
}
