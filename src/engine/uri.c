#include "engine/uri.h"
#include "base/url.h"

static const char *const harmless_params[] = { "echo", "echo_pool", "max_overflow", "pool_pre_ping",
	"pool_recycle", "pool_size", "pool_timeout", "pool_use_lifo", NULL };

static bool
read_options(struct arena *arena, struct str query, struct engine_uri *uri)
{
	struct json *options = json_new_object(arena);
	struct str option, name, value;

	while (str_next_word(&query, "&", &option)) {
		if (!str_cut(option, "=", &name, &value) || value.len == 0)
			continue;
		name = url_decode(arena, name, true);
		value = url_decode(arena, value, true);
		if (!str_is_text(name) || !str_is_text(value) || json_find(options, name) != NULL)
			return false;
		json_set(options, name, json_string(arena, value));
	}
	uri->options = options;
	return true;
}

/* A host with other bytes could change the meaning of a URL that is made from it. */
static bool
read_address(struct str address, struct engine_uri *uri)
{
	const char *bytes = STR_LETTERS STR_DIGITS "-._";
	struct str port, between = STR_NONE;
	int64_t number = -1;

	if (str_take_prefix(&address, "[")) {
		if (!str_cut(address, "]", &uri->host, &address))
			return false;
		str_cut(address, ":", &between, &port);
		bytes = STR_DIGITS "abcdefABCDEF:.";
	} else {
		str_cut(address, ":", &uri->host, &port);
	}
	if (port.len > 0 && (!str_to_int(port, &number) || number < 1 || number > UINT16_MAX))
		return false;
	uri->port = (int)number;
	return between.len == 0 && str_trim(uri->host, bytes).len == 0;
}

bool
engine_uri_read(struct arena *arena, struct str text, struct engine_uri *uri)
{
	struct str scheme, engine, rest, query, authority, before, after;

	*uri = (struct engine_uri){ .port = -1 };
	if (!str_is_text(text) || !str_cut(text, "://", &scheme, &rest))
		return false;
	str_cut(scheme, "+", &engine, &uri->driver);
	str_cut(rest, "?", &rest, &query);
	str_cut(rest, "/", &authority, &uri->database);

	/* A user's name may hold "@", but a password cannot. */
	rest = authority;
	while (str_cut(rest, "@", &before, &after))
		rest = after;
	if (rest.len < authority.len) {
		str_cut(
		    str_slice(authority, 0, authority.len - rest.len - 1), ":", &before, &after);
		uri->user = url_decode(arena, before, false);
	}
	return !str_contains(uri->database, "#") && !str_contains(query, "#") &&
	    !str_has_nul(uri->user) && read_address(rest, uri) && read_options(arena, query, uri);
}

const char *
engine_uri_http_host(struct arena *arena, const struct engine_uri *uri, bool uses_tls)
{
	bool is_ipv6 = str_contains(uri->host, ":");

	return arena_printf(arena, "%s://%s%.*s%s", uses_tls ? "https" : "http", is_ipv6 ? "[" : "",
	    STR_ARG(uri->host), is_ipv6 ? "]" : "");
}

bool
engine_param_is_harmless(struct str name)
{
	return str_index(name, harmless_params) >= 0;
}

const char *
engine_unknown_setting(struct arena *arena, const char *kind, struct str name)
{
	return arena_printf(
	    arena, "facetd does not reproduce the effect of the %s \"%.*s\"", kind, STR_ARG(name));
}
