#include "chart/legacy_query.h"
#include "chart/settings.h"

static void
finish(struct form *form, const struct json *config)
{
	if (json_is_true(json_get(config, "show_bubbles")) &&
	    !chart_is_set(json_get(form->data, "secondary_metric")))
		form_fail(form, "show_bubbles needs a secondary_metric, which sizes the bubbles.");
	form_check_labels(form, WORDS("entity", "metric"));
}

static const char *
build_queries(const struct query_builder *b)
{
	const char *error;

	if ((error = legacy_begin(b, false)) != NULL ||
	    (error = legacy_put(b, "columns", WORDS("entity"))) != NULL)
		return error;
	return builder_sets(b, "metric") ? builder_sort_by_metric(b) : "the chart has no metric";
}

static const char *
scheme_obstacle(const struct form *form)
{
	if (json_has_text(form->data, "color_by", "country"))
		return NULL;
	return "the map is shaded by its metric";
}

/* clang-format off */

static const struct chart_setting settings[] = {
	{ REF("entity"), "entity", CONTROL_COLUMN },
	{ { "country_format", ARG_STRING, ARG_REQUIRED, .choices = WORDS("name", "cca2", "cca3", "cioc"),
	    .description = "What entity holds: English names, two- or three-letter ISO codes, or Olympic codes." },
	  "country_fieldtype", CONTROL_OPTION },
	{ REF("metric"), "metric", CONTROL_METRIC },
	{ OPTIONAL_REF("secondary_metric"), "secondary_metric", CONTROL_METRIC },
	{ FLAG("show_bubbles"), "show_bubbles", CONTROL_STYLE },
	{ COUNT("max_bubble_size", 100), "max_bubble_size", CONTROL_STYLE },
	{ FLAG("sort_by_metric"), "sort_by_metric", CONTROL_OPTION },
	{ NUMBER_FORMAT("number_format"), "y_axis_format", CONTROL_STYLE },
	ROW_LIMIT(10000),
	SETTINGS_END,
};

const struct chart_type chart_type_world_map = {
	.name = "world_map", .label = "world map", .purpose = "countries",
	.shape = SHAPE_WIDE,
	.vizzes = VIZZES({ "world_map", "bar", VIZ_SCHEME }),
	.settings = settings,
	.example = "{\"entity\":{\"name\":\"country\"},\"country_format\":\"name\",\"metric\":" EXAMPLE_METRIC "}",
	.presets = "{" LEGACY_ROWS ",\"max_bubble_size\":\"25\"}",
	.defaults = "{" LEGACY_ROWS "}",
	.is_legacy = true,
	.insight = "The page leaves out the rows whose country it does not know.",
	.scheme_obstacle = scheme_obstacle,
	.finish = finish,
	.regrouping = REGROUP_NEVER,
	.build_queries = build_queries,
};

/* clang-format on */
