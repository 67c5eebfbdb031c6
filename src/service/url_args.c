#include <string.h>

#include "base/util.h"
#include "base/yield.h"
#include "service/titles.h"
#include "service/url_args.h"
#include "service/url_state.h"
#include "superset/model/explore.h"
#include "superset/model/permalink.h"

static const struct {
	const char *name, *tools;
	enum arg_flag flag;
} kinds[] = {
	[PAGE_DASHBOARD] = { "dashboard", "get_dashboard_info or get_dashboard_data",
	    ARG_DASHBOARD },
	[PAGE_CHART] = { "chart", "get_chart_info or get_chart_data", ARG_CHART },
	[PAGE_DATASET] = { "dataset", "get_dataset_info or query_dataset", ARG_DATASET },
};

#define KEY_FLAGS (ARG_DASHBOARD_KEY | ARG_EXPLORE_KEY | ARG_EXPLORE_LINK_KEY)

struct rewriting {
	struct call *call;
	const struct arg *fields;
	const struct json *sent;
	struct json *keys; /* the arguments that take the URLs' state */
	struct reply failure;
};

/* One argument, and the URL that it holds. */
struct given {
	const char *name;
	const struct arg *field; /* in a list, its item */
	struct str text;
	struct page_url url;
};

static enum page_kind
subject_of(const struct rewriting *r)
{
	const struct tool *tool = r->call->tool;
	struct str name = tool->subject_arg != NULL ? json_get_str(r->sent, tool->subject_arg) :
						      str_from(tool->class_name);

	for (enum page_kind kind = PAGE_DASHBOARD; kind <= PAGE_DATASET; kind++)
		if (str_is_nocase(name, kinds[kind].name))
			return kind;
	return PAGE_NO_URL;
}

static const char *
argument_with(const struct rewriting *r, enum arg_flag flag)
{
	for (const struct arg *field = r->fields; field->name != NULL; field++)
		if ((field->flags & flag) != 0)
			return field->name;
	return NULL;
}

/* The argument that takes the state of such a page, or NULL. */
static const char *
key_argument(const struct rewriting *r, enum page_kind kind, const struct page_url *url)
{
	const char *for_link = argument_with(r, ARG_EXPLORE_LINK_KEY);

	if (kind == PAGE_DASHBOARD)
		return argument_with(r, ARG_DASHBOARD_KEY);
	return for_link != NULL && url->permalink_key.len > 0 ? for_link :
								argument_with(r, ARG_EXPLORE_KEY);
}

static bool
refuse(struct rewriting *r, const struct given *given, const char *why)
{
	return reply_stop(r->call, &r->failure,
	    reply_typed_error(r->call, "invalid_request", "%s: %s", given->name, why));
}

static bool
refuse_kind(struct rewriting *r, const struct given *given, enum page_kind wanted)
{
	enum page_kind kind = given->url.kind;

	if (kind < PAGE_DASHBOARD)
		return refuse(r, given,
		    arena_printf(r->call->arena,
			"this is not the URL of a dashboard, chart or dataset. Send the %s's ID or URL.",
			kinds[wanted].name));
	return refuse(r, given,
	    arena_printf(r->call->arena, "this is the URL of a %s, not of a %s. Send it to %s.",
		kinds[kind].name, kinds[wanted].name, kinds[kind].tools));
}

/* A short link needs no check, since each site makes its keys with a secret of its own. */
static bool
check_site(struct rewriting *r, const struct given *given)
{
	const char *url = r->call->user->options->url;
	const char *public_url = r->call->user->options->public_url;

	if (given->url.is_short_link || public_url == NULL ||
	    page_url_is_at(&given->url, str_from(public_url)) ||
	    (url != NULL && page_url_is_at(&given->url, str_from(url))))
		return true;
	return refuse(r, given,
	    arena_printf(r->call->arena,
		"this URL is of another site than %s, where its ID would mean something else. If"
		" they are one site, send the URL from its path on, and ask an operator to set"
		" public_url.",
		public_url));
}

