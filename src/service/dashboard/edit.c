#include "service/dashboard/edit.h"
#include "base/log.h"
#include "service/links.h"
#include "superset/model/settings_cache.h"

struct dashboard_edit
edit_new(struct call *call)
{
	struct dashboard_edit e = { .call = call,
		.result = json_new_object(call->arena),
		.write = { &object_dashboard, call->metadata } };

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
	json_push_cstr(e->warnings, warning);
}

static bool
end_with(struct dashboard_edit *e, const char *type, const char *message)
{
	if (e->plan != NULL && e->plan->result != NULL)
		JSON_FOREACH (field, json_literal(e->call->arena, e->plan->result))
			json_set(e->result, field->key, field->value);
	json_put_cstr(e->result, "error", message);
	e->reply = e->has_typed_errors && type != NULL ?
	    reply_typed_error(e->call, type, "%s", message) :
	    reply_failed(e->result);
	return false;
}

static bool
end_with_error(struct dashboard_edit *e, const struct error *error)
{
	struct wording said = error_wording(e->call->arena, SAVING_DASHBOARD, error);

	if (error->code == ERROR_METADATA) {
		log_error("cannot change a dashboard: %s", error->for_log);
	} else if (error_has_standard_reply(error->code)) {
		e->reply = reply_error(e->call, error);
		return false;
	}
	if (error->code == ERROR_DENIED)
		json_put_bool(e->result, "permission_denied", true);
	return end_with(e, said.type, said.message);
}

bool
edit_fail(struct dashboard_edit *e)
{
	return end_with_error(e, &e->call->metadata->error);
}

bool
edit_refuse(struct dashboard_edit *e, const char *type, const char *format, ...)
{
	if (e->call->metadata->error.code != ERROR_NONE)
		return edit_fail(e);
	return end_with(e, type, FORMAT_ARGS(e->call->arena, format));
}

bool
edit_take_code(struct dashboard_edit *e, enum error_code code)
{
	if (code == ERROR_NONE)
		return true;
	if (code == ERROR_METADATA)
		return edit_fail(e);
	if (e->write.api_error == ERROR_BUSY)
		code = ERROR_BUSY;
	if (e->write.api_error == ERROR_SUPERSET_UNREACHED)
		code = ERROR_NO_URL;
	return end_with_error(e, &(struct error){ .code = code });
}

bool
edit_check_settings(struct dashboard_edit *e)
{
	const struct dashboard *d = e->dashboard;

	return d->settings_error == NULL || json_is(dashboard_settings(d), JSON_OBJECT) ||
	    edit_refuse(e, "InvalidRequest", "Nothing was changed, since %s.", d->settings_error);
}

bool
edit_begin_again(struct dashboard_edit *e, int64_t id)
{
	enum error_code code;

	e->write.id = id;
	code = object_begin(&e->write);
	e->dashboard = e->write.object;
	return edit_take_code(e, code);
}

bool
edit_begin_by_key(struct dashboard_edit *e, const struct json *key)
{
	struct metadata *m = e->call->metadata;
	struct str identifier = json_scalar_text(key);

	if (e->reads_settings_first)
		settings_cache_prefetch(m, identifier);

	/* A dashboard that gets locked is read again, with its settings. */
	e->write.object = e->dashboard =
	    m->user.options->hooks == HOOKS_CUSTOM || e->reads_settings_first ?
	    dashboard_find_by_key(m, identifier) :
	    dashboard_find_row(m, identifier);
	if (m->error.code != ERROR_NONE)
		return edit_fail(e);

	/* Another dashboard may have a number as its slug. */
	if (e->dashboard == NULL || json_int_or(key, e->dashboard->id) != e->dashboard->id)
		return edit_take_code(e, ERROR_NOT_FOUND);

	/* Checking first keeps those who may not write from holding the lock. */
	return edit_take_code(e, object_dashboard.check(&e->write)) &&
	    edit_begin_again(e, e->dashboard->id);
}

bool
edit_begin(struct dashboard_edit *e, const struct json *request)
{
	return edit_begin_by_key(e, json_get(request, "identifier"));
}

bool
edit_commit(struct dashboard_edit *e)
{
	return edit_take_code(e, object_dashboard.write_rows(&e->write, NULL)) &&
	    edit_take_code(e, object_commit(&e->write));
}

bool
edit_save(struct dashboard_edit *e, const struct json *changes)
{
	enum error_code code = object_save(&e->write, changes);

	e->may_be_saved = code == ERROR_UNCONFIRMED || code == ERROR_COMMIT_UNCONFIRMED;
	if (!edit_take_code(e, code))
		return false;
	if ((e->dashboard = e->write.object) == NULL && !e->call->attempt.is_dry_run)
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
