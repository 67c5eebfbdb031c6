#include <string.h>

#include "engine/inspector.h"

static bool
is_known_symbol(const struct inspector *inspector, char symbol)
{
	return strchr("()[],;", symbol) != NULL || strchr(inspector->symbols, symbol) != NULL;
}

/* Judge what stands before an opening parenthesis. */
static const char *
call_error(const struct inspection *s)
{
	const struct inspector *inspector = s->inspector;
	struct str name = s->previous.text;

	if (s->origin == SQL_STORED || s->previous.kind == LEXEME_END ||
	    s->previous.kind == LEXEME_SYMBOL)
		return NULL;
	if (s->previous.kind == LEXEME_QUOTED || str_is(s->before_previous.text, "."))
		return "calls a function by a quoted or qualified name";
	if (str_index_nocase(name, inspector->harmless_words) >= 0 ||
	    (inspector->is_harmless != NULL && inspector->is_harmless(name)))
		return NULL;
	return arena_printf(
	    s->arena, "calls %.*s(), which is not known to be harmless", STR_ARG(name));
}

static const char *
symbol_error(const struct inspection *s, char symbol)
{
	if (is_known_symbol(s->inspector, symbol)) {
		switch (symbol) {
		case '(':
			return call_error(s);
		case ')':
			return s->parentheses == 0 ? "has unbalanced parentheses" : NULL;
		case ']':
			return s->brackets == 0 ? "has unbalanced brackets" : NULL;
		case ',':
			return s->origin == SQL_AD_HOC && s->parentheses + s->brackets == 0 ?
			    "is not one SQL expression" :
			    NULL;
		case ';':
			return "holds more than one statement";
		default:
			return NULL;
		}
	}
	if (symbol == '?')
		return "holds a parameter";
	return arena_printf(s->arena, "holds a character that facetd does not read as %s's SQL",
	    s->inspector->engine);
}

static const char *
token_error(const struct inspection *s, struct lexeme token)
{
	if (token.kind == LEXEME_UNCLOSED)
		return "has an unclosed quote or comment";
	if (token.kind == LEXEME_UNSURE)
		return "holds a comment, quote or escape that servers read in different ways";
	if (token.kind == LEXEME_SYMBOL)
		return symbol_error(s, token.text.ptr[0]);
	if (s->origin == SQL_AD_HOC && str_index_nocase(token.text, s->inspector->query_words) >= 0)
		return "holds a sub-query";
	return NULL;
}

static void
pass(struct inspection *s, struct lexeme token)
{
	s->parentheses += str_is(token.text, "(");
	s->parentheses -= str_is(token.text, ")");
	s->brackets += str_is(token.text, "[");
	s->brackets -= str_is(token.text, "]");
	s->before_previous = s->previous;
	s->previous = token;
}

const char *
inspector_run(
    const struct inspector *inspector, struct arena *arena, struct str text, enum sql_origin origin)
{
	struct inspection s = {
		.arena = arena, .inspector = inspector, .origin = origin, .rest = text
	};
	struct lexeme token;
	const char *error;

	if (!str_is_text(text))
		return "is not text";
	while ((token = lexer_next(&inspector->lexicon, &s.rest)).kind != LEXEME_END) {
		if ((error = token_error(&s, token)) == NULL && inspector->token_error != NULL)
			error = inspector->token_error(&s, token);
		if (error != NULL)
			return error;
		pass(&s, token);
	}
	if (s.previous.kind == LEXEME_END)
		return "is empty";
	if (s.parentheses > 0)
		return "has unbalanced parentheses";
	return s.brackets > 0 ? "has unbalanced brackets" : NULL;
}

static bool
is_unsure(const struct inspector *inspector, struct str text)
{
	struct lexeme token;

	while ((token = lexer_next(&inspector->lexicon, &text)).kind != LEXEME_END) {
		if (token.kind == LEXEME_UNSURE ||
		    (token.kind == LEXEME_SYMBOL && !is_known_symbol(inspector, token.text.ptr[0])))
			return true;
	}
	return false;
}

/* Takes a token off the text.  A doubled quote does not end a string. */
static struct lexeme
take_whole(const struct lexicon *lexicon, struct str *text)
{
	struct lexeme token = lexer_first(lexicon, *text);
	struct str rest = str_slice(*text, token.text.len, text->len);

	while (token.kind == LEXEME_QUOTED && rest.len > 0 && rest.ptr[0] == text->ptr[0]) {
		struct lexeme more = lexer_first(lexicon, rest);

		token.kind = more.kind;
		token.text.len += more.text.len;
		rest = str_slice(rest, more.text.len, rest.len);
	}
	*text = rest;
	return token;
}

/* How many quotes in a string would end it on a server where a backslash escapes nothing. */
static size_t
count_lone_quotes(struct str string)
{
	size_t count = 0;

	for (size_t i = 1; i + 1 < string.len; i++) {
		if (string.ptr[i] == string.ptr[0] && i + 2 < string.len &&
		    string.ptr[i + 1] == string.ptr[0])
			i++;
		else
			count += string.ptr[i] == string.ptr[0];
	}
	return count;
}

static bool
differ_only_in_strings(struct lexicon lexicon, struct str one, struct str other)
{
	if (lexicon.escaping_quotes == NULL)
		lexicon.escaping_quotes = "'\"";
	while (one.len > 0 && other.len > 0) {
		struct lexeme a = take_whole(&lexicon, &one), b = take_whole(&lexicon, &other);

		if (!str_eq(a.text, b.text) &&
		    (a.kind != LEXEME_QUOTED || b.kind != LEXEME_QUOTED ||
			a.text.ptr[0] != b.text.ptr[0] ||
			count_lone_quotes(a.text) != count_lone_quotes(b.text)))
			return false;
	}
	return one.len == other.len;
}

bool
inspector_may_misread(const struct inspector *inspector, struct str masked, struct str rendered)
{
	return str_is_text(masked) && str_is_text(rendered) && is_unsure(inspector, masked) &&
	    differ_only_in_strings(inspector->lexicon, masked, rendered);
}

struct statement_verdict
inspector_verdict(struct str text, enum statement_kind kind, const char *ban)
{
	struct statement_verdict verdict = { .kind = ban != NULL ? STATEMENT_FORBIDDEN : kind,
		.reason = ban,
		.text = text,
		.is_select = kind == STATEMENT_QUERY };

	if (ban == NULL && kind <= STATEMENT_WRITES)
		verdict.reason = kind == STATEMENT_WRITES ? STATEMENT_WRITING : STATEMENT_NEVER;
	return verdict;
}
