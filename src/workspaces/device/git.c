#include <sys/param.h>
#include <unistd.h>

#include "workspaces/device/git.h"

#define GIT_MS 600000 /* a checkout may be huge, and run hooks */
#define FETCH_MS 15000
#define FILES_SHOWN 5

static const char *
run_within(struct job *job, const char *folder, const char *const *words, int64_t timeout_ms)
{
	struct program_end end = program_run(job,
	    &(struct program){ .words = WORDS("git", "-c", "status.showUntrackedFiles=normal"),
		.more_words = words,
		.folder = folder,
		.timeout_ms = timeout_ms });

	if (end.status != 0)
		return fail(
		    &job->failure, "git_failed", "git %s failed: %s", words[0], end.complaint);
	return arena_printf(job->arena, "%.*s", STR_ARG(str_trim(end.output, "\n")));
}

const char *
git(struct job *job, const char *folder, const char *const *words)
{
	return run_within(job, folder, words, GIT_MS);
}

/* Unlike rev-parse, this reads the name as nothing but a ref's. */
static const char *
commit_of(struct job *job, const char *repository, const char *kind, const char *branch)
{
	return git(job, repository,
	    WORDS("show-ref", "--verify", "--hash",
		arena_printf(job->arena, "refs/%s/%s", kind, branch)));
}

bool
git_has_branch(struct job *job, const char *repository, const char *branch)
{
	return commit_of(job, repository, "heads", branch) != NULL;
}

const char *
git_base(struct job *job, const char *repository, const char *branch)
{
	const char *ref = arena_printf(job->arena, "refs/heads/%s", branch), *commit;
	const char *refspec = arena_printf(job->arena, "+%s:refs/remotes/origin/%s", ref, branch);

	if (git(job, repository, WORDS("check-ref-format", ref)) == NULL)
		return NULL;
	if (run_within(job, repository,
		WORDS("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "origin", refspec),
		FETCH_MS) == NULL &&
	    (commit = commit_of(job, repository, "heads", branch)) != NULL)
		return commit;
	return commit_of(job, repository, "remotes/origin", branch);
}

bool
git_find_worktree(struct job *job, const char *repository, const char *branch, const char **path)
{
	const char *wanted = arena_printf(job->arena, "branch refs/heads/%s", branch);
	const char *listing = git(job, repository, WORDS("worktree", "list", "--porcelain"));
	struct str rest = str_from(listing), line, folder = STR_NONE;

	*path = NULL;
	while (str_next_word(&rest, "\n", &line)) {
		if (str_starts(line, "worktree "))
			folder = str_slice(line, strlen("worktree "), line.len);
		else if (str_is(line, wanted))
			*path = arena_cstr(job->arena, folder);
	}
	return listing != NULL;
}

static const char *
first_files(struct job *job, const char *status)
{
	struct buf names = { .arena = job->arena };
	struct str rest = str_from(status), line;

	for (size_t count = 0; count <= FILES_SHOWN && str_next_word(&rest, "\n", &line); count++)
		buf_printf(&names, "%s%.*s", count > 0 ? ", " : "",
		    STR_ARG(count < FILES_SHOWN ? str_slice(line, strlen("XY "), line.len) :
						  STR("...")));
	return names.data;
}

/* A file that git was told not to look at, and whose bytes are not those that it has; or NULL. */
static const char *
hidden_change(struct job *job, const char *worktree)
{
	struct str rest = program_run(job,
	    &(struct program){
		.words = WORDS("/bin/sh", "-c", "git ls-files -v --stage -z | grep -zv ^H"),
		.folder = worktree,
		.timeout_ms = GIT_MS })
			      .output;

	while (rest.len > 0) {
		struct str entry = str_from(rest.ptr), head, name;
		const char *hash;

		rest = str_slice(rest, MIN(entry.len + 1, rest.len), rest.len);
		if (!str_cut(entry, "\t", &head, &name) ||
		    access(arena_printf(job->arena, "%s/%s", worktree, name.ptr), F_OK) != 0)
			continue;
		if ((hash = git(job, worktree, WORDS("hash-object", "--", name.ptr))) == NULL ||
		    !str_contains(head, hash))
			return name.ptr;
	}
	return NULL;
}

bool
git_is_committed(struct job *job, const char *worktree)
{
	const char *changes, *strays;

	/* Without this link git would answer for whichever repository lies above. */
	if (access(arena_printf(job->arena, "%s/.git", worktree), F_OK) != 0)
		return fail(&job->failure, "git_failed",
		    "%s is no longer a git worktree; move it away", worktree);
	if ((changes = git(job, worktree,
		 WORDS("status", "--porcelain", "--ignore-submodules=none"))) == NULL ||
	    (strays = git(job, worktree,
		 WORDS("rev-list", "-1", "HEAD", "--not", "--branches", "--remotes", "--tags",
		     "--"))) == NULL)
		return false;
	changes = changes[0] != '\0' ? first_files(job, changes) : hidden_change(job, worktree);
	if (changes != NULL)
		return fail(&job->failure, "uncommitted_work",
		    "The workspace has uncommitted work (%s). Commit it, or pass force to discard it",
		    changes);
	if (strays[0] != '\0')
		return fail(&job->failure, "uncommitted_work",
		    "The workspace has commits that are on no branch. Make one, or pass force to discard them");
	return true;
}

bool
git_remove_worktree(struct job *job, const char *repository, const char *worktree, bool force)
{
	return git(job, repository,
		   force ? WORDS("worktree", "remove", "--force", worktree) :
			   WORDS("worktree", "remove", worktree)) != NULL;
}
