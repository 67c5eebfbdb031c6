#include "cli/poller.h"
#include "base/log.h"
#include "base/metrics.h"
#include "superset/store/effective.h"
#include "superset/store/wall_clock.h"

struct poller {
	struct reactor *reactor;
	struct http_client *http;
	struct service *service;
	const struct superset_options *options;
	struct effective *effective;
	struct probe_memory memory;
	struct event *timer;

	/* What the log has last said, so that it tells only of changes. */
	bool lacks_flags, lacks_clock;
	struct arena *logged_arena;
	struct str disagreements;
};

static struct metric_family polls = { "facetd_superset_polls_total",
	"Readings of Superset's feature flags.", .kind = METRIC_COUNTER, { "outcome" } };

/* After a reload, the old settings' poller runs on until their last call ends. */
static const struct poller *clock_owner;

static void
follow_clock(const struct poller *poller)
{
	struct superset_options options = effective_now(poller->effective);

	if (poller == clock_owner)
		wall_clock_adopt(&options);
}

static void
log_errors(struct poller *poller, const struct probe *probe)
{
	bool lacks_flags = probe->flags_error != NULL && !poller->options->assume_features;
	bool lacks_clock = probe->clock_error != NULL && poller->options->time_zone == NULL;

	if (lacks_flags && !poller->lacks_flags)
		log_warning("cannot read Superset's feature flags: %s", probe->flags_error);
	else if (!lacks_flags && poller->lacks_flags)
		log_info("Superset's feature flags can be read again");
	if (lacks_clock && !poller->lacks_clock)
		log_warning("cannot read Superset's clock, and time_zone is not set: %s",
		    probe->clock_error);
	poller->lacks_flags = lacks_flags;
	poller->lacks_clock = lacks_clock;
}

static void
log_disagreements(struct poller *poller, struct arena *arena)
{
	struct str rest = effective_disagreements(poller->effective, arena), line;

	if (str_eq(rest, poller->disagreements))
		return;
	arena_clear(poller->logged_arena);
	poller->disagreements = arena_str(poller->logged_arena, rest);
	while (str_next_word(&rest, "\n", &line))
		log_warning("%.*s", STR_ARG(line));
}

struct probe
poller_ask(struct poller *poller, struct task *task)
{
	struct probe probe;
	int64_t pause_ms;

	evtimer_del(poller->timer);
	effective_begin_probe(poller->effective, task);
	probe = probe_run(
	    poller->service->superset, poller->http, poller->options, task, &poller->memory);
	pause_ms = effective_end_probe(poller->effective, &probe);
	follow_clock(poller);
	if (!task_is_cancelled(task))
		evtimer_add(poller->timer, TIMEOUT(pause_ms > 0 ? pause_ms : 0));
	return probe;
}

static void
run(struct task *task, void *arg)
{
	struct poller *poller = arg;
	struct probe probe;

	/* Time for each of its three requests, and for the metadata. */
	task_set_deadline(task, clock_ms() + 4 * poller->options->timeout * 1000);
	probe = poller_ask(poller, task);
	if (task_is_cancelled(task))
		return;
	metric_count(&polls, probe.flags_error == NULL ? "ok" : "failed", NULL);
	log_errors(poller, &probe);
	log_disagreements(poller, task_arena(task));
}

static void
on_timer(evutil_socket_t fd UNUSED, short what UNUSED, void *arg)
{
	struct poller *poller = arg;

	service_hold(poller->service, task_arena(task_spawn(poller->reactor, run, poller)));
}

static void
poller_fini(void *arg)
{
	struct poller *poller = arg;

	event_free(poller->timer);
	if (poller == clock_owner)
		clock_owner = NULL;
}

struct poller *
poller_new(struct reactor *reactor, struct http_client *http, struct service *service,
    const struct superset_options *options)
{
	struct poller *poller = ARENA_NEW(service->arena, struct poller);

	*poller = (struct poller){ .reactor = reactor,
		.http = http,
		.service = service,
		.options = options,
		.effective = superset_effective(service->superset),
		.timer = must(evtimer_new(reactor->base, on_timer, poller)),
		.logged_arena = arena_child(service->arena),
		.disagreements = STR("") };
	arena_defer(service->arena, poller_fini, poller);
	if (options->url != NULL)
		evtimer_add(poller->timer, &(struct timeval){ 0 });
	return poller;
}

void
poller_set_process_clock(struct poller *poller)
{
	clock_owner = poller;
	follow_clock(poller);
}
