/* All that a command works with.  Nothing connects until it is used. */
#pragma once

#include "cli/configured_service.h"
#include "extension/extensions.h"
#include "service/host.h"

/* Child servers that take longer are added later, and clients are notified. */
#define RUNTIME_START_MS 5000

struct runtime {
	struct arena *arena;
	const char *config_path;
	struct reactor *reactor;
	struct http_client *http;

	/* The current service and its parts.  A reload replaces them. */
	struct configured_service *configured;
	struct settings *settings;
	struct service *service;

	/* After runtime_open_server(). */
	struct host host;
	struct extensions *extensions; /* NULL until the settings name some */
};

/* Says on standard error what is wrong, if anything.  Call runtime_fini() either way. */
bool runtime_init(struct runtime *, const char *config_path, enum reactor_kind);
void runtime_fini(struct runtime *);

/* Make the MCP server, and give the extensions this long to start. */
void runtime_open_server(struct runtime *, int64_t timeout_ms);

/* Take this service, which may be the present one, for the open server; reload the extensions. */
void runtime_switch(struct runtime *, struct configured_service *);

/* Run a task to its end, under the deadline of a call. */
void runtime_run_task(struct runtime *, void (*run)(struct task *, void *), void *arg);

/*
 * A snapshot that is closed again, with or without a user, in at most two seconds.
 * It also reads the size, unless that is NULL.
 */
const struct metadata *runtime_try_metadata(
    struct task *, const struct service *, const char *user, enum site_size *);

/*
 * Complain and return false if Superset's schema cannot be trusted, or has no
 * active `user' (which may be NULL).  A database that is down may yet come up,
 * and gets only a warning.
 */
bool runtime_preflight(struct runtime *, const char *user);

/* Print "facetd: ..." on standard error, and return EXIT_FAILURE. */
int complain(const char *format, ...) PRINTF_LIKE(1, 2);
