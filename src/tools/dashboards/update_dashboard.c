#include <utf8proc.h>

#include "dashboard/css.h"
#include "dashboard/layout_walk.h"
#include "schema/display_text.h"
#include "service/changes.h"
#include "service/dashboard/edit.h"
#include "service/dashboard/filters.h"
#include "service/dashboard/settings.h"

#define TITLE_MAX 500
#define OVERRIDES_MAX 200

/* Arguments that are keys of json_metadata. */
static const char *const direct_settings[] = { "cross_filters_enabled", "refresh_frequency",
	"filter_bar_orientation" };

static bool
is_word_character(int32_t c)
{
	utf8proc_category_t kind = utf8proc_category(c);

	return c == '_' || (kind >= UTF8PROC_CATEGORY_LU && kind <= UTF8PROC_CATEGORY_LO) ||
	    (kind >= UTF8PROC_CATEGORY_ND && kind <= UTF8PROC_CATEGORY_NO);
}

/* `text' is UTF-8. */
static struct str
as_slug(struct arena *arena, struct str text)
{
	struct buf out = { .arena = arena };

	for (text = str_trim(text, STR_BLANKS); text.len > 0;) {
		int32_t c;
		struct str character = str_take_character(&text, &c);

		if (c == ' ' || c == '-')
			buf_putc(&out, '-');
		else if (is_word_character(c))
			buf_add(&out, character);
	}
	return buf_str(&out);
}

/* A slug of digits alone would make a link to the dashboard that has that ID. */
static const char *
check_slug(struct arena *arena, struct str text)
{
	if (str_index(
		as_slug(arena, text), WORDS("_info", "export", "favorite_status", "import")) >= 0)
		return "Invalid value; Superset's API uses this word, so the page could not open";
	return str_trim(text, STR_BLANKS).len > 0 &&
		str_trim(as_slug(arena, text), "0123456789").len == 0 ?
	    "Invalid value; a slug needs more than digits and punctuation" :
	    NULL;
}

/* PostgreSQL's text cannot hold a NUL. */
static const char *
check_text(struct arena *arena UNUSED, struct str text)
{
	return str_has_nul(text) ? "Invalid value; send text without a NUL character" : NULL;
}

static const char *
check_key_count(struct arena *arena, const struct json *overrides)
{
	if (json_count(overrides) > OVERRIDES_MAX)
		return arena_printf(arena, "send at most %d keys", OVERRIDES_MAX);
	return NULL;
}

/* clang-format off */

static const struct arg request_fields[] = {
	EDIT_IDENTIFIER(0),
	{ "dashboard_title", ARG_STRING, ARG_NULLABLE | ARG_UP_TO(TITLE_MAX),
	  .aliases = WORDS("title", "name"), .check_text = display_text_check_title },
	{ "description", ARG_STRING, ARG_NULLABLE, .check_text = check_text },
	{ "slug", ARG_STRING, ARG_NULLABLE | ARG_UP_TO(255), .check_text = check_slug,
	  .description = "Not digits alone. \"\" clears it." },
	{ "published", ARG_BOOLEAN, .flags = ARG_NULLABLE },
	{ "position_json", ARG_OBJECT, ARG_NULLABLE,
	  .description = "The whole layout, reaching every chart. Each meta is merged by ID;"
			 " null removes a text or tab." },
	{ "json_metadata_overrides", ARG_OBJECT, ARG_NULLABLE, .check_members = check_key_count,
	  .description = "Merged; null removes a key. native_filter_configuration is merged by id,"
			 " and a new filter needs id, name, filterType, targets." },
	{ "remove_filter_ids", ARG_LIST, ARG_NULLABLE | ARG_UP_TO(FILTER_CHANGES_MAX) },
	{ "css", ARG_STRING, ARG_NULLABLE | ARG_UP_TO(50000), .check_text = check_text,
	  .description = "\"\" clears it." },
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

static void
put_or_clear(struct json *changes, const char *field, struct str text)
{
	json_put_str(changes, field, text.len > 0 ? text : STR_NONE);
}

static void
take_plain_fields(struct dashboard_edit *e, const struct json *request, struct json *changes)
{
	const struct json *value;

	if ((value = json_given(request, "dashboard_title")) != NULL)
		json_put_str(changes, "dashboard_title",
		    display_text_take(e->warnings, "dashboard_title", json_str(value)));
	json_put_given(changes, "description", json_given(request, "description"));
	if ((value = json_given(request, "slug")) != NULL)
		put_or_clear(changes, "slug", as_slug(e->call->arena, json_str(value)));
	json_put_given(changes, "published", json_given(request, "published"));
}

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

static bool
take_css(struct dashboard_edit *e, const struct json *css, struct json *changes)
{
	const char *hazard = css_find_hazard(e->call->arena, json_str(css));

	if (hazard != NULL)
		return edit_refuse(e, "InvalidCSS", "The CSS may not contain \"%s\".", hazard);
	if (css != NULL)
		put_or_clear(changes, "css", json_str(css));
	return true;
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
	take_plain_fields(e, request, e->fields);
	if (!take_layout_and_settings(e, request) ||
	    !take_css(e, json_given(request, "css"), e->fields))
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
