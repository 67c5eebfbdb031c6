#include "service/undo/dataset.h"
#include "base/json_diff.h"
#include "base/json_merge.h"
#include "engine/validate_sql.h"
#include "service/changes.h"
#include "service/dataset/users.h"
#include "service/undo/fields.h"
#include "superset/access/sql_access.h"
#include "superset/write/dataset.h"

static const struct json *
given(const struct json *image, struct str key)
{
	const struct json *value = json_find(image, key);

	return json_is_nothing(value) ? NULL : value;
}

/* A part that is there throughout is taken back value by value. */
static struct json_reversal
reverse(
    struct arena *arena, const struct history_entry *entry, const struct json *now, struct str key)
{
	const struct json *old = given(entry->before, key), *made = given(entry->after, key),
			  *present = given(now, key);
	const char *path = changes_path(arena, key, made != NULL ? made : old);

	if (dataset_part_kind_of(key) != NULL && old != NULL && made != NULL && present != NULL)
		return json_reverse(arena, path, old, made, present, 1);
	if (made == present ||
	    (made != NULL && present != NULL && json_equal(arena, made, present)))
		return (struct json_reversal){ .value = old };
	return (struct json_reversal){ .conflict = path };
}

/* The image as these fields would leave it. */
static struct json *
applied(struct arena *arena, const struct json *now, const struct json *fields)
{
	struct json *image = json_copy(arena, now);

	JSON_FOREACH (field, fields)
		json_set(image, field->key, field->value);
	return image;
}

static const char *
find_taken_name(struct arena *arena, const struct json *result, const struct json *fields)
{
	JSON_FOREACH (field, fields) {
		const struct dataset_part_kind *kind = dataset_part_kind_of(field->key);

		JSON_FOREACH (other, kind != NULL && !json_is_nothing(field->value) ? result : NULL)
			if (str_starts(other->key, kind->prefix) &&
			    !str_eq(other->key, field->key) &&
			    str_eq(json_get_str(other->value, kind->name_field),
				json_get_str(field->value, kind->name_field)))
				return arena_printf(arena, "%s: another has taken the name since",
				    changes_path(arena, field->key, field->value));
	}
	return NULL;
}

static bool
lacks_time_column(const struct json *image)
{
	struct str name = json_get_str(image, "main_dttm_col");

	return name.len > 0 && dataset_key_named(image, DATASET_COLUMN_KEY, name).len == 0;
}

struct json *
undo_dataset_fields(struct arena *arena, const struct history_entry *entry, const struct json *now,
    const char **refusal)
{
	struct json *fields = json_new_object(arena), *result;

	JSON_FOREACH (field, entry->before) {
		struct json_reversal reversal = reverse(arena, entry, now, field->key);

		if (reversal.conflict != NULL) {
			*refusal = arena_printf(arena, UNDO_CHANGED_SINCE, reversal.conflict);
			return NULL;
		}
		json_set(fields, field->key, reversal.value);
	}
	result = applied(arena, now, fields);
	*refusal = find_taken_name(arena, result, fields);
	if (*refusal == NULL && lacks_time_column(result) && !lacks_time_column(now))
		*refusal = "main_dttm_col: it would name a column that the dataset lacks";
	return *refusal == NULL ? fields : NULL;
}

static const char *
find_part_missing_from(struct arena *arena, const struct json *image, const struct json *other)
{
	JSON_FOREACH (field, image)
		if (dataset_part_kind_of(field->key) != NULL && given(other, field->key) == NULL)
			return arena_printf(arena, UNDO_CHANGED_SINCE,
			    changes_path(arena, field->key, field->value));
	return NULL;
}

const char *
undo_dataset_find_later_part(
    struct arena *arena, const struct history_entry *entry, const struct json *now)
{
	const char *why;

	if (entry->before != NULL)
		return NULL;
	why = find_part_missing_from(arena, now, entry->after);
	return why != NULL ? why : find_part_missing_from(arena, entry->after, now);
}

static bool
differs(const struct json *a, const struct json *b, const char *key)
{
	return !str_eq(json_get_str(a, key), json_get_str(b, key));
}

/* `present' and `wanted' are the part now and after the undo; either may be absent. */
static const char *
judge_part(struct call *call, int64_t id, const struct dataset_part_kind *kind,
    const struct json *present, const struct json *wanted)
{
	struct str expression = json_get_str(wanted, "expression");
	const struct dataset *dataset;
	bool reads_any_table;
	struct part_change names = { kind == &dataset_part_kinds[DATASET_COLUMNS],
		json_get_str(present, kind->name_field), json_get_str(wanted, kind->name_field) };
	struct error error = sql_access_part(call->metadata, id, names, &reads_any_table);

	if (error.code != ERROR_NONE)
		return error.for_caller != NULL ? error.for_caller : "it could not be judged";
	if (reads_any_table || expression.len == 0 || !differs(present, wanted, "expression"))
		return NULL;
	dataset = datasets_find(access_load_datasets(call->metadata, &id, 1), id);
	return dataset != NULL ? validate_sql(call->arena, dataset, expression) :
				 "the dataset was not found";
}

static const char *
judge_field(struct call *call, int64_t id, const struct json *now, const struct json_member *field)
{
	const struct dataset_part_kind *kind = dataset_part_kind_of(field->key);
	const struct json *present = json_find(now, field->key);
	struct error error;

	if (kind != NULL)
		return differs(present, field->value, kind->name_field) ||
			differs(present, field->value, "expression") ?
		    judge_part(call, id, kind, present, field->value) :
		    NULL;
	if (str_index(field->key, WORDS("description", "main_dttm_col", "cache_timeout")) >= 0)
		return NULL;
	if (str_index(field->key, WORDS("sql", "table_name")) < 0)
		return "this server does not change that";
	error = sql_access_database(call->metadata, json_int_or(json_get(now, "database_id"), 0),
	    json_get_str(now, "catalog"));
	if (error.code == ERROR_NONE)
		error = sql_access_source(call->metadata, id);
	if (error.code == ERROR_NONE)
		return NULL;
	return error.for_caller != NULL ? error.for_caller : "it could not be judged";
}

const char *
undo_dataset_find_gain(
    struct call *call, int64_t id, const struct json *now, const struct json *fields)
{
	JSON_FOREACH (field, fields) {
		const struct json *present = given(now, field->key);
		const char *why = judge_field(call, id, now, field);

		if (why != NULL)
			return arena_printf(call->arena, "%s: %s",
			    changes_path(
				call->arena, field->key, present != NULL ? present : field->value),
			    why);
	}
	return NULL;
}

static const struct json *
lost_names(
    struct arena *arena, const struct json *now, const struct json *fields, const char *prefix)
{
	const char *name_field = dataset_part_kind_of(str_from(prefix))->name_field;
	struct json *names = json_new_array(arena), *result = applied(arena, now, fields);

	JSON_FOREACH (field, fields) {
		struct str name = json_get_str(json_find(now, field->key), name_field);

		if (name.len > 0 && dataset_key_named(result, prefix, name).len == 0)
			json_push_str(names, name);
	}
	return names;
}

void
undo_dataset_put_users(struct call *call, int64_t id, const struct json *now,
    const struct json *fields, struct json *result, struct json *warnings)
{
	struct dataset_users users =
	    dataset_users_find(call, id, lost_names(call->arena, now, fields, DATASET_COLUMN_KEY),
		lost_names(call->arena, now, fields, DATASET_METRIC_KEY));

	dataset_users_put(result, &users);
	dataset_users_warn(
	    warnings, &users, "a column or metric that this undo removes or renames");
}
