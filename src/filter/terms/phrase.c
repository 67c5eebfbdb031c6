#include "filter/terms/phrase.h"

#include <ctype.h>

#include "base/buf.h"
#include "base/decimal.h"
#include "base/util.h"
#include "filter/scalar.h"

static struct str
skip(struct str text, size_t count)
{
	return str_trim(str_slice(text, count, text.len), STR_BLANKS);
}

static bool
has_digits_at(struct str text, size_t at, size_t count)
{
	for (size_t i = at; i < at + count; i++)
		if (i >= text.len || !isdigit((unsigned char)text.ptr[i]))
			return false;
	return true;
}

/* Commas may set off thousands.  "1,5" is left unread, since it may be one number or two. */
static const struct json *
take_number(struct arena *arena, struct str *rest)
{
	size_t length = decimal_span(*rest), sign = str_starts(*rest, "-");
	bool is_group = length > sign && length <= sign + 3 && rest->ptr[sign] != '0' &&
	    has_digits_at(*rest, sign, length - sign);
	struct buf digits = { .arena = arena };
	const struct json *number;
	struct decimal parsed;

	buf_add(&digits, str_slice(*rest, 0, length));
	for (; is_group && has_digits_at(*rest, length + 1, 3) && rest->ptr[length] == ',';
	     length += 4)
		buf_add(&digits, str_slice(*rest, length + 1, length + 4));
	if (has_digits_at(*rest, length, 1))
		return NULL;
	if (has_digits_at(*rest, length + 1, 1) && rest->ptr[length] == '.')
		do
			buf_putc(&digits, rest->ptr[length++]);
		while (has_digits_at(*rest, length, 1));
	if (!decimal_parse(arena, buf_str(&digits), &parsed))
		return NULL;
	*rest = skip(*rest, length);
	number = json_number(arena, decimal_text(arena, &parsed));
	return scalar_is_safe(arena, number) ? number : NULL;
}

/* L and H stand for the low and the high end, and a space for any blanks or none. */
static bool
fits(struct arena *arena, struct str rest, const char *form, struct phrase_range *range)
{
	for (; *form != '\0'; form++) {
		if (*form == 'L' || *form == 'H') {
			if ((range->ends[*form == 'H'] = take_number(arena, &rest)) == NULL)
				return false;
		} else if (*form == ' ') {
			rest = skip(rest, 0);
		} else if (rest.len > 0 && rest.ptr[0] == *form) {
			rest = str_slice(rest, 1, rest.len);
		} else {
			return false;
		}
	}
	return rest.len == 0;
}

bool
phrase_read_range(struct arena *arena, struct str text, struct phrase_range *range)
{
	static const char *const inclusive[] = { "between L and H", "from L to H", "L to H",
		"L through H", "L - H", "L – H", "L .. H", "at least L", "no less than L",
		"no fewer than L", "from L", ">= L", "≥ L", "L +", "L or more", "L or above",
		"L and above", "L and over", "L and up", "at most H", "no more than H", "up to H",
		"<= H", "≤ H", "H or less", "H or fewer", "H or below", "H and below",
		"H and under" };
	static const char *const strict[] = { "over L", "above L", "more than L", "greater than L",
		"> L", "under H", "below H", "less than H", "fewer than H", "< H" };

	for (size_t i = 0; i < nitems(inclusive) + nitems(strict); i++) {
		bool is_strict = i >= nitems(inclusive);

		*range = (struct phrase_range){ 0 };
		if (!fits(arena, text, is_strict ? strict[i - nitems(inclusive)] : inclusive[i],
			range))
			continue;
		range->is_strict[range->ends[0] == NULL] = is_strict;
		return true;
	}
	return false;
}

void
phrase_range_tighten(struct arena *arena, struct phrase_range *range)
{
	for (int side = 0; side < 2; side++) {
		struct decimal end;
		int64_t whole = 0;
		bool has_fraction;

		if (!range->is_strict[side] ||
		    !decimal_parse(arena, json_scalar_text(range->ends[side]), &end))
			continue;
		if ((has_fraction = !decimal_is_whole(&end)))
			end.digits.len = end.point > 0 ? (size_t)end.point : 0;
		if (end.digits.len > 0 && !decimal_to_int(&end, &whole))
			continue;

		/* Cutting off a fraction has already moved the end toward zero. */
		if (!has_fraction || end.negative == (side == 1))
			whole += side == 0 ? 1 : -1;
		range->ends[side] = json_int(arena, whole);
		range->is_strict[side] = false;
	}
}

/* Its words with one space between them, and without the "is" or "has" of "is_returned". */
static struct str
flag_words(struct arena *arena, struct str text)
{
	static const char *const verbs[] = { "is", "are", "was", "has", NULL };
	struct buf out = { .arena = arena };
	struct str word;

	while (str_next_word(&text, STR_BLANKS "_-?", &word)) {
		if (out.len > 0)
			buf_putc(&out, ' ');
		if (out.len > 0 || str_index(word, verbs) < 0)
			buf_add(&out, word);
	}
	return buf_str(&out);
}

