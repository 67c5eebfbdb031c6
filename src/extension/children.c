
#include "extension/children.h"
#include "base/path.h"

/* No child, running or new, may open the servers file, which holds every server's keys. */
static void
take_paths(struct supervisor_group *children, const struct extension_options *options)
{
	struct arena *arena = children->arena;
	const char **secrets = NULL;
	struct supervisor *supervisor;
	size_t count = 0;

	arena_clear(arena);
	*ARENA_PUSH(arena, secrets, count) = arena_strdup(arena, options->servers);
	for (const char *const *path = options->secret_paths; *path != NULL; path++)
		*ARENA_PUSH(arena, secrets, count) = arena_strdup(arena, *path);
	*ARENA_PUSH(arena, secrets, count) = NULL;
	children->secret_paths = secrets;
	children->folder = path_parent(arena, options->servers);
	LIST_FOREACH (supervisor, &children->supervisors, link)
		supervisor->program.secret_paths = secrets;
}

/* A server runs until its replacement is ready, unless its protection has changed. */
static bool
may_serve_until_replaced(
    const struct supervisor *supervisor, const struct json *entries, struct arena *arena)
{
	struct json_member next = { .key = str_from(supervisor->entry.name),
		.value = json_get(entries, supervisor->entry.name) };

	return next.value != NULL &&
	    servers_file_entry(arena, &next).protection == supervisor->entry.protection;
}

const char *
children_reload(
    struct supervisor_group *children, const struct extension_options *options, struct arena *arena)
{
	const struct json *entries = json_new_object(arena);
	const char *error = NULL;
	struct supervisor *next;

	if (options->servers != NULL) {
		take_paths(children, options);
		entries = servers_file_read(arena, options->servers, &error);
	}
	if (entries == NULL)
		return error;
	for (struct supervisor *supervisor = LIST_FIRST(&children->supervisors); supervisor != NULL;
	     supervisor = next) {
		next = LIST_NEXT(supervisor, link);
		if (supervisor->is_retired)
			continue;
		if (!may_serve_until_replaced(supervisor, entries, arena))
			extension_registry_remove(children->registry, supervisor->name);
		else if (supervisor->listed.len > 0)
			continue;
		supervisor_retire(supervisor);
	}
	JSON_FOREACH (entry, entries)
		supervisor_start(children, entry);
	return NULL;
}

static struct supervisor *
find_starting(const struct supervisor_group *children)
{
	struct supervisor *supervisor;

	LIST_FOREACH (supervisor, &children->supervisors, link)
		if (!supervisor->has_started && !supervisor->is_retired)
			return supervisor;
	return NULL;
}

void
children_await(struct supervisor_group *children, struct task *task, int64_t until)
{
	struct supervisor *late;

	children->waiter = task;
	while (find_starting(children) != NULL && task_park(task, until) == TASK_READY)
		continue;
	children->waiter = NULL;
	while (!task_is_cancelled(task) && (late = find_starting(children)) != NULL)
		supervisor_report_error(late, "it has not finished starting");
}

void
children_fini(struct supervisor_group *children)
{
	for (struct supervisor *supervisor = LIST_FIRST(&children->supervisors), *next;
	     supervisor != NULL; supervisor = next) {
		next = LIST_NEXT(supervisor, link);
		supervisor_remove(supervisor);
	}
	arena_free(children->arena);
}
