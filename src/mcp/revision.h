/* The revisions of the protocol, and what must be kept from the earlier ones. */
#pragma once

#include "base/json.h"

enum mcp_revision {
	MCP_2024_11_05,
	MCP_2025_03_26,
	MCP_2025_06_18,
	MCP_2025_11_25,
	MCP_2026_07_28,

	MCP_ASSUMED = MCP_2025_03_26, /* of a client that has named none */
	MCP_LAST_HANDSHAKE = MCP_2025_11_25, /* the last that opens with `initialize' */
	MCP_STATELESS = MCP_2026_07_28, /* each request describes itself */
};

/* Indexed by revision, and ended by NULL. */
extern const char *const mcp_revision_names[];

/* False, and no change, for an unknown name. */
bool mcp_revision_parse(struct str name, enum mcp_revision *);

/* The answer to `initialize'.  The first revision had another HTTP transport, not served here. */
enum mcp_revision mcp_revision_negotiate(struct str offered, bool over_http);

/* A copy of a listed item, without the members that came later. */
struct json *mcp_revision_fit(struct arena *, enum mcp_revision, const struct json *);

/* A content block, or text in its place if the revision lacks that kind. */
const struct json *mcp_revision_fit_block(struct arena *, enum mcp_revision, const struct json *);
