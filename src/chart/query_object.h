/* The queries that Superset's page builds from a chart's form data. */
#pragma once

#include "chart/query_builder.h"
#include "superset/store/user.h"

/* A list of query objects.  NULL, and `*error', for a type or a control that is not built here. */
struct json *chart_queries(struct arena *, const struct json *form_data, const char **error);

/* The user's page at this moment, under no dashboard. */
struct page_view page_view_of(const struct user *);

/* chart_queries() in a view.  The caller adds the view's time range to the queries. */
struct json *chart_queries_in(
    struct arena *, const struct json *form_data, const struct page_view *, const char **error);

/* The user's queries as a query context, which lets Superset's API and reports run a saved chart.
 */
struct json *chart_query_context(struct arena *, const struct user *, const struct json *form_data,
    int64_t dataset_id, const char **error);

/* To try a chart out: the first query without its analytics, and with every query's metrics. */
struct json *chart_trial_query(struct arena *, const struct json *form_data, const char **error);

/* What the query of every type begins as: the filters, the time settings and the usual controls. */
struct json *chart_base_query(struct arena *, const struct json *form_data);
