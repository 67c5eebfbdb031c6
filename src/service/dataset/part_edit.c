/*
 * An edit is planned twice.  The first plan, in the snapshot, is judged and tried with no lock
 * held. The second, under the lock, starts from the part as it is then, and is the one that is
 * saved.
 */
#include <inttypes.h>

#include "base/json_merge.h"
#include "base/uuid.h"
#include "schema/suggest.h"
#include "service/dataset/part_edit.h"
#include "service/dataset/part_trial.h"
#include "service/dataset/query.h"
#include "service/dataset/users.h"
#include "service/links.h"
#include "superset/access/sql_access.h"

enum part_action {
	PART_CREATE,
	PART_UPDATE,
	PART_DELETE,
};

struct part_edit {
	struct call *call;
	const struct json *request;
	const struct part_kind *kind;
	enum part_action action;
	struct object_write write;
	const struct saved_dataset *dataset;

	/* The plan.  A creation has no `before', and a deletion no `after'. */
	const struct json *image;
	struct str key;
	const struct json *before;
	struct json *after;

	const struct json *tried; /* the first plan's `after', if its expression has run */
	struct dataset_users users;
	struct json *warnings;
	struct reply failure;
};

static bool refuse(struct part_edit *, const char *type, const char *format, ...) PRINTF_LIKE(3, 4);

static bool
refuse(struct part_edit *e, const char *type, const char *format, ...)
{
	return reply_stop(e->call, &e->failure,
	    reply_typed_error(e->call, type, "%s", FORMAT_ARGS(e->call->arena, format)));
}

static bool
succeeded(struct part_edit *e, enum error_code code)
{
	if (code != ERROR_NONE)
		e->failure = dataset_change_failure(e->call, &e->write, code);
	return code == ERROR_NONE;
}

static bool
is_allowed(struct part_edit *e, struct error verdict)
{
	if (verdict.code != ERROR_NONE)
		e->failure = dataset_change_refusal(e->call, &verdict);
	return verdict.code == ERROR_NONE;
}

static struct str
name_of(const struct part_edit *e, const struct json *part)
{
	return json_get_str(part, e->kind->stored->name_field);
}

static bool
changes(const struct part_edit *e, const char *field)
{
	const struct json *old = json_given(e->before, field), *new = json_given(e->after, field);

	if (old == NULL || new == NULL)
		return old != new;
	return !json_equal(e->call->arena, old, new);
}

static bool
find_part(struct part_edit *e)
{
	struct arena *arena = e->call->arena;
	struct str given = args_text(e->request, e->kind->noun), namesake;
	const char *prefix = e->kind->stored->prefix, *uuid = uuid_spell(arena, given);
	struct json *names = json_new_array(arena);
	int64_t id = 0;
	bool is_id = str_to_int(given, &id);

	e->key = is_id ?
	    STR_NONE :
	    dataset_key_named(e->image, prefix, json_str(json_get(e->request, e->kind->noun)));
	JSON_FOREACH (field, e->image) {
		int64_t its_id = dataset_key_id(field->key, prefix);

		if (its_id == 0)
			continue;
		json_push_str(names, name_of(e, field->value));
		if (is_id ? its_id == id :
			    uuid != NULL && json_has_text(field->value, "uuid", uuid))
			e->key = field->key;
	}
	if (e->key.ptr == NULL && !is_id)
		e->key = dataset_key_named(e->image, prefix, given);
	if (is_id && (namesake = dataset_key_named(e->image, prefix, given)).ptr != NULL &&
	    !str_eq(namesake, e->key))
		return refuse(e, "InvalidRequest",
		    "Digits mean an ID. For the %s named \"%.*s\", send its ID, %" PRId64
		    ", or its UUID. For another, send its name.",
		    e->kind->noun, STR_ARG(given), dataset_key_id(namesake, prefix));
	if (e->key.ptr == NULL)
		return refuse(e, "not_found", "The dataset has no such %s%s.", e->kind->noun,
		    suggest_names(arena, given, names));
	e->before = json_find(e->image, e->key);
	return true;
}

