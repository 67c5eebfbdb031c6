#include "workspaces/device/state.h"
#include "workspaces/device/files.h"

#define FORMAT 1

static const char *const project_texts[] = { "id", "name", "mainRepoPath", NULL };
static const char *const workspace_texts[] = { "id", "projectId", "type", "branch", "name",
	"worktreePath", NULL };

static const char *
path_of(const struct device_job *job, const char *kind)
{
	return arena_printf(job->arena, "%s/%s.json", job->device->settings->state, kind);
}

static bool
is_whole(const struct json *records, const char *const *texts)
{
	JSON_FOREACH (record, records)
		for (const char *const *key = texts; *key != NULL; key++)
			if (json_get_str(record->value, *key).len == 0)
				return false;
	return json_is(records, JSON_ARRAY);
}

bool
state_load(struct device_job *job, const char *kind, struct device_state *state)
{
	const char *path = path_of(job, kind);
	const struct json *saved = files_read_json(job, path), *records = json_get(saved, kind);
	const char *const *texts =
	    strcmp(kind, STATE_PROJECTS) == 0 ? project_texts : workspace_texts;
	bool is_new = json_is(saved, JSON_NULL);

	if (saved == NULL)
		return false;
	*state = (struct device_state){ kind, json_copy(job->arena, saved),
		is_new ? json_new_array(job->arena) : json_copy(job->arena, records) };
	if (json_int_or(json_get(saved, "version"), 0) > FORMAT)
		return fail(&job->failure, "file_error",
		    "%s was written by a later release; run that one", path);
	if (!is_new && !is_whole(records, texts))
		return fail(&job->failure, "file_error",
		    "%s is damaged: it lacks its list, or a field of an entry", path);
	return true;
}

bool
state_save(struct device_job *job, const struct device_state *state)
{
	json_put_int(state->document, "version", FORMAT);
	json_put(state->document, state->kind, state->records);
	return files_replace(
	    job, path_of(job, state->kind), json_indented(job->arena, state->document));
}

struct json *
state_find(const struct device_state *state, const char *key, const char *text)
{
	bool (*matches)(struct str, const char *) = strcmp(key, "id") == 0 ? str_is_nocase : str_is;

	JSON_FOREACH (record, state->records)
		if (text != NULL && matches(json_get_str(record->value, key), text))
			return (struct json *)record->value;
	return NULL;
}

void
state_remove(struct device_state *state, const struct json *record)
{
	struct json *kept = json_new_array(json_arena(state->records));

	JSON_FOREACH (other, state->records)
		if (other->value != record)
			json_push(kept, other->value);
	state->records = kept;
}

const struct json *
state_project(struct device_job *job, const char *id)
{
	const struct json *project;
	struct device_state state;

	if (!state_load(job, STATE_PROJECTS, &state))
		return NULL;
	if ((project = state_find(&state, "id", id)) == NULL)
		fail(&job->failure, "project_not_found", "Project not found: %s", id);
	return project;
}

const char *
state_project_folder(const struct device_job *job, const struct json *project)
{
	const char *root = json_get_cstr(project, "worktreeRoot");

	return arena_printf(job->arena, "%s/%s", root != NULL ? root : job->device->settings->root,
	    json_get_cstr(project, "name"));
}

struct json *
state_workspace(struct device_job *job, struct device_state *loaded, const char *id)
{
	struct json *workspace;

	if (!state_load(job, STATE_WORKSPACES, loaded))
		return NULL;
	workspace = state_find(loaded, "id", id);
	if (workspace != NULL && !job_is_hidden(job, json_get_str(workspace, "id")))
		return workspace;
	return fail(&job->failure, "workspace_not_found", "Workspace not found: %s", id);
}

bool
state_hold_workspace(struct device_job *job, const char *workspace_id, struct held_workspace *e)
{
	struct device_state state;

	/* It may have been deleted during the wait. */
	if ((e->workspace = state_workspace(job, &state, workspace_id)) == NULL ||
	    (e->project = state_project(job, json_get_cstr(e->workspace, "projectId"))) == NULL ||
	    !job_begin_on_project(job, json_get_cstr(e->project, "id")) ||
	    (e->workspace = state_workspace(job, &state, workspace_id)) == NULL)
		return false;
	if (files_is_folder(json_get_cstr(e->workspace, "worktreePath")))
		return true;
	return fail(&job->failure, "folder_missing",
	    "The workspace's folder is gone; create_workspace makes it again");
}
