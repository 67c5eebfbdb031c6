/* Asks the tools, as an agent would, and shows the answer to a person. */
#include <stdio.h>
#include <stdlib.h>

#include "cli/choices_print.h"
#include "cli/command.h"
#include "service/registry.h"

/* The most that one call returns for a filter. */
#define NAMED_LIMIT 100

/* As many as get_dashboard_info lists unless it is told. */
#define DEFAULT_LIMIT 25

struct choices_run {
	struct runtime *runtime;
	const struct invocation *in;
	struct task *task;
	struct json *explanation;
	int status;
};

/* The tool's result; NULL after a complaint. */
static const struct json *
ask(struct choices_run *q, const char *name, struct json *request)
{
	const struct tool *tool = tool_registry_find(&(struct tool_options){ 0 }, str_from(name));
	struct arena *arena = task_arena(q->task);
	struct json *args = json_new_object(arena);
	const struct json *valid;
	const char *errors;
	struct call *call;
	struct reply reply;

	json_put_cstr(request, "identifier", q->in->operands[0]);
	json_put(args, "request", request);
	if ((valid = args_validate(arena, tool->args, args, &errors)) == NULL) {
		complain("%s", errors);
		return NULL;
	}
	task_set_deadline(q->task, clock_ms() + q->runtime->settings->tools.call_timeout * 1000);
	call = call_new(
	    q->runtime->service, q->task, &(struct identity){ .name = str_from(q->in->user) });
	call->explanation = q->explanation;
	reply = call_run(call, tool, valid);
	if (!reply.is_error)
		return reply.body;
	if (reply.text != NULL)
		complain("%s", reply.text);
	else
		complain("%.*s", STR_ARG(json_get_str(reply.body, "error")));
	return NULL;
}

static const struct json *
describe(struct choices_run *q, struct json *request)
{
	json_put_cstr(request, "select_columns", "id,dashboard_title,native_filters");
	return ask(q, "get_dashboard_info", request);
}

/* By its ID, or else by a name that only it has. */
static const struct json *
find_filter_id(const struct json *filters, const char *wanted)
{
	const struct json *id = NULL;
	size_t matches = 0;

	JSON_FOREACH (filter, filters) {
		if (json_has_text(filter->value, "filter_type", "divider"))
			continue;
		if (json_has_text(filter->value, "id", wanted))
			return json_get(filter->value, "id");
		if (str_is_nocase(
			str_trim(json_get_str(filter->value, "name"), STR_BLANKS), wanted)) {
			id = json_get(filter->value, "id");
			matches++;
		}
	}
	if (matches != 1)
		complain("%s filter has the ID or name \"%s\"; leave FILTER out to see them all",
		    matches == 0 ? "no" : "more than one", wanted);
	return matches == 1 ? id : NULL;
}

static struct json *
discovery_request(const struct choices_run *q)
{
	struct json *request = json_new_object(task_arena(q->task));

	json_put_bool(request, "include_filter_values", true);
	return request;
}

static const struct json *
ask_for_one(struct choices_run *q)
{
	const struct json *outline = describe(q, json_new_object(task_arena(q->task))), *id;
	struct json *request = discovery_request(q), *item;

	if (outline == NULL ||
	    (id = find_filter_id(json_get(outline, "native_filters"), q->in->operands[1])) == NULL)
		return NULL;
	item = json_push_object(json_put_array(request, "filter_value_requests"));
	json_put(item, "filter_id", id);
	json_put_int(item, "limit", NAMED_LIMIT);
	return describe(q, request);
}

/* Every page, as one result. */
static const struct json *
ask_for_all(struct choices_run *q)
{
	struct arena *arena = task_arena(q->task);
	const struct json *offset = json_int(arena, 0), *page = NULL;
	struct json *filters = json_new_array(arena), *all;

	while (!json_is_nothing(offset)) {
		struct json *request = discovery_request(q);

		json_put(request, "filter_values_offset", offset);
		if ((page = describe(q, request)) == NULL)
			return NULL;
		json_append(filters, json_get(page, "native_filters"));
		offset = json_get(json_get(page, "filter_value_discovery"), "next_offset");
	}
	all = json_copy(arena, page);
	json_put(all, "native_filters", filters);
	return all;
}

/* list_filter_values serves the Select filters that discovery does not: dates, enums, inverse. */
static const struct json *
with_listed_values(struct choices_run *q, const struct json *filter)
{
	struct arena *arena = task_arena(q->task);
	struct json *request = json_new_object(arena), *listed = json_copy(arena, filter);
	const struct json *page;

	if (!json_has_text(filter, "filter_type", "filter_select") ||
	    !json_has_text(json_get(filter, "available_values"), "status", "unsupported"))
		return filter;
	json_put(request, "filter", json_get(filter, "id"));
	json_put_int(request, "limit", q->in->operand_count > 1 ? NAMED_LIMIT : DEFAULT_LIMIT);
	if ((page = ask(q, "list_filter_values", request)) == NULL)
		return NULL;
	json_put(listed, "available_values", page);
	return listed;
}

static void
run_choices(struct task *task, void *arg)
{
	struct choices_run *q = arg;
	struct arena *arena = task_arena(task);
	const struct json *answer;
	struct json *result, *filters = json_new_array(arena);

	q->task = task;
	q->explanation = q->in->explain ? json_new_array(arena) : NULL;
	if ((answer = q->in->operand_count > 1 ? ask_for_one(q) : ask_for_all(q)) == NULL)
		return;
	JSON_FOREACH (filter, json_get(answer, "native_filters")) {
		const struct json *listed = with_listed_values(q, filter->value);

		if (listed == NULL)
			return;
		json_push(filters, listed);
	}
	result = json_copy(arena, answer);
	json_put(result, "native_filters", filters);
	json_remove(result, "filter_value_discovery");
	if (q->in->explain)
		json_put(result, "queries", q->explanation);
	if (q->in->json)
		puts(json_text(arena, result).ptr);
	else
		choices_print(arena, result, q->in->user);
	q->status = EXIT_SUCCESS;
}

static int
run(struct runtime *rt, const struct invocation *in)
{
	struct choices_run choices = { .runtime = rt, .in = in, .status = EXIT_FAILURE };

	if (runtime_preflight(rt, in->user))
		task_run(rt->reactor, run_choices, &choices);
	return choices.status;
}

const struct command command_choices = {
	.name = "choices",
	.synopsis = " DASHBOARD [FILTER] --user NAME [--explain] [--json]",
	.summary = "Show what the dashboard's dropdowns offer that user, and with --explain why.",
	.min_operands = 1,
	.max_operands = 2,
	.options = OPTION_USER | OPTION_EXPLAIN | OPTION_JSON,
	.run = run,
};
