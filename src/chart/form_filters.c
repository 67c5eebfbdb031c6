/* A chart's filters, and the one among them that holds its time column and time range. */
#include "base/json_merge.h"
#include "chart/extra_form_data.h"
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
	struct str op = json_get_str(given, "op"), typed = json_get_str(given, "column");
	const struct json *value = json_given(given, "value");
	enum operator_takes takes = operator_takes(op);
	const struct json *name;
	const struct column *column;

	if (takes == TAKES_NOTHING && value != NULL)
		form_fail(form, "A filter with the op %.*s takes no value.", STR_ARG(op));
	if (takes == TAKES_LIST && json_count(value) == 0)
		form_fail(form, "A filter with the op %.*s takes a list of one value or more.",
		    STR_ARG(op));
	if (takes != TAKES_NOTHING && takes != TAKES_LIST && !json_is_scalar(value))
		form_fail(form, "A filter with the op %.*s takes one value.", STR_ARG(op));
	if (dataset_column(form->dataset, typed) == NULL &&
	    dataset_metric(form->dataset, typed) != NULL)
		form_fail(
		    form, "\"%.*s\" is a metric, and a filter takes a column.", STR_ARG(typed));
	name = ref_column(form, typed);
	column = name != NULL ? dataset_column(form->dataset, json_str(name)) : NULL;
	if (column != NULL && (takes == TAKES_ONE || takes == TAKES_LIST) &&
	    filter_value_is_misread(form->arena, column, value))
		form_fail(form, FILTER_VALUE_MISREAD ": \"%.*s\".", STR_ARG(column->name));
	return filter_new(form->arena, name, op, value);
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

/* The controls that hold the filters of the chart's queries, ended by NULL. */
static const char *const *
filter_controls(const struct form *form)
{
	static const char *const one[] = { "adhoc_filters", NULL };
	const struct chart_type *type = chart_type_of(json_get_str(form->data, "viz_type"));

	return type != NULL && type->filter_controls != NULL ? type->filter_controls : one;
}

static void
take_clause(struct form *form, struct json *filters, const char *control, const char *clause)
{
	struct json *filter;

	if (json_get_str(form->data, control).len == 0)
		return;
	json_put_cstr(filter = json_push_object(filters), "expressionType", "SQL");
	json_put_cstr(filter, "clause", clause);
	json_put(filter, "sqlExpression", json_get(form->data, control));
	json_remove(form->data, control);
}

/* A list to change and put back.  It takes in the older controls that it would hide. */
static struct json *
take_filters(struct form *form, const char *control)
{
	struct json *filters = chart_control_list(form->arena, form->data, control);
	const struct chart_type *type = chart_type_of(json_get_str(form->data, "viz_type"));

	if (json_count(filters) > 0 || !str_is(str_from(control), "adhoc_filters"))
		return filters;
	JSON_FOREACH (old, json_get(form->data, "filters"))
		json_push(filters,
		    filter_new(form->arena, json_get(old->value, "col"),
			json_get_str(old->value, "op"), json_get(old->value, "val")));
	if (json_count(filters) > 0)
		json_remove(form->data, "filters");
	take_clause(form, filters, "having", "HAVING");
	if (type != NULL && type->is_legacy)
		take_clause(form, filters, "where", "WHERE");
	return filters;
}

static bool
picks_values(const struct json *filter)
{
	return is_config_filter(filter) &&
	    str_index(json_get_str(filter, "operator"), WORDS("==", "IN")) >= 0;
}

/* A second choice of a column's values is often meant to replace the first. */
static void
warn_of_second_choice(struct form *form, const struct json *filters, const struct json *added)
{
	struct str column = json_get_str(added, "subject");

	JSON_FOREACH (filter, picks_values(added) ? filters : NULL)
		if (picks_values(filter->value) &&
		    str_eq(json_get_str(filter->value, "subject"), column))
			form_warn(form,
			    "The chart keeps its other filter on \"%.*s\", and rows must pass both."
			    " To replace it, also name the column in remove_filters.",
			    STR_ARG(column));
}

void
form_add_filters(struct form *form, const struct json *given)
{
	for (const char *const *control = filter_controls(form); *control != NULL; control++) {
		struct json *filters = take_filters(form, *control);

		JSON_FOREACH (item, given) {
			const struct json *filter = filter_of(form, item->value);

			if (is_config_filter(find_equal_filter(form->arena, filters, filter)))
				continue;
			warn_of_second_choice(form, filters, filter);
			json_push(filters, filter);
		}
		json_put(form->data, *control, filters);
	}
}

/* A time filter is opened instead, since a dashboard's time range needs its column. */
static bool
remove_from(struct form *form, const char *control, struct str column, bool *has_time_filter)
{
	struct json *kept = json_new_array(form->arena), *opened;
	const struct json *filters = take_filters(form, control);

	JSON_FOREACH (saved, filters) {
		if (!json_has_text(saved->value, "expressionType", "SIMPLE") ||
		    !ref_names_equal(json_get_str(saved->value, "subject"), column)) {
			json_push(kept, saved->value);
		} else if (is_time_filter(saved->value)) {
			json_push(kept, opened = json_copy(form->arena, saved->value));
			json_put_cstr(opened, "comparator", "No filter");
			*has_time_filter = true;
		}
	}
	if (json_count(filters) > 0)
		json_put(form->data, control, kept);
	return !json_equal(form->arena, filters, kept);
}

