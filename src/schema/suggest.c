#include "schema/suggest.h"
#include "base/spelling.h"

#define LISTED_MAX 40
#define NEAREST_MAX 3
#define TYPED_BYTES_MIN 2 /* any letter is one typo from any other */
#define NAME_CHARACTERS_MAX 100

const char *
suggest_list(struct arena *arena, const struct json *known)
{
	struct buf list = { .arena = arena };

	for (size_t i = 0; i < json_count(known) && i < LISTED_MAX; i++) {
		const struct json *item = json_at(known, i);
		struct str name = json_str(item).len > 0 ? json_str(item) : json_text(arena, item);

		buf_printf(&list, "%s%.*s", i > 0 ? ", " : "",
		    STR_ARG(str_first_characters(name, NAME_CHARACTERS_MAX)));
	}
	if (json_count(known) > LISTED_MAX)
		buf_printf(&list, " and %zu more", json_count(known) - LISTED_MAX);
	return json_count(known) > 0 ? buf_str(&list).ptr : "none";
}

const char *
suggest_nearest(struct arena *arena, struct str typed, const struct json *known)
{
	struct json *nearest = json_new_array(arena);
	size_t least = SPELLING_FAR;

	JSON_FOREACH (item, typed.len >= TYPED_BYTES_MIN ? known : NULL) {
		size_t distance = json_is(item->value, JSON_STRING) ?
		    spelling_distance(typed, json_str(item->value).ptr) :
		    SPELLING_FAR;

		if (distance < least) {
			least = distance;
			nearest = json_new_array(arena);
		}
		if (distance == least && least != SPELLING_FAR && json_count(nearest) < NEAREST_MAX)
			json_push(nearest, item->value);
	}
	return json_count(nearest) > 0 ? suggest_list(arena, nearest) : NULL;
}

const char *
suggest_allowed(struct arena *arena, const char *reason, struct str typed, const struct json *known)
{
	const char *nearest = suggest_nearest(arena, typed, known);

	if (nearest == NULL)
		return arena_printf(arena, "%s (allowed: %s)", reason, suggest_list(arena, known));
	return arena_printf(
	    arena, "%s (allowed: %s. Nearest: %s)", reason, suggest_list(arena, known), nearest);
}

const char *
suggest_names(struct arena *arena, struct str typed, const struct json *known)
{
	const char *nearest = suggest_nearest(arena, typed, known);

	if (nearest == NULL)
		return arena_printf(arena, " (available: %s)", suggest_list(arena, known));
	return arena_printf(arena, " (nearest: %s)", nearest);
}
