#include <stdlib.h>

#include "base/cache.h"
#include "superset/search/viewers.h"

/* How long a call waits for the counts, and how long calls go without them if that fails. */
#define CALL_LIMIT_MS 1000
#define RETRY_MS 300000

/* The margin lets a reading in the background end before a call would make its own. */
#define FRESH_MS (VIEWERS_RENEW_MS * 3 / 2)

/* Counts from the background outlast a day of readings that fail. */
#define RENEWED_FRESH_MS ((int64_t)VIEWERS_RENEW_MS * 24)

/* clang-format off */

static const char may_read_sql[] =
    "SELECT bool_and(has_column_privilege(to_regclass('logs'), name, 'SELECT'))"
    " FROM unnest('{dttm, user_id, dashboard_id, slice_id}'::text[]) AS name";

/*
 * Only time bounds the rows: under a limit on their number, views of hidden objects would push out
 * others.  The table's index is on (user_id, dttm), so the users are named.  Its times are in UTC.
 */
static const char counts_sql[] =
    "WITH recent AS (SELECT DISTINCT user_id, dashboard_id, slice_id FROM logs"
    "  WHERE user_id = ANY (ARRAY(SELECT id FROM ab_user))"
    "  AND dttm >= (now() AT TIME ZONE 'UTC') - interval '7 days'"
    "  AND (dashboard_id > 0 OR slice_id > 0))"
    " SELECT 0, dashboard_id, count(DISTINCT user_id) FROM recent WHERE dashboard_id > 0 GROUP BY 2"
    " UNION ALL SELECT 1, slice_id, count(DISTINCT user_id) FROM recent WHERE slice_id > 0 GROUP BY 2"
    " ORDER BY 1, 2";

/* clang-format on */

struct viewer_count {
	int32_t type, id;
	uint32_t viewers;
};

struct viewer_counts {
	int64_t fresh_until_ms;
	size_t count;
	struct viewer_count items[];
};

static bool
may_read(struct metadata *m)
{
	return str_is(metadata_read_one(m, (struct pg_statement){ .sql = may_read_sql }), "t");
}

/* NULL if the snapshot has failed. */
static const struct viewer_counts *
keep(struct metadata *m, struct pg_rows row, int64_t fresh_ms)
{
	struct viewer_counts *counts;
	size_t size = sizeof(*counts) + (size_t)PQntuples(row.result) * sizeof(*counts->items);

	if (m->error.code != ERROR_NONE)
		return NULL;
	counts = xcalloc(1, size);
	counts->fresh_until_ms = clock_ms() + fresh_ms;
	while (pg_next_row(&row)) {
		struct viewer_count *item = &counts->items[counts->count++];

		item->type = pg_take_int(&row) == 0 ? SEARCH_DASHBOARD : SEARCH_CHART;
		item->id = (int32_t)pg_take_int(&row);
		item->viewers = (uint32_t)pg_take_int(&row);
	}
	cache_put(m->words, STR("viewers"), counts, size, m->arena);
	return counts;
}

const struct viewer_counts *
viewer_counts_renew(struct metadata *m)
{
	return keep(m,
	    may_read(m) ? metadata_query(m, (struct pg_statement){ .sql = counts_sql }) :
			  pg_rows(NULL),
	    RENEWED_FRESH_MS);
}

static const struct viewer_counts *
find_fresh(struct metadata *m)
{
	const struct viewer_counts *counts = cache_get(m->words, STR("viewers"), m->arena);

	return counts != NULL && clock_ms() < counts->fresh_until_ms ? counts : NULL;
}

const struct viewer_counts *
viewer_counts_read(struct metadata *m)
{
	const struct viewer_counts *counts = find_fresh(m);
	struct pg_rows row = pg_rows(NULL);

	if (counts != NULL)
		return counts;
	if (!may_read(m) ||
	    metadata_try_query(m, (struct pg_statement){ .sql = counts_sql }, CALL_LIMIT_MS, &row))
		return keep(m, row, FRESH_MS);

	/* Another reading may have ended meanwhile. */
	return (counts = find_fresh(m)) != NULL ? counts : keep(m, row, RETRY_MS);
}

static int
by_object(const void *a, const void *b)
{
	const struct viewer_count *left = a, *right = b;

	if (left->type != right->type)
		return left->type - right->type;
	return (left->id > right->id) - (left->id < right->id);
}

uint32_t
viewer_count_of(const struct viewer_counts *counts, enum search_type type, int32_t id)
{
	const struct viewer_count key = { .type = (int32_t)type, .id = id };
	const struct viewer_count *found =
	    bsearch(&key, counts->items, counts->count, sizeof(key), by_object);

	return found != NULL ? found->viewers : 0;
}
