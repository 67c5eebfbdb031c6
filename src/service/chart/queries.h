/* From a request that names a chart to its queries and their rows, as the page would have them. */
#pragma once

#include "chart/extra_form_report.h"
#include "chart/saved_query.h"
#include "service/chart/lookup.h"
#include "service/chart/selection.h"

/* clang-format off */

/* The arguments that name a chart.  Their table's `check_members' is chart_queries_check(). */
#define CHART_QUERIES_ARGS \
	{ "identifier", ARG_IDENTIFIER, ARG_NULLABLE | ARG_SUBJECT, .description = "ID or UUID.", \
	  .aliases = (const char *const[]){ "id", "chart_id", NULL } }, \
	{ "dashboard_id", ARG_INTEGER, ARG_NULLABLE | ARG_DASHBOARD | ARG_OR_URL, \
	  .description = "Under this dashboard's default filters." }, \
	{ "permalink_key", ARG_STRING, ARG_NULLABLE | ARG_DASHBOARD_KEY, \
	  .description = "Or a dashboard permalink's selections." }, \
	{ "filter_state", ARG_OBJECT, ARG_NULLABLE, .description = "Or these, with dashboard_id." }, \
	{ "form_data_key", ARG_STRING, ARG_NULLABLE | ARG_EXPLORE_KEY | ARG_UP_TO(255), \
	  .description = "Unsaved Explore state, or its permalink." }, \
	{ "extra_form_data", ARG_OBJECT, ARG_NULLABLE, \
	  .description = "Such as {\"filters\": [{\"col\", \"op\", \"val\"}], \"time_range\"}." }

/* clang-format on */

const char *chart_queries_check(struct arena *, const struct json *request);

#define CHART_QUERIES_IGNORED \
	"As on the dashboard, some filters have no effect on this chart: see ignored_filters."

/* One call, step by step.  A step that returns false has set `failure'. */
struct chart_queries {
	struct call *call;
	const struct json *request;
	struct reply failure;

	struct saved_chart *chart;
	const struct explore_state *unsaved;
	struct str explore_permalink; /* its key, if that holds `unsaved' */
	const struct dashboard *dashboard;
	struct selection_source source;
	bool takes_selections;
	struct chart_selection selection;
	const struct grant *grant;

	struct extra_form_data extra;
	bool demands_grain, demands_time_column;
	bool has_unsure_order; /* the queries are 4.1's, and the release's may sort otherwise */
	struct query_origin origin;
	struct json *queries, *insights;
	struct extra_form_report report;
	struct query_result results[SAVED_QUERIES_MAX];
};

struct chart_queries *chart_queries_new(struct call *, const struct json *request);

/* The steps, in order: the chart with its grant, then `queries', then `results'. */
bool chart_queries_find(struct chart_queries *);
bool chart_queries_build(struct chart_queries *);
bool chart_queries_run(struct chart_queries *);

/* In place of chart_queries_find(), for a caller that has set `chart' and `dashboard' itself. */
bool chart_queries_take_grant(struct chart_queries *, const struct datasets *);
bool chart_queries_select(struct chart_queries *, struct dashboard_selection *);

/* Set `failure', and return false. */
bool chart_queries_fail(struct chart_queries *, const char *type, const char *message);

/* Unless the reply has it already. */
void chart_queries_add_insight(struct chart_queries *, const char *text);

/* `applied_filters', `ignored_filters' and `insights'. */
void chart_queries_put_report(const struct chart_queries *, struct json *result);

/* Whether the user's release may build this type's queries otherwise than facetd does. */
bool chart_queries_may_differ(const struct user *, struct str viz_type);

/* Whether SQL in the query tests rows: a condition, or a series that a limit joins on. */
bool chart_query_has_sql_condition(const struct json *query);
