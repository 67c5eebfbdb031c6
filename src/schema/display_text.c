#include <ctype.h>
#include <gumbo.h>
#include <string.h>

#include "schema/display_text.h"

/* Each round peels one layer of escaping, and honest text has two or three. */
#define ROUNDS_MAX 16

#define TAG_BLANKS STR_BLANKS "\f"

#define DISALLOWED "Contains disallowed content"

static bool
is_invisible(int32_t c)
{
	return (c < 0x20 && c != '\t' && c != '\n' && c != '\r') || c == 0x85 ||
	    (c >= 0x200B && c <= 0x200D) || c == 0x2028 || c == 0x2029 || c == 0xFEFF;
}

/* Persian words and emoji are spelt with these, between other characters beyond ASCII. */
static bool
is_joiner(int32_t c, const struct buf *before, struct str after)
{
	return (c == 0x200C || c == 0x200D) && before->len > 0 && after.len > 0 &&
	    (before->data[before->len - 1] & after.ptr[0] & 0x80) != 0;
}

static struct str
without_invisibles(struct arena *arena, struct str text)
{
	struct buf out = { .arena = arena };

	for (int32_t c; text.len > 0;) {
		struct str character = str_take_character(&text, &c);

		if (c >= 0 && (!is_invisible(c) || is_joiner(c, &out, text)))
			buf_add(&out, character);
	}
	return buf_str(&out);
}

/* What one reference such as &amp; stands for; itself, if HTML does not define all of it. */
static struct str
decoded(struct arena *arena, struct str reference)
{
	GumboOptions options = kGumboDefaultOptions;
	struct str text = reference;
	const GumboVector *nodes;
	GumboOutput *parsed;

	options.fragment_context = GUMBO_TAG_DIV;
	options.max_errors = 0;
	parsed = gumbo_parse_with_options(&options, reference.ptr, reference.len);
	nodes = &parsed->root->v.element.children;
	if (nodes->length == 1)
		text = arena_str(arena, str_from(((const GumboNode *)nodes->data[0])->v.text.text));
	gumbo_destroy_output(&options, parsed);
	return text.len > 1 && str_ends(text, ";") ? reference : text;
}

/* The first position from `at' on whose byte is among `bytes', or else is not. */
static size_t
scan(struct str text, size_t at, const char *bytes, bool among)
{
	while (at < text.len && (strchr(bytes, text.ptr[at]) != NULL) != among)
		at++;
	return at;
}

/* A browser also takes the "&reg" of "sales&region" for one; here a semicolon must end it. */
static struct str
without_entities(struct arena *arena, struct str text)
{
	struct buf out = { .arena = arena };

	for (size_t at = 0, end; at < text.len; at = end + 1) {
		end = text.ptr[at] == '&' ? scan(text, at + 1, STR_LETTERS STR_DIGITS "#", false) :
					    at;
		if (end > at + 1 && end < text.len && text.ptr[end] == ';')
			buf_add(&out, decoded(arena, str_slice(text, at, end + 1)));
		else
			buf_putc(&out, text.ptr[end = at]);
	}
	return buf_str(&out);
}

struct html_tag {
	struct str name;
	size_t end; /* past its ">"; 0 if it has none */
	bool has_value; /* in any attribute */
	bool has_conjunction; /* "and" or "or" stands where an attribute would */
	bool is_active; /* such an attribute runs or loads something */
};

static size_t
skip_value(struct str text, size_t at)
{
	char quote[2] = { (char)(at < text.len ? text.ptr[at] : 0) };

	if (quote[0] != '"' && quote[0] != '\'')
		return scan(text, at, TAG_BLANKS ">", true);
	at = scan(text, at + 1, quote, true);
	return at < text.len ? at + 1 : at;
}

