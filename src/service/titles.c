#include "service/titles.h"

#include "base/buf.h"
#include "base/uuid.h"
#include "service/lists.h"
#include "service/model_schema.h"

#define TITLE_MAX_BYTES 2000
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
	return tool->writes >= WRITES_OBJECTS;
}

/* A mistaken ID must not find the object that is titled with that number. */
static bool
may_be_title(struct str text)
{
	return text.len > 0 && text.len <= TITLE_MAX_BYTES && str_is_text(text) &&
	    !str_to_int(text, &(int64_t){ 0 }) && !uuid_is_valid(text);
}

/*
 * Tools that read a dashboard take its title through dashboard_find().  For the others a slug
 * comes first, and text that looks like one is not looked up, so that a save costs no more.
 */
static bool
is_left_to_tool(struct call *call, struct str text)
{
	return (!is_writer(call->tool) && call->tool->subject_arg == NULL) ||
	    str_is_made_of(
		arena_cstr(call->arena, text), "abcdefghijklmnopqrstuvwxyz" STR_DIGITS "-_") ||
	    dashboard_find_row(call->metadata, text) != NULL;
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

bool
titles_resolve(struct call *call, enum page_kind kind, const char *argument, struct str text,
    const struct json **id, struct reply *refusal)
{
	const struct model *model = kinds[kind].model;
	struct catalog_search search = { .model = model, .title = text, .limit = NAMED_IDS_MAX };
	struct catalog_page page;

	if (!may_be_title(text) || !lists_are_usable(call) || !model_schema_may_see(call, model) ||
	    (kind == PAGE_DASHBOARD && is_left_to_tool(call, text)))
		return true;
	search.order = model_find(model, STR("id"), FIELD_SHOWN);
	search.title_field = model_find(model, str_from(kinds[kind].field), FIELD_SHOWN);
	if (!catalog_find(call->metadata, &search, &page))
		return reply_stop_on_metadata(call, refusal);
	if (page.total == 0)
		return true;
	if (page.total > 1 || is_writer(call->tool))
		return reply_stop(call, refusal, refuse(call, model, argument, &page));
	*id = json_at(page.ids, 0);
	return true;
}
