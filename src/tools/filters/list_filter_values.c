#include "filter/values/page.h"
#include "mcp/signed_state.h"
#include "service/dashboard/request.h"
#include "service/explain.h"

#define DEFAULT_LIMIT 100
#define CURSOR_LIFE_S INT64_C(86400)

/* For all of a result but its values and its filter's ID: mostly the cursor. */
#define FRAME_BYTES 2400

/* clang-format off */

static const struct arg request_fields[] = {
	DASHBOARD_REQUEST_FIELDS,
	{ "filter", ARG_STRING, ARG_REQUIRED, .description = "ID or name." },
	{ "search", ARG_STRING, ARG_NULLABLE | ARG_UP_TO(200) },
	{ "limit", ARG_INTEGER, ARG_NULLABLE | ARG_RANGE(1, 1000) },
	{ "cursor", ARG_STRING, .flags = ARG_NULLABLE },
	CALL_COMPACT_ARG,
	{ NULL },
};

/* clang-format on */

/* Every copy of the daemon has Superset's key.  The prefix keeps this use apart from its own. */
static struct str
cursor_key(const struct call *call)
{
	struct buf key = { .arena = call->arena };

	buf_puts(&key, "facetd cursor ");
	buf_add(&key, call->user->options->secret_key);
	return buf_str(&key);
}

/* What a cursor is valid for.  A guest is known by claims, since the token is often renewed. */
static const struct json *
cursor_purpose(
    const struct call *call, const struct dashboard_request *target, const struct page_request *r)
{
	const struct json *guest = call->user->guest;

	return JSON_ARRAY_OF(call->arena, json_string(call->arena, call->user->id),
	    json_get(guest, "user"), json_get(guest, "resources"), json_get(guest, "rls_rules"),
	    json_int(call->arena, target->at.dashboard->id), r->node->filter->saved,
	    json_string(call->arena, r->search.len > 0 ? r->search : STR_NONE), target->snapshot);
}

static struct json *
result_of(struct call *call, const struct filter_node *node, const struct value_page *page)
{
	struct json *result = json_new_object(call->arena);

	reason_count(page->reason);
	json_put_str(result, "filter_id", node->filter->id);
	json_put_cstr(result, "status", reason_status(page->reason));
	json_put_cstr(result, "reason", reason_name(page->reason));
	json_put(result, "values", page->values);
	json_put(result, "next_cursor", NULL);
	return result;
}

static const struct json *
list_bounds(struct call *call, struct filter_resolver *resolver, const struct page_request *r)
{
	const struct json *bounds[2] = { NULL };
	struct value_page page = { .values = json_new_array(call->arena) };
	struct json *result;

	if (r->search.len > 0 && filter_node_unreadable(r->node) == REASON_NONE)
		page.reason = REASON_UNSUPPORTED_SEARCH;
	else
		page.reason = page_read_bounds(resolver, r->node, bounds);
	result = result_of(call, r->node, &page);
	json_put(result, "min", bounds[0]);
	json_put(result, "max", bounds[1]);
	return result;
}

static const struct json *
list_page(struct call *call, struct filter_resolver *resolver, const struct page_request *r,
    const struct json *purpose)
{
	struct value_page page = page_read(resolver, r);
	struct json *result = result_of(call, r->node, &page);

	if (call->explanation != NULL && page.result.sql != NULL)
		json_push(
		    call->explanation, explain_query(call->arena, &resolver->plan, &page.result));
	if (page.has_next)
		json_put_str(result, "next_cursor",
		    mcp_state_sign(call->arena, cursor_key(call), purpose,
			page_cursor_write(call->arena, page.next), CURSOR_LIFE_S));
	return result;
}

static struct page_request
page_request_of(const struct call *call, const struct filter_node *node, const struct json *request)
{
	size_t room = (size_t)call->service->options->max_bytes,
	       frame = FRAME_BYTES + node->filter->id.len;

	return (struct page_request){ .node = node,
		.search = json_get_str(request, "search"),
		.limit = (size_t)json_int_or(json_get(request, "limit"), DEFAULT_LIMIT),
		.max_bytes = room > 2 * frame ? room - frame : room / 2 };
}

static struct reply
run(struct call *call, const struct json *request)
{
	struct str cursor = json_get_str(request, "cursor");
	const struct json *purpose, *position = NULL, *result;
	struct dashboard_request target;
	struct page_request page;
	struct filter_node *node;
	struct filter_nodes needed;
	struct filter_resolver *resolver;
	struct reply refusal;
	const char *error;

	if (!dashboard_request_find(call, request, true, &target, &refusal))
		return refusal;
	if ((node = filter_graph_find_named(
		 &target.graph, json_get_str(request, "filter"), &error)) == NULL)
		return reply_typed_error(call, "invalid_request", "filter: %s", error);
	page = page_request_of(call, node, request);
	purpose = cursor_purpose(call, &target, &page);
	if (cursor.len > 0 &&
	    (position = mcp_state_verify(call->arena, cursor_key(call), purpose, cursor)) == NULL)
		return reply_typed_error(call, "invalid_cursor",
		    "The cursor has expired, or is for another user, filter, search or state. Start again without it.");
	page.start = page_cursor_read(position);

	needed = filter_graph_ancestors(call->arena, &target.graph, node);
	*ARENA_PUSH(call->arena, needed.items, needed.count) = node;
	if (!dashboard_request_bind(call, &target, needed, &refusal))
		return refusal;
	resolver =
	    filter_resolver_new(call, &target.graph, target.state, FILTER_BULK_BUDGET(CLOCK_NEVER));
	result = node->filter->kind == FILTER_RANGE ? list_bounds(call, resolver, &page) :
						      list_page(call, resolver, &page, purpose);
	return resolver->fatal.code == ERROR_NONE ? reply_ok(result) :
						    reply_error(call, &resolver->fatal);
}

/* A dropdown is a request for chart data; with custom hooks Superset decides. */
static bool
is_usable(const struct call *call)
{
	return call->user->options->hooks == HOOKS_CUSTOM || user_can(call->user, "read", "Chart");
}

const struct tool tool_list_filter_values = {
	.name = "list_filter_values",
	.title = "List a filter's values",
	.description = "Page through all that one dropdown offers this user, 100 at a time."
		       " `search` ignores case and accents. A range filter gives min and max.",
	.args = IN_REQUEST(ARG_REQUIRED, request_fields),
	.method = "read",
	.class_name = "Dashboard",
	.serves_guests = true,
	.oversize_advice = "Ask for fewer values with limit.",
	.is_usable = is_usable,
	.app = APP_CALLED,
	.run = run,
};
