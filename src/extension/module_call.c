/* Runs a module's handler, serves what it asks of its call, and shapes what it returns. */
#include <poll.h>

#include "base/log.h"
#include "extension/module_call.h"
#include "mcp/content.h"
#include "mcp/server/notify.h"

#define WARNINGS_MAX 100
#define DEFAULT_MAX_ROWS 1000 /* of a query without a row_limit */

/* Other handlers run during a wait, so each wait sets this again. */
static struct facetd_call *current;

struct facetd_call *
module_call_current(void)
{
	return current;
}

static bool
resume(struct facetd_call *call, bool result)
{
	current = call;
	return result;
}

const struct facetd_value *
module_call_fail_misuse(struct facetd_call *call, const char *error)
{
	const struct extension_item *item = call->ext_call->item;
	const struct module_entry *entry = item->data;

	if (call->failure == NULL) {
		log_error("%s: %s %s", item->extension->name, entry->name, error);
		call->failure = arena_printf(call->arena, "The module %s.", error);
	}
	return NULL;
}

const struct facetd_value *
facetd_caller(struct facetd_call *call)
{
	return module_value_import(call->ext_call->caller);
}

void *
facetd_alloc(struct facetd_call *call, size_t count, size_t size)
{
	return arena_array(call->arena, count, size);
}

const struct facetd_value *
facetd_fail(struct facetd_call *call, const char *format, ...)
{
	const char *text = FORMAT_ARGS(call->arena, format);

	if (call->failure == NULL && facetd_string(call, text) != NULL)
		call->failure = text;
	return NULL;
}

const char *
facetd_recover(struct facetd_call *call)
{
	const char *failure = call->failure;

	call->failure = NULL;
	return failure;
}

void
facetd_warn(struct facetd_call *call, const char *format, ...)
{
	const struct facetd_value *warning;

	if (json_count(call->warnings) == WARNINGS_MAX)
		return;
	warning = facetd_string(call, FORMAT_ARGS(call->arena, format));
	if (warning != NULL)
		json_push(call->warnings, module_value_export(call, warning));
}

void
facetd_progress(struct facetd_call *call, double done, double total, const char *message)
{
	if (message == NULL || facetd_string(call, message) != NULL)
		mcp_progress(call->ext_call->request, done, total, message);
}

/* Without a row_limit, too many rows are an error: the module might think a cut list complete. */
static const struct facetd_value *
fetch_rows(struct facetd_call *call, struct json *request)
{
	bool has_limit = !json_is_nothing(json_get(request, "row_limit"));
	struct extension_call *ext_call = call->ext_call;
	const struct json *rows;

	if (!has_limit)
		json_put_int(request, "row_limit", DEFAULT_MAX_ROWS + 1);
	if (resume(call, (rows = ext_call->query(ext_call, request)) == NULL)) {
		call->failure =
		    ext_call->error != NULL ? ext_call->error : "The query did not finish.";
		return NULL;
	}
	if (!has_limit && json_count(rows) > DEFAULT_MAX_ROWS)
		return facetd_fail(
		    call, "The query has more than %d rows, and no row_limit.", DEFAULT_MAX_ROWS);
	return module_value_import(rows);
}

const struct facetd_value *
facetd_query(struct facetd_call *call, const struct facetd_value *request)
{
	const struct json *json = module_value_export(call, request);

	/* A request that was built with a mistake may lack one of its filters. */
	if (call->failure != NULL)
		return NULL;
	if (!json_is(json, JSON_OBJECT))
		return module_call_fail_misuse(call, "gave facetd_query() no object");
	if (call->ext_call->query == NULL)
		return facetd_fail(call,
		    "A query needs a user who has signed in to facetd and may read datasets.");
	return fetch_rows(call, json_copy(call->arena, json));
}

bool
facetd_is_cancelled(struct facetd_call *call)
{
	return task_is_interrupted(call->task);
}

bool
facetd_sleep(struct facetd_call *call, int milliseconds)
{
	return resume(call, task_sleep(call->task, milliseconds));
}

