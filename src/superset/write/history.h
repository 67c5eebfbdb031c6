/*
 * The history of what facetd has saved, in facetd.history.  object.c writes it.  The readers need
 * `keeps_history' of the metadata, and check no permission.  They find nothing if the snapshot
 * fails.
 */
#pragma once

#include "superset/store/metadata.h"

#define HISTORY_DAYS 30

/* Pieces of SQL: the time of the oldest row that counts, and both images unless they are whole. */
#define HISTORY_SPELL(number) #number
#define HISTORY_AGO(days) "now() - interval '" HISTORY_SPELL(days) " days'"
#define HISTORY_OLDEST HISTORY_AGO(HISTORY_DAYS)
#define HISTORY_BRIEF_IMAGES \
	" CASE WHEN new_image IS NULL THEN '{}' ELSE old_image END," \
	" CASE WHEN old_image IS NULL THEN '{}' ELSE new_image END"

/* What one change did to one object.  See image.h. */
struct history_entry {
	struct str kind; /* the name of its `struct object_kind' */
	int64_t object_id;
	struct str object_uuid, object_name;

	/* Only the fields that differ.  A creation has no `before', and a deletion no `after'. */
	const struct json *before, *after;

	/* The rest is set only by the readers. */
	struct str change_id, tool, username;
	int64_t user_id;
	struct str made_at; /* ISO 8601, in UTC */
	struct str undoes, undone_by; /* IDs of changes, or STR_NONE */
};

struct history {
	struct history_entry *items;
	size_t count;
};

/* A change's entries, in the order of their writing.  Any text may be given. */
struct history history_of_change(struct metadata *, struct str change_id);

/*
 * An object's entries, newest first.  Give its ID, its UUID or both; 0 and STR_NONE match any.
 * In place of the whole image of a creation or a deletion, an entry has {}.
 */
struct history history_of_object(struct metadata *, const char *kind, int64_t id, struct str uuid,
    int64_t offset, int64_t limit);

/* The same for all that the metadata's user has saved. */
struct history history_of_user(struct metadata *, int64_t offset, int64_t limit);

/* What the call saves from now on undoes this change, and marks it so in the same transaction. */
void history_set_undoes(struct metadata *, struct str change_id);

/* An image, from its text; NULL for STR_NONE. */
const struct json *history_read_image(struct arena *, struct str text);

/*
 * A query for the pending rows whose writes can be seen in their objects: row_id, target_id,
 * target_uuid and, of a creation, created_image.  Such a row outlives its call only if facetd
 * stopped, or Superset did not answer.
 */
const char *history_written_sql(struct metadata *);
