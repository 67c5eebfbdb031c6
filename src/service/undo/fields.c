#include "service/undo/fields.h"
#include "base/json_merge.h"
#include "chart/saved_query.h"
#include "dashboard/layout_edit.h"
#include "dashboard/reversal.h"
#include "dashboard/scopes.h"
#include "service/changes.h"

struct undoing {
	struct arena *arena;
	const struct json *before, *after, *now; /* images */
	struct json *fields;
};

const struct json *
undo_column(struct arena *arena, const struct json *image, const char *name)
{
	struct str text = json_get_str(image, name);

	return text.len > 0 ? json_read_object(arena, text) : NULL;
}

static bool
has_moved_on(const struct undoing *u, const char *field)
{
	return json_get(u->after, field) != NULL &&
	    !json_equal(u->arena, json_get(u->after, field), json_get(u->now, field));
}

static const char *
changed_since(const struct undoing *u, const char *path)
{
	return arena_printf(u->arena, UNDO_CHANGED_SINCE, path);
}

static struct json_reversal
reverse_params(struct arena *arena, const struct json *before, const struct json *after,
    const struct json *now)
{
	static const char *const basics[] = { "viz_type", "datasource" };

	/* Settings that were chosen for one type of chart, or one dataset, may not suit another. */
	for (size_t i = 0; i < nitems(basics); i++)
		if (json_get(after, basics[i]) != NULL &&
		    !json_equal(arena, json_get(after, basics[i]), json_get(now, basics[i])))
			return (struct json_reversal){ .conflict = arena_printf(
							   arena, "params.%s", basics[i]) };
	return json_reverse(arena, "params", before, after, now, 1);
}

static const struct {
	const char *name;
	struct json_reversal (*reverse)(struct arena *, const struct json *before,
	    const struct json *after, const struct json *now);
} json_columns[] = {
	{ "position_json", reversal_of_layout },
	{ "json_metadata", reversal_of_settings },
	{ "params", reverse_params },
};

/* An empty column counts as {}.  NULL if it cannot be read. */
static const struct json *
parsed(const struct undoing *u, const struct json *image, const char *name)
{
	return json_get_str(image, name).len > 0 ? undo_column(u->arena, image, name) :
						   json_new_object(u->arena);
}

static struct json_reversal
reverse_field(const struct undoing *u, const char *name)
{
	for (size_t i = 0; has_moved_on(u, name) && i < nitems(json_columns); i++) {
		const struct json *before, *after, *now;
		struct json_reversal reversal;

		if (strcmp(name, json_columns[i].name) != 0 ||
		    (before = parsed(u, u->before, name)) == NULL ||
		    (after = parsed(u, u->after, name)) == NULL ||
		    (now = parsed(u, u->now, name)) == NULL)
			continue;
		reversal = json_columns[i].reverse(u->arena, before, after, now);
		if (reversal.conflict == NULL)
			reversal.value = json_string(u->arena, json_text(u->arena, reversal.value));
		return reversal;
	}
	return json_reverse(u->arena, name, json_get(u->before, name), json_get(u->after, name),
	    json_get(u->now, name), JSON_MAX_DEPTH);
}

/* The image, or the fields, that a field will come from. */
static const struct json *
source_of(const struct undoing *u, const char *name)
{
	return json_get(u->fields, name) != NULL ? u->fields : u->now;
}

static struct reversal_state
state_of(const struct undoing *u, const struct json *image)
{
	return (struct reversal_state){ undo_column(u->arena, image, "position_json"),
		undo_column(u->arena, image, "json_metadata"),
		json_get(json_get(image, "charts") != NULL ? image : u->now, "charts") };
}

