/*
 * Calls share the summary of a dashboard's json_metadata.  A short text is fetched by each call and
 * is its own key.  A long one is known by its row's version, and is fetched and parsed once.
 */
#include "superset/model/settings_cache.h"
#include "base/cache.h"
#include "loop/wait_list.h"
#include "superset/store/parameters.h"

/* octet_length() reads no stored value, and this much is about as cheap to send as its version. */
#define IS_LONG "octet_length(json_metadata) > 8192"

/*
 * A transaction and a place name one version of a row, and no rollback frees that name.  The rest
 * covers each way in which it can return: a rewritten or restored table, another server or database
 * behind the same address, a wraparound, and a crash.  A crash resets the statistics, which are
 * cheap to read from release 15 on; before that, changed_on and the length tell the rows apart.
 */
#define ROW_VERSION \
	"concat_ws(' ', id, xmin, ctid, pg_relation_filenode(tableoid), current_database()," \
	" pg_postmaster_start_time(), txid_snapshot_xmax(txid_current_snapshot()) >> 30," \
	" CASE WHEN current_setting('server_version_num')::int >= 150000" \
	"  THEN pg_stat_get_bgwriter_stat_reset_time() END," \
	" changed_on, octet_length(json_metadata))"

static const char short_text_sql[] =
    "SELECT " IS_LONG ", CASE WHEN NOT " IS_LONG " THEN json_metadata END"
    " FROM dashboards WHERE id = $1";
static const char version_sql[] = "SELECT " ROW_VERSION " FROM dashboards WHERE id = $1";
static const char version_and_text_sql[] =
    "SELECT " ROW_VERSION ", json_metadata FROM dashboards WHERE id = $1";

/* Without fields it is a mark: of a version that a call loads, or of the ID of a long text. */
struct shared_settings {
	struct cached_settings cached; /* first, so that a pointer to one points to the other */
	struct str long_text;
	bool is_loading;
	struct wait_list waiters; /* for the end of the loading */
};

static struct shared_settings *
shared_new(void)
{
	struct arena *arena = arena_new_small();
	struct shared_settings *shared = ARENA_NEW(arena, struct shared_settings);

	shared->cached.arena = arena;
	return shared;
}

static const struct shared_settings *
share(struct metadata *m, const struct settings_request *request, struct str key, struct str text,
    bool is_long)
{
	struct arena *scratch = metadata_reserve(m, json_expected_size(text, request->limits));
	struct shared_settings *shared;
	struct arena *arena;

	if (scratch == NULL)
		return NULL;
	shared = shared_new();
	arena = shared->cached.arena;
	shared->cached.fields = ARENA_NEW(arena, struct dashboard);
	request->summarize(arena, scratch, shared->cached.fields, text);
	json_free_in_parts(scratch);
	arena_clear(scratch);
	if (is_long)
		shared->long_text = arena_str(arena, text);
	cache_put(m->settings, key, shared, arena_size(arena), m->arena);
	return shared;
}

/* No text holds a NUL, so none can pass for a version or an ID. */
static struct str
name_key(struct arena *arena, struct str name)
{
	return (struct str){ arena_cstr(arena, name), name.len + 1 };
}

static struct shared_settings *
put_mark(struct metadata *m, struct str key)
{
	struct shared_settings *mark = shared_new();

	cache_put(m->settings, key, mark, arena_size(mark->cached.arena), m->arena);
	return mark;
}

/* In a transaction that writes, the row may have changed since `key' was read. */
static const struct shared_settings *
fetch_long(
    struct metadata *m, const struct settings_request *request, const char *id, struct str key)
{
	struct shared_settings *mark = put_mark(m, key);
	const struct shared_settings *shared = NULL;
	struct pg_rows row;

	mark->is_loading = true;
	row = metadata_query(m, PG_PREPARED(version_and_text_sql, id));
	if (pg_next_row(&row)) {
		key = name_key(m->arena, pg_take_str(&row));
		shared = share(m, request, key, pg_take_str(&row), true);
	}
	mark->is_loading = false;
	wait_list_wake(&mark->waiters);
	return shared;
}

