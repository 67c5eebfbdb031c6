/*
 * In Trino a quote is escaped only by doubling it, comments do not nest, and
 * every query holds one of three reserved words.
 */
#include "engine/trino/inspect.h"
#include "engine/inspector.h"

/* clang-format off */

static const char *const query_words[] = { "select", "table", "values", NULL };

/* What may stand before a parenthesis in ad hoc SQL. */
static const char *const harmless_words[] = {
	"and", "between", "by", "case", "distinct", "else", "escape", "filter", "for", "from", "in",
	"like", "not", "or", "then", "when", "where",

	"array", "cast", "char", "coalesce", "decimal", "if", "nullif", "row", "time", "timestamp",
	"try", "try_cast", "varchar",

	"approx_distinct", "approx_percentile", "array_agg", "avg", "bool_and", "bool_or", "corr",
	"count", "count_if", "every", "max", "max_by", "min", "min_by", "stddev", "stddev_pop",
	"stddev_samp", "sum", "var_pop", "var_samp", "variance",

	"abs", "cbrt", "ceil", "ceiling", "exp", "floor", "greatest", "is_finite", "is_infinite",
	"is_nan", "least", "ln", "log", "log10", "log2", "mod", "pi", "pow", "power", "round", "sign",
	"sqrt", "truncate", "width_bucket",

	"chr", "codepoint", "concat", "concat_ws", "format", "length", "lower", "lpad", "ltrim",
	"normalize", "position", "regexp_extract", "regexp_like", "regexp_replace", "replace",
	"reverse", "rpad", "rtrim", "split", "split_part", "starts_with", "strpos", "substr",
	"substring", "translate", "trim", "upper",

	"at_timezone", "current_timestamp", "date", "date_add", "date_diff", "date_format",
	"date_parse", "date_trunc", "day", "day_of_month", "day_of_week", "day_of_year", "extract",
	"format_datetime", "from_iso8601_date", "from_iso8601_timestamp", "from_unixtime", "hour",
	"last_day_of_month", "minute", "month", "now", "parse_datetime", "quarter", "second",
	"to_iso8601", "to_unixtime", "week", "with_timezone", "year",

	"all_match", "any_match", "array_join", "array_position", "arrays_overlap", "cardinality",
	"contains", "element_at", "json_array_contains", "json_array_length", "json_extract",
	"json_extract_scalar", "json_parse", "none_match", NULL,
};

/* clang-format on */

static const struct inspector trino = {
	.engine = "Trino",
	.lexicon = { .quotes = "'\"", .line_ends = "\n\r" },
	.symbols = "+-*/%<>=!|&.:",
	.query_words = query_words,
	.harmless_words = harmless_words,
};

const char *
inspect_trino(struct arena *arena, struct str text, enum sql_origin origin,
    const struct dataset *dataset UNUSED)
{
	return inspector_run(&trino, arena, text, origin);
}

const char *
inspect_trino_needs_superset(
    struct arena *arena UNUSED, struct str text, const struct release *release UNUSED)
{
	struct lexeme token, previous = { 0 };

	while ((token = lexer_next(&trino.lexicon, &text)).kind != LEXEME_END) {
		if (str_is(token.text, "(") && str_is_nocase(previous.text, "table"))
			return "might write";
		previous = token;
	}
	return NULL;
}

/* No query holds a write, and no scalar function writes, so the first words decide. */
static enum statement_kind
kind_of(struct str text)
{
	const char *const *explaining = WORDS("explain", "analyze", "verbose", "type", "logical",
	    "distributed", "validate", "io", "format", "text", "graphviz", "json");
	struct str word = lexer_next_word(&trino.lexicon, &text);
	bool explains = str_is_nocase(word, "explain");

	while (explains && str_index_nocase(word, explaining) >= 0)
		word = lexer_next_word(&trino.lexicon, &text);
	if (str_is_nocase(word, "with") || str_index_nocase(word, query_words) >= 0)
		return explains ? STATEMENT_REPORTS : STATEMENT_QUERY;
	if (str_index_nocase(word, WORDS("show", "describe", "desc")) >= 0)
		return STATEMENT_REPORTS;
	if (str_is_nocase(word, "create"))
		return str_index_nocase(lexer_next_word(&trino.lexicon, &text),
			   WORDS("table", "view", "materialized", "schema")) >= 0 ?
		    STATEMENT_WRITES :
		    STATEMENT_FORBIDDEN;
	return str_index_nocase(
		   word, WORDS("insert", "update", "delete", "merge", "comment", "refresh")) >= 0 ?
	    STATEMENT_WRITES :
	    STATEMENT_FORBIDDEN;
}

struct statement_verdict
inspect_trino_statement(struct arena *arena, struct str text, bool stands_in UNUSED)
{
	const char *error, *ban = NULL;

	text = lexer_trim_end(&trino.lexicon, text);
	if ((error = inspect_trino(arena, text, SQL_STORED, NULL)) != NULL)
		return (struct statement_verdict){ .kind = STATEMENT_INVALID, .reason = error };
	if (inspect_trino_needs_superset(arena, text, NULL) != NULL)
		ban = "calls a table function, which could run any SQL";
	return inspector_verdict(text, kind_of(text), ban);
}
