/* Tools through which tests see into the server. */
#include <string.h>

#include "base/log.h"
#include "fixture.h"

#define FLOOD_PIECE 65536

static int64_t
count_of(const struct json *args)
{
	int64_t count = 0;

	json_to_int(json_get(args, "count"), &count);
	return count;
}

static struct str
padding(struct arena *arena, size_t len)
{
	return (struct str){ memset(arena_array(arena, len, 1), 'x', len), len };
}

static struct json *
run_echo(struct mcp_call *call, const struct mcp_tool *tool UNUSED, const struct json *args)
{
	return mcp_result_structured(call, json_text(call->arena, args), args);
}

static struct json *
run_whoami(
    struct mcp_call *call, const struct mcp_tool *tool UNUSED, const struct json *args UNUSED)
{
	struct json *body = json_new_object(call->arena);
	struct str value;

	json_put_str(body, "principal", call->principal);
	json_put_int(body, "headers", (int64_t)mcp_call_header(call, "X-Probe", &value));
	json_put_str(body, "header", value);
	return mcp_result_text(call, json_text(call->arena, body), false);
}

static struct json *
run_sleep(struct mcp_call *call, const struct mcp_tool *tool UNUSED, const struct json *args)
{
	struct fixture *fixture = call->host;
	bool slept;

	mcp_progress(call, 0, 0, NULL);
	fixture->sleepers++;
	slept = task_sleep(call->task, count_of(args));
	fixture->sleepers--;
	mcp_progress(call, 1, 0, NULL);
	return mcp_result_text(call, slept ? STR("slept") : STR("interrupted"), !slept);
}

static struct json *
run_sleepers(
    struct mcp_call *call, const struct mcp_tool *tool UNUSED, const struct json *args UNUSED)
{
	const struct fixture *fixture = call->host;

	return mcp_result_text(
	    call, json_text(call->arena, json_int(call->arena, fixture->sleepers)), false);
}

static struct json *
run_pad(struct mcp_call *call, const struct mcp_tool *tool UNUSED, const struct json *args)
{
	return mcp_result_text(call, padding(call->arena, (size_t)count_of(args)), false);
}

static struct json *
run_flood(struct mcp_call *call, const struct mcp_tool *tool UNUSED, const struct json *args)
{
	const char *piece = arena_cstr(call->arena, padding(call->arena, FLOOD_PIECE));
	int64_t sent = 0;

	while (sent < count_of(args) && task_sleep(call->task, 0))
		mcp_progress(call, (double)sent++, 0, piece);
	log_info("flood over");
	return fixture_say(call, "Done.");
}

static struct json *
run_nothing(struct mcp_call *call UNUSED, const struct mcp_tool *tool UNUSED,
    const struct json *args UNUSED)
{
	return NULL;
}

static struct json *
run_leave(struct mcp_call *call, const struct mcp_tool *tool, const struct json *args UNUSED)
{
	const struct fixture *fixture = call->host;

	mcp_server_remove_tool(fixture->server, tool->name);
	return fixture_say(call, "%s has left", tool->name);
}

static enum mcp_offer
offers_filler(struct mcp_call *call, const void *tool_name)
{
	struct str name = str_from(tool_name);

	if (str_is(call->principal, "undecided"))
		return MCP_UNDECIDED;
	return str_starts(name, "filler_") && str_ends(name, "0") ? MCP_WITHHELD : MCP_OFFERED;
}

static struct json *
run_register(struct mcp_call *call, const struct mcp_tool *tool UNUSED, const struct json *args)
{
	const struct fixture *fixture = call->host;
	struct arena *arena = fixture->arena;
	const char *name = arena_cstr(arena, json_str(json_get(args, "name")));
	const struct mcp_tool added =
	    ITEM(name, "Added by a test.", .run = run_echo, .offers = offers_filler, .data = name,
		.input_schema = json_text(arena, json_get(args, "schema")).ptr);

	return mcp_result_text(call,
	    json_text(call->arena, json_boolean(mcp_server_add_tool(fixture->server, &added))),
	    false);
}

static const struct arg count_arg[] = {
	{ .name = "count", .type = ARG_INTEGER, .flags = ARG_REQUIRED | ARG_HAS_MIN }, { 0 }
};
static const struct arg text_arg[] = {
	{ .name = "text", .type = ARG_STRING, .flags = ARG_REQUIRED }, { 0 }
};

static const struct mcp_tool tools[] = {
	ITEM("echo", "Returns its arguments.", .title = "Echo", .args = text_arg, .run = run_echo,
	    .read_only = true, .output_schema = "{\"type\":\"object\"}",
	    .extras = "{\"icons\":[{\"src\":\"https://icons.example/echo.png\"}]}"),
	ITEM("whoami", "Returns the caller, and the header X-Probe.", .run = run_whoami),
	ITEM("sleep", "Waits for so many milliseconds.", .args = count_arg, .run = run_sleep),
	ITEM("sleepers", "Counts the calls that are asleep.", .run = run_sleepers),
	ITEM("pad", "Returns so many bytes.", .args = count_arg, .run = run_pad),
	ITEM("flood", "Reports progress so often, at length.", .args = count_arg, .run = run_flood),
	ITEM("nothing", "Returns no result.", .run = run_nothing),
	ITEM("leave", "Removes itself.", .run = run_leave),
	ITEM("register", "Adds a tool with this name and schema.", .run = run_register,
	    .input_schema = "{\"type\":\"object\"}"),
};

void
fixture_add_probes(struct fixture *fixture, int64_t fillers)
{
	fixture_add_tools(fixture->server, tools, nitems(tools));
	for (int i = 0; i < fillers; i++) {
		const char *name = arena_printf(fixture->arena, "filler_%d", i);
		const struct mcp_tool filler = ITEM(name, "Fills the list.", .run = run_whoami,
		    .offers = offers_filler, .data = name);

		fixture_add_tools(fixture->server, &filler, 1);
	}
}
