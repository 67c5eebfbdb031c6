#include <inttypes.h>
#include <stdlib.h>

#include "base/yield.h"
#include "superset/access/access.h"
#include "superset/search/find.h"
#include "superset/search/index.h"
#include "superset/search/viewers.h"
#include "superset/store/parameters.h"

/* One over the limit tells that there are more. */
#define BEST_MAX ((size_t)SEARCH_MAX_RESULTS + 1)

/* For more charts than this, it is cheaper to read every link than to name them. */
#define NAMED_CHARTS_MAX 2000

#define LINKS_SQL \
	"SELECT " SEARCH_PAIRS( \
	    "int4send(dashboard_id)", "int4send(slice_id)") " FROM dashboard_slices"

static const char some_links_sql[] = LINKS_SQL " WHERE slice_id IN (SELECT unnest($1::int[]))";
static const char names_sql[] =
    "SELECT true, id, slice_name FROM slices WHERE id = ANY ($1::int[])"
    " UNION ALL SELECT false, id, table_name FROM tables WHERE id = ANY ($2::int[])";

/* Whether a dashboard opens, once that has been asked. */
struct opened_dashboard {
	int32_t id;
	const struct dashboard *row;
};

struct finder {
	struct metadata *m;
	const struct search_request *request;
	const struct viewer_counts *viewers;
	struct search_groups groups[SEARCH_TYPES];
	size_t holders[SEARCH_MAX_WORDS], chart_count;
	double weights[SEARCH_MAX_WORDS];
	struct str links; /* pairs of a dashboard and a chart, hidden ones too */
	const struct search_hit *best[BEST_MAX];
	size_t best_count;
	struct opened_dashboard *opened;
	size_t opened_count;
};

static size_t
count_of(uint64_t objects)
{
	return (size_t)__builtin_popcountll(objects);
}

/* Each visible dashboard gets a hit, since its charts may yet give it words. */
static void
match_group(struct finder *f, enum search_type type, struct search_group *group)
{
	const struct word_block *block = group->block;
	struct search_hit hits[BLOCK_OBJECTS] = { 0 }, *hit;

	group->found = word_block_match(block, &f->request->query, group->visible,
	    user_is_restricted(&f->m->user) ? SEARCH_FIRST_MODEL_FIELD : SEARCH_FIELDS, hits);
	if (type == SEARCH_DASHBOARD)
		group->found = group->visible;
	if (type == SEARCH_CHART)
		f->chart_count += count_of(group->found);
	hit = group->hits = arena_array(f->m->arena, count_of(group->found), sizeof(*hit));
	for (uint64_t rest = group->found; rest != 0; rest &= rest - 1, hit++) {
		int32_t place = __builtin_ctzll(rest);

		*hit = hits[place];
		hit->type = type;
		hit->id = group->number * BLOCK_OBJECTS + place;
		hit->is_certified = (block->certified & BLOCK_BIT(place)) != 0;
		hit->is_draft = (block->drafts & BLOCK_BIT(place)) != 0;
		hit->title_words = block->title_words[place];
		hit->viewers = viewer_count_of(f->viewers, type, hit->id);
		for (size_t i = 0; i < f->request->query.count; i++)
			f->holders[i] += hit->strengths[i] > 0;
	}
	yield_point();
}

/* NULL if the object is hidden, or is no dashboard and has none of the words. */
static struct search_hit *
hit_of(struct finder *f, enum search_type type, int32_t id)
{
	const struct search_group *group = search_group_of(&f->groups[type], id);
	uint64_t bit = BLOCK_BIT(BLOCK_PLACE(id));

	if (group == NULL || !(group->found & bit))
		return NULL;
	return &group->hits[count_of(group->found & (bit - 1))];
}

/* Insert it in a list that is in order.  If the list is full, its last is dropped. */
static void
keep_best(const struct search_hit **list, size_t *count, size_t room, const struct search_hit *hit)
{
	size_t at;

	if (*count == room && !search_hit_precedes(hit, list[room - 1]))
		return;
	*count += *count < room;
	for (at = *count - 1; at > 0 && search_hit_precedes(hit, list[at - 1]); at--)
		list[at] = list[at - 1];
	list[at] = hit;
}

