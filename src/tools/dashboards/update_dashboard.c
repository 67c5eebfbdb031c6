#include "dashboard/layout_walk.h"
#include "service/changes.h"
#include "service/dashboard/filters.h"
#include "service/dashboard/plain_fields.h"
#include "service/dashboard/settings.h"

/* Arguments that are keys of json_metadata. */
static const char *const direct_settings[] = { "cross_filters_enabled", "refresh_frequency",
	"filter_bar_orientation" };

/* clang-format off */

static const struct arg request_fields[] = {
	EDIT_IDENTIFIER(0),
	PLAIN_FIELD_ARGS,
	{ "position_json", ARG_OBJECT, ARG_NULLABLE,
	  .description = "The whole layout, reaching every chart. Each meta is merged by ID;"
			 " null removes a text or tab." },
	{ "json_metadata_overrides", ARG_OBJECT, ARG_NULLABLE, .check_members = settings_check_key_count,
	  .description = "Merged; null removes a key. native_filter_configuration is merged by id,"
			 " and a new filter needs id, name, filterType, targets." },
	{ "remove_filter_ids", ARG_LIST, ARG_NULLABLE | ARG_UP_TO(FILTER_CHANGES_MAX) },
	{ "tags", ARG_LIST, ARG_NULLABLE | ARG_UP_TO(1000),
	  .item = &(const struct arg){ .type = ARG_INTEGER },
	  .description = "IDs; replaces all custom tags." },
	{ "cross_filters_enabled", ARG_BOOLEAN, .flags = ARG_NULLABLE },
	{ "refresh_frequency", ARG_INTEGER, ARG_NULLABLE | ARG_HAS_MIN, .min = 0,
	  .description = "Seconds; 0 is never." },
	{ "filter_bar_orientation", ARG_STRING, ARG_NULLABLE,
	  .choices = WORDS("VERTICAL", "HORIZONTAL") },
	CHANGE_DRY_RUN_ARG,
	DISPLAY_TEXT_ECHO_ARG,
	{ NULL },
};

/* clang-format on */

static bool
take_overrides(struct dashboard_edit *e, const struct json *request, struct settings_change *change)
{
	const struct json *sent = json_given(request, "json_metadata_overrides");
	struct json *overrides = json_copy(e->call->arena, sent);

	for (size_t i = 0; i < nitems(direct_settings); i++) {
		const char *key = direct_settings[i];

		if (json_given(request, key) == NULL)
			continue;
		if (json_get(sent, key) != NULL)
			return edit_refuse(e, "InvalidRequest",
			    "%s is given both directly and in json_metadata_overrides.", key);
		json_put(overrides, key, json_given(request, key));
	}
	change->overrides = overrides;
	change->removed_ids = json_given(request, "remove_filter_ids");
	return true;
}

/* Scopes name parts of the layout, so the two are judged together. */
static bool
take_layout_and_settings(struct dashboard_edit *e, const struct json *request)
{
	const struct json *layout = json_given(request, "position_json");
	struct settings_change change = { 0 };

	if (!take_overrides(e, request, &change) ||
	    (layout != NULL && !edit_replace_layout(e, layout)))
		return false;
	change.saved_layout = e->saved_layout;
	change.layout = e->layout;
	if (json_count(change.overrides) + json_count(change.removed_ids) > 0 &&
	    (e->settings = settings_merge(e, &change)) == NULL)
		return false;
	return layout == NULL ||
	    settings_check_scopes(
		e, e->settings != NULL ? e->settings : dashboard_settings(e->dashboard), &change);
}

static const struct json *
sent_filters(const struct json *request)
{
	return json_given(json_given(request, "json_metadata_overrides"), FILTERS);
}

static void
read_ahead(const struct dashboard_edit *e)
{
	const struct json *request = e->plan->request;

	if (json_given(request, "tags") != NULL)
		dashboard_write_read_tags(
		    e->call->metadata, e->write.id, json_given(request, "tags"));
	filters_read_ahead(e->call, e->write.object, sent_filters(request));
}

static bool
prepare(struct dashboard_edit *e, const struct json *request)
{
	plain_fields_take(e, request);
	if (!take_layout_and_settings(e, request) || !plain_fields_take_css(e, request))
		return false;
	json_put_given(e->fields, "tags", json_given(request, "tags"));
	return true;
}

static struct reply
run(struct call *call, const struct json *request)
{
	const struct edit_plan plan = { .request = request,
		.identifier = json_get(request, "identifier"),
		.result = "{\"dashboard\":null,\"changed_fields\":[]}",
		.has_typed_errors = true,
		.lists_contents = true,
		.chart_ids = layout_chart_ids(call->arena, json_given(request, "position_json")),
		.reads_settings_first = sent_filters(request) != NULL,
		.read_ahead = read_ahead,
		.prepare = prepare };
	struct dashboard_edit e;
	struct json *changed;

	if (!edit_run(&e, call, &plan))
		return e.reply;
	changed = json_put_array(e.result, "changed_fields");
	JSON_FOREACH (field, e.fields)
		if (!str_is(field->key, "charts"))
			json_push_str(changed, field->key);
	return edit_done(&e);
}

const struct tool tool_update_dashboard = {
	.name = "update_dashboard",
	.title = "Change a dashboard",
	.description =
	    "Save changes to a dashboard, all or none. Fields left out stay as they are.",
	.args = IN_REQUEST(ARG_REQUIRED, request_fields),
	.method = "write",
	.class_name = "Dashboard",
	.writes = WRITES_OBJECTS,
	.is_destructive = true,
	.identity_fields = WORDS("dashboard_url", "changed_fields"),
	.is_usable = edit_is_usable,
	.run = run,
};
