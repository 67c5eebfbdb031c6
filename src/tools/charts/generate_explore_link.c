#include "service/chart/display.h"
#include "service/chart/previews.h"
#include "service/links.h"
#include "superset/model/permalink.h"

/* clang-format off */

static const struct arg request_fields[] = {
	{ "dataset_id", ARG_IDENTIFIER, ARG_REQUIRED | ARG_DATASET | ARG_STRICT,
	  .aliases = WORDS("datasource_id"), .description = "ID or UUID." },
	CHART_CONFIG_ARG(ARG_NULLABLE, chart_config_variant),
	{ "cache_form_data", ARG_BOOLEAN, .flags = ARG_UNLISTED },
	CALL_COMPACT_ARG,
	CALL_CACHE_ARGS,
	{ NULL },
};

/* clang-format on */

static struct reply
link_reply(const struct chart_draft *draft, const char *url, struct str key)
{
	const struct chart_type *type = chart_type_of(json_get_str(draft->form.data, "viz_type"));
	struct json *result = json_new_object(draft->call->arena);

	display_put_made(draft->call, 0, key);
	json_put_cstr(result, "url", url);
	json_put(
	    result, "form_data", user_is_restricted(draft->call->user) ? NULL : draft->form.data);
	json_put_str(result, "permalink_key", key);
	json_put(result, "form_data_key", NULL);
	json_put_cstr(result, "chart_type_label", type != NULL ? type->label : NULL);
	json_put(result, "warnings", draft->form.warnings);
	json_put_bool(result, "success", true);
	json_put(result, "error", NULL);
	return reply_ok(result);
}

static struct reply
run(struct call *call, const struct json *request)
{
	struct chart_draft draft = draft_begin(call, request, NULL);
	struct str key;

	if (!draft_open_dataset(&draft, json_scalar_text(json_get(request, "dataset_id"))))
		return draft.failure;
	if (json_given(request, "config") == NULL)
		return link_reply(&draft,
		    link_to_dataset(call->arena, call->user, draft.change.dataset_id), STR_NONE);
	draft_apply_config(&draft);
	if (draft.form.user_error != NULL) {
		draft_fail(&draft, "ValidationError", "%s", draft.form.user_error);
		return draft.failure;
	}
	key = permalink_store_explore(call->metadata, draft.change.dataset_id, 0, draft.form.data);
	if (key.len == 0)
		return reply_metadata_failure(call);
	return link_reply(&draft, link_to_explore_permalink(call->arena, call->user, key), key);
}

const struct tool tool_generate_explore_link = {
	.name = "generate_explore_link",
	.title = "Link to a new chart",
	.description =
	    "Make a lasting link that opens a dataset in Explore, with a chart's config if given."
	    " It runs no query and saves no chart.",
	.args = IN_REQUEST(ARG_REQUIRED, request_fields, .check_members = preview_check_storing),
	.method = "read",
	.class_name = "Chart",
	.writes = WRITES_LINKS,
	.identity_fields = (const char *const[]){ "url", "permalink_key", "success", NULL },
	.is_unlisted = true,
	.app = APP_SHOWN,
	.run = run,
};
