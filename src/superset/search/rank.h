/* What a query asks for, and how well an object answers it.  No I/O. */
#pragma once

#include "base/words.h"

#define SEARCH_MAX_WORDS 16

enum search_type {
	SEARCH_DASHBOARD,
	SEARCH_CHART,
	SEARCH_DATASET,
	SEARCH_TYPES
};

enum search_field {
	SEARCH_IN_TITLE,
	SEARCH_IN_SLUG,
	SEARCH_IN_DESCRIPTION,
	SEARCH_IN_TAB,
	SEARCH_IN_FILTER,
	SEARCH_IN_TEXT,
	SEARCH_IN_CHART_TYPE,
	SEARCH_IN_CHART, /* one of a dashboard's */

	/* The data model, which restricted users may not know. */
	SEARCH_IN_COLUMN,
	SEARCH_IN_METRIC,
	SEARCH_IN_PART_DESCRIPTION,
	SEARCH_IN_DATASET,
	SEARCH_IN_SCHEMA,
	SEARCH_FIELDS
};

#define SEARCH_FIRST_MODEL_FIELD SEARCH_IN_COLUMN

extern const char *const search_type_names[SEARCH_TYPES + 1];

const char *search_field_name(enum search_field);

struct search_query {
	struct str words[SEARCH_MAX_WORDS];
	const char *const *synonyms[SEARCH_MAX_WORDS]; /* each word's group, or NULL */
	size_t count;
	bool names_type[SEARCH_TYPES]; /* as "sales dashboard" does */
};

/* False if it has too many words.  Fillers and types' names count only if it has no others. */
bool search_query_read(struct arena *, struct str text, struct search_query *);

/* An object that has some of the words. */
struct search_hit {
	int32_t id;
	enum search_type type;
	uint32_t viewers;
	int32_t chart_id; /* a dashboard's best chart, or 0 */
	float score, chart_score;
	bool is_certified, is_draft;
	uint8_t title_words; /* without fillers */
	uint8_t strengths[SEARCH_MAX_WORDS]; /* of each word's best match, in hundredths */
	uint8_t fields[SEARCH_MAX_WORDS]; /* where that is */
	uint8_t synonyms[SEARCH_MAX_WORDS]; /* its synonym_place(), or 0 if it is the word itself */
};

/* How well a stored word answers one of the query's. */
struct search_match {
	uint8_t strength, field, synonym; /* as in a hit; the strength is 0 if it does not */
};

struct search_match search_match_word(
    const struct search_query *, size_t word, enum search_field, struct str known);
void search_hit_note(struct search_hit *, size_t word, struct search_match);

/* A dashboard also has what its chart has, but more weakly.  The chart must have its score. */
void search_hit_add_chart(struct search_hit *dashboard, const struct search_hit *chart);

/* What each word counts for.  `holders' must count only objects that the caller may see. */
void search_weigh_words(const struct search_query *, const size_t *holders, double *weights);

float search_score(const struct search_query *, const double *weights, const struct search_hit *);

/* The order of results, by their scores. */
bool search_hit_precedes(const struct search_hit *, const struct search_hit *);

/* Whether it is good enough to be shown beside the best. */
bool search_hit_is_near(const struct search_hit *, const struct search_hit *best);
