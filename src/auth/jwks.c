#include <openssl/core_names.h>
#include <openssl/ec.h>
#include <openssl/err.h>
#include <openssl/param_build.h>

#include "auth/jwks.h"
#include "auth/jwt_key.h"
#include "base/base64.h"

/* A signature by a key of 8192 bits takes a millisecond to verify. */
#define NUMBER_MAX_BYTES 1025

/* Empty unless the member is in base64url.  Some providers pad it. */
static struct str
member_bytes(struct arena *arena, const struct json *jwk, const char *name)
{
	struct str bytes;

	return base64_decode(arena, str_trim(json_get_str(jwk, name), "="), BASE64_URL, &bytes) &&
		bytes.len <= NUMBER_MAX_BYTES ?
	    bytes :
	    STR("");
}

static EVP_PKEY *
build_key(const char *type, OSSL_PARAM_BLD *builder)
{
	EVP_PKEY_CTX *context = must(EVP_PKEY_CTX_new_from_name(NULL, type, NULL));
	OSSL_PARAM *params = must(OSSL_PARAM_BLD_to_param(builder));
	EVP_PKEY *public_key = NULL;

	if (EVP_PKEY_fromdata_init(context) == 1)
		EVP_PKEY_fromdata(context, &public_key, EVP_PKEY_PUBLIC_KEY, params);
	OSSL_PARAM_free(params);
	OSSL_PARAM_BLD_free(builder);
	EVP_PKEY_CTX_free(context);
	return public_key;
}

static BIGNUM *
member_number(struct arena *arena, const struct json *jwk, const char *name)
{
	struct str bytes = member_bytes(arena, jwk, name);

	return must(BN_bin2bn((const uint8_t *)bytes.ptr, (int)bytes.len, NULL));
}

static EVP_PKEY *
read_rsa(struct arena *arena, const struct json *jwk)
{
	BIGNUM *modulus = member_number(arena, jwk, "n"),
	       *exponent = member_number(arena, jwk, "e");
	EVP_PKEY *public_key = NULL;

	/* With an exponent of 1, anyone could sign. */
	if (BN_is_odd(exponent) && !BN_is_one(exponent)) {
		OSSL_PARAM_BLD *builder = must(OSSL_PARAM_BLD_new());

		OSSL_PARAM_BLD_push_BN(builder, OSSL_PKEY_PARAM_RSA_N, modulus);
		OSSL_PARAM_BLD_push_BN(builder, OSSL_PKEY_PARAM_RSA_E, exponent);
		public_key = build_key("RSA", builder);
	}
	BN_free(modulus);
	BN_free(exponent);
	return public_key;
}

static EVP_PKEY *
read_point(struct arena *arena, const struct json *jwk)
{
	OSSL_PARAM_BLD *builder = must(OSSL_PARAM_BLD_new());
	struct buf point = { .arena = arena };

	buf_putc(&point, POINT_CONVERSION_UNCOMPRESSED);
	buf_add(&point, member_bytes(arena, jwk, "x"));
	buf_add(&point, member_bytes(arena, jwk, "y"));
	OSSL_PARAM_BLD_push_utf8_string(
	    builder, OSSL_PKEY_PARAM_GROUP_NAME, arena_cstr(arena, json_get_str(jwk, "crv")), 0);
	OSSL_PARAM_BLD_push_octet_string(builder, OSSL_PKEY_PARAM_PUB_KEY, point.data, point.len);
	return build_key("EC", builder);
}

static EVP_PKEY *
read_public_key(struct arena *arena, const struct json *jwk)
{
	const struct json *type = json_get(jwk, "kty");
	struct str x;

	if (json_is_text(type, "RSA"))
		return read_rsa(arena, jwk);
	if (json_is_text(type, "EC"))
		return read_point(arena, jwk);
	if (!json_is_text(type, "OKP") || !json_has_text(jwk, "crv", "Ed25519"))
		return NULL;
	x = member_bytes(arena, jwk, "x");
	return EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, NULL, (const uint8_t *)x.ptr, x.len);
}

/* A key whose private half, `d', was published proves nothing. */
static bool
is_for_verifying(const struct json *jwk)
{
	const struct json *use = json_get(jwk, "use"), *operations = json_get(jwk, "key_ops");

	return (json_is_nothing(use) || json_is_text(use, "sig")) &&
	    (json_is_nothing(operations) || json_lists(operations, STR("verify"))) &&
	    json_is_nothing_or(json_get(jwk, "alg"), JSON_STRING) &&
	    json_is_nothing(json_get(jwk, "d"));
}

static const struct jwt_key *
read_key(struct arena *arena, const struct json *jwk)
{
	EVP_PKEY *public_key = is_for_verifying(jwk) ? read_public_key(arena, jwk) : NULL;
	const struct jwt_key *key = NULL;
	const char *error;

	if (public_key != NULL)
		key = jwt_key_from_public(arena, public_key, json_get_str(jwk, "alg"), &error);
	EVP_PKEY_free(public_key);
	ERR_clear_error();
	return key;
}

const char *
jwks_read(struct arena *arena, const struct json *document, struct jwks *set)
{
	const struct json *keys = json_get(document, "keys");

	*set = (struct jwks){ 0 };
	if (!json_is(keys, JSON_ARRAY))
		return "it is not a key set";
	if (json_count(keys) > JWKS_MAX_KEYS)
		return "it has more than 100 keys";
	JSON_FOREACH (item, keys) {
		const struct jwt_key *key = read_key(arena, item->value);

		if (key != NULL)
			*ARENA_PUSH(arena, set->entries, set->count) =
			    (struct jwks_entry){ json_get_str(item->value, "kid"), key };
	}
	return NULL;
}

const struct jwt_key *
jwks_find(const struct jwks *set, const struct jwt_header *header)
{
	const struct jwt_key *found = NULL;

	for (size_t i = 0; i < set->count; i++) {
		const struct jwks_entry *entry = &set->entries[i];

		if (!str_is(header->algorithm, jwt_key_algorithm(entry->key)))
			continue;
		if (header->key_id.len == 0) {
			if (found != NULL)
				return NULL;
			found = entry->key;
		} else if (str_eq(header->key_id, entry->id)) {
			return entry->key;
		}
	}
	return found;
}
