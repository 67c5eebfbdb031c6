#include "workspaces/device/job.h"

struct device_job
job_of(struct device *device, struct task *task, struct arena *arena)
{
	return (struct device_job){
		.device = device, .task = task, .arena = arena, .failure.arena = arena
	};
}

static bool
is_held(const struct device *device, const char *project_id)
{
	const struct device_job *job;

	LIST_FOREACH (job, &device->jobs, entry)
		if (str_is(str_from(job->project_held), project_id))
			return true;
	return false;
}

bool
job_hold_project(struct device_job *job, const char *project_id)
{
	bool is_interrupted = false;

	job->project_awaited = project_id;
	while (!is_interrupted && is_held(job->device, project_id))
		is_interrupted = task_park(job->task, CLOCK_NEVER) == TASK_INTERRUPTED;
	job->project_awaited = NULL;
	if (is_interrupted)
		return fail(&job->failure, "interrupted", "The device is stopping");
	job->project_held = project_id;
	return true;
}

bool
job_is_wanted(struct device_job *job)
{
	if (job->is_unwanted)
		fail(&job->failure, "cancelled", "It was cancelled before it began");
	return !job->is_unwanted;
}

bool
job_begin_on_project(struct device_job *job, const char *project_id)
{
	return job_hold_project(job, project_id) && job_is_wanted(job);
}

void
job_release_project(struct device_job *job)
{
	struct device_job *other;

	job->project_held = NULL;
	LIST_FOREACH (other, &job->device->jobs, entry)
		if (other->project_awaited != NULL)
			task_wake(other->task);
}

bool
job_is_hidden(const struct device_job *job, struct str workspace_id)
{
	const struct device_job *other;

	LIST_FOREACH (other, &job->device->jobs, entry)
		if (other != job && other->workspace_hidden.len > 0 &&
		    str_eq(other->workspace_hidden, workspace_id))
			return true;
	return false;
}
