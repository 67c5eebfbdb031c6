/* The four lists.  A cursor names the last item shown, so any copy of the server can go on. */
#include "base/base64.h"
#include "mcp/limits.h"
#include "mcp/server/apps.h"
#include "mcp/server/methods.h"

static const char *const list_methods[] = { [MCP_TOOLS] = "tools/list",
	[MCP_PROMPTS] = "prompts/list",
	[MCP_RESOURCES] = "resources/list",
	[MCP_TEMPLATES] = "resources/templates/list",
	NULL };

static const char *const result_keys[] = { [MCP_TOOLS] = "tools",
	[MCP_PROMPTS] = "prompts",
	[MCP_RESOURCES] = "resources",
	[MCP_TEMPLATES] = "resourceTemplates" };

/*
 * The entries from this one on, then NULL.  They are held because the host may wait while it
 * decides on one, and the list may change meanwhile.
 */
static const struct mcp_entry **
hold_from(struct arena *arena, struct mcp_entry *entry)
{
	const struct mcp_entry **held = NULL;
	size_t count = 0;

	for (; entry != NULL; entry = TAILQ_NEXT(entry, link))
		*ARENA_PUSH(arena, held, count) = mcp_entry_hold(entry, arena);
	*ARENA_PUSH(arena, held, count) = NULL;
	return held;
}

/* NULL if the request's cursor is invalid. */
static const struct mcp_entry **
hold_after_cursor(struct mcp_request *req, enum mcp_list list)
{
	const struct json *cursor = mcp_request_param(req, "cursor");
	struct arena *arena = req->call.arena;
	const struct mcp_entry *last;
	struct str key;

	/* Some clients send an empty cursor for the first page. */
	if (cursor == NULL || json_is_text(cursor, ""))
		return hold_from(arena, TAILQ_FIRST(&req->server->lists[list]));
	if (!json_is(cursor, JSON_STRING) ||
	    !base64_decode(arena, json_str(cursor), BASE64_URL, &key) ||
	    (last = mcp_registry_find(req->server, list, key)) == NULL)
		return NULL;
	return hold_from(arena, TAILQ_NEXT(last, link));
}

const struct json *
mcp_tools_offered(struct mcp_call *call)
{
	const struct mcp_entry **held =
	    hold_from(call->arena, TAILQ_FIRST(&call->request->server->lists[MCP_TOOLS]));
	struct json *listings = json_new_array(call->arena);

	for (; *held != NULL; held++) {
		enum mcp_offer offer = mcp_entry_offer(*held, call);

		if (offer == MCP_UNDECIDED)
			return NULL;
		if (offer == MCP_OFFERED)
			json_push(listings, (*held)->listing);
	}
	return listings;
}

static bool
is_left_out(const struct mcp_entry *entry, const struct mcp_call *call)
{
	if (entry->list == MCP_TOOLS)
		return entry->tool.is_unlisted && !call->lacks_tool_search;
	return entry->list == MCP_RESOURCES && entry->resource.is_app && !mcp_call_shows_apps(call);
}

static const struct json *
listing_for(const struct mcp_request *req, const struct mcp_entry *entry)
{
	struct json *listing = mcp_revision_fit(req->call.arena, req->revision, entry->listing);

	if (entry->list == MCP_TOOLS && entry->tool.app_uri != NULL &&
	    mcp_call_shows_apps(&req->call))
		mcp_apps_attach(listing, entry->tool.app_uri);
	return listing;
}

struct json *
mcp_method_list(struct mcp_request *req)
{
	enum mcp_list list = (enum mcp_list)str_index(req->message.method, list_methods);
	struct arena *arena = req->call.arena;
	struct json *result = json_new_object(arena);
	struct json *page = json_put_array(result, result_keys[list]);
	const struct mcp_entry **held = hold_after_cursor(req, list);
	struct str last = STR_NONE;

	if (held == NULL)
		return mcp_request_bad_params(req, "Invalid cursor; list again from the start");
	for (; *held != NULL; held++) {
		const struct mcp_entry *entry = *held;
		enum mcp_offer offer = is_left_out(entry, &req->call) ?
		    MCP_WITHHELD :
		    mcp_entry_offer(entry, &req->call);

		if (offer == MCP_UNDECIDED)
			return mcp_request_undecided(req);
		if (offer == MCP_WITHHELD)
			continue;
		if (json_count(page) == MCP_PAGE_SIZE) {
			json_put_str(result, "nextCursor", base64_encode(arena, last, BASE64_URL));
			break;
		}
		json_push(page, listing_for(req, entry));
		last = entry->key;
	}
	return result;
}
