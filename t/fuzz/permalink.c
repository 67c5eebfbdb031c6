/* The input is a salt, a newline, and a key or a URL.  A key names one ID, and an ID one key. */
#include <string.h>

#include "fuzz.h"
#include "superset/model/hashid.h"
#include "superset/model/page_url.h"

static void
check_key(struct arena *arena, struct str salt, struct str key)
{
	int64_t id;

	if (hashid_decode(arena, salt, fuzz_exact(arena, key), &id))
		REQUIRE(id >= 0 && str_eq(hashid_encode(arena, salt, id), key));
}

static void
check_round_trip(struct arena *arena, struct str salt, int64_t id, struct str input)
{
	struct str key = hashid_encode(arena, salt, id);
	const char *url = arena_printf(arena, "/superset/dashboard/p/%.*s/?a=/#b", STR_ARG(key));
	int64_t back;

	REQUIRE(str_eq(page_url_read(arena, str_from(url)).permalink_key, key));
	REQUIRE(hashid_decode(arena, salt, key, &back) && back == id);
	REQUIRE(!hashid_decode(arena, salt, fuzz_altered(arena, key, input), &back) || back != id);
}

/* An address that is taken names something, in text that can go into a statement. */
static void
check_url(const struct page_url *url)
{
	const struct str parts[] = { url->id, url->embedded_uuid, url->permalink_key,
		url->state_key };
	size_t length = 0;

	for (size_t i = 0; i < sizeof(parts) / sizeof(*parts); i++) {
		REQUIRE(str_is_text(parts[i]));
		length += parts[i].len;
	}
	REQUIRE(length > 0);
	REQUIRE(url->authority.len > 0 || page_url_is_at(url, STR("https://bi.example.com")));
}

void
fuzz(struct arena *arena, struct str input)
{
	struct str text = input, salt = fuzz_line(arena, &text);
	struct page_url url = page_url_read(arena, fuzz_exact(arena, text));
	uint64_t bits = 0;

	if (url.kind >= PAGE_DASHBOARD)
		check_url(&url);
	check_key(arena, salt, text);
	check_key(arena, salt, url.permalink_key);

	memcpy(&bits, text.ptr, text.len < sizeof(bits) ? text.len : sizeof(bits));
	check_round_trip(arena, salt, (int64_t)(bits & INT64_MAX), input);
}
