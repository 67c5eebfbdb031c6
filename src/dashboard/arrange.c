#include "dashboard/arrange.h"
#include "dashboard/layout.h"

#define SECTIONS 3

/* clang-format off */
static const struct shape_rule {
	int section; /* from the top */
	unsigned most_in_row;
	int height;
} rules[] = {
	[SHAPE_NUMBER] = { 0, 4, 22 },
	[SHAPE_NUMBER_WITH_TREND] = { 0, 4, 30 },
	[SHAPE_COMPACT] = { 1, 2, 50 },
	[SHAPE_WIDE] = { 1, 1, 50 },
	[SHAPE_TABLE] = { 2, 1, 66 },
};
/* clang-format on */

/* The charts that have no row yet. */
struct remaining {
	const enum chart_shape *shapes;
	struct arranged_chart *charts;
	size_t count;
};

static const struct shape_rule *
rule_at(const struct remaining *r, size_t at)
{
	return at < r->count ? &rules[r->shapes[r->charts[at].index]] : NULL;
}

static bool
fills_a_row(const struct remaining *r, size_t at)
{
	return at < r->count && rule_at(r, at)->most_in_row == 1;
}

/* Whether just that many compact charts follow one another from there. */
static bool
has_compacts(const struct remaining *r, size_t at, size_t count)
{
	for (size_t i = 0; i <= count; i++)
		if ((rule_at(r, at + i) == &rules[SHAPE_COMPACT]) != (i < count))
			return false;
	return true;
}

/* Five in rows of four become three and two.  Only the last two rows need evening out. */
static size_t
count_for_even_rows(const struct remaining *r)
{
	size_t most = rule_at(r, 0)->most_in_row, alike = 1;

	while (alike < r->count && alike < 2 * most && rule_at(r, alike)->most_in_row == most)
		alike++;
	return alike <= most ? alike : (alike + 1) / 2;
}

/* `widths' is NULL for equal ones. */
static void
take_row(struct remaining *r, size_t count, const int *widths)
{
	int height = 0;

	for (size_t i = 0; i < count; i++)
		if (rule_at(r, i)->height > height)
			height = rule_at(r, i)->height;
	for (size_t i = 0; i < count; i++) {
		r->charts[i].starts_row = i == 0;
		r->charts[i].width = widths != NULL ? widths[i] : LAYOUT_COLUMNS / (int)count;
		r->charts[i].height = height;
	}
	r->charts += count;
	r->count -= count;
}

/* A compact chart would look lost in a row of its own, so an odd one joins its neighbours. */
static void
take_next_row(struct remaining *r)
{
	if (has_compacts(r, 0, 1) && fills_a_row(r, 1))
		take_row(r, 2, (const int[]){ 5, 7 });
	else if (fills_a_row(r, 0) && has_compacts(r, 1, 1))
		take_row(r, 2, (const int[]){ 7, 5 });
	else if (has_compacts(r, 0, 3) && !fills_a_row(r, 3))
		take_row(r, 3, NULL);
	else
		take_row(r, count_for_even_rows(r), NULL);
}

struct arranged_chart *
arrange(struct arena *arena, const enum chart_shape *shapes, size_t count)
{
	struct arranged_chart *charts = arena_array(arena, count, sizeof(*charts));
	struct remaining r = { shapes, charts, 0 };

	for (int section = 0; section < SECTIONS; section++)
		for (size_t i = 0; i < count; i++)
			if (rules[shapes[i]].section == section)
				charts[r.count++].index = i;
	while (r.count > 0)
		take_next_row(&r);
	return charts;
}
