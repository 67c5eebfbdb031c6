#include "base/json_diff.h"
#include "base/json_merge.h"
#include "base/yield.h"

static const char *
member_path(struct arena *arena, const char *path, struct str key)
{
	return arena_printf(arena, "%s%s%.*s", path, *path != '\0' ? "." : "", STR_ARG(key));
}

static const char *
item_path(struct arena *arena, const char *path, const struct json *item)
{
	if (!json_is(item, JSON_OBJECT))
		return path;
	return arena_printf(
	    arena, "%s[%.*s]", path, STR_ARG(json_scalar_text(json_get(item, "id"))));
}

/*
 * A list as an object, in the same order, from what identifies each item to the item.  A missing
 * list is empty.  NULL if it is no list, or its items cannot be told apart.
 */
static struct json *
keyed(struct arena *arena, const struct json *list, bool takes_scalars)
{
	struct json *items;

	if (!json_is_nothing_or(list, JSON_ARRAY))
		return NULL;
	items = json_new_object(arena);
	JSON_FOREACH (item, list) {
		bool is_scalar = takes_scalars && json_is_scalar(item->value);
		const struct json *id = is_scalar ? item->value : json_get(item->value, "id");
		struct str key;

		yield_point();
		if (json_scalar_text(id).ptr == NULL)
			return NULL;
		key = json_text(arena, id);
		if (json_find(items, key) != NULL)
			return NULL;
		json_add(items, key, item->value);
	}
	return items;
}

/* The keys of `items' that `other' has too, in the order of `items'. */
static struct json *
shared_keys(struct arena *arena, const struct json *items, const struct json *other)
{
	struct json *keys = json_new_array(arena);

	JSON_FOREACH (item, items)
		if (json_find(other, item->key) != NULL)
			json_push_str(keys, item->key);
	return keys;
}

static bool
is_reordered(struct arena *arena, const struct json *a, const struct json *b)
{
	return !json_equal(arena, shared_keys(arena, a, b), shared_keys(arena, b, a));
}

void
json_push_change(
    struct json *changes, const char *path, const struct json *before, const struct json *after)
{
	struct json *change = json_push_object(changes);

	json_put_cstr(change, "path", path);
	json_put(change, "old", before);
	json_put(change, "new", after);
}

static const struct json *
ids_of(struct arena *arena, const struct json *items)
{
	struct json *ids = json_new_array(arena);

	JSON_FOREACH (item, items)
		json_push(ids, json_get(item->value, "id"));
	return ids;
}

/* Of two objects, or of two keyed() lists. */
static void
diff_members(struct json *changes, const char *path, const struct json *before,
    const struct json *after, int depth, bool is_list)
{
	struct arena *arena = json_arena(changes);
	struct json *all = json_copy(arena, before);

	JSON_FOREACH (member, after)
		json_set(all, member->key, member->value);
	JSON_FOREACH (member, all) {
		const struct json *was = json_find(before, member->key);
		const struct json *is = json_find(after, member->key);

		yield_point();
		if (!json_equal(arena, was, is))
			json_diff(changes,
			    is_list ? item_path(arena, path, member->value) :
				      member_path(arena, path, member->key),
			    was, is, depth - 1);
	}
}

void
json_diff(struct json *changes, const char *path, const struct json *before,
    const struct json *after, int depth)
{
	struct arena *arena = json_arena(changes);
	const struct json *old_items, *new_items;

	if (depth > 0 && json_is(before, JSON_OBJECT) && json_is(after, JSON_OBJECT)) {
		diff_members(changes, path, before, after, depth, false);
	} else if (depth > 0 && (old_items = keyed(arena, before, false)) != NULL &&
	    (new_items = keyed(arena, after, false)) != NULL &&
	    json_count(old_items) + json_count(new_items) > 0) {
		diff_members(changes, path, old_items, new_items, depth, true);
		if (is_reordered(arena, old_items, new_items))
			json_push_change(
			    changes, path, ids_of(arena, old_items), ids_of(arena, new_items));
	} else if (!json_equal(arena, before, after) &&
	    !(json_is_nothing(before) && json_is_nothing(after))) {
		json_push_change(changes, path, before, after);
	}
}

