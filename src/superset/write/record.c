#include "superset/write/record.h"
#include "base/json_merge.h"
#include "base/log.h"
#include "base/uuid.h"
#include "superset/store/parameters.h"
#include "superset/write/image.h"

struct record_watched {
	const struct object_kind *kind;
	int64_t id;
	const char *setting; /* that holds [UUID, name, image]; NULL for a new object */
	struct pg_statement compare;
};

/* clang-format off */

#define WATCH_SQL \
	"SELECT length(set_config($2, coalesce((SELECT jsonb_build_array(uuid, name, image)::text" \
	" FROM (%s) AS object (uuid, name, image)), ''), true))"

static const char hold_sql[] = "SELECT length(set_config($1, $2, true))";

static const char held_image_sql[] = "SELECT nullif(current_setting($1, true), '')::jsonb -> 2";

#define AUTHOR_COLUMNS "change_id, undoes, kind, tool, user_id, username"
#define AUTHOR "$3, $4, $5, $6, $7::int, $8"
#define ENTRY_COLUMNS "object_id, object_uuid, object_name, old_image, new_image"

/* $1 is the object, and $2 its setting.  No row if nothing differs. */
#define COMPARE_SQL \
	"WITH held (value) AS MATERIALIZED (SELECT nullif(current_setting($2, true), '')::jsonb)," \
	" present (uuid, name, image) AS MATERIALIZED (%s)," \
	" entry AS MATERIALIZED (SELECT coalesce(uuid, (value ->> 0)::uuid) AS uuid," \
	"  coalesce(name, value ->> 1) AS name," \
	"  CASE WHEN image IS NULL OR value IS NULL THEN value -> 2 ELSE old_fields END AS old_image," \
	"  CASE WHEN image IS NULL OR value IS NULL THEN image ELSE new_fields END AS new_image" \
	"  FROM held LEFT JOIN present ON true, LATERAL (" \
	"   SELECT jsonb_object_agg(key, o.value), jsonb_object_agg(key, n.value)" \
	"   FROM jsonb_each(held.value -> 2) o FULL JOIN jsonb_each(image) n USING (key)" \
	"   WHERE coalesce(o.value <> n.value, strpos(key, ':') > 0)) AS differing (old_fields, new_fields))," \
	" changed AS (SELECT * FROM entry WHERE coalesce(old_image, new_image) IS NOT NULL)%s" \
	" SELECT uuid, name,%s FROM changed"

/* A dry run describes a new object, since there is none to look at afterwards. */
static const char dry_run_images[] =
	" CASE WHEN new_image IS NULL THEN '{}' ELSE old_image END, new_image";

static const char keep_sql[] =
	", kept AS (INSERT INTO facetd.history (" AUTHOR_COLUMNS ", " ENTRY_COLUMNS ")"
	" SELECT " AUTHOR ", $1::int, * FROM changed)";

/* The hour lets all of a change's rows expire before any of them goes. */
static const char prune_sql[] =
	"DELETE FROM facetd.history WHERE id = ANY (ARRAY(SELECT id FROM facetd.history"
	" WHERE made_at < " HISTORY_OLDEST " - interval '1 hour'"
	" ORDER BY made_at LIMIT 100 FOR UPDATE SKIP LOCKED))";

/* $1 is the object or NULL, and $2 its [UUID, name, image before, image after]. */
#define PENDING_SQL \
	"INSERT INTO facetd.history (" AUTHOR_COLUMNS ", " ENTRY_COLUMNS ", is_pending)" \
	" SELECT " AUTHOR ", coalesce($1::int, (SELECT max(id) FROM %s), 0), (e ->> 0)::uuid, e ->> 1," \
	" nullif(e -> 2, 'null'), nullif(e -> 3, 'null'), true FROM CAST($2 AS jsonb) AS e RETURNING id"

/* A later write would hide the traces of an earlier one, or pass for it. */
#define SETTLE_SQL \
	"UPDATE facetd.history SET is_pending = false, object_id = target_id," \
	" object_uuid = coalesce(object_uuid, target_uuid)," \
	" new_image = coalesce(created_image, new_image) FROM (%s) AS written WHERE id = row_id"

static const char drop_unwritten_sql[] =
	"DELETE FROM facetd.history"
	" WHERE is_pending AND kind = $1 AND object_id = $2 AND old_image IS NOT NULL";

static const char drop_sql[] = "DELETE FROM facetd.history WHERE id = $1";

static const char forget_sql[] =
	"DELETE FROM facetd.history WHERE change_id = $1 AND kind = $2 AND object_id = $3";

/* clang-format on */

static struct change_record *
record_of(struct metadata *m)
{
	if (m->attempt->record == NULL) {
		m->attempt->record = ARENA_NEW(m->arena, struct change_record);
		m->attempt->record->id = uuid_random(m->arena);
	}
	return m->attempt->record;
}

void
history_set_undoes(struct metadata *m, struct str change_id)
{
	record_of(m)->undoes = uuid_spell(m->arena, change_id);
}

