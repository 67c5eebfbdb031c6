#include "superset/model/model.h"
#include "superset/store/dataset_parts.h"
#include "superset/store/statement_parts.h"
#include "superset/store/visible.h"

/* clang-format off */

#define SHOWN FIELD_SHOWN
#define BRIEF (FIELD_SHOWN | FIELD_BRIEF)
#define DETAIL (FIELD_SHOWN | FIELD_DETAIL)
#define ALWAYS (FIELD_SHOWN | FIELD_BRIEF | FIELD_DETAIL)
#define SORTS FIELD_SORTS
#define SEARCHED FIELD_SEARCHED
#define FILTERS FIELD_FILTERS
#define DATA_MODEL (FIELD_SHOWN | FIELD_DATA_MODEL)

#define BACKEND "substring(b.sqlalchemy_uri FROM '^(\\w+)[\\w+]*://')"

#define ID(x) { "id", FIELD_INTEGER, ALWAYS | SORTS, "Its number", .sql = x ".id" }

#define TIMES(x) \
	{ "changed_on", FIELD_TIME, BRIEF | SORTS, "When it last changed", .sql = x ".changed_on" }, \
	{ "changed_on_humanized", FIELD_TEXT, BRIEF, "How long ago it last changed", \
	  ISO(x ".changed_on"), .form = FORM_HUMANIZED }, \
	{ "created_on", FIELD_TIME, SHOWN | SORTS, "When it was made", .sql = x ".created_on" }, \
	{ "created_on_humanized", FIELD_TEXT, SHOWN, "How long ago it was made", \
	  ISO(x ".created_on"), .form = FORM_HUMANIZED }

/* People can be filtered by, and are never shown. */
#define COMMON(x, kind, key) \
	TIMES(x), \
	{ "deleted_at", FIELD_TIME, SHOWN, "When it went into the trash", \
	  .sql = "{" kind "_deleted_at}" }, \
	{ "tags", FIELD_LIST, SHOWN, "Its tags", \
	  .sql = "ARRAY(SELECT json_build_object('id', g.id, 'name', g.name, 'type', g.type," \
		 " 'description', g.description) FROM" TAGS_OF(kind, x ".id") " ORDER BY g.id)" }, \
	{ "editor", FIELD_INTEGER, FILTERS, .sql = "{editing_user}", \
	  .in_values = "{" kind "_editors} o WHERE o." key " = " x ".id" }, \
	{ "created_by_fk", FIELD_INTEGER, FILTERS, .sql = x ".created_by_fk" }, \
	{ "changed_by_fk", FIELD_INTEGER, FILTERS, .sql = x ".changed_by_fk" }

#define PROVENANCE(x) \
	{ "certified_by", FIELD_TEXT, BRIEF, "Who vouches for it", .sql = x ".certified_by" }, \
	{ "certification_details", FIELD_TEXT, BRIEF, "What they vouch for", \
	  .sql = x ".certification_details" }, \
	{ "uuid", FIELD_UUID, SHOWN, "Its UUID", .sql = x ".uuid" }, \
	{ "is_managed_externally", FIELD_BOOLEAN, SHOWN, "Whether it is edited outside Superset", \
	  .sql = x ".is_managed_externally" }, \
	{ "external_url", FIELD_TEXT, SHOWN, "Where it is edited, if so", .sql = x ".external_url" }

