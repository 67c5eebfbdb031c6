#include <ctype.h>
#include <stdlib.h>

#include "desktop/console.h"

#define ENTRY_CHARACTERS 2000
#define DAY_MS ((int64_t)24 * 3600 * 1000)

const char *const console_levels[] = { "debug", "log", "warn", "error", NULL };

static int
level_of(struct str type)
{
	static const struct {
		const char *type, *level;
	} others[] = { { "warning", "warn" }, { "verbose", "debug" }, { "assert", "error" } };

	for (size_t i = 0; i < nitems(others); i++)
		if (str_is(type, others[i].type))
			type = str_from(others[i].level);
	return str_index(str_index(type, console_levels) >= 0 ? type : STR("log"), console_levels);
}

/* "Object" alone says nothing, so a plain one shows its first members. */
static struct str
previewed(struct arena *arena, const struct json *preview)
{
	struct buf out = { .arena = arena };

	buf_putc(&out, '{');
	JSON_FOREACH (member, json_get(preview, "properties"))
		buf_printf(&out, "%s%.*s: %.*s", out.len > 1 ? ", " : "",
		    STR_ARG(json_get_str(member->value, "name")),
		    STR_ARG(json_get_str(member->value, "value")));
	buf_puts(&out, json_is_true(json_get(preview, "overflow")) ? ", ...}" : "}");
	return buf_str(&out);
}

struct str
console_describe(struct arena *arena, const struct json *object)
{
	const struct json *value = json_get(object, "value"),
			  *description = json_get(object, "description");

	if (value != NULL)
		return json_is(value, JSON_STRING) ? json_str(value) : json_indented(arena, value);
	if (json_is_text(description, "Object") && json_get(object, "preview") != NULL)
		return previewed(arena, json_get(object, "preview"));
	if (json_get(object, "unserializableValue") != NULL)
		return json_get_str(object, "unserializableValue");
	return json_str(description != NULL ? description : json_get(object, "type"));
}

struct str
console_describe_exception(struct arena *arena, const struct json *details)
{
	const struct json *thrown = json_get(details, "exception");

	if (json_get(thrown, "description") != NULL)
		return json_get_str(thrown, "description");
	return thrown != NULL ? console_describe(arena, thrown) : json_get_str(details, "text");
}

static void
add(struct desktop_console *c, double time, int level, struct str text)
{
	struct str kept = str_first_characters(text, ENTRY_CHARACTERS);
	struct console_entry *entry = &c->entries[(c->first + c->count) % CONSOLE_ENTRIES];

	if (time <= c->replayed_until)
		return;
	if (time > c->latest)
		c->latest = time;
	if (c->count < CONSOLE_ENTRIES)
		c->count++;
	else
		c->first = (c->first + 1) % CONSOLE_ENTRIES;
	free(entry->text);
	*entry = (struct console_entry){ time, level,
		must(strndup(kept.len > 0 ? kept.ptr : "", kept.len)) };
}

void
console_take(struct desktop_console *c, struct arena *arena, const struct json *event)
{
	const struct json *method = json_get(event, "method"), *params = json_get(event, "params");
	double time = json_to_double(json_get(params, "timestamp"));
	struct buf text = { .arena = arena };

	if (json_is_text(method, "Runtime.consoleAPICalled")) {
		JSON_FOREACH (argument, json_get(params, "args")) {
			if (text.len > 0)
				buf_putc(&text, ' ');
			buf_add(&text,
			    str_first_characters(
				console_describe(arena, argument->value), ENTRY_CHARACTERS));
		}
		add(c, time, level_of(json_get_str(params, "type")), buf_str(&text));
	} else if (json_is_text(method, "Runtime.exceptionThrown")) {
		buf_puts(&text, "Uncaught ");
		buf_add(
		    &text, console_describe_exception(arena, json_get(params, "exceptionDetails")));
		add(c, time, level_of(STR("error")), buf_str(&text));
	}
}

void
console_expect_replay(struct desktop_console *c)
{
	c->replayed_until = c->latest;
}

/* Further lines are indented, so that none can pass for an entry. */
static void
write_entry(struct buf *out, const struct console_entry *entry)
{
	int ms = (int)((int64_t)entry->time % DAY_MS);

	buf_join(out, "\n", "[%02d:%02d:%02d.%03d] ", ms / 3600000, ms / 60000 % 60, ms / 1000 % 60,
	    ms % 1000);
	for (const char *at = console_levels[entry->level]; *at != '\0'; at++)
		buf_putc(out, (char)toupper(*at));
	buf_puts(out, ": ");
	for (const char *at = entry->text; *at != '\0'; at++) {
		buf_putc(out, *at);
		if (*at == '\n' || *at == '\r')
			buf_puts(out, "  ");
	}
}

struct str
console_text(const struct desktop_console *c, struct arena *arena, int level, size_t limit)
{
	struct buf out = { .arena = arena };
	size_t start = c->count;

	for (size_t found = 0; start > 0 && found < limit; start--)
		found += level < 0 ||
		    c->entries[(c->first + start - 1) % CONSOLE_ENTRIES].level == level;
	for (size_t i = start; i < c->count; i++) {
		const struct console_entry *entry = &c->entries[(c->first + i) % CONSOLE_ENTRIES];

		if (level < 0 || entry->level == level)
			write_entry(&out, entry);
	}
	return buf_str(&out);
}

void
console_clear(struct desktop_console *c)
{
	for (size_t i = 0; i < CONSOLE_ENTRIES; i++) {
		free(c->entries[i].text);
		c->entries[i].text = NULL;
	}
	c->first = c->count = 0;
}
