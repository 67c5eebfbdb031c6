#include <ctype.h>

#include "superset/store/guest_token.h"

const char *
guest_dashboards(struct arena *arena, const struct json *claims)
{
	struct buf out = { .arena = arena };

	buf_puts(&out, "{NULL");
	JSON_FOREACH (resource, json_get(claims, "resources")) {
		struct str id = json_scalar_text(json_get(resource->value, "id"));

		if (!json_has_text(resource->value, "type", "dashboard") || id.ptr == NULL)
			continue;
		buf_puts(&out, ",\"");
		for (size_t i = 0; i < id.len; i++)
			if (isxdigit((unsigned char)id.ptr[i]))
				buf_putc(&out, (char)tolower(id.ptr[i]));
		buf_putc(&out, '"');
	}
	buf_putc(&out, '}');
	return out.data;
}

bool
guest_predates(const struct json *claims, int64_t time)
{
	const struct json *issued = json_get(claims, "iat");
	struct str seconds, fraction;
	int64_t whole;

	if (!json_is(issued, JSON_NUMBER))
		return true;
	str_cut(json_scalar_text(issued), ".", &seconds, &fraction);
	return !str_to_int(seconds, &whole) || whole < time;
}
