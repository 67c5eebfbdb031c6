/* The tools that read the page without changing it. */
#include "desktop/frames.h"
#include "desktop/tools.h"

#define LISTING_MAX_BYTES 40000
#define SHOT_MAX_PIXELS 8192
#define DEFAULT_LOG_LIMIT 50

/* A clip is measured from the document's corner, and a caller's rectangle from the viewport's. */
static const struct json *
clip_of(struct desktop_call *call, const struct json *rect)
{
	const struct json *view =
	    json_get(page_command(call, "Page.getLayoutMetrics", NULL), "cssVisualViewport");
	struct json *clip = json_copy(call->arena, rect);

	json_put_real(clip, "x",
	    json_to_double(json_get(rect, "x")) + json_to_double(json_get(view, "pageX")));
	json_put_real(clip, "y",
	    json_to_double(json_get(rect, "y")) + json_to_double(json_get(view, "pageY")));
	json_put_int(clip, "scale", 1);
	return view != NULL ? clip : NULL;
}

static const char *
take_screenshot(struct desktop_call *call, const struct json *args)
{
	const struct json *rect = json_get(args, "rect"), *clip;
	struct json *params = cdp_param(call->arena, "format", STR("png"));

	if (rect != NULL) {
		if ((clip = clip_of(call, rect)) == NULL)
			return NULL;
		json_put(params, "clip", clip);
	}
	return json_get_cstr(page_command(call, "Page.captureScreenshot", params), "data");
}

static const struct arg rect_fields[] = {
	{ "x", ARG_NUMBER, ARG_REQUIRED | ARG_RANGE(0, SHOT_MAX_PIXELS) },
	{ "y", ARG_NUMBER, ARG_REQUIRED | ARG_RANGE(0, SHOT_MAX_PIXELS) },
	{ "width", ARG_NUMBER, ARG_REQUIRED | ARG_RANGE(1, SHOT_MAX_PIXELS) },
	{ "height", ARG_NUMBER, ARG_REQUIRED | ARG_RANGE(1, SHOT_MAX_PIXELS) },
	{ 0 },
};

const struct desktop_tool tool_take_screenshot = {
	.name = "take_screenshot",
	.title = "Take a screenshot",
	.description =
	    "A PNG of the viewport, or of a rectangle in it, in CSS pixels from its corner.",
	.args = (const struct arg[]){ { .name = "rect", .type = ARG_OBJECT, .fields = rect_fields },
	    { 0 } },
	.gives_png = true,
	.run = take_screenshot,
};

struct dom_listing {
	struct buf text;
	bool interactive_only, is_cut;
};

/* Without a handle, all of the frame. */
static bool
list_from(struct desktop_call *call, struct desktop_element root, struct dom_listing *listing)
{
	struct json *args = element_args(call->arena, root);
	const struct json *entries;

	json_put_bool(args, "interactiveOnly", listing->interactive_only);
	json_put_int(args, "room", LISTING_MAX_BYTES - (int64_t)listing->text.len);
	entries = frame_call(call, root.frame, "inspect", args);
	JSON_FOREACH (entry, entries) {
		struct str line = json_str(entry->value);
		const struct desktop_frame *inner;

		if ((listing->is_cut |= listing->text.len + line.len > LISTING_MAX_BYTES))
			break;
		if (line.ptr != NULL)
			buf_join(&listing->text, "\n", "%.*s", STR_ARG(line));
		else if ((inner = frame_within(call,
			      (struct desktop_element){ root.frame, entry->value })) == NULL ||
		    !list_from(call, (struct desktop_element){ inner, NULL }, listing))
			buf_printf(&listing->text, "%s(A frame could not be read.)",
			    listing->text.len > 0 ? "\n" : "");
	}
	return entries != NULL && page_can_retry(call);
}

static const char *
inspect_dom(struct desktop_call *call, const struct json *args)
{
	struct dom_listing listing = { .text.arena = call->arena,
		.interactive_only = json_is_true(json_get(args, "interactiveOnly")) };
	bool is_whole = json_get(args, "selector") == NULL;
	struct desktop_element root = { 0 };

	if (is_whole ? (root.frame = frame_main(call)) == NULL : !frame_find(call, args, 0, &root))
		return NULL;
	if ((is_whole || root.handle != NULL) && !list_from(call, root, &listing))
		return NULL;
	if (listing.is_cut)
		buf_puts(&listing.text,
		    "\n(There is more. Narrow it with selector or interactiveOnly.)");
	return listing.text.len > 0 ? listing.text.data : "No elements found";
}

const struct desktop_tool tool_inspect_dom = {
	.name = "inspect_dom",
	.title = "Inspect the page",
	.description =
	    "List the visible elements at and under the selector's first match, or the whole"
	    " page: each with a selector, its text, its state and its bounds.",
	.args = (const struct arg[]){ ARG_SELECTOR,
	    { .name = "interactiveOnly", .type = ARG_BOOLEAN }, { 0 } },
	.is_retried = true,
	.run = inspect_dom,
};

/* Asking the page for anything lets all that it has logged so far arrive. */
static const char *
get_console_logs(struct desktop_call *call, const struct json *args)
{
	struct desktop_console *console = &call->page->console;
	struct str text;

	if (page_command(call, "Runtime.enable", NULL) == NULL)
		return NULL;
	text = console_text(console, call->arena,
	    str_index(json_get_str(args, "level"), console_levels),
	    (size_t)json_int_or(json_get(args, "limit"), DEFAULT_LOG_LIMIT));
	if (json_is_true(json_get(args, "clear")))
		console_clear(console);
	return text.len > 0 ? text.ptr : "No console logs";
}

static const struct arg logs_args[] = {
	{ .name = "level", .choices = console_levels, .description = "This one alone." },
	{ .name = "limit",
	    .type = ARG_INTEGER,
	    .flags = ARG_HAS_MIN,
	    .min = 1,
	    .description = "50 unless given." },
	{ .name = "clear", .type = ARG_BOOLEAN, .description = "Then forget them all." },
	{ 0 },
};

const struct desktop_tool tool_get_console_logs = {
	.name = "get_console_logs",
	.title = "Read the console",
	.description =
	    "The last of what the page has logged, with its uncaught errors; oldest first.",
	.args = logs_args,
	.run = get_console_logs,
};

static const char *
get_window_info(struct desktop_call *call, const struct json *args UNUSED)
{
	const struct desktop_frame *frame = frame_main(call);
	const struct json *info, *windows;
	struct buf text = { .arena = call->arena };

	if (frame == NULL || (info = frame_call(call, frame, "windowInfo", NULL)) == NULL ||
	    (windows = page_windows(call)) == NULL)
		return NULL;
	buf_add(&text, json_str(info));
	JSON_FOREACH (window, windows)
		if (!json_has_text(window->value, "targetId", call->page->target))
			buf_printf(&text, "\nOther window: %.*s \"%.*s\" %.*s",
			    STR_ARG(json_get_str(window->value, "targetId")),
			    STR_ARG(json_get_str(window->value, "title")),
			    STR_ARG(json_get_str(window->value, "url")));
	return text.data;
}

const struct desktop_tool tool_get_window_info = {
	.name = "get_window_info",
	.title = "Describe the window",
	.description =
	    "The window's title, URL, viewport and focus, and the IDs of any other windows.",
	.args =
	    (const struct arg[]){
		{ "window", ARG_STRING, ARG_UP_TO(PAGE_ID_SIZE),
		    .description = "Another window's ID, for this call and all that follow." },
		{ 0 } },
	.is_retried = true,
	.run = get_window_info,
};
