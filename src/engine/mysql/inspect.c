/*
 * How a server splits SQL into tokens depends on its sql_mode, its maker and its version.  Only
 * text that all of them split alike passes here.
 */
#include <ctype.h>
#include <string.h>

#include "engine/mysql/inspect.h"
#include "superset/store/release.h"

/* clang-format off */

static const char *const query_words[] = { "select", "table", "values", NULL };

/* What may stand before a parenthesis in a caller's SQL. */
static const char *const harmless_words[] = {
	"all", "and", "any", "as", "between", "by", "case", "distinct", "div", "else", "escape",
	"except", "exists", "for", "from", "having", "in", "intersect", "interval", "join", "lateral",
	"like", "not", "of", "on", "or", "over", "regexp", "rlike", "row", "select", "some", "then",
	"union", "using", "values", "when", "where", "xor",

	"binary", "cast", "char", "coalesce", "convert", "datetime", "decimal", "if", "ifnull",
	"isnull", "nullif",

	"avg", "bit_and", "bit_or", "bit_xor", "count", "group_concat", "json_arrayagg",
	"json_objectagg", "max", "min", "std", "stddev", "stddev_pop", "stddev_samp", "sum", "var_pop",
	"var_samp", "variance",

	/* Like aggregates, these meet only the rows that the row rules have left. */
	"cume_dist", "dense_rank", "first_value", "lag", "last_value", "lead", "nth_value", "ntile",
	"percent_rank", "rank", "row_number",

	"abs", "ceil", "ceiling", "exp", "floor", "greatest", "least", "ln", "log", "log10", "log2",
	"mod", "pi", "pow", "power", "round", "sign", "sqrt", "truncate",

	"ascii", "char_length", "character_length", "concat", "concat_ws", "elt", "field",
	"find_in_set", "format", "hex", "instr", "lcase", "left", "length", "locate", "lower", "lpad",
	"ltrim", "md5", "mid", "octet_length", "position", "regexp_instr", "regexp_like",
	"regexp_replace", "regexp_substr", "replace", "reverse", "right", "rpad", "rtrim", "strcmp",
	"substr", "substring", "substring_index", "trim", "ucase", "upper",

	"adddate", "convert_tz", "curdate", "current_date", "current_timestamp", "date", "date_add",
	"date_format", "date_sub", "datediff", "day", "dayname", "dayofmonth", "dayofweek",
	"dayofyear", "extract", "from_days", "from_unixtime", "hour", "last_day", "makedate", "minute",
	"month", "monthname", "now", "quarter", "sec_to_time", "second", "str_to_date", "subdate",
	"time", "time_to_sec", "timediff", "timestamp", "timestampadd", "timestampdiff", "to_days",
	"unix_timestamp", "utc_date", "utc_timestamp", "week", "weekday", "weekofyear", "year",
	"yearweek",

	"json_array", "json_contains", "json_extract", "json_keys", "json_length", "json_object",
	"json_type", "json_unquote", "json_valid", "json_value", NULL,
};

/* These read or change a session, which facetd's users share; or Superset forbids them. */
static const char *const session_functions[] = {
	"found_rows", "get_lock", "last_insert_id", "lastval", "load_file", "nextval",
	"release_all_locks", "release_lock", "row_count", "setval", "version", NULL,
};

/* Later releases of Superset may forbid these too. */
static const char *const later_forbidden_functions[] = {
	"benchmark", "connection_id", "current_user", "database", "schema", "session_user", "sleep",
	"system_user", "user", NULL,
};

/* clang-format on */

static struct lexeme
unsure(struct lexeme token)
{
	return (struct lexeme){ LEXEME_UNSURE, token.text };
}

/* NO_BACKSLASH_ESCAPES and ANSI_QUOTES decide whether a quote after a backslash ends the token. */
static struct lexeme
string(const struct lexicon *lexicon, struct str text)
{
	struct lexeme token = lexer_standard(lexicon, text);
	size_t backslashes = 0;

	while (token.kind == LEXEME_QUOTED && text.ptr[token.text.len - 2 - backslashes] == '\\')
		backslashes++;
	return backslashes % 2 == 1 ? unsure(token) : token;
}

/* A server may run what is in a comment that begins with "!" or "M!", and parses a hint. */
static struct lexeme
block_comment(const struct lexicon *lexicon, struct str text)
{
	struct lexeme token = lexer_standard(lexicon, text);
	struct str inside = str_slice(token.text, 2, token.text.len);

	if (str_starts(inside, "!") || str_starts_nocase(inside, "m!") ||
	    str_contains(inside, "/*"))
		return unsure(token);
	for (size_t i = 0; str_starts(inside, "+") && i < inside.len; i++)
		if (strchr("'\"`", inside.ptr[i]) != NULL)
			return unsure(token);
	return token;
}

/* To the server "--1" is a number, and a carriage return ends no line; not so to Superset. */
static struct lexeme
line_comment(const struct lexicon *lexicon, struct str text)
{
	struct lexeme token = lexer_line_comment(lexicon, text);
	struct str line = str_trim(token.text, "\r");

	if (line.ptr[0] == '-' && line.len > 2 && line.ptr[2] != ' ' && line.ptr[2] != '\t')
		return unsure(token);
	return str_contains(line, "\r") ? unsure(token) : token;
}

static size_t
skip_digits(struct str text, size_t at)
{
	while (at < text.len && isdigit((unsigned char)text.ptr[at]))
		at++;
	return at;
}

