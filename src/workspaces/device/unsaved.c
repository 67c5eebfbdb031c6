#include <sys/param.h>
#include <unistd.h>

#include "workspaces/device/git.h"
#include "workspaces/device/unsaved.h"

#define FILES_SHOWN 5

/* A submodule's repository lies inside the worktree's own, and goes with it. */
static const char unpushed[] =
    "git rev-list -1 HEAD --branches --glob=refs/stash* --not --remotes --tags --";

static bool
has_entry(const struct device_job *job, const char *folder, const char *name)
{
	return access(arena_printf(job->arena, "%s/%s", folder, name), F_OK) == 0;
}

static bool
refuse(struct device_job *job, const char *work)
{
	return fail(&job->failure, "uncommitted_work",
	    "The workspace has %s. Save that, or pass force to discard it", work);
}

static const char *
first_files(struct device_job *job, const char *status)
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
hidden_change(struct device_job *job, const char *worktree)
{
	const char *script = "git ls-files -v --stage -z | grep -zv ^H";
	struct str rest = program_run(job, worktree, GIT_MS, WORDS("/bin/sh", "-c", script)).output;

	while (rest.len > 0) {
		struct str entry = str_from(rest.ptr), head, name;
		const char *hash;

		rest = str_slice(rest, MIN(entry.len + 1, rest.len), rest.len);
		if (!str_cut(entry, "\t", &head, &name) || !has_entry(job, worktree, name.ptr))
			continue;
		if ((hash = git(job, worktree, WORDS("hash-object", "--", name.ptr))) == NULL ||
		    !str_contains(head, hash))
			return name.ptr;
	}
	return NULL;
}

static bool
files_are_saved(struct device_job *job, const char *worktree)
{
	const char *changes =
	    git(job, worktree, WORDS("status", "--porcelain", "--ignore-submodules=none"));

	if (changes == NULL)
		return false;
	changes = changes[0] != '\0' ? first_files(job, changes) : hidden_change(job, worktree);
	return changes == NULL ||
	    refuse(job, arena_printf(job->arena, "uncommitted work (%s)", changes));
}

/* A paused rebase or merge may hold stashed changes. */
static bool
nothing_is_paused(struct device_job *job, const char *worktree)
{
	static const char *const signs[] = { "rebase-merge", "rebase-apply", "MERGE_HEAD",
		"MERGE_AUTOSTASH", "sequencer" };
	const char *folder = git(job, worktree, WORDS("rev-parse", "--absolute-git-dir"));

	for (size_t i = 0; folder != NULL && i < nitems(signs); i++)
		if (has_entry(job, folder, signs[i]))
			return refuse(job, "a rebase, merge or cherry-pick under way");
	return folder != NULL;
}

static bool
prints_nothing(
    struct device_job *job, const char *worktree, const char *const *words, const char *work)
{
	const char *output = git(job, worktree, words);

	return output != NULL && (output[0] == '\0' || refuse(job, work));
}

/* git status does not show a worktree that lies in an ignored folder. */
static bool
holds_no_worktree(struct device_job *job, const char *worktree)
{
	const struct json *all = git_worktrees(job, worktree);

	JSON_FOREACH (other, all) {
		const char *path = json_get_cstr(other->value, "path");

		if (str_starts(str_from(path), arena_printf(job->arena, "%s/", worktree)) &&
		    has_entry(job, path, ".git"))
			return refuse(
			    job, arena_printf(job->arena, "another worktree inside it (%s)", path));
	}
	return all != NULL;
}

bool
unsaved_is_none(struct device_job *job, const char *worktree)
{
	/* Without this link git would answer for whichever repository lies above. */
	if (!has_entry(job, worktree, ".git"))
		return fail(&job->failure, "git_failed",
		    "%s is no longer a git worktree; move it away", worktree);
	return files_are_saved(job, worktree) && nothing_is_paused(job, worktree) &&
	    holds_no_worktree(job, worktree) &&
	    prints_nothing(job, worktree,
		WORDS("rev-list", "-1", "HEAD", "--not", "--branches", "--remotes", "--tags", "--"),
		"commits that are on no branch") &&
	    (!has_entry(job, worktree, ".gitmodules") ||
		prints_nothing(job, worktree,
		    WORDS("submodule", "foreach", "--quiet", "--recursive", unpushed),
		    "a submodule with commits that were never pushed"));
}

/* git status does not look into a nested repository, which has mode 160000 in the index. */
bool
unsaved_git_has_all(struct device_job *job, const char *worktree)
{
	const char *script = "git ls-files --stage | grep ^160000";

	return unsaved_is_none(job, worktree) &&
	    prints_nothing(
		job, worktree, WORDS("status", "--porcelain", "--ignored"), "ignored files") &&
	    program_run(job, worktree, GIT_MS, WORDS("/bin/sh", "-c", script)).status == 1;
}
