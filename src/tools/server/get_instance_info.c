#include "service/lists.h"
#include "service/model_schema.h"
#include "superset/model/instance_stats.h"

static struct reply
run(struct call *call, const struct json *request UNUSED)
{
	bool restricted = user_is_restricted(call->user);
	const struct json *stats;
	struct json *out, *popular;

	if (!lists_are_usable(call))
		return lists_undecidable(call);
	stats = instance_stats_read(call->metadata,
	    (struct instance_stats_kinds){
		.dashboards = model_schema_may_read(call, &model_dashboard),
		.charts = model_schema_may_read(call, &model_chart),
		.datasets = !restricted && model_schema_may_read(call, &model_dataset),
		.databases = !restricted && model_schema_may_read(call, &model_database),
	    });
	if (stats == NULL)
		return reply_metadata_failure(call);
	out = json_copy(call->arena, stats);
	popular = json_put_object(out, "popular_content");
	json_put_array(popular, "top_tags");
	json_put_array(popular, "top_creators");
	json_put_bool(out, "data_model_metadata_redacted", restricted);
	json_put_cstr(out, "timestamp", clock_iso_now(arena_array(call->arena, CLOCK_ISO_SIZE, 1)));
	return reply_ok(out);
}

const struct tool tool_get_instance_info = {
	.name = "get_instance_info",
	.title = "Describe this Superset",
	.description = "The signed-in user, with ID and roles, and counts of what they can see.",
	.args = IN_REQUEST(ARG_NULLABLE, (const struct arg[]){ CALL_COMPACT_ARG, { NULL } }),
	.is_always_listed = true,
	.is_usable = lists_are_usable,
	.run = run,
};
