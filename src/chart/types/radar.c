#include "chart/settings.h"

static void
finish(struct form *form, const struct json *config UNUSED)
{
	form_check_labels(form, WORDS("groupby", "metrics"));
}

/* The page ignores timeseries_limit_metric, though that is the control which it shows. */
static const char *
build_queries(const struct query_builder *b)
{
	const struct json *chosen = json_at(builder_list(b, "series_limit_metric"), 0);

	builder_order_by(
	    b, chosen != NULL ? chosen : json_at(json_get(b->query, "metrics"), 0), false);
	return NULL;
}

/* clang-format off */

static const struct chart_setting settings[] = {
	{ REFS("metrics"), "metrics", CONTROL_METRICS },
	{ OPTIONAL_REFS("groupby", .aliases = WORDS("group_by")), "groupby", CONTROL_COLUMNS },
	{ FLAG("show_legend"), "show_legend", CONTROL_STYLE },
	{ NUMBER_FORMAT("number_format"), "number_format", CONTROL_STYLE },
	{ TIME_FORMAT("date_format"), "date_format", CONTROL_STYLE },
	ROW_LIMIT(10000),
	SETTINGS_END,
};

const struct chart_type chart_type_radar = {
	.name = "radar", .label = "radar chart", .purpose = "comparing several metrics",
	.vizzes = VIZZES({ "radar", NULL, VIZ_SCHEME }),
	.settings = settings,
	.example = "{\"metrics\":[" EXAMPLE_METRIC ",{\"name\":\"quantity\"},{\"name\":\"unit_price\"}],\"groupby\":[{\"name\":\"category\"}]}",
	.presets = "{\"row_limit\":10,\"groupby\":[]}",
	.defaults = "{\"groupby\":[],\"metrics\":[],\"row_limit\":10}",
	.varies_by_release = true,
	.finish = finish,
	.regrouping = REGROUP_GROUPBY,
	.build_queries = build_queries,
};

/* clang-format on */
