#include "service/deletion.h"
#include "service/changes.h"
#include "superset/write/removable.h"

const struct arg deletion_fields[] = {
	{ "identifier", ARG_IDENTIFIER, .flags = ARG_REQUIRED | ARG_SUBJECT | ARG_STRICT },
	CHANGE_DRY_RUN_ARG,
	{ NULL },
};

struct deletion {
	struct call *call;
	const char *kind;
	struct removal removal;
	struct json *result;
};

static struct deletion
deletion_new(struct call *call, const char *kind, const char *own_fields)
{
	struct deletion d = { call, kind,
		{ removable_named(str_from(kind)), call->metadata,
		    .warnings = json_new_array(call->arena) },
		json_literal(call->arena, own_fields) };

	json_put(d.result, "message", NULL);
	json_put(d.result, "error", NULL);
	json_put(d.result, "error_type", NULL);
	json_put_bool(d.result, "permission_denied", false);
	json_put_array(d.result, "warnings");
	return d;
}

static struct reply
fail(struct deletion *d, enum error_code code, const char *not_found)
{
	const char *type = d->removal.refusal_type, *message = d->removal.refusal;

	if (code == ERROR_COMMIT_UNCONFIRMED) {
		type = "DatabaseError";
		message =
		    "The metadata database did not confirm the change. Check before you retry.";
	} else if (code != ERROR_INVALID && d->call->metadata->error.code != ERROR_NONE) {
		return reply_metadata_failure(d->call);
	} else if (code == ERROR_NOT_FOUND) {
		type = "NotFound";
		message = not_found;
	} else if (code != ERROR_INVALID) {
		type = "Forbidden";
		message = arena_printf(d->call->arena,
		    "Only an owner or editor of this %s, or an admin, may do this.", d->kind);
	}
	json_put_cstr(d->result, "error", message);
	json_put_cstr(d->result, "error_type", type);
	json_put_bool(d->result, "permission_denied", str_is(str_from(type), "Forbidden"));
	return reply_failed(d->result);
}

static enum error_code
save(struct deletion *d, enum error_code (*queue)(struct removal *))
{
	enum error_code code;

	if (d->removal.id == 0)
		return ERROR_NOT_FOUND;
	call_note(d->call, d->kind, d->removal.id);
	if ((code = queue(&d->removal)) != ERROR_NONE ||
	    (code = removal_commit(&d->removal)) != ERROR_NONE)
		return code;
	json_put_bool(d->result, "success", true);
	json_put(d->result, "warnings", d->removal.warnings);
	return ERROR_NONE;
}

struct reply
deletion_delete(struct call *call, const struct json *request, const char *kind)
{
	struct deletion d = deletion_new(call, kind,
	    "{\"success\":false,\"deleted_id\":null,\"deleted_name\":null,\"soft_deleted\":false}");
	struct removal *r = &d.removal;
	enum error_code code = removal_check_site(r);

	if (!user_can(call->user, "read", r->kind->class_name))
		return call_deny(call, "read", r->kind->class_name);
	if (code == ERROR_NONE) {
		struct live_object target =
		    r->kind->find_live(call->metadata, args_text(request, "identifier"));

		r->id = target.id;
		code =
		    r->id != 0 && !target.is_editor ? ERROR_DENIED : save(&d, removal_queue_delete);
	}
	if (code != ERROR_NONE)
		return fail(&d, code,
		    arena_printf(call->arena, "The %s was not found.%s", kind,
			str_is(str_from(kind), "dashboard") ? REPLY_SEND_DASHBOARD :
							      REPLY_SEND_KEY));
	json_put_int(d.result, "deleted_id", r->id);
	json_put_str(d.result, "deleted_name", r->name);
	json_put_bool(d.result, "soft_deleted", r->uses_trash);
	json_put_printf(d.result, "message", "The %s %s %s. restore_%s brings it back %s.", kind,
	    call->attempt.is_dry_run ? "would be" : "was",
	    r->uses_trash ? "moved to the trash" : "deleted", kind,
	    r->uses_trash ? "until Superset empties that" :
			    arena_printf(call->arena, "within %d days", HISTORY_DAYS));
	return reply_ok(d.result);
}

struct reply
deletion_restore(struct call *call, const struct json *request, const char *kind)
{
	struct deletion d = deletion_new(
	    call, kind, "{\"success\":false,\"restored_id\":null,\"restored_name\":null}");
	struct removal *r = &d.removal;
	enum error_code code = removal_check_site(r);

	if (!user_can(call->user, "read", r->kind->class_name))
		return call_deny(call, "read", r->kind->class_name);
	if (code == ERROR_NONE) {
		r->id =
		    removal_find_deleted(call->metadata, r->kind, args_text(request, "identifier"));
		code = save(&d, removal_queue_restore);
	}
	if (code != ERROR_NONE)
		return fail(&d, code,
		    arena_printf(call->arena,
			"No %s that this user edits, with this ID or UUID, is in the trash or was deleted through this server in the last %d days."
			" A name does not serve; list_changes shows the IDs of what was deleted here.",
			kind, HISTORY_DAYS));
	if (!call->attempt.is_dry_run)
		json_put_int(d.result, "restored_id", r->id);
	json_put_str(d.result, "restored_name", r->name);
	json_put_printf(d.result, "message", "The %s %s restored.", kind,
	    call->attempt.is_dry_run ? "would be" : "was");
	return reply_ok(d.result);
}

bool
deletion_is_usable_on_charts(const struct call *call)
{
	return user_can(call->user, "read", "Chart") &&
	    removal_is_possible(call->metadata, removable_named(STR("chart")));
}

bool
deletion_is_usable_on_dashboards(const struct call *call)
{
	return user_can(call->user, "read", "Dashboard") &&
	    removal_is_possible(call->metadata, removable_named(STR("dashboard")));
}

/* With custom hooks, nothing says which row rules a deletion would lift. */
bool
deletion_is_usable_on_datasets(const struct call *call)
{
	return user_can(call->user, "read", "Dataset") &&
	    call->user->options->hooks != HOOKS_CUSTOM &&
	    removal_is_possible(call->metadata, removable_named(STR("dataset")));
}
