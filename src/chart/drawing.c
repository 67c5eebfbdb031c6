#include "chart/drawing.h"
#include "base/yield.h"
#include "chart/control.h"

#define SMART_NUMBER "SMART_NUMBER"

/* Unlike dataset_metric(), this never makes the call start again: a result's name may be any. */
static const struct metric *
saved_metric(const struct dataset *dataset, struct str name)
{
	for (size_t i = 0; i < dataset->read.metrics.count; i++)
		if (str_eq(dataset->read.metrics.items[i].name, name))
			return &dataset->read.metrics.items[i];
	return NULL;
}

static struct str
saved_label(const struct dataset *dataset, struct str name)
{
	const struct metric *metric = saved_metric(dataset, name);

	for (size_t i = 0; metric == NULL && i < dataset->read.columns.count; i++)
		if (str_eq(dataset->read.columns.items[i].name, name))
			return dataset->read.columns.items[i].label;
	return metric != NULL ? metric->label : STR_NONE;
}

static void
put_text(struct json *out, const char *key, struct str text)
{
	if (text.len > 0)
		json_put_str(out, key, text);
}

static const char *
xy_kind(const struct drawing *d)
{
	static const char *const vizzes[] = { "echarts_timeseries_line",
		"echarts_timeseries_smooth", "echarts_area", "echarts_timeseries_bar",
		"echarts_timeseries_scatter", NULL };
	static const char *const kinds[] = { "line", "line", "area", "bar", "scatter" };
	int index = str_index(d->viz_type, vizzes);
	struct str style = json_get_str(d->form, "seriesType");

	if (index < 0)
		return NULL;

	/* Only lines and areas have a style to choose.  The rest ignore one that is left over. */
	if (index == 0 || index == 2) {
		if (str_index(style, WORDS("start", "middle", "end")) >= 0)
			return NULL;
		if (str_index(style, WORDS("bar", "scatter")) >= 0)
			return str_is(style, "bar") ? "bar" : "scatter";
	}
	return index <= 1 && json_is_true(json_get(d->form, "area")) ? "area" : kinds[index];
}

/* The browser sorts the categories of several series.  From 6.0, x_axis_sort says how. */
static void
put_category_order(struct json *out, const struct drawing *d, size_t metric_count)
{
	const struct json *by = json_get(d->form, "x_axis_sort_series");
	const char *direction = "x_axis_sort_series_ascending";
	struct str word = json_str(by);

	if (metric_count < 2 && !chart_is_set(json_get(d->form, "groupby")))
		return;
	if (by == NULL && chart_is_set(json_get(d->form, "x_axis_sort"))) {
		word = json_get_str(d->form, "x_axis_sort");
		direction = "x_axis_sort_asc";
	} else if (by == NULL) {
		word = STR("name");
	}
	if (str_index(word, WORDS("name", "sum", "min", "max", "avg")) < 0)
		return;
	json_put_str(out, "sort_by", word);
	if (json_is_false(json_get(d->form, direction)))
		json_put_bool(out, "sort_descending", true);
}

/* After a pivot, the first column is the axis and each other one a series. */
static const char *
describe_xy(struct json *out, const struct drawing *d, struct json *values)
{
	struct arena *arena = json_arena(out);
	const struct json *stack = json_get(d->form, "stack");
	const struct json *drawn =
	    chart_labels(arena, chart_control_list(arena, d->form, "metrics"));
	const struct json *fetched = chart_labels(arena, json_get(d->query, "metrics"));
	bool is_stacked = json_is_true(stack) || json_is_text(stack, "Stack");
	const char *kind = xy_kind(d);

	if (kind == NULL || chart_is_set(json_get(d->form, "forecastEnabled")) ||
	    (chart_is_set(stack) && !is_stacked) ||
	    (is_stacked &&
		(json_count(json_get(d->query, "time_offsets")) > 0 ||
		    str_is(str_from(kind), "scatter"))) ||
	    json_item_with(json_get(d->query, "post_processing"), "operation", STR("pivot")) ==
		NULL)
		return NULL;
	for (size_t i = 0; i < d->table->width; i++) {
		struct str name = d->table->columns[i].name;

		/* A metric may be fetched only to sort by. */
		if (i == 0)
			json_put_str(out, "x", name);
		else if (json_lists(drawn, name) || !json_lists(fetched, name) ||
		    chart_is_set(json_get(d->form, "groupby")))
			json_push_str(values, name);
	}
	if (is_stacked)
		json_put_bool(out, "stacked", true);
	if (json_has_text(d->form, "orientation", "horizontal") && str_is(str_from(kind), "bar"))
		json_put_bool(out, "horizontal", true);
	if (json_is_true(json_get(d->form, "logAxis")))
		json_put_bool(out, "log_axis", true);
	put_category_order(out, d, json_count(drawn));
	put_text(out, "x_title", json_get_str(d->form, "x_axis_title"));
	put_text(out, "y_title", json_get_str(d->form, "y_axis_title"));
	put_text(out, "time_format", json_get_str(d->form, "x_axis_time_format"));
	return kind;
}

