#include <stdlib.h>

#include "base/json_merge.h"

static int
compare_keys(const void *a, const void *b)
{
	return str_cmp(*(const struct str *)a, *(const struct str *)b);
}

const struct json *
json_sorted(struct arena *arena, const struct json *value)
{
	struct str *keys;
	struct json *sorted;

	if (json_count(value) == 0)
		return value;
	if (json_is(value, JSON_ARRAY)) {
		sorted = json_new_array(arena);
		JSON_FOREACH (item, value)
			json_push(sorted, json_sorted(arena, item->value));
		return sorted;
	}
	keys = arena_array(arena, json_count(value), sizeof(*keys));
	JSON_FOREACH (member, value)
		keys[member->index] = member->key;
	qsort(keys, json_count(value), sizeof(*keys), compare_keys);
	sorted = json_new_object(arena);
	for (size_t i = 0; i < json_count(value); i++)
		json_add(sorted, keys[i], json_sorted(arena, json_find(value, keys[i])));
	return sorted;
}

bool
json_equal(struct arena *arena, const struct json *a, const struct json *b)
{
	if (a == b || a == NULL || b == NULL)
		return a == b;
	if (json_is_scalar(a) || json_is_scalar(b))
		return json_scalar_eq(arena, a, b);
	if (json_kind(a) != json_kind(b) || json_count(a) != json_count(b))
		return false;
	JSON_FOREACH (member, a)
		if (!json_equal(arena, member->value,
			json_is(b, JSON_ARRAY) ? json_at(b, member->index) :
						 json_find(b, member->key)))
			return false;
	return true;
}

struct json *
json_merged_object(struct arena *arena, const struct json *target, const struct json *patch)
{
	struct json *merged = json_copy(arena, json_is(target, JSON_OBJECT) ? target : NULL);

	JSON_FOREACH (member, json_is(patch, JSON_OBJECT) ? patch : NULL)
		if (json_is(member->value, JSON_NULL))
			json_remove(merged, member->key.ptr);
		else
			json_set(merged, member->key,
			    json_merged(arena, json_find(merged, member->key), member->value));
	return merged;
}

const struct json *
json_merged(struct arena *arena, const struct json *target, const struct json *patch)
{
	return json_is(patch, JSON_OBJECT) ? json_merged_object(arena, target, patch) : patch;
}

void
json_fill(struct json *object, const char *defaults)
{
	JSON_FOREACH (member, json_literal(json_arena(object), defaults))
		if (json_is_nothing(json_find(object, member->key)))
			json_set(object, member->key, member->value);
}
