#include "base/yield.h"
#include "dashboard/layout_edit.h"
#include "schema/display_text.h"
#include "service/changes.h"
#include "service/dashboard/edit.h"
#include "service/size_guard.h"

#define ITEMS_MAX 100
#define CODE_MAX 50000
#define HEADER_MAX 500

static const struct text_kind {
	const char *name, *type;
	const char *content; /* the field that a new one needs */
	const char *fields;
} kinds[] = {
	{ "markdown", "MARKDOWN", "code", "code width height" },
	{ "header", "HEADER", "text", "text header_size background" },
	{ "divider", "DIVIDER", NULL, "" },
};

static const char *
check_request(struct arena *arena UNUSED, const struct json *request)
{
	return json_count(json_get(request, "add")) + json_count(json_get(request, "update")) +
		    json_count(json_get(request, "remove")) ==
		0 ?
	    "send at least one item in add, update or remove" :
	    NULL;
}

/* clang-format off */
#define CONTENT_FIELDS(flags) \
	{ "code", ARG_STRING, (flags) | ARG_UP_TO(CODE_MAX), \
	  .check_text = display_text_check_verbatim }, \
	{ "width", ARG_INTEGER, (flags) | ARG_RANGE(1, LAYOUT_COLUMNS) }, \
	{ "height", ARG_INTEGER, (flags) | ARG_RANGE(1, LAYOUT_MAX_HEIGHT) }, \
	{ "text", ARG_STRING, (flags) | ARG_UP_TO(HEADER_MAX), \
	  .check_text = display_text_check_title }, \
	{ "header_size", ARG_STRING, flags, \
	  .choices = WORDS("SMALL_HEADER", "MEDIUM_HEADER", "LARGE_HEADER") }, \
	{ "background", ARG_STRING, flags, \
	  .choices = WORDS("BACKGROUND_TRANSPARENT", "BACKGROUND_WHITE") }

static const struct arg add_fields[] = {
	{ "component_type", ARG_STRING, ARG_REQUIRED,
	  .choices = WORDS("markdown", "header", "divider") },
	{ "target_tab", ARG_STRING, ARG_NULLABLE, .description = "ID or name." },
	CONTENT_FIELDS(ARG_NULLABLE),
	{ NULL },
};

static const struct arg update_fields[] = {
	{ "id", ARG_STRING, .flags = ARG_REQUIRED },
	CONTENT_FIELDS(ARG_NULLABLE),
	{ NULL },
};

static const struct arg request_fields[] = {
	{ "dashboard_id", ARG_INTEGER, .flags = ARG_REQUIRED | ARG_DASHBOARD | ARG_OR_URL | ARG_STRICT },
	{ "add", ARG_LIST, ARG_NULLABLE | ARG_UP_TO(ITEMS_MAX),
	  .item = &(const struct arg){ .type = ARG_OBJECT, .fields = add_fields } },
	{ "update", ARG_LIST, ARG_NULLABLE | ARG_UP_TO(ITEMS_MAX),
	  .item = &(const struct arg){ .type = ARG_OBJECT, .fields = update_fields } },
	{ "remove", ARG_LIST, ARG_NULLABLE | ARG_UP_TO(ITEMS_MAX) },
	CHANGE_DRY_RUN_ARG,
	{ NULL },
};
/* clang-format on */

struct markdown_edit {
	struct dashboard_edit *e;
	struct json *layout;
	struct json *named; /* the IDs in `remove' and `update' so far */
	const char *list; /* with `index', the item in hand */
	size_t index;
};

static bool PRINTF_LIKE(2, 3) refuse(const struct markdown_edit *t, const char *format, ...)
{
	return edit_refuse(t->e, "InvalidRequest", "Nothing was changed, since %s[%zu] failed. %s",
	    t->list, t->index, FORMAT_ARGS(t->e->call->arena, format));
}

static const struct text_kind *
kind_of(const struct json *component)
{
	for (size_t i = 0; i < nitems(kinds); i++)
		if (layout_is_a(component, kinds[i].type))
			return &kinds[i];
	return NULL;
}

/* The dashboard's own title is a HEADER too, but has no parent.  NULL once the reply is set. */
static const struct text_kind *
find(struct markdown_edit *t, struct str id)
{
	const struct text_kind *kind = kind_of(json_find(t->layout, id));

	if (json_lists(t->named, id)) {
		refuse(
		    t, "\"%.*s\" is named more than once in update and remove.", LAYOUT_ECHO(id));
		return NULL;
	}
	if (kind == NULL || layout_parent(t->layout, id).ptr == NULL) {
		refuse(t,
		    "No markdown, header or divider has the ID \"%.*s\". get_dashboard_layout lists"
		    " them.",
		    LAYOUT_ECHO(id));
		return NULL;
	}
	json_push_str(t->named, id);
	return kind;
}

/* NULL once the reply is set. */
static const struct json *
take_meta(const struct markdown_edit *t, const struct text_kind *kind, const struct json *item)
{
	struct json *meta = json_new_object(t->e->call->arena);

	JSON_FOREACH (field, item) {
		if (json_is_nothing(field->value) ||
		    str_index(field->key, WORDS("id", "component_type", "target_tab")) >= 0)
			continue;
		if (!str_has_word(str_from(kind->fields), " ", field->key)) {
			refuse(t, "A %s has no %s.", kind->name, field->key.ptr);
			return NULL;
		}
		if (str_is(field->key, "text"))
			json_put_str(meta, "text",
			    display_text_take(t->e->warnings, "text", json_str(field->value)));
		else
			json_set(meta,
			    str_is(field->key, "header_size") ? STR("headerSize") : field->key,
			    field->value);
	}
	return meta;
}

