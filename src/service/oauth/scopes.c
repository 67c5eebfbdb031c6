#include "service/oauth/scopes.h"
#include "base/buf.h"

#define MAX_BYTES 512

static bool
is_known(struct arena *arena, struct str scope)
{
	struct str kind, action = str_slice(scope, strlen(OAUTH_SCOPE_PREFIX), scope.len), after;

	if (str_cut(action, ":", &kind, &after)) {
		if (str_has_nul(kind) || !str_is_made_of(arena_cstr(arena, kind), STR_LETTERS "_"))
			return false;
		action = after;
	}
	return str_is(action, "read") || str_is(action, "write");
}

bool
oauth_scopes_read(struct arena *arena, struct str asked, struct str *scopes)
{
	struct buf own = { .arena = arena };
	struct str word;

	while (str_next_word(&asked, " ", &word)) {
		if (!str_starts(word, OAUTH_SCOPE_PREFIX) || str_has_word(buf_str(&own), " ", word))
			continue;
		if (!is_known(arena, word) || own.len + word.len > MAX_BYTES)
			return false;
		buf_join(&own, " ", "%.*s", STR_ARG(word));
	}
	*scopes = buf_str(&own);
	return true;
}

struct str
oauth_scopes_grant(struct arena *arena, struct str scopes, bool may_write)
{
	struct buf granted = { .arena = arena };
	struct str word;

	if (scopes.len == 0)
		scopes = STR(OAUTH_SCOPE_READ " " OAUTH_SCOPE_WRITE);
	if (!str_contains(scopes, ":read ") && !str_ends(scopes, ":read"))
		buf_puts(&granted, OAUTH_SCOPE_READ);
	while (str_next_word(&scopes, " ", &word))
		if (may_write || !oauth_scopes_write(word))
			buf_join(&granted, " ", "%.*s", STR_ARG(word));
	return buf_str(&granted);
}

bool
oauth_scopes_write(struct str scopes)
{
	return str_contains(scopes, ":write ") || str_ends(scopes, ":write");
}
