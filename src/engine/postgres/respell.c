#include <pg_query/pg_query.pb-c.h>

#include "base/buf.h"
#include "engine/postgres/parser.h"
#include "engine/postgres/respell.h"
#include "template/template.h"

/* Strings with only blanks and a line break between them are one string. */
#define STRING_BREAK "'\n'"

static bool
is_plain_string(struct str text, const struct token *token)
{
	return token->kind == PG_QUERY__TOKEN__SCONST && text.ptr[token->start] == '\'';
}

struct str
postgres_part_markup(struct arena *arena, struct str text, const char *filler)
{
	struct buf out = { .arena = arena };
	struct tokens tokens;
	size_t copied = 0;

	if (!parser_scan(arena, arena_str(arena, text), &tokens))
		return text;
	for (const struct token *t = tokens.items; t < tokens.items + tokens.count; t++)
		for (size_t at = t->start; is_plain_string(text, t) && at + 1 < t->end; at++) {
			if (!template_has_markup(str_slice(text, at, at + 2)))
				continue;
			buf_add(&out, str_slice(text, copied, at));
			buf_puts(&out, filler != NULL ? filler : "{" STRING_BREAK);
			copied = at + 1;
		}
	buf_add(&out, str_slice(text, copied, text.len));
	return buf_str(&out);
}

/* Whether Superset can read the count after this LIMIT, and so puts its own in that place. */
static bool
is_plain_limit(struct str text, const struct token *limit, const struct token *end)
{
	const struct token *count = limit + 1, *next = limit + 2;
	int64_t rows;

	return count < end &&
	    str_to_int(str_trim(str_slice(text, limit->end, count->end), STR_BLANKS), &rows) &&
	    rows > 0 && (next == end || next->kind == PG_QUERY__TOKEN__OFFSET);
}

/* The sub-query starts on the first line, so that an error's line number stays right. */
struct str
postgres_enclose_limit(struct arena *arena, struct str text)
{
	struct tokens tokens;
	const struct token *end;
	bool may_clash = false;
	int depth = 0;

	if (!parser_scan(arena, arena_str(arena, text), &tokens))
		return text;
	end = tokens.items + tokens.count;
	for (const struct token *t = tokens.items; t < end; t++) {
		depth +=
		    (t->kind == PG_QUERY__TOKEN__ASCII_40) - (t->kind == PG_QUERY__TOKEN__ASCII_41);
		if (depth == 0 && t->kind == PG_QUERY__TOKEN__LIMIT)
			may_clash |= !is_plain_limit(text, t, end);
		may_clash |= depth == 0 && t->kind == PG_QUERY__TOKEN__FETCH;
	}
	return may_clash ? str_printf(arena, "SELECT * FROM (%.*s) AS q", STR_ARG(text)) : text;
}