/* Three states of one object, or of one keyed() list. */
struct states {
	const struct json *before, *after, *now;
};

/* Takes the change back in `result', which starts as a copy of `now'.  Returns a conflict. */
static const char *
reverse_members(struct json *result, const char *path, struct states s, int depth, bool is_list)
{
	struct arena *arena = json_arena(result);
	struct json *all = json_copy(arena, s.before);

	JSON_FOREACH (member, s.after)
		json_set(all, member->key, member->value);
	JSON_FOREACH (member, all) {
		const struct json *before = json_find(s.before, member->key);
		const struct json *after = json_find(s.after, member->key);
		struct json_reversal part;

		yield_point();
		if (json_equal(arena, before, after))
			continue;
		part = json_reverse(arena,
		    is_list ? item_path(arena, path, member->value) :
			      member_path(arena, path, member->key),
		    before, after, json_find(s.now, member->key), depth - 1);
		if (part.conflict != NULL)
			return part.conflict;
		if (part.value != NULL)
			json_set(result, member->key, part.value);
		else
			json_remove(result, member->key.ptr);
	}
	return NULL;
}

/* An object from the key of each item that stayed to the items that go back behind it. */
static const struct json *
followers_of(struct arena *arena, struct states s, const struct json *items, struct json *first)
{
	struct json *followers = json_new_object(arena), *run = first;

	JSON_FOREACH (item, s.before)
		if (json_find(s.now, item->key) != NULL)
			json_add(followers, item->key, run = json_new_array(arena));
		else if (json_find(items, item->key) != NULL)
			json_push(run, item->value);
	return followers;
}

static struct json_reversal
reverse_list(struct arena *arena, const char *path, struct states s, int depth)
{
	struct json *items = json_copy(arena, s.now), *list = json_new_array(arena);
	const char *conflict = reverse_members(items, path, s, depth, true);
	const struct json *old_order = shared_keys(arena, s.before, s.now), *followers;
	bool reorders = is_reordered(arena, s.before, s.after);
	bool puts_back = json_count(shared_keys(arena, s.before, s.after)) < json_count(s.before);
	size_t next = 0;

	if (conflict == NULL && (reorders || puts_back) && is_reordered(arena, s.after, s.now))
		conflict = path;
	if (conflict != NULL)
		return (struct json_reversal){ .conflict = conflict };
	followers = followers_of(arena, s, items, list);
	JSON_FOREACH (item, s.now) {
		struct str key = item->key;

		if (json_find(items, key) == NULL)
			continue;
		if (reorders && json_find(s.before, key) != NULL)
			key = json_str(json_at(old_order, next++));
		json_push(list, json_find(items, key));
		json_append(list, json_find(followers, key));
	}
	return (struct json_reversal){ .value = list };
}

struct json_reversal
json_reverse(struct arena *arena, const char *path, const struct json *before,
    const struct json *after, const struct json *now, int depth)
{
	struct states s = { before, after, now };

	if (json_equal(arena, before, after))
		return (struct json_reversal){ .value = now };
	if (json_equal(arena, after, now))
		return (struct json_reversal){ .value = before };
	if (depth > 0 && json_is(before, JSON_OBJECT) && json_is(after, JSON_OBJECT) &&
	    json_is(now, JSON_OBJECT)) {
		struct json *result = json_copy(arena, now);
		const char *conflict = reverse_members(result, path, s, depth, false);

		return (struct json_reversal){ conflict == NULL ? result : NULL, conflict };
	}
	if (depth > 0 && json_is(now, JSON_ARRAY) &&
	    (s.before = keyed(arena, before, true)) != NULL &&
	    (s.after = keyed(arena, after, true)) != NULL &&
	    (s.now = keyed(arena, now, true)) != NULL)
		return reverse_list(arena, path, s, depth);
	return (struct json_reversal){ .conflict = path };
}
