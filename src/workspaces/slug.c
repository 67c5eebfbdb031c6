#include <ctype.h>

#include <utf8proc.h>

#include "base/fold.h"
#include "workspaces/slug.h"

#define SLUG_CHARACTERS 50

static bool
has_latin_letter(struct str text)
{
	for (size_t i = 0; i < text.len; i++)
		if (islower((unsigned char)text.ptr[i]))
			return true;
	return false;
}

/* The letters come first among the categories, then the marks, and then the digits. */
static bool
is_word_character(int32_t code)
{
	utf8proc_category_t category = utf8proc_category(code);

	return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_ND;
}

struct str
slug_stem(struct arena *arena, struct str title)
{
	struct str rest = fold_text(arena, title);
	bool is_latin = has_latin_letter(rest), follows_gap = false;
	struct buf stem = { .arena = arena };

	for (int32_t code; rest.len > 0;) {
		struct str character = str_take_character(&rest, &code);
		bool is_kept = is_word_character(code) && (!is_latin || code < 0x80);

		if (code < 0)
			break;
		if (is_kept && follows_gap && stem.len > 0)
			buf_putc(&stem, '-');
		if (is_kept)
			buf_add(&stem, character);
		follows_gap = !is_kept;
	}
	if (stem.len == 0)
		return STR("task");
	return str_trim(str_first_characters(buf_str(&stem), SLUG_CHARACTERS), "-");
}
