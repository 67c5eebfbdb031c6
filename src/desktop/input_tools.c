/* The tools that act on the page. */
#include <sys/param.h>

#include "desktop/frames.h"
#include "desktop/keys.h"
#include "desktop/pointer.h"
#include "desktop/tools.h"

#define CHORD_MAX_KEYS 32
#define VALUE_MAX_CHARACTERS 40000
#define SCRIPT_MARGIN_MS 250

/* clang-format off */
#define ARG_WAIT \
	{ "waitMs", ARG_INTEGER, ARG_RANGE(0, 20000), \
	  .description = "How long the element may take to become clickable; 3000 unless given." }
/* clang-format on */

/* NULL if the arguments name no element. */
static const struct json *
query_of(struct arena *arena, const struct json *args, const char *const *keys)
{
	struct json *query = json_new_object(arena);

	while (*keys != NULL && json_get(args, *keys) == NULL)
		keys++;
	if (*keys == NULL)
		return NULL;
	json_put(query, *keys, json_get(args, *keys));
	json_put_bool(query, "fuzzy", !json_is_false(json_get(args, "fuzzy")));
	return query;
}

static size_t
count_given(const struct json *args, const char *const *keys)
{
	size_t count = 0;

	for (; *keys != NULL; keys++)
		count += json_get(args, *keys) != NULL;
	return count;
}

/* Two targets are refused: ignoring one could click the wrong element. */
static const char *
click(struct desktop_call *call, const struct json *args)
{
	static const char *const names[] = { "selector", "testId", "text", NULL };
	size_t coordinates = count_given(args, WORDS("x", "y"));
	const struct json *query = query_of(call->arena, args, names);
	double x = json_to_double(json_get(args, "x")), y = json_to_double(json_get(args, "y"));
	struct click_target seen;

	if (coordinates == 1 || count_given(args, names) + coordinates / 2 > 1)
		return page_fail(
		    call, "Give only one of a selector, a testId, a text, and x with y");
	if (coordinates == 2)
		return pointer_click_at(call, x, y) ?
		    arena_printf(call->arena, "Clicked at (%g, %g)", x, y) :
		    NULL;
	if (query == NULL)
		return page_fail(
		    call, "Element not found: give a selector, a testId, a text, or x and y");
	return pointer_aim(call, query, args, &seen) && pointer_click(call, &seen) ?
	    arena_printf(call->arena, "Clicked %s", seen.name) :
	    NULL;
}

static const struct arg click_args[] = {
	ARG_SELECTOR,
	{ "text", ARG_STRING, ARG_RANGE(1, 1000), .description = "What the element says." },
	{ "testId", ARG_STRING, ARG_UP_TO(1000), .description = "Its data-testid." },
	{ "x", ARG_NUMBER, ARG_RANGE(0, 100000) },
	{ "y", ARG_NUMBER, ARG_RANGE(0, 100000) },
	{ "index", ARG_INTEGER, ARG_RANGE(0, 10000),
	    .description = "Which of the matches, from 0." },
	{ .name = "fuzzy",
	    .type = ARG_BOOLEAN,
	    .description = "False to match the text whole, and in its case." },
	ARG_WAIT,
	ARG_DIALOG,
	{ 0 },
};

const struct desktop_tool tool_click = {
	.name = "click",
	.title = "Click",
	.description =
	    "Click at x and y, or the element that one of selector, testId and text names."
	    " It is scrolled into view; one that stays hidden, covered or disabled is an error.",
	.args = click_args,
	.acts = true,
	.run = click,
};

static bool
clear_field(struct desktop_call *call)
{
	struct desktop_key backspace;

	return key_find(call->arena, STR("Backspace"), &backspace) &&
	    keys_command(call, "selectAll") && keys_press_together(call, &backspace, 1);
}

/* A click puts the caret in the middle of the field, so it is then moved to the end. */
static bool
enter_field(struct desktop_call *call, const struct json *query, const struct json *args)
{
	const struct json *way;
	struct click_target seen;

	if (!pointer_aim(call, query, args, &seen) ||
	    (way = frame_call(call, seen.element.frame, "enter",
		 element_args(call->arena, seen.element))) == NULL)
		return false;
	if (json_is_text(way, "closed"))
		return page_fail(call, "%s is read-only", seen.name);
	return json_is_text(way, "entered") ||
	    (pointer_click(call, &seen) && keys_command(call, "moveToEndOfDocument"));
}

/* A key may move the focus into a password field, so the focus is checked again afterwards. */
static const char *
type_text(struct desktop_call *call, const struct json *args)
{
	const struct json *query = query_of(call->arena, args, WORDS("selector"));
	struct str text = json_get_str(args, "text");
	enum focus focus;

	if (query != NULL && !enter_field(call, query, args))
		return NULL;
	focus = frame_focus(call);
	if ((json_is_true(json_get(args, "clearFirst")) && !clear_field(call)) ||
	    !keys_type(call, text))
		return NULL;
	if (focus == FOCUS_ON_NO_FIELD)
		return "Pressed the text's keys, but no field had the focus";
	if (focus == FOCUS_ON_FIELD && frame_focus(call) != FOCUS_ON_SECRET)
		return arena_printf(call->arena, "Typed \"%s\"", text.ptr);
	return "Typed the text, which is not repeated in case it is a password";
}

static const struct arg type_args[] = {
	{ "text", ARG_STRING, ARG_REQUIRED | ARG_UP_TO(10000),
	    .description = "A line break presses Enter." },
	ARG_SELECTOR,
	{ .name = "clearFirst", .type = ARG_BOOLEAN },
	ARG_WAIT,
	ARG_DIALOG,
	{ 0 },
};

