#include "cli/configured_service.h"
#include "base/log.h"
#include "superset/access/fab_roles.h"
#include "superset/model/stored_token.h"

/* Returns NULL, or what is wrong. */
static const char *
fill(struct configured_service *configured, struct reactor *reactor, struct http_client *http,
    const char *path)
{
	struct service *service = &configured->service;
	struct settings *settings;
	const char *error;

	if ((settings = configured->settings = settings_load(service->arena, path, &error)) == NULL)
		return error;
	configured->templates = templates_new(service->arena, reactor, &settings->templates);
	service->options = &settings->tools;
	service->warehouses = warehouses_new(service->arena, reactor, http, &settings->warehouse,
	    settings->superset.secret_key, configured->templates);
	service->has_extensions = extension_options_name_any(&settings->extensions);
	if ((service->auth = auth_new(service->arena, &settings->auth,
		 &(struct provider_client){ http_fetch, http }, &error)) == NULL)
		return arena_printf(service->arena, "%s: [auth]: %s", path, error);
	if ((service->superset = superset_new(service->arena, reactor, http, &settings->superset,
		 fab_roles_permissions)) == NULL)
		return arena_printf(service->arena,
		    "%s: [superset] metadata is not a PostgreSQL connection; write it as"
		    " postgresql://USER@HOST:PORT/DATABASE, without SQLAlchemy's +psycopg2",
		    path);
	service->own_schema =
	    own_schema_new(service->arena, service->superset, settings->superset.connections);
	if (settings->auth.sign_in != SIGN_IN_NONE)
		service->stored_tokens =
		    stored_tokens_new(service->arena, service->own_schema, settings->auth.resource);
	configured->poller = poller_new(reactor, http, service, &settings->superset);
	return NULL;
}

struct configured_service *
configured_service_new(struct reactor *reactor, struct http_client *http, const char *path,
    struct arena *arena, const char **errors)
{
	struct arena *own = arena_new();
	struct configured_service *configured = ARENA_NEW(own, struct configured_service);

	configured->service =
	    (struct service){ .arena = own, .holders = 1, .started_ms = clock_ms() };
	if ((*errors = fill(configured, reactor, http, path)) == NULL)
		return configured;
	*errors = arena_cstr(arena, str_trim(str_from(*errors), "\n"));
	arena_free(own);
	return NULL;
}

void
configured_service_adopt(const struct configured_service *configured)
{
	poller_set_process_clock(configured->poller);
	log_set_level((enum log_level)configured->settings->log_level);
	log_set_format((enum log_format)configured->settings->log_format);
}
