/*
 * The record of what one call saves, and the writing of its history.  For object.c.
 *
 * An object's image before the writes waits in a setting of the transaction, and the database
 * compares it with the image after them.  So only what differs is stored, or sent to facetd.
 */
#pragma once

#include "superset/write/history.h"
#include "superset/write/object.h"

struct change_record {
	const char *id, *undoes;
	struct history saved; /* a creation's or a deletion's image may be cut to {} */
	bool is_kept; /* in facetd.history */

	struct record_watched *watched; /* the objects of the open transaction */
	size_t watched_count;
};

/* Queue the taking of the object's image, unless this transaction has it. */
void record_watch(const struct object_write *);
void record_stop_watching(struct metadata *);

/* Queue the history of each watched object.  After the commit, take what it gave. */
void record_queue(struct metadata *);
void record_take(struct metadata *);

/* The object as it is, with its whole image in `before'. */
struct history_entry record_read_object(const struct object_write *);

/* The image that record_watch() took, which costs less than taking another.  It may be read ahead.
 */
const struct json *record_read_watched(const struct object_write *);

/* A write that Superset is about to be asked for. */
struct record_intent {
	struct history_entry entry; /* as expected */
	const struct json *before; /* the fields that it may change */
	struct pg_statement insert;
	const char *row_id; /* of its pending row, if it has one */
};

/* Queue a pending row.  After the commit, take its ID. */
struct record_intent record_intend(const struct object_write *, const struct json *expected);
void record_take_intent(struct metadata *, struct record_intent *);

/* After the request: drop the pending row, and if Superset wrote, watch for what it did. */
void record_conclude(const struct object_write *, struct record_intent *, bool is_written);

/* Note an entry that the database has not confirmed. */
void record_add(struct metadata *, const struct history_entry *);

/* Begin a transaction that replaces the history of this call's only object with one creation. */
bool record_restate_creation(const struct object_write *);

/* Take an object that this call made and discarded out of the history, even after a failure. */
void record_forget(struct metadata *, const struct object_kind *, int64_t id);
