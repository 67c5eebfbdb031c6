#include <strings.h>

#include "base/url.h"
#include "base/util.h"
#include "superset/model/page_url.h"

/* What a route's `*' or `#' stands for. */
enum part {
	PART_ID,
	PART_EMBEDDED,
	PART_PERMALINK,
	PART_NONE,
};

/* The ends of paths, so that a site may have any prefix.  `#' is a number.  The first fit wins. */
static const struct route {
	const char *path;
	enum page_kind kind;
	enum part part;
} routes[] = {
	{ "dashboard/p/*", PAGE_DASHBOARD, PART_PERMALINK },
	{ "explore/p/*", PAGE_CHART, PART_PERMALINK },
	{ "superset/dashboard/*", PAGE_DASHBOARD, PART_ID },
	{ "dashboard/list", PAGE_OTHER, PART_NONE },
	{ "dashboard/new", PAGE_OTHER, PART_NONE },
	{ "dashboard/*/embedded", PAGE_DASHBOARD, PART_ID },
	{ "dashboard/*", PAGE_DASHBOARD, PART_ID },
	{ "embedded/*", PAGE_DASHBOARD, PART_EMBEDDED },
	{ "slice/#", PAGE_CHART, PART_ID },
	{ "chart/#", PAGE_CHART, PART_ID },
	{ "explore", PAGE_CHART, PART_NONE },
	{ "explore/table/#", PAGE_DATASET, PART_ID },
	{ "dataset/#", PAGE_DATASET, PART_ID },
	{ "tablemodelview/edit/#", PAGE_DATASET, PART_ID },
};

/* These change how a page looks, and never what it asks. */
static const char *const display_params[] = { "standalone", "edit", "uiConfig", "show_filters",
	"expand_filters", "focused_chart", "force", NULL };

static bool
is_number(struct str text)
{
	int64_t number;

	return str_to_int(text, &number) && number > 0;
}

static struct str
take_last_segment(struct str *path)
{
	size_t start = path->len;
	struct str segment;

	while (start > 0 && path->ptr[start - 1] != '/')
		start--;
	segment = str_slice(*path, start, path->len);
	*path = str_trim(str_slice(*path, 0, start), "/");
	return segment;
}

static bool
fits(const struct route *route, struct str path, struct str *part)
{
	*part = STR_NONE;
	for (struct str pattern = str_from(route->path); pattern.len > 0;) {
		struct str wanted = take_last_segment(&pattern), found = take_last_segment(&path);

		if (str_is(wanted, "*") ? found.len > 0 : str_is(wanted, "#") && is_number(found))
			*part = found;
		else if (!str_eq(wanted, found))
			return false;
	}
	return true;
}

static const struct route *
find_route(struct str path, struct str *part)
{
	for (size_t i = 0; i < nitems(routes); i++)
		if (fits(&routes[i], str_trim(path, "/"), part))
			return &routes[i];
	return NULL;
}

/* As on the page, the first of a repeated name counts.  NULL unless all of it is text. */
static struct json *
read_query(struct arena *arena, struct str query)
{
	struct json *params = json_new_object(arena);
	struct str pair, name, value;

	while (str_next_word(&query, "&", &pair)) {
		bool has_value = str_cut(pair, "=", &name, &value);

		name = url_decode(arena, name, true);
		value = url_decode(arena, value, true);
		if (!str_is_text(name) || !str_is_text(value))
			return NULL;
		if (has_value && str_index(name, display_params) < 0 &&
		    json_find(params, name) == NULL)
			json_set(params, name, json_string(arena, value.len > 0 ? value : STR("")));
	}
	return params;
}

/* Remove the parameter, and give its value to `*part' unless that has one. */
static void
take(struct arena *arena, struct json *params, const char *name, struct str *part)
{
	struct str value = json_get_str(params, name);

	if (part->len == 0 && value.len > 0)
		*part = (struct str){ arena_cstr(arena, value), value.len };
	json_remove(params, name);
}

static void
take_unread(struct arena *arena, struct page_url *url, struct json *params, const char *name)
{
	struct str value = STR_NONE;

	take(arena, params, name, &value);
	if (value.len > 0 && !str_is(value, "()") && !str_is(value, "{}"))
		url->unread = name;
}

static void
read_dashboard(struct arena *arena, struct page_url *url, struct json *params)
{
	take(arena, params, "permalink_key", &url->permalink_key);
	take(arena, params, "native_filters_key", &url->state_key);
	take_unread(arena, url, params, "preselect_filters");
	take_unread(arena, url, params, "native_filters");

	/* The page reads only the permalink then. */
	if (url->permalink_key.len > 0)
		url->state_key = STR_NONE;
}

/* Older links name their chart or dataset inside `form_data', which may hold any other setting. */
static void
take_form_data(struct arena *arena, struct page_url *url, struct json *params, struct str *source)
{
	struct str text = STR_NONE;
	const struct json *form;

	take(arena, params, "form_data", &text);
	if (text.len == 0)
		return;
	if ((form = json_read_object(arena, text)) == NULL)
		url->unread = "form_data";
	JSON_FOREACH (member, form)
		if (str_is(member->key, "slice_id") && url->kind == PAGE_CHART)
			url->id = json_scalar_text(member->value);
		else if (str_is(member->key, "datasource"))
			*source = json_str(member->value);
		else
			url->unread = "form_data";
}

