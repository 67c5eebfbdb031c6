#include "service/dashboard/filter_item.h"
#include "base/json_merge.h"
#include "dashboard/layout_edit.h"
#include "query/conditions.h"
#include "schema/display_text.h"
#include "service/dashboard/filter_item_fields.h"
#include "timerange/time_range.h"

/* The dialog's editor of a pre-filter shows the operator by its ID. */
static const char *const operator_ids[OP_UNKNOWN] = {
	[OP_EQUAL] = "EQUALS",
	[OP_NOT_EQUAL] = "NOT_EQUALS",
	[OP_GREATER] = "GREATER_THAN",
	[OP_LESS] = "LESS_THAN",
	[OP_AT_LEAST] = "GREATER_THAN_OR_EQUAL",
	[OP_AT_MOST] = "LESS_THAN_OR_EQUAL",
	[OP_LIKE] = "LIKE",
	[OP_ILIKE] = "ILIKE",
	[OP_IN] = "IN",
	[OP_NOT_IN] = "NOT_IN",
	[OP_IS_NULL] = "IS_NULL",
	[OP_IS_NOT_NULL] = "IS_NOT_NULL",
};

/* What is sent back as it was read changes nothing.  The two fields of a scope go together. */
static void
take_changed(struct filter_item *item, const struct filter *filter)
{
	struct call *call = item->edit->call;
	const struct json *shown = item->saved != NULL ?
	    filter_item_describe(call->arena, call->user, filter, item->charts) :
	    NULL;
	bool has_new_scope = false;

	for (const char *const *name = WORDS("scope_tabs", "scope_chart_ids"); *name != NULL;
	     name++)
		has_new_scope |=
		    (json_given(item->sent, *name) == NULL) != (json_get(shown, *name) == NULL) ||
		    !json_equal(call->arena, json_given(item->sent, *name), json_get(shown, *name));
	item->changed = json_new_object(call->arena);
	JSON_FOREACH (field, item->sent) {
		bool is_changed = str_starts(field->key, "scope_") ?
		    has_new_scope :
		    !json_equal(call->arena, field->value, json_find(shown, field->key));

		if (is_changed && !json_is_nothing(field->value))
			json_add(item->changed, field->key, field->value);
	}
}

static const char *
check_fields(const struct filter_item *item, const struct filter *filter)
{
	struct arena *arena = json_arena(item->changed);
	bool is_new = item->saved == NULL;

	JSON_FOREACH (sent, item->changed) {
		const struct item_field *field = item_fields;

		while (field->name != NULL && !str_is(sent->key, field->name))
			field++;
		if (field->name != NULL) {
			if (!(field->kinds & KIND(filter->kind)))
				return arena_printf(
				    arena, "a filter of its type takes no %s", field->name);
		} else if (str_is(sent->key, "targets")) {
			return "its targets are set by dataset_id and column";
		} else if (!is_new) {
			return "its filter_type cannot change; remove it and add another";
		}
	}
	if (is_new && (KIND(filter->kind) & OF_DATASET) &&
	    json_get(item->changed, "dataset_id") == NULL)
		return "it needs a dataset_id";
	if (is_new && (KIND(filter->kind) & OF_COLUMN) && json_get(item->changed, "column") == NULL)
		return "it needs a column";
	return NULL;
}

static void
put_target(const struct filter_item *item, const struct filter *filter)
{
	const struct json *column = json_get(item->changed, "column");
	const struct json *dataset_id = json_get(item->changed, "dataset_id");
	struct json *target;

	if (column == NULL && dataset_id == NULL)
		return;

	/* A target's other keys describe its dataset. */
	target = json_copy(json_arena(item->patch),
	    dataset_id == NULL ? json_at(json_get(item->saved, "targets"), 0) : NULL);
	json_put_given(target, "datasetId", dataset_id);
	if (KIND(filter->kind) & OF_COLUMN)
		json_put_str(json_put_object(target, "column"), "name",
		    column != NULL ? json_str(column) : filter->column);
	json_push(json_put_array(item->patch, "targets"), target);
}

