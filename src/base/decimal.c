#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "base/buf.h"
#include "base/decimal.h"

/* Far past any number that a database or a double holds, and safe to add to. */
#define EXPONENT_MAX INT64_C(1000000000000)

/* Enough for the difference of any two doubles. */
#define ALIGNED_DIGITS_MAX 1000

/* Where JavaScript changes to exponents, too. */
#define PLAIN_POINT_MAX 21
#define PLAIN_POINT_MIN (-5)

static size_t
skip_digits(struct str text, size_t at)
{
	while (at < text.len && text.ptr[at] >= '0' && text.ptr[at] <= '9')
		at++;
	return at;
}

static bool
has_byte(struct str text, size_t at, char one, char other)
{
	return at < text.len && (text.ptr[at] == one || text.ptr[at] == other);
}

size_t
decimal_span(struct str text)
{
	size_t start = has_byte(text, 0, '-', '-');
	size_t end = has_byte(text, start, '0', '0') ? start + 1 : skip_digits(text, start);

	if (end == start)
		return 0;
	if (has_byte(text, end, '.', '.') && skip_digits(text, end + 1) > end + 1)
		end = skip_digits(text, end + 1);
	if (has_byte(text, end, 'e', 'E')) {
		start = end + 1 + has_byte(text, end + 1, '+', '-');
		if (skip_digits(text, start) > start)
			end = skip_digits(text, start);
	}
	return end;
}

static int64_t
read_exponent(struct str text)
{
	int64_t exponent = 0;

	for (size_t i = 0; i < text.len && exponent < EXPONENT_MAX; i++)
		if (isdigit((unsigned char)text.ptr[i]))
			exponent = exponent * 10 + (text.ptr[i] - '0');
	return str_contains(text, "-") ? -exponent : exponent;
}

bool
decimal_parse(struct arena *arena, struct str text, struct decimal *number)
{
	bool negative = str_starts(text, "-"), in_fraction = false;
	size_t at = negative, count = 0;
	int64_t point = 0;
	char *digits;

	if (text.len == 0 || decimal_span(text) != text.len)
		return false;
	digits = arena_array(arena, text.len, 1);
	for (; at < text.len && !has_byte(text, at, 'e', 'E'); at++) {
		if (text.ptr[at] == '.') {
			in_fraction = true;
		} else if (count > 0 || text.ptr[at] != '0') {
			digits[count++] = text.ptr[at];
			point += !in_fraction;
		} else {
			point -= in_fraction;
		}
	}
	*number = (struct decimal){ .digits = str_trim((struct str){ digits, count }, "0") };
	if (count > 0) {
		number->negative = negative;
		number->point = point + read_exponent(str_slice(text, at, text.len));
	}
	return true;
}

static void
add_zeros(struct buf *out, int64_t count)
{
	while (count-- > 0)
		buf_putc(out, '0');
}

static void
add_with_point(struct buf *out, struct str digits, size_t point)
{
	buf_add(out, str_slice(digits, 0, point));
	if (point < digits.len)
		buf_putc(out, '.');
	buf_add(out, str_slice(digits, point, digits.len));
}

struct str
decimal_text(struct arena *arena, const struct decimal *number)
{
	struct buf out = { .arena = arena };

	if (number->digits.len == 0)
		return STR("0");
	if (number->negative)
		buf_putc(&out, '-');
	if (number->point > PLAIN_POINT_MAX || number->point < PLAIN_POINT_MIN) {
		add_with_point(&out, number->digits, 1);
		buf_printf(&out, "e%" PRId64, number->point - 1);
	} else if (number->point <= 0) {
		buf_puts(&out, "0.");
		add_zeros(&out, -number->point);
		buf_add(&out, number->digits);
	} else if (decimal_is_whole(number)) {
		buf_add(&out, number->digits);
		add_zeros(&out, number->point - (int64_t)number->digits.len);
	} else {
		add_with_point(&out, number->digits, (size_t)number->point);
	}
	return buf_str(&out);
}

static int
sign_of(const struct decimal *number)
{
	if (number->digits.len == 0)
		return 0;
	return number->negative ? -1 : 1;
}

int
decimal_cmp(const struct decimal *a, const struct decimal *b)
{
	int sign = sign_of(a), order;

	if (sign != sign_of(b))
		return sign < sign_of(b) ? -1 : 1;
	if (a->point != b->point)
		return a->point < b->point ? -sign : sign;
	order = str_cmp(a->digits, b->digits);
	return sign * ((order > 0) - (order < 0));
}

/* Two magnitudes as rows of digits of one length, each with a spare 0 in front. */
struct aligned {
	char *a, *b;
	size_t len;
	int64_t point;
};

static char *
zeros(struct arena *arena, size_t count)
{
	char *row = arena_array(arena, count, 1);

	for (size_t i = 0; i < count; i++)
		row[i] = '0';
	return row;
}

