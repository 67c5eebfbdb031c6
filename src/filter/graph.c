#include <stdlib.h>

#include <utf8proc.h>

#include "filter/graph.h"
#include "filter/scalar.h"
#include "schema/suggest.h"

static int
compare_ids(const void *a, const void *b)
{
	return str_cmp((*(struct filter_node *const *)a)->filter->id,
	    (*(struct filter_node *const *)b)->filter->id);
}

static void
link_parents(struct filter_graph *graph, struct filter_node *node)
{
	const struct json *ids = node->filter->parent_ids;

	node->parents_malformed = ids != NULL && !json_is(ids, JSON_ARRAY);
	JSON_FOREACH (id, ids) {
		struct filter_node *parent = filter_graph_find(graph, json_str(id->value));

		node->parents_malformed |= !json_is(id->value, JSON_STRING);
		if (parent != NULL)
			*ARENA_PUSH(graph->arena, node->parents, node->parent_count) = parent;
	}
}

bool
filter_graph_init(
    struct filter_graph *graph, struct arena *arena, const struct dashboard *dashboard)
{
	*graph = (struct filter_graph){ .arena = arena, .dashboard = dashboard };
	graph->nodes = arena_array(arena, dashboard->filter_count, sizeof(struct filter_node));
	graph->by_id = arena_array(arena, dashboard->filter_count, sizeof(struct filter_node *));
	for (size_t i = 0; i < dashboard->filter_count; i++) {
		if (dashboard->filters[i].kind == FILTER_DIVIDER)
			continue;
		graph->nodes[graph->count].filter = &dashboard->filters[i];
		graph->by_id[graph->count] = &graph->nodes[graph->count];
		graph->count++;
	}
	qsort(graph->by_id, graph->count, sizeof(struct filter_node *), compare_ids);
	for (size_t i = 0; i < graph->count; i++)
		if (graph->by_id[i]->filter->id.len == 0 ||
		    (i > 0 && compare_ids(&graph->by_id[i - 1], &graph->by_id[i]) == 0))
			return false;
	for (size_t i = 0; i < graph->count; i++)
		link_parents(graph, &graph->nodes[i]);
	return true;
}

void
filter_graph_bind(struct filter_graph *graph, const struct datasets *datasets)
{
	filter_graph_bind_some(graph, filter_graph_all(graph), datasets);
}

void
filter_graph_bind_some(
    struct filter_graph *graph, struct filter_nodes nodes, const struct datasets *datasets)
{
	for (size_t i = 0; i < nodes.count; i++) {
		struct filter_node *node = nodes.items[i];

		node->dataset = datasets_find(datasets, node->filter->dataset_id);
		if (node->dataset == NULL || node->filter->column.len == 0)
			continue;
		node->column = dataset_column(node->dataset, node->filter->column);
		node->grant = access_filter_values(datasets, graph->dashboard, node->filter);
	}
}

struct filter_node *
filter_graph_find(const struct filter_graph *graph, struct str id)
{
	const struct filter_node *key =
	    &(struct filter_node){ .filter = &(struct filter){ .id = id } };
	struct filter_node **found =
	    bsearch(&key, graph->by_id, graph->count, sizeof(struct filter_node *), compare_ids);

	return found != NULL ? *found : NULL;
}

static struct str
folded(struct arena *arena, struct str name)
{
	uint8_t *text = NULL;
	ssize_t len;

	name = str_trim(name, STR_BLANKS);
	if (name.len == 0 ||
	    (len = utf8proc_map((const uint8_t *)name.ptr, (ssize_t)name.len, &text,
		 UTF8PROC_CASEFOLD | UTF8PROC_COMPOSE)) < 0)
		return name;
	arena_defer(arena, free, text);
	return (struct str){ (char *)text, (size_t)len };
}

/* Whoever may open a dashboard sees the names of all its filters. */
static const struct json *
filter_names(const struct filter_graph *graph)
{
	struct json *names = json_new_array(graph->arena);

	for (size_t i = 0; i < graph->count; i++) {
		const struct filter *filter = graph->nodes[i].filter;
		struct str name = json_get_str(filter->saved, "name");

		json_push_str(names, name.len > 0 ? name : filter->id);
	}
	return names;
}

struct filter_node *
filter_graph_find_named(const struct filter_graph *graph, struct str id_or_name, const char **error)
{
	struct filter_node *found = filter_graph_find(graph, id_or_name);
	struct str name = folded(graph->arena, id_or_name);

	if (found != NULL)
		return found;
	for (size_t i = 0; i < graph->count && name.len > 0; i++) {
		if (!str_eq(
			folded(graph->arena, json_get_str(graph->nodes[i].filter->saved, "name")),
			name))
			continue;
		if (found != NULL) {
			*error = "several filters have that name; give the ID";
			return NULL;
		}
		found = &graph->nodes[i];
	}
	if (found == NULL)
		*error =
		    arena_printf(graph->arena, "no filter of this dashboard has that ID or name%s",
			suggest_names(graph->arena, id_or_name, filter_names(graph)));
	return found;
}

