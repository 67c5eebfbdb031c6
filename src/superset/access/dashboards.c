/* Finding dashboards.  Only one that the snapshot's user may open is ever returned. */
#define ACCESS_PRIVATE

#include <ctype.h>
#include <string.h>

#include "base/uuid.h"
#include "superset/access/private.h"
#include "superset/access/remote_access.h"
#include "superset/model/chart.h"
#include "superset/store/parameters.h"

/* A title has at most 500 characters, of at most four bytes. */
#define IDENTIFIER_MAX 2000

static void
take_dashboard(struct dashboard *d, const struct user *user, struct pg_rows *row)
{
	struct dashboard_acl *acl = (struct dashboard_acl *)&d->acl; /* read-only elsewhere */

	acl->is_admin = user->is_admin;
	d->id = pg_take_int(row);
	d->uuid = pg_take_str(row);
	d->slug = pg_take_str(row);
	d->title = pg_take_str(row);
	d->description = pg_take_str(row);
	d->css = pg_take_str(row);
	d->certified_by = pg_take_str(row);
	d->certification_details = pg_take_str(row);
	d->is_managed_externally = pg_take_bool(row);
	d->external_url = pg_take_str(row);
	d->created_on = pg_take_str(row);
	d->changed_on = pg_take_str(row);
	d->embedded_uuid = pg_take_str(row);
	acl->published = pg_take_bool(row);
	acl->is_owner = pg_take_bool(row);
	acl->has_roles = pg_take_bool(row);
	acl->holds_role = pg_take_bool(row);
	acl->has_datasets = pg_take_bool(row);
	acl->has_granted_chart = pg_take_bool(row);
	acl->has_readable_dataset = pg_take_bool(row);
}

static struct dashboard *
with_access(struct arena *arena, struct dashboard *d)
{
	struct dashboard_access *access = ARENA_NEW(arena, struct dashboard_access);

	memcpy(&access->dashboard, d, sizeof(*d));
	d->access = access;
	return d;
}

/* The first of the statement's dashboards that the user may open. */
static struct dashboard *
first_allowed(struct metadata *m, struct pg_statement statement, const char *uuid)
{
	struct dashboard *d = ARENA_NEW(m->arena, struct dashboard);

	for (struct pg_rows row = metadata_query_cached(m, statement); pg_next_row(&row);) {
		bool by_uuid;

		take_dashboard(d, &m->user, &row);
		by_uuid = uuid != NULL && str_is(d->uuid, uuid);
		if (m->user.options->hooks == HOOKS_CUSTOM ?
			remote_access_opens_dashboard(m, d, by_uuid) :
			access_opens_dashboard(&m->user, d, by_uuid))
			return d;
	}
	return NULL;
}

static struct dashboard *
opened(struct metadata *m, struct dashboard *d)
{
	return d != NULL && dashboard_load_settings(m, d) ? with_access(m->arena, d) : NULL;
}

/*
 * Lower-case letters and digits, joined by single hyphens.  NULL for text in
 * another script, of which a stray digit might be all that is left to match by.
 */
static const char *
as_slug(struct arena *arena, struct str text)
{
	struct buf out = { .arena = arena };
	bool gap = false;

	if (!str_is_ascii(text))
		return NULL;
	for (size_t i = 0; i < text.len; i++) {
		if (isalnum((unsigned char)text.ptr[i])) {
			if (gap && out.len > 0)
				buf_putc(&out, '-');
			buf_putc(&out, (char)tolower(text.ptr[i]));
			gap = false;
		} else if (text.ptr[i] != '\'') {
			gap = true;
		}
	}
	return out.data;
}

static bool
could_name_one(struct str identifier)
{
	return identifier.len <= IDENTIFIER_MAX && str_is_text(identifier);
}

bool
identifier_may_be_title(struct arena *arena, struct str text)
{
	return text.len > 0 && could_name_one(text) && !str_to_int(text, &(int64_t){ 0 }) &&
	    uuid_spell(arena, text) == NULL;
}

struct dashboard *
dashboard_find_row(struct metadata *m, struct str identifier)
{
	const char *text = arena_cstr(m->arena, identifier),
		   *uuid = uuid_spell(m->arena, identifier);
	int64_t id;
	const char *params[] = { m->user.role_ids.ptr, m->user.editor_ids.ptr,
		str_to_int(identifier, &id) ? text : NULL, uuid, text };

	if (!could_name_one(identifier))
		return NULL;
	return first_allowed(m, PG_STATEMENT(m->user.release->sql.dashboards_by_key, params), uuid);
}

struct dashboard *
dashboard_find_by_key(struct metadata *m, struct str identifier)
{
	return opened(m, dashboard_find_row(m, identifier));
}

struct dashboard *
dashboard_find_by_id(struct metadata *m, int64_t id)
{
	const char *params[] = { m->user.role_ids.ptr, m->user.editor_ids.ptr,
		parameter_id(m->arena, id), NULL, NULL };

	return opened(m,
	    first_allowed(m, PG_STATEMENT(m->user.release->sql.dashboards_by_key, params), NULL));
}

struct dashboard *
dashboard_find(struct metadata *m, struct str identifier)
{
	struct dashboard *found = dashboard_find_by_key(m, identifier);
	const char *params[4] = { m->user.role_ids.ptr, m->user.editor_ids.ptr };

	if (found != NULL || !identifier_may_be_title(m->arena, identifier))
		return found;
	params[2] = as_slug(m->arena, identifier);
	params[3] = arena_cstr(m->arena, identifier);
	return opened(m,
	    first_allowed(m, PG_STATEMENT(m->user.release->sql.dashboards_by_title, params), NULL));
}

struct dashboard *
chart_find_dashboard(struct metadata *m, struct str identifier)
{
	struct pg_rows row = chart_dashboard_ids(m, identifier);
	struct dashboard *found = NULL;

	while (found == NULL && pg_next_row(&row))
		found = dashboard_find_by_id(m, pg_take_int(&row));
	return found;
}
