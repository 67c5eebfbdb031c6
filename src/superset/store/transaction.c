#include "superset/store/transaction.h"
#include "superset/store/parameters.h"

#define LOCK_WAIT "5s"

/* What transaction_begin() queues: BEGIN and the settings. */
#define BEGIN_STATEMENTS 2

static const char settings_sql[] =
    "SELECT set_config('plan_cache_mode', 'force_generic_plan', true),"
    " set_config('jit', 'off', true), set_config('lock_timeout', '" LOCK_WAIT
    "', true), " PG_WATCH_CLIENT;
static const char lock_wait_sql[] = "SELECT set_config('lock_timeout', $1, true)";

#define ADVISORY(action) "SELECT pg_advisory_" action "(hashtext('facetd.' || $1), $2::int)"

static bool
is_dry_run(const struct metadata *m)
{
	return m->attempt != NULL && m->attempt->is_dry_run;
}

static const char *
end_sql(const struct metadata *m)
{
	return is_dry_run(m) ? "ROLLBACK" : "COMMIT";
}

static enum error_code
unconfirmed(const struct metadata *m)
{
	return is_dry_run(m) ? ERROR_METADATA : ERROR_COMMIT_UNCONFIRMED;
}

void
transaction_add(struct metadata *m, struct pg_statement statement)
{
	statement.prepare = true;
	pg_session_queue(&m->session, statement);
}

static bool
may_write(struct metadata *m)
{
	if (m->attempt != NULL && m->attempt->fell_short)
		metadata_stop(m, ERROR_BUSY, "the call must start again, with all columns");
	return m->error.code == ERROR_NONE;
}

bool
transaction_begin(struct metadata *m)
{
	metadata_close(m);
	if (!may_write(m))
		return false;
	transaction_add(m, (struct pg_statement){ .sql = "BEGIN ISOLATION LEVEL READ COMMITTED" });
	transaction_add(m, (struct pg_statement){ .sql = settings_sql });
	m->is_closed = false;
	m->is_writing = true;
	m->session.job_kind = JOB_LONG;
	return true;
}

bool
transaction_before_write(struct metadata *m)
{
	if (!may_write(m))
		return false;
	if (!task_may_wait(m->session.task))
		return metadata_stop_interrupted(m);
	task_defer_refusal(m->session.task, true);
	return true;
}

void
transaction_after_write(struct metadata *m, bool may_be_written)
{
	task_defer_refusal(m->session.task, false);
	if (m->attempt != NULL)
		m->attempt->has_written |= may_be_written && !is_dry_run(m);
}

void
transaction_lock(struct metadata *m, const char *name, int64_t id)
{
	transaction_add(m, PG_PREPARED(ADVISORY("xact_lock"), name, parameter_id(m->arena, id)));
}

bool
transaction_send(struct metadata *m)
{
	return metadata_run(m, &(struct pg_statement){ .sql = "(those queued)" }, 0);
}

enum error_code
transaction_commit(struct metadata *m)
{
	bool is_confirmed;

	if (!transaction_before_write(m))
		return ERROR_METADATA;
	is_confirmed = metadata_run(
	    m, &(struct pg_statement){ .sql = end_sql(m), .keeps_read_ahead = true }, 1);
	transaction_after_write(m, true);
	return is_confirmed ? ERROR_NONE : unconfirmed(m);
}

/*
 * The session holds the lock between the two transactions.  That is safe behind a pooler, which
 * cannot give the server's connection to another client in the middle of a round trip.
 */
bool
transaction_commit_keeping_lock(struct metadata *m, const char *name, int64_t id)
{
	const char *key[] = { name, parameter_id(m->arena, id) };
	struct pg_statement batch[] = {
		/* Deferred triggers run first, so that COMMIT does not fail and strand the lock. */
		{ .sql = "SET CONSTRAINTS ALL IMMEDIATE" },
		PG_STATEMENT(ADVISORY("lock"), key),
		{ .sql = "COMMIT AND CHAIN" },
		PG_STATEMENT(ADVISORY("xact_lock"), key),
		PG_STATEMENT(ADVISORY("unlock"), key),

		/* If a prepared statement fails or is skipped, its connection is closed. */
		{ .sql = settings_sql, .prepare = true },
	};
	bool is_confirmed;

	if (!transaction_before_write(m))
		return false;
	is_confirmed = metadata_run(m, batch, nitems(batch));
	transaction_after_write(m, true);
	return is_confirmed;
}

/*
 * A COMMIT that stood behind a waiting write would run even if the call had been cancelled
 * meanwhile.  So it goes with the writes only as long as none of them meets a lock.
 */
enum error_code
transaction_save(struct metadata *m)
{
	struct pg_session *s = &m->session;
	struct pg_statement commit = { .sql = end_sql(m) };
	struct pg_queue writes;
	enum error_code code;

	if (m->error.code != ERROR_NONE || m->is_closed)
		return transaction_send(m) ? ERROR_NONE : ERROR_METADATA;
	if (!metadata_connect(m) || !transaction_before_write(m))
		return ERROR_METADATA;
	writes = pg_session_unqueue(s, s->has_begun ? 0 : BEGIN_STATEMENTS);
	transaction_add(m, (struct pg_statement){ .sql = "SAVEPOINT writes" });
	transaction_add(m, PG_PREPARED(lock_wait_sql, "1ms"));
	pg_session_queue_again(s, writes, true);
	transaction_add(m, PG_PREPARED(lock_wait_sql, LOCK_WAIT));
	m->is_held = true;
	code = pg_session_run(s, &commit, 1);
	m->is_held = false;
	transaction_after_write(m, !s->refused_queued);
	if (code == ERROR_NONE)
		return ERROR_NONE;
	if (!s->refused_queued || !str_is(str_from(s->sqlstate), SQLSTATE_LOCK_TIMEOUT)) {
		metadata_stop(m, error_ends_call(code) ? code : ERROR_METADATA, s->error);
		return s->refused_queued ? ERROR_METADATA : unconfirmed(m);
	}

	/* After a failure, it is unclear which statements the server has prepared. */
	pg_session_queue(s, (struct pg_statement){ .sql = "ROLLBACK TO writes" });
	pg_session_queue_again(s, writes, false);
	return transaction_send(m) ? transaction_commit(m) : ERROR_METADATA;
}
