#include <string.h>

#include "filter/discovery/request.h"
#include "filter/scalar.h"
#include "schema/suggest.h"

#define QUESTIONS "filter_value_requests"
#define PROPOSALS "proposed_filter_values"

static const char *
error_at(struct arena *arena, const char *list, size_t index, const char *error)
{
	return arena_printf(arena, "%s[%zu]: %s", list, index, error);
}

static const char *
unknown_id(const struct filter_graph *graph, const struct json *item)
{
	struct json *ids = json_new_array(graph->arena);

	for (size_t i = 0; i < graph->count; i++)
		json_push_str(ids, graph->nodes[i].filter->id);
	return suggest_allowed(graph->arena,
	    "filter_id is not the ID of one of this dashboard's filters",
	    json_get_str(item, "filter_id"), ids);
}

static struct question *
add_question(
    struct discovery_request *request, const struct filter_graph *graph, struct filter_node *node)
{
	struct question *question = &request->questions[request->question_count++];

	question->node = node;
	question->ancestors = filter_graph_ancestors(graph->arena, graph, node);
	question->limit = DISCOVERY_DEFAULT_LIMIT;
	question->values = json_new_array(graph->arena);
	return question;
}

static const char *
read_named(
    struct discovery_request *request, const struct filter_graph *graph, const struct json *items)
{
	JSON_FOREACH (item, items) {
		struct filter_node *node =
		    filter_graph_find(graph, json_get_str(item->value, "filter_id"));
		struct question *question;

		if (node == NULL)
			return error_at(
			    graph->arena, QUESTIONS, item->index, unknown_id(graph, item->value));
		question = add_question(request, graph, node);
		question->limit =
		    (size_t)json_int_or(json_get(item->value, "limit"), DISCOVERY_DEFAULT_LIMIT);
		question->search = json_get(item->value, "search");
		question->exact = json_get(item->value, "exact_value");
	}
	return NULL;
}

static void
read_page(
    struct discovery_request *request, const struct filter_graph *graph, const struct json *offset)
{
	request->paged = true;
	request->offset = (size_t)json_int_or(offset, 0);
	for (size_t i = request->offset;
	     i < graph->count && i - request->offset < DISCOVERY_MAX_FILTERS; i++)
		add_question(request, graph, &graph->nodes[i]);
}

static bool
is_above_a_question(const struct discovery_request *request, const struct filter_node *node)
{
	for (size_t i = 0; i < request->question_count; i++)
		if (filter_nodes_contain(request->questions[i].ancestors, node))
			return true;
	return false;
}

static const char *
read_proposal(
    struct discovery_request *request, const struct filter_graph *graph, const struct json *item)
{
	struct proposal proposal = { .node =
					 filter_graph_find(graph, json_get_str(item, "filter_id")),
		.values = json_get(item, "values") };

	if (proposal.node == NULL)
		return unknown_id(graph, item);
	if (!is_above_a_question(request, proposal.node))
		return "the filter is not an ancestor of any filter that is asked about";
	if (json_count(proposal.values) > 1 && filter_is_single(proposal.node->filter))
		return "the filter takes a single value";
	proposal.ancestors = filter_graph_ancestors(graph->arena, graph, proposal.node);
	proposal.position = request->proposal_count;
	request->proposals[request->proposal_count++] = proposal;
	return NULL;
}

/* Within a cycle, neither waits for the other. */
static bool
waits_for_any(const struct proposal *proposal, const struct proposal *others, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (filter_nodes_contain(proposal->ancestors, others[i].node) &&
		    !filter_nodes_contain(others[i].ancestors, proposal->node))
			return true;
	return false;
}

/* Ancestors first, and otherwise as they were given. */
static void
order_proposals(struct proposal *rest, size_t count)
{
	for (; count > 1; rest++, count--) {
		struct proposal next;
		size_t at = 0;

		while (waits_for_any(&rest[at], rest, count))
			at++;
		next = rest[at];
		memmove(rest + 1, rest, at * sizeof(*rest));
		rest[0] = next;
	}
}

const char *
discovery_request_read(
    struct discovery_request *request, const struct filter_graph *graph, const struct json *args)
{
	const struct json *named = json_get(args, QUESTIONS), *proposed = json_get(args, PROPOSALS);
	const char *error = NULL;

	*request = (struct discovery_request){ 0 };
	if (named != NULL)
		error = read_named(request, graph, named);
	else
		read_page(request, graph, json_get(args, "filter_values_offset"));
	for (size_t i = 0; error == NULL && i < json_count(proposed); i++)
		if ((error = read_proposal(request, graph, json_at(proposed, i))) != NULL)
			error = error_at(graph->arena, PROPOSALS, i, error);
	order_proposals(request->proposals, request->proposal_count);
	return error;
}

/* A filter that is refused or unsupported says so later, and nothing of its type now. */
static bool
clashes(const struct filter_node *node, const struct json *value)
{
	return value != NULL && filter_node_unlistable(node) == REASON_NONE &&
	    !scalar_suits(value, column_listed_type(node->column));
}

const char *
discovery_request_check_types(const struct discovery_request *request, struct arena *arena)
{
	for (size_t i = 0; i < request->question_count; i++)
		if (clashes(request->questions[i].node, request->questions[i].exact))
			return error_at(arena, QUESTIONS, i,
			    "exact_value is not of the JSON type of the filter's options");
	for (size_t i = 0; i < request->proposal_count; i++)
		JSON_FOREACH (value, request->proposals[i].values)
			if (clashes(request->proposals[i].node, value->value))
				return error_at(arena, PROPOSALS, request->proposals[i].position,
				    "a value is not of the JSON type of the filter's options");
	return NULL;
}

struct filter_nodes
discovery_request_nodes(const struct discovery_request *request, struct arena *arena)
{
	struct filter_nodes all = { 0 };

	for (size_t i = 0; i < request->question_count; i++) {
		struct filter_nodes ancestors = request->questions[i].ancestors;

		*ARENA_PUSH(arena, all.items, all.count) = request->questions[i].node;
		for (size_t j = 0; j < ancestors.count; j++)
			*ARENA_PUSH(arena, all.items, all.count) = ancestors.items[j];
	}
	return all;
}
