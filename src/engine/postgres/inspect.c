#include <ctype.h>
#include <string.h>

#include <pg_query/pg_query.pb-c.h>

#include "engine/postgres/inspect.h"
#include "engine/postgres/parser.h"
#include "query/sql.h"
#include "superset/store/release.h"

#define AD_HOC_TOKENS_MAX 5000
#define AD_HOC_MAX_BYTES 65536 /* the scanner cannot yield */

/* clang-format off */

/* The default of Superset's DISALLOWED_SQL_FUNCTIONS but version(), and more that run SQL. */
static const char *const forbidden_functions[] = {
	"database_to_xml", "inet_client_addr", "inet_server_addr", "query_to_xml",
	"query_to_xml_and_xmlschema", "table_to_xml", "table_to_xml_and_xmlschema",
	"cursor_to_xml", "database_to_xml_and_xmlschema", "schema_to_xml",
	"schema_to_xml_and_xmlschema", "ts_rewrite", "ts_stat", NULL,
};

static const char *const later_forbidden_functions[] = {
	"current_database", "current_schema", "current_setting", "current_user",
	"database_to_xmlschema", "inet_client_port", "inet_server_port", "pg_ls_dir",
	"pg_read_binary_file", "pg_read_file", "pg_sleep", "pg_terminate_backend",
	"query_to_xmlschema", "session_user", "table_to_xmlschema",
	"lo_creat", "lo_create", "lo_export", "lo_from_bytea", "lo_get", "lo_import", "lo_put",
	"lo_truncate", "lo_truncate64", "lo_unlink", "loread", "lowrite", NULL,
};

/* The default of Superset's DISALLOWED_SQL_TABLES, which matches these in any schema. */
static const char *const forbidden_tables[] = {
	"pg_authid", "pg_config", "pg_hba_file_rules", "pg_roles", "pg_settings", "pg_shadow",
	"pg_stat_activity", "pg_stat_replication", "pg_stat_ssl", "pg_stat_wal_receiver", "pg_user",
	NULL,
};

/* With subjects it also has many of this schema's views. */
static const char *const forbidden_schemas[] = { "information_schema", NULL };

/* Built-in functions that see nothing but their arguments and the clock. */
static const char *const harmless_functions[] = {
	"avg", "bool_and", "bool_or", "corr", "count", "every", "max", "min", "mode",
	"percentile_cont", "percentile_disc", "stddev", "stddev_pop", "stddev_samp", "string_agg",
	"array_agg", "sum", "var_pop", "var_samp", "variance",

	/* Like aggregates, these meet only the rows that the row rules have left. */
	"cume_dist", "dense_rank", "first_value", "lag", "last_value", "lead", "nth_value", "ntile",
	"percent_rank", "rank", "row_number",

	"abs", "cbrt", "ceil", "ceiling", "div", "exp", "floor", "ln", "log", "log10", "mod", "pi",
	"pow", "power", "round", "sign", "sqrt", "trunc", "width_bucket",

	"ascii", "btrim", "char_length", "character_length", "chr", "concat", "concat_ws", "initcap",
	"left", "length", "like_escape", "lower", "lpad", "ltrim", "md5", "normalize", "octet_length",
	"overlay", "position", "regexp_like", "regexp_match", "regexp_replace", "regexp_substr",
	"replace", "reverse", "right", "rpad", "rtrim", "similar_to_escape", "split_part",
	"starts_with", "strpos", "substr", "substring", "to_char", "to_number", "translate", "upper",

	"age", "date", "date_bin", "date_part", "date_trunc", "extract", "isfinite", "make_date",
	"make_interval", "make_timestamp", "now", "overlaps", "timezone", "to_date", "to_timestamp",

	"array_length", "array_position", "array_to_string", "cardinality", "string_to_array",
	"json_array_length", "json_extract_path_text", "json_typeof", "jsonb_array_length",
	"jsonb_extract_path_text", "jsonb_typeof", "num_nonnulls", "num_nulls",
	"json_build_array", "json_build_object", "jsonb_build_array", "jsonb_build_object", NULL,
};

/* Nodes of the parse tree that do nothing beyond what their children do. */
static const char *const harmless_nodes[] = {
	"A_ArrayExpr", "A_Const", "A_Indices", "BoolExpr", "BooleanTest", "CaseExpr", "CaseWhen",
	"CoalesceExpr", "CollateClause", "Integer", "List", "MinMaxExpr", "NullTest", "RowExpr",
	"SQLValueFunction", "SortBy", "String", NULL,
};

