#define ACCESS_PRIVATE

#include "sample.h"
#include "superset/access/private.h"
#include "support.h"

#define GRANTED .has_datasets = true, .has_granted_chart = true, .has_readable_dataset = true

static struct user *
user_with_rbac(enum feature rbac)
{
	struct user *user = sample_user();
	struct superset_options *options = ARENA_NEW(test_arena(), struct superset_options);

	options->features.dashboard_rbac = rbac;
	user->options = options;
	return user;
}

Test(access, a_dashboard_opens_by_the_flag_and_unstated_takes_the_narrower_side)
{
	static const struct {
		const char *name;
		struct dashboard_acl acl;
		bool on, off, by_uuid;
	} rows[] = {
		{ "admin", { .is_admin = true, .has_roles = true }, true, true, true },
		{ "owner of a draft", { .is_owner = true, .has_datasets = true }, true, true,
		    true },
		{ "reader", { .published = true, GRANTED }, true, true, true },
		{ "reader of a draft", { GRANTED }, false, false, true },
		{ "no charts", { .published = true }, false, false, true },
		{ "no grant", { .published = true, .has_datasets = true }, false, false, false },
		{ "reader without the role", { .published = true, .has_roles = true, GRANTED },
		    false, true, false },
		{ "role alone",
		    { .published = true,
			.has_roles = true,
			.holds_role = true,
			.has_datasets = true },
		    true, false, true },
		{ "role on a draft", { .has_roles = true, .holds_role = true, GRANTED }, false,
		    false, false },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		struct dashboard d = { .acl = rows[i].acl };

		cr_expect_eq(access_opens_dashboard(user_with_rbac(FEATURE_ON), &d, false),
		    rows[i].on, "%s", rows[i].name);
		cr_expect_eq(access_opens_dashboard(user_with_rbac(FEATURE_OFF), &d, false),
		    rows[i].off, "%s", rows[i].name);
		cr_expect_eq(access_opens_dashboard(user_with_rbac(FEATURE_UNSTATED), &d, false),
		    rows[i].on && rows[i].off, "%s", rows[i].name);
		cr_expect_eq(access_opens_dashboard(user_with_rbac(FEATURE_ON), &d, true),
		    rows[i].by_uuid, "%s", rows[i].name);
	}
}

Test(access, only_a_dashboard_with_roles_lends_its_data_and_only_under_the_flag)
{
	const struct filter filter = { .dataset_id = 3 };
	struct datasets *datasets = sample_datasets();

	datasets->items[0].granted = false;
	for (int has_roles = 0; has_roles < 2; has_roles++) {
		for (enum feature rbac = FEATURE_UNSTATED; rbac <= FEATURE_OFF; rbac++) {
			const struct dashboard_access opened = { { .acl.has_roles = has_roles,
			    .filters = &filter,
			    .filter_count = 1 } };
			const struct dashboard d = { .access = &opened };

			sample_set_user(datasets, user_with_rbac(rbac));
			cr_expect_eq(access_filter_values(datasets, &d, &filter) != NULL,
			    has_roles && rbac == FEATURE_ON);
		}
	}
}

Test(access, a_dashboard_lends_only_if_it_was_opened_and_only_its_filters_datasets)
{
	const struct filter filter = { .dataset_id = 3 }, other = { .dataset_id = 4 };
	const struct dashboard_access opened = {
		{ .acl.has_roles = true, .filters = &other, .filter_count = 1 }
	};
	const struct dashboard made_up = {
		.acl.has_roles = true, .filters = &filter, .filter_count = 1
	};
	const struct dashboard altered = {
		.access = &opened, .filters = &filter, .filter_count = 1
	};
	struct datasets *datasets = sample_datasets();

	datasets->items[0].granted = false;
	cr_expect_null(access_filter_values(datasets, &made_up, &filter));
	cr_expect_null(access_chart(datasets, &made_up, 3));
	cr_expect_null(access_filter_values(datasets, &altered, &filter));
	cr_expect_not_null(access_chart(datasets, &altered, 3));
}

Test(access, a_dropdown_needs_can_read_on_chart)
{
	struct dashboard *d = sample_dashboard(sample_select("F", "zone", ""));
	struct datasets *datasets = sample_datasets();
	struct user *user = sample_user();

	sample_set_user(datasets, user);
	cr_expect_not_null(access_filter_values(datasets, d, d->filters));
	user->permissions = STR("can_read on Dashboard,can_read on ChartX");
	cr_expect_null(access_filter_values(datasets, d, d->filters));
}

Test(access, a_grant_allows_only_the_queries_of_its_purpose)
{
	struct dashboard *d = sample_dashboard(sample_select("F", "zone", ""));
	struct datasets *datasets = sample_datasets();
	const struct grant *outer = access_dataset(datasets, 3);
	const struct {
		const char *name;
		const struct grant *grant;
		bool values, table;
	} rows[] = {
		{ "dataset", outer, true, true },
		{ "chart", access_chart(datasets, d, 3), true, true },
		{ "dropdown", access_filter_values(datasets, d, d->filters), true, false },
		{ "dataset()", access_grant_inner(test_arena(), outer, 3, false), false, false },
		{ "metric()", access_grant_inner(test_arena(), outer, 3, true), false, false },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		cr_expect_eq(
		    grant_allows_values(rows[i].grant), rows[i].values, "%s", rows[i].name);
		cr_expect_eq(grant_allows_table(rows[i].grant), rows[i].table, "%s", rows[i].name);
	}
}
