#include "base/json_merge.h"
#include "base/scalar_set.h"
#include "engine/statement.h"
#include "schema/suggest.h"
#include "service/changes.h"
#include "service/dataset/change.h"
#include "service/dataset/part.h"
#include "service/dataset/source.h"
#include "service/dataset/users.h"
#include "service/links.h"
#include "service/sql/sql_lab.h"
#include "superset/access/sql_access.h"
#include "superset/model/part_uses.h"

static const char *const properties[] = { "table_name", "sql", "description", "main_dttm_col",
	"cache_timeout", NULL };

static const char *
check_request(struct arena *arena UNUSED, const struct json *request)
{
	for (const char *const *name = properties; *name != NULL; name++)
		if (json_get(request, *name) != NULL)
			return NULL;
	return json_is_true(json_get(request, "sync_columns")) ?
	    NULL :
	    "send table_name, sql, description, main_dttm_col, cache_timeout or sync_columns";
}

/* clang-format off */

static const struct arg request_fields[] = {
	DATASET_ID_ARG,
	SOURCE_NAME_ARG("table_name", 0, .check_text = display_text_check_filled,
	    .description = "A virtual dataset's name, or the table that any other reads."),
	{ "sql", ARG_STRING, ARG_UP_TO(STATEMENT_MAX_BYTES), .check_text = display_text_check_filled,
	  .description = "Only for a virtual dataset. It takes SQL Lab." },
	PART_TEXT_ARG("description", 20000),
	SOURCE_NAME_ARG("main_dttm_col", ARG_CLEARABLE, .check_text = display_text_check_filled),
	{ "cache_timeout", ARG_INTEGER, ARG_CLEARABLE | ARG_RANGE(-1, INT32_MAX),
	  .description = "Seconds; -1 turns the cache off." },
	{ "sync_columns", ARG_BOOLEAN, ARG_NULLABLE,
	  .description = "Read the columns anew. Default: if the SQL changes." },
	CHANGE_DRY_RUN_ARG,
	{ NULL },
};

/* clang-format on */

struct update {
	struct call *call;
	const struct json *request;
	const struct saved_dataset *dataset; /* before the lock */
	struct dataset_source source; /* as it will be */
	bool changes_rows, syncs;
	struct dataset_sync sync;
	struct object_write write;
	const struct json *image; /* before the save */
	struct json *result, *warnings;
};

/* Of the columns that the table or the SQL gives, or else of the calculated ones. */
static struct json *
column_names(struct arena *arena, const struct json *image, bool are_calculated)
{
	struct json *names = json_new_array(arena);

	JSON_FOREACH (part, image)
		if (dataset_key_id(part->key, DATASET_COLUMN_KEY) != 0 &&
		    (json_get_str(part->value, "expression").len > 0) == are_calculated)
			json_push(names, json_get(part->value, "column_name"));
	return names;
}

static void
plan(struct update *u)
{
	const struct saved_dataset *old = u->dataset;
	struct dataset_source asked = source_of_request(u->request, "table_name");
	const struct json *syncs = json_given(u->request, "sync_columns");
	bool renames = asked.name.len > 0 && !str_eq(asked.name, old->name);
	bool rewrites = asked.sql.len > 0 && !str_eq(asked.sql, str_trim(old->sql, STR_BLANKS));

	u->source = (struct dataset_source){ old->database_id, old->catalog, old->schema,
		renames ? asked.name : old->name, rewrites ? asked.sql : old->sql,
		.dataset_id = old->id, .is_unchanged = !renames && !rewrites };
	u->changes_rows = rewrites || (renames && old->sql.len == 0);
	u->syncs = syncs != NULL ? json_is_true(syncs) : rewrites;
}

static struct reply
check_access(struct update *u)
{
	struct error error = { ERROR_NONE };
	bool reads_any_table;

	if (!u->source.is_unchanged)
		return source_check_access(u->call, &u->source);
	if (u->syncs)
		error = sql_access_parts(u->call->metadata, u->dataset->id, &reads_any_table);
	return error.code != ERROR_NONE ? dataset_change_refusal(u->call, &error) :
					  (struct reply){ 0 };
}

/*
 * SQL must run first, since Superset 4.1's sync deletes the columns of SQL that gives no rows.  A
 * table that stays is tried only to learn its columns, and may fail.
 */
