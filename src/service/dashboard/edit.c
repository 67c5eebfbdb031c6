#include "service/dashboard/edit.h"
#include "base/log.h"
#include "service/links.h"

#define UNSURE "the change may or may not have been saved. Read the dashboard before you retry."

struct dashboard_edit
edit_new(struct call *call)
{
	struct dashboard_edit e = { .call = call, .result = json_new_object(call->arena) };

	json_put(e.result, "dashboard_url", NULL);
	json_put(e.result, "error", NULL);
	json_put_bool(e.result, "permission_denied", false);
	json_put_array(e.result, "warnings");
	e.warnings = json_new_array(call->arena);
	return e;
}

void
edit_warn(struct dashboard_edit *e, const char *warning)
{
	json_push(e->warnings, json_string(e->call->arena, str_from(warning)));
}

static bool
end_with(struct dashboard_edit *e, const char *type, const char *message)
{
	json_put_cstr(e->result, "error", message);
	e->reply = e->has_typed_errors && type != NULL ?
	    reply_typed_error(e->call, type, "%s", message) :
	    reply_failed(e->result);
	return false;
}

bool
edit_fail(struct dashboard_edit *e)
{
	const struct metadata *m = e->call->metadata;

	if (m->status == METADATA_FAILED) {
		log_error("cannot change a dashboard: %s", m->cause);
		return end_with(e, "DatabaseError",
		    "Superset's metadata database failed. Nothing was changed.");
	}
	e->reply = reply_metadata_failure(e->call);
	return false;
}

bool
edit_refuse(struct dashboard_edit *e, const char *type, const char *format, ...)
{
	const char *message;
	va_list args;

	if (e->call->metadata->status != METADATA_OK)
		return edit_fail(e);
	va_start(args, format);
	message = arena_vprintf(e->call->arena, format, args);
	va_end(args);
	return end_with(e, type, message);
}

/* True for WRITE_DONE; any other status sets the reply. */
static bool
take_status(struct dashboard_edit *e, enum write_status status)
{
	static const struct {
		const char *type, *message;
	} errors[] = {
		[WRITE_DENIED] = { NULL,
		    "Only an owner or editor of this dashboard, or an admin, may change it." },
		[WRITE_MISSING] = { "DashboardNotFound", "The dashboard was not found." },
		[WRITE_SLUG_TAKEN] = { "InvalidRequest", "Another dashboard has this slug." },
		[WRITE_TAGS_FORBIDDEN] = { "TagForbidden",
		    "This user may not change a dashboard's tags." },
		[WRITE_TAG_MISSING] = { "TagNotFound",
		    "An ID in `tags` is not that of a custom tag." },
		[WRITE_NEEDS_URL] = { "DatabaseError",
		    "At this site only Superset can save a dashboard, and it cannot be reached."
		    " Nothing was changed." },
		[WRITE_REFUSED] = { "InvalidRequest",
		    "Superset refused the change, as it does a slug that is taken or an unknown tag." },
		[WRITE_UNCONFIRMED] = { "DatabaseError", "Superset did not confirm, so " UNSURE },
	};

	if (status == WRITE_DONE)
		return true;
	if (status == WRITE_FAILED)
		return edit_fail(e);
	if (e->write.api_status == API_BUSY) {
		e->reply = reply_busy(e->call);
		return false;
	}
	if (status == WRITE_UNCONFIRMED && e->call->metadata->status != METADATA_OK)
		return end_with(
		    e, "DatabaseError", "The metadata database did not confirm, so " UNSURE);
	if (e->write.api_status == API_UNREACHED)
		status = WRITE_NEEDS_URL;
	if (status == WRITE_DENIED)
		json_put_bool(e->result, "permission_denied", true);
	return end_with(e, errors[status].type, errors[status].message);
}

bool
edit_begin(struct dashboard_edit *e, const struct json *request)
{
	struct metadata *m = e->call->metadata;
	enum write_status status;

	e->dashboard = dashboard_find_by_key(
	    m, str_trim(json_scalar_text(json_get(request, "identifier")), STR_BLANKS));
	e->write = (struct object_write){ &object_dashboard, m, .object = e->dashboard };
	if (m->status != METADATA_OK)
		return edit_fail(e);

	/* Checking first keeps those who may not write from holding the lock. */
	if ((status = object_dashboard.check(&e->write)) == WRITE_DONE) {
		e->write.id = e->dashboard->id;
		status = object_begin(&e->write);
		e->dashboard = e->write.object;
	}
	return take_status(e, status);
}

bool
edit_commit(struct dashboard_edit *e)
{
	return take_status(e, object_dashboard.write_rows(&e->write, NULL)) &&
	    take_status(e, object_commit(&e->write));
}

bool
edit_save(struct dashboard_edit *e, const struct json *changes)
{
	if (!take_status(e, object_save(&e->write, changes)))
		return false;
	if ((e->dashboard = e->write.object) == NULL)
		edit_warn(e, "The change was saved, but the dashboard could not be read back.");
	return true;
}

struct reply
edit_done(struct dashboard_edit *e)
{
	if (e->dashboard != NULL)
		json_put_cstr(e->result, "dashboard_url",
		    link_to_dashboard(e->call->arena, e->call->user, e->dashboard));
	json_put(e->result, "warnings", e->warnings);
	return reply_ok(e->result);
}

bool
edit_is_usable(const struct call *call)
{
	return user_can(call->user, "read", "Dashboard");
}
