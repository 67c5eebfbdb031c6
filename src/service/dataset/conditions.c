#include <sys/param.h>

#include "query/caller_form.h"
#include "service/dataset/conditions.h"

#define SCOPE_CONDITIONS_MAX 1000

const struct column *
dataset_request_time_column(const struct dataset *dataset, const struct json *request)
{
	struct str named = json_get_str(request, "time_column");

	return dataset_column(dataset, named.len > 0 ? named : dataset->main_time_column);
}

static const char *
add_range_filter(struct extra_form_data *extra, struct str column, struct str range)
{
	return extra_form_add_filter(extra,
	    (struct predicate){ column, OP_TIME_RANGE, .value = json_string(extra->arena, range) });
}

/* Some clients can send only what the schema advertises, which is no list. */
static const struct json *
with_list_decoded(struct arena *arena, const struct json *filter)
{
	const struct json *list = json_read(arena, json_get_str(filter, "val"), NULL);
	struct json *decoded;

	if (operator_takes(json_get_str(filter, "op")) != TAKES_LIST || !json_is(list, JSON_ARRAY))
		return filter;
	decoded = json_copy(arena, filter);
	json_put(decoded, "val", list);
	return decoded;
}

/* As filters, several ranges intersect, where Superset's time_range would replace them. */
const char *
dataset_conditions_add_range(struct extra_form_data *extra, struct str name, struct str range)
{
	struct str main_name = extra->dataset->main_time_column;
	const struct column *column =
	    dataset_column(extra->dataset, name.len > 0 ? name : main_name);
	const char *error;

	if (time_range_is_open(range))
		return NULL;
	if (column == NULL || (!column->is_dttm && column_stored_type(column) != GENERIC_TEMPORAL))
		return name.len > 0 ?
		    extra_form_bad_time_column(extra, name) :
		    "The dataset has no main time column for a time range to apply to";
	error = add_range_filter(extra, column->name, range);
	if (error == NULL && extra->dataset->always_filters_main_time && main_name.len > 0 &&
	    !str_eq(main_name, column->name))
		error = add_range_filter(extra, main_name, range);
	return error;
}

/* Add those of the items that are new, each alone in a form of its own. */
static const char *
add_unseen(
    struct extra_form_data *extra, struct json *seen, const char *key, const struct json *items)
{
	JSON_FOREACH (item, items) {
		struct str text = json_text(extra->arena, item->value);
		struct json *form;
		const char *error;

		if (json_lists(seen, text))
			continue;
		json_push_str(seen, text);
		if (json_count(seen) > SCOPE_CONDITIONS_MAX)
			return "There are more than 1000 filters";
		json_push(json_put_array(form = json_new_object(extra->arena), key), item->value);
		if ((error = extra_form_add_form(extra, form)) != NULL)
			return error;
	}
	return NULL;
}

/* The query belongs to no chart, so it is bound by what binds any of them. */
const char *
dataset_conditions_add_scope(struct extra_form_data *extra, const struct json *charts)
{
	struct json *seen = json_new_array(extra->arena);

	JSON_FOREACH (chart, charts) {
		struct extra_form_data times = extra_form_new(extra->arena, extra->grant);
		struct json *rest = json_copy(extra->arena, chart->value);
		const char *error;
		struct str period;

		json_remove(rest, "filters");
		json_remove(rest, "adhoc_filters");
		if ((error = extra_form_add_form(&times, rest)) != NULL ||
		    (error = add_unseen(
			 extra, seen, "filters", json_get(chart->value, "filters"))) != NULL ||
		    (error = add_unseen(extra, seen, "adhoc_filters",
			 json_get(chart->value, "adhoc_filters"))) != NULL)
			return error;
		period = str_printf(extra->arena, "%.*s\n%.*s", STR_ARG(times.added.time_column),
		    STR_ARG(times.added.time_range));
		if (json_lists(seen, period))
			continue;
		json_push_str(seen, period);
		if (json_count(seen) > SCOPE_CONDITIONS_MAX)
			return "There are more than 1000 filters";
		if ((error = dataset_conditions_add_range(
			 extra, times.added.time_column, times.added.time_range)) != NULL)
			return error;
	}
	return json_count(extra->added.having) > 0 ?
	    "A filter on a chart's groups has no meaning here" :
	    NULL;
}

const char *
dataset_conditions_add_filters(struct extra_form_data *extra, const struct json *request)
{
	struct str time_column = json_get_str(request, "time_column");
	bool uses_column = json_get_str(request, "time_range").len > 0 ||
	    json_given(request, "time_grain") != NULL;
	const struct json *filter;
	const char *error;

	JSON_FOREACH (given, json_get(request, "filters")) {
		struct str name = json_get_str(given->value, "col");

		if (dataset_column(extra->dataset, name) == NULL &&
		    dataset_metric(extra->dataset, name) != NULL)
			return arena_printf(extra->arena,
			    "\"%.*s\" is a metric, so its condition belongs in having",
			    STR_ARG(name));
		if ((error = caller_filter(extra->arena,
			 with_list_decoded(extra->arena, given->value), &filter)) != NULL ||
		    (error = extra_form_add_filter(extra, predicate_import(filter))) != NULL)
			return error;
		uses_column |= str_eq(name, time_column);
	}
	return time_column.len > 0 && !uses_column ?
	    "time_column has no effect without time_range or time_grain" :
	    NULL;
}

struct time_context
dataset_time_context(const struct user *user)
{
	struct time_context context = time_context_of(user);

	context.knows_now &= user->options->hooks == HOOKS_NONE;
	return context;
}

struct time_range
dataset_conditions_period(const struct user *user, struct predicates filters)
{
	struct time_context context = dataset_time_context(user);
	struct time_range all = { .start = INT64_MIN, .end = INT64_MAX }, one;
	struct str column = STR_NONE;

	PREDICATES_FOREACH (filter, filters) {
		if (filter->op != OP_TIME_RANGE ||
		    (column.ptr != NULL && !str_eq(column, filter->column)))
			continue;
		if (time_range_read(filters.arena, json_str(filter->value), &context, &one) != NULL)
			return (struct time_range){ 0 };
		column = filter->column;
		all.start = one.has_start ? MAX(one.start, all.start) : all.start;
		all.end = one.has_end ? MIN(one.end, all.end) : all.end;
		all.has_start |= one.has_start;
		all.has_end |= one.has_end;
	}
	return all;
}