static bool
check_plan(struct part_edit *e)
{
	const struct part_kind *kind = e->kind;
	bool is_renamed = changes(e, kind->stored->name_field);

	if (e->before != NULL && !kind->aggregates &&
	    json_get_str(e->before, "expression").len == 0 &&
	    (is_renamed || json_get(e->request, "expression") != NULL))
		return refuse(e, "InvalidRequest",
		    "The column \"%.*s\" is not calculated, so it cannot be deleted, renamed or given an expression."
		    " update_dataset with sync_columns makes such columns match the table.",
		    STR_ARG(name_of(e, e->before)));
	if (e->after != NULL && is_renamed &&
	    dataset_key_named(e->image, kind->stored->prefix, name_of(e, e->after)).ptr != NULL)
		return refuse(e, "NameTaken", "The dataset already has a %s named \"%.*s\".",
		    kind->noun, STR_ARG(name_of(e, e->after)));
	return true;
}

static bool
check_access(struct part_edit *e)
{
	struct part_change names = { !e->kind->aggregates, name_of(e, e->before),
		name_of(e, e->after) };
	bool reads_any_table;

	return (str_eq(names.before, names.after) && !changes(e, "expression")) ||
	    is_allowed(e, sql_access_part(e->call->metadata, e->write.id, names, &reads_any_table));
}

static bool
plan(struct part_edit *e)
{
	struct call *call = e->call;

	if ((e->image = object_read_image(&e->write)) == NULL)
		return succeeded(e, ERROR_NOT_FOUND);
	if (e->action != PART_CREATE && !find_part(e))
		return false;
	e->warnings = json_new_array(call->arena);
	if (e->action != PART_DELETE)
		e->after = part_with_args(
		    call->user->release, e->kind, e->before, e->request, e->warnings);
	return check_plan(e) && check_access(e);
}

static bool
needs_trial(const struct part_edit *e)
{
	return e->after != NULL && changes(e, "expression");
}

static bool
try_expression(struct part_edit *e)
{
	struct call *call = e->call;
	const struct grant *grant =
	    access_dataset(access_load_datasets(call->metadata, &e->write.id, 1), e->write.id);

	if (!dataset_query_is_allowed(call))
		return reply_stop(call, &e->failure, call_deny(call, "read", "Chart"));
	if (grant == NULL)
		return is_allowed(e,
		    (struct error){ ERROR_DENIED,
			.for_caller =
			    "This user may not query the dataset, so the expression cannot be tried." });
	e->tried = e->after;
	e->failure = part_try(call, grant, e->kind, e->after, e->request);
	return !e->failure.is_error;
}

static bool
prepare(struct part_edit *e)
{
	if ((e->dataset = dataset_change_find(e->call, e->request, &e->failure)) == NULL)
		return false;
	e->write =
	    (struct object_write){ &object_dataset, e->call->metadata, .id = e->dataset->id };
	return plan(e) && (!needs_trial(e) || try_expression(e));
}

static bool
plan_under_lock(struct part_edit *e)
{
	const struct saved_dataset *first = e->dataset;
	struct str first_key = e->key;

	if (!succeeded(e, object_begin(&e->write)) || !plan(e))
		return false;
	e->dataset = e->write.object;
	if (!str_eq(e->key, first_key) ||
	    (needs_trial(e) && (e->tried == NULL || !dataset_has_same_source(first, e->dataset))))
		return succeeded(e, ERROR_CONFLICT);
	if (e->tried != NULL && json_given(e->request, "type") == NULL) {
		json_put_given(e->after, "type", json_get(e->tried, "type"));
		json_put_given(e->after, "is_dttm", json_get(e->tried, "is_dttm"));
	}
	return true;
}

/* Charts and filters hold the name, and are left as they are. */
static void
find_users(struct part_edit *e)
{
	struct arena *arena = e->call->arena;
	const struct json *names;
	bool is_metric = e->kind->aggregates, loses_name = changes(e, e->kind->stored->name_field);

	if (e->before == NULL ||
	    !(loses_name || changes(e, "expression") || changes(e, "type") ||
		changes(e, "is_dttm") || changes(e, "python_date_format")))
		return;
	names = JSON_ARRAY_OF(arena, json_get(e->before, e->kind->stored->name_field));
	e->users = dataset_users_find(
	    e->call, e->write.id, is_metric ? NULL : names, is_metric ? names : NULL);
	if (loses_name)
		dataset_users_warn(e->warnings, &e->users,
		    arena_printf(
			arena, "the %s \"%.*s\"", e->kind->noun, STR_ARG(name_of(e, e->before))));
	else if (e->users.chart_count + e->users.filter_count > 0)
		json_push_printf(e->warnings,
		    "%zu chart(s) and %zu dashboard filter(s) use this %s, so their results may change.",
		    e->users.chart_count, e->users.filter_count, e->kind->noun);
}

