#include "tools/call.h"
#include "tools/toolbox.h"

static struct reply
run(struct call *call, const struct json *args)
{
	const struct tool *tool =
	    toolbox_find(call->service->options, json_str(json_get(args, "name")));
	const struct json *inner = json_get(args, "arguments");
	const char *faults;

	if (tool == NULL)
		return reply_error(call, "Unknown tool; search_tools names them.");
	if (tool->is_gateway)
		return reply_error(call, "%s cannot be called through call_tool.", tool->name);
	inner =
	    args_validate(call->arena, tool->args, json_is_nothing(inner) ? NULL : inner, &faults);
	if (inner == NULL)
		return reply_error(call, "Validation error in %s: %s", tool->name, faults);
	return call_run(call, tool, inner);
}

const struct tool tool_call_tool = {
	.name = "call_tool",
	.title = "Call a tool by name",
	.description = "Call a tool that search_tools found.",
	.args =
	    (const struct arg[]){
		{ .name = "name", .type = ARG_STRING, .flags = ARG_REQUIRED },
		{ .name = "arguments", .type = ARG_OBJECT, .flags = ARG_NULLABLE },
		{ 0 },
	    },
	.is_unwrapped = true,
	.is_gateway = true,
	.is_always_listed = true,
	.needs_no_metadata = true,
	.oversize = OVERSIZE_ALLOWED,
	.run = run,
};
