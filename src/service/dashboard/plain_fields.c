#include <utf8proc.h>

#include "dashboard/css.h"
#include "service/dashboard/plain_fields.h"

static bool
is_word_character(int32_t c)
{
	utf8proc_category_t kind = utf8proc_category(c);

	return c == '_' || (kind >= UTF8PROC_CATEGORY_LU && kind <= UTF8PROC_CATEGORY_LO) ||
	    (kind >= UTF8PROC_CATEGORY_ND && kind <= UTF8PROC_CATEGORY_NO);
}

/* `text' is UTF-8. */
static struct str
as_slug(struct arena *arena, struct str text)
{
	struct buf out = { .arena = arena };

	for (text = str_trim(text, STR_BLANKS); text.len > 0;) {
		int32_t c;
		struct str character = str_take_character(&text, &c);

		if (c == ' ' || c == '-')
			buf_putc(&out, '-');
		else if (is_word_character(c))
			buf_add(&out, character);
	}
	return buf_str(&out);
}

/* A slug of digits alone would make a link to the dashboard that has that ID. */
const char *
plain_fields_check_slug(struct arena *arena, struct str text)
{
	if (str_index(
		as_slug(arena, text), WORDS("_info", "export", "favorite_status", "import")) >= 0)
		return "Invalid value; Superset's API uses this word, so the page could not open";
	return str_trim(text, STR_BLANKS).len > 0 &&
		str_trim(as_slug(arena, text), "0123456789").len == 0 ?
	    "Invalid value; a slug needs more than digits and punctuation" :
	    NULL;
}

static void
put_or_clear(struct json *changes, const char *field, struct str text)
{
	json_put_str(changes, field, text.len > 0 ? text : STR_NONE);
}

void
plain_fields_take(struct dashboard_edit *e, const struct json *request)
{
	struct json *changes = e->fields;
	const struct json *value;

	if ((value = json_given(request, "dashboard_title")) != NULL)
		json_put_str(changes, "dashboard_title",
		    display_text_take(e->warnings, "dashboard_title", json_str(value)));
	json_put_given(changes, "description", json_given(request, "description"));
	if ((value = json_given(request, "slug")) != NULL)
		put_or_clear(changes, "slug", as_slug(e->call->arena, json_str(value)));
	json_put_given(changes, "published", json_given(request, "published"));
}

bool
plain_fields_take_css(struct dashboard_edit *e, const struct json *request)
{
	const struct json *css = json_given(request, "css");
	const char *hazard = css_find_hazard(e->call->arena, json_str(css));

	if (hazard != NULL)
		return edit_refuse(e, "InvalidCSS", "The CSS may not contain \"%s\".", hazard);
	if (css != NULL)
		put_or_clear(e->fields, "css", json_str(css));
	return true;
}