struct filter_nodes
filter_graph_all(const struct filter_graph *graph)
{
	struct filter_nodes all = { 0 };

	for (size_t i = 0; i < graph->count; i++)
		*ARENA_PUSH(graph->arena, all.items, all.count) = &graph->nodes[i];
	return all;
}

/* Depth first, on a stack of its own: a chain may be as long as the dashboard. */
struct filter_nodes
filter_graph_ancestors(
    struct arena *arena, const struct filter_graph *graph, const struct filter_node *start)
{
	struct filter_nodes found = { 0 };
	struct graph_step {
		size_t node, next_parent;
	} * path;
	size_t depth = 0;
	bool *seen;

	if (start->parent_count == 0)
		return found;
	path = arena_array(arena, graph->count, sizeof(*path));
	seen = arena_array(arena, graph->count, sizeof(*seen));
	path[depth++].node = (size_t)(start - graph->nodes);
	seen[path[0].node] = true;
	while (depth > 0) {
		struct graph_step *step = &path[depth - 1];
		struct filter_node *node = &graph->nodes[step->node];
		size_t parent;

		if (step->next_parent == node->parent_count) {
			if (--depth > 0)
				*ARENA_PUSH(arena, found.items, found.count) = node;
			continue;
		}
		parent = (size_t)(node->parents[step->next_parent++] - graph->nodes);
		if (!seen[parent])
			path[depth++] = (struct graph_step){ .node = parent };
		seen[parent] = true;
	}
	return found;
}

bool
filter_nodes_contain(struct filter_nodes nodes, const struct filter_node *node)
{
	for (size_t i = 0; i < nodes.count; i++)
		if (nodes.items[i] == node)
			return true;
	return false;
}

size_t
filter_nodes_datasets(struct arena *arena, struct filter_nodes nodes, int64_t **ids)
{
	size_t count = 0;

	*ids = arena_array(arena, nodes.count, sizeof(**ids));
	for (size_t i = 0; i < nodes.count; i++) {
		int64_t id = nodes.items[i]->filter->dataset_id;
		size_t at = 0;

		while (at < count && (*ids)[at] != id)
			at++;
		if (at == count && id > 0)
			(*ids)[count++] = id;
	}
	return count;
}

enum reason
filter_node_unusable(const struct filter_node *node)
{
	const struct filter *filter = node->filter;
	const struct json *values = json_get(filter->saved, "controlValues");
	const struct json *matching = filter_control(filter, "operatorType");
	const struct json *metric = filter_sort_metric(filter);

	if (filter->kind != FILTER_SELECT || (values != NULL && !json_is(values, JSON_OBJECT)) ||
	    (matching != NULL && !json_is_text(matching, "exact")))
		return REASON_UNSUPPORTED_FILTER;
	if (node->column == NULL || (metric != NULL && !json_is(metric, JSON_STRING)))
		return REASON_UNSUPPORTED_TARGET;
	return REASON_NONE;
}

/* The order matters: nothing about a column's type is told to a user who is refused it. */
enum reason
filter_node_unlistable(const struct filter_node *node)
{
	enum reason reason = filter_node_unusable(node);

	if (filter_is_inverse(node->filter))
		return REASON_UNSUPPORTED_FILTER;
	if (reason != REASON_NONE)
		return reason;
	if (json_count(json_get(node->filter->saved, "targets")) != 1)
		return REASON_UNSUPPORTED_TARGET;
	if (node->grant == NULL)
		return REASON_PERMISSION_DENIED;
	if (!scalar_type_is_listable(column_listed_type(node->column)))
		return REASON_UNSUPPORTED_TARGET;
	return REASON_NONE;
}

enum reason
filter_node_unreadable(const struct filter_node *node)
{
	bool is_range = node->filter->kind == FILTER_RANGE;
	enum reason reason = is_range ? REASON_NONE : filter_node_unusable(node);

	if (reason != REASON_NONE)
		return reason;
	if (node->column == NULL)
		return REASON_UNSUPPORTED_TARGET;
	if (node->grant == NULL)
		return REASON_PERMISSION_DENIED;
	return is_range && column_listed_type(node->column) != GENERIC_NUMERIC ?
	    REASON_UNSUPPORTED_TARGET :
	    REASON_NONE;
}
