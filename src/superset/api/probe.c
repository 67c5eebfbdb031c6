#include <stdio.h>
#include <string.h>
#include <time.h>

#include "superset/api/probe.h"
#include "superset/api/send.h"
#include "superset/store/features.h"
#include "superset/store/statement_parts.h"
#include "superset/store/wall_clock.h"

#define PAGE_MAX_BYTES ((size_t)4 << 20)

/* Every zone is a multiple of this from UTC, and changes its offset at a multiple of it. */
#define QUARTER_HOUR_S INT64_C(900)
#define QUARTER_HOUR_MS (QUARTER_HOUR_S * INT64_C(1000))

/* Superset tells strangers neither its time nor, at some sites, its flags.  Admins come last. */
static const char user_sql[] =
    "SELECT u.id FROM ab_user u JOIN ab_user_role h ON h.user_id = u.id"
    " WHERE u.active AND h.role_id IN (SELECT r.role_id FROM" PERMISSIONS
    "  WHERE (p.name, v.name) IN (('can_time_range', 'Api'), ('can_read', 'Dashboard'))"
    "  GROUP BY r.role_id HAVING count(DISTINCT p.name) = 2)"
    " ORDER BY u.id IN (SELECT user_id FROM ab_user_role JOIN ab_role o ON o.id = role_id"
    "  WHERE o.name = $1), u.id LIMIT 1";

/* Jinja writes these five, and no others. */
static struct str
unescape(struct arena *arena, struct str rest)
{
	static const struct {
		const char *name;
		char byte;
	} entities[] = { { "#34;", '"' }, { "#39;", '\'' }, { "amp;", '&' }, { "lt;", '<' },
		{ "gt;", '>' } };
	struct buf out = { .arena = arena };
	struct str plain;

	while (str_cut(rest, "&", &plain, &rest)) {
		size_t i = 0;

		while (i < nitems(entities) && !str_starts(rest, entities[i].name))
			i++;
		if (i == nitems(entities))
			return STR_NONE;
		buf_add(&out, plain);
		buf_putc(&out, entities[i].byte);
		rest = str_slice(rest, strlen(entities[i].name), rest.len);
	}
	buf_add(&out, plain);
	return buf_str(&out);
}

/* As Python judges it: a site may write 1, or "False", for a flag that is on. */
static bool
is_truthy(const struct json *value)
{
	return json_is_true(value) || json_to_double(value) != 0 || json_str(value).len > 0 ||
	    json_count(value) > 0;
}

bool
probe_read_page(struct arena *arena, struct str html, struct probe *probe)
{
	const struct json *common, *flags, *conf;
	struct str before, data;

	if (!str_cut(html, " data-bootstrap=\"", &before, &html) ||
	    !str_cut(html, "\"", &data, &html))
		return false;
	common = json_get(json_read(arena, unescape(arena, data), NULL), "common");
	flags = json_get(common, "feature_flags");
	if (!json_is(flags, JSON_OBJECT) || json_count(flags) == 0)
		return false;
	for (const struct feature_row *row = feature_table; row->name != NULL; row++)
		if (!row->is_setting)
			feature_set(&probe->features, row,
			    is_truthy(json_get(flags, row->name)) ? FEATURE_ON : FEATURE_OFF);
	conf = json_get(common, "conf");
	probe->filter_row_limit = json_int_or(json_get(conf, "NATIVE_FILTER_DEFAULT_ROW_LIMIT"), 0);
	probe->sql_max_row = json_int_or(json_get(conf, "SQL_MAX_ROW"), 0);
	return true;
}

bool
probe_read_clock(struct arena *arena, struct str iso, int64_t utc, int64_t *offset)
{
	struct tm wall = { 0 };
	int64_t lead;

	if (iso.len == 0 || strptime(arena_cstr(arena, iso), "%Y-%m-%dT%H:%M:%S", &wall) == NULL)
		return false;
	lead = timegm(&wall) - utc;
	*offset =
	    (lead + (lead < 0 ? -1 : 1) * QUARTER_HOUR_S / 2) / QUARTER_HOUR_S * QUARTER_HOUR_S;
	return *offset >= -WALL_CLOCK_MAX_OFFSET_S && *offset <= WALL_CLOCK_MAX_OFFSET_S;
}

