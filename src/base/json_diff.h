/*
 * What differs between two JSON values, by path, and taking that back from a value that has been
 * changed again since.
 *
 * A path names an object's member as "PATH.KEY", or as "KEY" under the empty path.  In a list of
 * objects that each have their own `id', it names an item as "PATH[ID]".  Values that are `depth'
 * levels down are taken whole; JSON_MAX_DEPTH goes all the way.  Values compare as in json_equal().
 */
#pragma once

#include "base/json.h"

/* Push {path, old, new}.  What is absent is given as null. */
void json_push_change(
    struct json *changes, const char *path, const struct json *before, const struct json *after);

/*
 * json_push_change() for each difference.  If items with an `id' changed places, the list's own
 * path has their IDs.  Any other list is given whole.
 */
void json_diff(struct json *changes, const char *path, const struct json *before,
    const struct json *after, int depth);

struct json_reversal {
	const struct json *value; /* may be absent, and shares parts with the arguments */
	const char *conflict; /* if not NULL, a path that both changes touched; there is no value */
};

/*
 * `now' without the change from `before' to `after'.  In a list of distinct scalars or of items
 * with an `id', later additions and removals are kept, and an item goes back behind the one that
 * it followed.
 */
struct json_reversal json_reverse(struct arena *, const char *path, const struct json *before,
    const struct json *after, const struct json *now, int depth);
