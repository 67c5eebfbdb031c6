#include "superset/store/release.h"

enum version {
	VERSION_4_1,
	VERSION_5_0,
	VERSION_6_0,
	VERSION_AFTER_6_0,
	VERSION_6_1,
	VERSION_DEVELOPMENT,
};

/* The versions that a database may be of. */
struct span {
	enum version oldest, newest;
};

/* The last migration of each. */
static const struct {
	const char *revision, *name;
} known[] = {
	[VERSION_4_1] = { "48cbb571fa3a", "4.1" },
	[VERSION_5_0] = { "74ad1125881c", "5.0" },
	[VERSION_6_0] = { "c233f5365c9e", "6.0" },
	[VERSION_AFTER_6_0] = { "a9c01ec10479", "between 6.0 and 6.1" },
	[VERSION_6_1] = { "4b2a8c9d3e1f", "6.1" },
};

/* A revision counts only if the tables agree with it. */
static struct span
span_of(struct str revision, const struct traits *traits)
{
	struct span span = traits->themes ? (struct span){ VERSION_6_0, VERSION_6_1 } :
					    (struct span){ VERSION_4_1, VERSION_5_0 };

	if (traits->subjects)
		return (struct span){ VERSION_DEVELOPMENT, VERSION_DEVELOPMENT };
	for (enum version v = span.oldest; v <= span.newest; v++)
		if (str_is(revision, known[v].revision))
			return (struct span){ v, v };
	return span;
}

/* Of a rule that one version is known to lack, and a later one to have. */
static enum feature
came_between(struct span span, enum version lacking, enum version having)
{
	if (span.oldest >= having)
		return FEATURE_ON;
	return span.newest <= lacking ? FEATURE_OFF : FEATURE_UNSTATED;
}

/* Superset finds a dashboard by ID or slug only among those it lists, but by UUID among all. */
static bool
opens_by_data(const struct dashboard_acl *s, bool by_uuid)
{
	if (!by_uuid && !(s->published && s->has_granted_chart))
		return false;
	return !s->has_datasets || s->has_readable_dataset;
}

static bool
opens_by_roles(const struct dashboard_acl *s, bool rbac, bool by_uuid)
{
	if (s->is_admin || s->is_owner)
		return true;
	if (rbac && s->has_roles)
		return s->published && s->holds_role;
	return opens_by_data(s, by_uuid);
}

static bool
lends_by_roles(const struct dashboard_acl *s, bool rbac, const struct features *features UNUSED)
{
	return rbac && s->has_roles;
}

static bool
opens_by_subjects(const struct dashboard_acl *s, bool rbac UNUSED, bool by_uuid)
{
	return s->is_admin || s->is_owner || (s->published && opens_by_roles(s, true, by_uuid));
}

/* Some revisions lend to editors too; this is the narrower rule. */
static bool
lends_by_subjects(const struct dashboard_acl *s, bool rbac UNUSED, const struct features *features)
{
	return features->viewers == FEATURE_ON && features->promiscuous_viewers == FEATURE_ON &&
	    s->published && s->holds_role;
}

const struct release *
release_new(struct arena *arena, struct str revision, const struct traits *traits,
    const struct features *features)
{
	struct release *release = ARENA_NEW(arena, struct release);
	struct span span = span_of(revision, traits);

	/* 6.1.0 checks forbidden functions and tables in SQL Lab, but not for chart data. */
	bool checks_chart_sql = span.oldest != VERSION_6_1;

	*release = (struct release){
		.revision = arena_str(arena, revision),
		.traits = *traits,
		.sql = statements_write(arena, traits, features->soft_delete),
		.dashboard_path = traits->subjects ? "/dashboard/" : "/superset/dashboard/",
		.rls_inside_virtual = traits->themes,
		.rls_on_own_name = !traits->subjects,
		.repeats_guest_rules = span.oldest < VERSION_6_1,
		.repeats_guest_rules_in_subqueries = traits->subjects,
		.metric_is_open_to_guests = span.oldest >= VERSION_6_1,
		.guests_need_embedding = traits->subjects,
		.forbids_version = checks_chart_sql,
		.forbids_more_functions = traits->themes && checks_chart_sql,
		.forbids_tables = span.newest >= VERSION_6_1 && checks_chart_sql,
		.has_more_grains = traits->themes,
		.hashes_with_sha256 = span.oldest >= VERSION_6_1,
		.hashes_fewer_labels = span.newest >= VERSION_6_1,
		.filters_by_label = came_between(span, VERSION_AFTER_6_0, VERSION_6_1),
		.filters_by_metric = came_between(span, VERSION_5_0, VERSION_6_1),
		.removes_time_bounds = came_between(span, VERSION_5_0, VERSION_6_1),
		.reads_anchors = came_between(span, VERSION_4_1, VERSION_5_0),
		.reads_firsts = came_between(span, VERSION_5_0, VERSION_6_1),
		.connects_to_more_schemas = span.oldest >= VERSION_6_0,
		.has_simple_shifts = span.newest <= VERSION_5_0,
		.lists_null_filters = came_between(span, VERSION_4_1, VERSION_5_0),
		.has_time_macro = span.oldest >= VERSION_5_0,
		.revises_charts = span.newest >= VERSION_5_0,
		.limits_row_count = traits->themes,
		.shares_by_totals = traits->themes,
		.may_resample_first = span.newest >= VERSION_6_1,
		.has_unreleased_charts = traits->subjects,
		.has_role_macros = traits->themes,
		.has_more_filters = traits->themes,
		.escapes_filter_values = traits->subjects,
		.aggregates_trend = traits->themes,
		.has_grid_table = traits->themes,
		.has_gantt = traits->themes,
		.formats_number_axis = span.oldest >= VERSION_6_1,
		.has_customizations = came_between(span, VERSION_6_0, VERSION_6_1),
		.opens_dashboard = traits->subjects ? opens_by_subjects : opens_by_roles,
		.lends_data = traits->subjects ? lends_by_subjects : lends_by_roles,
	};
	for (size_t i = 0; i < nitems(known); i++)
		if (str_is(revision, known[i].revision))
			release->name = known[i].name;
	return release;
}
