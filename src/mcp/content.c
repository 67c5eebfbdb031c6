#include "mcp/content.h"
#include "base/base64.h"

static struct json *
new_block(struct arena *arena, const char *type)
{
	struct json *block = json_new_object(arena);

	json_put_cstr(block, "type", type);
	return block;
}

struct json *
mcp_block_text(struct arena *arena, struct str text)
{
	struct json *block = new_block(arena, "text");

	json_put_str(block, "text", text.ptr != NULL ? text : STR(""));
	return block;
}

struct json *
mcp_block_image(struct arena *arena, const char *mime_type, struct str bytes)
{
	struct json *block = new_block(arena, "image");

	json_put_str(block, "data", base64_encode(arena, bytes, BASE64_PADDED));
	json_put_cstr(block, "mimeType", mime_type);
	return block;
}

struct json *
mcp_contents_text(struct arena *arena, struct str uri, const char *mime_type, struct str text)
{
	struct json *contents = json_new_object(arena);

	json_put_str(contents, "uri", uri);
	json_put_cstr(contents, "mimeType", mime_type);
	json_put_str(contents, "text", text.ptr != NULL ? text : STR(""));
	return contents;
}
