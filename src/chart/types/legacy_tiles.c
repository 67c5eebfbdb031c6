/* The legacy types that are drawn on map tiles. */
#include "chart/legacy_query.h"
#include "chart/settings.h"
#include "query/conditions.h"

/* Superset refuses a grouped map that shows a column by which it is not grouped. */
static const char *
check_groups(const struct query_builder *b, const struct json *label)
{
	const struct json *groups = builder_list(b, "groupby");

	if (json_count(groups) == 0)
		return NULL;
	if (label != NULL && !json_is_text(label, "count") && !json_lists(groups, json_str(label)))
		return "the chart is not grouped by its mapbox_label";
	if (!json_has_text(b->form, "point_radius", "Auto") &&
	    !json_lists(groups, json_get_str(b->form, "point_radius")))
		return "the chart is not grouped by its point_radius";
	if (!json_lists(groups, json_get_str(b->form, "all_columns_x")) ||
	    !json_lists(groups, json_get_str(b->form, "all_columns_y")))
		return "the chart is not grouped by its longitude and latitude";
	return NULL;
}

static const char *
build_mapbox(const struct query_builder *b)
{
	const char *error = legacy_begin(b, false);
	const struct json *label = json_at(builder_list(b, "mapbox_label"), 0);
	struct json *names;

	if (error != NULL)
		return error;
	if (chart_is_set(json_get(b->query, "columns")))
		return check_groups(b, label);
	if ((error = legacy_put(b, "columns", WORDS("all_columns_x", "all_columns_y"))) != NULL)
		return error;
	if (json_is_text(label, "count"))
		return "the chart's label is a count, but it has no dimension";
	names = json_copy(b->arena, json_get(b->query, "columns"));
	if (label != NULL)
		json_push(names, label);
	if (!json_has_text(b->form, "point_radius", "Auto"))
		json_append(names, builder_list(b, "point_radius"));
	legacy_put_sorted_columns(b, names);
	return NULL;
}

/* Append the columns that hold a position.  False if the control names none. */
static bool
add_position(struct json *names, const struct json *position)
{
	static const char *const keys[][2] = { { "latlong", "lonCol" }, { "latlong", "latCol" },
		{ "delimited", "lonlatCol" }, { "geohash", "geohashCol" } };
	size_t before = json_count(names);

	for (size_t i = 0; i < nitems(keys); i++) {
		if (!json_has_text(position, "type", keys[i][0]))
			continue;
		if (json_get_str(position, keys[i][1]).len == 0)
			return false;
		json_push(names, json_get(position, keys[i][1]));
	}
	return json_count(names) > before;
}

/* A layer with these filters no longer takes the older controls for its conditions. */
static const char *
filter_nulls(const struct query_builder *b, const struct json *positions)
{
	struct json *filters = json_copy(b->arena, json_get(b->query, "filters"));
	struct json *names = chart_append_new(json_new_array(b->arena), positions);

	if (!builder_sets(b, "filter_nulls"))
		return NULL;
	if (builder_sets(b, "filters") || builder_sets(b, "where") || builder_sets(b, "having"))
		return "the chart's filters are in an older form. Save it again in Explore";
	chart_append_new(names, builder_list(b, "line_column"));
	JSON_FOREACH (name, names) {
		struct json *filter = json_push_object(filters);

		if (legacy_displaces(b->query, json_str(name->value)))
			return "the chart's position is its time column";
		json_put(filter, "col", name->value);
		json_put_cstr(filter, "op", "IS NOT NULL");
	}
	json_put(b->query, "filters", filters);
	return NULL;
}

static const struct json *
radius_metric(const struct query_builder *b)
{
	const struct json *radius = json_get(b->form, "point_radius_fixed");
	struct json *metrics = json_new_array(b->arena);

	if (json_has_text(radius, "type", "metric"))
		json_append(metrics, chart_control_list(b->arena, radius, "value"));
	return metrics;
}

