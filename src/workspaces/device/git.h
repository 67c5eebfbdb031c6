/* What the device asks of git.  A caller's text reaches it only inside a full ref's name. */
#pragma once

#include "workspaces/device/program.h"

#define GIT_MS 600000 /* a checkout may be huge, and run hooks */

/* Its output, without the last line end; NULL, with the failure set, unless it succeeds. */
const char *git(struct device_job *, const char *folder, const char *const *words);

bool git_has_branch(struct device_job *, const char *repository, const char *branch);
bool git_knows_on_origin(struct device_job *, const char *repository, const char *branch);

/*
 * What origin has now: lines that end in refs/heads/BRANCH, for those of these branches that it
 * has, or for all if the list is empty.  Empty without an origin; NULL if it cannot be reached.
 */
const char *git_ask_origin(
    struct device_job *, const char *repository, const char *const *branches);

/* Renew what is known of one of origin's branches. */
bool git_fetch(struct device_job *, const char *repository, const char *branch);

/* Fast-forward a branch with no checkout to origin's as last fetched.  False if they diverge. */
bool git_catch_up(struct device_job *, const char *repository, const char *branch);

/* The branch that is checked out in the worktree. */
const char *git_branch_of(struct device_job *, const char *worktree, const char *if_none);

/* The commit of origin's branch, fetched now, or else of the local one; NULL without either. */
const char *git_base(struct device_job *, const char *repository, const char *branch);

/* A list of {path, branch?, isLocked?}, the main one first; NULL on failure. */
const struct json *git_worktrees(struct device_job *, const char *repository);

/* Removes the worktree even if it has changes. */
bool git_remove_worktree(struct device_job *, const char *repository, const char *worktree);
