#include <ctype.h>

#include "engine/mysql/cell.h"
#include "engine/time_cell.h"

#define BINARY_CHARSET 63

/* ZEROFILL pads a number. */
static struct cell
number_cell(struct arena *arena, struct str text)
{
	while (text.len > 1 && text.ptr[0] == '0' && isdigit((unsigned char)text.ptr[1]))
		text = str_slice(text, 1, text.len);
	return (struct cell){ .kind = CELL_NUMBER, .text = arena_str(arena, text) };
}

static struct cell
text_cell(struct arena *arena, struct str text)
{
	return str_is_utf8(text) ?
	    (struct cell){ .kind = CELL_TEXT, .text = arena_str(arena, text) } :
	    (struct cell){ .kind = CELL_OTHER };
}

struct cell
mysql_cell(struct arena *arena, const MYSQL_FIELD *field, struct str text)
{
	if (text.ptr == NULL)
		return (struct cell){ .kind = CELL_NULL };
	if (text.len > CELL_MAX_BYTES)
		return (struct cell){ .kind = CELL_OVERSIZED };
	switch (field->type) {
	case MYSQL_TYPE_TINY:
	case MYSQL_TYPE_SHORT:
	case MYSQL_TYPE_INT24:
	case MYSQL_TYPE_LONG:
	case MYSQL_TYPE_LONGLONG:
	case MYSQL_TYPE_YEAR:
	case MYSQL_TYPE_FLOAT:
	case MYSQL_TYPE_DOUBLE:
	case MYSQL_TYPE_DECIMAL:
	case MYSQL_TYPE_NEWDECIMAL:
		return number_cell(arena, text);
	case MYSQL_TYPE_DATE:
	case MYSQL_TYPE_DATETIME:
	case MYSQL_TYPE_TIMESTAMP:
		/* Python has no year 0; nor a month or day 0, which time_cell() refuses. */
		return str_starts(text, "0000") ? (struct cell){ .kind = CELL_OTHER } :
						  time_cell(arena, text.ptr, false);
	case MYSQL_TYPE_JSON:
		return text_cell(arena, text);
	case MYSQL_TYPE_STRING: /* also ENUM and SET */
	case MYSQL_TYPE_VAR_STRING:
	case MYSQL_TYPE_VARCHAR:
	case MYSQL_TYPE_TINY_BLOB:
	case MYSQL_TYPE_BLOB:
	case MYSQL_TYPE_MEDIUM_BLOB:
	case MYSQL_TYPE_LONG_BLOB:
		return field->charsetnr != BINARY_CHARSET ? text_cell(arena, text) :
							    (struct cell){ .kind = CELL_OTHER };
	default:
		return (struct cell){ .kind = CELL_OTHER };
	}
}