bool
phrase_read_truth(struct arena *arena, struct str text, struct str name, bool *truth)
{
	static const struct {
		const char *before, *after;
		bool truth;
	} forms[] = { { "", "", true }, { "only ", "", true }, { "", " only", true },
		{ "with ", "", true }, { "not ", "", false }, { "no ", "", false },
		{ "non ", "", false }, { "non", "", false }, { "un", "", false },
		{ "without ", "", false } };

	*truth = str_is(text, "yes");
	if (*truth || str_is(text, "no"))
		return true;
	text = flag_words(arena, text);
	name = flag_words(arena, name);

	/* A name such as "Not returned" does not tell which value it stands for. */
	if (name.len == 0 || str_starts(name, "not ") || str_starts(name, "no "))
		return false;
	for (size_t i = 0; i < nitems(forms); i++) {
		*truth = forms[i].truth;
		if (str_eq(text,
			str_printf(
			    arena, "%s%.*s%s", forms[i].before, STR_ARG(name), forms[i].after)))
			return true;
	}
	return false;
}

struct str
phrase_read_exception(struct str text)
{
	static const char *const openings[] = { "except for ", "except ", "all except for ",
		"all except ", "everything except ", "all but ", "everything but ", "excluding ",
		"exclude ", "other than ", "without ", "not in ", "not " };

	text = skip(text, 0);
	for (size_t i = 0; i < nitems(openings); i++)
		if (str_starts_nocase(text, openings[i]))
			return skip(text, strlen(openings[i]));
	return STR_NONE;
}

/* The length of the words between two values that the text starts with, or 0. */
static size_t
joint_length(struct str text)
{
	static const char *const joints[] = { ", and ", ", or ", ", nor ", " and ", " or ", " nor ",
		" & ", ",", ";" };

	/* The comma of "1,000" parts nothing. */
	if (str_starts(text, ",") && has_digits_at(text, 1, 1))
		return 0;
	for (size_t i = 0; i < nitems(joints); i++)
		if (str_starts_nocase(text, joints[i]))
			return strlen(joints[i]);
	return 0;
}

size_t
phrase_split_exception(struct str text, struct str *parts, size_t room)
{
	struct str rest = phrase_read_exception(text), joint = STR_NONE;
	size_t count = 0;

	while (rest.len > 0) {
		size_t end = 0, length = 0;

		while (
		    end < rest.len && (length = joint_length(str_slice(rest, end, rest.len))) == 0)
			end++;
		if (count == room || end == 0)
			return 0;
		parts[count++] = str_trim(str_slice(rest, 0, end), STR_BLANKS);
		if (length > 0)
			joint = str_slice(rest, end, end + length);
		rest = skip(rest, end + length);
	}

	/* "not A and B" may ask for B. */
	text = skip(text, 0);
	if (count > 1 && str_starts_nocase(text, "not ") && !str_starts_nocase(text, "not in ") &&
	    !str_contains(joint, "or ") && !str_contains(joint, "OR "))
		return 0;
	return count;
}

/* Shorter words are mostly multipliers: k, m, mm, bn. */
#define UNIT_MIN_LETTERS 3

static bool
changes_range(struct str word)
{
	static const char *const words[] = { "ten", "dozen", "score", "gross", "grand", "thou",
		"tsd", "kilo", "mega", "giga", "tera", "mil", "mill", "mille", "mio", "mln", "mrd",
		"bil", "bill", "bln", "tril", "trn", "lac", "lakh", "crore", "pct", "perc",
		"permille", "bps", "ppm", "half", "halve", "third", "fourth", "fifth", "tenth",
		"time", "fold", "squared", "not", "minus", "plus", "negative", "less", "fewer",
		"more", "below", "above", "under", "over", NULL };
	static const char *const parts[] = { "hundred", "thousand", "illi", "cent", "excl",
		"except" };

	for (size_t i = 0; i < nitems(parts); i++)
		if (str_contains(word, parts[i]))
			return true;
	return str_index(word, words) >= 0 ||
	    (str_ends(word, "s") && str_index(str_slice(word, 0, word.len - 1), words) >= 0);
}

struct str
phrase_take_unit(struct str *text)
{
	size_t at = text->len;
	struct str word;

	while (at > 0 && text->ptr[at - 1] >= 'a' && text->ptr[at - 1] <= 'z')
		at--;
	word = str_slice(*text, at, text->len);
	if (at == 0 || text->ptr[at - 1] != ' ' || word.len < UNIT_MIN_LETTERS ||
	    changes_range(word))
		return STR_NONE;
	*text = str_trim(str_slice(*text, 0, at), STR_BLANKS);
	return word;
}

struct str
phrase_read_grouping(struct str text)
{
	static const char *const openings[] = { "by ", "per " };

	for (size_t i = 0; i < nitems(openings); i++)
		if (str_starts(text, openings[i]))
			return skip(text, strlen(openings[i]));
	return STR_NONE;
}