static struct reply
try_source(struct update *u)
{
	struct call *call = u->call;
	bool needs_sql_run = u->source.sql.len > 0 && (u->changes_rows || u->syncs);
	struct reply refusal;

	if (json_get(u->request, "sql") != NULL && u->dataset->sql.len == 0)
		return reply_typed_error(call, "InvalidRequest",
		    "This dataset reads a table, and so has no SQL. Use create_virtual_dataset.");
	if ((refusal = check_access(u)).is_error)
		return refusal;
	if ((!u->source.is_unchanged || u->syncs) && call->user->options->url == NULL)
		return dataset_change_failure(call, &u->write, ERROR_NO_URL);
	if ((u->changes_rows || u->syncs) && (refusal = source_try(call, &u->source)).is_error &&
	    (u->changes_rows || needs_sql_run))
		return refusal;
	if (!u->changes_rows)
		u->source.sql = u->dataset->sql; /* a sync saves no SQL */
	if (needs_sql_run && u->source.columns == NULL)
		return reply_typed_error(call, "SqlNotTried",
		    "The SQL must first be tried in SQL Lab, or the dataset could lose its columns, but %s."
		    " Nothing was changed. Use Superset's dataset editor.",
		    sql_lab_is_usable(call) ? "SQL Lab does not offer this database" :
					      "this user may not use SQL Lab");
	if (u->syncs)
		return source_check_columns(call, &u->source, u->source.columns);
	if (json_count(u->source.columns) == 0)
		u->source.columns = NULL;
	return (struct reply){ 0 };
}

/* NULL if the image has no column of this name. */
static const struct json *
column_named(const struct json *image, struct str name)
{
	struct str key = dataset_key_named(image, DATASET_COLUMN_KEY, name);

	return key.ptr != NULL ? json_find(image, key) : NULL;
}

/* Superset's sync would turn the calculated column into the source's, and drop its expression. */
static struct reply
check_calculated_columns(struct update *u)
{
	const struct json *names = column_names(u->call->arena, u->image, true);

	JSON_FOREACH (name, names)
		if (u->syncs && json_lists(u->source.columns, json_str(name->value)))
			return reply_typed_error(u->call, "NameTaken",
			    "The %s has a column \"%.*s\", which would overwrite the calculated column of that name."
			    " Nothing was changed. Rename one of them, or delete the calculated column.",
			    u->source.sql.len > 0 ? "SQL" : "table",
			    STR_ARG(json_str(name->value)));
	return (struct reply){ 0 };
}

/* A sync keeps a column's is_dttm, and sets a new column's by its type. */
static bool
is_time_column(const struct update *u, struct str name)
{
	const struct json *column = column_named(u->image, name);
	const struct json *type =
	    column != NULL ? json_get(column, "type") : json_find(u->source.types, name);

	if (json_given(column, "is_dttm") != NULL)
		return json_is_true(json_get(column, "is_dttm"));
	return engine_types_classify(u->source.engine, json_str(type)) == GENERIC_TEMPORAL;
}

static struct reply
check_time_column(struct update *u)
{
	struct arena *arena = u->call->arena;
	struct str name = json_get_str(u->request, "main_dttm_col");
	struct json *names = column_names(arena, u->image, true);

	if (name.len == 0 ||
	    (u->syncs && u->source.columns == NULL && column_named(u->image, name) == NULL))
		return (struct reply){ 0 };
	json_append(names,
	    u->syncs && u->source.columns != NULL ? u->source.columns :
						    column_names(arena, u->image, false));
	if (!json_lists(names, name))
		return reply_typed_error(u->call, "InvalidRequest",
		    "main_dttm_col must be one of the dataset's columns%s.",
		    suggest_names(arena, name, names));
	if (is_time_column(u, name) || str_eq(name, json_get_str(u->image, "main_dttm_col")))
		return (struct reply){ 0 };
	return reply_typed_error(u->call, "InvalidRequest",
	    "main_dttm_col must be a time column, and \"%.*s\" is not one. If it holds times, first"
	    " set its is_dttm with update_dataset_column.",
	    STR_ARG(name));
}

/* Superset's sync may set main_dttm_col, and the history follows only the fields that are sent. */
static struct json *
fields_of(const struct update *u)
{
	struct arena *arena = u->call->arena;
	struct json *fields = json_new_object(arena);

	if (!str_eq(u->source.name, u->dataset->name))
		json_put_str(fields, "table_name", u->source.name);
	if (!str_eq(u->source.sql, u->dataset->sql))
		json_put_str(fields, "sql", u->source.sql);
	if (u->syncs)
		json_put(fields, "main_dttm_col", json_get(u->image, "main_dttm_col"));
	for (const char *const *name = WORDS("description", "main_dttm_col", "cache_timeout");
	     *name != NULL; name++) {
		const struct json *value = json_get(u->request, *name);

		if (value != NULL && !json_equal(arena, value, json_get(u->image, *name)))
			json_put(fields, *name, value);
	}
	return fields;
}

