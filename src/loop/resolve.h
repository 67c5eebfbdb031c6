/* Looks up a host for a library that would block while it did so itself. */
#pragma once

#include "loop/task.h"

/* Its numeric addresses, ended by NULL, in the task's arena.  On failure: none, and `*cause'. */
const char *const *resolve_host(struct task *, const char *host, int64_t until, const char **cause);
