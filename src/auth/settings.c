#include "auth/settings.h"

const char *const auth_sign_in_names[] = {
	[SIGN_IN_NONE] = "none", [SIGN_IN_SUPERSET] = "superset", NULL
};

static void
check_authorities(struct config *config, const struct str *pem)
{
	if (pem->ptr != NULL && !str_contains(*pem, "-----BEGIN CERTIFICATE-----"))
		config_refuse(config, pem, "must name a file of certificates in PEM");
}

static bool
is_host(const char *word)
{
	return str_is_made_of(word, STR_LETTERS STR_DIGITS "._-:[]");
}

static void
check_documents(struct config *config, const struct auth_options *auth)
{
	if (auth->document_hosts != NULL && !auth->accepts_documents)
		config_refuse(config, &auth->document_hosts,
		    "has no effect with client_documents = no; keep one of the two");
	else if (auth->document_hosts != NULL)
		config_check_words(config, &auth->document_hosts, is_host,
		    "hosts such as apps.example or apps.example:8443, with no scheme, path or wildcard");
	else if (auth->document_ca.ptr != NULL)
		config_refuse(config, &auth->document_ca,
		    "applies only to the hosts in client_document_hosts; set that too");
	check_authorities(config, &auth->document_ca);
}

/* An issuer's URL is enough to find its keys, unless something else signs users in. */
static void
settle_jwks(struct config *config, struct auth_options *auth)
{
	bool has_file = config_mentions(config, &auth->jwt_secret) ||
	    config_mentions(config, &auth->jwt_public_key);
	const char *const *url = auth->jwks_url != NULL ? &auth->jwks_url : &auth->jwt_issuer;

	auth->uses_jwks = auth->jwks_url != NULL ||
	    (!has_file && auth->dev_user == NULL && str_contains(str_from(*url), "://"));
	check_authorities(config, &auth->jwks_ca);
	if (!auth->uses_jwks)
		return;
	if (has_file || auth->dev_user != NULL)
		config_refuse(config, url, "cannot be set together with %s; keep one of the two",
		    has_file ? "a JWT secret or public key" : "dev_user");
	else if (!provider_url_is_safe(str_from(*url)))
		config_refuse(config, url,
		    "must be an https URL with no user, since keys are fetched from it; "
		    "http will do only on loopback");
	else if (auth->jwt_issuer == NULL)
		config_refuse(config, url,
		    "needs jwt_issuer beside it, since a provider's tenants may share their keys");
}

void
auth_settle_keys(
    struct arena *arena, struct config *config, struct auth_options *auth, const char *endpoint_url)
{
	bool has_secret = auth->jwt_secret.ptr != NULL, has_key = auth->jwt_public_key.ptr != NULL;
	const char *error;

	if (has_secret && has_key)
		config_refuse(config, &auth->jwt_public_key,
		    "cannot be set together with jwt_secret_file; keep one of the two");
	if (has_secret && jwt_key_from_secret(arena, auth->jwt_secret, &error) == NULL)
		config_refuse(config, &auth->jwt_secret, "will not do: %s", error);
	if (has_key && jwt_key_from_pem(arena, auth->jwt_public_key, &error) == NULL)
		config_refuse(config, &auth->jwt_public_key, "will not do: %s", error);
	if (auth->jwt_audience == NULL)
		auth->jwt_audience = endpoint_url;
	auth->resource = endpoint_url;
	if (auth->dev_user != NULL && auth->sign_in != SIGN_IN_NONE)
		config_refuse(config, &auth->dev_user,
		    "would let callers do without the sign-in that sign_in asks for; keep one of the two");
	check_documents(config, auth);
	settle_jwks(config, auth);
}