static const struct model_field dashboard_fields[] = {
	ID("d"),
	{ "dashboard_title", FIELD_TEXT, BRIEF | SORTS | SEARCHED | FILTERS, "Its title",
	  .sql = "d.dashboard_title" },
	{ "slug", FIELD_TEXT, BRIEF | SORTS | SEARCHED, "Its name in links",
	  .sql = "coalesce(d.slug, '')" },
	{ "description", FIELD_TEXT, BRIEF, "What it is for", .sql = "d.description" },
	{ "url", FIELD_TEXT, BRIEF, "A link to it", "coalesce(nullif(d.slug, ''), d.id::text)",
	  .form = FORM_DASHBOARD_LINK },
	{ "published", FIELD_BOOLEAN, SHOWN | SORTS | FILTERS, "False for a draft",
	  .sql = "coalesce(d.published, false)" },
	{ "css", FIELD_TEXT, SHOWN, "Its style sheet", .sql = "d.css" },
	{ "chart_count", FIELD_INTEGER, SHOWN, "How many charts it has",
	  .sql = "(SELECT count(*) FROM" CHARTS " WHERE ds.dashboard_id = d.id {live_chart})" },
	{ "favorite", FIELD_BOOLEAN, FILTERS,
	  .sql = "EXISTS (SELECT FROM favstar f JOIN me ON me.id = f.user_id"
		 " WHERE f.class_name = 'Dashboard' AND f.obj_id = d.id)" },
	PROVENANCE("d"),
	COMMON("d", "dashboard", "dashboard_id"),
	{ NULL },
};

static const struct model_field chart_fields[] = {
	ID("s"),
	{ "slice_name", FIELD_TEXT, BRIEF | SORTS | SEARCHED | FILTERS, "Its name",
	  .sql = "s.slice_name" },
	{ "viz_type", FIELD_TEXT, BRIEF | SORTS | FILTERS, "Its type", .sql = "s.viz_type" },
	{ "description", FIELD_TEXT, BRIEF | SORTS | SEARCHED, "What it shows",
	  .sql = "s.description" },
	{ "url", FIELD_TEXT, BRIEF, "A link to it", "s.id", .form = FORM_CHART_LINK },
	{ "cache_timeout", FIELD_INTEGER, SHOWN, "Seconds for which Superset keeps its data",
	  .sql = "s.cache_timeout" },
	{ "datasource_id", FIELD_INTEGER, DATA_MODEL | FILTERS | FIELD_KEY, "The ID of its SQL dataset",
	  .sql = "CASE WHEN s.datasource_type = 'table' THEN s.datasource_id END" },
	{ "datasource_name", FIELD_TEXT, DATA_MODEL | FILTERS, "That dataset, as schema.table",
	  .sql = DATASET_NAME },
	{ "datasource_type", FIELD_TEXT, DATA_MODEL, "`table` for a SQL dataset",
	  .sql = "s.datasource_type" },
	{ "form_data", FIELD_OBJECT, DATA_MODEL, "Its settings in Explore", .sql = "s.params" },
	{ "params", FIELD_TEXT, DATA_MODEL, "Those settings as stored", .sql = "s.params" },
	{ "query_context", FIELD_TEXT, DATA_MODEL, "Its saved queries", .sql = "s.query_context" },
	{ "perm", FIELD_TEXT, DATA_MODEL, "Its dataset's permission", .sql = "s.perm" },
	{ "schema_perm", FIELD_TEXT, DATA_MODEL, "Its schema's permission", .sql = "s.schema_perm" },
	{ "catalog_perm", FIELD_TEXT, DATA_MODEL, "Its catalog's permission", .sql = "s.catalog_perm" },
	{ "dashboards", FIELD_INTEGER, FILTERS, .sql = "d.id",
	  .in_values = "dashboard_slices ds JOIN dashboards d ON d.id = ds.dashboard_id"
		   " WHERE ds.slice_id = s.id {live_dashboard}" },
	PROVENANCE("s"),
	COMMON("s", "chart", "{chart_key}"),
	{ NULL },
};

