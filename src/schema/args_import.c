#include <ctype.h>
#include <string.h>
#include <time.h>

#include "schema/args_import.h"
#include "schema/suggest.h"

/* References can make a small schema endless.  Below the levels that fit, anything passes. */
#define DEPTH_MAX 16
#define ARGS_MAX 2000

#define NOT_ALLOWED "Expected one of the allowed values"

struct import {
	struct arena *arena;
	const struct json *root;
	int depth_max;
	size_t count;
};

static const char *const type_names[] = { [ARG_STRING] = "string",
	[ARG_INTEGER] = "integer",
	[ARG_NUMBER] = "number",
	[ARG_BOOLEAN] = "boolean",
	[ARG_LIST] = "array",
	[ARG_OBJECT] = "object" };

static struct arg import_value(struct import *, const struct json *schema, int depth);

static const char *
check_bounds(struct arena *arena, const struct json *schema, const struct json *number)
{
	static const struct {
		const char *key;
		int wrong_side;
		bool is_exclusive;
		const char *reason;
	} bounds[] = {
		{ "exclusiveMinimum", -1, true, "Must be greater than the allowed minimum" },
		{ "minimum", -1, false, "Must be at least the allowed minimum" },
		{ "exclusiveMaximum", 1, true, "Must be less than the allowed maximum" },
		{ "maximum", 1, false, "Must be at most the allowed maximum" },
	};

	for (size_t i = 0; i < nitems(bounds); i++) {
		const struct json *bound = json_get(schema, bounds[i].key);
		int side;

		if (!json_is(bound, JSON_NUMBER))
			continue;
		side = json_number_cmp(arena, number, bound) * bounds[i].wrong_side;
		if (side > 0 || (side == 0 && bounds[i].is_exclusive))
			return arena_printf(
			    arena, "%s (%s)", bounds[i].reason, json_text(arena, bound).ptr);
	}
	return NULL;
}

/* Each comparison of numbers takes memory, and a list may need millions. */
static bool
is_among(const struct json *choices, const struct json *value)
{
	struct arena *scratch = arena_new();
	bool found = false;

	for (size_t i = 0; i < json_count(choices) && !found; i++)
		found = json_is_scalar(value) ?
		    json_scalar_eq(scratch, json_at(choices, i), value) :
		    !json_is_scalar(json_at(choices, i));
	arena_free(scratch);
	return found;
}

/* Loosely, since the tool's own reader may take more spellings than the standard has. */
static const char *
check_format(const struct json *format, struct str text)
{
	size_t digits = 0;

	for (size_t i = 0; i < text.len; i++)
		digits += isxdigit((unsigned char)text.ptr[i]) != 0;
	if (json_is_text(format, "uuid") && digits < 32)
		return "Expected a UUID";
	if (strptime(text.ptr, "%Y-%m-%d", &(struct tm){ 0 }) != NULL)
		return NULL;
	if (json_is_text(format, "date"))
		return "Expected a date (YYYY-MM-DD)";
	return json_is_text(format, "date-time") ? "Expected a datetime (ISO 8601)" : NULL;
}

static const char *
check_schema(struct arena *arena, const struct json *schema, const struct json *value)
{
	const struct json *choices = json_get(schema, "enum"), *only = json_get(schema, "const");

	if (json_is(choices, JSON_ARRAY) && !is_among(choices, value))
		return suggest_allowed(arena, NOT_ALLOWED, json_str(value), choices);
	if (json_is_scalar(only) && !json_scalar_eq(arena, only, value))
		return suggest_allowed(arena, NOT_ALLOWED, STR_NONE, JSON_ARRAY_OF(arena, only));
	if (json_is(value, JSON_NUMBER))
		return check_bounds(arena, schema, value);
	return json_is(value, JSON_STRING) ?
	    check_format(json_get(schema, "format"), json_str(value)) :
	    NULL;
}

/* Only a pointer into this schema; any other leads nowhere, and so constrains nothing. */
static const struct json *
follow(const struct json *root, struct str reference)
{
	struct str step;

	if (!str_is(reference, "#") && !str_starts(reference, "#/"))
		return NULL;
	for (reference = str_slice(reference, 1, reference.len);
	     str_next_word(&reference, "/", &step);)
		root = json_find(root, step);
	return root;
}

/* Of "X or null" and "only X", X; otherwise NULL. */
static const struct json *
only_alternative(const struct json *schema, bool *nullable)
{
	static const char *const keys[] = { "anyOf", "oneOf", "allOf" };
	const struct json *found = NULL;
	size_t count = 0;

	for (size_t i = 0; i < nitems(keys); i++) {
		JSON_FOREACH (alternative, json_get(schema, keys[i])) {
			if (json_has_text(alternative->value, "type", "null"))
				*nullable = true;
			else if (count++ == 0)
				found = alternative->value;
		}
	}
	return count == 1 ? found : NULL;
}

static enum arg_type
type_of(const struct json *type, bool *nullable)
{
	if (json_count(type) == 2 && json_lists(type, STR("null"))) {
		*nullable = true;
		type = json_at(type, json_is_text(json_at(type, 0), "null"));
	}
	for (size_t i = 0; i < nitems(type_names); i++)
		if (type_names[i] != NULL && json_is_text(type, type_names[i]))
			return (enum arg_type)i;
	return ARG_ANY;
}

