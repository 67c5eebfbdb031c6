#include <ctype.h>
#include <string.h>

#include "engine/lexer.h"

static bool
is_among(char c, const char *set)
{
	return c != '\0' && set != NULL && strchr(set, c) != NULL;
}

static bool
is_word_byte(const struct lexicon *lexicon, char c)
{
	return isascii(c) ? isalnum(c) || c == '_' : lexicon->has_wide_words;
}

static struct lexeme
quoted(struct str text, bool has_escapes)
{
	for (size_t i = 1; i < text.len; i++) {
		if (text.ptr[i] == text.ptr[0])
			return (struct lexeme){ LEXEME_QUOTED, str_slice(text, 0, i + 1) };
		if (has_escapes && text.ptr[i] == '\\')
			i++;
	}
	return (struct lexeme){ LEXEME_UNCLOSED, text };
}

static struct lexeme
block_comment(struct str text)
{
	struct str inside, after;

	if (!str_cut(str_slice(text, 2, text.len), "*/", &inside, &after))
		return (struct lexeme){ LEXEME_UNCLOSED, text };
	return (struct lexeme){ LEXEME_BLANK, str_slice(text, 0, text.len - after.len) };
}

struct lexeme
lexer_line_comment(const struct lexicon *lexicon, struct str text)
{
	size_t len = 0;

	while (len < text.len && !is_among(text.ptr[len], lexicon->line_ends))
		len++;
	return (struct lexeme){ LEXEME_BLANK, str_slice(text, 0, len) };
}

struct lexeme
lexer_standard(const struct lexicon *lexicon, struct str text)
{
	size_t len = 0;

	if (text.len == 0)
		return (struct lexeme){ LEXEME_END, text };
	if (is_among(text.ptr[0], lexicon->quotes))
		return quoted(text, is_among(text.ptr[0], lexicon->escaping_quotes));
	if (str_starts(text, "/*"))
		return block_comment(text);
	if (str_starts(text, "--"))
		return lexer_line_comment(lexicon, text);
	while (len < text.len && is_word_byte(lexicon, text.ptr[len]))
		len++;
	if (len > 0)
		return (struct lexeme){ LEXEME_WORD, str_slice(text, 0, len) };
	return (struct lexeme){ is_among(text.ptr[0], STR_BLANKS) ? LEXEME_BLANK : LEXEME_SYMBOL,
		str_slice(text, 0, 1) };
}

struct lexeme
lexer_first(const struct lexicon *lexicon, struct str text)
{
	struct lexeme own = { LEXEME_END, text };

	if (text.len > 0 && lexicon->own_lexeme != NULL)
		own = lexicon->own_lexeme(lexicon, text);
	return own.kind != LEXEME_END ? own : lexer_standard(lexicon, text);
}

struct lexeme
lexer_next(const struct lexicon *lexicon, struct str *text)
{
	struct lexeme token;

	do {
		token = lexer_first(lexicon, *text);
		*text = str_slice(*text, token.text.len, text->len);
	} while (token.kind == LEXEME_BLANK);
	return token;
}

struct str
lexer_next_word(const struct lexicon *lexicon, struct str *text)
{
	struct lexeme token;

	do
		token = lexer_next(lexicon, text);
	while (token.kind != LEXEME_WORD && token.kind != LEXEME_END);
	return token.text;
}

struct str
lexer_trim_end(const struct lexicon *lexicon, struct str text)
{
	struct str rest = text;
	struct lexeme token;
	size_t end = 0;

	while ((token = lexer_next(lexicon, &rest)).kind != LEXEME_END) {
		if (!str_is(token.text, ";"))
			end = text.len - rest.len;
	}
	return str_slice(text, 0, end);
}
