/* What a whole statement may do, by PostgreSQL's own parser. */
#include <ctype.h>

#include <pg_query/pg_query.pb-c.h>

#include "engine/postgres/inspect.h"
#include "engine/postgres/parser.h"
#include "engine/postgres/statement.h"

/* clang-format off */

/* Built-in functions that change nothing, besides those that an ad hoc expression may call. */
static const char *const reading_functions[] = {
	"any_value", "bit_and", "bit_or", "bit_xor", "covar_pop", "covar_samp", "range_agg",
	"regr_avgx", "regr_avgy", "regr_count", "regr_intercept", "regr_r2", "regr_slope", "regr_sxx",
	"regr_sxy", "regr_syy",

	"acos", "acosd", "asin", "asind", "atan", "atan2", "atan2d", "atand", "cos", "cosd", "cosh",
	"cot", "degrees", "factorial", "gcd", "lcm", "min_scale", "radians", "random", "scale", "sin",
	"sind", "sinh", "tan", "tand", "tanh", "trim_scale",

	"bool", "float4", "float8", "int2", "int4", "int8", "text",

	"bit_count", "bit_length", "convert_from", "convert_to", "decode", "encode", "format",
	"gen_random_uuid", "get_bit", "get_byte", "hashtext", "is_normalized", "quote_ident",
	"quote_literal", "quote_nullable", "regexp_count", "regexp_instr", "regexp_matches",
	"regexp_split_to_array", "regexp_split_to_table", "repeat", "sha224", "sha256", "sha384",
	"sha512", "string_to_table", "to_hex", "unistr",

	"clock_timestamp", "justify_days", "justify_hours", "justify_interval", "make_time",
	"make_timestamptz", "pg_sleep", "statement_timestamp", "transaction_timestamp",

	"array_append", "array_cat", "array_dims", "array_fill", "array_lower", "array_ndims",
	"array_positions", "array_prepend", "array_remove", "array_replace", "array_upper",
	"generate_series", "generate_subscripts", "trim_array", "unnest",

	"daterange", "int4range", "int8range", "isempty", "lower_inc", "lower_inf", "numrange",
	"range_merge", "tsrange", "tstzrange", "upper_inc", "upper_inf",

	"array_to_json", "row_to_json", "to_json", "to_jsonb",

	"phraseto_tsquery", "plainto_tsquery", "setweight", "to_tsquery", "to_tsvector", "ts_headline",
	"ts_rank", "ts_rank_cd", "websearch_to_tsquery",

	"family", "host", "masklen", "network", "point", "xmlagg", "xmlexists", "xpath", "xpath_exists",

	"col_description", "current_database", "current_schema", "format_type", "obj_description",
	"pg_column_size", "pg_get_constraintdef", "pg_get_expr", "pg_get_indexdef", "pg_get_viewdef",
	"pg_indexes_size", "pg_relation_size", "pg_size_pretty", "pg_table_size",
	"pg_total_relation_size", "pg_typeof", "to_regclass", "version", NULL,
};

/* Each of these follows "json_" and "jsonb_". */
static const char *const json_functions[] = {
	"agg", "array_elements", "array_elements_text", "each",
	"each_text", "exists", "extract_path", "insert", "object", "object_agg", "object_keys",
	"path_exists", "path_match", "path_query", "path_query_array", "path_query_first",
	"populate_record", "populate_recordset", "pretty", "set", "strip_nulls", "to_record",
	"to_recordset", NULL,
};

/* Common functions of the engines for which this parser stands in. */
static const char *const foreign_functions[] = {
	"approx_count_distinct", "count_if", "countif", "date_add", "date_diff", "date_format",
	"date_sub", "dateadd", "datediff", "datetime", "day", "from_unixtime", "getdate",
	"group_concat", "hour", "if", "iff", "ifnull", "iif", "instr", "julianday", "len", "listagg",
	"median", "minute", "month", "nvl", "quarter", "safe_divide", "strftime", "week", "year", NULL,
};

/* Built-in functions of one argument that change something, besides those that begin with pg_. */
static const char *const writing_functions[] = {
	"brin_summarize_new_values", "gin_clean_pending_list", "lo_creat", "lo_create", "lo_import",
	"lo_unlink", "nextval", "setseed", NULL,
};

/* Settings that hold no secret.  A site's own may hold a key. */
static const char *const public_settings[] = {
	"datestyle", "intervalstyle", "search_path", "server_encoding", "server_version",
	"server_version_num", "timezone", NULL,
};

