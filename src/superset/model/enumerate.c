#include "superset/model/enumerate.h"
#include "superset/store/parameters.h"

static bool
read_entry(struct metadata *m, const char *sql, const char *param, struct enumerated *entry)
{
	const char *params[] = { param };
	struct pg_rows row = metadata_query(m, PG_STATEMENT(sql, params));

	if (!pg_next_row(&row))
		return false;
	entry->id = pg_take_int(&row);
	entry->name = pg_take_str(&row);
	entry->uuid = pg_take_str(&row);
	return true;
}

bool
enumerate_next_user(struct metadata *m, struct enumerated *entry)
{
	return m->error.code == ERROR_NONE &&
	    read_entry(m, m->user.release->sql.next_user, parameter_id(m->arena, entry->id), entry);
}

bool
enumerate_next_dashboard(struct metadata *m, struct enumerated *entry)
{
	return m->error.code == ERROR_NONE &&
	    read_entry(
		m, m->user.release->sql.next_dashboard, parameter_id(m->arena, entry->id), entry);
}

bool
enumerate_find_dashboard(struct metadata *m, const char *identifier, struct enumerated *entry)
{
	return m->error.code == ERROR_NONE && str_is_utf8(str_from(identifier)) &&
	    read_entry(m, m->user.release->sql.find_dashboard, identifier, entry);
}
