#include <stdlib.h>
#include <string.h>

#include "base/cache.h"
#include "base/fold.h"
#include "base/log.h"
#include "base/metrics.h"
#include "superset/store/guest_token.h"
#include "superset/store/metadata.h"
#include "superset/store/snapshot.h"
#include "superset/store/statement_parts.h"

/* Metadata is read in a millisecond, so a long queue drains quickly. */
#define QUEUE_LENGTH 10000
#define QUEUE_TIMEOUT_MS 10000

#define SETTINGS_MAX_BYTES ((size_t)20 * 1024 * 1024)
#define WORDS_MAX_BYTES ((size_t)32 * 1024 * 1024)

struct superset {
	struct arena *arena;
	const struct superset_options *options;
	struct effective *effective;
	struct pg_pool *pool;
	struct http_client *http;
	struct snapshots *snapshots;
	struct cache *settings, *words;
	struct str (*ask_permissions)(struct metadata *);
	const struct release *release; /* as the last call found it */
	size_t schema_id; /* its place in `releases' */

	/* Each schema seen so far.  Calls and cache keys point into them. */
	const struct release **releases;
	size_t release_count;
};

static struct metric_family snapshots_taken = { "facetd_metadata_snapshots_total",
	"Calls, by whether they shared another's snapshot.", METRIC_COUNTER, .labels = { "kind" } };

/* A logical replica is not in recovery, and lags all the same: without end, once it stalls. */
#define IS_SUBSCRIBER \
	" EXISTS (SELECT FROM pg_subscription_rel JOIN pg_class c ON c.oid = srrelid" \
	"  WHERE c.relname IN (" STATEMENTS_ACCESS_TABLES ") AND pg_table_is_visible(c.oid))"

/* to_regclass() would fail on a schema that the role may not use. */
#define HAS_HISTORY \
	" EXISTS (SELECT FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace" \
	"  WHERE n.nspname = 'facetd' AND c.relname = 'history'" \
	"  AND has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT')" \
	"  AND has_table_privilege(c.oid, 'INSERT') AND has_table_privilege(c.oid, 'UPDATE')" \
	"  AND has_table_privilege(c.oid, 'DELETE'))"

static const char revision_sql[] =
    "SELECT " SNAPSHOT_REVISION "," STATEMENTS_TRAITS ","
    " pg_is_in_recovery()," IS_SUBSCRIBER ","
    " NOT current_setting('default_transaction_read_only')::boolean"
    " AND has_table_privilege(to_regclass('key_value'), 'INSERT')"
    " AND has_table_privilege(to_regclass('key_value'), 'UPDATE')"
    " AND has_sequence_privilege(to_regclass('key_value_id_seq'), 'USAGE, UPDATE'),"
    " has_table_privilege(to_regclass('dashboards'), 'UPDATE')"
    " AND has_table_privilege(to_regclass('slices'), 'UPDATE'),"
    " has_table_privilege(to_regclass('dashboards'), 'INSERT')"
    " AND has_table_privilege(to_regclass('dashboard_slices'), 'DELETE'),"
    " has_table_privilege(to_regclass('dashboards'), 'DELETE')"
    " AND has_table_privilege(to_regclass('slices'), 'DELETE'),"
    " has_table_privilege(to_regclass('tables'), 'UPDATE')"
    " AND has_table_privilege(to_regclass('sql_metrics'), 'INSERT')," HAS_HISTORY
    "," CHANGES_HAS_SIGNAL;

static const struct pg_statement revision_statement = { .sql = revision_sql };

static const char profile_sql[] =
    "SELECT first_name, last_name, (SELECT string_agg(DISTINCT p.name || ' on ' || v.name, ',')"
    " FROM" PERMISSIONS " WHERE r.role_id = ANY ($2::int[]) AND starts_with(p.name, 'can_')"
    " AND strpos(v.name, ',') = 0) FROM ab_user WHERE id = $1";

/* The struct is allocated, not defined, so this cast is sound. */
static struct user *
writable_user(struct metadata *m)
{
	return (struct user *)&m->user;
}

static void
free_settings(void *cached)
{
	arena_free(((struct cached_settings *)cached)->arena);
}

