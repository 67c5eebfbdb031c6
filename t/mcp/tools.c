/* The conformance suite's tools that ask the client nothing. */
#include "fixture.h"

#define STEP_MS 50

/* A WAV file without samples. */
#define SILENCE "RIFF$\0\0\0WAVEfmt \20\0\0\0\1\0\1\0@\37\0\0@\37\0\0\1\0\10\0data\0\0\0\0"

static struct json *
run_text(struct mcp_call *call, const struct mcp_tool *tool, const struct json *args UNUSED)
{
	return fixture_say(call, "%s", tool->description);
}

static struct json *
run_error(struct mcp_call *call, const struct mcp_tool *tool, const struct json *args UNUSED)
{
	return mcp_result_text(call, str_from(tool->description), true);
}

static const struct json *
sample_block(struct arena *arena, struct str kind)
{
	struct json *block;

	if (str_is(kind, "image"))
		return mcp_block_image(arena, "image/png", fixture_image(arena));
	if (str_is(kind, "audio")) {
		block = mcp_block_image(arena, "audio/wav", STR(SILENCE));
		json_put_cstr(block, "type", "audio");
		return block;
	}
	if (str_is(kind, "link"))
		return json_literal(arena,
		    "{\"type\":\"resource_link\",\"uri\":\"test://static-text\",\"name\":\"static-text\"}");
	if (str_is(kind, "resource"))
		return fixture_embedded(arena, STR("test://static-text"));
	return mcp_block_text(arena, STR("Plain text."));
}

static struct json *
run_blocks(struct mcp_call *call, const struct mcp_tool *tool, const struct json *args UNUSED)
{
	struct json *content = json_new_array(call->arena);
	struct str kinds = str_from(tool->data), kind;

	while (str_next_word(&kinds, " ", &kind))
		json_push(content, sample_block(call->arena, kind));
	return mcp_result_blocks(call, content, false);
}

static struct json *
run_progress(struct mcp_call *call, const struct mcp_tool *tool, const struct json *args)
{
	for (int done = 0; done <= 100; done += 50) {
		mcp_progress(call, done, 100, "Working");
		mcp_progress(call, done, 100, "No further, so never sent");
		task_sleep(call->task, STEP_MS);
	}
	return run_text(call, tool, args);
}

static struct json *
run_logging(struct mcp_call *call, const struct mcp_tool *tool, const struct json *args)
{
	for (int step = 1; step <= 3; step++) {
		mcp_log(call, MCP_LEVEL_INFO,
		    json_string(call->arena, str_from(arena_printf(call->arena, "Step %d", step))));
		task_sleep(call->task, STEP_MS);
	}
	return run_text(call, tool, args);
}

static struct json *
run_tool_change(struct mcp_call *call, const struct mcp_tool *tool, const struct json *args)
{
	static const struct mcp_tool passing = {
		.name = "test_passing_tool", .description = "Comes and goes.", .run = run_text
	};
	const struct fixture *fixture = call->host;

	if (!mcp_server_remove_tool(fixture->server, passing.name))
		mcp_server_add_tool(fixture->server, &passing);
	return run_text(call, tool, args);
}

static const char header_schema[] = "{\"type\":\"object\",\"properties\":{"
				    "\"region\":{\"type\":\"string\",\"x-mcp-header\":\"Region\"},"
				    "\"urgent\":{\"type\":\"boolean\",\"x-mcp-header\":\"Urgent\"},"
				    "\"job\":{\"type\":\"object\",\"properties\":{"
				    "\"size\":{\"type\":\"integer\",\"x-mcp-header\":\"Size\"}}}}}";

static const char rich_schema[] =
    "{\"$schema\":\"https://json-schema.org/draft/2020-12/schema\",\"type\":\"object\","
    "\"$defs\":{\"address\":{\"$anchor\":\"addressDef\",\"type\":\"object\",\"properties\":{"
    "\"street\":{\"type\":\"string\"},\"city\":{\"type\":\"string\"}}}},"
    "\"properties\":{\"name\":{\"type\":\"string\"},\"address\":{\"$ref\":\"#/$defs/address\"},"
    "\"contactMethod\":{\"type\":\"string\",\"enum\":[\"phone\",\"email\"]},"
    "\"phone\":{\"type\":\"string\"},\"email\":{\"type\":\"string\"}},"
    "\"allOf\":[{\"anyOf\":[{\"required\":[\"phone\"]},{\"required\":[\"email\"]}]}],"
    "\"if\":{\"properties\":{\"contactMethod\":{\"const\":\"phone\"}},"
    "\"required\":[\"contactMethod\"]},"
    "\"then\":{\"required\":[\"phone\"]},\"else\":{\"required\":[\"email\"]},"
    "\"additionalProperties\":false}";

static const struct mcp_tool tools[] = {
	ITEM("test_simple_text", "Returns text.", .run = run_text),
	ITEM("test_image_content", "Returns an image.", .run = run_blocks, .data = "image"),
	ITEM("test_audio_content", "Returns audio.", .run = run_blocks, .data = "audio"),
	ITEM("test_resource_link", "Returns a link.", .run = run_blocks, .data = "link"),
	ITEM(
	    "test_embedded_resource", "Returns a resource.", .run = run_blocks, .data = "resource"),
	ITEM("test_multiple_content_types", "Returns three kinds of block.", .run = run_blocks,
	    .data = "text image resource"),
	ITEM("test_error_handling", "Always fails.", .run = run_error),
	ITEM("test_tool_with_progress", "Reports its progress.", .run = run_progress),
	ITEM("test_tool_with_logging", "Logs three messages.", .run = run_logging),
	ITEM("test_logging_tool", "Logs three messages.", .run = run_logging),
	ITEM("test_trigger_tool_change", "Changes the list of tools.", .run = run_tool_change),
	ITEM("test_header_params", "Has arguments that headers repeat.", .run = run_text,
	    .input_schema = header_schema),
	ITEM("json_schema_2020_12_tool", "Has a schema with many keywords.", .run = run_text,
	    .input_schema = rich_schema),
};

void
fixture_add_conformance_tools(struct mcp_server *server)
{
	fixture_add_tools(server, tools, nitems(tools));
}
