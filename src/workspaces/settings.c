#include "workspaces/settings.h"
#include "auth/settings.h"
#include "base/log.h"
#include "workspaces/store.h"

#define SETTING(...) CONFIG_ROW(struct server_settings, __VA_ARGS__)

const struct config_row server_settings_table[] = {
	MCP_HTTP_ROWS(struct server_settings, "127.0.0.1:5009"),
	{ SETTING("server", "log_level", CHOICE, log_level), .fallback = "info",
	    .choices = log_level_names },
	{ SETTING("server", "log_format", CHOICE, log_format), .fallback = "text",
	    .choices = log_format_names },

	{ SETTING("database", "url", TEXT, database_url),
	    .required = "the URI of a PostgreSQL database, postgresql://USER@HOST/DATABASE" },
	{ SETTING("database", "password_file", SECRET_FILE, database_password) },
	{ SETTING("database", "connections", INTEGER, connections), .fallback = "8", .min = 1,
	    .max = 1000 },

	AUTH_KEY_ROWS(struct server_settings),
	{ SETTING("auth", "needs_workspaces_scope", BOOLEAN, auth.needs_own_scope),
	    .fallback = "yes" },

	{ SETTING("devices", "command_timeout", INTEGER, command_timeout), .fallback = "30",
	    .min = 1, .max = 3600 },
	{ 0 },
};

static void
settle_login(struct arena *arena, struct config *config, struct server_settings *s)
{
	struct str own_options;

	if (s->database_url == NULL)
		return;
	if ((s->login = pg_login_parse(arena, s->database_url)) == NULL) {
		config_refuse(config, &s->database_url,
		    "is not a libpq connection string; write postgresql://USER@HOST:PORT/DATABASE, "
		    "and put any password in password_file");
		return;
	}
	if (s->database_password.len > 0 &&
	    !pg_login_set(s->login, STR("password"), s->database_password))
		config_refuse(config, &s->database_password,
		    "names a file with NUL bytes; save the password as UTF-8");
	own_options = str_from(pg_login_get(s->login, "options"));
	pg_login_set(s->login, STR("options"),
	    str_printf(
		arena, "%.*s -c search_path=" STORE_SCHEMA " -c jit=off", STR_ARG(own_options)));
	pg_login_set(s->login, STR("fallback_application_name"), STR("facet-workspaces"));
}

struct server_settings *
server_settings_load(struct arena *arena, const char *path, const char **errors)
{
	struct server_settings *s = ARENA_NEW(arena, struct server_settings);
	struct config *config = config_read(arena, path, server_settings_table, s);

	mcp_http_settle(arena, config, &s->http, &s->socket, NULL);
	auth_settle_keys(arena, config, &s->auth, s->socket.endpoint_url);
	s->auth.realm = SCOPE_REALM;
	s->http.issuer = s->auth.jwt_issuer;
	s->http.scopes = auth_client_scopes(arena, &s->auth, true);
	settle_login(arena, config, s);
	*errors = config_errors(config);
	return *errors == NULL ? s : NULL;
}
