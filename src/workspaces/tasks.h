/* What the tools for tasks share. */
#pragma once

#include "base/uuid.h"
#include "workspaces/tool.h"

/* Matches the row `t' of tasks in the organization $1 that has the ID $2 or the slug $3. */
#define SQL_IS_TASK " t.organization_id = $1 AND (t.id = $2 OR t.slug = $3)"

/* Those three parameters, for a reference that is an ID or a slug. */
#define TASK_PARAMS(call, reference) \
	(call)->organization, uuid_is_valid(json_str(reference)) ? json_str(reference).ptr : NULL, \
	    uuid_is_valid(json_str(reference)) ? NULL : json_str(reference).ptr

#define ARG_REFERENCE ARG_TEXT(1, 100, ARG_REQUIRED), .description = "A task's ID or slug."

extern const char *const task_priorities[];
extern const struct arg task_label;

#define ARG_LABELS .type = ARG_LIST, .flags = ARG_UP_TO(50), .item = &task_label

/* A task that is not deleted, as get_task gives it; or NULL, with the failure set. */
const struct json *task_read(struct ws_call *, const struct json *reference);
