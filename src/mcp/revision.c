#include "mcp/revision.h"
#include "mcp/content.h"

const char *const mcp_revision_names[] = { "2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25",
	"2026-07-28", NULL };

bool
mcp_revision_parse(struct str name, enum mcp_revision *revision)
{
	int index = str_index(name, mcp_revision_names);

	if (index >= 0)
		*revision = (enum mcp_revision)index;
	return index >= 0;
}

enum mcp_revision
mcp_revision_negotiate(struct str offered, bool over_http)
{
	enum mcp_revision revision;

	if (!mcp_revision_parse(offered, &revision) || revision == MCP_STATELESS ||
	    (over_http && revision == MCP_2024_11_05))
		return MCP_LAST_HANDSHAKE;
	return revision;
}

static void
remove_inner(struct json *object, const char *key, const char *inner_key)
{
	struct json *inner;

	if (json_get(json_get(object, key), inner_key) == NULL)
		return;
	inner = json_copy(json_arena(object), json_get(object, key));
	json_remove(inner, inner_key);
	json_put(object, key, inner);
}

struct json *
mcp_revision_fit(struct arena *arena, enum mcp_revision revision, const struct json *object)
{
	struct json *fitted = json_copy(arena, object);

	if (revision < MCP_2025_11_25)
		json_remove(fitted, "icons");
	if (revision < MCP_2025_06_18) {
		json_remove(fitted, "title");
		json_remove(fitted, "outputSchema");
		remove_inner(fitted, "annotations", "lastModified");
	}

	/* Only a tool's annotations came in a later revision. */
	if (revision < MCP_2025_03_26 && json_get(fitted, "inputSchema") != NULL)
		json_remove(fitted, "annotations");
	return fitted;
}

const struct json *
mcp_revision_fit_block(struct arena *arena, enum mcp_revision revision, const struct json *block)
{
	const struct json *type = json_get(block, "type");

	if (revision < MCP_2025_03_26 && json_is_text(type, "audio"))
		return mcp_block_text(
		    arena, STR("Audio was left out: this client cannot take it."));
	if (revision < MCP_2025_06_18 && json_is_text(type, "resource_link"))
		return mcp_block_text(arena, json_get_str(block, "uri"));
	return mcp_revision_fit(arena, revision, block);
}
