#include "engine/clickhouse/inspect.h"
#include "engine/clickhouse/expression.h"
#include "engine/clickhouse/words.h"

#define ESCAPED_NAME "spells a name with an escape"

static const struct lexicon *const lexicon = &clickhouse_inspector.lexicon;

struct table_scan {
	struct str previous;
	bool expects_table;
	bool is_in_from[CLICKHOUSE_DEPTH_MAX];
	size_t depth;
};

const char *
inspect_clickhouse_for_superset(struct str text)
{
	struct lexeme token;

	while ((token = lexer_first(lexicon, text)).kind != LEXEME_END) {
		text = str_slice(text, token.text.len, text.len);
		if (clickhouse_is_name(token) && str_contains(token.text, "\\"))
			return ESCAPED_NAME;
		if (token.kind == LEXEME_BLANK &&
		    (str_starts(token.text, "//") || str_starts(token.text, "#") ||
			(str_starts(token.text, "--") &&
			    str_contains(str_trim(token.text, "\r"), "\r"))))
			return "holds a comment that Superset would read in another way; use /* */";
	}
	return NULL;
}

const char *
inspect_clickhouse(struct arena *arena, struct str text, enum sql_origin origin,
    const struct dataset *dataset UNUSED)
{
	const char *error = inspector_run(&clickhouse_inspector, arena, text, origin);

	if (error != NULL || origin == SQL_STORED ||
	    (error = inspect_clickhouse_for_superset(text)) != NULL)
		return error;
	return clickhouse_expression_error(text);
}

bool
inspect_clickhouse_may_misread(struct arena *arena UNUSED, struct str masked, struct str rendered)
{
	return inspector_may_misread(&clickhouse_inspector, masked, rendered);
}

/* These are Superset's defaults in DISALLOWED_SQL_FUNCTIONS, and what reads the server's files. */
static bool
is_forbidden(struct str function)
{
	return word_is_in(str_trim(function, "`\""),
	    WORDS("url", "version", "currentdatabase", "hostname", "file"));
}

/* The second argument of in(), globalNotIn() and their like may be a table. */
static bool
is_membership(struct str function)
{
	function = str_trim(function, "`\"");
	return word_is_in(function, WORDS("in", "notin")) || str_ends(function, "In") ||
	    str_ends(function, "IgnoreSet");
}

/* Whether the name of a table may follow the token. */
static bool
leads_to_table(struct table_scan *s, struct lexeme token, struct str next)
{
	bool *is_in_from = &s->is_in_from[s->depth];

	if (word_is_in(token.text, WORDS("from", "join"))) {
		*is_in_from = true;
		return true;
	}

	/* Keywords are not reserved, so FROM lasts until two words that surely end it. */
	if ((str_is_nocase(token.text, "select") &&
		word_is_in(s->previous, WORDS("all", "distinct"))) ||
	    (str_is_nocase(token.text, "by") && word_is_in(s->previous, WORDS("group", "order"))))
		*is_in_from = false;
	if (str_is(token.text, ","))
		return *is_in_from;
	if (word_is_in(token.text, WORDS("in", "function")) ||
	    (s->previous.len == 0 && word_is_in(token.text, WORDS("describe", "desc"))))
		return true;
	return s->expects_table &&
	    (word_is_in(token.text, WORDS("(", ".", "table")) || str_is(next, "."));
}

static const char *
name_risk(const struct table_scan *s, struct str name, struct lexeme next)
{
	if (str_contains(name, "\\"))
		return ESCAPED_NAME;
	if (str_is_nocase(name, "settings") && clickhouse_is_name(next) &&
	    !word_is_in(next.text, WORDS("as", "from", "where")))
		return "has a SETTINGS clause";
	if (str_is_nocase(name, "into") && str_is_nocase(next.text, "outfile"))
		return "writes a file";
	if (!str_is(next.text, "("))
		return NULL;
	if (is_forbidden(name))
		return "calls a function that reads the server's files or tells of the server";
	if (s->expects_table && !clickhouse_is_harmless(name) && !str_starts(name, "array") &&
	    !word_is_in(name,
		WORDS("select", "with", "numbers", "values", "generate_series", "generateseries")))
		return "may call a table function, which could reach another server or run any SQL";
	return NULL;
}

const char *
inspect_clickhouse_needs_superset(
    struct arena *arena UNUSED, struct str text, const struct release *release UNUSED)
{
	struct table_scan s = { .previous = STR("") };
	struct lexeme token;
	const char *risk;

	while ((token = lexer_next(lexicon, &text)).kind != LEXEME_END) {
		struct lexeme next = lexer_peek(lexicon, text);

		if (clickhouse_is_name(token) && (risk = name_risk(&s, token.text, next)) != NULL)
			return risk;
		if (word_is_in(token.text, WORDS("(", "["))) {
			if (++s.depth == CLICKHOUSE_DEPTH_MAX)
				return "nests too deeply";
			s.is_in_from[s.depth] = is_membership(s.previous);
		} else if (word_is_in(token.text, WORDS(")", "]")) && s.depth > 0) {
			s.depth--;
		}
		s.expects_table = leads_to_table(&s, token, next.text);
		s.previous = token.text;
	}
	return NULL;
}
