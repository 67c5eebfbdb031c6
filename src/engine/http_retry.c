#include <sys/param.h>

#include "engine/http_retry.h"

#define ATTEMPTS_MAX 6
#define FIRST_PAUSE_MS 50
#define RETRY_AFTER_MAX_S 10
#define ANSWER_TIMEOUT_MS 30000

static bool
says_come_back(const struct http_response *response)
{
	return (response->status == 429 || (response->status >= 502 && response->status <= 504)) &&
	    response->retry_after_s <= RETRY_AFTER_MAX_S;
}

struct http_response
http_fetch_retrying(struct http_client *http, struct task *task, struct arena *scratch,
    struct http_fetch fetch, int64_t timeout_ms)
{
	int64_t pause = FIRST_PAUSE_MS;

	for (int attempt = 1;; attempt++, pause *= 2) {
		struct http_response response;
		int64_t wait;

		arena_clear(scratch);
		fetch.until = clock_ms() + (timeout_ms > 0 ? timeout_ms : ANSWER_TIMEOUT_MS);
		response = http_fetch(http, task, scratch, &fetch);
		if (attempt == ATTEMPTS_MAX || !says_come_back(&response))
			return response;
		wait = MAX(response.retry_after_s * 1000, pause);
		if (clock_ms() + wait >= task_deadline(task) || !task_sleep(task, wait))
			return response;
	}
}