static const struct model_field dataset_fields[] = {
	ID("t"),
	{ "table_name", FIELD_TEXT, ALWAYS | SORTS | SEARCHED | FILTERS, "Its name",
	  .sql = "t.table_name" },
	{ "schema", FIELD_TEXT, ALWAYS | SORTS | SEARCHED | FILTERS, "Its schema",
	  .sql = "t.schema" },
	{ "database_name", FIELD_TEXT, ALWAYS | FILTERS, "Its database",
	  .sql = "b.database_name" },
	{ "database_id", FIELD_INTEGER, DETAIL, "That database's ID", .sql = "b.id" },
	{ "database_backend", FIELD_TEXT, SHOWN, "That database's engine", .sql = BACKEND },
	{ "uuid", FIELD_UUID, DETAIL | FILTERS, "Its UUID", .sql = "t.uuid" },
	{ "is_virtual", FIELD_BOOLEAN, DETAIL, "Whether it is a query rather than a table",
	  .sql = "coalesce(t.sql, '') <> ''" },
	{ "description", FIELD_TEXT, ALWAYS | SEARCHED, "What it holds",
	  .sql = "t.description" },
	{ "main_dttm_col", FIELD_TEXT, DETAIL, "Its main time column", .sql = "t.main_dttm_col" },
	{ "sql", FIELD_TEXT, DETAIL | SEARCHED, "Its query, if it is virtual", .sql = "t.sql" },
	{ "url", FIELD_TEXT, DETAIL, "A link to it in Explore", "t.id", .form = FORM_DATASET_LINK },
	{ "columns", FIELD_LIST, DETAIL, "Its columns",
	  .sql = "ARRAY(SELECT json_build_object('column_name', c.column_name,"
		 " 'verbose_name', c.verbose_name, 'type', c.type, 'is_dttm', c.is_dttm,"
		 " 'groupby', c.groupby, 'filterable', c.filterable, 'description', c.description)"
		 " FROM" COLUMNS_OF("id, table_id, column_name, verbose_name, type, is_dttm,"
		     " groupby, filterable, description", MODEL_IDS)
		 " c WHERE c.table_id = t.id ORDER BY c.id)" },
	{ "metrics", FIELD_LIST, DETAIL, "Its saved metrics",
	  .sql = "ARRAY(SELECT json_build_object('metric_name', c.metric_name,"
		 " 'verbose_name', c.verbose_name, 'expression', c.expression,"
		 " 'description', c.description, 'd3format', c.d3format)"
		 " FROM" METRICS_OF("id, table_id, metric_name, verbose_name, expression,"
		     " description, d3format", MODEL_IDS)
		 " c WHERE c.table_id = t.id ORDER BY c.id)" },
	{ "certified_by", FIELD_TEXT, BRIEF, "Who vouches for it", "t.extra",
	  .form = FORM_CERTIFIER },
	{ "certification_details", FIELD_TEXT, BRIEF, "What they vouch for", "t.extra",
	  .form = FORM_CERTIFICATION },
	{ "schema_perm", FIELD_TEXT, SHOWN, "Its schema's permission", .sql = "t.schema_perm" },
	{ "offset", FIELD_INTEGER, SHOWN, "Hours added to its times", .sql = "t.offset" },
	{ "cache_timeout", FIELD_INTEGER, SHOWN, "Seconds for which Superset keeps its data",
	  .sql = "t.cache_timeout" },
	{ "params", FIELD_OBJECT, SHOWN, "Its stored settings", .sql = "t.params" },
	{ "template_params", FIELD_OBJECT, SHOWN, "Values for its templates",
	  .sql = "t.template_params" },
	{ "extra", FIELD_OBJECT, SHOWN, "Its certification and warning", .sql = "t.extra" },
	{ "is_favorite", FIELD_BOOLEAN, SHOWN, "Null, since datasets cannot be starred",
	  .sql = "NULL::boolean" },
	COMMON("t", "dataset", "table_id"),
	{ NULL },
};

#define DATABASE_FLAG(name, flags, description) \
	{ name, FIELD_BOOLEAN, flags, description, .sql = "coalesce(b." name ", false)" }

