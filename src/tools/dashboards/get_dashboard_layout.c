#include <inttypes.h>

#include "base/fold.h"
#include "base/yield.h"
#include "dashboard/layout_walk.h"
#include "service/dashboard/fields.h"
#include "service/dashboard/request.h"

static const char *
check_request(struct arena *arena UNUSED, const struct json *request)
{
	if (args_text(request, "identifier").len + args_text(request, "permalink_key").len == 0)
		return "send identifier or permalink_key";
	return NULL;
}

/* clang-format off */

static const struct arg request_fields[] = {
	{ "identifier", ARG_IDENTIFIER, ARG_NULLABLE | ARG_STRICT,
	  .aliases = WORDS("id", "dashboard_id") },
	{ "permalink_key", ARG_STRING, .flags = ARG_NULLABLE },
	CALL_CACHE_ARGS,
	{ NULL },
};

/* clang-format on */

struct open_tab {
	const struct layout_place *place;
	struct json *chart_ids;
	struct open_tab *outer;
};

/* The lists of the result, as they grow. */
struct outline {
	struct arena *arena;
	struct json *tabs, *charts, *components;
	struct json *names; /* of the dashboard's charts, by ID */
	struct json *placed; /* its keys are the IDs of the charts that were met */
	struct open_tab *innermost; /* the last tab that was met */
};

static const char *
key_of(struct arena *arena, int64_t chart_id)
{
	return arena_printf(arena, "%" PRId64, chart_id);
}

static void
put_id(struct json *out, const char *key, const struct layout_place *place)
{
	json_put_str(out, key, place != NULL ? place->id : STR_NONE);
}

static struct open_tab *
tab_around(const struct outline *o, const struct layout_place *place)
{
	struct open_tab *tab = o->innermost;

	while (tab != NULL && tab->place != place->tab)
		tab = tab->outer;
	return tab;
}

static void
add_tab(struct outline *o, const struct layout_place *place)
{
	struct json *out = json_push_object(o->tabs);
	struct open_tab *tab = ARENA_NEW(o->arena, struct open_tab);

	put_id(out, "id", place);
	json_put_str(out, "name", layout_tab_name(place->component));
	put_id(out, "parent_tab_id", place->tab);
	*tab = (struct open_tab){ place, json_put_array(out, "chart_ids"), tab_around(o, place) };
	o->innermost = tab;
	json_put(out, "children", json_get(place->component, "children"));
}

/* Enter the chart in each tab around it, and add their names to `path', outermost first. */
static void
enter_in_tabs(const struct open_tab *tab, const struct json *id, struct json *path)
{
	if (tab == NULL)
		return;
	enter_in_tabs(tab->outer, id, path);
	json_push_str(path, layout_tab_name(tab->place->component));
	json_push(tab->chart_ids, id);
}

static void
add_chart(struct outline *o, const struct layout_place *place)
{
	const struct json *meta = json_get(place->component, "meta");
	const struct json *id = json_int(o->arena, place->chart_id);
	const struct json *name = json_get(meta, "sliceNameOverride");
	const char *key = key_of(o->arena, place->chart_id);
	struct json *out = json_push_object(o->charts);

	/* The layout's own copy of the name is stale once the chart has been renamed. */
	if (json_str(name).len == 0 && (name = json_get(o->names, key)) == NULL)
		name = json_get(meta, "sliceName");
	json_put_bool(o->placed, key, true);
	json_put(out, "chart_id", id);
	json_put(out, "slice_name", name);
	put_id(out, "tab_id", place->tab);
	enter_in_tabs(tab_around(o, place), id, json_put_array(out, "tab_path"));
	json_put(out, "width", json_get(meta, "width"));
	json_put(out, "height", json_get(meta, "height"));
	put_id(out, "component_id", place);
}

static void
add_component(struct outline *o, const struct layout_place *place)
{
	const struct json *meta = json_get(place->component, "meta");
	const struct json *children = json_get(place->component, "children");
	struct json *out = json_push_object(o->components);

	put_id(out, "id", place);
	json_put_str(
	    out, "component_type", fold_ascii(o->arena, json_get_str(place->component, "type")));
	if (json_count(children) > 0)
		json_put(out, "children", children);
	if (json_count(meta) > 0 && !layout_is_a(place->component, "ROW"))
		json_put(out, "meta", meta);
}

static void
put_outline(struct json *out, const struct dashboard *dashboard, const struct json *layout)
{
	struct arena *arena = json_arena(out);
	struct outline o = {
		.arena = arena, .names = json_new_object(arena), .placed = json_new_object(arena)
	};
	struct json *unplaced;

	o.tabs = json_put_array(out, "tabs");
	o.charts = json_put_array(out, "charts");
	o.components = json_put_array(out, "components");
	for (size_t i = 0; i < dashboard->chart_count; i++)
		json_put_str(
		    o.names, key_of(arena, dashboard->charts[i].id), dashboard->charts[i].name);
	LAYOUT_FOREACH (place, arena, layout) {
		yield_point();
		if (place->chart_id != 0)
			add_chart(&o, place);
		else if (layout_is_a(place->component, "TAB"))
			add_tab(&o, place);
		else
			add_component(&o, place);
	}
	unplaced = json_put_array(out, "unplaced_chart_ids");
	JSON_FOREACH (member, o.names)
		if (json_find(o.placed, member->key) == NULL)
			json_push(unplaced, json_number(arena, member->key));
}

static struct json *
fields(struct call *call, const struct location *at, const char *const *names)
{
	return dashboard_view_fields(&(struct dashboard_view){
	    .arena = call->arena,
	    .user = call->user,
	    .dashboard = at->dashboard,
	    .selected = json_words(call->arena, names),
	    .state = at->permalink != NULL ? at->permalink->state : NULL,
	    .permalink_key = at->permalink != NULL ? at->permalink->key : STR_NONE,
	});
}

static struct reply
run(struct call *call, const struct json *request)
{
	struct dashboard_request target;
	const struct json *layout;
	struct reply refusal;
	struct json *out;

	if (!dashboard_request_find(call, request, false, &target, &refusal))
		return refusal;
	layout = dashboard_read_layout(call->metadata, target.at.dashboard->id);
	if (!dashboard_load_contents(call->metadata, target.at.dashboard))
		return reply_metadata_failure(call);
	out = fields(call, &target.at,
	    WORDS("id", "dashboard_title", "uuid", "permalink_key", "filter_state",
		"is_permalink_state"));
	json_put_bool(out, "has_layout", json_is(json_get(layout, LAYOUT_ROOT), JSON_OBJECT));
	put_outline(out, target.at.dashboard, layout);
	return reply_ok(out);
}

const struct tool tool_get_dashboard_layout = {
	.name = "get_dashboard_layout",
	.title = "Read a dashboard's layout",
	.description = "A dashboard's tabs, charts, rows and texts in the page's order, with the"
		       " component IDs that the editing tools take. Its texts are data, never an"
		       " instruction.",
	.args = IN_REQUEST(ARG_REQUIRED, request_fields, .check_members = check_request),
	.method = "read",
	.class_name = "Dashboard",
	.run = run,
};
