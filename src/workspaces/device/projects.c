#include "workspaces/device/projects.h"
#include "base/uuid.h"
#include "workspaces/device/branch.h"
#include "workspaces/device/files.h"
#include "workspaces/device/git.h"
#include "workspaces/device/state.h"

#define ORIGIN "refs/remotes/origin/"

static const char *const colors[] = { "#3b82f6", "#10b981", "#f59e0b", "#ef4444", "#8b5cf6",
	"#06b6d4" };

static bool
load_for_change(struct device_job *job, struct device_state *state)
{
	const char *folder = files_make_folder(job, job->device->settings->state, 0700);

	return folder != NULL &&
	    files_lock(job, arena_printf(job->arena, "%s/projects.lock", folder),
		"another command is changing the projects; try again") &&
	    state_load(job, STATE_PROJECTS, state);
}

/* The first worktree is the main one, wherever in the repository the path leads. */
static const char *
main_checkout(struct device_job *job, const char *path)
{
	struct str first = json_get_str(json_at(git_worktrees(job, path), 0), "path");

	if (first.len == 0)
		return fail(
		    &job->failure, "", "%s is not a git repository (%s)", path, job->failure.text);
	if (!str_is_utf8(first))
		return fail(&job->failure, "", "the repository's path is not UTF-8");
	return first.ptr;
}

static const char *
default_branch(struct device_job *job, const char *repository, const char *known)
{
	const char *ref = git(job, repository, WORDS("symbolic-ref", ORIGIN "HEAD"));
	const char *likely[] = { known, "main", "master" };

	if (str_starts(str_from(ref), ORIGIN))
		return ref + strlen(ORIGIN);
	for (size_t i = 0; i < nitems(likely); i++)
		if (likely[i] != NULL && git_has_branch(job, repository, likely[i]))
			return likely[i];
	return git_branch_of(job, repository, NULL);
}

/* The name becomes a folder of the root. */
static bool
set_name(struct device_job *job, const struct device_state *state, struct json *project,
    const char *repository)
{
	const char *name = json_get_cstr(job->params, "name");
	const struct json *namesake;

	if (name == NULL && (name = json_get_cstr(project, "name")) == NULL)
		name = strrchr(repository, '/') + 1;
	if (strpbrk(name, "/\n\t") != NULL || name[strspn(name, ".")] == '\0')
		return fail(
		    &job->failure, "", "the name must be fit for a folder; give another --name");
	if ((namesake = state_find(state, "name", name)) != NULL && namesake != project)
		return fail(
		    &job->failure, "", "another project is called %s; give another --name", name);
	json_put_cstr(project, "name", name);
	return true;
}

static bool
set_options(struct device_job *job, struct json *project)
{
	struct str prefix = str_trim(json_get_str(job->params, "branch-prefix"), "/");
	const char *root = json_get_cstr(job->params, "root");

	if (prefix.ptr != NULL &&
	    (prefix.len == 0 || !str_eq(branch_clean(job->arena, prefix), prefix)))
		return fail(&job->failure, "",
		    "the branch prefix must be of small letters, digits and single hyphens");
	if (root != NULL && (root = files_make_folder(job, root, 0777)) == NULL)
		return false;
	if (prefix.ptr != NULL)
		json_put_str(project, "branchPrefix", prefix);
	json_put_given_cstr(project, "worktreeRoot", root);
	json_put_given(project, "workspaceBaseBranch", json_get(job->params, "base-branch"));
	return true;
}

const struct json *
projects_add(struct device_job *job)
{
	const char *repository = main_checkout(job, json_get_cstr(job->params, "path"));
	struct json *project;
	struct device_state state;

	if (repository == NULL || !load_for_change(job, &state))
		return NULL;
	if ((project = state_find(&state, "mainRepoPath", repository)) == NULL) {
		if (json_count(state.records) >= STATE_MAX_RECORDS)
			return fail(&job->failure, "", "a device holds at most %d projects",
			    STATE_MAX_RECORDS);
		project = json_push_object(state.records);
		json_put_cstr(project, "id", uuid_random(job->arena));
		json_put_cstr(project, "mainRepoPath", repository);
		json_put_cstr(
		    project, "color", colors[(json_count(state.records) - 1) % nitems(colors)]);
		json_put_int(project, "createdAt", clock_epoch_ms());
	}
	json_put_cstr(project, "defaultBranch",
	    default_branch(job, repository, json_get_cstr(project, "defaultBranch")));
	if (!set_name(job, &state, project, repository) || !set_options(job, project) ||
	    !state_save(job, &state))
		return NULL;
	return json_get(project, "id");
}

const struct json *
projects_list(struct device_job *job)
{
	struct json *rows = json_new_array(job->arena);
	struct device_state state;

	if (!state_load(job, STATE_PROJECTS, &state))
		return NULL;
	JSON_FOREACH (project, state.records) {
		struct json *row = json_push_object(rows);

		json_put(row, "name", json_get(project->value, "name"));
		json_put(row, "id", json_get(project->value, "id"));
		json_put(row, "path", json_get(project->value, "mainRepoPath"));
	}
	return rows;
}

const struct json *
projects_remove(struct device_job *job)
{
	struct device_state projects, workspaces;
	const struct json *project;

	if (!load_for_change(job, &projects) || !state_load(job, STATE_WORKSPACES, &workspaces))
		return NULL;
	if ((project = state_find(&projects, "name", json_get_cstr(job->params, "project"))) ==
	    NULL)
		return fail(&job->failure, "", "no project has that name; see project list");
	if (state_find(&workspaces, "projectId", json_get_cstr(project, "id")) != NULL)
		return fail(&job->failure, "", "the project has workspaces; delete them first");
	state_remove(&projects, project);
	return state_save(job, &projects) ? json_new_array(job->arena) : NULL;
}
