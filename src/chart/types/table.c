/* A table lists raw rows, or groups them; one list of references stands for both. */
#include "base/json_merge.h"
#include "chart/settings.h"

static const struct json *
find_labelled(struct form *form, const char *control, struct str label)
{
	const struct json *list = json_get(form->data, control);

	if (!json_is(list, JSON_ARRAY))
		list = chart_control_list(form->arena, form->data, control);
	JSON_FOREACH (item, list)
		if (ref_names_equal(chart_label(form->arena, item->value), label))
			return item->value;
	JSON_FOREACH (item, label.len > 0 ? list : NULL)
		if (ref_names_equal(ref_labelled_column(form->dataset, item->value), label))
			return item->value;
	return NULL;
}

/* The dataset's name for a column that the control may show under a label. */
static struct str
unlabelled(struct form *form, const char *control, struct str name)
{
	struct str column = ref_labelled_column(form->dataset, find_labelled(form, control, name));

	return column.len > 0 ? column : name;
}

static void
append(struct form *form, const char *control, const struct json *value)
{
	struct json *list = chart_control_list(form->arena, form->data, control);

	if (value == NULL || chart_has_label(form->arena, list, value))
		return;
	json_push(list, value);
	json_put(form->data, control, list);
}

static void
add_columns(struct form *form, const struct json *refs)
{
	bool raw = chart_is_raw(form->data);

	JSON_FOREACH (ref, refs) {
		if (!ref_is_metric(ref->value) && ref_saved_metric(form, ref->value) == NULL)
			append(
			    form, raw ? "all_columns" : "groupby", ref_dimension(form, ref->value));
		else if (raw)
			form_fail(form, "A table of raw rows cannot show a metric.");
		else
			append(form, "metrics", ref_metric(form, ref->value));
	}
}

static void
sort_rows(struct form *form, const struct json *sorts)
{
	json_put_array(form->data, "order_by_cols");
	JSON_FOREACH (sort, sorts)
		setting_add_sort(form,
		    unlabelled(form, "all_columns", json_get_str(sort->value, "column")),
		    json_is_true(json_get(sort->value, "ascending")));
}

/* Groups are sorted by one metric alone; MIN() of a grouping column sorts by that column. */
static void
sort_groups(struct form *form, const struct json *sorts)
{
	struct str name = json_get_str(json_at(sorts, 0), "column");
	const struct json *metric = find_labelled(form, "metrics", name);
	struct json *ref = json_new_object(form->arena);

	json_remove(form->data, "series_limit_metric");
	json_remove(form->data, "timeseries_limit_metric");
	if (json_count(sorts) == 0)
		return;
	if (json_count(sorts) > 1)
		form_fail(form, "Superset sorts an aggregated table by one column only.");
	json_put_str(ref, "name", unlabelled(form, "groupby", name));
	if (find_labelled(form, "groupby", name) != NULL)
		json_put_cstr(ref, "aggregate", "MIN");
	json_put(
	    form->data, "timeseries_limit_metric", metric != NULL ? metric : ref_metric(form, ref));
	json_put_bool(
	    form->data, "order_desc", !json_is_true(json_get(json_at(sorts, 0), "ascending")));
}

static void
style_columns(struct form *form, const struct json *styles)
{
	static const char *const controls[] = { "all_columns", "groupby", "metrics" };
	struct json *all = json_new_object(form->arena);

	JSON_FOREACH (style, styles) {
		const struct json *shown = NULL;

		for (size_t i = 0; shown == NULL && i < nitems(controls); i++)
			shown = find_labelled(form, controls[i], style->key);
		if (shown == NULL) {
			form_fail(form, "A key of column_config is not the label of a column.");
			return;
		}
		json_set(all, chart_label(form->arena, shown), style->value);
	}
	json_put(form->data, "column_config",
	    json_merged(form->arena, json_get(form->data, "column_config"), all));
}

/* A table has no currency of its own, but each of its metrics may. */
static void
put_currency(struct form *form)
{
	const struct json *metrics = json_get(form->data, "metrics");
	struct json *styles = json_new_object(form->arena);

	if (chart_is_raw(form->data) || json_count(metrics) == 0)
		form_fail(
		    form, "currency_format applies to a table's metrics, and this one has none.");
	JSON_FOREACH (metric, metrics)
		json_put(json_put_object(styles,
			     arena_cstr(form->arena, chart_label(form->arena, metric->value))),
		    "currencyFormat", json_get(form->data, "currency_format"));
	json_remove(form->data, "currency_format");
	json_put(form->data, "column_config",
	    json_merged(form->arena, json_get(form->data, "column_config"), styles));
}

