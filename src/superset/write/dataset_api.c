#include "superset/write/dataset_api.h"
#include "base/json_merge.h"
#include "superset/store/parameters.h"
#include "superset/write/record.h"

static const char *
path_of(struct arena *arena, int64_t id, const char *suffix)
{
	return arena_printf(arena, "dataset/%s%s", parameter_id(arena, id), suffix);
}

static enum error_code
create(struct object_write *w, const struct json *fields)
{
	struct json *body = json_copy(w->metadata->arena, fields);
	const struct json *reply;
	enum error_code code;

	json_rename(body, "database_id", "database", json_get);
	code = object_send(w, "POST", "dataset/", body, &reply);
	if (code == ERROR_NONE && !json_to_int(json_get(reply, "id"), &w->id))
		return ERROR_UNCONFIRMED;
	return code;
}

/*
 * Superset keeps the values that an entry with an ID leaves out, and refuses a null for some.
 * So an entry has only its ID, what Superset demands, and what changes.
 */
static struct json *
entry_of(struct arena *arena, const struct dataset_part_kind *kind, const struct json *stored,
    const struct json *wanted)
{
	struct json *entry = json_new_object(arena);

	for (const char *const *name = kind->fields; *name != NULL; name++) {
		const struct json *value = json_get(wanted, *name);
		bool is_demanded = str_is(str_from(*name), kind->name_field) ||
		    (str_is(str_from(*name), "expression") && !json_is_nothing(value));
		bool changes = stored != NULL ? !json_equal(arena, json_get(stored, *name), value) :
						!json_is_nothing(value);

		if (value != NULL && (is_demanded || changes))
			json_put(entry, *name, value);
	}
	if (stored == NULL)
		json_put_given(entry, "uuid", json_given(wanted, "uuid"));
	return entry;
}

/* Superset deletes what a list leaves out.  NULL if the fields have no part of this kind. */
static struct json *
list_of(struct arena *arena, const struct dataset_part_kind *kind, const struct json *image,
    const struct json *fields)
{
	struct json *list = json_new_array(arena);
	bool is_changed = false;

	JSON_FOREACH (part, image) {
		const struct json *wanted = json_find(fields, part->key);
		int64_t id = dataset_key_id(part->key, kind->prefix);
		struct json *entry;

		if (id == 0 || (wanted != NULL && json_is_nothing(wanted)))
			continue;
		entry = entry_of(arena, kind, part->value, wanted != NULL ? wanted : part->value);
		json_put_int(entry, "id", id);
		json_push(list, entry);
	}
	JSON_FOREACH (part, fields) {
		if (dataset_key_id(part->key, kind->prefix) == 0)
			continue;
		is_changed = true;
		if (json_find(image, part->key) == NULL && !json_is_nothing(part->value))
			json_push(list, entry_of(arena, kind, NULL, part->value));
	}
	return is_changed ? list : NULL;
}

/*
 * Left out, `catalog' and `always_filter_main_dttm' are reset, and the name is not tested for
 * being taken.
 */
static struct json *
body_of(struct arena *arena, const struct json *image, const struct json *fields)
{
	struct json *body = json_new_object(arena);

	for (const char *const *name =
		 WORDS("table_name", "schema", "catalog", "always_filter_main_dttm");
	     *name != NULL; name++)
		json_put_given(body, *name, json_given(image, *name));
	JSON_FOREACH (field, fields)
		if (!str_contains(field->key, ":"))
			json_set(body, field->key, field->value);
	for (const struct dataset_part_kind *kind = dataset_part_kinds; kind->prefix != NULL;
	     kind++)
		json_put_given(body, kind->list_name, list_of(arena, kind, image, fields));
	return body;
}

static void
warn(struct object_write *w, const char *sentence)
{
	if (w->warnings == NULL)
		w->warnings = json_new_array(w->metadata->arena);
	json_push_cstr(w->warnings, sentence);
}

static int64_t
last_id(struct metadata *m, const struct dataset_part_kind *kind)
{
	const char *params[] = { arena_printf(m->arena, "%s_id_seq", kind->table) };
	int64_t id = 0;

	str_to_int(metadata_read_one(
		       m, PG_STATEMENT("SELECT pg_sequence_last_value($1::regclass)", params)),
	    &id);
	return id;
}

static size_t
count_new(const struct json *list)
{
	size_t count = 0;

	JSON_FOREACH (entry, list)
		count += json_get(entry->value, "id") == NULL;
	return count;
}

/*
 * A part that someone adds between the reading and the request is deleted by it.  All that is left
 * of it is an ID that the sequence gave out, and that no row has.
 */
