/* Each step is one pass over the result, which copies only what it changes. */
#include <string.h>
#include <sys/param.h>

#include "service/size_guard.h"

#define NOTE "Shortened to fit the size limit"
#define NOTES "_truncation_notes"
#define NOTED_FIELDS_MAX 5

#define CLIP_MAX 500
#define CLIP_MIN 32
#define FEW_ITEMS 10
#define MANY_KEYS 20
#define SUGGESTIONS_MAX 5

/* From the mildest to the harshest. */
enum step {
	CLIP_TOP_STRINGS,
	CUT_TOP_LISTS,
	CLIP_NESTED_STRINGS,
	CUT_ALL_CONTAINERS,
	EMPTY_CONTAINERS,
};

struct shrinker {
	struct arena *arena;
	const struct size_limits *limits;
	size_t clip; /* characters */
};

/* These return `value' itself when they leave it alone. */
static const struct json *
clip_string(const struct shrinker *s, const struct json *value)
{
	size_t length = str_count_characters(json_str(value));
	struct buf clipped = { .arena = s->arena };

	if (length <= s->clip)
		return value;
	buf_add(&clipped, str_first_characters(json_str(value), s->clip));
	buf_printf(&clipped, SIZE_GUARD_CLIP_MARK, length);
	return json_string(s->arena, buf_str(&clipped));
}

static const struct json *
first_members(const struct shrinker *s, const struct json *value, size_t count)
{
	struct json *first;

	if (json_count(value) <= count)
		return value;
	first = json_is(value, JSON_ARRAY) ? json_new_array(s->arena) : json_new_object(s->arena);
	for (struct json_member m = json_members(value); json_next(&m) && m.index < count;)
		json_add(first, m.key, m.value);
	return first;
}

static const struct json *
map_members(const struct shrinker *s, const struct json *value,
    const struct json *(*shrink)(const struct shrinker *, const struct json *))
{
	struct json *copy = NULL;

	JSON_FOREACH (member, value) {
		const struct json *shrunk = shrink(s, member->value);

		if (shrunk == member->value)
			continue;
		if (copy == NULL)
			copy = json_copy(s->arena, value);
		if (json_is(copy, JSON_ARRAY))
			json_set_at(copy, member->index, shrunk);
		else
			json_set(copy, member->key, shrunk);
	}
	return copy != NULL ? copy : value;
}

static const struct json *
clip_all_strings(const struct shrinker *s, const struct json *value)
{
	return json_is_scalar(value) ? clip_string(s, value) :
				       map_members(s, value, clip_all_strings);
}

static const struct json *
cut_all_containers(const struct shrinker *s, const struct json *value)
{
	struct json *summary;

	if (json_is(value, JSON_ARRAY))
		value = first_members(s, value, FEW_ITEMS);
	if (json_count(value) <= MANY_KEYS)
		return map_members(s, value, cut_all_containers);
	summary = json_new_object(s->arena);
	json_put_bool(summary, "_truncated", true);
	json_put_printf(
	    summary, "_message", "An object of %zu keys was left out.", json_count(value));
	return summary;
}

static const struct json *
shrink_field(const struct shrinker *s, enum step step, const struct json *value)
{
	switch (step) {
	case CLIP_TOP_STRINGS:
		return clip_string(s, value);
	case CUT_TOP_LISTS:
		return json_is(value, JSON_ARRAY) ?
		    first_members(s, value, s->limits->max_list_items) :
		    value;
	case CLIP_NESTED_STRINGS:
		return map_members(s, value, clip_all_strings);
	case CUT_ALL_CONTAINERS:
		return cut_all_containers(s, value);
	case EMPTY_CONTAINERS:
		break;
	}
	return first_members(s, value, 0);
}

/* Names the fields that differ between the two. */
static const char *
describe_cuts(struct arena *arena, const struct json *whole, const struct json *shrunk)
{
	struct buf note = { .arena = arena };
	size_t cuts = 0;

	buf_puts(&note, NOTE);
	JSON_FOREACH (field, whole) {
		const struct json *was = field->value, *is = json_find(shrunk, field->key);

		if (is == was || ++cuts > NOTED_FIELDS_MAX)
			continue;
		buf_puts(&note, cuts == 1 ? ": " : ", ");
		buf_add(&note, field->key);
		if (json_is(was, JSON_ARRAY) && json_count(is) < json_count(was))
			buf_printf(&note, " (%zu of %zu items)", json_count(is), json_count(was));
	}
	if (cuts > NOTED_FIELDS_MAX)
		buf_printf(&note, " and %zu more", cuts - NOTED_FIELDS_MAX);
	buf_putc(&note, '.');
	return buf_str(&note).ptr;
}

