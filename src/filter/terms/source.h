/* One list of values in which terms are sought, and the queries that read it by itself. */
#pragma once

#include "filter/resolver.h"
#include "filter/terms/term.h"

struct term_source {
	struct filter_resolver *resolver;
	struct filter_node *node;
	bool is_under_parents; /* else the list is the filter's with nothing selected */
	struct str rows_key; /* the same for sources of one dataset under the same conditions */

	struct term *terms[TERMS_MAX]; /* those that it has yet to be searched for */
	size_t term_count;
	bool is_probed; /* every exact match that it holds is known */
	enum reason gap; /* why no more than that can be known */
};

/* Whether the filter's list under its parents may hold values that its list alone lacks. */
bool source_may_widen(struct filter_resolver *, const struct filter_node *);

/* Begin the resolver's plan of the list. */
enum reason source_plan(const struct term_source *);

/* Whether SQL's equality finds each exact match, and whether other matches are possible. */
bool source_can_be_probed(const struct term_source *);
bool source_holds_text(const struct term_source *);

/* What the column must equal to match one of the terms exactly. */
const struct json *source_exact_values(struct arena *, const struct term_source *);

/* Find the exact matches by equality, which an index can serve.  Sets `is_probed' if it could. */
void source_probe(struct term_source *, enum route);

/* Find matches of every kind, among all the values. */
enum reason source_scan(struct term_source *);

/* If the list is short and quick to read, note on its terms' matches the values that contain them.
 */
void source_note_longer_values(struct term_source *);

/* End the search of the source.  Unless the reason is REASON_NONE, its terms are incomplete. */
void source_close(struct term_source *, enum reason);

/* All the values that terms are sought among, as stored.  REASON_ROW_LIMIT if more than `most'. */
enum reason source_list(
    struct filter_resolver *, struct filter_node *, size_t most, const struct json **values);
