#include "superset/access/access.h"
#include "superset/model/controls.h"
#include "superset/store/parameters.h"
#include "superset/store/statement_parts.h"
#include "superset/write/image.h"
#include "superset/write/removable.h"

/* clang-format off */

static const struct dependent dependents[] = {
	{ "dashboard_user", "dashboard_id", BEFORE_SUBJECTS,
	  .other_table = "ab_user", "user_id", "owners", .names_editors = true },
	{ "dashboard_roles", "dashboard_id", BEFORE_SUBJECTS,
	  .other_table = "ab_role", "role_id", "roles", .names_viewers = true },
	{ "dashboard_editors", "dashboard_id", WITH_SUBJECTS,
	  .other_table = "subjects", "subject_id", "editors", .names_editors = true },
	{ "dashboard_viewers", "dashboard_id", WITH_SUBJECTS,
	  .other_table = "subjects", "subject_id", "viewers", .names_viewers = true },
	{ "dashboard_slices", "dashboard_id", IN_EVERY_SCHEMA,
	  .other_table = "slices", "slice_id", "charts" },
	{ "embedded_dashboards", "dashboard_id", .schema = IN_EVERY_SCHEMA },
	{ "tagged_object", "object_id", IN_EVERY_SCHEMA,
	  .other_table = "tag", "tag_id", "tags",
	  .condition = "x.object_type::text = 'dashboard'" },
	{ NULL },
};

static const char slug_is_taken_sql[] =
	"SELECT EXISTS (SELECT FROM dashboards d"
	" WHERE d.slug = $2 AND d.id <> $1 AND {dashboard_deleted_at} IS NULL)";

static const char has_theme_sql[] = "SELECT EXISTS (SELECT FROM themes WHERE id = $1::bigint)";

/* clang-format on */

static void *
find(struct metadata *m, int64_t id)
{
	return dashboard_find_by_id(m, id);
}

static struct live_object
find_live(struct metadata *m, struct str identifier)
{
	const struct dashboard *found = dashboard_find_row(m, identifier);

	if (found == NULL)
		return (struct live_object){ 0 };
	return (
	    struct live_object){ found->id, found->uuid, found->acl.is_owner || m->user.is_admin };
}

static const char *
image_sql(struct metadata *m)
{
	return removable_image_sql(m, &removable_dashboard);
}

static bool
has_trash(const struct traits *traits)
{
	return traits->trashed_dashboards;
}

/* A dashboard lends the datasets of its charts and filters to its viewers and guests. */
static bool
may_read_data(struct metadata *m, const struct json *image)
{
	struct str text = str_trim(json_get_str(image, "json_metadata"), STR_BLANKS);
	const struct json *settings = NULL;

	if (!removable_has_viewers(&removable_dashboard, image) &&
	    json_count(removable_rows(image, "embedded_dashboards")) == 0)
		return true;
	if (text.len > 0 && (settings = json_read(m->arena, text, NULL)) == NULL)
		return false;
	return removable_may_read(
	    m, controls_datasets(m->arena, settings), json_get(image, "charts"));
}

static void
free_slug(struct removal *r, struct json *image)
{
	struct metadata *m = r->metadata;
	const char *slug = json_get_cstr(image, "slug");
	const char *params[] = { parameter_id(m->arena, r->id), slug };
	const char *sql = statements_fill(m->arena, &m->user.release->sql.gaps, slug_is_taken_sql);

	if (slug == NULL || !str_is(metadata_read_one(m, PG_STATEMENT(sql, params)), "t"))
		return;
	json_push_printf(
	    r->warnings, "Another dashboard now has the slug \"%s\", so this one has none.", slug);
	json_put(image, "slug", NULL);
	if (r->uses_trash)
		transaction_add(
		    m, PG_PREPARED("UPDATE dashboards SET slug = NULL WHERE id = $1", params[0]));
}

/* Its viewers, or else its charts, decide who may open a dashboard.  Without them, more may. */
static void
keep_closed(struct removal *r, struct json *image)
{
	const char *effect;

	if (json_count(removable_rows(r->image, "dashboard_slices")) > 0 &&
	    json_count(removable_rows(image, "dashboard_slices")) == 0)
		effect = "none of its charts is left to limit who may open it";
	else if (removable_has_viewers(r->kind, r->image) && !removable_has_viewers(r->kind, image))
		effect = "none of the roles or viewers to whom it was limited is left";
	else
		return;
	json_put_bool(image, "published", false);
	json_push_printf(r->warnings, "The dashboard returns unpublished, because %s.%s", effect,
	    r->metadata->user.release->traits.subjects ?
		"" :
		" Until it has roles, more users than before may be able to open it by its UUID.");
}

static void
adjust(struct removal *r, struct json *image)
{
	const char *theme = json_scalar_text(json_get(image, "theme_id")).ptr;

	free_slug(r, image);
	if (r->uses_trash)
		return;
	keep_closed(r, image);
	if (theme != NULL && r->metadata->user.release->traits.themes &&
	    !str_is(metadata_read_one(r->metadata, PG_PREPARED(has_theme_sql, theme)), "t")) {
		json_put(image, "theme_id", NULL);
		json_push_cstr(r->warnings, "Its theme no longer exists, and is left out.");
	}
}

#define KIND(image) \
	{ \
		.name = "dashboard", \
		.lock_sql = "SELECT false FROM dashboards WHERE id = $1 FOR UPDATE", \
		.image_sql = (image), .find = find, .check = removable_check \
	}

const struct removable removable_dashboard = {
	.class_name = "Dashboard",
	.table = "dashboards",
	.name_column = "dashboard_title",
	.writes = WRITES_DELETIONS,
	.dependents = dependents,
	.for_good = KIND(image_sql),
	.to_trash = KIND(image_dashboard_sql),
	.has_trash = has_trash,
	.find_live = find_live,
	.alias = "d",
	.edits_sql = EDITS_DASHBOARD,
	.report_key = "dashboard_id",
	.holders_sql = "SELECT 'The dashboard is the welcome page of a user.' FROM user_attribute"
		       " WHERE welcome_dashboard_id = $1 LIMIT 1",
	.users_sql = "SELECT 'The dashboard is embedded.' FROM embedded_dashboards"
		     " WHERE dashboard_id = $1 LIMIT 1",
	.may_read_data = may_read_data,
	.adjust = adjust,
};
