/* From a stored filter to its item, which a caller reads and may send back. */
#include "base/yield.h"
#include "dashboard/layout_edit.h"
#include "query/conditions.h"
#include "service/dashboard/filter_item.h"
#include "service/dashboard/filter_item_fields.h"
#include "timerange/time_range.h"

const struct json *
filter_item_layout(struct arena *arena, const struct json *layout, const struct json *chart_ids)
{
	const char *error;
	struct json *shown = layout_open(arena, layout, &error);

	if (shown == NULL)
		return layout;
	layout_adopt(shown, chart_ids);
	return shown;
}

const struct json *
filter_item_describe_pre_filter(struct arena *arena, const struct json *saved)
{
	struct json *out = json_new_object(arena);
	struct str op = json_get_str(saved, "operator");

	if (json_has_text(saved, "expressionType", "SQL")) {
		json_put(out, "sql", json_get(saved, "sqlExpression"));
	} else {
		json_put(out, "column", json_get(saved, "subject"));
		json_put_str(out, "op", str_is(op, "==") ? STR("=") : op);
		if (operator_takes(op) != TAKES_NOTHING)
			json_put_given(out, "value", json_given(saved, "comparator"));
	}
	if (json_has_text(saved, "clause", "HAVING"))
		json_put_cstr(out, "clause", "HAVING");
	return out;
}

static void
put_unless_empty(struct json *out, const char *name, const struct json *value)
{
	if (json_count(value) > 0 || json_str(value).len > 0)
		json_put(out, name, value);
}

static void
describe_source(struct json *out, const struct filter *filter)
{
	struct arena *arena = json_arena(out);
	struct json *conditions = json_new_array(arena);

	if (filter->dataset_id > 0)
		json_put_int(out, "dataset_id", filter->dataset_id);
	put_unless_empty(out, "column", json_string(arena, filter->column));
	put_unless_empty(out, "sort_metric", filter_sort_metric(filter));
	JSON_FOREACH (condition, json_get(filter->saved, "adhoc_filters"))
		json_push(conditions, filter_item_describe_pre_filter(arena, condition->value));
	put_unless_empty(out, "pre_filters", conditions);
	if (!time_range_is_open(json_get_str(filter->saved, "time_range")))
		json_put(out, "pre_filter_time_range", json_get(filter->saved, "time_range"));
	put_unless_empty(out, "time_column", json_get(filter->saved, "granularity_sqla"));
}

static void
describe_scope(struct json *out, const struct json *scope, const struct chart_index *charts)
{
	const struct json *roots = json_get(scope, "rootPath");
	bool is_whole = json_lists(roots, STR(LAYOUT_ROOT));

	if (!json_is(roots, JSON_ARRAY))
		return;
	if (!is_whole)
		put_unless_empty(out, "scope_tabs", roots);
	if (json_count(roots) == 0 || json_count(json_get(scope, "excluded")) > 0)
		json_put(
		    out, "scope_chart_ids", chart_index_reached(json_arena(out), charts, scope));
}

struct json *
filter_item_describe(struct arena *arena, const struct user *user, const struct filter *filter,
    const struct chart_index *charts)
{
	bool with_model = !user_is_restricted(user);
	struct json *out = filter_describe(arena, filter, with_model);
	const struct json *value = filter_default(filter), *control;

	put_unless_empty(out, "description", json_get(filter->saved, "description"));
	if (filter->kind == FILTER_DIVIDER)
		return out;
	if (with_model)
		describe_source(out, filter);
	for (const struct item_field *field = item_fields; field->name != NULL; field++)
		if (field->control != NULL && (field->kinds & KIND(filter->kind)) &&
		    json_is(control = filter_control(filter, field->control), JSON_BOOL))
			json_put(out, field->name, control);
	if (filter->kind == FILTER_TIME)
		json_put_given(out, "default_time_range", value);
	else if (value != NULL &&
	    (with_model || (KIND(filter->kind) & OF_COLUMN) || filter->kind == FILTER_TIME_GRAIN))
		json_put(out, "default_value",
		    json_is_scalar(value) ? JSON_ARRAY_OF(arena, value) : value);
	put_unless_empty(out, "parents", filter->parent_ids);
	describe_scope(out, json_get(filter->saved, "scope"), charts);
	return out;
}

struct json *
filter_items_describe(struct arena *arena, const struct user *user, const struct json *filters,
    const struct json *layout)
{
	const struct chart_index *charts = chart_index_new(arena, layout);
	struct json *list = json_new_array(arena);
	struct filter filter;

	JSON_FOREACH (entry, json_is(filters, JSON_ARRAY) ? filters : NULL) {
		if (!json_is(entry->value, JSON_OBJECT))
			continue;
		filter_read(&filter, entry->value);
		json_push(list, filter_item_describe(arena, user, &filter, charts));
		yield_point();
	}
	return list;
}
