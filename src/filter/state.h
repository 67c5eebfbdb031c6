/* What is selected on a dashboard: a snapshot's masks, laid over the saved defaults. */
#pragma once

#include "filter/graph.h"

struct dashboard_state {
	enum reason failure; /* of every filter, if the snapshot cannot be read */
	const struct json *masks;
	const struct json *url_params; /* by name, for templates */
	const char *range_error; /* why a time range that the caller typed cannot be read */
};

/* One filter's effective mask. */
struct selection {
	const struct json *filter_state; /* holds `value' */
	const struct json *form_data; /* only ever tested for being empty: it is never run */
	bool from_snapshot;
	bool cleared; /* the mask of a Select says explicitly that nothing is selected */
	bool malformed; /* the saved default is not a mask */
};

/* The members that a snapshot may have, ended by NULL. */
extern const char *const state_members[];

/*
 * `snapshot' is absent when the caller gave none.
 * `on_screen' is for a call with the scope header: the saved defaults may not be what is shown.
 */
struct dashboard_state state_read(
    const struct filter_graph *, const struct json *snapshot, bool on_screen);

/* For a snapshot that the caller wrote, in which a time range means what a person means. */
struct dashboard_state state_read_typed(
    const struct filter_graph *, const struct json *snapshot, bool on_screen);

struct selection state_selection(const struct dashboard_state *, const struct filter *);

/* The `urlParams' that a new link keeps of the snapshot's. */
const struct json *state_link_params(struct arena *, const struct json *snapshot);

/* Parameters by name, as the [name, value] pairs of a snapshot's `urlParams'. */
struct json *state_param_pairs(struct arena *, const struct json *params);

/* Put a mask that selects the value in the manner of `like', and names no column. */
void state_put_mask(
    struct json *masks, const struct filter *, const struct json *value, struct selection like);

/* Put the state's masks of cross-filters and customizations. */
void state_put_foreign_masks(
    struct json *masks, const struct filter_graph *, const struct dashboard_state *);

/*
 * Whether such a mask, or a time column's, is among these and not in the caller's own snapshot.
 * The other masks must be from state_put_mask().
 */
bool state_reveals_columns(
    const struct filter_graph *, const struct json *masks, const struct json *typed);
