#include "service/call.h"
#include "base/log.h"
#include "base/metrics.h"
#include "base/yield.h"
#include "service/changes.h"
#include "service/compact.h"
#include "service/size_guard.h"
#include "service/url_args.h"

static struct metric_family restarts = { "facetd_call_restarts_total",
	"Calls that started again, for more columns or newer metadata.", METRIC_COUNTER,
	.labels = { "tool" } };

void
service_release(struct service *service)
{
	if (--service->holders == 0)
		arena_free(service->arena);
}

static void
release_held(void *service)
{
	service_release(service);
}

void
service_hold(struct service *service, struct arena *arena)
{
	service->holders++;
	arena_defer(arena, release_held, service);
}

struct call *
call_new(const struct service *service, struct task *task, const struct identity *identity)
{
	struct call *call = ARENA_NEW(task_arena(task), struct call);

	call->service = service;
	call->task = task;
	call->arena = task_arena(task);
	call->started_ms = clock_ms();
	call->identity = *identity;
	call->metadata = metadata_open_shared(service->superset, task, identity);
	call->metadata->attempt = &call->attempt;
	call->user = &call->metadata->user;
	return call;
}

void
call_reopen(struct call *call)
{
	bool skips_result_cache = call->user->skips_result_cache;

	call->metadata = metadata_open(call->service->superset, call->task, &call->identity);
	metadata_skip_result_cache(call->metadata, skips_result_cache);
	call->metadata->attempt = &call->attempt;
	call->user = &call->metadata->user;
}

void
call_renew_snapshot(struct call *call)
{
	metadata_close(call->metadata);
	call_reopen(call);
}

struct datasets *
call_load_datasets(
    struct call *call, const int64_t *ids, size_t count, const struct part_names *names)
{
	return call->reads_by_name ?
	    access_load_named_parts(call->metadata, ids, count, names, &call->attempt.fell_short) :
	    access_load_datasets(call->metadata, ids, count);
}

void
call_note(struct call *call, const char *kind, int64_t id)
{
	if (call->request != NULL)
		mcp_call_note(call->request, kind, json_int(call->arena, id));
}

static bool
is_closed_to_guest(const struct call *call, const struct tool *tool)
{
	return call->identity.guest != NULL && !tool->serves_guests &&
	    !(tool->is_gateway && call->service->options->search);
}

static bool
is_permitted(const struct call *call, const struct tool *tool)
{
	return !is_closed_to_guest(call, tool) &&
	    (tool->class_name == NULL || user_can(call->user, tool->method, tool->class_name)) &&
	    (tool->method == NULL || identity_may(&call->identity, tool->class_name, tool->method));
}

static bool
can_write_for(const struct metadata *m, const struct tool *tool)
{
	return tool->writes <= m->may_write;
}

bool
call_may_use(const struct call *call, const struct tool *tool)
{
	return is_permitted(call, tool) && can_write_for(call->metadata, tool) &&
	    !(tool->needs_data_model && user_is_restricted(call->user)) &&
	    (tool->is_usable == NULL || tool->is_usable(call));
}

/* Without its change_id, a caller could not undo what it has saved. */
static const char *const *
kept_fields(struct arena *arena, const struct tool *tool)
{
	const char **names = NULL;
	size_t count = 0;

	*ARENA_PUSH(arena, names, count) = "change_id";
	*ARENA_PUSH(arena, names, count) = "dry_run";
	for (const char *const *name = tool->identity_fields; name != NULL && *name != NULL; name++)
		*ARENA_PUSH(arena, names, count) = *name;
	*ARENA_PUSH(arena, names, count) = NULL;
	return names;
}

/* The text that is measured is the text that is sent. */
static bool
fits_when_printed(struct call *call, struct reply *reply)
{
	const struct tool_options *options = call->service->options;

	reply->printed = json_text(call->arena, reply->body);
	return !options->size_guard || reply->printed.len <= (size_t)options->max_bytes;
}

static struct reply
guard_size(struct call *call, const struct tool *tool, struct reply reply)
{
	const struct tool_options *options = call->service->options;
	struct size_limits limits = { (size_t)options->max_bytes, (size_t)options->max_list_items };
	const char *const *kept;

	if (!options->size_guard || reply.relayed != NULL)
		return reply;
	if (reply.body == NULL) {
		reply.text = size_guard_clip(call->arena, reply.text, limits.max_bytes);
		return reply;
	}
	if (fits_when_printed(call, &reply))
		return reply;
	kept = kept_fields(call->arena, tool);
	if (tool->oversize_advice == NULL || reply.is_error)
		reply.body = size_guard_shrink(call->arena, reply.body, &limits, kept);

	/* What has been written is never reported as failed, and an error keeps its cause. */
	if (tool->writes != WRITES_NOTHING || reply.is_error)
		reply.body =
		    size_guard_drop_fields(call->arena, reply.body, limits.max_bytes, kept);
	if (fits_when_printed(call, &reply))
		return reply;
	return reply_text_error(call, "%s",
	    size_guard_refusal(
		call->arena, reply.printed.len, limits.max_bytes, WORDS(tool->oversize_advice)));
}

/*
 * The size guard would take a table's rows for lists, and cut them.  So it gets the usual form, if
 * the compact one is too large.
 */
