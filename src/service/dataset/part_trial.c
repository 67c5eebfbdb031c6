/*
 * An expression runs twice, as a caller's own SQL in an ordinary query.  Over no rows, the engine
 * checks its names and types, and gives one row if it aggregates and none if it does not.  Over the
 * user's rows, it meets the values that it cannot take.
 */
#include "service/dataset/part_trial.h"
#include "engine/validate_sql.h"
#include "service/result_reply.h"

#define TRIED_ROWS 1000
#define MESSAGE_MAX_CHARACTERS 400

struct part_trial {
	struct call *call;
	const struct grant *grant;
	const struct part_kind *kind;
	const struct json *part;
};

static struct reply
refuse(const struct part_trial *t, const char *reason)
{
	return reply_typed_error(t->call, "InvalidExpression", "The %s \"%.*s\" was not saved. %s",
	    t->kind->noun, STR_ARG(json_get_str(t->part, t->kind->stored->name_field)), reason);
}

/* Bare, the name of a calculated column would be taken for its SQL, which a saved one is not. */
static struct str
enclosed(const struct part_trial *t)
{
	return str_printf(t->call->arena, "(%.*s)", STR_ARG(json_get_str(t->part, "expression")));
}

/* NULL unless the text, which is no expression, would be one without what ends it in a SELECT. */
static const char *
advise_on_ending(struct arena *arena, const struct dataset *dataset, struct str text)
{
	struct str bare = str_trim(text, STR_BLANKS ";"), rest = bare, word;
	size_t alias = 0;

	if (str_ends(text, ";") && validate_sql(arena, dataset, bare) == NULL)
		return "Drop the semicolon: this is an expression, not a statement.";
	while (str_next_word(&rest, STR_BLANKS, &word))
		if (str_is_nocase(word, "as"))
			alias = (size_t)(word.ptr - bare.ptr);
	if (alias == 0 || validate_sql(arena, dataset, str_slice(bare, 0, alias)) != NULL)
		return NULL;
	return str_ends(text, ";") ?
	    "Drop the alias (AS ...) and the semicolon: the name is given separately." :
	    "Drop the alias (AS ...): the name is given separately.";
}

static struct reply
inspect(const struct part_trial *t, const struct dataset *dataset)
{
	struct arena *arena = t->call->arena;
	struct str text = json_get_str(t->part, "expression");
	const char *error = validate_sql(arena, dataset, text), *advice;

	if (error != NULL && (advice = advise_on_ending(arena, dataset, text)) != NULL)
		error = advice;

	/* Superset goes on with its statement on the same line. */
	if (error == NULL && validate_sql(arena, dataset, enclosed(t)) != NULL)
		error = "An SQL expression must not end in a comment.";
	return error != NULL ? refuse(t, error) : (struct reply){ 0 };
}

struct reply
part_inspect(struct call *call, const struct database *database, const struct part_kind *kind,
    const struct json *part)
{
	return inspect(&(struct part_trial){ call, .kind = kind, .part = part },
	    &(struct dataset){ .database = *database });
}

static bool
may_hide_rows(const struct grant *grant)
{
	const struct user *user = grant_user(grant);
	size_t rule_count;

	grant_rules(grant, &rule_count);
	return rule_count > 0 || grant_has_rules_within(grant) ||
	    (user->options->hooks == HOOKS_CUSTOM && !user->is_admin);
}

static struct query_result
run(const struct part_trial *t, bool reads_rows)
{
	struct json *query = json_new_object(t->call->arena);
	struct json *field =
	    json_push_object(json_put_array(query, t->kind->aggregates ? "metrics" : "columns"));

	json_put_cstr(field, "expressionType", "SQL");
	json_put_str(field, "sqlExpression", enclosed(t));
	json_put_cstr(field, "label", "tried");
	json_put_int(query, "row_limit", TRIED_ROWS);
	if (!reads_rows)
		json_put_cstr(json_put_object(query, "extras"), "where", "1 = 0");
	return result_table_run(t->call, t->grant, query, (struct query_origin){ 0 });
}