struct superset *
superset_new(struct arena *arena, struct reactor *reactor, struct http_client *http,
    const struct superset_options *options, struct str (*ask_permissions)(struct metadata *))
{
	struct pg_login *login = pg_login_parse(arena, options->metadata);
	struct superset *superset = ARENA_NEW(arena, struct superset);

	if (login == NULL ||
	    (options->metadata_password.len > 0 &&
		!pg_login_set(login, STR("password"), options->metadata_password)))
		return NULL;
	superset->arena = arena;
	superset->http = http;
	superset->options = options;
	superset->effective = effective_new(arena, options);
	superset->snapshots = snapshots_new(arena);
	superset->settings = cache_new(arena, "dashboards", SETTINGS_MAX_BYTES, free_settings);
	superset->words = cache_new(arena, "search", WORDS_MAX_BYTES, free);
	superset->ask_permissions = ask_permissions;
	superset->pool = pg_pool_new(arena, reactor, "metadata", login,
	    (struct fair_queue_limits){ .slots = (size_t)options->connections,
		.queue_length = QUEUE_LENGTH,
		.wait_ms = QUEUE_TIMEOUT_MS,
		.reserves_slots = true,
		.name = "metadata" });
	return superset;
}

struct effective *
superset_effective(const struct superset *superset)
{
	return superset->effective;
}

bool
metadata_stop(struct metadata *m, enum error_code code, const char *message)
{
	bool is_public = code == ERROR_NO_USER || code == ERROR_UNTRUSTED;

	if (m->error.code == ERROR_NONE)
		m->error = (struct error){ code, is_public ? message : NULL, .for_log = message };
	metadata_close(m);
	return false;
}

bool
metadata_stop_interrupted(struct metadata *m)
{
	return metadata_stop(
	    m, ERROR_INTERRUPTED, "the call was cancelled, refused or out of time");
}

struct arena *
metadata_reserve(struct metadata *m, size_t bytes)
{
	struct arena *reserved = task_reserve(m->session.task, bytes);

	if (reserved == NULL)
		metadata_stop_interrupted(m);
	return reserved;
}

/* After a wait for the metadata database: any other wait closes the snapshot again. */
static bool
end_wait(struct metadata *m, enum error_code code)
{
	m->is_held = false;
	if (code == ERROR_DATABASE && m->is_writing &&
	    str_is(str_from(m->session.sqlstate), SQLSTATE_LOCK_TIMEOUT))
		code = ERROR_LOCKED;
	return code == ERROR_NONE ||
	    metadata_stop(m, error_ends_call(code) ? code : ERROR_METADATA, m->session.error);
}

bool
metadata_connect(struct metadata *m)
{
	m->is_held = true;
	return end_wait(m, pg_session_connect(&m->session));
}

bool
metadata_stop_sharing(struct metadata *m)
{
	return !m->is_shared || snapshot_stop_sharing(m);
}

bool
metadata_run(struct metadata *m, struct pg_statement *batch, size_t count)
{
	if (m->error.code != ERROR_NONE)
		return false;
	if (m->is_closed) {
		log_error("bug: a statement came after its snapshot closed: %.80s", batch->sql);
		return metadata_stop(m, ERROR_METADATA, "the snapshot was already closed");
	}
	if (!metadata_stop_sharing(m))
		return false;
	m->is_held = true;
	return end_wait(m, pg_session_run(&m->session, batch, count));
}

bool
metadata_try_query(
    struct metadata *m, struct pg_statement statement, int limit_ms, struct pg_rows *rows)
{
	struct pg_statement begin[] = { { .sql = "SAVEPOINT optional" },
		{ .sql = arena_printf(m->arena, "SET LOCAL statement_timeout = %d", limit_ms) } };
	struct pg_statement end = { .sql = "ROLLBACK TO optional" };
	enum error_code code;

	if (!metadata_run(m, begin, nitems(begin)))
		return false;
	m->is_held = true;
	if ((code = pg_session_run(&m->session, &statement, 1)) == ERROR_DATABASE)
		log_warning("going on without an optional metadata query: %s", m->session.error);
	if (!end_wait(m, code == ERROR_DATABASE ? ERROR_NONE : code) || !metadata_run(m, &end, 1) ||
	    code != ERROR_NONE)
		return false;
	*rows = pg_rows(statement.rows);
	return true;
}