static bool
has_since_or_until(const struct form *form)
{
	return json_get(form->data, "since") != NULL || json_get(form->data, "until") != NULL;
}

static void
put_range_control(struct form *form, struct str range)
{
	json_put_str(form->data, "time_range", range);
	json_remove(form->data, "since");
	json_remove(form->data, "until");
}

void
form_remove_filters(struct form *form, struct str column)
{
	bool is_time = ref_names_equal(json_get_str(form->data, "granularity_sqla"), column);
	bool found = false;

	for (const char *const *control = filter_controls(form); *control != NULL; control++)
		found |= remove_from(form, *control, column, &is_time);
	if (is_time &&
	    (has_since_or_until(form) ||
		!time_range_is_open(json_get_str(form->data, "time_range"))))
		put_range_control(form, STR("No filter"));
	else if (!found)
		form_fail(form,
		    "remove_filters would have no effect: the chart has no simple filter on \"%.*s\".",
		    STR_ARG(column));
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
put_time_filter(struct form *form, const char *control, const struct json *column, const char *key,
    const struct json *value)
{
	struct json *filters = take_filters(form, control), *filter;
	size_t i = find_time_filter(filters, column);

	if (i == json_count(filters))
		json_push(filters,
		    filter_new(form->arena, column, STR("TEMPORAL_RANGE"),
			json_string(form->arena, STR("No filter"))));
	json_set_at(filters, i, filter = json_copy(form->arena, json_at(filters, i)));
	if (key != NULL)
		json_put(filter, key, value);
	json_put(form->data, control, filters);
}

static void
warn_of_other_ranges(struct form *form, const struct json *filters, const struct json *column)
{
	const struct json *changed = json_at(filters, find_time_filter(filters, column));

	JSON_FOREACH (filter, filters) {
		struct str range = json_get_str(filter->value, "comparator");

		if (filter->value != changed && is_time_filter(filter->value) &&
		    !time_range_is_open(range))
			form_warn(form, "The chart keeps another time filter, on \"%.*s\": %.*s.",
			    STR_ARG(json_get_str(filter->value, "subject")), STR_ARG(range));
	}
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
	form_drop_override(form, "time_range");
	if (is_legacy_form || has_since_or_until(form) ||
	    chart_is_set(json_get(form->data, "time_range")))
		put_range_control(form, range);
	if (has_filter)
		column = json_get(json_at(filters, find_time_filter(filters, column)), "subject");
	else if (!is_legacy_form && !ref_is_time(form->dataset, column))
		form_fail(form,
		    "time_range needs a temporal_column in a config, since the dataset has no main time column.");
	for (const char *const *control = filter_controls(form); *control != NULL; control++) {
		filters = chart_control_list(form->arena, form->data, *control);
		if (!is_legacy_form || find_time_filter(filters, column) < json_count(filters))
			put_time_filter(
			    form, *control, column, "comparator", json_string(form->arena, range));
		if (!chart_is_set(json_get(form->data, "time_range")))
			warn_of_other_ranges(form, filters, column);
	}
}

static const struct json *
usual_time_column(const struct form *form)
{
	const struct chart_type *type = chart_type_of(json_get_str(form->data, "viz_type"));
	const struct json *x = json_get(
	    form->data, type != NULL && type->time_control != NULL ? type->time_control : "x_axis");

	return ref_is_time(form->dataset, x) ?
	    x :
	    json_string(form->arena, form->dataset->main_time_column);
}

void
form_put_time_range(struct form *form, struct str typed)
{
	const struct json *own = json_get(form->data, "granularity_sqla");

	put_time_range(form, chart_is_set(own) ? own : usual_time_column(form), typed);
}

void
form_put_filters(struct form *form, const struct json *config)
{
	const struct json *named = json_given(config, "temporal_column");
	const struct json *column = usual_time_column(form);

	if (form->saved == NULL && json_get(form->data, "adhoc_filters") == NULL)
		json_put_array(form->data, "adhoc_filters");
	if (json_given(config, "filters") != NULL)
		replace_filters(form, json_get(config, "filters"));
	if (named != NULL) {
		if (!ref_is_time(form->dataset, column = ref_column(form, json_str(named))))
			form_fail(form, "\"%.*s\" is not a time column.", STR_ARG(json_str(named)));
		if (json_given(form->data, "granularity_sqla") != NULL)
			json_put(form->data, "granularity_sqla", column);
		put_time_filter(form, "adhoc_filters", column, "subject", column);
	} else if (form->saved == NULL && ref_is_time(form->dataset, column)) {
		put_time_filter(form, "adhoc_filters", column, NULL, NULL);
	}
	if (json_given(config, "time_range") != NULL)
		put_time_range(form, column, json_get_str(config, "time_range"));
}
