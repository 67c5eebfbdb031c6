#include "superset/model/python_json.h"
#include "base/json_merge.h"

/* Python puts a blank after each separator, and escapes all but printable ASCII in UTF-16. */
struct str
python_json(struct arena *arena, const struct json *value)
{
	struct str text = json_text(arena, json_sorted(arena, value));
	struct buf out = { .arena = arena };
	bool is_quoted = false, is_escaped = false;

	for (int32_t code; text.len > 0;) {
		str_take_character(&text, &code);
		if (code < 0x7f)
			buf_putc(&out, (char)code);
		else if (code < 0x10000)
			buf_printf(&out, "\\u%04x", code);
		else
			buf_printf(
			    &out, "\\u%04x\\u%04x", 0xd7c0 + (code >> 10), 0xdc00 + (code & 0x3ff));
		if (!is_quoted && (code == ',' || code == ':'))
			buf_putc(&out, ' ');
		is_quoted ^= code == '"' && !is_escaped;
		is_escaped = code == '\\' && !is_escaped;
	}
	return buf_str(&out);
}
