/* The controls that change how a chart is drawn, and never its query. */
#include "base/json_merge.h"
#include "chart/form.h"
#include "timerange/time_range.h"

/* The style controls besides those that a type's settings mark as CONTROL_STYLE. */
static const char *const shared_styles[] = { "color_namespace", "color_picker", "color_scheme",
	"column_config", "currency_format", "label_colors", "legendMargin", "legendType",
	"linear_color_scheme", "logAxis", "map_label_colors", "own_color_scheme",
	"shared_label_colors", "show_trend_line", "stack", "x_axis_number_format",
	"y_axis_format_secondary", NULL };

/* Keys that Explore saves in the form data, but that are not controls. */
static const char *const explore_metadata[] = { "annotation_layers", "cache_timeout", "chart_id",
	"dashboardId", "dashboards", "datasource", "force", "queryFields", "result_format",
	"result_type", "slice_id", "slice_name", NULL };

static bool
changes_no_row(const struct json *styles, struct str control, const struct json *value)
{
	return json_lists(styles, control) || str_index(control, explore_metadata) >= 0 ||
	    (json_is(value, JSON_ARRAY) && json_count(value) == 0) ||
	    (str_is(control, "time_range") && time_range_is_open(json_str(value)));
}

/* False becomes "off", so that it differs from an absent control, whose default may be true. */
const struct json *
form_without_styles(struct arena *arena, const struct json *form_data)
{
	const struct json *styles = chart_types_controls(arena, shared_styles, CONTROL_STYLE);
	struct json *rest = json_new_object(arena);

	JSON_FOREACH (control, form_data)
		if (!changes_no_row(styles, control->key, control->value))
			json_add(rest, control->key,
			    json_is_false(control->value) ? json_string(arena, STR("off")) :
							    control->value);
	return rest;
}

bool
form_changes_styles_only(struct arena *arena, const struct json *before, const struct json *after)
{
	return json_equal(arena, json_get(before, "datasource"), json_get(after, "datasource")) &&
	    json_equal(
		arena, form_without_styles(arena, before), form_without_styles(arena, after));
}
