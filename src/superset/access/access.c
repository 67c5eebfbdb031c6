#define ACCESS_PRIVATE

#include <inttypes.h>

#include "base/log.h"
#include "superset/access/guest.h"
#include "superset/access/private.h"

/* Decide by DASHBOARD_RBAC.  While it is not known, both sides must agree. */
static bool
under_rbac(const struct user *user, const struct dashboard *dashboard, bool if_on, bool if_off)
{
	enum feature rbac = user->options->features.dashboard_rbac;

	if (rbac != FEATURE_UNSTATED)
		return rbac == FEATURE_ON ? if_on : if_off;
	if (if_on != if_off)
		log_warning("dashboard %" PRId64 ": refused %.*s, whose access depends on"
			    " DASHBOARD_RBAC, which is not known; see `facetd check`",
		    dashboard->id, STR_ARG(user->username));
	return if_on && if_off;
}

bool
access_opens_dashboard(const struct user *user, const struct dashboard *dashboard, bool by_uuid)
{
	const struct dashboard_acl *acl = &dashboard->acl;

	if (user->options->hooks != HOOKS_NONE || !user_can(user, "read", "Dashboard"))
		return false;
	if (user->guest != NULL)
		return guest_holds_dashboard(
			   user->guest, dashboard->id, dashboard->embedded_uuid) &&
		    (dashboard->embedded_uuid.len > 0 || !user->release->guests_need_embedding);
	return under_rbac(user, dashboard, user->release->opens_dashboard(acl, true, by_uuid),
	    user->release->opens_dashboard(acl, false, by_uuid));
}

/* `dashboard' is NULL where none lends the dataset. */
static const char *
basis_for(
    const struct user *user, const struct dashboard *dashboard, const struct dataset_access *access)
{
	const struct dashboard_acl *acl = dashboard != NULL ? &dashboard->acl : NULL;
	const struct features *features = &user->options->features;

	if (user->options->hooks == HOOKS_CUSTOM)
		return access->granted ? "by Superset's word" : NULL;

	/* A dropdown is a request for chart data. */
	if (!user_can(user, "read", "Chart"))
		return NULL;
	if (user->guest != NULL)
		return acl != NULL && guest_may_read(user->guest, access->dataset.id) ?
		    "as a guest of the dashboard" :
		    NULL;
	if (user->is_admin)
		return "as an admin";
	if (access->granted || access->owned)
		return access->granted ? "by a permission" : "as its owner";
	if (acl != NULL &&
	    under_rbac(user, dashboard, user->release->lends_data(acl, true, features),
		user->release->lends_data(acl, false, features)))
		return "through the dashboard";
	return NULL;
}

/* NULL without a basis. */
static const struct grant *
grant_new(struct arena *arena, struct grant fields)
{
	struct grant *grant;

	if (fields.basis == NULL)
		return NULL;
	*(grant = ARENA_NEW(arena, struct grant)) = fields;
	return grant;
}

static const struct grant *
grant_through(const struct datasets *datasets, const struct dashboard *dashboard, int64_t id,
    enum grant_purpose purpose)
{
	const struct dataset_access *access = datasets_find_access(datasets, id);

	if (access == NULL)
		return NULL;
	return grant_new(datasets->arena,
	    (struct grant){
		datasets, access, purpose, basis_for(datasets->user, dashboard, access) });
}

/* The dashboard as it was opened; NULL for a struct that this folder did not fill. */
static const struct dashboard *
as_opened(const struct dashboard *dashboard)
{
	return dashboard->access != NULL ? &dashboard->access->dashboard : NULL;
}

const struct grant *
access_filter_values(
    const struct datasets *datasets, const struct dashboard *dashboard, const struct filter *filter)
{
	const struct dashboard *opened = as_opened(dashboard);
	bool is_target = false;

	for (size_t i = 0; opened != NULL && !is_target && i < opened->filter_count; i++)
		is_target = opened->filters[i].dataset_id == filter->dataset_id;
	return grant_through(
	    datasets, is_target ? opened : NULL, filter->dataset_id, GRANT_FILTER_VALUES);
}

const struct grant *
access_dataset(const struct datasets *datasets, int64_t id)
{
	const struct dataset_access *access = datasets_find_access(datasets, id);
	const struct user *user;
	const char *basis = NULL;

	if (datasets == NULL || access == NULL)
		return NULL;
	user = datasets->user;
	if (user->options->hooks == HOOKS_CUSTOM)
		basis = "for Superset to judge";
	else if (user->guest == NULL && (user->is_admin || access->granted || access->owned))
		basis = "on the dataset itself";
	return grant_new(
	    datasets->arena, (struct grant){ datasets, access, GRANT_ANY_QUERY, basis });
}

const struct grant *
access_chart(const struct datasets *datasets, const struct dashboard *dashboard, int64_t id)
{
	if (datasets == NULL || dashboard == NULL || datasets->user->options->hooks == HOOKS_CUSTOM)
		return access_dataset(datasets, id);
	return grant_through(datasets, as_opened(dashboard), id, GRANT_ANY_QUERY);
}

/* Superset's macros find only what its dataset list shows; ownership or a dashboard is not enough.
 */
const struct grant *
access_grant_inner(struct arena *arena, const struct grant *outer, int64_t id, bool is_metric)
{
	const struct dataset_access *access = datasets_find_access(outer->datasets, id);
	const struct user *user = grant_user(outer);
	const char *basis = NULL;

	if (access == NULL || !guest_may_read(user->guest, id))
		return NULL;
	if (is_metric && user->guest != NULL && user->release->metric_is_open_to_guests)
		basis = "as a guest";
	else if (user->has_all_data || (access->listed && user_lists_by_grants(user)))
		basis = "by a permission";
	return grant_new(arena, (struct grant){ outer->datasets, access, GRANT_TEMPLATE, basis });
}

const struct grant *
grant_next_rls_table(const struct grant *grant, size_t *position)
{
	while (*position < grant->datasets->rls_table_count) {
		const struct dataset_access *table = &grant->datasets->rls_tables[(*position)++];

		if (table->dataset.database.id == grant_dataset(grant)->database.id)
			return &table->rules_grant;
	}
	return NULL;
}

bool
grant_has_rules_within(const struct grant *grant)
{
	const struct datasets *datasets = grant->datasets;
	struct str sql = grant_dataset(grant)->sql;

	if (sql.len == 0)
		return false;
	for (size_t i = 0; i < datasets->count; i++)
		if (&datasets->items[i] != grant->access && datasets->items[i].rule_count > 0 &&
		    str_contains(sql, "dataset"))
			return true;
	return grant_next_rls_table(grant, &(size_t){ 0 }) != NULL;
}

bool
grant_allows_table(const struct grant *grant)
{
	return grant->purpose == GRANT_ANY_QUERY;
}

bool
grant_allows_values(const struct grant *grant)
{
	return grant->purpose == GRANT_ANY_QUERY || grant->purpose == GRANT_FILTER_VALUES;
}

const struct user *
grant_user(const struct grant *grant)
{
	return grant->datasets->user;
}

const struct dataset *
grant_dataset(const struct grant *grant)
{
	return &grant->access->dataset;
}

const struct row_rule *
grant_rules(const struct grant *grant, size_t *count)
{
	*count = grant->access->rule_count;
	return grant->access->rules;
}

const char *
grant_basis(const struct grant *grant)
{
	return grant->basis;
}
