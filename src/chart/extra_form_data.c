#include "chart/extra_form_data.h"
#include "engine/engine.h"
#include "engine/validate_sql.h"
#include "query/filters.h"
#include "query/object.h"
#include "query/operand.h"
#include "query/period.h"
#include "schema/suggest.h"

#define CONDITIONS_MAX 1000

struct extra_form_data
extra_form_new(struct arena *arena, const struct grant *grant)
{
	return (struct extra_form_data){ .arena = arena,
		.grant = grant,
		.dataset = grant_dataset(grant),
		.added = conditions_new(arena),
		.demanded.arena = arena };
}

static const char *
read_range(struct arena *arena, struct str text, struct str *stored)
{
	const char *error = time_range_from_state(arena, text, stored);

	return error != NULL ? arena_printf(arena, "The time range is not understood: %s", error) :
			       NULL;
}

void
extra_form_add_selection(struct extra_form_data *extra, const struct conditions *selected)
{
	PREDICATES_FOREACH (filter, selected->filters)
		predicates_add(&extra->added.filters, *filter);
	json_append(extra->added.where, selected->where);
	extra->added.time_range = extra->selected_range = selected->time_range;
	extra->added.time_column = selected->time_column;
	extra->added.time_grain = selected->time_grain;
	extra->added.url_params = selected->url_params;
}

bool
filter_value_is_misread(struct arena *arena, const struct column *column, const struct json *value)
{
	struct str text = str_trim(json_str(value), STR_BLANKS);
	enum generic_type type = column_stored_type(column);

	JSON_FOREACH (item, value)
		if (filter_value_is_misread(arena, column, item->value))
			return true;
	if (!json_is(value, JSON_STRING) || str_is(text, "<NULL>") || column->advanced_type.len > 0)
		return false;
	if (type == GENERIC_BOOLEAN)
		return !str_is_nocase(text, "true") && !str_is_nocase(text, "false");
	return type == GENERIC_NUMERIC &&
	    operand_for_column(arena, value, column, type).kind == OPERAND_NULL;
}

const char *
extra_form_read_filter(struct arena *arena, struct predicate given, struct predicate *filter)
{
	const struct json *grain = json_given(given.source, "grain");
	struct json *source;
	const char *error;
	struct str range;

	*filter = (struct predicate){ given.column, given.op, .value = given.value };
	if (filter->column.len == 0 || filter->op == OP_UNKNOWN)
		return suggest_allowed(arena,
		    "A filter needs a column's name as col, and a known operator as op",
		    json_get_str(given.source, "op"), json_words(arena, predicate_op_names));
	if (filter->op == OP_TIME_RANGE) {
		if ((error = read_range(arena, json_str(filter->value), &range)) != NULL)
			return error;
		filter->value = json_string(arena, range);
	}
	if (!predicate_has_usable_value(*filter))
		return "A filter's value does not suit its operator";
	if (grain == NULL)
		return NULL;
	if (!json_is(grain, JSON_STRING))
		return "A filter's grain must be text, such as P1M";
	source = json_copy(arena, predicate_export(arena, *filter));
	json_put(source, "grain", grain);
	filter->source = source;
	return NULL;
}

const char *
extra_form_add_filter(struct extra_form_data *extra, struct predicate given)
{
	struct predicate filter;
	const char *error = extra_form_read_filter(extra->arena, given, &filter);
	const struct column *target;
	enum operator_takes takes;

	if (error != NULL)
		return error;
	if ((target = dataset_column(extra->dataset, filter.column)) == NULL)
		return arena_printf(extra->arena,
		    "The dataset has no column \"%.*s\" to filter on%s",
		    STR_ARG(str_first_characters(filter.column, 255)),
		    dataset_suggest(extra->arena, extra->dataset, DATASET_COLUMN, filter.column));
	takes = operator_takes(str_from(predicate_op_names[filter.op]));
	if (takes == TAKES_RANGE && !target->is_dttm &&
	    column_stored_type(target) != GENERIC_TEMPORAL)
		return "A TEMPORAL_RANGE filter needs a column that holds times";
	if ((takes == TAKES_ONE || takes == TAKES_LIST) &&
	    filter_value_is_misread(extra->arena, target, filter.value))
		return FILTER_VALUE_MISREAD;
	predicates_add(&extra->added.filters, filter);
	predicates_add(&extra->demanded, filter);
	return NULL;
}

static const char *
add_ad_hoc(struct extra_form_data *extra, const struct json *item)
{
	struct ad_hoc_filter filter = ad_hoc_import(extra->arena, item);
	bool in_where = filter.in_where || json_given(item, "clause") == NULL;
	const char *error;

	if (filter.is_simple && in_where)
		return extra_form_add_filter(extra, filter.predicate);
	if (!filter.is_sql || !(in_where || filter.in_having))
		return "An ad hoc filter must be SIMPLE in WHERE, or SQL in WHERE or HAVING";
	if ((error = validate_sql(extra->arena, extra->dataset, json_str(filter.sql))) != NULL)
		return arena_cstr(extra->arena, str_trim(str_from(error), "."));
	extra->has_sql |= !json_is_text(filter.sql, PREDICATE_NOTHING);
	json_push(in_where ? extra->added.where : extra->added.having, filter.sql);
	return NULL;
}

