#include "superset/write/dataset.h"
#include "base/uuid.h"
#include "superset/api/allows.h"
#include "superset/store/parameters.h"
#include "superset/store/statement_parts.h"
#include "superset/store/visible.h"
#include "superset/write/dataset_api.h"
#include "superset/write/image.h"

/* clang-format off */

#define SELECT_DATASET \
	"SELECT t.id, t.database_id, t.uuid, t.table_name, t.schema, t.catalog, t.sql," \
	" t.is_managed_externally," OWNED \
	" FROM tables t WHERE (t.id = $4::bigint OR t.uuid = $5::uuid) {live_dataset} AND "

/* Where a schema is named, Superset's unique index does not look at the catalog. */
static const char namesake_sql[] =
	"SELECT min(id) FROM tables WHERE id <> $1::bigint AND database_id = $2::bigint"
	" AND table_name = $3 AND coalesce(schema, '') = $4"
	" AND ($4 <> '' OR $5 = '' OR coalesce(catalog, $5) = $5)";

/* Superset can change a part without its dataset's row.  It writes the parts first. */
#define LOCKED(table) " (SELECT count(*) FROM (SELECT FROM " table " WHERE table_id = $1 FOR UPDATE) p)"

const char dataset_lock_sql[] =
	"SELECT false FROM tables WHERE id = $1"
	" AND" LOCKED("table_columns") " +" LOCKED("sql_metrics") " >= 0 FOR UPDATE";

/*
 * In these, $1 is the time now, $2 the user, $3 the dataset, $4 the values as JSON and $5 the part.
 * Superset's cache of results goes by the dataset's changed_on.
 */
static const char fields_sql[] =
	"UPDATE tables t SET changed_on = $1, changed_by_fk = $2,"
	" (description, main_dttm_col, cache_timeout) = (SELECT description, main_dttm_col,"
	"  cache_timeout FROM jsonb_populate_record(t, $4::jsonb)) WHERE id = $3";

#define PUT_PART_SQL \
	"WITH updated AS (UPDATE %s p SET changed_on = $1, changed_by_fk = $2," \
	"  (%s) = (SELECT %s FROM jsonb_populate_record(p, $4::jsonb))" \
	"  WHERE id = $5 AND table_id = $3 RETURNING id)" \
	" INSERT INTO %s (id, table_id, created_on, changed_on, created_by_fk, changed_by_fk, uuid, %s)" \
	" SELECT $5, $3, $1, $1, $2, $2, coalesce(uuid, gen_random_uuid()), %s" \
	" FROM jsonb_populate_record(NULL::%s, $4::jsonb) WHERE NOT EXISTS (TABLE updated)"

/* clang-format on */

static const char *const row_fields[] = { "description", "main_dttm_col", "cache_timeout" };

const struct dataset_part_kind dataset_part_kinds[] = {
	{ DATASET_COLUMN_KEY, "table_columns", "columns", "column_name",
	    WORDS("column_name", "type", "advanced_data_type", "verbose_name", "description",
		"expression", "extra", "filterable", "groupby", "is_active", "is_dttm",
		"python_date_format", "datetime_format") },
	{ DATASET_METRIC_KEY, "sql_metrics", "metrics", "metric_name",
	    WORDS("metric_name", "expression", "verbose_name", "description", "d3format",
		"metric_type", "currency", "warning_text", "extra") },
	{ NULL },
};

const struct dataset_part_kind *
dataset_part_kind_of(struct str key)
{
	for (const struct dataset_part_kind *kind = dataset_part_kinds; kind->prefix != NULL;
	     kind++)
		if (str_starts(key, kind->prefix))
			return kind;
	return NULL;
}

int64_t
dataset_key_id(struct str key, const char *prefix)
{
	struct str head, number;
	int64_t id;

	return str_starts(key, prefix) && str_cut(key, ":", &head, &number) &&
		str_to_int(number, &id) ?
	    id :
	    0;
}

struct str
dataset_key_named(const struct json *image, const char *prefix, struct str name)
{
	const char *name_field = dataset_part_kind_of(str_from(prefix))->name_field;

	JSON_FOREACH (field, image)
		if (str_starts(field->key, prefix) && json_is(field->value, JSON_OBJECT) &&
		    str_eq(json_get_str(field->value, name_field), name))
			return field->key;
	return STR_NONE;
}

const char *
dataset_new_key(struct metadata *m, const char *prefix)
{
	const char *params[] = { arena_printf(
	    m->arena, "%s_id_seq", dataset_part_kind_of(str_from(prefix))->table) };
	struct str id = metadata_read_one(m, PG_STATEMENT("SELECT nextval($1::regclass)", params));

	return id.len > 0 ? arena_printf(m->arena, "%s%.*s", prefix, STR_ARG(id)) : NULL;
}

struct saved_dataset *
dataset_find_to_change(struct metadata *m, struct str identifier)
{
	bool superset_decides = m->user.options->hooks == HOOKS_CUSTOM;
	const char *sql = visible_fixed_statement(
	    m, SELECT_DATASET, superset_decides ? "true" : visible_datasets_to_describe(m));
	const char *params[VISIBLE_PARAMS + 2] = { NULL };
	struct pg_statement statement = PG_STATEMENT(sql, params);
	struct saved_dataset *dataset;
	struct pg_rows row;
	int64_t id;

	visible_params(m, params);
	if (str_to_int(identifier, &id))
		params[VISIBLE_PARAMS] = parameter_id(m->arena, id);
	params[VISIBLE_PARAMS + 1] = uuid_spell(m->arena, identifier);
	statement.prepare = true;
	row = metadata_query(m, statement);
	if (!pg_next_row(&row))
		return NULL;
	dataset = ARENA_NEW(m->arena, struct saved_dataset);
	dataset->id = pg_take_int(&row);
	dataset->database_id = pg_take_int(&row);
	dataset->uuid = pg_take_str(&row);
	dataset->name = pg_take_str(&row);
	dataset->schema = pg_take_str(&row);
	dataset->catalog = pg_take_str(&row);
	dataset->sql = pg_take_str(&row);
	dataset->is_managed_externally = pg_take_bool(&row);
	dataset->is_editor = pg_take_bool(&row) || m->user.is_admin;
	return !superset_decides || api_shows(m, "dataset", dataset->id) ? dataset : NULL;
}

