/* The file's flags, limits and time zone, against those that Superset tells. */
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
	check->features = effective_now(superset_effective(rt->service->superset)).features;
	check->needs_features = stated->url == NULL || stated->assume_features;
}
