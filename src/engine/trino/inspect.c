/*
 * In Trino a quote is escaped only by doubling it, comments do not nest, and
 * every query holds one of three reserved words.  So tokens are enough: what
 * passes here and is no expression is a syntax error there.
 */
#include <ctype.h>
#include <string.h>

#include "engine/trino/inspect.h"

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

enum token_kind {
	TOKEN_END,
	TOKEN_BLANK, /* or a comment */
	TOKEN_WORD, /* or digits */
	TOKEN_QUOTED,
	TOKEN_SYMBOL,
	TOKEN_UNCLOSED,
};

struct trino_token {
	enum token_kind kind;
	struct str text;
};

struct trino_scan {
	struct arena *arena;
	enum sql_origin origin;
	struct trino_token previous, before_previous;
	size_t parentheses, brackets;
};

static bool
is_word_byte(char c)
{
	return isascii(c) && (isalnum(c) || c == '_');
}

/* A doubled quote reads as two tokens side by side, which hides the same text. */
static struct trino_token
enclosed(struct str text, size_t opening, const char *closing, enum token_kind kind)
{
	struct str inside, after;

	if (!str_cut(str_slice(text, opening, text.len), closing, &inside, &after))
		return (struct trino_token){ TOKEN_UNCLOSED, text };
	return (struct trino_token){ kind, str_slice(text, 0, text.len - after.len) };
}

static struct trino_token
first_token(struct str text)
{
	size_t len = 0;

	if (text.len == 0)
		return (struct trino_token){ TOKEN_END, text };
	if (text.ptr[0] == '\'' || text.ptr[0] == '"')
		return enclosed(text, 1, text.ptr[0] == '"' ? "\"" : "'", TOKEN_QUOTED);
	if (str_starts(text, "/*"))
		return enclosed(text, 2, "*/", TOKEN_BLANK);
	if (str_starts(text, "--")) {
		while (len < text.len && text.ptr[len] != '\n' && text.ptr[len] != '\r')
			len++;
		return (struct trino_token){ TOKEN_BLANK, str_slice(text, 0, len) };
	}
	while (len < text.len && is_word_byte(text.ptr[len]))
		len++;
	if (len > 0)
		return (struct trino_token){ TOKEN_WORD, str_slice(text, 0, len) };
	return (struct trino_token){ strchr(STR_BLANKS, text.ptr[0]) != NULL ? TOKEN_BLANK :
									       TOKEN_SYMBOL,
		str_slice(text, 0, 1) };
}

/* Judge what stands before an opening parenthesis. */
static const char *
call_error(const struct trino_scan *s)
{
	if (s->origin == SQL_STORED || s->previous.kind == TOKEN_END ||
	    s->previous.kind == TOKEN_SYMBOL)
		return NULL;
	if (s->previous.kind == TOKEN_QUOTED || str_is(s->before_previous.text, "."))
		return "calls a function by a quoted or qualified name";
	if (str_index_nocase(s->previous.text, harmless_words) >= 0)
		return NULL;
	return arena_printf(
	    s->arena, "calls %.*s(), which is not known to be harmless", STR_ARG(s->previous.text));
}

static const char *
symbol_error(struct trino_scan *s, char symbol)
{
	switch (symbol) {
	case '(':
		s->parentheses++;
		return call_error(s);
	case ')':
		return s->parentheses-- == 0 ? "has unbalanced parentheses" : NULL;
	case '[':
		s->brackets++;
		return NULL;
	case ']':
		return s->brackets-- == 0 ? "has unbalanced brackets" : NULL;
	case ',':
		return s->origin == SQL_AD_HOC && s->parentheses + s->brackets == 0 ?
		    "is not one SQL expression" :
		    NULL;
	case ';':
		return "holds more than one statement";
	case '?':
		return "holds a parameter";
	default:
		/* Others, such as in "$$" and "{-", begin tokens that could hide a quote or a
		 * comment. */
		return strchr("+-*/%<>=!|&.:", symbol) != NULL ?
		    NULL :
		    "holds a character that facetd does not read as Trino's SQL";
	}
}

