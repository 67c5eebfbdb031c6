#include <inttypes.h>

#include "base/yield.h"
#include "dashboard/layout_edit.h"
#include "schema/display_text.h"
#include "service/changes.h"
#include "service/dashboard/edit.h"

#define OPERATIONS_MAX 100
#define NAME_MAX_CHARACTERS 500
#define HEIGHT_MIN 5 /* as in Superset's editor */

/* One operation.  Once `error' is set, the look-ups below give STR_NONE. */
struct layout_step {
	struct arena *arena;
	struct json *layout, *warnings, *added_tabs;
	const struct json *item;
	const char *error;
};

static struct str
text_of(const struct layout_step *s, const char *field)
{
	return json_scalar_text(json_given(s->item, field));
}

static size_t
position_of(const struct layout_step *s)
{
	const struct json *position = json_given(s->item, "position");

	return position != NULL ? (size_t)json_int_or(position, 0) : LAYOUT_LAST;
}

static struct str
find_tab(struct layout_step *s, const char *field)
{
	if (s->error != NULL || text_of(s, field).ptr == NULL)
		return STR_NONE;
	return layout_find_tab(s->arena, s->layout, text_of(s, field), &s->error);
}

static struct str
find_chart(struct layout_step *s, int64_t chart_id)
{
	struct str id = STR_NONE;

	JSON_FOREACH (member, s->layout) {
		if (layout_chart_id(member->value) != chart_id || chart_id == 0)
			continue;
		if (id.ptr != NULL) {
			s->error = arena_printf(s->arena,
			    "Chart %" PRId64 " is there more than once, so give a component's ID,"
			    " such as \"%.*s\" or \"%.*s\".",
			    chart_id, LAYOUT_ECHO(id), LAYOUT_ECHO(member->key));
			return STR_NONE;
		}
		id = json_get_str(member->value, "id");
	}
	if (id.ptr == NULL)
		s->error =
		    arena_printf(s->arena, "Chart %" PRId64 " is not on the dashboard.", chart_id);
	return id;
}

static struct str
find_component(struct layout_step *s, const char *field)
{
	struct str name = text_of(s, field);
	const struct json *named;
	int64_t chart_id;

	if (s->error != NULL || name.ptr == NULL)
		return STR_NONE;
	if (layout_parent(s->layout, name).ptr != NULL)
		return name;
	if (str_to_int(name, &chart_id))
		return find_chart(s, chart_id);
	named = json_find(layout_charts_by_name(s->arena, s->layout), name);
	if (json_to_int(named, &chart_id))
		return find_chart(s, chart_id);
	s->error = arena_printf(s->arena,
	    named != NULL ? "Several charts are named \"%.*s\", so give an ID." :
			    "No component has the ID \"%.*s\", and no chart has that name."
			    " get_dashboard_layout lists them.",
	    LAYOUT_ECHO(name));
	return STR_NONE;
}

static struct str
take_name(const struct layout_step *s)
{
	return display_text_take(s->warnings, "name", text_of(s, "name"));
}

static void
add_tab(struct layout_step *s)
{
	struct str tab = layout_add_tab(s->layout, take_name(s), position_of(s));

	json_push_str(s->added_tabs, tab);
	layout_warn_of_namesake(s->layout, tab, s->warnings);
}

static void
rename_tab(struct layout_step *s)
{
	struct json *meta = json_new_object(s->arena);
	struct str tab = find_tab(s, "tab");

	json_put_str(meta, "text", take_name(s));
	if (s->error == NULL)
		s->error = layout_set_meta(s->layout, tab, meta);
	if (s->error == NULL)
		layout_warn_of_namesake(s->layout, tab, s->warnings);
}

static void
reorder_tab(struct layout_step *s)
{
	struct str tab = find_tab(s, "tab");

	if (s->error == NULL)
		s->error =
		    layout_put(s->layout, tab, layout_parent(s->layout, tab), position_of(s));
}

