/*
 * All that differs between releases of Superset.  The tables that are present
 * choose the rules of access; the revision tells apart releases with the same tables.
 */
#pragma once

#include "superset/store/statements.h"

/* One user's rights on one dashboard.  Later releases say editor and viewer for owner and role. */
struct dashboard_acl {
	bool is_admin, is_owner;
	bool published;
	bool has_roles, holds_role;

	/* These three are false for an owner, who has no need of them. */
	bool has_datasets; /* behind its charts; with subjects, whether it has charts at all */
	bool has_granted_chart; /* by the chart's own copy of the permission names */
	bool has_readable_dataset;
};

struct release {
	const char *name; /* NULL for a revision that may carry rules that facetd does not know */
	struct str revision; /* of alembic_version */
	struct traits traits;
	struct statements sql;
	const char *dashboard_path;

	bool rls_inside_virtual; /* row rules bind the tables that a virtual dataset reads */
	bool rls_on_own_name; /* even the virtual dataset's own, if a table has its name */
	bool repeats_guest_rules; /* those that name no dataset, on each table that it reads */
	bool repeats_guest_rules_in_subqueries;
	bool guests_need_embedding;
	bool metric_is_open_to_guests; /* metric() asks no grant of them */
	bool forbids_version; /* the SQL function */
	bool forbids_more_functions;
	bool forbids_tables; /* DISALLOWED_SQL_TABLES may bind chart data */
	bool has_more_grains;
	bool hashes_with_sha256; /* by default */

	/* How a query is built.  Where one is unstated, Superset runs what depends on it. */
	enum feature filters_by_label; /* a filter may name a column by its verbose_name */
	enum feature filters_by_metric; /* or a saved metric, and then goes to HAVING */
	enum feature removes_time_bounds; /* on a column whose filters a template has removed */
	enum feature reads_anchors; /* "start of last month", "previous calendar quarter" */
	enum feature reads_firsts; /* "first week of this year" */
	bool connects_to_more_schemas; /* bare names are in the dataset's, on more engines */
	bool hashes_fewer_labels; /* an alias may lack the hash that one driver used to get */
	bool has_simple_shifts; /* a time shift's series and time column are chosen as in 4.1 */

	bool revises_charts; /* its page builds some queries otherwise than 4.1's */
	bool limits_row_count; /* a paged table counts no rows past its row limit */
	bool shares_by_totals; /* a percent metric may be divided by another query's total */
	bool may_resample_first; /* before a window or a comparison */
	bool has_unreleased_charts; /* its page has changes that came after 6.1 */

	/* What templates have. */
	enum feature lists_null_filters; /* get_filters() gives IS NULL and IS NOT NULL */
	bool has_time_macro; /* get_time_filter() */
	bool has_role_macros; /* current_user_roles() and current_user_rls_rules() */
	bool has_more_filters; /* to_datetime, and where_in's default_to_none */
	bool escapes_filter_values; /* get_filters() gives escaped_val */

	/* What may be saved. */
	bool aggregates_trend; /* a big number's `aggregation' */
	bool has_grid_table; /* ag-grid-table, behind a flag */
	bool has_gantt;
	bool formats_number_axis; /* x_axis_number_format */
	enum feature has_customizations; /* chart_customization_config */

	/* `rbac' is the flag DASHBOARD_RBAC. */
	bool (*opens_dashboard)(const struct dashboard_acl *, bool rbac, bool by_uuid);

	/* Whether a dashboard that the user may open also lends its datasets. */
	bool (*lends_data)(const struct dashboard_acl *, bool rbac, const struct features *);
};

const struct release *release_new(
    struct arena *, struct str revision, const struct traits *, const struct features *);
