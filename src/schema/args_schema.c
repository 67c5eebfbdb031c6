/*
 * The input schema, in the part of JSON Schema that every client takes: one
 * plain type to a value, everything inline, and no defaults, which some clients
 * send as if the agent had and others take to mean "required".
 */
#include "schema/args.h"

static void
put_bounds(struct json *schema, const struct arg *arg, const char *min_key, const char *max_key)
{
	if (arg->flags & ARG_HAS_MIN)
		json_put_int(schema, min_key, arg->min);
	if (arg->flags & ARG_HAS_MAX)
		json_put_int(schema, max_key, arg->max);
}

static void
put_string(struct json *schema, const struct arg *arg)
{
	json_put_cstr(schema, "type", "string");
	put_bounds(schema, arg, "minLength", "maxLength");
	if (arg->choices != NULL)
		json_put(schema, "enum", json_words(json_arena(schema), arg->choices));
}

static void
put_number(struct json *schema, const struct arg *arg, const char *type)
{
	json_put_cstr(schema, "type", type);
	put_bounds(schema, arg, "minimum", "maximum");
}

static void
put_object(struct json *schema, const struct arg *arg)
{
	struct json *properties, *required = json_new_array(json_arena(schema));

	json_put_cstr(schema, "type", "object");
	if (arg->fields == NULL)
		return;
	properties = json_put_object(schema, "properties");
	for (const struct arg *field = arg->fields; field->name != NULL; field++) {
		if (field->flags & ARG_UNLISTED)
			continue;
		json_put(properties, field->name, args_schema_root(json_arena(schema), field));
		if (field->flags & ARG_REQUIRED)
			json_push_cstr(required, field->name);
	}
	if (json_count(required) > 0)
		json_put(schema, "required", required);

	/* The wrapper says so itself, and a second statement in each tool costs agents' context. */
	if (!(arg->flags & ARG_OPEN) &&
	    (json_count(properties) != 1 || json_get(properties, "request") == NULL))
		json_put_bool(schema, "additionalProperties", false);
}

static struct json *
or_null(const struct json *schema)
{
	struct json *either = json_new_object(json_arena(schema));
	struct json *alternatives = json_put_array(either, "anyOf");

	json_push(alternatives, schema);
	json_put_cstr(json_push_object(alternatives), "type", "null");
	return either;
}

const struct json *
args_schema_root(struct arena *arena, const struct arg *arg)
{
	struct json *schema = json_new_object(arena), *alternatives;

	switch ((arg->flags & ARG_OR_URL) != 0 ? ARG_IDENTIFIER : arg->type) {
	case ARG_STRING:
		put_string(schema, arg);
		break;
	case ARG_INTEGER:
		put_number(schema, arg, "integer");
		break;
	case ARG_NUMBER:
		put_number(schema, arg, "number");
		break;
	case ARG_BOOLEAN:
		json_put_cstr(schema, "type", "boolean");
		break;
	case ARG_SCALAR:
		alternatives = json_put_array(schema, "anyOf");
		put_string(json_push_object(alternatives), arg);
		put_number(json_push_object(alternatives), arg, "number");
		json_put_cstr(json_push_object(alternatives), "type", "boolean");
		json_put_cstr(json_push_object(alternatives), "type", "null");
		if (arg->item != NULL && !(arg->item->flags & ARG_UNLISTED))
			json_push(alternatives,
			    args_schema_root(
				arena, &(struct arg){ .type = ARG_LIST, .item = arg->item }));
		break;
	case ARG_IDENTIFIER:
		alternatives = json_put_array(schema, "anyOf");
		put_number(json_push_object(alternatives), arg, "integer");
		put_string(json_push_object(alternatives), arg);
		break;
	case ARG_LIST:
		json_put_cstr(schema, "type", "array");
		json_put(schema, "items", args_schema_root(arena, args_item(arg)));
		put_bounds(schema, arg, "minItems", "maxItems");
		break;
	case ARG_OBJECT:
		put_object(schema, arg);
		break;
	case ARG_ANY:
		break;
	}
	if ((arg->flags & ARG_CLEARABLE) == ARG_CLEARABLE)
		schema = or_null(schema);
	json_put_given_cstr(schema, "description", arg->description);
	return schema;
}

const struct json *
args_schema(struct arena *arena, const struct arg *fields)
{
	struct arg root = { .type = ARG_OBJECT, .fields = fields != NULL ? fields : args_none };

	return args_schema_root(arena, &root);
}
