#include <openssl/sha.h>
#include <stdio.h>

#include "mcp/content.h"
#include "mcp/server/apps.h"
#include "mcp/server/resources.h"
#include "service/app.h"

#define URI_PREFIX "ui://facetd/app-"

EMBED_TEXT(app_page, "app.html");

const char *
app_uri(void)
{
	static char uri[sizeof(URI_PREFIX "0123456789ab.html")];
	unsigned char sum[SHA256_DIGEST_LENGTH];

	if (uri[0] == '\0') {
		must(SHA256((const unsigned char *)app_page, str_from(app_page).len, sum));
		snprintf(uri, sizeof(uri), URI_PREFIX "%02x%02x%02x%02x%02x%02x.html", sum[0],
		    sum[1], sum[2], sum[3], sum[4], sum[5]);
	}
	return uri;
}

/* It names no domain in `csp', so the host allows the page no network. */
#define PAGE_META "{\"ui\":{\"prefersBorder\":true}}"

static const struct json *
read_page(struct mcp_call *request, const struct mcp_resource *resource, struct str uri,
    const struct json *variables UNUSED)
{
	struct json *page =
	    mcp_contents_text(request->arena, uri, resource->mime_type, str_from(app_page));

	json_put(page, "_meta", json_literal(request->arena, PAGE_META));
	return JSON_ARRAY_OF(request->arena, page);
}

void
app_offer_page(struct mcp_server *server)
{
	mcp_server_add_resource(server,
	    &(struct mcp_resource){ .uri = app_uri(),
		.name = "app",
		.title = "Filters and charts",
		.mime_type = MCP_APP_MIME_TYPE,
		.extras = "{\"_meta\":" PAGE_META "}",
		.is_app = true,
		.read = read_page });
}

const struct json *
app_content(const struct call *call, const struct reply *reply)
{
	struct json *content = json_copy(call->arena, reply->body);
	struct json *display = json_copy(call->arena, call->display);

	json_put_cstr(display, "tool", call->tool->name);
	json_put(content, "display", display);
	return content;
}