static const char *
describe_number(struct json *out, const struct drawing *d, struct json *values)
{
	const struct json *aggregation = json_given(d->form, "aggregation");
	bool has_trend = str_is(d->viz_type, "big_number");
	int64_t lag = 0;

	if (chart_is_set(json_get(d->form, "force_timestamp_formatting")) ||
	    (d->table->height > 0 && d->table->width != (has_trend ? 2U : 1U)) ||
	    (!has_trend && d->table->height > 1) ||
	    (has_trend && d->aggregates_trend && aggregation != NULL &&
		!json_is_text(aggregation, "LAST_VALUE")))
		return NULL;
	json_push_str(values, chart_label(json_arena(out), json_get(d->form, "metric")));
	if (has_trend && d->table->width > 0) {
		json_put_str(out, "x", d->table->columns[0].name);
		put_text(out, "time_format", json_get_str(d->form, "time_format"));
	}
	if (has_trend && chart_control_int(d->form, "compare_lag", &lag) && lag > 0) {
		json_put_int(out, "compare_lag", lag);
		put_text(out, "compare_suffix", json_get_str(d->form, "compare_suffix"));
	}
	if (!has_trend)
		put_text(out, "subtitle", json_get_str(d->form, "subheader"));
	put_text(out, "subtitle", json_get_str(d->form, "subtitle"));
	return "big_number";
}

static const char *
describe_pie(struct json *out, const struct drawing *d, struct json *values)
{
	json_push_str(values, chart_label(json_arena(out), json_get(d->form, "metric")));
	json_put(out, "groups", chart_labels(json_arena(out), json_get(d->query, "columns")));
	if (json_is_true(json_get(d->form, "donut")))
		json_put_bool(out, "donut", true);
	put_text(out, "time_format", json_get_str(d->form, "date_format"));
	return "pie";
}

static bool
are_numbers(const struct cell_table *table, const struct json *names)
{
	JSON_FOREACH (name, table->height > 0 ? names : NULL) {
		size_t at = cell_table_column(table, json_str(name->value));

		if (at == table->width || table->columns[at].type == GENERIC_TEMPORAL)
			return false;
		for (size_t row = 0; row < table->height; row++) {
			const struct cell *cell = &cell_table_row(table, row)[at];

			yield_at_pass(row);
			if (!cell_is_null(cell) && cell->kind != CELL_NUMBER)
				return false;
		}
	}
	return true;
}

/* The chart's own currency, or else its metric's.  One that each row chooses is left out. */
static void
put_currency(struct json *column, const struct json *own, const struct metric *metric)
{
	struct arena *arena = json_arena(column);
	const struct json *currency = own;
	struct json *out;

	if (json_get_str(own, "symbol").len == 0 && metric != NULL && metric->currency.len > 0)
		currency = json_read(arena, metric->currency, NULL);
	if (json_is(currency, JSON_STRING))
		currency = json_read(arena, json_str(currency), NULL);
	if (json_get_str(currency, "symbol").len == 0 || json_has_text(currency, "symbol", "AUTO"))
		return;
	json_put(out = json_put_object(column, "currency"), "symbol", json_get(currency, "symbol"));
	put_text(out, "symbolPosition", json_get_str(currency, "symbolPosition"));
}

