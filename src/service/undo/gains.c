#include "service/undo/gains.h"
#include "base/json_merge.h"
#include "service/undo/fields.h"
#include "service/undo/sight.h"
#include "superset/model/controls.h"
#include "superset/write/dashboard.h"

static bool
differs(struct arena *arena, const struct json *a, const struct json *b, const char *const *keys)
{
	for (; *keys != NULL; keys++)
		if (!json_equal(arena, json_given(a, *keys), json_given(b, *keys)))
			return true;
	return false;
}

static bool
has_default(const struct json *filter)
{
	const struct json *mask = json_get(filter, "defaultDataMask");
	const struct json *value = json_given(json_get(mask, "filterState"), "value");

	return json_is_scalar(value) || json_count(value) > 0 ||
	    json_count(json_get(mask, "extraFormData")) > 0;
}

static bool
is_ruled(const struct grant *grant)
{
	size_t count;

	grant_rules(grant, &count);
	return count > 0 || grant_has_rules_within(grant);
}

/*
 * A dashboard lends its filters' data to its viewers, so only a reader may bring a filter back.
 * A default may lie outside the caller's row rules, but whoever took it away has seen it.
 */
static const char *
judge_filter(struct call *call, const struct history_entry *entry, const struct json *filter,
    const struct json *present)
{
	bool default_returns = has_default(filter) &&
	    differs(call->arena, filter, present, WORDS("defaultDataMask", "targets"));

	if (!default_returns &&
	    !differs(call->arena, filter, present,
		WORDS("filterType", "targets", "sortMetric", "adhoc_filters", "time_range",
		    "granularity_sqla")))
		return NULL;
	JSON_FOREACH (dataset, controls_datasets(call->arena, filter)) {
		int64_t id = json_int_or(dataset->value, 0);
		const struct grant *grant =
		    access_dataset(access_load_datasets(call->metadata, &id, 1), id);

		if (grant == NULL)
			return "its dataset was not found among those that this user may read";
		if (default_returns && is_ruled(grant) && !sight_is_author(call, entry))
			return "its default may be outside the rows that this user may read";
	}
	return NULL;
}

static const char *
judge_settings(struct call *call, const struct history_entry *entry, const struct json *now,
    const struct json *settings)
{
	static const char *const lists[] = { CONTROL_LISTS };

	for (size_t i = 0; i < nitems(lists); i++) {
		const struct json *present = controls_by_id(call->arena, json_get(now, lists[i]));

		JSON_FOREACH (filter, json_get(settings, lists[i])) {
			struct str id = json_get_str(filter->value, "id");
			const char *why = judge_filter(
			    call, entry, filter->value, id.len > 0 ? json_find(present, id) : NULL);

			if (why != NULL)
				return arena_printf(call->arena, "json_metadata.%s[%.*s]: %s",
				    lists[i], STR_ARG(id), why);
		}
	}
	return NULL;
}

static const char *
judge_charts(struct call *call, int64_t dashboard_id, const struct json *ids)
{
	const struct json *usable =
	    dashboard_write_usable_charts(call->metadata, dashboard_id, ids);

	JSON_FOREACH (id, ids)
		if (json_find(usable, json_scalar_text(id->value)) == NULL)
			return arena_printf(call->arena,
			    "charts: chart %.*s was not found among those whose data this user may read",
			    STR_ARG(json_scalar_text(id->value)));
	return NULL;
}

const char *
gains_find(struct call *call, const struct history_entry *entry, const struct json *now,
    const struct json *fields)
{
	const struct json *charts = json_get(fields, "charts"),
			  *owners = json_get(fields, "owners");
	const struct json *settings = undo_column(call->arena, fields, "json_metadata");
	const char *why = NULL;

	if (owners != NULL && json_count(owners) == 0 &&
	    json_count(json_get(entry->before, "owners")) > 0)
		return "owners: a dashboard must keep at least one";
	if (charts != NULL)
		why = judge_charts(call, entry->object_id, charts);
	if (why == NULL && settings != NULL && !call->user->is_admin)
		why = judge_settings(
		    call, entry, undo_column(call->arena, now, "json_metadata"), settings);
	return why;
}
