#include "query/object.h"
#include "query/period.h"
#include "query/time_shift.h"
#include "template/template.h"

/* Below every engine's own limit. */
#define FIELDS_MAX 1000

/* Each is a query of its own. */
#define SHIFTS_MAX 8

/* Keys that are reproduced, or that change no row. */
static const char *const known_keys[] = { "columns", "metrics", "orderby", "filters", "extras",
	"row_limit", "row_offset", "time_range", "granularity", "url_params", "post_processing",
	"order_desc", "series_columns", "series_limit_metric", "timeseries_limit_metric",
	"applied_time_extras", "group_others_when_limit_reached", "groupby", "series_limit",
	"timeseries_limit", "time_offsets", "is_timeseries", "is_rowcount", NULL };
static const char *const harmless_when_blank[] = { "annotation_layers", "time_shift",
	"custom_params", "custom_form_data", "apply_fetch_values_predicate", NULL };
static const char *const known_extras[] = { "where", "having", "time_grain_sqla", NULL };

/* In the order of enum aggregate. */
static const char *const aggregates[] = { "COUNT_DISTINCT", "COUNT", "SUM", "AVG", "MIN", "MAX",
	NULL };

struct object_reader {
	struct arena *arena;
	const struct dataset *dataset;
	struct select_list *select;
	struct plan *plan;
	const char *user_error, *unsure;
};

bool
object_is_blank(const struct json *value)
{
	if (json_is(value, JSON_STRING))
		return json_scalar_text(value).len == 0;
	if (json_is(value, JSON_NUMBER))
		return str_is(json_scalar_text(value), "0");
	return !json_is_true(value) && json_count(value) == 0;
}

static void
lacks(struct object_reader *r, enum field_kind kind, struct str name)
{
	bool is_metric = kind == FIELD_METRIC;

	r->user_error = arena_printf(r->arena, "The dataset has no %s \"%.*s\"%s.",
	    is_metric ? "metric" : "column", STR_ARG(str_first_characters(name, 255)),
	    dataset_suggest(
		r->arena, r->dataset, is_metric ? DATASET_METRIC : DATASET_COLUMN, name));
}

static const struct json *
member(struct object_reader *r, const struct json *object, const char *key, enum json_kind type)
{
	const struct json *value = json_get(object, key);

	if (json_is(value, type))
		return value;
	if (!json_is_nothing(value))
		r->unsure = arena_printf(r->arena, "the query's %s is of another type", key);
	return NULL;
}

static size_t
count_of(struct object_reader *r, const struct json *query, const char *key)
{
	const struct json *value = json_get(query, key);
	int64_t count = 0;

	if (!json_is_nothing(value) && (!json_to_int_or_text(value, &count) || count < 0))
		r->unsure = arena_printf(r->arena, "the query's %s is not a count", key);
	return count > 0 ? (size_t)count : 0;
}

/* An older name of a key wins, unless its value is blank. */
static const char *
key_in_force(const struct json *query, const char *older, const char *newer)
{
	return object_is_blank(json_get(query, older)) ? newer : older;
}

/* In the SQL, Superset turns epoch numbers into times, and rounds times to the grain. */
static void
round_times(
    struct object_reader *r, struct field *field, const struct column *column, struct str grain)
{
	enum generic_type type = column_stored_type(column);

	if (r->select->is_raw)
		return;
	field->grain = grain;
	field->reads_epoch = str_starts(column->date_format, "epoch");
	if (grain.len > 0 && !field->reads_epoch && type != GENERIC_TEMPORAL &&
	    type != GENERIC_NONE)
		r->unsure = "a time grain is set on a column of numbers or text";
	if (column->expression.len > 0 && str_is(column->date_format, "epoch_ms"))
		r->unsure = "Superset may divide only a part of a calculated epoch column";
}

/* In the rows, Superset reads times by the format of the time column that is so named. */
static void
convert_times(struct object_reader *r, struct field *field, struct str name)
{
	const struct column *column = dataset_column(r->dataset, name);

	if (column == NULL || !column->is_dttm)
		return;
	field->times_of = column;
	if (r->dataset->shifts_times)
		r->unsure = "Superset would shift the times of a column";
}

