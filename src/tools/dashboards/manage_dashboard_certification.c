#include "schema/display_text.h"
#include "service/changes.h"
#include "service/dashboard/edit.h"

static const char *const fields[] = { "certified_by", "certification_details" };

static const struct arg request_fields[] = {
	EDIT_IDENTIFIER(ARG_STRICT),
	{ "certified_by", ARG_STRING, ARG_NULLABLE | ARG_UP_TO(500),
	    .check_text = display_text_check },
	{ "certification_details", ARG_STRING, ARG_NULLABLE | ARG_UP_TO(DISPLAY_TEXT_MAX),
	    .check_text = display_text_check },
	DISPLAY_TEXT_ECHO_ARG,
	CHANGE_DRY_RUN_ARG,
	{ NULL },
};

static bool
certify(struct dashboard_edit *e, const struct json *request)
{
	struct json *changes = json_new_object(e->call->arena),
		    *changed = json_new_array(e->call->arena);

	for (size_t i = 0; i < nitems(fields); i++) {
		struct str text = json_get_str(request, fields[i]);

		if (text.ptr == NULL)
			continue;
		json_put_str(changes, fields[i],
		    text.len > 0 ? display_text_take(e->warnings, fields[i], text) : STR_NONE);
		json_push_cstr(changed, fields[i]);
	}
	if (json_count(changes) == 0) {
		edit_warn(e, "No fields were given, so the dashboard stays as it was.");
		return true;
	}
	if (e->dashboard->is_managed_externally) {
		json_put_bool(e->result, "managed_externally", true);
		return edit_refuse(
		    e, NULL, "The dashboard is managed externally; certify it at its source.");
	}
	if (!edit_save(e, changes))
		return false;
	json_put(e->result, "changed_fields", changed);
	return true;
}

static struct reply
run(struct call *call, const struct json *request)
{
	struct dashboard_edit e = edit_new(call);

	for (size_t i = 0; i < nitems(fields); i++)
		json_put(e.result, fields[i], NULL);
	json_put_array(e.result, "changed_fields");
	json_put_bool(e.result, "managed_externally", false);
	if (!edit_begin(&e, request) || !certify(&e, request))
		return e.reply;
	if (e.dashboard != NULL) {
		json_put_str(e.result, "certified_by", e.dashboard->certified_by);
		json_put_str(e.result, "certification_details", e.dashboard->certification_details);
	}
	return edit_done(&e);
}

const struct tool tool_manage_dashboard_certification = {
	.name = "manage_dashboard_certification",
	.title = "Certify a dashboard",
	.description = "Set a dashboard's certification. A field left out is kept; \"\" clears it.",
	.args = IN_REQUEST(ARG_REQUIRED, request_fields),
	.method = "write",
	.class_name = "Dashboard",
	.writes = WRITES_OBJECTS,
	.is_destructive = true,
	.identity_fields = WORDS("dashboard_url", "changed_fields"),
	.is_usable = edit_is_usable,
	.is_unlisted = true,
	.run = run,
};