bool
dataset_has_same_source(const struct saved_dataset *a, const struct saved_dataset *b)
{
	return a->database_id == b->database_id && str_eq(a->catalog, b->catalog) &&
	    str_eq(a->schema, b->schema) && str_eq(a->name, b->name) && str_eq(a->sql, b->sql);
}

struct str
dataset_find_namesake(struct metadata *m, const struct saved_dataset *d)
{
	return metadata_read_one(m,
	    PG_PREPARED(namesake_sql, parameter_id(m->arena, d->id),
		parameter_id(m->arena, d->database_id), arena_cstr(m->arena, d->name),
		d->schema.len > 0 ? arena_cstr(m->arena, d->schema) : "",
		d->catalog.len > 0 ? arena_cstr(m->arena, d->catalog) : ""));
}

static void *
find(struct metadata *m, int64_t id)
{
	return dataset_find_to_change(m, str_from(parameter_id(m->arena, id)));
}

enum error_code
dataset_check_editor(struct metadata *m, const struct saved_dataset *dataset)
{
	if (dataset->is_managed_externally)
		return ERROR_DENIED;
	if (m->user.options->hooks == HOOKS_CUSTOM)
		return ERROR_NONE;
	return user_can(&m->user, "write", "Dataset") && dataset->is_editor ? ERROR_NONE :
									      ERROR_DENIED;
}

static enum error_code
check(const struct object_write *w)
{
	if (w->id == 0)
		return ERROR_NONE;
	return w->object != NULL ? dataset_check_editor(w->metadata, w->object) : ERROR_NOT_FOUND;
}

static bool
is_written_by_rows(struct str key)
{
	for (size_t i = 0; i < nitems(row_fields); i++)
		if (str_is(key, row_fields[i]))
			return true;
	return dataset_part_kind_of(key) != NULL;
}

void
dataset_choose_route(struct object_write *w, const struct json *fields)
{
	w->needs_api |= w->id == 0 || w->change != NULL;
	JSON_FOREACH (field, fields)
		w->needs_api |= !is_written_by_rows(field->key);
}

/* Only the values that the part has are named, since releases differ in their columns. */
static const char *
put_part_sql(struct arena *arena, const struct dataset_part_kind *kind, const struct json *part)
{
	struct buf names = { .arena = arena };
	const char *list;

	for (const char *const *name = kind->fields; *name != NULL; name++)
		if (json_get(part, *name) != NULL)
			buf_join(&names, ", ", "%s", *name);
	list = buf_str(&names).ptr;
	return arena_printf(
	    arena, PUT_PART_SQL, kind->table, list, list, kind->table, list, list, kind->table);
}

static void
write_parts(struct object_write *w, const struct json *fields, const char *now, bool deletes)
{
	struct metadata *m = w->metadata;
	const char *id = parameter_id(m->arena, w->id);

	JSON_FOREACH (field, fields) {
		const struct dataset_part_kind *kind = dataset_part_kind_of(field->key);
		const char *part_id;

		if (kind == NULL || json_is_nothing(field->value) != deletes)
			continue;
		part_id = parameter_id(m->arena, dataset_key_id(field->key, kind->prefix));
		if (deletes)
			transaction_add(m,
			    PG_PREPARED(
				arena_printf(m->arena,
				    "DELETE FROM %s WHERE id = $1 AND table_id = $2", kind->table),
				part_id, id));
		else
			transaction_add(m,
			    PG_PREPARED(put_part_sql(m->arena, kind, field->value), now,
				m->user.id.ptr, id, json_text(m->arena, field->value).ptr,
				part_id));
	}
}

static enum error_code
write_rows(struct object_write *w, const struct json *fields)
{
	struct metadata *m = w->metadata;
	const char *now = parameter_now(m->arena);
	struct json *plain = json_new_object(m->arena);

	JSON_FOREACH (field, fields) {
		if (!is_written_by_rows(field->key))
			return ERROR_NOT_SAVED;
		if (dataset_part_kind_of(field->key) == NULL)
			json_add(plain, field->key, field->value);
	}

	/* A deletion may free a name that another part takes. */
	write_parts(w, fields, now, true);
	write_parts(w, fields, now, false);
	transaction_add(m,
	    PG_PREPARED(fields_sql, now, m->user.id.ptr, parameter_id(m->arena, w->id),
		json_text(m->arena, plain).ptr));
	return ERROR_NONE;
}

const struct object_kind object_dataset = {
	.name = "dataset",
	.lock_sql = dataset_lock_sql,
	.new_id_sql = "SELECT 0", /* only Superset makes one, with its permissions */
	.image_sql = image_dataset_sql,
	.needs_api_with_subjects = true,
	.find = find,
	.read_back = find,
	.check = check,
	.write_rows = write_rows,
	.send = dataset_send,
};