static bool
put_key(struct rewriting *r, const struct given *given, const char *argument, struct str key)
{
	struct str other = args_text(r->keys, argument);

	if (other.len == 0 && strcmp(given->name, argument) != 0)
		other = args_text(r->sent, argument);
	if (key.len == 0)
		return true;
	if (other.len > 0 && !str_eq(other, key) && !str_eq(other, given->text))
		return refuse(r, given,
		    arena_printf(r->call->arena,
			"the URL and %s both give a state. Send one of them.", argument));
	json_put_str(r->keys, argument, key);
	return true;
}

static bool
drop_state(struct rewriting *r, const struct given *given)
{
	return r->call->tool->state_use == STATE_UNUSED || !url_has_state(&given->url) ||
	    refuse(r, given,
		"this tool cannot apply the state in this URL. Send it to get_chart_data, or send"
		" the ID alone to go without that state.");
}

static const struct json *
id_value(struct arena *arena, struct str id)
{
	int64_t number;

	return str_to_int(id, &number) ? json_int(arena, number) : json_string(arena, id);
}

static bool
is_bare_short_link(const struct page_url *url)
{
	return url->is_short_link && json_count(url->params) == 0 && url->unread == NULL;
}

static bool
take_dashboard(struct rewriting *r, const struct given *given, const struct json **value)
{
	const struct page_url *url = &given->url;
	const char *argument = key_argument(r, PAGE_DASHBOARD, url);
	bool has_state = argument != NULL && url_has_state(url);
	struct str key;
	int64_t id;

	/* Such a tool takes the key as an identifier, and then reads `permalink_key' by its own
	 * rules.
	 */
	if (has_state && is_bare_short_link(url) && (given->field->flags & ARG_SUBJECT) != 0 &&
	    json_get(r->sent, argument) != NULL) {
		*value = json_string(r->call->arena, url->permalink_key);
		return true;
	}
	if (argument == NULL && !drop_state(r, given))
		return false;

	/* The tool's own search may reach further, as to a deleted dashboard. */
	*value = id_value(r->call->arena, url->id);
	if (!has_state && url->id.len > 0 && given->field->type == ARG_IDENTIFIER)
		return true;
	if (!url_find_dashboard(r->call, url, &id, &r->failure))
		return false;
	*value = json_int(r->call->arena, id);
	return !has_state ||
	    (url_load_state(r->call, url, given->text, id, &key, &r->failure) &&
		put_key(r, given, argument, key));
}

static bool
take_explore_state(struct rewriting *r, const struct given *given, const char *argument)
{
	const struct page_url *url = &given->url;

	if (url->unread != NULL ||
	    (json_count(url->params) > 0 &&
		r->call->tool->state_use == STATE_SELECTIONS_AND_PARAMS))
		return refuse(r, given,
		    arena_printf(r->call->arena,
			"the URL's %s may change the chart, and cannot be applied. Open it and share a"
			" permalink, or send the URL without.",
			url->unread != NULL ? url->unread : "extra parameters"));
	return put_key(
	    r, given, argument, url->permalink_key.len > 0 ? url->permalink_key : url->state_key);
}

/* The saved chart or the dataset that an Explore permalink was made from. */
static bool
follow_explore_link(struct rewriting *r, const struct given *given, enum page_kind wanted,
    const struct json **value)
{
	const struct explore_state *state =
	    explore_find_permalink(r->call->metadata, given->url.permalink_key);
	int64_t id = 0;

	if (state == NULL && given->url.permalink_key.len > 0)
		return reply_stop(r->call, &r->failure,
		    reply_typed_error(r->call, "permalink_not_found", PERMALINK_NOT_FOUND));
	if (state != NULL)
		id = wanted == PAGE_CHART ? state->chart_id : state->dataset_id;
	*value = json_int(r->call->arena, id);
	return id != 0 ||
	    refuse(r, given,
		"this URL names no saved chart. get_chart_info and get_chart_data read its state.");
}

