/* Splitting SQL into tokens, by the lexical rules of one engine. */
#pragma once

#include "base/str.h"

enum lexeme_kind {
	LEXEME_END,
	LEXEME_BLANK, /* or a comment */
	LEXEME_WORD, /* or digits */
	LEXEME_QUOTED, /* a doubled quote reads as two side by side, which hide the same text */
	LEXEME_SYMBOL, /* one byte */
	LEXEME_UNCLOSED,
	LEXEME_UNSURE, /* servers, or their settings, read it in different ways */
};

struct lexeme {
	enum lexeme_kind kind;
	struct str text;
};

/* Comments are those of standard SQL, and do not nest. */
struct lexicon {
	const char *quotes;
	const char *escaping_quotes; /* those in which a backslash escapes a byte; may be NULL */
	const char *line_ends;
	bool has_wide_words; /* a word may hold characters outside ASCII */

	/* If set, is asked first, about text that is not empty.  LEXEME_END declines. */
	struct lexeme (*own_lexeme)(const struct lexicon *, struct str text);
};

/* Ignores case.  The list is ended by NULL. */
static inline bool
word_is_in(struct str word, const char *const *words)
{
	return str_index_nocase(word, words) >= 0;
}

/* The token that the text begins with, and the rest for own_lexeme(). */
struct lexeme lexer_first(const struct lexicon *, struct str text);
struct lexeme lexer_standard(const struct lexicon *, struct str text);
struct lexeme lexer_line_comment(const struct lexicon *, struct str text);

/* Takes tokens off the text, up to one that is not blank. */
struct lexeme lexer_next(const struct lexicon *, struct str *text);

/* That token, without taking it. */
static inline struct lexeme
lexer_peek(const struct lexicon *lexicon, struct str text)
{
	return lexer_next(lexicon, &text);
}

/* Takes tokens up to a word.  It is empty at the end. */
struct str lexer_next_word(const struct lexicon *, struct str *text);

/* The text without the semicolons, comments and blanks at its end. */
struct str lexer_trim_end(const struct lexicon *, struct str text);
