#include <float.h>
#include <stdlib.h>

#include "audit/value_list.h"
#include "base/decimal.h"
#include "filter/scalar.h"

#define SAMPLE_VALUES 3
#define SAMPLE_CHARACTERS 60

struct value_list
value_list_read(struct arena *arena, const struct query_result *result, enum generic_type type)
{
	struct value_list list = { .values = json_new_array(arena),
		.index = json_new_object(arena) };

	for (size_t i = 0; i < result->count; i++) {
		const struct cell *cell = &result->cells[i];
		const struct json *value = scalar_from_cell(arena, cell, type);

		if (value != NULL) {
			json_set(list.index, json_text(arena, value),
			    json_int(arena, (int64_t)json_count(list.values)));
			json_push(list.values, value);
		} else if (cell->kind == CELL_NUMBER) {
			*ARENA_PUSH(arena, list.unsafe, list.unsafe_count) =
			    strtod(arena_cstr(arena, cell->text), NULL);
		}
		list.has_gaps |= value == NULL;
	}
	return list;
}

/* Numbers come in their shortest spelling, so equal ones have equal text. */
size_t
value_list_find(const struct value_list *list, const struct json *value)
{
	const struct json *found =
	    json_find(list->index, json_text(json_arena(list->index), value));

	return found != NULL ? (size_t)json_int_or(found, 0) : VALUE_LIST_ABSENT;
}

/* facetd drops a long fraction from Superset's result, since it may have been rounded. */
static bool
is_doubted_in_superset(struct arena *arena, const struct json *value)
{
	struct decimal number;

	return json_is(value, JSON_NUMBER) &&
	    decimal_parse(arena, json_scalar_text(value), &number) && !decimal_is_whole(&number) &&
	    number.digits.len > DBL_DIG;
}

struct json *
value_list_only_ours(const struct value_list *ours, const struct value_list *theirs)
{
	struct json *only = json_new_array(json_arena(ours->values));

	JSON_FOREACH (item, ours->values)
		if (value_list_find(theirs, item->value) == VALUE_LIST_ABSENT &&
		    !(theirs->has_gaps && is_doubted_in_superset(json_arena(only), item->value)))
			json_push(only, item->value);
	return only;
}

static bool
is_rounded_from(const struct value_list *ours, const struct json *value)
{
	for (size_t i = 0; json_is(value, JSON_NUMBER) && i < ours->unsafe_count; i++)
		if (ours->unsafe[i] == json_to_double(value))
			return true;
	return false;
}

struct json *
value_list_only_theirs(const struct value_list *ours, const struct value_list *theirs)
{
	struct json *only = json_new_array(json_arena(ours->values));

	JSON_FOREACH (item, theirs->values)
		if (value_list_find(ours, item->value) == VALUE_LIST_ABSENT &&
		    !is_rounded_from(ours, item->value))
			json_push(only, item->value);
	return only;
}

size_t
value_list_first_misplaced(const struct value_list *ours, const struct value_list *theirs)
{
	size_t reached = 0;

	JSON_FOREACH (item, theirs->values) {
		size_t position = value_list_find(ours, item->value);

		if (position == VALUE_LIST_ABSENT || is_rounded_from(ours, item->value))
			continue;
		if (position < reached)
			return item->index;
		reached = position;
	}
	return VALUE_LIST_ABSENT;
}

const char *
value_list_sample(struct arena *arena, const struct json *values)
{
	struct buf out = { .arena = arena };

	for (size_t i = 0; i < json_count(values) && i < SAMPLE_VALUES; i++) {
		struct str text = json_text(arena, json_at(values, i));
		struct str start = str_first_characters(text, SAMPLE_CHARACTERS);

		buf_printf(&out, "%s%.*s%s", i > 0 ? ", " : "", STR_ARG(start),
		    start.len < text.len ? "..." : "");
	}
	if (json_count(values) > SAMPLE_VALUES)
		buf_printf(&out, " and %zu more", json_count(values) - SAMPLE_VALUES);
	return buf_str(&out).ptr;
}