static bool
take_explore(struct rewriting *r, const struct given *given, enum page_kind wanted,
    const struct json **value)
{
	const struct page_url *url = &given->url;
	const char *argument = key_argument(r, wanted, url);
	bool has_key = url->permalink_key.len > 0 || url->state_key.len > 0;

	/* A state is that of a chart, saved or not, and it sits on a dataset. */
	if (url->kind != wanted &&
	    !(wanted == PAGE_CHART ? url->kind == PAGE_DATASET && has_key :
				     url->kind == PAGE_CHART && url->permalink_key.len > 0))
		return refuse_kind(r, given, wanted);
	if (argument != NULL ? !take_explore_state(r, given, argument) : !drop_state(r, given))
		return false;
	*value = json_null();
	if (url->kind == wanted && url->id.len > 0)
		*value = id_value(r->call->arena, url->id);
	else if (argument == NULL || wanted == PAGE_DATASET)
		return follow_explore_link(r, given, wanted, value);
	return true;
}

static bool
read_url(struct rewriting *r, struct given *given, const struct json *value)
{
	given->text = str_trim(json_str(value), STR_BLANKS);
	if (str_contains(given->text, "/"))
		given->url = page_url_read(r->call->arena, given->text);
	return given->url.kind != PAGE_NO_URL;
}

/* An argument that names a chart within a dashboard takes other names too, and reads them itself.
 */
static bool
take_title(struct rewriting *r, const struct given *given, enum page_kind wanted,
    const struct json **value)
{
	const char *argument = argument_with(r, ARG_DASHBOARD);
	const struct json *dashboard = argument != NULL ? json_get(r->sent, argument) : NULL;
	struct given place = { .name = argument };
	int64_t id;

	if (given->field->type != ARG_IDENTIFIER || (given->field->flags & ARG_CHART) != 0)
		return true;
	if (wanted != PAGE_CHART || json_is_nothing(dashboard) ||
	    !identifier_may_be_title(r->call->arena, given->text))
		return titles_resolve(
		    r->call, wanted, given->name, given->text, value, &r->failure);

	/* A value that names no dashboard is refused in its own turn. */
	if (!str_to_int(json_scalar_text(dashboard), &id)) {
		if (!read_url(r, &place, dashboard) || place.url.kind != PAGE_DASHBOARD)
			return true;
		if (!check_site(r, &place) ||
		    !url_find_dashboard(r->call, &place.url, &id, &r->failure))
			return false;
	}
	return titles_resolve_on_dashboard(
	    r->call, id, given->name, given->text, value, &r->failure);
}

/* Names and titles may hold a slash.  In an argument that takes neither, it is a mistake. */
static bool
take_id(struct rewriting *r, struct given given, enum page_kind wanted, const struct json **value)
{
	if (!read_url(r, &given, *value))
		return str_contains(given.text, "/") && (given.field->flags & ARG_OR_URL) != 0 ?
		    refuse_kind(r, &given, wanted) :
		    take_title(r, &given, wanted, value);
	if (given.url.kind == PAGE_OTHER ||
	    (given.url.kind == PAGE_DASHBOARD) != (wanted == PAGE_DASHBOARD))
		return refuse_kind(r, &given, wanted);
	if (!check_site(r, &given))
		return false;
	return wanted == PAGE_DASHBOARD ? take_dashboard(r, &given, value) :
					  take_explore(r, &given, wanted, value);
}

