#include "service/model_schema.h"

/* In the same order. */
static const char *const names[] = { "chart", "dataset", "dashboard", "database", "report", NULL };
static const struct model *const models[] = { &model_chart, &model_dataset, &model_dashboard,
	&model_database, &model_report };

static const struct arg request_fields[] = {
	{ "model_type", ARG_STRING, ARG_REQUIRED, .choices = names },
	{ NULL },
};

static struct reply
restricted(struct call *call)
{
	struct json *body = json_copy(call->arena,
	    reply_typed_error(call, "DataModelMetadataRestricted", REPLY_RESTRICTED).body);

	json_put_cstr(body, "privacy_scope", "data_model");
	return reply_failed(body);
}

static struct reply
run(struct call *call, const struct json *request)
{
	const struct model *model = models[str_index(json_get_str(request, "model_type"), names)];
	struct json *out = json_new_object(call->arena);

	if (!model_schema_may_read(call, model))
		return call_deny(call, "read", model->class_name);
	if (model->is_data_model && user_is_restricted(call->user))
		return restricted(call);
	if (model == &model_report && call->user->options->features.alert_reports != FEATURE_ON)
		return reply_text_error(call,
		    "Invalid parameter in get_schema: reports need the feature flag ALERT_REPORTS.");
	json_put(out, "schema_info", model_schema_describe(call, model));
	return reply_ok(out);
}

static bool
is_usable(const struct call *call)
{
	for (size_t i = 0; i < nitems(models); i++)
		if (model_schema_may_see(call, models[i]))
			return true;
	return false;
}

const struct tool tool_get_schema = {
	.name = "get_schema",
	.title = "Describe a list's columns",
	.description = "The columns that a list shows, filters, sorts and searches.",
	.args = IN_REQUEST(ARG_REQUIRED, request_fields),
	.oversize_advice = "Raise max_bytes in the server's settings.",
	.is_usable = is_usable,
	.is_unlisted = true,
	.run = run,
};
