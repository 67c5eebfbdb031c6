#include <stdlib.h>

#include "extension/children.h"
#include "extension/extensions.h"
#include "extension/modules.h"
#include "extension/prompt_files.h"
#include "extension/standing.h"
#include "tools/toolbox.h"

struct extensions {
	struct reactor *reactor;
	const struct extension_options *options;
	struct mcp_server *public_server;
	struct shelf *shelf;
	struct prompt_files prompts;
	struct children *children;
	int64_t patience_ms;
};

static bool
is_built_in(struct str name)
{
	return toolbox_find(&(struct tool_options){ 0 }, name) != NULL;
}

/* A file or a folder that will not do stands on the shelf as a bundle with that fault. */
static void
note_outcome(struct extensions *all, const char *setting, const char *fault)
{
	struct bundle *bundle = bundle_new("[extensions]", str_from(setting));

	if (fault == NULL) {
		shelf_remove(all->shelf, bundle->name);
		bundle_release(bundle);
		return;
	}
	bundle->fault = arena_cstr(bundle->arena, str_from(fault));
	shelf_put(all->shelf, bundle);
}

void
extensions_reload(struct extensions *all)
{
	struct arena *scratch = arena_new();

	if (all->options->prompts != NULL)
		note_outcome(all, "prompts", prompt_files_load(&all->prompts, scratch));
	if (all->children != NULL)
		note_outcome(all, "servers", children_reload(all->children, scratch));
	arena_free(scratch);
}

static void
load_modules(struct extensions *all)
{
	struct arena *scratch = arena_new();

	if (all->options->modules != NULL)
		note_outcome(
		    all, "modules", modules_load(all->shelf, scratch, all->options->modules));
	arena_free(scratch);
}

struct extensions *
extensions_new(struct reactor *reactor, struct http_client *http, struct mcp_server *server,
    const struct tool_options *tools, const struct extension_options *options)
{
	struct extensions *all = xcalloc(1, sizeof(*all));
	const struct mcp_host *host = mcp_server_host(server);

	all->reactor = reactor;
	all->options = options;
	all->public_server = mcp_server_new(reactor,
	    &(struct mcp_host){ .name = host->name,
		.version = host->version,
		.call_timeout_ms = host->call_timeout_ms,
		.changes_lists = true });
	all->shelf = shelf_new(&(struct shelf_options){ .server = server,
	    .gate = &standing_gate,
	    .public_server = all->public_server,
	    .lists_dots = options->dotted_names,
	    .lists_tools = !tools->search,
	    .read_only = tools->read_only,
	    .disabled = tools->disabled,
	    .is_reserved = is_built_in,
	    .max_bytes = tools->size_guard ? (size_t)tools->max_bytes : 0 });
	all->prompts = (struct prompt_files){ .shelf = all->shelf, .folder = options->prompts };
	if (options->servers != NULL)
		all->children = children_new(reactor, http, all->shelf,
		    &(struct children_options){ options->servers, options->secret_paths });
	load_modules(all);
	extensions_reload(all);
	return all;
}

void
extensions_free(struct extensions *all)
{
	if (all == NULL)
		return;
	children_free(all->children);
	prompt_files_fini(&all->prompts);
	shelf_free(all->shelf);
	mcp_server_free(all->public_server);
	free(all);
}

static void
await_children(struct task *task, void *arg)
{
	const struct extensions *all = arg;

	children_await(all->children, task, clock_ms() + all->patience_ms);
}

void
extensions_await(struct extensions *all, int64_t patience_ms)
{
	all->patience_ms = patience_ms;
	if (all->children != NULL)
		task_run(all->reactor, await_children, all);
}

struct mcp_server *
extensions_public_server(const struct extensions *all)
{
	return all->public_server;
}

const struct json *
extensions_describe(const struct extensions *all, struct arena *arena)
{
	return shelf_describe(all->shelf, arena);
}
