#include "base/json_merge.h"
#include "base/scalar_set.h"
#include "dashboard/arrange.h"
#include "dashboard/layout_edit.h"
#include "service/changes.h"
#include "service/chart/draft.h"
#include "service/dashboard/filter_items.h"
#include "service/dashboard/plain_fields.h"
#include "service/dashboard/settings.h"
#include "service/registry.h"

#define CHARTS_MAX 250
#define NEW_CHARTS_MAX 50 /* each runs a query */
#define TABS_MAX 30
#define NAMES_IN_TITLE 3

/* The parts that hold charts: the tabs, or without any the request itself. */
static const struct json *
sections_of(struct arena *arena, const struct json *request)
{
	const struct json *tabs = json_get(request, "tabs");

	return json_count(tabs) > 0 ? tabs : JSON_ARRAY_OF(arena, request);
}

static struct json *
gather(struct arena *arena, const struct json *request, const char *key)
{
	struct json *all = json_new_array(arena);

	JSON_FOREACH (section, sections_of(arena, request))
		json_append(all, json_get(section->value, key));
	return all;
}

static const char *
check_request(struct arena *arena, const struct json *request)
{
	size_t fresh = json_count(gather(arena, request, "charts"));
	size_t all = fresh + json_count(gather(arena, request, "chart_ids"));
	bool has_tabs = json_count(json_get(request, "tabs")) > 0;

	if (has_tabs &&
	    json_count(json_get(request, "chart_ids")) + json_count(json_get(request, "charts")) >
		0)
		return "with tabs, send chart_ids and charts inside each tab";
	if (json_given(request, "position_json") != NULL && (has_tabs || fresh > 0))
		return "send position_json with chart_ids alone, and no tabs or charts";
	if (all == 0 && json_get_str(request, "dashboard_title").len == 0)
		return "send a dashboard_title, or at least one chart in chart_ids or charts";
	if (all > CHARTS_MAX || fresh > NEW_CHARTS_MAX)
		return arena_printf(arena, "send at most %d charts, of which %d may be new",
		    CHARTS_MAX, NEW_CHARTS_MAX);
	return NULL;
}

/* clang-format off */

static const struct arg new_chart_fields[] = {
	{ "dataset_id", ARG_IDENTIFIER, ARG_REQUIRED | ARG_DATASET | ARG_OR_URL | ARG_STRICT,
	  .aliases = WORDS("datasource_id") },
	CHART_CONFIG_ARG(ARG_REQUIRED, chart_config_variant),
	DRAFT_NAME_ARG,
	{ NULL },
};

/* The schema leaves these fields out, since generate_chart shows them. */
static const struct arg *
new_chart_variant(const struct json *sent UNUSED, const char **reason UNUSED)
{
	static const struct arg whole = { .type = ARG_OBJECT, .fields = new_chart_fields };

	return &whole;
}

static const struct arg new_chart = { .type = ARG_OBJECT, .variant = new_chart_variant,
	.unlisted_fields = new_chart_fields };

#define CHART_ARGS \
	{ "chart_ids", ARG_LIST, ARG_NULLABLE | ARG_UP_TO(CHARTS_MAX), \
	  .item = &(const struct arg){ .type = ARG_INTEGER, .flags = ARG_CHART | ARG_OR_URL } }, \
	{ "charts", ARG_LIST, ARG_NULLABLE | ARG_UP_TO(NEW_CHARTS_MAX), .item = &new_chart, \
	  .description = "New ones: generate_chart's dataset_id, config, chart_name." }

static const struct arg tab_fields[] = {
	{ "name", ARG_STRING, ARG_REQUIRED | ARG_UP_TO(255), .aliases = WORDS("title"),
	  .check_text = display_text_check_title },
	CHART_ARGS,
	{ NULL },
};

