/* Dashboards.  superset/access/access.h finds those that a user may open. */
#pragma once

#include "superset/model/filter.h"
#include "superset/store/metadata.h"

/* Cross-filter scopes list every chart for every chart, so a thousand charts need a million. */
#define DASHBOARD_SETTINGS_MAX_VALUES 2000000

struct chart {
	int64_t id;
	struct str name, viz_type, description;
	struct str datasource_id, datasource_type, datasource_name;
};

struct tag {
	int64_t id;
	struct str name, type, description;
};

void tag_take(struct tag *, struct pg_rows *);

struct dashboard {
	int64_t id;
	struct str uuid, slug, title, description, css;
	struct str certified_by, certification_details;
	bool is_managed_externally;
	struct str external_url;
	struct str created_on, changed_on; /* ISO 8601, in Superset's local time */
	struct str embedded_uuid;
	const struct dashboard_acl acl;
	const struct dashboard_access *access; /* proof that the user may open it */

	/* From json_metadata, unless `settings_error' says why that cannot be read.  Calls share
	 * them. */
	const char *settings_error;
	const struct json *summary; /* a few members only; see dashboard_settings() */
	const struct filter *filters; /* in saved order, with the dividers */
	size_t filter_count;
	struct whole_settings *whole; /* for dashboard_settings() */

	/* After dashboard_load_contents(). */
	struct chart *charts;
	size_t chart_count;
	struct tag *tags;
	size_t tag_count;
};

/* Both return false if the snapshot fails. */
bool dashboard_load_settings(struct metadata *, struct dashboard *);
bool dashboard_load_contents(struct metadata *, struct dashboard *);

/* All of its json_metadata, parsed on first use; NULL if it has none that can be read. */
const struct json *dashboard_settings(const struct dashboard *);

/* Its position_json; NULL if it has none that can be read, or if the snapshot fails. */
const struct json *dashboard_read_layout(struct metadata *, int64_t id);
struct str dashboard_read_layout_text(struct metadata *, int64_t id);

/* Its chart_customization_config.  The settings are parsed only if that has members. */
const struct json *dashboard_customizations(const struct dashboard *);

/* Whether a chart customization has this ID.  Their state sits among that of the filters. */
bool dashboard_has_customization(const struct dashboard *, struct str id);

/* Set `summary' and `filters', or `settings_error'.  Borrows the text. */
void dashboard_read_settings(struct arena *, struct dashboard *, struct str json_metadata);