static bool
is_keeping(const struct metadata *m)
{
	return m->keeps_history && !m->attempt->is_dry_run;
}

static struct record_watched *
add_watched(const struct object_write *w, int64_t id, bool exists)
{
	struct metadata *m = w->metadata;
	struct change_record *record = record_of(m);
	struct record_watched *watched =
	    ARENA_PUSH(m->arena, record->watched, record->watched_count);

	*watched = (struct record_watched){ .kind = w->kind, .id = id };
	if (exists)
		watched->setting =
		    arena_printf(m->arena, "facetd.image_%zu", record->watched_count);
	return watched;
}

static const struct record_watched *
find_watched(const struct object_write *w, int64_t id)
{
	const struct change_record *record = record_of(w->metadata);

	for (size_t i = 0; i < record->watched_count; i++)
		if (record->watched[i].kind == w->kind && record->watched[i].id == id)
			return &record->watched[i];
	return NULL;
}

void
record_watch(const struct object_write *w)
{
	struct metadata *m = w->metadata;
	int64_t id = w->id != 0 ? w->id : w->new_id;
	const struct record_watched *watched;

	if (w->kind->image_sql == NULL || find_watched(w, id) != NULL)
		return;
	if ((watched = add_watched(w, id, w->id != 0))->setting != NULL)
		transaction_add(m,
		    PG_PREPARED(arena_printf(m->arena, WATCH_SQL, w->kind->image_sql(m)),
			parameter_id(m->arena, id), watched->setting));
}

void
record_stop_watching(struct metadata *m)
{
	struct change_record *record = record_of(m);

	record->watched = NULL;
	record->watched_count = 0;
}

/* Only a statement that stores a row has the parameters of its author. */
static struct pg_statement
statement_about(struct metadata *m, const struct object_kind *kind, const char *sql, const char *id,
    const char *second)
{
	const struct change_record *record = record_of(m);
	struct pg_statement statement = PG_PREPARED(sql, id, second, record->id, record->undoes,
	    kind->name, m->attempt->tool, m->user.id.ptr, arena_cstr(m->arena, m->user.username));

	if (!is_keeping(m))
		statement.param_count = 2;
	return pg_statement_copy(m->arena, &statement);
}

/* Its rows can be taken after the commit. */
static void
queue_for_later(struct metadata *m, struct pg_statement statement)
{
	pg_session_read_ahead(&m->session, true);
	transaction_add(m, statement);
	pg_session_read_ahead(&m->session, false);
}

void
record_queue(struct metadata *m)
{
	const struct change_record *record = record_of(m);

	for (size_t i = 0; i < record->watched_count; i++) {
		struct record_watched *watched = &record->watched[i];
		const char *sql = arena_printf(m->arena, COMPARE_SQL, watched->kind->image_sql(m),
		    is_keeping(m) ? keep_sql : "",
		    m->attempt->is_dry_run ? dry_run_images : HISTORY_BRIEF_IMAGES);

		watched->compare = statement_about(
		    m, watched->kind, sql, parameter_id(m->arena, watched->id), watched->setting);
		queue_for_later(m, watched->compare);
	}
	if (is_keeping(m) && record->watched_count > 0)
		transaction_add(m, (struct pg_statement){ .sql = prune_sql });
}

void
record_add(struct metadata *m, const struct history_entry *entry)
{
	struct change_record *record = record_of(m);

	if (entry->before == NULL && entry->after == NULL)
		return;
	*ARENA_PUSH(m->arena, record->saved.items, record->saved.count) = *entry;
	record->is_kept = is_keeping(m);
}

void
record_take(struct metadata *m)
{
	const struct change_record *record = record_of(m);

	for (size_t i = 0; i < record->watched_count; i++) {
		const struct record_watched *watched = &record->watched[i];
		struct history_entry entry = { .kind = str_from(watched->kind->name),
			.object_id = watched->id };
		struct pg_rows row = metadata_query(m, watched->compare);

		if (!pg_next_row(&row))
			continue;
		entry.object_uuid = pg_take_str(&row);
		entry.object_name = pg_take_str(&row);
		entry.before = history_read_image(m->arena, pg_take_str(&row));
		entry.after = history_read_image(m->arena, pg_take_str(&row));
		record_add(m, &entry);
	}
	record_stop_watching(m);
}

struct history_entry
record_read_object(const struct object_write *w)
{
	struct metadata *m = w->metadata;
	struct history_entry entry = { .kind = str_from(w->kind->name), .object_id = w->id };
	struct pg_rows row;

	if (w->id == 0 || w->kind->image_sql == NULL)
		return entry;
	row = metadata_query(m, PG_PREPARED(w->kind->image_sql(m), parameter_id(m->arena, w->id)));
	if (pg_next_row(&row)) {
		entry.object_uuid = pg_take_str(&row);
		entry.object_name = pg_take_str(&row);
		entry.before = history_read_image(m->arena, pg_take_str(&row));
	}
	return entry;
}