/* An empty text removes the setting. */
static void
put_text(struct json *patch, const char *key, const struct json *text)
{
	if (text != NULL)
		json_put(patch, key, json_str(text).len > 0 ? text : NULL);
}

static void
put_controls(const struct filter_item *item, const struct filter *filter)
{
	struct json *controls = json_new_object(json_arena(item->patch));
	const struct json *metric = json_get(item->changed, "sort_metric");

	for (const struct item_field *field = item_fields; field->name != NULL; field++)
		if (field->control != NULL)
			json_put_given(
			    controls, field->control, json_get(item->changed, field->name));
	if (item->saved == NULL && filter->kind != FILTER_DIVIDER)
		json_fill(controls, "{\"enableEmptyFilter\":false}");
	put_text(item->patch, "sortMetric", metric);
	if (filter_control(filter, "sortMetric") != NULL)
		put_text(controls, "sortMetric", metric);

	/* The dialog keeps a sort metric only beside a direction. */
	if (json_str(metric).len > 0 &&
	    !json_is(filter_control(filter, "sortAscending"), JSON_BOOL))
		json_fill(controls, "{\"sortAscending\":true}");
	if (json_count(controls) > 0)
		json_put(item->patch, "controlValues", controls);
}

static const char *
put_default(const struct filter_item *item, const struct filter *filter)
{
	struct arena *arena = json_arena(item->patch);
	const char *name = filter->kind == FILTER_TIME ? "default_time_range" : "default_value";
	bool is_moved = json_get(item->patch, "targets") != NULL;
	const struct json *value = json_given(is_moved ? item->sent : item->changed, name);
	const struct json *saved = filter_default(filter);
	const struct json *controls = json_merged_object(
	    arena, json_get(item->saved, "controlValues"), json_get(item->patch, "controlValues"));
	bool takes_first = json_is_true(json_get(controls, "defaultToFirstItem"));
	struct json *state;

	if (value == NULL) {
		if (saved == NULL || (!is_moved && json_get(item->patch, "controlValues") == NULL))
			return NULL;
		if (is_moved || takes_first ||
		    (json_is_false(json_get(item->changed, "multi_select")) &&
			json_count(saved) > 1)) {
			json_put(item->patch, "defaultDataMask", NULL);
			edit_warn(item->edit,
			    arena_printf(arena,
				"The default of \"%.*s\" no longer fits, and was removed.",
				STR_ARG(filter_label(item->saved))));
		}
		return NULL;
	}
	if (!filter_value_selects(filter, value)) {
		json_put(item->patch, "defaultDataMask", NULL);
		return NULL;
	}
	if (takes_first)
		return "it cannot have a default_value while default_to_first_item is on";
	state = json_put_object(json_put_object(item->patch, "defaultDataMask"), "filterState");
	json_put(state, "value", value);
	json_put_given(state, "excludeFilterValues",
	    json_get(json_get(json_get(item->saved, "defaultDataMask"), "filterState"),
		"excludeFilterValues"));
	return NULL;
}

static const char *
add_pre_filter(struct json *list, const struct json *sent)
{
	struct json *out = json_push_object(list);
	const struct json *sql = json_given(sent, "sql"), *value = json_given(sent, "value");
	struct str op = json_has_text(sent, "op", "=") ? STR("==") : json_get_str(sent, "op");
	enum operator_takes takes = operator_takes(op);
	int known = str_index(op, predicate_op_names);

	json_put_cstr(out, "expressionType", sql != NULL ? "SQL" : "SIMPLE");
	json_put_cstr(out, "clause", json_has_text(sent, "clause", "HAVING") ? "HAVING" : "WHERE");
	json_put_given(out, "sqlExpression", sql);
	if ((sql != NULL) == (json_given(sent, "column") != NULL) ||
	    (sql != NULL && (value != NULL || op.len > 0)))
		return "each of its pre_filters is {column, op, value} or {sql}";
	if (sql != NULL)
		return NULL;
	if (known < 0 || operator_ids[known] == NULL)
		return "the op of a pre-filter is =, !=, >, <, >=, <=, LIKE, ILIKE, IN, NOT IN,"
		       " IS NULL or IS NOT NULL";
	if (takes == TAKES_NOTHING  ? value != NULL :
		takes == TAKES_LIST ? json_count(value) == 0 :
				      !json_is_scalar(value))
		return "a pre-filter takes a list for IN and NOT IN, no value for a test of NULL,"
		       " and otherwise one value";
	json_put(out, "subject", json_get(sent, "column"));
	json_put_str(out, "operator", op);
	json_put_cstr(out, "operatorId", operator_ids[known]);
	json_put(out, "comparator", value);
	return NULL;
}

