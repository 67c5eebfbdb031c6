/*
 * Judging SQL that people wrote, by its tokens.  That is enough for an engine in which every
 * query holds one of a few words: what passes here and is no expression is a syntax error there.
 */
#pragma once

#include "engine/lexer.h"
#include "engine/statement.h"
#include "query/dialect.h"

struct inspector;

struct inspection {
	struct arena *arena;
	const struct inspector *inspector;
	enum sql_origin origin;
	struct lexeme previous, before_previous; /* not blank; LEXEME_END before the first */
	struct str rest; /* after the token that is being judged */
	size_t parentheses, brackets; /* open before it */
};

/* Lists of words are in lower case, and ended by NULL. */
struct inspector {
	const char *engine; /* for messages */
	struct lexicon lexicon;

	/* Those allowed besides parentheses, brackets and commas.  Others could begin a token that
	 * hides a quote or a comment. */
	const char *symbols;

	const char *const *query_words; /* every sub-query holds one */
	const char *const *harmless_words; /* what may stand before a parenthesis in ad hoc SQL */

	/* If set, is asked about a word that is not in that list. */
	bool (*is_harmless)(struct str word);

	/* If set, is asked about each token that is not blank, after the rules above. */
	const char *(*token_error)(const struct inspection *, struct lexeme);
};

/*
 * Any text must stay inside the parentheses it is put in.  Ad hoc text must also
 * be one expression that can read nothing but its row.  Returns NULL, or the error.
 */
const char *inspector_run(
    const struct inspector *, struct arena *, struct str text, enum sql_origin);

/*
 * For may_misread(): whether the author wrote a token or symbol that the inspector cannot read,
 * and the caller's values have stayed inside their strings.
 */
bool inspector_may_misread(const struct inspector *, struct str masked, struct str rendered);

/* On a statement that has passed inspection.  `ban' is NULL, or why it is never run. */
struct statement_verdict inspector_verdict(struct str text, enum statement_kind, const char *ban);
