/* Whether selections can hold together, and which of them cannot. */
#pragma once

#include "filter/terms/resolution.h"

/*
 * Set each mark in turn, and clear it again unless the test still holds.  Where a mark leaves a
 * condition out and the test is that no row remains, the unmarked conditions are all needed.
 */
void conflict_reduce(bool *const *marks, size_t count, bool (*still_holds)(void *), void *arg);

/* Whether the filter's dropdown offers all its picked values.  False too if a query fails. */
bool conflict_is_offered(struct resolution *, struct filter_node *pick);

/* Record a conflict if the pick's dropdown does not offer it. */
void conflict_check_pick(struct resolution *, struct filter_node *pick);

/* Record a conflict unless each picked dataset has a row that meets all the selections. */
void conflict_check_rows(struct resolution *);

void conflict_add(struct resolution *, struct filter_node *);

/* If the picks contradict each other, they are the conflict, whatever it was taken to be. */
void conflict_prefer_picks(struct resolution *, struct filter_nodes picks);
