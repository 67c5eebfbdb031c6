/* Writing tags.  Superset adds some by itself on each save, which name the type and the owners. */
#pragma once

#include "superset/store/transaction.h"

/* clang-format off */

/* Pieces of SQL, in which $1 is the chart or dashboard, $2 the time and $3 the user. */
#define AUDIT_COLUMNS "created_on, changed_on, created_by_fk, changed_by_fk"
#define AUDIT "$2::timestamp, $2::timestamp, $3::int, $3::int"
#define ITS_TAGS(object) \
	"o.tag_id = g.id AND o.object_type = '" object "' AND o.object_id = $1::int"

#define ATTACH(object, condition) \
	"INSERT INTO tagged_object (tag_id, object_id, object_type, " AUDIT_COLUMNS ")" \
	" SELECT g.id, $1::int, '" object "', " AUDIT " FROM tag g WHERE " condition \
	" AND NOT EXISTS (SELECT FROM tagged_object o WHERE " ITS_TAGS(object) ")" \
	" ON CONFLICT DO NOTHING"
#define DETACH(object, condition) \
	"DELETE FROM tagged_object o USING tag g WHERE " ITS_TAGS(object) " AND " condition

/* clang-format on */

enum implied_tags {
	TAGS_CHART_TYPE,
	TAGS_CHART_OWNERS,
	TAGS_DASHBOARD_TYPE,
	TAGS_DASHBOARD_OWNERS,
	TAGS_DASHBOARD_EDITORS, /* with subjects */
};

/* Queue what brings them up to date.  New ones are made only under TAGGING_SYSTEM. */
void tags_update(struct metadata *, enum implied_tags, const char *object_id, const char *now);
