/* json-c prints.  It passes on any bytes, so what is not UTF-8 is escaped afterwards. */
#include <utf8proc.h>

#include "base/json_node.h"
#include "base/yield.h"

#define COMPACT JSON_C_TO_STRING_NOSLASHESCAPE
#define INDENTED (COMPACT | JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED)

#define PRINTED_AT_ONCE 2000 /* values, since json-c cannot yield */

/* A lone surrogate goes back as the escape that it was read from; a stray byte becomes U+FFFD. */
static void
add_repaired(struct buf *out, struct str text)
{
	for (size_t at = 0; at < text.len;) {
		const uint8_t *bytes = (const uint8_t *)text.ptr + at;
		ssize_t width = utf8proc_iterate(bytes, (ssize_t)(text.len - at), &(int32_t){ 0 });

		if (width > 0) {
			buf_add(out, str_slice(text, at, at + (size_t)width));
		} else if (text.len - at >= 3 && bytes[0] == 0xed && (bytes[1] & 0xe0) == 0xa0 &&
		    (bytes[2] & 0xc0) == 0x80) {
			buf_printf(
			    out, "\\u%04x", 0xd000 | (bytes[1] & 0x3fU) << 6 | (bytes[2] & 0x3fU));
			width = 3;
		} else {
			buf_puts(out, "\\ufffd");
			width = 1;
		}
		at += (size_t)width;
	}
}

static struct str
print(struct json_object *node, int flags)
{
	struct str text;

	text.ptr = must((char *)json_object_to_json_string_length(node, flags, &text.len));
	return text;
}

/*
 * json-c keeps the text in the node that it printed, which may be in a cache.  So the value is
 * printed as the one item of a short-lived array.
 */
static void
write_whole(struct buf *out, const struct json *value)
{
	struct json_object *array = must(json_object_new_array_ext(1));
	struct str text;

	json_object_array_add(array, json_object_get(json_node(value)));
	text = print(array, COMPACT);
	text = str_slice(text, 1, text.len - 1);
	if (str_is_utf8(text))
		buf_add(out, text);
	else
		add_repaired(out, text);
	json_object_put(array);
}

/* Takes one from `*left' for each value inside. */
static bool
has_more_values(const struct json *value, size_t *left)
{
	size_t count = json_count(value);

	if (count == 0 || count > *left)
		return count > 0;
	*left -= count;
	JSON_FOREACH (member, value)
		if (has_more_values(member->value, left))
			return true;
	return false;
}

static void
write_key(struct buf *out, struct str key)
{
	struct json_object *node = must(json_object_new_string(key.ptr));

	add_repaired(out, print(node, COMPACT));
	buf_putc(out, ':');
	json_object_put(node);
}

void
json_write(struct buf *out, const struct json *value)
{
	bool is_object = json_is(value, JSON_OBJECT);

	if (json_is(value, JSON_NUMBER)) {
		buf_add(out, json_scalar_text(value));
		return;
	}
	if (!has_more_values(value, &(size_t){ PRINTED_AT_ONCE })) {
		write_whole(out, value);
		return;
	}
	buf_putc(out, is_object ? '{' : '[');
	JSON_FOREACH (member, value) {
		if (member->index > 0)
			buf_putc(out, ',');
		if (is_object)
			write_key(out, member->key);
		json_write(out, member->value);
		if (!json_is_scalar(member->value))
			yield_if_allowed();
	}
	buf_putc(out, is_object ? '}' : ']');
}

struct str
json_text(struct arena *arena, const struct json *value)
{
	struct buf out = { .arena = arena };

	json_write(&out, value);
	return buf_str(&out);
}

/* With its quotes, and the escapes that json-c and add_repaired() write. */
static size_t
string_size(struct str text)
{
	struct buf repaired = { 0 };
	size_t added = 2;
	unsigned char all_bits = 0;

	for (size_t i = 0; i < text.len; i++) {
		unsigned char byte = (unsigned char)text.ptr[i];

		all_bits |= byte;
		if (byte < ' ')
			added += byte >= '\b' && byte <= '\r' && byte != '\v' ? 1 : 5;
		else
			added += byte == '"' || byte == '\\';
	}
	if (all_bits < 0x80 || str_is_utf8(text))
		return text.len + added;
	repaired.arena = arena_new();
	add_repaired(&repaired, text);
	arena_free(repaired.arena);
	return repaired.len + added;
}

size_t
json_size(const struct json *value)
{
	size_t size;

	switch (json_kind(value)) {
	case JSON_NULL:
		return STR("null").len;
	case JSON_BOOL:
		return json_is_true(value) ? STR("true").len : STR("false").len;
	case JSON_NUMBER:
		return json_scalar_text(value).len;
	case JSON_STRING:
		return string_size(json_str(value));
	default:
		size = STR("[]").len;
	}
	JSON_FOREACH (member, value)
		size += (member->index > 0) + json_size(member->value) +
		    (member->key.ptr != NULL ? string_size(member->key) + 1 : 0);
	return size;
}

size_t
json_excess(const struct json *value, size_t max_bytes)
{
	size_t size = json_size(value);

	return size > max_bytes ? size - max_bytes : 0;
}

/* json-c 0.16 spreads an empty array or object over two lines. */
struct str
json_indented(struct arena *arena, const struct json *value)
{
	struct str rest = print(json_node(value), INDENTED), line;
	struct buf out = { .arena = arena };

	while (str_next_word(&rest, "\n", &line)) {
		struct str bare = str_trim(line, " ");

		if ((str_ends(buf_str(&out), "[") && str_starts(bare, "]")) ||
		    (str_ends(buf_str(&out), "{") && str_starts(bare, "}")))
			line = bare;
		else if (out.len > 0)
			buf_putc(&out, '\n');
		add_repaired(&out, line);
	}
	return buf_str(&out);
}

struct str
json_plain_text(struct arena *arena, const struct json *value)
{
	return json_is(value, JSON_STRING) ? json_str(value) : json_text(arena, value);
}

struct json *
json_split(struct arena *arena, struct str text, const char *separators)
{
	struct json *words = json_new_array(arena);
	struct str word;

	while (str_next_word(&text, separators, &word))
		json_push_str(words, word);
	return words;
}

const char *
json_join(struct arena *arena, const struct json *list, const char *separator)
{
	struct buf out = { .arena = arena };

	JSON_FOREACH (item, list) {
		buf_puts(&out, item->index > 0 ? separator : "");
		buf_add(&out, json_plain_text(arena, item->value));
	}
	return buf_str(&out).ptr;
}