/* The dataset holds its main time column by name. */
static void
move_main_time_column(struct part_edit *e, struct json *fields)
{
	bool is_lost = e->after == NULL ||
	    (json_is_true(json_get(e->before, "is_dttm")) && changes(e, "is_dttm"));

	if (e->kind->aggregates || e->before == NULL ||
	    !str_eq(json_get_str(e->image, "main_dttm_col"), name_of(e, e->before)))
		return;
	if (is_lost) {
		json_put(fields, "main_dttm_col", json_null());
		json_push_cstr(e->warnings,
		    "This was the main time column, so the dataset now has none. update_dataset sets one.");
	} else if (changes(e, e->kind->stored->name_field)) {
		json_put_str(fields, "main_dttm_col", name_of(e, e->after));
	}
}

static struct json *
changed_fields(const struct part_edit *e)
{
	struct json *names = json_new_array(e->call->arena);

	for (const struct arg *field = e->kind->fields; field->name != NULL; field++)
		if (changes(e, field->name))
			json_push_cstr(names, field->name);
	return names;
}

static bool
save(struct part_edit *e)
{
	struct metadata *m = e->call->metadata;
	struct json *fields = json_new_object(m->arena);
	const char *prefix = e->kind->stored->prefix;

	if (json_count(changed_fields(e)) == 0)
		return true;
	find_users(e);
	if (e->action == PART_CREATE)
		e->key = str_from(dataset_new_key(m, prefix));
	if (m->error.code != ERROR_NONE)
		return reply_stop_on_metadata(e->call, &e->failure);
	json_set(fields, e->key, e->after);
	move_main_time_column(e, fields);
	dataset_choose_route(&e->write, fields);
	if (!succeeded(e, object_save(&e->write, fields)))
		return false;
	json_append(e->warnings, e->write.warnings);
	if (e->action == PART_CREATE && m->attempt->is_dry_run) {
		e->key = STR_NONE;
		e->after = json_copy(m->arena, e->after);
		json_remove(e->after, "uuid");
	} else if (e->action == PART_CREATE && e->write.needs_api) {
		e->key =
		    dataset_key_named(object_read_image(&e->write), prefix, name_of(e, e->after));
	}
	return true;
}

static struct reply
reply_saved(const struct part_edit *e)
{
	struct arena *arena = e->call->arena;
	struct json *result = json_new_object(arena);

	json_put_int(result, "dataset_id", e->dataset->id);
	json_put_str(result, "dataset_name", e->dataset->name);
	json_put(result, e->kind->noun,
	    part_describe(arena, e->kind, dataset_key_id(e->key, e->kind->stored->prefix),
		e->after != NULL ? e->after : e->before));
	if (e->action == PART_UPDATE)
		json_put(result, "updated_properties", changed_fields(e));
	if (e->action != PART_CREATE)
		dataset_users_put(result, &e->users);
	json_put_cstr(result, "url", link_to_dataset(arena, e->call->user, e->dataset->id));
	json_put(result, "warnings", e->warnings);
	json_put(result, "error", json_null());
	return reply_ok(result);
}

static struct reply
edit(struct call *call, const struct json *request, const struct part_kind *kind,
    enum part_action action)
{
	struct part_edit e = { call, request, kind, action,
		.users = { .charts = json_new_array(call->arena),
		    .filters = json_new_array(call->arena) } };

	return prepare(&e) && plan_under_lock(&e) && save(&e) ? reply_saved(&e) : e.failure;
}

struct reply
part_create(struct call *call, const struct json *request, const struct part_kind *kind)
{
	return edit(call, request, kind, PART_CREATE);
}

struct reply
part_update(struct call *call, const struct json *request, const struct part_kind *kind)
{
	for (const struct arg *field = kind->fields; field->name != NULL; field++)
		if (json_get(request, field->name) != NULL)
			return edit(call, request, kind, PART_UPDATE);
	return reply_typed_error(call, "InvalidRequest", "Send at least one of %s.",
	    args_names(call->arena, kind->fields));
}

struct reply
part_delete(struct call *call, const struct json *request, const struct part_kind *kind)
{
	return edit(call, request, kind, PART_DELETE);
}