static char *
padded(struct arena *arena, const struct decimal *number, const struct aligned *to)
{
	char *row = zeros(arena, to->len);

	if (number->digits.len > 0)
		memcpy(row + (to->point - number->point), number->digits.ptr, number->digits.len);
	return row;
}

static bool
align(struct arena *arena, const struct decimal *a, const struct decimal *b, struct aligned *out)
{
	int64_t last = MIN(a->point - (int64_t)a->digits.len, b->point - (int64_t)b->digits.len);

	out->point = MAX(a->point, b->point) + 1;
	if (out->point - last > ALIGNED_DIGITS_MAX + 1)
		return false;
	out->len = (size_t)(out->point - last);
	out->a = padded(arena, a, out);
	out->b = padded(arena, b, out);
	return true;
}

/* Add `other' to `row', or with a sign of -1 take it away.  The result must fit. */
static void
add_row(char *row, const char *other, size_t len, int sign)
{
	for (int carry = 0; len-- > 0;) {
		int digit = row[len] - '0' + sign * (other[len] - '0') + carry;

		carry = digit < 0 ? -1 : digit / 10;
		row[len] = (char)('0' + digit - carry * 10);
	}
}

static struct decimal
from_row(struct str row, int64_t point, bool negative)
{
	struct str digits = str_trim(row, "0");

	return digits.len == 0 ?
	    (struct decimal){ .digits = digits } :
	    (struct decimal){ negative, digits, point - (digits.ptr - row.ptr) };
}

bool
decimal_subtract(struct arena *arena, const struct decimal *a, const struct decimal *b,
    struct decimal *difference)
{
	struct aligned rows;
	char *larger;

	if (!align(arena, a, b, &rows))
		return false;
	larger = memcmp(rows.a, rows.b, rows.len) >= 0 ? rows.a : rows.b;
	add_row(larger, larger == rows.a ? rows.b : rows.a, rows.len,
	    a->negative == b->negative ? -1 : 1);
	*difference = from_row((struct str){ larger, rows.len }, rows.point, decimal_cmp(a, b) < 0);
	return true;
}

/* Long division, to one place more than is kept. */
bool
decimal_divide(struct arena *arena, const struct decimal *number, const struct decimal *divisor,
    size_t places, struct decimal *quotient)
{
	struct aligned rows;
	char *rest, *digits;
	size_t len;

	if (divisor->digits.len == 0 || !align(arena, number, divisor, &rows))
		return false;
	len = rows.len + places + 1;
	rest = zeros(arena, rows.len);
	digits = zeros(arena, len);
	for (size_t i = 0; i < len; i++) {
		memmove(rest, rest + 1, rows.len - 1);
		rest[rows.len - 1] = (char)(i < rows.len ? rows.a[i] : '0');
		for (; memcmp(rest, rows.b, rows.len) >= 0; digits[i]++)
			add_row(rest, rows.b, rows.len, -1);
	}
	if (digits[--len] >= '5') {
		size_t at = len - 1;

		for (; digits[at] == '9'; at--)
			digits[at] = '0';
		digits[at]++;
	}
	*quotient = from_row(
	    (struct str){ digits, len }, (int64_t)rows.len, number->negative != divisor->negative);
	return true;
}

bool
decimal_is_whole(const struct decimal *number)
{
	return number->point >= (int64_t)number->digits.len;
}

bool
decimal_to_int(const struct decimal *number, int64_t *whole)
{
	int64_t value = 0;

	if (!decimal_is_whole(number))
		return false;
	for (size_t i = 0; i < (size_t)number->point; i++) {
		int digit = i < number->digits.len ? number->digits.ptr[i] - '0' : 0;

		if (__builtin_mul_overflow(value, 10, &value) ||
		    __builtin_add_overflow(value, number->negative ? -digit : digit, &value))
			return false;
	}
	*whole = value;
	return true;
}

struct str
decimal_spell_int(char room[DECIMAL_INT_ROOM], int64_t number)
{
	uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
	size_t at = DECIMAL_INT_ROOM;

	do
		room[--at] = (char)('0' + rest % 10);
	while ((rest /= 10) > 0);
	if (number < 0)
		room[--at] = '-';
	return (struct str){ room + at, DECIMAL_INT_ROOM - at };
}

struct str
decimal_int_text(struct arena *arena, int64_t number, const char *suffix)
{
	char room[DECIMAL_INT_ROOM];
	struct str digits = decimal_spell_int(room, number);
	size_t len = digits.len + strlen(suffix);
	char *text = arena_array(arena, len + 1, 1);

	memcpy(mempcpy(text, digits.ptr, digits.len), suffix, len - digits.len);
	return (struct str){ text, len };
}
