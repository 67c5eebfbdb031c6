#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include <libpq-fe.h>

#include "auth/settings.h"
#include "base/log.h"
#include "base/spelling.h"
#include "cli/settings.h"
#include "cli/withheld.h"
#include "service/registry.h"
#include "superset/store/features.h"

#define SETTING(...) CONFIG_ROW(struct settings, __VA_ARGS__)
#define VARIABLE_PREFIX "FACETD"

/* They last as long as the process, as the environment does. */
static struct arena *volatile variables_arena; /* else optimised away, and seen as a leak */
static const char *const *variables;

static const char *const hooks_names[] = { [HOOKS_NONE] = "none", [HOOKS_CUSTOM] = "custom", NULL };
static const char *const auth_type_names[] = {
	[AUTH_TYPE_OTHER] = "other", [AUTH_TYPE_DB] = "db", [AUTH_TYPE_LDAP] = "ldap", NULL
};

const struct config_row settings_table[] = {
	MCP_HTTP_ROWS(struct settings, "127.0.0.1:5008"),
	{ SETTING("server", "log_level", CHOICE, log_level), .fallback = "info",
	    .choices = log_level_names },
	{ SETTING("server", "log_format", CHOICE, log_format), .fallback = "text",
	    .choices = log_format_names },
	{ SETTING("server", "metrics_listen", TEXT, metrics_listen) },

	{ SETTING("superset", "metadata", TEXT, superset.metadata),
	    .required = "the URI of Superset's own database, postgresql://USER@HOST/DATABASE" },
	{ SETTING("superset", "metadata_password_file", SECRET_FILE, superset.metadata_password) },
	{ SETTING("superset", "connections", INTEGER, superset.connections), .fallback = "8",
	    .min = 1, .max = 1000 },
	{ SETTING("superset", "allow_standby", BOOLEAN, superset.allow_standby), .fallback = "no" },
	{ SETTING("superset", "accept_revision", TEXT, superset.accept_revision) },
	{ SETTING("superset", "secret_key_file", SECRET_FILE, superset.secret_key),
	    .required = "the path of a file that holds Superset's SECRET_KEY" },
	{ SETTING("superset", "hooks", CHOICE, superset.hooks), .choices = hooks_names,
	    .required = "none, or custom if Python code at your site changes Superset's queries, "
			"connections or access rules" },
	{ SETTING("superset", "fab_roles", NAMES, superset.fab_roles) },
	{ SETTING("superset", "hidden_users", NAMES, superset.hidden_users) },
	{ SETTING("superset", "jinja_context_addons", WORDS, superset.jinja_context_addons) },
	{ SETTING("superset", "public_url", TEXT, superset.public_url) },
	{ SETTING("superset", "url", TEXT, superset.url) },
	{ SETTING("superset", "timeout", INTEGER, superset.timeout), .fallback = "20", .min = 1,
	    .max = 3600 },
	{ SETTING("superset", "jwt_secret_key_file", SECRET_FILE, superset.jwt_secret_key) },
	{ SETTING("superset", "poll_interval", INTEGER, superset.poll_interval), .fallback = "10",
	    .min = 1, .max = 600 },
	{ SETTING("superset", "features", WORDS, feature_words) },
	{ SETTING("superset", "assume_features", BOOLEAN, superset.assume_features),
	    .fallback = "no" },
	{ SETTING("superset", "extra_editors_resolver", BOOLEAN, superset.extra_editors_resolver),
	    .fallback = "no" },
	{ SETTING("superset", "auth_type", CHOICE, superset.auth_type), .fallback = "other",
	    .choices = auth_type_names },
	{ SETTING("superset", "usernames_ignore_case", BOOLEAN, superset.usernames_ignore_case),
	    .fallback = "yes" },
	{ SETTING("superset", "admin_role", TEXT, superset.admin_role), .fallback = "Admin" },
	{ SETTING("superset", "filter_row_limit", INTEGER, superset.filter_row_limit),
	    .fallback = "1000", .min = 1, .max = 1000000000 },
	{ SETTING("superset", "row_limit", INTEGER, superset.row_limit), .fallback = "50000",
	    .min = 1, .max = 1000000000 },
	{ SETTING("superset", "sql_max_row", INTEGER, superset.sql_max_row), .fallback = "100000",
	    .min = 1, .max = 1000000000 },
	{ SETTING("superset", "guest_secret_file", SECRET_FILE, auth.guest_secret) },
	{ SETTING("superset", "guest_audience", TEXT, auth.guest_audience),
	    .fallback = "http://0.0.0.0:8080/" },
	{ SETTING("superset", "guest_role", TEXT, superset.guest_role) },
	{ SETTING("superset", "time_zone", TEXT, superset.time_zone) },

	AUTH_SIGN_IN_ROWS(struct settings),
	AUTH_KEY_ROWS(struct settings),
	{ SETTING("auth", "user_claim", TEXT, auth.user_claim), .fallback = "sub" },
	{ SETTING("auth", "required_scopes", WORDS, auth.required_scopes) },
	{ SETTING("auth", "needs_superset_scope", BOOLEAN, auth.needs_own_scope),
	    .fallback = "yes" },
	{ SETTING("auth", "client_scopes", WORDS, http.scopes) },
	{ SETTING("auth", "api_keys", BOOLEAN, auth.accepts_api_keys), .fallback = "no" },
	{ SETTING("auth", "api_key_prefixes", WORDS, auth.api_key_prefixes), .fallback = "sst_" },
	{ SETTING("auth", "dev_user", TEXT, auth.dev_user) },

	{ SETTING("warehouse", "connections", INTEGER, warehouse.connections), .fallback = "8",
	    .min = 1, .max = 1000 },
	{ SETTING("warehouse", "queue_length", INTEGER, warehouse.queue_length), .fallback = "2000",
	    .min = 0, .max = 100000 },
	{ SETTING("warehouse", "queue_timeout", INTEGER, warehouse.queue_timeout), .fallback = "10",
	    .min = 1, .max = 3600 },
	{ SETTING("warehouse", "result_cache", INTEGER, warehouse.result_cache), .fallback = "0",
	    .min = 0, .max = 65536 },
	{ SETTING("warehouse", "result_cache_timeout", INTEGER, warehouse.result_cache_timeout),
	    .fallback = "300", .min = 1, .max = 31536000 },
	{ SETTING("warehouse", "through_superset", NAMES, warehouse.through_superset) },

	{ SETTING("templates", "python", PATH, templates.python), .fallback = "/usr/bin/python3" },
	{ SETTING("templates", "workers", INTEGER, templates.workers), .fallback = "4", .min = 1,
	    .max = 64 },

	{ SETTING("tools", "app_name", TEXT, tools.app_name), .fallback = "Superset" },
	{ SETTING("tools", "call_timeout", INTEGER, tools.call_timeout), .fallback = "30", .min = 1,
	    .max = 3600 },
	{ SETTING("tools", "calls_per_user", INTEGER, tools.calls_per_user), .fallback = "1024",
	    .min = 1, .max = 2048 },
	{ SETTING("tools", "size_guard", BOOLEAN, tools.size_guard), .fallback = "yes" },
	{ SETTING("tools", "max_bytes", INTEGER, tools.max_bytes), .fallback = "50000", .min = 256,
	    .max = 16777216 },
	{ SETTING("tools", "max_list_items", INTEGER, tools.max_list_items), .fallback = "100",
	    .min = 1, .max = 100000 },
	{ SETTING("tools", "structured_output", BOOLEAN, tools.structured_output),
	    .fallback = "no" },
	{ SETTING("tools", "read_only", BOOLEAN, tools.read_only), .fallback = "no" },
	{ SETTING("tools", "disabled", WORDS, tools.disabled) },
	{ SETTING("tools", "sql_writes", BOOLEAN, tools.sql_writes), .fallback = "no" },
	{ SETTING("tools", "search", BOOLEAN, tools.search), .fallback = "no" },
	{ SETTING("tools", "search_results", INTEGER, tools.search_results), .fallback = "5",
	    .min = 1, .max = 1000 },
	{ SETTING("tools", "search_schemas", BOOLEAN, tools.search_schemas), .fallback = "yes" },

	{ SETTING("extensions", "servers", PATH, extensions.servers) },
	{ SETTING("extensions", "modules", PATH, extensions.modules) },
	{ SETTING("extensions", "prompts", PATH, extensions.prompts) },
	{ SETTING("extensions", "dotted_names", BOOLEAN, extensions.dotted_names),
	    .fallback = "no" },
	{ 0 },
};