static const struct arg request_fields[] = {
	CHART_ARGS,
	{ "tabs", ARG_LIST, ARG_NULLABLE | ARG_UP_TO(TABS_MAX),
	  .item = &(const struct arg){ .type = ARG_OBJECT, .fields = tab_fields } },
	{ "filters", ARG_LIST, ARG_NULLABLE | ARG_UP_TO(FILTER_ITEMS_MAX), .item = &filter_item_brief,
	  .description = "As manage_native_filters adds them. Names may stand for tabs, charts"
			 " and parents." },
	PLAIN_FIELD_ARGS,
	{ "position_json", ARG_OBJECT, ARG_NULLABLE, .description = "In place of the default layout." },
	{ "json_metadata_overrides", ARG_OBJECT, ARG_NULLABLE, .check_members = settings_check_key_count },
	CHANGE_DRY_RUN_ARG,
	DISPLAY_TEXT_ECHO_ARG,
	{ NULL },
};

/* clang-format on */

struct generation {
	struct chart_draft *drafts; /* in the request's order */
	struct filter_items filters;
};

/* One attempt at the default layout. */
struct default_layout {
	struct dashboard_edit *edit;
	struct json *layout;
	const struct json *known; /* see edit_charts() */
	const struct chart_draft *next_draft;
	struct json *seen; /* by chart ID */
};

struct chart_to_place {
	int64_t id;
	struct str name;
};

struct section_charts {
	struct chart_to_place *charts;
	enum chart_shape *shapes;
	size_t count;
};

static void
section_add(struct section_charts *s, int64_t id, struct str name, enum chart_shape shape)
{
	s->charts[s->count] = (struct chart_to_place){ id, name };
	s->shapes[s->count++] = shape;
}

static bool
take_saved_charts(struct default_layout *p, const struct json *ids, struct section_charts *s)
{
	JSON_FOREACH (id, ids) {
		struct str key = json_scalar_text(id->value);
		const struct json *chart = json_find(p->known, key);

		if (chart == NULL)
			return edit_refuse(p->edit, NULL,
			    "Chart %.*s was not found among those whose data this user may read." REPLY_SEND_ID,
			    STR_ARG(key));
		if (json_find(p->seen, key) != NULL) {
			json_push_printf(p->edit->warnings,
			    "Chart %.*s was given again, and is shown only once.", STR_ARG(key));
			continue;
		}
		json_add(p->seen, key, NULL);
		section_add(s, json_int_or(id->value, 0), json_get_str(chart, "slice_name"),
		    chart_shape(json_get_str(chart, "viz_type"),
			json_read_object(p->edit->call->arena, json_get_str(chart, "params"))));
	}
	return true;
}

static bool
take_new_charts(struct default_layout *p, size_t count, struct section_charts *s)
{
	for (; count > 0; count--) {
		const struct chart_draft *draft = p->next_draft++;
		const struct json *form_data = draft->change.form_data;
		int64_t id = edit_add_chart(p->edit, &draft->change);

		if (id == 0)
			return false;
		JSON_FOREACH (warning, draft->form.warnings)
			json_push_printf(p->edit->warnings, "Chart \"%.*s\": %.*s",
			    STR_ARG(draft->change.name), STR_ARG(json_str(warning->value)));
		section_add(s, id, draft->change.name,
		    chart_shape(json_get_str(form_data, "viz_type"), form_data));
	}
	return true;
}

static bool
place_section(struct default_layout *p, const struct json *section, struct str parent)
{
	struct arena *arena = p->edit->call->arena;
	const struct json *ids = json_get(section, "chart_ids");
	size_t fresh = json_count(json_get(section, "charts")), most = json_count(ids) + fresh;
	struct section_charts s = { arena_array(arena, most, sizeof(*s.charts)),
		arena_array(arena, most, sizeof(*s.shapes)), 0 };
	const struct arranged_chart *arranged;
	struct str row = STR_NONE;

	if (!take_saved_charts(p, ids, &s) || !take_new_charts(p, fresh, &s))
		return false;
	arranged = arrange(arena, s.shapes, s.count);
	for (const struct arranged_chart *at = arranged; at < arranged + s.count; at++) {
		const struct chart_to_place *chart = &s.charts[at->index];

		if (at->starts_row)
			row = layout_append(p->layout, parent, layout_new(p->layout, "ROW", NULL));
		layout_append(p->layout, row,
		    layout_new_chart(p->layout, chart->id, chart->name, at->width, at->height));
	}
	return true;
}

