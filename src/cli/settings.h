/* facetd.conf, as the options of each module. */
#pragma once

#include "auth/auth.h"
#include "base/config.h"
#include "engine/options.h"
#include "extension/options.h"
#include "mcp/transport/http_settings.h"
#include "service/options.h"
#include "superset/store/options.h"
#include "template/options.h"

#define DEFAULT_CONFIG SYSCONFDIR "/facetd/facetd.conf"

struct settings {
	int log_level; /* enum log_level */
	int log_format; /* enum log_format */
	const char *metrics_listen;

	/* Unless it is set, public_url is NULL when `listen' names no fixed port. */
	struct mcp_http_options http;
	struct mcp_socket_settings socket;
	struct auth_options auth;
	struct superset_options superset;
	struct warehouse_options warehouse;
	struct template_options templates;
	struct tool_options tools;
	struct extension_options extensions;

	const char *sources; /* as config_sources() gives them */
	const char *const *files; /* as config_files() gives them */
	const char *const *feature_words; /* what superset.features is made from */
};

extern const struct config_row settings_table[];

/* Call once, at the start.  Moves the settings out of the environment, for every later load. */
void settings_take_environment(void);

/* They belong to the arena.  On failure: NULL, and `*errors' as config_errors() gives them. */
struct settings *settings_load(struct arena *, const char *path, const char **errors);
