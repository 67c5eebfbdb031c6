/* Prints docs/tool-reference.md from the tools' descriptors. */
#include <stdio.h>
#include <stdlib.h>

#include "service/registry.h"

static const char preface[] =
    "# Tool reference\n\n"
    "`make reference` writes this page from the tools' descriptors. A dot leads into an object, and"
    " `[]` into\nthe items of a list. Required arguments are bold.\n";

static void
print_cell(struct str text)
{
	for (size_t i = 0; i < text.len; i++)
		printf("%s%c", text.ptr[i] == '|' ? "\\" : "", text.ptr[i]);
}

static void
print_limit(struct arena *arena, const struct json *schema, const char *key, const char *words)
{
	if (json_get(schema, key) != NULL)
		printf(", %s %.*s", words, STR_ARG(json_text(arena, json_get(schema, key))));
}

static void
print_type(struct arena *arena, const struct json *schema)
{
	const struct json *type = json_get(schema, "type"), *choices = json_get(schema, "enum");
	const char *gap = "";

	JSON_FOREACH (choice, choices) {
		printf("%s`%.*s`", gap, STR_ARG(json_str(choice->value)));
		gap = ", ";
	}
	JSON_FOREACH (branch, json_get(schema, "anyOf")) {
		fputs(gap, stdout);
		print_type(arena, branch->value);
		gap = " or ";
	}
	if (json_is_text(type, "array")) {
		fputs("list of ", stdout);
		print_type(arena, json_get(schema, "items"));
	} else if (choices == NULL) {
		print_cell(json_str(type));
	}
	print_limit(arena, schema, "minimum", "from");
	print_limit(arena, schema, "maximum", "up to");
	print_limit(arena, schema, "maxLength", "length up to");
	print_limit(arena, schema, "maxItems", "items up to");
}

static void
print_fields(struct arena *arena, const char *prefix, const struct json *object)
{
	JSON_FOREACH (field, json_get(object, "properties")) {
		const char *path = arena_printf(arena, "%s%.*s", prefix, STR_ARG(field->key));
		const char *mark = json_lists(json_get(object, "required"), field->key) ? "**" : "";

		printf("| %s`%s`%s | ", mark, path, mark);
		print_type(arena, field->value);
		fputs(" | ", stdout);
		print_cell(json_get_str(field->value, "description"));
		puts(" |");
		print_fields(arena, arena_printf(arena, "%s.", path), field->value);
		print_fields(
		    arena, arena_printf(arena, "%s[].", path), json_get(field->value, "items"));
	}
}

static void
print_tool(struct arena *arena, const struct tool *tool)
{
	const struct json *schema = args_schema(arena, tool->args);

	printf("\n## `%s`\n\n%s\n\n", tool->name, tool->description);
	if (tool->class_name != NULL)
		printf("Needs `can_%s` on `%s`", tool->method, tool->class_name);
	else
		fputs("Needs a signed-in user", stdout);
	printf("%s.%s%s%s\n", tool->needs_data_model ? ", and sight of the data model" : "",
	    tool->serves_guests ? " Guests may call it." : "",
	    tool->writes != WRITES_NOTHING ? " It writes, so `read_only` removes it." : "",
	    tool->may_write_links ? " `apply` needs `apply_dashboard_filters` to be on offer." :
				    "");
	if (tool->is_usable != NULL)
		puts("It is offered under [further conditions](tools.md#which-tools-are-offered).");
	if (!tool->is_unwrapped)
		schema = json_get(json_get(schema, "properties"), "request");
	if (json_count(json_get(schema, "properties")) == 0)
		return;
	printf("\n| %s | Type | Meaning |\n|---|---|---|\n",
	    tool->is_unwrapped ? "Argument" : "In `request`");
	print_fields(arena, "", schema);
}

int
main(void)
{
	struct arena *arena = arena_new();
	const struct tool *tool;

	fputs(preface, stdout);
	for (size_t position = 0;
	     (tool = tool_registry_next(&(struct tool_options){ 0 }, &position)) != NULL;)
		print_tool(arena, tool);
	arena_free(arena);
	return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
