#include <ctype.h>
#include <strings.h>

#include <utf8proc.h>

#include "base/str.h"

static bool
is_one_of(char byte, const char *bytes)
{
	return byte != '\0' && strchr(bytes, byte) != NULL;
}

static bool
starts_character(char byte)
{
	return ((unsigned char)byte & 0xc0) != 0x80;
}

struct str
str_slice(struct str s, size_t start, size_t end)
{
	return s.ptr != NULL ? (struct str){ s.ptr + start, end - start } : s;
}

bool
str_is(struct str s, const char *text)
{
	size_t at = 0;

	/* Most comparisons end within a few bytes, sooner than strlen() and memcmp() could. */
	if (text == NULL)
		return s.len == 0;
	while (at < s.len && text[at] != '\0' && text[at] == s.ptr[at])
		at++;
	return at == s.len && text[at] == '\0';
}

bool
str_is_nocase(struct str s, const char *text)
{
	return s.len == strlen(text) && str_starts_nocase(s, text);
}

int
str_cmp(struct str a, struct str b)
{
	size_t common = a.len < b.len ? a.len : b.len;
	int order = common > 0 ? memcmp(a.ptr, b.ptr, common) : 0;

	return order != 0 ? order : (a.len > b.len) - (a.len < b.len);
}

int
str_index(struct str s, const char *const *list)
{
	for (int i = 0; list != NULL && list[i] != NULL; i++)
		if (str_is(s, list[i]))
			return i;
	return -1;
}

int
str_index_nocase(struct str s, const char *const *list)
{
	for (int i = 0; list[i] != NULL; i++)
		if (str_is_nocase(s, list[i]))
			return i;
	return -1;
}

bool
str_starts(struct str s, const char *prefix)
{
	size_t len = strlen(prefix);

	return s.len >= len && str_eq(str_slice(s, 0, len), (struct str){ prefix, len });
}

bool
str_take_prefix(struct str *rest, const char *prefix)
{
	if (!str_starts(*rest, prefix))
		return false;
	*rest = str_slice(*rest, strlen(prefix), rest->len);
	return true;
}

bool
str_is_word_byte(char byte)
{
	return (unsigned char)byte >= 0x80 || isalnum((unsigned char)byte) || byte == '_';
}

bool
str_starts_nocase(struct str s, const char *prefix)
{
	size_t len = strlen(prefix);

	return len == 0 || (s.len >= len && strncasecmp(s.ptr, prefix, len) == 0);
}

bool
str_ends(struct str s, const char *suffix)
{
	size_t len = strlen(suffix);

	return s.len >= len && str_is(str_slice(s, s.len - len, s.len), suffix);
}

bool
str_contains(struct str s, const char *piece)
{
	return s.len > 0 && memmem(s.ptr, s.len, piece, strlen(piece)) != NULL;
}

bool
str_has_nul(struct str s)
{
	return s.len > 0 && memchr(s.ptr, '\0', s.len) != NULL;
}

struct str
str_trim(struct str s, const char *bytes)
{
	size_t start = 0, end = s.len;

	while (start < end && is_one_of(s.ptr[start], bytes))
		start++;
	while (end > start && is_one_of(s.ptr[end - 1], bytes))
		end--;
	return str_slice(s, start, end);
}

struct str
str_skip_bom(struct str s)
{
	return str_starts(s, "\xef\xbb\xbf") ? str_slice(s, 3, s.len) : s;
}

bool
str_cut(struct str s, const char *separator, struct str *before, struct str *after)
{
	size_t len = strlen(separator);
	const char *at = s.len > 0 ? memmem(s.ptr, s.len, separator, len) : NULL;

	*before = at != NULL ? str_slice(s, 0, (size_t)(at - s.ptr)) : s;
	*after = at != NULL ? str_slice(s, before->len + len, s.len) : STR_NONE;
	return at != NULL;
}

bool
str_next_word(struct str *rest, const char *separators, struct str *word)
{
	size_t start = 0, end;

	while (start < rest->len && is_one_of(rest->ptr[start], separators))
		start++;
	for (end = start; end < rest->len && !is_one_of(rest->ptr[end], separators);)
		end++;
	*word = str_slice(*rest, start, end);
	*rest = str_slice(*rest, end, rest->len);
	return word->len > 0;
}

bool
str_has_word(struct str text, const char *separators, struct str word)
{
	struct str next;

	while (str_next_word(&text, separators, &next))
		if (str_eq(next, word))
			return true;
	return false;
}

bool
str_to_int(struct str s, int64_t *number)
{
	bool negative = s.len > 0 && s.ptr[0] == '-';
	int64_t value = 0;

	if (s.len == (size_t)negative)
		return false;
	for (size_t i = negative; i < s.len; i++) {
		int digit = s.ptr[i] - '0';

		if (digit < 0 || digit > 9 || __builtin_mul_overflow(value, 10, &value) ||
		    __builtin_add_overflow(value, negative ? -digit : digit, &value))
			return false;
	}
	*number = value;
	return true;
}

bool
str_is_ascii(struct str s)
{
	uint64_t bits = 0, word;
	size_t at = 0;

	for (; at + sizeof(word) <= s.len; at += sizeof(word))
		bits |= *(uint64_t *)memcpy(&word, s.ptr + at, sizeof(word));
	for (; at < s.len; at++)
		bits |= (unsigned char)s.ptr[at];
	return (bits & 0x8080808080808080) == 0;
}

bool
str_is_utf8(struct str s)
{
	const uint8_t *bytes = (const uint8_t *)s.ptr;

	if (str_is_ascii(s))
		return true;
	for (size_t i = 0; i < s.len;) {
		int32_t code;
		ssize_t width =
		    bytes[i] < 0x80 ? 1 : utf8proc_iterate(bytes + i, (ssize_t)(s.len - i), &code);

		if (width < 0)
			return false;
		i += (size_t)width;
	}
	return true;
}

bool
str_is_text(struct str s)
{
	return !str_has_nul(s) && str_is_utf8(s);
}

size_t
str_count_characters(struct str s)
{
	size_t count = 0;

	for (size_t i = 0; i < s.len; i++)
		count += starts_character(s.ptr[i]);
	return count;
}

struct str
str_first_characters(struct str s, size_t count)
{
	for (size_t i = 0; i < s.len; i++)
		if (starts_character(s.ptr[i]) && count-- == 0)
			return str_slice(s, 0, i);
	return s;
}

struct str
str_first_bytes(struct str s, size_t count)
{
	if (count >= s.len)
		return s;
	while (count > 0 && !starts_character(s.ptr[count]))
		count--;
	return str_slice(s, 0, count);
}

struct str
str_take_character(struct str *rest, int32_t *code)
{
	ssize_t width = utf8proc_iterate((const uint8_t *)rest->ptr, (ssize_t)rest->len, code);
	struct str character = str_slice(*rest, 0, width > 0 ? (size_t)width : 1);

	*rest = str_slice(*rest, character.len, rest->len);
	return character;
}

bool
str_code_misleads(int32_t code)
{
	return code < ' ' || (code >= 0x7f && code <= 0x9f) || (code >= 0x2028 && code <= 0x202e) ||
	    (code >= 0x2066 && code <= 0x2069);
}
