/* A project's own commands, for when a workspace is made and before it is removed. */
#pragma once

#include "workspaces/device/job.h"

/*
 * The commands of the hook "setup" or "teardown" as one script, which stops at the first that
 * fails.  Empty if there are none; NULL, with the failure set, if their file is invalid.
 */
const char *hooks_script(struct device_job *, const struct json *workspace,
    const struct json *project, const char *hook);

/* The two variables that tell a hook where it runs, as "NAME=value"; then NULL. */
const char *const *hooks_variables(
    const struct device_job *, const struct json *workspace, const struct json *project);
