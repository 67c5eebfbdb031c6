/* All that a command works with, made from the settings.  Nothing connects until it is used. */
#pragma once

#include "cli/settings.h"
#include "extension/extensions.h"
#include "tools/call.h"

/* Children that take longer join in later, and clients are told. */
#define RUNTIME_START_MS 5000

struct runtime {
	struct arena *arena;
	struct settings *settings;
	struct reactor *reactor;
	struct http_client *http;
	struct templates *templates;
	struct service service;

	/* After runtime_open_server(). */
	struct mcp_server *server;
	struct extensions *extensions; /* NULL if the settings name none */
	struct event *hangup;
};

/* Says on standard error what is wrong, if anything.  Call runtime_fini() either way. */
bool runtime_init(struct runtime *, const char *config_path, enum reactor_kind);
void runtime_fini(struct runtime *);

/* Make the MCP server, and give the extensions this long to start. */
void runtime_open_server(struct runtime *, int64_t patience_ms);

/* From now on SIGHUP reloads. */
void runtime_reload_on_signal(struct runtime *);

/* Run a task to its end, under the deadline of a call. */
void runtime_run_task(struct runtime *, void (*run)(struct task *, void *), void *arg);

/*
 * Complain and return false if Superset's schema cannot be trusted, or has no
 * active `user' (which may be NULL).  A database that is down may yet come up,
 * and gets only a warning.
 */
bool runtime_preflight(struct runtime *, const char *user);

/* Print "facetd: ..." on standard error, and return EXIT_FAILURE. */
int complain(const char *format, ...) PRINTF_LIKE(1, 2);
