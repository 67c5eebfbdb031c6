#include "service/dashboard/locate.h"
#include "base/json_merge.h"
#include "superset/access/access.h"

static const struct permalink *
if_usable(struct metadata *m, const struct permalink *permalink, const struct dashboard *dashboard)
{
	return permalink != NULL && dashboard != NULL && json_is(permalink->state, JSON_OBJECT) &&
		permalink_is_of(m->arena, permalink, dashboard) ?
	    permalink :
	    NULL;
}

const struct permalink *
locate_permalink(struct metadata *m, const struct dashboard *dashboard, struct str key)
{
	return if_usable(m, permalink_find(m, key), dashboard);
}

struct location
locate_dashboard(struct metadata *m, struct str identifier, struct str key)
{
	struct location at = {
		.by_permalink = identifier.len == 0,
		.wants_permalink = key.len > 0,
	};

	if (!at.by_permalink)
		at.dashboard = dashboard_find(m, identifier);
	if (at.dashboard == NULL) {
		const struct permalink *named =
		    permalink_find(m, identifier.len > 0 ? identifier : key);

		at.dashboard = named != NULL ? dashboard_find_by_key(m, named->dashboard) : NULL;
		at.permalink = if_usable(m, named, at.dashboard);
		at.wants_permalink = true;
	}
	if (at.dashboard != NULL && identifier.len > 0 && key.len > 0)
		at.permalink = locate_permalink(m, at.dashboard, key);
	return at;
}

bool
locate_has_two_states(struct arena *arena, const struct permalink *link, const struct json *typed)
{
	return link != NULL && json_count(typed) > 0 && !json_equal(arena, typed, link->state);
}
