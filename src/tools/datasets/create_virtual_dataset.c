#include <inttypes.h>

#include "base/uuid.h"
#include "engine/statement.h"
#include "service/changes.h"
#include "service/dataset/change.h"
#include "service/dataset/creation.h"
#include "service/dataset/part_trial.h"
#include "service/links.h"
#include "service/sql/databases.h"

#define PARTS_MAX 50

/* The items' tables are left out of the schema, which would be three times the size with them. */
static const char *
check_item(struct arena *arena, const struct arg *fields, const struct json *item)
{
	const char *errors = NULL;

	return args_validate(arena, fields, item, &errors) != NULL ? NULL : errors;
}

static const char *
check_metric(struct arena *arena, const struct json *item)
{
	return check_item(arena, part_metric_fields, item);
}

static const char *
check_column(struct arena *arena, const struct json *item)
{
	return check_item(arena, part_column_fields, item);
}

/* clang-format off */

#define PARTS_ARG(name, table, check, text) \
	{ name, ARG_LIST, ARG_NULLABLE | ARG_UP_TO(PARTS_MAX), .description = (text), \
	  .item = &(const struct arg){ .type = ARG_OBJECT, .unlisted_fields = (table), \
	    .check_members = (check) } }

static const struct arg request_fields[] = {
	{ "database_id", ARG_INTEGER, .flags = ARG_REQUIRED },
	{ "sql", ARG_STRING, ARG_REQUIRED | ARG_UP_TO(STATEMENT_MAX_BYTES), .check_text = display_text_check_filled },
	SOURCE_NAME_ARG("dataset_name", ARG_REQUIRED, .check_text = display_text_check_filled),
	SOURCE_PLACE_ARGS,
	PART_TEXT_ARG("description", 20000),
	PARTS_ARG("metrics", part_metric_fields, check_metric, "{metric_name, expression, verbose_name?, d3format?}"),
	PARTS_ARG("calculated_columns", part_column_fields, check_column, "{column_name, expression, verbose_name?, type?}"),
	CHANGE_DRY_RUN_ARG,
	{ NULL },
};

/* clang-format on */

struct new_part {
	const struct part_kind *kind;
	struct json *values;
	const struct json *args;
};

struct new_dataset {
	struct call *call;
	struct dataset_source source;
	struct str description;
	struct new_part *parts;
	size_t part_count;
	struct json *warnings;
	int64_t id;
};

static struct str
name_of(const struct new_part *part)
{
	return json_get_str(part->values, part->kind->stored->name_field);
}

static struct reply
refuse_name(const struct new_dataset *d, const struct new_part *part)
{
	return reply_typed_error(d->call, "InvalidRequest",
	    "The dataset would have more than one %s named \"%.*s\".", part->kind->noun,
	    STR_ARG(name_of(part)));
}

static struct reply
take_parts(struct new_dataset *d, const struct database *database, const struct part_kind *kind,
    const struct json *list)
{
	struct call *call = d->call;

	JSON_FOREACH (item, list) {
		const char *errors;
		const struct json *args =
		    args_validate(call->arena, kind->fields, item->value, &errors);
		struct new_part part = { kind,
			part_with_args(call->user->release, kind, NULL, args, d->warnings), args };
		struct reply refusal = part_inspect(call, database, kind, part.values);

		if (refusal.is_error)
			return refusal;
		for (size_t i = 0; i < d->part_count; i++)
			if (d->parts[i].kind == kind &&
			    str_eq(name_of(&d->parts[i]), name_of(&part)))
				return refuse_name(d, &part);
		*ARENA_PUSH(call->arena, d->parts, d->part_count) = part;
	}
	return (struct reply){ 0 };
}

/* All that can be refused before Superset makes the dataset. */
static struct reply
prepare(struct new_dataset *d, const struct json *request)
{
	struct reply refusal;
	const struct visible_database *database =
	    databases_find(d->call, request, "database_id", &refusal);

	if (database == NULL)
		return refusal;
	refusal =
	    take_parts(d, &database->stored, &part_column, json_get(request, "calculated_columns"));
	if (!refusal.is_error)
		refusal =
		    take_parts(d, &database->stored, &part_metric, json_get(request, "metrics"));
	if (!refusal.is_error)
		refusal = source_try(d->call, &d->source);
	if (!refusal.is_error)
		refusal = source_check_columns(d->call, &d->source, d->source.columns);
	for (size_t i = 0; i < d->part_count && !refusal.is_error; i++)
		if (d->parts[i].kind == &part_column &&
		    json_lists(d->source.columns, name_of(&d->parts[i])))
			refusal = refuse_name(d, &d->parts[i]);
	return refusal;
}

static struct reply
try_dataset(struct new_dataset *d)
{
	struct call *call = d->call;
	const struct grant *grant;
	struct reply refusal;

	call_renew_snapshot(call);
	grant = access_dataset(access_load_datasets(call->metadata, &d->id, 1), d->id);
	if (grant == NULL)
		return dataset_change_failure(call, &(struct object_write){ 0 }, ERROR_DENIED);
	refusal = source_check_columns(
	    call, &d->source, dataset_names(call->arena, grant_dataset(grant), DATASET_COLUMN));
	for (size_t i = 0; i < d->part_count && !refusal.is_error; i++)
		refusal =
		    part_try(call, grant, d->parts[i].kind, d->parts[i].values, d->parts[i].args);
	return refusal;
}

