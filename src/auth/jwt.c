#include "auth/jwt.h"
#include "auth/jwt_key.h"
#include "base/base64.h"
#include "base/decimal.h"

/* How far the issuer's clock may be ahead of ours.  Expiry gets no such grace. */
#define CLOCK_SKEW_S 10

/* Still encoded. */
struct jwt_parts {
	struct str header, payload, signature;
};

/* NULL unless `part' encodes a JSON object. */
static const struct json *
decode_object(struct arena *arena, struct str part)
{
	struct str text;

	if (!base64_decode(arena, part, BASE64_URL, &text))
		return NULL;
	return json_read_object(arena, text);
}

/* Each *_error() function returns why the token is refused, or NULL. */
static const char *
header_error(const struct json *header, const struct jwt_key *key)
{
	if (header == NULL)
		return "its header is malformed";
	if (!json_has_text(header, "alg", jwt_key_algorithm(key)))
		return "its algorithm is not that of the key";
	if (json_get(header, "crit") != NULL)
		return "it has critical extensions";
	return NULL;
}

static const char *
form_error(struct str token, struct jwt_parts *parts)
{
	struct str rest;

	if (token.len > JWT_MAX_BYTES)
		return "it is too long";
	if (!str_cut(token, ".", &parts->header, &rest) ||
	    !str_cut(rest, ".", &parts->payload, &parts->signature))
		return "it is not a JWT";
	return NULL;
}

static const char *
envelope_error(
    struct arena *arena, const struct jwt_key *key, struct str token, struct jwt_parts *parts)
{
	struct str signature;
	const char *error;

	if ((error = form_error(token, parts)) != NULL ||
	    (error = header_error(decode_object(arena, parts->header), key)) != NULL)
		return error;
	if (!base64_decode(arena, parts->signature, BASE64_URL, &signature) ||
	    !jwt_key_verifies(arena, key,
		str_slice(token, 0, parts->header.len + 1 + parts->payload.len), signature))
		return "its signature does not match the key";
	return NULL;
}

/* `when' is a number, perhaps with a fraction. */
static bool
is_after(struct arena *arena, const struct json *when, int64_t moment)
{
	struct decimal a, b;

	return decimal_parse(arena, json_scalar_text(when), &a) &&
	    decimal_parse(arena, json_scalar_text(json_int(arena, moment)), &b) &&
	    decimal_cmp(&a, &b) > 0;
}

static const char *
time_error(struct arena *arena, const struct json *claims, int64_t now)
{
	static const char *const starts[] = { "nbf", "iat" };
	const struct json *expiry = json_get(claims, "exp");

	if (!json_is(expiry, JSON_NUMBER))
		return "it has no expiry time";
	if (!is_after(arena, expiry, now))
		return "it has expired";
	for (size_t i = 0; i < nitems(starts); i++) {
		const struct json *start = json_get(claims, starts[i]);

		if (start == NULL)
			continue;
		if (!json_is(start, JSON_NUMBER))
			return "one of its times is not a number";
		if (is_after(arena, start, now + CLOCK_SKEW_S))
			return "it is not valid yet";
	}
	return NULL;
}

static bool
names_audience(const struct json *claim, const char *audience)
{
	return json_is(claim, JSON_ARRAY) ? json_lists(claim, str_from(audience)) :
					    json_is_text(claim, audience);
}

static const char *
claims_error(
    struct arena *arena, const struct json *claims, const struct jwt_requirements *requirements)
{
	if (claims == NULL)
		return "its claims are malformed";
	if (requirements->issuer != NULL && !json_has_text(claims, "iss", requirements->issuer))
		return "it is from another issuer";
	if (!names_audience(json_get(claims, "aud"), requirements->audience))
		return "it is for another audience";
	return time_error(arena, claims, requirements->now);
}

const struct json *
jwt_verify(struct arena *arena, const struct jwt_key *key, struct str token,
    const struct jwt_requirements *requirements, const char **error)
{
	const struct json *claims;
	struct jwt_parts parts;

	if ((*error = envelope_error(arena, key, token, &parts)) != NULL)
		return NULL;
	claims = decode_object(arena, parts.payload);
	*error = claims_error(arena, claims, requirements);
	return *error == NULL ? claims : NULL;
}

const char *
jwt_preview(struct arena *arena, struct str token, const struct jwt_requirements *requirements,
    struct jwt_header *wanted)
{
	const struct json *header;
	struct jwt_parts parts;
	const char *error;

	if ((error = form_error(token, &parts)) != NULL)
		return error;
	header = decode_object(arena, parts.header);
	if (header == NULL || !json_is_nothing_or(json_get(header, "kid"), JSON_STRING))
		return "its header is malformed";
	wanted->algorithm = json_get_str(header, "alg");
	wanted->key_id = json_get_str(header, "kid");
	if (!jwt_key_is_public_algorithm(wanted->algorithm))
		return "its algorithm is not that of a public key";
	return claims_error(arena, decode_object(arena, parts.payload), requirements);
}

struct str
jwt_type(struct arena *arena, struct str token)
{
	struct str header, rest;

	str_cut(token, ".", &header, &rest);
	return json_get_str(decode_object(arena, header), "typ");
}

struct str
jwt_sign(struct arena *arena, const struct jwt_key *key, const struct json *claims)
{
	struct buf token = { .arena = arena };
	struct str signature;

	buf_add(
	    &token, base64_encode(arena, STR("{\"alg\":\"HS256\",\"typ\":\"JWT\"}"), BASE64_URL));
	buf_putc(&token, '.');
	buf_add(&token, base64_encode(arena, json_text(arena, claims), BASE64_URL));
	signature = jwt_key_sign(arena, key, buf_str(&token));
	buf_putc(&token, '.');
	buf_add(&token, base64_encode(arena, signature, BASE64_URL));
	return buf_str(&token);
}
