#define ACCESS_PRIVATE

#include "superset/access/remote_access.h"
#include "superset/access/private.h"
#include "superset/api/allows.h"

struct api_reply
remote_access_ask_dashboard(const struct api *api, const struct dashboard *dashboard, bool by_uuid)
{
	struct str key =
	    by_uuid ? dashboard->uuid : json_scalar_text(json_int(api->arena, dashboard->id));

	return api_call(api, arena_printf(api->arena, "dashboard/%.*s", STR_ARG(key)), NULL);
}

/* A request for a dataset's time grains is authorised like its dropdown, and runs no query. */
struct api_reply
remote_access_ask_dataset(
    const struct api *api, const struct dashboard *dashboard, const struct filter *filter)
{
	struct json *request =
	    filter_dropdown_request(api->arena, dashboard->id, filter, json_new_object(api->arena));

	json_put_cstr(request, "result_type", "timegrains");
	return api_call(api, "chart/data", request);
}

/* Whether Superset allows the filter's dataset or, without a filter, the dashboard. */
static bool
is_allowed(struct metadata *m, const struct dashboard *dashboard, const struct filter *filter,
    bool by_uuid)
{
	struct api api = { m->http, m->session.task, arena_new(), &m->user };
	struct api_reply reply = filter != NULL ?
	    remote_access_ask_dataset(&api, dashboard, filter) :
	    remote_access_ask_dashboard(&api, dashboard, by_uuid);

	return api_allows(m, &api, reply);
}

bool
remote_access_opens_dashboard(struct metadata *m, const struct dashboard *dashboard, bool by_uuid)
{
	return m->error.code == ERROR_NONE && is_allowed(m, dashboard, NULL, by_uuid);
}

static const struct filter *
filter_on(const struct dashboard *dashboard, int64_t dataset_id)
{
	for (size_t i = 0; i < dashboard->filter_count; i++)
		if (dashboard->filters[i].dataset_id == dataset_id &&
		    dashboard->filters[i].column.len > 0)
			return &dashboard->filters[i];
	return NULL;
}

bool
remote_access_on_datasets(
    struct metadata *m, const struct dashboard *dashboard, struct datasets *datasets)
{
	for (size_t i = 0; datasets != NULL && i < datasets->count && m->error.code == ERROR_NONE;
	     i++) {
		struct dataset_access *access = &datasets->items[i];
		const struct filter *filter = filter_on(dashboard, access->dataset.id);

		access->granted = filter != NULL && is_allowed(m, dashboard, filter, false);
	}
	return m->error.code == ERROR_NONE;
}
