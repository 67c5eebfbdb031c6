/* Removing a workspace.  It is hidden meanwhile, and is there again if any step fails. */
#include "workspaces/device/files.h"
#include "workspaces/device/git.h"
#include "workspaces/device/hooks.h"
#include "workspaces/device/state.h"
#include "workspaces/device/tmux.h"
#include "workspaces/device/trash.h"
#include "workspaces/device/unsaved.h"
#include "workspaces/device/work.h"

static bool
tear_down(struct device_job *job, const struct json *workspace, const struct json *project,
    const char *script)
{
	struct program_result end = program_run(job,
	    &(struct device_program){
		.words = WORDS("/bin/sh", "-c", arena_printf(job->arena, "exec >&2; %s", script)),
		.variables = hooks_variables(job, workspace, project),
		.folder = job_text(job, workspace, "worktreePath"),
		.timeout_ms = job->device->settings->teardown_timeout * 1000 });

	return end.status == 0 ||
	    fail(&job->failure, "teardown_failed", "The teardown failed: %s", end.error) != NULL;
}

/* Once the folder is in the trash the deletion has happened, even if git's cleanup fails. */
static bool
discard_folder(struct device_job *job, const struct json *workspace, const struct json *project,
    struct json *result)
{
	const char *path = job_text(job, workspace, "worktreePath"),
		   *repository = job_text(job, project, "mainRepoPath"), *place;

	trash_expire(job, project);
	if (unsaved_git_has_all(job, path))
		return git_remove_worktree(job, repository, path);
	if ((place = trash_put(job, workspace, project)) == NULL)
		return false;
	json_put_cstr(result, "trashPath", place);
	git_remove_worktree(job, repository, path);
	return true;
}

/*
 * Nothing is touched unless all is committed and nothing runs.  A background job may write until
 * its terminal ends, and the teardown too, so git looks again after each.
 */
static bool
remove_folder(struct device_job *job, const struct json *workspace, const struct json *project,
    struct json *result)
{
	const char *path = job_text(job, workspace, "worktreePath"),
		   *repository = job_text(job, project, "mainRepoPath");
	const char *script = hooks_script(job, workspace, project, "teardown");
	bool force = json_is_true(json_get(job->params, "force"));

	if (script == NULL ||
	    (!force && (!unsaved_is_none(job, path) || !tmux_is_idle(job, workspace))))
		return false;
	if (json_get(git_worktree_with(git_worktrees(job, repository), "path", path), "isLocked") !=
	    NULL)
		return fail(&job->failure, "worktree_locked",
		    "The worktree is locked; see git worktree unlock");
	tmux_close(job, workspace);
	if (script[0] != '\0') {
		if (!force && !unsaved_is_none(job, path))
			return false;
		job_release_project(job);
		if (!tear_down(job, workspace, project, script) ||
		    !job_hold_project(job, job_text(job, project, "id")))
			return false;
	}
	return (force || unsaved_is_none(job, path)) &&
	    discard_folder(job, workspace, project, result);
}

/* Without its repository, nobody could say what the folder holds. */
static bool
clear_away(struct device_job *job, const struct json *workspace, const struct json *project,
    struct json *result)
{
	const char *path = job_text(job, workspace, "worktreePath"),
		   *repository = job_text(job, project, "mainRepoPath");
	bool may_remove =
	    json_is_true(json_get(workspace, "ownsFolder")) && files_is_folder(repository);

	if (may_remove && files_is_folder(path))
		return remove_folder(job, workspace, project, result);
	if (!json_is_true(json_get(job->params, "force")) && !tmux_is_idle(job, workspace))
		return false;
	tmux_close(job, workspace);
	if (may_remove && !files_is_folder(path))
		git_remove_worktree(job, repository, path);
	return true;
}

const struct json *
work_delete_workspace(struct device_job *job, const struct json *id)
{
	struct json *result = json_new_object(job->arena);
	const struct json *workspace, *project;
	struct device_state state;

	if ((workspace = state_workspace(job, &state, json_cstr(job->arena, id))) == NULL ||
	    (project = state_project(job, job_text(job, workspace, "projectId"))) == NULL)
		return NULL;
	json_put(result, "workspaceId", json_get(workspace, "id"));
	job->workspace_hidden = json_str(json_get(workspace, "id"));
	if (!job_begin_on_project(job, job_text(job, project, "id")) ||
	    !clear_away(job, workspace, project, result) ||
	    !state_load(job, STATE_WORKSPACES, &state))
		return NULL;
	state_remove(&state, state_find(&state, "id", job_text(job, workspace, "id")));
	if (files_is_folder(job_text(job, workspace, "worktreePath")))
		json_put(result, "keptPath", json_get(workspace, "worktreePath"));
	return state_save(job, &state) ? result : NULL;
}
