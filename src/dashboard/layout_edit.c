#include <inttypes.h>

#include "base/json_merge.h"
#include "base/scalar_set.h"
#include "base/uuid.h"
#include "dashboard/layout_edit.h"

#define CHART_WIDTH 4

static bool
is(const struct json *layout, struct str id, const char *type)
{
	return layout_is_a(json_find(layout, id), type);
}

/* A chart, a text or a plug-in's component: what has a height. */
static bool
is_cell(const struct json *layout, struct str id)
{
	return is(layout, id, "CHART") || is(layout, id, "MARKDOWN") || is(layout, id, "DYNAMIC");
}

static bool
has_width(const struct json *layout, struct str id)
{
	return is_cell(layout, id) || is(layout, id, "COLUMN");
}

static const struct json *
children_of(const struct json *layout, struct str id)
{
	return json_get(json_find(layout, id), "children");
}

static int
width_of(const struct json *layout, struct str id)
{
	return (int)json_to_double(json_get(json_get(json_find(layout, id), "meta"), "width"));
}

static size_t
position_of(const struct json *layout, struct str parent, struct str id)
{
	JSON_FOREACH (child, children_of(layout, parent))
		if (str_eq(json_str(child->value), id))
			return child->index;
	return LAYOUT_LAST;
}

static void
replace(struct json *layout, struct str id, const char *key, const struct json *value)
{
	struct json *component = json_copy(json_arena(layout), json_find(layout, id));

	json_put(component, key, value);
	json_set(layout, id, component);
}

static void
merge_meta(struct json *layout, struct str id, const struct json *patch)
{
	replace(layout, id, "meta",
	    json_merged_object(json_arena(layout), json_get(json_find(layout, id), "meta"), patch));
}

static void
set_width(struct json *layout, struct str id, int width)
{
	struct json *patch = json_new_object(json_arena(layout));

	json_put_int(patch, "width", width);
	merge_meta(layout, id, patch);
}

/* Put the list `ids' in place of `count' children. */
static void
splice(struct json *layout, struct str parent, size_t at, size_t count, const struct json *ids)
{
	const struct json *old = children_of(layout, parent);
	struct json *children = json_copy(json_arena(layout), old);

	if (at > json_count(old))
		at = json_count(old);
	json_truncate(children, at);
	json_append(children, ids);
	for (size_t i = at + count; i < json_count(old); i++)
		json_push(children, json_at(old, i));
	replace(layout, parent, "children", children);
}

static void
insert(struct json *layout, struct str parent, size_t at, struct str id)
{
	struct arena *arena = json_arena(layout);

	splice(layout, parent, at, 0, JSON_ARRAY_OF(arena, json_string(arena, id)));
}

static void
forget(struct json *layout, struct str id)
{
	json_remove(layout, json_str(json_string(json_arena(layout), id)).ptr);
}

struct json *
layout_open(struct arena *arena, const struct json *saved, const char **error)
{
	struct json *layout = json_copy(arena, saved);
	const struct json *complete;

	if (json_is_nothing_or(saved, JSON_OBJECT) && json_count(saved) == 0)
		layout = json_literal(arena,
		    "{\"" LAYOUT_ROOT "\":{\"id\":\"" LAYOUT_ROOT "\",\"type\":\"ROOT\","
		    "\"children\":[\"" LAYOUT_GRID "\"]},"
		    "\"" LAYOUT_GRID "\":{\"id\":\"" LAYOUT_GRID "\",\"type\":\"GRID\"}}");
	JSON_FOREACH (member, layout) {
		int64_t chart_id = layout_chart_id(member->value);
		struct json *patch;

		if (chart_id == 0 ||
		    json_get_cstr(json_get(member->value, "meta"), "chartId") == NULL)
			continue;
		json_put_int(patch = json_new_object(arena), "chartId", chart_id);
		merge_meta(layout, member->key, patch);
	}
	complete = layout_close(layout, json_new_array(arena), error);
	return complete != NULL ? json_copy(arena, complete) : NULL;
}

const struct json *
layout_close(const struct json *layout, struct json *chart_ids, const char **error)
{
	return layout_complete(json_arena(chart_ids), layout, layout, chart_ids, error);
}

