#include "cli/search_preparer.h"
#include "base/log.h"
#include "service/registry.h"
#include "superset/search/index.h"
#include "superset/search/viewers.h"

#define TIME_LIMIT_MS 600000

/* How long to wait if the metadata could not be read when the settings were. */
#define RETRY_MS 60000

static void
prepare(struct metadata *m, const struct task *task)
{
	int64_t started_ms = clock_ms();

	m = search_index_prepare(m);

	/* The views come last, so that words which overflow the cache do not push them out. */
	if (viewer_counts_renew(m) != NULL)
		log_info("search is ready: its words and views took %lld ms to read",
		    (long long)(clock_ms() - started_ms));
	else if (!task_is_cancelled(task))
		log_warning("cannot read the words and views for search: %s", m->error.for_log);
}

static void
run(struct task *task, void *arg)
{
	struct search_preparer *preparer = arg;
	struct service *service = preparer->runtime->service;
	struct metadata *m;
	enum site_size size;

	if (task != preparer->task)
		return;
	service_hold(service, task_arena(task));
	task_set_deadline(task, clock_ms() + TIME_LIMIT_MS);
	m = metadata_open_anonymous(service->superset, task);
	if ((size = search_site_size(m)) == SITE_LARGE)
		prepare(m, task);
	if (task != preparer->task)
		return;
	preparer->task = NULL;
	if (size != SITE_SMALL)
		evtimer_add(
		    preparer->timer, TIMEOUT(size == SITE_LARGE ? VIEWERS_RENEW_MS : RETRY_MS));
}

static void
on_timer(evutil_socket_t fd UNUSED, short what UNUSED, void *arg)
{
	struct search_preparer *preparer = arg;

	preparer->task = task_spawn(preparer->runtime->reactor, run, preparer);
}

void
search_preparer_follow(struct search_preparer *preparer)
{
	const struct runtime *rt = preparer->runtime;
	enum site_size size = rt->configured->site_size;

	search_preparer_stop(preparer);
	if (size == SITE_SMALL || rt->settings->superset.hooks == HOOKS_CUSTOM ||
	    tool_registry_find(rt->service->options, STR("search")) == NULL)
		return;
	if (size == SITE_LARGE)
		log_info("reading the words and views for search in the background");
	preparer->timer = must(evtimer_new(rt->reactor->base, on_timer, preparer));
	evtimer_add(preparer->timer, TIMEOUT(size == SITE_LARGE ? 0 : RETRY_MS));
}

void
search_preparer_stop(struct search_preparer *preparer)
{
	if (preparer->task != NULL)
		task_cancel(preparer->task);
	if (preparer->timer != NULL)
		event_free(preparer->timer);
	preparer->task = NULL;
	preparer->timer = NULL;
}
