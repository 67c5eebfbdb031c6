#include "service/dataset/query.h"
#include "chart/control.h"
#include "query/cell_rows.h"
#include "query/comparison.h"
#include "query/fields.h"
#include "query/object.h"
#include "service/dataset/fields.h"
#include "service/result_reply.h"
#include "superset/model/chart.h"
#include "timerange/span.h"

#define DEFAULT_ROW_LIMIT 1000

struct dataset_query {
	struct call *call;
	const struct json *request;
	const struct grant *grant;
	struct dataset_fields fields;
	size_t limit;
	struct dataset_answer *answer;
	struct reply failure;
};

static bool
refuse(struct dataset_query *q, const char *error)
{
	q->failure = reply_typed_error(
	    q->call, "ValidationError", "%.*s.", STR_ARG(str_trim(str_from(error), ".")));
	return false;
}

static bool
succeeded(struct dataset_query *q, const struct query_result *found)
{
	if (found->error.code != ERROR_NONE)
		q->failure = result_table_failure(q->call, &found->error, result_plain_error);
	return found->error.code == ERROR_NONE;
}

static bool
read_conditions(struct dataset_query *q, struct str range, struct extra_form_data *extra)
{
	struct call *call = q->call;
	const char *error;

	*extra = extra_form_new(call->arena, q->grant);
	if ((error = dataset_conditions_add_range(
		 extra, json_get_str(q->request, "time_column"), range)) != NULL ||
	    (error = dataset_conditions_add_filters(extra, q->request)) != NULL)
		return refuse(q, error);
	if (call->scope.constrains &&
	    (error = dataset_conditions_add_scope(
		 extra, scope_chart_filters(call->arena, &call->scope))) != NULL) {
		q->failure = reply_out_of_scope(call, error);
		return false;
	}
	return true;
}

/* The page that was asked for, or with `wants_all' every group, whatever its metrics. */
static struct query_result
run_query(struct dataset_query *q, const struct extra_form_data *extra, bool wants_all)
{
	const struct dataset_fields *fields = &q->fields;
	struct query_origin origin = { .has_callers_condition = extra->has_sql,
		.metric_tests = wants_all ? NULL : fields->tests };
	struct json *query = json_new_object(extra->arena);
	const char *error;

	json_put(query, "columns", fields->columns);
	json_put(query, "metrics", fields->metrics);
	if (fields->grain.len > 0)
		json_put_str(json_put_object(query, "extras"), "time_grain_sqla", fields->grain);
	json_put(
	    query, "orderby", fields->is_compared ? json_new_array(extra->arena) : fields->order);
	json_put_int(query, "row_limit", wants_all ? DATASET_QUERY_ROWS_MAX : (int64_t)q->limit);
	if (!wants_all && q->answer->offset > 0)
		json_put_int(query, "row_offset", (int64_t)q->answer->offset);
	if ((error = extra_form_apply(extra, query, NULL, &query)) != NULL)
		return query_refused(error);
	return result_table_run(q->call, q->grant, query, origin);
}

/* `purpose' is the argument that needs them all. */
static bool
read_all_groups(struct dataset_query *q, const struct extra_form_data *extra, const char *purpose,
    struct cell_table *table)
{
	struct query_result found = run_query(q, extra, true);

	*table = found.table;
	return succeeded(q, &found) &&
	    (!found.is_at_limit ||
		refuse(q,
		    arena_printf(extra->arena,
			"Here %s must read every group, and there are %zu or more; add filters, or group by less",
			purpose, table->height)));
}

static bool
keep_tested_rows(struct dataset_query *q)
{
	const char *error = cell_rows_keep(q->call->arena, &q->answer->table, q->fields.tests);

	return error == NULL || refuse(q, error);
}

static void
cut_page(struct dataset_query *q)
{
	q->answer->may_have_more = cell_rows_page(&q->answer->table, q->answer->offset, q->limit);
}

/*
 * Superset takes a condition on a metric only as SQL, which it lets fail on hidden rows.  So it is
 * asked for every group, and they are tested here.
 */
static bool
run_plain(struct dataset_query *q, struct str range)
{
	struct extra_form_data extra;
	struct query_result found;

	if (!read_conditions(q, range, &extra))
		return false;
	q->answer->filters = extra.added.filters;
	found = run_query(q, &extra, false);
	if (found.error.code == ERROR_NEEDS_SUPERSET && json_count(q->fields.tests) > 0) {
		if (!read_all_groups(q, &extra, "having", &q->answer->table) ||
		    !keep_tested_rows(q))
			return false;
		cut_page(q);
		return true;
	}
	q->answer->table = found.table;
	q->answer->may_have_more = found.is_at_limit && json_count(q->fields.columns) > 0;
	return succeeded(q, &found);
}

