#include <inttypes.h>

#include "dashboard/layout_edit.h"
#include "service/changes.h"
#include "service/dashboard/edit.h"

static const struct arg request_fields[] = {
	{ "dashboard_id", ARG_INTEGER, ARG_REQUIRED | ARG_DASHBOARD | ARG_OR_URL,
	    .aliases = WORDS("dashboard", "id") },
	{ "chart_id", ARG_INTEGER, ARG_REQUIRED | ARG_CHART | ARG_OR_URL,
	    .aliases = WORDS("chart") },
	CHANGE_DRY_RUN_ARG,
	{ NULL },
};

static bool
prepare(struct dashboard_edit *e, const struct json *request)
{
	int64_t id = json_int_or(json_get(request, "chart_id"), 0);
	struct json *layout = edit_layout(e), *removed;

	if (layout == NULL)
		return false;
	removed = json_put_array(e->result, "removed_layout_keys");
	if (id > 0)
		layout_remove_chart(layout, id, removed);
	return json_count(removed) > 0 ||
	    edit_refuse(e, NULL, "Chart %" PRId64 " is not on the dashboard.", id);
}

static struct reply
run(struct call *call, const struct json *request)
{
	const struct edit_plan plan = { .request = request,
		.identifier = json_get(request, "dashboard_id"),
		.result = "{\"dashboard\":null,\"removed_layout_keys\":[]}",
		.prepare = prepare };
	struct dashboard_edit e;

	return edit_run(&e, call, &plan) ? edit_done(&e) : e.reply;
}

const struct tool tool_remove_chart_from_dashboard = {
	.name = "remove_chart_from_dashboard",
	.title = "Take a chart off a dashboard",
	.description = "Take a chart off a dashboard. The chart itself stays.",
	.args = IN_REQUEST(ARG_REQUIRED, request_fields),
	.method = "write",
	.class_name = "Dashboard",
	.writes = WRITES_DASHBOARDS,
	.is_destructive = true,
	.identity_fields = WORDS("dashboard_url", "removed_layout_keys"),
	.is_usable = edit_is_usable,
	.run = run,
};
