#include <sys/param.h>

#include "base/json_merge.h"
#include "base/yield.h"
#include "filter/parents.h"
#include "service/chart/batch_reply.h"
#include "service/result_csv.h"
#include "service/result_reply.h"

#define COUNTS_MAX_BYTES sizeof(",\"truncated\":true,\"row_count\":100000,\"total_rows\":100000")
#define LATEST_BYTES sizeof(",\"shows_latest\":true")

/* A filter that selects something. */
struct active_filter {
	struct filter_node *node;
	struct conditions conditions;
};

struct batch_report {
	const struct chart_batch *batch;
	struct arena *arena;
	struct active_filter *filters;
	size_t filter_count;
	struct row_target *targets;
	size_t target_count, most_rows, series_rows;
};

/* As far as is known without a query: a first option was looked up only if a chart needed it. */
static bool
selects_something(const struct dashboard_selection *s, struct active_filter *filter)
{
	const struct conditions *c = &filter->conditions;
	struct filter_node *awaited;

	return parents_select(&s->state, (struct filter_nodes){ &filter->node, 1 },
		   &filter->conditions, &awaited) == REASON_NONE &&
	    (c->filters.count > 0 || json_count(c->where) > 0 || c->time_range.len > 0 ||
		c->time_column.len > 0 || c->time_grain.len > 0);
}

static void
describe_filter(struct json *out, const struct chart_batch *b, const struct active_filter *filter)
{
	const struct conditions *c = &filter->conditions;
	const struct filter *saved = filter->node->filter;

	json_put_str(out, "filter", filter_label(saved->saved));
	if (json_count(c->where) > 0)
		json_put_bool(out, "needs_value", true);
	else if (saved->kind == FILTER_SELECT)
		json_put(out, c->filters.items->op == OP_NOT_IN ? "except" : "value",
		    option_show_all(json_arena(out), filter->node, c->filters.items->value));
	else if (saved->kind != FILTER_TIME_COLUMN || !user_is_restricted(b->call->user))
		json_put(out, "value",
		    json_get(state_selection(&b->selection->state, saved).filter_state, "value"));
}

static void
put_filters(struct batch_report *r, struct json *result)
{
	const struct dashboard_selection *s = r->batch->selection;
	struct json *list = json_new_array(r->arena);

	for (size_t i = 0; s != NULL && i < s->graph.count; i++) {
		struct active_filter filter = { &s->graph.nodes[i], { .filters.arena = r->arena } };

		yield_point();
		if (!selects_something(s, &filter))
			continue;
		*ARENA_PUSH(r->arena, r->filters, r->filter_count) = filter;
		describe_filter(json_push_object(list), r->batch, &filter);
	}
	if (json_count(list) > 0)
		json_put(result, "applied_filters", list);
}

/* NULL if the filter has its effect on the chart. */
static const char *
why_ignored(const struct chart_queries *job, const struct active_filter *filter)
{
	const struct conditions *c = &filter->conditions;
	const struct json *query = json_at(job->queries, 0);

	if (!filter_nodes_contain(job->selection.reaching, filter->node))
		return SELECTION_MISSES;
	if (c->filters.count > 0)
		return extra_form_why_ignored(&job->extra, query,
		    json_get(job->origin.form_data, "x_axis"), c->filters.items->column);
	if (c->time_grain.len > 0 && !extra_form_takes_grain(job->extra.dataset, query))
		return "the chart has no time axis";
	if (c->time_range.len == 0)
		return NULL;
	return str_eq(c->time_range, job->extra.added.time_range) ?
	    extra_form_why_range_ignored(&job->extra, query) :
	    "another time range replaces it";
}

/* Whether it has conditions that the dashboard's filters do not account for. */
static bool
has_other_conditions(const struct chart_queries *job)
{
	return job->selection.crossing.count > 0 ||
	    json_count(json_get(job->request, "extra_form_data")) > 0 ||
	    json_count(chart_filters_on_screen(job->call, job->chart->id)) > 0;
}

/* Filters that miss a chart for the same reason share an entry. */
static void
add_ignored(struct json *ignored, const char *reason, const struct filter_node *node)
{
	struct json *entry = (struct json *)json_item_with(ignored, "reason", str_from(reason));

	if (entry == NULL) {
		json_put_array(entry = json_push_object(ignored), "filters");
		json_put_cstr(entry, "reason", reason);
	}
	json_push_str((struct json *)json_get(entry, "filters"), filter_label(node->filter->saved));
}

static void
put_exceptions(const struct batch_report *r, const struct chart_queries *job, struct json *out)
{
	struct json *ignored = json_new_array(r->arena);
	const char *reason;

	if (has_other_conditions(job)) {
		json_put_bool(out, "filtered", true);
		json_put(out, "applied_filters", job->report.applied);
		json_append(ignored, job->report.ignored);
	} else {
		for (size_t i = 0; i < r->filter_count; i++)
			if ((reason = why_ignored(job, &r->filters[i])) != NULL)
				add_ignored(ignored, reason, r->filters[i].node);
	}
	if (json_count(ignored) > 0)
		json_put(out, "ignored_filters", ignored);
}