/* Both ends are fixed here, so that the clock cannot move between the two queries. */
static const char *
read_periods(const struct dataset_query *q, struct str text, struct time_range *current,
    struct earlier_period *earlier)
{
	struct time_context context = dataset_time_context(q->call->user);
	struct arena *arena = q->call->arena;
	const char *error;

	*current = (struct time_range){ 0 };
	if (!time_range_is_open(text) &&
	    (error = time_range_read(arena, text, &context, current)) != NULL)
		return arena_printf(
		    arena, "compare_to needs to know the dates of time_range: %s", error);
	if (!current->has_start || !current->has_end)
		return "compare_to needs a time_range with a start and an end";
	current->start = calendar_truncate(current->start, TIME_SECOND);
	current->end = calendar_truncate(current->end, TIME_SECOND);
	return earlier_read(
	    arena, json_get_str(q->request, "compare_to"), &context, *current, earlier);
}

/* Any other condition on a column that the range moves would cut the earlier period short. */
static const char *
check_unmoved(struct predicates filters, struct str range)
{
	size_t moved = 0;

	while (moved < filters.count && moved < 2 && filters.items[moved].op == OP_TIME_RANGE &&
	    str_eq(json_str(filters.items[moved].value), range))
		moved++;
	for (size_t i = 0; i < moved; i++)
		for (size_t j = i + 1; j < filters.count; j++)
			if (str_eq(filters.items[i].column, filters.items[j].column))
				return arena_printf(filters.arena,
				    "compare_to moves only time_range, but a filter, or the dashboard on screen, also limits \"%.*s\"",
				    STR_ARG(filters.items[i].column));
	return NULL;
}

static const char *
find_axis(const struct dataset_query *q, struct period_comparison *how)
{
	struct arena *arena = q->call->arena;
	struct str name = dataset_request_time_column(grant_dataset(q->grant), q->request)->name;

	JSON_FOREACH (column, q->fields.columns) {
		bool is_rounded = json_is(column->value, JSON_OBJECT);

		if (is_rounded != str_eq(chart_label(arena, column->value), name))
			return arena_printf(arena,
			    is_rounded ?
				"compare_to moves \"%.*s\", but time_grain rounds another column; set time_column" :
				"To group a comparison by \"%.*s\", set time_grain",
			    STR_ARG(name));
		if (is_rounded) {
			how->has_axis = true;
			how->axis = column->index;
		}
	}
	if (!how->has_axis)
		return NULL;
	calendar_unit(
	    str_from(fields_grain_units[str_index(q->fields.grain, fields_grains)]), &how->grain);
	if (earlier_suits_grain(&how->earlier, how->grain))
		return NULL;
	return arena_printf(arena,
	    "With this time_grain, compare_to must go back by whole %ss, such as \"%s %ss ago\"",
	    calendar_unit_name(how->grain), how->grain == TIME_WEEK ? "52" : "2",
	    calendar_unit_name(how->grain));
}

static const char *
check_names(const struct dataset_query *q, const struct period_comparison *how)
{
	const struct json *names = comparison_names(q->call->arena, how);
	struct json *seen = json_new_object(q->call->arena);

	if (json_count(q->fields.metrics) == 0)
		return "compare_to needs a metric";
	JSON_FOREACH (name, names) {
		if (json_find(seen, json_str(name->value)) != NULL)
			return arena_printf(q->call->arena,
			    "Two columns of the comparison would be named \"%.*s\"; change a label",
			    STR_ARG(json_str(name->value)));
		json_set(seen, json_str(name->value), NULL);
	}
	return NULL;
}

static void
warn_of_lone_groups(struct json *warnings, size_t count, const char *period)
{
	if (count > 0)
		json_push_printf(warnings,
		    "Groups with rows in the %s period alone, and so with a null change: %zu.",
		    period, count);
}

