/* Starting an agent on a task.  The task's text is never part of any command line's syntax. */
#include <unistd.h>

#include "workspaces/device/files.h"
#include "workspaces/device/git.h"
#include "workspaces/device/state.h"
#include "workspaces/device/tmux.h"
#include "workspaces/device/work.h"

/* Linux allows one argument 128 KiB, and a character may take four bytes. */
#define DESCRIPTION_CHARACTERS 24000
#define LOOKUP_MS 10000

static struct str
prompt_of(const struct device_job *job, const struct json *task)
{
	struct str description = json_get_str(task, "description");
	struct str shown = str_first_characters(description, DESCRIPTION_CHARACTERS);
	struct buf prompt = { .arena = job->arena };

	buf_printf(&prompt,
	    "Work on this task from your team's tracker.\n\nTitle: %.*s\nSlug: %.*s\nPriority: %.*s\nStatus: %.*s\nLabels:",
	    STR_ARG(json_get_str(task, "title")), STR_ARG(json_get_str(task, "slug")),
	    STR_ARG(json_get_str(task, "priority")), STR_ARG(json_get_str(task, "statusName")));
	JSON_FOREACH (label, json_get(task, "labels"))
		buf_printf(&prompt, " %.*s%s", STR_ARG(json_str(label->value)),
		    label->index + 1 < label->count ? "," : "");
	if (description.len > 0)
		buf_printf(&prompt, "\n\n%.*s%s", STR_ARG(shown),
		    shown.len < description.len ? "\n\n(get_task has the rest.)" : "");
	buf_printf(&prompt,
	    "\n\nMake a plan, carry it out and verify the result, without waiting for anyone. Then"
	    " report what you did as the comment of the update_task tool, for the taskId %.*s."
	    " Leave the task's description as it is.",
	    STR_ARG(json_get_str(task, "id")));
	return buf_str(&prompt);
}

/* NULL, with the failure set, unless its program is installed. */
static const char *
preset_of(struct device_job *job, const char *agent, const char *folder)
{
	int number = str_index(str_from(agent), agent_names);
	const char *preset = job->device->settings->presets[number], *script;

	if (preset == NULL)
		return fail(&job->failure, "agent_not_found",
		    "The device has no preset for %s; add one to [agents] in device.conf", agent);
	script = arena_printf(job->arena,
	    "set -- %s\nwhile [ \"${1#*=}\" != \"$1\" ]; do shift; done; command -v \"$1\"",
	    preset);
	if (program_run(job, folder, LOOKUP_MS, WORDS("/bin/sh", "-c", script)).status != 0)
		return fail(&job->failure, "agent_not_found",
		    "The program of the preset %s is not installed on the device", agent);
	return preset;
}

/* The prompt travels in a file, since tmux takes only some 16 KiB of arguments. */
static bool
launch(struct device_job *job, const struct held_workspace *held, const char *preset,
    struct tmux_location *place)
{
	const char *file =
	    arena_printf(job->arena, "%s/prompt-%s", job->device->settings->state, job->claim);
	const struct tmux_terminal terminal = {
		.title = arena_cstr(job->arena, json_get_str(job->assignment, "slug")),
		.script = arena_printf(job->arena,
		    "prompt=$(cat \"$1\") && rm \"$1\" && exec env %s \"$prompt\"", preset),
		.argument = file,
		.beside = json_get_cstr(job->params, "paneId"),
		.is_agent = true,
	};

	if (files_replace(job, file, prompt_of(job, job->assignment)) &&
	    tmux_start(job, held->workspace, held->project, &terminal, place))
		return true;
	unlink(file);
	return false;
}

const struct json *
work_start_agent(struct device_job *job, const struct json *args)
{
	const char *agent = json_get_cstr(args, "agent"), *preset;
	struct json *result = json_new_object(job->arena);
	struct held_workspace held;
	struct tmux_location place;

	if (!state_hold_workspace(job, json_get_cstr(args, "workspaceId"), &held) ||
	    (preset = preset_of(job, agent != NULL ? agent : agent_names[AGENT_CLAUDE],
		 json_get_cstr(held.workspace, "worktreePath"))) == NULL ||
	    !launch(job, &held, preset, &place))
		return NULL;
	json_put(result, "workspaceId", json_get(held.workspace, "id"));
	json_put_cstr(result, "branch",
	    git_branch_of(job, json_get_cstr(held.workspace, "worktreePath"),
		json_get_cstr(held.workspace, "branch")));
	json_put_cstr(result, "tabId", place.tab);
	json_put_cstr(result, "paneId", place.pane);
	json_put_cstr(result, "sessionId", place.session);
	json_put_cstr(result, "status", "running");
	return result;
}
