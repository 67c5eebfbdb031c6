#include <inttypes.h>
#include <math.h>

#include "extension/module_call.h"
#include "extension/module_tables.h"

/* The depth of nested arguments.  The limit also catches a table that contains itself. */
#define NESTING_MAX 16

/* What the entries of the three tables have in common. */
struct module_item_fields {
	enum extension_item_kind kind;
	facetd_handler *run;
	const char *name, *title, *description, *mime_type;
	const char *const *tags;
	const struct facetd_access *access;
};

struct module_reader {
	struct extension *extension;
	struct arena *arena;
	const char *entry; /* as in "tool greet" */
};

static const struct {
	const char *name, *min_key, *max_key;
} types[] = {
	[FACETD_STRING] = { "string", "minLength", "maxLength" },
	[FACETD_INTEGER] = { "integer", "minimum", "maximum" },
	[FACETD_NUMBER] = { "number", "minimum", "maximum" },
	[FACETD_BOOLEAN] = { "boolean", NULL, NULL },
	[FACETD_LIST] = { "array", "minItems", "maxItems" },
	[FACETD_OBJECT] = { "object", NULL, NULL },
};

static const char *
either(const char *text, const char *fallback)
{
	return text != NULL ? text : fallback;
}

/* `arg' is NULL for a mistake in the entry itself. */
static void
refuse(struct module_reader *r, const char *arg, const char *error)
{
	if (r->extension->error != NULL)
		return;
	r->extension->error = arg == NULL ?
	    arena_printf(r->arena, "%s %s", r->entry, error) :
	    arena_printf(r->arena, "%s: the argument %s %s", r->entry, arg, error);
}

static const struct json *
text_of(struct module_reader *r, const char *text)
{
	if (!str_is_utf8(str_from(text)))
		refuse(r, NULL, "has text that is not UTF-8");
	return json_string(r->arena, str_from(text));
}

static void
put_text(struct module_reader *r, struct json *object, const char *key, const char *text)
{
	if (text != NULL)
		json_put(object, key, text_of(r, text));
}

static void
put_texts(struct module_reader *r, struct json *object, const char *key, const char *const *texts)
{
	struct json *list = json_put_array(object, key);

	for (; *texts != NULL; texts++)
		json_push(list, text_of(r, *texts));
}

static bool
has_bounds(const struct facetd_arg *arg)
{
	return arg->min != 0 || arg->max != 0;
}

static bool
is_open(double bound)
{
	return fabs(bound) >= FACETD_UNBOUNDED;
}

static bool
suits(double bound, enum facetd_type type)
{
	return is_open(bound) || type == FACETD_NUMBER ||
	    (bound == floor(bound) && (type == FACETD_INTEGER || bound >= 0));
}

static const char *
error_in(const struct facetd_arg *arg)
{
	if ((size_t)arg->type >= nitems(types))
		return "has no type that an argument may have";
	if (arg->choices != NULL && (arg->type != FACETD_STRING || arg->choices[0] == NULL))
		return "has choices, which need FACETD_STRING and at least one text";
	if (arg->item != NULL && arg->type != FACETD_LIST)
		return "has an item, which needs FACETD_LIST";
	if (arg->fields != NULL && arg->type != FACETD_OBJECT)
		return "has fields, which need FACETD_OBJECT";
	if (!has_bounds(arg))
		return NULL;
	if (types[arg->type].min_key == NULL || !suits(arg->min, arg->type) ||
	    !suits(arg->max, arg->type))
		return "has bounds that do not suit its type";
	return arg->min <= arg->max ? NULL : "has min above max; for no max, give FACETD_UNBOUNDED";
}

static void
put_bound(struct json *schema, const char *key, double bound)
{
	if (!is_open(bound))
		json_put(schema, key,
		    json_number(
			json_arena(schema), module_value_digits(json_arena(schema), bound)));
}

static void put_fields(struct module_reader *, struct json *, const struct facetd_arg *, int depth);