/* Superset gives every new dataset the metric `count'.  The caller's own takes its place. */
static struct reply
save_details(struct new_dataset *d)
{
	struct call *call = d->call;
	struct object_write w = { &object_dataset, .id = d->id };
	struct json *fields = json_new_object(call->arena);
	const struct json *image;
	enum error_code code;

	call_renew_snapshot(call);
	w.metadata = call->metadata;
	if ((code = object_begin(&w)) != ERROR_NONE)
		return dataset_change_failure(call, &w, code);
	image = object_read_image(&w);
	if (d->description.len > 0)
		json_put_str(fields, "description", d->description);
	for (const struct new_part *part = d->parts; part < d->parts + d->part_count; part++) {
		const char *prefix = part->kind->stored->prefix;
		const char *key = dataset_key_named(image, prefix, name_of(part)).ptr;

		if (key != NULL && part->kind == &part_column)
			return refuse_name(d, part);
		if (key == NULL && (key = dataset_new_key(w.metadata, prefix)) == NULL)
			return reply_metadata_failure(call);
		json_put(fields, key, part->values);
	}
	dataset_choose_route(&w, fields);
	if ((code = object_save(&w, fields)) != ERROR_NONE)
		return dataset_change_failure(call, &w, code);
	dataset_restate_creation(&w);
	return (struct reply){ 0 };
}

/* In Superset's trash a dataset keeps its name, which a corrected call will need. */
static bool
discard(const struct new_dataset *d)
{
	struct call *call = d->call;
	struct json *renaming = NULL;

	if (call->user->release->traits.trashed_datasets)
		json_put_printf(renaming = json_new_object(call->arena), "table_name",
		    "Discarded %s", uuid_random(call->arena));
	return object_discard(call->metadata, &object_dataset, d->id, renaming);
}

static struct reply
complete(struct new_dataset *d)
{
	struct call *call = d->call;
	struct reply refusal = try_dataset(d);
	struct str cause;

	if (!refusal.is_error && (d->part_count > 0 || d->description.len > 0))
		refusal = save_details(d);
	if (!refusal.is_error || discard(d))
		return refusal;
	cause = refusal.body != NULL ? json_get_str(refusal.body, "error") : str_from(refusal.text);
	return reply_typed_error(call, "Incomplete",
	    "Dataset %" PRId64 " was made, but its metrics, columns and description were not saved,"
	    " and Superset did not take it back. Add them, or remove it with delete_dataset."
	    " The cause: %.*s",
	    d->id, STR_ARG(cause));
}

static const struct json *
column_names(struct new_dataset *d)
{
	struct call *call = d->call;
	struct json *names = json_new_array(call->arena);
	const struct dataset *dataset = NULL;

	if (d->id != 0) {
		call_renew_snapshot(call);
		dataset = datasets_find(access_load_datasets(call->metadata, &d->id, 1), d->id);
	}
	if (dataset != NULL)
		return dataset_names(call->arena, dataset, DATASET_COLUMN);
	json_append(names, d->source.columns);
	for (size_t i = 0; i < d->part_count; i++)
		if (d->parts[i].kind == &part_column)
			json_push_str(names, name_of(&d->parts[i]));
	return names;
}

static struct reply
reply_made(struct new_dataset *d)
{
	struct call *call = d->call;
	struct json *result = json_new_object(call->arena);

	if (d->id == 0 && d->source.columns == NULL)
		json_push_cstr(d->warnings,
		    "The SQL was not run, since this user has no SQL Lab in this database. It is tried when the dataset is made.");
	if (d->id == 0 && d->part_count > 0)
		json_push_cstr(d->warnings,
		    "The metrics and calculated columns were inspected, but not run. They are tried when the dataset is made.");
	if (d->source.rules_warning != NULL)
		json_push_cstr(d->warnings, d->source.rules_warning);
	if (d->source.comment_warning != NULL)
		json_push_cstr(d->warnings, d->source.comment_warning);
	json_put(result, "id", d->id != 0 ? json_int(call->arena, d->id) : NULL);
	json_put_str(result, "dataset_name", d->source.name);
	json_put_str(result, "sql", d->source.sql);
	json_put_int(result, "database_id", d->source.database_id);
	json_put_cstr(
	    result, "url", d->id != 0 ? link_to_dataset(call->arena, call->user, d->id) : NULL);
	json_put(result, "columns", column_names(d));
	json_put(result, "warnings", d->warnings);
	json_put(result, "error", NULL);
	return reply_ok(result);
}

static struct reply
run(struct call *call, const struct json *request)
{
	struct new_dataset d = { call, source_of_request(request, "dataset_name"),
		json_get_str(request, "description"), .warnings = json_new_array(call->arena) };
	struct reply refusal = prepare(&d, request);

	if (!refusal.is_error)
		refusal = creation_save(call, &d.source, NULL, &d.id);
	if (!refusal.is_error && d.id != 0)
		refusal = complete(&d);
	return refusal.is_error ? refusal : reply_made(&d);
}

const struct tool tool_create_virtual_dataset = {
	.name = "create_virtual_dataset",
	.title = "Make a dataset of a query",
	.description =
	    "Save one SELECT as a dataset, to chart it. If any part fails, nothing is saved.",
	.args = IN_REQUEST(ARG_REQUIRED, request_fields),
	.method = "write",
	.class_name = "Dataset",
	.writes = WRITES_DATASETS,
	.needs_data_model = true,
	.identity_fields = WORDS("id", "url"),
	.is_usable = creation_is_usable,
	.run = run,
};
