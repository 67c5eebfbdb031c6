/* A map with a small chart at each place.  It holds a copy of that chart's settings, as text. */
#include "chart/query_object.h"
#include "chart/settings.h"

/* The page assumes no defaults for the copy, so each control that has one is set to null. */
static struct json *
inner_form(const struct query_builder *b, const struct chart_type *type, const struct json *params)
{
	const struct json *defaults = json_literal(b->arena, type->defaults);
	struct json *form = json_copy(b->arena, params), *groups = builder_list(b, "geom_column");

	JSON_FOREACH (control, defaults)
		if (json_find(form, control->key) == NULL)
			json_set(form, control->key, NULL);
	json_append(groups, chart_control_list(b->arena, params, "groupby"));
	json_put(form, "groupby", groups);
	json_put_given(form, "extra_form_data", json_get(b->form, "extra_form_data"));
	return form;
}

static const char *
build_queries(const struct query_builder *b)
{
	const struct json *chart =
	    json_read(b->arena, json_get_str(b->form, "selected_chart"), NULL);
	const struct json *params = json_read(b->arena, json_get_str(chart, "params"), NULL);
	const struct chart_type *type = chart_type_of(json_get_str(chart, "viz_type"));
	const struct json *queries;
	struct json *form;
	const char *error;

	if (!json_is(params, JSON_OBJECT) || !builder_sets(b, "geom_column"))
		return "the map lacks its chart or its geometry column";
	if (type == NULL || type->is_legacy || type->varies_by_release ||
	    type->build_queries == build_queries)
		return "facetd cannot build the query of a map of this type of chart";
	if (!str_eq(json_get_str(params, "datasource"), json_get_str(b->form, "datasource")))
		return "the map's chart is of another dataset";
	if (chart_is_set(json_get(params, "extra_form_data")))
		return "the map's chart was saved with a dashboard's filters";
	json_put(form = inner_form(b, type, params), "viz_type", json_get(chart, "viz_type"));
	if ((queries = chart_queries(b->arena, form, &error)) == NULL)
		return error;

	/* Nothing of the map's own base query is sent. */
	JSON_FOREACH (member, json_copy(b->arena, b->query))
		json_remove(b->query, member->key.ptr);
	JSON_FOREACH (member, json_at(queries, 0))
		json_set(b->query, member->key, member->value);
	for (size_t i = 1; i < json_count(queries); i++)
		json_push(b->queries, json_at(queries, i));
	return NULL;
}

/* clang-format off */

const struct chart_type chart_type_cartodiagram = {
	.name = "cartodiagram", .label = "map of charts",
	.vizzes = VIZZES({ "cartodiagram", NULL, 0 }),
	.defaults = "{}",
	.is_static = true,
	.insight = "The page draws one chart for each value of the geometry column.",
	.build_queries = build_queries,
};

/* clang-format on */
