/* A new workspace, or the one that its branch already has. */
#include <sys/stat.h>
#include <unistd.h>

#include "base/uuid.h"
#include "workspaces/device/branch.h"
#include "workspaces/device/files.h"
#include "workspaces/device/git.h"
#include "workspaces/device/hooks.h"
#include "workspaces/device/state.h"
#include "workspaces/device/tmux.h"
#include "workspaces/device/work.h"

struct workspace_creation {
	struct device_job *job;
	const struct json *item, *project;
	const char *repository;
	const char *folder; /* of all the project's worktrees */
	const char *branch;
	const char *leaf; /* where in that folder the branch belongs */
	const char *path;
	const char *warning; /* a sentence; may be NULL */
	bool was_existing, needs_setup;
};

/* A workspace keeps its folder when its branch is renamed. */
static struct str
unused_name(const struct workspace_creation *m, const struct device_state *state)
{
	struct buf taken = { .arena = m->job->arena };
	const char *refs = git(m->job, m->repository,
	    WORDS("for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes"));

	if (refs == NULL)
		return STR_NONE;
	buf_printf(&taken, "%s\n", refs);
	if ((refs = git_ask_origin(m->job, m->repository, WORDS(NULL))) != NULL)
		buf_printf(&taken, "%s\n", refs);
	JSON_FOREACH (record, state->records)
		buf_printf(&taken, "%s\n", json_get_cstr(record->value, "worktreePath"));
	return branch_random_name(m->job->arena, buf_str(&taken));
}

/* Fetch those of the names that origin has, since a colleague may have pushed one just now. */
static bool
consult_origin(struct workspace_creation *m, const char *const *names)
{
	struct device_job *job = m->job;
	const char *heads = git_ask_origin(job, m->repository, names);

	if (heads == NULL) {
		m->warning =
		    "origin could not be reached, so the branch may lack what was pushed lately.";
		return true;
	}
	heads = arena_printf(job->arena, "%s\n", heads);
	for (; *names != NULL; names++)
		if (str_contains(
			str_from(heads), arena_printf(job->arena, "\trefs/heads/%s\n", *names)) &&
		    !git_fetch(job, m->repository, *names))
			return false;
	return true;
}

static bool
exists(const struct workspace_creation *m, const char *branch)
{
	return git_has_branch(m->job, m->repository, branch) ||
	    git_knows_on_origin(m->job, m->repository, branch);
}

/* A caller may copy a name as git prints it, with a remote or a namespace in front. */
static const char *
without_namespace(const char *name)
{
	static const char *const starts[] = { "refs/heads/", "refs/remotes/origin/",
		"remotes/origin/", "origin/" };

	for (size_t i = 0; name != NULL && i < nitems(starts); i++)
		if (str_starts(str_from(name), starts[i]))
			return name + strlen(starts[i]);
	return name;
}

/* Tidying and the prefix are for new names: JIRA-12 must not become a fresh jira-12 beside it. */
static bool
choose_branch(struct workspace_creation *m, const struct device_state *state)
{
	struct device_job *job = m->job;
	const char *given = without_namespace(json_get_cstr(m->item, "branchName")),
		   *prefix = json_get_cstr(m->project, "branchPrefix");
	struct str name =
	    given != NULL ? branch_clean(job->arena, str_from(given)) : unused_name(m, state);
	bool is_changed;

	if (name.len == 0) {
		if (given != NULL)
			fail(&job->failure, "invalid_branch",
			    "Nothing is left of the branchName once it is tidied; use Latin letters or digits");
		return false;
	}
	prefix = prefix != NULL ? arena_printf(job->arena, "%s/", prefix) : "";
	m->branch = m->leaf = arena_printf(
	    job->arena, "%s%.*s", str_starts(name, prefix) ? "" : prefix, STR_ARG(name));
	if (given == NULL)
		return true;
	is_changed = strcmp(given, m->branch) != 0 && given[0] != '-';
	if (!consult_origin(m, WORDS(m->branch, is_changed ? given : NULL)))
		return false;

	/* A name that only lacks the prefix means the owner's own branch, if there is one. */
	if (is_changed && exists(m, given) && !(str_is(name, given) && exists(m, m->branch)))
		m->branch = given;
	return true;
}

static bool
lies_in_root(const struct workspace_creation *m, const char *path)
{
	return !str_is(str_from(path), m->repository) &&
	    str_starts(str_from(path), arena_printf(m->job->arena, "%s/", m->folder));
}

