/* Looking at JSON values. */
#include <stdlib.h>
#include <string.h>

#include <json-c/linkhash.h>

#include "base/decimal.h"
#include "base/json_node.h"
#include "base/yield.h"

#define SHORT_KEY 128

/* json-c's null is a null pointer, which here means "absent", so this address stands for it. */
static const max_align_t null_value;

struct json_object *
json_node(const struct json *value)
{
	return value != json_null() ? (struct json_object *)value : NULL;
}

static const struct json *
value_of(const void *node)
{
	return node != NULL ? node : json_null();
}

enum json_kind
json_kind(const struct json *value)
{
	static const enum json_kind kinds[] = {
		[json_type_null] = JSON_NULL,
		[json_type_boolean] = JSON_BOOL,
		[json_type_double] = JSON_NUMBER,
		[json_type_string] = JSON_STRING,
		[json_type_array] = JSON_ARRAY,
		[json_type_object] = JSON_OBJECT,
	};

	return kinds[json_object_get_type(json_node(value))];
}

bool
json_is(const struct json *value, enum json_kind kind)
{
	return value != NULL && json_kind(value) == kind;
}

bool
json_is_true(const struct json *value)
{
	return value == json_boolean(true);
}

bool
json_is_false(const struct json *value)
{
	return value == json_boolean(false);
}

bool
json_is_nothing(const struct json *value)
{
	return json_node(value) == NULL;
}

bool
json_is_nothing_or(const struct json *value, enum json_kind kind)
{
	return json_is_nothing(value) || json_is(value, kind);
}

bool
json_is_scalar(const struct json *value)
{
	return value != NULL && json_kind(value) < JSON_ARRAY;
}

bool
json_is_text(const struct json *value, const char *text)
{
	return json_is(value, JSON_STRING) && str_is(json_str(value), text);
}

const struct json *
json_item_with(const struct json *list, const char *key, struct str text)
{
	JSON_FOREACH (item, list) {
		struct str own = json_get_str(item->value, key);

		if (own.ptr != NULL && str_eq(own, text))
			return item->value;
	}
	return NULL;
}

bool
json_lists(const struct json *list, struct str text)
{
	JSON_FOREACH (item, list)
		if (json_is(item->value, JSON_STRING) && str_eq(json_str(item->value), text))
			return true;
	return false;
}

bool
json_is_list_of(const struct json *list, bool (*test)(const struct json *))
{
	JSON_FOREACH (item, list)
		if (!test(item->value))
			return false;
	return json_is(list, JSON_ARRAY);
}

bool
json_contains(struct arena *arena, const struct json *list, const struct json *scalar)
{
	JSON_FOREACH (item, list)
		if (json_scalar_eq(arena, item->value, scalar))
			return true;
	return false;
}

int
json_number_cmp(struct arena *arena, const struct json *a, const struct json *b)
{
	struct decimal left, right;

	decimal_parse(arena, json_scalar_text(a), &left);
	decimal_parse(arena, json_scalar_text(b), &right);
	return decimal_cmp(&left, &right);
}

bool
json_scalar_eq(struct arena *arena, const struct json *a, const struct json *b)
{
	int64_t left, right;

	if (json_to_int(a, &left) && json_to_int(b, &right))
		return left == right;
	if (json_is(a, JSON_NUMBER) && json_is(b, JSON_NUMBER))
		return json_number_cmp(arena, a, b) == 0;
	if (json_is(a, JSON_STRING) && json_is(b, JSON_STRING))
		return str_eq(json_str(a), json_str(b));
	return json_is_scalar(a) && a == b;
}

struct str
json_str(const struct json *value)
{
	struct json_object *node = json_node(value);

	if (!json_is(value, JSON_STRING))
		return STR_NONE;
	return (
	    struct str){ json_object_get_string(node), (size_t)json_object_get_string_len(node) };
}

struct str
json_scalar_text(const struct json *value)
{
	return json_is(value, JSON_NUMBER) ? str_from(json_object_get_userdata(json_node(value))) :
					     json_str(value);
}

double
json_to_double(const struct json *value)
{
	return json_is(value, JSON_NUMBER) ?
	    strtod(json_object_get_userdata(json_node(value)), NULL) :
	    0;
}

bool
json_to_int_or_text(const struct json *value, int64_t *number)
{
	return str_to_int(json_scalar_text(value), number);
}

int64_t
json_int_or(const struct json *value, int64_t fallback)
{
	int64_t number;

	return json_to_int(value, &number) ? number : fallback;
}

bool
json_to_int(const struct json *value, int64_t *number)
{
	return json_is(value, JSON_NUMBER) && str_to_int(json_scalar_text(value), number);
}

size_t
json_count(const struct json *value)
{
	enum json_kind kind = json_kind(value);

	if (kind == JSON_OBJECT)
		return (size_t)json_object_object_length(json_node(value));
	return kind == JSON_ARRAY ? json_object_array_length(json_node(value)) : 0;
}

const struct json *
json_at(const struct json *array, size_t index)
{
	if (!json_is(array, JSON_ARRAY) || index >= json_count(array))
		return NULL;
	return value_of(json_object_array_get_idx(json_node(array), index));
}

const struct json *
json_get(const struct json *object, const char *key)
{
	struct json_object *node;

	return json_object_object_get_ex(json_node(object), key, &node) ? value_of(node) : NULL;
}

const struct json *
json_given(const struct json *object, const char *key)
{
	const struct json *value = json_get(object, key);

	return json_is_nothing(value) ? NULL : value;
}

struct str
json_get_str(const struct json *object, const char *key)
{
	return json_str(json_get(object, key));
}

const struct json *
json_find(const struct json *object, struct str key)
{
	char room[SHORT_KEY], *copy = key.len < sizeof(room) ? room : xcalloc(key.len + 1, 1);
	const struct json *value;

	*(char *)mempcpy(copy, key.len > 0 ? key.ptr : "", key.len) = '\0';
	value = str_has_nul(key) ? NULL : json_get(object, copy);
	if (copy != room)
		free(copy);
	return value;
}

struct json_member
json_members(const struct json *container)
{
	const struct lh_table *table = json_object_get_object(json_node(container));

	return (struct json_member){ .index = SIZE_MAX,
		.container = container,
		.count = json_count(container),
		.next = table != NULL ? lh_table_head(table) : NULL };
}

bool
json_next(struct json_member *member)
{
	const struct lh_entry *entry = member->next;

	if (++member->index >= member->count)
		return false;
	if (yield_is_due(member->index))
		yield_if_allowed();
	member->value = value_of(entry != NULL ?
		lh_entry_v(entry) :
		json_object_array_get_idx(json_node(member->container), member->index));
	member->key = entry != NULL ? str_from(lh_entry_k(entry)) : STR_NONE;
	member->next = entry != NULL ? lh_entry_next(entry) : NULL;
	return true;
}

const struct json *
json_null(void)
{
	return (const struct json *)&null_value;
}