/* A series is named by its metric and then its groups, or by its groups alone. */
static const struct metric *
metric_of_series(struct arena *arena, const struct drawing *d, struct str name)
{
	const struct json *metrics = json_get(d->query, "metrics");

	JSON_FOREACH (metric, metrics) {
		struct str label = chart_label(arena, metric->value);

		if (metric->count == 1 || str_eq(name, label) ||
		    str_starts(name, arena_printf(arena, "%.*s, ", STR_ARG(label))))
			return saved_metric(d->dataset, json_str(metric->value));
	}
	return NULL;
}

static void
format_series(struct json *column, const struct drawing *d, struct str name)
{
	const struct metric *metric = metric_of_series(json_arena(column), d, name);
	const struct json *own =
	    json_get(d->form, str_is(d->viz_type, "pie") ? "number_format" : "y_axis_format");
	struct str format = json_str(own);

	if (xy_kind(d) != NULL && chart_is_set(json_get(d->form, "contributionMode"))) {
		json_put_str(column, "format",
		    format.len == 0 || str_is(format, SMART_NUMBER) ? STR(",.0%") : format);
		return;
	}
	if (json_is(own, JSON_NULL) && metric != NULL)
		format = metric->format;
	json_put_str(column, "format", format.len > 0 ? format : STR(SMART_NUMBER));
	put_currency(column, json_get(d->form, "currency_format"), metric);
}

/* Remove `start' from the front of the text, and then "__". */
static bool
take_part(struct str *text, struct str start)
{
	if (text->len < start.len || !str_eq(str_slice(*text, 0, start.len), start) ||
	    !str_starts(str_slice(*text, start.len, text->len), "__"))
		return false;
	*text = str_slice(*text, start.len + 2, text->len);
	return true;
}

/* A time comparison's column is METRIC__OFFSET or HOW__METRIC__METRIC__OFFSET, and its groups. */
static void
label_comparison(
    struct json *column, const struct drawing *d, const struct json *metrics, struct str name)
{
	static const char *const hows[] = { "difference", "percentage", "ratio", NULL };
	static const char *const words[] = { "difference from ", "change from ", "ratio to " };
	int how = str_index(json_get_str(d->form, "comparison_type"), hows);
	bool is_computed = how >= 0 && take_part(&name, str_from(hows[how]));

	JSON_FOREACH (metric, metrics) {
		struct str rest = name, own = json_str(metric->value), label;

		if (!take_part(&rest, own) || (is_computed && !take_part(&rest, own)))
			continue;
		label = saved_label(d->dataset, own);
		label = label.len > 0 ? label : own;
		JSON_FOREACH (item, json_get(d->query, "time_offsets")) {
			struct str offset = json_str(item->value), groups;

			if (rest.len < offset.len ||
			    !str_eq(str_slice(rest, 0, offset.len), offset))
				continue;
			groups = str_slice(rest, offset.len, rest.len);
			if (groups.len > 0 && !str_starts(groups, ", "))
				continue;
			json_put_printf(column, "label", "%.*s (%s%.*s)%.*s", STR_ARG(label),
			    is_computed ? words[how] : "", STR_ARG(offset), STR_ARG(groups));
			return;
		}
	}
}

