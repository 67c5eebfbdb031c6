#include <ctype.h>
#include <sys/param.h>
#include <utf8proc.h>

#include "base/fold.h"
#include "base/spelling.h"
#include "base/words.h"

/* Shorter words are too much alike. */
#define STEM_MIN_BYTES 2
#define PART_MIN_BYTES 3
#define TYPO_MIN_BYTES 5

/* In UTF-8, the first bytes of kana and of the ideographs. */
#define UNSPACED_FIRST 0xe3
#define UNSPACED_LAST 0xe9

static const char *const fillers[] = { "a", "about", "across", "an", "and", "any", "are", "at",
	"be", "by", "can", "did", "do", "does", "each", "find", "for", "from", "has", "have", "how",
	"i", "in", "is", "many", "me", "much", "of", "on", "or", "our", "per", "s", "see", "show",
	"showing", "shows", "that", "the", "there", "this", "to", "was", "we", "were", "what",
	"where", "which", "who", "with", NULL };

static const char *const endings[] = { "", "s", "e", "es", "ed", "er", "ers", "ing", "ings", "ly",
	"y", "ies", "ied", "ily", NULL };

static bool
is_in_word(int32_t code)
{
	utf8proc_category_t category;

	if (code < 0x80)
		return code > 0 && isalnum(code);
	category = utf8proc_category(code);
	return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO;
}

static bool
next_run(struct str *rest, struct str *run)
{
	*run = STR_NONE;
	while (rest->len > 0) {
		int32_t code;
		struct str character = str_take_character(rest, &code);

		if (is_in_word(code))
			*run = (struct str){ run->len > 0 ? run->ptr : character.ptr,
				run->len + character.len };
		else if (run->len > 0)
			break;
	}
	return run->len > 0;
}

static void
add_folded(struct arena *arena, struct words *words, struct str text, bool is_part)
{
	struct str rest = fold_text(arena, text), run;

	while (next_run(&rest, &run))
		*ARENA_PUSH(arena, words->items, words->count) =
		    (struct word){ str_first_bytes(run, WORD_MAX_BYTES), is_part };
}

static void
add_parts(struct arena *arena, struct words *words, struct str run)
{
	size_t start = 0;

	for (size_t i = 1; i < run.len; i++) {
		if (!islower((unsigned char)run.ptr[i - 1]) || !isupper((unsigned char)run.ptr[i]))
			continue;
		add_folded(arena, words, str_slice(run, start, i), true);
		start = i;
	}
	if (start > 0)
		add_folded(arena, words, str_slice(run, start, run.len), true);
}

struct words
words_split(struct arena *arena, struct str text)
{
	struct words words = { 0 };
	struct str run;

	add_folded(arena, &words, text, false);
	while (next_run(&text, &run))
		add_parts(arena, &words, run);
	return words;
}

bool
word_is_filler(struct str word)
{
	return word.len <= strlen("showing") && str_index(word, fillers) >= 0;
}

static bool
is_plural_ending(struct str one, struct str many)
{
	return one.len == 0 ? str_is(many, "s") || str_is(many, "es") :
			      str_is(one, "y") && str_is(many, "ies");
}

/* The last letter that they share may belong to both endings, as in "priced" and "prices". */
static enum word_match
match_endings(struct str a, struct str b, size_t shared)
{
	for (size_t stem = shared; stem >= STEM_MIN_BYTES && stem + 1 >= shared; stem--) {
		struct str x = str_slice(a, stem, a.len), y = str_slice(b, stem, b.len);

		if (is_plural_ending(x, y) || is_plural_ending(y, x))
			return WORD_PLURAL;
		if (stem > STEM_MIN_BYTES && str_index(x, endings) >= 0 &&
		    str_index(y, endings) >= 0)
			return WORD_RELATED;
	}
	return WORD_DIFFERENT;
}

static bool
has_digit(struct str word)
{
	for (size_t i = 0; i < word.len; i++)
		if (isdigit((unsigned char)word.ptr[i]))
			return true;
	return false;
}

static struct str
without_s(struct str word)
{
	word.len -= word.ptr[word.len - 1] == 's';
	return word;
}

/* 2024 is no misspelling of 2023. */
static bool
is_typo(struct str typed, struct str known)
{
	if (MAX(typed.len, known.len) < TYPO_MIN_BYTES)
		return false;
	return (spelling_is_one_edit(typed, known) ||
		   (MAX(without_s(typed).len, without_s(known).len) >= TYPO_MIN_BYTES &&
		       spelling_is_one_edit(without_s(typed), without_s(known)))) &&
	    !has_digit(typed) && !has_digit(known);
}

static bool
is_unspaced_part(struct str typed, struct str known)
{
	unsigned char first = (unsigned char)typed.ptr[0];

	return first >= UNSPACED_FIRST && first <= UNSPACED_LAST &&
	    memmem(known.ptr, known.len, typed.ptr, typed.len) != NULL;
}

enum word_match
word_match(struct str typed, struct str known)
{
	size_t shared = 0;
	enum word_match match;

	while (shared < MIN(typed.len, known.len) && typed.ptr[shared] == known.ptr[shared])
		shared++;
	if (shared == typed.len && shared == known.len)
		return WORD_SAME;
	if ((match = match_endings(typed, known, shared)) != WORD_DIFFERENT)
		return match;
	if (is_typo(typed, known))
		return WORD_TYPO;
	if ((shared == typed.len && shared >= PART_MIN_BYTES && !has_digit(typed)) ||
	    is_unspaced_part(typed, known))
		return WORD_PART;
	return WORD_DIFFERENT;
}
