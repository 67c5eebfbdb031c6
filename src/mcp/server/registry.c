#include "mcp/server/registry.h"

struct mcp_entry *
mcp_entry_new(enum mcp_list list, const char *name, const char *title, const char *description)
{
	struct mcp_entry *entry = ARENA_NEW_OWNER(struct mcp_entry);

	entry->holders = 1;
	entry->list = list;
	entry->key = str_from(name);
	entry->listing = json_new_object(entry->arena);
	json_put_cstr(entry->listing, "name", name);
	json_put_given_cstr(entry->listing, "title", title);
	json_put_given_cstr(entry->listing, "description", description);
	return entry;
}

void
mcp_entry_release(struct mcp_entry *entry)
{
	if (--entry->holders > 0)
		return;
	if (entry->release != NULL)
		entry->release(entry->data);
	arena_free(entry->arena);
}

static bool
add_extras(struct mcp_entry *entry, const char *text)
{
	const struct json *extras;

	if (text == NULL)
		return true;
	extras = json_read(entry->arena, str_from(text), NULL);
	if (!json_is(extras, JSON_OBJECT))
		return false;
	JSON_FOREACH (member, extras)
		if (json_find(entry->listing, member->key) == NULL)
			json_add(entry->listing, member->key, member->value);
	return true;
}

static void
release_held(void *entry)
{
	mcp_entry_release(entry);
}

const struct mcp_entry *
mcp_entry_hold(struct mcp_entry *entry, struct arena *arena)
{
	entry->holders++;
	arena_defer(arena, release_held, entry);
	return entry;
}

enum mcp_offer
mcp_entry_offer(const struct mcp_entry *entry, struct mcp_call *call)
{
	return entry->offers != NULL ? entry->offers(call, entry->data) : MCP_OFFERED;
}

/* Changes made in one turn of the event loop are announced once. */
static void
note_change(struct mcp_server *server, enum mcp_list list)
{
	if (LIST_EMPTY(&server->subscribers))
		return;
	server->changed |= 1U << (list == MCP_TEMPLATES ? MCP_RESOURCES : list);
	event_active(server->announce, EV_TIMEOUT, 0);
}

bool
mcp_registry_add(
    struct mcp_server *server, struct mcp_entry *entry, const char *extras, bool is_valid)
{
	if (!is_valid || !add_extras(entry, extras) ||
	    mcp_registry_find(server, entry->list, entry->key) != NULL ||
	    mcp_registry_find(server, entry->list, entry->alias) != NULL) {
		mcp_entry_release(entry);
		return false;
	}
	TAILQ_INSERT_TAIL(&server->lists[entry->list], entry, link);
	note_change(server, entry->list);
	return true;
}

bool
mcp_registry_remove(struct mcp_server *server, enum mcp_list list, struct str key)
{
	struct mcp_entry *entry = mcp_registry_find(server, list, key);

	if (entry == NULL)
		return false;
	TAILQ_REMOVE(&server->lists[list], entry, link);
	mcp_entry_release(entry);
	note_change(server, list);
	return true;
}

struct mcp_entry *
mcp_registry_find(const struct mcp_server *server, enum mcp_list list, struct str key)
{
	struct mcp_entry *entry;

	TAILQ_FOREACH (entry, &server->lists[list], link)
		if (str_eq(entry->key, key) || (key.len > 0 && str_eq(entry->alias, key)))
			return entry;
	return NULL;
}
