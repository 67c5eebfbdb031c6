#include "desktop/frames.h"

EMBED_TEXT(frame_script, "desktop/frame.js");

void
json_put_real(struct json *object, const char *key, double number)
{
	struct arena *arena = json_arena(object);

	json_put(object, key, json_number(arena, str_printf(arena, "%.10g", number)));
}

/* The script is made once in each world.  Arguments enter it only as JSON. */
static const struct json *
evaluate(struct desktop_call *call, const struct desktop_frame *frame, const char *function,
    const struct json *args, bool by_value)
{
	struct json *params = json_new_object(call->arena);
	const struct json *reply, *thrown;
	struct str first, rest;

	json_put_printf(params, "expression", "(globalThis[Symbol.for('facet')] ||=\n%s).%s(%s)",
	    frame_script, function, json_text(call->arena, args).ptr);
	json_put_int(params, "contextId", frame->world);
	json_put_bool(params, "returnByValue", by_value);
	json_put_bool(params, "awaitPromise", true);
	reply = page_send(call, frame->session, "Runtime.evaluate", params);
	if ((thrown = json_get(reply, "exceptionDetails")) == NULL)
		return json_get(reply, "result");
	str_cut(console_describe_exception(call->arena, thrown), "\n", &first, &rest);
	return page_fail(call, "%.*s", STR_ARG(first));
}

const struct json *
frame_call(struct desktop_call *call, const struct desktop_frame *frame, const char *function,
    const struct json *args)
{
	return json_get(evaluate(call, frame, function, args, true), "value");
}

static const struct desktop_frame *
enter(struct desktop_call *call, struct desktop_frame *frame, struct str id)
{
	struct json *params = cdp_param(call->arena, "frameId", id);
	const struct json *made;

	json_put_cstr(params, "worldName", "facet-desktop");
	made = page_send(call, frame->session, "Page.createIsolatedWorld", params);
	frame->world = json_int_or(json_get(made, "executionContextId"), 0);
	return made != NULL ? frame : NULL;
}

const struct desktop_frame *
frame_main(struct desktop_call *call)
{
	struct desktop_frame *frame = ARENA_NEW(call->arena, struct desktop_frame);

	*frame = (struct desktop_frame){ .session = call->page->session, .scale = 1, .prefix = "" };
	return enter(call, frame, str_from(call->page->target));
}

struct json *
element_args(struct arena *arena, struct desktop_element element)
{
	struct json *args = json_new_object(arena), *place = json_put_object(args, "place");

	json_put(args, "handle", element.handle);
	json_put_real(place, "x", element.frame->x);
	json_put_real(place, "y", element.frame->y);
	json_put_real(place, "scale", element.frame->scale);
	json_put_cstr(place, "prefix", element.frame->prefix);
	return args;
}

static struct str
frame_id_of(struct desktop_call *call, struct desktop_element owner)
{
	const char *session = owner.frame->session;
	const struct json *args = element_args(call->arena, owner), *node;
	const struct json *object = evaluate(call, owner.frame, "element", args, false);
	struct json *params = json_new_object(call->arena);

	if (object == NULL)
		return STR_NONE;
	json_put(params, "objectId", json_get(object, "objectId"));
	node = json_get(page_send(call, session, "DOM.describeNode", params), "node");
	cdp_send(call->page->cdp, session, "Runtime.releaseObject", params);
	return json_get_str(node, "frameId");
}

/* A frame shares its parent's session, unless it runs in a process of its own. */
static const char *
session_of(const struct desktop_page *page, struct str frame, const char *parents)
{
	for (size_t i = 0; i < PAGE_MAX_FRAMES; i++)
		if (str_is(frame, page->frames[i].id))
			return page->frames[i].session;
	return parents;
}

const struct desktop_frame *
frame_within(struct desktop_call *call, struct desktop_element owner)
{
	struct desktop_frame *frame = ARENA_NEW(call->arena, struct desktop_frame);
	const struct json *place;
	struct str id;

	if (owner.frame->depth >= FRAME_MAX_DEPTH || (id = frame_id_of(call, owner)).len == 0 ||
	    (place = frame_call(
		 call, owner.frame, "placeWithin", element_args(call->arena, owner))) == NULL)
		return page_can_retry(call) ? page_fail(call, "A frame cannot be entered") : NULL;
	*frame = (struct desktop_frame){
		.session =
		    arena_strdup(call->arena, session_of(call->page, id, owner.frame->session)),
		.parent = owner.frame,
		.depth = owner.frame->depth + 1,
		.owner = owner.handle,
		.x = json_to_double(json_get(place, "x")),
		.y = json_to_double(json_get(place, "y")),
		.scale = json_to_double(json_get(place, "scale")),
		.prefix = json_get_cstr(place, "prefix"),
	};
	return enter(call, frame, id);
}

/* A frame that cannot be searched is still loading, or has just gone, and so has no match. */
static bool
find_in(struct desktop_call *call, const struct desktop_frame *frame, const struct json *query,
    int64_t *skips, struct desktop_element *found)
{
	struct json *args = json_new_object(call->arena);
	const struct json *leads;

	json_put(args, "query", query);
	json_put_int(args, "wanted", *skips + 1);
	if ((leads = frame_call(call, frame, "find", args)) == NULL)
		return false;
	if ((call->is_refused |= json_is(leads, JSON_STRING)))
		return page_fail(call, "%s", json_str(leads).ptr);
	JSON_FOREACH (lead, leads) {
		struct desktop_element element = { frame, json_get(lead->value, "handle") };
		const struct json *inner_query = json_get(lead->value, "query");
		const struct desktop_frame *inner;

		if (inner_query == NULL && (*skips)-- == 0)
			*found = element;
		if (inner_query != NULL && (inner = frame_within(call, element)) != NULL)
			find_in(call, inner, inner_query, skips, found);
		if (found->handle != NULL || !page_can_retry(call))
			return found->handle != NULL;
	}
	return true;
}

bool
frame_find(struct desktop_call *call, const struct json *query, int64_t index,
    struct desktop_element *found)
{
	*found = (struct desktop_element){ .frame = frame_main(call) };
	return found->frame != NULL && find_in(call, found->frame, query, &index, found);
}

enum focus
frame_focus(struct desktop_call *call)
{
	for (const struct desktop_frame *frame = frame_main(call); frame != NULL;) {
		const struct json *focus = frame_call(call, frame, "focus", NULL);

		if (json_is_text(focus, "field"))
			return FOCUS_ON_FIELD;
		if (!json_is(focus, JSON_NUMBER))
			return json_is_text(focus, "none") ? FOCUS_ON_NO_FIELD : FOCUS_ON_SECRET;
		frame = frame_within(call, (struct desktop_element){ frame, focus });
	}
	return FOCUS_ON_SECRET;
}
