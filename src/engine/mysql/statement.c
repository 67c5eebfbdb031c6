/* What a caller's whole statement may do: its first words decide, unless a later one is worse. */
#include "engine/mysql/statement.h"
#include "engine/mysql/inspect.h"

static enum statement_kind
kind_of(struct str text)
{
	struct str word = lexer_next_word(&inspector_mysql.lexicon, &text);

	if (str_is_nocase(word, "with") || word_is_in(word, inspector_mysql.query_words))
		return STATEMENT_QUERY;
	if (word_is_in(word, WORDS("show", "explain", "describe", "desc")))
		return STATEMENT_REPORTS;
	if (str_is_nocase(word, "create"))
		return word_is_in(lexer_next_word(&inspector_mysql.lexicon, &text),
			   WORDS("table", "view", "index", "unique", "schema", "database")) ?
		    STATEMENT_WRITES :
		    STATEMENT_FORBIDDEN;
	return word_is_in(word, WORDS("insert", "update", "delete", "replace")) ?
	    STATEMENT_WRITES :
	    STATEMENT_FORBIDDEN;
}

static bool
touches_files(struct str text)
{
	struct lexeme token;

	while ((token = lexer_next(&inspector_mysql.lexicon, &text)).kind != LEXEME_END)
		if (word_is_in(token.text, WORDS("outfile", "dumpfile")) ||
		    str_is_nocase(str_trim(token.text, "`\""), "load_file"))
			return true;
	return false;
}

/* Takes names and commas off the text.  True if a closing parenthesis follows them. */
static bool
skip_names(struct str *text)
{
	struct lexeme token;

	do {
		token = lexer_next(&inspector_mysql.lexicon, text);
	} while (
	    token.kind == LEXEME_WORD || token.kind == LEXEME_QUOTED || str_is(token.text, ","));
	return str_is(token.text, ")");
}

/*
 * Whether a name between `before' and a parenthesis is that of a CTE or an alias.  No call can
 * directly follow a closing parenthesis, nor be followed by "AS (".
 */
static bool
is_declared(struct str before, struct str rest)
{
	if (word_is_in(before, WORDS("as", "with", "recursive")))
		return true;
	if (!word_is_in(before, WORDS(")", ",")) || !skip_names(&rest))
		return false;
	return str_is(before, ")") ||
	    (str_is_nocase(lexer_next(&inspector_mysql.lexicon, &rest).text, "as") &&
		str_is(lexer_next(&inspector_mysql.lexicon, &rest).text, "("));
}

/* A stored function can write, even in a query. */
static const char *
call_reason(struct arena *arena, struct lexeme name, struct str before, struct str rest)
{
	if (name.kind == LEXEME_END || name.kind == LEXEME_SYMBOL || is_declared(before, rest) ||
	    (!str_is(before, ".") && word_is_in(name.text, inspector_mysql.harmless_words)))
		return NULL;
	return arena_printf(
	    arena, "calls %.*s(), which is not known to be harmless", STR_ARG(name.text));
}

/* WITH may lead to a write, and EXPLAIN ANALYZE runs one.  REPLACE is also a function. */
static const char *
writing_reason(struct arena *arena, struct str text)
{
	struct lexeme token, previous = { 0 }, before = { 0 };
	const char *reason = NULL;

	while (reason == NULL &&
	    (token = lexer_next(&inspector_mysql.lexicon, &text)).kind != LEXEME_END) {
		if (str_is(token.text, "("))
			reason = call_reason(arena, previous, before.text, text);
		else if (str_is_nocase(token.text, "lock") ||
		    (str_is_nocase(previous.text, "for") &&
			word_is_in(token.text, WORDS("update", "share"))))
			reason = "locks rows";
		else if (word_is_in(token.text, WORDS("update", "delete", "into", ":")) ||
		    word_is_in(previous.text, WORDS("insert", "replace")) ||
		    inspect_mysql_uses_sequence(previous.text, token.text))
			reason = STATEMENT_WRITING;
		before = previous;
		previous = token;
	}
	return reason;
}

struct statement_verdict
judge_mysql_statement(struct arena *arena, struct str text, bool stands_in UNUSED)
{
	struct statement_verdict verdict = { .kind = STATEMENT_INVALID };

	verdict.text = lexer_trim_end(&inspector_mysql.lexicon, text);
	if ((verdict.reason = inspect_mysql(arena, verdict.text, SQL_STORED, NULL)) != NULL ||
	    (verdict.reason = inspect_mysql_for_superset(verdict.text)) != NULL)
		return verdict;
	verdict = inspector_verdict(verdict.text, kind_of(verdict.text),
	    touches_files(verdict.text) ? "reads or writes a file on the server" : NULL);
	if (verdict.reason == NULL &&
	    (verdict.reason = writing_reason(arena, verdict.text)) != NULL)
		verdict.kind = STATEMENT_WRITES;
	return verdict;
}
