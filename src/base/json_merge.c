#include <stdlib.h>

#include "base/hash.h"
#include "base/json_merge.h"
#include "base/yield.h"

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

struct compaction {
	struct arena *arena, *scratch;
	struct hash_table parts;
	struct buf key;
};

struct compact_part {
	struct hash_entry entry; /* first, so that a pointer to one points to the other */
	const struct json *copy;
};

static const struct json *
copy_with(struct arena *arena, const struct json *value, const struct json *const *members)
{
	struct json *copy;

	if (json_is(value, JSON_STRING))
		return json_string(arena, json_str(value));
	if (json_is(value, JSON_NUMBER))
		return json_number(arena, json_scalar_text(value));
	copy = json_is(value, JSON_ARRAY) ? json_new_array(arena) : json_new_object(arena);
	JSON_FOREACH (member, value)
		json_add(copy, member->key, members[member->index]);
	return copy;
}

/* Equal members have one address by now, so a container is known by its keys and those. */
static const struct json *
compact(struct compaction *c, const struct json *value)
{
	const struct json **members;
	struct buf *key = &c->key;
	struct compact_part *part;

	if (json_kind(value) == JSON_NULL || json_kind(value) == JSON_BOOL)
		return value;
	yield_point();
	members = arena_array(c->scratch, json_count(value) + 1, sizeof(void *));
	JSON_FOREACH (member, value)
		members[member->index] = compact(c, member->value);
	key->len = 0;
	buf_putc(key, (char)json_kind(value));
	buf_add(key, json_scalar_text(value));
	JSON_FOREACH (member, value) {
		buf_add(key, member->key);
		buf_putc(key, '\0');
		buf_add(key, (struct str){ (const char *)&members[member->index], sizeof(void *) });
	}
	if ((part = (struct compact_part *)hash_find(&c->parts, buf_str(key))) == NULL) {
		part = ARENA_NEW(c->scratch, struct compact_part);
		part->entry.key = arena_str(c->scratch, buf_str(key));
		part->copy = copy_with(c->arena, value, members);
		hash_add(&c->parts, &part->entry);
	}
	return part->copy;
}

const struct json *
json_compacted(struct arena *arena, struct arena *scratch, const struct json *value)
{
	struct compaction c = { .arena = arena, .scratch = scratch, .key.arena = scratch };
	const struct json *copy = compact(&c, value);

	hash_fini(&c.parts);
	return copy;
}
