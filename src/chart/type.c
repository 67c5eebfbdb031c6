#include "chart/type.h"

#define CHART_TYPE(name) extern const struct chart_type chart_type_##name;
#define READ_ONLY_TYPE(name) CHART_TYPE(name)
#include "chart/type_list.h"

const struct chart_type *const chart_types[] = {
#define CHART_TYPE(name) &chart_type_##name,
#include "chart/type_list.h"
	NULL
};

static const struct chart_type *const readable_types[] = {
#define CHART_TYPE(name) &chart_type_##name,
#define READ_ONLY_TYPE(name) CHART_TYPE(name)
#include "chart/type_list.h"
};

const char *const chart_type_names[] = {
#define CHART_TYPE(name) #name,
#include "chart/type_list.h"
	NULL
};

const struct chart_synonym *
chart_type_synonym(const struct chart_type *type, struct str word)
{
	for (const struct chart_synonym *s = type->synonyms; s != NULL && s->word != NULL; s++)
		if (str_is(word, s->word))
			return s;
	return NULL;
}

const struct chart_type *
chart_type_find(struct str word)
{
	CHART_TYPE_FOREACH (type)
		if (str_is(word, type->name) || str_is(word, type->vizzes[0].viz_type) ||
		    chart_type_synonym(type, word) != NULL)
			return type;
	return NULL;
}

const struct chart_viz *
chart_type_viz(const struct chart_type *type, struct str viz_type)
{
	for (const struct chart_viz *viz = type->vizzes; viz->viz_type != NULL; viz++)
		if (str_is(viz_type, viz->viz_type))
			return viz;
	return NULL;
}

const struct chart_type *
chart_type_of(struct str viz_type)
{
	for (size_t i = 0; i < nitems(readable_types); i++)
		if (chart_type_viz(readable_types[i], viz_type) != NULL)
			return readable_types[i];
	return NULL;
}

unsigned
chart_viz_traits(struct str viz_type)
{
	const struct chart_type *type = chart_type_of(viz_type);

	if (type != NULL)
		return chart_type_viz(type, viz_type)->traits;
	return str_starts(viz_type, "echarts_") ? VIZ_XY : VIZ_UNSURE;
}

bool
chart_viz_is_legacy(struct str viz_type)
{
	static const char *const unbuilt[] = { "dual_line", "filter_box", "line_multi",
		"pivot_table", "sunburst", "treemap", NULL };
	const struct chart_type *type = chart_type_of(viz_type);

	return type != NULL ? type->is_legacy :
			      str_index(viz_type, unbuilt) >= 0 || str_starts(viz_type, "deck_");
}

/* Explore and facetd both put a new chart's time filter on its axis, if that is a time. */
static bool
has_time_axis(const struct json *form_data)
{
	struct str axis = json_get_str(form_data, "x_axis");

	JSON_FOREACH (filter, json_get(form_data, "adhoc_filters"))
		if (json_has_text(filter->value, "operator", "TEMPORAL_RANGE") &&
		    str_eq(json_get_str(filter->value, "subject"), axis))
			return true;
	return axis.len == 0 || str_eq(json_get_str(form_data, "granularity_sqla"), axis);
}

enum chart_shape
chart_shape(struct str viz_type, const struct json *form_data)
{
	const struct chart_type *type = chart_type_of(viz_type);
	const struct chart_viz *viz = type != NULL ? chart_type_viz(type, viz_type) : NULL;

	if (viz == NULL)
		return SHAPE_COMPACT;
	if ((viz->traits & VIZ_AXIS) == 0)
		return type->shape;
	if (type->shape == SHAPE_NUMBER)
		return SHAPE_NUMBER_WITH_TREND;
	return str_is(str_from(viz->mark), "line") || has_time_axis(form_data) ? type->shape :
										 SHAPE_COMPACT;
}

const char *
chart_type_obstacle(const struct chart_type *type, const struct user *user)
{
	return type->site_obstacle != NULL ? type->site_obstacle(user) : NULL;
}

struct json *
chart_type_example(struct arena *arena, const struct chart_type *type)
{
	return json_literal(
	    arena, arena_printf(arena, "{\"chart_type\":\"%s\",%s", type->name, type->example + 1));
}

const struct json *
chart_types_controls(struct arena *arena, const char *const *shared, unsigned kinds)
{
	struct json *names = json_words(arena, shared);

	CHART_TYPE_FOREACH (type)
		for (const struct chart_setting *s = type->settings; s->arg.name != NULL; s++)
			if ((s->kind & kinds) != 0 && !json_lists(names, str_from(s->control)))
				json_push_cstr(names, s->control);
	return names;
}

/* Types of one purpose are named together, in the place of the last. */
const char *
chart_types_advice(struct arena *arena)
{
	struct json *groups = json_new_object(arena);
	struct buf advice = { .arena = arena };

	CHART_TYPE_FOREACH (type) {
		struct str earlier = json_get_str(groups, type->purpose);

		json_remove(groups, type->purpose);
		json_put_printf(groups, type->purpose, "%.*s%s`%s`", STR_ARG(earlier),
		    earlier.len > 0 ? " or " : "", type->name);
	}
	JSON_FOREACH (group, groups)
		buf_join(&advice, ", ", "%.*s for %.*s", STR_ARG(json_str(group->value)),
		    STR_ARG(group->key));
	return buf_str(&advice).ptr;
}
