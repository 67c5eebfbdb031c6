/* Moving a chart to another dataset. */
#include "chart/query_object.h"
#include "chart/ref.h"
#include "superset/model/part_uses.h"

struct dataset_change {
	struct form *form;
	const struct dataset *from, *to;
};

/* SQL stays unless it mentions a column that is left behind.  The trial query judges the rest. */
static bool
keeps_sql(const struct dataset_change *change, const struct json *sql)
{
	for (size_t i = 0; change->from != NULL && i < dataset_columns(change->from).count; i++) {
		struct str name = dataset_columns(change->from).items[i].name;

		if (dataset_column(change->to, name) == NULL &&
		    part_uses_word(json_str(sql), name, false))
			return false;
	}
	return change->from != NULL;
}

static bool
keeps_column(const struct dataset_change *change, const struct json *column)
{
	if (json_is(column, JSON_OBJECT))
		return keeps_sql(change, json_get(column, "sqlExpression"));
	return dataset_column(change->to, json_str(column)) != NULL;
}

static bool
keeps_metric(const struct dataset_change *change, const struct json *metric)
{
	if (json_is(metric, JSON_STRING))
		return dataset_metric(change->to, json_str(metric)) != NULL;
	if (json_has_text(metric, "expressionType", "SIMPLE"))
		return keeps_column(change, json_get(json_get(metric, "column"), "column_name"));
	return keeps_sql(change, json_get(metric, "sqlExpression"));
}

static bool
keeps_filter(const struct dataset_change *change, const struct json *filter)
{
	if (json_get(filter, "col") != NULL)
		return keeps_column(change, json_get(filter, "col"));
	if (json_has_text(filter, "expressionType", "SIMPLE"))
		return keeps_column(change, json_get(filter, "subject"));
	return keeps_sql(change, json_get(filter, "sqlExpression"));
}

static bool
keeps_order(const struct dataset_change *change, const struct json *text)
{
	return keeps_column(
	    change, json_at(json_read(change->form->arena, json_str(text), NULL), 0));
}

static bool
keeps_name(const struct dataset_change *change, const struct json *name)
{
	return keeps_column(change, name) || keeps_metric(change, name);
}

/* Shared controls that a config need not state.  Required roles are replaced in any case. */
static const struct {
	const char *control;
	bool (*keeps)(const struct dataset_change *, const struct json *item);
} inherited[] = {
	{ "adhoc_filters", keeps_filter },
	{ "adhoc_filters_b", keeps_filter },
	{ "filters", keeps_filter },
	{ "where", keeps_sql },
	{ "having", keeps_sql },
	{ "groupby", keeps_column },
	{ "x_axis", keeps_column },
	{ "granularity_sqla", keeps_column },
	{ "order_by_cols", keeps_order },
	{ "x_axis_sort", keeps_name },
	{ "percent_metrics", keeps_metric },
	{ "series_limit_metric", keeps_metric },
	{ "timeseries_limit_metric", keeps_metric },
	{ "timeseries_limit_metric_b", keeps_metric },
	{ "size", keeps_metric },
};

static void
prune(const struct dataset_change *change, const char *control,
    bool (*keeps)(const struct dataset_change *, const struct json *item))
{
	struct form *form = change->form;
	const struct json *items = chart_control_list(form->arena, form->data, control);
	struct json *kept = json_new_array(form->arena);

	JSON_FOREACH (item, items)
		if (keeps(change, item->value))
			json_push(kept, item->value);
	if (json_count(kept) == json_count(items))
		return;
	form_warn(
	    form, "What the new dataset cannot resolve was dropped from the saved %s.", control);
	if (json_is(json_get(form->data, control), JSON_ARRAY))
		json_put(form->data, control, kept);
	else
		json_remove(form->data, control);
}

void
form_rebind(struct form *form, const struct dataset *former)
{
	const struct dataset_change change = { form, former, form->dataset };

	for (size_t i = 0; i < nitems(inherited); i++)
		prune(&change, inherited[i].control, inherited[i].keeps);
	CHART_TYPE_FOREACH (type)
		for (const struct chart_setting *s = type->settings; s->arg.name != NULL; s++)
			if ((s->kind & CONTROL_ANY_ROLE) != 0 && (s->arg.flags & ARG_REQUIRED) == 0)
				prune(&change, s->control,
				    s->kind & CONTROL_ANY_METRIC ? keeps_metric : keeps_column);
}
