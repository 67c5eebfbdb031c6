#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/cache.h"
#include "base/yield.h"
#include "superset/search/index.h"
#include "superset/search/texts.h"
#include "superset/store/statement_parts.h"
#include "superset/store/visible.h"

#define BATCH_BLOCKS 16
#define HEX_DIGITS ((size_t)8)

/*
 * A column can change while its dataset's row does not, and to look at them all takes too long.
 * So each call reads some of the oldest again.
 */
#define PARTS_FRESH_MS 60000
#define PARTS_RENEWED 20000

/* clang-format off */

#define VERSIONS(x) "(SELECT " SEARCH_PAIRS("int4send(" x ".id)", "xidsend(" x ".xmin)")

/* A restored or rewritten table, or another server, may give another row the same xmin. */
#define ORIGIN \
	"concat_ws(' ', pg_postmaster_start_time(), current_database()," \
	" pg_relation_filenode('dashboards'), pg_relation_filenode('slices')," \
	" pg_relation_filenode('tables'))"

#define VISIBLE_FORMAT \
	"SELECT " ORIGIN "," \
	VERSIONS("d") " FROM" FROM_DASHBOARDS " WHERE %s {live_dashboard})," \
	VERSIONS("s") " FROM %s)," \
	VERSIONS("t") " FROM" FROM_DATASETS " WHERE %s {live_dataset})"

static const char all_rows_sql[] =
    "SELECT " ORIGIN ","
    VERSIONS("d") " FROM dashboards d)," VERSIONS("s") " FROM slices s)," VERSIONS("t") " FROM tables t)";

/* Below these estimates, the first search itself reads everything in about a tenth of a second. */
static const char is_large_sql[] =
    "SELECT bool_or(reltuples >= large) FROM (VALUES ('dashboards', 2000), ('slices', 5000),"
    " ('tables', 2000), ('table_columns', 50000), ('logs', 200000)) AS sizes (name, large)"
    " JOIN pg_class ON oid = to_regclass(name)";

/* clang-format on */

static int32_t
read_hex(const char *digits)
{
	uint32_t value = 0;

	for (size_t i = 0; i < HEX_DIGITS; i++)
		value = value << 4 | (uint32_t)(digits[i] - (digits[i] <= '9' ? '0' : 'a' - 10));
	return (int32_t)value;
}

bool
search_take_pair(struct str *rest, int32_t *first, int32_t *second)
{
	if (rest->len < 2 * HEX_DIGITS)
		return false;
	*first = read_hex(rest->ptr);
	*second = read_hex(rest->ptr + HEX_DIGITS);
	*rest = (struct str){ rest->ptr + 2 * HEX_DIGITS, rest->len - 2 * HEX_DIGITS };
	yield_at_pass(rest->len / (2 * HEX_DIGITS));
	return true;
}

static struct str
number_key(const int32_t *number)
{
	return (struct str){ (const char *)number, sizeof(*number) };
}

static struct search_group *
find_group(struct search_groups *groups, int32_t number)
{
	if (groups->last_found == NULL || groups->last_found->number != number)
		groups->last_found =
		    (struct search_group *)hash_find(&groups->by_number, number_key(&number));
	return groups->last_found;
}

struct search_group *
search_group_of(struct search_groups *groups, int32_t id)
{
	struct search_group *group = find_group(groups, BLOCK_NUMBER(id));

	return group != NULL && (group->visible & BLOCK_BIT(BLOCK_PLACE(id))) ? group : NULL;
}

static int
by_number(const void *a, const void *b)
{
	return (*(struct search_group *const *)a)->number -
	    (*(struct search_group *const *)b)->number;
}

static void
take_groups(struct arena *arena, struct str pairs, struct search_groups *groups)
{
	int32_t id, version;

	hash_fini_with(arena, &groups->by_number);
	while (search_take_pair(&pairs, &id, &version)) {
		struct search_group *group = find_group(groups, BLOCK_NUMBER(id));

		if (group == NULL) {
			group = ARENA_NEW(arena, struct search_group);
			group->number = BLOCK_NUMBER(id);
			group->slot.key = number_key(&group->number);
			hash_add(&groups->by_number, &group->slot);
			groups->items = arena_extend(
			    arena, groups->items, groups->count, sizeof(struct search_group *));
			groups->items[groups->count++] = group;
		}
		group->visible |= BLOCK_BIT(BLOCK_PLACE(id));
		group->versions[BLOCK_PLACE(id)] = (uint32_t)version;
	}
	if (groups->count > 0)
		qsort(groups->items, groups->count, sizeof(struct search_group *), by_number);
}

static struct pg_rows
read_visible(struct metadata *m, const bool wanted[SEARCH_TYPES])
{
	const char *params[VISIBLE_LIST_PARAMS];
	const char *sql = arena_printf(m->arena, VISIBLE_FORMAT,
	    wanted[SEARCH_DASHBOARD] ? visible_dashboards_that_open(m) : "false",
	    wanted[SEARCH_CHART] ? visible_live_charts(m) : "slices s WHERE false",
	    wanted[SEARCH_DATASET] ? visible_datasets(m) : "false");

	visible_list_params(m, params);
	return visible_list_query(m, PG_STATEMENT(sql, params));
}

static bool
is_current(const struct word_block *block, const struct search_group *group)
{
	if (block == NULL || (group->visible & ~block->present) != 0)
		return false;
	for (size_t i = 0; i < BLOCK_OBJECTS; i++)
		if ((group->visible & BLOCK_BIT(i)) && group->versions[i] != block->versions[i])
			return false;
	return true;
}

