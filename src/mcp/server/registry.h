/*
 * What a server offers: four lists, each in the order of arrival.  They may
 * change while a request waits, so a request holds the entries that it uses.
 */
#pragma once

#include "mcp/server/prompts.h"
#include "mcp/server/resources.h"

enum mcp_list {
	MCP_TOOLS,
	MCP_PROMPTS,
	MCP_RESOURCES,
	MCP_TEMPLATES,
	MCP_LISTS,
};

struct mcp_entry {
	TAILQ_ENTRY(mcp_entry) link;
	struct arena *arena; /* holds the entry itself */
	size_t holders;
	enum mcp_list list;
	struct str key; /* the name, URI or URI template */
	struct str alias;
	struct json *listing; /* as the latest revision shows it */
	enum mcp_offer (*offers)(struct mcp_call *, const void *data);
	void (*release)(const void *data); /* if set, called when the entry is freed */
	const void *data;
	union {
		struct mcp_tool tool;
		struct mcp_prompt prompt;
		struct mcp_resource resource;
	};
};

TAILQ_HEAD(mcp_entries, mcp_entry);

struct mcp_server {
	struct reactor *reactor;
	struct arena *arena;
	struct mcp_host host;
	struct json *identity; /* its name and version */
	struct mcp_entries lists[MCP_LISTS];

	LIST_HEAD(, mcp_subscriber) subscribers;
	unsigned changed; /* a bit for each list whose change is yet to be announced */
	struct event *announce;
};

/* An entry to fill in and add.  All but `name' may be NULL. */
struct mcp_entry *mcp_entry_new(
    enum mcp_list, const char *name, const char *title, const char *description);
void mcp_entry_release(struct mcp_entry *);

/* Keep the entry alive as long as the arena. */
const struct mcp_entry *mcp_entry_hold(struct mcp_entry *, struct arena *);

/* Whether the host lets the caller see it.  May wait. */
enum mcp_offer mcp_entry_offer(const struct mcp_entry *, struct mcp_call *);

/*
 * Takes the entry.  `extras' is NULL, or the text of an object whose members join its listing.
 * False if that is malformed, the key or alias is taken, or the caller found the entry invalid.
 */
bool mcp_registry_add(struct mcp_server *, struct mcp_entry *, const char *extras, bool is_valid);
bool mcp_registry_remove(struct mcp_server *, enum mcp_list, struct str key);
struct mcp_entry *mcp_registry_find(const struct mcp_server *, enum mcp_list, struct str key);