static struct reply
save(struct update *u)
{
	struct call *call = u->call;
	struct object_write *w = &u->write;
	const struct json *fields;
	struct reply refusal;
	enum error_code code;

	*w = (struct object_write){ &object_dataset, call->metadata, u->dataset->id,
		.change = u->syncs ? &u->sync : NULL, .warnings = u->warnings };
	if ((code = object_begin(w)) != ERROR_NONE)
		return dataset_change_failure(call, w, code);
	if ((!u->source.is_unchanged || u->syncs) &&
	    !dataset_has_same_source(u->dataset, w->object))
		return dataset_change_failure(call, w, ERROR_CONFLICT);
	if ((u->image = object_read_image(w)) == NULL)
		return reply_metadata_failure(call);
	if ((refusal = check_access(u)).is_error ||
	    (refusal = check_calculated_columns(u)).is_error ||
	    (refusal = check_time_column(u)).is_error)
		return refusal;
	if (json_count(fields = fields_of(u)) == 0)
		return refusal;
	dataset_choose_route(w, fields);
	code = object_save(w, fields);
	return code != ERROR_NONE ? dataset_change_failure(call, w, code) : refusal;
}

/* Add the names of the parts of a kind whose SQL names one of the lost or retyped columns. */
static void
add_dependents(const struct update *u, const struct json *lost,
    const struct dataset_part_kind *kind, struct json *names)
{
	JSON_FOREACH (part, u->image) {
		const struct json *name = json_get(part->value, kind->name_field);

		if (dataset_key_id(part->key, kind->prefix) == 0)
			continue;
		if (!part_uses_in_sql(json_get_str(part->value, "expression"), lost))
			continue;
		json_push(names, name);
		json_push_printf(u->warnings,
		    "\"%.*s\" among its %s is computed from a column that goes or changes its type.",
		    STR_ARG(json_str(name)), kind->list_name);
	}
}

/*
 * The columns that stay, but whose values change their kind.  `after' is the image after a sync, or
 * NULL.  Superset describes a table's int[] as ARRAY, though it stores that type as INTEGER[].
 */
static struct json *
retyped_columns(struct update *u, const struct json *after)
{
	const struct engine_types *engine = u->source.engine;
	struct json *names = json_new_array(u->call->arena);

	JSON_FOREACH (part, u->image) {
		struct str name = json_get_str(part->value, "column_name");
		struct str old = json_get_str(part->value, "type");
		struct str new = after != NULL ? json_get_str(json_find(after, part->key), "type") :
						 json_str(json_find(u->source.types, name));
		enum generic_type kind = engine_types_classify(engine, old);

		if (dataset_key_id(part->key, DATASET_COLUMN_KEY) == 0 ||
		    json_get_str(part->value, "expression").len > 0 || new.len == 0 ||
		    kind == GENERIC_NONE || kind == engine_types_classify(engine, new) ||
		    (str_ends(old, "[]") && str_is(new, "ARRAY")))
			continue;
		json_push_str(names, name);
		json_push_printf(u->warnings,
		    "The column \"%.*s\" changes from %.*s to %.*s, so the charts and filters that use it may fail.",
		    STR_ARG(name), STR_ARG(old), STR_ARG(new));
	}
	return names;
}

/* `lost' is NULL if it is not known which columns go. */
static void
report_users(struct update *u, const struct json *lost, const struct json *retyped)
{
	struct arena *arena = u->call->arena;
	struct json *columns = NULL, *metrics = NULL;
	struct dataset_users users;

	if (lost != NULL) {
		struct json *changed = json_copy(arena, lost);

		json_append(changed, retyped);
		add_dependents(u, changed, &dataset_part_kinds[DATASET_COLUMNS],
		    columns = json_copy(arena, changed));
		add_dependents(u, changed, &dataset_part_kinds[DATASET_METRICS],
		    metrics = json_new_array(arena));
	}
	users = dataset_users_find(u->call, u->dataset->id, columns, metrics);
	dataset_users_put(u->result, &users);
	if (lost == NULL)
		json_push_cstr(u->warnings,
		    "The columns that it will have are not known, so every chart and filter on it is listed as affected.");
	else if (json_count(retyped) > 0 && users.chart_count + users.filter_count > 0)
		json_push_printf(u->warnings,
		    "%zu chart(s) and %zu dashboard filter(s) use a column that goes or changes its type.",
		    users.chart_count, users.filter_count);
	else if (json_count(lost) > 0)
		dataset_users_warn(u->warnings, &users,
		    arena_printf(arena, "the column%s %s", json_count(lost) > 1 ? "s" : "",
			json_join(arena, lost, ", ")));
}

