/* The service that one reading of the settings makes.  A reload makes another beside it. */
#pragma once

#include "cli/poller.h"
#include "cli/settings.h"
#include "service/call.h"
#include "superset/search/index.h"

/* Lives in its service's arena, and is freed with the service's last reference. */
struct configured_service {
	struct settings *settings;
	struct templates *templates;
	struct poller *poller;
	enum site_size site_size; /* when its metadata was first tried */
	struct service service;
};

/*
 * Nothing connects until it is used.  The caller holds the service.  On failure: NULL,
 * and `*errors' in the arena, one to a line.
 */
struct configured_service *configured_service_new(
    struct reactor *, struct http_client *, const char *path, struct arena *, const char **errors);

/* Apply what binds the whole process: the log's settings, and the time zone. */
void configured_service_adopt(const struct configured_service *);
