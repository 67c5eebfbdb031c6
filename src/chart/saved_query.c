/*
 * The page never runs a saved query, so only Explore keeps one in step with the settings.  An
 * import, a migration or a call of the API does not, and may update the form data beside it.
 */
#include <ctype.h>

#include "chart/form.h"
#include "chart/query_object.h"
#include "chart/saved_query.h"
#include "query/conditions.h"
#include "timerange/time_range.h"

/* Comparing takes time with the square of the size, and does not yield. */
#define COMPARED_MAX_BYTES 65536

/* Equality that ignores the order of keys, and takes all unset values as equal. */
static bool
is_same(struct arena *arena, const struct json *a, const struct json *b)
{
	if (!chart_is_set(a) || !chart_is_set(b))
		return chart_is_set(a) == chart_is_set(b);
	if (json_kind(a) != json_kind(b) || json_is_scalar(a))
		return json_kind(a) == json_kind(b) && json_scalar_eq(arena, a, b);
	if (json_is(a, JSON_ARRAY)) {
		for (size_t i = 0; i < json_count(a); i++)
			if (!is_same(arena, json_at(a, i), json_at(b, i)))
				return false;
		return json_count(a) == json_count(b);
	}
	JSON_FOREACH (member, a)
		if (!is_same(arena, member->value, json_find(b, member->key)))
			return false;
	JSON_FOREACH (member, b)
		if (chart_is_set(member->value) && json_find(a, member->key) == NULL)
			return false;
	return true;
}

/* Whether a column or a metric is anywhere in the tree. */
static bool
mentions(struct arena *arena, const struct json *tree, const struct json *item)
{
	if (json_has_text(item, "columnType", "BASE_AXIS"))
		item = json_get(item, "sqlExpression");
	if (is_same(arena, tree, item))
		return true;
	JSON_FOREACH (member, tree)
		if (mentions(arena, member->value, item))
			return true;
	return false;
}

static bool
mentions_all(struct arena *arena, const struct json *tree, const struct json *items)
{
	if (json_count(items) > CHART_FIELDS_MAX)
		return false;
	JSON_FOREACH (item, items)
		if (!mentions(arena, tree, item->value))
			return false;
	return true;
}

/* Whether the queries hold only fields that the form names, and all those of its base query. */
static bool
has_same_fields(struct arena *arena, const struct json *form, const struct json *base,
    const struct json *queries)
{
	const struct json *x_axis = json_get(form, "x_axis");
	struct json *fields = json_new_array(arena);

	JSON_FOREACH (query, queries) {
		const struct json *lists[] = { json_get(query->value, "columns"),
			json_get(query->value, "groupby"), json_get(query->value, "metrics") };

		for (size_t i = 0; i < nitems(lists); i++) {
			if (!mentions_all(arena, form, lists[i]))
				return false;
			json_push(fields, lists[i]);
		}
	}
	if (json_is(x_axis, JSON_OBJECT))
		x_axis = json_get(x_axis, "sqlExpression");
	return mentions_all(arena, fields, json_get(base, "metrics")) &&
	    mentions_all(arena, fields, json_get(base, "columns")) &&
	    (!chart_is_set(x_axis) || mentions(arena, fields, x_axis));
}

static const struct json *
range_of(const struct json *query)
{
	const struct json *range = json_get(query, "time_range");

	return time_range_is_open(json_str(range)) ? NULL : range;
}

static bool
has_same_conditions(struct arena *arena, const struct json *base, const struct json *query)
{
	const struct json *extras = json_get(query, "extras"), *wanted = json_get(base, "extras");
	const struct json *grain = json_get(extras, "time_grain_sqla");
	const struct json *limit = json_get(query, "row_limit");

	return is_same(arena, json_get(base, "filters"), json_get(query, "filters")) &&
	    is_same(arena, range_of(base), range_of(query)) &&
	    is_same(arena, json_get(wanted, "where"), json_get(extras, "where")) &&
	    is_same(arena, json_get(wanted, "having"), json_get(extras, "having")) &&
	    (!chart_is_set(grain) || is_same(arena, json_get(wanted, "time_grain_sqla"), grain)) &&
	    (limit == NULL || json_get(base, "row_limit") == NULL ||
		is_same(arena, json_get(base, "row_limit"), limit));
}

static bool
is_stale(struct arena *arena, const struct json *form, const struct json *context)
{
	const struct json *then = json_get(context, "form_data");
	const struct json *queries = json_get(context, "queries");
	const struct json *settings = form_without_styles(arena, form);
	struct json *base;

	if (json_count(then) > 0 && !is_same(arena, settings, form_without_styles(arena, then)))
		return true;

	/* Settings that name only the type contradict nothing. */
	if (json_count(settings) <= 1)
		return false;
	base = chart_base_query(arena, form);
	if (chart_is_set(json_get(form, "server_pagination")))
		json_remove(base, "row_limit");
	return !has_same_fields(arena, settings, base, queries) ||
	    !has_same_conditions(arena, base, json_at(queries, 0));
}

