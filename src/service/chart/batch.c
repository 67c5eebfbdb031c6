#include <sys/param.h>

#include "base/yield.h"
#include "chart/query_steps.h"
#include "service/chart/batch.h"
#include "service/chart/why_empty.h"
#include "template/template.h"

/* More than one user's share of a warehouse, so that charts on a second one start too. */
#define CHARTS_AT_ONCE 8

/* What is left of the call's time for the link and the reply. */
#define REPLY_MS 500

static bool
refuse(struct chart_batch *b, struct reply *failure, const char *error)
{
	return reply_stop(
	    b->call, failure, reply_typed_error(b->call, "invalid_request", "%s", error));
}

static bool
find_tab(struct chart_batch *b, struct str name, struct reply *failure)
{
	const char *error;
	struct str id = layout_find_tab(b->call->arena, b->placements.layout, name, &error);

	if (error != NULL)
		return refuse(b, failure, error);
	LAYOUT_FOREACH (place, b->call->arena, b->placements.layout)
		if (str_eq(place->id, id))
			b->tab = place;
	return b->tab != NULL || refuse(b, failure, "The page does not show that tab.");
}

static bool
is_within(const struct layout_place *place, const struct layout_place *tab)
{
	while (tab != NULL && place != NULL && !str_eq(place->id, tab->id))
		place = place->tab;
	return place != NULL;
}

/* The page puts a chart that the layout lacks at the end of the grid, or of the first top tab. */
static bool
shows_unplaced(const struct chart_batch *b)
{
	const struct json *layout = b->placements.layout;

	return b->tab == NULL ||
	    str_eq(b->tab->id, layout_child(layout, layout_child(layout, STR(LAYOUT_ROOT), 0), 0));
}

static struct str
key_of(const struct chart_batch *b, int64_t id)
{
	return json_scalar_text(json_int(b->call->arena, id));
}

/* `members' says of each chart whether it is still to be listed. */
static void
list_chart(struct chart_batch *b, struct json *members, int64_t id,
    const struct layout_place *place, struct json *ids)
{
	if (!json_is_true(json_find(members, key_of(b, id))))
		return;
	json_set(members, key_of(b, id), json_boolean(false));
	if (b->total++ >= b->max_charts)
		return;
	b->charts[b->count++].place = place;
	json_push(ids, json_int(b->call->arena, id));
}

static void
list_charts(struct chart_batch *b, struct json *members, struct json *ids)
{
	const struct placements *placed = &b->placements;

	b->charts = arena_array(b->call->arena, b->max_charts, sizeof(*b->charts));
	for (size_t i = 0; i < placed->count; i++)
		if (is_within(placed->charts[i], b->tab))
			list_chart(b, members, placed->charts[i]->chart_id, placed->charts[i], ids);
	if (!shows_unplaced(b))
		return;
	for (size_t i = 0; i < placed->count; i++)
		json_set(members, key_of(b, placed->charts[i]->chart_id), json_boolean(false));
	for (size_t i = 0; i < b->dashboard->chart_count; i++)
		list_chart(b, members, b->dashboard->charts[i].id, NULL, ids);
}

static void
start_job(const struct chart_batch *b, struct batch_chart *entry, struct saved_chart *chart)
{
	struct call *own = ARENA_NEW(b->call->arena, struct call);
	struct json *request = json_new_object(b->call->arena);

	/* The audit log names the dashboard, and not whichever chart ends last. */
	*own = *b->call;
	own->request = NULL;
	json_put_given(request, "extra_form_data", json_find(b->forms, key_of(b, chart->id)));
	entry->job = chart_queries_new(own, request);
	entry->job->chart = chart;
	entry->job->dashboard = b->dashboard;
	if (entry->place != NULL)
		entry->name =
		    json_get_str(json_get(entry->place->component, "meta"), "sliceNameOverride");
	if (entry->name.len == 0)
		entry->name = chart->name;
}

static bool
load_jobs(struct chart_batch *b, const struct json *ids)
{
	struct call *call = b->call;
	struct saved_chart **found =
	    arena_array(call->arena, b->count, sizeof(struct saved_chart *));
	int64_t *dataset_ids = arena_array(call->arena, b->count, sizeof(*dataset_ids));
	struct part_names *names = part_names_new(call->arena);
	const struct datasets *datasets;

	if (!charts_find_on(call->metadata, b->dashboard, ids, found))
		return false;
	for (size_t i = 0; i < b->count; i++) {
		if (found[i] == NULL)
			return metadata_stop(call->metadata, ERROR_METADATA,
			    "one of the dashboard's charts cannot be read");
		start_job(b, &b->charts[i], found[i]);
		dataset_ids[i] = found[i]->dataset_id;
		chart_name_parts(call, found[i], b->dashboard, names);
	}
	part_names_add_tree(names, b->forms);
	if ((datasets = call_load_datasets(call, dataset_ids, b->count, names)) == NULL)
		return false;
	for (size_t i = 0; i < b->count; i++)
		chart_queries_take_grant(b->charts[i].job, datasets);
	return true;
}