static void
put_insights(const struct batch_chart *entry, struct json *out)
{
	struct json *insights = json_new_array(json_arena(out));

	JSON_FOREACH (insight, entry->job->insights)
		if (!json_is_text(insight->value, CHART_QUERIES_IGNORED) &&
		    !(entry->is_capped[0] && json_is_text(insight->value, RESULT_AT_LIMIT)))
			json_push(insights, insight->value);
	if (json_count(insights) > 0)
		json_put(out, "insights", insights);
}

/* Whether the rows are metrics by time, oldest first, and all of them were fetched. */
static bool
is_time_series(const struct batch_chart *entry, size_t query)
{
	const struct cell_table *table = &entry->job->results[query].table;
	int64_t time, last = INT64_MIN;

	if (entry->is_capped[query] || table->width == 0 ||
	    json_count(json_get(json_at(entry->job->queries, query), "metrics")) == 0)
		return false;
	for (size_t row = 0; row < table->height; row++, last = time) {
		yield_at_pass(row);
		if (!result_cell_time(table, row, 0, &time) || time < last)
			return false;
	}
	return true;
}

static void
put_rows(struct batch_report *r, const struct batch_chart *entry, size_t query, struct json *out)
{
	const struct cell_table *table = &entry->job->results[query].table;
	struct row_target target = result_table_add_compact(out, "sample_data", table);

	target.keeps_last = r->series_rows > 0 && is_time_series(entry, query);
	target.most = target.keeps_last ? r->series_rows : r->most_rows;
	target.reserved = COUNTS_MAX_BYTES + (target.keeps_last ? LATEST_BYTES : 0);
	*ARENA_PUSH(r->arena, r->targets, r->target_count) = target;
	if (entry->is_capped[query]) {
		json_put_bool(out, "truncated", true);
		json_put(out, "total_rows", NULL);
	}
}

/* Where all rows are shown, their count says nothing. */
static void
put_counts(const struct row_target *target, size_t fetched)
{
	bool is_capped = json_get(target->object, "total_rows") != NULL;

	if (target->shown == fetched && !is_capped)
		return;
	json_put_bool(target->object, "truncated", true);
	if (target->keeps_last)
		json_put_bool(target->object, "shows_latest", true);
	json_put_int(target->object, "row_count", (int64_t)fetched);
	if (!is_capped)
		json_put_int(target->object, "total_rows", (int64_t)fetched);
}

static void
put_failure(struct reply failure, struct json *out)
{
	if (failure.body == NULL) {
		json_put_cstr(out, "error", failure.text);
		return;
	}
	json_put(out, "error", json_get(failure.body, "error"));
	json_put(out, "error_type", json_get(failure.body, "error_type"));
}

static void
describe_chart(struct batch_report *r, const struct batch_chart *entry, struct json *out)
{
	const struct chart_queries *job = entry->job;
	const struct layout_place *tab = entry->place != NULL ? entry->place->tab : NULL;
	struct json *others = NULL;

	json_put_int(out, "chart_id", job->chart->id);
	json_put_str(out, "chart_name", entry->name);
	json_put_str(out, "chart_type", job->chart->viz_type);
	if (tab != NULL && (r->batch->tab == NULL || !str_eq(tab->id, r->batch->tab->id)))
		json_put_str(out, "tab", layout_tab_name(tab->component));
	if (job->failure.is_error) {
		put_failure(job->failure, out);
		return;
	}
	put_rows(r, entry, 0, out);
	for (size_t i = 1; i < json_count(job->queries); i++) {
		struct json *one;

		if (others == NULL)
			others = json_put_array(out, "queries");
		json_put_int(one = json_push_object(others), "query_index", (int64_t)i);
		put_rows(r, entry, i, one);
	}
	put_exceptions(r, job, out);
	put_insights(entry, out);
	json_put_given(out, "why_empty", entry->why_empty);
}

/* Charts on one dataset are often blank for one cause, which only the first of them gives. */
static void
refer_to_earlier(const struct json *charts, struct json *chart)
{
	struct arena *arena = json_arena(chart);
	const struct json *why = json_get(chart, "why_empty");

	JSON_FOREACH (earlier, why != NULL ? charts : NULL) {
		const struct json *said = json_get(earlier->value, "why_empty");

		if (earlier->value == chart || said == NULL || !json_equal(arena, why, said))
			continue;
		json_put(json_put_object(chart, "why_empty"), "same_as_chart",
		    json_get(earlier->value, "chart_id"));
		return;
	}
}

struct reply
chart_batch_reply(
    const struct chart_batch *b, size_t most_rows, size_t series_rows, struct json *result)
{
	struct batch_report r = { b, b->call->arena, .most_rows = most_rows,
		.series_rows = series_rows };
	struct json *charts;
	struct reply reply;

	json_put_int(result, "chart_count", (int64_t)b->total);
	json_put_int(result, "charts_returned", (int64_t)b->count);
	if (b->count < b->total)
		json_put_bool(result, "charts_truncated", true);
	put_filters(&r, result);
	charts = json_put_array(result, "charts");
	for (size_t i = 0; i < b->count; i++) {
		struct json *chart = json_push_object(charts);

		describe_chart(&r, &b->charts[i], chart);
		refer_to_earlier(charts, chart);
		yield_point();
	}
	if (r.target_count == 0)
		return reply_ok(result);
	reply = result_table_fit(b->call, result, r.targets, r.target_count);
	for (size_t i = 0; i < r.target_count; i++)
		put_counts(&r.targets[i], r.targets[i].table->height);
	return reply;
}