static struct str
add_component(struct json *layout, struct str id, const char *type, const struct json *given)
{
	struct arena *arena = json_arena(layout);
	struct json *component = json_new_object(arena);
	struct json *meta = json_merged_object(arena, NULL, given);

	while (id.ptr == NULL || json_find(layout, id) != NULL)
		id = str_from(arena_printf(arena, "%s-%.8s", type, uuid_random(arena)));
	json_put_str(component, "id", id);
	json_put_cstr(component, "type", type);
	json_put_array(component, "children");
	layout_fill_meta(component, meta);
	json_put(component, "meta", meta);
	json_set(layout, id, component);
	return id;
}

struct str
layout_new(struct json *layout, const char *type, const struct json *meta)
{
	return add_component(layout, STR_NONE, type, meta);
}

struct str
layout_new_chart(struct json *layout, int64_t chart_id, struct str name, int width, int height)
{
	struct arena *arena = json_arena(layout);
	struct json *meta = json_new_object(arena);

	json_put_int(meta, "chartId", chart_id);
	json_put_str(meta, "sliceName", name);
	json_put_int(meta, "width", width);
	json_put_int(meta, "height", height);
	return add_component(
	    layout, str_from(arena_printf(arena, "CHART-%" PRId64, chart_id)), "CHART", meta);
}

struct str
layout_append(struct json *layout, struct str parent, struct str id)
{
	insert(layout, parent, LAYOUT_LAST, id);
	return id;
}

static struct str
in_new_row(struct json *layout, struct str id)
{
	struct str row = layout_new(layout, "ROW", NULL);

	layout_append(layout, row, id);
	return row;
}

void
layout_adopt(struct json *layout, const struct json *chart_ids)
{
	struct arena *arena = json_arena(layout);
	struct str parent = layout_child(layout, STR(LAYOUT_ROOT), 0), row = STR_NONE;
	struct json *rows = json_new_array(arena);
	size_t count = 0;

	JSON_FOREACH (id, scalars_except(arena, chart_ids, layout_chart_ids(arena, layout))) {
		if (count++ % (LAYOUT_COLUMNS / CHART_WIDTH) == 0)
			json_push_str(rows, row = layout_new(layout, "ROW", NULL));
		layout_append(layout, row,
		    layout_new_chart(layout, json_int_or(id->value, 0), STR_NONE, CHART_WIDTH,
			LAYOUT_CHART_HEIGHT));
	}
	if (count > 0)
		splice(layout,
		    is(layout, parent, "TABS") ? layout_child(layout, parent, 0) : parent,
		    LAYOUT_LAST, 0, rows);
}

struct str
layout_parent(const struct json *layout, struct str id)
{
	JSON_FOREACH (member, layout)
		if (json_lists(json_get(member->value, "children"), id))
			return json_get_str(member->value, "id");
	return STR_NONE;
}

/* Take it out of its parent.  Rows and columns left empty go, but for `spared'. */
static void
detach(struct json *layout, struct str id, struct str spared, struct json *removed)
{
	struct str parent = layout_parent(layout, id);

	if (parent.ptr == NULL)
		return;
	splice(layout, parent, position_of(layout, parent, id), 1, NULL);
	if (json_count(children_of(layout, parent)) > 0 || str_eq(parent, spared) ||
	    !(is(layout, parent, "ROW") || is(layout, parent, "COLUMN")))
		return;
	if (removed != NULL)
		json_push_str(removed, parent);
	detach(layout, parent, spared, removed);
	forget(layout, parent);
}

static void
forget_all(struct json *layout, struct str id, struct json *removed)
{
	if (removed != NULL)
		json_push_str(removed, id);
	JSON_FOREACH (child, children_of(layout, id))
		forget_all(layout, json_str(child->value), removed);
	forget(layout, id);
}

void
layout_remove(struct json *layout, struct str id, struct json *removed)
{
	id = json_str(json_string(json_arena(layout), id));
	forget_all(layout, id, removed);
	detach(layout, id, STR_NONE, removed);
}

void
layout_remove_chart(struct json *layout, int64_t chart_id, struct json *removed)
{
	LAYOUT_FOREACH (place, json_arena(layout), layout)
		if (place->chart_id == chart_id && chart_id != 0)
			layout_remove(layout, place->id, removed);
}

/* The width inside a container: that of the nearest column, or of the page. */
static int
room_in(const struct json *layout, struct str id)
{
	while (id.ptr != NULL && !is(layout, id, "COLUMN"))
		id = layout_parent(layout, id);
	return id.ptr != NULL ? width_of(layout, id) : LAYOUT_COLUMNS;
}

