#include "superset/model/layout_tree.h"
#include "base/yield.h"

struct place_list {
	struct arena *arena;
	const struct json *layout;
	struct json *seen;
	const struct layout_place **end;
};

static void
visit(struct place_list *list, struct str id, const struct layout_place *parent, int depth)
{
	const struct json *component = json_find(list->layout, id);
	struct layout_place *place;

	if (!json_is(component, JSON_OBJECT) || depth > LAYOUT_MAX_DEPTH ||
	    json_find(list->seen, id) != NULL)
		return;
	yield_if_allowed();
	json_add(list->seen, id, json_null());
	place = ARENA_NEW(list->arena, struct layout_place);
	*place =
	    (struct layout_place){ id, component, layout_chart_id(component), parent, NULL, NULL };
	if (parent != NULL)
		place->tab = layout_is_a(parent->component, "TAB") ? parent : parent->tab;
	*list->end = place;
	list->end = &place->next;
	JSON_FOREACH (child, json_get(component, "children"))
		if (json_is(child->value, JSON_STRING))
			visit(list, json_str(child->value), place, depth + 1);
}

const struct layout_place *
layout_walk(struct arena *arena, const struct json *layout)
{
	const struct layout_place *root = NULL;

	visit(&(struct place_list){ arena, layout, json_new_object(arena), &root },
	    STR(LAYOUT_ROOT), NULL, 0);
	return root;
}

int64_t
layout_chart_id(const struct json *component)
{
	int64_t id = 0;

	if (layout_is_a(component, "CHART"))
		json_to_int_or_text(json_get(json_get(component, "meta"), "chartId"), &id);
	return id;
}
