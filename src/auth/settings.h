/* The part of a configuration's [auth] that says which tokens are genuine. */
#pragma once

#include "auth/auth.h"
#include "base/config.h"

/* For a struct that has its struct auth_options as `auth'. */
/* clang-format off */
#define AUTH_KEY_ROWS(target) \
	{ CONFIG_ROW(target, "auth", "jwt_secret_file", SECRET_FILE, auth.jwt_secret) }, \
	{ CONFIG_ROW(target, "auth", "jwt_public_key_file", SECRET_FILE, auth.jwt_public_key) }, \
	{ CONFIG_ROW(target, "auth", "jwks_url", TEXT, auth.jwks_url) }, \
	{ CONFIG_ROW(target, "auth", "jwks_ca_file", SECRET_FILE, auth.jwks_ca) }, \
	{ CONFIG_ROW(target, "auth", "jwks_max_age", INTEGER, auth.jwks_max_age), \
	    .fallback = "300", .min = 1, .max = 86400 }, \
	{ CONFIG_ROW(target, "auth", "jwks_grace", INTEGER, auth.jwks_grace), \
	    .fallback = "3600", .min = 0, .max = 604800 }, \
	{ CONFIG_ROW(target, "auth", "jwt_issuer", TEXT, auth.jwt_issuer) }, \
	{ CONFIG_ROW(target, "auth", "jwt_audience", TEXT, auth.jwt_audience) }

#define AUTH_SIGN_IN_ROWS(target) \
	{ CONFIG_ROW(target, "auth", "sign_in", CHOICE, auth.sign_in), \
	    .fallback = "none", .choices = auth_sign_in_names }, \
	{ CONFIG_ROW(target, "auth", "sign_in_lifetime", INTEGER, auth.sign_in_lifetime), \
	    .fallback = "604800", .min = 1, .max = 31536000 }, \
	{ CONFIG_ROW(target, "auth", "token_lifetime_max", INTEGER, auth.token_lifetime_max), \
	    .fallback = "7776000", .min = 0, .max = 31536000 }, \
	{ CONFIG_ROW(target, "auth", "client_documents", BOOLEAN, auth.accepts_documents), \
	    .fallback = "yes" }, \
	{ CONFIG_ROW(target, "auth", "client_document_hosts", WORDS, auth.document_hosts) }, \
	{ CONFIG_ROW(target, "auth", "client_document_ca_file", SECRET_FILE, auth.document_ca) }
/* clang-format on */

extern const char *const auth_sign_in_names[];

/* Check what was read, and complete the options.  The audience is by default `endpoint_url'. */
void auth_settle_keys(
    struct arena *, struct config *, struct auth_options *, const char *endpoint_url);
