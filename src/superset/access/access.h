/*
 * Who may read what.  A warehouse query is built only from a grant: a user, a dataset, its
 * row-level security rules and a purpose.  Only this folder can make a grant.
 */
#pragma once

#include "superset/model/dashboard.h"
#include "superset/model/dataset.h"
#include "superset/model/part_names.h"

/* Templates may bring the datasets of one call up to this many. */
#define DATASETS_MAX 256

struct datasets;
struct grant;

struct row_rule {
	struct str name;
	struct str group; /* rules that share one are alternatives */
	struct str clause;
};

/*
 * By ID, UUID, slug or title, in that order.  NULL if there is none, if it is
 * hidden from the user, or if the snapshot fails.
 */
struct dashboard *dashboard_find(struct metadata *, struct str identifier);

/* False for a number or a UUID: a mistaken ID must not find the object that has it as a title. */
bool identifier_may_be_title(struct arena *, struct str);

/* By ID, UUID or slug. */
struct dashboard *dashboard_find_by_key(struct metadata *, struct str identifier);

/* By ID alone, since another dashboard may have the number as its slug. */
struct dashboard *dashboard_find_by_id(struct metadata *, int64_t id);

/* dashboard_find_by_key() without the settings.  The result lends no dataset. */
struct dashboard *dashboard_find_row(struct metadata *, struct str identifier);

/* A dashboard that holds the chart and that the user may open, as a guest needs; or NULL. */
struct dashboard *chart_find_dashboard(struct metadata *, struct str identifier);

bool access_opens_dashboard(const struct user *, const struct dashboard *, bool by_uuid);

/*
 * Read the datasets that exist and those that their templates name, with the user's permissions
 * and rules.  NULL if the snapshot fails; the functions below take that for no datasets.
 */
struct datasets *access_load_datasets(
    struct metadata *, const int64_t *wanted, size_t wanted_count);

/*
 * The same, with only the named columns and metrics unless it is plain that more are needed.
 * The caller must discard its work if `*fell_short' is later set; see call_load_datasets().
 */
struct datasets *access_load_named_parts(struct metadata *, const int64_t *wanted,
    size_t wanted_count, const struct part_names *, bool *fell_short);

/* Whether access_dataset() would give a grant. */
bool access_may_query(struct metadata *, int64_t id);

/* NULL for a dataset that was not read.  Finding a dataset grants nothing. */
const struct dataset *datasets_find(const struct datasets *, int64_t id);
const struct dataset *datasets_at(const struct datasets *, size_t index);

/* For the values of one of the dashboard's filters; NULL if Superset would refuse its dropdown. */
const struct grant *access_filter_values(
    const struct datasets *, const struct dashboard *, const struct filter *);

/*
 * For any query of the dataset; NULL unless the user has a permission on it or is its editor.
 * With custom hooks it proves nothing: Superset runs each query, and checks access then.
 */
const struct grant *access_dataset(const struct datasets *, int64_t id);

/* For a chart's dataset.  The dashboard, if any, must hold the chart, and may lend the dataset. */
const struct grant *access_chart(const struct datasets *, const struct dashboard *, int64_t id);

/* For dataset() and for metric() in a template of the outer grant's query; NULL if refused. */
const struct grant *access_grant_inner(
    struct arena *, const struct grant *outer, int64_t id, bool is_metric);

/*
 * The datasets whose rules bind any table of their name that this grant's virtual dataset reads,
 * as grants that only render those rules.  Start `*position' at 0; NULL after the last.
 */
const struct grant *grant_next_rls_table(const struct grant *, size_t *position);

/* Whether rules may bind what its virtual dataset reads: tables, or the dataset() macro's. */
bool grant_has_rules_within(const struct grant *);

/* Whether its purpose covers a query for a table, or for one column's distinct values. */
bool grant_allows_table(const struct grant *);
bool grant_allows_values(const struct grant *);

const struct user *grant_user(const struct grant *);
const struct dataset *grant_dataset(const struct grant *);

/* The rules that every query must carry. */
const struct row_rule *grant_rules(const struct grant *, size_t *count);

/* Why it was given, in words. */
const char *grant_basis(const struct grant *);
