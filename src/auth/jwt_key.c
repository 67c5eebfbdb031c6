/* OpenSSL's look-ups cost more than a signature does, so each key makes its contexts once. */
#include <openssl/core_names.h>
#include <openssl/ec.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/rsa.h>
#include <openssl/sha.h>
#include <openssl/x509.h>

#include "auth/jwt_key.h"
#include "base/cache.h"
#include "base/log.h"

/* The least that RFC 7518 allows. */
#define SECRET_MIN_BYTES 32
#define RSA_MIN_BITS 2048

enum signature_scheme {
	SCHEME_HMAC,
	SCHEME_PKCS1,
	SCHEME_PSS,
	SCHEME_ECDSA,
	SCHEME_EDDSA,
};

struct jwt_algorithm {
	const char *name;
	enum signature_scheme scheme;
	const char *key_type, *digest, *curve;
};

static const struct jwt_algorithm hs256 = { .name = "HS256", .scheme = SCHEME_HMAC };

/* A key that names no algorithm has the first that suits it. */
static const struct jwt_algorithm public_algorithms[] = {
	{ "RS256", SCHEME_PKCS1, "RSA", "SHA256", NULL },
	{ "RS384", SCHEME_PKCS1, "RSA", "SHA384", NULL },
	{ "RS512", SCHEME_PKCS1, "RSA", "SHA512", NULL },
	{ "PS256", SCHEME_PSS, "RSA", "SHA256", NULL },
	{ "PS384", SCHEME_PSS, "RSA", "SHA384", NULL },
	{ "PS512", SCHEME_PSS, "RSA", "SHA512", NULL },
	{ "ES256", SCHEME_ECDSA, "EC", "SHA256", SN_X9_62_prime256v1 },
	{ "ES384", SCHEME_ECDSA, "EC", "SHA384", SN_secp384r1 },
	{ "ES512", SCHEME_ECDSA, "EC", "SHA512", SN_secp521r1 },
	{ "EdDSA", SCHEME_EDDSA, "ED25519", NULL, NULL },
	{ "Ed25519", SCHEME_EDDSA, "ED25519", NULL, NULL },
};

#define VERIFIED_MAX_BYTES ((size_t)4 * 1024 * 1024)

struct jwt_key {
	const struct jwt_algorithm *algorithm;
	EVP_MAC_CTX *keyed_mac; /* of a secret */
	EVP_PKEY_CTX *verifier; /* of a public key */
	EVP_MD *digest;
	struct cache *verified; /* signatures that the key has passed; checking is slow */
};

static void
key_fini(void *arg)
{
	struct jwt_key *key = arg;

	EVP_MAC_CTX_free(key->keyed_mac);
	EVP_PKEY_CTX_free(key->verifier);
	EVP_MD_free(key->digest);
}

static struct jwt_key *
key_new(struct arena *arena, const struct jwt_algorithm *algorithm)
{
	struct jwt_key *key = ARENA_NEW(arena, struct jwt_key);

	key->algorithm = algorithm;
	key->verified = cache_new(arena, "tokens", VERIFIED_MAX_BYTES, NULL);
	arena_defer(arena, key_fini, key);
	return key;
}

/* OpenSSL's error queue is shared with libpq's TLS, so nothing is left in it. */
static struct jwt_key *
refuse(const char **error, const char *why)
{
	ERR_clear_error();
	*error = why;
	return NULL;
}

struct jwt_key *
jwt_key_for_signing(struct arena *arena, struct str secret)
{
	char digest[] = "SHA256";
	OSSL_PARAM params[] = { OSSL_PARAM_construct_utf8_string(OSSL_MAC_PARAM_DIGEST, digest, 0),
		OSSL_PARAM_construct_end() };
	struct jwt_key *key;
	EVP_MAC *hmac;

	key = key_new(arena, &hs256);
	hmac = must(EVP_MAC_fetch(NULL, "HMAC", NULL));
	key->keyed_mac = must(EVP_MAC_CTX_new(hmac));
	EVP_MAC_free(hmac);
	if (EVP_MAC_init(key->keyed_mac, (const uint8_t *)secret.ptr, secret.len, params) != 1)
		log_fatal("OpenSSL cannot do HS256");
	return key;
}

struct jwt_key *
jwt_key_from_secret(struct arena *arena, struct str secret, const char **error)
{
	/* Whoever has the public key could sign with it. */
	if (str_contains(secret, "-----BEGIN"))
		return refuse(error, "the JWT secret is a PEM key; give that as the public key");
	if (secret.len < SECRET_MIN_BYTES)
		return refuse(error,
		    "the JWT secret is shorter than 32 bytes; make one with `openssl rand -hex 32'");
	return jwt_key_for_signing(arena, secret);
}

