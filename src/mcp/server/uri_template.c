#include "mcp/server/uri_template.h"
#include "base/url.h"

#define NAME_BYTES STR_LETTERS STR_DIGITS "_"

/* A variable, and the text that follows it. */
struct part {
	struct str name, literal;
	bool spans_slashes, is_last;
};

/* `*rest' starts just after an opening brace, and is moved to just after the next. */
static bool
take_part(struct str *rest, struct part *part)
{
	bool closed = str_cut(*rest, "}", &part->name, rest);

	part->is_last = !str_cut(*rest, "{", &part->literal, rest);
	part->spans_slashes = str_starts(part->name, "+");
	part->name = str_slice(part->name, part->spans_slashes, part->name.len);
	return closed && part->name.len > 0 && str_trim(part->name, NAME_BYTES).len == 0 &&
	    (part->is_last || part->literal.len > 0);
}

bool mcp_uri_template_is_valid(struct str template)
{
	struct str start, rest;
	struct part part = { .is_last = !str_cut(template, "{", &start, &rest) };

	while (!part.is_last)
		if (!take_part(&rest, &part))
			return false;
	return template.len > 0 && !str_has_nul(template);
}

static bool
leaves_folder(struct str path)
{
	return str_starts(path, "/") || str_has_word(path, "/\\", STR(".."));
}

/* Take the variable's value and the literal after it off `*uri'. */
static bool
take_value(struct arena *arena, const struct part *part, struct str *uri, struct str *value)
{
	const char *literal = arena_cstr(arena, part->literal);
	struct str raw;

	if (part->is_last && str_ends(*uri, literal))
		raw = str_slice(*uri, 0, uri->len - part->literal.len);
	else if (part->is_last || !str_cut(*uri, literal, &raw, uri))
		return false;
	if (raw.len == 0 || str_has_nul(raw) || (!part->spans_slashes && str_contains(raw, "/")))
		return false;
	*value = url_decode(arena, raw, false);
	return !str_has_nul(*value) && !leaves_folder(*value);
}

const struct json *
mcp_uri_template_match(struct arena *arena, struct str template, struct str uri)
{
	struct json *variables = json_new_object(arena);
	struct str start, rest, value;
	struct part part;

	if (!str_cut(template, "{", &start, &rest) || !str_starts(uri, arena_cstr(arena, start)))
		return NULL;
	uri = str_slice(uri, start.len, uri.len);
	do {
		if (!take_part(&rest, &part) || !take_value(arena, &part, &uri, &value))
			return NULL;
		json_set(variables, part.name, json_string(arena, value));
	} while (!part.is_last);
	return variables;
}

struct str
mcp_uri_template_shape(struct arena *arena, struct str template)
{
	struct buf shape = { .arena = arena };
	struct str start, rest;
	struct part part = { .is_last = !str_cut(template, "{", &start, &rest) };

	buf_add(&shape, start);
	while (!part.is_last && take_part(&rest, &part)) {
		buf_puts(&shape, part.spans_slashes ? "{+}" : "{}");
		buf_add(&shape, part.literal);
	}
	return buf_str(&shape);
}

size_t mcp_uri_template_rank(struct str template)
{
	struct str start, rest;
	struct part part = { .is_last = !str_cut(template, "{", &start, &rest) };
	size_t fixed = start.len;

	while (!part.is_last && take_part(&rest, &part))
		fixed += part.literal.len;
	return 2 * fixed + !str_contains(template, "{+");
}
