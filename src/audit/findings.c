#include <string.h>

#include "audit/findings.h"

struct findings *
findings_new(const struct enumerated *dashboard)
{
	struct findings *findings = ARENA_NEW_OWNER(struct findings);

	findings->dashboard =
	    (struct enumerated){ dashboard->id, arena_str(findings->arena, dashboard->name),
		    arena_str(findings->arena, dashboard->uuid) };
	findings->opened_by = json_new_array(findings->arena);
	return findings;
}

void
findings_free(struct findings *findings)
{
	if (findings != NULL)
		arena_free(findings->arena);
}

struct str
findings_filter_name(const struct filter *filter)
{
	struct str name = json_get_str(filter->saved, "name");

	return name.len > 0 ? name : filter->id;
}

static const char *
copy(struct arena *arena, const char *text)
{
	return text != NULL ? arena_strdup(arena, text) : NULL;
}

static void
keep(struct arena *arena, struct finding *slot, const struct finding *new)
{
	*slot = *new;
	if (new->filter_id.ptr != NULL) {
		slot->filter_id = arena_str(arena, new->filter_id);
		slot->filter_name = arena_str(arena, new->filter_name);
	}
	slot->detail = copy(arena, new->detail);
	slot->remedy = copy(arena, new->remedy);
	slot->key = copy(arena, new->key);
	slot->users = json_new_array(arena);
}

static bool
is_refusal(const struct finding *finding)
{
	return finding->topic == TOPIC_ROUTE && strcmp(finding->kind, RUNS_FOR_OTHERS) == 0;
}

/* Where the finding is written; NULL if it need not be. */
static struct finding *
find_slot(struct findings *findings, const struct finding *new)
{
	struct finding *slot = NULL;

	for (size_t i = 0; i < findings->count && slot == NULL; i++) {
		struct finding *old = &findings->items[i];

		if (old->topic != new->topic || !str_eq(old->filter_id, new->filter_id))
			continue;
		if (strcmp(old->kind, new->kind) == 0 &&
		    str_eq(str_from(old->key), str_from(new->key)))
			return old;
		if (is_refusal(new))
			return NULL;
		if (is_refusal(old))
			slot = old;
	}
	if (slot == NULL)
		slot = ARENA_PUSH(findings->arena, findings->items, findings->count);
	keep(findings->arena, slot, new);
	return slot;
}

void
findings_add(
    struct findings *findings, const char *user, const struct filter *filter, struct finding new)
{
	struct finding *finding;

	if (filter != NULL) {
		new.filter_id = filter->id;
		new.filter_name = findings_filter_name(filter);
	}
	if (new.key == NULL)
		new.key = new.detail;
	if ((finding = find_slot(findings, &new)) != NULL &&
	    !json_lists(finding->users, str_from(user)))
		json_push_cstr(finding->users, user);
}

bool
findings_route_varies(const struct findings *findings, const struct finding *route)
{
	for (size_t i = 0; i < findings->count; i++)
		if (&findings->items[i] != route && findings->items[i].topic == TOPIC_ROUTE &&
		    str_eq(findings->items[i].filter_id, route->filter_id))
			return true;
	return false;
}