/* Empty unless Explore is opened on a dataset.  It may be on a query of SQL Lab. */
static struct str
take_dataset(struct arena *arena, struct json *params, struct str source)
{
	struct str id, type;

	take(arena, params, "datasource", &source);
	str_cut(source, "__", &id, &type);
	take(arena, params, "datasource_id", &id);
	take(arena, params, "dataset_id", &id);
	take(arena, params, "datasource_type", &type);
	return is_number(id) && (type.len == 0 || str_is(type, "table")) ? id : STR_NONE;
}

static void
read_explore(struct arena *arena, struct page_url *url, struct json *params)
{
	struct str source = STR_NONE, chart = STR_NONE, dataset;

	take_form_data(arena, url, params, &source);
	take(arena, params, "slice_id", &chart);
	take(arena, params, "permalink_key", &url->permalink_key);
	take(arena, params, "form_data_key", &url->state_key);
	dataset = take_dataset(arena, params, source);
	json_remove(params, "dashboard_id");
	json_remove(params, "save_action");

	/* It names filters in the browser's own storage.  A form_data_key holds them too. */
	if (url->state_key.len > 0)
		json_remove(params, "dashboard_page_id");
	take_unread(arena, url, params, "dashboard_page_id");
	if (url->permalink_key.len > 0)
		url->state_key = STR_NONE;

	/* A chart that was never saved has the ID 0. */
	if (chart.len > 0 && !str_is(chart, "0") && (url->id.len == 0 || url->kind != PAGE_CHART)) {
		url->kind = PAGE_CHART;
		url->id = chart;
	} else if (str_is(url->id, "0")) {
		url->id = STR_NONE;
	}
	if (url->id.len > 0) {
		url->kind = is_number(url->id) ? url->kind : PAGE_OTHER;
	} else if (url->permalink_key.len == 0 && dataset.len > 0) {
		url->kind = PAGE_DATASET;
		url->id = dataset;
	} else if (url->permalink_key.len == 0 && url->state_key.len == 0) {
		url->kind = PAGE_OTHER;
	}
}

/* Browsers show an address without its scheme, and people copy it so. */
static bool
looks_like_host(struct str text)
{
	return !str_contains(text, " ") &&
	    (str_contains(text, ".") || str_contains(text, ":") || url_is_loopback(text));
}

/*
 * False if the text cannot be an address.  A short link may have any host: Superset's API writes
 * "None" there for a request without an Origin.
 */
static bool
split_address(struct str text, struct str *authority, struct str *path)
{
	struct url url = url_split(text);

	*authority = STR_NONE;
	*path = text;
	if (url_is_http(url)) {
		*authority = url.authority;
		*path = url.path;
		return true;
	}
	if (str_starts(text, "//"))
		text = str_slice(text, 2, text.len);
	return str_starts(text, "/") ||
	    (str_cut(text, "/", authority, path) &&
		(looks_like_host(*authority) || str_contains(text, "/p/")));
}

struct page_url
page_url_read(struct arena *arena, struct str text)
{
	struct page_url url = { 0 }, refused = { 0 };
	struct str address, query, path, part, fragment;
	const struct route *route;
	struct json *params;

	str_cut(str_trim(text, STR_BLANKS), "#", &address, &fragment);
	str_cut(address, "?", &address, &query);
	if (url_is_http(url_split(address)))
		refused.kind = PAGE_OTHER;
	if (text.len > PAGE_URL_MAX_BYTES || !str_is_text(text) ||
	    !split_address(address, &url.authority, &path) ||
	    (route = find_route(path, &part)) == NULL)
		return refused;
	part = url_decode(arena, part, false);
	if (route->kind == PAGE_OTHER || !str_is_text(part) ||
	    (params = read_query(arena, query)) == NULL)
		return (struct page_url){ .kind = PAGE_OTHER };
	url.kind = route->kind;
	url.id = route->part == PART_ID ? part : STR_NONE;
	url.embedded_uuid = route->part == PART_EMBEDDED ? part : STR_NONE;
	url.is_short_link = route->part == PART_PERMALINK;
	url.permalink_key = url.is_short_link ? part : STR_NONE;
	url.params = params;
	(url.kind == PAGE_DASHBOARD ? read_dashboard : read_explore)(arena, &url, params);
	return url;
}

/* 0 for the port of HTTP or HTTPS, since a proxy often turns one into the other. */
static struct str
host_and_port(struct str authority, int *port)
{
	struct str host = url_host(authority, port);

	if (*port < 0 || *port == 80 || *port == 443)
		*port = 0;
	return url_is_loopback(authority) ? STR("localhost") : str_trim(host, ".");
}

bool
page_url_is_at(const struct page_url *url, struct str base)
{
	int port, base_port;
	struct str host = host_and_port(url->authority, &port);
	struct str base_host = host_and_port(url_split(base).authority, &base_port);

	return url->authority.len == 0 ||
	    (port == base_port && host.len == base_host.len && host.len > 0 &&
		strncasecmp(host.ptr, base_host.ptr, host.len) == 0);
}
