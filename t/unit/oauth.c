#include "mcp/transport/oauth.h"
#include "http/form.h"
#include "service/oauth/client_metadata.h"
#include "service/oauth/credentials.h"
#include "service/oauth/parameters.h"
#include "service/oauth/scopes.h"
#include "service/oauth/server_metadata.h"
#include "service/oauth/uri.h"
#include "support.h"

#define RESOURCE "https://bi.example/mcp"
#define DOCUMENT "https://app.example/client.json"
#define URIS "'redirect_uris':['https://app.example/back']"
#define CHALLENGE "code_challenge=E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM"
#define GOOD "response_type=code&code_challenge_method=S256&" CHALLENGE

static const struct json *
form_of(const char *text)
{
	return must((void *)http_form_read(test_arena(), str_from(text), &(const char *){ NULL }));
}

static const char *
or_ok(const char *error)
{
	return error != NULL ? error : "ok";
}

Test(oauth, the_issuer_keeps_the_endpoints_path_prefix)
{
	static const char *const rows[][2] = {
		{ "https://a.example/mcp", "https://a.example" },
		{ "https://a.example:8/x/y/mcp/", "https://a.example:8/x/y" },
		{ "https://a.example/bi-mcp", "https://a.example" },
		{ "https://a.example", "https://a.example" },
	};

	for (size_t i = 0; i < nitems(rows); i++)
		cr_expect_str_eq(mcp_oauth_own_issuer(test_arena(), rows[i][0]), rows[i][1]);
	cr_expect(oauth_is_metadata_path("https://a/x", STR(OAUTH_METADATA_PATH)));
	cr_expect(oauth_is_metadata_path("https://a/x", STR(OAUTH_METADATA_PATH "/x")));
	cr_expect_not(oauth_is_metadata_path("https://a/x", STR(OAUTH_METADATA_PATH "x")));
	cr_expect_not(oauth_is_metadata_path("https://a", STR(OAUTH_METADATA_PATH "/x")));
}

Test(oauth, a_redirect_is_https_loopback_or_an_apps_own)
{
	static const struct {
		const char *uri;
		enum oauth_redirect_kind kind;
		const char *destination;
	} rows[] = {
		{ "https://app.example/back?a=b", OAUTH_REDIRECT_WEB, "app.example" },
		{ "https://app.example:8443", OAUTH_REDIRECT_WEB, "app.example:8443" },
		{ "http://127.0.0.1:33418/", OAUTH_REDIRECT_LOOPBACK, "127.0.0.1:33418" },
		{ "http://localhost/back", OAUTH_REDIRECT_LOOPBACK, "localhost" },
		{ "http://[::1]:9/back", OAUTH_REDIRECT_LOOPBACK, "[::1]:9" },
		{ "cursor://anysphere.cursor-mcp/oauth/callback", OAUTH_REDIRECT_APP, "cursor:" },
		{ "vscode://some.extension/back", OAUTH_REDIRECT_APP, "vscode:" },
		{ "com.example.app:/back", OAUTH_REDIRECT_APP, "com.example.app:" },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		struct str uri = str_from(rows[i].uri);

		cr_assert_eq(oauth_redirect_kind(test_arena(), uri), rows[i].kind, "%s", uri.ptr);
		cr_expect_str_eq(
		    oauth_redirect_destination(test_arena(), uri), rows[i].destination);
	}
}

Test(oauth, any_other_redirect_is_refused_even_if_listed)
{
	const struct str rows[] = { STR(""), STR("/back"), STR("//app.example/back"),
		STR("javascript:alert(1)"), STR("JavaScript://app.example/%0aalert(1)"),
		STR(" javascript:a.b"), STR("data:text/html,x"), STR("file:///tmp/x"),
		STR("blob:https://app.example/x"), STR("ftp://localhost/"),
		STR("http://app.example/"), STR("http://localhost.app.example/"),
		STR("http://127.0.0.1.app.example/"), STR("http://localhost@app.example/"),
		STR("http://localhost:80@app.example/"), STR("https://good.example@app.example/"),
		STR("https://app.example\\@good.example/"), STR("https://%61pp.example/"),
		STR("https://*.example/"), STR("https:app.example"), STR("https:///back"),
		STR("https://app.example/#"), STR("https://app.example/a b"),
		STR("https://app.example/?a\r\nb"), STR("https://app.example/?\"><b>"),
		STR("https://\xd0\xb0pp.example/"), STR("https://app.example/\0x"),
		STR("http://localhost:65536/"),
		str_printf(test_arena(), "https://app.example/%0493d", 0) };

	for (size_t i = 0; i < nitems(rows); i++) {
		struct json *listed =
		    JSON_ARRAY_OF(test_arena(), json_string(test_arena(), rows[i]));

		cr_expect_eq(oauth_redirect_kind(test_arena(), rows[i]), OAUTH_REDIRECT_REFUSED,
		    "%s", rows[i].ptr);
		cr_expect_not(
		    oauth_redirect_is_listed(test_arena(), listed, rows[i]), "%s", rows[i].ptr);
	}
}

