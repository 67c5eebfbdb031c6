#include "dashboard/json_spec.h"
#include "base/json_merge.h"

#define ECHO_CHARACTERS 100
#define ROOTS_MAX 1000

const struct arg spec_text = { SPEC(NULL, ARG_STRING) };
const struct arg spec_integer = { SPEC(NULL, ARG_INTEGER) };

const struct arg spec_scope_fields[] = {
	{ "rootPath", ARG_LIST, ARG_STRICT | ARG_UP_TO(ROOTS_MAX), .item = &spec_text },
	{ SPEC("excluded", ARG_LIST), .item = &spec_integer },
	{ NULL },
};

const char *
spec_check(struct arena *arena, const struct arg *fields, const struct json *object)
{
	const struct arg root = { SPEC(NULL, ARG_OBJECT), .fields = fields };
	const char *errors = NULL;

	return args_validate_root(arena, &root, object, &errors) != NULL ? NULL : errors;
}

static const char *
unknown_key(struct arena *arena, const struct arg *fields, struct str key)
{
	return arena_printf(arena, "the key \"%.*s\" is not known; the keys there are %s",
	    STR_ARG(str_first_characters(key, ECHO_CHARACTERS)), args_names(arena, fields));
}

const char *
spec_check_keys(struct arena *arena, const struct arg *fields, const struct json *patch,
    const struct json *saved)
{
	const char *error = NULL;

	JSON_FOREACH (member, json_is(patch, JSON_OBJECT) ? patch : NULL) {
		const struct arg *field = fields;

		while (field->name != NULL && !str_is(member->key, field->name))
			field++;
		if (field->name == NULL && json_find(saved, member->key) == NULL)
			return unknown_key(arena, fields, member->key);
		if (field->fields != NULL)
			error = spec_check_keys(
			    arena, field->fields, member->value, json_find(saved, member->key));
		if (error != NULL)
			break;
	}
	return error;
}

const char *
spec_complete_scope(struct json *owner, const struct json *layout)
{
	struct arena *arena = json_arena(owner);
	const struct json *given = json_get(owner, "scope");
	const struct json *scope = json_merged_object(
	    arena, json_literal(arena, "{\"rootPath\":[\"ROOT_ID\"],\"excluded\":[]}"), given);
	const char *error = spec_check(arena, spec_scope_fields, scope);

	if (!json_is_nothing_or(given, JSON_OBJECT))
		return "scope: Expected an object";
	if (error != NULL)
		return arena_printf(arena, "scope.%s", error);
	JSON_FOREACH (root, json_get(scope, "rootPath")) {
		struct str id = json_str(root->value);
		const struct json *part = json_find(layout, id);

		if (!str_is(id, "ROOT_ID") && json_count(json_get(part, "children")) == 0 &&
		    !json_has_text(part, "type", "TAB"))
			return arena_printf(arena,
			    "scope.rootPath has \"%.*s\", which is neither ROOT_ID nor a tab of the layout",
			    STR_ARG(str_first_characters(id, ECHO_CHARACTERS)));
	}
	json_put(owner, "scope", scope);
	return NULL;
}
