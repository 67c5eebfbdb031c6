/*
 * Deleting an object, and putting it back.  Where Superset has a trash, the object goes there.
 * Otherwise its rows are deleted, and kept in the image of the change.
 */
#pragma once

#include "superset/write/object.h"

struct removable;

/* By the name of its `struct object_kind'; NULL for a kind that cannot be deleted. */
const struct removable *removable_named(struct str kind);

/* The caller sets the first group.  It must last until the commit. */
struct removal {
	const struct removable *kind;
	struct metadata *metadata;
	int64_t id;
	struct json *warnings; /* gains sentences */
	bool joins; /* another object has begun the transaction */
	bool spares_used; /* refuse to delete a chart on a dashboard, or an embedded dashboard */
	const struct json *image; /* if given, its last deletion must have this one */

	struct str name;
	bool uses_trash;
	const char *refusal_type, *refusal; /* with ERROR_INVALID */
	struct object_write write;
};

/* Whether this site can delete such objects in a way that can be undone.  It reads nothing. */
bool removal_is_possible(const struct metadata *, const struct removable *);

/* The same test, which gives ERROR_INVALID and says why not. */
enum error_code removal_check_site(struct removal *);

/*
 * Each locks the object, checks that the user edits it, and queues the writes.  Besides
 * ERROR_INVALID, they fail with ERROR_NOT_FOUND, ERROR_DENIED or ERROR_METADATA.
 * With `hooks = custom' Superset does the work at once, which ends the transaction.
 */
enum error_code removal_queue_delete(struct removal *);
enum error_code removal_queue_restore(struct removal *);

/* object_commit(), which gives ERROR_INVALID if a row that came or went meanwhile is in the way. */
enum error_code removal_commit(struct removal *);

/*
 * By ID or UUID, the ID of an object that is in the trash, or that facetd deleted, if the user is
 * an admin or one of its editors.  Otherwise 0.
 */
int64_t removal_find_deleted(struct metadata *, const struct removable *, struct str identifier);
