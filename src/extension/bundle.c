#include "extension/bundle.h"

struct bundle *
bundle_new(const char *kind, struct str name)
{
	struct arena *arena = arena_new();
	struct bundle *bundle = ARENA_NEW(arena, struct bundle);

	bundle->arena = arena;
	bundle->holders = 1;
	bundle->name = arena_printf(arena, "%s %.*s", kind, STR_ARG(name));
	return bundle;
}

void
bundle_release(struct bundle *bundle)
{
	if (--bundle->holders == 0)
		arena_free(bundle->arena);
}

struct offer *
bundle_add(struct bundle *bundle, enum offer_kind kind, const struct json *listing)
{
	struct offer *offer = ARENA_PUSH(bundle->arena, bundle->offers, bundle->count);

	*offer = (struct offer){ .bundle = bundle, .kind = kind, .listing = listing };
	return offer;
}
