#include "service/chart/display.h"
#include "chart/drawing.h"
#include "service/links.h"

static struct json *
push_chart(struct json *charts, const struct chart_queries *job)
{
	const struct call *call = job->call;
	struct json *out = json_push_object(charts);

	json_put_int(out, "chart_id", job->chart->id);
	if (call->user->guest == NULL && job->unsaved == NULL)
		json_put_cstr(out, "url", link_to_chart(call->arena, call->user, job->chart->id));
	else if (job->explore_permalink.len > 0)
		json_put_cstr(out, "url",
		    link_to_explore_permalink(call->arena, call->user, job->explore_permalink));
	else if (job->unsaved != NULL)
		json_put_cstr(out, "url",
		    link_to_explore_state(call->arena, call->user,
			args_text(job->request, "form_data_key"), job->chart->id,
			job->chart->dataset_id));
	if (job->failure.is_error) {
		json_put_cstr(out, "kind", "other");
		json_put_array(out, "columns");
		return out;
	}
	drawing_describe(out,
	    &(struct drawing){ .viz_type = job->chart->viz_type,
		.form = job->origin.form_data,
		.query = json_at(job->queries, 0),
		.table = &job->results[0].table,
		.dataset = grant_dataset(job->grant),
		.aggregates_trend = call->user->release->aggregates_trend });
	return out;
}

void
display_put_chart(const struct chart_queries *job)
{
	if (job->call->display != NULL)
		push_chart(json_put_array(job->call->display, "charts"), job);
}

/* Of the charts in a column, each is as wide as the column. */
static void
put_place(struct json *out, const struct layout_place *place)
{
	const struct layout_place *cell = place;
	int64_t width;

	if (place->tab != NULL)
		json_put_str(out, "tab", place->tab->id);
	for (; place->parent != NULL; place = place->parent)
		if (layout_is_a(place->parent->component, "ROW"))
			cell = place;
	if (cell->parent != NULL && layout_is_a(cell->parent->component, "ROW"))
		json_put_str(out, "row", cell->parent->id);
	if (json_to_int(json_get(json_get(cell->component, "meta"), "width"), &width) &&
	    width > 0 && width <= LAYOUT_COLUMNS)
		json_put_int(out, "width", width);
}

void
display_put_batch(const struct chart_batch *b)
{
	struct json *display = b->call->display, *charts, *tabs;

	if (display == NULL)
		return;
	charts = json_put_array(display, "charts");
	for (size_t i = 0; i < b->count; i++) {
		struct json *chart = push_chart(charts, b->charts[i].job);

		if (b->charts[i].place != NULL)
			put_place(chart, b->charts[i].place);
	}
	tabs = json_put_array(display, "tabs");
	LAYOUT_FOREACH (place, b->call->arena, b->placements.layout) {
		struct json *tab;

		if (!layout_is_a(place->component, "TAB"))
			continue;
		json_put_str(tab = json_push_object(tabs), "id", place->id);
		json_put_str(tab, "name", layout_tab_name(place->component));
		if (place->tab != NULL)
			json_put_str(tab, "parent", place->tab->id);
	}
}

void
display_put_made(const struct call *call, int64_t chart_id, struct str key)
{
	if (call->display == NULL || call->attempt.is_dry_run)
		return;
	if (key.len > 0)
		json_put_str(json_put_object(call->display, "request"), "form_data_key", key);
	else if (chart_id != 0)
		json_put_int(json_put_object(call->display, "request"), "identifier", chart_id);
}
