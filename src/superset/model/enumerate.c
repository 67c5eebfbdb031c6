#include <inttypes.h>

#include "superset/model/enumerate.h"

static bool
read_entry(struct metadata *m, const char *sql, const char *param, struct enumerated *entry)
{
	const char *params[] = { param };
	struct pg_statement statement = PG_STATEMENT(sql, params);
	struct pg_rows row;

	if (!metadata_run(m, &statement, 1))
		return false;
	row = pg_rows(statement.rows);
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
	    read_entry(m, m->user.release->sql.next_user,
		arena_printf(m->arena, "%" PRId64, entry->id), entry);
}

bool
enumerate_next_dashboard(struct metadata *m, struct enumerated *entry)
{
	return m->error.code == ERROR_NONE &&
	    read_entry(m, m->user.release->sql.next_dashboard,
		arena_printf(m->arena, "%" PRId64, entry->id), entry);
}

bool
enumerate_find_dashboard(struct metadata *m, const char *identifier, struct enumerated *entry)
{
	return m->error.code == ERROR_NONE && str_is_utf8(str_from(identifier)) &&
	    read_entry(m, m->user.release->sql.find_dashboard, identifier, entry);
}