const struct desktop_tool tool_type_text = {
	.name = "type_text",
	.title = "Type text",
	.description =
	    "Type at the end of the field that a selector names, or else where the focus is."
	    " In a select, type an option's text.",
	.args = type_args,
	.acts = true,
	.run = type_text,
};

static const char *
check_key(struct arena *arena, struct str name)
{
	struct desktop_key key;

	return key_find(arena, name, &key) ?
	    NULL :
	    "Unknown key; give one character, or a name such as Enter, Control or ArrowUp";
}

static const char *
send_keys(struct desktop_call *call, const struct json *args)
{
	struct buf reply = { .arena = call->arena };
	struct desktop_key keys[CHORD_MAX_KEYS];
	size_t count = 0;

	JSON_FOREACH (name, json_get(args, "keys")) {
		buf_printf(
		    &reply, "%s%s", count > 0 ? "+" : "Sent keys: ", json_str(name->value).ptr);
		key_find(call->arena, json_str(name->value), &keys[count++]);
	}
	return keys_press_together(call, keys, count) ? reply.data : NULL;
}

static const struct arg key_name = { .check_text = check_key };

const struct desktop_tool tool_send_keys = {
	.name = "send_keys",
	.title = "Press keys",
	.description = "Press one chord, such as [\"Control\", \"a\"] or [\"Enter\"].",
	.args =
	    (const struct arg[]){ { "keys", ARG_LIST, ARG_REQUIRED | ARG_RANGE(1, CHORD_MAX_KEYS),
				      .item = &key_name },
		ARG_DIALOG, { 0 } },
	.acts = true,
	.run = send_keys,
};

static const char *
refuse_site(struct desktop_call *call)
{
	struct buf sites = { .arena = call->arena };

	for (size_t i = 0; i < call->page->allowlist.count; i++)
		buf_printf(&sites, "%s%s", i > 0 ? ", " : "", call->page->allowlist.sites[i]);
	return page_fail(
	    call, "The URL must be within %s; --allow-origin adds others", buf_str(&sites).ptr);
}

static const char *
navigate(struct desktop_call *call, const struct json *args)
{
	struct str url = json_get_str(args, "url");
	const struct desktop_frame *frame;
	const struct json *address;

	if (url.ptr == NULL && json_get(args, "path") == NULL)
		return page_fail(call, "Give a url or a path");
	if (url.ptr != NULL && json_get(args, "path") != NULL)
		return page_fail(call, "Give a url or a path, not both; a url may end in #PATH");
	if (url.ptr != NULL && !allowlist_allows(&call->page->allowlist, url))
		return refuse_site(call);
	if ((url.ptr != NULL && (!page_navigate(call, url) || !page_guard(call))) ||
	    (frame = frame_main(call)) == NULL ||
	    (url.ptr == NULL && frame_call(call, frame, "setHash", args) == NULL) ||
	    (address = frame_call(call, frame, "address", NULL)) == NULL)
		return NULL;
	return arena_printf(call->arena, "Navigated to %.*s", STR_ARG(json_str(address)));
}

static const struct arg navigate_args[] = {
	{ "url", ARG_STRING, ARG_UP_TO(10000), .description = "On the app's own site." },
	{ "path", ARG_STRING, ARG_UP_TO(10000), .description = "Or a route, to put after the #." },
	ARG_DIALOG,
	{ 0 },
};

const struct desktop_tool tool_navigate = {
	.name = "navigate",
	.title = "Navigate",
	.description = "Open a URL and wait until it has loaded, or go to a hash route.",
	.args = navigate_args,
	.acts = true,
	.runs_on_blocked_site = true,
	.run = navigate,
};

/* The browser's own timeout stops a loop, and ours a promise that never settles. */
static const char *
evaluate_js(struct desktop_call *call, const struct json *args)
{
	int64_t time_left = MAX(call->until - clock_ms() - SCRIPT_MARGIN_MS, 1), began = clock_ms();
	struct json *params = json_new_object(call->arena);
	const struct json *reply, *thrown;
	struct str value, shown;

	json_put(params, "expression", json_get(args, "code"));
	json_put_bool(params, "returnByValue", true);
	json_put_bool(params, "awaitPromise", true);
	json_put_int(params, "timeout", time_left);
	if ((reply = page_command(call, "Runtime.evaluate", params)) == NULL)
		return !call->has_timed_out && clock_ms() - began >= time_left ?
		    page_fail(call, "The code ran too long, and was stopped") :
		    NULL;
	thrown = json_get(reply, "exceptionDetails");
	value = thrown != NULL ? console_describe_exception(call->arena, thrown) :
				 console_describe(call->arena, json_get(reply, "result"));
	shown = str_first_characters(value, VALUE_MAX_CHARACTERS);
	if (shown.len < value.len)
		buf_printf(&call->notes, "\n(Cut to %d characters.)", VALUE_MAX_CHARACTERS);
	return thrown != NULL ? page_fail(call, "%.*s", STR_ARG(shown)) :
				arena_cstr(call->arena, shown);
}

const struct desktop_tool tool_evaluate_js = {
	.name = "evaluate_js",
	.title = "Evaluate JavaScript",
	.description =
	    "Run JavaScript in the page, and await its value. A string comes back bare, and all else as JSON.",
	.args =
	    (const struct arg[]){ { .name = "code", .flags = ARG_REQUIRED }, ARG_DIALOG, { 0 } },
	.acts = true,
	.run = evaluate_js,
};
