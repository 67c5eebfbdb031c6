#include "service/prompts.h"
#include "chart/type.h"
#include "mcp/content.h"
#include "mcp/server/prompts.h"
#include "service/call.h"
#include "service/registry.h"

/* Left out for a caller who lacks the tool. */
struct step {
	const char *tool, *text;
};

struct walkthrough {
	const char *needs; /* the tool without which it is withheld */
	const char *opening;
	const struct step *steps;
};

static const struct walkthrough quickstart = {
	.needs = "get_dashboard_info",
	.opening = "Show me around this Superset. Go one step at a time, and use only names and"
		   " numbers that a tool returned.",
	.steps =
	    (const struct step[]){
		{ "get_instance_info", "to tell me who I am here and how much there is." },
		{ "list_dashboards", "and let me pick one." },
		{ "get_dashboard_info",
		    "with `include_filter_values` to show its charts and what its filters offer." },
		{ "get_chart_data", "for one of those charts, and say what the numbers show." },
		{ "apply_dashboard_filters",
		    "to give me a link with the filter values that I choose." },
		{ 0 },
	    },
};

static const struct walkthrough filtered_link = {
	.needs = "resolve_dashboard_filters",
	.opening =
	    "Give me a link to a dashboard, filtered as I say. Never guess a value, and never"
	    " choose between candidates for me.",
	.steps =
	    (const struct step[]){
		{ "list_dashboards", "only if you do not know which dashboard I mean." },
		{ "resolve_dashboard_filters",
		    "once, with each value that I name as a term, spelled my way, and `apply` true."
		    " If it is `resolved`, give me the `url` and tell me of any `changes`. If not, show"
		    " me the `matches` or the `conflict`, and call again with my answer and its `filter`." },
		{ "list_filter_values", "if I ask what else a filter offers." },
		{ 0 },
	    },
};

static const struct walkthrough new_chart = {
	.needs = "generate_chart",
	.opening =
	    "Help me build a chart. Ask what question it should answer, unless I say so below.",
	.steps =
	    (const struct step[]){
		{ "list_datasets", "to find data that can answer it." },
		{ "get_dataset_info", "for the exact names of columns and metrics. Guess none." },
		{ "get_chart_type_schema", "for the type that fits:" },
		{ "generate_chart",
		    "for a preview, and give me its link. Set `save_chart` only once I agree." },
		{ "update_chart", "for any change that I ask for after that." },
		{ 0 },
	    },
};

static enum mcp_offer
offers(struct mcp_call *request, const void *data)
{
	const struct walkthrough *walkthrough = data;
	const struct call *call = request->caller;

	if (call->metadata->error.code != ERROR_NONE)
		return MCP_UNDECIDED;
	return tool_registry_offers(call, walkthrough->needs) ? MCP_OFFERED : MCP_WITHHELD;
}

static const struct json *
get(struct mcp_call *request, const struct mcp_prompt *prompt, const struct json *given)
{
	const struct walkthrough *walkthrough = prompt->data;
	struct json *messages = json_new_array(request->arena);
	struct buf text = { .arena = request->arena };
	int number = 0;

	buf_printf(&text, "%s\n\n", walkthrough->opening);
	for (const struct step *step = walkthrough->steps; step->tool != NULL; step++)
		if (tool_registry_offers(request->caller, step->tool)) {
			buf_printf(&text, "%d. Call `%s` %s", ++number, step->tool, step->text);
			if (str_is(str_from(step->tool), "get_chart_type_schema"))
				buf_printf(&text, " %s.", chart_types_advice(request->arena));
			buf_putc(&text, '\n');
		}

	/* Quoted, so that what was typed cannot pass for a step. */
	for (const struct mcp_prompt_arg *arg = prompt->args; arg->name != NULL; arg++) {
		if (json_get_str(given, arg->name).len == 0)
			continue;
		buf_printf(&text, "\n%s: ", arg->description);
		json_write(&text, json_get(given, arg->name));
	}
	mcp_prompt_say(request, messages, "user", mcp_block_text(request->arena, buf_str(&text)));
	return messages;
}

static const struct mcp_prompt prompts[] = {
	{
	    .name = "quickstart",
	    .title = "First steps",
	    .description = "A short tour of your dashboards, their filters and their numbers.",
	    .args =
		(const struct mcp_prompt_arg[]){
		    { .name = "user_type", .description = "My job" },
		    { .name = "focus_area", .description = "The subject I care about" },
		    { 0 },
		},
	    .get = get,
	    .offers = offers,
	    .data = &quickstart,
	},
	{
	    .name = "filter_dashboard",
	    .title = "Filter a dashboard",
	    .description = "From your own words to a link with those filters set.",
	    .args =
		(const struct mcp_prompt_arg[]){
		    { .name = "dashboard", .description = "The dashboard" },
		    { .name = "words", .description = "What to show" },
		    { 0 },
		},
	    .get = get,
	    .offers = offers,
	    .data = &filtered_link,
	},
	{
	    .name = "create_chart_guided",
	    .title = "Build a chart",
	    .description = "From a question to a saved chart, with a preview first.",
	    .args =
		(const struct mcp_prompt_arg[]){
		    { .name = "chart_type", .description = "The kind of chart I want" },
		    { .name = "business_goal", .description = "The question it should answer" },
		    { 0 },
		},
	    .get = get,
	    .offers = offers,
	    .data = &new_chart,
	},
};

void
prompts_add(struct mcp_server *server)
{
	for (size_t i = 0; i < nitems(prompts); i++)
		mcp_server_add_prompt(server, &prompts[i]);
}
