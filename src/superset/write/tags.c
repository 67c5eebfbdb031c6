#include "superset/write/tags.h"

/* clang-format off */

/* $4 is whether TAGGING_SYSTEM is on.  If that is not known, the tags that it makes show it. */
#define TAGGING \
	"coalesce($4::boolean, EXISTS (SELECT FROM tag WHERE type::text IN ('type', 'owner', 'editor')))"

#define IMPLIED(object, type, names) { \
	"INSERT INTO tag (name, type, " AUDIT_COLUMNS ")" \
	" SELECT name, '" type "', " AUDIT " FROM (" names ") AS w (name) WHERE " TAGGING \
	" AND NOT EXISTS (SELECT FROM tag g WHERE g.name = w.name) ORDER BY name ON CONFLICT DO NOTHING", \
	ATTACH(object, "g.type::text = '" type "' AND g.name IN (" names ") AND " TAGGING), \
	DETACH(object, "g.type::text = '" type "' AND g.name NOT IN (" names ")") }

static const struct {
	const char *create, *attach, *detach;
} statements[] = {
	[TAGS_CHART_TYPE] = IMPLIED("chart", "type", "SELECT 'type:chart' FROM slices WHERE id = $1::int"),
	[TAGS_CHART_OWNERS] = IMPLIED("chart", "owner", "SELECT 'owner:' || user_id FROM slice_user"
	    " WHERE slice_id = $1::int AND user_id IS NOT NULL"),
	[TAGS_DASHBOARD_TYPE] = IMPLIED("dashboard", "type",
	    "SELECT 'type:dashboard' FROM dashboards WHERE id = $1::int"),
	[TAGS_DASHBOARD_OWNERS] = IMPLIED("dashboard", "owner", "SELECT 'owner:' || user_id"
	    " FROM dashboard_user WHERE dashboard_id = $1::int AND user_id IS NOT NULL"),
	[TAGS_DASHBOARD_EDITORS] = IMPLIED("dashboard", "editor", "SELECT 'editor:' || j.user_id"
	    " FROM dashboard_editors e JOIN subjects j ON j.id = e.subject_id"
	    " WHERE e.dashboard_id = $1::int AND j.user_id IS NOT NULL"),
};

/* clang-format on */

void
tags_update(struct metadata *m, enum implied_tags tags, const char *object_id, const char *now)
{
	static const char *const flags[] = {
		[FEATURE_UNSTATED] = NULL, [FEATURE_ON] = "true", [FEATURE_OFF] = "false"
	};
	const char *params[] = { object_id, now, m->user.id.ptr,
		flags[m->user.options->features.tagging] };

	transaction_add(m, PG_STATEMENT(statements[tags].create, params));
	transaction_add(m, PG_STATEMENT(statements[tags].attach, params));
	transaction_add(m, PG_PREPARED(statements[tags].detach, object_id));
}