static const char *
token_error(struct trino_scan *s, struct trino_token token)
{
	if (token.kind == TOKEN_UNCLOSED)
		return "has an unclosed quote or comment";
	if (token.kind == TOKEN_SYMBOL)
		return symbol_error(s, token.text.ptr[0]);
	return s->origin == SQL_AD_HOC && str_index_nocase(token.text, query_words) >= 0 ?
	    "holds a sub-query" :
	    NULL;
}

const char *
inspect_trino(struct arena *arena, struct str text, enum sql_origin origin,
    const struct dataset *dataset UNUSED)
{
	struct trino_scan s = { .arena = arena, .origin = origin };
	struct trino_token token;
	const char *error;

	if (!str_is_text(text))
		return "is not text";
	while ((token = first_token(text)).kind != TOKEN_END) {
		text = str_slice(text, token.text.len, text.len);
		if (token.kind == TOKEN_BLANK)
			continue;
		if ((error = token_error(&s, token)) != NULL)
			return error;
		s.before_previous = s.previous;
		s.previous = token;
	}
	if (s.previous.kind == TOKEN_END)
		return "is empty";
	if (s.parentheses > 0)
		return "has unbalanced parentheses";
	return s.brackets > 0 ? "has unbalanced brackets" : NULL;
}

const char *
inspect_trino_needs_superset(
    struct arena *arena UNUSED, struct str text, const struct release *release UNUSED)
{
	struct trino_token token, previous = { 0 };

	while ((token = first_token(text)).kind != TOKEN_END) {
		text = str_slice(text, token.text.len, text.len);
		if (str_is(token.text, "(") && str_is_nocase(previous.text, "table"))
			return "might write";
		if (token.kind != TOKEN_BLANK)
			previous = token;
	}
	return NULL;
}

/* Takes tokens off the text, up to the next word. */
static struct str
next_word(struct str *text)
{
	struct trino_token token;

	do {
		token = first_token(*text);
		*text = str_slice(*text, token.text.len, text->len);
	} while (token.kind != TOKEN_WORD && token.kind != TOKEN_END);
	return token.text;
}

/* No query holds a write, and no scalar function writes, so the first words decide. */
static enum statement_kind
kind_of(struct str text)
{
	const char *const *explaining = WORDS("explain", "analyze", "verbose", "type", "logical",
	    "distributed", "validate", "io", "format", "text", "graphviz", "json");
	struct str word = next_word(&text);
	bool explains = str_is_nocase(word, "explain");

	while (explains && str_index_nocase(word, explaining) >= 0)
		word = next_word(&text);
	if (str_is_nocase(word, "with") || str_index_nocase(word, query_words) >= 0)
		return explains ? STATEMENT_REPORTS : STATEMENT_QUERY;
	if (str_index_nocase(word, WORDS("show", "describe", "desc")) >= 0)
		return STATEMENT_REPORTS;
	if (str_is_nocase(word, "create"))
		return str_index_nocase(next_word(&text),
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
	struct statement_verdict verdict = { .kind = STATEMENT_INVALID };
	struct trino_token token;
	size_t end = 0;

	for (size_t at = 0;
	     (token = first_token(str_slice(text, at, text.len))).kind != TOKEN_END;) {
		at += token.text.len;
		if (token.kind != TOKEN_BLANK && !str_is(token.text, ";"))
			end = at;
	}
	verdict.text = str_slice(text, 0, end);
	verdict.reason = inspect_trino(arena, verdict.text, SQL_STORED, NULL);
	if (verdict.reason != NULL)
		return verdict;
	verdict.kind = kind_of(verdict.text);
	if (inspect_trino_needs_superset(arena, verdict.text, NULL) != NULL) {
		verdict.kind = STATEMENT_FORBIDDEN;
		verdict.reason = "calls a table function, which could run any SQL";
	} else if (verdict.kind <= STATEMENT_WRITES) {
		verdict.reason =
		    verdict.kind == STATEMENT_WRITES ? STATEMENT_WRITING : STATEMENT_NEVER;
	}
	return verdict;
}