Test(oauth, a_redirect_matches_exactly_but_for_the_port_on_loopback)
{
	const struct json *listed = test_json(
	    "['https://app.example/back','http://127.0.0.1:7/back?a=b','http://localhost/back',"
	    "'http://[::1]:7','http://127.0.0.3/','https://bare.example']");
	static const struct {
		const char *uri;
		bool is_listed;
	} rows[] = {
		{ "https://app.example/back", true },
		{ "http://127.0.0.1:9/back?a=b", true },
		{ "http://127.0.0.1/back?a=b", true },
		{ "http://localhost:9/back", true },
		{ "http://[::1]:9/", true },
		{ "http://[::1]:9", true },
		{ "http://127.0.0.3:9", true },
		{ "http://[::1]:9//", false },
		{ "http://[::1]:9/back", false },
		{ "https://bare.example/", false },
		{ "https://app.example:443/back", false },
		{ "https://APP.example/back", false },
		{ "https://app.example/back/", false },
		{ "https://app.example/back?a=b", false },
		{ "https://app.example/back/../back", false },
		{ "http://127.0.0.1:7/back", false },
		{ "http://127.0.0.2:7/back?a=b", false },
		{ "http://localhost:9/other", false },
		{ "https://localhost/back", false },
	};

	for (size_t i = 0; i < nitems(rows); i++)
		cr_expect_eq(oauth_redirect_is_listed(test_arena(), listed, str_from(rows[i].uri)),
		    rows[i].is_listed, "%s", rows[i].uri);
}

Test(oauth, a_documents_url_is_https_with_a_plain_path)
{
	const char *const *refused =
	    WORDS("http://app.example/c", "https://app.example", "https://app.example/",
		"https://u@app.example/c", "https://app.example/c#f", "https://app.example/a/../c",
		"https://app.example/%2e/c", "https://[::1%25lo]/c", "file:///c");

	cr_expect(oauth_is_document_url(test_arena(), STR(DOCUMENT)));
	cr_expect(
	    oauth_is_document_url(test_arena(), STR("https://app.example:8/.well-known/c?v=1")));
	for (; *refused != NULL; refused++)
		cr_expect_not(
		    oauth_is_document_url(test_arena(), str_from(*refused)), "%s", *refused);
}

Test(oauth, a_sign_in_gets_the_known_scopes_that_were_asked_for)
{
	static const char *const rows[][3] = {
		{ "", "superset:read superset:write", "superset:read" },
		{ "openid offline_access", "superset:read superset:write", "superset:read" },
		{ " superset:read  openid superset:read", "superset:read", "superset:read" },
		{ "superset:write", "superset:read superset:write", "superset:read" },
		{ "superset:chart:write superset:chart:read",
		    "superset:chart:write superset:chart:read", "superset:chart:read" },
		{ "superset:admin" },
		{ "superset::read" },
		{ "superset:a:b:read" },
		{ "superset:a\n:read" },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		struct str scopes;
		bool is_known = oauth_scopes_read(test_arena(), str_from(rows[i][0]), &scopes);

		cr_assert_eq(is_known, rows[i][1] != NULL, "%s", rows[i][0]);
		if (!is_known)
			continue;
		cr_expect_str_eq(oauth_scopes_grant(test_arena(), scopes, true).ptr, rows[i][1]);
		cr_expect_str_eq(oauth_scopes_grant(test_arena(), scopes, false).ptr, rows[i][2]);
	}
}

Test(oauth, an_authorization_request_needs_s256_and_this_resource)
{
	static const char *const rows[][2] = {
		{ GOOD, "ok" },
		{ GOOD "&response_mode=query&prompt=consent&resource=" RESOURCE, "ok" },
		{ GOOD "&resource=HTTPS://BI.example:443/mcp/", "ok" },
		{ GOOD "&resource=https://bi.example", "invalid_target" },
		{ GOOD "&resource=https://bi.example/MCP", "invalid_target" },
		{ GOOD "&resource=http://bi.example/mcp", "invalid_target" },
		{ GOOD "&resource=" RESOURCE "%23f", "invalid_target" },
		{ GOOD "&resource=mcp", "invalid_target" },
		{ GOOD "&scope=superset:all", "invalid_scope" },
		{ GOOD "&response_mode=fragment", "invalid_request" },
		{ GOOD "A", "invalid_request" },
		{ GOOD "=", "invalid_request" },
		{ "response_type=code", "invalid_request" },
		{ "response_type=code&" CHALLENGE, "invalid_request" },
		{ "response_type=code&code_challenge_method=plain&" CHALLENGE, "invalid_request" },
		{ "code_challenge_method=S256&" CHALLENGE, "invalid_request" },
		{ "response_type=token", "unsupported_response_type" },
	};

	for (size_t i = 0; i < nitems(rows); i++)
		cr_expect_str_eq(
		    or_ok(oauth_parameters_read(test_arena(), form_of(rows[i][0]), RESOURCE).error),
		    rows[i][1], "%s", rows[i][0]);
}

