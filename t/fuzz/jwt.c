/*
 * The input is tried as a token, and then as a header, a newline and claims,
 * which are signed here so that the code behind the signature is reached.
 */
#include <stdlib.h>

#include "auth/jwt_key.h"
#include "base/base64.h"
#include "fuzz.h"

#define SECRET STR("0123456789abcdef0123456789abcdef")
#define NOW 1000

static const char ec_pem[] = "-----BEGIN PUBLIC KEY-----\n"
			     "MFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAEjVQnidjyYq+2rcKDTvGYUNH30uUr\n"
			     "xZmQAeLXHTCrVCnGVnuXShtM7VHB8vfmUhhU66dqK+xSLFxrWeZgDHDiwg==\n"
			     "-----END PUBLIC KEY-----\n";

static const struct json *
verify(struct arena *arena, const struct jwt_key *key, struct str token)
{
	struct jwt_requirements requirements = {
		.issuer = "idp", .audience = "facetd", .now = NOW
	};
	const char *cause = NULL;
	const struct json *claims =
	    jwt_verify(arena, key, fuzz_exact(arena, token), &requirements, &cause);

	REQUIRE((claims == NULL) == (cause != NULL));
	jwt_preview(arena, fuzz_exact(arena, token), &requirements, &(struct jwt_header){ 0 });
	return claims;
}

static struct str
sign(struct arena *arena, const struct jwt_key *key, struct str header, struct str claims)
{
	struct buf token = { .arena = arena };

	buf_add(&token, base64_encode(arena, header, BASE64_URL));
	buf_putc(&token, '.');
	buf_add(&token, base64_encode(arena, claims, BASE64_URL));
	buf_printf(&token, ".%s",
	    base64_encode(arena, jwt_key_sign(arena, key, buf_str(&token)), BASE64_URL).ptr);
	return buf_str(&token);
}

static void
check_accepted(const struct json *header, const struct json *claims)
{
	const struct json *expiry = json_get(claims, "exp"), *audience = json_get(claims, "aud");

	REQUIRE(json_is_text(json_get(header, "alg"), "HS256"));
	REQUIRE(json_is_text(json_get(claims, "iss"), "idp"));
	REQUIRE(json_is_text(audience, "facetd") || json_lists(audience, STR("facetd")));
	REQUIRE(json_is(expiry, JSON_NUMBER));
	REQUIRE(json_to_double(expiry) >= NOW);
}

void
fuzz(struct arena *arena, struct str input)
{
	static struct arena *keys;
	static const struct jwt_key *secret, *public;
	struct str payload = input, header = fuzz_line(arena, &payload), token;
	const struct json *claims;
	const char *cause;

	if (keys == NULL) {
		keys = arena_new();
		secret = must(jwt_key_from_secret(keys, SECRET, &cause));
		public = must(jwt_key_from_pem(keys, str_from(ec_pem), &cause));
	}
	REQUIRE(verify(arena, secret, input) == NULL && verify(arena, public, input) == NULL);

	token = sign(arena, secret, header, payload);
	REQUIRE(verify(arena, public, token) == NULL);
	if ((claims = verify(arena, secret, token)) == NULL)
		return;
	REQUIRE(fuzz_same_json(claims, json_read(arena, payload, NULL)));
	check_accepted(json_read(arena, header, NULL), claims);
	REQUIRE(verify(arena, secret, fuzz_altered(arena, token, input)) == NULL);
}