static bool
is_scope(const char *word)
{
	return str_is_ascii(str_from(word)) && strpbrk(word, "\\[]") == NULL;
}

static void
settle_auth(struct arena *arena, struct config *config, struct settings *s)
{
	const struct auth_options *auth = &s->auth;
	bool has_secret = auth->jwt_secret.ptr != NULL, has_key = auth->jwt_public_key.ptr != NULL;

	auth_settle_keys(arena, config, &s->auth, s->socket.endpoint_url);
	if (auth->dev_user != NULL && (has_secret || has_key))
		config_refuse(config, &auth->dev_user,
		    "would let callers do without the tokens that %s verifies; keep one of the two",
		    has_secret ? "jwt_secret_file" : "jwt_public_key_file");
	config_check_words(
	    config, &auth->required_scopes, is_scope, "scopes such as superset:read");
	s->http.issuer = auth->jwt_issuer;
	s->http.is_issuer = auth->sign_in != SIGN_IN_NONE;
	config_check_words(config, &s->http.scopes, is_scope, "scopes such as superset:read");
	if (s->http.scopes == NULL)
		s->http.scopes = auth_client_scopes(arena, auth, !s->tools.read_only);
	if (auth->dev_user != NULL && auth->accepts_api_keys)
		config_refuse(config, &auth->dev_user,
		    "would let callers do without the keys that api_keys asks for; keep one of the two");
}

