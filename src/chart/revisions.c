#include <math.h>

#include "base/yield.h"
#include "chart/control.h"
#include "chart/revisions.h"

#define SHARE_TOLERANCE 1e-9

static const struct json *
find_step(const struct json *query, const char *operation)
{
	return json_item_with(json_get(query, "post_processing"), "operation", str_from(operation));
}

/* Whether the query has one of the `earlier' steps and, after it, the `later' one. */
static bool
has_order(const struct json *query, const char *const *earlier, const char *later)
{
	bool has_earlier = false;

	JSON_FOREACH (step, json_get(query, "post_processing")) {
		if (has_earlier && json_has_text(step->value, "operation", later))
			return true;
		has_earlier |= str_index(json_get_str(step->value, "operation"), earlier) >= 0;
	}
	return false;
}

static bool
has_time_without_grain(const struct json *form, const struct json *query)
{
	JSON_FOREACH (column, json_get(query, "columns")) {
		struct str name = json_str(column->value);

		if (json_is(column->value, JSON_STRING) &&
		    (json_is_true(json_find(json_get(form, "temporal_columns_lookup"), name)) ||
			str_eq(name, json_get_str(form, "granularity_sqla"))))
			return chart_is_set(json_get(json_get(query, "extras"), "time_grain_sqla"));
	}
	return false;
}

/* Each test is for 4.1's form of the query, so one that a later page has saved passes. */
static const char *
find_doubt(const struct release *release, const struct json *form, const struct json *query)
{
	if (release->may_resample_first &&
	    has_order(query, WORDS("rolling", "cum", "compare"), "resample"))
		return "this release may resample before it applies a window or a comparison";
	if (!release->has_unreleased_charts)
		return NULL;
	if (chart_is_set(json_get(query, "time_offsets")) &&
	    has_order(query, WORDS("rename"), "contribution") &&
	    json_has_text(
		json_get(find_step(query, "contribution"), "options"), "orientation", "row"))
		return "this release may give each time shift shares of its own";
	if (json_has_text(form, "viz_type", "sunburst_v2") && has_time_without_grain(form, query))
		return "this release may give the time grain to a sunburst's levels";
	return NULL;
}

struct json *
chart_revise(struct arena *arena, const struct release *release, const struct json *form,
    const struct json *queries, const char **error)
{
	struct json *revised = json_new_array(arena), *query;
	int64_t limit;

	JSON_FOREACH (given, queries) {
		if ((*error = find_doubt(release, form, given->value)) != NULL)
			return NULL;
		if (release->limits_row_count &&
		    json_is_true(json_get(given->value, "is_rowcount")) &&
		    chart_control_int(form, "row_limit", &limit)) {
			json_push(revised, query = json_copy(arena, given->value));
			json_put_int(query, "row_limit", limit);
		} else {
			json_push(revised, given->value);
		}
	}
	return queries != NULL ? revised : NULL;
}

size_t
chart_totals_query(const struct release *release, const struct json *queries)
{
	if (!release->shares_by_totals || find_step(json_at(queries, 0), "contribution") == NULL)
		return 0;
	JSON_FOREACH (query, queries)
		if (!chart_is_set(json_get(query->value, "columns")) &&
		    chart_is_set(json_get(query->value, "metrics")) &&
		    !chart_is_set(json_get(query->value, "post_processing")))
			return query->index;
	return 0;
}

/* NAN if the table lacks the cell.  As in Superset's shares, a null counts as 0. */
static double
number_at(const struct cell_table *table, size_t row, size_t column)
{
	return row < table->height && column < table->width ?
	    cell_to_double(&cell_table_row(table, row)[column]) :
	    NAN;
}

bool
chart_shares_fit(
    const struct json *query, const struct cell_table *rows, const struct cell_table *totals)
{
	const struct json *options = json_get(find_step(query, "contribution"), "options");
	const struct json *new_names = json_get(options, "rename_columns");

	JSON_FOREACH (name, json_get(options, "columns")) {
		size_t values = cell_table_column(rows, json_str(name->value));
		size_t shares = cell_table_column(rows, json_str(json_at(new_names, name->index)));
		double total =
		    number_at(totals, 0, cell_table_column(totals, json_str(name->value)));

		yield_point();
		for (size_t i = 0; i < rows->height; i++) {
			double value = number_at(rows, i, values);

			if (!islessequal(fabs(number_at(rows, i, shares) * total - value),
				SHARE_TOLERANCE * fabs(value)))
				return false;
		}
	}
	return true;
}
