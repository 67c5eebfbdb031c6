/* The four lists.  A cursor names the last item shown, so any copy of the server can go on. */
#include "base/base64.h"
#include "mcp/limits.h"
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

struct held_entries {
	struct held_entry {
		const struct mcp_entry *entry;
	} * items;
	size_t count;
};

/* The host may wait while it decides on an entry, and the list may change meanwhile. */
static struct held_entries
hold_from(struct arena *arena, struct mcp_entry *entry)
{
	struct held_entries held = { 0 };

	for (; entry != NULL; entry = TAILQ_NEXT(entry, link))
		ARENA_PUSH(arena, held.items, held.count)->entry = mcp_entry_hold(entry, arena);
	return held;
}

static bool
hold_after_cursor(struct mcp_request *req, enum mcp_list list, struct held_entries *held)
{
	const struct json *cursor = mcp_request_param(req, "cursor");
	struct mcp_entry *entry = TAILQ_FIRST(&req->server->lists[list]);
	struct arena *arena = req->call.arena;
	struct str key;

	/* Some clients send an empty cursor for the first page. */
	if (cursor != NULL && !json_is_text(cursor, "")) {
		if (!json_is(cursor, JSON_STRING) ||
		    !base64_decode(arena, json_str(cursor), BASE64_URL, &key) ||
		    (entry = mcp_registry_find(req->server, list, key)) == NULL)
			return false;
		entry = TAILQ_NEXT(entry, link);
	}
	*held = hold_from(arena, entry);
	return true;
}

const struct json *
mcp_tools_offered(struct mcp_call *call)
{
	struct held_entries all =
	    hold_from(call->arena, TAILQ_FIRST(&call->request->server->lists[MCP_TOOLS]));
	struct json *listings = json_new_array(call->arena);

	for (size_t i = 0; i < all.count; i++) {
		enum mcp_offer offer = mcp_entry_offer(all.items[i].entry, call);

		if (offer == MCP_UNDECIDED)
			return NULL;
		if (offer == MCP_OFFERED)
			json_push(listings, all.items[i].entry->listing);
	}
	return listings;
}

struct json *
mcp_method_list(struct mcp_request *req)
{
	enum mcp_list list = (enum mcp_list)str_index(req->message.method, list_methods);
	struct arena *arena = req->call.arena;
	struct json *result = json_new_object(arena);
	struct json *page = json_put_array(result, result_keys[list]);
	struct held_entries held = { 0 };
	struct str last = STR_NONE;

	if (!hold_after_cursor(req, list, &held))
		return mcp_request_bad_params(req, "Invalid cursor; list again from the start");
	for (size_t i = 0; i < held.count; i++) {
		const struct mcp_entry *entry = held.items[i].entry;
		enum mcp_offer offer = list == MCP_TOOLS && entry->tool.is_unlisted ?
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
		json_push(page, mcp_revision_fit(arena, req->revision, entry->listing));
		last = entry->key;
	}
	return result;
}
