/* A person's word, and the values that come nearest to it.  No I/O. */
#pragma once

#include "filter/option.h"
#include "filter/terms/short_name.h"

#define TERMS_MAX 10
#define TERM_MAX_MATCHES 5

/* The best first. */
enum match_kind {
	MATCH_EXACT,
	MATCH_FOLDED,
	MATCH_PHRASE,
	MATCH_PARTIAL,
	MATCH_NEAR,
	MATCH_NONE,
};

struct match {
	struct filter_node *node;
	struct filter_option option; /* for a phrase that is a range, [low, high] */
	enum match_kind kind;
	size_t distance; /* among matches of one kind, the nearest come first */
	const char *short_name; /* "country" or "initials": these rank first among partial ones */
	bool is_in_word; /* a partial match that is only a part of a word */
	bool is_list_read; /* its filter's list has been searched for values that contain it */
	bool is_left_out; /* the term asks for every value but this */
	const char *note; /* where what is selected may differ from what was meant */
};

struct term {
	struct arena *arena;
	struct str text;
	struct str folded; /* and without outer blanks */
	const struct json *number; /* if it spells one */
	struct short_names short_names; /* once a value has been compared with them */
	struct filter_node *target; /* if it names its filter */

	/* Of the value that a phrase speaks of: the filters that could take the phrase. */
	struct filter_nodes among;
	bool is_left_out;
	bool has_filter_name; /* the phrase is the value and the name of its filter */

	struct match matches[TERM_MAX_MATCHES]; /* of one kind, but for period_add_rivals() */
	size_t match_count;
	struct match *listed; /* of "except A and B": those after the first, in the same filter */
	size_t listed_count;
	enum reason incomplete; /* why the search was not complete in some filter */

	/* If it is not resolved: all the values of its target, or what else to try. */
	const struct json *offered;
	const struct json *short_lists; /* if it has no target: those of the dashboard */
	const char *hint;
};

enum term_status {
	TERM_RESOLVED,
	TERM_AMBIGUOUS,
	TERM_NEEDS_CONFIRMATION, /* a short name has candidates, or a typo has one */
	TERM_NOT_FOUND,
	TERM_INCOMPLETE,
};

struct term term_new(struct arena *, struct str text, struct filter_node *target);

bool term_means_null(const struct term *);

/* Whether a readable filter is of a type that has values which the term could match. */
bool term_suits(const struct term *, const struct filter_node *);

/*
 * `folded' is the option's text, as term_fold() gives it.  A match is copied if it is kept.
 * Typos and short names count only if `offers_near'.
 */
void term_compare(struct term *, struct filter_node *, const struct filter_option *,
    struct str folded, bool offers_near);
struct str term_fold(struct arena *, struct str);

/* Whether folded text holds the part as whole words. */
bool term_is_word_of(struct str part, struct str text);

/* Beside a country or initials, drop the candidates that hold the term as part of a word. */
void term_drop_weak_matches(struct term *);

/* It is kept if it is among the best so far. */
void term_add_match(struct term *, struct match);

/* Whether it has a match of a kind that can resolve it. */
bool term_is_matched(const struct term *);

/* Whether it has an exact match, and whether it has as many of them as are returned. */
bool term_is_exact(const struct term *);
bool term_is_full(const struct term *);

/* The first reason stands. */
void term_mark_incomplete(struct term *, enum reason);

/* Read the term as a range of a time filter. */
void term_read_period(struct term *, struct filter_node *);

/* A value of an inverse filter is left out, which a term means only if it says so or names it. */
enum term_status term_status(const struct term *);

/* What a term's `filter' may call it: its name, or else its ID. */
struct str term_filter_name(const struct filter_node *);

const char *term_status_name(enum term_status);
const char *match_name(const struct match *);