static const struct json *
schema_of(struct module_reader *r, const char *name, const struct facetd_arg *arg, int depth)
{
	static const struct facetd_arg any_string = { .type = FACETD_STRING };
	const char *error = depth > NESTING_MAX ? "is nested too deeply" : error_in(arg);
	struct json *schema = json_new_object(r->arena);

	if (error != NULL)
		refuse(r, name, error);
	if (r->extension->error != NULL)
		return NULL;
	json_put_cstr(schema, "type", types[arg->type].name);
	put_text(r, schema, "description", arg->description);
	if (has_bounds(arg)) {
		put_bound(schema, types[arg->type].min_key, arg->min);
		put_bound(schema, types[arg->type].max_key, arg->max);
	}
	if (arg->choices != NULL)
		put_texts(r, schema, "enum", arg->choices);
	if (arg->type == FACETD_LIST)
		json_put(schema, "items",
		    schema_of(r, name, arg->item != NULL ? arg->item : &any_string, depth + 1));
	if (arg->fields != NULL)
		put_fields(r, schema, arg->fields, depth + 1);
	return schema;
}

static void
check_name(struct module_reader *r, const struct facetd_arg *table, const struct facetd_arg *arg)
{
	struct str name = json_str(text_of(r, arg->name));

	for (; table != arg; table++)
		if (str_is(name, table->name))
			refuse(r, arg->name, "is declared twice");
}

static void
put_fields(struct module_reader *r, struct json *schema, const struct facetd_arg *table, int depth)
{
	struct json *properties = json_put_object(schema, "properties");
	struct json *required = json_new_array(r->arena);

	for (const struct facetd_arg *arg = table; arg != NULL && arg->name != NULL; arg++) {
		check_name(r, table, arg);
		json_put(properties, arg->name, schema_of(r, arg->name, arg, depth));
		if (arg->required)
			json_push(required, text_of(r, arg->name));
	}
	if (json_count(required) > 0)
		json_put(schema, "required", required);
	json_put_bool(schema, "additionalProperties", false);
}

static void
set_access(struct module_reader *r, struct extension_item *item, const struct module_item_fields *h)
{
	bool mutates = h->tags != NULL && str_index(STR("mutate"), h->tags) >= 0;

	item->is_public = h->access->unprotected;
	item->class_name = h->access->permission_class;
	if (item->class_name != NULL)
		item->method = either(h->access->permission_method, mutates ? "write" : "read");
	if (item->class_name != NULL && item->is_public)
		refuse(r, NULL, "is unprotected, yet has a permission_class; keep one of the two");
	if (item->class_name == NULL && h->access->permission_method != NULL)
		refuse(r, NULL, "has a permission_method but no permission_class");
}

/* Returns the listing, for the rest to be added. */
static struct json *
add_item(struct module_reader *r, const struct module_item_fields *h)
{
	static const char *const kinds[] = { [EXTENSION_TOOL] = "tool",
		[EXTENSION_PROMPT] = "prompt",
		[EXTENSION_RESOURCE] = "resource" };
	struct module_entry *entry = ARENA_NEW(r->arena, struct module_entry);
	struct json *listing = json_new_object(r->arena);
	struct extension_item *item = extension_add_item(r->extension, h->kind, listing);

	r->entry = arena_printf(r->arena, "%s %s", kinds[h->kind], either(h->name, "(unnamed)"));
	if (h->run == NULL || h->name == NULL)
		refuse(r, NULL, "does not begin with FACETD_RUN(handler)");
	*entry = (struct module_entry){ h->run, r->entry, h->mime_type };
	item->data = entry;
	item->serve = module_call_serve;
	set_access(r, item, h);

	put_text(r, listing, "name", h->name);
	put_text(r, listing, "title", h->title);
	put_text(r, listing, "description", h->description);
	put_text(r, listing, "mimeType", h->mime_type);
	if (h->tags != NULL)
		put_texts(r, json_put_object(json_put_object(listing, "_meta"), "fastmcp"), "tags",
		    h->tags);
	return listing;
}

static void
put_annotations(struct json *listing, unsigned bits)
{
	struct json *hints = json_put_object(listing, "annotations");

	json_put_bool(hints, "readOnlyHint", bits & FACETD_READ_ONLY);
	json_put_bool(
	    hints, "destructiveHint", !(bits & (FACETD_READ_ONLY | FACETD_NOT_DESTRUCTIVE)));
	json_put_bool(hints, "idempotentHint", bits & (FACETD_READ_ONLY | FACETD_IDEMPOTENT));
	json_put_bool(hints, "openWorldHint", !(bits & FACETD_CLOSED_WORLD));
}

