/* As in Superset, a deleted chart keeps its place in layouts, where the page shows a notice. */
#include "superset/model/chart.h"
#include "superset/store/parameters.h"
#include "superset/store/statement_parts.h"
#include "superset/write/chart.h"
#include "superset/write/image.h"
#include "superset/write/removable.h"

/* clang-format off */

#define PLACES(chart) \
	"coalesce(o.position_json ~ ('\"chartId\"\\s*:\\s*\"?' || (" chart ") || '\\D'), false)"

static const struct dependent dependents[] = {
	{ "slice_user", "slice_id", BEFORE_SUBJECTS,
	  .other_table = "ab_user", "user_id", "owners", .names_editors = true },
	{ "chart_editors", "chart_id", WITH_SUBJECTS,
	  .other_table = "subjects", "subject_id", "editors", .names_editors = true },
	{ "chart_viewers", "chart_id", WITH_SUBJECTS,
	  .other_table = "subjects", "subject_id", "viewers", .names_viewers = true },

	/* It does not return to a dashboard whose editors have since removed its place. */
	{ "dashboard_slices", "slice_id", IN_EVERY_SCHEMA,
	  .other_table = "dashboards", "dashboard_id", "places on dashboards",
	  .noted = "jsonb_build_object('was_placed', (SELECT " PLACES("x.slice_id")
		   " FROM dashboards o WHERE o.id = x.dashboard_id))",
	  .returns_if = "(r ->> 'was_placed' = 'false' OR " PLACES("r ->> 'slice_id'") ")" },
	{ "tagged_object", "object_id", IN_EVERY_SCHEMA,
	  .other_table = "tag", "tag_id", "tags",
	  .condition = "x.object_type::text = 'chart'" },
	{ NULL },
};

#define ITS_DASHBOARDS \
	" dashboard_slices l JOIN dashboards d ON d.id = l.dashboard_id" \
	" WHERE l.slice_id = $1 {live_dashboard}"

static const char effect_sql[] =
	"SELECT format('The chart was on %s dashboard(s), which now show a notice in its place.',"
	" count(*)) || CASE WHEN bool_or(NOT EXISTS (SELECT FROM" CHARTS
	"  WHERE ds.dashboard_id = d.id AND s.id <> $1 {counted_chart}))"
	" THEN ' It was the last chart of a dashboard. Unless roles or viewers restrict it, Superset"
	" opens a dashboard without charts for any user.' ELSE '' END"
	" FROM" ITS_DASHBOARDS " HAVING count(*) > 0";

static const char has_dataset_sql[] = "SELECT EXISTS (SELECT FROM tables WHERE id = $1::bigint)";

/* clang-format on */

static void *
find(struct metadata *m, int64_t id)
{
	return chart_find_to_change(m, str_from(parameter_id(m->arena, id)));
}

static struct live_object
find_live(struct metadata *m, struct str identifier)
{
	const struct saved_chart *found = chart_find_to_change(m, identifier);

	if (found == NULL)
		return (struct live_object){ 0 };
	return (struct live_object){ found->id, found->uuid, found->is_editor };
}

static const char *
image_sql(struct metadata *m)
{
	return removable_image_sql(m, &removable_chart);
}

static bool
has_trash(const struct traits *traits)
{
	return traits->trashed_charts;
}

static bool
may_read_data(struct metadata *m, const struct json *image)
{
	const struct json *dataset = json_given(image, "datasource_id");

	return dataset == NULL ||
	    (json_has_text(image, "datasource_type", "table") &&
		removable_may_read(m, JSON_ARRAY_OF(m->arena, dataset), NULL));
}

/* Lists go by a chart's copies of its dataset's permission names, so stale ones must not return. */
static void
adjust(struct removal *r, struct json *image)
{
	const char *dataset = json_scalar_text(json_get(image, "datasource_id")).ptr;

	if (r->uses_trash)
		return;
	if (removable_has_viewers(r->kind, r->image) && !removable_has_viewers(r->kind, image))
		json_push_cstr(r->warnings,
		    "None of the chart's viewers is left, so anyone who may read its dataset can open it.");
	if (!json_has_text(image, "datasource_type", "table"))
		return;
	json_put(image, "perm", NULL);
	json_put(image, "schema_perm", NULL);
	json_put(image, "catalog_perm", NULL);
	if (!str_is(metadata_read_one(r->metadata, PG_PREPARED(has_dataset_sql, dataset)), "t"))
		json_push_cstr(r->warnings,
		    "The chart's dataset no longer exists. It shows nothing until an admin gives it another.");
}

static void
finish(struct removal *r)
{
	chart_copy_permissions(r->metadata, parameter_id(r->metadata->arena, r->id));
}

#define KIND(image) \
	{ \
		.name = "chart", .lock_sql = "SELECT false FROM slices WHERE id = $1 FOR UPDATE", \
		.image_sql = (image), .find = find, .check = removable_check \
	}

const struct removable removable_chart = {
	.class_name = "Chart",
	.table = "slices",
	.name_column = "slice_name",
	.writes = WRITES_DELETIONS,
	.dependents = dependents,
	.for_good = KIND(image_sql),
	.to_trash = KIND(image_chart_sql),
	.has_trash = has_trash,
	.find_live = find_live,
	.alias = "s",
	.edits_sql = EDITS_CHART,
	.report_key = "chart_id",
	.users_sql = "SELECT 'The chart is on a dashboard.' FROM" ITS_DASHBOARDS " LIMIT 1",
	.effect_sql = effect_sql,
	.may_read_data = may_read_data,
	.adjust = adjust,
	.finish = finish,
};
