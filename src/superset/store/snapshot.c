#include "superset/store/snapshot.h"
#include "loop/wait_list.h"
#include "pg/rows.h"

/* How long a call waits for others' round trips, in the hope of sharing a snapshot. */
#define SHARE_WAIT_MS 5

/* After so long without a snapshot, something has probably been written... */
#define LIKELY_WRITE_MS 2

/* ...unless so many snapshots in a row have found nothing written. */
#define QUIET_SNAPSHOTS 16

struct fixed_sql {
	struct str key;
	const char *sql;
};

struct snapshots {
	struct arena *arena;
	struct fixed_sql *fixed;
	size_t fixed_count;
	struct changes *changes;
	struct metadata_cache *cache;
	bool uses_signal;

	/* Snapshots are numbered before they are asked for. */
	uint64_t count, newest_number;
	struct versions newest;
	int64_t last_asked_ms;
	uint64_t count_at_change;
	size_t in_flight;
	struct wait_list waiters;
};

static const char begin_sql[] = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";

/* Planning the statements of a call would take longer than running them, and so would forking
 * workers. */
static const char describe_sql[] =
    "SELECT" CHANGES_DESCRIPTION ", set_config('plan_cache_mode', 'force_generic_plan', true),"
    " set_config('max_parallel_workers_per_gather', '0', true),"
    " set_config('jit', 'off', true), " PG_WATCH_CLIENT;

struct snapshots *
snapshots_new(struct arena *arena)
{
	struct snapshots *s = ARENA_NEW(arena, struct snapshots);

	s->arena = arena;
	s->changes = changes_new(arena);
	s->cache = metadata_cache_new(arena, s->changes);
	return s;
}

void
snapshots_use_signal(struct snapshots *s, bool uses_signal)
{
	s->uses_signal = uses_signal;
}

const char *
snapshot_fixed_sql(struct metadata *m, struct str key, const char *sql)
{
	struct snapshots *s = m->snapshots;

	for (size_t i = 0; i < s->fixed_count; i++)
		if (str_eq(s->fixed[i].key, key))
			return s->fixed[i].sql;
	if (sql == NULL)
		return NULL;
	*ARENA_PUSH(s->arena, s->fixed, s->fixed_count) =
	    (struct fixed_sql){ arena_str(s->arena, key), arena_cstr(s->arena, str_from(sql)) };
	return s->fixed[s->fixed_count - 1].sql;
}

/* Run the batch as prepared statements.  The rows from `first' on are for keep_rows(). */
static bool
run_to_keep(struct metadata *m, struct statement_batch *batch, size_t first)
{
	for (size_t i = 0; i < batch->count; i++) {
		batch->items[i].prepare = true;
		batch->items[i].gives_rows_away = i >= first;
	}
	return batch->count == 0 || metadata_run(m, batch->items, batch->count);
}

static void
keep_rows(struct metadata *m, const struct statement_batch *batch, size_t first)
{
	for (size_t i = first; i < batch->count; i++)
		if (batch->items[i].rows != NULL)
			metadata_cache_put(
			    m->snapshots->cache, m->arena, &batch->items[i], &m->versions);
}

/* Fill in what is cached, and return the rest. */
static struct statement_batch
take_cached(struct metadata *m, struct pg_statement *wanted, size_t count)
{
	struct statement_batch unread = { 0 };

	for (size_t i = 0; i < count; i++) {
		wanted[i].rows = NULL;
		if (!metadata_cache_get(m->snapshots->cache, m->arena, &wanted[i], &m->versions))
			*ARENA_PUSH(m->arena, unread.items, unread.count) = wanted[i];
	}
	return unread;
}

static void
add_expected(struct metadata *m, struct statement_batch *batch)
{
	for (size_t i = 0; i < m->expected.count; i++) {
		const struct pg_statement *statement = &m->expected.items[i];

		if (!statement_batch_has(batch, statement) &&
		    !metadata_cache_has(m->snapshots->cache, m->arena, statement, &m->versions))
			*ARENA_PUSH(m->arena, batch->items, batch->count) = *statement;
	}
	m->expected = (struct statement_batch){ 0 };
}

static bool
read_rest(
    struct metadata *m, struct pg_statement *wanted, size_t count, struct statement_batch unread)
{
	if (unread.count > 0 && m->versions.epoch != EPOCH_NONE)
		add_expected(m, &unread);
	if (unread.count > 0 && m->is_prefetch_due) {
		m->is_prefetch_due = false;
		metadata_cache_prefetch(
		    m->snapshots->cache, m->arena, &m->user_statement, &m->versions, &unread);
	}
	run_to_keep(m, &unread, 0);
	keep_rows(m, &unread, 0);
	for (size_t i = 0, next = 0; i < count && next < unread.count; i++)
		if (wanted[i].rows == NULL)
			wanted[i].rows = unread.items[next++].rows;
	return m->error.code == ERROR_NONE;
}

