#include "service/dataset/source.h"
#include "engine/statement.h"
#include "schema/suggest.h"
#include "service/dataset/change.h"
#include "service/dataset/part.h"
#include "service/sql/sql_lab.h"
#include "superset/access/exposure.h"
#include "superset/access/sql_access.h"
#include "superset/model/chart.h"

struct dataset_source
source_of_request(const struct json *request, const char *name_argument)
{
	return (struct dataset_source){
		.database_id = json_int_or(json_get(request, "database_id"), 0),
		.catalog = args_text(request, "catalog"),
		.schema = args_text(request, "schema"),
		.name = args_text(request, name_argument),
		.sql = args_text(request, "sql"),
	};
}

static struct json *
address_of(struct arena *arena, const struct dataset_source *source)
{
	struct json *address = json_new_object(arena);

	json_put_int(address, "database_id", source->database_id);
	json_put_str(address, "catalog", source->catalog);
	json_put_str(address, "schema", source->schema);
	json_put_str(address, "table", source->name);
	return address;
}

static struct reply
check_name(struct call *call, const struct dataset_source *source)
{
	struct str other = dataset_find_namesake(call->metadata,
	    &(struct saved_dataset){ source->dataset_id, source->database_id, .name = source->name,
		.schema = source->schema, .catalog = source->catalog });

	if (call->metadata->error.code != ERROR_NONE)
		return reply_metadata_failure(call);
	if (other.len == 0)
		return (struct reply){ 0 };
	if (dataset_find_id(call->metadata, other) == 0)
		return reply_typed_error(
		    call, "DatasetExists", "Another dataset in this schema has this name.");
	return reply_typed_error(call, "DatasetExists",
	    "Dataset %.*s, in the same schema, already has this name.", STR_ARG(other));
}

struct reply
source_check_access(struct call *call, const struct dataset_source *source)
{
	struct error error =
	    sql_access_database(call->metadata, source->database_id, source->catalog);

	if (error.code == ERROR_NONE && source->dataset_id != 0 && !source->is_unchanged)
		error = sql_access_source(call->metadata, source->dataset_id);
	return error.code != ERROR_NONE ? dataset_change_refusal(call, &error) :
					  check_name(call, source);
}

static void
take_columns(
    struct arena *arena, struct dataset_source *source, const struct json *columns, const char *key)
{
	struct json *names = json_new_array(arena), *types = json_new_object(arena);

	JSON_FOREACH (column, columns) {
		json_push(names, json_get(column->value, key));
		json_set(types, json_get_str(column->value, key), json_get(column->value, "type"));
	}
	source->columns = names;
	source->types = types;
}

/* Superset does not tell a database's default schema, and cannot describe a table without one. */
static struct reply
check_schema(struct table_lookup *lookup)
{
	const struct json *schemas = tables_list(lookup, LEVEL_SCHEMA);

	if (schemas == NULL)
		return lookup->refusal;
	if (json_count(schemas) == 0)
		return (struct reply){ 0 };
	return reply_typed_error(lookup->call, "InvalidRequest",
	    "A table in this database needs its schema. Send schema, as one of: %s.",
	    suggest_list(lookup->call->arena, schemas));
}

static struct reply
try_table(struct call *call, struct dataset_source *source)
{
	struct table_lookup lookup;
	const struct json *reply;
	struct reply refusal;

	if (!tables_begin(&lookup, call, address_of(call->arena, source)))
		return lookup.refusal;
	if (source->dataset_id == 0 && source->schema.len == 0 &&
	    (refusal = check_schema(&lookup)).is_error)
		return refusal;
	if ((reply = tables_describe(&lookup)) == NULL)
		return lookup.refusal;
	take_columns(call->arena, source, json_get(reply, "columns"), "name");
	return (struct reply){ 0 };
}