/* The groups of one type that wait for their blocks. */
struct block_batch {
	struct metadata *m;
	struct arena *holder; /* keeps the blocks */
	enum search_type type;
	struct str origin;
	struct search_group *groups[BATCH_BLOCKS];
	size_t count;
};

static struct str
block_key(const struct block_batch *batch, const struct search_group *group)
{
	return str_printf(batch->holder, "%d %" PRId32 " %.*s", (int)batch->type, group->number,
	    STR_ARG(batch->origin));
}

static bool
read_batch(struct block_batch *batch)
{
	struct word_block *blocks[BATCH_BLOCKS];
	int32_t numbers[BATCH_BLOCKS];
	size_t count = batch->count;

	batch->count = 0;
	qsort(batch->groups, count, sizeof(struct search_group *), by_number);
	for (size_t i = 0; i < count; i++)
		numbers[i] = batch->groups[i]->number;
	if (count > 0 && !search_texts_read(batch->m, batch->type, numbers, count, blocks))
		return false;
	for (size_t i = 0; i < count; i++) {
		batch->groups[i]->block = blocks[i];
		cache_put(batch->m->words, block_key(batch, batch->groups[i]), blocks[i],
		    sizeof(struct word_block) + blocks[i]->length, batch->holder);
	}
	return true;
}

/* The cache is asked batch by batch, so calls that start together share the work. */
static bool
find_blocks(struct block_batch *batch, const struct search_groups *groups)
{
	for (size_t i = 0; i < groups->count; i++) {
		struct search_group *group = groups->items[i];
		bool is_hit;

		group->block = cache_get(batch->m->words, block_key(batch, group), batch->holder);
		cache_count(batch->m->words, is_hit = is_current(group->block, group));
		if (!is_hit)
			batch->groups[batch->count++] = group;
		if (batch->count == BATCH_BLOCKS && !read_batch(batch))
			return false;
		yield_at_pass(i);
	}
	return read_batch(batch);
}

static int
by_age(const void *a, const void *b)
{
	int64_t left = (*(struct search_group *const *)a)->block->made_ms;
	int64_t right = (*(struct search_group *const *)b)->block->made_ms;

	return (left > right) - (left < right);
}

static bool
renew_oldest(struct block_batch *batch, struct search_groups *groups)
{
	size_t parts = 0;

	if (groups->count > 0)
		qsort(groups->items, groups->count, sizeof(struct search_group *), by_age);
	for (size_t i = 0; i < MIN(groups->count, BATCH_BLOCKS); i++) {
		const struct word_block *block = groups->items[i]->block;

		parts += block->parts;
		if (clock_ms() - block->made_ms < PARTS_FRESH_MS ||
		    (i > 0 && parts > PARTS_RENEWED))
			break;
		batch->groups[batch->count++] = groups->items[i];
	}
	return read_batch(batch);
}

bool
search_index_read(
    struct metadata *m, const bool wanted[SEARCH_TYPES], struct search_groups groups[SEARCH_TYPES])
{
	struct pg_rows row = read_visible(m, wanted);
	struct block_batch batch = { .m = m, .holder = m->arena };

	if (!pg_next_row(&row))
		return false;
	batch.origin = pg_take_str(&row);
	for (enum search_type type = 0; type < SEARCH_TYPES; type++) {
		batch.type = type;
		take_groups(m->arena, pg_take_str(&row), &groups[type]);
		if (!find_blocks(&batch, &groups[type]) ||
		    (type == SEARCH_DATASET && !renew_oldest(&batch, &groups[type])))
			return false;
	}
	return true;
}

enum site_size
search_site_size(struct metadata *m)
{
	struct str is_large = metadata_read_one(m, (struct pg_statement){ .sql = is_large_sql });

	if (m->error.code != ERROR_NONE)
		return SITE_UNKNOWN;
	return str_is(is_large, "t") ? SITE_LARGE : SITE_SMALL;
}

/*
 * Each batch has its own snapshot, so that waiting calls get the connection in between.  It goes
 * backwards, so a search that comes meanwhile meets it halfway and does not repeat its work.
 */
static bool
prepare_type(struct block_batch *batch, const struct search_groups *groups)
{
	for (size_t left = groups->count; left > 0;) {
		struct search_groups some = { .count = MIN(left, BATCH_BLOCKS) };

		left -= some.count;
		some.items = groups->items + left;
		metadata_close(batch->m);
		batch->m = metadata_open_anonymous(batch->m->superset, batch->m->session.task);
		if (!find_blocks(batch, &some))
			return false;
		arena_clear(batch->holder);
	}
	return true;
}

struct metadata *
search_index_prepare(struct metadata *m)
{
	struct search_groups *groups = arena_array(m->arena, SEARCH_TYPES, sizeof(*groups));
	struct pg_rows row = metadata_query(m, (struct pg_statement){ .sql = all_rows_sql });
	struct block_batch batch = { .m = m, .holder = arena_child(m->arena) };

	if (!pg_next_row(&row))
		return m;
	batch.origin = pg_take_str(&row);
	for (size_t type = 0; type < SEARCH_TYPES; type++)
		take_groups(m->arena, pg_take_str(&row), &groups[type]);
	for (batch.type = SEARCH_TYPES; batch.type-- > 0;)
		if (!prepare_type(&batch, &groups[batch.type]))
			break;
	return batch.m;
}