static void
remove_tab(struct layout_step *s)
{
	struct str tab = find_tab(s, "tab"), heir = find_tab(s, "to");

	if (s->error == NULL)
		s->error = layout_remove_tab(s->layout, tab, heir);
}

static void
move(struct layout_step *s)
{
	struct layout_move m = { .id = find_component(s, "component"),
		.parent = text_of(s, "to"),
		.position = position_of(s),
		.width = (int)json_int_or(json_get(s->item, "width"), 0) };

	m.beside = find_component(s, "beside");
	if (m.parent.ptr == NULL)
		m.parent = layout_parent(s->layout, m.id);
	else if (!str_is(m.parent, LAYOUT_GRID) && layout_parent(s->layout, m.parent).ptr == NULL)
		m.parent = find_tab(s, "to");
	if (s->error == NULL)
		s->error = layout_move(s->layout, &m);
}

static void
resize(struct layout_step *s)
{
	struct json *meta = json_new_object(s->arena);
	struct str id = find_component(s, "component");

	json_put_given(meta, "width", json_given(s->item, "width"));
	json_put_given(meta, "height", json_given(s->item, "height"));
	if (s->error == NULL)
		s->error = layout_set_meta(s->layout, id, meta);
}

/* clang-format off */
static const struct layout_operation {
	const char *name;
	void (*apply)(struct layout_step *);
	const char *needs, *needs_any, *also_takes; /* names of fields */
	const char *usage;
} operations[] = {
	{ "add_tab", add_tab, "name", "", "position", "name, and perhaps position" },
	{ "rename_tab", rename_tab, "tab name", "", "", "tab and name" },
	{ "reorder_tab", reorder_tab, "tab position", "", "", "tab and position" },
	{ "remove_tab", remove_tab, "tab", "", "to", "tab, and perhaps to" },
	{ "move", move, "component", "to position beside", "width",
	  "component; either beside, or to, position or both; and perhaps width" },
	{ "resize", resize, "component", "width height", "",
	  "component, and width, height or both" },
};
/* clang-format on */

static const struct layout_operation *
operation_of(const struct json *item)
{
	const struct layout_operation *op = operations;

	while (!json_has_text(item, "op", op->name))
		op++;
	return op;
}

static size_t
count_given(const struct json *item, const char *fields)
{
	size_t count = 0;

	JSON_FOREACH (field, item)
		count += !json_is_nothing(field->value) &&
		    str_has_word(str_from(fields), " ", field->key);
	return count;
}

static const char *
check_operation(struct arena *arena, const struct json *item)
{
	const struct layout_operation *op = operation_of(item);
	size_t any = count_given(item, op->needs_any);
	bool fits = count_given(item, op->needs) ==
		json_count(json_split(arena, str_from(op->needs), " ")) &&
	    (any > 0 || *op->needs_any == '\0') && (any == 1 || count_given(item, "beside") == 0);
	const char *known =
	    arena_printf(arena, "op %s %s %s", op->needs, op->needs_any, op->also_takes);

	JSON_FOREACH (field, item)
		fits = fits &&
		    (json_is_nothing(field->value) ||
			str_has_word(str_from(known), " ", field->key));
	return fits ? NULL : arena_printf(arena, "%s takes %s", op->name, op->usage);
}

