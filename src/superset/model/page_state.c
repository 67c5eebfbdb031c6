#include <inttypes.h>

#include "superset/model/page_state.h"
#include "superset/model/permalink.h"
#include "superset/store/parameters.h"
#include "superset/store/statement_parts.h"
#include "superset/store/uuid.h"

static const char entry_sql[] = "SELECT" STORED_VALUE_UP_TO(
    "$4") " FROM key_value"
	  " WHERE resource = 'superset_metastore_cache' AND uuid IN ($1::uuid, $2::uuid)"
	  " AND (expires_on IS NULL OR expires_on > $3)";

static const struct json *
read_entry(struct metadata *m, struct str cache, const char *class_name, struct str key)
{
	const char *params[] = { uuid_from_name(m->arena, cache, true, key),
		uuid_from_name(m->arena, cache, false, key), parameter_now(m->arena) };

	return user_can(&m->user, "read", class_name) ?
	    stored_value_read(m, PG_STATEMENT(entry_sql, params)) :
	    NULL;
}

const struct json *
page_state_of_explore(struct metadata *m, struct str key)
{
	return read_entry(m, STR("EXPLORE_FORM_DATA_CACHE_CONFIG"), "ExploreFormDataRestApi", key);
}

const struct json *
page_state_of_dashboard(struct metadata *m, int64_t dashboard_id, struct str key)
{
	return read_entry(m, STR("FILTER_STATE_CACHE_CONFIG"), "DashboardFilterStateRestApi",
	    str_from(arena_printf(m->arena, "%" PRId64 ";%.*s", dashboard_id, STR_ARG(key))));
}