static const char *
set_time(struct extra_form_data *extra, struct str key, struct str text)
{
	if (text.ptr != NULL && str_is(key, "time_range")) {
		const char *error = read_range(extra->arena, text, &extra->added.time_range);

		extra->demands_range = !time_range_is_open(extra->added.time_range);
		return error;
	}
	if (text.ptr != NULL && str_is(key, "granularity_sqla")) {
		const struct column *column = dataset_column(extra->dataset, text);

		extra->added.time_column = text;
		return column != NULL && column->is_dttm ? NULL :
							   extra_form_bad_time_column(extra, text);
	}
	if (text.ptr != NULL && str_is(key, "time_grain_sqla")) {
		extra->added.time_grain = text;
		return NULL;
	}
	return "Only filters and adhoc_filters, which are lists, and time_range, granularity_sqla"
	       " and time_grain_sqla, which are text, can be applied";
}

const char *
extra_form_add_form(struct extra_form_data *extra, const struct json *form)
{
	const char *error = NULL;

	JSON_FOREACH (member, form) {
		bool is_simple = str_is(member->key, "filters");

		if (object_is_blank(member->value))
			continue;
		if (!json_is(member->value, JSON_ARRAY) ||
		    !(is_simple || str_is(member->key, "adhoc_filters"))) {
			if ((error = set_time(extra, member->key, json_str(member->value))) != NULL)
				return error;
			continue;
		}
		if (json_count(member->value) > CONDITIONS_MAX)
			return "There are more than 1000 filters";
		JSON_FOREACH (item, member->value) {
			error = is_simple ?
			    extra_form_add_filter(extra, predicate_import(item->value)) :
			    add_ad_hoc(extra, item->value);
			if (error != NULL)
				return error;
		}
	}
	return NULL;
}

static bool
differs(struct str own, struct str bound)
{
	return own.len > 0 && !str_eq(own, bound);
}

bool
extra_form_within(struct extra_form_data *extra, const struct extra_form_data *bounds)
{
	struct conditions *own = &extra->added;
	const struct conditions *bound = &bounds->added;

	if (bounds->demands_range && differs(own->time_range, bound->time_range))
		return false;
	if ((bounds->demands_range || bound->time_column.len > 0) &&
	    differs(own->time_column, bound->time_column))
		return false;
	if (bound->time_grain.len > 0 && differs(own->time_grain, bound->time_grain))
		return false;
	PREDICATES_FOREACH (filter, bound->filters)
		predicates_add(&own->filters, *filter);
	PREDICATES_FOREACH (filter, bounds->demanded)
		predicates_add(&extra->demanded, *filter);
	json_append(own->where, bound->where);
	json_append(own->having, bound->having);
	own->time_range = own->time_range.len > 0 ? own->time_range : bound->time_range;
	own->time_column = own->time_column.len > 0 ? own->time_column : bound->time_column;
	own->time_grain = own->time_grain.len > 0 ? own->time_grain : bound->time_grain;
	extra->demands_range |= bounds->demands_range;
	extra->has_sql |= bounds->has_sql;
	return true;
}

/* A copy of the member, in its place, that can be changed. */
static struct json *
own_member(struct json *object, const char *key, enum json_kind type)
{
	const struct json *shared = json_get(object, key);
	struct json *copy;

	if (!json_is(shared, type))
		return type == JSON_ARRAY ? json_put_array(object, key) :
					    json_put_object(object, key);
	json_put(object, key, copy = json_copy(json_arena(object), shared));
	return copy;
}

/* False if the saved clause could reach out of its parentheses, and so undo the others. */
static bool
add_clauses(
    const struct dialect *dialect, struct json *query, const char *key, const struct json *added)
{
	struct json *extras, *clauses = json_new_array(json_arena(query));

	if (json_count(added) == 0)
		return true;
	extras = own_member(query, "extras", JSON_OBJECT);
	if (!object_is_blank(json_get(extras, key))) {
		if (dialect->inspect(
			json_arena(query), json_get_str(extras, key), SQL_STORED, NULL) != NULL)
			return false;
		json_push(clauses, json_get(extras, key));
	}
	json_append(clauses, added);
	json_put_str(extras, key, object_join_clauses(json_arena(query), clauses));
	return true;
}

/* Superset lets these older keys override the present ones, and so what is added to those. */
static void
modernize(struct json *query)
{
	static const char *const clauses[] = { "where", "having" };

	for (size_t i = 0; i < nitems(clauses); i++) {
		if (!object_is_blank(json_get(query, clauses[i])))
			json_put(own_member(query, "extras", JSON_OBJECT), clauses[i],
			    json_get(query, clauses[i]));
		json_remove(query, clauses[i]);
	}
	if (!object_is_blank(json_get(query, "granularity_sqla")))
		json_put(query, "granularity", json_get(query, "granularity_sqla"));
	json_remove(query, "granularity_sqla");
}