static void
warn_of_lost_parts(struct object_write *w, const struct json *body, const int64_t *last_ids)
{
	struct metadata *m = w->metadata;

	for (size_t i = 0; i < DATASET_PART_KINDS; i++) {
		const struct dataset_part_kind *kind = &dataset_part_kinds[i];
		int64_t first = last_ids[i], last, kept = 0;
		const char *params[2];

		if (json_get(body, kind->list_name) == NULL)
			continue;
		last = last_id(m, kind);
		if (first == 0 ||
		    last - first <= (int64_t)count_new(json_get(body, kind->list_name)))
			continue;
		params[0] = parameter_id(m->arena, first);
		params[1] = parameter_id(m->arena, last);
		str_to_int(
		    metadata_read_one(m,
			PG_STATEMENT(
			    arena_printf(m->arena,
				"SELECT count(*) FROM %s WHERE id > $1 AND id <= $2", kind->table),
			    params)),
		    &kept);
		if (kept < last - first)
			warn(w,
			    arena_printf(m->arena,
				"Someone else added %s in Superset at the same moment. If they were for this dataset, this save removed them.",
				kind->list_name));
	}
}

static enum error_code
update(struct object_write *w, const struct json *fields)
{
	struct metadata *m = w->metadata;
	int64_t last_ids[DATASET_PART_KINDS];
	const struct json *image, *body, *reply;
	enum error_code code;

	for (size_t i = 0; i < nitems(last_ids); i++)
		last_ids[i] = last_id(m, &dataset_part_kinds[i]);
	if ((image = object_read_image(w)) == NULL)
		return m->error.code == ERROR_NONE ? ERROR_NOT_FOUND : ERROR_METADATA;
	body = body_of(m->arena, image, fields);
	code = object_send(w, "PUT", path_of(m->arena, w->id, ""), body, &reply);
	if (code == ERROR_NONE)
		warn_of_lost_parts(w, body, last_ids);
	return code;
}

/* NULL if the sync left the column as someone had set it. */
static const struct json *
column_as_set(struct arena *arena, const struct json *old, const struct json *synced)
{
	struct json *column = json_copy(arena, synced);

	if (json_get_str(old, "expression").len > 0 && json_get_str(synced, "expression").len == 0)
		return old;
	for (const char *const *name = WORDS("groupby", "filterable"); *name != NULL; name++)
		if (!json_is_nothing(json_get(old, *name)) && !json_is_true(json_get(old, *name)))
			json_put_bool(column, *name, false);
	return json_equal(arena, column, synced) ? NULL : column;
}

/*
 * The fields that undo what a sync does besides reading the columns.  It turns on each column's
 * groupby and filterable, empties a calculated column that has the name of one that it reads, picks
 * a main time column if there is none, and adds the metric `count'.
 */
static struct json *
settings_lost(struct arena *arena, const struct json *old, const struct json *synced)
{
	struct json *fields = json_new_object(arena);
	struct str count = dataset_key_named(synced, DATASET_METRIC_KEY, STR("count"));

	JSON_FOREACH (part, synced) {
		const struct json *before = json_find(old, part->key), *column;

		if (before != NULL && dataset_key_id(part->key, DATASET_COLUMN_KEY) != 0 &&
		    (column = column_as_set(arena, before, part->value)) != NULL)
			json_set(fields, part->key, column);
	}
	if (count.ptr != NULL && json_find(old, count) == NULL)
		json_set(fields, count, json_null());
	if (json_get_str(old, "main_dttm_col").len == 0 &&
	    json_get_str(synced, "main_dttm_col").len > 0)
		json_put(fields, "main_dttm_col", json_null());
	return fields;
}

static enum error_code
sync_columns(struct object_write *w)
{
	struct arena *arena = w->metadata->arena;
	const struct json *old = object_read_image(w), *synced, *lost, *reply;
	enum error_code code;

	if (old == NULL)
		return ERROR_METADATA;
	code = object_send(w, "PUT", path_of(arena, w->id, "/refresh"), NULL, &reply);
	if (code != ERROR_NONE)
		return code;
	lost = settings_lost(arena, old, synced = object_read_image(w));
	if (synced == NULL || (json_count(lost) > 0 && update(w, lost) != ERROR_NONE))
		warn(w,
		    "Superset's sync resets groupby, filterable and other settings, and they could not be put back. See `changes`, and set them again.");
	return ERROR_NONE;
}

enum error_code
dataset_send(struct object_write *w, const struct json *fields)
{
	struct dataset_sync *sync = (struct dataset_sync *)w->change;
	enum error_code code;

	if (w->id == 0)
		return create(w, fields);
	if ((code = update(w, fields)) == ERROR_NONE && sync != NULL)
		sync->code = sync_columns(w);
	return code;
}

enum error_code
dataset_restate_creation(struct object_write *w)
{
	struct change_record *record = w->metadata->attempt->record;
	struct history in_steps = record->saved;
	enum error_code code = record_restate_creation(w) ? object_commit(w) : ERROR_METADATA;

	if (code != ERROR_NONE)
		record->saved = in_steps;
	return code;
}
