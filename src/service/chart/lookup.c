#include "service/chart/lookup.h"
#include "service/state_api.h"

struct reply
chart_lookup_state(struct call *call, struct str key, const struct explore_state **state)
{
	const struct json *entry, *form_data;
	struct reply reply;

	if ((*state = explore_find_cached(call->metadata, key)) != NULL ||
	    call->user->guest != NULL)
		return reply_ok(NULL);
	reply = state_api_get(call, "explore/form_data", key, &entry);
	if ((form_data = json_read_object(call->arena, json_get_str(entry, "form_data"))) != NULL)
		*state = explore_state_of(call->metadata, form_data);
	return reply;
}

struct reply
chart_lookup_unsaved(struct call *call, struct str key, const struct explore_state **state,
    struct str *permalink_key)
{
	if ((*state = explore_find_permalink(call->metadata, key)) == NULL)
		return chart_lookup_state(call, key, state);
	*permalink_key = key;
	return reply_ok(NULL);
}

struct saved_chart *
chart_lookup(struct metadata *m, struct str identifier, const struct dashboard **through)
{
	if (*through == NULL && m->user.guest != NULL &&
	    (*through = chart_find_dashboard(m, identifier)) == NULL)
		return NULL;
	return chart_find(m, identifier, *through);
}

struct saved_chart *
chart_new_unsaved(struct arena *arena)
{
	struct saved_chart *chart = ARENA_NEW(arena, struct saved_chart);

	chart->name = STR("Unsaved chart");
	return chart;
}

bool
chart_take_state(struct saved_chart *chart, const struct explore_state *state)
{
	struct str viz_type = json_get_str(state->form_data, "viz_type");

	if (chart->id != 0 && state->chart_id != 0 && state->chart_id != chart->id)
		return false;
	chart->params = state->form_data;
	chart->dataset_id = state->dataset_id;
	chart->datasource_name = state->dataset_name;
	chart->datasource_type = state->dataset_id != 0 ? STR("table") : STR_NONE;
	if (viz_type.len > 0)
		chart->viz_type = viz_type;
	return true;
}

const struct json *
chart_filters_on_screen(struct call *call, int64_t chart_id)
{
	if (!call->scope.constrains)
		return NULL;
	return json_find(scope_chart_filters(call->arena, &call->scope),
	    json_scalar_text(json_int(call->arena, chart_id)));
}

void
chart_name_parts(struct call *call, const struct saved_chart *chart,
    const struct dashboard *dashboard, struct part_names *names)
{
	part_names_add(names, STR(CHART_ROW_COUNT));
	part_names_add_tree(names, chart->params);
	part_names_add_tree(names, json_get(chart->query_context, "queries"));
	part_names_add_tree(names, chart_filters_on_screen(call, chart->id));
	for (size_t i = 0; dashboard != NULL && i < dashboard->filter_count; i++)
		part_names_add_foreign(names, chart->dataset_id, dashboard->filters[i].column);
}

const struct datasets *
chart_load_dataset(struct call *call, const struct saved_chart *chart,
    const struct dashboard *dashboard, const struct json *request)
{
	struct part_names *names = part_names_new(call->arena);

	chart_name_parts(call, chart, dashboard, names);
	part_names_add_tree(names, request);
	return call_load_datasets(call, &chart->dataset_id, 1, names);
}