static const char *
finish_dashboard(const struct undoing *u, struct json *warnings)
{
	struct arena *arena = u->arena;
	struct reversal_state now = state_of(u, u->now), before = state_of(u, u->before);
	struct reversal_state result = {
		undo_column(arena, source_of(u, "position_json"), "position_json"),
		undo_column(arena, source_of(u, "json_metadata"), "json_metadata"),
		json_get(source_of(u, "charts"), "charts"),
	};
	const struct json *followed;
	const char *fault;

	if (has_moved_on(u, "position_json")) {
		if ((result.layout = layout_open(arena, result.layout, &fault)) == NULL)
			return arena_printf(
			    arena, "position_json: it would be invalid, as %s", fault);
		json_put_str(u->fields, "position_json", json_text(arena, result.layout));
	}
	if ((fault = reversal_find_fault(arena, &result, &now, &before)) != NULL)
		return fault;

	/* Filters that were added since have yet to learn what leaves the layout, or returns. */
	if (result.settings == NULL || result.layout == NULL ||
	    json_get(u->fields, "position_json") == NULL ||
	    (json_get(u->after, "json_metadata") != NULL && !has_moved_on(u, "position_json") &&
		!has_moved_on(u, "json_metadata")))
		return NULL;
	followed = scopes_follow_undo(arena,
	    &(struct scopes_change){ now.layout, now.settings, result.layout, result.settings },
	    before.settings, warnings);
	if (followed == NULL)
		return SCOPES_TOO_LARGE;
	if (!json_equal(arena, followed, result.settings))
		json_put_str(u->fields, "json_metadata", json_text(arena, followed));
	return NULL;
}

/* The saved query is made from the settings, so it is judged by them and not by its own edits. */
static const char *
finish_chart(const struct undoing *u)
{
	struct arena *arena = u->arena;
	const struct json *old = json_get(u->before, "query_context"), *params, *context;
	int64_t dataset = json_int_or(json_get(source_of(u, "datasource_id"), "datasource_id"), 0);
	const struct json *candidates[2];
	const char *error;

	if (json_get(u->fields, "params") == NULL && old == NULL)
		return NULL;
	if (!has_moved_on(u, "params") &&
	    (json_get(u->fields, "params") != NULL || !has_moved_on(u, "query_context")) &&
	    (old != NULL || json_is_nothing(json_get(u->now, "query_context")))) {
		json_put_given(u->fields, "query_context", old);
		return NULL;
	}
	if (json_get(u->fields, "params") == NULL)
		return changed_since(u, "query_context");
	if (has_moved_on(u, "params") &&
	    (json_get(u->fields, "viz_type") != NULL ||
		json_get(u->fields, "datasource_id") != NULL))
		return changed_since(u, "params");
	if ((context = undo_column(arena, u->now, "query_context")) == NULL)
		return NULL;
	params = undo_column(arena, u->fields, "params");
	candidates[0] = json_reverse(arena, "", undo_column(arena, u->before, "query_context"),
	    undo_column(arena, u->after, "query_context"), context, JSON_MAX_DEPTH)
			    .value;
	candidates[1] = saved_queries(arena, undo_column(arena, u->now, "params"), context, dataset,
			    false, &error) == NULL ?
	    NULL :
	    saved_context_patched(arena, context, undo_column(arena, u->now, "params"), params);
	for (size_t i = 0; i < nitems(candidates); i++)
		if (candidates[i] != NULL &&
		    saved_queries(arena, params, candidates[i], dataset, false, &error) != NULL) {
			json_put_str(u->fields, "query_context", json_text(arena, candidates[i]));
			return NULL;
		}
	return "query_context: it has been saved since, and would no longer match the settings";
}

struct json *
undo_fields(struct arena *arena, const struct history_entry *entry, const struct json *now,
    struct json *warnings, const char **refusal)
{
	struct undoing u = { arena, entry->before, entry->after, now, json_new_object(arena) };

	JSON_FOREACH (field, entry->before) {
		struct json_reversal reversal;

		if (str_is(field->key, "query_context"))
			continue;
		if ((reversal = reverse_field(&u, field->key.ptr)).conflict != NULL) {
			*refusal = changed_since(&u, reversal.conflict);
			return NULL;
		}
		json_set(u.fields, field->key, reversal.value);
	}
	*refusal = str_is(entry->kind, "chart") ? finish_chart(&u) : finish_dashboard(&u, warnings);
	return *refusal == NULL ? u.fields : NULL;
}

const char *
undo_find_later_edit(struct arena *arena, const struct history_entry *entry, const struct json *now)
{
	JSON_FOREACH (field, now) {
		const struct json *made = json_find(entry->after, field->key);

		/* Explore fills in a missing query when the chart is only opened. */
		if (made == NULL || (str_is(field->key, "query_context") && json_is_nothing(made)))
			continue;
		if (!json_equal(arena, made, field->value))
			return arena_printf(
			    arena, UNDO_CHANGED_SINCE, changes_path(arena, field->key, made));
	}
	return NULL;
}