const struct json *
record_read_watched(const struct object_write *w)
{
	struct metadata *m = w->metadata;
	const struct record_watched *watched = find_watched(w, w->id);

	if (watched == NULL)
		return record_read_object(w).before;
	return history_read_image(
	    m->arena, metadata_read_one(m, PG_PREPARED(held_image_sql, watched->setting)));
}

static bool
is_part(struct str key)
{
	return str_contains(key, ":");
}

/*
 * Narrow a whole image to its parts and the fields that are expected, and the entry to those that
 * will differ.
 */
static void
expect_fields(struct arena *arena, struct record_intent *intent, const struct json *expected)
{
	struct json *named = json_new_object(arena), *before = json_new_object(arena),
		    *after = json_new_object(arena);

	JSON_FOREACH (field, intent->before) {
		const struct json *value = json_find(expected, field->key);

		if (value != NULL || is_part(field->key))
			json_add(named, field->key, field->value);
		if (value == NULL || json_equal(arena, field->value, value))
			continue;
		json_add(before, field->key, field->value);
		json_add(after, field->key, value);
	}
	JSON_FOREACH (field, expected) {
		if (!is_part(field->key) || json_is_nothing(field->value) ||
		    json_find(named, field->key) != NULL)
			continue;
		json_add(before, field->key, NULL);
		json_add(after, field->key, field->value);
	}
	intent->before = named;
	intent->entry.before = json_count(before) > 0 ? before : NULL;
	intent->entry.after = json_count(after) > 0 ? after : NULL;
}

static const char *
spell_entry(struct arena *arena, const struct history_entry *entry, const struct json *before)
{
	const struct json *list = JSON_ARRAY_OF(arena, json_string(arena, entry->object_uuid),
	    json_string(arena, entry->object_name), before, entry->after);

	return json_text(arena, list).ptr;
}

static void
queue_settling(struct metadata *m)
{
	const char *sql = arena_printf(m->arena, SETTLE_SQL, history_written_sql(m));

	transaction_add(m, (struct pg_statement){ .sql = sql });
}

struct record_intent
record_intend(const struct object_write *w, const struct json *expected)
{
	struct metadata *m = w->metadata;
	const struct image_kind *kind = image_kind_named(w->kind->name);
	struct record_intent intent = { .entry = record_read_object(w) };
	struct history_entry *entry = &intent.entry;
	const char *id = w->id != 0 ? parameter_id(m->arena, w->id) : NULL;

	intent.before = entry->before;
	if (w->id == 0) {
		entry->object_name = json_get_str(expected, kind->name_column);
		entry->after = expected;
	} else if (expected != NULL) {
		expect_fields(m->arena, &intent, expected);
	}
	if (!is_keeping(m) || (entry->before == NULL && entry->after == NULL))
		return intent;
	queue_settling(m);
	transaction_add(m, PG_PREPARED(drop_unwritten_sql, kind->name, id));
	intent.insert =
	    statement_about(m, w->kind, arena_printf(m->arena, PENDING_SQL, kind->table), id,
		spell_entry(m->arena, entry, entry->before));
	queue_for_later(m, intent.insert);
	return intent;
}

void
record_take_intent(struct metadata *m, struct record_intent *intent)
{
	if (intent->insert.sql != NULL)
		intent->row_id = metadata_read_one(m, intent->insert).ptr;
}

void
record_conclude(const struct object_write *w, struct record_intent *intent, bool is_written)
{
	struct metadata *m = w->metadata;
	const struct record_watched *watched;

	intent->entry.object_id = w->id;

	/* A transaction's first round trip may be repeated, and the new row must not be. */
	if (!transaction_send(m))
		return;
	if (intent->row_id != NULL)
		transaction_add(m, PG_PREPARED(drop_sql, intent->row_id));
	if (!is_written || w->kind->image_sql == NULL)
		return;
	if ((watched = add_watched(w, w->id, intent->before != NULL))->setting != NULL)
		transaction_add(m,
		    PG_PREPARED(hold_sql, watched->setting,
			spell_entry(m->arena, &intent->entry, intent->before)));
}

bool
record_restate_creation(const struct object_write *w)
{
	struct metadata *m = w->metadata;
	struct change_record *record = record_of(m);

	record_stop_watching(m);
	if (!transaction_begin(m) || !transaction_send(m))
		return false;
	if (is_keeping(m))
		transaction_add(m,
		    PG_PREPARED(
			forget_sql, record->id, w->kind->name, parameter_id(m->arena, w->id)));
	record->saved = (struct history){ 0 };
	add_watched(w, w->id, false);
	return true;
}

void
record_forget(struct metadata *m, const struct object_kind *kind, int64_t id)
{
	struct error first = m->error;

	if (!is_keeping(m))
		return;
	m->error = (struct error){ ERROR_NONE };
	if (transaction_begin(m)) {
		queue_settling(m);
		transaction_add(m,
		    PG_PREPARED(
			forget_sql, record_of(m)->id, kind->name, parameter_id(m->arena, id)));
		transaction_save(m);
	}
	if (m->error.code != ERROR_NONE)
		log_error("a discarded %s stays in the history: %s", kind->name, m->error.for_log);
	metadata_close(m);
	m->error = first;
}
