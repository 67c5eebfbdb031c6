/*
 * Runs one entry of a .mcp.json.  A task keeps the server running and its extension registered.  A
 * reload makes a new supervisor and retires the old one, whose server is stopped when the last call
 * releases its extensions.
 */
#pragma once

#include "extension/registry.h"
#include "extension/servers_file.h"
#include "loop/fair_queue.h"
#include "mcp/client/client.h"

struct supervisor;

/* What all supervisors share.  Initialize the first four members. */
struct supervisor_group {
	struct reactor *reactor;
	struct http_client *http;
	struct extension_registry *registry;
	struct arena *arena; /* for the paths, until the next reload */
	const char *folder;
	const char *const *secret_paths;
	LIST_HEAD(, supervisor) supervisors; /* the newest first */
	struct task *waiter; /* woken when a server has started or failed; may be NULL */
};

struct supervisor {
	LIST_ENTRY(supervisor) link;
	struct supervisor_group *group;
	struct arena *arena; /* holds the supervisor */
	size_t holders; /* the group, and each extension */
	struct server_entry entry;
	const char *name; /* also its extensions' name */
	struct child_program program;
	struct mcp_client *client;
	struct fair_queue queue;
	struct task *task;
	struct str listed; /* the registered lists as text; empty before the first */
	struct arena *listed_arena;
	bool has_started; /* the server has been listed, or has failed */
	bool is_retired;
};

/* Once the server has started or failed, older supervisors of the same name are retired. */
void supervisor_start(struct supervisor_group *, const struct json_member *);

/* The supervisor no longer changes the registry, and may be freed at once. */
void supervisor_retire(struct supervisor *);

/* Register the server with this error and no items. */
void supervisor_report_error(struct supervisor *, const char *error);

/* Call only after the supervisor's task has ended. */
void supervisor_remove(struct supervisor *);
