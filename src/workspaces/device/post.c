#include <sys/param.h>

#include "base/log.h"
#include "http/limits.h"
#include "workspaces/device/post.h"
#include "workspaces/protocol.h"

#define ANSWER_MAX_BYTES ((size_t)4 * 1024 * 1024)
#define ANSWER_MS 10000
#define PROGRESS_MS 1000
#define FIRST_PAUSE_MS 50
#define LONGEST_PAUSE_MS 2000
#define RETRY_FOR_MS ((int64_t)24 * 3600 * 1000) /* as long as the server keeps a command */

struct http_fetch
post_request(const struct device *device, struct arena *arena, const char *action)
{
	return (struct http_fetch){ .method = "POST",
		.url = arena_printf(arena, "%s" DEVICE_PATH "%s", device->settings->url, action),
		.headers = device->headers,
		.max_bytes = ANSWER_MAX_BYTES,
		.until = clock_ms() + ANSWER_MS,
		.ca_pem = device->settings->ca };
}

static struct http_fetch
request_of(const struct device_job *job, const char *action, const struct json *value)
{
	struct http_fetch fetch = post_request(job->device, job->arena, action);
	struct json *body = json_new_object(job->arena);

	json_put_cstr(body, "id", job->id);
	json_put_cstr(body, "claim", job->claim);
	json_put(body, "value", value);
	fetch.body = json_text(job->arena, body);
	return fetch;
}

/* Every message may be repeated without harm.  `*tries' says how often it was sent. */
static const struct json *
deliver(struct device_job *job, struct http_fetch fetch, size_t *tries)
{
	int64_t pause = FIRST_PAUSE_MS, until = clock_ms() + RETRY_FOR_MS;
	struct arena *scratch = arena_child(job->arena);

	for (*tries = 1;; (*tries)++, pause = MIN(2 * pause, LONGEST_PAUSE_MS)) {
		struct http_response response =
		    http_fetch(job->device->http, job->task, scratch, &fetch);

		if (response.outcome == HTTP_ANSWERED && response.status == 200)
			return json_read(scratch, response.body, NULL);
		if (response.status == 400 || response.status == 401 || response.status == 413 ||
		    job->device->is_stopping || clock_ms() >= until ||
		    !task_sleep(job->task, pause)) {
			log_warning("could not tell the server of the command %s", job->id);
			return NULL;
		}
		arena_clear(scratch);
		fetch.until = clock_ms() + ANSWER_MS;
	}
}

const struct json *
post_claim(struct device_job *job)
{
	struct http_fetch fetch = request_of(job, "claim", NULL);
	const struct json *command;
	size_t tries;

	fetch.is_sent_once = true;
	if (json_is(command = deliver(job, fetch, &tries), JSON_OBJECT))
		return command;

	/* An earlier try may have got through, and the server would then wait for ever. */
	if (tries > 1 || command == NULL)
		post_outcome(job,
		    fail(&job->failure, "timeout",
			"The command reached the device too late, and did not run"));
	return NULL;
}

void
post_progress(struct device_job *job, size_t done, size_t total)
{
	struct http_fetch fetch = request_of(job, "progress",
	    JSON_ARRAY_OF(job->arena, json_int(job->arena, (int64_t)done),
		json_int(job->arena, (int64_t)total)));

	fetch.until = clock_ms() + PROGRESS_MS;
	http_fetch(job->device->http, job->task, job->arena, &fetch);
}

void
post_outcome(struct device_job *job, const struct json *result)
{
	struct json *outcome = json_new_object(job->arena);
	size_t tries;

	if (json_size(result) > HTTP_MAX_BODY - 1024)
		result = fail(&job->failure, "too_large", "The result is over 1 MiB");
	if (result != NULL) {
		json_put(outcome, "result", result);
	} else {
		struct json *error = json_put_object(outcome, "error");

		json_put_cstr(error, "code", job->failure.code);
		json_put_cstr(error, "text", job->failure.text);
	}
	deliver(job, request_of(job, "outcome", outcome), &tries);
}
