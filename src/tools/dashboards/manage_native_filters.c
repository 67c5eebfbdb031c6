#include "service/changes.h"
#include "service/dashboard/filter_item.h"
#include "service/dashboard/filter_items.h"
#include "service/dashboard/filters.h"

static const char *
check_request(struct arena *arena UNUSED, const struct json *request)
{
	for (const char *const *list = WORDS("add", "update", "remove"); *list != NULL; list++)
		if (json_count(json_get(request, *list)) > 0)
			return NULL;
	return json_given(request, "reorder") != NULL ? NULL :
							"send add, update, remove or reorder";
}

/* clang-format off */

static const struct arg request_fields[] = {
	{ "dashboard_id", ARG_IDENTIFIER, ARG_REQUIRED | ARG_DASHBOARD | ARG_STRICT,
	  .aliases = WORDS("identifier", "id") },
	{ "add", ARG_LIST, ARG_NULLABLE | ARG_UP_TO(FILTER_ITEMS_MAX), .item = &filter_item_new },
	{ "update", ARG_LIST, ARG_NULLABLE | ARG_UP_TO(FILTER_ITEMS_MAX), .item = &filter_item_change,
	  .description = "Each has id: the filter's ID or name, and the fields of add that change. [] or \"\" clears one." },
	{ "remove", ARG_LIST, .flags = ARG_NULLABLE | ARG_UP_TO(FILTER_CHANGES_MAX) },
	{ "reorder", ARG_LIST, ARG_NULLABLE | ARG_UP_TO(FILTER_CHANGES_MAX),
	  .description = "IDs or names of all that stay." },
	CHANGE_DRY_RUN_ARG,
	{ NULL },
};

/* clang-format on */

static void
read_ahead(const struct dashboard_edit *e)
{
	filter_items_read_ahead(e->call, e->write.object, e->plan->context);
}

static void
put_ids(struct dashboard_edit *e, const struct filter_items *items)
{
	struct json *updated = json_put_array(e->result, "updated_filter_ids");
	struct json *removed = json_put_array(e->result, "removed_filter_ids");

	if (!e->call->attempt.is_dry_run)
		json_put(e->result, "added_filter_ids", items->added_ids);
	JSON_FOREACH (item, items->update)
		json_push(updated, json_get(item->value, "id"));
	JSON_FOREACH (id, items->remove)
		if (!json_lists(removed, json_str(id->value)))
			json_push(removed, id->value);
}

/* Settings are given only for the filters that the call named in `update', added or changed. */
static void
put_filters(struct dashboard_edit *e, const struct json *before, const struct json *after,
    const struct json *layout)
{
	const struct filter_items *items = e->plan->context;
	struct arena *arena = e->call->arena;
	struct json *list = json_put_array(e->result, "filters");

	JSON_FOREACH (whole, filter_items_describe(arena, e->call->user, after, layout)) {
		struct str id = json_get_str(whole->value, "id");
		struct json *brief;

		if (json_item_with(items->update, "id", id) != NULL ||
		    json_item_with(before, "id", id) != json_item_with(after, "id", id)) {
			json_push(list, whole->value);
			continue;
		}
		brief = json_push_object(list);
		for (const char *const *key = WORDS("id", "name", "filter_type", "targets");
		     *key != NULL; key++)
			json_put(brief, *key, json_get(whole->value, *key));
	}
}

static bool
prepare(struct dashboard_edit *e, const struct json *request UNUSED)
{
	struct arena *arena = e->call->arena;
	struct filter_items *items = e->plan->context;
	struct json *settings;
	const struct json *saved, *layout;

	if (edit_charts(e) == NULL ||
	    (saved = settings_merge(e, &(struct settings_change){ .layout = e->layout })) == NULL)
		return false;
	layout = filter_item_layout(arena, e->layout, edit_shown_charts(e));
	if (!filter_items_apply(e, items, layout, settings = json_copy(arena, saved)))
		return false;
	e->settings = settings;
	put_ids(e, items);
	put_filters(e, json_get(saved, FILTERS), json_get(settings, FILTERS), layout);
	return true;
}

static struct reply
run(struct call *call, const struct json *request)
{
	struct filter_items items = { .add = json_given(request, "add"),
		.update = json_given(request, "update"),
		.remove = json_given(request, "remove"),
		.reorder = json_given(request, "reorder") };
	const struct edit_plan plan = { .request = request,
		.identifier = json_get(request, "dashboard_id"),
		.result =
		    "{\"dashboard_id\":null,\"added_filter_ids\":[],\"updated_filter_ids\":[],"
		    "\"removed_filter_ids\":[],\"filters\":[]}",
		.reads_settings_first = true,
		.read_ahead = read_ahead,
		.prepare = prepare,
		.context = &items };
	struct dashboard_edit e;

	return edit_run(&e, call, &plan) ? edit_done(&e) : e.reply;
}

const struct tool tool_manage_native_filters = {
	.name = "manage_native_filters",
	.title = "Change a dashboard's filters",
	.description = "Add, change, remove or reorder a dashboard's filters, all or none. To read"
		       " them, ask get_dashboard_info for the column filter_settings.",
	.args = IN_REQUEST(ARG_REQUIRED, request_fields, .check_members = check_request),
	.method = "write",
	.class_name = "Dashboard",
	.writes = WRITES_OBJECTS,
	.is_destructive = true,
	.identity_fields =
	    WORDS("dashboard_url", "added_filter_ids", "updated_filter_ids", "removed_filter_ids"),
	.is_usable = edit_is_usable,
	.run = run,
};