bool
snapshot_is_watched(struct metadata *m, const char *sql)
{
	return m->versions.epoch != EPOCH_NONE &&
	    !changes_any_write_voids(m->snapshots->changes, &m->versions, sql);
}

bool
snapshot_run_cached(struct metadata *m, struct pg_statement *wanted, size_t count)
{
	struct statement_batch unread;

	if (m->versions.epoch == EPOCH_NONE)
		return run_to_keep(m, &(struct statement_batch){ wanted, count }, count);
	for (size_t i = 0; i < count; i++)
		prefetch_list_add(&m->prefetch, &wanted[i]);
	unread = take_cached(m, wanted, count);
	if (m->is_shared && unread.count > 0) {
		if (!snapshot_stop_sharing(m))
			return false;
		unread = take_cached(m, wanted, count);
	}
	for (size_t i = 0; m->is_shared && i < count; i++)
		statement_batch_add_copy(m->arena, &m->shared_reads, &wanted[i]);
	return read_rest(m, wanted, count, unread);
}

/*
 * A server that crashed may use a transaction's number again.  That ends each direct
 * connection, so a new one starts afresh; behind a pooler it would go unseen.
 */
static bool
trusts_description(const struct pg_conn *conn)
{
	return conn->direct && conn->reused;
}

/* `m->versions' are those of the snapshot that was `known' when the batch was sent. */
static void
enter_epoch(struct metadata *m, struct str known, const PGresult *described, const PGresult *signal)
{
	struct changes *changes = m->snapshots->changes;
	struct pg_rows row = pg_rows(described);
	struct str description =
	    trusts_description(m->session.conn) && pg_next_row(&row) ? pg_take_str(&row) : STR_NONE;

	if (description.len > 0 && str_eq(description, known))
		return;
	m->snapshots->count_at_change = m->snapshots->count;
	if (description.len == 0 || !str_eq(description, changes_description(changes)))
		changes_enter(changes, description, signal);
	m->versions = *changes_latest(changes);
	m->is_prefetch_due = true;
}

/* Every call needs these, so they go with BEGIN unless they will probably be in the cache. */
static void
add_essential(struct metadata *m, const struct pg_statement *statement, bool expects_write,
    struct statement_batch *batch)
{
	const struct snapshots *s = m->snapshots;

	if (statement != NULL && statement->sql != NULL &&
	    ((expects_write && changes_any_write_voids(s->changes, &m->versions, statement->sql)) ||
		!metadata_cache_has(s->cache, m->arena, statement, &m->versions)))
		*ARENA_PUSH(m->arena, batch->items, batch->count) = *statement;
}

static void
publish(struct snapshots *s, uint64_t number, const struct versions *versions)
{
	if (versions->epoch != EPOCH_NONE && number > s->newest_number) {
		s->newest_number = number;
		s->newest = *versions;
	}
	wait_list_wake(&s->waiters);
}

/* The session is connected.  It prefetches on the guess that nothing has changed. */
static bool
take_own(struct metadata *m, const struct pg_statement *first)
{
	struct snapshots *s = m->snapshots;
	struct str known = trusts_description(m->session.conn) ?
	    arena_str(m->arena, changes_description(s->changes)) :
	    STR_NONE;
	bool expects_write = known.len == 0 ||
	    (s->count - s->count_at_change < QUIET_SNAPSHOTS &&
		clock_ms() - s->last_asked_ms >= LIKELY_WRITE_MS);
	struct statement_batch batch = { 0 };
	uint64_t number = ++s->count;
	size_t kept;

	s->last_asked_ms = clock_ms();
	m->versions = *changes_latest(s->changes);
	ARENA_PUSH(m->arena, batch.items, batch.count)->sql = begin_sql;
	ARENA_PUSH(m->arena, batch.items, batch.count)->sql = describe_sql;
	if (s->uses_signal)
		*ARENA_PUSH(m->arena, batch.items, batch.count) =
		    changes_statement(s->changes, m->arena, known);
	kept = batch.count;
	add_essential(m, first, expects_write, &batch);
	add_essential(m, &m->user_statement, expects_write, &batch);
	metadata_cache_prefetch(s->cache, m->arena, &m->user_statement, &m->versions, &batch);
	s->in_flight++;
	if (run_to_keep(m, &batch, kept))
		enter_epoch(m, known, batch.items[1].rows, kept > 2 ? batch.items[2].rows : NULL);
	else if (m->session.sqlstate != NULL)
		s->uses_signal = false;
	s->in_flight--;
	keep_rows(m, &batch, kept);
	publish(s, number, &m->versions);
	return m->error.code == ERROR_NONE;
}

static bool
has_all_cached(struct metadata *m)
{
	return metadata_cache_has_prefetch(
	    m->snapshots->cache, m->arena, &m->user_statement, &m->snapshots->newest);
}

