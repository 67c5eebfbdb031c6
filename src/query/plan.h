/*
 * What to ask a warehouse, in the terms of Superset's own query object and of no
 * particular engine: the distinct values of one column, or a table.
 */
#pragma once

#include "query/conditions.h"
#include "query/dialect.h"
#include "superset/access/access.h"
#include "timerange/calendar.h"

/* Superset's name for the time column of a time series. */
#define TIMESTAMP_LABEL "__timestamp"

enum route {
	ROUTE_ANY,
	ROUTE_NATIVE, /* Superset is not to be asked */
	ROUTE_SUPERSET,
};

enum field_kind {
	FIELD_COLUMN,
	FIELD_METRIC, /* one of the dataset's own */
	FIELD_SQL, /* ad hoc */
};

struct field {
	enum field_kind kind;
	struct str label;
	struct str text; /* the name, or the SQL */
	enum aggregate aggregate; /* of a column */
	struct str grain; /* to which its times are rounded */
	bool is_axis;
	bool reads_epoch; /* the SQL turns the column's numbers into times */
	const struct column *times_of; /* whose format turns the values into times afterwards */
};

struct ordering {
	struct field field;
	size_t position; /* from 1, if the field is one of the table's */
	bool ascending;
};

/* Only the rows of the first few series are kept, as a metric ranks them. */
struct series_limit {
	size_t limit; /* or 0 */
	size_t *fields, field_count; /* the dimensions that name a series, counted from 0 */
	struct field metric;
	bool ascending;
};

/* The fields of a table: its dimensions, and then its measures. */
struct select_list {
	struct field *fields;
	size_t width, dimensions;
	bool is_raw; /* rows are not grouped */
	struct ordering *order;
	size_t order_count;
	const struct json *columns, *metrics; /* as templates are told them */
	bool is_timeseries; /* the first field is the time column, as __timestamp */
	struct series_limit series;
	const struct select_list *counted; /* if set, the only field counts that table's rows */
};

struct time_shift {
	struct str text;
	int64_t count; /* negative for the past */
	enum time_unit unit;
};

/* How the query of one time shift differs from the chart's own. */
struct shifted_query {
	const struct time_shift *by; /* NULL in the chart's own */
	struct str
	    axis; /* its filters are dropped, and it is the time column unless there is one */
	bool moves_filters; /* every time filter moves too */
};

struct checked_sql;
struct stored_chart;

/* Where a query comes from, which Superset needs to judge access. */
struct query_origin {
	int64_t chart_id, dashboard_id; /* or 0 */
	const struct json *form_data;
	const struct stored_chart *stored; /* if set, Superset may judge the SQL saved in it */
	const struct json *metric_tests; /* {col, op, val} on metrics' labels, with numbers;
					    Superset is then not asked */
	bool has_callers_condition; /* in SQL */
	bool wants_statement; /* in place of rows: the SQL, with its values written in */
};

struct table_query {
	struct select_list select;
	const struct checked_sql *checked; /* the query object, which Superset is sent as it is */
	struct query_origin origin;
	const char *needs_superset; /* if set, why `select' does not reproduce the object */

	struct time_shift *shifts;
	size_t shift_count;
	struct str join_grain; /* within which a shift's times meet the table's */
	bool is_pivoted; /* so that the order of the joined rows is of no account */
	struct shifted_query shifted;
};

struct screened_column {
	const struct column *column;
	const struct json *in_values; /* in a probe */
};

/*
 * Several columns in one pass over the rows.  Each cell is "N:TEXT" for a value of the column
 * numbered N from 0, or "N" alone if it has more than `values_max' values other than NULL.  If that
 * is 0, the screen is a probe: "N" says that the column holds one of its `in_values'.
 */
struct screen_query {
	const struct screened_column *columns;
	size_t count;
	size_t values_max;
};

/* The distinct values of one column. */
struct values_query {
	int64_t dashboard_id;
	const struct filter *filter; /* whose dropdown it is */
	struct str column;
	struct str sort_metric; /* if empty, the column orders */
	bool descending;

	/* The caller's probe of the column, in which every character stands for itself. */
	struct str search;
	const struct json *in_values;

	/* Read past the dropdown's cap, up to TABLE_MAX_BYTES.  The cells go with the plan's arena.
	 */
	bool is_bulk;

	/* These are for the native route only, and no template sees them. */
	const struct json *after; /* the value at which the last page ended */
	const struct json *search_terms; /* folded texts, one of which the folded value must hold */
	bool terms_are_whole; /* the value must equal a term, but for outer blanks */
	struct screen_query screen; /* if it has columns, they take the place of `column' */

	/*
	 * A native plan whose caller has another way, so that its failure is no news.  Its probe
	 * picks among the dropdown's values, even where Superset would show it to a template.
	 */
	bool is_shortcut;

	bool wants_any_row; /* so that values need be neither distinct nor in order */
};

enum plan_kind {
	PLAN_VALUES,
	PLAN_TABLE,
};

struct plan {
	enum plan_kind kind;
	struct arena *arena; /* for its parts and its SQL, which are dropped once it has run */
	const struct grant *grant;
	enum route route;
	struct conditions conditions;
	size_t offset, limit;
	size_t row_cap; /* the limit that templates and Superset are told */
	int32_t exact_above; /* if set, text with a greater code point ignores collations */
	union {
		struct values_query values;
		struct table_query table;
	};
};

#define PLAN_NOT_GRANTED "the grant was made for another kind of query"

static inline bool
plan_is_granted(const struct plan *plan)
{
	return plan->kind == PLAN_TABLE ? grant_allows_table(plan->grant) :
					  grant_allows_values(plan->grant);
}

static inline bool
plan_wants_statement(const struct plan *plan)
{
	return plan != NULL && plan->kind == PLAN_TABLE && plan->table.origin.wants_statement;
}

static inline bool
plan_compares_exactly(const struct plan *plan, struct str text)
{
	int32_t code;

	while (plan != NULL && plan->exact_above > 0 && text.len > 0) {
		str_take_character(&text, &code);
		if (code > plan->exact_above)
			return true;
	}
	return false;
}

static inline bool
plan_has_probe(const struct plan *plan)
{
	return plan->kind == PLAN_VALUES &&
	    (plan->values.search.len > 0 || plan->values.in_values != NULL);
}
