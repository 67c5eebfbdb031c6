#include <stdlib.h>
#include <sys/param.h>

#include "base/log.h"
#include "base/uuid.h"
#include "http/events.h"
#include "workspaces/device/event_stream.h"
#include "workspaces/device/post.h"
#include "workspaces/device/work.h"
#include "workspaces/protocol.h"

#define EVENT_MAX_BYTES ((size_t)1024 * 1024)
#define FIRST_PAUSE_MS 100
#define LONGEST_PAUSE_MS 2500

static void
run_job(struct task *task UNUSED, void *arg)
{
	struct device_job *job = arg;
	struct device *device = job->device;
	const struct json *command = post_claim(job), *result;

	if (command != NULL) {
		result = work_perform(job, command);
		job_release_project(job);
		log_info("%.*s: %s", STR_ARG(json_get_str(command, "tool")),
		    result != NULL ? "ok" : job->failure.code);
		post_outcome(job, result);
	}
	LIST_REMOVE(job, entry);
	free(job);
	if (--device->job_count == 0 && device->is_stopping)
		reactor_stop(device->reactor);
}

static struct device_job *
find_job(const struct device *device, struct str id)
{
	struct device_job *job;

	LIST_FOREACH (job, &device->jobs, entry)
		if (str_is(id, job->id))
			return job;
	return NULL;
}

static void
start_job(struct device *device, struct str id)
{
	struct device_job *job = xcalloc(1, sizeof(*job));
	struct task *task = task_spawn(device->reactor, run_job, job);

	*job = job_of(device, task, task_arena(task));
	job->id = arena_cstr(job->arena, id);
	job->claim = uuid_random(job->arena);
	LIST_INSERT_HEAD(&device->jobs, job, entry);
	device->job_count++;
}

static void
on_message(void *arg, struct str data)
{
	struct stream_client *client = arg;
	struct device *device = client->device;
	struct arena *arena = arena_new();
	const struct json *work = json_read(arena, data, NULL);
	struct device_job *job;

	if (!client->is_connected)
		log_info("connected to %s", device->settings->url);
	client->is_connected = true;
	client->has_warned = false;
	client->pause_ms = FIRST_PAUSE_MS;
	JSON_FOREACH (id, json_get(work, "unwanted"))
		if ((job = find_job(device, json_str(id->value))) != NULL)
			job->is_unwanted = true;
	JSON_FOREACH (id, device->is_stopping ? NULL : json_get(work, "pending"))
		if (uuid_is_valid(json_str(id->value)) && device->job_count < DEVICE_MAX_JOBS &&
		    find_job(device, json_str(id->value)) == NULL)
			start_job(device, json_str(id->value));
	arena_free(arena);
}

static bool
on_piece(void *events, struct str piece)
{
	return http_events_feed(events, piece) <= EVENT_MAX_BYTES;
}

static void
connect_after(struct stream_client *client, int64_t ms)
{
	evtimer_add(client->timer, TIMEOUT(ms));
}

/* Jitter keeps a server's devices from all reconnecting at once. */
static void
on_disconnect(
    struct stream_client *client, struct arena *arena, const struct http_response *response)
{
	const char *error = response->outcome != HTTP_ANSWERED ? response->cause :
	    response->status == 200                            ? "it hung up" :
				      arena_printf(arena, "HTTP status %d", response->status);

	client->newest = NULL;
	client->is_connected = false;
	if ((client->is_refused = response->status == 401)) {
		event_del(client->timer);
		if (!client->device->is_stopping)
			reactor_stop(client->device->reactor);
		return;
	}
	if (!client->has_warned)
		log_warning(
		    "no connection to %s: %s; trying again", client->device->settings->url, error);
	client->has_warned = true;
	connect_after(client, client->pause_ms + arc4random_uniform((uint32_t)client->pause_ms));
	client->pause_ms = MIN(2 * client->pause_ms, LONGEST_PAUSE_MS);
}

static void
read_stream(struct task *task, void *arg)
{
	struct stream_client *client = arg;
	struct http_fetch fetch = post_request(client->device, task_arena(task), "commands");
	struct http_response response;
	struct http_events events;

	fetch.method = "GET";
	fetch.until = clock_ms() + DEVICE_STREAM_MS;
	fetch.on_stream = on_piece;
	fetch.context = &events;
	http_events_init(&events, on_message, NULL, client);
	response = http_fetch(client->device->http, task, task_arena(task), &fetch);
	http_events_fini(&events);
	if (task == client->newest)
		on_disconnect(client, task_arena(task), &response);
}

static void
connect_stream(evutil_socket_t fd UNUSED, short what UNUSED, void *arg)
{
	struct stream_client *client = arg;

	client->newest = task_spawn(client->device->reactor, read_stream, client);
	connect_after(client, DEVICE_RECONNECT_MS);
}

void
stream_client_start(struct stream_client *client, struct device *device)
{
	*client = (struct stream_client){ .device = device,
		.timer = must(evtimer_new(device->reactor->base, connect_stream, client)),
		.pause_ms = FIRST_PAUSE_MS };
	connect_after(client, 0);
}

void
stream_client_drain(struct stream_client *client)
{
	struct device_job *job;

	client->device->is_stopping = true;
	LIST_FOREACH (job, &client->device->jobs, entry)
		job->is_unwanted = true;
}

void
stream_client_stop(struct stream_client *client)
{
	event_free(client->timer);
	client->newest = NULL;
	task_cancel_all(client->device->reactor);
}