static void
format_cells(struct json *column, const struct drawing *d, const struct cell_column *cells)
{
	struct arena *arena = json_arena(column);
	const struct json *own = json_find(json_get(d->form, "column_config"), cells->name);
	const struct json *shares =
	    chart_labels(arena, chart_control_list(arena, d->form, "percent_metrics"));
	const struct metric *metric = saved_metric(d->dataset, cells->name);
	bool is_share = str_starts(cells->name, "%") &&
	    json_lists(shares, str_slice(cells->name, 1, cells->name.len));
	struct str label = is_share ?
	    saved_label(d->dataset, str_slice(cells->name, 1, cells->name.len)) :
	    STR_NONE;

	if (label.len > 0)
		json_put_printf(column, "label", "%%%.*s", STR_ARG(label));
	put_text(column, "label", json_get_str(own, "customColumnName"));

	/* A metric may be fetched only for its share. */
	if (json_lists(shares, cells->name) &&
	    !json_lists(
		chart_labels(arena, chart_control_list(arena, d->form, "metrics")), cells->name))
		json_put_bool(column, "hidden", true);
	if (cells->type == GENERIC_TEMPORAL) {
		put_text(column, "format", json_get_str(d->form, "table_timestamp_format"));
		put_text(column, "format", metric != NULL ? metric->format : STR_NONE);
		put_text(column, "format", json_get_str(own, "d3TimeFormat"));
	}
	if (cells->type != GENERIC_NUMERIC)
		return;
	if (is_share)
		json_put_cstr(column, "format", ",.3%");
	else if (json_lists(chart_labels(arena, json_get(d->query, "metrics")), cells->name))
		json_put_str(column, "format",
		    metric != NULL && metric->format.len > 0 ? metric->format : STR(SMART_NUMBER));
	put_text(column, "format", json_get_str(own, "d3NumberFormat"));
	if (!is_share)
		put_currency(column, json_get(own, "currencyFormat"), metric);

	/* Numbers between -1 and 1 may have a format of their own, without the metric's currency.
	 */
	if (json_get(own, "d3SmallNumberFormat") != NULL) {
		struct json *small = json_put_object(column, "small");

		json_put_cstr(small, "format", SMART_NUMBER);
		put_text(small, "format", json_get_str(own, "d3SmallNumberFormat"));
		put_currency(small, json_get(own, "currencyFormat"), NULL);
	}
}

static const char *
type_name(enum generic_type type)
{
	if (type == GENERIC_NUMERIC)
		return "number";
	if (type == GENERIC_TEMPORAL)
		return "time";
	return type == GENERIC_BOOLEAN ? "boolean" : "text";
}

static void
put_columns(struct json *out, const struct drawing *d, bool is_table)
{
	struct json *columns = json_put_array(out, "columns");
	bool has_groups = !is_table && chart_is_set(json_get(d->form, "groupby")) &&
	    json_get(out, "groups") == NULL;
	const struct json *compared = json_count(json_get(d->query, "time_offsets")) > 0 ?
	    chart_labels(json_arena(out), json_get(d->query, "metrics")) :
	    NULL;

	for (size_t i = 0; i < d->table->width && i < CHART_FIELDS_MAX; i++) {
		const struct cell_column *cells = &d->table->columns[i];
		bool is_drawn = json_lists(json_get(out, "values"), cells->name);
		struct json *column = json_push_object(columns);

		json_put_str(column, "name", cells->name);
		json_put_cstr(column, "type", is_drawn ? "number" : type_name(cells->type));

		/* A group's value may happen to be a column's name. */
		if (i == 0 || !has_groups)
			put_text(column, "label", saved_label(d->dataset, cells->name));
		label_comparison(column, d, compared, cells->name);
		if (is_drawn)
			format_series(column, d, cells->name);
		else if (is_table)
			format_cells(column, d, cells);
		yield_point();
	}
}

static struct str
grain_of(const struct json *query)
{
	JSON_FOREACH (column, json_get(query, "columns"))
		if (json_get_str(column->value, "timeGrain").len > 0)
			return json_get_str(column->value, "timeGrain");
	return json_is_true(json_get(query, "is_timeseries")) ?
	    json_get_str(json_get(query, "extras"), "time_grain_sqla") :
	    STR_NONE;
}

void
drawing_describe(struct json *out, const struct drawing *d)
{
	struct json *parts = json_new_object(json_arena(out));
	struct json *values = json_put_array(parts, "values");
	bool is_table = str_index(d->viz_type, WORDS("table", "ag-grid-table")) >= 0;
	const char *kind;

	if (d->table->width > CHART_FIELDS_MAX)
		kind = NULL;
	else if (str_index(d->viz_type, WORDS("big_number", "big_number_total")) >= 0)
		kind = describe_number(parts, d, values);
	else
		kind = (str_is(d->viz_type, "pie") ? describe_pie : describe_xy)(parts, d, values);
	if (kind != NULL && are_numbers(d->table, values)) {
		json_put_cstr(out, "kind", kind);
		JSON_FOREACH (part, parts)
			json_set(out, part->key, part->value);
	} else {
		json_put_cstr(out, "kind", is_table ? "table" : "other");
	}
	put_text(out, "time_grain", grain_of(d->query));
	put_columns(out, d, is_table);
}