static struct http_response
ask_page(const struct api *api, const char *path, const char *cookie, struct probe *probe)
{
	const struct superset_options *options = api->user->options;
	const char *url = arena_printf(api->arena, "%s%s", options->url, path);
	struct http_response response = http_fetch(api->http, api->task, api->arena,
	    &(struct http_fetch){ .method = "GET",
		.url = url,
		.headers = (const char *const[]){ "Accept: text/html", cookie, NULL },
		.max_bytes = PAGE_MAX_BYTES,
		.until = clock_ms() + options->timeout * 1000 });

	if (response.outcome != HTTP_ANSWERED)
		probe->flags_error = arena_printf(api->arena, "%s: %s", url, response.cause);
	else if (response.status != 200 || !probe_read_page(api->arena, response.body, probe))
		probe->flags_error =
		    arena_printf(api->arena, "%s answered %d, without them", url, response.status);
	else
		probe->flags_error = NULL;
	return response;
}

/* False if there was no answer at all. */
static bool
ask_login_page(const struct api *api, struct probe_memory *memory, struct probe *probe)
{
	struct http_response response = ask_page(api, "/login/",
	    memory->cookies[0] != '\0' ? arena_printf(api->arena, "Cookie: %s", memory->cookies) :
					 NULL,
	    probe);

	if (response.cookies != NULL && strlen(response.cookies) < sizeof(memory->cookies))
		snprintf(memory->cookies, sizeof(memory->cookies), "%s", response.cookies);
	return response.outcome == HTTP_ANSWERED;
}

static void
ask_clock(const struct api *api, struct api_session *session, struct probe *probe)
{
	struct api_reply reply;

	probe->offset_lapses_ms = clock_ms() + QUARTER_HOUR_MS - clock_epoch_ms() % QUARTER_HOUR_MS;
	reply = api_send(api, "GET", "time_range/?q=%27now%20%3A%20%27", NULL, session);
	if (reply.http_status == 0)
		probe->clock_error = reply.error.for_log;
	else if (reply.error.code != ERROR_NONE ||
	    !probe_read_clock(api->arena,
		json_get_str(json_at(json_get(reply.body, "result"), 0), "since"), time(NULL),
		&probe->utc_offset))
		probe->clock_error = arena_printf(api->arena,
		    "/api/v1/time_range/ answered %d, without the time", reply.http_status);
}

/* Returns NULL, or why there is none. */
static const char *
choose_user(struct superset *superset, struct task *task, int64_t *id)
{
	struct metadata *m = metadata_open_anonymous(superset, task);
	const char *params[] = { m->user.options->admin_role };
	bool is_found = str_to_int(metadata_read_one(m, PG_STATEMENT(user_sql, params)), id);

	metadata_close(m);
	if (is_found)
		return NULL;
	return m->error.code != ERROR_NONE ?
	    "the metadata cannot be read, to find a user to ask as" :
	    "no active user has a role with can_time_range on Api and can_read on Dashboard";
}

struct probe
probe_run(struct superset *superset, struct http_client *http,
    const struct superset_options *options, struct task *task, struct probe_memory *memory)
{
	struct user user = { .options = options };
	const struct api api = { http, task, task_arena(task), &user };
	struct probe probe = { .flags_error = "there is no user to ask as" };
	struct api_session session = { 0 };

	if (!memory->skips_login_page && !ask_login_page(&api, memory, &probe))
		probe.clock_error = probe.flags_error;
	else if (memory->user_id == 0)
		probe.clock_error = choose_user(superset, task, &memory->user_id);
	memory->skips_login_page = false;
	if (probe.clock_error != NULL)
		return probe;

	user.id = json_scalar_text(json_int(api.arena, memory->user_id));
	ask_clock(&api, &session, &probe);

	/* Where sign-in is another server's, the login page only redirects. */
	if (probe.flags_error != NULL) {
		ask_page(&api, "/dashboard/list/", session.cookie, &probe);
		memory->skips_login_page = probe.flags_error == NULL;
	}
	if (probe.flags_error != NULL || probe.clock_error != NULL)
		memory->user_id = 0;
	return probe;
}
