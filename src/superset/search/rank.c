#include <math.h>
#include <sys/param.h>

#include "superset/search/rank.h"
#include "superset/search/synonyms.h"

#define FULL 100
#define SYNONYM_QUALITY 50
#define CHART_SHARE 65 /* of a chart's match, for its dashboards */

/* Factors of a score. */
#define WHOLE_TITLE_BONUS 0.4
#define NAMED_TYPE_FACTOR 2.0
#define DATASET_FACTOR 0.7 /* a dashboard or a chart shows numbers at once */
#define CERTIFIED_FACTOR 1.12
#define DRAFT_FACTOR 0.85
#define VIEWERS_BONUS 0.2
#define MANY_VIEWERS 100

#define COMMONNESS_WEIGHT 0.2
#define NEAR_SHARE 0.2

const char *const search_type_names[] = { "dashboard", "chart", "dataset", NULL };

static const struct {
	const char *name;
	unsigned weight;
} fields[SEARCH_FIELDS] = {
	[SEARCH_IN_TITLE] = { "title", FULL },
	[SEARCH_IN_SLUG] = { "slug", 80 },
	[SEARCH_IN_DESCRIPTION] = { "description", 60 },
	[SEARCH_IN_TAB] = { "tab", 70 },
	[SEARCH_IN_FILTER] = { "filter", 65 },
	[SEARCH_IN_TEXT] = { "text", 45 },
	[SEARCH_IN_CHART_TYPE] = { "chart_type", 40 },
	[SEARCH_IN_CHART] = { "chart", CHART_SHARE },
	[SEARCH_IN_COLUMN] = { "column", 50 },
	[SEARCH_IN_METRIC] = { "metric", 55 },
	[SEARCH_IN_PART_DESCRIPTION] = { "column_or_metric_description", 35 },
	[SEARCH_IN_DATASET] = { "dataset", 35 },
	[SEARCH_IN_SCHEMA] = { "schema", 55 },
};

static const unsigned qualities[] = { [WORD_PART] = 55,
	[WORD_TYPO] = 70,
	[WORD_RELATED] = 80,
	[WORD_PLURAL] = 95,
	[WORD_SAME] = FULL };

const char *
search_field_name(enum search_field field)
{
	return fields[field].name;
}

static bool
add_word(struct search_query *query, struct str word)
{
	for (size_t i = 0; i < query->count; i++)
		if (str_eq(query->words[i], word))
			return true;
	if (query->count == SEARCH_MAX_WORDS)
		return false;
	query->synonyms[query->count] = synonyms_of(word);
	query->words[query->count++] = word;
	return true;
}

static bool
note_type(struct search_query *query, struct str word)
{
	for (size_t type = 0; type < SEARCH_TYPES; type++)
		if (word_match(word, str_from(search_type_names[type])) >= WORD_PLURAL)
			return query->names_type[type] = true;
	return false;
}

bool
search_query_read(struct arena *arena, struct str text, struct search_query *query)
{
	struct words words = words_split(arena, text);
	bool fits = true;

	*query = (struct search_query){ 0 };
	for (size_t i = 0; i < words.count && !words.items[i].is_part; i++)
		if (!word_is_filler(words.items[i].text) && !note_type(query, words.items[i].text))
			fits &= add_word(query, words.items[i].text);
	if (query->count > 0)
		return fits;
	for (size_t i = 0; i < words.count && !words.items[i].is_part; i++)
		fits &= add_word(query, words.items[i].text);
	return fits;
}

struct search_match
search_match_word(
    const struct search_query *query, size_t word, enum search_field field, struct str known)
{
	unsigned quality = qualities[word_match(query->words[word], known)];
	size_t synonym = 0;

	if (quality == 0 && query->synonyms[word] != NULL &&
	    (synonym = synonym_place(query->synonyms[word], known)) > 0)
		quality = SYNONYM_QUALITY;
	return (struct search_match){ (uint8_t)(fields[field].weight * quality / FULL),
		(uint8_t)field, (uint8_t)synonym };
}

/* Every tie is broken, since the order in which matches come depends on hidden objects. */
static bool
is_stronger(struct search_match match, const struct search_hit *hit, size_t word)
{
	if (match.strength != hit->strengths[word])
		return match.strength > hit->strengths[word];
	if (match.synonym != hit->synonyms[word])
		return match.synonym < hit->synonyms[word];
	return match.field < hit->fields[word];
}

void
search_hit_note(struct search_hit *hit, size_t word, struct search_match match)
{
	if (!is_stronger(match, hit, word))
		return;
	hit->strengths[word] = match.strength;
	hit->fields[word] = match.field;
	hit->synonyms[word] = match.synonym;
}

void
search_hit_add_chart(struct search_hit *dashboard, const struct search_hit *chart)
{
	for (size_t i = 0; i < SEARCH_MAX_WORDS; i++)
		if (chart->strengths[i] > 0)
			search_hit_note(dashboard, i,
			    (struct search_match){
				(uint8_t)(chart->strengths[i] * CHART_SHARE / FULL),
				SEARCH_IN_CHART, chart->synonyms[i] });
	if (chart->score > dashboard->chart_score ||
	    (chart->score == dashboard->chart_score && chart->id < dashboard->chart_id)) {
		dashboard->chart_score = chart->score;
		dashboard->chart_id = chart->id;
	}
}

void
search_weigh_words(const struct search_query *query, const size_t *holders, double *weights)
{
	double sum = 0;

	for (size_t i = 0; i < query->count; i++)
		sum += weights[i] = 1 / (1 + COMMONNESS_WEIGHT * log1p((double)holders[i]));
	for (size_t i = 0; i < query->count; i++)
		weights[i] /= sum;
}

static double
standing(const struct search_query *query, const struct search_hit *hit)
{
	double factor = hit->type == SEARCH_DATASET ? DATASET_FACTOR : 1;

	if (query->names_type[hit->type])
		factor *= NAMED_TYPE_FACTOR;
	if (hit->is_certified)
		factor *= CERTIFIED_FACTOR;
	if (hit->is_draft)
		factor *= DRAFT_FACTOR;
	if (hit->viewers > 0)
		factor *= 1 +
		    VIEWERS_BONUS * log1p(MIN(hit->viewers, MANY_VIEWERS)) / log1p(MANY_VIEWERS);
	return factor;
}

/* A missing word costs twice: its own strength, and its share of all the others'. */
float
search_score(const struct search_query *query, const double *weights, const struct search_hit *hit)
{
	double strength = 0, found = 0, in_title = 0, title_share;

	for (size_t i = 0; i < query->count; i++) {
		if (hit->strengths[i] == 0)
			continue;
		strength += weights[i] * hit->strengths[i] / FULL;
		found += weights[i];
		in_title += hit->fields[i] == SEARCH_IN_TITLE && hit->synonyms[i] == 0;
	}
	title_share = in_title / (double)MAX(query->count, hit->title_words);
	return (
	    float)(strength * found * (1 + WHOLE_TITLE_BONUS * title_share) * standing(query, hit));
}

bool
search_hit_precedes(const struct search_hit *a, const struct search_hit *b)
{
	if (a->score != b->score)
		return a->score > b->score;
	return a->type != b->type ? a->type < b->type : a->id < b->id;
}

bool
search_hit_is_near(const struct search_hit *hit, const struct search_hit *best)
{
	return hit->score >= NEAR_SHARE * best->score;
}
