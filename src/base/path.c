#include <libgen.h>
#include <limits.h>
#include <stdlib.h>

#include "base/path.h"

char *
path_resolve(struct arena *arena, const char *path)
{
	char real[PATH_MAX];

	return realpath(path, real) != NULL ? arena_strdup(arena, real) : NULL;
}

char *
path_parent(struct arena *arena, const char *path)
{
	return dirname(arena_strdup(arena, path));
}