static void
import_sizes(struct arg *arg, const struct json *schema, const char *min_key, const char *max_key)
{
	arg->flags |= json_to_int(json_get(schema, min_key), &arg->min) ? ARG_HAS_MIN : 0;
	arg->flags |= json_to_int(json_get(schema, max_key), &arg->max) ? ARG_HAS_MAX : 0;
}

static void
import_object(struct import *im, struct arg *arg, const struct json *schema, int depth)
{
	const struct json *properties = json_get(schema, "properties");
	const struct json *required = json_get(schema, "required");
	bool is_closed = json_is_false(json_get(schema, "additionalProperties")) &&
	    json_get(schema, "patternProperties") == NULL;
	struct arg *field;

	arg->flags |= is_closed ? 0 : ARG_OPEN;
	arg->fields = field = arena_array(
	    im->arena, json_count(properties) + json_count(required) + 1, sizeof(*field));
	JSON_FOREACH (property, json_is(properties, JSON_OBJECT) ? properties : NULL) {
		*field = import_value(im, property->value, depth + 1);
		field->name = property->key.ptr;
		field->flags |= json_lists(required, property->key) ? ARG_REQUIRED : 0;
		field++;
	}

	/* A key may be required without being described. */
	JSON_FOREACH (key, json_is(required, JSON_ARRAY) ? required : NULL)
		if (json_is(key->value, JSON_STRING) &&
		    json_find(properties, json_str(key->value)) == NULL)
			*field++ = (struct arg){ .name = json_str(key->value).ptr,
				.type = ARG_ANY,
				.flags = ARG_REQUIRED };
}

static void
import_list(struct import *im, struct arg *arg, const struct json *schema, int depth)
{
	struct arg *item = ARENA_NEW(im->arena, struct arg);
	bool is_tuple = json_get(schema, "prefixItems") != NULL;

	*item = import_value(im, is_tuple ? NULL : json_get(schema, "items"), depth + 1);
	arg->item = item;
	import_sizes(arg, schema, "minItems", "maxItems");
}

static struct arg
import_value(struct import *im, const struct json *schema, int depth)
{
	struct arg arg = { .type = ARG_ANY, .check_schema = check_schema, .schema = schema };
	const struct json *inner = follow(im->root, json_get_str(schema, "$ref"));
	bool nullable = false;

	if (depth > im->depth_max || ++im->count > ARGS_MAX)
		return (struct arg){ .type = ARG_ANY };
	if (json_get(schema, "type") == NULL &&
	    (inner != NULL || (inner = only_alternative(schema, &nullable)) != NULL)) {
		arg = import_value(im, inner, depth + 1);
	} else {
		arg.type = type_of(json_get(schema, "type"), &nullable);
		if (arg.type == ARG_STRING)
			import_sizes(&arg, schema, "minLength", "maxLength");
		else if (arg.type == ARG_LIST)
			import_list(im, &arg, schema, depth);
		else if (arg.type == ARG_OBJECT)
			import_object(im, &arg, schema, depth);
	}
	arg.flags |= nullable || json_is_true(json_get(schema, "nullable")) ? ARG_NULLABLE : 0;
	return arg;
}

/* An undeclared argument is an error, unless the schema has a place for it. */
static bool
takes_other_keys(const struct json *schema)
{
	static const char *const openings[] = { "patternProperties", "anyOf", "oneOf", "allOf",
		"if", "$ref", "dependentSchemas", "dependentRequired", "dependencies" };
	const struct json *others = json_get(schema, "additionalProperties");

	for (size_t i = 0; i < nitems(openings); i++)
		if (json_get(schema, openings[i]) != NULL)
			return true;
	return others != NULL ? !json_is_false(others) : json_get(schema, "properties") == NULL;
}

/* All branches are cut at one depth, or an endless one would leave the later ones unchecked. */
static bool
fits(const struct json *schema, int depth_max)
{
	struct import trial = { .arena = arena_new(), .root = schema, .depth_max = depth_max };

	import_object(&trial, &(struct arg){ 0 }, schema, 0);
	arena_free(trial.arena);
	return trial.count <= ARGS_MAX;
}

const struct arg *
args_import(struct arena *arena, const struct json *schema)
{
	struct import im = { .arena = arena, .root = schema, .depth_max = DEPTH_MAX };
	struct arg *root = ARENA_NEW(arena, struct arg);

	while (im.depth_max > 1 && !fits(schema, im.depth_max))
		im.depth_max--;
	root->type = ARG_OBJECT;
	import_object(&im, root, schema, 0);
	root->flags = takes_other_keys(schema) ? ARG_OPEN : 0;

	/* The keys inside a `request' wrapper are arguments too. */
	for (struct arg *field = (struct arg *)root->fields; field->name != NULL; field++)
		if (strcmp(field->name, "request") == 0 && !takes_other_keys(field->schema))
			field->flags &= ~(unsigned)ARG_OPEN;
	return root;
}
