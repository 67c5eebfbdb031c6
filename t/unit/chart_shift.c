#include "base/json_merge.h"
#include "chart/counted_shift.h"
#include "chart/query_object.h"
#include "support.h"

#define NOW INT64_C(1711897200000000) /* Sunday 2024-03-31T15:00:00 */
#define BOTH "{'time_compare':['inherit','custom'],'start_date_offset':'2024-02-01'}"

/* clang-format off */

/* What Superset 4.1.2's page gives for BOTH at NOW, in UTC. */
static const struct {
	const char *range, *shifts;
} counted[] = {
	{ "2024-02-01 : 2024-03-01", "['29 days ago','0 days ago']" },
	{ "2024-03-01T18:00:00 : 2024-04-10T06:00:00", "['40 days ago','29 days ago']" },
	{ "2024-03-01 10:00 : 2024-03-03", "['2 days ago','29 days ago']" },
	{ "2023-12-25 : 2024-01-01", "['7 days ago','38 days after']" },
	{ "2024-03-01 : 2024-02-01", "['29 days after','29 days ago']" },
	{ "2024-03-01 : ", "['29 days ago']" },
	{ "2024-03-01 : now", "['31 days ago','29 days ago']" },
	{ "2024-03-01T00:00:00 : now", "['30 days ago','29 days ago']" },
	{ "No filter", "['60 days ago']" },
	{ "Last day", "['1 days ago','58 days ago']" },
	{ "Last week", "['7 days ago','52 days ago']" },
	{ "Last month", "['29 days ago','30 days ago']" },
	{ "Last quarter", "['91 days ago','32 days after']" },
	{ "Last year", "['366 days ago','307 days after']" },
	{ "previous calendar week", "['7 days ago','53 days ago']" },
	{ "previous calendar month", "['29 days ago','0 days ago']" },
	{ "previous calendar year", "['365 days ago','396 days after']" },
	{ "2 weeks ago : today", "['15 days ago','45 days ago']" },
	{ "1 year ago : 1 month ago", "['337 days ago','307 days after']" },
	{ "DATEADD(DATETIME(\"2023-03-31T00:00:00\"), -1, month) : 2023-03-31T00:00:00", "['28 days ago','335 days after']" },
	{ "DATEADD(DATETIME(\"now\"), -20, hour) : now", "['1 days ago','58 days ago']" },
	{ "today : DATEADD(DATETIME(\"today\"), 2, quarter)", "['184 days ago','59 days ago']" },
	{ "DATEADD(DATETIME(\"now\"), -7, day) : DATEADD(DATETIME(\"now\"), 1, week)", "['14 days ago','52 days ago']" },
};

/* The page makes nonsense of these, or reads them by its own zone. */
static const char *const uncounted[] = {
	"Current month", "Last 7 days", "2023 : 2024", "2024-02-30 : 2024-03-05", "3 hours ago : now",
	"2024-03-01T00:00:00Z : now", "DATEADD(DATETIME(\"now\"), -1, DAY) : now",
	"DATEADD(DATETIME(\"now\"), -1, day) : today", "99999999999 years ago : now",
};

/* clang-format on */

Test(chart_shift, days_are_counted_as_on_the_page)
{
	for (size_t i = 0; i < nitems(counted); i++) {
		struct json *got = json_new_array(test_arena());

		cr_expect_null(
		    counted_shifts(got, test_json(BOTH), str_from(counted[i].range), NOW));
		cr_expect(json_equal(test_arena(), got, test_json(counted[i].shifts)), "%s gave %s",
		    counted[i].range, test_json_text(got));
	}
	for (size_t i = 0; i < nitems(uncounted); i++)
		cr_expect_not_null(counted_shifts(json_new_array(test_arena()), test_json(BOTH),
				       str_from(uncounted[i]), NOW),
		    "%s", uncounted[i]);
}

static bool
is_refused(const char *controls, bool counts_shifts, const char *reason)
{
	struct page_view view = { .now = NOW, .counts_shifts = counts_shifts };
	const struct json *form = test_json(
	    arena_printf(test_arena(), "{'viz_type':'pop_kpi','metric':'m',%s}", controls));
	const char *error;

	return chart_queries_in(test_arena(), form, &view, &error) == NULL &&
	    str_contains(str_from(error), reason);
}

Test(chart_shift, a_shift_that_the_page_may_send_otherwise_is_refused)
{
	cr_expect(is_refused("'time_compare':'inherit'", false, "custom or inherit"));
	cr_expect(is_refused("'time_compare':'inherit','comparison_type':'ratio'", true, "values"));
	cr_expect(
	    is_refused("'time_compare':'custom','start_date_offset':null", true, "not a date"));
	cr_expect(is_refused("'time_compare':'custom','adhoc_custom':[{}]", true, "not a date"));
}