/* Catalogs that hold settings or logins, besides those that no dataset may read natively. */
static const char *const secret_tables[] = {
	"pg_db_role_setting", "pg_file_settings", "pg_subscription", "pg_user_mapping",
	"pg_user_mappings", "user_mapping_options", NULL,
};

static const char *const writing_statements[] = {
	"CommentStmt", "CreateSchemaStmt", "CreateStmt", "CreateTableAsStmt", "DeleteStmt",
	"IndexStmt", "InsertStmt", "MergeStmt", "RefreshMatViewStmt", "UpdateStmt", "ViewStmt", NULL,
};

/* Some engines need no semicolon between statements, and PostgreSQL takes these for aliases. */
static const char *const foreign_writing_words[] = {
	"create", "delete", "insert", "merge", "update", NULL,
};
static const char *const foreign_forbidden_words[] = {
	"alter", "backup", "checkpoint", "commit", "dbcc", "deny", "disable", "drop", "enable", "exec",
	"execute", "grant", "kill", "receive", "reconfigure", "restore", "revert", "revoke", "rollback",
	"setuser", "shutdown", "truncate", "use", NULL,
};

/* clang-format on */

struct judgement {
	struct arena *arena;
	bool stands_in;
	struct statement_verdict verdict;
};

/* The worst finding stands, and of equals the first. */
static void
find(struct judgement *j, enum statement_kind kind, const char *reason)
{
	if (kind < j->verdict.kind) {
		j->verdict.kind = kind;
		j->verdict.reason = reason;
	}
}

static bool
only_reads(const struct judgement *j, struct str name)
{
	struct str family, rest;

	return inspect_postgres_is_harmless(name) || str_index(name, reading_functions) >= 0 ||
	    (j->stands_in && str_index(name, foreign_functions) >= 0) ||
	    (str_cut(name, "_", &family, &rest) && str_index(family, WORDS("json", "jsonb")) >= 0 &&
		str_index(rest, json_functions) >= 0);
}

static bool
runs_sql(struct str name)
{
	return inspect_postgres_is_forbidden(name) || str_starts(name, "dblink");
}

static void
judge_call(struct judgement *j, struct str name, bool is_builtin)
{
	if (runs_sql(name))
		find(j, STATEMENT_FORBIDDEN,
		    arena_printf(j->arena, "calls %.*s(), which is never allowed", STR_ARG(name)));
	else if (!is_builtin || !only_reads(j, name))
		find(j, STATEMENT_WRITES,
		    arena_printf(j->arena,
			"calls %.*s(), which this engine may lack, and which is not known to only read",
			STR_ARG(name)));
}

static bool
reads_public_setting(const struct json *call)
{
	const struct json *constant = json_get(json_at(json_get(call, "args"), 0), "A_Const");

	return str_is(parser_builtin_name(json_get(call, "funcname")), "current_setting") &&
	    str_index_nocase(json_get_str(json_get(constant, "sval"), "sval"), public_settings) >=
	    0;
}

/* PostgreSQL reads `x.f' and `(x).f' as the call f(x) when x has no such field. */
static void
judge_field(struct judgement *j, struct str name)
{
	if (runs_sql(name) || str_starts(name, "pg_") || str_index(name, writing_functions) >= 0)
		judge_call(j, name, true);
}

static void
judge_statement_node(struct judgement *j, struct str kind)
{
	if (str_index(kind, WORDS("ExplainStmt", "VariableShowStmt")) >= 0)
		find(j, STATEMENT_REPORTS, NULL);
	else if (str_index(kind, writing_statements) >= 0)
		find(j, STATEMENT_WRITES, STATEMENT_WRITING);
	else if (!str_is(kind, "SelectStmt"))
		find(j, STATEMENT_FORBIDDEN, STATEMENT_NEVER);
}