/* A snapshot with a number above `arrival' was asked for after the call came. */
static bool
share_newest(struct metadata *m, uint64_t arrival)
{
	if (m->snapshots->newest_number <= arrival || !has_all_cached(m))
		return false;
	pg_session_end(&m->session);
	m->versions = m->snapshots->newest;
	return m->is_shared = true;
}

/* When the round trips under way end, one waiter takes a snapshot, and the others wait for that. */
static void
wait_for_others(struct metadata *m, uint64_t arrival)
{
	struct snapshots *s = m->snapshots;
	int64_t until = clock_ms() + SHARE_WAIT_MS;

	m->is_held = true;
	while (s->in_flight > 0 && s->newest_number <= arrival &&
	    wait_list_park(&s->waiters, m->session.task, until) == TASK_READY)
		continue;
	m->is_held = false;
}

bool
snapshot_begin(struct metadata *m, const struct pg_statement *first, bool may_share)
{
	uint64_t arrival = m->snapshots->count;

	m->is_closed = false;
	if (may_share && m->snapshots->in_flight > 0 && has_all_cached(m)) {
		wait_for_others(m, arrival);
		if (share_newest(m, arrival))
			return true;
	}

	/* Connect first: calls ahead in the queue may read what this call needs. */
	if (!metadata_connect(m))
		return false;

	/* A new connection must begin an epoch: see trusts_description(). */
	return (may_share && m->session.conn->reused && share_newest(m, arrival)) ||
	    take_own(m, first);
}

static bool
are_same_rows(const PGresult *one, const PGresult *other)
{
	struct pg_rows a = pg_rows(one), b = pg_rows(other);

	if (PQntuples(one) != PQntuples(other) || PQnfields(one) != PQnfields(other))
		return false;
	while (pg_next_row(&a) && pg_next_row(&b))
		for (int i = 0; i < PQnfields(one); i++) {
			struct str x = pg_take_str(&a), y = pg_take_str(&b);

			if (!str_eq(x, y) || (x.ptr == NULL) != (y.ptr == NULL))
				return false;
		}
	return true;
}

bool
snapshot_stop_sharing(struct metadata *m)
{
	const struct statement_batch *before = &m->shared_reads;
	struct pg_statement *again = arena_array(m->arena, before->count, sizeof(*again));

	m->is_shared = false;
	for (size_t i = 0; i < before->count; i++)
		again[i] = before->items[i];
	if (!snapshot_begin(m, before->items, false) ||
	    !read_rest(m, again, before->count, take_cached(m, again, before->count))) {
		m->is_outdated = m->error.code == ERROR_METADATA && m->session.sqlstate != NULL;
		return false;
	}
	for (size_t i = 0; i < before->count; i++)
		m->is_outdated |= !are_same_rows(before->items[i].rows, again[i].rows);
	return !m->is_outdated ||
	    metadata_stop(m, ERROR_BUSY, "the metadata changed while the call read it");
}

static bool
has_same_roles(const struct user *user, struct pg_rows row)
{
	struct user now = { 0 };

	if (!pg_next_row(&row))
		return false;
	user_take(&now, &row);
	return str_eq(now.id, user->id) && str_eq(now.role_ids, user->role_ids) &&
	    str_eq(now.editor_ids, user->editor_ids) && str_eq(now.ruled_ids, user->ruled_ids) &&
	    now.is_admin == user->is_admin && now.has_all_data == user->has_all_data;
}

bool
snapshot_resume(struct metadata *m)
{
	struct pg_statement batch[] = { { .sql = begin_sql }, { .sql = describe_sql },
		{ .sql = "SELECT " SNAPSHOT_REVISION }, m->user_statement };
	struct pg_rows revision;

	metadata_close(m);
	if (m->error.code != ERROR_NONE)
		return false;
	m->is_closed = false;
	if (!run_to_keep(m, &(struct statement_batch){ batch, nitems(batch) }, nitems(batch)))
		return false;
	revision = pg_rows(batch[2].rows);
	return (pg_next_row(&revision) && str_eq(pg_take_str(&revision), m->revision) &&
		   has_same_roles(&m->user, pg_rows(batch[3].rows))) ||
	    metadata_stop(m, ERROR_BUSY, "the user or the schema changed while Superset was asked");
}

void
snapshot_leave(struct metadata *m)
{
	if (m->versions.epoch != EPOCH_NONE && m->error.code == ERROR_NONE &&
	    m->user_statement.sql != NULL)
		metadata_cache_put_prefetch(m->snapshots->cache, &m->user_statement, &m->prefetch);
	m->versions.epoch = EPOCH_NONE;
	m->is_shared = false;
}

struct pg_statement
snapshot_signal_statement(struct metadata *m)
{
	return m->snapshots->uses_signal ?
	    changes_statement(m->snapshots->changes, m->arena, STR_NONE) :
	    (struct pg_statement){ 0 };
}
