#include <utf8proc.h>

#include "base/fold.h"
#include "dashboard/layout_walk.h"

const struct json *
layout_read(struct arena *arena, struct str text, bool *is_unreadable)
{
	const struct json *layout = json_read_object(arena, text = str_trim(text, STR_BLANKS));

	*is_unreadable = layout == NULL && text.len > 0 && !str_is(text, "null");
	return layout;
}

struct json *
layout_chart_ids(struct arena *arena, const struct json *layout)
{
	struct json *ids = json_new_array(arena), *seen = json_new_object(arena);

	LAYOUT_FOREACH (place, arena, layout) {
		const struct json *id;

		if (place->chart_id == 0)
			continue;
		id = json_int(arena, place->chart_id);
		if (json_find(seen, json_scalar_text(id)) == NULL) {
			json_add(seen, json_scalar_text(id), id);
			json_push(ids, id);
		}
	}
	return ids;
}

struct str
layout_child(const struct json *layout, struct str id, size_t position)
{
	return json_str(json_at(json_get(json_find(layout, id), "children"), position));
}

struct str
layout_outer_tabs(const struct json *layout)
{
	struct str top = layout_child(layout, STR(LAYOUT_ROOT), 0);

	if (layout_is_a(json_find(layout, top), "TABS"))
		return top;
	JSON_FOREACH (child, json_get(json_get(layout, LAYOUT_GRID), "children"))
		if (layout_is_a(json_find(layout, json_str(child->value)), "TABS"))
			return json_str(child->value);
	return STR_NONE;
}

struct str
layout_tab_name(const struct json *tab)
{
	const struct json *meta = json_get(tab, "meta");
	struct str text = json_get_str(meta, "text");

	if (text.len == 0)
		text = json_get_str(meta, "defaultText");
	return text.len > 0 ? text : STR("");
}

/* Pictures, and the skin tones, joiner, variation selector and keycap that go with them. */
static bool
is_emoji(int32_t c)
{
	return (c > 0 && utf8proc_category(c) == UTF8PROC_CATEGORY_SO) ||
	    (c >= 0x1F000 && c <= 0x1FAFF) || c == 0x200D || c == 0xFE0F || c == 0x20E3;
}

static struct str
loose_name(struct arena *arena, struct str name)
{
	struct buf out = { .arena = arena };

	while (name.len > 0) {
		int32_t c;
		struct str character = str_take_character(&name, &c);

		if (!is_emoji(c))
			buf_add(&out, character);
	}
	return fold_lower(arena, str_trim(buf_str(&out), STR_BLANKS));
}

static const char *
list_tabs(struct arena *arena, const struct json *layout)
{
	struct buf list = { .arena = arena };
	size_t count = 0;

	LAYOUT_FOREACH (place, arena, layout)
		if (layout_is_a(place->component, "TAB") && count++ < LAYOUT_ECHO_COMPONENTS)
			buf_printf(&list, "%s\"%.*s\" (%.*s)", count > 1 ? ", " : "",
			    LAYOUT_ECHO(layout_tab_name(place->component)), LAYOUT_ECHO(place->id));
	if (count == 0)
		return "The dashboard has no tabs.";
	return arena_printf(arena, "The tabs are %s%s.", buf_str(&list).ptr,
	    count > LAYOUT_ECHO_COMPONENTS ? " and more" : "");
}

/* How many tabs have the name.  `*id' is the last of them. */
static size_t
count_named(
    struct arena *arena, const struct json *layout, struct str name, bool is_loose, struct str *id)
{
	size_t count = 0;

	if (is_loose)
		name = loose_name(arena, name);
	JSON_FOREACH (member, layout) {
		struct str text = layout_tab_name(member->value);

		if (name.len > 0 && layout_is_a(member->value, "TAB") &&
		    str_eq(json_get_str(member->value, "id"), member->key) &&
		    str_eq(name, is_loose ? loose_name(arena, text) : text)) {
			*id = json_get_str(member->value, "id");
			count++;
		}
	}
	return count;
}

struct str
layout_find_tab(struct arena *arena, const struct json *layout, struct str name, const char **error)
{
	struct str id = layout_outer_tabs(layout);
	size_t count;

	*error = NULL;
	if (name.ptr == NULL)
		return id.ptr != NULL ? layout_child(layout, id, 0) : STR(LAYOUT_GRID);
	if (layout_is_a(json_find(layout, name), "TAB"))
		return name;
	if ((count = count_named(arena, layout, name, false, &id)) == 0)
		count = count_named(arena, layout, name, true, &id);
	if (count == 1)
		return id;
	*error = arena_printf(arena,
	    count == 0 ? "No tab has the name or ID \"%.*s\". %s" :
			 "Several tabs are named \"%.*s\", so give an ID. %s",
	    LAYOUT_ECHO(name), list_tabs(arena, layout));
	return STR_NONE;
}

void
layout_warn_of_namesake(const struct json *layout, struct str tab, struct json *warnings)
{
	struct str name = layout_tab_name(json_find(layout, tab)), last;

	if (count_named(json_arena(warnings), layout, name, true, &last) > 1)
		json_push_printf(warnings,
		    "Another tab has the name \"%.*s\", or one that differs only in case or emoji.",
		    LAYOUT_ECHO(name));
}

struct str
layout_chart_name(const struct json *chart)
{
	const struct json *meta = json_get(chart, "meta");
	struct str name = json_get_str(meta, "sliceNameOverride");

	return name.len > 0 ? name : json_get_str(meta, "sliceName");
}

const struct json *
layout_charts_by_name(struct arena *arena, const struct json *layout)
{
	struct json *ids = json_new_object(arena);

	LAYOUT_FOREACH (place, arena, layout) {
		struct str name = layout_chart_name(place->component);

		if (place->chart_id != 0 && name.len > 0 && !str_has_nul(name))
			json_set(ids, name,
			    json_find(ids, name) == NULL ? json_int(arena, place->chart_id) : NULL);
	}
	return ids;
}
