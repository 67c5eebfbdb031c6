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

/* An entry to fill in, and then to add or release.  All but `name' may be NULL. */
struct mcp_entry *mcp_entry_new(
    enum mcp_list, const char *name, const char *title, const char *description);
void mcp_entry_release(struct mcp_entry *);

/* Put the members of the object in `text' into the listing.  False if it is no object. */
bool mcp_entry_add_extras(struct mcp_entry *, const char *text);

/* Have `release', unless it is NULL, called when the entry is freed. */
void mcp_entry_own(struct mcp_entry *, void (*release)(const void *), const void *data);

/* Keep the entry alive as long as the arena. */
const struct mcp_entry *mcp_entry_hold(struct mcp_entry *, struct arena *);

/* Whether the host lets the caller see it.  May wait. */
enum mcp_offer mcp_entry_offer(const struct mcp_entry *, struct mcp_call *);

/* Takes the entry, and releases it if its key or alias is taken.  It is found by key or alias. */
bool mcp_registry_add(struct mcp_server *, struct mcp_entry *);
bool mcp_registry_remove(struct mcp_server *, enum mcp_list, struct str key);
struct mcp_entry *mcp_registry_find(const struct mcp_server *, enum mcp_list, struct str key);
