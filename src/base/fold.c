#include <ctype.h>

#include <utf8proc.h>

#include "base/fold.h"

#define NFKD (UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT | UTF8PROC_STABLE)
#define LETTERS_MAX 3 /* that one letter folds into */
#define LAST_CASED 0x1E943
#define LAST_PLAIN_LETTER 0x2019
#define FIRST_HANGUL 0xAC00
#define LAST_HANGUL 0xD7A3
#define LAST_DECOMPOSED 0x2FA1D
#define DECOMPOSED_MAX 18 /* codes that NFKD makes of one */
#define ROUGH_LETTERS_MAX 10 /* of a rough regex, which engines limit in size */

static const struct {
	int32_t first, last;
} accents[] = {
	{ 0x0300, 0x036F }, /* Latin, Greek and Cyrillic */
	{ 0x0591, 0x05BD }, /* Hebrew points */
	{ 0x05BF, 0x05BF }, { 0x05C1, 0x05C2 }, { 0x064B, 0x065F }, /* Arabic vowel signs */
	{ 0x1AB0, 0x1AFF }, { 0x1DC0, 0x1DFF }, { 0xFE00, 0xFE0F }, /* variation selectors */
};

/* Unicode does not take these apart, but keyboards without them do. */
static const struct {
	int32_t code, plain[2];
} plain_letters[] = {
	{ U'æ', { 'a', 'e' } },
	{ U'œ', { 'o', 'e' } },
	{ U'þ', { 't', 'h' } },
	{ U'ð', { 'd' } },
	{ U'đ', { 'd' } },
	{ U'ħ', { 'h' } },
	{ U'ı', { 'i' } },
	{ U'ł', { 'l' } },
	{ U'ø', { 'o' } },
	{ U'’', { '\'' } },
};

struct code_points {
	int32_t *items;
	size_t count;
};

static bool
is_accent(int32_t code)
{
	for (size_t i = 0; i < nitems(accents); i++)
		if (code >= accents[i].first && code <= accents[i].last)
			return true;
	return false;
}

/* Returns how many letters it becomes. */
static size_t
fold_letter(int32_t code, int32_t out[LETTERS_MAX])
{
	ssize_t count = utf8proc_decompose_char(code, out, LETTERS_MAX, UTF8PROC_CASEFOLD, NULL);

	for (size_t i = 0; count == 1 && i < nitems(plain_letters); i++) {
		if (out[0] != plain_letters[i].code)
			continue;
		out[0] = plain_letters[i].plain[0];
		out[1] = plain_letters[i].plain[1];
		return out[1] != 0 ? 2 : 1;
	}
	return (size_t)count;
}

/* The text must be UTF-8. */
static struct code_points
decompose(struct arena *arena, struct str text)
{
	const uint8_t *bytes = (const uint8_t *)text.ptr;
	ssize_t count = utf8proc_decompose(bytes, (ssize_t)text.len, NULL, 0, NFKD);
	int32_t *items = arena_array(arena, (size_t)count, sizeof(*items));

	utf8proc_decompose(bytes, (ssize_t)text.len, items, count, NFKD);
	return (struct code_points){ items, (size_t)count };
}

static struct str
encode(struct arena *arena, const int32_t *codes, size_t count)
{
	struct buf out = { .arena = arena };
	uint8_t bytes[4];

	for (size_t i = 0; i < count; i++)
		buf_add(&out,
		    (struct str){ (char *)bytes, (size_t)utf8proc_encode_char(codes[i], bytes) });
	return buf_str(&out);
}

struct str
fold_ascii(struct arena *arena, struct str text)
{
	char *folded = arena_cstr(arena, text);

	for (size_t i = 0; i < text.len; i++)
		folded[i] = (char)tolower((unsigned char)folded[i]);
	return (struct str){ folded, text.len };
}

struct str
fold_lower(struct arena *arena, struct str text)
{
	struct buf out = { .arena = arena };

	while (text.len > 0) {
		uint8_t bytes[4] = { (uint8_t)text.ptr[0] };
		int32_t code;
		ssize_t width =
		    utf8proc_iterate((const uint8_t *)text.ptr, (ssize_t)text.len, &code);
		ssize_t len = width > 0 ? utf8proc_encode_char(utf8proc_tolower(code), bytes) : 1;

		buf_add(&out, (struct str){ (char *)bytes, (size_t)len });
		text = str_slice(text, width > 0 ? (size_t)width : 1, text.len);
	}
	return buf_str(&out);
}

struct str
fold_text(struct arena *arena, struct str text)
{
	struct code_points codes;
	int32_t *folded;
	size_t count = 0;

	if (str_is_ascii(text))
		return fold_ascii(arena, text);
	if (!str_is_utf8(text))
		return text;
	codes = decompose(arena, text);
	folded = arena_array(arena, codes.count * LETTERS_MAX + 1, sizeof(*folded));
	for (size_t i = 0; i < codes.count; i++)
		if (!is_accent(codes.items[i]))
			count += fold_letter(codes.items[i], folded + count);
	return (struct str){ (char *)folded,
		(size_t)utf8proc_reencode(
		    folded, (ssize_t)count, UTF8PROC_COMPOSE | UTF8PROC_STABLE) };
}

