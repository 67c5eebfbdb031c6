#include "extension/extension.h"
#include "mcp/content.h"

struct extension *
extension_new(const char *kind, struct str name)
{
	struct extension *extension = ARENA_NEW_OWNER(struct extension);

	extension->holders = 1;
	extension->name = arena_printf(extension->arena, "%s %.*s", kind, STR_ARG(name));
	return extension;
}

void
extension_release(struct extension *extension)
{
	if (--extension->holders == 0)
		arena_free(extension->arena);
}

struct extension_item *
extension_add_item(
    struct extension *extension, enum extension_item_kind kind, const struct json *listing)
{
	struct extension_item *item =
	    ARENA_PUSH(extension->arena, extension->items, extension->count);

	*item = (struct extension_item){ .extension = extension, .kind = kind, .listing = listing };
	return item;
}

const struct json *
extension_prompt_result(struct arena *arena, struct str text)
{
	struct json *result = json_new_object(arena);
	struct json *message = json_push_object(json_put_array(result, "messages"));

	json_put_cstr(message, "role", "user");
	json_put(message, "content", mcp_block_text(arena, text));
	return result;
}

bool
extension_item_is_read_only(const struct extension_item *item)
{
	return item->kind != EXTENSION_TOOL ||
	    json_is_true(json_get(json_get(item->listing, "annotations"), "readOnlyHint"));
}

const char *
extension_item_action(const struct extension_item *item)
{
	if (item->class_name != NULL)
		return item->method != NULL ? item->method : "read";
	return item->is_public || extension_item_is_read_only(item) ? NULL : "write";
}
