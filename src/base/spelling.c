#include <ctype.h>
#include <string.h>
#include <sys/param.h>

#include "base/spelling.h"

#define NAME_MAX_BYTES 64
#define CHARACTER_MAX_BYTES 4

/* Shorter names are too much alike for two typos, and shorter parts are in everything. */
#define TWO_EDITS_MIN_BYTES 6
#define PART_MIN_BYTES 4

static struct str
lower_case(struct str name, char out[NAME_MAX_BYTES + 1])
{
	for (size_t i = 0; i < name.len; i++)
		out[i] = (char)tolower((unsigned char)name.ptr[i]);
	out[name.len] = '\0';
	return (struct str){ out, name.len };
}

/* An edit is a letter added, dropped or changed, or two swapped. */
static size_t
edit_distance(struct str a, struct str b)
{
	uint8_t edits[NAME_MAX_BYTES + 1][NAME_MAX_BYTES + 1] = { 0 };

	for (size_t i = 0; i <= a.len; i++) {
		for (size_t j = 0; j <= b.len; j++) {
			int least = (int)(i + j);

			if (i > 0 && j > 0)
				least = MIN(MIN(edits[i - 1][j], edits[i][j - 1]) + 1,
				    edits[i - 1][j - 1] + (a.ptr[i - 1] != b.ptr[j - 1]));
			if (i > 1 && j > 1 && a.ptr[i - 1] == b.ptr[j - 2] &&
			    a.ptr[i - 2] == b.ptr[j - 1])
				least = MIN(least, edits[i - 2][j - 2] + 1);
			edits[i][j] = (uint8_t)least;
		}
	}
	return edits[a.len][b.len];
}

static bool
continues_character(struct str text, size_t at)
{
	return at < text.len && ((unsigned char)text.ptr[at] & 0xc0) == 0x80;
}

bool
spelling_is_one_edit(struct str a, struct str b)
{
	size_t shorter = MIN(a.len, b.len), start = 0, end = 0;
	struct str first;
	int32_t code;

	if (MAX(a.len, b.len) - shorter > CHARACTER_MAX_BYTES)
		return false;
	while (start < shorter && a.ptr[start] == b.ptr[start])
		start++;
	while (start > 0 && continues_character(a, start))
		start--;
	while (start + end < shorter && a.ptr[a.len - end - 1] == b.ptr[b.len - end - 1])
		end++;
	while (continues_character(a, a.len - end))
		end--;
	a = (struct str){ a.ptr + start, a.len - start - end };
	b = (struct str){ b.ptr + start, b.len - start - end };
	if (str_count_characters(a) <= 1 && str_count_characters(b) <= 1)
		return a.len + b.len > 0;
	if (a.len != b.len || str_count_characters(a) != 2)
		return false;
	first = str_take_character(&a, &code);
	return str_eq(a, str_slice(b, 0, a.len)) && str_eq(first, str_slice(b, a.len, b.len));
}

size_t
spelling_distance(struct str typed, const char *known)
{
	char typed_bytes[NAME_MAX_BYTES + 1], known_bytes[NAME_MAX_BYTES + 1];
	struct str a, b;
	size_t edits;

	if (typed.len > NAME_MAX_BYTES || strlen(known) > NAME_MAX_BYTES)
		return SPELLING_FAR;
	a = lower_case(typed, typed_bytes);
	b = lower_case(str_from(known), known_bytes);
	edits = edit_distance(a, b);
	if (edits <= (b.len >= TWO_EDITS_MIN_BYTES ? SPELLING_TYPOS_MAX : 1))
		return edits;
	if (MIN(a.len, b.len) >= PART_MIN_BYTES &&
	    (str_contains(a, b.ptr) || str_contains(b, a.ptr)))
		return SPELLING_TYPOS_MAX + edits;
	return SPELLING_FAR;
}
