#include "superset/write/put_back.h"
#include "superset/write/removable.h"

/* clang-format off */

/* Of the rows $2 of the table $1: the columns that it still has, and those that pass a test. */
#define SURVIVORS_SQL \
	"SELECT (SELECT string_agg(quote_ident(attname), ', ') FROM pg_attribute" \
	"  WHERE attrelid = to_regclass($1) AND attnum > 0 AND $2::jsonb -> 0 ? attname)," \
	" to_jsonb(ARRAY(SELECT r FROM jsonb_array_elements($2::jsonb) AS r WHERE %s))"

/* A user who made or changed a row may have been deleted since. */
#define INSERT_SQL \
	"INSERT INTO %s (%s) SELECT %s FROM jsonb_array_elements($1::jsonb) AS r," \
	" jsonb_populate_record(NULL::%s, r || coalesce((SELECT jsonb_object_agg(e.key, NULL::int)" \
	"  FROM jsonb_each_text(r) AS e WHERE e.key LIKE '%%\\_by\\_fk'" \
	"  AND NOT EXISTS (SELECT FROM ab_user u WHERE u.id = e.value::int)), '{}'))"

/* clang-format on */

struct table_rows {
	const struct dependent *dependent;
	const struct json *rows;
	const char *columns;
};

static struct pg_statement
survivors_statement(struct arena *arena, const struct table_rows *t)
{
	const struct dependent *d = t->dependent;
	const char **params = arena_array(arena, 2, sizeof(*params));
	const char *test = "true";

	if (d->other_table != NULL)
		test = arena_printf(arena,
		    "r ->> '%s' IS NULL OR EXISTS (SELECT FROM %s o WHERE o.id = (r ->> '%s')::int AND %s)",
		    d->other_key, d->other_table, d->other_key,
		    d->returns_if != NULL ? d->returns_if : "true");
	params[0] = d->table;
	params[1] = json_text(arena, t->rows).ptr;
	return (struct pg_statement){
		.sql = arena_printf(arena, SURVIVORS_SQL, test), .params = params, .param_count = 2
	};
}

/* In one round trip, cut each table's rows down to those that can return. */
static bool
keep_survivors(struct removal *r, struct table_rows *tables, size_t count)
{
	struct metadata *m = r->metadata;
	struct pg_statement *batch = arena_array(m->arena, count, sizeof(*batch));

	for (size_t i = 0; i < count; i++)
		batch[i] = survivors_statement(m->arena, &tables[i]);
	if (!metadata_run(m, batch, count))
		return false;
	for (size_t i = 0; i < count; i++) {
		struct table_rows *t = &tables[i];
		struct pg_rows row = pg_rows(batch[i].rows);
		size_t before = json_count(t->rows);

		pg_next_row(&row);
		t->columns = pg_take_str(&row).ptr;
		t->rows = json_read(m->arena, pg_take_str(&row), NULL);
		if (json_count(t->rows) < before)
			json_push_printf(r->warnings,
			    "It returns without %zu of its %zu %s, which no longer exist.",
			    before - json_count(t->rows), before, t->dependent->plural);
	}
	return true;
}

static void
insert(struct metadata *m, const struct table_rows *t)
{
	const char *table = t->dependent->table;
	const char *params[] = { json_text(m->arena, t->rows).ptr };
	const char *sql = arena_printf(m->arena, INSERT_SQL, table, t->columns, t->columns, table);

	pg_session_queue(&m->session, PG_STATEMENT(sql, params));
}

enum error_code
put_back(struct removal *r)
{
	struct metadata *m = r->metadata;
	const struct dependent own = { .table = r->kind->table };
	struct json *image = json_copy(m->arena, r->image), *rows;
	struct table_rows *tables = NULL;
	size_t count = 0;

	json_remove(image, "rows");
	json_remove(image, "deleted_at");
	*ARENA_PUSH(m->arena, tables, count) =
	    (struct table_rows){ &own, .rows = JSON_ARRAY_OF(m->arena, image) };
	for (const struct dependent *d = r->kind->dependents; d->table != NULL; d++) {
		const struct json *kept = removable_rows(r->image, d->table);

		if (json_count(kept) == 0)
			continue;
		if (!dependent_exists(m, d))
			return removal_refuse(r, "Unavailable",
			    "Superset was upgraded since the deletion, and now stores the %s of a %s in another way. It cannot be restored.",
			    d->plural, r->kind->for_good.name);
		*ARENA_PUSH(m->arena, tables, count) = (struct table_rows){ d, .rows = kept };
	}
	if (!keep_survivors(r, tables, count))
		return ERROR_METADATA;
	if (!str_eq(json_get_str(image, "revision"), m->revision))
		json_push_cstr(r->warnings,
		    "Superset was upgraded since the deletion, and did not convert these settings. Check that it opens.");

	rows = json_put_object(image, "rows");
	for (size_t i = 1; i < count; i++)
		json_put(rows, tables[i].dependent->table, tables[i].rows);
	if (r->kind->adjust != NULL)
		r->kind->adjust(r, image);
	json_remove(image, "rows");
	tables[0].rows = JSON_ARRAY_OF(m->arena, image);
	for (size_t i = 0; i < count; i++)
		insert(m, &tables[i]);
	return ERROR_NONE;
}