static EVP_PKEY *
decode_public_key(struct str label, const uint8_t *der, long len)
{
	X509 *certificate;
	EVP_PKEY *public_key;

	if (str_is(label, PEM_STRING_PUBLIC))
		return d2i_PUBKEY(NULL, &der, len);
	if (str_is(label, PEM_STRING_RSA_PUBLIC))
		return d2i_PublicKey(EVP_PKEY_RSA, NULL, &der, len);
	if (!str_is(label, PEM_STRING_X509) || (certificate = d2i_X509(NULL, &der, len)) == NULL)
		return NULL;
	public_key = X509_get_pubkey(certificate);
	X509_free(certificate);
	return public_key;
}

/* The key in the first block, which in a chain of certificates is the signer's own. */
static EVP_PKEY *
read_public_key(struct str pem)
{
	BIO *input = must(BIO_new_mem_buf(pem.len > 0 ? pem.ptr : "", (int)pem.len));
	char *label = NULL, *headers = NULL;
	EVP_PKEY *public_key = NULL;
	uint8_t *der = NULL;
	long len;

	if (PEM_read_bio(input, &label, &headers, &der, &len) == 1)
		public_key = decode_public_key(str_from(label), der, len);
	OPENSSL_free(label);
	OPENSSL_free(headers);
	OPENSSL_free(der);
	BIO_free(input);
	return public_key;
}

static bool
suits(const struct jwt_algorithm *algorithm, const EVP_PKEY *public_key)
{
	char curve[64];

	return EVP_PKEY_is_a(public_key, algorithm->key_type) &&
	    (algorithm->curve == NULL ||
		(EVP_PKEY_get_group_name(public_key, curve, sizeof(curve), NULL) == 1 &&
		    str_is(str_from(curve), algorithm->curve)));
}

/* The first algorithm that has the name and suits the key.  Either may be absent. */
static const struct jwt_algorithm *
find_algorithm(struct str name, const EVP_PKEY *public_key)
{
	for (size_t i = 0; i < nitems(public_algorithms); i++)
		if ((name.ptr == NULL || str_is(name, public_algorithms[i].name)) &&
		    (public_key == NULL || suits(&public_algorithms[i], public_key)))
			return &public_algorithms[i];
	return NULL;
}

bool
jwt_key_is_public_algorithm(struct str name)
{
	return name.ptr != NULL && find_algorithm(name, NULL) != NULL;
}

static bool
prepare_verifier(struct jwt_key *key)
{
	key->digest = must(EVP_MD_fetch(NULL, key->algorithm->digest, NULL));
	if (EVP_PKEY_verify_init(key->verifier) != 1 ||
	    EVP_PKEY_CTX_set_signature_md(key->verifier, key->digest) != 1)
		return false;
	return key->algorithm->scheme != SCHEME_PSS ||
	    (EVP_PKEY_CTX_set_rsa_padding(key->verifier, RSA_PKCS1_PSS_PADDING) == 1 &&
		EVP_PKEY_CTX_set_rsa_pss_saltlen(key->verifier, RSA_PSS_SALTLEN_DIGEST) == 1);
}

struct jwt_key *
jwt_key_from_public(struct arena *arena, EVP_PKEY *public_key, struct str name, const char **error)
{
	const struct jwt_algorithm *algorithm = find_algorithm(name, public_key);
	struct jwt_key *key;

	if (algorithm == NULL)
		return refuse(
		    error, "the JWT public key is neither RSA, P-256, P-384, P-521 nor Ed25519");
	if (EVP_PKEY_is_a(public_key, "RSA") && EVP_PKEY_get_bits(public_key) < RSA_MIN_BITS)
		return refuse(error, "the JWT public key is too weak; RSA needs 2048 bits or more");
	key = key_new(arena, algorithm);
	key->verifier = must(EVP_PKEY_CTX_new_from_pkey(NULL, public_key, NULL));
	if (algorithm->scheme != SCHEME_EDDSA && !prepare_verifier(key))
		return refuse(error, "OpenSSL cannot verify signatures with the JWT public key");
	return key;
}

struct jwt_key *
jwt_key_from_pem(struct arena *arena, struct str pem, const char **error)
{
	struct str first, others;
	struct jwt_key *key;
	EVP_PKEY *public_key;

	if (str_contains(pem, "PRIVATE KEY-----"))
		return refuse(error,
		    "the JWT public key is a private key; `openssl pkey -pubout' prints its public half");
	if (str_cut(pem, "-----END ", &first, &others) && str_contains(others, "-----BEGIN ") &&
	    !str_contains(first, "-----BEGIN " PEM_STRING_X509))
		return refuse(error, "the JWT public key is several keys; keep the one that signs");
	if ((public_key = read_public_key(pem)) == NULL)
		return refuse(error,
		    "the JWT public key is not PEM; it must begin -----BEGIN PUBLIC KEY----- "
		    "or -----BEGIN CERTIFICATE-----");
	key = jwt_key_from_public(arena, public_key, STR_NONE, error);
	EVP_PKEY_free(public_key);
	return key;
}

const char *
jwt_key_algorithm(const struct jwt_key *key)
{
	return key->algorithm->name;
}