/* Superset names the second "a" of a result "a__1", which a query of the dataset cannot select. */
static struct reply
check_distinct(struct call *call, const struct json *names)
{
	JSON_FOREACH (name, names) {
		struct str text = json_str(name->value);

		if (str_ends(text, "__1") &&
		    json_lists(names, text = str_slice(text, 0, text.len - 3)))
			return reply_typed_error(call, "InvalidSql",
			    "The SQL gives more than one column named \"%.*s\". Give each a name of its own.",
			    STR_ARG(text));
	}
	return (struct reply){ 0 };
}

static struct reply
try_sql(struct call *call, const struct visible_database *database, struct dataset_source *source)
{
	struct statement_verdict verdict =
	    statement_judge(call->arena, &database->stored, source->sql);
	struct sql_lab_result result;
	struct reply refusal;

	if (verdict.kind != STATEMENT_QUERY)
		return reply_typed_error(call, "InvalidSql",
		    "A dataset's SQL must be one query that only reads. %s",
		    verdict.reason != NULL ? verdict.reason : "This one cannot be a sub-query.");
	if (str_trim(str_slice(source->sql, verdict.text.len, source->sql.len), STR_BLANKS ";")
		.len > 0)
		source->comment_warning =
		    "The comment at the end of the SQL is not saved. Put it above the last line.";
	source->sql = verdict.text;
	refusal = tables_check_place(call, source->database_id, source->catalog, source->schema);
	if (refusal.is_error)
		return refusal;
	if (!database->is_in_sql_lab || !sql_lab_is_usable(call))
		return (struct reply){ 0 };
	result = sql_lab_run(call,
	    &(struct sql_lab_query){ &database->stored, source->sql, source->schema,
		source->catalog, .limit = 1, .timeout_s = call->user->options->timeout });
	if (result.failure.is_error)
		return result.failure;
	take_columns(call->arena, source, result.columns, "column_name");
	return check_distinct(call, source->columns);
}

static const char *
rules_warning(struct call *call, const struct dataset_source *source)
{
	enum exposure exposure = exposure_read(call->metadata, source->database_id, source->catalog,
	    source->schema, source->dataset_id);

	if (exposure == EXPOSURE_NONE)
		return NULL;
	return arena_printf(call->arena,
	    "This database has row rules, but this dataset has none of its own, so whoever can read it"
	    " may see rows that those rules hide.%s An admin can add rules to it in Superset.",
	    exposure == EXPOSURE_PRESENT ?
		" Some users whom those rules bind need no further grant to read it, since they have"
		" access to its schema, its database or all datasets." :
		"");
}

struct reply
source_try(struct call *call, struct dataset_source *source)
{
	struct reply refusal;
	const struct visible_database *database =
	    databases_find(call, address_of(call->arena, source), "database_id", &refusal);

	if (database == NULL || (refusal = source_check_access(call, source)).is_error)
		return refusal;
	source->engine = engine_types_of(database->stored.uri);
	source->rules_warning = source->is_unchanged ? NULL : rules_warning(call, source);
	if (call->metadata->error.code != ERROR_NONE)
		return reply_metadata_failure(call);
	refusal = source->sql.len > 0 ? try_sql(call, database, source) : try_table(call, source);
	call_renew_snapshot(call);
	return refusal;
}

struct reply
source_check_columns(
    struct call *call, const struct dataset_source *source, const struct json *names)
{
	JSON_FOREACH (name, source->sql.len > 0 ? names : NULL)
		if (part_check_plain(call->arena, json_str(name->value)) != NULL)
			return reply_typed_error(call, "InvalidSql",
			    "The SQL gives a column whose name holds HTML markup, an entity or a control character."
			    " Give it a plain name. Nothing was changed.");
	if (names == NULL || json_count(names) > 0)
		return (struct reply){ 0 };
	return reply_typed_error(call, "InvalidSql",
	    "The SQL gives no rows, and this Superset would then leave the dataset without columns."
	    " Nothing was changed.");
}
