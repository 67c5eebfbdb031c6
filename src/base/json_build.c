/* Making and changing JSON values, which an arena owns. */
#include <sys/param.h>

#include <json-c/linkhash.h>

#include "base/decimal.h"
#include "base/json_node.h"
#include "base/yield.h"

/* About what json-c allocates, for arena_size(). */
#define SCALAR_BYTES 80
#define ARRAY_BYTES 160
#define OBJECT_BYTES 800
#define MEMBER_BYTES 32

#define FIRST_ITEMS 4

/* Freeing this many values takes under a millisecond. */
#define FREED_AT_ONCE 10000

/* json-c fails only for lack of memory. */
static void
check(int status)
{
	if (status != 0)
		must(NULL);
}

static void
release(void *values)
{
	json_object_put(*(void **)values);
	*(void **)values = NULL;
}

/* The arena's references are one array, which costs less than a cleanup for each. */
static struct json *
held_by(struct arena *arena, struct json_object *node, size_t bytes)
{
	void **values = arena_json_values(arena);

	if (*values == NULL) {
		*values = must(json_object_new_array());
		arena_defer(arena, release, values);
	}
	check(json_object_array_add(*values, must(node)));
	arena_charge(arena, bytes);
	return (struct json *)node;
}

void
json_free_in_parts(struct arena *arena)
{
	struct json_object *values = *arena_json_values(arena);
	size_t count = values != NULL ? json_object_array_length(values) : 0;

	for (size_t i = 0; count > FREED_AT_ONCE && i < count; i++) {
		check(json_object_array_put_idx(values, i, NULL));
		yield_at_pass(i);
	}
}

size_t
json_expected_size(struct str text, struct json_limits limits)
{
	size_t values = 1, arrays = 0, objects = 0;

	for (size_t i = 0; i < text.len; i++) {
		values += text.ptr[i] == ',';
		arrays += text.ptr[i] == '[';
		objects += text.ptr[i] == '{';
	}
	return text.len + MIN(values, limits.values) * (SCALAR_BYTES + MEMBER_BYTES) +
	    MIN(arrays, limits.values) * ARRAY_BYTES + MIN(objects, limits.objects) * OBJECT_BYTES;
}

struct arena *
json_arena(const struct json *container)
{
	return json_object_get_userdata(json_node(container));
}

const struct json *
json_boolean(bool truth)
{
	static struct json_object *nodes[2];

	if (nodes[truth] == NULL)
		nodes[truth] = must(json_object_new_boolean(truth));
	return (const struct json *)nodes[truth];
}

/* json-c prints the text, and nothing reads its double. */
const struct json *
json_number(struct arena *arena, struct str text)
{
	struct json *value = held_by(arena, json_object_new_double(0), SCALAR_BYTES);

	json_object_set_serializer(
	    json_node(value), json_object_userdata_to_json_string, arena_cstr(arena, text), NULL);
	return value;
}

const struct json *
json_int(struct arena *arena, int64_t number)
{
	char room[DECIMAL_INT_ROOM];

	return json_number(arena, decimal_spell_int(room, number));
}

const struct json *
json_string(struct arena *arena, struct str text)
{
	if (text.ptr == NULL)
		return json_null();
	return held_by(
	    arena, json_object_new_string_len(text.ptr, (int)text.len), SCALAR_BYTES + text.len);
}

static struct json *
new_container(struct arena *arena, struct json_object *node, size_t bytes)
{
	json_object_set_userdata(must(node), arena, NULL);
	return held_by(arena, node, bytes);
}

struct json *
json_new_array(struct arena *arena)
{
	return new_container(arena, json_object_new_array_ext(FIRST_ITEMS), ARRAY_BYTES);
}

struct json *
json_new_object(struct arena *arena)
{
	return new_container(arena, json_object_new_object(), OBJECT_BYTES);
}

struct json *
json_copy(struct arena *arena, const struct json *container)
{
	struct json *copy =
	    json_is(container, JSON_ARRAY) ? json_new_array(arena) : json_new_object(arena);
	size_t count = json_count(container);

	/* A table that grows by steps hashes its keys again at each. */
	if (json_is(container, JSON_OBJECT) && count > JSON_OBJECT_DEF_HASH_ENTRIES / 2)
		check(lh_table_resize(json_object_get_object(json_node(copy)), (int)count * 2));
	JSON_FOREACH (member, container)
		json_add(copy, member->key, member->value);
	return copy;
}