static void
report_columns(struct update *u)
{
	struct arena *arena = u->call->arena;
	bool is_dry_run = u->call->attempt.is_dry_run;
	bool is_synced = u->syncs && u->sync.code == ERROR_NONE;
	bool is_unconfirmed = u->sync.code == ERROR_UNCONFIRMED;
	const struct json *after = is_synced && !is_dry_run ? object_read_image(&u->write) : NULL;
	const struct json *old = column_names(arena, u->image, false);
	const struct json *new =
	    after != NULL ? column_names(arena, after, false) : u->source.columns;
	const struct json *lost = new != NULL ? scalars_except(arena, old, new) : NULL;
	const struct json *time = json_get(u->request, "main_dttm_col");

	json_put_bool(u->result, "columns_synced", is_synced);
	if (is_unconfirmed)
		json_push_cstr(u->warnings,
		    "Superset did not confirm that it read the columns anew, so they may have changed, and their groupby and filterable too. Check them with get_dataset_info.");
	else if (u->syncs && !is_synced)
		json_push_cstr(u->warnings,
		    "Superset could not read the columns anew, so they are as they were. Check the SQL or the table, and call again with sync_columns.");
	if (is_synced && new != NULL) {
		json_put(u->result, "added_columns", scalars_except(arena, new, old));
		json_put(u->result, "removed_columns", lost);
	} else if (json_count(lost) > 0 && !is_unconfirmed) {
		json_push_printf(u->warnings,
		    "The dataset still lists columns that its source lacks: %s. sync_columns removes them.",
		    json_join(arena, lost, ", "));
	}
	time = time != NULL ? time : json_get(u->image, "main_dttm_col");
	if (new != NULL && json_str(time).len > 0 && !json_lists(new, json_str(time)) &&
	    !json_lists(column_names(arena, u->image, true), json_str(time)))
		json_push_printf(u->warnings,
		    "Its main time column, \"%.*s\", is not among its columns. Set main_dttm_col.",
		    STR_ARG(json_str(time)));
	report_users(u, lost, retyped_columns(u, after));
}

static struct reply
reply_updated(struct update *u)
{
	struct call *call = u->call;
	struct json *result = u->result, *given;

	json_put_int(result, "dataset_id", u->dataset->id);
	json_put_str(result, "dataset_name", u->source.name);
	given = json_put_array(result, "updated_properties");
	for (const char *const *name = properties; *name != NULL; name++)
		if (json_get(u->request, *name) != NULL)
			json_push_cstr(given, *name);
	json_put_bool(result, "columns_synced", false);
	json_put_array(result, "added_columns");
	json_put_array(result, "removed_columns");
	if (u->changes_rows || u->syncs)
		report_columns(u);
	if (u->changes_rows && u->source.rules_warning != NULL)
		json_push_cstr(u->warnings, u->source.rules_warning);
	if (json_get(u->request, "sql") != NULL && u->source.comment_warning != NULL)
		json_push_cstr(u->warnings, u->source.comment_warning);
	json_put(result, "warnings", u->warnings);
	json_put_cstr(result, "url", link_to_dataset(call->arena, call->user, u->dataset->id));
	json_put(result, "error", NULL);
	json_put_bool(result, "permission_denied", false);
	return reply_ok(result);
}

static struct reply
run(struct call *call, const struct json *request)
{
	struct update u = { call, request, .result = json_new_object(call->arena),
		.warnings = json_new_array(call->arena) };
	struct reply refusal;

	if ((u.dataset = dataset_change_find(call, request, &refusal)) == NULL)
		return refusal;
	plan(&u);
	if ((refusal = try_source(&u)).is_error || (refusal = save(&u)).is_error)
		return refusal;
	return reply_updated(&u);
}

const struct tool tool_update_dataset = {
	.name = "update_dataset",
	.title = "Change a dataset",
	.description =
	    "Change a dataset's name, SQL or settings, or read its columns anew. A field left"
	    " out is kept, and null clears it. It names the charts and filters that would break.",
	.args = IN_REQUEST(ARG_REQUIRED, request_fields, .check_members = check_request),
	.method = "write",
	.class_name = "Dataset",
	.writes = WRITES_DATASETS,
	.is_destructive = true,
	.needs_data_model = true,
	.identity_fields = WORDS("dataset_id", "url"),
	.is_unlisted = true,
	.run = run,
};
