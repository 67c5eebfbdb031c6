/* What a caller's whole statement may do. */
#include "engine/clickhouse/statement.h"
#include "engine/clickhouse/inspect.h"
#include "engine/clickhouse/words.h"

static const struct lexicon *const lexicon = &clickhouse_inspector.lexicon;

static bool
holds_words(struct str text, const char *first, const char *second)
{
	struct str word, previous = STR("");

	for (; (word = lexer_next(lexicon, &text).text).len > 0; previous = word)
		if (str_is_nocase(previous, first) && str_is_nocase(word, second))
			return true;
	return false;
}

/* Other engines of a table, and the AS of a table function, reach outside the database. */
static bool
makes_plain_table(struct str text)
{
	struct str word, previous = STR("");

	for (; (word = lexer_next_word(lexicon, &text)).len > 0; previous = word) {
		if (str_is_nocase(word, "engine") &&
		    lexer_peek(lexicon, text).kind == LEXEME_QUOTED)
			return false;
		if (str_is_nocase(previous, "engine") && !str_ends(word, "MergeTree") &&
		    !word_is_in(word, WORDS("memory", "log", "tinylog", "stripelog")))
			return false;
		if (str_is_nocase(previous, "as") && str_is(lexer_peek(lexicon, text).text, "(") &&
		    !word_is_in(word, WORDS("select", "with")) && !clickhouse_is_harmless(word))
			return false;
	}
	return true;
}

/* PARALLEL WITH joins statements of any kind, and WITH may lead to INSERT. */
static enum statement_kind
kind_of(struct str text)
{
	struct str rest = text, word = lexer_next_word(lexicon, &rest);

	if (holds_words(text, "parallel", "with"))
		return STATEMENT_FORBIDDEN;
	if (word_is_in(word, WORDS("select", "with", "from")))
		return holds_words(text, "insert", "into") ? STATEMENT_WRITES : STATEMENT_QUERY;
	if (str_is_nocase(word, "explain"))
		return holds_words(text, "insert", "into") ? STATEMENT_WRITES : STATEMENT_REPORTS;
	if (word_is_in(word, WORDS("show", "describe", "desc", "exists")))
		return STATEMENT_REPORTS;
	if (str_is_nocase(word, "create"))
		return word_is_in(lexer_next_word(lexicon, &rest),
			   WORDS("table", "view", "materialized")) &&
			makes_plain_table(rest) ?
		    STATEMENT_WRITES :
		    STATEMENT_FORBIDDEN;
	return word_is_in(word, WORDS("insert", "update", "delete")) ? STATEMENT_WRITES :
								       STATEMENT_FORBIDDEN;
}

struct statement_verdict
judge_clickhouse_statement(struct arena *arena, struct str text, bool stands_in UNUSED)
{
	struct statement_verdict verdict = { .kind = STATEMENT_INVALID,
		.text = lexer_trim_end(lexicon, text) };

	verdict.reason = inspect_clickhouse(arena, verdict.text, SQL_STORED, NULL);
	if (verdict.reason != NULL ||
	    (verdict.reason = inspect_clickhouse_for_superset(verdict.text)) != NULL)
		return verdict;
	return inspector_verdict(verdict.text, kind_of(verdict.text),
	    inspect_clickhouse_needs_superset(arena, verdict.text, NULL));
}