/* NULL unless the query has a `granularity'. */
static const struct column *
time_column_of(const struct object_reader *r)
{
	struct str name = r->plan->conditions.time_column;

	return name.ptr != NULL ? period_column(r->dataset, name) : NULL;
}

static struct field
read_timestamp(struct object_reader *r)
{
	const struct column *column = time_column_of(r);
	struct field field = { .label = STR(TIMESTAMP_LABEL) };

	if (column == NULL || !column->is_dttm || r->select->is_raw) {
		r->unsure = "a time series has no time column, or no metrics";
		return field;
	}
	field.text = column->name;
	round_times(r, &field, column, r->plan->conditions.time_grain);
	convert_times(r, &field, column->name);
	if (!str_eq(column->name, r->plan->conditions.time_column) && column->date_format.len > 0)
		r->unsure = "Superset would read the main time column by another's format";
	return field;
}

static struct field
read_ad_hoc_column(struct object_reader *r, const struct json *item)
{
	struct field field = { .label = json_get_str(item, "label"),
		.text = json_get_str(item, "sqlExpression"),
		.is_axis = json_has_text(item, "columnType", "BASE_AXIS") };
	const struct column *column = dataset_column(r->dataset, field.text);
	struct str grain = field.is_axis ? json_get_str(item, "timeGrain") : STR_NONE;

	if (field.text.len == 0 || field.label.len == 0)
		r->unsure = "a column has no SQL, or no label";
	if (column == NULL) {
		field.kind = FIELD_SQL;
		field.grain = r->select->is_raw ? STR_NONE : grain;
	} else if (column->is_dttm && grain.len > 0) {
		round_times(r, &field, column, grain);
	}
	return field;
}

static struct field
read_column(struct object_reader *r, const struct json *item)
{
	struct field field = { .label = json_str(item), .text = json_str(item) };
	const struct column *column = dataset_column(r->dataset, field.text);

	if (!json_is(item, JSON_STRING))
		field = read_ad_hoc_column(r, item);
	else if (column == NULL)
		lacks(r, FIELD_COLUMN, field.text);
	else if (column == time_column_of(r))
		round_times(r, &field, column, r->plan->conditions.time_grain);
	if (field.is_axis || str_eq(field.label, r->plan->conditions.time_column))
		convert_times(r, &field, field.label);
	return field;
}

static struct field
read_simple_metric(struct object_reader *r, const struct json *item)
{
	struct str aggregate = json_get_str(item, "aggregate");
	struct field field = { .label = json_get_str(item, "label"),
		.text = json_get_str(json_get(item, "column"), "column_name") };
	int index = str_index(aggregate, aggregates);

	if (dataset_column(r->dataset, field.text) == NULL)
		lacks(r, FIELD_COLUMN, field.text);
	if (index < 0)
		r->unsure = "facetd does not know a metric's aggregate";
	else
		field.aggregate = AGGREGATE_COUNT_DISTINCT + index;
	if (field.label.len == 0)
		field.label =
		    str_printf(r->arena, "%.*s(%.*s)", STR_ARG(aggregate), STR_ARG(field.text));
	return field;
}

static struct field
read_metric(struct object_reader *r, const struct json *item)
{
	const struct json *type = json_get(item, "expressionType");
	struct str name = json_str(item), label = json_get_str(item, "label");
	struct str text = json_get_str(item, "sqlExpression");

	if (json_is(item, JSON_STRING)) {
		if (dataset_metric(r->dataset, name) == NULL)
			lacks(r, FIELD_METRIC, name);
		return (struct field){ .kind = FIELD_METRIC, .label = name, .text = name };
	}
	if (json_is_text(type, "SIMPLE"))
		return read_simple_metric(r, item);
	if (!json_is_text(type, "SQL") || text.len == 0)
		r->unsure = "a metric is of no known kind";
	return (
	    struct field){ .kind = FIELD_SQL, .label = label.len > 0 ? label : text, .text = text };
}

static size_t
position_of(const struct select_list *select, struct str label)
{
	for (size_t i = 0; i < select->width; i++)
		if (str_eq(select->fields[i].label, label))
			return i + 1;
	return 0;
}