/* A worktree in the root without a record was left half-made by a device that stopped. */
static bool
take_checkout(
    struct workspace_creation *m, const struct device_state *state, const struct json *worktree)
{
	struct device_job *job = m->job;
	const char *path = json_get_cstr(worktree, "path");

	m->needs_setup = lies_in_root(m, path) && state_find(state, "worktreePath", path) == NULL;
	if (m->needs_setup && json_get(worktree, "isLocked") != NULL)
		return fail(&job->failure, "worktree_locked",
		    "%s is locked, and may still be being checked out", path);
	if ((m->was_existing = files_is_folder(path))) {
		m->path = path;
		return true;
	}
	if (!lies_in_root(m, path))
		return fail(&job->failure, "folder_missing",
		    "The branch is checked out in %s, which is not there; bring it back, or run git worktree prune",
		    path);
	return git_remove_worktree(job, m->repository, path);
}

/* Whether the branch is checked out, or a workspace was made for it and has left it. */
static bool
find_existing(struct workspace_creation *m, const struct device_state *state)
{
	const struct json *all = git_worktrees(m->job, m->repository),
			  *holder = json_item_with(all, "branch", str_from(m->branch));

	m->path = arena_printf(m->job->arena, "%s/%s", m->folder, m->leaf);
	if (holder != NULL)
		return take_checkout(m, state, holder);
	if ((m->was_existing =
		    state_find(state, "worktreePath", m->path) != NULL && files_is_folder(m->path)))
		m->branch = git_branch_of(m->job, m->path, m->branch);
	return all != NULL;
}

static const char *
base_commit(struct workspace_creation *m)
{
	struct device_job *job = m->job;
	const char *base = json_get_cstr(m->item, "baseBranch"), *commit;
	const char *usual = json_get_cstr(m->project, "workspaceBaseBranch");

	if (base == NULL && git_knows_on_origin(job, m->repository, m->branch))
		base = m->branch;
	if (base == NULL && usual != NULL && (commit = git_base(job, m->repository, usual)) != NULL)
		return commit;
	if (base == NULL && (base = json_get_cstr(m->project, "defaultBranch")) == NULL)
		base = "main";
	if ((commit = git_base(job, m->repository, base)) == NULL)
		fail(&job->failure, "base_not_found",
		    "There is no branch %s to start from, here or on origin", base);
	return commit;
}

/* A symlink in the path would lead out of the root, and a worktree would contain the new one. */
static bool
has_clear_way(struct workspace_creation *m)
{
	struct device_job *job = m->job;
	struct stat file;

	for (const char *end = m->leaf; end != NULL;) {
		const char *step;

		end = strchr(end + 1, '/');
		step = end != NULL ?
		    arena_printf(job->arena, "%s/%.*s", m->folder, (int)(end - m->leaf), m->leaf) :
		    m->path;
		if (lstat(step, &file) == 0 &&
		    (!S_ISDIR(file.st_mode) ||
			access(arena_printf(job->arena, "%s/.git", step), F_OK) == 0 ||
			(end == NULL && rmdir(step) != 0)))
			return fail(&job->failure, "path_taken",
			    "%s is in the way; choose another branchName", step);
	}
	return true;
}

/* A new branch starts from a commit and not from a ref, so that the branch gets no upstream. */
static bool
add_worktree(struct workspace_creation *m)
{
	struct device_job *job = m->job;
	bool is_new = !git_has_branch(job, m->repository, m->branch);
	const char *commit = NULL;
	struct ws_failure failure;

	if (json_get(m->item, "baseBranch") != NULL && exists(m, m->branch))
		return fail(&job->failure, "branch_exists",
		    "The branch %s exists already; leave out baseBranch to go on with it",
		    m->branch);
	if (!has_clear_way(m) || (is_new && (commit = base_commit(m)) == NULL))
		return false;
	if (!is_new && !git_catch_up(job, m->repository, m->branch))
		m->warning =
		    "The branch and origin's each have commits that the other lacks; merge or rebase.";
	m->needs_setup = true;
	if (git(job, m->repository,
		is_new ? WORDS("worktree", "add", "--quiet", "-b", m->branch, m->path, commit) :
			 WORDS("worktree", "add", "--quiet", m->path, m->branch)) != NULL)
		return true;

	/* After a failed hook git keeps the worktree and branch, which a retry would trust. */
	failure = job->failure;
	git_remove_worktree(job, m->repository, m->path);
	if (is_new)
		git(job, m->repository,
		    WORDS("update-ref", "-d", arena_printf(job->arena, "refs/heads/%s", m->branch),
			commit));
	job->failure = failure;
	return false;
}

