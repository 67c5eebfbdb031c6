#include "service/dashboard/membership.h"

const struct arg membership_id = { .type = ARG_INTEGER };

static bool
is_coherent(const struct membership_names *names, const struct json *request)
{
	const struct json *add = json_get(request, names->add);
	const struct json *remove = json_get(request, names->remove);

	JSON_FOREACH (id, add)
		if (json_contains(json_arena(request), remove, id->value))
			return false;
	return json_count(add) + json_count(remove) > 0;
}

struct membership
membership_new(struct call *call, const struct membership_names *names)
{
	struct membership s = { .names = names, .edit = edit_new(call) };

	json_put_array(s.edit.result, names->all);
	json_put_array(s.edit.result, names->added);
	json_put_array(s.edit.result, names->removed);
	return s;
}

/* The distinct IDs that are members or, unless `included', that are not. */
static struct json *
select_ids(
    struct arena *arena, const struct json *ids, const struct members *members, bool included)
{
	struct json *kept = json_new_array(arena);

	JSON_FOREACH (id, ids)
		if (members_include(members, json_int_or(id->value, 0)) == included &&
		    !json_contains(json_arena(kept), kept, id->value))
			json_push(kept, id->value);
	return kept;
}

static struct json *
difference(struct arena *arena, const struct members *these, const struct members *without)
{
	struct json *ids = json_new_array(arena);

	for (size_t i = 0; i < these->count; i++)
		if (!members_include(without, these->items[i].id))
			json_push(ids, json_int(arena, these->items[i].id));
	return ids;
}

static const char *
spell(struct arena *arena, const struct json *ids)
{
	return arena_printf(arena, "[%s]", json_join(arena, ids, ", "));
}

static void
read_ahead(const struct object_write *w)
{
	const struct membership *s = w->context;

	members_load(w->metadata, s->names->kind, w->id, &(struct members){ 0 });
	members_find(w->metadata, s->names->kind, s->asked_to_add, &(struct members){ 0 });
}

bool
membership_begin(struct membership *s, const struct json *request)
{
	struct dashboard_edit *e = &s->edit;
	struct arena *arena = e->call->arena;
	const struct json *remove = json_get(request, s->names->remove), *non_members;

	if (!is_coherent(s->names, request))
		return edit_refuse(e, NULL, "Give at least one ID in %s or %s, and none in both.",
		    s->names->add, s->names->remove);

	/* Superset's API can only replace the whole list, which would undo a change made meanwhile.
	 */
	if (e->call->user->options->hooks == HOOKS_CUSTOM)
		return edit_refuse(e, NULL,
		    "This site has access rules of its own, so %s can be changed only in Superset.",
		    s->names->all);
	s->asked_to_add = json_get(request, s->names->add);
	e->write.read_ahead = read_ahead;
	e->write.context = s;
	if (!edit_begin(e, request))
		return false;
	if (!members_load(e->call->metadata, s->names->kind, e->dashboard->id, &s->present))
		return edit_fail(e);
	if (json_count(non_members = select_ids(arena, remove, &s->present, false)) > 0)
		return edit_refuse(e, NULL,
		    "%s are not among the dashboard's %s, whose IDs are %s.",
		    spell(arena, non_members), s->names->all,
		    spell(arena, difference(arena, &s->present, &(struct members){ 0 })));
	s->to_add = select_ids(arena, s->asked_to_add, &s->present, false);
	s->to_remove = select_ids(arena, remove, &s->present, true);
	return true;
}

static void
report(struct membership *s, const struct members *now)
{
	struct json *result = s->edit.result, *all = json_put_array(result, s->names->all);

	for (size_t i = 0; i < now->count; i++) {
		struct json *out = json_push_object(all);

		json_put_int(out, "id", now->items[i].subject_id);
		json_put_str(out, "label", now->items[i].label);
		json_put_cstr(out, "type", s->names->subject_type);
		json_put_bool(out, "active", now->items[i].active);
	}

	/* A dry run leaves no trace, so it names no one, or it would serve to look people up. */
	if (s->edit.call->attempt.is_dry_run)
		json_put(result, s->names->all, NULL);
	json_put(result, s->names->added, difference(json_arena(result), now, &s->present));
	json_put(result, s->names->removed, difference(json_arena(result), &s->present, now));
}

/* Superset's version history does not cover these lists, so they never need its API. */
static bool
change(struct membership *s)
{
	struct dashboard_edit *e = &s->edit;
	struct metadata *m = e->call->metadata;
	const struct json *unknown;
	struct members existing, now;

	if (!members_find(m, s->names->kind, s->asked_to_add, &existing))
		return edit_fail(e);
	if (json_count(unknown = select_ids(m->arena, s->to_add, &existing, false)) > 0)
		return edit_refuse(e, NULL, "These %s IDs do not exist: %s. Nothing was changed.",
		    s->names->noun, spell(m->arena, unknown));
	members_change(m, s->names->kind, e->dashboard->id, s->to_add, s->to_remove);
	pg_session_read_ahead(&m->session, true);
	members_load(m, s->names->kind, e->dashboard->id, &now);
	pg_session_read_ahead(&m->session, false);
	if (!edit_commit(e))
		return false;
	if (members_load(m, s->names->kind, e->dashboard->id, &now))
		report(s, &now);
	else
		edit_warn(e, "The change was saved, but the list could not be read back.");
	return true;
}

/* A call that changes nothing lists no one, or it would serve to look people up. */
struct reply
membership_finish(struct membership *s)
{
	if (json_count(s->to_add) + json_count(s->to_remove) == 0)
		edit_warn(&s->edit, "No effective change: the dashboard stays as it was.");
	else if (!change(s))
		return s->edit.reply;
	return edit_done(&s->edit);
}

bool
membership_is_usable(const struct call *call)
{
	return edit_is_usable(call) && call->user->options->hooks != HOOKS_CUSTOM;
}