Test(oauth, a_registration_is_checked)
{
	static const char *const rows[][2] = {
		{ "{" URIS "}", "client_secret_basic" },
		{ "{" URIS ",'token_endpoint_auth_method':'none','logo_uri':1}", "none" },
		{ "{" URIS ",'client_name':'A & B','grant_types':['authorization_code','x']}",
		    "client_secret_basic" },
		{ "{" URIS ",'token_endpoint_auth_method':'private_key_jwt'}",
		    "invalid_client_metadata" },
		{ "{" URIS ",'grant_types':['client_credentials']}", "invalid_client_metadata" },
		{ "{" URIS ",'response_types':'code'}", "invalid_client_metadata" },
		{ "{" URIS ",'client_name':7}", "invalid_client_metadata" },
		{ "{" URIS ",'client_name':'<b>x</b>'}", "invalid_client_metadata" },
		{ "{" URIS ",'client_name':'a\\nb'}", "invalid_client_metadata" },
		{ "{" URIS ",'client_name':'a\\u0000b'}", "invalid_client_metadata" },
		{ "{" URIS ",'client_name':'a\\u202eb'}", "invalid_client_metadata" },
		{ "{" URIS ",'client_name':'\\ud800'}", "invalid_client_metadata" },
		{ "[]", "invalid_client_metadata" },
		{ "{}", "invalid_redirect_uri" },
		{ "{'redirect_uris':[]}", "invalid_redirect_uri" },
		{ "{'redirect_uris':[1]}", "invalid_redirect_uri" },
		{ "{'redirect_uris':['https://app.example/','data:,x']}", "invalid_redirect_uri" },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		struct oauth_client_metadata client = oauth_read_registration(
		    test_arena(), json_text(test_arena(), test_json(rows[i][0])));

		cr_expect_str_eq(client.error != NULL ? client.error : client.auth_method,
		    rows[i][1], "%s", rows[i][0]);
	}
}

Test(oauth, a_document_names_its_own_url_and_has_no_secret)
{
	static const struct {
		const char *members;
		bool is_good;
	} rows[] = {
		{ "'client_id':'" DOCUMENT "'", true },
		{ "'client_id':'" DOCUMENT "','token_endpoint_auth_method':'none'", true },
		{ "'client_id':'" DOCUMENT "','token_endpoint_auth_method':'private_key_jwt',"
		  "'token_endpoint_auth_methods_supported':['none']",
		    true },
		{ "'client_id':'" DOCUMENT "','token_endpoint_auth_method':'private_key_jwt'",
		    false },
		{ "'client_id':'" DOCUMENT "','client_secret':'x'", false },
		{ "'client_id':'" DOCUMENT "/'", false },
		{ "'client_name':'x'", false },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		const struct json *document =
		    test_json(arena_printf(test_arena(), "{" URIS ",%s}", rows[i].members));
		struct oauth_client_metadata client = oauth_read_document(
		    test_arena(), json_text(test_arena(), document), STR(DOCUMENT));

		cr_expect_eq(client.error == NULL, rows[i].is_good, "%s", rows[i].members);
	}
}

Test(oauth, a_client_is_named_by_the_header_or_the_form)
{
	static const char *const rows[][3] = {
		{ NULL, "client_id=a", "a:" },
		{ NULL, "client_id=a&client_secret=b", "a:b" },
		{ "Basic YTpi", "", "a:b" },
		{ "basic YTpi", "client_id=a", "a:b" },
		{ "Basic YSUzQTpiK2M=", "", "a::b c" },
		{ "Basic YTpi", "client_id=c", NULL },
		{ "Basic YTpi", "client_secret=c", NULL },
		{ "Basic YQ==", "", NULL },
		{ "Basic OmI=", "", NULL },
		{ "Bearer YTpi", "client_id=a", NULL },
		{ NULL, "client_secret=b", NULL },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		struct oauth_credentials client;
		const char *cause = oauth_credentials_read(
		    test_arena(), str_from(rows[i][0]), form_of(rows[i][1]), &client);

		cr_assert_eq(cause == NULL, rows[i][2] != NULL, "row %zu", i);
		if (cause == NULL)
			cr_expect_str_eq(arena_printf(test_arena(), "%.*s:%.*s", STR_ARG(client.id),
					     STR_ARG(client.secret)),
			    rows[i][2]);
	}
}