/* clang-format on */

struct tree_inspection {
	struct arena *arena;
	const struct dataset *dataset;
	const char *error;
};

static bool
names_one_of(struct str text, const struct token *token, const char *const *names)
{
	return str_index_nocase(str_trim(str_slice(text, token->start, token->end), "\""), names) >=
	    0;
}

/* U&"name", or U&"name" UESCAPE '!'. */
static bool
ends_escaped_name(const struct tokens *tokens, size_t at)
{
	return tokens->items[at].kind == PG_QUERY__TOKEN__UIDENT ||
	    (at > 0 && tokens->items[at - 1].kind == PG_QUERY__TOKEN__UESCAPE);
}

static const char *
token_error(struct str text, const struct tokens *tokens)
{
	const struct token *previous = NULL;
	size_t depth = 0;

	for (size_t i = 0; i < tokens->count; i++) {
		switch (tokens->items[i].kind) {
		case PG_QUERY__TOKEN__ASCII_59:
			return "holds more than one statement";
		case PG_QUERY__TOKEN__PARAM:
			return "holds a parameter";
		case PG_QUERY__TOKEN__ASCII_40:
			if (previous != NULL && ends_escaped_name(tokens, i - 1))
				return "calls a function whose name is spelled with escapes";
			if (previous != NULL && names_one_of(text, previous, forbidden_functions))
				return "calls a function that Superset forbids";
			depth++;
			break;
		case PG_QUERY__TOKEN__ASCII_41:
			if (depth-- == 0)
				return "has unbalanced parentheses";
			break;
		default:
			break;
		}
		previous = &tokens->items[i];
	}
	if (previous == NULL)
		return "is empty";
	return depth > 0 ? "has unbalanced parentheses" : NULL;
}

bool
inspect_postgres_is_harmless(struct str function)
{
	return str_index(function, harmless_functions) >= 0;
}

bool
inspect_postgres_is_forbidden(struct str function)
{
	return str_index(function, forbidden_functions) >= 0;
}

bool
inspect_postgres_is_forbidden_table(struct str table)
{
	return str_index(table, forbidden_tables) >= 0;
}

static const char *
node_error(const struct tree_inspection *p, struct str kind, const struct json *node)
{
	const struct json *names;

	if (str_index(kind, harmless_nodes) >= 0)
		return NULL;
	if (str_is(kind, "SubLink"))
		return "holds a sub-query";
	if (str_is(kind, "FuncCall")) {
		names = json_get(node, "funcname");
		if (inspect_postgres_is_harmless(parser_builtin_name(names)))
			return NULL;
		return arena_printf(p->arena, "calls %.*s(), which is not known to be harmless",
		    STR_ARG(parser_name_at(names, json_count(names) - 1)));
	}
	if (str_is(kind, "A_Expr"))
		return parser_builtin_name(json_get(node, "name")).len > 0 ?
		    NULL :
		    "uses a schema's own operator";
	if (str_is(kind, "TypeCast")) {
		names = json_get(json_get(node, "typeName"), "names");
		return str_starts(parser_name_at(names, json_count(names) - 1), "reg") ?
		    "looks into the catalog" :
		    NULL;
	}

	/* PostgreSQL reads `x.f' and `(x).f' as the call f(x) when x has no such field. */
	if (str_is(kind, "ColumnRef")) {
		size_t last = json_count(names = json_get(node, "fields")) - 1;

		return last == 0 ||
			dataset_column(p->dataset, parser_name_at(names, last)) != NULL ?
		    NULL :
		    "names a field that is not a column of the dataset";
	}
	if (str_is(kind, "A_Indirection")) {
		JSON_FOREACH (step, json_get(node, "indirection"))
			if (json_get(step->value, "A_Indices") == NULL)
				return "selects a field of a value";
		return NULL;
	}
	return arena_printf(
	    p->arena, "holds SQL (%.*s) that is not known to be harmless", STR_ARG(kind));
}

/* In the parser's JSON, a key with a capital is the kind of a node. */
static const char *
tree_error(const struct tree_inspection *p, const struct json *tree)
{
	const char *error = NULL;

	JSON_FOREACH (member, tree) {
		if (member->key.len > 0 && isupper((unsigned char)member->key.ptr[0]))
			error = node_error(p, member->key, member->value);
		if (error != NULL || (error = tree_error(p, member->value)) != NULL)
			break;
	}
	return error;
}

