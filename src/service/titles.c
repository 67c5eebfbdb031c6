#include "service/titles.h"

#include "base/buf.h"
#include "base/fold.h"
#include "service/lists.h"
#include "service/model_schema.h"

#define NAMED_IDS_MAX 10

static const struct {
	const struct model *model;
	const char *field;
} kinds[] = {
	[PAGE_DASHBOARD] = { &model_dashboard, "dashboard_title" },
	[PAGE_CHART] = { &model_chart, "slice_name" },
	[PAGE_DATASET] = { &model_dataset, "table_name" },
};

static bool
is_writer(const struct tool *tool)
{
	return tool->writes >= WRITES_OBJECTS && tool->title_use != TITLE_TAKEN;
}

static bool
may_look_up(struct call *call, const struct model *model, struct str text)
{
	return call->tool->title_use != TITLE_UNKNOWN &&
	    identifier_may_be_title(call->arena, text) && lists_are_usable(call) &&
	    model_schema_may_see(call, model);
}

/*
 * Tools that read a dashboard take its title through dashboard_find().  For the others a slug
 * comes first.  A writer does not look up text that looks like one, so that a save costs no more.
 */
static bool
is_left_to_tool(struct call *call, struct str text)
{
	bool skips = is_writer(call->tool) ? str_is_made_of(arena_cstr(call->arena, text),
						 "abcdefghijklmnopqrstuvwxyz" STR_DIGITS "-_") :
					     call->tool->subject_arg == NULL;

	return skips || dashboard_find_row(call->metadata, text) != NULL;
}

static struct reply
refuse(struct call *call, const struct model *model, const char *argument,
    const struct catalog_page *page)
{
	struct buf ids = { .arena = call->arena };

	JSON_FOREACH (id, page->ids)
		buf_join(&ids, ", ", "%.*s", STR_ARG(json_scalar_text(id->value)));
	if (page->total == 1)
		return reply_typed_error(call, "invalid_request",
		    "%s: a tool that writes takes no title. The %s with this title has the ID %s.",
		    argument, model->name, ids.data);
	return reply_typed_error(call, "invalid_request",
	    "%s: several %s have this title. Send one of their IDs: %s%s. `search` tells them apart.",
	    argument, model->plural, ids.data, page->total > NAMED_IDS_MAX ? " and more" : "");
}

static bool
choose(struct call *call, const struct model *model, const char *argument,
    const struct catalog_page *page, const struct json **id, struct reply *refusal)
{
	if (page->total == 0)
		return true;
	if (page->total > 1 || is_writer(call->tool))
		return reply_stop(call, refusal, refuse(call, model, argument, page));
	*id = json_at(page->ids, 0);
	return true;
}

bool
titles_resolve(struct call *call, enum page_kind kind, const char *argument, struct str text,
    const struct json **id, struct reply *refusal)
{
	const struct model *model = kinds[kind].model;
	struct catalog_search search = { .model = model, .title = text, .limit = NAMED_IDS_MAX };
	struct catalog_page page;

	if (!may_look_up(call, model, text) ||
	    (kind == PAGE_DASHBOARD && is_left_to_tool(call, text)))
		return true;
	search.order = model_find(model, STR("id"), FIELD_SHOWN);
	search.title_field = model_find(model, str_from(kinds[kind].field), FIELD_SHOWN);
	if (!catalog_find(call->metadata, &search, &page))
		return reply_stop_on_metadata(call, refusal);
	return choose(call, model, argument, &page, id, refusal);
}

bool
titles_resolve_on_dashboard(struct call *call, int64_t dashboard_id, const char *argument,
    struct str text, const struct json **id, struct reply *refusal)
{
	struct json *ids = json_new_array(call->arena);
	struct catalog_page page = { .ids = ids };
	struct dashboard *dashboard;
	struct str title;

	if (!may_look_up(call, &model_chart, text) ||
	    !model_schema_may_see(call, &model_dashboard) ||
	    (dashboard = dashboard_find_by_id(call->metadata, dashboard_id)) == NULL)
		return true;
	if (!dashboard_load_contents(call->metadata, dashboard))
		return reply_stop_on_metadata(call, refusal);
	title = fold_lower(call->arena, text);
	for (size_t i = 0; i < dashboard->chart_count; i++)
		if (str_eq(fold_lower(call->arena, dashboard->charts[i].name), title) &&
		    page.total++ < NAMED_IDS_MAX)
			json_push(ids, json_int(call->arena, dashboard->charts[i].id));
	return choose(call, &model_chart, argument, &page, id, refusal);
}