bool
metadata_run_cached(struct metadata *m, struct pg_statement *batch, size_t count)
{
	return snapshot_run_cached(m, batch, count);
}

void
metadata_prefetch(struct metadata *m, struct pg_statement statement)
{
	statement_batch_add_copy(m->arena, &m->expected, &statement);
}

bool
metadata_is_watched(struct metadata *m, const char *sql)
{
	return snapshot_is_watched(m, sql);
}

struct pg_rows
metadata_query(struct metadata *m, struct pg_statement statement)
{
	return pg_rows(metadata_run(m, &statement, 1) ? statement.rows : NULL);
}

struct str
metadata_read_one(struct metadata *m, struct pg_statement statement)
{
	struct pg_rows row = metadata_query(m, statement);

	return pg_next_row(&row) ? pg_take_str(&row) : STR_NONE;
}

struct pg_rows
metadata_query_cached(struct metadata *m, struct pg_statement statement)
{
	return pg_rows(metadata_run_cached(m, &statement, 1) ? statement.rows : NULL);
}

void
metadata_close(struct metadata *m)
{
	snapshot_leave(m);
	pg_session_end(&m->session);
	m->is_closed = true;
	if (m->is_writing)
		m->session.job_kind = m->user.guest != NULL ? JOB_GUEST : JOB_SHORT;
	m->is_writing = false;
}

static void
close_unless_held(void *arg)
{
	struct metadata *m = arg;

	if (!m->is_held)
		metadata_close(m);
}

static struct metadata *
metadata_new(struct superset *superset, struct task *task)
{
	struct metadata *m = ARENA_NEW(task_arena(task), struct metadata);

	m->superset = superset;
	m->snapshots = superset->snapshots;
	m->http = superset->http;
	m->settings = superset->settings;
	m->words = superset->words;
	m->arena = task_arena(task);
	writable_user(m)->options = effective_options(superset->effective, task);
	m->session = (struct pg_session){
		.pool = superset->pool, .task = task, .schema_id = superset->schema_id
	};
	m->prefetch.keys.arena = m->arena;
	pg_session_end_with_task(&m->session);
	task_release_on_wait(task, close_unless_held, m);
	return m;
}

static struct traits
take_traits(struct pg_rows *row)
{
	struct traits traits;

	traits.themes = pg_take_bool(row);
	traits.subjects = pg_take_bool(row);
	traits.trashed_dashboards = pg_take_bool(row);
	traits.trashed_charts = pg_take_bool(row);
	traits.trashed_datasets = pg_take_bool(row);
	traits.guest_revocation = pg_take_bool(row);
	return traits;
}

static enum writes
take_writes(struct pg_rows *row)
{
	enum writes held = WRITES_NOTHING;

	for (enum writes level = WRITES_LINKS; level <= WRITES_DATASETS; level++)
		if (pg_take_bool(row) && held == level - 1)
			held = level;
	return held;
}

/* The schema's place in `releases', to which it is added if it is new. */
static size_t
find_schema(
    struct superset *s, struct str revision, struct traits traits, const struct features *features)
{
	for (size_t i = 0; i < s->release_count; i++) {
		const struct release *release = s->releases[i];

		if (str_eq(release->revision, revision) &&
		    memcmp(&release->traits, &traits, sizeof(traits)) == 0 &&
		    release->sql.gaps.soft_delete == features->soft_delete)
			return i;
	}
	*ARENA_PUSH(s->arena, s->releases, s->release_count) =
	    release_new(s->arena, revision, &traits, features);
	return s->release_count - 1;
}

static bool
is_accepted(const struct release *release, const struct superset_options *options)
{
	return release->name != NULL || options->accepts_any_revision ||
	    (options->accept_revision != NULL &&
		str_is(release->revision, options->accept_revision));
}

