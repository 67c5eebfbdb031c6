/* Removing a workspace.  It is hidden meanwhile, and is there again if any step fails. */
#include "workspaces/device/files.h"
#include "workspaces/device/git.h"
#include "workspaces/device/hooks.h"
#include "workspaces/device/state.h"
#include "workspaces/device/tmux.h"
#include "workspaces/device/trash.h"
#include "workspaces/device/unsaved.h"
#include "workspaces/device/work.h"

struct workspace_deletion {
	struct device_job *job;
	const struct json *workspace, *project;
	const char *path, *repository;
	bool force;
	struct json *result;
};

static bool
tear_down(const struct workspace_deletion *d, const char *script)
{
	struct device_job *job = d->job;
	const char *const *variables = hooks_variables(job, d->workspace, d->project);
	struct program_result end =
	    program_run(job, d->path, job->device->settings->teardown_timeout * 1000,
		WORDS("env", variables[0], variables[1], "/bin/sh", "-c",
		    arena_printf(job->arena, "exec >&2; %s", script)));

	return end.status == 0 ||
	    fail(&job->failure, "teardown_failed", "The teardown failed: %s", end.error) != NULL;
}

/* Once the folder is in the trash the deletion has happened, even if git's cleanup fails. */
static bool
discard_folder(const struct workspace_deletion *d)
{
	const char *place;

	trash_expire(d->job, d->project);
	if (unsaved_git_has_all(d->job, d->path))
		return git_remove_worktree(d->job, d->repository, d->path);
	if ((place = trash_put(d->job, d->workspace, d->project)) == NULL)
		return false;
	json_put_cstr(d->result, "trashPath", place);
	git_remove_worktree(d->job, d->repository, d->path);
	return true;
}

static bool
may_discard(const struct workspace_deletion *d)
{
	return d->force || unsaved_is_none(d->job, d->path);
}

/*
 * Nothing is touched unless all is committed and nothing runs.  A background job may write until
 * its terminal ends, and the teardown too, so git looks again after each.
 */
static bool
remove_folder(const struct workspace_deletion *d)
{
	struct device_job *job = d->job;
	const char *script = hooks_script(job, d->workspace, d->project, "teardown");
	const struct json *worktree;

	if (script == NULL || !may_discard(d) || (!d->force && !tmux_is_idle(job, d->workspace)))
		return false;
	worktree = json_item_with(git_worktrees(job, d->repository), "path", str_from(d->path));
	if (json_get(worktree, "isLocked") != NULL)
		return fail(&job->failure, "worktree_locked",
		    "The worktree is locked; see git worktree unlock");
	tmux_close(job, d->workspace);
	if (script[0] != '\0') {
		if (!may_discard(d))
			return false;
		job_release_project(job);
		if (!tear_down(d, script) ||
		    !job_hold_project(job, json_get_cstr(d->project, "id")))
			return false;
	}
	return may_discard(d) && discard_folder(d);
}

/* The folder stays if its repository is gone, since git cannot then say what is unsaved. */
static bool
clear_away(const struct workspace_deletion *d)
{
	bool may_remove =
	    json_is_true(json_get(d->workspace, "ownsFolder")) && files_is_folder(d->repository);

	if (may_remove && files_is_folder(d->path))
		return remove_folder(d);
	if (!d->force && !tmux_is_idle(d->job, d->workspace))
		return false;
	tmux_close(d->job, d->workspace);
	if (may_remove && !files_is_folder(d->path))
		git_remove_worktree(d->job, d->repository, d->path);
	return true;
}

const struct json *
work_delete_workspace(struct device_job *job, const struct json *id)
{
	struct workspace_deletion d = { job, .result = json_new_object(job->arena) };
	struct device_state state;

	if ((d.workspace = state_workspace(job, &state, json_str(id).ptr)) == NULL ||
	    (d.project = state_project(job, json_get_cstr(d.workspace, "projectId"))) == NULL)
		return NULL;
	d.path = json_get_cstr(d.workspace, "worktreePath");
	d.repository = json_get_cstr(d.project, "mainRepoPath");
	d.force = json_is_true(json_get(job->params, "force"));
	json_put(d.result, "workspaceId", json_get(d.workspace, "id"));
	job->workspace_hidden = json_get_str(d.workspace, "id");
	if (!job_begin_on_project(job, json_get_cstr(d.project, "id")) || !clear_away(&d) ||
	    !state_load(job, STATE_WORKSPACES, &state))
		return NULL;
	state_remove(&state, state_find(&state, "id", json_get_cstr(d.workspace, "id")));
	if (files_is_folder(d.path))
		json_put_cstr(d.result, "keptPath", d.path);
	return state_save(job, &state) ? d.result : NULL;
}
