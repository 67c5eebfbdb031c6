#include <inttypes.h>

#include "base/url.h"
#include "superset/api/inspect.h"

/* In rison's quotes, only the quote and the escape character itself are special. */
static void
add_member(struct buf *rison, const char *key, struct str value)
{
	if (key == NULL || value.len == 0)
		return;
	buf_printf(rison, ",%s:'", key);
	for (size_t i = 0; i < value.len; i++) {
		if (value.ptr[i] == '\'' || value.ptr[i] == '!')
			buf_putc(rison, '!');
		buf_putc(rison, value.ptr[i]);
	}
	buf_putc(rison, '\'');
}

/* A part of the address is sent if it has a key. */
static struct api_reply
list(const struct api *api, const struct table_address *address, bool afresh, const char *subject,
    const char *catalog_key, const char *schema_key)
{
	struct buf rison = { .arena = api->arena };
	struct api_reply reply;

	buf_printf(&rison, "(force:!%c", afresh ? 't' : 'f');
	add_member(&rison, catalog_key, address->catalog);
	add_member(&rison, schema_key, address->schema);
	buf_putc(&rison, ')');
	reply = api_call(api,
	    arena_printf(api->arena, "database/%" PRId64 "/%s/?q=%s", address->database_id, subject,
		url_encode(api->arena, buf_str(&rison))),
	    NULL);
	if (reply.error.code == ERROR_NONE && !json_is(json_get(reply.body, "result"), JSON_ARRAY))
		reply.error =
		    (struct error){ ERROR_SUPERSET, .for_log = "Superset's answer has no list" };
	return reply;
}

struct api_reply
inspect_catalogs(const struct api *api, const struct table_address *address, bool afresh)
{
	return list(api, address, afresh, "catalogs", NULL, NULL);
}

struct api_reply
inspect_schemas(const struct api *api, const struct table_address *address, bool afresh)
{
	return list(api, address, afresh, "schemas", "catalog", NULL);
}

struct api_reply
inspect_tables(const struct api *api, const struct table_address *address, bool afresh)
{
	return list(api, address, afresh, "tables", "catalog_name", "schema_name");
}

struct api_reply
inspect_table(const struct api *api, const struct table_address *address)
{
	struct buf path = { .arena = api->arena };

	buf_printf(&path, "database/%" PRId64 "/table_metadata/?name=%s&schema=%s",
	    address->database_id, url_encode(api->arena, address->table),
	    url_encode(api->arena, address->schema));
	if (address->catalog.len > 0)
		buf_printf(&path, "&catalog=%s", url_encode(api->arena, address->catalog));
	return api_call(api, path.data, NULL);
}
