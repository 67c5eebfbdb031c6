/* Changes that suit a chart of any type, each stored where that type's page reads it. */
#include "chart/control.h"
#include "chart/ref.h"
#include "filter/predicates.h"

/* Superset 4.1's schemes for categories.  A site may add its own. */
static const char *const schemes[] = { "blueToGreen", "bnbColors", "colorsOfRainbow",
	"d3Category10", "d3Category20", "d3Category20b", "d3Category20c", "echarts4Colors",
	"echarts5Colors", "googleCategory10c", "googleCategory20c", "lyftColors", "modernSunset",
	"presetColors", "redToYellow", "supersetAndPresetColors", "supersetColors", "wavesOfBlue",
	NULL };

const char *const form_patch_members[] = { "add_filters", "remove_filters", "time_range",
	"time_grain", "color_scheme", NULL };

/* Explore saves every control of a type, so one that is unknown here shows which it has. */
static bool
is_plugin_with(const struct form *form, unsigned traits, const char *control)
{
	return (traits & VIZ_UNSURE) != 0 && json_get(form->data, control) != NULL;
}

static bool
has_setting(const struct chart_type *type, const char *name)
{
	const struct chart_setting *setting = type != NULL ? type->settings : NULL;

	for (; setting != NULL && setting->arg.name != NULL; setting++)
		if (str_is(str_from(setting->arg.name), name))
			return true;
	return false;
}

/* Why the color scheme would have no effect, or NULL. */
static const char *
scheme_obstacle(const struct form *form, struct str viz)
{
	const struct chart_type *type = chart_type_of(viz);
	unsigned traits = chart_viz_traits(viz);

	if ((traits & VIZ_SCHEME) == 0 && !is_plugin_with(form, traits, "color_scheme"))
		return has_setting(type, "linear_color_scheme") ?
		    "the chart is shaded by its metric, so set a config's linear_color_scheme" :
		    "this type of chart has no color scheme";
	return type != NULL && type->scheme_obstacle != NULL ? type->scheme_obstacle(form) : NULL;
}

static void
check_scheme(struct form *form)
{
	const char *obstacle = scheme_obstacle(form, json_get_str(form->data, "viz_type"));
	struct str scheme = json_get_str(form->data, "color_scheme");
	struct buf known = { .arena = form->arena };

	if (obstacle != NULL) {
		form_warn(form, "color_scheme has no effect: %s.", obstacle);
	} else if (str_index(scheme, schemes) < 0) {
		for (const char *const *name = schemes; *name != NULL; name++)
			buf_join(&known, ", ", "%s", *name);
		form_warn(form,
		    "The color scheme \"%.*s\" has no effect unless the site defines it. Superset's own are %.*s.",
		    STR_ARG(scheme), STR_ARG(buf_str(&known)));
	}
}

void
form_check_names(struct form *form, const struct json *given)
{
	struct str grain = json_get_str(given, "time_grain");

	if (json_given(given, "color_scheme") != NULL)
		check_scheme(form);
	if (grain.len > 0 && !dataset_offers_grain(form->dataset, grain))
		form_warn(form,
		    "This database may not offer the time grain %.*s."
		    " The usual ones are hour, day, week, month, quarter and year.",
		    STR_ARG(grain));
}

/* The page gives the grain only to the columns that temporal_columns_lookup marks. */
static bool
mark_time_columns(struct form *form, const char *control)
{
	const struct json *saved = json_get(form->data, "temporal_columns_lookup");
	struct json *marks = json_copy(form->arena, json_is(saved, JSON_OBJECT) ? saved : NULL);
	bool found = false;

	JSON_FOREACH (column, chart_control_list(form->arena, form->data, control))
		if (ref_is_time(form->dataset, column->value)) {
			json_set(marks, json_str(column->value), json_boolean(true));
			found = true;
		}
	if (found)
		json_put(form->data, "temporal_columns_lookup", marks);
	return found;
}

static const char *
prepare_grouped_grain(struct form *form, const struct chart_type *type)
{
	const char *obstacle = type->grain_obstacle != NULL ? type->grain_obstacle(form) : NULL;
	bool is_marked = false;

	if (obstacle != NULL)
		return obstacle;
	for (const char *const *control = type->grain_controls; *control != NULL; control++)
		is_marked |= mark_time_columns(form, *control);
	return is_marked ? NULL : "the chart is not grouped by a time column";
}

/* Returns why the time grain would have no effect, or NULL once the chart is ready for one. */
static const char *
prepare_grain(struct form *form, struct str viz)
{
	const struct json *x = json_get(form->data, "x_axis");
	bool has_time = chart_is_set(json_get(form->data, "granularity_sqla"));
	const struct chart_type *type = chart_type_of(viz);
	unsigned traits = chart_viz_traits(viz);
	bool has_axis = (traits & VIZ_AXIS) != 0;

	if (has_axis && chart_is_set(json_get(x, "timeGrain")))
		return "the x-axis has a grain of its own";
	if (has_axis && chart_is_set(x))
		return ref_is_time(form->dataset,
			   json_is(x, JSON_OBJECT) ? json_get(x, "sqlExpression") : x) ?
		    NULL :
		    "the x-axis is not a time column";
	if (has_axis || (traits & VIZ_GRAIN) != 0)
		return has_time ? NULL : "the chart has no time column";
	if (type != NULL && type->grain_controls != NULL && (traits & VIZ_UNSURE) == 0)
		return prepare_grouped_grain(form, type);
	return is_plugin_with(form, traits, "time_grain_sqla") ?
	    NULL :
	    "this type of chart has no time grain";
}

static void
put_unless(struct form *form, const struct json *patch, const char *member, const char *control,
    const char *obstacle)
{
	if (obstacle != NULL)
		form_fail(form, "%s would have no effect: %s.", member, obstacle);
	json_put(form->data, control, json_get(patch, member));
	form_drop_override(form, control);
}

void
form_drop_override(struct form *form, const char *control)
{
	const struct json *saved = json_get(form->data, "extra_form_data");
	struct json *rest;

	if (json_get(saved, control) == NULL)
		return;
	json_remove(rest = json_copy(form->arena, saved), control);
	json_put(form->data, "extra_form_data", rest);
}

void
form_patch(struct form *form, const struct json *patch)
{
	struct str viz = json_get_str(form->data, "viz_type");

	if (str_is(viz, "deck_multi"))
		form_fail(form, "This map only gathers other charts as its layers; change those.");
	if (str_is(viz, "cartodiagram"))
		form_fail(form,
		    "This map draws a copy of another chart; change that one, and choose it again in"
		    " Explore.");
	JSON_FOREACH (column, json_get(patch, "remove_filters"))
		form_remove_filters(form, json_str(column->value));
	if (json_given(patch, "add_filters") != NULL)
		form_add_filters(form, json_get(patch, "add_filters"));
	if (json_given(patch, "time_range") != NULL)
		form_put_time_range(form, json_get_str(patch, "time_range"));
	if (json_given(patch, "time_grain") != NULL)
		put_unless(form, patch, "time_grain", "time_grain_sqla", prepare_grain(form, viz));
	if (json_given(patch, "color_scheme") != NULL)
		put_unless(form, patch, "color_scheme", "color_scheme", scheme_obstacle(form, viz));
	form_check_names(form, patch);
	form_check_analytics(form);
}