/* The call that loads has its own connection, so this one can keep its snapshot meanwhile. */
static bool
await_loading(struct metadata *m, struct shared_settings *mark)
{
	m->is_held = true;
	wait_list_park(&mark->waiters, m->session.task, CLOCK_NEVER);
	m->is_held = false;
	return !mark->is_loading || metadata_stop_interrupted(m);
}

/*
 * Returns once the version is loaded, or this call is to load it.  It then has a connection: were
 * it to queue for one later, the calls that wait for it might hold them all.
 */
static bool
find_long(struct metadata *m, struct str key, const struct shared_settings **found)
{
	for (;;) {
		struct shared_settings *shared = cache_get(m->settings, key, m->arena);

		*found = shared;
		if (shared != NULL && shared->is_loading) {
			if (!await_loading(m, shared))
				return false;
		} else if (!m->is_shared || (shared != NULL && shared->cached.fields != NULL)) {
			return true;
		} else if (!metadata_stop_sharing(m)) {
			return false;
		}
	}
}

static const struct shared_settings *
if_loaded(struct metadata *m, const struct shared_settings *shared)
{
	bool is_loaded = shared != NULL && shared->cached.fields != NULL;

	cache_count(m->settings, is_loaded);
	return is_loaded ? shared : NULL;
}

static const struct dashboard *
load_long(struct metadata *m, struct settings_request *request, const char *id)
{
	struct pg_rows row = metadata_query_cached(m, PG_PREPARED(version_sql, id));
	const struct shared_settings *shared;
	struct str key;

	if (!pg_next_row(&row))
		return NULL;
	key = name_key(m->arena, pg_take_str(&row));
	if (!find_long(m, key, &shared))
		return NULL;
	if ((shared = if_loaded(m, shared)) == NULL &&
	    (shared = fetch_long(m, request, id, key)) == NULL)
		return NULL;
	request->text = shared->long_text;
	return shared->cached.fields;
}

static const struct dashboard *
load_short(struct metadata *m, struct settings_request *request, struct str text)
{
	static const struct dashboard blank;
	const struct shared_settings *shared;

	request->text = text;
	if (text.len == 0)
		return &blank;
	if ((shared = if_loaded(m, cache_get(m->settings, text, m->arena))) == NULL &&
	    (shared = share(m, request, text, text, false)) == NULL)
		return NULL;
	return shared->cached.fields;
}

/* The settings have their own statement, so that one cached result serves all users. */
const struct dashboard *
settings_cache_load(struct metadata *m, struct settings_request *request)
{
	const char *id = parameter_id(m->arena, request->id);
	struct str was_long = name_key(m->arena, str_from(id));
	struct pg_rows row;

	if (cache_get(m->settings, was_long, NULL) != NULL)
		return load_long(m, request, id);
	row = metadata_query_cached(m, PG_PREPARED(short_text_sql, id));
	if (!pg_next_row(&row))
		return NULL;
	if (!pg_take_bool(&row))
		return load_short(m, request, pg_take_str(&row));
	put_mark(m, was_long);
	return load_long(m, request, id);
}

void
settings_cache_prefetch(struct metadata *m, struct str identifier)
{
	int64_t id;

	if (!str_to_int(identifier, &id) || id < 0 || id > INT32_MAX)
		return;
	metadata_prefetch(m, PG_PREPARED(short_text_sql, parameter_id(m->arena, id)));
	metadata_prefetch(m, PG_PREPARED(version_sql, parameter_id(m->arena, id)));
}

void
settings_cache_read_ahead(struct metadata *m, int64_t id)
{
	const char *key = parameter_id(m->arena, id);

	metadata_query(m, PG_PREPARED(short_text_sql, key));
	metadata_query(m, PG_PREPARED(version_sql, key));
	metadata_query(m, PG_PREPARED(version_and_text_sql, key));
}