static void
inspect_expression(const struct json *statement, void *arg)
{
	struct tree_inspection *p = arg;
	const struct json *expression = json_get(json_get(statement, "SelectStmt"), "whereClause");

	p->error = expression != NULL ? tree_error(p, expression) : "is nested too deeply";
}

const char *
inspect_postgres(
    struct arena *arena, struct str text, enum sql_origin origin, const struct dataset *dataset)
{
	struct tree_inspection parse = { .arena = arena, .dataset = dataset };
	struct tokens tokens;

	if (!str_is_text(text))
		return "is not text";
	if (origin == SQL_AD_HOC && text.len > AD_HOC_MAX_BYTES)
		return "is too long";
	text = arena_str(arena, text);
	if (!parser_scan(arena, text, &tokens))
		return "has an unclosed quote or comment, or a malformed literal";
	if (origin == SQL_AD_HOC && tokens.count > AD_HOC_TOKENS_MAX)
		return "is too long";
	if ((parse.error = token_error(text, &tokens)) != NULL || origin == SQL_STORED)
		return parse.error;

	if (!parser_visit(
		arena_printf(arena, "SELECT WHERE (%s\n)", text.ptr), inspect_expression, &parse))
		return "is not one SQL expression";
	return parse.error;
}

/* Far quicker than the scanner, which few statements then need. */
static bool
may_name_one_of(const char *text, const char *const *names)
{
	while (*names != NULL && strcasestr(text, *names) == NULL)
		names++;
	return *names != NULL || strcasestr(text, "u&\"") != NULL;
}

enum mention {
	AS_NAME,
	AS_CALL,
	AS_NAME_OR_ESCAPE, /* any U&"name" counts */
};

/* Also true if the text might hold one of the names, and cannot be scanned. */
static bool
mentions(struct arena *arena, struct str text, const char *const *names, enum mention as)
{
	struct tokens tokens;

	text = arena_str(arena, text);
	if (!may_name_one_of(text.ptr, names))
		return false;
	if (!parser_scan(arena, text, &tokens))
		return true;
	for (size_t i = 0; i < tokens.count; i++) {
		const struct token *token = &tokens.items[i];
		bool is_called = i + 1 < tokens.count && token[1].kind == PG_QUERY__TOKEN__ASCII_40;

		if ((as == AS_NAME_OR_ESCAPE && token->kind == PG_QUERY__TOKEN__UIDENT) ||
		    ((as != AS_CALL || is_called) && names_one_of(text, token, names)))
			return true;
	}
	return false;
}

const char *
inspect_postgres_needs_superset(struct arena *arena, struct str text, const struct release *release)
{
	return release->forbids_more_functions &&
		mentions(arena, text, later_forbidden_functions, AS_NAME) ?
	    "calls a function that Superset may forbid" :
	    NULL;
}

/*
 * Later releases spell numbers, and forks escape quotes, as facetd's scanner cannot read.  Where a
 * template may have put a caller's text into the SQL, all but its numbers must pass.
 */
bool
inspect_postgres_may_misread(struct arena *arena, struct str masked, struct str rendered)
{
	struct tokens tokens;

	if (!str_is_text(rendered) || parser_scan(arena, arena_str(arena, rendered), &tokens))
		return false;
	return (str_eq(masked, rendered) && str_contains(masked, "\\'")) ||
	    inspect_postgres(
		arena, parser_blank_newer_numbers(arena, rendered), SQL_STORED, NULL) == NULL;
}

bool
inspect_postgres_doubts_tables(
    struct arena *arena, struct str statement, struct str schema, const struct release *release)
{
	if (mentions(arena, statement, forbidden_tables, AS_NAME_OR_ESCAPE))
		return true;
	return release->traits.subjects &&
	    (str_index(schema, forbidden_schemas) >= 0 ||
		mentions(arena, statement, forbidden_schemas, AS_NAME_OR_ESCAPE));
}

bool
inspect_postgres_calls_version(struct arena *arena, struct str statement)
{
	return mentions(arena, statement, WORDS("version"), AS_CALL);
}

void
inspect_postgres_statement(struct sql *sql)
{
	const struct release *release = grant_user(sql->grant)->release;
	struct str text = buf_str(&sql->text), schema = grant_dataset(sql->grant)->schema;

	if (release->forbids_version && inspect_postgres_calls_version(sql->arena, text))
		sql_refuse(sql, "its SQL calls a function that Superset forbids");
	if (release->forbids_tables &&
	    inspect_postgres_doubts_tables(sql->arena, text, schema, release))
		sql_leave_to_superset(sql, "it reads a system table that Superset may forbid");
}
