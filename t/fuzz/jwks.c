/* Whatever a provider publishes, only public keys come of it: never a secret to sign with. */
#include "auth/jwks.h"
#include "auth/jwt_key.h"
#include "fuzz.h"

void
fuzz(struct arena *arena, struct str input)
{
	struct jwks set = { 0 };

	if (jwks_read(arena, json_read(arena, input, NULL), &set) != NULL)
		return;
	REQUIRE(set.count <= JWKS_MAX_KEYS);
	for (size_t i = 0; i < set.count; i++) {
		struct jwt_header header = { str_from(jwt_key_algorithm(set.entries[i].key)),
			set.entries[i].id };
		const struct jwt_key *found = jwks_find(&set, &header);

		REQUIRE(jwt_key_is_public_algorithm(header.algorithm));
		REQUIRE(found == NULL || str_is(header.algorithm, jwt_key_algorithm(found)));
		header.algorithm = STR("HS256");
		REQUIRE(jwks_find(&set, &header) == NULL);
	}
}