static void
score_type(struct finder *f, enum search_type type)
{
	for (size_t i = 0; i < f->groups[type].count; i++) {
		const struct search_group *group = f->groups[type].items[i];

		for (size_t j = 0; j < count_of(group->found); j++) {
			struct search_hit *hit = &group->hits[j];

			hit->score = search_score(&f->request->query, f->weights, hit);
			if (hit->score > 0 && f->request->wanted[type])
				keep_best(f->best, &f->best_count, BEST_MAX, hit);
		}
		yield_point();
	}
}

static struct str
read_links(struct finder *f)
{
	const struct search_groups *charts = &f->groups[SEARCH_CHART];
	struct buf ids = { .arena = f->m->arena };

	if (f->chart_count == 0 || f->groups[SEARCH_DASHBOARD].count == 0)
		return STR_NONE;
	if (f->chart_count > NAMED_CHARTS_MAX)
		return metadata_read_one(f->m, (struct pg_statement){ .sql = LINKS_SQL });
	for (size_t i = 0; i < charts->count; i++)
		for (size_t j = 0; j < count_of(charts->items[i]->found); j++)
			buf_join(&ids, ",", "%" PRId32, charts->items[i]->hits[j].id);
	return metadata_read_one(f->m,
	    PG_PREPARED(some_links_sql, arena_printf(f->m->arena, "{%s}", buf_str(&ids).ptr)));
}

static void
add_charts_to_dashboards(struct finder *f)
{
	int32_t dashboard_id, chart_id;

	f->links = read_links(f);
	for (struct str rest = f->links; search_take_pair(&rest, &dashboard_id, &chart_id);) {
		struct search_hit *dashboard = hit_of(f, SEARCH_DASHBOARD, dashboard_id);
		const struct search_hit *chart = hit_of(f, SEARCH_CHART, chart_id);

		if (dashboard != NULL && chart != NULL)
			search_hit_add_chart(dashboard, chart);
	}
}

/* The row of a dashboard that the reply names, read once. */
static const struct dashboard *
open_dashboard(struct finder *f, int32_t id)
{
	const struct dashboard *row;

	for (size_t i = 0; i < f->opened_count; i++)
		if (f->opened[i].id == id)
			return f->opened[i].row;
	row = dashboard_find_row(f->m, str_from(parameter_id(f->m->arena, id)));
	if (row != NULL && row->id != id) /* the number is another's slug */
		row = NULL;
	*ARENA_PUSH(f->m->arena, f->opened, f->opened_count) = (struct opened_dashboard){ id, row };
	return row;
}

static void
choose(struct finder *f, struct search_results *results)
{
	results->items = arena_array(f->m->arena, f->request->limit, sizeof(*results->items));
	for (size_t i = 0; i < f->best_count && !results->has_more; i++) {
		struct search_result result = { .hit = *f->best[i] };

		if (results->count > 0 && !search_hit_is_near(&result.hit, &results->items[0].hit))
			break;
		if (result.hit.type == SEARCH_DASHBOARD) {
			if ((result.dashboard = open_dashboard(f, result.hit.id)) == NULL)
				continue;
			result.name = result.dashboard->title;
		}
		if (!(results->has_more = results->count == f->request->limit))
			results->items[results->count++] = result;
	}
}

struct chart_places {
	const struct search_hit *dashboards[BEST_MAX];
	size_t count;
};

/* A chart can be linked twice. */
static void
add_place(struct chart_places *places, const struct search_hit *dashboard)
{
	for (size_t i = 0; i < places->count; i++)
		if (places->dashboards[i] == dashboard)
			return;
	keep_best(places->dashboards, &places->count, BEST_MAX, dashboard);
}

