#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/command.h"
#include "superset/store/own_schema.h"

#define MIGRATION_MS 600000

struct migration {
	const struct service *service;
	int status;
};

static int
migrate(const struct service *service, struct task *task)
{
	/* The snapshot shows that the database is Superset's, and no replica. */
	struct metadata *m = metadata_open_anonymous(service->superset, task);
	struct pg_session session = { .pool = m->session.pool, .task = task };
	int64_t found, latest = own_schema_definition.count;

	metadata_close(m);
	if (m->error.code != ERROR_NONE)
		return complain("cannot read Superset's metadata: %s", m->error.for_log);
	task_set_deadline(task, clock_ms() + MIGRATION_MS);
	if (!pg_migrate(&session, &own_schema_definition, &found))
		return complain("cannot prepare the schema facetd: %s%s", session.error,
		    str_is(str_from(session.sqlstate), SQLSTATE_NO_PRIVILEGE) ?
			"; run role.sql, which gives facetd's role that schema" :
			"");
	printf("The schema facetd %s at migration %" PRId64 ".\n",
	    found == latest ? "was already" : "is now", latest);
	return EXIT_SUCCESS;
}

static void
run_task(struct task *task, void *arg)
{
	struct migration *migration = arg;

	migration->status = migrate(migration->service, task);
}

static int
run(struct runtime *rt, UNUSED const struct invocation *in)
{
	struct migration migration = { rt->service, EXIT_FAILURE };

	runtime_run_task(rt, run_task, &migration);
	return migration.status;
}

const struct command command_migrate = {
	.name = "migrate",
	.synopsis = "",
	.summary = "Make or update the schema facetd, which holds sign-ins and history.",
	.run = run,
};
