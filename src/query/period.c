#include <string.h>
#include <time.h>

#include "query/period.h"
#include "superset/store/release.h"
#include "superset/store/wall_clock.h"
#include "timerange/span.h"

#define MICROS 1000000

const char *
period_read(const struct sql *sql, struct str text, struct time_range *range)
{
	struct time_context context = time_context_of(grant_user(sql->grant));

	context.now = sql->now;
	return time_range_read(sql->arena, text, &context, range);
}

static struct time_range
parse(struct sql *sql, struct str text)
{
	struct time_range range = { 0 };
	const char *error = text.ptr != NULL ? period_read(sql, text, &range) : "it is not text";

	if (error != NULL)
		sql_fail(sql, range.lacks_clock ? ERROR_NO_CLOCK : ERROR_NEEDS_SUPERSET,
		    "a time range cannot be applied: %s", error);
	return range;
}

struct str
period_displaced_column(struct predicates filters, struct str time_column)
{
	struct str found = STR_NONE;

	if (time_column.ptr == NULL || time_column.len == 0)
		return STR_NONE;
	PREDICATES_FOREACH (filter, filters)
		if (filter->op == OP_TIME_RANGE &&
		    (found.ptr == NULL || str_eq(filter->column, time_column)))
			found = filter->column;
	return found;
}

static struct predicates
effective_filters(struct sql *sql)
{
	const struct plan *plan = sql->plan;
	struct str displaced =
	    period_displaced_column(plan->conditions.filters, plan->conditions.time_column);
	struct predicates filters = { .arena = sql->arena };

	PREDICATES_FOREACH (filter, plan->conditions.filters) {
		struct predicate copy = *filter;

		if (copy.op == OP_TIME_RANGE && plan->conditions.time_range.len > 0)
			copy.value = json_string(sql->arena, plan->conditions.time_range);
		if (displaced.len == 0 || !str_eq(copy.column, displaced))
			predicates_add(&filters, copy);
	}
	return filters;
}

const struct column *
period_column(const struct dataset *dataset, struct str name)
{
	const struct column *column = dataset_column(dataset, name);

	return column != NULL && column->is_dttm ?
	    column :
	    dataset_column(dataset, dataset->main_time_column);
}

struct str
period_range(struct predicates filters, struct str time_range, struct str axis)
{
	struct str found = STR_NONE;

	if (time_range.ptr != NULL)
		return time_range;
	PREDICATES_FOREACH (filter, filters)
		if (filter->op == OP_TIME_RANGE &&
		    (found.ptr == NULL || (axis.len > 0 && str_eq(filter->column, axis))))
			found = json_str(filter->value);
	return found;
}

static struct time_range
moved(struct sql *sql, struct time_range range, const struct time_shift *by)
{
	range.start = calendar_truncate(range.start, TIME_SECOND);
	range.end = calendar_truncate(range.end, TIME_SECOND);
	if (!range.has_start || !range.has_end ||
	    !calendar_add(&range.start, by->count, by->unit) ||
	    !calendar_add(&range.end, by->count, by->unit))
		sql_leave_to_superset(
		    sql, "a time shift needs a time range with a start and an end");
	return range;
}

static const struct json *
moved_filter(struct sql *sql, const struct json *value, const struct time_shift *by)
{
	struct time_range range = moved(sql, parse(sql, json_str(value)), by);

	return json_string(sql->arena, time_spell_times(sql->arena, range.start, range.end));
}

/* What is shifted is the query's time range, or else that of its last time filter. */
static void
shift_period(struct sql *sql, const struct shifted_query *shifted)
{
	const struct conditions *conditions = &sql->plan->conditions;
	struct predicates filters = { .arena = sql->arena };
	struct str text = conditions->time_range;

	PREDICATES_FOREACH (filter, sql->filters) {
		struct predicate copy = *filter;

		if (copy.op == OP_TIME_RANGE && conditions->time_range.len == 0)
			text = json_str(copy.value);
		if (shifted->axis.len > 0 && str_eq(copy.column, shifted->axis))
			continue;
		if (copy.op == OP_TIME_RANGE && shifted->moves_filters)
			copy.value = moved_filter(sql, copy.value, shifted->by);
		predicates_add(&filters, copy);
	}
	sql->filters = filters;
	sql->period.ranking = text.len > 0 ? parse(sql, text) : (struct time_range){ 0 };
	sql->period.range = moved(sql, sql->period.ranking, shifted->by);
	if (conditions->time_column.len == 0 && shifted->axis.len > 0)
		sql->period.column = period_column(grant_dataset(sql->grant), shifted->axis);
}

void
period_resolve(struct sql *sql)
{
	const struct dataset *dataset = grant_dataset(sql->grant);
	const struct conditions *conditions = &sql->plan->conditions;
	struct str text = period_range(conditions->filters, conditions->time_range, STR_NONE);

	if (text.ptr != NULL)
		sql->period.range = parse(sql, text);
	if (conditions->time_column.ptr != NULL) {
		sql->period.column = period_column(dataset, conditions->time_column);
		if (sql->period.column == NULL && dataset->main_time_column.len > 0)
			sql_refuse(sql, "the dataset's main time column no longer exists");
	}
	sql->filters = effective_filters(sql);
	sql->period.ranking = sql->period.range;
	if (sql->plan->kind == PLAN_TABLE && sql->plan->table.shifted.by != NULL)
		shift_period(sql, &sql->plan->table.shifted);
}

