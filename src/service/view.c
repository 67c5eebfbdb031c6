#include "service/view.h"
#include "service/humanize.h"

bool
view_selects(const struct view_output *out, const char *name)
{
	if (json_count(out->selected) > 0)
		return json_lists(out->selected, str_from(name));
	return str_index(str_from(name), out->on_request) < 0;
}

bool
view_offer(const struct view_output *out, const char *name)
{
	if (json_is(out->json, JSON_OBJECT))
		return view_selects(out, name);
	json_push_cstr(out->json, name);
	return false;
}

const struct json *
view_age(struct arena *arena, const struct user *user, struct str iso)
{
	return json_string(arena, str_from(humanize_stored(arena, iso, user->options)));
}

const struct json *
tags_describe(struct arena *arena, const struct tag *tags, size_t count)
{
	struct json *list = json_new_array(arena);

	for (size_t i = 0; i < count; i++) {
		const struct tag *tag = &tags[i];
		struct json *out = json_push_object(list);

		json_put_int(out, "id", tag->id);
		json_put_str(out, "name", tag->name);
		json_put_str(out, "type", tag->type);
		json_put_str(out, "description", tag->description);
	}
	return list;
}
