#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/budget.h"
#include "base/log.h"
#include "base/metrics.h"
#include "cli/monitor.h"

/* /ready needs no credential, so requests within this time share one check of the database. */
#define READY_CACHE_MS 500

static void
reply_ready(const struct monitor *monitor, struct http_request *request)
{
	if (monitor->is_draining)
		http_reply(request, 503, "application/json", STR("{\"status\":\"stopping\"}"));
	else if (monitor->is_ready)
		http_reply(request, 200, "application/json", STR("{\"status\":\"ok\"}"));
	else
		http_reply(request, 503, "application/json", STR("{\"status\":\"no metadata\"}"));
}

/* Warehouses are not checked: an outage affects only their filters, and every replica alike. */
static void
check_ready(struct task *task, void *arg)
{
	struct monitor *monitor = arg;
	const struct metadata *m;

	service_hold(monitor->runtime->service, task_arena(task));
	m = runtime_try_metadata(task, monitor->runtime->service, NULL, NULL);
	if (m->error.code != ERROR_NONE && (monitor->is_ready || monitor->checked_at == 0))
		log_warning("not ready: %s", m->error.for_log);
	monitor->is_ready = m->error.code == ERROR_NONE;
	monitor->checked_at = clock_ms();
	for (size_t i = 0; i < monitor->waiter_count; i++)
		reply_ready(monitor, monitor->waiters[i]);
	monitor->waiter_count = 0;
}

static void
serve_ready(struct monitor *monitor, struct http_request *request)
{

	if (monitor->is_draining ||
	    (monitor->checked_at != 0 && clock_ms() < monitor->checked_at + READY_CACHE_MS)) {
		reply_ready(monitor, request);
		return;
	}
	if (monitor->waiter_count == 0)
		monitor->check = task_spawn(monitor->runtime->reactor, check_ready, monitor);
	*ARENA_PUSH(task_arena(monitor->check), monitor->waiters, monitor->waiter_count) = request;
}

static void
write_process_figures(struct buf *out)
{
	FILE *memory = fopen("/proc/self/statm", "re");
	char line[128] = "", *resident;
	struct rusage usage;

	getrusage(RUSAGE_SELF, &usage);
	buf_printf(out,
	    "# TYPE process_cpu_seconds_total counter\nprocess_cpu_seconds_total %.6f\n",
	    (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
		(double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6);
	buf_printf(out, "# TYPE facetd_call_memory_bytes gauge\nfacetd_call_memory_bytes %zu\n",
	    budget_total());
	if (memory == NULL)
		return;
	if (fgets(line, sizeof(line), memory) != NULL && strtol(line, &resident, 10) > 0)
		buf_printf(out,
		    "# TYPE process_resident_memory_bytes gauge\nprocess_resident_memory_bytes %ld\n",
		    strtol(resident, NULL, 10) * sysconf(_SC_PAGESIZE));
	fclose(memory);
}

static void
serve_metrics(struct http_request *request)
{
	struct buf out = { .arena = arena_new() };

	write_process_figures(&out);
	metrics_write(&out);
	http_reply(request, 200, "text/plain; version=0.0.4; charset=utf-8", buf_str(&out));
	arena_free(out.arena);
}

static void
serve_private(struct http_request *request, void *monitor)
{
	if (str_is(http_path(request), "/metrics"))
		serve_metrics(request);
	else if (str_is(http_path(request), "/health"))
		http_reply(request, 200, "application/json", STR("{\"status\":\"ok\"}"));
	else if (!monitor_serve_public(request, monitor))
		http_reply_text(request, 404, "Not found. Here are /metrics, /health and /ready.");
}

bool
monitor_serve_public(struct http_request *request, void *monitor)
{
	if (str_is(http_path(request), "/ready"))
		serve_ready(monitor, request);
	else if (str_is(http_path(request), "/metrics"))
		http_reply_text(request, 404, "Metrics are served only at metrics_listen.");
	else
		return false;
	return true;
}

/* An address without a fixed port is returned unchanged. */
static const char *
move_port(struct arena *arena, const char *address, int64_t distance)
{
	const char *colon = strrchr(address, ':');
	int64_t port;

	if (colon == NULL || !str_to_int(str_from(colon + 1), &port) || port <= 0 ||
	    port > UINT16_MAX)
		return arena_strdup(arena, address);
	return arena_printf(
	    arena, "%.*s:%d", (int)(colon - address), address, (int)(port + distance));
}

const char *
monitor_listen(struct monitor *monitor, int64_t instance)
{
	struct runtime *rt = monitor->runtime;
	const char *error = NULL;

	if (rt->settings->metrics_listen == NULL)
		return NULL;
	monitor->listener = http_listener_new(rt->reactor,
	    &(struct http_options){
		.listen = move_port(rt->arena, rt->settings->metrics_listen, instance),
		.handle = serve_private,
		.arg = monitor },
	    rt->arena, &error);
	if (monitor->listener == NULL)
		return error;
	log_info("metrics are at %s", http_listener_address(monitor->listener));
	return NULL;
}

void
monitor_fini(struct monitor *monitor)
{
	http_listener_free(monitor->listener);
}