static struct reply
finish_reply(
    struct call *call, const struct tool *tool, const struct json *request, struct reply reply)
{
	const struct json *asked = json_get(request, "select_columns");
	struct reply compact;

	if (call->is_compact && reply.is_error && reply.body != NULL)
		reply.body = compact_error(call->arena, reply.body);
	if (!call->is_compact || reply.is_error || reply.body == NULL)
		return guard_size(call, tool, reply);
	compact = reply_ok(compact_reply(call->arena, reply.body, asked));
	if (fits_when_printed(call, &compact))
		return compact;
	reply = guard_size(call, tool, reply);
	if (reply.is_error)
		return reply;
	compact = reply_ok(compact_reply(call->arena, reply.body, asked));
	return fits_when_printed(call, &compact) ? compact : reply;
}

/* Error texts hold no e-mail address, and at many sites the username is one. */
static struct str
user_label(const struct user *user)
{
	struct str name, domain;

	str_cut(user->username, "@", &name, &domain);
	return name;
}

struct reply
call_deny(struct call *call, const char *method, const char *class_name)
{
	if (call->request != NULL && !identity_may(&call->identity, class_name, method))
		mcp_call_lack_scope(call->request,
		    identity_scopes_for(call->arena, &call->identity, class_name, method));
	return reply_denied(call, "Permission denied: can_%s on %s for user %.*s (tool: %s)",
	    method, class_name != NULL ? class_name : "all", STR_ARG(user_label(call->user)),
	    call->tool->name);
}

struct reply
call_check(struct call *call, const struct tool *tool)
{
	call->tool = tool;
	if (call->metadata->error.code != ERROR_NONE && !tool->needs_no_metadata)
		return reply_metadata_failure(call);
	if (is_closed_to_guest(call, tool))
		return reply_denied(
		    call, "Permission denied: a guest may not call this (tool: %s)", tool->name);
	if (!is_permitted(call, tool))
		return call_deny(call, tool->method, tool->class_name);
	if (!can_write_for(call->metadata, tool))
		return reply_denied(call, "Permission denied for %s: this server may not %s.",
		    tool->name,
		    call->metadata->may_write < WRITES_OBJECTS ?
			"write to Superset" :
			"make this kind of change; `facetd check` names the grants that it lacks");
	if (call->scope_error != NULL)
		return reply_out_of_scope(call,
		    arena_printf(call->arena, SCOPE_HEADER " is malformed: %s", call->scope_error));
	if (tool->needs_data_model && user_is_restricted(call->user))
		return reply_typed_error(call, "DataModelMetadataRestricted", REPLY_RESTRICTED);
	return reply_ok(NULL);
}

static struct reply
attempt_tool(struct call *call, const struct tool *tool, const struct json *request)
{
	bool reports = changes_are_reported(tool);
	struct reply reply;

	call->attempt.tool = tool->name;
	call->attempt.record = NULL;
	call->attempt.is_dry_run = reports && json_is_true(json_get(request, "dry_run"));
	if ((reply = url_args_resolve(call, &request)).is_error)
		return reply;
	reply = tool->run(call, request);
	if (reports && !reply.is_error && reply.body != NULL)
		reply.body = changes_add_to_reply(call, reply.body);
	return reply;
}

static struct reply
run_tool(struct call *call, const struct tool *tool, const struct json *request)
{
	size_t explained = json_count(call->explanation);
	struct reply reply;

	call->reads_by_name = true;
	call->attempt.has_written = false;
	reply = attempt_tool(call, tool, request);
	call->reads_by_name = false;
	if (!call->attempt.fell_short && !call->metadata->is_outdated)
		return reply;
	call->attempt.fell_short = false;
	if (call->attempt.has_written) {
		log_error(
		    "bug: after it wrote, %s looked for a column that was not read", tool->name);
		return reply;
	}
	metric_count(&restarts, tool->name, NULL);
	if (call->explanation != NULL)
		json_truncate(call->explanation, explained);
	call_reopen(call);
	reply = call_check(call, tool);
	return reply.is_error ? reply : attempt_tool(call, tool, request);
}

struct reply
call_run(struct call *call, const struct tool *tool, const struct json *args)
{
	const struct json *request = tool->is_unwrapped ? args : json_get(args, "request");
	struct reply reply = call_check(call, tool);

	/* A gateway walks the registry, and extensions may change that. */
	bool allowed = yield_allow_implicit(!tool->is_gateway);

	metadata_skip_result_cache(call->metadata,
	    json_is_false(json_get(request, "use_cache")) ||
		json_is_true(json_get(request, "force_refresh")) ||
		json_given(request, "cache_timeout") != NULL);
	call->is_compact = json_is_true(json_get(request, "compact"));
	if (!reply.is_error)
		reply = finish_reply(call, tool, request, run_tool(call, tool, request));
	else if (call->is_compact && reply.body != NULL)
		reply.body = compact_error(call->arena, reply.body);
	if (reply.body != NULL && reply.printed.ptr == NULL)
		reply.printed = json_text(call->arena, reply.body);
	yield_allow_implicit(allowed);
	metadata_close(call->metadata);
	return reply;
}
