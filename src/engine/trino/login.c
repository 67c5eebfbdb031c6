#include <string.h>

#include "base/base64.h"
#include "base/url.h"
#include "engine/trino/login.h"
#include "engine/uri.h"

#define DEFAULT_PORT 8080

/* Connection arguments that cannot change what a query returns. */
static const char *const harmless_args[] = { "legacy_prepared_statements", "max_attempts",
	"request_timeout", NULL };

/* A login being worked out.  Each step returns NULL or a cause, and overrides those before it. */
struct login_builder {
	struct arena *arena;
	struct trino_login *login;
	struct engine_uri uri;
	bool uses_tls;
};

static const char *
set_password(struct login_builder *d, struct str user, struct str password)
{
	struct str pair = str_printf(d->arena, "%.*s:%.*s", STR_ARG(user), STR_ARG(password));

	if (user.len == 0 || pair.len != user.len + 1 + password.len || !str_is_ascii(pair))
		return "its password lacks a user, or one of the two is not ASCII";
	d->login->authorization =
	    str_printf(d->arena, "Basic %s", base64_encode(d->arena, pair, BASE64_PADDED).ptr);
	d->uses_tls = true;
	return NULL;
}

static const char *
apply_options(struct login_builder *d)
{
	JSON_FOREACH (option, d->uri.options) {
		struct str value = json_str(option->value);

		if (str_is(option->key, "verify") &&
		    (str_is(value, "true") || str_is(value, "false")))
			d->login->skips_verification = str_is(value, "false");
		else if (!str_is(option->key, "source")) /* which Superset overrides */
			return engine_unknown_setting(d->arena, "URI option", option->key);
	}
	return NULL;
}

/* Trino's client unquotes each part once more than SQLAlchemy has, the password too. */
static const char *
apply_uri(struct login_builder *d, const struct backend_request *request)
{
	struct str catalog, schema, password = request->credentials.password;
	const char *cause = NULL;

	if (!engine_uri_read(d->arena, request->database->uri, &d->uri))
		return "its URI cannot be read";
	str_cut(str_trim(d->uri.database, "/"), "/", &catalog, &schema);
	if (request->catalog.len > 0)
		catalog = request->catalog;
	if (d->uri.host.len == 0 || str_contains(catalog, "/") || str_contains(schema, "/"))
		return "its URI is not trino://USER@HOST:PORT/CATALOG/SCHEMA";

	d->login->user = url_decode(d->arena, d->uri.user, true);
	d->login->catalog = catalog.len > 0 ? url_decode(d->arena, catalog, true) : STR("system");
	d->login->schema = url_decode(d->arena, schema, true);
	if (password.len > 0)
		cause = set_password(d, d->login->user, url_decode(d->arena, password, true));
	return cause != NULL ? cause : apply_options(d);
}

static const char *
apply_connect_args(struct login_builder *d, const struct json *args)
{
	JSON_FOREACH (arg, args) {
		struct str text = json_str(arg->value);

		if (str_is(arg->key, "http_scheme") &&
		    (str_is(text, "http") || str_is(text, "https")))
			d->uses_tls = str_is(text, "https");
		else if (str_is(arg->key, "verify") && json_is(arg->value, JSON_BOOL))
			d->login->skips_verification = json_is_false(arg->value);
		else if (str_is(arg->key, "source") && text.len > 0)
			d->login->source = text;
		else if (str_is(arg->key, "user") && text.len > 0)
			d->login->user = text;
		else if (str_index(arg->key, harmless_args) < 0)
			return engine_unknown_setting(d->arena, "connection argument", arg->key);
	}
	return NULL;
}

/* For Trino, the secure extra only names a way to sign in: it overrides no engine parameter. */
static const char *
apply_engine_params(struct login_builder *d, const struct backend_request *request)
{
	const struct json *open =
	    json_get(json_read(d->arena, request->database->extra, NULL), "engine_params");

	JSON_FOREACH (param, request->credentials.engine_params) {
		const struct json *own = json_find(open, param->key);

		if (own == NULL &&
		    (str_is(param->key, "auth_method") || str_is(param->key, "auth_params")))
			continue;
		if (own == NULL ||
		    !str_eq(json_text(d->arena, own), json_text(d->arena, param->value)))
			return engine_unknown_setting(d->arena, "secure setting", param->key);
		if (!str_is(param->key, "connect_args") && !engine_param_is_harmless(param->key))
			return engine_unknown_setting(d->arena, "engine parameter", param->key);
	}
	return apply_connect_args(d, json_get(open, "connect_args"));
}

static const char *
apply_secrets(struct login_builder *d, const struct credentials *credentials)
{
	const struct json *method = json_get(credentials->engine_params, "auth_method");
	const struct json *params = json_get(credentials->engine_params, "auth_params");
	struct str password = json_get_str(params, "password");

	if (credentials->server_cert.len > 0) {
		d->uses_tls = true;
		d->login->ca_pem = credentials->server_cert;
		d->login->skips_verification = false;
	}
	if (json_is_nothing(method))
		return NULL;
	if (!json_is_text(method, "basic"))
		return engine_unknown_setting(d->arena, "auth_method", json_str(method));
	if (json_count(params) != 2 || password.ptr == NULL)
		return "its auth_params are not a username and a password";
	return set_password(d, json_get_str(params, "username"), password);
}

