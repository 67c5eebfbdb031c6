#include "chart/config.h"
#include "service/call.h"

static const struct arg args[] = {
	{ "chart_type", ARG_STRING, ARG_REQUIRED | ARG_UP_TO(100),
	    .description = "As in generate_chart." },
	{ "include_examples", ARG_BOOLEAN, .description = "Default true." },
	{ NULL },
};

static struct reply
refuse(struct call *call, const char *reason)
{
	struct json *body =
	    reply_chart_error_body(call, "invalid_chart_type", "INVALID_CHART_TYPE", reason, NULL);
	struct json *names = json_put_array(body, "valid_chart_types");

	CHART_TYPE_FOREACH (type)
		if (chart_type_obstacle(type, call->user) == NULL)
			json_push_cstr(names, type->name);
	return reply_failed(body);
}

static struct reply
run(struct call *call, const struct json *request)
{
	const struct chart_type *type = chart_type_find(json_get_str(request, "chart_type"));
	struct json *result = json_new_object(call->arena);
	const char *obstacle = type != NULL ? chart_type_obstacle(type, call->user) :
					      "This server cannot make that type of chart.";

	if (obstacle != NULL)
		return refuse(call, obstacle);
	json_put_cstr(result, "chart_type", type->name);
	json_put(result, "schema", args_schema(call->arena, chart_config_arg(type, false)->fields));
	if (!json_is_false(json_get(request, "include_examples")))
		json_push(
		    json_put_array(result, "examples"), chart_type_example(call->arena, type));
	return reply_ok(result);
}

const struct tool tool_get_chart_type_schema = {
	.name = "get_chart_type_schema",
	.title = "Describe a chart config",
	.description = "Schema and example of a chart type's `config`. No `request` wrapper.",
	.args = args,
	.is_unwrapped = true,
	.oversize_advice = "Raise max_bytes in the server's settings.",
	.run = run,
};
