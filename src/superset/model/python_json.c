#include "superset/model/python_json.h"
#include "base/json_merge.h"

/* Python escapes all that is not printable ASCII, in UTF-16. */
static void
write_scalar(struct buf *out, const struct json *value)
{
	struct str text = json_text(out->arena, value);

	for (int32_t code; text.len > 0;) {
		str_take_character(&text, &code);
		if (code < 0x7f)
			buf_putc(out, (char)code);
		else if (code < 0x10000)
			buf_printf(out, "\\u%04x", code);
		else
			buf_printf(
			    out, "\\u%04x\\u%04x", 0xd7c0 + (code >> 10), 0xdc00 + (code & 0x3ff));
	}
}

static void
write_value(struct buf *out, const struct json *value)
{
	bool is_object = json_is(value, JSON_OBJECT);

	if (json_is_scalar(value)) {
		write_scalar(out, value);
		return;
	}
	buf_putc(out, is_object ? '{' : '[');
	JSON_FOREACH (member, value) {
		if (member->index > 0)
			buf_puts(out, ", ");
		if (is_object) {
			write_scalar(out, json_string(out->arena, member->key));
			buf_puts(out, ": ");
		}
		write_value(out, member->value);
	}
	buf_putc(out, is_object ? '}' : ']');
}

struct str
python_json(struct arena *arena, const struct json *value)
{
	struct buf out = { .arena = arena };

	write_value(&out, json_sorted(arena, value));
	return buf_str(&out);
}
