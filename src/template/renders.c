#include <string.h>

#include "template/renders.h"

static void
add_values(struct json *list, const struct json *object, const struct json *names)
{
	JSON_FOREACH (name, names) {
		struct json *slot = json_new_array(json_arena(list));
		const struct json *value = json_find(object, json_str(name->value));

		/* Empty, it tells an absent value from null. */
		if (value != NULL)
			json_push(slot, value);
		json_push(list, slot);
	}
}

/* Without `depends', the key under which the template's last are kept. */
static struct str
key_of(struct arena *arena, const struct template_job *job, const struct json *depends)
{
	struct json *list = json_new_array(arena);
	struct buf key = { .arena = arena };

	if (depends != NULL) {
		json_push(list, depends);
		add_values(list, job->context, json_get(depends, "parts"));
		add_values(
		    list, json_get(job->context, "variables"), json_get(depends, "variables"));
	}
	json_write(&key, list);
	buf_add(&key, job->text);
	return buf_str(&key);
}

static const struct json *
get(struct cache *cache, struct arena *arena, struct str key)
{
	const char *text = cache_get(cache, key, arena);

	return text != NULL ? json_read(arena, str_from(text), NULL) : NULL;
}

static void
put(struct cache *cache, struct arena *arena, struct str key, const struct json *value)
{
	struct str text = json_text(arena, value);

	cache_put(cache, key, must(strndup(text.ptr, text.len)), text.len, NULL);
}

const struct json *
renders_recall(struct cache *cache, struct arena *arena, const struct template_job *job)
{
	const struct json *depends = get(cache, arena, key_of(arena, job, NULL));
	const struct json *reply =
	    depends != NULL ? get(cache, arena, key_of(arena, job, depends)) : NULL;

	cache_count(cache, reply != NULL);
	return reply;
}

void
renders_keep(struct cache *cache, struct arena *arena, const struct template_job *job,
    const struct json *reply)
{
	const struct json *depends = json_get(reply, "depends");

	if (depends == NULL)
		return;
	put(cache, arena, key_of(arena, job, NULL), depends);
	put(cache, arena, key_of(arena, job, depends), reply);
}
