#include "chart/control.h"
#include "base/json_merge.h"

bool
chart_is_set(const struct json *value)
{
	if (json_is(value, JSON_ARRAY) || json_is(value, JSON_OBJECT))
		return json_count(value) > 0;
	return !json_is_nothing(value) && !json_is_false(value) && !json_is_text(value, "") &&
	    !json_is_text(value, "None");
}

bool
chart_is_raw(const struct json *form)
{
	return json_has_text(form, "query_mode", "raw") ||
	    (!json_has_text(form, "query_mode", "aggregate") &&
		chart_is_set(json_get(form, "all_columns")));
}

bool
chart_control_int(const struct json *form, const char *control, int64_t *number)
{
	return json_to_int_or_text(json_get(form, control), number);
}

struct json *
chart_control_list(struct arena *arena, const struct json *form, const char *control)
{
	const struct json *value = json_get(form, control);
	struct json *list;

	if (json_is(value, JSON_ARRAY))
		return json_copy(arena, value);
	list = json_new_array(arena);
	if (!json_is_nothing(value) && !json_is_text(value, ""))
		json_push(list, value);
	return list;
}

struct str
chart_label(struct arena *arena, const struct json *item)
{
	struct str label = json_str(json_is(item, JSON_STRING) ? item : json_get(item, "label"));

	if (label.len > 0)
		return label;
	if (!json_has_text(item, "expressionType", "SIMPLE"))
		return json_get_str(item, "sqlExpression");
	return str_printf(arena, "%.*s(%.*s)", STR_ARG(json_get_str(item, "aggregate")),
	    STR_ARG(json_get_str(json_get(item, "column"), "column_name")));
}

struct json *
chart_labels(struct arena *arena, const struct json *items)
{
	struct json *labels = json_new_array(arena);

	JSON_FOREACH (member, items)
		json_push_str(labels, chart_label(arena, member->value));
	return labels;
}

bool
chart_has_label(struct arena *arena, const struct json *list, const struct json *item)
{
	struct str label = chart_label(arena, item);

	JSON_FOREACH (member, list)
		if (str_eq(chart_label(arena, member->value), label))
			return true;
	return false;
}

/* A list too long to compare keeps its repeats, since its query is refused anyway. */
struct json *
chart_append_new(struct json *list, const struct json *more)
{
	bool is_huge = json_count(list) + json_count(more) > CHART_FIELDS_MAX;

	JSON_FOREACH (member, more)
		if (!json_is_text(member->value, "") &&
		    (is_huge || !chart_has_label(json_arena(list), list, member->value)))
			json_push(list, member->value);
	return list;
}

/* Each ad hoc metric has a name of its own for the editor, which says nothing of its value. */
static bool
is_same_metric(struct arena *arena, const struct json *a, const struct json *b)
{
	struct json *one, *other;

	if (!json_is(a, JSON_OBJECT) || !json_is(b, JSON_OBJECT))
		return json_equal(arena, a, b);
	json_remove(one = json_copy(arena, a), "optionName");
	json_remove(other = json_copy(arena, b), "optionName");
	return json_equal(arena, one, other);
}

bool
chart_labels_clash(struct arena *arena, const struct json *form_data, const char *const *controls)
{
	for (; *controls != NULL; controls++)
		for (const char *const *other = controls + 1; *other != NULL; other++) {
			const struct json *a = json_given(form_data, *controls);
			const struct json *b = json_given(form_data, *other);

			if (a != NULL && b != NULL &&
			    str_eq(chart_label(arena, a), chart_label(arena, b)) &&
			    !is_same_metric(arena, a, b))
				return true;
		}
	return false;
}