/* Learn which rules hold, if any can be trusted. */
static bool
read_release(struct metadata *m)
{
	struct pg_rows row = metadata_query_cached(m, revision_statement);
	const struct release *release;
	bool is_standby, is_subscriber;

	if (!pg_next_row(&row))
		return false;
	m->revision = pg_take_str(&row);
	m->session.schema_id = m->superset->schema_id =
	    find_schema(m->superset, m->revision, take_traits(&row), &m->user.options->features);
	release = m->superset->releases[m->session.schema_id];
	is_standby = pg_take_bool(&row);
	is_subscriber = pg_take_bool(&row);
	m->may_write = take_writes(&row);
	if (is_standby || is_subscriber)
		m->may_write = WRITES_NOTHING;
	m->keeps_history = pg_take_bool(&row) && m->may_write >= WRITES_OBJECTS;
	snapshots_use_signal(m->snapshots, pg_take_bool(&row));
	writable_user(m)->release = m->superset->release =
	    is_accepted(release, m->superset->options) ? release : NULL;
	if (m->user.release == NULL)
		return metadata_stop(m, ERROR_UNTRUSTED,
		    arena_printf(m->arena,
			"Superset's schema is at revision \"%.*s\", whose access rules this version"
			" of facetd does not know; compare with Superset by `facetd audit`, and then"
			" set accept_revision = %.*s in [superset]",
			STR_ARG(m->revision), STR_ARG(m->revision)));
	if (is_standby && !m->superset->options->allow_standby)
		return metadata_stop(m, ERROR_UNTRUSTED,
		    "the metadata server is a standby, which may still show a withdrawn grant");
	if (is_subscriber && !m->superset->options->allow_standby)
		return metadata_stop(m, ERROR_UNTRUSTED,
		    "the metadata database is a logical replica, which may still show a withdrawn"
		    " grant; if it has become the primary, drop its subscription");
	return true;
}

/* The prefetch and the signal follow the last known schema, which a migration may have changed. */
static bool
begin_snapshot(struct metadata *m, bool may_share)
{
	if (snapshot_begin(m, &revision_statement, may_share))
		return true;
	if (m->error.code != ERROR_METADATA || m->session.sqlstate == NULL)
		return false;
	m->error = (struct error){ ERROR_NONE };
	m->user_statement.sql = NULL;
	return snapshot_begin(m, &revision_statement, false);
}

struct metadata *
metadata_open_anonymous(struct superset *superset, struct task *task)
{
	struct metadata *m = metadata_new(superset, task);

	if (begin_snapshot(m, false))
		read_release(m);
	return m;
}

static const char *
name_param(struct arena *arena, struct str name)
{
	return name.len > 0 && str_is_text(name) ? arena_cstr(arena, name) : NULL;
}

static struct pg_statement
user_statement(struct metadata *m, const struct release *release, const struct identity *identity)
{
	const struct superset_options *options = m->superset->options;
	const char **params = arena_array(m->arena, 4, sizeof(*params));

	if (identity->guest != NULL) {
		params[0] = options->guest_role;
		params[1] = guest_dashboards(m->arena, identity->guest);
		return (struct pg_statement){
			.sql = release->sql.guest, .params = params, .param_count = 2
		};
	}
	params[identity->is_email ? 1 : 0] = name_param(m->arena, identity->name);
	params[2] = options->admin_role;
	params[3] = options->usernames_ignore_case ? params[0] : NULL;
	return (
	    struct pg_statement){ .sql = release->sql.user, .params = params, .param_count = 4 };
}

/* A version that cannot be read may have revoked any token. */
static bool
take_revocation(struct metadata *m, struct pg_rows *row)
{
	struct str before = pg_take_str(row), version = pg_take_str(row);
	int64_t number;

	if (str_to_int(before, &number) && guest_predates(m->user.guest, number))
		return true;
	if (version.ptr == NULL || m->user.options->features.guest_revocation == FEATURE_OFF)
		return false;
	return !str_to_int(version, &number) ||
	    json_int_or(json_get(m->user.guest, "rev"), 0) < number;
}

/* No user's key has a capital letter. */
static struct str
guest_key(struct metadata *m, const struct identity *identity)
{
	return str_printf(m->arena, "Guest %.*s", STR_ARG(identity->name));
}

