#include "pg/rows.h"

void
pg_clear_result(void *result)
{
	PQclear(result);
}

struct pg_rows
pg_rows(const PGresult *result)
{
	return (struct pg_rows){ .result = result, .row = -1 };
}

bool
pg_next_row(struct pg_rows *rows)
{
	rows->field = 0;
	return ++rows->row < PQntuples(rows->result);
}

struct str
pg_take_str(struct pg_rows *rows)
{
	int field = rows->field++, length = PQgetlength(rows->result, rows->row, field);

	if (length == 0 && PQgetisnull(rows->result, rows->row, field))
		return STR_NONE;
	return (struct str){ PQgetvalue(rows->result, rows->row, field), (size_t)length };
}

int64_t
pg_take_int(struct pg_rows *rows)
{
	int64_t number = 0;

	str_to_int(pg_take_str(rows), &number);
	return number;
}

bool
pg_take_bool(struct pg_rows *rows)
{
	const char *text = PQgetvalue(rows->result, rows->row, rows->field++);

	return text != NULL && text[0] == 't' && text[1] == '\0';
}
