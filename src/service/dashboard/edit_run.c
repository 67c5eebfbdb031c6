/* The steps of edit_run(): beginning, preparing until the trials have passed, and saving. */
#include "base/uuid.h"
#include "service/dashboard/edit_draft.h"
#include "service/dashboard/fields.h"
#include "service/dashboard/filter_trial.h"

#define TRIAL_ROUNDS_MAX 3

/* The IDs that stand for charts until Superset has saved them count down from here. */
#define PROVISIONAL_ID INT32_MAX

static const char initial_settings[] =
    "{\"color_scheme\":null,\"color_scheme_domain\":[],\"label_colors\":{},"
    "\"cross_filters_enabled\":false,\"refresh_frequency\":0,\"timed_refresh_immune_slices\":[],"
    "\"expanded_slices\":{},\"default_filters\":\"{}\",\"chart_configuration\":{},"
    "\"native_filter_configuration\":[]}";

static void
read_ahead(const struct object_write *w)
{
	const struct dashboard_edit *e = w->context;

	if (w->id != 0)
		dashboard_read_layout_text(w->metadata, w->id);
	else
		dashboard_write_has_versions(w->metadata);
	dashboard_write_usable_charts(w->metadata, w->id, e->plan->chart_ids);
	if (e->plan->read_ahead != NULL)
		e->plan->read_ahead(e);
}

static bool
begin_new(struct dashboard_edit *e)
{
	struct metadata *m = e->call->metadata;

	/* Where Superset judges the user, object_begin() opens nothing for a new object. */
	if (m->user.options->hooks == HOOKS_CUSTOM && !transaction_begin(m))
		return edit_fail(e);
	if (!edit_begin_again(e, 0))
		return false;
	e->write.needs_api = e->write.needs_api || dashboard_write_has_versions(m);
	e->dashboard = ARENA_NEW(m->arena, struct dashboard);
	dashboard_read_settings(m->arena, e->dashboard, str_from(initial_settings));
	return true;
}

/* Start afresh from what is saved now.  `created_ids' is that of the draft. */
static bool
prepare(struct dashboard_edit *e, const struct json *created_ids)
{
	const struct edit_plan *plan = e->plan;
	struct arena *arena = e->call->arena;
	int64_t known_id = e->write.id;
	void *known = e->write.object;

	*e = edit_new(e->call);
	e->plan = plan;
	e->has_typed_errors = plan->has_typed_errors;
	e->reads_settings_first = plan->reads_settings_first;
	e->fields = json_new_object(arena);
	e->draft = ARENA_NEW(arena, struct edit_draft);
	e->draft->created_ids = created_ids;

	/* `read_ahead' goes by it. */
	e->write.object = known;
	e->write.change = &e->draft->change;
	e->write.read_ahead = read_ahead;
	e->write.context = e;
	if (plan->result != NULL)
		JSON_FOREACH (field, json_literal(arena, plan->result))
			json_set(e->result, field->key, field->value);
	if (plan->identifier == NULL ? !begin_new(e) :
				       !(known_id != 0 ? edit_begin_again(e, known_id) :
							 edit_begin_by_key(e, plan->identifier)) ||
		    !edit_read_layout(e))
		return false;
	if (!plan->prepare(e, plan->request))
		return false;
	if (plan->identifier == NULL && e->settings == NULL)
		e->settings = dashboard_settings(e->dashboard);
	if (plan->identifier == NULL && e->write.needs_api &&
	    json_given(e->fields, "description") != NULL)
		return edit_refuse(e, "InvalidRequest",
		    "At this site Superset saves a new dashboard, and takes no description for it.");
	return edit_complete(e);
}

/*
 * No lock is held while a warehouse works, so the change is prepared again afterwards.  Another's
 * edit in between may then call for other trials.
 */
static bool
prepare_and_try(struct dashboard_edit *e)
{
	const struct filter_trial *passed = NULL;
	size_t passed_count = 0;

	for (int round = 0; prepare(e, NULL); round++) {
		bool has_run = false;

		for (size_t i = 0; i < e->trial_count; i++) {
			if (filter_trial_is_among(
				e->call->arena, &e->trials[i], passed, passed_count))
				continue;
			if (round == TRIAL_ROUNDS_MAX)
				return edit_refuse(e, "InvalidRequest",
				    "Others keep changing these filters, so nothing was saved. Try again.");
			if (!filter_trial_run(e, &e->trials[i]))
				return false;
			has_run = true;
		}
		if (!has_run)
			return true;
		passed = e->trials;
		passed_count = e->trial_count;
	}
	return false;
}

/* With custom hooks, Superset is asked about a chart once it has saved it. */
static bool
may_create(struct metadata *m, const struct chart_change *change)
{
	return m->user.options->hooks == HOOKS_CUSTOM ||
	    (user_can(&m->user, "write", "Chart") && access_may_query(m, change->dataset_id));
}

