#include <inttypes.h>

#include "filter/state.h"
#include "service/state_api.h"
#include "service/url_state.h"
#include "superset/model/page_state.h"
#include "superset/model/permalink.h"

static const char embedded_sql[] =
    "SELECT dashboard_id FROM embedded_dashboards WHERE uuid::text = lower($1)";

static bool
lacks_permalink(struct call *call, struct reply *failure)
{
	return reply_stop(
	    call, failure, reply_typed_error(call, "permalink_not_found", PERMALINK_NOT_FOUND));
}

/* Its ID, UUID or slug; empty if there is none. */
static struct str
dashboard_key(struct metadata *m, const struct page_url *url)
{
	const char *params[] = { arena_cstr(m->arena, url->embedded_uuid) };
	const struct permalink *link;

	if (url->embedded_uuid.len > 0)
		return metadata_read_one(m, PG_STATEMENT(embedded_sql, params));
	if (!url->is_short_link)
		return url->id;
	link = permalink_find(m, url->permalink_key);
	return link != NULL ? link->dashboard : STR_NONE;
}

bool
url_find_dashboard(
    struct call *call, const struct page_url *url, int64_t *id, struct reply *failure)
{
	struct str key = dashboard_key(call->metadata, url);
	const struct dashboard *dashboard =
	    key.len > 0 ? dashboard_find_row(call->metadata, key) : NULL;

	if (dashboard != NULL) {
		*id = dashboard->id;
		return true;
	}
	if (url->is_short_link)
		return lacks_permalink(call, failure);
	return reply_stop(call, failure,
	    reply_typed_error(call, "not_found",
		"The dashboard of this URL was not found. `search` finds dashboards."));
}

bool
url_has_state(const struct page_url *url)
{
	return url->permalink_key.len > 0 || url->state_key.len > 0 || url->unread != NULL ||
	    json_count(url->params) > 0;
}

static bool
read_masks(struct call *call, int64_t id, struct str key, struct json *state, struct reply *failure)
{
	const struct json *entry = page_state_of_dashboard(call->metadata, id, key), *masks;
	const char *path = arena_printf(call->arena, "dashboard/%" PRId64 "/filter_state", id);

	if (entry == NULL && (*failure = state_api_get(call, path, key, &entry)).is_error)
		return false;
	if ((masks = json_read_object(call->arena, json_get_str(entry, "value"))) == NULL)
		return reply_stop(call, failure,
		    reply_typed_error(call, "permalink_not_found",
			"The URL's native_filters_key is unknown, has expired or cannot be read by this"
			" user, so its selections are not known. Ask the user for a new link, or leave"
			" the key out for the default filters."));
	json_put(state, "dataMask", masks);
	return true;
}

/* Superset sends a short link on with the stored parameters first, and the first of a name counts.
 */
static void
put_params(struct arena *arena, const struct page_url *url, struct json *state)
{
	struct json *pairs = state_param_pairs(arena, url->params);

	/* In a state, the last of a name counts. */
	if (url->is_short_link)
		json_append(pairs, json_get(state, "urlParams"));
	json_put(state, "urlParams", pairs);
}

/* The page lays nothing over a permalink, so the permalink can stand for the URL. */
static bool
is_plain_permalink(const struct page_url *url, const struct permalink *link)
{
	return json_count(url->params) == 0 &&
	    (url->is_short_link || json_count(json_get(link->state, "urlParams")) == 0);
}

bool
url_load_state(struct call *call, const struct page_url *url, struct str text, int64_t dashboard_id,
    struct str *key, struct reply *failure)
{
	struct permalink *made = ARENA_NEW(call->arena, struct permalink);
	struct json *state = json_new_object(call->arena);
	const struct permalink *link;

	*key = url->permalink_key;
	if (url->unread != NULL)
		return reply_stop(call, failure,
		    reply_typed_error(call, "invalid_request",
			"The selections in the URL's %s cannot be applied. Open it and share a"
			" permalink, or leave it out and send the selections as arguments.",
			url->unread));
	if (!url_has_state(url))
		return true;
	made->dashboard = json_scalar_text(json_int(call->arena, dashboard_id));
	if (key->len > 0) {
		/* The tool says what is wrong with a link that is of no use. */
		if ((link = permalink_find(call->metadata, *key)) == NULL ||
		    !json_is(link->state, JSON_OBJECT) || is_plain_permalink(url, link))
			return true;
		made->dashboard = link->dashboard;
		state = json_copy(call->arena, link->state);
	} else if (url->state_key.len > 0 &&
	    !read_masks(call, dashboard_id, url->state_key, state, failure)) {
		return false;
	}
	put_params(call->arena, url, state);
	made->state = state;
	made->url = *key = text;
	call->attempt.url_state = made;
	return true;
}