struct str
jwt_key_sign(struct arena *arena, const struct jwt_key *key, struct str message)
{
	uint8_t *signature = arena_array(arena, SHA256_DIGEST_LENGTH, 1);
	EVP_MAC_CTX *mac;
	size_t len;

	if (key->algorithm != &hs256)
		log_fatal("a public key cannot sign");
	mac = must(EVP_MAC_CTX_dup(key->keyed_mac));
	if (EVP_MAC_update(mac, (const uint8_t *)message.ptr, message.len) != 1 ||
	    EVP_MAC_final(mac, signature, &len, SHA256_DIGEST_LENGTH) != 1)
		log_fatal("OpenSSL failed to compute an HMAC");
	EVP_MAC_CTX_free(mac);
	return (struct str){ (const char *)signature, len };
}

/* A token has the two numbers side by side, and OpenSSL wants them in DER. */
static struct str
ecdsa_to_der(struct arena *arena, struct str pair)
{
	const int half = (int)pair.len / 2;
	const uint8_t *r = (const uint8_t *)pair.ptr, *s = r + half;
	ECDSA_SIG *signature = must(ECDSA_SIG_new());
	uint8_t *der = NULL;
	struct str copy;
	int len;

	ECDSA_SIG_set0(signature, must(BN_bin2bn(r, half, NULL)), must(BN_bin2bn(s, half, NULL)));
	len = i2d_ECDSA_SIG(signature, &der);
	copy = arena_str(arena, (struct str){ must(der), (size_t)len });
	OPENSSL_free(der);
	ECDSA_SIG_free(signature);
	return copy;
}

static bool
digest_verifies(const struct jwt_key *key, struct str message, struct str signature)
{
	uint8_t digest[EVP_MAX_MD_SIZE];
	unsigned int len;

	return EVP_Digest(message.ptr, message.len, digest, &len, key->digest, NULL) == 1 &&
	    EVP_PKEY_verify(
		key->verifier, (const uint8_t *)signature.ptr, signature.len, digest, len) == 1;
}

/* EdDSA signs the message itself, not a digest of it. */
static bool
message_verifies(EVP_PKEY *public_key, struct str message, struct str signature)
{
	EVP_MD_CTX *context = must(EVP_MD_CTX_new());
	bool verifies = EVP_DigestVerifyInit(context, NULL, NULL, NULL, public_key) == 1 &&
	    EVP_DigestVerify(context, (const uint8_t *)signature.ptr, signature.len,
		(const uint8_t *)message.ptr, message.len) == 1;

	EVP_MD_CTX_free(context);
	return verifies;
}

static bool
public_key_verifies(
    struct arena *arena, const struct jwt_key *key, struct str message, struct str signature)
{
	EVP_PKEY *public_key = EVP_PKEY_CTX_get0_pkey(key->verifier);
	size_t number_bytes = ((size_t)EVP_PKEY_get_bits(public_key) + 7) / 8;

	if (key->algorithm->scheme == SCHEME_EDDSA)
		return message_verifies(public_key, message, signature);
	if (key->algorithm->scheme != SCHEME_ECDSA)
		return digest_verifies(key, message, signature);
	return signature.len == 2 * number_bytes &&
	    digest_verifies(key, message, ecdsa_to_der(arena, signature));
}

static bool
secret_verifies(
    struct arena *arena, const struct jwt_key *key, struct str message, struct str signature)
{
	struct str expected = jwt_key_sign(arena, key, message);

	return signature.len == expected.len &&
	    CRYPTO_memcmp(signature.ptr, expected.ptr, expected.len) == 0;
}

/* The cache holds no token, unless the daemon holds the secret that makes them anyway. */
static struct str
cached_name(
    struct arena *arena, const struct jwt_key *key, struct str message, struct str signature)
{
	unsigned char digests[2][SHA256_DIGEST_LENGTH];
	struct buf name = { .arena = arena };

	if (key->algorithm == &hs256) {
		buf_add(&name, (struct str){ (const char *)&message.len, sizeof(message.len) });
		buf_add(&name, message);
		buf_add(&name, signature);
	} else {
		must(SHA256((const unsigned char *)message.ptr, message.len, digests[0]));
		must(SHA256((const unsigned char *)signature.ptr, signature.len, digests[1]));
		buf_add(&name, (struct str){ (const char *)digests, sizeof(digests) });
	}
	return buf_str(&name);
}

bool
jwt_key_verifies(
    struct arena *arena, const struct jwt_key *key, struct str message, struct str signature)
{
	struct str name = cached_name(arena, key, message, signature);
	bool is_known = cache_get(key->verified, name, NULL) != NULL;

	cache_count(key->verified, is_known);
	if (is_known)
		return true;
	if (!(key->algorithm == &hs256 ? secret_verifies : public_key_verifies)(
		arena, key, message, signature)) {
		ERR_clear_error();
		return false;
	}
	cache_mark(key->verified, name);
	return true;
}
