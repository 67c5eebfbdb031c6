#include <stdlib.h>

#include "extension/authorize.h"
#include "extension/children.h"
#include "extension/extensions.h"
#include "extension/modules.h"
#include "extension/prompt_files.h"
#include "service/registry.h"

struct extensions {
	struct mcp_server *server, *public_server;
	struct extension_registry *registry;
	struct supervisor_group children;
	int64_t timeout_ms;
};

static bool
is_built_in(struct str name)
{
	return tool_registry_find(&(struct tool_options){ 0 }, name) != NULL;
}

/* A file or folder that fails to load is registered as an empty extension with that error. */
static void
report_load_error(struct extensions *all, const char *setting, const char *error)
{
	struct extension *extension = extension_new("[extensions]", str_from(setting));

	if (error == NULL) {
		extension_registry_remove(all->registry, extension->name);
		extension_release(extension);
		return;
	}
	extension->error = arena_strdup(extension->arena, error);
	extension_registry_put(all->registry, extension);
}

static struct mcp_host
public_host_of(const struct extensions *all)
{
	const struct mcp_host *host = mcp_server_host(all->server);

	return (struct mcp_host){ .name = host->name,
		.version = host->version,
		.call_timeout_ms = host->call_timeout_ms,
		.changes_lists = true };
}

static struct extension_registry_options
registry_options_of(const struct extensions *all, const struct tool_options *tools,
    const struct extension_options *options)
{
	return (struct extension_registry_options){ .server = all->server,
		.authorizer = &superset_authorizer,
		.public_server = all->public_server,
		.lists_dots = options->dotted_names,
		.lists_tools = !tools->search,
		.read_only = tools->read_only,
		.disabled = tools->disabled,
		.is_reserved = is_built_in,
		.max_bytes = tools->size_guard ? (size_t)tools->max_bytes : 0 };
}

static void
load_files(struct extensions *all, const struct extension_options *options, struct arena *scratch)
{
	report_load_error(
	    all, "prompts", prompt_files_load(all->registry, scratch, options->prompts));
	report_load_error(all, "servers", children_reload(&all->children, options, scratch));
}

void
extensions_reload(struct extensions *all, const struct tool_options *tools,
    const struct extension_options *options)
{
	const struct extension_registry_options registry_options =
	    registry_options_of(all, tools, options);
	const struct mcp_host host = public_host_of(all);
	struct arena *scratch = arena_new();

	mcp_server_change_host(all->public_server, &host);
	extension_registry_reconfigure(all->registry, &registry_options);
	load_files(all, options, scratch);
	arena_free(scratch);
}

struct extensions *
extensions_new(struct reactor *reactor, struct http_client *http, struct mcp_server *server,
    const struct tool_options *tools, const struct extension_options *options)
{
	struct extensions *all = xcalloc(1, sizeof(*all));
	struct arena *scratch = arena_new();
	struct extension_registry_options registry_options;
	struct mcp_host host;

	all->server = server;
	host = public_host_of(all);
	all->public_server = mcp_server_new(reactor, &host);
	registry_options = registry_options_of(all, tools, options);
	all->registry = extension_registry_new(&registry_options);
	all->children =
	    (struct supervisor_group){ reactor, http, all->registry, .arena = arena_new() };
	if (options->modules != NULL)
		report_load_error(
		    all, "modules", modules_load(all->registry, scratch, options->modules));
	load_files(all, options, scratch);
	arena_free(scratch);
	return all;
}

void
extensions_free(struct extensions *all)
{
	if (all == NULL)
		return;
	children_fini(&all->children);
	extension_registry_free(all->registry);
	mcp_server_free(all->public_server);
	free(all);
}

static void
await_children(struct task *task, void *arg)
{
	struct extensions *all = arg;

	children_await(&all->children, task, clock_ms() + all->timeout_ms);
}

void
extensions_await(struct extensions *all, int64_t timeout_ms)
{
	all->timeout_ms = timeout_ms;
	task_run(all->children.reactor, await_children, all);
}

struct mcp_server *
extensions_public_server(const struct extensions *all)
{
	return all->public_server;
}

const struct json *
extensions_describe(const struct extensions *all, struct arena *arena)
{
	return extension_registry_describe(all->registry, arena);
}
