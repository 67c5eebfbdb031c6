#include "pg/listen.h"

static bool
send_statements(PGconn *pg, const char *const *statements)
{
	for (; *statements != NULL; statements++)
		if (!PQsendQueryParams(pg, *statements, 0, NULL, NULL, NULL, NULL, 0))
			return false;
	return PQpipelineSync(pg) && PQflush(pg) == 0;
}

/* Take as many of their results as have come; false if one is an error. */
static bool
follow_statements(PGconn *pg, const struct pg_listener *listener, bool *is_ready)
{
	bool fit = true;

	while (fit && !*is_ready && !PQisBusy(pg)) {
		PGresult *result = PQgetResult(pg);

		fit = PQstatus(pg) == CONNECTION_OK &&
		    (result == NULL || PQresultStatus(result) != PGRES_FATAL_ERROR);
		if ((*is_ready = PQresultStatus(result) == PGRES_PIPELINE_SYNC))
			listener->on_ready(listener->arg);
		PQclear(result);
	}
	return fit;
}

const char *
pg_listen(struct task *task, const struct pg_listener *listener)
{
	const char *cause;
	PGconn *pg = pg_connect(task, listener->login, &cause);
	bool is_ready = false, fit;

	if (pg == NULL)
		return cause;
	fit = send_statements(pg, listener->statements);
	while (fit &&
	    (pg_has_unread_record(pg) ||
		task_wait_fd(task, PQsocket(pg), EV_READ, CLOCK_NEVER) == TASK_READY)) {
		fit = PQconsumeInput(pg) && follow_statements(pg, listener, &is_ready);
		for (PGnotify *notice; (notice = PQnotifies(pg)) != NULL; PQfreemem(notice))
			listener->on_notice(listener->arg, str_from(notice->extra));
	}
	cause = pg_last_error(task_arena(task), pg);
	PQfinish(pg);
	return cause;
}