static void
add_field(struct object_reader *r, struct field field)
{
	if (field.label.len > 0 && position_of(r->select, field.label) > 0)
		r->user_error = "Two of the columns and metrics have the same label.";
	/* A label becomes a key of each row, and json-c ends a key at a NUL. */
	if (str_has_nul(field.label))
		r->user_error = "The label of a column or metric holds a NUL character.";
	if (str_contains(field.label, "\\"))
		r->unsure = "Superset may take a backslash in a label for an escape";
	*ARENA_PUSH(r->arena, r->select->fields, r->select->width) = field;
}

/* A name is first a column's, then a selected metric's label, and last any saved metric's. */
static struct ordering
read_ordering(struct object_reader *r, const struct json *item)
{
	const struct select_list *select = r->select;
	struct str name = json_str(item);
	struct ordering by = { .position = position_of(select, name) };
	const struct field *same;

	if (json_is(item, JSON_STRING) && dataset_column(r->dataset, name) != NULL) {
		by.field.text = name;
		if (by.position > 0 && !str_eq(select->fields[by.position - 1].text, name))
			r->unsure = "the query is ordered by a name with two meanings";
		return by;
	}
	if (str_is(name, TIMESTAMP_LABEL))
		r->unsure = "the query is ordered by " TIMESTAMP_LABEL;
	if (select->is_raw)
		r->unsure = "raw rows are ordered by a metric";
	if (by.position > 0)
		return by;
	by.field = read_metric(r, item);
	if ((by.position = position_of(select, by.field.label)) == 0)
		return by;
	same = &select->fields[by.position - 1];
	if (same->kind != by.field.kind || same->aggregate != by.field.aggregate ||
	    !str_eq(same->text, by.field.text))
		by.position = 0;
	return by;
}

static void
read_select_list(struct object_reader *r, const struct json *query)
{
	const struct json *order = member(r, query, "orderby", JSON_ARRAY);
	const struct json *is_timeseries = member(r, query, "is_timeseries", JSON_BOOL);
	struct select_list *select = r->select;

	select->is_timeseries = is_timeseries != NULL ?
	    json_is_true(is_timeseries) :
	    json_lists(json_get(query, "columns"), STR(TIMESTAMP_LABEL));
	select->columns = member(r, query, key_in_force(query, "groupby", "columns"), JSON_ARRAY);
	select->metrics = member(r, query, "metrics", JSON_ARRAY);
	select->is_raw = select->metrics == NULL;
	r->plan->offset = count_of(r, query, "row_offset");
	if (json_count(select->columns) + json_count(select->metrics) + json_count(order) >
	    FIELDS_MAX) {
		r->user_error = "The query has more than 1000 columns, metrics and sort keys.";
		return;
	}
	if (select->is_timeseries)
		add_field(r, read_timestamp(r));
	JSON_FOREACH (column, select->columns)
		if (!json_is_text(column->value, TIMESTAMP_LABEL))
			add_field(r, read_column(r, column->value));
	select->dimensions = select->width;
	JSON_FOREACH (metric, select->metrics)
		add_field(r, read_metric(r, metric->value));
	if (select->width == 0 || json_count(select->columns) + json_count(select->metrics) == 0)
		r->unsure = "the query has no columns or metrics";
	JSON_FOREACH (pair, order) {
		struct ordering by = read_ordering(r, json_at(pair->value, 0));

		by.ascending = json_is_true(json_at(pair->value, 1));
		if (!json_is(json_at(pair->value, 1), JSON_BOOL))
			r->unsure = "a sort key has no direction";
		*ARENA_PUSH(r->arena, select->order, select->order_count) = by;
	}
}

static bool
lists_column(const struct json *columns, struct str label)
{
	return json_lists(columns, label) || json_item_with(columns, "label", label) != NULL;
}

static struct field
read_series_metric(struct object_reader *r, const struct json *query)
{
	const struct select_list *select = r->select;
	const struct json *item =
	    json_get(query, key_in_force(query, "timeseries_limit_metric", "series_limit_metric"));

	if (template_has_markup(json_get_str(item, "sqlExpression")))
		r->unsure = "Superset may not render the metric of a series limit";
	if (!object_is_blank(item))
		return read_metric(r, item);
	if (select->width > select->dimensions)
		return select->fields[select->dimensions];
	return (struct field){ .kind = FIELD_SQL, .text = STR("count(*)") };
}

