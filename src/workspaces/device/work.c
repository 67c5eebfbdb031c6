#include "workspaces/device/work.h"
#include "workspaces/device/post.h"
#include "workspaces/tool.h"

struct device_handler {
	const struct ws_tool *tool;
	const struct json *(*run)(struct device_job *, const struct json *);

	/* For a tool that works through a list: that argument, and the result's key. */
	const char *items, *key;
};

static const struct device_handler handlers[] = {
	{ &tool_create_workspace, work_create_workspace, "workspaces", "created" },
	{ &tool_update_workspace, work_rename_workspace, "updates", "updated" },
	{ &tool_delete_workspace, work_delete_workspace, "workspaceIds", "deleted" },
	{ &tool_list_projects, .run = work_list_projects },
	{ &tool_list_workspaces, .run = work_list_workspaces },
	{ &tool_switch_workspace, .run = work_switch_workspace },
	{ &tool_get_app_context, .run = work_get_context },
	{ &tool_get_workspace_details, .run = work_get_details },
	{ &tool_start_agent_session, .run = work_start_agent },
};

static void
add_error(const struct device_job *job, struct json *errors, size_t index, const struct json *item)
{
	static const char *const echoed[] = { "workspaceId", "name", "branchName" };
	struct json *error = json_push_object(errors);

	json_put_int(error, "index", (int64_t)index);
	json_put_cstr(error, "error", job->failure.text);
	json_put_cstr(error, "code", job->failure.code);
	if (json_is(item, JSON_STRING))
		json_put(error, "workspaceId", item);
	for (size_t i = 0; i < nitems(echoed); i++)
		json_put_given(error, echoed[i], json_get(item, echoed[i]));
}

/* The code is the first item's. */
static const struct json *
fail_with_all(struct device_job *job, const struct json *errors)
{
	struct buf text = { .arena = job->arena };

	JSON_FOREACH (error, errors)
		buf_join(&text, "; ", "%s", json_get_cstr(error->value, "error"));
	return fail(&job->failure, json_get_cstr(json_at(errors, 0), "code"), "%s", text.data);
}

static const struct json *
work_through(struct device_job *job, const struct device_handler *handler)
{
	const struct json *items = json_get(job->params, handler->items);
	struct json *result = json_new_object(job->arena), *errors = json_new_array(job->arena);
	struct json *done = json_put_array(result, handler->key),
		    *summary = json_put_object(result, "summary");

	for (size_t i = 0; i < json_count(items); i++) {
		const struct json *one;

		if (i > 0)
			post_progress(job, i, json_count(items));
		one = job_is_wanted(job) ? handler->run(job, json_at(items, i)) : NULL;
		job_release_project(job);
		job->workspace_hidden = STR_NONE;
		if (one != NULL)
			json_push(done, one);
		else
			add_error(job, errors, i, json_at(items, i));
	}
	json_put_int(summary, "total", (int64_t)json_count(items));
	json_put_int(summary, "succeeded", (int64_t)json_count(done));
	json_put_int(summary, "failed", (int64_t)json_count(errors));
	if (json_count(errors) > 0)
		json_put(result, "errors", errors);
	return json_count(done) > 0 ? result : fail_with_all(job, errors);
}

const struct json *
work_perform(struct device_job *job, const struct json *command)
{
	for (const struct device_handler *h = handlers; h < handlers + nitems(handlers); h++) {
		if (!json_has_text(command, "tool", h->tool->name))
			continue;
		job->assignment = json_get(command, "task");
		if ((job->params = tool_validate(
			 h->tool, json_get(command, "params"), &job->failure)) == NULL)
			return NULL;
		return h->items != NULL ? work_through(job, h) : h->run(job, job->params);
	}
	return fail(&job->failure, "unsupported", "The device does not know this tool; upgrade it");
}
