#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/log.h"
#include "cli/audit_print.h"
#include "cli/command.h"
#include "cli/terminal.h"

#define DEFAULT_SLOW_MS 1000

/* Short enough for the line not to wrap, which would leave a part of it behind. */
#define PROGRESS_NAME_CHARACTERS 20
#define ERASE_LINE "\r\033[K"

static void
show_progress(void *arg, const char *user, size_t done, size_t count)
{
	const struct findings *findings = arg;
	struct arena *arena = arena_new();

	fprintf(stderr, ERASE_LINE "dashboard %" PRId64 " as %s", findings->dashboard.id,
	    terminal_safe(arena, str_first_characters(str_from(user), PROGRESS_NAME_CHARACTERS)));
	if (count > 0)
		fprintf(stderr, ": filter %zu of %zu", done + 1, count);
	arena_free(arena);
}

/* Frees the findings, if there are any. */
static void
examine(struct audit *audit, struct audit_report *report, struct findings *findings)
{
	if (findings == NULL)
		return;
	audit->arg = findings;
	audit_fill(audit, findings);
	if (audit->progress != NULL)
		fputs(ERASE_LINE, stderr);
	if (audit->halt == NULL || findings->count > 0)
		report_add(report, findings);
	findings_free(findings);
}

static int
run(struct runtime *rt, const struct invocation *in)
{
	struct audit audit = { .arena = rt->arena,
		.reactor = rt->reactor,
		.service = rt->service,
		.slow_ms = DEFAULT_SLOW_MS,
		.progress = isatty(STDERR_FILENO) ? show_progress : NULL };
	struct audit_report report = { &audit, &rt->settings->superset, .json = in->json };
	struct findings *findings;

	if (in->slow != NULL &&
	    (!str_to_int(str_from(in->slow), &audit.slow_ms) || audit.slow_ms < 0)) {
		complain("--slow takes a number of milliseconds");
		return EXIT_USAGE;
	}

	/* The operator runs an audit to learn whether an unknown schema revision is safe. */
	rt->settings->superset.accepts_any_revision = true;

	/* The report gives every cause that the log would, and only once. */
	if (rt->settings->log_level != LOG_LEVEL_DEBUG)
		log_set_level(LOG_LEVEL_ERROR);

	/* Look up every name first, so that a typo is reported before the long work. */
	for (int i = 0; i < in->user_count; i++)
		audit_add_user(&audit, in->users[i]);
	for (int i = 0; i < in->operand_count; i++)
		findings_free(audit_named_dashboard(&audit, in->operands[i]));
	if (in->user_count == 0)
		audit_choose_users(&audit);
	if (audit.halt != NULL)
		return complain("%s", terminal_safe(rt->arena, str_from(audit.halt)));

	report_begin(&report);
	for (int i = 0; i < in->operand_count; i++)
		examine(&audit, &report, audit_named_dashboard(&audit, in->operands[i]));
	for (int64_t id = 0;
	     in->operand_count == 0 && (findings = audit_next_dashboard(&audit, id)) != NULL;) {
		id = findings->dashboard.id;
		examine(&audit, &report, findings);
	}
	return report_end(&report) ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command command_audit = {
	.name = "audit",
	.synopsis = " [DASHBOARD...] [--user NAME]... [--slow MS] [--json]",
	.summary =
	    "Compare access and dropdowns with the live Superset's, and find faulty filters.",
	.max_operands = INT_MAX,
	.options = OPTION_USERS | OPTION_SLOW | OPTION_JSON,
	.run = run,
};