/* Unless the series' columns are named, they are all those of a time series, or else none. */
static void
read_series_limit(struct object_reader *r, const struct json *query)
{
	struct select_list *select = r->select;
	struct series_limit *series = &select->series;
	size_t limit = count_of(r, query, key_in_force(query, "timeseries_limit", "series_limit"));
	const struct json *names, *descending = json_get(query, "order_desc");

	if (limit == 0 || select->is_raw)
		return;
	names = member(r, query, "series_columns", JSON_ARRAY);
	if (json_count(names) == 0 && select->is_timeseries && json_count(select->metrics) > 0)
		names = json_get(query, "columns");
	for (size_t i = select->is_timeseries ? 1 : 0; i < select->dimensions; i++)
		if (json_count(names) == 0 ? select->is_timeseries :
					     lists_column(names, select->fields[i].label))
			*ARENA_PUSH(r->arena, series->fields, series->field_count) = i;
	if (series->field_count == 0)
		return;
	series->limit = limit;
	series->metric = read_series_metric(r, query);
	series->ascending =
	    descending != NULL && !json_is_true(member(r, query, "order_desc", JSON_BOOL));
	if (!object_is_blank(json_get(query, "group_others_when_limit_reached")))
		r->unsure = "the series past the limit are grouped as one";
}

static void
read_shifts(struct object_reader *r, const struct json *query)
{
	const struct json *offsets = member(r, query, "time_offsets", JSON_ARRAY);
	const struct json *first = json_at(r->select->columns, 0);
	struct table_query *table = &r->plan->table;

	if (json_count(offsets) > SHIFTS_MAX) {
		r->unsure = "the query has more than 8 time shifts";
		return;
	}
	JSON_FOREACH (offset, offsets) {
		struct time_shift shift;

		if (!time_shift_read(json_str(offset->value), &shift))
			r->unsure = "facetd does not know a time shift";
		for (size_t i = 0; i < table->shift_count; i++)
			if (str_eq(table->shifts[i].text, shift.text))
				r->unsure = "a time shift is repeated";
		*ARENA_PUSH(r->arena, table->shifts, table->shift_count) = shift;
	}
	if (table->shift_count > 0 && r->select->width == r->select->dimensions)
		r->unsure = "a time shift has no metrics";
	table->join_grain = json_is(first, JSON_OBJECT) ? json_get_str(first, "timeGrain") :
							  r->plan->conditions.time_grain;
	JSON_FOREACH (step, json_get(query, "post_processing"))
		if (!json_is_nothing(step->value)) {
			table->is_pivoted = json_has_text(step->value, "operation", "pivot");
			break;
		}
}

static void
count_rows(struct object_reader *r)
{
	struct select_list *counted = ARENA_NEW(r->arena, struct select_list);

	*counted = *r->select;
	*r->select = (struct select_list){ .counted = counted };
	add_field(r, (struct field){ .kind = FIELD_SQL, .label = STR("rowcount") });
	if (r->plan->table.shift_count > 0)
		r->unsure = "the rows of a time shift are counted";
	for (size_t i = 0; i < counted->dimensions; i++)
		if (counted->fields[i].kind == FIELD_SQL && counted->fields[i].grain.len > 0)
			r->unsure = "only Superset can tell whether an SQL axis holds times";
}

static struct json *
clauses_of(struct object_reader *r, const struct json *extras, const char *key)
{
	const struct json *text = member(r, extras, key, JSON_STRING);
	struct json *clauses = json_new_array(r->arena);

	if (!object_is_blank(text))
		json_push(clauses, text);
	return clauses;
}

static void
check_keys(struct object_reader *r, const struct json *query)
{
	JSON_FOREACH (m, query)
		if (str_index(m->key, known_keys) < 0 &&
		    (str_index(m->key, harmless_when_blank) < 0 || !object_is_blank(m->value)))
			r->unsure = arena_printf(
			    r->arena, "facetd does not reproduce a query's %.*s", STR_ARG(m->key));
	JSON_FOREACH (m, json_get(query, "extras"))
		if (str_index(m->key, known_extras) < 0)
			r->unsure = arena_printf(
			    r->arena, "facetd does not reproduce the extra %.*s", STR_ARG(m->key));
}