/* As a browser reads what starts at this "<".  False if it would see text there. */
static bool
read_tag(struct str text, size_t at, struct html_tag *tag)
{
	size_t start = at + 1 + str_starts(str_slice(text, at, text.len), "</");

	if (text.ptr[at] != '<' || start >= text.len || !isalpha((unsigned char)text.ptr[start]))
		return false;
	at = scan(text, start, TAG_BLANKS "/>", true);
	*tag = (struct html_tag){ .name = str_slice(text, start, at) };
	while (
	    (start = scan(text, at, TAG_BLANKS "/", false)) < text.len && text.ptr[start] != '>') {
		struct str name =
		    str_slice(text, start, at = scan(text, start + 1, TAG_BLANKS "/>=", true));

		tag->has_conjunction |= str_is_nocase(name, "and") || str_is_nocase(name, "or");
		if ((at = scan(text, at, TAG_BLANKS, false)) == text.len || text.ptr[at] != '=')
			continue;
		at = skip_value(text, scan(text, at + 1, TAG_BLANKS, false));
		tag->has_value = true;
		tag->is_active |= str_starts_nocase(name, "on") || str_starts_nocase(name, "src") ||
		    str_is_nocase(name, "href") || str_is_nocase(name, "style");
	}
	tag->end = start < text.len ? start + 1 : 0;
	return true;
}

static bool
is_element(struct str name)
{
	/* These are newer than gumbo. */
	return gumbo_tagn_enum(name.ptr, (unsigned)name.len) != GUMBO_TAG_UNKNOWN ||
	    str_is_nocase(name, "dialog") || str_is_nocase(name, "picture") ||
	    str_is_nocase(name, "search") || str_is_nocase(name, "slot");
}

/* Two comparisons, as in "a<b and c>d", may look like a tag. */
static bool
is_markup(const struct html_tag *tag)
{
	bool is_harmless =
	    !tag->is_active && (!is_element(tag->name) || (tag->name.len == 1 && !tag->has_value));

	return (tag->has_value || is_element(tag->name)) && !(tag->has_conjunction && is_harmless);
}

/* Where the markup that starts here ends; 0 if there is none. */
static size_t
markup_end(struct str text, size_t at)
{
	struct str rest = str_slice(text, at, text.len), inside;
	const char *closing;
	struct html_tag tag;

	if (str_starts(rest, "<!--"))
		return str_cut(str_slice(rest, 2, rest.len), "-->", &inside, &rest) ?
		    text.len - rest.len :
		    0;
	if (!read_tag(text, at, &tag) || !is_markup(&tag))
		return 0;
	if (tag.end == 0 || text.ptr[at + 1] == '/' ||
	    !(str_is_nocase(tag.name, "script") || str_is_nocase(tag.name, "style")))
		return tag.end;
	closing = str_is_nocase(tag.name, "script") ? "</script" : "</style";
	for (at = tag.end; at < text.len; at++)
		if (str_starts_nocase(str_slice(text, at, text.len), closing))
			return read_tag(text, at, &tag) && tag.end > 0 ? tag.end : text.len;
	return text.len;
}

static struct str
without_markup(struct arena *arena, struct str text)
{
	struct buf out = { .arena = arena };

	for (size_t at = 0, end; at<text.len; at = end> 0 ? end : at + 1)
		if ((end = markup_end(text, at)) == 0)
			buf_putc(&out, text.ptr[at]);
	return buf_str(&out);
}

/* Entities come first, since they may spell tags. */
static struct str
clean_once(struct arena *arena, struct str text)
{
	struct str next = without_entities(arena, without_invisibles(arena, text));

	return str_eq(next, text) ? without_markup(arena, text) : next;
}

/* STR_NONE if it is too long, or does not settle. */
static struct str
clean_until_stable(struct arena *arena, struct str text)
{
	if (str_count_characters(text) > DISPLAY_TEXT_MAX)
		return STR_NONE;
	for (int round = 0; round < ROUNDS_MAX; round++) {
		struct str next = clean_once(arena, text);

		if (str_eq(next, text))
			return arena_str(arena, str_trim(next, STR_BLANKS));
		text = next;
	}
	return STR_NONE;
}

