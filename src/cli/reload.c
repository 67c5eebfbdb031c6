#include <signal.h>

#include "base/log.h"
#include "base/metrics.h"
#include "cli/reload.h"
#include "loop/systemd.h"

static struct metric_family reloads = { "facetd_reloads_total",
	"Reloads, by whether the new settings were taken.", .kind = METRIC_COUNTER, { "outcome" } };

static const struct metadata *
try_service(struct task *task, struct configured_service *configured)
{
	const char *user = configured->service.fixed_user;

	return runtime_try_metadata(task, &configured->service,
	    user != NULL ? user : configured->settings->auth.dev_user, &configured->site_size);
}

/* If the old settings fail too, the new ones are no worse and may be urgent, so take them. */
static const char *
try_metadata(struct task *task, struct configured_service *next, struct configured_service *current)
{
	const struct metadata *tried = try_service(task, next);

	if (tried->error.code == ERROR_NONE || try_service(task, current)->error.code != ERROR_NONE)
		return NULL;
	return arena_printf(task_arena(task),
	    "with the new settings, Superset's metadata cannot be used: %s", tried->error.for_log);
}

static void
refuse(const char *errors)
{
	struct str rest = str_from(errors), line;

	while (str_next_word(&rest, "\n", &line))
		log_error("%.*s", STR_ARG(line));
	log_error("not reloaded: the old settings stay");
}

static void
reload_once(struct task *task, struct reload *reload)
{
	struct runtime *rt = reload->runtime;
	const char *errors = NULL;
	struct configured_service *next = configured_service_new(
	    rt->reactor, rt->http, rt->config_path, task_arena(task), &errors);

	if (next != NULL) {
		next->service.fixed_user = rt->service->fixed_user;
		next->service.started_ms = rt->service->started_ms;
		effective_inherit(superset_effective(next->service.superset),
		    superset_effective(rt->service->superset));
		errors = try_metadata(task, next, rt->configured);
	}

	/* After a cancellation both tries fail, which proves nothing about the new settings. */
	if (task_is_cancelled(task))
		errors = "the server is stopping";
	else if (next != NULL && errors == NULL && reload->prepare != NULL)
		errors = reload->prepare(reload->arg, next->settings, task_arena(task));
	if (errors != NULL)
		refuse(errors);
	if (errors != NULL && next != NULL)
		service_release(&next->service);
	if (task_is_cancelled(task))
		return;
	metric_count(&reloads, errors == NULL ? "ok" : "refused", NULL);
	/* Extensions have files of their own, which are read again either way. */
	runtime_switch(rt, errors == NULL ? next : rt->configured);
	if (reload->follow != NULL)
		reload->follow(reload->arg);
	if (errors == NULL)
		log_info("reloaded");
}

static void start(struct reload *);

static void
run(struct task *task, void *arg)
{
	struct reload *reload = arg;

	systemd_notify_reloading();
	reload_once(task, reload);
	if (reload->signal != NULL)
		systemd_notify("READY=1");
	reload->is_running = false;
	if (reload->is_wanted && !task_is_cancelled(task))
		start(reload);
}

/* A signal that comes meanwhile may tell of a later change, so it gets a reload of its own. */
static void
start(struct reload *reload)
{
	reload->is_wanted = reload->is_running;
	if (reload->is_running)
		return;
	reload->is_running = true;
	task_spawn(reload->runtime->reactor, run, reload);
}

static void
on_signal(evutil_socket_t number UNUSED, short what UNUSED, void *reload)
{
	start(reload);
}

void
reload_on_signal(struct reload *reload)
{
	reload->signal =
	    must(evsignal_new(reload->runtime->reactor->base, SIGHUP, on_signal, reload));
	evsignal_add(reload->signal, NULL);
}

void
reload_ignore_signal(struct reload *reload)
{
	event_free(reload->signal);
	reload->signal = NULL;
	reload->is_wanted = false;
	signal(SIGHUP, SIG_IGN);
}