struct json *
size_guard_mark(struct json *result, const char *note)
{
	struct json *notes =
	    JSON_ARRAY_OF(json_arena(result), json_string(json_arena(result), str_from(note)));

	json_append(notes, json_get(result, NOTES));
	json_put_bool(result, "_response_truncated", true);
	json_put(result, NOTES, notes);
	return result;
}

const struct json *
size_guard_shrink(struct arena *arena, const struct json *result, const struct size_limits *limits,
    const char *const *kept)
{
	struct shrinker s = { arena, limits, MIN(MAX(limits->max_bytes / 4, CLIP_MIN), CLIP_MAX) };
	struct json *shrunk;

	if (json_excess(result, limits->max_bytes) == 0)
		return result;
	shrunk = json_copy(arena, result);
	for (enum step step = CLIP_TOP_STRINGS; step <= EMPTY_CONTAINERS; step++) {
		const struct json *marked;

		JSON_FOREACH (field, shrunk)
			if (str_index(field->key, kept) < 0 && !str_is(field->key, NOTES))
				json_set(shrunk, field->key, shrink_field(&s, step, field->value));
		marked =
		    size_guard_mark(json_copy(arena, shrunk), describe_cuts(arena, result, shrunk));
		if (json_excess(marked, limits->max_bytes) == 0)
			return marked;
	}
	return size_guard_mark(json_copy(arena, shrunk), NOTE ".");
}

static void
keep_if_it_fits(struct json *result, struct str key, const struct json *value, size_t max_bytes)
{
	if (value == NULL || json_find(result, key) != NULL)
		return;
	json_set(result, key, value);
	if (json_excess(result, max_bytes) > 0)
		json_remove(result, key.ptr);
}

const struct json *
size_guard_drop_fields(
    struct arena *arena, const struct json *result, size_t max_bytes, const char *const *first)
{
	struct json *rest;

	if (json_excess(result, max_bytes) == 0)
		return result;
	rest = size_guard_mark(json_new_object(arena), NOTE ": some fields were left out.");
	for (; first != NULL && *first != NULL; first++)
		keep_if_it_fits(rest, str_from(*first), json_get(result, *first), max_bytes);
	JSON_FOREACH (field, result)
		keep_if_it_fits(rest, field->key, field->value, max_bytes);
	return rest;
}

const char *
size_guard_clip(struct arena *arena, const char *text, size_t max_bytes)
{
	size_t length = strlen(text);
	const char *note;
	struct str kept;

	if (length <= max_bytes)
		return text;
	note = arena_printf(arena, "... [truncated from %zu bytes]", length);
	kept = str_first_bytes(str_from(text), max_bytes - strlen(note));
	return arena_printf(arena, "%.*s%s", STR_ARG(kept), note);
}

const struct json *
size_guard_cut_lists(struct arena *arena, const struct json *list)
{
	return map_members(&(struct shrinker){ .arena = arena }, list, cut_all_containers);
}

static void
add_with_commas(struct buf *out, size_t number)
{
	if (number < 1000) {
		buf_printf(out, "%zu", number);
	} else {
		add_with_commas(out, number / 1000);
		buf_printf(out, ",%03zu", number % 1000);
	}
}

const char *
size_guard_refusal(struct arena *arena, size_t size, size_t limit, const char *const *suggestions)
{
	struct buf text = { .arena = arena };

	buf_puts(&text, "Response too large: ");
	add_with_commas(&text, size);
	buf_puts(&text, " bytes (limit: ");
	add_with_commas(&text, limit);
	buf_putc(&text, ')');
	for (size_t i = 0; i < SUGGESTIONS_MAX && suggestions != NULL && suggestions[i] != NULL;
	     i++)
		buf_printf(&text, "\n%zu. %s", i + 1, suggestions[i]);
	return buf_str(&text).ptr;
}
