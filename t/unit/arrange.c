#include <string.h>

#include "dashboard/arrange.h"
#include "support.h"

/* In the order of enum chart_shape.  K is a number with a trend. */
static const char letters[] = "CNKWT";

/* Each row as its charts' "index:width", and then its height. */
static const char *
spell_rows(const char *given)
{
	size_t count = strlen(given);
	enum chart_shape shapes[16];
	struct buf out = { .arena = test_arena() };
	struct arranged_chart *charts;

	for (size_t i = 0; i < count; i++)
		shapes[i] = (enum chart_shape)(strchr(letters, given[i]) - letters);
	charts = arrange(test_arena(), shapes, count);
	for (size_t i = 0; i < count; i++) {
		buf_printf(&out, "%zu:%d ", charts[i].index, charts[i].width);
		if (i + 1 == count || charts[i + 1].starts_row)
			buf_printf(&out, "h%d%s", charts[i].height, i + 1 < count ? " | " : "");
	}
	return buf_str(&out).ptr;
}

Test(arrange, numbers_lead_and_tables_come_last)
{
	static const struct {
		const char *shapes, *rows;
	} rows[] = {
		{ "C", "0:12 h50" },
		{ "TWNN", "2:6 3:6 h22 | 1:12 h50 | 0:12 h66" },
		{ "NKN", "0:4 1:4 2:4 h30" },
		{ "NNNNN", "0:4 1:4 2:4 h22 | 3:6 4:6 h22" },
		{ "CCCC", "0:6 1:6 h50 | 2:6 3:6 h50" },
		{ "CCCCC", "0:6 1:6 h50 | 2:4 3:4 4:4 h50" },
		{ "CCCW", "0:6 1:6 h50 | 2:5 3:7 h50" },
		{ "WCC", "0:12 h50 | 1:6 2:6 h50" },
		{ "WCW", "0:7 1:5 h50 | 2:12 h50" },
		{ "CWCW", "0:5 1:7 h50 | 2:5 3:7 h50" },
		{ "TCT", "1:5 0:7 h66 | 2:12 h66" },
	};

	for (size_t i = 0; i < nitems(rows); i++)
		cr_expect_str_eq(spell_rows(rows[i].shapes), rows[i].rows, "%s: %s", rows[i].shapes,
		    spell_rows(rows[i].shapes));
}

Test(arrange, any_six_charts_are_placed_once_in_full_rows)
{
	for (unsigned code = 0; code < 5 * 5 * 5 * 5 * 5 * 5; code++) {
		enum chart_shape shapes[6];
		struct arranged_chart *charts;
		unsigned placed = 0;
		int width = 12;
		bool is_full = true;

		for (unsigned i = 0, rest = code; i < nitems(shapes); i++, rest /= 5)
			shapes[i] = rest % 5;
		charts = arrange(test_arena(), shapes, nitems(shapes));
		for (size_t i = 0; i < nitems(shapes); i++) {
			is_full &= charts[i].starts_row == (width == 12);
			width = (charts[i].starts_row ? 0 : width) + charts[i].width;
			placed |= 1U << charts[i].index;
		}
		if (!is_full || width != 12 || placed != 077)
			cr_assert_fail("shapes %u", code);
	}
}

Test(arrange, a_shape_follows_the_type_and_its_axis)
{
	static const struct {
		const char *viz_type, *form_data;
		enum chart_shape shape;
	} rows[] = {
		{ "big_number_total", "{}", SHAPE_NUMBER },
		{ "big_number", "{}", SHAPE_NUMBER_WITH_TREND },
		{ "echarts_timeseries_line", "{'x_axis':'year'}", SHAPE_WIDE },
		{ "echarts_timeseries_bar", "{'x_axis':'region'}", SHAPE_COMPACT },
		{ "echarts_timeseries_bar",
		    "{'x_axis':'day','adhoc_filters':[{'operator':'TEMPORAL_RANGE','subject':'day'}]}",
		    SHAPE_WIDE },
		{ "line", "{}", SHAPE_WIDE },
		{ "pie", "{}", SHAPE_COMPACT },
		{ "pivot_table_v2", "{}", SHAPE_TABLE },
		{ "a_plugin", "{}", SHAPE_COMPACT },
	};

	for (size_t i = 0; i < nitems(rows); i++)
		cr_expect_eq(chart_shape(str_from(rows[i].viz_type), test_json(rows[i].form_data)),
		    rows[i].shape, "row %zu", i);
}
