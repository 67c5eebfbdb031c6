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

static struct json *
new_media(struct arena *arena, const char *type, const char *mime_type, struct str bytes)
{
	struct json *block = new_block(arena, type);

	json_put_str(block, "data", base64_encode(arena, bytes, BASE64_PADDED));
	json_put_cstr(block, "mimeType", mime_type);
	return block;
}

struct json *
mcp_block_image(struct arena *arena, const char *mime_type, struct str bytes)
{
	return new_media(arena, "image", mime_type, bytes);
}

struct json *
mcp_block_audio(struct arena *arena, const char *mime_type, struct str bytes)
{
	return new_media(arena, "audio", mime_type, bytes);
}

struct json *
mcp_block_link(struct arena *arena, struct str uri, const char *name)
{
	struct json *block = new_block(arena, "resource_link");

	json_put_str(block, "uri", uri);
	json_put_cstr(block, "name", name);
	return block;
}

struct json *
mcp_block_resource(struct arena *arena, const struct json *contents)
{
	struct json *block = new_block(arena, "resource");

	json_put(block, "resource", contents);
	return block;
}

static struct json *
new_contents(struct arena *arena, struct str uri, const char *mime_type)
{
	struct json *contents = json_new_object(arena);

	json_put_str(contents, "uri", uri);
	json_put_cstr(contents, "mimeType", mime_type);
	return contents;
}

struct json *
mcp_contents_text(struct arena *arena, struct str uri, const char *mime_type, struct str text)
{
	struct json *contents = new_contents(arena, uri, mime_type);

	json_put_str(contents, "text", text.ptr != NULL ? text : STR(""));
	return contents;
}

struct json *
mcp_contents_blob(struct arena *arena, struct str uri, const char *mime_type, struct str bytes)
{
	struct json *contents = new_contents(arena, uri, mime_type);

	json_put_str(contents, "blob", base64_encode(arena, bytes, BASE64_PADDED));
	return contents;
}