/* Whether the fault is in the query.  Other errors may name hosts and logins. */
static bool
is_query_at_fault(const struct query_result *result)
{
	switch (result->error.code) {
	case ERROR_UNSUPPORTED:
	case ERROR_FUNCTION:
	case ERROR_VALUE:
	case ERROR_NO_TABLE_OR_COLUMN:
	case ERROR_DATABASE:
		return result->error.for_log != NULL;
	case ERROR_SUPERSET:
		return result->http_status == 400;
	default:
		return false;
	}
}

/* Its first line, since the rest quotes the statement, and so the row rules. */
static struct str
engine_message(const struct error *error)
{
	struct str text = str_from(
		       error->from_superset != NULL ? error->from_superset : error->for_log),
		   rest;

	str_cut(text, "\n", &text, &rest);
	return str_is_utf8(text) ? str_first_characters(text, MESSAGE_MAX_CHARACTERS) : STR_NONE;
}

/* An error about a value quotes it, and a dataset's own SQL may meet one in a hidden row. */
static struct reply
reply_failure(const struct part_trial *t, const struct query_result *result, bool reads_rows)
{
	struct str message = engine_message(&result->error);
	bool may_lack_column = result->error.code == ERROR_NO_TABLE_OR_COLUMN ||
	    (result->error.code == ERROR_SUPERSET && str_contains(message, "olumn"));

	if (!is_query_at_fault(result))
		return result_table_failure(t->call, &result->error, result_plain_error);
	if (message.len == 0 ||
	    ((may_hide_rows(t->grant) || t->call->scope.constrains) &&
		(reads_rows || result->error.code == ERROR_VALUE)))
		return refuse(t, error_text(result->error.code));
	return refuse(t,
	    arena_printf(t->call->arena, "The database says: %.*s%s", STR_ARG(message),
		may_lack_column ?
		    ". Calculated columns and metrics cannot be named in an expression; write out their SQL instead." :
		    ""));
}

/*
 * Superset converts a filter's values by the column's type.  These are its editor's names.  An
 * earlier type stays if it is of the same kind, or if there are no values to go by.
 */
static void
guess_type(struct json *part, const struct json *args, const struct cell_table *table)
{
	static const char *const names[] = { [GENERIC_NUMERIC] = "NUMERIC",
		[GENERIC_STRING] = "STRING",
		[GENERIC_TEMPORAL] = "DATETIME",
		[GENERIC_BOOLEAN] = "BOOLEAN" };
	enum generic_type old = engine_types_classify(NULL, json_get_str(part, "type"));

	for (size_t row = 0; row < table->height; row++) {
		const struct cell *cell = cell_table_row(table, row);
		enum generic_type type =
		    cell->kind != CELL_JSON ? table->columns[0].type : GENERIC_NONE;

		if (cell_is_null(cell))
			continue;
		if (type != old)
			json_put_cstr(part, "type", names[type]);

		/* Texts and numbers that have a date format are times too. */
		if (json_get(args, "is_dttm") == NULL &&
		    (type == GENERIC_TEMPORAL ||
			(old == GENERIC_TEMPORAL &&
			    json_given(part, "python_date_format") == NULL)))
			json_put_bool(part, "is_dttm", type == GENERIC_TEMPORAL);
		return;
	}
}

struct reply
part_try(struct call *call, const struct grant *grant, const struct part_kind *kind,
    struct json *part, const struct json *args)
{
	struct part_trial t = { call, grant, kind, part };
	struct reply refusal = inspect(&t, grant_dataset(grant));
	struct query_result result;

	if (refusal.is_error)
		return refusal;
	if ((result = run(&t, false)).error.code != ERROR_NONE)
		return reply_failure(&t, &result, false);
	if ((result.table.height > 0) != kind->aggregates)
		return refuse(&t,
		    kind->aggregates ?
			"A metric must aggregate, as SUM(x) does. For a value of each row, use create_dataset_column." :
			"A calculated column must not aggregate. For that, use create_dataset_metric.");
	result = run(&t, true);

	/* The query ran, but only Superset could spell its values. */
	if (result.error.code == ERROR_NO_URL && result.driver_error == ERROR_NONE)
		return (struct reply){ 0 };
	if (result.error.code != ERROR_NONE)
		return reply_failure(&t, &result, true);
	if (!kind->aggregates && json_given(args, "type") == NULL)
		guess_type(part, args, &result.table);
	return (struct reply){ 0 };
}
