#include "superset/write/history.h"
#include "base/uuid.h"
#include "superset/store/parameters.h"
#include "superset/write/image.h"

/* clang-format off */

/*
 * Takes a kind's table, its column of names, its image of `target' and its name.  Superset chooses
 * the time of a deletion, and rewrites a dashboard's JSON, so any new value of those counts.
 */
#define WRITTEN_SQL \
	"SELECT p.id AS row_id, target.id AS target_id, present.uuid AS target_uuid," \
	" CASE WHEN p.old_image IS NULL THEN image END AS created_image" \
	" FROM facetd.history p, LATERAL (SELECT CASE WHEN p.old_image IS NOT NULL THEN p.object_id" \
	"  ELSE (SELECT min(n.id) FROM %s n WHERE n.id > p.object_id AND n.created_by_fk = p.user_id" \
	"   AND n.%s = p.object_name AND NOT EXISTS (SELECT FROM facetd.history c" \
	"    WHERE c.object_uuid = n.uuid AND c.old_image IS NULL)) END) AS target (id)" \
	" LEFT JOIN LATERAL (%s) AS present (uuid, name, image) ON true" \
	" WHERE p.is_pending AND p.kind = '%s' AND CASE" \
	"  WHEN p.new_image IS NULL THEN image ->> 'deleted_at' IS NOT NULL OR image IS NULL" \
	"  ELSE image IS NOT NULL AND (p.old_image IS NULL OR NOT EXISTS (" \
	"   SELECT FROM jsonb_each(p.new_image) WHERE CASE" \
	"    WHEN key IN ('deleted_at', 'json_metadata', 'position_json')" \
	"    THEN image -> key = p.old_image -> key" \
	"    ELSE NOT (image -> key @> value AND value @> (image -> key)) END)) END"

#define ROWS_SQL \
	"WITH written AS MATERIALIZED (%s), h AS (" \
	" SELECT id, change_id, undoes, kind, object_id, object_uuid, object_name, old_image," \
	"  new_image, tool, user_id, username, made_at FROM facetd.history WHERE NOT is_pending" \
	" UNION ALL SELECT id, change_id, undoes, kind, target_id, coalesce(object_uuid, target_uuid)," \
	"  object_name, old_image, coalesce(created_image, new_image), tool, user_id, username, made_at" \
	"  FROM facetd.history JOIN written ON row_id = id)" \
	" SELECT kind, object_id, object_uuid, object_name, %s, change_id, tool, username, user_id," \
	" to_char(made_at AT TIME ZONE 'UTC', 'YYYY-MM-DD\"T\"HH24:MI:SS\"Z\"'), undoes," \
	" (SELECT u.change_id FROM facetd.history u WHERE u.undoes = h.change_id" \
	"  AND (NOT u.is_pending OR u.id IN (SELECT row_id FROM written)) ORDER BY u.id DESC LIMIT 1)" \
	" FROM h WHERE NOT EXISTS (SELECT FROM facetd.history e" \
	"  WHERE e.change_id = h.change_id AND e.made_at < " HISTORY_OLDEST ") AND %s"

static const char of_change[] = "change_id = $1 ORDER BY id";

static const char of_object[] =
	"kind = $1 AND ($2::bigint = 0 OR object_id = $2) AND ($3::uuid IS NULL OR object_uuid = $3)"
	" ORDER BY id DESC OFFSET $4 LIMIT $5";

static const char of_user[] = "user_id = $1 ORDER BY id DESC OFFSET $2 LIMIT $3";

/* clang-format on */

const struct json *
history_read_image(struct arena *arena, struct str text)
{
	return text.ptr != NULL ? json_read_within(arena, text, JSON_LIMITS_OF_ROWS, NULL) : NULL;
}

const char *
history_written_sql(struct metadata *m)
{
	struct buf sql = { .arena = m->arena };

	for (const struct image_kind *kind = image_kinds; kind->name != NULL; kind++)
		buf_join(&sql, " UNION ALL ", WRITTEN_SQL, kind->table, kind->name_column,
		    kind->sql(m, "target.id"), kind->name);
	return buf_str(&sql).ptr;
}

static const char *
rows_sql(struct metadata *m, const char *images, const char *condition)
{
	return arena_printf(m->arena, ROWS_SQL, history_written_sql(m), images, condition);
}

static struct history
read_entries(struct metadata *m, struct pg_statement select)
{
	struct history history = { 0 };

	for (struct pg_rows row = metadata_query(m, select); pg_next_row(&row);) {
		struct history_entry *entry = ARENA_PUSH(m->arena, history.items, history.count);

		entry->kind = pg_take_str(&row);
		entry->object_id = pg_take_int(&row);
		entry->object_uuid = pg_take_str(&row);
		entry->object_name = pg_take_str(&row);
		entry->before = history_read_image(m->arena, pg_take_str(&row));
		entry->after = history_read_image(m->arena, pg_take_str(&row));
		entry->change_id = pg_take_str(&row);
		entry->tool = pg_take_str(&row);
		entry->username = pg_take_str(&row);
		entry->user_id = pg_take_int(&row);
		entry->made_at = pg_take_str(&row);
		entry->undoes = pg_take_str(&row);
		entry->undone_by = pg_take_str(&row);
	}
	return history;
}

struct history
history_of_change(struct metadata *m, struct str change_id)
{
	const char *id = uuid_spell(m->arena, change_id);

	if (id == NULL)
		return (struct history){ 0 };
	return read_entries(m, PG_PREPARED(rows_sql(m, "old_image, new_image", of_change), id));
}

struct history
history_of_object(struct metadata *m, const char *kind, int64_t id, struct str uuid, int64_t offset,
    int64_t limit)
{
	const char *params[] = { kind, parameter_id(m->arena, id), uuid_spell(m->arena, uuid),
		parameter_id(m->arena, offset), parameter_id(m->arena, limit) };

	if (uuid.ptr != NULL && params[2] == NULL)
		return (struct history){ 0 };

	/* It is not prepared, since the best index depends on which parameters are given. */
	return read_entries(m, PG_STATEMENT(rows_sql(m, HISTORY_BRIEF_IMAGES, of_object), params));
}

struct history
history_of_user(struct metadata *m, int64_t offset, int64_t limit)
{
	return read_entries(m,
	    PG_PREPARED(rows_sql(m, HISTORY_BRIEF_IMAGES, of_user), m->user.id.ptr,
		parameter_id(m->arena, offset), parameter_id(m->arena, limit)));
}
