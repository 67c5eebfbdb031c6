/* What the device does for each tool.  NULL, with the job's failure set, if it fails. */
#pragma once

#include "workspaces/device/job.h"

/* The result of a command as the server sent it, whose arguments are checked again. */
const struct json *work_perform(struct job *, const struct json *command);

/* These take a tool's valid arguments, or one item of its list. */
const struct json *work_create_workspace(struct job *, const struct json *item);
const struct json *work_rename_workspace(struct job *, const struct json *item);
const struct json *work_delete_workspace(struct job *, const struct json *id);
const struct json *work_list_projects(struct job *, const struct json *args);
const struct json *work_list_workspaces(struct job *, const struct json *args);
const struct json *work_switch_workspace(struct job *, const struct json *args);
const struct json *work_get_context(struct job *, const struct json *args);
const struct json *work_get_details(struct job *, const struct json *args);
const struct json *work_start_agent(struct job *, const struct json *args);