static void
take_user(struct metadata *m, struct pg_rows row, const struct identity *identity)
{
	struct user *user = writable_user(m);

	if (!pg_next_row(&row)) {
		metadata_stop(m, ERROR_NO_USER,
		    identity->guest != NULL ? "Superset has no role named as guest_role says" :
					      "Superset has no such active user");
		return;
	}
	user_take(user, &row);
	user->key = user->id;
	user->proof = ARENA_NEW(m->arena, struct identity_proof);
	if (identity->user_id.ptr != NULL && !str_eq(user->id, identity->user_id))
		metadata_stop(m, ERROR_NO_USER, "the username has passed to another user");
	if ((user->guest = identity->guest) != NULL) {
		user->username = identity->name;
		user->guest_token = identity->guest_token;
		user->key = guest_key(m, identity);
		if (take_revocation(m, &row))
			metadata_stop(m, ERROR_NO_USER, "Superset has revoked the guest token");
	}
	if (m->error.code == ERROR_NONE && user_has_fab_role(m->arena, user))
		user->permissions = m->superset->ask_permissions(m);
}

static struct metadata *
open_for(
    struct superset *superset, struct task *task, const struct identity *identity, bool may_share)
{
	struct metadata *m = metadata_new(superset, task);

	if (identity->guest != NULL && m->user.options->features.embedded != FEATURE_ON) {
		metadata_stop(m, ERROR_NO_USER, "EMBEDDED_SUPERSET is not known to be on");
		return m;
	}
	m->session.job_kind = identity->guest != NULL ? JOB_GUEST : JOB_SHORT;
	m->session.user =
	    identity->guest != NULL ? guest_key(m, identity) : fold_lower(m->arena, identity->name);
	writable_user(m)->token_reads_datasets = identity_may(identity, "dataset", "read");
	if (superset->release != NULL)
		m->user_statement = user_statement(m, superset->release, identity);
	if (!begin_snapshot(m, may_share) || !read_release(m))
		return m;
	m->user_statement = user_statement(m, m->user.release, identity);
	take_user(m, metadata_query_cached(m, m->user_statement), identity);
	return m;
}

struct metadata *
metadata_open(struct superset *superset, struct task *task, const struct identity *identity)
{
	return open_for(superset, task, identity, false);
}

struct metadata *
metadata_open_shared(struct superset *superset, struct task *task, const struct identity *identity)
{
	struct metadata *m = open_for(superset, task, identity, true);

	metric_count(&snapshots_taken, m->is_shared ? "shared" : "own", NULL);
	return m->is_outdated ? metadata_open(superset, task, identity) : m;
}

bool
metadata_refresh_user(struct metadata *m)
{
	const struct identity identity = { .name = m->user.username, .user_id = m->user.id };
	struct pg_statement statement = user_statement(m, m->user.release, &identity);
	struct pg_rows row;

	statement.prepare = true;
	row = metadata_query(m, statement);
	if (!m->session.reads_ahead)
		take_user(m, row, &identity);
	return m->error.code == ERROR_NONE;
}

struct str
metadata_unreadable_tables(struct metadata *m)
{
	static const char sql[] =
	    "SELECT string_agg(name, ', ') FROM unnest(string_to_array($1, ' ')) AS name"
	    " WHERE has_any_column_privilege(to_regclass(name), 'SELECT') IS NOT TRUE";
	const char *params[] = { m->user.release->sql.tables };

	return metadata_read_one(m, PG_STATEMENT(sql, params));
}

struct pg_rows
metadata_read_signal(struct metadata *m)
{
	struct pg_statement statement = snapshot_signal_statement(m);

	return statement.sql != NULL ? metadata_query(m, statement) : pg_rows(NULL);
}

void
metadata_skip_result_cache(struct metadata *m, bool skips)
{
	writable_user(m)->skips_result_cache = skips;
}

const struct json *
metadata_read_profile(struct metadata *m)
{
	struct user *user = writable_user(m);
	const char *params[] = { user->id.ptr, user->role_ids.ptr };
	struct pg_statement statement = PG_STATEMENT(profile_sql, params);
	struct json *profile = json_new_object(m->arena);
	struct pg_rows row;

	statement.prepare = true;
	row = metadata_query(m, statement);
	if (m->error.code != ERROR_NONE)
		return NULL;
	pg_next_row(&row);
	json_put(profile, "id", json_number(m->arena, user->id));
	json_put_str(profile, "username", user->username);
	json_put_str(profile, "email", user->email);
	json_put_str(profile, "first_name", pg_take_str(&row));
	json_put_str(profile, "last_name", pg_take_str(&row));
	json_put(profile, "roles", json_read(m->arena, user->role_names, NULL));
	if (!user_has_fab_role(m->arena, user))
		user->permissions = pg_take_str(&row);
	return profile;
}