/* clang-format off */
static const struct arg operation_fields[] = {
	{ "op", ARG_STRING, ARG_REQUIRED,
	  .choices = WORDS("add_tab", "rename_tab", "reorder_tab", "remove_tab", "move", "resize") },
	{ "tab", ARG_STRING, ARG_NULLABLE, .description = "ID or name." },
	{ "name", ARG_STRING, ARG_NULLABLE | ARG_UP_TO(NAME_MAX_CHARACTERS),
	  .check_text = display_text_check_title },
	{ "component", ARG_IDENTIFIER, ARG_NULLABLE | ARG_CHART | ARG_STRICT,
	  .description = "Its ID, or a chart's ID or name." },
	{ "to", ARG_STRING, ARG_NULLABLE, .description = "A tab, row, column or GRID_ID." },
	{ "beside", ARG_IDENTIFIER, ARG_NULLABLE | ARG_CHART | ARG_STRICT,
	  .description = "Move to the right of this component." },
	{ "position", ARG_INTEGER, ARG_NULLABLE | ARG_HAS_MIN, .description = "Default last." },
	{ "width", ARG_INTEGER, ARG_NULLABLE | ARG_RANGE(1, LAYOUT_COLUMNS) },
	{ "height", ARG_INTEGER, ARG_NULLABLE | ARG_RANGE(HEIGHT_MIN, LAYOUT_MAX_HEIGHT),
	  .description = "In 8 px." },
	{ NULL },
};

static const struct arg request_fields[] = {
	{ "dashboard_id", ARG_INTEGER, .flags = ARG_REQUIRED | ARG_DASHBOARD | ARG_OR_URL | ARG_STRICT },
	{ "operations", ARG_LIST, ARG_REQUIRED | ARG_RANGE(1, OPERATIONS_MAX),
	  .item = &(const struct arg){ .type = ARG_OBJECT, .fields = operation_fields,
				       .check_members = check_operation } },
	CHANGE_DRY_RUN_ARG,
	{ NULL },
};
/* clang-format on */

static void
put_new_ids(struct dashboard_edit *e, const struct layout_step *s, const struct json *before)
{
	struct json *tabs = json_put_array(e->result, "added_tab_ids");
	struct json *rows = json_put_array(e->result, "added_row_ids");

	JSON_FOREACH (tab, s->added_tabs)
		if (json_find(s->layout, json_str(tab->value)) != NULL)
			json_push(tabs, tab->value);
	JSON_FOREACH (member, s->layout)
		if (layout_is_a(member->value, "ROW") && json_find(before, member->key) == NULL)
			json_push_str(rows, member->key);
}

static bool
prepare(struct dashboard_edit *e, const struct json *request)
{
	struct arena *arena = e->call->arena;
	struct layout_step s = { arena, edit_layout(e), e->warnings, json_new_array(arena), NULL,
		NULL };
	const struct json *before = json_copy(arena, s.layout);

	if (s.layout == NULL)
		return false;
	JSON_FOREACH (item, json_get(request, "operations")) {
		const struct layout_operation *op = operation_of(s.item = item->value);

		op->apply(&s);
		if (s.error != NULL)
			return edit_refuse(e, "InvalidDashboardLayout",
			    "Nothing was changed, since operations[%zu] (%s) failed. %s",
			    item->index, op->name, s.error);
		yield_point();
	}
	if (!e->call->attempt.is_dry_run)
		put_new_ids(e, &s, before);
	return true;
}

static struct reply
run(struct call *call, const struct json *request)
{
	const struct edit_plan plan = { .request = request,
		.identifier = json_get(request, "dashboard_id"),
		.result = "{\"dashboard_id\":null,\"added_tab_ids\":[],\"added_row_ids\":[]}",
		.prepare = prepare };
	struct dashboard_edit e;

	return edit_run(&e, call, &plan) ? edit_done(&e) : e.reply;
}

const struct tool tool_manage_dashboard_layout = {
	.name = "manage_dashboard_layout",
	.title = "Arrange a dashboard",
	.description = "Edit tabs, and move or resize charts and texts: in order, all or none."
		       " The first tab takes the present content; a removed tab's goes to another."
		       " Filters keep their charts.",
	.args = IN_REQUEST(ARG_REQUIRED, request_fields),
	.method = "write",
	.class_name = "Dashboard",
	.writes = WRITES_OBJECTS,
	.is_destructive = true,
	.identity_fields = WORDS("dashboard_url", "added_tab_ids"),
	.is_usable = edit_is_usable,
	.run = run,
};
