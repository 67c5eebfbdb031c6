#include "audit/user_audit.h"

bool
user_audit_has_superset(const struct user_audit *ua)
{
	return ua->metadata->user.options->url != NULL;
}

void
user_audit_renew_deadline(const struct audit *audit, struct task *task)
{
	task_set_deadline(task, clock_ms() + audit->service->options->call_timeout * 1000);
}

struct query_result
user_audit_run(const struct user_audit *ua, const struct plan *plan, enum route route)
{
	struct plan *routed = ARENA_NEW(plan->arena, struct plan);
	struct query_result result;

	*routed = *plan;
	routed->route = route;
	user_audit_renew_deadline(ua->audit, ua->task);
	result = warehouse_run(ua->audit->service->warehouses, ua->task, routed);
	if (result.error.code == ERROR_INTERRUPTED)
		result.error.for_log = "no answer came within call_timeout";
	user_audit_renew_deadline(ua->audit, ua->task);
	return result;
}

void
user_audit_note(const struct user_audit *ua, enum topic topic, const char *kind,
    const struct filter_node *node, const char *format, ...)
{
	struct finding finding = { .topic = topic, .kind = kind };

	finding.detail = FORMAT_ARGS(ua->scratch, format);
	findings_add(ua->findings, ua->user, node != NULL ? node->filter : NULL, finding);
}
