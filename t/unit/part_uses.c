#include <criterion/criterion.h>

#include "superset/model/part_uses.h"

Test(part_uses, a_name_counts_only_where_it_names_a_part)
{
	static const struct {
		const char *settings;
		bool as_column, as_metric;
	} rows[] = {
		{ "{\"groupby\":[\"a\",\"cost\"]}", true, false },
		{ "{\"metrics\":[\"cost\"]}", false, true },
		{ "{\"metric\":{\"aggregate\":\"SUM\",\"column\":{\"column_name\":\"cost\"}}}",
		    true, false },
		{ "{\"metrics\":[{\"sqlExpression\":\"SUM(t.\\\"Cost\\\")\"}]}", true, false },
		{ "{\"x_axis\":{\"sqlExpression\":\"costs + my_cost || 'a cost'\"}}", false,
		    false },
		{ "{\"order_by_cols\":[\"[\\\"cost\\\", false]\"]}", true, false },
		{ "{\"x_axis_sort\":\"cost\"}", true, true },
		{ "{\"adhoc_filters\":[{\"clause\":\"WHERE\",\"subject\":\"cost\"}]}", true,
		    false },
		{ "{\"adhoc_filters\":[{\"clause\":\"HAVING\",\"subject\":\"cost\"}]}", false,
		    true },
		{ "{\"adhoc_filters\":[{\"subject\":\"a\",\"comparator\":[\"cost\"]}]}", false,
		    false },
		{ "{\"point_radius_fixed\":{\"type\":\"metric\",\"value\":\"cost\"}}", false,
		    true },
		{ "{\"viz_type\":\"tree_chart\",\"parent\":\"cost\"}", true, false },
		{ "{\"targets\":[{\"column\":{\"name\":\"cost\"}}]}", true, false },
		{ "{\"granularity_sqla\":\"cost\"}", true, false },
		{ "{\"controlValues\":{\"sortMetric\":\"cost\"}}", false, true },
		{ "{\"name\":\"cost\",\"metrics\":[{\"label\":\"cost\"}],\"title\":\"cost\"}",
		    false, false },
	};
	struct arena *arena = arena_new();
	const struct json *names = json_literal(arena, "[\"cost\"]");

	for (size_t i = 0; i < nitems(rows); i++) {
		const struct json *settings = json_literal(arena, rows[i].settings);

		cr_expect_eq(part_uses_any(settings, names, NULL), rows[i].as_column, "%s",
		    rows[i].settings);
		cr_expect_eq(part_uses_any(settings, NULL, names), rows[i].as_metric, "%s",
		    rows[i].settings);
	}
	arena_free(arena);
}
