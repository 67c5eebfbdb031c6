/* The settings that describe Superset: its links, and the flags, limits and time zone it tells. */
#include "base/url.h"
#include "cli/check.h"
#include "superset/store/wall_clock.h"

static void
check_flags(struct check *check, const struct probe *probe)
{
	if (probe->flags_error == NULL) {
		check_report(check, PASS, "feature flags: read from Superset");
	} else if (check->runtime->settings->superset.assume_features) {
		check_report(check, NOTE, "feature flags: taken from features, unconfirmed: %s",
		    probe->flags_error);
	} else {
		check_report(check, FAIL,
		    "feature flags: cannot be read, so whatever depends on one is refused: %s",
		    probe->flags_error);
		check_advise(
		    "Let facetd reach that page, or copy the flags to features and set assume_features = yes.");
	}
}

static void
check_clock(struct check *check, struct arena *arena, const struct probe *probe)
{
	if (probe->clock_error == NULL)
		check_report(check, PASS, "clock: Superset's is at UTC%s",
		    wall_clock_offset_text(arena, probe->utc_offset));
	else if (check->runtime->settings->superset.time_zone == NULL)
		check_report(check, NOTE,
		    "clock: set time_zone, or relative time ranges are refused: %s",
		    probe->clock_error);
}

static void
ask(struct task *task, void *arg)
{
	struct check *check = arg;
	struct probe probe = poller_ask(check->runtime->configured->poller, task);
	struct str line,
	    rest = effective_disagreements(
		superset_effective(check->runtime->service->superset), task_arena(task));

	check_flags(check, &probe);
	check_clock(check, task_arena(task), &probe);
	while (str_next_word(&rest, "\n", &line))
		check_report(check, FAIL, "%.*s", STR_ARG(line));
}

/* Containers and clusters give names that public DNS cannot have. */
static bool
is_internal_name(struct str authority)
{
	struct str host = str_trim(url_host(authority, &(int){ 0 }), "."), last = host, before,
		   after;

	while (str_cut(last, ".", &before, &after))
		last = after;
	if (last.len == host.len)
		return !str_contains(host, ":") && !url_is_loopback(authority);
	return str_index_nocase(last, WORDS("internal", "local", "svc")) >= 0;
}

/* A link to loopback is right for as long as facetd, too, serves only this machine. */
static void
check_links(struct check *check)
{
	const struct settings *s = check->runtime->settings;
	const char *start = s->superset.public_url;
	struct str host = url_split(str_from(start)).authority;
	bool serves_others = s->http.public_url != NULL &&
	    !url_is_loopback(url_split(str_from(s->http.public_url)).authority);

	if (start == NULL)
		check_report(
		    check, NOTE, "links: they are relative, so they do not open from a chat");
	else if (is_internal_name(host))
		check_report(check, NOTE,
		    "links: they start with %s, a name that only the inside network knows", start);
	else if (serves_others && url_is_loopback(host))
		check_report(check, NOTE,
		    "links: they start with %s, which opens only on this machine", start);
	else {
		check_report(check, PASS, "links: they start with %s", start);
		return;
	}
	check_advise("Set public_url in [superset] to the address at which people open Superset.");
}

void
check_superset_settings(struct check *check)
{
	struct runtime *rt = check->runtime;
	const struct superset_options *stated = &rt->settings->superset;

	if (stated->url != NULL)
		runtime_run_task(rt, ask, check);
	else if (stated->time_zone == NULL)
		check_report(check, NOTE,
		    "clock: set time_zone or url, or relative time ranges are refused");
	if (stated->url == NULL && stated->features.dashboard_rbac == FEATURE_ON)
		check_report(check, NOTE,
		    "feature flags: set url to confirm DASHBOARD_RBAC; if Superset has it off, any user"
		    " who can make a dashboard can read any dataset");
	check_links(check);
	check->features = effective_now(superset_effective(rt->service->superset)).features;
	check->needs_features = stated->url == NULL || stated->assume_features;
}
