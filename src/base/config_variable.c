#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/config_variable.h"
#include "base/spelling.h"

#define TYPOS_MAX 2

const char *
config_variable_name(struct arena *arena, const char *prefix, const struct config_row *row)
{
	char *name = arena_printf(arena, "%s_%s_%s", prefix, row->section, row->name);

	for (char *at = name; *at != '\0'; at++)
		*at = (char)toupper((unsigned char)*at);
	return name;
}

const struct config_row *
config_variable_nearest(
    struct arena *arena, const char *prefix, const struct config_row *table, struct str name)
{
	const struct config_row *nearest = NULL;
	size_t least = SPELLING_FAR;

	for (const struct config_row *row = table; row->section != NULL; row++) {
		size_t distance = spelling_distance(name, config_variable_name(arena, prefix, row));

		if (distance < least) {
			least = distance;
			nearest = row;
		}
	}
	return nearest;
}

/* Kubernetes sets these for every service, and one may be named PREFIX-SECTION. */
static bool
is_service_link(const char *name, struct str value)
{
	static const char *const patterns[] = { "*_SERVICE_HOST", "*_SERVICE_PORT",
		"*_SERVICE_PORT_*", "*_PORT_[0-9]*" };

	for (size_t i = 0; i < nitems(patterns); i++)
		if (fnmatch(patterns[i], name, 0) == 0)
			return true;
	return str_ends(str_from(name), "_PORT") && str_contains(value, "://");
}

/* A slip in the section counts too, or the setting would be ignored without a word. */
static bool
is_meant_as_setting(
    struct arena *arena, const char *prefix, const struct config_row *table, struct str name)
{
	for (const struct config_row *row = table; row->section != NULL; row++)
		if (str_starts_nocase(name, arena_printf(arena, "%s_%s_", prefix, row->section)) ||
		    spelling_distance(name, config_variable_name(arena, prefix, row)) <= TYPOS_MAX)
			return true;
	return false;
}

const char *const *
config_take_variables(struct arena *arena, const char *prefix, const struct config_row *table)
{
	const char **taken = NULL;
	size_t count = 0;
	struct str name, value;

	for (char **entry = environ; *entry != NULL; entry++)
		if (str_starts_nocase(str_from(*entry), prefix) &&
		    str_cut(str_from(*entry), "=", &name, &value) &&
		    !is_service_link(arena_cstr(arena, name), value) &&
		    is_meant_as_setting(arena, prefix, table, name))
			*ARENA_PUSH(arena, taken, count) = arena_strdup(arena, *entry);
	for (size_t i = 0; i < count; i++) {
		str_cut(str_from(taken[i]), "=", &name, &value);
		unsetenv(arena_cstr(arena, name));
	}
	*ARENA_PUSH(arena, taken, count) = NULL;
	return taken;
}