/* The container takes a reference of its own. */
static struct json_object *
reference(struct json *container, const struct json *value)
{
	arena_charge(json_arena(container), MEMBER_BYTES);
	return json_object_get(json_node(value));
}

void
json_push(struct json *array, const struct json *value)
{
	check(json_object_array_add(json_node(array), reference(array, value)));
}

void
json_set_at(struct json *array, size_t index, const struct json *value)
{
	check(json_object_array_put_idx(json_node(array), index, reference(array, value)));
}

static void
put(struct json *object, const char *key, const struct json *value, unsigned options)
{
	check(json_object_object_add_ex(json_node(object), key, reference(object, value),
	    options | JSON_C_OBJECT_ADD_CONSTANT_KEY));
}

void
json_add(struct json *object, struct str key, const struct json *value)
{
	if (json_is(object, JSON_ARRAY))
		json_push(object, value);
	else
		put(object, arena_cstr(json_arena(object), key), value,
		    JSON_C_OBJECT_ADD_KEY_IS_NEW);
}

void
json_set(struct json *object, struct str key, const struct json *value)
{
	put(object, arena_cstr(json_arena(object), key), value, 0);
}

void
json_put(struct json *object, const char *key, const struct json *value)
{
	put(object, key, value, 0);
}

void
json_put_str(struct json *object, const char *key, struct str text)
{
	json_put(object, key, json_string(json_arena(object), text));
}

void
json_put_cstr(struct json *object, const char *key, const char *text)
{
	json_put_str(object, key, str_from(text));
}

void
json_put_printf(struct json *object, const char *key, const char *format, ...)
{
	json_put_cstr(object, key, FORMAT_ARGS(json_arena(object), format));
}

void
json_put_given(struct json *object, const char *key, const struct json *value)
{
	if (value != NULL)
		json_put(object, key, value);
}

void
json_put_given_cstr(struct json *object, const char *key, const char *text)
{
	if (text != NULL)
		json_put_cstr(object, key, text);
}

void
json_put_int(struct json *object, const char *key, int64_t number)
{
	json_put(object, key, json_int(json_arena(object), number));
}

void
json_put_bool(struct json *object, const char *key, bool truth)
{
	json_put(object, key, json_boolean(truth));
}

struct json *
json_put_array(struct json *object, const char *key)
{
	struct json *array = json_new_array(json_arena(object));

	json_put(object, key, array);
	return array;
}

struct json *
json_put_object(struct json *object, const char *key)
{
	struct json *inner = json_new_object(json_arena(object));

	json_put(object, key, inner);
	return inner;
}

struct json *
json_push_object(struct json *array)
{
	struct json *object = json_new_object(json_arena(array));

	json_push(array, object);
	return object;
}

void
json_remove(struct json *object, const char *key)
{
	if (json_is(object, JSON_OBJECT))
		json_object_object_del(json_node(object), key);
}

void
json_rename(struct json *object, const char *from, const char *to,
    const struct json *(*get)(const struct json *, const char *))
{
	if (get(object, from) != NULL && get(object, to) == NULL) {
		json_put(object, to, get(object, from));
		json_remove(object, from);
	}
}

void
json_truncate(struct json *array, size_t count)
{
	if (count < json_count(array))
		check(
		    json_object_array_del_idx(json_node(array), count, json_count(array) - count));
}

void
json_push_str(struct json *array, struct str text)
{
	json_push(array, json_string(json_arena(array), text));
}

void
json_push_cstr(struct json *array, const char *text)
{
	json_push_str(array, str_from(text));
}

void
json_push_printf(struct json *array, const char *format, ...)
{
	json_push_cstr(array, FORMAT_ARGS(json_arena(array), format));
}

void
json_append(struct json *array, const struct json *more)
{
	JSON_FOREACH (item, more)
		json_push(array, item->value);
}

struct json *
json_array_of(struct arena *arena, const struct json *const *items, size_t count)
{
	struct json *array = json_new_array(arena);

	for (size_t i = 0; i < count; i++)
		json_push(array, items[i]);
	return array;
}

struct json *
json_words(struct arena *arena, const char *const *words)
{
	struct json *array = json_new_array(arena);

	for (; *words != NULL; words++)
		json_push_cstr(array, *words);
	return array;
}
