#include <ctype.h>

#include <utf8proc.h>

#include "base/fold.h"

#define NFKD (UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT | UTF8PROC_STABLE)
#define LETTERS_MAX 3 /* that one letter folds into */
#define LAST_CASED 0x1E943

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
