#include <ctype.h>
#include <string.h>

#include "base/util.h"
#include "engine/splitting.h"

#define AT_WORD "holds the word GO, at which Superset would split it; write go or \"GO\""
#define AT_HIDDEN_MARK \
	"holds a semicolon or the word GO after a backslash, $, #, [, a backtick, or a comment" \
	" that is nested or has no space before it, and Superset might split it there; reword" \
	" either, as with chr(59) for a semicolon"

static bool
is_letter(char c)
{
	return isalpha((unsigned char)c) || c == '_';
}

/* The scanner also starts a word where a number or a placeholder ends, as in 0xAGO and %sGO. */
static bool
is_mark(struct str text, size_t at)
{
	struct str rest = str_slice(text, at, text.len);
	size_t start = at;

	if (!str_starts(rest, "GO"))
		return rest.ptr[0] == ';';
	if (rest.len > 2 && (is_letter(rest.ptr[2]) || isdigit((unsigned char)rest.ptr[2])))
		return false;
	while (start > 0 && is_letter(text.ptr[start - 1]))
		start--;
	return start == at || (start > 0 && strchr("%)0123456789", text.ptr[start - 1]) != NULL);
}

/* The length of a string, a quoted name or a comment that every scanner reads alike; else 0. */
static size_t
length_of_inert(struct str text, size_t at)
{
	struct str rest = str_slice(text, at, text.len), inside, after;
	const char quote[] = { rest.ptr[0], '\0' };
	size_t end = 0;

	if (quote[0] == '\'' || quote[0] == '"')
		return str_cut(str_slice(rest, 1, rest.len), quote, &inside, &after) &&
			!str_contains(inside, "\\") ?
		    inside.len + 2 :
		    0;

	/* After an operator, the scanner takes the start of a comment for more of it. */
	if (at > 0 && strchr(" \t\r\n", text.ptr[at - 1]) == NULL)
		return 0;
	if (str_starts(rest, "/*") && str_cut(str_slice(rest, 2, rest.len), "*/", &inside, &after))
		return str_contains(str_slice(rest, 2, inside.len + 3), "/*") ? 0 : inside.len + 4;
	while (str_starts(rest, "--") && end < rest.len && strchr("\r\n", rest.ptr[end]) == NULL)
		end++;
	return end;
}

static bool
may_be_misread(struct str rest)
{
	/* The scanner has a rule for WITH' TIME ZONE '...', with its three quotes. */
	static const char *const starts[] = { "'", "\"", "\\", "`", "´", "#", "$", "[", "--", "/*",
		"with'" };

	for (size_t i = 0; i < nitems(starts); i++)
		if (str_starts_nocase(rest, starts[i]))
			return true;
	return false;
}

const char *
splitting_risk(struct str text)
{
	bool is_sure = true; /* that the scanner has read all before as the engine does */

	for (size_t at = 0, length; at<text.len; at += length> 0 ? length : 1) {
		if ((length = is_sure ? length_of_inert(text, at) : 0) > 0)
			continue;
		if (is_mark(text, at))
			return is_sure && text.ptr[at] != ';' ? AT_WORD : AT_HIDDEN_MARK;
		is_sure = is_sure && !may_be_misread(str_slice(text, at, text.len));
	}
	return NULL;
}
