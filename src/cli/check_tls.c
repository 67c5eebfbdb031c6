#include "base/clock.h"
#include "base/url.h"
#include "cli/check.h"
#include "http/tls.h"

#define DAY_S ((time_t)24 * 60 * 60)
#define WARNING_DAYS 14

static void
check_validity(struct check *check, const struct http_tls *tls)
{
	time_t now = time(NULL), from, until;

	http_tls_validity(tls, &from, &until);
	if (now < from)
		check_report(
		    check, FAIL, "TLS: a certificate is not valid before %s", UTC_TEXT(from));
	else if (now > until)
		check_report(check, FAIL, "TLS: a certificate expired on %s", UTC_TEXT(until));
	else
		check_report(check, until - now < WARNING_DAYS * DAY_S ? NOTE : PASS,
		    "TLS: the key matches the certificate, which expires on %s", UTC_TEXT(until));
}

static void
check_name(struct check *check, const struct http_tls *tls, const char *url)
{
	struct str authority = url_split(str_from(url)).authority;
	const char *host = arena_cstr(check->runtime->arena, url_host(authority, &(int){ 0 }));

	if (!http_tls_names_host(tls, host)) {
		check_report(check, NOTE, "TLS: the certificate does not name %s", host);
		check_advise("public_url must be the URL by which clients come.");
	}
}

void
check_tls(struct check *check)
{
	const struct mcp_http_options *http = &check->runtime->settings->http;
	struct http_tls *tls;
	const char *error;

	if (http->tls_chain.ptr == NULL)
		return;

	/* The settings would not have loaded otherwise. */
	tls = must(http_tls_new(http->tls_chain, http->tls_key, &error));
	check_validity(check, tls);
	if (http->public_url != NULL)
		check_name(check, tls, http->public_url);
	http_tls_free(tls);
}
