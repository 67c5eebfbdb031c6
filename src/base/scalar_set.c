#include "base/scalar_set.h"
#include "base/decimal.h"
#include "base/hash.h"

struct scalar_set {
	struct arena *arena;
	struct hash_table of_kind[JSON_ARRAY];
};

static struct str
key_of(struct arena *arena, const struct json *scalar)
{
	struct decimal number;

	if (json_is(scalar, JSON_NUMBER) && decimal_parse(arena, json_scalar_text(scalar), &number))
		return decimal_text(arena, &number);
	if (json_is(scalar, JSON_STRING))
		return json_str(scalar);
	return json_is_true(scalar) ? STR("true") : STR("");
}

static void
free_tables(void *arg)
{
	struct scalar_set *set = arg;

	for (size_t i = 0; i < nitems(set->of_kind); i++)
		hash_fini(&set->of_kind[i]);
}

struct scalar_set *
scalar_set_of(struct arena *arena, const struct json *list)
{
	struct scalar_set *set = ARENA_NEW(arena, struct scalar_set);

	set->arena = arena;
	arena_defer(arena, free_tables, set);
	JSON_FOREACH (item, list) {
		struct hash_entry *entry = ARENA_NEW(arena, struct hash_entry);

		entry->key = key_of(arena, item->value);
		if (json_is_scalar(item->value) &&
		    hash_find(&set->of_kind[json_kind(item->value)], entry->key) == NULL)
			hash_add(&set->of_kind[json_kind(item->value)], entry);
	}
	return set;
}

bool
scalar_set_has(const struct scalar_set *set, const struct json *value)
{
	return json_is_scalar(value) &&
	    hash_find(&set->of_kind[json_kind(value)], key_of(set->arena, value)) != NULL;
}

static struct json *
sift(struct arena *arena, const struct json *list, const struct json *others, bool are_among)
{
	const struct scalar_set *set = scalar_set_of(arena, others);
	struct json *kept = json_new_array(arena);

	JSON_FOREACH (item, list)
		if (scalar_set_has(set, item->value) == are_among)
			json_push(kept, item->value);
	return kept;
}

struct json *
scalars_among(struct arena *arena, const struct json *list, const struct json *others)
{
	return sift(arena, list, others, true);
}

struct json *
scalars_except(struct arena *arena, const struct json *list, const struct json *others)
{
	return sift(arena, list, others, false);
}
