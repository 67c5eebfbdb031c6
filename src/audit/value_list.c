#include <float.h>
#include <stdlib.h>

#include "audit/value_list.h"
#include "base/decimal.h"
#include "filter/scalar.h"

#define SAMPLE_VALUES 3
#define SAMPLE_CHARACTERS 60

struct value_position {
	const struct json *value;
	size_t position;
};

/* Numbers come in their shortest spelling, so equal ones have equal text. */
static int
compare_positions(const void *first, const void *second)
{
	const struct json *a = ((const struct value_position *)first)->value;
	const struct json *b = ((const struct value_position *)second)->value;

	if (json_kind(a) != json_kind(b))
		return (int)json_kind(a) - (int)json_kind(b);
	if (json_kind(a) == JSON_NUMBER || json_kind(a) == JSON_STRING)
		return str_cmp(json_scalar_text(a), json_scalar_text(b));
	return (int)json_is_true(a) - (int)json_is_true(b);
}

struct value_list
value_list_read(struct arena *arena, const struct query_result *result, enum generic_type type)
{
	struct value_list list = { .values = json_new_array(arena),
		.index = arena_array(arena, result->count, sizeof(struct value_position)) };

	for (size_t i = 0; i < result->count; i++) {
		const struct cell *cell = &result->cells[i];
		const struct json *value = scalar_from_cell(arena, cell, type);
		size_t position = json_count(list.values);

		if (value != NULL) {
			list.index[position] = (struct value_position){ value, position };
			json_push(list.values, value);
		} else if (cell->kind == CELL_NUMBER) {
			*ARENA_PUSH(arena, list.unsafe, list.unsafe_count) =
			    strtod(arena_cstr(arena, cell->text), NULL);
		}
		list.has_gaps |= value == NULL;
	}
	qsort(
	    list.index, json_count(list.values), sizeof(struct value_position), compare_positions);
	return list;
}

size_t
value_list_find(const struct value_list *list, const struct json *value)
{
	const struct value_position *found =
	    bsearch(&(struct value_position){ .value = value }, list->index,
		json_count(list->values), sizeof(struct value_position), compare_positions);

	return found != NULL ? found->position : VALUE_LIST_ABSENT;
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
	double number;

	if (!json_is(value, JSON_NUMBER) || ours->unsafe_count == 0)
		return false;
	number = strtod(arena_cstr(json_arena(ours->values), json_scalar_text(value)), NULL);
	for (size_t i = 0; i < ours->unsafe_count; i++)
		if (ours->unsafe[i] == number)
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

	for (size_t i = 0; i < json_count(theirs->values); i++) {
		const struct json *value = json_at(theirs->values, i);
		size_t position = value_list_find(ours, value);

		if (position == VALUE_LIST_ABSENT || is_rounded_from(ours, value))
			continue;
		if (position < reached)
			return i;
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
