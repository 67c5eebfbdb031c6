#include "chart/extra_form_report.h"
#include "query/filters.h"
#include "query/object.h"
#include "query/period.h"
#include "template/template.h"
#include "timerange/time_range.h"

static struct json *
add_entry(struct extra_form_report *r, const char *reason)
{
	struct json *entry = json_push_object(reason != NULL ? r->ignored : r->applied);

	json_put_given_cstr(entry, "reason", reason);
	return entry;
}

static void
add_filter(struct extra_form_report *r, const struct json *filter, const char *reason)
{
	struct json *entry =
	    predicate_put(add_entry(r, reason), r->hides_model ? NULL : json_get(filter, "col"),
		json_get(filter, "op"), json_get(filter, "val"));

	if (!object_is_blank(json_get(filter, "grain")))
		json_put(entry, "grain", json_get(filter, "grain"));
}

static void
add_range(struct extra_form_report *r, struct str column, struct str range, const char *reason)
{
	struct arena *arena = json_arena(r->applied);

	if (!time_range_is_open(range))
		add_filter(r,
		    predicate_export(arena,
			(struct predicate){
			    column, OP_TIME_RANGE, .value = json_string(arena, range) }),
		    reason);
}

static void
add_sql(struct extra_form_report *r, const char *clause, struct str sql)
{
	struct json *entry;

	if (sql.len == 0)
		return;
	json_put_cstr(entry = add_entry(r, NULL), "clause", clause);
	json_put_str(entry, "sql", sql);
}

static const char *
unless_templated(const struct extra_form_data *extra, const char *reason)
{
	return template_has_markup(extra->dataset->sql) ?
	    arena_printf(extra->arena, "%s, so at most the dataset's template uses it", reason) :
	    reason;
}

static const char *
why_untaken(const struct extra_form_data *extra, struct str name)
{
	if (filters_target(grant_user(extra->grant)->release, extra->dataset, name).is_unsure)
		return "it names a label or a metric, which this release of Superset may or may not filter on";
	return unless_templated(extra, "the chart's dataset has no such column");
}

const char *
extra_form_why_ignored(const struct extra_form_data *extra, const struct json *query,
    const struct json *x_axis, struct str name)
{
	struct str displaced = extra_form_displaced_column(extra->dataset, query, x_axis);

	if (!extra_form_takes_filter(extra, name))
		return why_untaken(extra, name);
	return displaced.len > 0 && str_eq(name, displaced) ?
	    "Superset drops it in favour of the chart's time column" :
	    NULL;
}

const char *
extra_form_why_range_ignored(const struct extra_form_data *extra, const struct json *query)
{
	return extra_form_takes_range(extra->dataset, query) ?
	    NULL :
	    unless_templated(extra, "the chart has no time column");
}

static void
report_filters(struct extra_form_report *r, const struct extra_form_data *extra,
    const struct json *query, const struct json *x_axis)
{
	const struct json *filters = json_get(query, "filters");
	struct str range = json_get_str(query, "time_range");
	size_t own_count = json_count(filters) - extra->added.filters.count;

	for (size_t i = 0; i < json_count(filters); i++) {
		const struct json *filter = json_at(filters, i), *name = json_get(filter, "col");
		bool is_range = predicate_import(filter).op == OP_TIME_RANGE;
		const char *reason = json_is(name, JSON_STRING) ?
		    extra_form_why_ignored(extra, query, x_axis, json_str(name)) :
		    NULL;

		if (i < own_count && r->hides_model &&
		    !(is_range && extra->added.time_range.len > 0))
			continue;
		if (!is_range)
			add_filter(r, filter, reason);
		else if (reason == NULL)
			add_range(r, json_str(name),
			    range.len > 0 ? range : json_get_str(filter, "val"), NULL);
	}
}

static void
report_time_column(struct extra_form_report *r, const struct extra_form_data *extra,
    const struct json *query, const struct json *x_axis)
{
	const struct column *column = extra_form_time_column(extra->dataset, query);
	struct str range = json_get_str(query, "time_range");
	struct str main_name = extra->dataset->main_time_column;

	if (column == NULL || (r->hides_model && extra->added.time_range.len == 0))
		return;
	range = period_range(predicates_import(extra->arena, json_get(query, "filters")),
	    range.len > 0 ? range : STR_NONE, json_str(x_axis));
	add_range(r, column->name, range, NULL);
	if (extra->dataset->always_filters_main_time && main_name.len > 0 &&
	    !str_eq(main_name, column->name))
		add_range(r, main_name, range, NULL);
}

void
extra_form_report(struct extra_form_report *r, const struct extra_form_data *extra,
    const struct json *query, const struct json *x_axis)
{
	const struct json *extras = json_get(query, "extras");
	const char *rangeless = extra_form_why_range_ignored(extra, query);

	report_filters(r, extra, query, x_axis);
	report_time_column(r, extra, query, x_axis);
	add_sql(r, "WHERE",
	    r->hides_model ? object_join_clauses(extra->arena, extra->added.where) :
			     json_get_str(extras, "where"));
	add_sql(r, "HAVING",
	    r->hides_model ? object_join_clauses(extra->arena, extra->added.having) :
			     json_get_str(extras, "having"));
	if (rangeless != NULL)
		add_range(r, STR_NONE, extra->added.time_range, rangeless);
	if (!str_eq(extra->selected_range, extra->added.time_range))
		add_range(
		    r, STR_NONE, extra->selected_range, "the request's time_range replaces it");
}

void
extra_form_report_missed(
    struct extra_form_report *r, const struct conditions *missed, const char *reason)
{
	PREDICATES_FOREACH (filter, missed->filters)
		add_filter(r, predicate_export(json_arena(r->applied), *filter), reason);
	add_range(r, STR_NONE, missed->time_range, reason);
}
