/* Whose history a caller may read: that of the objects which they edit now. */
#pragma once

#include "service/call.h"
#include "superset/write/history.h"

struct edited_object {
	int64_t id; /* 0 if it is missing, or the user is neither its editor nor an admin */
	struct str uuid; /* STR_NONE for a deleted one */
};

/* The class of Superset's permissions that covers a kind of object; NULL for an unknown kind. */
const char *sight_class_of(struct str kind);

/* By ID or UUID, or a dashboard's slug.  Deleted objects are found too. */
struct edited_object sight_find(struct call *, struct str kind, struct str identifier);

bool sight_covers(struct call *, const struct history_entry *);
bool sight_is_author(const struct call *, const struct history_entry *);

/* For the tools: whether a history is kept, and the user's roles let them change anything. */
bool sight_is_usable(const struct call *);

/* Their refusal of a call that they cannot serve at all; a reply that is no error if they can. */
struct reply sight_check(struct call *);