/* Superset allows only ISO 8601 patterns, whose fields C and Python spell alike but for %f. */
static struct operand
formatted(struct arena *arena, struct str format, const struct tm *t, int micros)
{
	static const char fields[] = "YmdHMSf";
	const int values[] = { t->tm_year + 1900, t->tm_mon + 1, t->tm_mday, t->tm_hour, t->tm_min,
		t->tm_sec, micros };
	static const int widths[] = { 4, 2, 2, 2, 2, 2, 6 };
	struct buf out = { .arena = arena };

	for (size_t i = 0; i < format.len; i++) {
		const char *field;

		if (format.ptr[i] != '%') {
			buf_putc(&out, format.ptr[i]);
			continue;
		}
		if (++i == format.len ||
		    (field = memchr(fields, format.ptr[i], nitems(values))) == NULL)
			return (struct operand){ .kind = OPERAND_INVALID };
		buf_printf(&out, "%0*d", widths[field - fields], values[field - fields]);
	}
	return (struct operand){ .kind = OPERAND_TEXT, .text = buf_str(&out) };
}

/* A column of another type may hold its times as seconds or as text. */
static struct operand
bound(struct sql *sql, const struct column *column, int64_t time)
{
	struct operand typed = operand_time(sql->arena, time, column);
	int micros = (int)((time % MICROS + MICROS) % MICROS);
	time_t seconds = (time - micros) / MICROS;
	struct str format = column->date_format;
	struct tm t;

	if (typed.kind != OPERAND_INVALID)
		return typed;
	gmtime_r(&seconds, &t);
	if (str_is(format, "epoch_s") || str_is(format, "epoch_ms")) {
		if (grant_user(sql->grant)->options->time_zone == NULL)
			sql_fail(sql, ERROR_NO_CLOCK, "\"%.*s\" holds times as numbers, and %s",
			    STR_ARG(column->name), WALL_CLOCK_UNKNOWN);
		t.tm_isdst = -1;
		seconds = mktime(&t);
		return operand_literal(sql->arena,
		    json_int(sql->arena, seconds * (str_is(format, "epoch_s") ? 1 : 1000)));
	}
	if (format.len == 0 &&
	    str_contains(
		grant_dataset(sql->grant)->database.extra, "python_date_format_by_column_name"))
		return typed;
	return formatted(
	    sql->arena, format.len > 0 ? format : STR("%Y-%m-%d %H:%M:%S.%f"), &t, micros);
}

static void
write_bound(struct sql *sql, const struct column *column, const char *comparison, int64_t time)
{
	struct operand operand = bound(sql, column, time);

	if (operand.kind == OPERAND_INVALID)
		sql_leave_to_superset(sql, "facetd cannot write a time in the format of \"%.*s\"",
		    STR_ARG(column->name));
	sql_begin_condition(sql);
	buf_add(&sql->text, sql_column(sql, column));
	buf_puts(&sql->text, comparison);
	sql->dialect->write_value(sql, column, &operand);
}

static void
write_bounds(struct sql *sql, const struct column *column, struct time_range range)
{
	if (range.has_start)
		write_bound(sql, column, " >= ", range.start);
	if (range.has_end)
		write_bound(sql, column, " < ", range.end);
}

/* Later releases leave a column to the template that has removed its filters. */
static void
write_period_on(struct sql *sql, const struct column *column, bool is_removed)
{
	enum feature removes = grant_user(sql->grant)->release->removes_time_bounds;
	struct time_range range = sql->period.range;

	if (is_removed && removes == FEATURE_UNSTATED && (range.has_start || range.has_end))
		sql_leave_to_superset(sql,
		    "the release may or may not bound \"%.*s\" once a template removes its filter",
		    STR_ARG(column->name));
	if (!is_removed || removes != FEATURE_ON)
		write_bounds(sql, column, range);
}

void
period_write(struct sql *sql)
{
	const struct dataset *dataset = grant_dataset(sql->grant);
	const struct column *main_column = dataset_column(dataset, dataset->main_time_column);

	if (sql->period.column == NULL)
		return;
	write_period_on(sql, sql->period.column,
	    json_lists(sql->removed_columns, sql->period.column->name) ||
		json_lists(sql->removed_columns, STR(TIMESTAMP_LABEL)));
	if (!dataset->always_filters_main_time || dataset->main_time_column.len == 0 ||
	    main_column == sql->period.column)
		return;
	if (main_column != NULL)
		write_period_on(
		    sql, main_column, json_lists(sql->removed_columns, main_column->name));
	else
		sql_refuse(sql, "the dataset's main time column no longer exists");
}

void
period_write_ranking(struct sql *sql)
{
	if (sql->period.column == NULL)
		return;
	if (json_count(sql->removed_columns) > 0 &&
	    grant_user(sql->grant)->release->removes_time_bounds != FEATURE_OFF)
		sql_leave_to_superset(sql,
		    "the release may or may not bound a series limit once a filter is removed");
	write_bounds(sql, sql->period.column, sql->period.ranking);
}

void
period_write_filter(struct sql *sql, const struct column *column, const struct json *range)
{
	write_bounds(sql, column, parse(sql, json_str(range)));
}
