#include <ctype.h>

#include "engine/standard_sql.h"
#include "service/sql/first_rows.h"

#define WITH_BACKTICKS "ascend databricks doris drill hive impala mariadb mysql spark starrocks"

/* These store plain names in capitals, which Superset shows in lower case. */
#define WITH_CAPITALS "db2 exa firebird hana oracle snowflake"

static void
add_name(struct buf *out, struct str engine, struct str name)
{
	struct buf plain = { .arena = out->arena };

	if (str_is(engine, "bigquery") || str_starts(engine, "clickhouse")) {
		buf_putc(out, '`');
		buf_add_escaped(out, name, "`\\");
		buf_putc(out, '`');
		return;
	}
	if (str_has_word(STR(WITH_CAPITALS), " ", engine) &&
	    str_is_made_of(
		arena_cstr(out->arena, name), "abcdefghijklmnopqrstuvwxyz_" STR_DIGITS)) {
		for (size_t i = 0; i < name.len; i++)
			buf_putc(&plain, (char)toupper((unsigned char)name.ptr[i]));
		name = buf_str(&plain);
	}
	standard_quote(out, str_has_word(STR(WITH_BACKTICKS), " ", engine) ? '`' : '"', name);
}

struct str
first_rows_sql(
    struct arena *arena, struct str engine, struct str schema, struct str table, int rows)
{
	bool has_top = str_has_word(STR("mssql teradatasql"), " ", engine);
	struct buf out = { .arena = arena };

	buf_puts(&out, "SELECT ");
	if (has_top)
		buf_printf(&out, "TOP %d ", rows);
	buf_puts(&out, "*\nFROM ");
	if (schema.len > 0) {
		add_name(&out, engine, schema);
		buf_putc(&out, '.');
	}
	add_name(&out, engine, table);
	if (str_has_word(STR("db2 firebird oracle"), " ", engine))
		buf_printf(&out, "\nFETCH FIRST %d ROWS ONLY", rows);
	else if (!has_top)
		buf_printf(&out, "\nLIMIT %d", rows);
	return buf_str(&out);
}
