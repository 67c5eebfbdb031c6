/* One user's call of one tool, with the checks that come before and after every tool. */
#pragma once

#include "auth/auth.h"
#include "filter/scope.h"
#include "mcp/server/server.h"
#include "service/error_reply.h"
#include "service/options.h"
#include "service/tool.h"
#include "superset/access/access.h"
#include "warehouse/warehouse.h"

/* What all calls under one reading of the settings share. */
struct service {
	struct arena *arena; /* holds it and its parts, and is freed with the last holder */
	size_t holders;
	const struct tool_options *options;
	const struct auth *auth;
	struct superset *superset;
	struct own_schema *own_schema;
	struct stored_tokens *stored_tokens; /* NULL without sign_in */
	struct warehouses *warehouses;
	bool has_extensions;
	const char *fixed_user; /* on stdio, who every call is made as */
	int64_t started_ms;
};

/* Keep the service alive for as long as the arena lasts. */
void service_hold(struct service *, struct arena *);
void service_release(struct service *);

/* A call lives in its task's arena. */
struct call {
	const struct service *service;
	struct task *task;
	struct arena *arena;
	struct mcp_call *request; /* unless a command makes the call */
	int64_t started_ms;
	struct identity identity;
	struct metadata *metadata;
	const struct user *user;
	const struct json *profile; /* of the user, once an extension has needed it */
	const struct tool *tool;
	bool is_compact; /* the caller asked for a reply without padding */

	struct scope scope;
	const char *scope_error; /* what is wrong with its header */
	struct json *explanation; /* if set, a list that gains an account of each query */
	struct json *display; /* if the host shows the page, an object for what only that needs */

	/* For call_load_datasets(). */
	bool reads_by_name;
	struct attempt attempt;
};

/* Opens the metadata snapshot, whose status says whether there is such a user. */
struct call *call_new(const struct service *, struct task *, const struct identity *);

/* Take a new snapshot in place of one that has ended, as after a wait for Superset. */
void call_reopen(struct call *);

/* The same for one that may still be open, so as to see what was written since. */
void call_renew_snapshot(struct call *);

/*
 * access_load_datasets(), with only the named columns and metrics.  If the tool then looks for any
 * other, call_run() discards its reply and runs it again, in a new snapshot and with all of them.
 * Until then, every write is refused.
 */
struct datasets *call_load_datasets(
    struct call *, const int64_t *ids, size_t count, const struct part_names *);

/* clang-format off */

/* Only the result cache can be stale.  call_run() skips it if these ask for fresh values. */
#define CALL_CACHE_ARGS \
	{ "use_cache", ARG_BOOLEAN, .flags = ARG_UNLISTED }, \
	{ "force_refresh", ARG_BOOLEAN, .flags = ARG_UNLISTED }, \
	{ "refresh_metadata", ARG_BOOLEAN, .flags = ARG_UNLISTED }, \
	{ "cache_timeout", ARG_INTEGER, .flags = ARG_UNLISTED | ARG_NULLABLE }

/* A tool that takes this has its reply made compact by call_run(). */
#define CALL_COMPACT_ARG { "compact", ARG_BOOLEAN, .flags = ARG_NULLABLE }

/* clang-format on */

/* Whether the user's roles, the token and facetd's own privileges allow the tool. */
bool call_may_use(const struct call *, const struct tool *);

/* For the audit log: the call acts on this dashboard, chart or dataset. */
void call_note(struct call *, const char *kind, int64_t id);

/* The refusal of a user or token that lacks can_<method> on the class; for a token, a 403. */
struct reply call_deny(struct call *, const char *method, const char *class_name);

/* Why the call may not use the tool; a reply that is no error if it may. */
struct reply call_check(struct call *, const struct tool *);

/* The arguments must be valid.  Closes the snapshot. */
struct reply call_run(struct call *, const struct tool *, const struct json *args);