struct str
display_text_clean(struct arena *arena, struct str text)
{
	struct str clean = clean_until_stable(arena, text);

	return clean.ptr != NULL ? clean : STR("");
}

/* Browsers pass over tabs and line ends in a URL. */
static bool
take_scheme(struct str text, const char *scheme, struct str *rest)
{
	size_t at = 0;

	for (; at < text.len && *scheme != '\0'; at++)
		if (tolower((unsigned char)text.ptr[at]) == *scheme)
			scheme++;
		else if (at == 0 || strchr("\t\r\n", text.ptr[at]) == NULL)
			return false;
	*rest = str_slice(text, at, text.len);
	return *scheme == '\0';
}

/* Prose has a blank after its colon, and then a word that calls nothing. */
static bool
is_script(struct str rest)
{
	struct str word;
	const char *start = rest.ptr;

	return str_next_word(&rest, STR_BLANKS, &word) &&
	    (word.ptr == start || (str_contains(word, "(") && !str_starts(word, "(")));
}

static bool
is_inline_data(struct str rest)
{
	static const char *const starts[] = { ",", ";", "text/", "image/", "application/", "audio/",
		"video/", "font/" };

	for (size_t i = 0; i < nitems(starts); i++)
		if (str_starts_nocase(str_trim(rest, STR_BLANKS), starts[i]))
			return true;
	return false;
}

static bool
has_active_url(struct str text)
{
	for (size_t i = 0; i < text.len; i++) {
		struct str here = str_slice(text, i, text.len), rest;

		if (i > 0 && isalnum((unsigned char)text.ptr[i - 1]))
			continue;
		if ((take_scheme(here, "javascript:", &rest) ||
			take_scheme(here, "vbscript:", &rest)) &&
		    is_script(rest))
			return true;
		if (take_scheme(here, "data:", &rest) && is_inline_data(rest))
			return true;
	}
	return false;
}

/* A chart's tooltip puts labels into HTML, where the next ">" would end the tag. */
static bool
has_open_tag(struct str text)
{
	struct html_tag tag;

	for (size_t at = 0; at < text.len; at++)
		if (read_tag(text, at, &tag) && tag.is_active)
			return true;
	return false;
}

static const char *
check_text(struct arena *arena, struct str text, const char *if_empty)
{
	struct str clean = clean_until_stable(arena, text);

	if (clean.ptr == NULL)
		return DISALLOWED ": too long, or escaped too many times";
	if (has_active_url(clean))
		return DISALLOWED ": a script or data URL";
	if (has_open_tag(clean))
		return DISALLOWED ": an unfinished HTML tag; put a blank after the <";
	return clean.len == 0 ? if_empty : NULL;
}

const char *
display_text_check_title(struct arena *arena, struct str text)
{
	return check_text(arena, text, "Text must not be empty");
}

const char *
display_text_check(struct arena *arena, struct str text)
{
	return text.len == 0 ?
	    NULL :
	    check_text(arena, text, "No content remains after sanitization; send \"\" to clear it");
}

struct str
display_text_take(struct json *warnings, const char *field, struct str text)
{
	struct arena *arena = json_arena(warnings);
	struct str clean = display_text_clean(arena, text);

	if (!str_eq(clean, str_trim(text, STR_BLANKS)))
		json_push_printf(warnings,
		    "%s was changed: markup or control characters were removed, or entities decoded.",
		    field);
	return clean;
}

const char *
display_text_check_verbatim(struct arena *arena UNUSED, struct str text)
{
	return str_has_nul(text) ? "Invalid value; send text without a NUL character" : NULL;
}

const char *
display_text_check_filled(struct arena *arena, struct str text)
{
	return str_trim(text, STR_BLANKS).len == 0 ? "Text must not be empty" :
						     display_text_check_verbatim(arena, text);
}
