/* evhttp_parse_query_str() will not do: it leaves names encoded, and cuts a value at a NUL. */
#include "http/form.h"
#include "base/url.h"

static const char *
read_fields(struct json *fields, struct str text)
{
	struct arena *arena = json_arena(fields);
	struct json *seen = json_new_object(arena);
	struct str field, name, value;

	if (text.len > HTTP_FORM_MAX_BYTES)
		return "the parameters are longer than 16384 bytes";
	if (str_has_nul(text))
		return "a parameter is not UTF-8 text";
	while (str_next_word(&text, "&", &field)) {
		str_cut(field, "=", &name, &value);
		name = url_decode(arena, name, true);
		value = url_decode(arena, value, true);
		if (!str_is_text(name) || !str_is_text(value))
			return "a parameter is not UTF-8 text";
		if (json_find(seen, name) != NULL)
			return "a parameter is given twice";
		if (json_count(seen) == HTTP_FORM_MAX_FIELDS)
			return "there are more than 64 parameters";
		json_set(seen, name, json_null());
		if (value.len > 0)
			json_set(fields, name, json_string(arena, value));
	}
	return NULL;
}

const struct json *
http_form_read(struct arena *arena, struct str text, const char **cause)
{
	struct json *fields = json_new_object(arena);

	return (*cause = read_fields(fields, text)) == NULL ? fields : NULL;
}

const char *
http_form_write(struct arena *arena, const struct json *fields)
{
	struct buf out = { .arena = arena };

	JSON_FOREACH (field, fields)
		buf_join(&out, "&", "%s=%s", url_encode(arena, field->key),
		    url_encode(arena, json_str(field->value)));
	return buf_str(&out).ptr;
}