static bool
has_at(struct str text, size_t at, const char *bytes)
{
	return at < text.len && text.ptr[at] != '\0' && strchr(bytes, text.ptr[at]) != NULL;
}

/*
 * A word may follow a point or an exponent with no space between, as in "1e0INTO".  Some servers
 * drop a number whose exponent has no digits, with the sign that would have begun a comment.
 */
static struct lexeme
number(struct str text)
{
	size_t end = skip_digits(text, 0), exponent;
	bool has_point = has_at(text, end, ".");

	if (has_point)
		end = skip_digits(text, end + 1);
	exponent = end + 1 + has_at(text, end + 1, "+-");
	if (has_at(text, end, "eE") && has_at(text, exponent, STR_DIGITS))
		return (
		    struct lexeme){ LEXEME_WORD, str_slice(text, 0, skip_digits(text, exponent)) };
	if (!has_point)
		return (struct lexeme){ LEXEME_END, text };
	return (struct lexeme){ has_at(text, end, "eE") ? LEXEME_UNSURE : LEXEME_WORD,
		str_slice(text, 0, end) };
}

static struct lexeme
own_lexeme(const struct lexicon *lexicon, struct str text)
{
	if (has_at(text, 0, "'\""))
		return string(lexicon, text);
	if (str_starts(text, "/*"))
		return block_comment(lexicon, text);
	if (str_starts(text, "#") || str_starts(text, "--"))
		return line_comment(lexicon, text);
	if (has_at(text, str_starts(text, "."), STR_DIGITS))
		return number(text);

	/* Brackets quote a name in MariaDB's MSSQL mode. */
	return (struct lexeme){ has_at(text, 0, "[]") ? LEXEME_UNSURE : LEXEME_END,
		str_slice(text, 0, 1) };
}

bool
inspect_mysql_uses_sequence(struct str previous, struct str word)
{
	return (str_is_nocase(previous, "value") && str_is_nocase(word, "for")) ||
	    (str_is(previous, ".") && str_index_nocase(word, WORDS("nextval", "currval")) >= 0);
}

static const char *
token_error(const struct inspection *s, struct lexeme token)
{
	if (s->origin == SQL_STORED)
		return NULL;
	if (str_is(token.text, "@") || str_is(token.text, ":"))
		return "uses a variable";
	if (str_is_nocase(token.text, "into"))
		return "holds INTO";
	return inspect_mysql_uses_sequence(s->previous.text, token.text) ? "uses a sequence" : NULL;
}

const struct inspector inspector_mysql = {
	.engine = "MySQL",
	.lexicon = { .quotes = "'\"`",
	    .line_ends = "\n",
	    .has_wide_words = true,
	    .own_lexeme = own_lexeme },
	.symbols = "+-*/%<>=!|&^~.:@",
	.query_words = query_words,
	.harmless_words = harmless_words,
	.token_error = token_error,
};

/* That lexer takes the start of a comment for more of an operator, and "#" alone for one. */
const char *
inspect_mysql_for_superset(struct str text)
{
	struct lexeme token, previous = { LEXEME_BLANK, STR(" ") };

	for (; (token = lexer_first(&inspector_mysql.lexicon, text)).kind != LEXEME_END;
	     previous = token, text = str_slice(text, token.text.len, text.len)) {
		if (token.kind == LEXEME_BLANK && has_at(token.text, 0, "-/#") &&
		    !has_at(previous.text, 0, STR_BLANKS))
			return "holds a comment with no space before it";
		if (str_starts(token.text, "#") && !str_starts(token.text, "# "))
			return "holds a # with no space after it";
		if (token.kind == LEXEME_QUOTED && has_at(token.text, token.text.len - 2, "\\"))
			return "holds a backslash before a quote";
		if (token.kind == LEXEME_WORD &&
		    (str_contains(token.text, "´") || str_starts_nocase(text, "with'")))
			return "holds a quote that Superset would misread";
	}
	return NULL;
}

const char *
inspect_mysql(struct arena *arena, struct str text, enum sql_origin origin,
    const struct dataset *dataset UNUSED)
{
	const char *error = inspector_run(&inspector_mysql, arena, text, origin);

	return error == NULL && origin == SQL_AD_HOC ? inspect_mysql_for_superset(text) : error;
}

const char *
inspect_mysql_needs_superset(struct arena *arena, struct str text, const struct release *release)
{
	struct lexeme token;
	struct str previous = STR_NONE;

	if (str_contains(text, "/*+"))
		return "holds a hint, which could lift the time limit";
	while ((token = lexer_next(&inspector_mysql.lexicon, &text)).kind != LEXEME_END) {
		if (str_is(token.text, "@") || str_is(token.text, ":"))
			return "uses a variable";
		if (str_index_nocase(token.text, WORDS("into", "update", "lock")) >= 0 ||
		    (str_is_nocase(previous, "for") && str_is_nocase(token.text, "share")) ||
		    inspect_mysql_uses_sequence(previous, token.text))
			return "might write, or lock rows";
		previous = str_trim(previous, "`\"");
		if (str_is(token.text, "(") &&
		    (str_index_nocase(previous, session_functions) >= 0 ||
			(release->forbids_more_functions &&
			    str_index_nocase(previous, later_forbidden_functions) >= 0)))
			return arena_printf(arena, "calls %.*s()", STR_ARG(previous));
		previous = token.text;
	}
	return NULL;
}

bool
inspect_mysql_may_misread(struct arena *arena UNUSED, struct str masked, struct str rendered)
{
	return inspector_may_misread(&inspector_mysql, masked, rendered);
}