static void
add_tool(struct module_reader *r, const struct facetd_tool *tool)
{
	const char *name = either(tool->name, tool->run_name);
	struct json *listing = add_item(r,
	    &(struct module_item_fields){ .kind = EXTENSION_TOOL,
		.run = tool->run,
		.name = name,
		.title = tool->title,
		.description =
		    either(tool->description, arena_printf(r->arena, "Tool: %s", either(name, ""))),
		.tags = tool->tags,
		.access = &tool->access });
	struct json *schema = json_put_object(listing, "inputSchema");

	json_put_cstr(schema, "type", "object");
	put_fields(r, schema, tool->args, 1);
	if (tool->annotations != 0)
		put_annotations(listing, tool->annotations);
}

static void
add_prompt(struct module_reader *r, const struct facetd_prompt *prompt)
{
	const char *name = either(prompt->name, prompt->run_name);
	struct json *listing = add_item(r,
	    &(struct module_item_fields){ .kind = EXTENSION_PROMPT,
		.run = prompt->run,
		.name = name,
		.title = either(prompt->title, prompt->run_name),
		.description = either(
		    prompt->description, arena_printf(r->arena, "Prompt: %s", either(name, ""))),
		.tags = prompt->tags,
		.access = &prompt->access });
	struct json *arguments = json_put_array(listing, "arguments");

	for (const struct facetd_arg *arg = prompt->args; arg != NULL && arg->name != NULL; arg++) {
		struct json *argument = json_push_object(arguments);

		check_name(r, prompt->args, arg);
		if (arg->type != FACETD_STRING || has_bounds(arg) || arg->choices != NULL)
			refuse(r, arg->name, "must be a string, without bounds or choices");
		put_text(r, argument, "name", arg->name);
		put_text(r, argument, "description", arg->description);
		json_put_bool(argument, "required", arg->required);
	}
}

static void
add_resource(struct module_reader *r, const struct facetd_resource *resource)
{
	struct json *listing = add_item(r,
	    &(struct module_item_fields){ .kind = EXTENSION_RESOURCE,
		.run = resource->run,
		.name = either(resource->name, resource->run_name),
		.title = resource->title,
		.description = resource->description,
		.mime_type = resource->mime_type,
		.tags = resource->tags,
		.access = &resource->access });

	if (resource->uri == NULL)
		refuse(r, NULL, "has no uri");
	put_text(r, listing, str_contains(str_from(resource->uri), "{") ? "uriTemplate" : "uri",
	    resource->uri);
}

const char *
module_tables_check_version(struct arena *arena, uint32_t api_version)
{
	if (api_version == FACETD_API_VERSION)
		return NULL;
	return arena_printf(arena,
	    "it was built for version %" PRIu32 " of the API, and this is version %d;"
	    " build it again with this facetd's header",
	    api_version, FACETD_API_VERSION);
}

/* An entry with a name and no handler is a mistake, and not the table's end. */
#define FOREACH_ENTRY(entry, table) \
	for ((entry) = (table); \
	     (entry) != NULL && ((entry)->run != NULL || (entry)->name != NULL); (entry)++)

void
module_tables_read(struct extension *extension, const struct facetd_module *module)
{
	struct module_reader reader = { .extension = extension, .arena = extension->arena };
	const struct facetd_tool *tool;
	const struct facetd_prompt *prompt;
	const struct facetd_resource *resource;

	extension->error = module_tables_check_version(extension->arena, module->api_version);
	if (extension->error != NULL)
		return;
	extension->prefix = str_from(module->name).len > 0 ? module->name : NULL;
	FOREACH_ENTRY (tool, module->tools)
		add_tool(&reader, tool);
	FOREACH_ENTRY (prompt, module->prompts)
		add_prompt(&reader, prompt);
	FOREACH_ENTRY (resource, module->resources)
		add_resource(&reader, resource);
	if (extension->count == 0)
		extension->error = "it declares no tool, prompt or resource";
	if (extension->error != NULL)
		extension->count = 0;
}