bool
chart_batch_load(struct chart_batch *b, struct str tab, struct reply *failure)
{
	struct call *call = b->call;
	struct json *members = json_new_object(call->arena), *ids = json_new_array(call->arena);

	b->placements =
	    placements_of(call->arena, dashboard_read_layout(call->metadata, b->dashboard->id));
	if (!dashboard_load_contents(call->metadata, b->dashboard))
		return reply_stop_on_metadata(call, failure);
	if (tab.ptr != NULL && !find_tab(b, tab, failure))
		return false;
	for (size_t i = 0; i < b->dashboard->chart_count; i++)
		json_set(members, key_of(b, b->dashboard->charts[i].id), json_boolean(true));
	JSON_FOREACH (form, b->forms)
		if (json_find(members, form->key) == NULL)
			return refuse(b, failure,
			    "Each key of applied_filters must be the ID of one of the dashboard's charts.");
	list_charts(b, members, ids);
	return b->count == 0 || load_jobs(b, ids) || reply_stop_on_metadata(call, failure);
}

/* Whether fewer rows of the query are the first of the page's, with the same values. */
static bool
may_cap(const struct chart_queries *job, const struct json *query)
{
	JSON_FOREACH (step, json_get(query, "post_processing"))
		if (!json_is_nothing(step->value))
			return false;
	return !steps_mix_rows(query) && !job->has_unsure_order &&
	    !json_is_true(json_get(query, "is_rowcount")) &&
	    !template_has_markup(grant_dataset(job->grant)->sql);
}

/* One row more than is wanted tells whether there are more. */
static void
cap_rows(const struct chart_batch *b, struct batch_chart *entry)
{
	struct chart_queries *job = entry->job;

	JSON_FOREACH (query, job->queries) {
		const struct json *limit = json_given(query->value, "row_limit");
		struct json *capped;
		int64_t own = 0;

		if ((limit != NULL && !json_to_int_or_text(limit, &own)) ||
		    !may_cap(job, query->value) ||
		    (own != 0 ? own : b->call->user->options->row_limit) <= (int64_t)b->max_rows)
			continue;
		capped = json_copy(b->call->arena, query->value);
		json_put_int(capped, "row_limit", (int64_t)b->max_rows + 1);
		json_set_at(job->queries, query->index, capped);
		entry->is_capped[query->index] = true;
	}
}

static void
prepare(const struct chart_batch *b, struct batch_chart *entry)
{
	struct chart_queries *job = entry->job;

	job->takes_selections = b->selection != NULL;
	if (job->grant == NULL ||
	    (b->selection != NULL && !chart_queries_select(job, b->selection)))
		return;
	entry->is_selected = true;
	if (chart_queries_build(job))
		cap_rows(b, entry);
}

static void
run_chart(struct task *task, size_t index, void *arg)
{
	const struct chart_batch *b = arg;
	struct batch_chart *entry = &b->charts[index];
	struct chart_queries *job = entry->job;

	if (job->failure.is_error)
		return;
	job->call->task = task;
	if (chart_queries_run(job))
		entry->why_empty =
		    chart_why_empty_in_brief(job, task_deadline(task), b->term_filters);
	else if (task_is_interrupted(task))
		chart_queries_fail(job, "Timeout",
		    "The chart did not finish within the time budget. Ask get_chart_data for it.");
	job->call->task = b->call->task;
	for (size_t i = 0; i < json_count(job->queries); i++) {
		struct cell_table *table = &job->results[i].table;

		entry->is_capped[i] &= table->height > b->max_rows;
		if (entry->is_capped[i])
			table->height = b->max_rows;
	}
}

void
chart_batch_run(struct chart_batch *b, int64_t budget_ms)
{
	int64_t now = clock_ms();
	int64_t deadline = MIN(now + budget_ms, task_deadline(b->call->task) - REPLY_MS);

	/* A filter's slow first option must leave time for the charts that it does not reach. */
	if (b->selection != NULL)
		b->selection->resolver->budget.until = now + (deadline - now) / 2;
	for (size_t i = 0; i < b->count; i++) {
		prepare(b, &b->charts[i]);
		yield_point();
	}
	task_run_each(b->call->task, b->count, CHARTS_AT_ONCE, deadline, run_chart, b);
}
