/* What is read can be written, and then reads back the same. */
#include "fuzz.h"

static void
check_members(struct arena *arena, const struct json *container, int depth)
{
	const struct json *last_number = NULL;

	JSON_FOREACH (member, container) {
		const struct json *value = member->value;

		REQUIRE(depth <= JSON_MAX_DEPTH);
		if (json_kind(container) == JSON_OBJECT)
			REQUIRE(json_find(container, member->key) == value);
		if (json_kind(value) == JSON_NUMBER) {
			if (last_number != NULL)
				REQUIRE((json_number_cmp(arena, last_number, value) < 0) ==
				    (json_number_cmp(arena, value, last_number) > 0));
			last_number = value;
		}
		check_members(arena, value, depth + 1);
	}
}

void
fuzz(struct arena *arena, struct str input)
{
	const char *cause = NULL;
	struct str rest, text;
	const struct json *value = json_read_locating(arena, input, JSON_LIMITS, &cause, &rest);

	if (value == NULL) {
		REQUIRE(cause != NULL && rest.len <= input.len);
		return;
	}
	REQUIRE(str_is_utf8(input));
	check_members(arena, value, 1);
	text = fuzz_exact(arena, json_text(arena, value));
	REQUIRE(text.len == json_size(value));
	REQUIRE(fuzz_same_json(json_read(arena, text, NULL), value));
}