static void
judge_member(struct judgement *j, struct str key, const struct json *node)
{
	const struct json *names;

	if (str_is(key, "VariableShowStmt") && !j->stands_in &&
	    str_index_nocase(json_get_str(node, "name"), public_settings) < 0) {
		find(j, STATEMENT_FORBIDDEN, "shows a setting that may hold a secret");
	} else if (str_is(key, "relname") &&
	    (inspect_postgres_is_forbidden_table(json_str(node)) ||
		str_index(json_str(node), secret_tables) >= 0)) {
		find(j, STATEMENT_FORBIDDEN,
		    arena_printf(j->arena, "reads %s, which may hold secrets or others' SQL",
			json_str(node).ptr));
	} else if (str_ends(key, "Stmt") && isupper((unsigned char)key.ptr[0])) {
		judge_statement_node(j, key);
	} else if (str_is(key, "intoClause")) {
		find(j, STATEMENT_WRITES, "makes a table with INTO");
	} else if (str_is(key, "lockingClause")) {
		find(j, STATEMENT_WRITES, "locks rows");
	} else if (str_is(key, "FuncCall") && !reads_public_setting(node)) {
		names = json_get(node, "funcname");
		judge_call(j, parser_name_at(names, json_count(names) - 1),
		    parser_builtin_name(names).len > 0);
	} else if (str_is(key, "A_Expr") && parser_builtin_name(json_get(node, "name")).len == 0) {
		find(j, STATEMENT_WRITES, "uses a schema's own operator, which may write");
	} else if (str_is(key, "ColumnRef") && json_count(names = json_get(node, "fields")) > 1) {
		judge_field(j, parser_name_at(names, json_count(names) - 1));
	} else if (str_is(key, "A_Indirection")) {
		JSON_FOREACH (step, names = json_get(node, "indirection"))
			judge_field(j, parser_name_at(names, step->index));
	}
}

static void
judge_tree(struct judgement *j, const struct json *tree)
{
	JSON_FOREACH (member, tree) {
		judge_member(j, member->key, member->value);
		judge_tree(j, member->value);
	}
}

static void
visit(const struct json *statement, void *arg)
{
	struct judgement *j = arg;

	if (statement == NULL)
		find(j, STATEMENT_INVALID, "is nested too deeply");
	j->verdict.is_select = json_get(statement, "SelectStmt") != NULL;
	judge_tree(j, statement);
}

/* Oracle's q'!...!' is a string in which a quote needs no escape. */
static void
judge_foreign_word(struct judgement *j, struct str word)
{
	if (str_index_nocase(word, foreign_forbidden_words) >= 0)
		find(j, STATEMENT_FORBIDDEN, STATEMENT_NEVER);
	else if (str_index_nocase(word, foreign_writing_words) >= 0)
		find(j, STATEMENT_WRITES, STATEMENT_WRITING);
	else if (str_index_nocase(word, WORDS("q", "nq")) >= 0 && word.ptr[word.len] == '\'')
		find(j, STATEMENT_INVALID, "holds q', which cannot be checked on this engine");
}

static void
judge_tokens(struct judgement *j, struct str text, const struct tokens *tokens)
{
	size_t count = tokens->count, end = 0;

	while (count > 0 && tokens->items[count - 1].kind == PG_QUERY__TOKEN__ASCII_59)
		count--;
	if (count == 0 || count > PARSER_TOKENS_MAX)
		find(j, STATEMENT_INVALID, count == 0 ? "is empty" : "has too many tokens");
	for (size_t i = 0; i < count; i++) {
		const struct token *token = &tokens->items[i];

		if (token->kind == PG_QUERY__TOKEN__ASCII_59)
			find(j, STATEMENT_INVALID, STATEMENT_SEVERAL);

		/* The scanner does not give the end of U&'...' and U&"...". */
		if (token->kind == PG_QUERY__TOKEN__UIDENT ||
		    token->kind == PG_QUERY__TOKEN__USCONST) {
			find(j, STATEMENT_INVALID,
			    "holds U& escapes; write the characters themselves");
			return;
		}
		if (j->stands_in)
			judge_foreign_word(j, str_slice(text, token->start, token->end));
		end = token->end;
	}
	j->verdict.text = str_slice(text, 0, end);
}

struct statement_verdict
postgres_judge_statement(struct arena *arena, struct str text, bool stands_in)
{
	struct judgement j = { arena, stands_in, { .kind = STATEMENT_QUERY } };
	struct syntax_error error = { .arena = arena };
	struct tokens tokens;

	if (parser_scan_locating(arena, text, &tokens, &error))
		judge_tokens(&j, text, &tokens);
	if (error.message == NULL &&
	    (j.verdict.kind == STATEMENT_INVALID ||
		parser_visit_locating(text.ptr, visit, &j, &error)))
		return j.verdict;
	return (struct statement_verdict){ .kind = STATEMENT_INVALID,
		.reason = arena_printf(arena, "%s at character %zu: %s",
		    stands_in ?
			"cannot be checked on this engine unless PostgreSQL could parse it too,"
			" and that fails" :
			"cannot be parsed",
		    error.position, error.message),
		.position = error.position };
}
