#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/decimal.h"
#include "query/operand.h"
#include "timerange/time_range.h"

static const struct operand invalid = { .kind = OPERAND_INVALID }, null = { .kind = OPERAND_NULL };

static struct operand
text_operand(enum operand_kind kind, struct str text)
{
	return (struct operand){ .kind = kind, .text = text };
}

static struct operand
boolean_operand(bool truth)
{
	return (struct operand){ .kind = OPERAND_BOOLEAN, .truth = truth };
}

/* Besides JSON's numbers, Python and SQL both read such spellings as "+5", "05" and ".5". */
static struct operand
number_operand(struct arena *arena, struct str text)
{
	struct decimal number;
	const char *copy;
	char *end;

	if (decimal_parse(arena, text, &number))
		return text_operand(OPERAND_NUMBER, decimal_text(arena, &number));
	copy = arena_cstr(arena, text);
	(void)strtod(copy, &end);
	if (text.len > 0 && end == copy + text.len && strpbrk(copy, "xX(") == NULL)
		return text_operand(OPERAND_NUMBER, text);

	/* Python alone reads "1_000" and the digits of other scripts. */
	return (end != copy && *end == '_') || !str_is_ascii(text) ? invalid : null;
}

struct operand
operand_literal(struct arena *arena, const struct json *value)
{
	struct str text = json_scalar_text(value);

	switch (json_kind(value)) {
	case JSON_NULL:
		return null;
	case JSON_BOOL:
		return boolean_operand(json_is_true(value));
	case JSON_NUMBER:
		return number_operand(arena, text);
	case JSON_STRING:
		return str_is_utf8(text) ? text_operand(OPERAND_TEXT, text) : invalid;
	default:
		return invalid;
	}
}

/* The labels that the dashboard shows for NULL and for '' come back as selections. */
static struct operand
selected_text(struct str text)
{
	text = str_trim(text, "\t\n");
	if (str_is(text, "<NULL>"))
		return null;
	return text_operand(OPERAND_TEXT, str_is(text, "<empty string>") ? STR("") : text);
}

struct operand
operand_time(struct arena *arena, int64_t time, const struct column *column)
{
	struct str iso = time_iso(arena, time), day, clock;
	struct str type = column_type_unwrapped(column->type);

	if (str_starts_nocase(type, "timestamp") || str_starts_nocase(type, "datetime"))
		return text_operand(OPERAND_TIMESTAMP, iso);
	str_cut(iso, "T", &day, &clock);
	return str_starts_nocase(type, "date") ? text_operand(OPERAND_DATE, day) : invalid;
}

static struct operand
time_from_ms(struct arena *arena, struct str text, const struct column *column)
{
	double ms = strtod(arena_cstr(arena, text), NULL);

	return time_ms_is_valid(ms) ? operand_time(arena, llround(ms * 1000), column) : invalid;
}

static struct operand
from_text(struct arena *arena, struct str text, enum generic_type type)
{
	struct operand selected = selected_text(text);

	if (type == GENERIC_NUMERIC)
		return number_operand(arena, str_trim(text, STR_BLANKS));
	if (type == GENERIC_BOOLEAN && selected.kind == OPERAND_TEXT && selected.text.len > 0)
		return boolean_operand(str_is_nocase(str_trim(text, STR_BLANKS), "true"));
	if (type == GENERIC_BOOLEAN && selected.kind == OPERAND_TEXT)
		return str_contains(text, "<") ? invalid : boolean_operand(false);
	return selected;
}

struct operand
operand_for_column(struct arena *arena, const struct json *value, const struct column *column,
    enum generic_type type)
{
	struct operand operand = operand_literal(arena, value);

	if (operand.kind == OPERAND_TEXT)
		return from_text(arena, operand.text, type);
	if (operand.kind == OPERAND_NUMBER && type == GENERIC_TEMPORAL)
		return time_from_ms(arena, operand.text, column);
	if (operand.kind == OPERAND_NUMBER && type == GENERIC_BOOLEAN)
		return boolean_operand(!str_is(operand.text, "0"));
	if (operand.kind == OPERAND_NUMBER && type == GENERIC_STRING)
		return text_operand(OPERAND_TEXT, operand.text);
	if (operand.kind == OPERAND_BOOLEAN && type == GENERIC_STRING)
		return text_operand(OPERAND_TEXT, operand.truth ? STR("true") : STR("false"));
	if (operand.kind == OPERAND_BOOLEAN && type == GENERIC_NUMERIC)
		return text_operand(OPERAND_NUMBER, operand.truth ? STR("1") : STR("0"));
	return operand;
}

struct operand
operand_pattern(const struct json *value)
{
	struct str text = json_str(value);

	return text.ptr != NULL && str_is_utf8(text) ? selected_text(text) : invalid;
}

bool
operand_is_rounded_in_real(const struct operand *operand)
{
	int64_t whole;

	return operand->kind == OPERAND_NUMBER &&
	    (!str_to_int(operand->text, &whole) || whole > 1 << 24 || whole < -(1 << 24));
}
