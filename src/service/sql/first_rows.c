#include <ctype.h>

#include "engine/engine.h"
#include "engine/standard_sql.h"
#include "service/sql/first_rows.h"

/* An engine that facetd queries has a dialect to quote its names, and is in neither list. */
#define WITH_BACKTICKS "ascend databricks doris drill hive impala spark starrocks"

/* These store plain names in capitals, which Superset shows in lower case. */
#define WITH_CAPITALS "db2 exa firebird hana oracle snowflake"

static void
add_name(struct buf *out, const struct database *database, struct str name)
{
	const struct dialect *dialect = dialect_of(database);
	struct str engine = database_engine(database);
	struct buf plain = { .arena = out->arena };

	if (dialect != NULL) {
		dialect->write_identifier(out, name);
		return;
	}
	if (str_is(engine, "bigquery")) {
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
first_rows_sql(struct arena *arena, const struct database *database, struct str schema,
    struct str table, int rows)
{
	struct str engine = database_engine(database);
	bool has_top = str_has_word(STR("mssql teradatasql"), " ", engine);
	struct buf out = { .arena = arena };

	buf_puts(&out, "SELECT ");
	if (has_top)
		buf_printf(&out, "TOP %d ", rows);
	buf_puts(&out, "*\nFROM ");
	if (schema.len > 0) {
		add_name(&out, database, schema);
		buf_putc(&out, '.');
	}
	add_name(&out, database, table);
	if (str_has_word(STR("db2 firebird oracle"), " ", engine))
		buf_printf(&out, "\nFETCH FIRST %d ROWS ONLY", rows);
	else if (!has_top)
		buf_printf(&out, "\nLIMIT %d", rows);
	return buf_str(&out);
}
