#include "service/model_schema.h"
#include "mcp/content.h"
#include "mcp/server/resources.h"
#include "service/lists.h"

#define MIME_TYPE "application/json"

static const struct model *const published[] = { &model_chart, &model_dataset, &model_dashboard };

bool
model_schema_may_read(const struct call *call, const struct model *model)
{
	return user_can(call->user, "read", model->class_name) &&
	    identity_may(&call->identity, model->name, "read");
}

bool
model_schema_may_see(const struct call *call, const struct model *model)
{
	return model_schema_may_read(call, model) &&
	    !(model->is_data_model && user_is_restricted(call->user));
}

static const struct json *
select_columns(const struct call *call, const struct model *model)
{
	static const char *const types[] = { [FIELD_TEXT] = "str",
		[FIELD_INTEGER] = "int",
		[FIELD_BOOLEAN] = "bool",
		[FIELD_TIME] = "datetime",
		[FIELD_UUID] = "str",
		[FIELD_LIST] = "list",
		[FIELD_OBJECT] = "dict" };
	const struct json *names = model_names(call->arena, model, call->user, FIELD_SHOWN);
	struct json *list = json_new_array(call->arena);

	JSON_FOREACH (name, names) {
		const struct model_field *field =
		    model_find(model, json_str(name->value), FIELD_SHOWN);
		struct json *out = json_push_object(list);

		json_put_cstr(out, "name", field->name);
		json_put_cstr(out, "description", field->description);
		json_put_cstr(out, "type", types[field->type]);
		json_put_bool(out, "is_default", field->flags & FIELD_BRIEF);
	}
	return list;
}

static const struct json *
filter_columns(const struct call *call, const struct model *model)
{
	const struct json *names = model_names(call->arena, model, call->user, FIELD_FILTERS);
	struct json *out = json_new_object(call->arena);

	JSON_FOREACH (name, names) {
		const struct model_field *field =
		    model_find(model, json_str(name->value), FIELD_FILTERS);

		json_put(out, field->name, lists_operators(call->arena, field));
	}
	return out;
}

const struct json *
model_schema_describe(const struct call *call, const struct model *model)
{
	struct arena *arena = call->arena;
	struct json *out = json_new_object(arena);

	json_put_cstr(out, "model_type", model->name);
	json_put(out, "select_columns", select_columns(call, model));
	json_put(out, "filter_columns", filter_columns(call, model));
	json_put(out, "sortable_columns", model_names(arena, model, call->user, FIELD_SORTS));
	json_put(out, "default_select", model_names(arena, model, call->user, FIELD_BRIEF));
	json_put_cstr(out, "default_sort", "changed_on");
	json_put_cstr(out, "default_sort_direction", "desc");
	json_put(out, "search_columns", model_names(arena, model, call->user, FIELD_SEARCHED));
	return out;
}

static bool
is_offered(const struct call *call, const struct model *model)
{
	return call->identity.guest == NULL && model_schema_may_see(call, model);
}

/* A resource without a model of its own holds all that the caller may have. */
static enum mcp_offer
offers(struct mcp_call *request, const void *data)
{
	const struct call *call = request->caller;

	if (call->metadata->error.code != ERROR_NONE)
		return MCP_UNDECIDED;
	for (size_t i = 0; i < nitems(published); i++)
		if ((data == NULL || data == published[i]) && is_offered(call, published[i]))
			return MCP_OFFERED;
	return MCP_WITHHELD;
}

static const struct json *
describe_all(const struct call *call)
{
	struct json *out = json_new_object(call->arena);

	for (size_t i = 0; i < nitems(published); i++)
		if (is_offered(call, published[i]))
			json_put(
			    out, published[i]->name, model_schema_describe(call, published[i]));
	return out;
}

static const struct json *
read_schema(struct mcp_call *request, const struct mcp_resource *resource, struct str uri,
    const struct json *variables UNUSED)
{
	const struct call *call = request->caller;
	const struct json *schema = resource->data != NULL ?
	    model_schema_describe(call, resource->data) :
	    describe_all(call);

	return JSON_ARRAY_OF(call->arena,
	    mcp_contents_text(call->arena, uri, MIME_TYPE, json_text(call->arena, schema)));
}

#define RESOURCE(key, subject, model) \
	{ \
		.uri = "superset://schema/" key, .name = key "_schema", \
		.description = "The columns by which " subject " are shown, filtered and sorted.", \
		.mime_type = MIME_TYPE, .read = read_schema, .offers = offers, .data = (model) \
	}

void
model_schema_offer_resources(struct mcp_server *server, bool offered)
{
	static const struct mcp_resource resources[] = {
		RESOURCE("chart", "charts", &model_chart),
		RESOURCE("dataset", "datasets", &model_dataset),
		RESOURCE("dashboard", "dashboards", &model_dashboard),
		RESOURCE("all", "charts, datasets and dashboards", NULL),
	};

	for (size_t i = 0; i < nitems(resources); i++) {
		mcp_server_remove_resource(server, resources[i].uri);
		if (offered)
			mcp_server_add_resource(server, &resources[i]);
	}
}
