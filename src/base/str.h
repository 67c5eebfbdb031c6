/*
 * Borrowed text, as pointer and length.  It may hold NUL and need not end in
 * one.  A null pointer means "absent", which compares like the empty string.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct str {
	const char *ptr;
	size_t len;
};

#define STR(literal) ((struct str){ "" literal, sizeof(literal) - 1 })
#define STR_NONE ((struct str){ NULL, 0 })
#define STR_BLANKS " \t\r\n"
#define STR_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
#define STR_DIGITS "0123456789"

/* The two arguments of printf's "%.*s". */
#define STR_ARG(s) (int)(s).len, (s).ptr != NULL ? (s).ptr : ""

/* NULL gives STR_NONE. */
static inline struct str
str_from(const char *text)
{
	return text != NULL ? (struct str){ text, strlen(text) } : STR_NONE;
}

struct str str_slice(struct str, size_t start, size_t end);

static inline bool
str_eq(struct str a, struct str b)
{
	return a.len == b.len && (a.len == 0 || memcmp(a.ptr, b.ptr, a.len) == 0);
}

bool str_is(struct str, const char *);
bool str_is_nocase(struct str, const char *);
int str_cmp(struct str, struct str);

/* The position of `s' in a list that ends with NULL, or -1. */
int str_index(struct str s, const char *const *list);
int str_index_nocase(struct str s, const char *const *list);

bool str_starts(struct str, const char *prefix);
bool str_starts_nocase(struct str, const char *prefix);
bool str_ends(struct str, const char *suffix);
bool str_contains(struct str, const char *piece);
bool str_has_nul(struct str);

/* Take `prefix' off `rest', if that starts with it. */
bool str_take_prefix(struct str *rest, const char *prefix);

/* A letter, digit or underscore.  Every character outside ASCII counts as a letter. */
bool str_is_word_byte(char);

/* Whether it has one or more of `bytes', and nothing else. */
static inline bool
str_is_made_of(const char *text, const char *bytes)
{
	return text[0] != '\0' && text[strspn(text, bytes)] == '\0';
}

/* Strip any of `bytes' from both ends. */
struct str str_trim(struct str, const char *bytes);

/* The text without a leading UTF-8 byte-order mark. */
struct str str_skip_bom(struct str);

/* Split at the first `separator'.  Without one: false, and all the text is `before'. */
bool str_cut(struct str, const char *separator, struct str *before, struct str *after);

/* Take the next run of bytes that are not `separators' off `rest'; false at the end. */
bool str_next_word(struct str *rest, const char *separators, struct str *word);

/* Whether `word' is one of those. */
bool str_has_word(struct str text, const char *separators, struct str word);

/* Decimal digits with an optional minus sign, and nothing else. */
bool str_to_int(struct str, int64_t *);

bool str_is_ascii(struct str);
bool str_is_utf8(struct str);

/* Whether it is UTF-8 without NUL. */
bool str_is_text(struct str);

size_t str_count_characters(struct str);

/* Take a character off `rest', which is not empty.  A byte that is not UTF-8 has the code -1. */
struct str str_take_character(struct str *rest, int32_t *code);

/* Whether that code is -1, a control, a line break, or one that reorders the text around it. */
bool str_code_misleads(int32_t code);

/* The first `count' characters. */
struct str str_first_characters(struct str, size_t count);

/* The whole characters among the first `count' bytes. */
struct str str_first_bytes(struct str, size_t count);
