#include <stdlib.h>

#include "base/cache.h"
#include "superset/search/viewers.h"

#define FRESH_MS 600000

/* clang-format off */

static const char may_read_sql[] =
    "SELECT bool_and(has_column_privilege(to_regclass('logs'), name, 'SELECT'))"
    " FROM unnest('{id, user_id, dashboard_id, slice_id}'::text[]) AS name";

/* The table is never pruned, and has no index by time or by object.  Its key finds the last rows. */
static const char counts_sql[] =
    "WITH recent AS (SELECT DISTINCT user_id, dashboard_id, slice_id FROM"
    "  (SELECT user_id, dashboard_id, slice_id FROM logs ORDER BY id DESC LIMIT 50000) AS last)"
    " SELECT 0, dashboard_id, count(DISTINCT user_id) FROM recent WHERE dashboard_id > 0 GROUP BY 2"
    " UNION ALL SELECT 1, slice_id, count(DISTINCT user_id) FROM recent WHERE slice_id > 0 GROUP BY 2"
    " ORDER BY 1, 2";

/* clang-format on */

struct viewer_count {
	int32_t type, id;
	uint32_t viewers;
};

struct viewer_counts {
	int64_t read_ms;
	size_t count;
	struct viewer_count items[];
};

const struct viewer_counts *
viewer_counts_read(struct metadata *m)
{
	struct viewer_counts *counts = cache_get(m->words, STR("viewers"), m->arena);
	struct pg_rows row = pg_rows(NULL);
	size_t size;

	if (counts != NULL && clock_ms() - counts->read_ms < FRESH_MS)
		return counts;
	if (str_is(metadata_read_one(m, (struct pg_statement){ .sql = may_read_sql }), "t"))
		row = metadata_query(m, (struct pg_statement){ .sql = counts_sql });
	if (m->error.code != ERROR_NONE)
		return NULL;
	size = sizeof(*counts) + (size_t)PQntuples(row.result) * sizeof(*counts->items);
	counts = xcalloc(1, size);
	counts->read_ms = clock_ms();
	while (pg_next_row(&row)) {
		struct viewer_count *item = &counts->items[counts->count++];

		item->type = pg_take_int(&row) == 0 ? SEARCH_DASHBOARD : SEARCH_CHART;
		item->id = (int32_t)pg_take_int(&row);
		item->viewers = (uint32_t)pg_take_int(&row);
	}
	cache_put(m->words, STR("viewers"), counts, size, m->arena);
	return counts;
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