/* Whether the new code has the size guard's mark for the saved one, and so was made from a cut
 * copy. */
static bool
is_cut_copy(struct arena *arena, const struct json *component, const struct json *meta)
{
	struct str saved = json_get_str(json_get(component, "meta"), "code"), before, after;
	const char *mark = arena_printf(arena, SIZE_GUARD_CLIP_MARK, str_count_characters(saved));

	return json_get(meta, "code") != NULL &&
	    str_cut(json_get_str(meta, "code"), mark, &before, &after);
}

/* Each of these three returns the component's ID, or STR_NONE once the reply is set. */
static struct str
remove_one(struct markdown_edit *t, const struct json *item)
{
	if (find(t, json_str(item)) == NULL)
		return STR_NONE;
	layout_remove(t->layout, json_str(item), NULL);
	return json_str(item);
}

static struct str
update_one(struct markdown_edit *t, const struct json *item)
{
	struct str id = json_get_str(item, "id");
	const struct text_kind *kind = find(t, id);
	const struct json *meta = kind != NULL ? take_meta(t, kind, item) : NULL;
	const char *error;

	if (meta == NULL)
		return STR_NONE;
	if (json_count(meta) == 0)
		error = "It gives no field to change.";
	else if (is_cut_copy(t->e->call->arena, json_find(t->layout, id), meta))
		error = "Its code was cut to fit a reply. Read it whole with get_dashboard_layout's"
			" `component`.";
	else
		error = layout_set_meta(t->layout, id, meta);
	return error == NULL || refuse(t, "%s", error) ? id : STR_NONE;
}

static struct str
add_one(struct markdown_edit *t, const struct json *item)
{
	struct arena *arena = t->e->call->arena;
	const struct text_kind *kind = kinds;
	const struct json *meta;
	const char *error;
	struct str parent, id = STR_NONE;

	while (!json_has_text(item, "component_type", kind->name))
		kind++;
	if ((meta = take_meta(t, kind, item)) == NULL)
		return STR_NONE;
	parent = layout_find_tab(arena, t->layout, json_get_str(item, "target_tab"), &error);
	if (kind->content != NULL && json_get(meta, kind->content) == NULL)
		error = arena_printf(arena, "A %s needs %s.", kind->name, kind->content);
	if (error == NULL) {
		id = layout_new(t->layout, kind->type, meta);
		error = layout_move(t->layout,
		    &(struct layout_move){ id, parent, LAYOUT_LAST, STR_NONE,
			(int)json_int_or(json_get(meta, "width"), 0) });
	}
	return error == NULL || refuse(t, "%s", error) ? id : STR_NONE;
}

/* What a dry run would add has no ID yet. */
static void
put_components(const struct markdown_edit *t, bool is_dry_run)
{
	struct json *result = t->e->result, *list = json_put_array(result, "components");
	const struct json *unsaved = is_dry_run ? json_get(result, "added_component_ids") : NULL;

	LAYOUT_FOREACH (place, t->e->call->arena, t->layout) {
		const struct text_kind *kind = kind_of(place->component);
		struct json *component;

		if (kind == NULL)
			continue;
		component = json_push_object(list);
		json_put_str(
		    component, "id", json_lists(unsaved, place->id) ? STR_NONE : place->id);
		json_put_cstr(component, "component_type", kind->name);
		json_put(component, "meta", json_get(place->component, "meta"));
	}
	if (is_dry_run)
		json_put_array(result, "added_component_ids");
}

static bool
prepare(struct dashboard_edit *e, const struct json *request)
{
	static const struct {
		const char *list, *result;
		struct str (*apply)(struct markdown_edit *, const struct json *item);
	} steps[] = {
		{ "remove", "removed_component_ids", remove_one },
		{ "update", "updated_component_ids", update_one },
		{ "add", "added_component_ids", add_one },
	};
	struct markdown_edit t = { e, edit_layout(e), json_new_array(e->call->arena), NULL, 0 };

	if (t.layout == NULL)
		return false;
	for (size_t i = 0; i < nitems(steps); i++) {
		struct json *ids = json_put_array(e->result, steps[i].result);

		JSON_FOREACH (item, json_get(request, t.list = steps[i].list)) {
			struct str id;

			t.index = item->index;
			if ((id = steps[i].apply(&t, item->value)).ptr == NULL)
				return false;
			json_push_str(ids, id);
			yield_point();
		}
	}
	put_components(&t, e->call->attempt.is_dry_run);
	return true;
}

static struct reply
run(struct call *call, const struct json *request)
{
	const struct edit_plan plan = { .request = request,
		.identifier = json_get(request, "dashboard_id"),
		.result =
		    "{\"dashboard_id\":null,\"added_component_ids\":[],"
		    "\"updated_component_ids\":[],\"removed_component_ids\":[],\"components\":[]}",
		.prepare = prepare };
	struct dashboard_edit e;

	return edit_run(&e, call, &plan) ? edit_done(&e) : e.reply;
}

const struct tool tool_manage_dashboard_markdown = {
	.name = "manage_dashboard_markdown",
	.title = "Edit a dashboard's texts",
	.description = "Add, update or remove a dashboard's markdown (code, width, height), headers"
		       " (text, header_size, background) and dividers, all or none.",
	.args = IN_REQUEST(ARG_REQUIRED, request_fields, .check_members = check_request),
	.method = "write",
	.class_name = "Dashboard",
	.writes = WRITES_OBJECTS,
	.is_destructive = true,
	.identity_fields = WORDS("dashboard_url", "added_component_ids"),
	.is_usable = edit_is_usable,
	.run = run,
};