/* The URI and `extra' say how to connect, so no field shows them. */
static const struct model_field database_fields[] = {
	ID("b"),
	{ "database_name", FIELD_TEXT, BRIEF | SORTS | SEARCHED | FILTERS, "Its name",
	  .sql = "b.database_name" },
	{ "uuid", FIELD_UUID, SHOWN, "Its UUID", .sql = "b.uuid" },
	{ "backend", FIELD_TEXT, BRIEF, "Its engine", .sql = BACKEND },
	DATABASE_FLAG("expose_in_sqllab", BRIEF | FILTERS, "Whether SQL Lab offers it"),
	DATABASE_FLAG("allow_ctas", SHOWN, "Whether SQL Lab may make tables of results"),
	DATABASE_FLAG("allow_cvas", SHOWN, "Whether SQL Lab may make views of queries"),
	DATABASE_FLAG("allow_dml", SHOWN, "Whether SQL Lab may change its data"),
	DATABASE_FLAG("allow_file_upload", SHOWN | FILTERS, "Whether files may be loaded into it"),
	DATABASE_FLAG("allow_run_async", SHOWN, "Whether SQL Lab runs its queries in the background"),
	DATABASE_FLAG("impersonate_user", SHOWN, "Whether Superset connects as each user"),
	DATABASE_FLAG("is_managed_externally", SHOWN, "Whether it is edited outside Superset"),
	{ "external_url", FIELD_TEXT, SHOWN, "Where it is edited, if so", .sql = "b.external_url" },
	{ "cache_timeout", FIELD_INTEGER, SHOWN, "Seconds for which Superset keeps its data",
	  .sql = "b.cache_timeout" },
	{ "configuration_method", FIELD_TEXT, SHOWN, "Which of Superset's forms set it up",
	  .sql = "b.configuration_method" },
	{ "force_ctas_schema", FIELD_TEXT, SHOWN, "The schema for tables made of results",
	  .sql = "b.force_ctas_schema" },
	{ "created_by_fk", FIELD_INTEGER, FILTERS, .sql = "b.created_by_fk" },
	{ "changed_by_fk", FIELD_INTEGER, FILTERS, .sql = "b.changed_by_fk" },
	TIMES("b"),
	{ NULL },
};

static const struct model_field report_fields[] = {
	ID("r"),
	{ "name", FIELD_TEXT, BRIEF | SORTS | SEARCHED | FILTERS, .description = "Its name" },
	{ "description", FIELD_TEXT, SHOWN | SEARCHED, .description = "What it is for" },
	{ "type", FIELD_TEXT, BRIEF | SORTS | FILTERS, .description = "Alert or Report" },
	{ "active", FIELD_BOOLEAN, BRIEF | SORTS | FILTERS, .description = "Whether it runs" },
	{ "crontab", FIELD_TEXT, BRIEF, .description = "When it runs" },
	{ "dashboard_id", FIELD_INTEGER, SHOWN | FILTERS, .description = "The dashboard it sends" },
	{ "chart_id", FIELD_INTEGER, SHOWN | FILTERS, .description = "The chart it sends" },
	TIMES("r"),
	{ NULL },
};

static const struct model_field user_fields[] = {
	ID("u"),
	{ "username", FIELD_TEXT, BRIEF | SORTS | SEARCHED | FILTERS, .sql = "u.username" },
	{ "first_name", FIELD_TEXT, BRIEF, .sql = "u.first_name" },
	{ "last_name", FIELD_TEXT, BRIEF, .sql = "u.last_name" },
	{ "name", FIELD_TEXT, SEARCHED, .sql = "u.first_name || ' ' || u.last_name" },
	{ "email", FIELD_TEXT, SEARCHED, .sql = "u.email" },
	{ NULL },
};

static const struct model_field role_fields[] = {
	ID("r"),
	{ "name", FIELD_TEXT, BRIEF | SORTS | SEARCHED | FILTERS, .sql = "r.name" },
	{ NULL },
};

static const struct model_field tag_fields[] = {
	ID("g"),
	{ "name", FIELD_TEXT, BRIEF | SORTS | SEARCHED | FILTERS, .sql = "g.name" },
	{ "type", FIELD_TEXT, BRIEF | FILTERS, .sql = "g.type::text" },
	{ "description", FIELD_TEXT, BRIEF, .sql = "g.description" },
	TIMES("g"),
	{ NULL },
};

