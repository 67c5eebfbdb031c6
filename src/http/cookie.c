#include "http/cookie.h"
#include "base/buf.h"

static bool
has_control(struct str text)
{
	for (size_t i = 0; i < text.len; i++)
		if ((unsigned char)text.ptr[i] < ' ' || text.ptr[i] == 0x7f)
			return true;
	return false;
}

static bool
next_cookie(struct str *rest, struct str *name, struct str *value)
{
	struct str pair;

	while (str_next_word(rest, ";", &pair)) {
		pair = str_trim(pair, " \t");
		if (!has_control(pair) && str_cut(pair, "=", name, value) && name->len > 0)
			return true;
	}
	return false;
}

struct str
http_cookie_find(struct str header, const char *name)
{
	struct str found, value;

	while (next_cookie(&header, &found, &value))
		if (str_is(found, name))
			return value;
	return STR_NONE;
}

struct str
http_cookies_without(struct arena *arena, struct str header, const char *word)
{
	struct buf kept = { .arena = arena };
	struct str name, value;

	while (next_cookie(&header, &name, &value))
		if (!str_contains(name, word))
			buf_join(&kept, "; ", "%.*s=%.*s", STR_ARG(name), STR_ARG(value));
	return buf_str(&kept);
}