static const char *
flag_name(const char *word)
{
	return word + (word[0] == '-');
}

/* "NAME false" must not pass for a flag that is on and another that facetd has no use for. */
static bool
is_flag(const char *word)
{
	const char *const *values = WORDS("true", "false", "yes", "no", "on", "off", "not");
	const char *name = flag_name(word);

	return str_index_nocase(str_from(name), values) < 0 &&
	    str_is_made_of(name, STR_LETTERS STR_DIGITS "_-") &&
	    strchr(STR_LETTERS, name[0]) != NULL;
}

static void
settle_feature(struct config *config, struct settings *s, const struct feature_row *row)
{
	for (size_t i = 0; s->feature_words[i] != NULL; i++) {
		const char *word = s->feature_words[i];
		size_t distance = spelling_distance(str_from(flag_name(word)), row->name);

		if (distance == 0)
			feature_set(
			    &s->superset.features, row, word[0] == '-' ? FEATURE_OFF : FEATURE_ON);
		else if (distance != SPELLING_FAR && is_flag(word))
			config_refuse(config, &s->feature_words,
			    "has a slip in word %zu; did you mean %s?", i + 1, row->name);
	}
}

static void
settle_features(struct config *config, struct settings *s)
{
	const char *const *words = s->feature_words;

	if (words == NULL)
		return;
	config_check_words(config, &s->feature_words, is_flag,
	    "NAME for a flag that is on and -NAME for one that is off");
	for (size_t i = 0; words[i] != NULL; i++)
		for (size_t j = 0; words[i][0] == '-' && words[j] != NULL; j++)
			if (strcasecmp(flag_name(words[i]), words[j]) == 0)
				config_refuse(config, &s->feature_words,
				    "has a flag both on and off, in words %zu and %zu; remove one",
				    j + 1, i + 1);
	for (const struct feature_row *row = feature_table; row->name != NULL; row++)
		settle_feature(config, s, row);
}

/* libpq's own message would quote the text, password and all. */
static void
check_metadata(struct config *config, const char *const *field)
{
	struct str scheme, rest;
	PQconninfoOption *options;

	if (*field == NULL)
		return;
	if (str_cut(str_from(*field), "://", &scheme, &rest) && !str_contains(scheme, "=") &&
	    !str_is(scheme, "postgresql") && !str_is(scheme, "postgres"))
		config_refuse(config, field,
		    "must begin postgresql://, with no +driver; facetd reads only PostgreSQL metadata");
	else if ((options = PQconninfoParse(*field, NULL)) == NULL)
		config_refuse(config, field,
		    "is not a libpq connection string; write postgresql://USER@HOST:PORT/DATABASE, "
		    "and put any password in metadata_password_file");
	else
		PQconninfoFree(options);
}

