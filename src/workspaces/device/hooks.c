#include "workspaces/device/hooks.h"
#include "workspaces/device/files.h"

static const char *
script_of(struct device_job *job, const char *path, const char *hook, const struct json *commands)
{
	struct buf script = { .arena = job->arena };
	bool is_valid = json_is_nothing_or(commands, JSON_ARRAY);

	/* In braces, one command's comment or || cannot reach the next. */
	JSON_FOREACH (command, commands) {
		struct str text = str_trim(json_str(command->value), STR_BLANKS);

		is_valid &= json_is(command->value, JSON_STRING) && !str_has_nul(text);
		if (text.len > 0)
			buf_join(&script, " && ", "{ :; %.*s\n}", STR_ARG(text));
	}
	if (!is_valid)
		return fail(
		    &job->failure, "file_error", "%s: %s must be a list of commands", path, hook);
	return script.len > 0 ? script.data : "";
}

const char *
hooks_script(struct device_job *job, const struct json *workspace, const struct json *project,
    const char *hook)
{
	const char *paths[] = {
		arena_printf(job->arena, "%s/.superset/projects/%s/config.json",
		    job->device->settings->home, json_get_cstr(project, "id")),
		arena_printf(job->arena, "%s/.superset/config.json",
		    json_get_cstr(workspace, "worktreePath")),
		arena_printf(
		    job->arena, "%s/.superset/config.json", json_get_cstr(project, "mainRepoPath")),
	};

	for (size_t i = 0; i < nitems(paths); i++) {
		const struct json *config = files_read_json(job, paths[i]);

		if (!json_is(config, JSON_NULL))
			return config != NULL ?
			    script_of(job, paths[i], hook, json_get(config, hook)) :
			    NULL;
	}
	return "";
}

const char *const *
hooks_variables(
    const struct device_job *job, const struct json *workspace, const struct json *project)
{
	const char **variables = arena_array(job->arena, 3, sizeof(*variables));

	variables[0] = arena_printf(
	    job->arena, "SUPERSET_WORKSPACE_NAME=%s", json_get_cstr(workspace, "name"));
	variables[1] = arena_printf(
	    job->arena, "SUPERSET_ROOT_PATH=%s", json_get_cstr(project, "mainRepoPath"));
	return variables;
}