/* Releases of Trino's client differ on the port that goes with HTTPS. */
static const char *
settle_origin(struct login_builder *d)
{
	struct trino_login *login = d->login;
	const char *bare = engine_uri_http_host(d->arena, &d->uri, d->uses_tls);

	if (!d->uses_tls && login->authorization.len > 0)
		return "its password would be sent without TLS";
	if (d->uses_tls ? d->uri.port < 0 : d->uri.port == 443)
		return "it must name both the port and the http_scheme of HTTPS";
	login->origin =
	    arena_printf(d->arena, "%s:%d", bare, d->uri.port < 0 ? DEFAULT_PORT : d->uri.port);
	login->short_origin = d->uri.port == (d->uses_tls ? 443 : 80) ? bare : login->origin;
	return NULL;
}

struct trino_login *
trino_login(struct arena *arena, const struct backend_request *request, const char **cause)
{
	struct login_builder d = { .arena = arena, .login = ARENA_NEW(arena, struct trino_login) };

	/* Trino picks resource groups and session properties by the source. */
	d.login->source = STR("Apache Superset");
	d.login->impersonates = request->database->impersonates;
	if ((*cause = apply_uri(&d, request)) != NULL ||
	    (*cause = apply_engine_params(&d, request)) != NULL ||
	    (*cause = apply_secrets(&d, &request->credentials)) != NULL ||
	    (*cause = settle_origin(&d)) != NULL)
		return NULL;
	return d.login;
}

/* Under IMPERSONATE_WITH_EMAIL_PREFIX the name comes from the address, if the user has one. */
static const char *
impersonate(const struct user *user, struct str *name)
{
	enum feature by_email = user->options->features.email_prefix;
	struct str prefix = user->username, domain;

	if (user->guest != NULL || user->username.len == 0)
		return "it is queried as each user, and a guest is none";
	if (user->email.len > 0)
		str_cut(user->email, "@", &prefix, &domain);
	if (by_email == FEATURE_UNSTATED && !str_eq(prefix, user->username))
		return "it is queried as each user, and features does not say whether IMPERSONATE_WITH_EMAIL_PREFIX is on";
	*name = by_email == FEATURE_ON ? prefix : user->username;
	return name->len > 0 ? NULL :
			       "it is queried as each user, and this one's name would be empty";
}

/* Trino trims a header, and would take " emma" for "emma". */
static bool
arrives_unchanged(struct str value)
{
	for (size_t i = 0; i < value.len; i++)
		if (value.ptr[i] < ' ' || value.ptr[i] > '~')
			return false;
	return str_trim(value, " ").len == value.len;
}

const char *const *
trino_login_headers(struct arena *arena, const struct trino_login *login, const struct user *user,
    struct str schema, const char **cause)
{
	struct {
		const char *name;
		struct str value;
	} fields[] = {
		{ "X-Trino-User", login->user },
		{ "X-Trino-Catalog", login->catalog },
		{ "X-Trino-Schema", schema.len > 0 ? schema : login->schema },
		{ "X-Trino-Source", login->source },
		{ "X-Trino-Time-Zone", str_from(user != NULL ? user->options->time_zone : NULL) },
		{ "X-Trino-Client-Info", STR(PACKAGE_NAME) },
		{ "X-Trino-Client-Capabilities", STR("PARAMETRIC_DATETIME") },
		{ "Content-Type", STR("text/plain; charset=utf-8") },
		{ "Authorization", login->authorization },
	};
	const char **headers = arena_array(arena, nitems(fields) + 1, sizeof(*headers));
	size_t count = 0;

	/* A query runs in the zone of Superset's clock, for which an offset cannot stand. */
	if (user != NULL && user->options->time_zone == NULL) {
		*cause =
		    "Trino needs the name of Superset's time zone, which time_zone in [superset] would give";
		return NULL;
	}
	if (login->impersonates && user != NULL &&
	    (*cause = impersonate(user, &fields[0].value)) != NULL)
		return NULL;
	for (size_t i = 0; i < nitems(fields); i++) {
		if (!arrives_unchanged(fields[i].value)) {
			*cause = arena_printf(arena,
			    "%s would hold outer spaces, or more than printable ASCII",
			    fields[i].name);
			return NULL;
		}
		if (fields[i].value.len > 0)
			headers[count++] = arena_printf(
			    arena, "%s: %.*s", fields[i].name, STR_ARG(fields[i].value));
	}
	return headers;
}

static bool
is_beneath(struct str url, const char *origin)
{
	return str_starts_nocase(url, origin) &&
	    str_starts(str_slice(url, strlen(origin), url.len), "/");
}

bool
trino_login_covers(const struct trino_login *login, struct str url)
{
	return is_beneath(url, login->origin) || is_beneath(url, login->short_origin);
}