static const struct json *
find_pre_filter(struct arena *arena, const struct json *saved_filter, const struct json *sent)
{
	JSON_FOREACH (saved, json_get(saved_filter, "adhoc_filters"))
		if (json_equal(arena, filter_item_describe_pre_filter(arena, saved->value), sent))
			return saved->value;
	return NULL;
}

/* The dialog takes an empty list or an open range for a pre-filter that is yet to be filled in. */
static const char *
put_pre_filters(const struct filter_item *item)
{
	struct arena *arena = json_arena(item->patch);
	const struct json *sent = json_get(item->changed, "pre_filters"), *saved;
	const struct json *range = json_get(item->changed, "pre_filter_time_range");
	struct json *list = json_new_array(arena);
	const char *error;

	JSON_FOREACH (one, sent) {
		if ((saved = find_pre_filter(arena, item->saved, one->value)) != NULL)
			json_push(list, saved);
		else if ((error = add_pre_filter(list, one->value)) != NULL)
			return error;
	}
	if (sent != NULL)
		json_put(item->patch, "adhoc_filters", json_count(list) > 0 ? list : NULL);
	if (range != NULL ?
		time_range_is_open(json_str(range)) :
		sent != NULL && json_has_text(item->saved, "time_range", TIME_RANGE_OPEN))
		json_put(item->patch, "time_range", NULL);
	else
		json_put_given(item->patch, "time_range", range);
	put_text(item->patch, "granularity_sqla", json_get(item->changed, "time_column"));
	return NULL;
}

static const char *
put_parents(const struct filter_item *item)
{
	const struct json *names = json_get(item->changed, "parents");
	struct json *ids = names != NULL ? json_put_array(item->patch, "cascadeParentIds") : NULL;
	const char *error;

	JSON_FOREACH (name, names) {
		const struct filter_node *parent =
		    filter_graph_find_named(item->graph, json_str(name->value), &error);

		if (parent == NULL)
			return arena_printf(json_arena(ids), "its parent \"%.*s\" will not do: %s",
			    STR_ARG(json_str(name->value)), error);
		if (!json_lists(ids, parent->filter->id))
			json_push_str(ids, parent->filter->id);
	}
	return NULL;
}

static const char *
put_excluded(struct json *scope, const struct chart_index *index, const struct json *wanted)
{
	struct arena *arena = json_arena(scope);
	struct json *excluded = json_put_array(scope, "excluded");
	const bool *reached = chart_set_reached(arena, index, scope);
	bool *is_wanted = chart_set_new(arena, index);

	JSON_FOREACH (id, wanted) {
		const struct indexed_chart *chart =
		    chart_index_find_number(arena, index, id->value);

		if (chart == NULL || !reached[chart->number])
			return arena_printf(arena, "chart %.*s of scope_chart_ids is not on %s",
			    STR_ARG(json_scalar_text(id->value)),
			    json_is_text(json_at(json_get(scope, "rootPath"), 0), LAYOUT_ROOT) ?
				"the dashboard" :
				"one of scope_tabs");
		is_wanted[chart->number] = true;
	}
	for (size_t i = 0; i < index->count; i++)
		if (reached[i] && !is_wanted[i])
			json_push(excluded, index->charts[i]->id);
	return NULL;
}

/* A name is the only way to give a chart that the same call makes. */
static const char *
put_charts(struct json *scope, const struct chart_index *index, const struct json *charts)
{
	struct arena *arena = json_arena(scope);
	const struct json *by_name = NULL;
	struct json *ids = json_new_array(arena);

	JSON_FOREACH (chart, charts) {
		struct str name = json_str(chart->value);
		const struct json *id;

		if (name.ptr != NULL && by_name == NULL)
			by_name = layout_charts_by_name(arena, index->layout);
		id = name.ptr != NULL ? json_find(by_name, name) : chart->value;
		if (json_is_nothing(id))
			return arena_printf(arena, "%s the name \"%.*s\" of its scope_chart_ids",
			    id == NULL ? "no chart has" : "several charts have", LAYOUT_ECHO(name));
		json_push(ids, id);
	}
	return put_excluded(scope, index, ids);
}