static bool
make_layout(struct dashboard_edit *e, const struct json *request, const struct generation *g)
{
	struct default_layout p = { e, edit_layout(e), edit_charts(e), g->drafts,
		json_new_object(e->call->arena) };

	if (p.layout == NULL || p.known == NULL)
		return false;
	JSON_FOREACH (section, sections_of(e->call->arena, request)) {
		struct str parent = STR(LAYOUT_GRID);

		if (section->value != request) {
			parent = layout_add_tab(p.layout,
			    display_text_take(
				e->warnings, "name", json_get_str(section->value, "name")),
			    LAYOUT_LAST);
			layout_warn_of_namesake(p.layout, parent, e->warnings);
		}
		if (!place_section(&p, section->value, parent))
			return false;
	}
	return true;
}

static bool
take_layout(struct dashboard_edit *e, const struct json *request)
{
	struct arena *arena = e->call->arena;
	const struct json *given = json_get(request, "chart_ids"), *placed, *id;

	if (!edit_replace_layout(e, json_get(request, "position_json")))
		return false;
	placed = layout_chart_ids(arena, e->layout);
	if ((id = json_at(scalars_except(arena, given, placed), 0)) != NULL)
		return edit_refuse(
		    e, NULL, "The layout leaves out chart %.*s.", STR_ARG(json_scalar_text(id)));
	if ((id = json_at(scalars_except(arena, placed, given), 0)) != NULL)
		return edit_refuse(e, NULL, "The layout has chart %.*s, and chart_ids does not.",
		    STR_ARG(json_scalar_text(id)));
	return true;
}

static bool
put_default_title(struct dashboard_edit *e)
{
	struct arena *arena = e->call->arena;
	const struct json *known = edit_charts(e);
	struct buf title = { .arena = arena };

	JSON_FOREACH (id, layout_chart_ids(arena, e->layout)) {
		const struct json *chart = json_find(known, json_scalar_text(id->value));

		if (id->index == NAMES_IN_TITLE) {
			buf_printf(&title, " and %zu more", id->count - id->index);
			break;
		}
		buf_join(&title, ", ", "%.*s",
		    STR_ARG(str_first_characters(json_get_str(chart, "slice_name"), 150)));
	}
	json_put_str(e->fields, "dashboard_title", buf_str(&title));
	return known != NULL;
}

static bool
prepare(struct dashboard_edit *e, const struct json *request)
{
	struct generation *g = e->plan->context;
	struct json *settings;

	plain_fields_take(e, request);
	if (!plain_fields_take_css(e, request) ||
	    !(json_given(request, "position_json") != NULL ? take_layout(e, request) :
							     make_layout(e, request, g)))
		return false;
	if (json_get(e->fields, "dashboard_title") == NULL && !put_default_title(e))
		return false;
	e->settings = settings_merge(e,
	    &(struct settings_change){
		.overrides = json_given(request, "json_metadata_overrides"), .layout = e->layout });
	if (e->settings == NULL)
		return false;
	e->settings = settings = json_copy(e->call->arena, e->settings);
	if (json_count(g->filters.add) > 0 &&
	    !filter_items_apply(e, &g->filters, e->layout, settings))
		return false;
	if (!e->call->attempt.is_dry_run)
		json_put_given(e->result, "added_filter_ids", g->filters.added_ids);
	return true;
}

/* As the request has it: "tabs.1.charts.0". */
static const char *
path_of_draft(struct arena *arena, const struct json *request, size_t index)
{
	JSON_FOREACH (tab, json_get(request, "tabs")) {
		size_t count = json_count(json_get(tab->value, "charts"));

		if (index < count)
			return arena_printf(arena, "tabs.%zu.charts.%zu", tab->index, index);
		index -= count;
	}
	return arena_printf(arena, "charts.%zu", index);
}

