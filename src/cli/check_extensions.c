#include <string.h>
#include <unistd.h>

#include "cli/check.h"
#include "cli/terminal.h"
#include "service/registry.h"

#define START_TIMEOUT_MS 60000

static void
list_names(struct arena *arena, const struct json *extension, const char *list)
{
	struct buf line = { .arena = arena };

	JSON_FOREACH (name, json_get(extension, list))
		buf_printf(
		    &line, "%s %.*s", line.len == 0 ? ":" : ",", STR_ARG(json_str(name->value)));
	if (line.len > 0)
		check_advise(
		    arena_printf(arena, "%s%s", list, terminal_safe(arena, buf_str(&line))));
}

static void
report_extension(struct check *check, const struct json *extension)
{
	static const char *const lists[] = { "tools", "prompts", "resources", "off" };
	struct arena *arena = check->runtime->arena;
	const char *name = terminal_safe(arena, json_get_str(extension, "name"));
	struct str error = json_get_str(extension, "error");

	if (error.ptr != NULL)
		check_report(check, FAIL, "%s: %s", name, terminal_safe(arena, error));
	else
		check_report(check, PASS, "%s", name);
	for (size_t i = 0; i < nitems(lists); i++)
		list_names(arena, extension, lists[i]);
	JSON_FOREACH (refusal, json_get(extension, "refused"))
		check_report(
		    check, FAIL, "%s: %s", name, terminal_safe(arena, json_str(refusal->value)));
}

static bool
is_switched_off(struct arena *arena, const struct json *extensions, const char *word)
{
	char *plain = arena_strdup(arena, word);

	for (char *dot = plain; (dot = strchr(dot, '.')) != NULL;)
		*dot = '_';
	JSON_FOREACH (extension, extensions)
		if (json_lists(json_get(extension->value, "off"), str_from(word)) ||
		    json_lists(json_get(extension->value, "off"), str_from(plain)))
			return true;
	return false;
}

void
check_extensions(struct check *check)
{
	struct runtime *rt = check->runtime;
	const char *const *disabled = rt->settings->tools.disabled;
	const char *servers = rt->settings->extensions.servers;
	const struct json *extensions;

	if (servers != NULL && access(servers, F_OK) != 0)
		check_report(check, NOTE, "[extensions] servers: there is no %s", servers);
	runtime_open_server(rt, START_TIMEOUT_MS);
	extensions = extensions_describe(rt->extensions, rt->arena);
	JSON_FOREACH (extension, extensions)
		report_extension(check, extension->value);
	for (size_t i = 0; disabled != NULL && disabled[i] != NULL; i++)
		if (tool_registry_find(&(struct tool_options){ 0 }, str_from(disabled[i])) ==
			NULL &&
		    !is_switched_off(rt->arena, extensions, disabled[i]))
			check_report(
			    check, FAIL, "[tools] disabled: word %zu names no tool", i + 1);
}
