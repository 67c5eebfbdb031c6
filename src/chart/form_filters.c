/* A chart's filters, and the one among them that holds its time column and time range. */
#include "base/json_merge.h"
#include "chart/query_object.h"
#include "chart/ref.h"
#include "query/conditions.h"
#include "timerange/time_range.h"

/* A config has fewer operators than predicate_op_names, and spells "==" as "=". */
const char *const form_filter_operators[] = { "=", "!=", ">", "<", ">=", "<=", "LIKE", "ILIKE",
	"NOT LIKE", "IN", "NOT IN", "IS NULL", "IS NOT NULL", NULL };

static const struct json *
filter_new(struct arena *arena, const struct json *column, struct str op, const struct json *value)
{
	struct json *filter = json_new_object(arena);

	json_put_cstr(filter, "expressionType", "SIMPLE");
	json_put_cstr(filter, "clause", "WHERE");
	json_put(filter, "subject", column);
	json_put_str(filter, "operator", str_is(op, "=") ? STR("==") : op);
	json_put(filter, "comparator", value);
	return filter;
}

static bool
is_time_filter(const struct json *filter)
{
	return operator_takes(json_get_str(filter, "operator")) == TAKES_RANGE;
}

/* Whether a config can express a saved filter.  If so, leaving the filter out removes it. */
static bool
is_config_filter(const struct json *filter)
{
	struct str op = json_get_str(filter, "operator");

	/* A config's "=" is saved as "==". */
	return json_has_text(filter, "expressionType", "SIMPLE") &&
	    json_has_text(filter, "clause", "WHERE") &&
	    (str_is(op, "==") || (!str_is(op, "=") && str_index(op, form_filter_operators) >= 0)) &&
	    json_is(json_get(filter, "subject"), JSON_STRING);
}

static const struct json *
find_equal_filter(struct arena *arena, const struct json *filters, const struct json *filter)
{
	const struct json *value = json_given(filter, "comparator");

	JSON_FOREACH (other, filters)
		if (json_equal(
			arena, json_get(other->value, "subject"), json_get(filter, "subject")) &&
		    json_equal(
			arena, json_get(other->value, "operator"), json_get(filter, "operator")) &&
		    json_equal(arena, json_given(other->value, "comparator"), value))
			return other->value;
	return NULL;
}

static const struct json *
filter_of(struct form *form, const struct json *given)
{
	struct str op = json_get_str(given, "op");
	const struct json *value = json_given(given, "value");
	enum operator_takes takes = operator_takes(op);

	if (takes == TAKES_NOTHING && value != NULL)
		form_fail(form, "A filter with the op %.*s takes no value.", STR_ARG(op));
	if (takes == TAKES_LIST && json_count(value) == 0)
		form_fail(
		    form, "A filter with the op %.*s takes a list as its value.", STR_ARG(op));
	if (takes != TAKES_NOTHING && takes != TAKES_LIST && !json_is_scalar(value))
		form_fail(form, "A filter with the op %.*s takes one value.", STR_ARG(op));
	return filter_new(form->arena, ref_column(form, json_get_str(given, "column")), op, value);
}

static void
replace_filters(struct form *form, const struct json *given)
{
	struct json *filters = json_new_array(form->arena), *added = json_new_array(form->arena);

	JSON_FOREACH (item, given)
		json_push(added, filter_of(form, item->value));
	JSON_FOREACH (saved, json_get(form->data, "adhoc_filters"))
		if (!is_config_filter(saved->value) ||
		    find_equal_filter(form->arena, added, saved->value) != NULL)
			json_push(filters, saved->value);
		else
			form_warn(form,
			    "A saved filter on \"%.*s\" was replaced, since filters leaves it out.",
			    STR_ARG(json_get_str(saved->value, "subject")));
	JSON_FOREACH (filter, added) {
		const struct json *kept = find_equal_filter(form->arena, filters, filter->value);

		if (kept == NULL || !is_config_filter(kept))
			json_push(filters, filter->value);
	}
	json_put(form->data, "adhoc_filters", filters);
}

/* The position of the time filter on this column; else of the first; else the list's length. */
static size_t
find_time_filter(const struct json *filters, const struct json *column)
{
	size_t found = json_count(filters);

	for (size_t i = json_count(filters); i-- > 0;) {
		if (!is_time_filter(json_at(filters, i)))
			continue;
		found = i;
		if (column != NULL &&
		    str_eq(json_get_str(json_at(filters, i), "subject"), json_str(column)))
			break;
	}
	return found;
}

/*
 * A dashboard's time range applies to the column of the chart's time filter.  A chart
 * without one gains one on `column'; then its member `key', if any, is set.
 */
static void
put_time_filter(
    struct form *form, const struct json *column, const char *key, const struct json *value)
{
	struct json *filters = chart_control_list(form->arena, form->data, "adhoc_filters"),
		    *filter;
	size_t i = find_time_filter(filters, column);

	if (i == json_count(filters))
		json_push(filters,
		    filter_new(form->arena, column, STR("TEMPORAL_RANGE"),
			json_string(form->arena, STR("No filter"))));
	json_set_at(filters, i, filter = json_copy(form->arena, json_at(filters, i)));
	if (key != NULL)
		json_put(filter, key, value);
	json_put(form->data, "adhoc_filters", filters);
}

/* Older charts hold their time range, and its column, in controls of their own. */
static void
put_time_range(struct form *form, const struct json *column, struct str typed)
{
	const struct json *filters = chart_control_list(form->arena, form->data, "adhoc_filters");
	bool is_legacy_form = chart_is_set(json_get(form->data, "granularity_sqla"));
	bool has_filter = find_time_filter(filters, column) < json_count(filters);
	struct str range;
	const char *error = time_range_from_caller(form->arena, typed, &range);

	if (error != NULL) {
		form_fail(form, "time_range: %s.", error);
		return;
	}
	if (is_legacy_form || chart_is_set(json_get(form->data, "time_range")))
		json_put_str(form->data, "time_range", range);
	if (has_filter || (!is_legacy_form && ref_is_time(form->dataset, column)))
		put_time_filter(form, column, "comparator", json_string(form->arena, range));
	else if (!is_legacy_form)
		form_fail(form, "time_range needs a temporal_column on this dataset.");
}

void
form_put_filters(struct form *form, const struct json *config)
{
	const struct json *named = json_given(config, "temporal_column");
	const struct json *column = json_get(form->data, "x_axis");

	if (form->saved == NULL && json_get(form->data, "adhoc_filters") == NULL)
		json_put_array(form->data, "adhoc_filters");
	if (json_given(config, "filters") != NULL)
		replace_filters(form, json_get(config, "filters"));
	if (named != NULL) {
		if (!ref_is_time(form->dataset, column = ref_column(form, json_str(named))))
			form_fail(form, "\"%.*s\" is not a time column.", STR_ARG(json_str(named)));
		if (json_given(form->data, "granularity_sqla") != NULL)
			json_put(form->data, "granularity_sqla", column);
		put_time_filter(form, column, "subject", column);
	} else {
		if (!ref_is_time(form->dataset, column))
			column = json_string(form->arena, form->dataset->main_time_column);
		if (form->saved == NULL && ref_is_time(form->dataset, column))
			put_time_filter(form, column, NULL, NULL);
	}
	if (json_given(config, "time_range") != NULL)
		put_time_range(form, column, json_get_str(config, "time_range"));
}
