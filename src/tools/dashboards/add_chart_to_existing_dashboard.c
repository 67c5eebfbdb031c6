#include <inttypes.h>

#include "dashboard/layout_edit.h"
#include "service/changes.h"
#include "service/dashboard/edit.h"

static const struct arg request_fields[] = {
	{ "dashboard_id", ARG_INTEGER, ARG_REQUIRED | ARG_DASHBOARD | ARG_OR_URL,
	    .aliases = WORDS("dashboard", "id") },
	{ "chart_id", ARG_INTEGER, ARG_REQUIRED | ARG_CHART | ARG_OR_URL,
	    .aliases = WORDS("chart") },
	{ "target_tab", ARG_STRING, ARG_NULLABLE | ARG_UP_TO(500),
	    .description = "A tab's name or ID; else the first tab." },
	CHANGE_DRY_RUN_ARG,
	{ NULL },
};

static void
place(struct dashboard_edit *e, struct json *layout, struct str tab, int64_t id, struct str name)
{
	struct arena *arena = e->call->arena;
	struct json *position = json_put_object(e->result, "position");
	struct json *width = json_new_object(arena);
	struct str row, column, chart;

	/* A chart that was taken off in Explore left a place, whose filters it is not to inherit.
	 */
	layout_remove_chart(layout, id, json_new_array(arena));
	e->saved_layout = json_copy(arena, layout);
	json_put_int(width, "width", LAYOUT_COLUMNS);
	json_put_int(
	    position, "row", (int64_t)json_count(json_get(json_find(layout, tab), "children")));
	row = layout_append(layout, tab, layout_new(layout, "ROW", NULL));
	column = layout_append(layout, row, layout_new(layout, "COLUMN", width));
	chart = layout_append(layout, column,
	    layout_new_chart(layout, id, name, LAYOUT_COLUMNS, LAYOUT_CHART_HEIGHT));
	json_put_str(position, "row_key", row);
	json_put_str(position, "chart_key", chart);
}

static bool
prepare(struct dashboard_edit *e, const struct json *request)
{
	const struct json *key = json_get(request, "chart_id"), *chart;
	int64_t id = json_int_or(key, 0);
	struct json *layout = edit_layout(e);
	const char *error;
	struct str tab;

	if (layout == NULL)
		return false;
	if ((chart = json_find(edit_charts(e), json_scalar_text(key))) == NULL ||
	    json_is_true(json_get(chart, "is_deleted")))
		return edit_refuse(e, NULL,
		    "Chart %" PRId64
		    " was not found among those whose data this user may read." REPLY_SEND_ID,
		    id);
	if (json_is_true(json_get(chart, "is_member")))
		return edit_refuse(e, NULL, "Chart %" PRId64 " is already on the dashboard.", id);
	tab = layout_find_tab(e->call->arena, layout, json_get_str(request, "target_tab"), &error);
	if (tab.ptr == NULL)
		return edit_refuse(e, NULL, "%s", error);
	place(e, layout, tab, id, json_get_str(chart, "slice_name"));
	return true;
}

static struct reply
run(struct call *call, const struct json *request)
{
	const struct edit_plan plan = { .request = request,
		.identifier = json_get(request, "dashboard_id"),
		.result = "{\"dashboard\":null,\"position\":null}",
		.chart_ids = JSON_ARRAY_OF(call->arena, json_get(request, "chart_id")),
		.prepare = prepare };
	struct dashboard_edit e;

	return edit_run(&e, call, &plan) ? edit_done(&e) : e.reply;
}

const struct tool tool_add_chart_to_existing_dashboard = {
	.name = "add_chart_to_existing_dashboard",
	.title = "Add a chart to a dashboard",
	.description = "Put a saved chart on a dashboard, in a new last row.",
	.args = IN_REQUEST(ARG_REQUIRED, request_fields),
	.method = "write",
	.class_name = "Dashboard",
	.writes = WRITES_OBJECTS,
	.identity_fields = WORDS("dashboard_url", "position"),
	.is_usable = edit_is_usable,
	.run = run,
};