static bool
is_fixed_range(struct str range)
{
	struct str start, end;

	return str_cut(range, " : ", &start, &end) && start.len >= 10 && end.len >= 10 &&
	    isdigit((unsigned char)start.ptr[0]) && start.ptr[4] == '-' &&
	    isdigit((unsigned char)end.ptr[0]) && end.ptr[4] == '-';
}

/* Some types count a shift's days in the browser, from the time range as it was on that day. */
static bool
has_outdated_shift(
    struct arena *arena, const struct json *form, const struct json *query, bool moves_range)
{
	struct str range = json_get_str(query, "time_range");

	if (!chart_is_set(json_get(form, "time_compare")) ||
	    mentions_all(arena, form, json_get(query, "time_offsets")))
		return false;
	JSON_FOREACH (filter, json_get(query, "filters"))
		if (range.len == 0 && predicate_import(filter->value).op == OP_TIME_RANGE)
			range = json_get_str(filter->value, "val");
	return moves_range || !is_fixed_range(range);
}

static bool
is_too_large(struct arena *arena, const struct json *form, const struct json *context)
{
	return json_size(json_get(context, "queries")) > COMPARED_MAX_BYTES ||
	    json_size(form_without_styles(arena, form)) > COMPARED_MAX_BYTES ||
	    json_size(form_without_styles(arena, json_get(context, "form_data"))) >
	    COMPARED_MAX_BYTES;
}

const struct json *
saved_queries(struct arena *arena, const struct json *form, const struct json *context,
    int64_t dataset_id, bool moves_range, const char **error)
{
	const struct json *queries = json_get(context, "queries");
	bool is_whole = json_at(queries, 0) != NULL;
	int64_t source = 0;

	JSON_FOREACH (query, queries)
		is_whole &= json_is(query->value, JSON_OBJECT);
	chart_control_int(json_get(context, "datasource"), "id", &source);
	/* The page has explore_json build a legacy type, so its saved query is a placeholder. */
	if (chart_viz_is_legacy(json_get_str(form, "viz_type")))
		*error = "Superset keeps no true query for a legacy type. Use query_dataset";
	else if (json_count(queries) > SAVED_QUERIES_MAX)
		*error = "it has more than 10 queries";
	else if (!is_whole)
		*error = "it has no saved query. Save it in Superset's Explore";
	else if (is_too_large(arena, form, context))
		*error = "its settings are too large to compare with its saved query";
	else if (source != dataset_id || is_stale(arena, form, context))
		*error = "its saved query is out of date. Save it again in Superset's Explore";
	else if (has_outdated_shift(
		     arena, form_without_styles(arena, form), json_at(queries, 0), moves_range))
		*error = "its saved time shift was counted for another time range";
	else
		return queries;
	return NULL;
}

/* False if nothing in the query takes a grain. */
static bool
put_grain(struct arena *arena, struct json *query, const struct json *grain)
{
	struct json *columns = chart_control_list(arena, query, "columns"), *axis;
	struct json *extras = json_copy(arena, json_get(query, "extras"));
	bool is_taken = json_is_true(json_get(query, "is_timeseries"));

	JSON_FOREACH (column, columns)
		if (json_has_text(column->value, "columnType", "BASE_AXIS")) {
			json_put(axis = json_copy(arena, column->value), "timeGrain", grain);
			json_set_at(columns, column->index, axis);
			is_taken = true;
		}
	json_put(extras, "time_grain_sqla", grain);
	json_put(query, "extras", extras);
	json_put(query, "columns", columns);
	return is_taken;
}

const struct json *
saved_context_patched(struct arena *arena, const struct json *context, const struct json *before,
    const struct json *after)
{
	const struct json *from = chart_base_query(arena, before);
	const struct json *to = chart_base_query(arena, after);
	const struct json *grain = json_get(json_get(to, "extras"), "time_grain_sqla");
	bool keeps_grain =
	    is_same(arena, json_get(json_get(from, "extras"), "time_grain_sqla"), grain);
	struct json *patched = json_copy(arena, context), *query;
	struct json *queries = json_put_array(patched, "queries");

	/* The browser may have counted a time shift from the range, and a second list is not built.
	 */
	if (chart_is_set(json_get(before, "time_compare")) ||
	    json_get(after, "adhoc_filters_b") != NULL)
		return NULL;
	JSON_FOREACH (saved, json_get(context, "queries")) {
		if (!has_same_conditions(arena, from, saved->value) && saved->index > 0)
			return NULL;
		json_push(queries, query = json_copy(arena, saved->value));
		json_put(query, "filters", json_get(to, "filters"));
		json_put_given(query, "time_range", json_get(to, "time_range"));
		if (!keeps_grain && !put_grain(arena, query, grain))
			return NULL;
	}
	json_put(patched, "form_data", after);
	return patched;
}