static void
change_mode(struct form *form, bool raw)
{
	json_put_cstr(form->data, "query_mode", raw ? "raw" : "aggregate");
	json_put_array(form->data, "all_columns");
	json_put_array(form->data, "groupby");
	json_put_array(form->data, "metrics");
	if (raw)
		sort_groups(form, NULL);
	else
		json_remove(form->data, "order_by_cols");
}

/* The grouping column by which sort_groups() has the table sorted, if any. */
static const struct json *
sorted_group(struct form *form, const struct json *sort)
{
	return json_has_text(sort, "aggregate", "MIN") ?
	    find_labelled(form, "groupby", json_get_str(json_get(sort, "column"), "column_name")) :
	    NULL;
}

/* Without query_mode, a table keeps its mode unless it gains a metric. */
static void
put_columns(struct form *form, const struct json *refs, const struct json *mode)
{
	bool raw =
	    mode != NULL ? json_is_text(mode, "raw") : form->is_new || chart_is_raw(form->data);
	const struct json *sort = json_get(form->data, "timeseries_limit_metric");
	const struct json *columns, *metrics = NULL;
	bool sorts_by_group = sorted_group(form, sort) != NULL;

	JSON_FOREACH (ref, refs)
		if (mode == NULL && ref_is_metric(ref->value))
			raw = false;
	if (form->is_new || raw != chart_is_raw(form->data))
		change_mode(form, raw);

	/* Without query_mode, a table is raw only by its all_columns, which are emptied next. */
	if (raw)
		json_put_cstr(form->data, "query_mode", "raw");
	json_put_array(form->data, raw ? "all_columns" : "groupby");
	if (!raw)
		json_put_array(form->data, "metrics");
	add_columns(form, refs);
	if (sorts_by_group && sorted_group(form, sort) == NULL)
		sort_groups(form, NULL);
	columns = json_get(form->data, raw ? "all_columns" : "groupby");
	if (!raw)
		metrics = json_get(form->data, "metrics");
	if (json_count(columns) + json_count(metrics) < json_count(refs))
		form_fail(form, "Two of the columns have one label; drop or relabel one.");
}

static void
finish(struct form *form, const struct json *config)
{
	const struct json *sorts = json_given(config, "sort_by");
	const struct json *mode = json_given(config, "query_mode");

	if (json_has_text(config, "viz_type", "ag-grid-table") &&
	    !(form->user->release->has_grid_table &&
		form->user->options->features.grid_table == FEATURE_ON))
		form_fail(form,
		    "This site cannot draw an ag-grid-table, which needs Superset 6.0 or later and the"
		    " flag AG_GRID_TABLE_ENABLED; use the viz_type table.");
	if (json_given(config, "columns") != NULL)
		put_columns(form, json_get(config, "columns"), mode);
	else if (mode != NULL && json_is_text(mode, "raw") != chart_is_raw(form->data))
		form_fail(form, "Another query_mode needs columns too.");
	if (sorts != NULL)
		(chart_is_raw(form->data) ? sort_rows : sort_groups)(form, sorts);
	if (json_given(config, "column_config") != NULL)
		style_columns(form, json_get(config, "column_config"));
	if (json_given(config, "currency_format") != NULL)
		put_currency(form);
}

/* The first time column takes the grain, and moves to the front.  False if there is none. */
static bool
group_table(const struct query_builder *b, const struct post_processing *steps)
{
	const struct json *sort_metric = json_at(builder_list(b, "timeseries_limit_metric"), 0);
	const struct json *groups = json_get(b->query, "columns");
	struct json *percents =
	    chart_append_new(json_new_array(b->arena), builder_list(b, "percent_metrics"));
	struct json *metrics = json_copy(b->arena, json_get(b->query, "metrics"));
	struct json *columns = json_new_array(b->arena);
	bool has_axis;

	if (sort_metric != NULL)
		builder_order_by(b, sort_metric, !builder_sets(b, "order_desc"));
	else
		builder_order_by(b, json_at(metrics, 0), false);
	json_put(b->query, "metrics", chart_append_new(metrics, percents));
	steps_percent(&(struct post_processing){ .list = steps->list,
	    .metrics = chart_labels(b->arena, percents),
	    .shifts = steps->shifts });
	steps_compare(steps);
	if (json_count(steps->list) > 0)
		json_put(b->query, "post_processing", steps->list);
	JSON_FOREACH (member, groups)
		if (json_count(columns) == 0 && builder_takes_grain(b, member->value))
			json_push(columns, builder_axis_column(b, member->value));
	has_axis = json_count(columns) > 0;
	json_put(b->query, "columns", chart_append_new(columns, groups));
	return has_axis;
}

static const char *
grain_obstacle(const struct form *form)
{
	return chart_is_raw(form->data) ? "the table shows raw rows" : NULL;
}