static struct reply
refuse_draft(struct call *call, const struct edit_plan *plan, size_t index)
{
	const struct chart_draft *draft = &((struct generation *)plan->context)->drafts[index];
	const char *said = json_get_cstr(json_get(draft->failure.body, "error"), "message");
	struct dashboard_edit e = edit_new(call);
	struct str name = draft->change.name;

	if (said == NULL)
		return draft->failure;
	e.plan = plan;
	edit_refuse(&e, NULL, "Nothing was saved, because of %s%s: %s",
	    path_of_draft(call->arena, plan->request, index),
	    name.len > 0 ? arena_printf(call->arena, " (\"%.*s\")", STR_ARG(name)) : "", said);
	return e.reply;
}

/* The index of the first chart that fails, or their count.  A trial ends the snapshot. */
static size_t
try_drafts(struct call *call, const struct json *charts, struct chart_draft *drafts)
{
	JSON_FOREACH (chart, charts) {
		struct chart_draft *draft = &drafts[chart->index];

		*draft = draft_begin(call, chart->value, NULL);
		if (!draft_take_name(draft) ||
		    !draft_open_dataset(
			draft, json_scalar_text(json_get(chart->value, "dataset_id"))))
			return chart->index;
		draft_apply_config(draft);
	}
	JSON_FOREACH (chart, charts) {
		struct chart_draft *draft = &drafts[chart->index];

		if (!draft_run_trial(draft, false) || !draft_take_query_context(draft))
			return chart->index;
		draft_default_name(draft);
	}
	return json_count(charts);
}

static void
read_ahead(const struct dashboard_edit *e)
{
	filter_items_read_ahead(e->call, NULL, &((struct generation *)e->plan->context)->filters);
}

static void
put_new_charts(struct dashboard_edit *e)
{
	struct arena *arena = e->call->arena;
	struct json *list = json_put_array(e->result, "new_charts"),
		    *saved = json_new_object(arena);

	JSON_FOREACH (id, e->plan->chart_ids)
		json_set(saved, json_scalar_text(id->value), id->value);
	for (size_t i = 0; e->dashboard != NULL && i < e->dashboard->chart_count; i++) {
		const struct chart *chart = &e->dashboard->charts[i];
		const struct json *id = json_int(arena, chart->id);
		struct json *out;

		if (json_find(saved, json_scalar_text(id)) != NULL)
			continue;
		json_put(out = json_push_object(list), "id", id);
		json_put_str(out, "slice_name", chart->name);
	}
}

static struct reply
run(struct call *call, const struct json *request)
{
	const struct json *charts = gather(call->arena, request, "charts");
	struct generation g = { arena_array(call->arena, json_count(charts), sizeof(*g.drafts)),
		.filters.add = json_given(request, "filters") };
	const struct edit_plan plan = { .request = request,
		.result = "{\"dashboard\":null,\"new_charts\":[],\"added_filter_ids\":[]}",
		.chart_ids = gather(call->arena, request, "chart_ids"),
		.read_ahead = read_ahead,
		.prepare = prepare,
		.context = &g };
	struct dashboard_edit e;
	size_t passed;

	if (json_count(charts) > 0 && !tool_registry_offers(call, "generate_chart"))
		return reply_denied(call,
		    "Permission denied for %s: this user may not make charts here, so send chart_ids.",
		    call->tool->name);
	if ((passed = try_drafts(call, charts, g.drafts)) < json_count(charts))
		return refuse_draft(call, &plan, passed);
	if (!edit_run(&e, call, &plan))
		return e.reply;
	put_new_charts(&e);
	return edit_done(&e);
}

const struct tool tool_generate_dashboard = {
	.name = "generate_dashboard",
	.title = "Make a dashboard",
	.description =
	    "Save a new dashboard with its tabs, charts (saved or new) and filters, all or none."
	    " It is laid out for you, and is a draft unless published.",
	.args = IN_REQUEST(ARG_REQUIRED, request_fields, .check_members = check_request),
	.method = "write",
	.class_name = "Dashboard",
	.writes = WRITES_DASHBOARDS,
	.identity_fields = WORDS("dashboard_url", "added_filter_ids"),
	.is_usable = edit_is_usable,
	.run = run,
};
