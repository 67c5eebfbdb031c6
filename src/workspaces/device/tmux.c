#include "workspaces/device/tmux.h"
#include "base/config.h"
#include "workspaces/device/hooks.h"

#define STAT_MAX_BYTES 4096
#define TMUX_MS 10000
#define NO_SERVER 1 /* as tmux ends on any error of its own */

/* Separates two commands.  escaped() tells it from a caller's ";" by its address. */
static const char then[] = ";";

static const char tab_and_pane[] =
    "#{window_id} #{window_active} #{window_name}\n"
    "#{pane_id} #{pane_dead} #{pane_dead_status} #{@title} #{pane_current_command}";

/* The third field says that the pane was opened for a command other than a shell. */
static const char pane_at_work[] =
    "#{pane_dead} #{pane_pid}"
    " #{?#{&&:#{!=:#{pane_start_command},},#{!=:#{pane_current_command},#{b:default-shell}}},1,0}"
    " #{@title} #{pane_current_command}";

/* tmux takes any word that ends in a semicolon for the end of a command. */
static const char *const *
escaped(struct arena *arena, const char *const *words)
{
	const char **out = NULL;
	size_t count = 0;

	for (; *words != NULL; words++)
		*ARENA_PUSH(arena, out, count) = *words != then && str_ends(str_from(*words), ";") ?
		    arena_printf(arena, "%.*s\\;", (int)strlen(*words) - 1, *words) :
		    *words;
	*ARENA_PUSH(arena, out, count) = NULL;
	return out;
}

/* For the options that tmux reads as formats, in which #(...) would run a command. */
static const char *
literal(struct arena *arena, const char *text)
{
	struct buf out = { .arena = arena };

	for (; *text != '\0'; text++) {
		if (*text == '#')
			buf_putc(&out, '#');
		buf_putc(&out, *text);
	}
	return buf_str(&out).ptr;
}

static struct program_result
tmux(struct device_job *job, const char *const *words)
{
	const char *const *client = WORDS("tmux", "-u", "-L", job->device->settings->tmux_socket);
	struct program_result end = program_run(
	    job, "/", TMUX_MS, program_join(job->arena, client, escaped(job->arena, words)));

	if (end.status != 0)
		fail(&job->failure, "tmux_failed", "tmux %s failed: %s", words[0], end.error);
	end.output = str_trim(end.output, "\n");
	return end;
}

static struct str
take_field(struct str *line)
{
	struct str field;

	str_cut(*line, " ", &field, line);
	return field;
}

/* Sets `*session', to NULL if there is none.  False on failure. */
static bool
find_session(struct device_job *job, const struct json *workspace, const char **session)
{
	struct program_result end =
	    tmux(job, WORDS("list-sessions", "-F", "#{session_id} #{@workspace}"));
	struct str line;

	*session = NULL;
	while (str_next_word(&end.output, "\n", &line)) {
		struct str id = take_field(&line);

		if (str_eq(line, json_get_str(workspace, "id")))
			*session = arena_cstr(job->arena, id);
	}
	return end.status == 0 || end.status == NO_SERVER;
}

/* A line for each pane; none if the workspace has no session.  False on failure. */
static bool
list_panes(
    struct device_job *job, const struct json *workspace, const char *format, struct str *lines)
{
	struct program_result end = { 0 };
	const char *session;

	if (!find_session(job, workspace, &session))
		return false;
	if (session != NULL)
		end = tmux(job, WORDS("list-panes", "-s", "-t", session, "-F", format));
	*lines = end.output;
	return end.status == 0;
}

static const char *
session_name(const struct device_job *job, const struct json *workspace)
{
	char *name = arena_printf(job->arena, "%s-%.8s", json_get_cstr(workspace, "branch"),
	    json_get_cstr(workspace, "id"));

	for (char *at = name; *at != '\0'; at++)
		if (strchr(STR_LETTERS STR_DIGITS "/_", *at) == NULL)
			*at = '-';
	return name;
}

const char *
tmux_open(struct device_job *job, const struct json *workspace, const struct json *project)
{
	const char *const *variables = hooks_variables(job, workspace, project);
	const char *session;

	if (!find_session(job, workspace, &session))
		return NULL;

	/* A server that has just lost its last session turns one client away as it ends. */
	for (int tries = 0; session == NULL && tries < 2; tries++) {
		struct program_result end = tmux(job,
		    WORDS("new-session", "-d", "-P", "-F", "#{session_id}", "-s",
			session_name(job, workspace), "-c",
			literal(job->arena, json_get_cstr(workspace, "worktreePath")), "-e",
			variables[0], "-e", variables[1], then, "set-option", "@workspace",
			json_get_cstr(workspace, "id")));

		if (end.status == 0)
			session = arena_cstr(job->arena, end.output);
	}
	return session;
}

static bool
has_pane(struct device_job *job, const char *session, const char *pane)
{
	struct program_result end =
	    tmux(job, WORDS("list-panes", "-s", "-t", session, "-F", "#{pane_id}"));

	return str_has_word(end.output, "\n", str_from(pane)) ||
	    fail(&job->failure, "pane_not_found", "The workspace has no pane %s", pane);
}