struct str
fold_accents(struct arena *arena)
{
	struct buf out = { .arena = arena };

	buf_putc(&out, '[');
	for (size_t i = 0; i < nitems(accents); i++)
		buf_add(
		    &out, encode(arena, (int32_t[]){ accents[i].first, '-', accents[i].last }, 3));
	buf_putc(&out, ']');
	return buf_str(&out);
}

static bool
share_a_code(struct code_points codes, const int32_t *others, size_t count)
{
	for (size_t i = 0; i < codes.count; i++)
		for (size_t j = 0; j < count; j++)
			if (codes.items[i] == others[j])
				return true;
	return false;
}

const struct fold_rule *
fold_rules_for(struct arena *arena, struct str folded, size_t *count)
{
	struct code_points wanted = decompose(arena, folded);
	struct fold_rule *rules = NULL;

	*count = 0;
	for (int32_t code = 'A'; code <= LAST_CASED; code++) {
		int32_t letters[LETTERS_MAX];
		size_t len;

		/* What NFKD takes apart is gone before the rules apply. */
		if (utf8proc_get_property(code)->decomp_seqindex != UINT16_MAX)
			continue;
		len = fold_letter(code, letters);
		if (letters[0] != code && share_a_code(wanted, letters, len))
			*ARENA_PUSH(arena, rules, *count) =
			    (struct fold_rule){ encode(arena, &code, 1),
				    encode(arena, letters, len) };
	}
	return rules;
}

/* The inside of a regex's bracket, to which codes are added in ascending order. */
struct bracket {
	struct buf text;
	int32_t last;
	size_t range_at; /* where the end of the last range is written */
};

static void
bracket_add(struct bracket *bracket, int32_t code)
{
	if (bracket->text.len > 0 && code == bracket->last + 1) {
		bracket->text.len = bracket->range_at;
		buf_printf(&bracket->text, "-\\x{%X}", (unsigned)code);
	} else {
		buf_printf(&bracket->text, "\\x{%X}", (unsigned)code);
		bracket->range_at = bracket->text.len;
	}
	bracket->last = code;
}

/* What a character folds into, before NFC.  Returns how many letters. */
static size_t
letters_of(int32_t code, int32_t out[DECOMPOSED_MAX * LETTERS_MAX])
{
	int32_t parts[DECOMPOSED_MAX];
	ssize_t len = utf8proc_decompose_char(code, parts, DECOMPOSED_MAX, NFKD, NULL);
	size_t count = 0;

	for (ssize_t i = 0; i < len && len <= DECOMPOSED_MAX; i++)
		if (!is_accent(parts[i]))
			count += fold_letter(parts[i], out + count);
	return count;
}

/* Quickly true for most characters.  Hangul is taken apart by a formula, not by the tables. */
static bool
folds_to_itself(int32_t code)
{
	const utf8proc_property_t *property = utf8proc_get_property(code);

	return code > LAST_PLAIN_LETTER && (code < FIRST_HANGUL || code > LAST_HANGUL) &&
	    property->decomp_seqindex == UINT16_MAX && property->casefold_seqindex == UINT16_MAX;
}

/* A character that yields a letter, and one that yields it along with others. */
struct letter_sources {
	struct bracket any, shared;
};

static void
find_sources(struct code_points wanted, struct letter_sources *sources)
{
	int32_t letters[DECOMPOSED_MAX * LETTERS_MAX], last = LAST_DECOMPOSED;

	for (size_t i = 0; i < wanted.count; i++)
		last = wanted.items[i] > last ? wanted.items[i] : last;
	for (int32_t code = 0; code <= last; code++) {
		size_t count = 1;

		letters[0] = code;
		if (!folds_to_itself(code))
			count = letters_of(code, letters);
		for (size_t i = 0; i < wanted.count; i++) {
			if (!share_a_code(
				(struct code_points){ letters, count }, &wanted.items[i], 1))
				continue;
			bracket_add(&sources[i].any, code);
			if (count > 1)
				bracket_add(&sources[i].shared, code);
		}
	}
}

/* Each letter comes from the next character but for accents, or from the one just passed. */
struct str
fold_rough_regex(struct arena *arena, struct str folded)
{
	struct code_points wanted = decompose(arena, str_is_utf8(folded) ? folded : STR(""));
	struct letter_sources sources[ROUGH_LETTERS_MAX];
	struct buf out = { .arena = arena };
	size_t count = 0;

	/* NFKD may change the order of marks, so the regex ends before the first. */
	while (count < wanted.count && count < ROUGH_LETTERS_MAX &&
	    utf8proc_get_property(wanted.items[count])->combining_class == 0)
		sources[count++] =
		    (struct letter_sources){ .any.text.arena = arena, .shared.text.arena = arena };
	wanted.count = count;
	find_sources(wanted, sources);
	for (size_t i = 0; i < count && sources[i].any.text.len > 0; i++) {
		if (i > 0)
			buf_printf(&out, "%.*s*", STR_ARG(fold_accents(arena)));
		buf_printf(&out, "(?:[%s]", sources[i].any.text.data);
		if (i > 0 && sources[i].shared.text.len > 0)
			buf_printf(&out, "|(?<=[%s])", sources[i].shared.text.data);
		buf_putc(&out, ')');
	}
	return out.len > 0 ? buf_str(&out) : STR("^");
}
