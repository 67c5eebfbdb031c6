/* The facetd_value functions of facetd.h. */
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "base/decimal.h"
#include "extension/module_call.h"

#define TOO_DEEP "made a value that holds itself, or is nested too deeply"

static const struct json *
json_of(const struct facetd_value *value)
{
	return (const struct json *)value;
}

const struct facetd_value *
module_value_import(const struct json *json)
{
	return json_is_nothing(json) ? NULL : (const struct facetd_value *)json;
}

/* Whether the value nests no deeper than `depth', and neither is nor holds `outer'. */
static bool
is_within(const struct json *json, int depth, const struct json *outer)
{
	JSON_FOREACH (member, json)
		if (depth == 0 || !is_within(member->value, depth - 1, outer))
			return false;
	return json == NULL || json != outer;
}

const struct json *
module_value_export(struct facetd_call *call, const struct facetd_value *value)
{
	if (is_within(json_of(value), JSON_MAX_DEPTH, NULL))
		return json_of(value);
	module_call_fail_misuse(call, TOO_DEEP);
	return NULL;
}

const struct facetd_value *
facetd_string(struct facetd_call *call, const char *text)
{
	if (!str_is_utf8(str_from(text)))
		return module_call_fail_misuse(call, "gave text that is not UTF-8");
	return module_value_import(json_string(call->arena, str_from(text)));
}

struct str
module_value_digits(struct arena *arena, double number)
{
	for (int digits = DBL_DIG;; digits++) {
		const char *text = arena_printf(arena, "%.*g", digits, number);

		if (digits == DBL_DECIMAL_DIG || strtod(text, NULL) == number)
			return str_from(text);
	}
}

static bool
to_integer(const struct facetd_value *value, int64_t *integer)
{
	struct arena *scratch;
	struct decimal decimal;
	bool is_whole = json_to_int(json_of(value), integer);

	if (is_whole || !json_is(json_of(value), JSON_NUMBER))
		return is_whole;
	is_whole =
	    decimal_parse(scratch = arena_new(), json_scalar_text(json_of(value)), &decimal) &&
	    decimal_to_int(&decimal, integer);
	arena_free(scratch);
	return is_whole;
}

enum facetd_type
facetd_type_of(const struct facetd_value *value)
{
	static const enum facetd_type types[] = {
		[JSON_BOOL] = FACETD_BOOLEAN,
		[JSON_NUMBER] = FACETD_NUMBER,
		[JSON_STRING] = FACETD_STRING,
		[JSON_ARRAY] = FACETD_LIST,
		[JSON_OBJECT] = FACETD_OBJECT,
	};

	if (value == NULL)
		return FACETD_NULL;
	return to_integer(value, &(int64_t){ 0 }) ? FACETD_INTEGER :
						    types[json_kind(json_of(value))];
}

size_t
facetd_count(const struct facetd_value *value)
{
	const struct json *json = json_of(value);

	return json_is(json, JSON_STRING) ? json_str(json).len : json_count(json);
}

const struct facetd_value *
facetd_get(const struct facetd_value *object, const char *key)
{
	return key != NULL ? module_value_import(json_get(json_of(object), key)) : NULL;
}

/* An object is a linked list, so a loop over its members resumes from the last one asked for. */
static struct json_member
member_at(const struct json *object, size_t index)
{
	struct json_member *cursor;

	if (!json_is(object, JSON_OBJECT) || index >= json_count(object))
		return (struct json_member){ .value = json_at(object, index) };
	cursor = &module_call_current()->cursor;
	if (cursor->container != object || cursor->index > index)
		*cursor = json_members(object);
	while (cursor->index != index)
		json_next(cursor);
	return *cursor;
}

const struct facetd_value *
facetd_at(const struct facetd_value *container, size_t index)
{
	return module_value_import(member_at(json_of(container), index).value);
}

const char *
facetd_key_at(const struct facetd_value *object, size_t index)
{
	return member_at(json_of(object), index).key.ptr;
}

const char *
facetd_as_text(const struct facetd_value *value, const char *fallback)
{
	const char *text = json_scalar_text(json_of(value)).ptr;

	return text != NULL ? text : fallback;
}

int64_t
facetd_as_integer(const struct facetd_value *value, int64_t fallback)
{
	int64_t integer;

	return to_integer(value, &integer) ? integer : fallback;
}

double
facetd_as_number(const struct facetd_value *value, double fallback)
{
	return json_is(json_of(value), JSON_NUMBER) ? json_to_double(json_of(value)) : fallback;
}

bool
facetd_as_boolean(const struct facetd_value *value, bool fallback)
{
	return json_is(json_of(value), JSON_BOOL) ? json_is_true(json_of(value)) : fallback;
}

const struct facetd_value *
facetd_format(struct facetd_call *call, const char *format, ...)
{
	return facetd_string(call, FORMAT_ARGS(call->arena, format));
}

const struct facetd_value *
facetd_integer(struct facetd_call *call, int64_t number)
{
	return module_value_import(json_int(call->arena, number));
}

const struct facetd_value *
facetd_number(struct facetd_call *call, double number)
{
	if (!isfinite(number))
		return NULL;
	return module_value_import(
	    json_number(call->arena, module_value_digits(call->arena, number)));
}

const struct facetd_value *
facetd_boolean(struct facetd_call *call UNUSED, bool truth)
{
	return module_value_import(json_boolean(truth));
}

struct facetd_value *
facetd_list(struct facetd_call *call)
{
	return (struct facetd_value *)json_new_array(call->arena);
}

struct facetd_value *
facetd_object(struct facetd_call *call)
{
	return (struct facetd_value *)json_new_object(call->arena);
}

/* json-c would never free a container that holds itself. */
void
facetd_push(struct facetd_value *list, const struct facetd_value *member)
{
	if (!json_is(json_of(list), JSON_ARRAY))
		module_call_fail_misuse(module_call_current(), "gave facetd_push() no list");
	else if (!is_within(json_of(member), JSON_MAX_DEPTH, json_of(list)))
		module_call_fail_misuse(module_call_current(), TOO_DEEP);
	else
		json_push((struct json *)list, json_of(member));
}

void
facetd_put(struct facetd_value *object, const char *key, const struct facetd_value *member)
{
	struct facetd_call *call = module_call_current();

	call->cursor = json_members(NULL);
	if (facetd_string(call, key) == NULL || !json_is(json_of(object), JSON_OBJECT))
		module_call_fail_misuse(call, "gave facetd_put() no object, or no key");
	else if (!is_within(json_of(member), JSON_MAX_DEPTH, json_of(object)))
		module_call_fail_misuse(call, TOO_DEEP);
	else
		json_set((struct json *)object, str_from(key), json_of(member));
}