bool
tmux_start(struct device_job *job, const struct json *workspace, const struct json *project,
    const struct tmux_terminal *terminal, struct tmux_location *place)
{
	const char *folder = json_get_cstr(workspace, "worktreePath"), *title = terminal->title;
	bool splits = terminal->beside != NULL;
	struct program_result end;

	if ((place->session = tmux_open(job, workspace, project)) == NULL ||
	    (splits && !has_pane(job, place->session, terminal->beside)))
		return false;

	/* Given a folder that it cannot enter, tmux would quietly start elsewhere. */
	end = tmux(job,
	    WORDS(splits ? "split-window" : "new-window", "-t",
		splits ? terminal->beside : arena_printf(job->arena, "%s:", place->session),
		splits ? "-h" : arena_printf(job->arena, "-n%s", literal(job->arena, title)), "-P",
		"-F", "#{window_id} #{pane_id}", "-c", literal(job->arena, folder), "--", "/bin/sh",
		"-c", arena_printf(job->arena, "cd \"$0\" && %s", terminal->script), folder,
		terminal->argument, then, "set-option", "-p", "remain-on-exit",
		terminal->is_agent ? "on" : "failed", then, "set-option", "-p", "@title", title,
		then, "select-pane", "-T", literal(job->arena, title)));
	place->tab = arena_cstr(job->arena, take_field(&end.output));
	place->pane = arena_cstr(job->arena, end.output);
	return end.status == 0;
}

void
tmux_close(struct device_job *job, const struct json *workspace)
{
	const char *session;

	if (find_session(job, workspace, &session) && session != NULL)
		tmux(job, WORDS("kill-session", "-t", session));
}

/* Whether a shell has given its terminal to a command.  The name in the file may hold anything. */
static bool
runs_a_job(struct device_job *job, struct str pid)
{
	const char *path = arena_printf(job->arena, "/proc/%.*s/stat", STR_ARG(pid));
	struct str fields, foreground = STR_NONE;

	if (config_load_file(job->arena, path, STAT_MAX_BYTES, &fields) != NULL)
		return false;
	fields = str_from(strrchr(fields.ptr, ')'));

	/* The parenthesis, state, parent, group, session and terminal come first. */
	for (int i = 0; i < 7; i++)
		foreground = take_field(&fields);
	return foreground.len > 0 && !str_is(foreground, "-1") && !str_is(foreground, "0") &&
	    !str_eq(foreground, pid);
}

bool
tmux_is_idle(struct device_job *job, const struct json *workspace)
{
	struct str lines, line;

	if (!list_panes(job, workspace, pane_at_work, &lines))
		return false;
	while (str_next_word(&lines, "\n", &line)) {
		struct str is_dead = take_field(&line), pid = take_field(&line);
		struct str is_command = take_field(&line), title = take_field(&line);

		if (!str_is(is_dead, "1") &&
		    (title.len > 0 || str_is(is_command, "1") || runs_a_job(job, pid)))
			return fail(&job->failure, "still_working",
			    "An agent or another program (%.*s) is still working in the workspace."
			    " Wait for it to end, or pass force to kill it",
			    STR_ARG(title.len > 0 ? title : line));
	}
	return true;
}

/* A pane that we started has a title.  Any other is a person's shell. */
static void
add_pane(struct json *panes, struct str line)
{
	struct json *pane = json_push_object(panes);
	struct str id = take_field(&line), is_dead = take_field(&line), status = take_field(&line);
	struct str title = take_field(&line);
	const char *own_state = str_is(is_dead, "1") ? "review" : "working";
	int64_t number;

	json_put_str(pane, "id", id);
	json_put_cstr(pane, "type", "terminal");
	json_put_str(pane, "name", title.len > 0 ? title : line);
	json_put_cstr(pane, "status", title.len > 0 ? own_state : "idle");
	if (str_to_int(status, &number))
		json_put_int(pane, "exitStatus", number);
}

bool
tmux_describe(struct device_job *job, const struct json *workspace, struct json *details)
{
	struct json *tabs, *panes = NULL;
	struct str lines, line, last_tab = STR_NONE;

	json_put(details, "activeTabId", NULL);
	tabs = json_put_array(details, "tabs");
	if (!list_panes(job, workspace, tab_and_pane, &lines))
		return false;
	while (str_next_word(&lines, "\n", &line)) {
		if (str_starts(line, "%") && panes != NULL) {
			add_pane(panes, line);
		} else if (str_starts(line, "@") && !str_eq(line, last_tab)) {
			struct json *tab = json_push_object(tabs);
			struct str rest = last_tab = line, id = take_field(&rest);
			bool is_active = str_is(take_field(&rest), "1");

			json_put_str(tab, "id", id);
			json_put_str(tab, "name", rest);
			json_put_bool(tab, "isActive", is_active);
			panes = json_put_array(tab, "panes");
			if (is_active)
				json_put_str(details, "activeTabId", id);
		}
	}
	return true;
}

void
tmux_show(struct device_job *job, const char *session)
{
	struct str clients = tmux(job, WORDS("list-clients", "-F", "#{client_name}")).output,
		   client;

	while (str_next_word(&clients, "\n", &client))
		tmux(job,
		    WORDS("switch-client", "-c", arena_cstr(job->arena, client), "-t", session));
}

const char *
tmux_shown(struct device_job *job)
{
	const char *format = "#{client_activity} #{@workspace}";
	struct str clients = tmux(job, WORDS("list-clients", "-F", format)).output, line;
	const char *shown = NULL;
	int64_t latest = -1, used;

	while (str_next_word(&clients, "\n", &line)) {
		if (str_to_int(take_field(&line), &used) && used > latest && line.len > 0) {
			latest = used;
			shown = arena_cstr(job->arena, line);
		}
	}
	return shown;
}
