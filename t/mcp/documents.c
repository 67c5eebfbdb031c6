/* Prompts and resources, and the tools that change them. */
#include "base/base64.h"
#include "base/log.h"
#include "fixture.h"

#define WATCHED "test://watched-resource"
#define NUMBERS 150

static struct json *
user_says(struct mcp_call *call, const struct json *block)
{
	struct json *messages = json_new_array(call->arena);

	mcp_prompt_say(call, messages, "user", block);
	return messages;
}

static const struct json *
get_text(struct mcp_call *call, const struct mcp_prompt *prompt, const struct json *args)
{
	struct buf text = { .arena = call->arena };

	buf_puts(&text, prompt->description);
	JSON_FOREACH (member, args)
		buf_printf(
		    &text, " %.*s='%.*s'", STR_ARG(member->key), STR_ARG(json_str(member->value)));
	return user_says(call, mcp_block_text(call->arena, buf_str(&text)));
}

const struct json *
fixture_embedded(struct arena *arena, struct str uri)
{
	struct json *block = json_new_object(arena);

	json_put_cstr(block, "type", "resource");
	json_put(
	    block, "resource", mcp_contents_text(arena, uri, "text/plain", STR("Embedded text.")));
	return block;
}

static const struct json *
get_embedded(struct mcp_call *call, const struct mcp_prompt *prompt UNUSED, const struct json *args)
{
	return user_says(
	    call, fixture_embedded(call->arena, json_str(json_get(args, "resourceUri"))));
}

static const struct json *
get_image(
    struct mcp_call *call, const struct mcp_prompt *prompt UNUSED, const struct json *args UNUSED)
{
	return user_says(
	    call, mcp_block_image(call->arena, "image/png", fixture_image(call->arena)));
}

static const struct json *
numbers_starting(struct arena *arena, struct str typed)
{
	struct json *values = json_new_array(arena);

	for (int i = 0; i < NUMBERS; i++) {
		struct str number = json_scalar_text(json_int(arena, i));

		if (str_starts(number, arena_cstr(arena, typed)))
			json_push(values, json_string(arena, number));
	}
	return values;
}

static const struct json *
complete_argument(struct mcp_call *call, const struct mcp_prompt *prompt UNUSED,
    const struct mcp_completion *asked)
{
	return numbers_starting(call->arena, asked->value);
}

static const struct json *
complete_variable(struct mcp_call *call, const struct mcp_resource *resource UNUSED,
    const struct mcp_completion *asked)
{
	return numbers_starting(call->arena, asked->value);
}

static enum mcp_offer
offer_to_owner(struct mcp_call *call, const void *data UNUSED)
{
	return str_is(call->principal, "owner") ? MCP_OFFERED : MCP_WITHHELD;
}

static const struct mcp_prompt_arg two_args[] = { { "arg1", "The first.", true },
	{ "arg2", "The second.", true }, { 0 } };
static const struct mcp_prompt_arg uri_arg[] = { { "resourceUri", "What to embed.", true }, { 0 } };

static const struct mcp_prompt prompts[] = {
	ITEM("test_simple_prompt", "Has no arguments.", .title = "Simple", .get = get_text),
	ITEM("test_prompt_with_arguments", "Repeats its arguments.", .args = two_args,
	    .get = get_text, .complete = complete_argument),
	ITEM("test_prompt_with_embedded_resource", "Embeds a resource.", .args = uri_arg,
	    .get = get_embedded),
	ITEM("test_prompt_with_image", "Holds an image.", .get = get_image),
	ITEM("private_prompt", "For its owner.", .get = get_text, .offers = offer_to_owner),
};

/* The text is the variables as JSON.  The id "gone" fits the template, but names nothing. */
static const struct json *
read_text(struct mcp_call *call, const struct mcp_resource *resource, struct str uri,
    const struct json *variables)
{
	struct json *contents = json_new_array(call->arena);

	if (!json_is_text(json_get(variables, "id"), "gone"))
		json_push(contents,
		    mcp_contents_text(
			call->arena, uri, resource->mime_type, json_text(call->arena, variables)));
	return contents;
}

static const struct json *
read_image(struct mcp_call *call, const struct mcp_resource *resource, struct str uri,
    const struct json *variables UNUSED)
{
	struct json *contents = json_new_array(call->arena), *blob = json_push_object(contents);

	json_put_str(blob, "uri", uri);
	json_put_cstr(blob, "mimeType", resource->mime_type);
	json_put_str(
	    blob, "blob", base64_encode(call->arena, fixture_image(call->arena), BASE64_PADDED));
	return contents;
}

static const struct mcp_resource resources[] = {
	ITEM("static-text", "Text.", .uri = "test://static-text", .mime_type = "text/plain",
	    .read = read_text),
	ITEM("static-binary", "An image.", .uri = "test://static-binary", .mime_type = "image/png",
	    .read = read_image),
	ITEM("watched", "Changes when touched.", .uri = WATCHED, .mime_type = "text/plain",
	    .read = read_text),
	ITEM("private", "For its owner.", .uri = "test://private", .mime_type = "text/plain",
	    .read = read_text, .offers = offer_to_owner),
	ITEM("data", "Holds its id.", .uri = "test://template/{id}/data",
	    .mime_type = "application/json", .read = read_text, .complete = complete_variable),
	ITEM("files", "Holds its disk and path.", .uri = "test://files/{disk}/{+path}",
	    .mime_type = "application/json", .read = read_text),
};

static struct json *
run_prompt_change(
    struct mcp_call *call, const struct mcp_tool *tool UNUSED, const struct json *args UNUSED)
{
	static const struct mcp_prompt passing =
	    ITEM("test_passing_prompt", "Comes and goes.", .get = get_text);
	const struct fixture *fixture = call->host;

	if (!mcp_server_remove_prompt(fixture->server, passing.name))
		mcp_server_add_prompt(fixture->server, &passing);
	return fixture_say(call, "Changed.");
}

static struct json *
run_resource_change(
    struct mcp_call *call, const struct mcp_tool *tool UNUSED, const struct json *args UNUSED)
{
	static const struct mcp_resource passing = ITEM("passing", "Comes and goes.",
	    .uri = "test://passing/{id}", .mime_type = "text/plain", .read = read_text);
	const struct fixture *fixture = call->host;

	if (!mcp_server_remove_resource(fixture->server, passing.uri))
		mcp_server_add_resource(fixture->server, &passing);
	return fixture_say(call, "Changed.");
}

static struct json *
run_touch(struct mcp_call *call, const struct mcp_tool *tool UNUSED, const struct json *args UNUSED)
{
	const struct fixture *fixture = call->host;

	mcp_server_touch_resource(fixture->server, STR(WATCHED));
	return fixture_say(call, "Touched.");
}

static const struct mcp_tool tools[] = {
	ITEM(
	    "test_trigger_prompt_change", "Changes the list of prompts.", .run = run_prompt_change),
	ITEM("change_resources", "Changes the list of resources.", .run = run_resource_change),
	ITEM("touch", "Changes the watched resource.", .run = run_touch),
};

void
fixture_add_documents(struct mcp_server *server)
{
	for (size_t i = 0; i < nitems(prompts); i++)
		if (!mcp_server_add_prompt(server, &prompts[i]))
			log_fatal("a prompt was refused");
	for (size_t i = 0; i < nitems(resources); i++)
		if (!mcp_server_add_resource(server, &resources[i]))
			log_fatal("a resource was refused");
	fixture_add_tools(server, tools, nitems(tools));
}