/* `shape' is the control whose column comes last, or NULL. */
static const char *
build_layer(const struct query_builder *b, const char *const *positions, const struct json *metrics,
    const char *shape)
{
	bool takes_time = str_index(json_get_str(b->form, "viz_type"),
			      WORDS("deck_arc", "deck_path", "deck_polygon", "deck_scatter",
				  "deck_screengrid")) >= 0;
	const char *error = legacy_begin(b, takes_time && builder_sets(b, "time_grain_sqla"));
	struct json *names = json_new_array(b->arena);

	if (error != NULL)
		return error;
	for (; positions != NULL && *positions != NULL; positions++)
		if (!add_position(names, json_get(b->form, *positions)))
			return arena_printf(b->arena, "the chart does not set %s", *positions);
	if (shape != NULL && !builder_sets(b, shape))
		return arena_printf(b->arena, "the chart does not set %s", shape);
	if ((error = filter_nulls(b, names)) != NULL)
		return error;
	if (json_count(metrics) > 0) {
		chart_append_new(json_put_array(b->query, "metrics"), metrics);
		builder_order_by(
		    b, json_at(metrics, 0), json_is_false(json_get(b->query, "order_desc")));
	} else if (chart_is_set(json_get(b->query, "columns")) ||
	    (shape != NULL && legacy_first_metric(b) != NULL)) {
		return "the chart has dimensions or metrics of another type, which hide its own";
	}
	json_append(names, builder_list(b, "dimension"));
	json_append(names, builder_list(b, "js_columns"));
	legacy_put_sorted_columns(b, names);
	if (shape != NULL)
		json_put(b->query, "columns",
		    chart_append_new(json_copy(b->arena, json_get(b->query, "columns")),
			builder_list(b, shape)));
	return NULL;
}

static const char *
build_deck(const struct query_builder *b)
{
	struct str viz = json_get_str(b->form, "viz_type");
	const struct json *size = builder_list(b, "size");

	if (str_is(viz, "deck_scatter"))
		return build_layer(b, WORDS("spatial"), radius_metric(b), NULL);
	if (str_is(viz, "deck_arc"))
		return build_layer(b, WORDS("start_spatial", "end_spatial"), size, NULL);
	if (str_is(viz, "deck_path"))
		return build_layer(b, NULL, size, "line_column");
	if (str_is(viz, "deck_polygon"))
		return build_layer(b, NULL,
		    chart_append_new(builder_list(b, "metric"), radius_metric(b)), "line_column");
	if (str_is(viz, "deck_geojson"))
		return build_layer(b, NULL, NULL, "geojson");
	return build_layer(b, WORDS("spatial"), size, NULL);
}

/* clang-format off */

#define DECK_DEFAULTS LEGACY_ROWS ",\"filter_nulls\":true"

LEGACY_TYPE(mapbox, build_mapbox, LEGACY_ROWS ",\"point_radius\":\"Auto\"",
	VIZZES({ "mapbox", NULL, 0 }), .insight = "The page merges nearby points into clusters.",
	.shape = SHAPE_WIDE);
LEGACY_TYPE(deck_shapes, build_deck, DECK_DEFAULTS,
	VIZZES({ "deck_scatter", NULL, VIZ_SCHEME }, { "deck_arc", NULL, VIZ_SCHEME },
	       { "deck_path", NULL, 0 }, { "deck_polygon", NULL, 0 }, { "deck_geojson", NULL, 0 }),
	.varies_by_release = true,
	.shape = SHAPE_WIDE);
LEGACY_TYPE(deck_cells, build_deck, DECK_DEFAULTS,
	VIZZES({ "deck_grid", NULL, VIZ_SCHEME }, { "deck_screengrid", NULL, 0 },
	       { "deck_hex", NULL, VIZ_SCHEME }, { "deck_heatmap", NULL, 0 },
	       { "deck_contour", NULL, 0 }),
	.varies_by_release = true,
	.insight = "These rows are single points; the page merges those that are near each other.",
	.shape = SHAPE_WIDE);

/* clang-format on */