static bool
run_compared(struct dataset_query *q, struct str text)
{
	struct period_comparison how = { .labels = dataset_fields_labels(&q->fields),
		.dimensions = json_count(q->fields.columns) };
	struct dataset_answer *answer = q->answer;
	struct arena *arena = q->call->arena;
	struct extra_form_data now, before;
	struct cell_table current, earlier;
	struct time_range range;
	const char *error;

	if ((error = read_periods(q, text, &range, &how.earlier)) != NULL)
		return refuse(q, error);
	if (!read_conditions(q, text = time_spell_times(arena, range.start, range.end), &now) ||
	    !read_conditions(q,
		time_spell_times(arena, how.earlier.range.start, how.earlier.range.end), &before))
		return false;
	if ((error = check_unmoved(now.added.filters, text)) != NULL ||
	    (error = find_axis(q, &how)) != NULL || (error = check_names(q, &how)) != NULL)
		return refuse(q, error);
	if (!read_all_groups(q, &now, "compare_to", &current) ||
	    !read_all_groups(q, &before, "compare_to", &earlier))
		return false;
	if ((error = comparison_join(arena, &how, &current, &earlier, &answer->table)) != NULL)
		return refuse(q, error);
	if (!keep_tested_rows(q))
		return false;

	/* Days that the current month lacks differ only in their earlier time. */
	if (how.has_axis)
		object_add_order(q->fields.order,
		    json_string(arena, answer->table.columns[how.axis + 1].name), true);
	cell_rows_sort(arena, &answer->table, q->fields.order);
	cut_page(q);
	warn_of_lone_groups(answer->warnings, how.only_earlier, "earlier");
	warn_of_lone_groups(answer->warnings, how.only_current, "current");
	answer->filters = now.added.filters;
	answer->earlier = how.earlier.range;
	answer->is_compared = true;
	return true;
}

/* It goes by the user's own result alone, so a hidden row reads as an absent one. */
static void
warn_if_blank(const struct dataset_query *q)
{
	const struct dataset_answer *answer = q->answer;
	bool has_having = json_count(q->fields.tests) > 0, has_range = false, has_values = false;
	bool has_rows = answer->table.height > 0;

	PREDICATES_FOREACH (filter, answer->filters) {
		has_range |= filter->op == OP_TIME_RANGE;
		has_values |= filter->op != OP_TIME_RANGE;
	}
	if (answer->offset > 0 || !(has_range || has_values || (has_having && !has_rows)) ||
	    (has_rows && json_count(q->fields.columns) > 0) || !cell_rows_are_blank(&answer->table))
		return;
	json_push_printf(answer->warnings, "%s%s%s%s",
	    has_rows ? "Every value is null or 0, as when no row meets the conditions." :
		       "No row meets the conditions.",
	    has_values ?
		" Values are matched exactly. To list a column's values, call again with it in columns, and no filters." :
		"",
	    has_range ? " MIN and MAX of the time column give the dates that have rows." : "",
	    has_having && !has_rows ? " Leave out having to see the groups that it drops." : "");
}

static bool
run(struct dataset_query *q)
{
	struct str range = json_get_str(q->request, "time_range");
	struct str time_column = json_get_str(q->request, "time_column");
	struct extra_form_data none = extra_form_new(q->call->arena, q->grant);
	const char *error;

	if (time_column.len > 0 && dataset_column(none.dataset, time_column) == NULL)
		return refuse(q, extra_form_bad_time_column(&none, time_column));
	if (range.len > 0 && (error = time_range_from_caller(none.arena, range, &range)) != NULL)
		return refuse(q, error);
	q->fields = dataset_fields_read(none.arena, q->grant, q->request);
	if (q->fields.form.user_error != NULL)
		return refuse(q, q->fields.form.user_error);
	q->answer->dataset = none.dataset;
	q->answer->warnings = q->fields.form.warnings;
	if (!(q->fields.is_compared ? run_compared(q, range) : run_plain(q, range)))
		return false;
	warn_if_blank(q);
	return true;
}

bool
dataset_query_is_allowed(const struct call *call)
{
	return user_can(call->user, "read", "Chart");
}

struct reply
dataset_query_run(struct call *call, const struct json *request, struct dataset_answer *answer)
{
	int64_t id =
	    dataset_find_id(call->metadata, json_scalar_text(json_get(request, "dataset_id")));
	struct dataset_query q = { call, request, .answer = answer,
		.limit = (size_t)json_int_or(json_get(request, "row_limit"), DEFAULT_ROW_LIMIT) };
	struct part_names *names = part_names_new(call->arena);
	struct datasets *datasets = NULL;

	*answer = (struct dataset_answer){ .offset = (size_t)json_int_or(
					       json_get(request, "offset"), 0) };
	dataset_fields_add_names(call->arena, names, request);
	part_names_add_tree(names, scope_chart_filters(call->arena, &call->scope));
	if (call->metadata->error.code != ERROR_NONE ||
	    (id != 0 && (datasets = call_load_datasets(call, &id, 1, names)) == NULL))
		return reply_metadata_failure(call);
	if (!dataset_query_is_allowed(call))
		return call_deny(call, "read", "Chart");
	if ((q.grant = access_dataset(datasets, id)) == NULL)
		return result_plain_error(call, "NotFound",
		    "There is no such dataset that this user may query." REPLY_SEND_KEY);
	return run(&q) ? (struct reply){ 0 } : q.failure;
}