static const struct model_field saved_query_fields[] = {
	ID("q"),
	{ "uuid", FIELD_UUID, ALWAYS, .sql = "q.uuid" },
	{ "label", FIELD_TEXT, ALWAYS | SORTS | SEARCHED | FILTERS, .sql = "q.label" },
	{ "db_id", FIELD_INTEGER, ALWAYS | SORTS | FILTERS, .sql = "q.db_id" },
	{ "schema", FIELD_TEXT, ALWAYS | SORTS | FILTERS, .sql = "q.schema" },
	{ "catalog", FIELD_TEXT, DETAIL | FILTERS, .sql = "q.catalog" },
	{ "sql", FIELD_TEXT, DETAIL | SEARCHED, .sql = "q.sql" },
	{ "description", FIELD_TEXT, DETAIL | SEARCHED, .sql = "q.description" },
	{ "url", FIELD_TEXT, DETAIL, .sql = "q.id", .form = FORM_SAVED_QUERY_LINK },
	{ "changed_on", FIELD_TIME, DETAIL | SORTS, .sql = "q.changed_on" },
	{ "created_on", FIELD_TIME, DETAIL | SORTS, .sql = "q.created_on" },
	{ NULL },
};

/* clang-format on */

const struct model model_dashboard = {
	.name = "dashboard",
	.plural = "dashboards",
	.class_name = "Dashboard",
	.is_listed_for_editors = true,
	.fields = dashboard_fields,
	.from = FROM_DASHBOARDS,
	.live = "(true {live_dashboard})",
	.is_edited = EDITS_DASHBOARD,
	.is_certified = "d.certified_by <> ''",
	.visible = visible_dashboards,
};

const struct model model_chart = {
	.name = "chart",
	.plural = "charts",
	.class_name = "Chart",
	.fields = chart_fields,
	.from = FROM_CHARTS,
	.live = "(true {live_chart})",
	.is_edited = EDITS_CHART,
	.is_certified = "s.certified_by <> ''",
	.visible = visible_charts,
};

/* `extra' need not be JSON, so Superset too tests it as text. */
const struct model model_dataset = {
	.name = "dataset",
	.plural = "datasets",
	.class_name = "Dataset",
	.is_data_model = true,
	.descends = true,
	.fields = dataset_fields,
	.from = FROM_DATASETS,
	.live = "(true {live_dataset})",
	.is_edited = OWNED,
	.is_certified = "strpos(t.extra, '\"certification\":') > 0",
	.visible = visible_datasets,
};

const struct model model_database = {
	.name = "database",
	.plural = "databases",
	.class_name = "Database",
	.is_data_model = true,
	.descends = true,
	.fields = database_fields,
	.from = "dbs b",
	.live = "true",
	.visible = visible_databases,
};

const struct model model_report = {
	.name = "report",
	.class_name = "ReportSchedule",
	.fields = report_fields,
};

const struct model model_user = {
	.name = "user",
	.fields = user_fields,
	.from = "ab_user u",
	.live = "u.active",
};

const struct model model_role = {
	.name = "role",
	.plural = "roles",
	.order = "name",
	.fields = role_fields,
	.from = "ab_role r",
	.live = "true",
};

const struct model model_tag = {
	.name = "tag",
	.plural = "tags",
	.order = "name",
	.fields = tag_fields,
	.from = "tag g",
	.live = OPEN_TAG,
};

/* Superset shows everyone their own, and even an admin no others. */
const struct model model_saved_query = {
	.name = "saved_query",
	.plural = "saved_queries",
	.class_name = "SavedQuery",
	.fields = saved_query_fields,
	.from = "saved_query q",
	.live = "q.created_by_fk = (SELECT id FROM me)",
};

const struct model_field *
model_find(const struct model *model, struct str name, enum field_flag flag)
{
	for (const struct model_field *field = model->fields; field->name != NULL; field++)
		if ((field->flags & flag) && str_is(name, field->name))
			return field;
	return NULL;
}

struct json *
model_names(
    struct arena *arena, const struct model *model, const struct user *user, enum field_flag flag)
{
	unsigned withheld = user_is_restricted(user) ? FIELD_DATA_MODEL : 0;
	struct json *names = json_new_array(arena);

	for (const struct model_field *field = model->fields; field->name != NULL; field++)
		if ((field->flags & flag) && !(field->flags & withheld))
			json_push_cstr(names, field->name);
	return names;
}