static const char *
put_scope(const struct filter_item *item)
{
	const struct json *tabs = json_get(item->changed, "scope_tabs");
	const struct json *charts = json_get(item->changed, "scope_chart_ids");
	struct json *scope, *roots;
	const char *error;

	if (tabs == NULL && charts == NULL)
		return NULL;
	roots = json_put_array(scope = json_put_object(item->patch, "scope"), "rootPath");
	JSON_FOREACH (tab, tabs) {
		struct str id = layout_find_tab(
		    json_arena(scope), item->charts->layout, json_str(tab->value), &error);

		if (id.len == 0)
			return arena_printf(json_arena(scope), "its scope_tabs will not do. %.*s",
			    STR_ARG(str_trim(str_from(error), ".")));
		if (!json_lists(roots, id))
			json_push_str(roots, id);
	}
	if (json_count(roots) == 0)
		json_push_cstr(roots, LAYOUT_ROOT);
	if (json_count(charts) > 0)
		return put_charts(scope, item->charts, charts);
	json_put_array(scope, "excluded");
	return NULL;
}

const char *
filter_item_translate(struct filter_item *item)
{
	const struct json *text;
	struct filter filter;
	const char *error;

	item->patch = json_new_object(item->edit->call->arena);
	json_put_str(item->patch, "id", item->id);
	if (item->saved == NULL && json_has_text(item->sent, "filter_type", "divider"))
		json_put_cstr(item->patch, "type", "DIVIDER");
	else if (item->saved == NULL)
		json_put(item->patch, "filterType", json_get(item->sent, "filter_type"));
	filter_read(&filter, item->saved != NULL ? item->saved : item->patch);
	take_changed(item, &filter);
	if ((error = check_fields(item, &filter)) != NULL)
		return error;
	if ((text = json_get(item->changed, "name")) != NULL)
		json_put_str(item->patch, "name",
		    display_text_take(item->edit->warnings, "name", json_str(text)));
	if ((text = json_get(item->changed, "description")) != NULL)
		json_put_str(item->patch, "description", str_trim(json_str(text), STR_BLANKS));
	put_target(item, &filter);
	put_controls(item, &filter);
	if ((error = put_default(item, &filter)) != NULL ||
	    (error = put_pre_filters(item)) != NULL || (error = put_parents(item)) != NULL)
		return error;
	return put_scope(item);
}

static bool
lacks_required_default(const struct json *saved)
{
	struct filter filter;

	filter_read(&filter, saved);
	return filter_is_required(&filter) && filter_default(&filter) == NULL &&
	    !json_is_true(filter_control(&filter, "defaultToFirstItem"));
}

const char *
filter_item_check(const struct filter_item *item, const struct filter_node *merged)
{
	const struct json *saved = merged->filter->saved;
	bool has_range = !time_range_is_open(json_get_str(saved, "time_range"));

	for (size_t i = 0; i < merged->parent_count; i++)
		has_range |= merged->parents[i]->filter->kind == FILTER_TIME;
	if (lacks_required_default(saved) && !lacks_required_default(item->saved))
		return "enable_empty_filter makes a value required, so it needs a default";
	if (!has_range && json_get_str(item->changed, "time_column").len > 0)
		return "time_column needs a pre_filter_time_range, or a time range filter as a parent";
	if (has_range && json_get_str(saved, "granularity_sqla").len == 0 &&
	    (json_get(item->changed, "pre_filter_time_range") != NULL ||
		json_get(item->changed, "parents") != NULL))
		edit_warn(item->edit,
		    arena_printf(json_arena(item->patch),
			"\"%.*s\" has no time_column, so a time range narrows it only if its"
			" dataset's SQL uses that range.",
			STR_ARG(filter_label(saved))));
	return NULL;
}