/* From Superset 6.0, a table may ask for its percent metrics over all rows.  A grid never does. */
static void
add_percent_totals(const struct query_builder *b)
{
	struct json *totals;

	if (!json_has_text(b->form, "viz_type", "table") || !builder_sets(b, "percent_metrics") ||
	    !json_has_text(b->form, "percent_metric_calculation", "all_records"))
		return;
	json_put_array(totals = builder_add_unlimited(b), "columns");
	json_put(totals, "metrics", builder_list(b, "percent_metrics"));
	json_remove(totals, "orderby");
}

static const char *
build_queries(const struct query_builder *b)
{
	bool is_raw = chart_is_raw(b->form);
	struct post_processing steps;
	const char *error = builder_begin_comparison(b, &steps);
	struct json *count;

	if (error != NULL)
		return error;
	if (builder_sets(b, "show_totals") && builder_sets(b, "totals_aggregate"))
		return "facetd cannot build the query of a table that sets totals_aggregate";
	if (is_raw || !group_table(b, &steps))
		json_remove(b->extras, "time_grain_sqla");
	if (builder_sets(b, "server_pagination")) {
		builder_copy_number(b, "server_page_length", "row_limit");
		json_put_int(b->query, "row_offset", 0);
		json_put_bool(count = builder_add_unlimited(b), "is_rowcount", true);
		json_remove(count, "time_offsets");
	}
	if (!is_raw)
		add_percent_totals(b);
	if (!is_raw && builder_sets(b, "show_totals") &&
	    chart_is_set(json_get(b->query, "metrics")))
		builder_add_totals(b);
	return NULL;
}

static const char *
check_styles(struct arena *arena, const struct json *styles)
{
	const char *rule = "give each label an object that has only columnWidth (a number),"
			   " d3NumberFormat or d3TimeFormat (strings)";

	if (json_count(styles) > CHART_FIELDS_MAX)
		return arena_printf(arena, "send at most %d labels", CHART_FIELDS_MAX);
	JSON_FOREACH (style, styles) {
		if (!json_is(style->value, JSON_OBJECT))
			return rule;
		JSON_FOREACH (member, style->value) {
			bool is_format =
			    str_index(member->key, WORDS("d3NumberFormat", "d3TimeFormat")) >= 0;

			if (is_format ? !json_is(member->value, JSON_STRING) :
					!str_is(member->key, "columnWidth") ||
				    !json_is(member->value, JSON_NUMBER))
				return rule;
		}
	}
	return NULL;
}

/* clang-format off */

static const struct chart_setting settings[] = {
	{ .arg = REFS("columns", .aliases = WORDS("all_columns", "groupby")) },
	{ { "viz_type", ARG_STRING, ARG_NULLABLE, .choices = WORDS("table", "ag-grid-table"),
	    .description = "ag-grid-table needs Superset 6.0 and AG_GRID_TABLE_ENABLED." },
	  "viz_type", CONTROL_OPTION },
	{ .arg = CHOICE("query_mode", "raw", "aggregate") },
	{ .arg = LIST_WITH(ARG_NULLABLE, 0, setting_sort, "sort_by",
	  .description = "Descending by default. One, if aggregated.") },
	{ .arg = { "column_config", ARG_OBJECT, ARG_NULLABLE, .check_members = check_styles,
	  .description = "By label: columnWidth, d3NumberFormat, d3TimeFormat." } },
	ROW_LIMIT(50000),
	SETTINGS_END,
};

const struct chart_type chart_type_table = {
	.name = "table", .label = "table", .purpose = "detail",
	.shape = SHAPE_TABLE,
	.vizzes = VIZZES({ "table", "bar", 0 }, { "ag-grid-table", "bar", VIZ_UNSURE }),
	.synonyms = SYNONYMS({ "ag-grid-table", "viz_type", "\"ag-grid-table\"" }),
	.settings = settings,
	.example = "{\"columns\":[{\"name\":\"country\"}," EXAMPLE_METRIC "],"
		   "\"filters\":[{\"column\":\"quantity\",\"op\":\">\",\"value\":5}]}",
	.presets = "{\"row_limit\":1000,\"order_desc\":true,\"time_grain_sqla\":null}",
	.defaults = "{\"groupby\":[],\"metrics\":[],\"all_columns\":[],\"row_limit\":1000,"
		    "\"order_desc\":true,\"server_page_length\":10,\"comparison_type\":\"values\"}",
	.grain_controls = WORDS("groupby"),
	.grain_obstacle = grain_obstacle,
	.finish = finish,
	.add_columns = add_columns,
	.build_queries = build_queries,
};

/* clang-format on */
