/* A host for tests: what the official conformance suite expects, and tools that probe the rest. */
#pragma once

#include "mcp/content.h"
#include "mcp/server/ask.h"
#include "mcp/server/notify.h"
#include "mcp/server/resources.h"

/* A row of a table of tools or prompts. */
#define ITEM(name_, description_, ...) \
	{ \
		.name = (name_), .description = (description_), __VA_ARGS__ \
	}

/* The bytes of a one-pixel PNG. */
struct str fixture_image(struct arena *);

/* A block that embeds a text resource. */
const struct json *fixture_embedded(struct arena *, struct str uri);

void fixture_add_tools(struct mcp_server *, const struct mcp_tool *, size_t count);
struct json *fixture_say(struct mcp_call *, const char *format, ...) PRINTF_LIKE(2, 3);

/* The host's context. */
struct fixture {
	struct mcp_server *server;
	struct arena *arena;
	int64_t sleepers;
};

void fixture_add_conformance_tools(struct mcp_server *);
void fixture_add_documents(struct mcp_server *);
void fixture_add_questions(struct mcp_server *);

/* `fillers' more tools lengthen the list; every tenth is offered to nobody. */
void fixture_add_probes(struct fixture *, int64_t fillers);
