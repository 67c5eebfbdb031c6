#include <stdlib.h>
#include <string.h>

#include <libpq-fe.h>

#include "pg/login.h"

static struct pg_login *
login_new(struct arena *arena, size_t count)
{
	struct pg_login *login = ARENA_NEW(arena, struct pg_login);

	login->arena = arena;
	login->keywords = arena_array(arena, count + 1, sizeof(*login->keywords));
	login->values = arena_array(arena, count + 1, sizeof(*login->values));
	return login;
}

static const char *
copy_value(struct arena *arena, struct str value)
{
	return value.len > 0 ? arena_cstr(arena, value) : NULL;
}

struct pg_login *
pg_login_parse(struct arena *arena, const char *text)
{
	/* libpq's message is not asked for: it quotes the text, password and all. */
	PQconninfoOption *options = PQconninfoParse(text, NULL);
	struct pg_login *login;
	size_t count = 0;

	if (options == NULL)
		return NULL;
	while (options[count].keyword != NULL)
		count++;
	login = login_new(arena, count);
	for (size_t i = 0; i < count; i++) {
		login->keywords[i] = arena_strdup(arena, options[i].keyword);
		login->values[i] = copy_value(arena, str_from(options[i].val));
	}
	PQconninfoFree(options);
	return login;
}

struct pg_login *
pg_login_copy(struct arena *arena, const struct pg_login *login)
{
	struct pg_login *copy;
	size_t count = 0;

	while (login->keywords[count] != NULL)
		count++;
	copy = login_new(arena, count);
	memcpy(copy->keywords, login->keywords, count * sizeof(*login->keywords));
	memcpy(copy->values, login->values, count * sizeof(*login->values));
	return copy;
}

bool
pg_login_set(struct pg_login *login, struct str keyword, struct str value)
{
	int at = str_index(keyword, login->keywords);

	if (at < 0 || str_has_nul(value))
		return false;
	login->values[at] = copy_value(login->arena, value);
	return true;
}

const char *
pg_login_get(const struct pg_login *login, const char *keyword)
{
	int at = str_index(str_from(keyword), login->keywords);

	return at >= 0 ? login->values[at] : NULL;
}

void
pg_login_ignore_environment(void)
{
	static const char *const session_defaults[] = { "PGDATESTYLE", "PGTZ", "PGGEQO" };
	PQconninfoOption *options = must(PQconninfoParse("", NULL));

	for (const PQconninfoOption *option = options; option->keyword != NULL; option++)
		if (option->envvar != NULL)
			unsetenv(option->envvar);
	for (size_t i = 0; i < nitems(session_defaults); i++)
		unsetenv(session_defaults[i]);
	PQconninfoFree(options);
}
