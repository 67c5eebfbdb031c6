/* What the device asks of git.  A caller's text reaches it only inside a full ref's name. */
#pragma once

#include "workspaces/device/program.h"

/* Its output, without the last line end; NULL, with the failure set, unless it succeeds. */
const char *git(struct job *, const char *folder, const char *const *words);

bool git_has_branch(struct job *, const char *repository, const char *branch);

/* The commit of origin's branch, freshly fetched, or else of the local one; NULL if neither exists.
 */
const char *git_base(struct job *, const char *repository, const char *branch);

/* Sets `*path' to the worktree that has the branch checked out, or NULL.  False on failure. */
bool git_find_worktree(struct job *, const char *repository, const char *branch, const char **path);

/* False, with the failure set, if removing the worktree would lose work, or git cannot say. */
bool git_is_committed(struct job *, const char *worktree);

bool git_remove_worktree(struct job *, const char *repository, const char *worktree, bool force);