/* The C library would take an unknown zone for UTC without a word. */
static void
check_time_zone(struct arena *arena, struct config *config, const char *const *field)
{
	struct stat file;

	if (*field != NULL &&
	    (stat(arena_printf(arena, "/usr/share/zoneinfo/%s", *field), &file) != 0 ||
		!S_ISREG(file.st_mode) || strchr(*field, '.') != NULL))
		config_refuse(config, field,
		    "is not a zone in /usr/share/zoneinfo; write it as in Europe/Berlin, in that case");
}

static void
check_guests(struct arena *arena, struct config *config, const struct settings *s)
{
	const char *error;

	if (s->auth.guest_secret.ptr == NULL)
		return;
	if (!config_mentions(config, &s->superset.guest_role))
		config_refuse(config, &s->auth.guest_secret,
		    "needs guest_role beside it; set that to Superset's GUEST_ROLE_NAME");
	else if (jwt_key_from_secret(arena, s->auth.guest_secret, &error) == NULL)
		config_refuse(config, &s->auth.guest_secret, "will not do: %s", error);
}

static void
settle_url(struct arena *arena, struct config *config, const char **field)
{
	config_check_url(config, field);
	if (*field != NULL)
		*field = arena_cstr(arena, str_trim(str_from(*field), "/"));
}

static void
settle_superset(struct arena *arena, struct config *config, struct settings *s)
{
	struct superset_options *superset = &s->superset;

	check_metadata(config, &superset->metadata);
	if (str_has_nul(superset->metadata_password))
		config_refuse(config, &superset->metadata_password,
		    "names a file with NUL bytes; save the password as UTF-8");
	settle_url(arena, config, &superset->url);
	settle_url(arena, config, &superset->public_url);
	if (superset->public_url == NULL)
		superset->public_url = superset->url;
	if (s->warehouse.through_superset != NULL && !config_mentions(config, &superset->url))
		config_refuse(config, &s->warehouse.through_superset,
		    "needs Superset to send the queries to; set url in [superset]");
	if (superset->fab_roles != NULL && superset->hooks != HOOKS_CUSTOM)
		config_refuse(config, &superset->fab_roles,
		    "names roles that only Superset can judge; set hooks = custom");
	superset->states_filter_row_limit = config_mentions(config, &superset->filter_row_limit);
	superset->states_sql_max_row = config_mentions(config, &superset->sql_max_row);
	check_time_zone(arena, config, &superset->time_zone);
	check_guests(arena, config, s);
	settle_features(config, s);
}

/* A typo would leave the tool on.  Extensions' names are not known yet, so `check' tests those. */
static void
check_disabled(struct config *config, const struct settings *s)
{
	const char *const *const *field = &s->tools.disabled;

	for (size_t i = 0; *field != NULL && (*field)[i] != NULL; i++) {
		const char *word = (*field)[i], *nearest = tool_registry_nearest(str_from(word));

		if (extension_options_name_any(&s->extensions) &&
		    (nearest == NULL || strchr(word, '.') != NULL ||
			spelling_distance(str_from(word), nearest) > SPELLING_TYPOS_MAX))
			continue;
		if (nearest == NULL)
			config_refuse(config, field,
			    "names no tool in word %zu; docs/tool-reference.md lists them", i + 1);
		else if (strcmp(nearest, word) != 0)
			config_refuse(config, field, "has a slip in word %zu; did you mean %s?",
			    i + 1, nearest);
	}
}

void
settings_take_environment(void)
{
	variables_arena = arena_new();
	variables = config_take_variables(variables_arena, VARIABLE_PREFIX, settings_table);
}

/* Only the default file may be absent: a slip in -c must not drop what the real one forbids. */
struct settings *
settings_load(struct arena *arena, const char *path, const char **errors)
{
	struct settings *settings = ARENA_NEW(arena, struct settings);
	struct config_environment environment = { VARIABLE_PREFIX, variables,
		.replaces_file = strcmp(path, DEFAULT_CONFIG) == 0 };
	struct config *config =
	    config_read_with(arena, path, environment, settings_table, settings);

	mcp_http_settle(
	    arena, config, &settings->http, &settings->socket, &settings->auth.dev_user);
	settle_superset(arena, config, settings);
	settle_auth(arena, config, settings);
	check_disabled(config, settings);
	settings->sources = config_sources(config);
	settings->files = config_files(config);
	settings->templates.secret_paths = settings->extensions.secret_paths =
	    withheld_paths(arena, config, settings->http.listen, settings->superset.metadata);
	*errors = config_errors(config);
	return *errors == NULL ? settings : NULL;
}
