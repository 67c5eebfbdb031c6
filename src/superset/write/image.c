#include <string.h>

#include "superset/write/image.h"

/* clang-format off */

#define COLUMN(name) "'" name "', x." name ", "
#define LIST(name, key, source) \
	"'" name "', ARRAY(SELECT DISTINCT " key " FROM " source " AND " key " IS NOT NULL ORDER BY 1)"
#define LINKED(name, key, links) LIST(name, key, links " WHERE dashboard_id = x.id")
#define SUBJECTS(links) links " JOIN subjects j ON j.id = subject_id"
#define TAGS(type) \
	LIST("tags", "tag_id", "tagged_object JOIN tag g ON g.id = tag_id" \
	    " WHERE object_type = '" type "' AND object_id = x.id AND g.type::text = 'custom'")
#define COMMON_COLUMNS \
	COLUMN("description") COLUMN("certified_by") COLUMN("certification_details") \
	COLUMN("is_managed_externally") COLUMN("external_url")

static const char dashboard_fields[] =
	COMMON_COLUMNS COLUMN("dashboard_title") COLUMN("slug") COLUMN("published")
	COLUMN("position_json") COLUMN("json_metadata") COLUMN("css")
	LINKED("charts", "slice_id", "dashboard_slices") ", " TAGS("dashboard");

/* Without subjects, then with them. */
static const char *const member_fields[] = {
	LINKED("owners", "user_id", "dashboard_user") ", "
	LINKED("roles", "role_id", "dashboard_roles"),
	LINKED("owners", "j.user_id", SUBJECTS("dashboard_editors")) ", "
	LINKED("roles", "j.role_id", SUBJECTS("dashboard_viewers")) ", "
	LINKED("other_editors", "j.id", SUBJECTS("dashboard_editors") " AND j.user_id IS NULL") ", "
	LINKED("other_viewers", "j.id", SUBJECTS("dashboard_viewers") " AND j.role_id IS NULL"),
};

static const char chart_fields[] =
	COLUMN("slice_name") COLUMN("viz_type") COLUMN("params") COLUMN("query_context")
	COMMON_COLUMNS COLUMN("datasource_id") COLUMN("cache_timeout") TAGS("chart");

static const char *const chart_member_fields[] = {
	LIST("owners", "user_id", "slice_user WHERE slice_id = x.id"),
	LIST("editors", "subject_id", "chart_editors WHERE chart_id = x.id") ", "
	LIST("viewers", "subject_id", "chart_viewers WHERE chart_id = x.id"),
};

/* Releases differ in these tables' columns, so whole rows are taken. */
#define WITHOUT(row, names) \
	"to_jsonb(" row ") - '{id,created_on,changed_on,created_by_fk,changed_by_fk," names "}'::text[]"
#define PARTS(prefix, table) \
	" || coalesce((SELECT jsonb_object_agg('" prefix "' || part.id, " WITHOUT("part", "table_id") ")" \
	" FROM " table " part WHERE part.table_id = x.id), '{}')"

static const char dataset_fields[] =
	"(" WITHOUT("x", "uuid,perm,schema_perm,catalog_perm") ")"
	PARTS("column:", "table_columns") PARTS("metric:", "sql_metrics");

static const char *const dataset_lists[] = {
	TAGS("dataset") ", " LIST("owners", "user_id", "sqlatable_user WHERE table_id = x.id"),
	TAGS("dataset") ", " LIST("editors", "subject_id", "sqlatable_editors WHERE table_id = x.id"),
};

static const char theme_field[] = ", 'theme_id', x.theme_id";
static const char trash_field[] = ", 'deleted_at', x.deleted_at";

/* clang-format on */

static const char *
dashboard_sql(struct metadata *m, const char *id)
{
	const struct traits *traits = &m->user.release->traits;

	return arena_printf(m->arena,
	    "SELECT x.uuid, x.dashboard_title, jsonb_build_object(%s, %s%s%s)"
	    " FROM dashboards x WHERE x.id = %s",
	    dashboard_fields, member_fields[traits->subjects], traits->themes ? theme_field : "",
	    traits->trashed_dashboards ? trash_field : "", id);
}

static const char *
chart_sql(struct metadata *m, const char *id)
{
	const struct traits *traits = &m->user.release->traits;

	return arena_printf(m->arena,
	    "SELECT x.uuid, x.slice_name, jsonb_build_object(%s, %s%s) FROM slices x WHERE x.id = %s",
	    chart_fields, chart_member_fields[traits->subjects],
	    traits->trashed_charts ? trash_field : "", id);
}

static const char *
dataset_sql(struct metadata *m, const char *id)
{
	return arena_printf(m->arena,
	    "SELECT x.uuid, x.table_name, %s || jsonb_build_object(%s) FROM tables x WHERE x.id = %s",
	    dataset_fields, dataset_lists[m->user.release->traits.subjects], id);
}

const char *
image_dashboard_sql(struct metadata *m)
{
	return dashboard_sql(m, "$1::int");
}

const char *
image_chart_sql(struct metadata *m)
{
	return chart_sql(m, "$1::int");
}

const char *
image_dataset_sql(struct metadata *m)
{
	return dataset_sql(m, "$1::int");
}

const struct image_kind image_kinds[] = {
	{ "dashboard", "dashboards", "dashboard_title", dashboard_sql },
	{ "chart", "slices", "slice_name", chart_sql },
	{ "dataset", "tables", "table_name", dataset_sql },
	{ NULL },
};

const struct image_kind *
image_kind_named(const char *name)
{
	const struct image_kind *kind = image_kinds;

	while (kind->name != NULL && strcmp(kind->name, name) != 0)
		kind++;
	return kind->name != NULL ? kind : NULL;
}
