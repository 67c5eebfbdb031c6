/* Links into Superset: absolute if it has a `public_url', and else from its root. */
#pragma once

#include "superset/model/dashboard.h"

const char *link_base(const struct user *);
const char *link_to_dashboard(struct arena *, const struct user *, const struct dashboard *);
const char *link_to_permalink(struct arena *, const struct user *, struct str key);
const char *link_to_dataset(struct arena *, const struct user *, int64_t id);
const char *link_to_chart(struct arena *, const struct user *, int64_t id);
const char *link_to_explore_permalink(struct arena *, const struct user *, struct str key);

/* `chart_id' is 0 for a chart that was never saved. */
const char *link_to_explore_state(struct arena *, const struct user *, struct str form_data_key,
    int64_t chart_id, int64_t dataset_id);

const char *link_to_saved_query(struct arena *, const struct user *, int64_t id);

/* Parts that are empty are left out of the link. */
struct sql_lab_tab {
	int64_t database_id;
	struct str catalog, schema, title, sql;
};

const char *link_to_sql_lab(struct arena *, const struct user *, const struct sql_lab_tab *);
