/* The program on a member's machine, and each piece of work that it does there. */
#pragma once

#include "base/json.h"
#include "loop/task.h"
#include "workspaces/device/settings.h"
#include "workspaces/failure.h"

struct device {
	struct reactor *reactor;
	struct http_client *http;
	const struct device_settings *settings;
	const char *const *headers; /* of each request */
	LIST_HEAD(, device_job) jobs; /* those of commands from the server */
	size_t job_count;
	bool is_stopping;
};

struct device_job {
	LIST_ENTRY(device_job) entry;
	struct device *device;
	struct task *task;
	struct arena *arena;
	struct ws_failure failure;

	/* Of a command from the server. */
	const char *id, *claim;
	const struct json *params, *assignment; /* the latter is the task for an agent */
	bool is_unwanted; /* so it starts on no further item */

	const char *project_held, *project_awaited;
	struct str workspace_hidden; /* while it is being deleted */
};

/* Without a task it can run no program. */
struct device_job job_of(struct device *, struct task *, struct arena *);

/* Jobs take turns to change a project's worktrees and sessions.  False if interrupted. */
bool job_hold_project(struct device_job *, const char *project_id);
void job_release_project(struct device_job *);

/* Hold the project for an item's first step, unless the command has been cancelled by then. */
bool job_begin_on_project(struct device_job *, const char *project_id);
bool job_is_wanted(struct device_job *);

bool job_is_hidden(const struct device_job *, struct str workspace_id);
