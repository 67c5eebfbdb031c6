/* What all the calls of one process share. */
#pragma once

#include "workspaces/dispatcher.h"
#include "workspaces/settings.h"
#include "workspaces/store.h"

#define CALL_TIMEOUT_MS 30000

struct ws_service {
	struct arena *arena;
	struct reactor *reactor;
	const struct server_settings *settings;
	struct pg_pool *pool;
	struct arena *pool_arena; /* cleared before the reactor is freed */
	struct http_client *http;
	const struct auth *auth;
	struct dispatcher dispatcher;
	struct str fixed_token; /* on stdio, the credential of every call */
	size_t relays; /* calls that wait for a device */
	bool is_stopping; /* no new command is relayed */
	bool has_closed_streams; /* to its devices */
};

/* Read the settings, connect and migrate.  On failure prints the error and returns NULL. */
struct ws_service *service_open(struct arena *, const char *config_path, enum reactor_kind);

/* Cancels every task first. */
void service_close(struct ws_service *);
