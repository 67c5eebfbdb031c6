#include "workspaces/device/git.h"

#define FETCH_MS 15000
#define ASK_MS 8000 /* with a fetch, still within a command's usual time */
#define HEADS "refs/heads/"

static const char *
run_within(struct device_job *job, const char *folder, const char *const *words, int64_t timeout_ms)
{
	struct program_result end = program_run(job, folder, timeout_ms,
	    program_join(
		job->arena, WORDS("git", "-c", "status.showUntrackedFiles=normal"), words));

	if (end.status != 0)
		return fail(&job->failure, "git_failed", "git %s failed in %s: %s", words[0],
		    folder, end.error);
	return arena_cstr(job->arena, str_trim(end.output, "\n"));
}

const char *
git(struct device_job *job, const char *folder, const char *const *words)
{
	return run_within(job, folder, words, GIT_MS);
}

/* Unlike rev-parse, this reads the name as nothing but a ref's. */
static const char *
commit_of(struct device_job *job, const char *repository, const char *kind, const char *branch)
{
	return git(job, repository,
	    WORDS("show-ref", "--verify", "--hash",
		arena_printf(job->arena, "refs/%s/%s", kind, branch)));
}

bool
git_has_branch(struct device_job *job, const char *repository, const char *branch)
{
	return commit_of(job, repository, "heads", branch) != NULL;
}

const char *
git_ask_origin(struct device_job *job, const char *repository, const char *const *branches)
{
	const char *const *words = WORDS("ls-remote", "--heads", "origin");

	if (git(job, repository, WORDS("remote", "get-url", "origin")) == NULL)
		return "";
	for (; *branches != NULL; branches++)
		words = program_join(
		    job->arena, words, WORDS(arena_printf(job->arena, HEADS "%s", *branches)));
	return run_within(job, repository, words, ASK_MS);
}

bool
git_fetch(struct device_job *job, const char *repository, const char *branch)
{
	const char *ref = arena_printf(job->arena, HEADS "%s", branch);
	const char *refspec = arena_printf(job->arena, "+%s:refs/remotes/origin/%s", ref, branch);

	return git(job, repository, WORDS("check-ref-format", ref)) != NULL &&
	    run_within(job, repository,
		WORDS("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "origin", refspec),
		FETCH_MS) != NULL;
}

const char *
git_base(struct device_job *job, const char *repository, const char *branch)
{
	const char *commit;

	if (!git_fetch(job, repository, branch) &&
	    (commit = commit_of(job, repository, "heads", branch)) != NULL)
		return commit;
	return commit_of(job, repository, "remotes/origin", branch);
}

static bool
is_ancestor(struct device_job *job, const char *repository, const char *older, const char *newer)
{
	return git(job, repository, WORDS("merge-base", "--is-ancestor", older, newer)) != NULL;
}

bool
git_catch_up(struct device_job *job, const char *repository, const char *branch)
{
	const char *ours = commit_of(job, repository, "heads", branch),
		   *theirs = commit_of(job, repository, "remotes/origin", branch);

	if (ours == NULL || theirs == NULL || is_ancestor(job, repository, theirs, ours))
		return true;
	return is_ancestor(job, repository, ours, theirs) &&
	    git(job, repository, WORDS("branch", "--force", "--", branch, theirs)) != NULL;
}

bool
git_knows_on_origin(struct device_job *job, const char *repository, const char *branch)
{
	return commit_of(job, repository, "remotes/origin", branch) != NULL;
}

const char *
git_branch_of(struct device_job *job, const char *worktree, const char *if_none)
{
	const char *ref = git(job, worktree, WORDS("symbolic-ref", "HEAD"));

	return str_starts(str_from(ref), HEADS) ? ref + strlen(HEADS) : if_none;
}

const struct json *
git_worktrees(struct device_job *job, const char *repository)
{
	const char *listing = git(job, repository, WORDS("worktree", "list", "--porcelain"));
	struct json *all = json_new_array(job->arena), *one = NULL;
	struct str rest = str_from(listing), line, key, value;

	while (str_next_word(&rest, "\n", &line)) {
		str_cut(line, " ", &key, &value);
		if (str_is(key, "worktree"))
			json_put_str(one = json_push_object(all), "path", value);
		else if (one != NULL && str_is(key, "branch") && str_starts(value, HEADS))
			json_put_str(one, "branch", str_slice(value, strlen(HEADS), value.len));
		else if (one != NULL && str_is(key, "locked"))
			json_put_bool(one, "isLocked", true);
	}
	return listing != NULL ? all : NULL;
}

bool
git_remove_worktree(struct device_job *job, const char *repository, const char *worktree)
{
	return git(job, repository, WORDS("worktree", "remove", "--force", worktree)) != NULL;
}