/* The width that a container's children take.  A cell in a column takes whatever there is. */
static int
room_needed(const struct json *layout, struct str id)
{
	int needed = 0;

	JSON_FOREACH (member, children_of(layout, id)) {
		struct str child = json_str(member->value);
		int width =
		    has_width(layout, child) ? width_of(layout, child) : room_needed(layout, child);

		if (is(layout, id, "ROW"))
			needed += width;
		else if (width > needed && !(is(layout, id, "COLUMN") && is_cell(layout, child)))
			needed = width;
	}
	return needed;
}

static const char *
check_room(const struct json *layout, struct str id, struct str container)
{
	int needed = room_needed(layout, id), room = room_in(layout, container);

	if (needed <= room)
		return NULL;
	return arena_printf(json_arena(layout),
	    "What is in \"%.*s\" would be %d wide, and there is room for %d. Make something"
	    " narrower first, or move it to a row of its own.",
	    LAYOUT_ECHO(id), needed, room);
}

static int
levels_in(const struct json *layout, struct str id)
{
	int most = 0;

	JSON_FOREACH (child, children_of(layout, id)) {
		int levels = levels_in(layout, json_str(child->value));

		most = levels > most ? levels : most;
	}
	return most + 1;
}

/* Whether `levels' of components from `id' can go under `parent', and leave a tree. */
static const char *
check_nesting(const struct json *layout, struct str id, int levels, struct str parent)
{
	for (; parent.ptr != NULL; parent = layout_parent(layout, parent), levels++)
		if (str_eq(parent, id))
			return arena_printf(json_arena(layout), "\"%.*s\" cannot go inside itself.",
			    LAYOUT_ECHO(id));
	return levels > LAYOUT_MAX_DEPTH ? "The layout would be nested too deeply." : NULL;
}

/* The page draws a cell in a column as wide as the column, whatever its own width says. */
static struct str
width_holder(const struct json *layout, struct str id)
{
	struct str parent = layout_parent(layout, id);

	return is_cell(layout, id) && is(layout, parent, "COLUMN") ? parent : id;
}

static const char *
resize(struct json *layout, struct str id, int width)
{
	struct str holder = width_holder(layout, id), parent = layout_parent(layout, holder);
	int old = width_of(layout, holder);

	if (!has_width(layout, id))
		return "Only a chart, a markdown text or a column has a width.";
	set_width(layout, id, width);
	set_width(layout, holder, width);
	if (width == old)
		return NULL;
	return width > old ? check_room(layout, parent, parent) :
			     check_room(layout, holder, holder);
}

const char *
layout_set_meta(struct json *layout, struct str id, const struct json *meta)
{
	const struct json *width = json_given(meta, "width");
	const char *error = width != NULL ? resize(layout, id, (int)json_to_double(width)) : NULL;

	if (json_given(meta, "height") != NULL && !is_cell(layout, id))
		return "Only a chart or a markdown text has a height.";
	merge_meta(layout, id, meta);
	return error;
}

static const char *
check_move(const struct json *layout, struct str id, struct str from, struct str to)
{
	const struct json *component = json_find(layout, id), *parent = json_find(layout, to);

	if (str_is(id, LAYOUT_ROOT) || str_is(id, LAYOUT_GRID) || str_is(from, LAYOUT_ROOT) ||
	    str_is(to, LAYOUT_ROOT))
		return "The root, the grid and the top group of tabs stay where they are.";
	if (str_is(to, LAYOUT_GRID) && layout_parent(layout, to).ptr == NULL)
		return "This dashboard has tabs in place of a grid, so name a tab.";
	if (is(layout, from, "TABS") && !str_eq(from, to) &&
	    json_count(children_of(layout, from)) == 1)
		return "The only tab of a group cannot leave it.";
	if (!layout_may_hold(parent, component))
		return arena_printf(json_arena(layout), "A %.*s cannot go in a %.*s.",
		    LAYOUT_ECHO(json_get_str(component, "type")),
		    LAYOUT_ECHO(json_get_str(parent, "type")));
	return check_nesting(layout, id, levels_in(layout, id), to);
}