static void
set_grain(struct json *query, struct str grain)
{
	struct json *columns = own_member(query, "columns", JSON_ARRAY), *axis;

	json_put_str(own_member(query, "extras", JSON_OBJECT), "time_grain_sqla", grain);
	for (size_t i = 0; i < json_count(columns); i++) {
		if (!json_has_text(json_at(columns, i), "columnType", "BASE_AXIS"))
			continue;
		json_set_at(columns, i, axis = json_copy(json_arena(query), json_at(columns, i)));
		json_put_str(axis, "timeGrain", grain);
	}
}

bool
extra_form_takes_filter(const struct extra_form_data *extra, struct str name)
{
	struct filter_target target =
	    filters_target(grant_user(extra->grant)->release, extra->dataset, name);

	return !target.is_unsure && (target.column != NULL || target.metric != NULL);
}

const struct column *
extra_form_time_column(const struct dataset *dataset, const struct json *query)
{
	struct str name = json_get_str(query, "granularity");

	return name.len > 0 ? period_column(dataset, name) : NULL;
}

bool
extra_form_takes_grain(const struct dataset *dataset, const struct json *query)
{
	const struct column *time_column = extra_form_time_column(dataset, query);

	JSON_FOREACH (item, json_get(query, "columns")) {
		const struct column *column =
		    dataset_column(dataset, json_get_str(item->value, "sqlExpression"));

		if (!object_is_blank(json_get(item->value, "timeGrain")) &&
		    (column == NULL || column->is_dttm))
			return true;
	}
	return time_column != NULL &&
	    !object_is_blank(json_get(json_get(query, "extras"), "time_grain_sqla")) &&
	    (json_is_true(json_get(query, "is_timeseries")) ||
		json_lists(json_get(query, "columns"), time_column->name));
}

bool
extra_form_takes_range(const struct dataset *dataset, const struct json *query)
{
	if (!object_is_blank(json_get(query, "granularity")))
		return extra_form_time_column(dataset, query) != NULL;
	JSON_FOREACH (filter, json_get(query, "filters"))
		if (predicate_import(filter->value).op == OP_TIME_RANGE &&
		    dataset_column(dataset, json_get_str(filter->value, "col")) != NULL)
			return true;
	return false;
}

struct str
extra_form_displaced_column(
    const struct dataset *dataset, const struct json *query, const struct json *x_axis)
{
	struct str time_column = json_get_str(query, "granularity");
	const struct column *axis = dataset_column(dataset, object_axis_name(x_axis));

	if (time_column.len > 0 && axis != NULL && axis->is_dttm)
		return axis->name;
	return period_displaced_column(
	    predicates_import(json_arena(query), json_get(query, "filters")), time_column);
}

static const char *
find_loss(const struct extra_form_data *extra, const struct json *query, const struct json *x_axis)
{
	struct str displaced = extra_form_displaced_column(extra->dataset, query, x_axis);
	struct str range = json_get_str(query, "time_range");

	if (extra->demands_range && !extra_form_takes_range(extra->dataset, query))
		return "The chart has no time column for a time range to apply to";
	PREDICATES_FOREACH (filter, extra->demanded) {
		if (str_eq(filter->column, displaced))
			return "Superset would drop a filter in favour of the time column; use time_range";
		if (filter->op == OP_TIME_RANGE && differs(range, json_str(filter->value)))
			return "Superset would replace a filter's time range with time_range";
	}
	return NULL;
}

const char *
extra_form_apply(const struct extra_form_data *extra, const struct json *query,
    const struct json *x_axis, struct json **out)
{
	const struct dialect *dialect = dialect_to_inspect(&extra->dataset->database);
	struct json *copy = *out = json_copy(extra->arena, query), *params;

	modernize(copy);
	json_append(own_member(copy, "filters", JSON_ARRAY),
	    predicates_export(extra->arena, extra->added.filters));
	if (!add_clauses(dialect, copy, "where", extra->added.where) ||
	    !add_clauses(dialect, copy, "having", extra->added.having))
		return "The chart's own SQL filter cannot be safely joined with another";
	if (extra->added.time_range.len > 0)
		json_put_str(copy, "time_range", extra->added.time_range);
	if (extra->added.time_column.len > 0)
		json_put_str(copy, "granularity", extra->added.time_column);
	if (extra->added.time_grain.len > 0)
		set_grain(copy, extra->added.time_grain);
	params = own_member(copy, "url_params", JSON_OBJECT);
	JSON_FOREACH (param, extra->added.url_params)
		json_set(params, param->key, param->value);
	return find_loss(extra, copy, x_axis);
}

const char *
extra_form_bad_time_column(const struct extra_form_data *extra, struct str name)
{
	return arena_printf(extra->arena, "The time column is not one of the dataset's%s",
	    dataset_suggest(extra->arena, extra->dataset, DATASET_TIME_COLUMN, name));
}