static void
name_dashboards(
    struct finder *f, const struct chart_places *places, size_t room, struct search_result *chart)
{
	for (size_t i = 0; i < places->count && !chart->has_more_dashboards; i++) {
		const struct dashboard *row = open_dashboard(f, places->dashboards[i]->id);

		if (row == NULL)
			continue;
		chart->has_more_dashboards = chart->dashboard_count == room;
		if (!chart->has_more_dashboards)
			chart->dashboards[chart->dashboard_count++] = row;
	}
}

static void
find_dashboards_of_charts(struct finder *f, struct search_results *results)
{
	struct chart_places *places = arena_array(f->m->arena, results->count, sizeof(*places));
	const struct search_hit *dashboard;
	int32_t dashboard_id, chart_id;

	for (struct str rest = f->links; search_take_pair(&rest, &dashboard_id, &chart_id);)
		for (size_t i = 0; i < results->count; i++)
			if (results->items[i].hit.id == chart_id &&
			    results->items[i].hit.type == SEARCH_CHART &&
			    (dashboard = hit_of(f, SEARCH_DASHBOARD, dashboard_id)) != NULL)
				add_place(&places[i], dashboard);
	for (size_t i = 0; i < results->count; i++)
		name_dashboards(f, &places[i],
		    i == 0 ? SEARCH_MAX_RESULTS : SEARCH_NAMED_DASHBOARDS, &results->items[i]);
}

static void
read_names(struct metadata *m, struct search_results *results)
{
	struct json *charts = json_new_array(m->arena), *datasets = json_new_array(m->arena);
	struct pg_rows row;

	for (size_t i = 0; i < results->count; i++) {
		const struct search_hit *hit = &results->items[i].hit;

		json_push(hit->type == SEARCH_DATASET ? datasets : charts,
		    json_int(m->arena, hit->type == SEARCH_DASHBOARD ? hit->chart_id : hit->id));
	}
	row = metadata_query(m,
	    PG_PREPARED(
		names_sql, parameter_ids(m->arena, charts), parameter_ids(m->arena, datasets)));
	while (pg_next_row(&row)) {
		enum search_type type = pg_take_bool(&row) ? SEARCH_CHART : SEARCH_DATASET;
		int64_t id = pg_take_int(&row);
		struct str name = pg_take_str(&row);

		for (size_t i = 0; i < results->count; i++) {
			struct search_result *result = &results->items[i];

			if (result->hit.type == type && result->hit.id == id)
				result->name = name;
			else if (type == SEARCH_CHART && id != 0 && result->hit.chart_id == id)
				result->chart_name = name;
		}
	}
}

bool
search_find(
    struct metadata *m, const struct search_request *request, struct search_results *results)
{
	struct finder *f = ARENA_NEW(m->arena, struct finder);
	bool needs_links = request->wanted[SEARCH_DASHBOARD] || request->wanted[SEARCH_CHART];
	const bool needed[SEARCH_TYPES] = { needs_links && request->readable[SEARCH_DASHBOARD],
		needs_links && request->readable[SEARCH_CHART], request->wanted[SEARCH_DATASET] };

	f->m = m;
	f->request = request;
	*results = (struct search_results){ 0 };
	if (!search_index_read(m, needed, f->groups) ||
	    (f->viewers = viewer_counts_read(m)) == NULL)
		return false;
	for (enum search_type type = 0; type < SEARCH_TYPES; type++)
		for (size_t i = 0; i < f->groups[type].count; i++)
			match_group(f, type, f->groups[type].items[i]);
	for (size_t i = 0; i < request->query.count; i++)
		results->is_unmatched[i] = f->holders[i] == 0;
	search_weigh_words(&request->query, f->holders, f->weights);
	score_type(f, SEARCH_DATASET);
	score_type(f, SEARCH_CHART);
	add_charts_to_dashboards(f);
	score_type(f, SEARCH_DASHBOARD);
	choose(f, results);
	if (results->count > 0) {
		find_dashboards_of_charts(f, results);
		read_names(m, results);
	}
	return m->error.code == ERROR_NONE;
}
