/* Bars from a start to an end, in a lane for each category.  Superset has it from 6.0 on. */
#include "chart/settings.h"

static const char *
site_obstacle(const struct user *user)
{
	return user->release->has_gantt ?
	    NULL :
	    "This site cannot draw a Gantt chart, which needs Superset 6.0 or later.";
}

static void
finish(struct form *form, const struct json *config)
{
	for (const char *const *end = WORDS("start_time", "end_time"); *end != NULL; end++)
		if (json_given(config, *end) != NULL &&
		    !ref_is_time(form->dataset, json_get(form->data, *end)))
			form_fail(form, "%s must be a time column.", *end);
	form_check_labels(form, WORDS("start_time", "end_time", "y_axis", "tooltip_metrics"));
	if (json_is_true(json_get(config, "subcategories")) &&
	    !chart_is_set(json_get(form->data, "series")))
		form_fail(form, "subcategories needs series.");
	if (json_given(config, "order_by") == NULL)
		return;
	json_put_array(form->data, "order_by_cols");
	JSON_FOREACH (sort, json_get(config, "order_by"))
		setting_add_sort(form, json_get_str(sort->value, "column"),
		    !json_is_false(json_get(sort->value, "ascending")));
}

/* The list of metrics is sent even if it is empty, so Superset merges equal rows. */
static const char *
build_queries(const struct query_builder *b)
{
	struct json *sorted = json_new_array(b->arena);

	if (!builder_sets(b, "start_time") || !builder_sets(b, "end_time") ||
	    !builder_sets(b, "y_axis"))
		return "the Gantt chart lacks its start, its end or its y-axis";
	JSON_FOREACH (pair, json_get(b->query, "orderby"))
		json_push(sorted, json_at(pair->value, 0));
	json_put(b->query, "columns", sorted);
	builder_lead_columns(
	    b, WORDS("start_time", "end_time", "y_axis", "series", "tooltip_columns"));
	json_put(b->query, "metrics", builder_list(b, "tooltip_metrics"));
	json_put(b->query, "series_columns", builder_list(b, "series"));
	return NULL;
}

/* clang-format off */

static const struct chart_setting settings[] = {
	{ REF("start_time"), "start_time", CONTROL_COLUMN },
	{ REF("end_time"), "end_time", CONTROL_COLUMN },
	{ REF("category", .description = "Each value gets a lane."), "y_axis", CONTROL_COLUMN },
	{ OPTIONAL_REF("series", .description = "Each value gets a color."), "series", CONTROL_COLUMN },
	{ FLAG("subcategories"), "subcategories", CONTROL_STYLE },
	{ OPTIONAL_REFS("tooltip_columns"), "tooltip_columns", CONTROL_COLUMNS },
	{ OPTIONAL_REFS("tooltip_metrics"), "tooltip_metrics", CONTROL_METRICS },
	{ .arg = LIST_WITH(ARG_NULLABLE, 0, setting_sort, "order_by", .description = "Ascending by default.") },
	{ FLAG("zoomable"), "zoomable", CONTROL_STYLE },
	{ FLAG("show_legend"), "show_legend", CONTROL_STYLE },
	{ SIDE("legend_orientation"), "legendOrientation", CONTROL_STYLE },
	{ TEXT("x_axis_title"), "x_axis_title", CONTROL_STYLE },
	{ TEXT("y_axis_title"), "y_axis_title", CONTROL_STYLE },
	ROW_LIMIT(50000),
	SETTINGS_END,
};

const struct chart_type chart_type_gantt = {
	.name = "gantt", .label = "Gantt chart", .purpose = "tasks over time (from Superset 6.0)",
	.shape = SHAPE_WIDE,
	.vizzes = VIZZES({ "gantt_chart", NULL, VIZ_SCHEME }),
	.settings = settings,
	.example = "{\"start_time\":{\"name\":\"order_date\"},\"end_time\":{\"name\":\"shipped_at\"},"
		   "\"category\":{\"name\":\"country\"}}",
	.presets = "{\"row_limit\":10000,\"x_axis_title_margin\":30,\"y_axis_title_margin\":30}",
	.defaults = "{\"row_limit\":10000}",
	.is_static = true,
	.time_control = "start_time",
	.site_obstacle = site_obstacle,
	.finish = finish,
	.build_queries = build_queries,
};

/* clang-format on */