/* On a time axis, Superset swaps in the time column, and takes the axis's range for the query's. */
static void
check_times(struct object_reader *r, const struct json *x_axis)
{
	const struct plan *plan = r->plan;
	struct str name = object_axis_name(x_axis);
	const struct column *axis = dataset_column(r->dataset, name);
	size_t ranges = 0, on_axis = 0;

	PREDICATES_FOREACH (filter, plan->conditions.filters) {
		if (r->select->is_timeseries && str_is(filter->column, TIMESTAMP_LABEL))
			r->unsure = "a filter is on " TIMESTAMP_LABEL;
		if (!object_is_blank(json_get(filter->source, "grain")))
			r->unsure = "a filter has a time grain";
		if (filter->op != OP_TIME_RANGE)
			continue;
		ranges++;
		if (on_axis == 0 && str_eq(filter->column, name))
			on_axis = ranges;
	}
	if (axis != NULL && axis->is_dttm && plan->conditions.time_column.len > 0 &&
	    (on_axis == 0 || !str_eq(name, plan->conditions.time_column) ||
		position_of(r->select, name) != 1))
		r->unsure = "the time column takes the place of the axis";
	if (on_axis > 1 && plan->conditions.time_range.len == 0)
		r->unsure = "the axis's time range is not the query's first";
}

const char *
object_read(struct arena *arena, const struct grant *grant, const struct json *query,
    struct query_origin origin, struct plan *plan)
{
	struct object_reader r = { arena, grant_dataset(grant), &plan->table.select, .plan = plan };
	const struct json *extras = member(&r, query, "extras", JSON_OBJECT);
	size_t limit = count_of(&r, query, "row_limit");
	size_t most = (size_t)grant_user(grant)->options->sql_max_row;

	*plan = (struct plan){ PLAN_TABLE, arena, grant, .table.origin = origin };
	plan->route = json_count(origin.metric_tests) > 0 ? ROUTE_NATIVE : ROUTE_ANY;
	limit = limit > 0 ? limit : (size_t)grant_user(grant)->options->row_limit;
	plan->limit = plan->row_cap = limit < most ? limit : most;
	plan->conditions.url_params = member(&r, query, "url_params", JSON_OBJECT);
	plan->conditions.filters =
	    predicates_import(arena, member(&r, query, "filters", JSON_ARRAY));
	plan->conditions.where = clauses_of(&r, extras, "where");
	plan->conditions.having = clauses_of(&r, extras, "having");
	plan->conditions.time_range = json_str(member(&r, query, "time_range", JSON_STRING));
	plan->conditions.time_column = json_str(member(&r, query, "granularity", JSON_STRING));
	plan->conditions.time_grain = json_str(member(&r, extras, "time_grain_sqla", JSON_STRING));
	read_select_list(&r, query);
	read_series_limit(&r, query);
	read_shifts(&r, query);
	check_keys(&r, query);
	check_times(&r, json_get(origin.form_data, "x_axis"));
	if (json_is_true(member(&r, query, "is_rowcount", JSON_BOOL)))
		count_rows(&r);
	plan->table.needs_superset = r.unsure;
	return r.user_error;
}

struct str
object_join_clauses(struct arena *arena, const struct json *clauses)
{
	struct buf out = { .arena = arena };

	JSON_FOREACH (clause, clauses) {
		buf_puts(&out, out.len > 0 ? " AND (" : "(");
		buf_add(&out, json_str(clause->value));
		buf_puts(&out, sql_closing(json_str(clause->value)));
	}
	return buf_str(&out);
}

void
object_add_order(struct json *orderby, const struct json *field, bool ascending)
{
	json_push(orderby, JSON_ARRAY_OF(json_arena(orderby), field, json_boolean(ascending)));
}

struct json *
object_axis_column(struct arena *arena, const struct json *column, const struct json *grain)
{
	bool is_ad_hoc = json_is(column, JSON_OBJECT);
	struct json *axis = is_ad_hoc ? json_copy(arena, column) : json_new_object(arena);

	if (!is_ad_hoc) {
		json_put_cstr(axis, "expressionType", "SQL");
		json_put(axis, "sqlExpression", column);
		json_put(axis, "label", column);
	}
	json_put_cstr(axis, "columnType", "BASE_AXIS");
	if (grain != NULL && json_get(axis, "timeGrain") == NULL)
		json_put(axis, "timeGrain", grain);
	return axis;
}