/* A URL in place of a key gives its state, and a URL without any is refused. */
static bool
take_key(struct rewriting *r, struct given given, const struct json *value)
{
	const struct page_url *url = &given.url;
	const char *argument;
	const struct json *id;

	if (!read_url(r, &given, value))
		return true;
	argument = url->kind != PAGE_OTHER ? key_argument(r, url->kind, url) : NULL;
	if (argument == NULL || !url_has_state(url))
		return refuse(r, &given,
		    "this URL holds no state that the tool can apply. Send a dashboard's or chart's"
		    " URL as its identifier.");
	if (!check_site(r, &given))
		return false;
	if (strcmp(argument, given.name) != 0 && json_get(r->keys, given.name) == NULL)
		json_put(r->keys, given.name, NULL);
	if (url->kind != PAGE_DASHBOARD)
		return take_explore_state(r, &given, argument);
	if (is_bare_short_link(url))
		return put_key(r, &given, argument, url->permalink_key);
	return take_dashboard(r, &given, &id);
}

static enum page_kind
kind_of(const struct rewriting *r, const struct arg *field)
{
	for (enum page_kind kind = PAGE_DASHBOARD; kind <= PAGE_DATASET; kind++)
		if ((field->flags & kinds[kind].flag) != 0)
			return kind;
	return (field->flags & ARG_SUBJECT) != 0 ? subject_of(r) : PAGE_NO_URL;
}

static bool rewrite_object(struct rewriting *, const struct arg *fields, const struct json **);

/* A value that holds no URL is left as it is, so that such a call copies nothing. */
static bool
rewrite_value(struct rewriting *r, struct given given, const struct json **value)
{
	const struct arg *field = given.field;
	const struct arg *fields = field->fields != NULL ? field->fields : field->unlisted_fields;
	enum page_kind kind = kind_of(r, field);
	struct json *copy = NULL;

	if (kind != PAGE_NO_URL)
		return take_id(r, given, kind, value);
	if (json_is(*value, JSON_OBJECT))
		return fields == NULL || rewrite_object(r, fields, value);
	if (!json_is(*value, JSON_ARRAY) || field->item == NULL)
		return true;
	given.field = field->item;
	JSON_FOREACH (item, *value) {
		const struct json *rewritten = item->value;

		if (yield_is_due(item->index))
			yield_if_allowed();
		if (!rewrite_value(r, given, &rewritten))
			return false;
		if (rewritten != item->value && copy == NULL)
			copy = json_copy(r->call->arena, *value);
		if (rewritten != item->value)
			json_set_at(copy, item->index, rewritten);
	}
	*value = copy != NULL ? copy : *value;
	return true;
}

/* Null removes the member. */
static void
replace(struct json *object, struct str name, const struct json *value)
{
	if (json_is_nothing(value))
		json_remove(object, name.ptr);
	else
		json_set(object, name, value);
}

static bool
rewrite_object(struct rewriting *r, const struct arg *fields, const struct json **object)
{
	struct json *copy = NULL;

	JSON_FOREACH (member, *object) {
		struct given given = { member->key.ptr,
			.field = args_find(fields, member->key.ptr) };
		const struct json *value = member->value;

		if (given.field == NULL)
			continue;
		if ((given.field->flags & KEY_FLAGS) != 0 ? !take_key(r, given, value) :
							    !rewrite_value(r, given, &value))
			return false;
		if (value != member->value && copy == NULL)
			copy = json_copy(r->call->arena, *object);
		if (value != member->value)
			replace(copy, member->key, value);
	}
	*object = copy != NULL ? copy : *object;
	return true;
}

struct reply
url_args_resolve(struct call *call, const struct json **request)
{
	const struct arg *wrapper = args_find(call->tool->args, "request");
	struct rewriting r = { .call = call,
		.fields = wrapper != NULL ? wrapper->fields : call->tool->args,
		.sent = *request,
		.keys = json_new_object(call->arena) };
	struct json *copy;

	call->attempt.url_state = NULL;
	if (!rewrite_object(&r, r.fields, request))
		return r.failure;
	if (json_count(r.keys) == 0)
		return reply_ok(NULL);
	*request = copy = json_copy(call->arena, *request);
	JSON_FOREACH (key, r.keys)
		replace(copy, key->key, key->value);
	return reply_ok(NULL);
}
