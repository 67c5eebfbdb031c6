/* The commands that a member runs on their own machine. */
#include <err.h>
#include <stdlib.h>

#include "base/log.h"
#include "base/log_output.h"
#include "base/uuid.h"
#include "http/client.h"
#include "workspaces/command.h"
#include "workspaces/device/event_stream.h"
#include "workspaces/device/files.h"
#include "workspaces/device/projects.h"
#include "workspaces/device/state.h"
#include "workspaces/protocol.h"

struct project_action {
	const struct json *(*perform)(struct device_job *);
};

struct project_command {
	const struct ws_invocation *in;
	struct device device;
	bool is_done;
};

/* Unsets the variables that would point git and tmux at another repository or server. */
static bool
open_device(struct device *device, const struct ws_invocation *in)
{
	static const char *const misleading[] = { "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE",
		"GIT_COMMON_DIR", "TMUX", "TMUX_PANE" };

	for (size_t i = 0; i < nitems(misleading); i++)
		unsetenv(misleading[i]);
	*device = (struct device){ .settings = device_settings_load(in->arena, in->config_path) };
	if (device->settings != NULL)
		device->reactor = reactor_new(REACTOR_SOCKETS);
	return device->settings != NULL;
}

/* Lock the state folder: a second device would fail the first one's running commands. */
static bool
take_state(struct device *device, struct arena *arena)
{
	struct device_job job = job_of(device, NULL, arena);
	const char *folder = files_make_folder(&job, device->settings->state, 0700);
	struct device_state state;

	if (folder != NULL &&
	    files_lock(&job, arena_printf(arena, "%s/device.lock", folder),
		arena_printf(arena, "a device is already running on %s", folder)) &&
	    state_load(&job, STATE_PROJECTS, &state) && state_load(&job, STATE_WORKSPACES, &state))
		return true;
	warnx("%s", job.failure.text);
	return false;
}

/* Serves until a signal, then finishes the running jobs.  A second signal stops at once. */
static bool
serve_commands(struct device *device)
{
	struct stream_client client;

	reactor_stop_on_signals(device->reactor);
	log_output_attach(device->reactor->base);
	stream_client_start(&client, device);
	reactor_run(device->reactor);

	stream_client_drain(&client);
	if (client.is_refused)
		log_error("the server does not know this device's key; ask for another");
	if (device->job_count > 0) {
		log_info("stopping, once the commands under way have ended");
		reactor_run(device->reactor);
	}
	stream_client_stop(&client);
	return !client.is_refused;
}

static int
run_device(const struct ws_invocation *in)
{
	const char *headers[4] = { "Content-Type: application/json" };
	struct device device;
	bool succeeded;

	if (!open_device(&device, in))
		return EXIT_FAILURE;
	headers[1] =
	    arena_printf(in->arena, "Authorization: Bearer %.*s", STR_ARG(device.settings->key));
	headers[2] = arena_printf(in->arena, DEVICE_RUN_HEADER ": %s", uuid_random(in->arena));
	device.headers = headers;
	device.http = http_client_new(device.reactor);
	succeeded = take_state(&device, in->arena) && serve_commands(&device);
	http_client_free(device.http);
	reactor_free(device.reactor);
	return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}

static void
run_command(struct task *task, void *arg)
{
	struct project_command *command = arg;
	const struct project_action *action = command->in->command->data;
	struct device_job job = job_of(&command->device, task, task_arena(task));
	const struct json *answer;

	job.params = command->in->values;
	if ((command->is_done = (answer = action->perform(&job)) != NULL))
		print_answer(job.arena, answer);
	else
		warnx("%s", job.failure.text);
}

static int
run_on_projects(const struct ws_invocation *in)
{
	struct project_command command = { .in = in };

	if (!open_device(&command.device, in))
		return EXIT_FAILURE;
	task_run(command.device.reactor, run_command, &command);
	reactor_free(command.device.reactor);
	return command.is_done ? EXIT_SUCCESS : EXIT_FAILURE;
}

#define DOES(what) true, run_on_projects, (&(const struct project_action){ what })

const struct ws_command device_commands[] = {
	{ "device", NULL, NULL, "Take commands from the server, on a member's machine.", true,
	    run_device, NULL },
	{ "project add", "PATH", "name base-branch branch-prefix root",
	    "Register a git repository with this device, or change it; print its ID.",
	    DOES(projects_add) },
	{ "project list", NULL, NULL, "List them.", DOES(projects_list) },
	{ "project remove", "PROJECT", NULL, "Forget one, by its name. Its files stay.",
	    DOES(projects_remove) },
	{ 0 },
};