bool
facetd_wait(struct facetd_call *call, int fd, unsigned events, int milliseconds)
{
	bool reads = events & FACETD_READABLE, writes = events & FACETD_WRITABLE;
	struct pollfd now = { fd, (short)((reads ? POLLIN : 0) | (writes ? POLLOUT : 0)), 0 };

	if (fd < 0 || now.events == 0) {
		module_call_fail_misuse(call, "gave facetd_wait() no descriptor, or no event");
		return false;
	}

	/* The reactor cannot watch a plain file, which is always ready.  Yield all the same. */
	if (poll(&now, 1, 0) > 0)
		return facetd_sleep(call, 0);
	return resume(call,
	    task_wait_fd(call->task, fd, (short)((reads ? EV_READ : 0) | (writes ? EV_WRITE : 0)),
		milliseconds < 0 ? CLOCK_NEVER : clock_ms() + milliseconds) == TASK_READY);
}

/* NULL unless the answer is an object that can take a `warnings' list. */
static const struct json *
with_warnings(struct arena *arena, const struct json *answer, const struct json *warnings)
{
	const struct json *own = json_get(answer, "warnings");
	struct json *merged, *all;

	if (!json_is(answer, JSON_OBJECT) || !json_is_nothing_or(own, JSON_ARRAY))
		return NULL;
	merged = json_copy(arena, answer);
	all = json_put_array(merged, "warnings");
	json_append(all, own);
	json_append(all, warnings);
	return merged;
}

static const struct json *
tool_result(struct facetd_call *call, const struct json *answer)
{
	struct arena *arena = call->arena;
	struct json *result = json_new_object(arena), *content = json_put_array(result, "content");
	const struct json *merged =
	    json_count(call->warnings) > 0 ? with_warnings(arena, answer, call->warnings) : answer;

	json_push(content,
	    mcp_block_text(arena, json_plain_text(arena, merged != NULL ? merged : answer)));
	JSON_FOREACH (warning, merged == NULL ? call->warnings : NULL) {
		struct str text = str_printf(arena, "Warning: %s", json_str(warning->value).ptr);

		json_push(content, mcp_block_text(arena, text));
	}
	return result;
}

static const struct json *
resource_result(struct facetd_call *call, const struct json *answer)
{
	const struct module_entry *entry = call->ext_call->item->data;
	const char *default_type = json_is(answer, JSON_STRING) ? "text/plain" : "application/json";
	struct json *result = json_new_object(call->arena);
	struct json *contents = json_put_array(result, "contents");

	if (answer != NULL)
		json_push(contents,
		    mcp_contents_text(call->arena, call->ext_call->uri,
			entry->mime_type != NULL ? entry->mime_type : default_type,
			json_plain_text(call->arena, answer)));
	return result;
}

/* A module would see such a string only up to its NUL. */
static bool
holds_nul(const struct json *json)
{
	JSON_FOREACH (member, json)
		if (holds_nul(member->value))
			return true;
	return str_has_nul(json_str(json));
}

static const struct json *
run_handler(struct facetd_call *call)
{
	const struct extension_call *ext_call = call->ext_call;
	const struct module_entry *entry = ext_call->item->data;
	const struct facetd_value *args, *answer;

	if (holds_nul(ext_call->arguments)) {
		call->failure = "An argument holds a NUL character.";
		return NULL;
	}
	args = module_value_import(ext_call->arguments);
	current = call;
	answer = entry->run(call, args != NULL ? args : facetd_object(call));
	if (answer == NULL && ext_call->item->kind != EXTENSION_RESOURCE &&
	    !facetd_is_cancelled(call))
		module_call_fail_misuse(call, "returned nothing");
	return module_value_export(call, answer);
}

const struct json *
module_call_serve(struct extension_call *ext_call)
{
	struct arena *arena = ext_call->request->arena;
	struct facetd_call call = { .ext_call = ext_call,
		.arena = arena,
		.task = ext_call->request->task,
		.warnings = json_new_array(arena) };
	const struct json *answer = run_handler(&call);

	if (task_is_interrupted(call.task))
		return NULL;
	if ((ext_call->error = call.failure) != NULL)
		return NULL;
	if (ext_call->item->kind == EXTENSION_PROMPT)
		return extension_prompt_result(arena, json_plain_text(arena, answer));
	return ext_call->item->kind == EXTENSION_TOOL ? tool_result(&call, answer) :
							resource_result(&call, answer);
}