int64_t
edit_add_chart(struct dashboard_edit *e, const struct chart_change *change)
{
	struct metadata *m = e->call->metadata;
	struct edit_draft *draft = e->draft;
	size_t index = draft->new_chart_count;
	struct chart_change *kept = ARENA_NEW(m->arena, struct chart_change);
	struct json *described = json_new_object(m->arena);
	struct object_write *write = NULL;
	int64_t id = PROVISIONAL_ID - (int64_t)index;

	if (edit_charts(e) == NULL)
		return 0;
	*kept = *change;
	if (!e->write.needs_api && !m->user.release->traits.subjects) {
		write = ARENA_NEW(m->arena, struct object_write);
		kept->uuid = str_from(uuid_random(m->arena));
		if (!edit_take_code(e, chart_join(m, kept, write)))
			return 0;
		id = write->new_id;
	} else if (!may_create(m, change)) {
		edit_take_code(e, m->error.code == ERROR_NONE ? ERROR_DENIED : ERROR_METADATA);
		return 0;
	}
	*ARENA_PUSH(m->arena, draft->new_charts, draft->new_chart_count) =
	    (struct new_chart){ kept, write };
	if (json_to_int(json_at(draft->created_ids, index), &id))
		return id;
	json_put_str(described, "slice_name", change->name);
	json_put(described, "viz_type", json_get(change->form_data, "viz_type"));
	json_put_str(described, "uuid", kept->uuid);
	json_set(draft->charts, json_scalar_text(json_int(m->arena, id)), described);
	return id;
}

/* Only Superset can save these charts, each by itself.  `ids' gains each that it has saved. */
static bool
save_charts_apart(struct dashboard_edit *e, struct json *ids)
{
	size_t count = e->draft->new_chart_count;
	struct json *charts;

	for (size_t i = 0; i < count; i++) {
		struct chart_save_result saved =
		    chart_save(e->call->metadata, e->draft->new_charts[i].change);

		if (!edit_take_code(e, saved.code))
			return false;
		if (saved.chart_id != 0)
			json_push(ids, json_int(e->call->arena, saved.chart_id));
	}
	if (!prepare(e, ids))
		return false;

	/* A dry run has made none, so they cannot be linked.  They come last. */
	if (json_count(ids) == 0 && json_count(json_get(e->fields, "charts")) >= count) {
		charts = json_copy(e->call->arena, json_get(e->fields, "charts"));
		json_truncate(charts, json_count(charts) - count);
		json_put(e->fields, "charts", charts);
	}
	return true;
}

static bool
save(struct dashboard_edit *e, struct json *created_ids)
{
	if (e->draft->new_chart_count > 0 && e->draft->new_charts[0].write == NULL &&
	    !save_charts_apart(e, created_ids))
		return false;
	for (size_t i = 0; i < e->draft->new_chart_count; i++)
		if (e->draft->new_charts[i].write != NULL &&
		    !edit_take_code(e, chart_queue(e->draft->new_charts[i].write)))
			return false;
	if (json_count(e->fields) > 0)
		return edit_save(e, e->fields);
	edit_warn(e, "Nothing was given that differs, so the dashboard stays as it was.");
	return dashboard_load_contents(e->call->metadata, e->dashboard) || edit_fail(e);
}

static const struct json *
dashboard_fields(const struct dashboard_edit *e)
{
	struct dashboard_view view = {
		.arena = e->call->arena, .user = e->call->user, .dashboard = e->dashboard
	};
	struct json *out;

	if (e->plan->lists_contents)
		return dashboard_view_fields(&view);
	view.selected = json_words(view.arena,
	    WORDS("id", "dashboard_title", "slug", "description", "certified_by",
		"certification_details", "published", "created_on", "changed_on", "uuid",
		"embedded_uuid", "url", "chart_count", "cross_filters_enabled"));
	out = dashboard_view_fields(&view);
	json_put_int(out, "filter_count", (int64_t)e->dashboard->filter_count);
	return out;
}

static void
describe(struct dashboard_edit *e)
{
	if (e->write.id != 0 && json_get(e->result, "dashboard_id") != NULL)
		json_put_int(e->result, "dashboard_id", e->write.id);
	if (e->dashboard != NULL && json_get(e->result, "dashboard") != NULL)
		json_put(e->result, "dashboard", dashboard_fields(e));
}

/* After a failure.  The reply names the charts that remain. */
static void
discard_charts(struct dashboard_edit *e, const struct json *created_ids)
{
	struct json *left = json_new_array(e->call->arena), *body;

	JSON_FOREACH (id, created_ids)
		if (e->may_be_saved ||
		    !object_discard(
			e->call->metadata, &object_chart, json_int_or(id->value, 0), NULL))
			json_push(left, id->value);
	if (json_count(left) > 0 && e->reply.body != NULL) {
		json_put(
		    body = json_copy(e->call->arena, e->reply.body), "created_chart_ids", left);
		e->reply.body = body;
	}
}

bool
edit_run(struct dashboard_edit *e, struct call *call, const struct edit_plan *plan)
{
	struct json *created_ids = json_new_array(call->arena);

	*e = (struct dashboard_edit){ .call = call, .plan = plan };
	if (call->scope.constrains) {
		e->reply = reply_out_of_scope(
		    call, "a dashboard cannot be changed while filters are set on screen");
		return false;
	}
	if (prepare_and_try(e) && save(e, created_ids)) {
		describe(e);
		return true;
	}
	discard_charts(e, created_ids);
	return false;
}
