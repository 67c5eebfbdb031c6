/*
 * The one way to change a chart, dashboard or dataset: lock its row, check the user again, write to
 * the tables or through Superset's API, commit, and read the object back.  What differs between the
 * kinds of object is in a `struct object_kind'.  After ERROR_METADATA, the metadata's own
 * error says what failed.
 *
 * That takes two round trips.  The first locks the row and reads all that the change depends on.
 * The second writes, reads back and commits: whatever transaction_add() has queued goes in it.
 * A `read_ahead' function puts reads into the first, by calling the readers that will be called
 * later and ignoring their results (see pg_session_read_ahead()).  A read that it leaves out is
 * still right, and costs one more round trip.
 *
 * The same round trips note the object's image before and after, and write its history.  All that
 * one call saves is one change.  In a dry run (`is_dry_run' of the attempt) the transaction ends in
 * ROLLBACK, and nothing is sent to Superset.
 */
#pragma once

#include "superset/api/api.h"
#include "superset/store/transaction.h"

#define SQLSTATE_NOT_UNIQUE "23505"

struct object_write {
	const struct object_kind *kind;
	struct metadata *metadata;
	int64_t id; /* 0 for a new object, until it is saved */
	void *object; /* as last read; NULL if it is missing or hidden */
	const void *change; /* for the kind's functions */
	void (*read_ahead)(
	    const struct object_write *); /* for the caller's own reads; may be NULL */
	const void *context; /* for that */
	int64_t new_id; /* set aside for a new object */
	bool needs_api; /* only Superset can save its fields */
	enum error_code api_error; /* of the last request to Superset */
	const struct json *api_reply; /* its body, if it had one */
	struct json *warnings; /* sentences from the kind's send(); may be NULL */
};

struct object_kind {
	const char *name; /* as in the path of Superset's API */

	/* Locks the row $1, and selects whether Superset keeps a version history of its fields. */
	const char *lock_sql;

	/* Selects an ID for a new object. */
	const char *new_id_sql;

	/*
	 * SQL that selects the UUID, the name and the image (jsonb; see image.h) of the object $1,
	 * or no row.  A kind that deletes has the same `name', and an image with all dependent
	 * rows.
	 */
	const char *(*image_sql)(struct metadata *);

	/* Where subjects imply such a history, Superset also judges the user. */
	bool needs_api_with_subjects;

	/* Both return NULL for an object that is missing or hidden. */
	void *(*find)(struct metadata *, int64_t id);
	void *(*read_back)(struct metadata *, int64_t id);

	/* What find(), and what read_back(), read once they have found the object.  May be NULL. */
	void (*read_details_ahead)(struct metadata *, int64_t id, bool is_read_back);

	/* Whether the user may make the change to `object' as it is now. */
	enum error_code (*check)(const struct object_write *);

	/* Queues the writes.  `fields' is the body that Superset's API would take. */
	enum error_code (*write_rows)(struct object_write *, const struct json *fields);

	/* Optional: in place of one POST or PUT, by object_send().  It sets a new object's `id'. */
	enum error_code (*send)(struct object_write *, const struct json *fields);
};

/*
 * End the snapshot, lock the object and its row, and check with the user and the object as they
 * are then.  Where Superset judges the user, the row is not locked.
 */
enum error_code object_begin(struct object_write *);

/*
 * Queue the object's lock, which only facetd heeds, and so is held while Superset saves.
 * Whoever also locks the row takes this first.
 */
void object_lock(const struct object_write *);

/* object_begin() for one more object, in the transaction that is open.  It takes a round trip. */
enum error_code object_join(struct object_write *);

/* The image of an object that has been begun; NULL if it is missing.  It may be read ahead. */
const struct json *object_read_image(const struct object_write *);

/* The same before this transaction's writes, which the history has at hand. */
const struct json *object_read_first_image(const struct object_write *);

/*
 * Queue the writes, for the commit of another object of this transaction, or its own.  A new
 * object's ID will be `new_id'.  It is not read back.
 * With `needs_api' it is saved at once, which ends the transaction: begin the next object anew.
 */
enum error_code object_queue(struct object_write *, const struct json *fields);

/*
 * Write and commit.  `object' is NULL if it could not be read back.  After a dry run, a new
 * object has no `id' and no `object'; with `needs_api', `object' stays as it was.
 */
enum error_code object_save(struct object_write *, const struct json *fields);

/*
 * Commit what object_queue(), or the caller itself, has queued.  Every object that was begun or
 * joined in this transaction gets its history, if its image has changed.
 */
enum error_code object_commit(struct object_write *);

/* The same, but ERROR_SLUG_TAKEN if these queued fields have a slug that another object has. */
enum error_code object_commit_fields(struct object_write *, const struct json *fields);

/*
 * object_send() for a request that changes the object, with its history and its dry run.
 * `expected' has the fields of the image that it sets; NULL if it deletes the object.  A new
 * object takes its `id' from the reply.  It leaves a new transaction open, for reading back.
 */
enum error_code object_send_change(struct object_write *, const char *method, const char *path,
    const struct json *body, const struct json *expected);

/* Send a request that stores something in Superset.  Only with an `id' is the transaction kept. */
enum error_code object_send(struct object_write *, const char *method, const char *path,
    const struct json *body, const struct json **reply);

/*
 * Have Superset delete what it has just made for a change that then failed, even if the call has
 * timed out or was cancelled.  `last_fields', unless NULL, are saved first.  It ends the snapshot.
 */
bool object_discard(
    struct metadata *, const struct object_kind *, int64_t id, const struct json *last_fields);