/* `after' is a child of `to' that decides the position, or STR_NONE. */
static const char *
move(struct json *layout, const struct layout_move *m, struct str to, struct str after)
{
	struct str id = m->id, from = layout_parent(layout, id), placed = id;
	const char *error = check_move(layout, id, from, to);
	int width = width_of(layout, width_holder(layout, id));

	if (error != NULL)
		return error;
	detach(layout, id, to, NULL);
	if (has_width(layout, id)) {
		int room = room_in(layout, to);

		if (is(layout, to, "GRID") || is(layout, to, "TAB"))
			placed = in_new_row(layout, id);
		if (is(layout, to, "COLUMN") || (is_cell(layout, id) && width > room))
			width = room;
		set_width(layout, id, width);
	}
	insert(layout, to, after.ptr != NULL ? position_of(layout, to, after) + 1 : m->position,
	    placed);
	if (m->width > 0 && (error = resize(layout, id, m->width)) != NULL)
		return error;
	if (str_eq(from, to))
		return NULL;
	return check_room(layout, is(layout, to, "ROW") ? to : placed, to);
}

const char *
layout_move(struct json *layout, const struct layout_move *m)
{
	struct str after, row;

	if (m->beside.ptr == NULL)
		return move(layout, m, m->parent, STR_NONE);
	after = width_holder(layout, m->beside);
	row = layout_parent(layout, after);
	if (str_eq(m->beside, m->id) || str_eq(after, m->id))
		return "A component cannot go beside itself, or beside what it holds.";
	if (!is(layout, row, "ROW"))
		return arena_printf(json_arena(layout),
		    "\"%.*s\" is not in a row, so nothing can go beside it.",
		    LAYOUT_ECHO(m->beside));
	return move(layout, m, row, after);
}

const char *
layout_put(struct json *layout, struct str id, struct str parent, size_t position)
{
	return layout_move(
	    layout, &(struct layout_move){ .id = id, .parent = parent, .position = position });
}

/* Take all the children of `id' away, as a list. */
static const struct json *
take_children(struct json *layout, struct str id)
{
	const struct json *children = children_of(layout, id);

	replace(layout, id, "children", json_new_array(json_arena(layout)));
	return children;
}

struct str
layout_add_tab(struct json *layout, struct str name, size_t position)
{
	struct json *meta = json_new_object(json_arena(layout));
	struct str group = layout_outer_tabs(layout), tab;

	json_put_str(meta, "text", name);
	tab = layout_new(layout, "TAB", meta);
	if (group.ptr == NULL) {
		take_children(layout, STR(LAYOUT_ROOT));
		group = layout_append(layout, STR(LAYOUT_ROOT), layout_new(layout, "TABS", NULL));
		splice(layout, tab, 0, 0, take_children(layout, STR(LAYOUT_GRID)));
	}
	insert(layout, group, position, tab);
	return tab;
}

/* Put what the group's only tab holds where the group is. */
static void
dissolve(struct json *layout, struct str group, struct str tab)
{
	struct str parent = layout_parent(layout, group);
	struct json *content = json_new_array(json_arena(layout));

	JSON_FOREACH (child, take_children(layout, tab)) {
		struct str id = json_str(child->value);

		json_push_str(content, is(layout, id, "COLUMN") ? in_new_row(layout, id) : id);
	}
	if (str_is(parent, LAYOUT_ROOT)) {
		layout_append(layout, parent, STR(LAYOUT_GRID));
		splice(layout, STR(LAYOUT_GRID), 0, 0, content);
	} else {
		splice(layout, parent, position_of(layout, parent, group), 0, content);
	}
	layout_remove(layout, group, NULL);
}

const char *
layout_remove_tab(struct json *layout, struct str id, struct str heir)
{
	struct str group = layout_parent(layout, id);
	size_t position = position_of(layout, group, id);
	bool is_last = json_count(children_of(layout, group)) == 1;
	const char *error;

	if (heir.ptr == NULL && is_last) {
		dissolve(layout, group, id);
		return NULL;
	}
	if (heir.ptr == NULL)
		heir = layout_child(layout, group, position > 0 ? position - 1 : 1);
	else if ((error = check_nesting(layout, id, levels_in(layout, id) - 1, heir)) != NULL ||
	    (error = check_room(layout, id, heir)) != NULL)
		return error;
	splice(layout, heir, LAYOUT_LAST, 0, take_children(layout, id));
	layout_remove(layout, is_last ? group : id, NULL);
	return NULL;
}
