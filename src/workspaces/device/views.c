/* Looking at projects and workspaces, naming them, and choosing which is shown. */
#include <sys/param.h>

#include "base/fold.h"
#include "workspaces/device/state.h"
#include "workspaces/device/tmux.h"
#include "workspaces/device/work.h"

#define CURRENT "currentWorkspaceId"

static struct json *
picked(struct arena *arena, const struct json *record, const char *const *keys)
{
	struct json *part = json_new_object(arena);

	for (; *keys != NULL; keys++)
		json_put(part, *keys, json_get(record, *keys));
	return part;
}

static bool
is_shown(const struct device_job *job, const struct json *workspace)
{
	return workspace != NULL && !job_is_hidden(job, json_get_str(workspace, "id"));
}

/* These fields are constant: no output is read, no port given out, and no deletion shown. */
static const struct json *
described(struct arena *arena, const struct json *workspace)
{
	struct json *whole = json_copy(arena, workspace);

	json_put_bool(whole, "isUnread", false);
	json_put(whole, "deletingAt", NULL);
	json_put(whole, "portBase", NULL);
	return whole;
}

static int64_t
last_opened(const struct json *project, const struct device_state *workspaces)
{
	int64_t latest = json_int_or(json_get(project, "createdAt"), 0);

	JSON_FOREACH (workspace, workspaces->records)
		if (str_eq(
			json_get_str(workspace->value, "projectId"), json_get_str(project, "id")))
			latest =
			    MAX(latest, json_int_or(json_get(workspace->value, "lastOpenedAt"), 0));
	return latest;
}

const struct json *
work_list_projects(struct device_job *job, const struct json *args UNUSED)
{
	struct json *result = json_new_object(job->arena),
		    *list = json_put_array(result, "projects");
	struct device_state projects, workspaces;

	if (!state_load(job, STATE_PROJECTS, &projects) ||
	    !state_load(job, STATE_WORKSPACES, &workspaces))
		return NULL;
	JSON_FOREACH (project, projects.records) {
		struct json *entry = picked(job->arena, project->value,
		    WORDS("id", "name", "mainRepoPath", "defaultBranch", "workspaceBaseBranch",
			"color"));

		json_put_int(entry, "lastOpenedAt", last_opened(project->value, &workspaces));
		json_put_int(entry, "tabOrder", (int64_t)json_count(list));
		json_push(list, entry);
	}
	return result;
}

const struct json *
work_list_workspaces(struct device_job *job, const struct json *args UNUSED)
{
	struct json *result = json_new_object(job->arena),
		    *list = json_put_array(result, "workspaces");
	struct device_state state;

	if (!state_load(job, STATE_WORKSPACES, &state))
		return NULL;
	JSON_FOREACH (workspace, state.records)
		if (is_shown(job, workspace->value))
			json_push(list, described(job->arena, workspace->value));
	return result;
}

const struct json *
work_rename_workspace(struct device_job *job, const struct json *item)
{
	struct device_state state;
	struct json *workspace = state_workspace(job, &state, json_get_cstr(item, "workspaceId"));

	if (workspace == NULL)
		return NULL;
	json_put(workspace, "name", json_get(item, "name"));
	json_put_bool(workspace, "isUnnamed", false);
	json_put_int(workspace, "updatedAt", clock_epoch_ms());
	return state_save(job, &state) ? item : NULL;
}

static const char *
id_by_name(struct device_job *job, struct str name)
{
	struct str wanted = fold_text(job->arena, name);
	struct buf ids = { .arena = job->arena };
	struct device_state state;
	size_t count = 0;

	if (!state_load(job, STATE_WORKSPACES, &state))
		return NULL;
	JSON_FOREACH (record, state.records) {
		const struct json *workspace = record->value;

		if (is_shown(job, workspace) &&
		    (str_eq(fold_text(job->arena, json_get_str(workspace, "name")), wanted) ||
			str_eq(fold_text(job->arena, json_get_str(workspace, "branch")), wanted)))
			buf_printf(
			    &ids, "%s%s", count++ > 0 ? ", " : "", json_get_cstr(workspace, "id"));
	}
	if (count == 0)
		return fail(&job->failure, "workspace_not_found", "Workspace not found: %.*s",
		    STR_ARG(name));
	if (count > 1)
		return fail(&job->failure, "ambiguous_name",
		    "%zu workspaces have that name; give a workspaceId: %s", count, ids.data);
	return ids.data;
}

const struct json *
work_switch_workspace(struct device_job *job, const struct json *args)
{
	const char *id = json_get_cstr(args, "workspaceId"), *session;
	struct json *result = json_new_object(job->arena), *workspace;
	struct device_state state;
	struct held_workspace held;

	if ((id == NULL && (id = id_by_name(job, json_get_str(args, "workspaceName"))) == NULL) ||
	    !state_hold_workspace(job, id, &held) ||
	    (session = tmux_open(job, held.workspace, held.project)) == NULL)
		return NULL;
	tmux_show(job, session);
	if ((workspace = state_workspace(job, &state, id)) == NULL)
		return NULL;
	json_put_int(workspace, "lastOpenedAt", clock_epoch_ms());
	json_put(state.document, CURRENT, json_get(workspace, "id"));
	json_put(result, "workspaceId", json_get(workspace, "id"));
	return state_save(job, &state) ? result : NULL;
}

/* Ask tmux first, since the owner may have changed sessions after the last switch. */
const struct json *
work_get_context(struct device_job *job, const struct json *args UNUSED)
{
	const char *id = tmux_shown(job);
	struct json *result = json_new_object(job->arena);
	const struct json *workspace;
	struct device_state state;

	if (!state_load(job, STATE_WORKSPACES, &state))
		return NULL;
	workspace =
	    state_find(&state, "id", id != NULL ? id : json_get_cstr(state.document, CURRENT));
	if (!is_shown(job, workspace))
		workspace = NULL;
	json_put_cstr(result, "pathname",
	    workspace != NULL ?
		arena_printf(job->arena, "/workspace/%s", json_get_cstr(workspace, "id")) :
		"/");
	json_put(result, CURRENT, json_get(workspace, "id"));
	json_put(result, "currentWorkspace",
	    workspace != NULL ? described(job->arena, workspace) : NULL);
	return result;
}

const struct json *
work_get_details(struct device_job *job, const struct json *args)
{
	struct device_state state;
	const struct json *workspace =
	    state_workspace(job, &state, json_get_cstr(args, "workspaceId"));
	struct json *result = json_new_object(job->arena);

	if (workspace == NULL)
		return NULL;
	json_put(result, "workspace",
	    picked(job->arena, workspace, WORDS("id", "name", "branch", "projectId")));
	return tmux_describe(job, workspace, result) ? result : NULL;
}
