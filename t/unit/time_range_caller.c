#include <string.h>

#include "support.h"
#include "timerange/time_range.h"

/* Wednesday, 2024-05-15T13:45:30 */
#define NOW INT64_C(1715780730000000)

static const struct time_context any_release = { .now = NOW, .knows_now = true };

static const char *
stored_for(const char *typed)
{
	struct str stored;
	const char *fault = time_range_from_caller(test_arena(), str_from(typed), &stored);

	cr_assert_null(fault, "%s", fault);
	return arena_cstr(test_arena(), stored);
}

Test(time_range_caller, a_range_means_what_a_person_means)
{
	static const struct {
		const char *typed, *start, *end;
	} rows[] = {
		{ "2023", "2023-01-01T00", "2024-01-01T00" },
		{ " 2023-07\n", "2023-07-01T00", "2023-08-01T00" },
		{ "2023/12/31", "2023-12-31T00", "2024-01-01T00" },
		{ "JULY  2023", "2023-07-01T00", "2023-08-01T00" },
		{ "Feb 29, 2024", "2024-02-29T00", "2024-03-01T00" },
		{ "4 july 2023", "2023-07-04T00", "2023-07-05T00" },
		{ "Q3 2023", "2023-07-01T00", "2023-10-01T00" },
		{ "2023-q4", "2023-10-01T00", "2024-01-01T00" },
		{ "2023Q3", "2023-07-01T00", "2023-10-01T00" },
		{ "the third quarter of 2023", "2023-07-01T00", "2023-10-01T00" },
		{ "in H2 2023", "2023-07-01T00", "2024-01-01T00" },
		{ "Jan to Mar 2024", "2024-01-01T00", "2024-04-01T00" },
		{ "Nov - Feb 2024", "2023-11-01T00", "2024-03-01T00" },
		{ "from Nov 2023 through Feb", "2023-11-01T00", "2024-03-01T00" },
		{ "Q1-Q3 2023", "2023-01-01T00", "2023-10-01T00" },
		{ "2023 Q2–Q3", "2023-04-01T00", "2023-10-01T00" },
		{ "2021-2023", "2021-01-01T00", "2024-01-01T00" },
		{ "2023-07-2023-09", "2023-07-01T00", "2023-10-01T00" },
		{ "between July 4 and July 6, 2023", "2023-07-04T00", "2023-07-07T00" },
		{ "March 2024 to today", "2024-03-01T00", "2024-05-16T00" },
		{ "Year to date", "2024-01-01T00", "2024-05-16T00" },
		{ "QTD", "2024-04-01T00", "2024-05-16T00" },
		{ "this week so far", "2024-05-13T00", "2024-05-16T00" },
		{ "last quarter", "2024-02-15T00", "2024-05-15T00" },
		{ "Yesterday", "2024-05-14T00", "2024-05-15T00" },
		{ "today", "2024-05-15T00", "2024-05-16T00" },
		{ "tomorrow", "2024-05-16T00", "2024-05-17T00" },
		{ "this year", "2024-01-01T00", "2025-01-01T00" },
		{ "this hour", "2024-05-15T13:00", "2024-05-15T14:00" },
		{ "last month", "2024-04-15T00", "2024-05-15T00" },
		{ "[year]", "2023-05-15T00", "2024-05-15T00" },
		{ "previous month", "2024-04-01T00", "2024-05-01T00" },
		{ "previous day", "2024-05-14T00", "2024-05-15T00" },
		{ "previous calendar quarter", "2024-01-01T00", "2024-04-01T00" },
		{ "last 2 quarters", "2023-11-15T00", "2024-05-15T00" },
		{ "Last 24 hours", "2024-05-14T13:45:30", "2024-05-15T13:45:30" },
		{ "next month", "2024-05-15T00", "2024-06-15T00" },
		{ "first month of last year", "2023-01-01T00", "2023-02-01T00" },
		{ "2023-07-04 : 2023-07-04", "2023-07-04T00", "2023-07-05T00" },
		{ "Q2 2023 : Oct 2023", "2023-04-01T00", "2023-10-01T00" },
		{ "this month : NOW", "2024-05-01T00", "2024-05-15T13:45:30" },
		{ "start of last month : 3 Days AGO", "2024-04-01T00", "2024-05-12T00" },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		struct arena *arena = test_arena();
		struct time_range range;

		cr_assert_null(time_range_read(
		    arena, str_from(stored_for(rows[i].typed)), &any_release, &range));
		cr_assert(range.has_start && range.has_end, "%s", rows[i].typed);
		cr_expect(str_starts(time_iso(arena, range.start), rows[i].start) &&
			str_starts(time_iso(arena, range.end), rows[i].end),
		    "%s", rows[i].typed);
	}
}

Test(time_range_caller, supersets_own_spelling_is_stored_where_it_has_one)
{
	static const char *const rows[][2] = {
		{ "no FILTER", "No filter" },
		{ " last  WEEK", "Last week" },
		{ "last 7 days", "Last 7 days" },
		{ "this quarter", "Current quarter" },
		{ "Previous Calendar Year", "previous calendar year" },
		{ "2023-01-01T10:00:00  :  now", "2023-01-01T10:00:00 : now" },
		{ "2023-01-01 :", "2023-01-01 : " },
		{ "since March 2024", "2024-03-01 : " },
		{ "after Q1 2024", "2024-04-01 : " },
		{ "before 2024", " : 2024-01-01" },
		{ "until 2024", " : 2025-01-01" },
		{ ": 2023-01-01", " : 2023-01-01" },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		cr_expect_str_eq(stored_for(rows[i][0]), rows[i][1]);
		cr_expect_str_eq(stored_for(rows[i][1]), rows[i][1]);
	}
}

Test(time_range_caller, what_names_no_period_is_refused)
{
	static const char *const rows[] = { "", " ", "now", "3 days ago", "last monday", "July",
		"2023-07-04 10:00", "2023-13", "Feb 30 2023", "Q5 2023", "23", "9999",
		"last 0 days", "Lastly", "start of last month", "2024 : 2023", "now : now",
		"2023 : soon", "DATETIME('2023')", "last 99999 years", "Jan to Mar", "2024 to 2023",
		"July-2023", "3 to 5 2024", "2022 and 2024", "since", "since March", "Q1 to",
		"Q1 Q2 2023" };

	for (size_t i = 0; i < nitems(rows); i++) {
		struct str stored;
		const char *fault =
		    time_range_from_caller(test_arena(), str_from(rows[i]), &stored);

		cr_expect(fault != NULL && strstr(fault, "START : END") != NULL, "%s", rows[i]);
	}
}