static struct json *
new_record(const struct workspace_creation *m, const struct device_state *state)
{
	struct arena *arena = m->job->arena;
	const struct json *last = json_at(state->records, json_count(state->records) - 1);
	const char *name = json_get_cstr(m->item, "name");
	bool is_main = str_is(str_from(m->path), m->repository);
	struct json *record = json_push_object(state->records);
	int64_t now = clock_epoch_ms();

	json_put_cstr(record, "id", uuid_random(arena));
	json_put(record, "projectId", json_get(m->project, "id"));
	json_put_cstr(record, "worktreeId", is_main ? NULL : uuid_random(arena));
	json_put_cstr(record, "type", is_main ? "branch" : "worktree");
	json_put_cstr(record, "branch", m->branch);
	json_put_cstr(record, "name", name != NULL ? name : m->branch);
	json_put_int(record, "tabOrder", json_int_or(json_get(last, "tabOrder"), -1) + 1);
	json_put_int(record, "createdAt", now);
	json_put_int(record, "updatedAt", now);
	json_put_int(record, "lastOpenedAt", now);
	json_put_bool(record, "isUnnamed", name == NULL);
	json_put_cstr(record, "worktreePath", m->path);

	/* A checkout that its owner made elsewhere is theirs to remove. */
	json_put_bool(record, "ownsFolder", lies_in_root(m, m->path));
	return record;
}

static const struct json *
record_workspace(struct workspace_creation *m)
{
	struct device_job *job = m->job;
	struct json *record;
	struct device_state state;

	if (!state_load(job, STATE_WORKSPACES, &state))
		return NULL;
	if ((record = state_find(&state, "worktreePath", m->path)) == NULL)
		record = new_record(m, &state);
	else if (job_is_hidden(job, json_get_str(record, "id")))
		return fail(
		    &job->failure, "busy", "The workspace of %s is being deleted", m->branch);
	json_put_cstr(record, "branch", m->branch);
	return state_save(job, &state) ? record : NULL;
}

static bool
open_terminals(const struct workspace_creation *m, const struct json *workspace)
{
	const char *setup;
	struct tmux_location place;

	if (tmux_open(m->job, workspace, m->project) == NULL)
		return false;
	if (!m->needs_setup)
		return true;
	if ((setup = hooks_script(m->job, workspace, m->project, "setup")) == NULL)
		return false;
	return setup[0] == '\0' ||
	    tmux_start(m->job, workspace, m->project,
		&(struct tmux_terminal){ .title = "setup", .script = setup, .argument = "" },
		&place);
}

static bool
prepare(struct workspace_creation *m)
{
	struct device_job *job = m->job;
	struct device_state state;

	m->repository = json_get_cstr(m->project, "mainRepoPath");
	m->folder = files_make_folder(job, state_project_folder(job, m->project), 0777);
	if (m->folder == NULL || !job_begin_on_project(job, json_get_cstr(m->project, "id")) ||
	    !state_load(job, STATE_WORKSPACES, &state) || !choose_branch(m, &state) ||
	    !find_existing(m, &state))
		return false;
	if (state_find(&state, "worktreePath", m->path) == NULL &&
	    json_count(state.records) >= STATE_MAX_RECORDS)
		return fail(&job->failure, "too_many",
		    "A device holds at most %d workspaces; delete some", STATE_MAX_RECORDS);
	return m->was_existing || add_worktree(m);
}

const struct json *
work_create_workspace(struct device_job *job, const struct json *item)
{
	struct workspace_creation m = { .job = job,
		.item = item,
		.project = state_project(job, json_get_cstr(job->params, "projectId")) };
	struct json *result = json_new_object(job->arena);
	const struct json *workspace;

	if (m.project == NULL || !prepare(&m) || (workspace = record_workspace(&m)) == NULL)
		return NULL;
	json_put(result, "workspaceId", json_get(workspace, "id"));
	json_put(result, "workspaceName", json_get(workspace, "name"));
	json_put_cstr(result, "branch", m.branch);
	json_put_cstr(result, "worktreePath", m.path);
	json_put_bool(result, "wasExisting", m.was_existing);
	if (!open_terminals(&m, workspace))
		m.warning = arena_printf(job->arena, "%s%sIt was made, but not set up. %s",
		    m.warning != NULL ? m.warning : "", m.warning != NULL ? " " : "",
		    job->failure.text);
	json_put_given_cstr(result, "warning", m.warning);
	return result;
}
