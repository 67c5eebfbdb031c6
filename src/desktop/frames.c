#include "desktop/frames.h"

EMBED_TEXT(frame_script, "desktop/frame.js");

const struct json *
json_real(struct arena *arena, double number)
{
	return json_number(arena, str_from(arena_printf(arena, "%.10g", number)));
}

/* The script is made once in each world.  Arguments enter it only as JSON. */
static const struct json *
evaluate(struct visit *v, const struct frame *frame, const char *function, const struct json *args,
    bool by_value)
{
	struct json *params = json_object(v->arena);
	const struct json *reply, *thrown;
	struct str first, rest;

	json_put_cstr(params, "expression",
	    arena_printf(v->arena, "(globalThis[Symbol.for('facet')] ||=\n%s).%s(%s)", frame_script,
		function, json_text(v->arena, args).ptr));
	json_put_int(params, "contextId", frame->world);
	json_put_bool(params, "returnByValue", by_value);
	json_put_bool(params, "awaitPromise", true);
	reply = visit_send(v, (struct cdp_command){ frame->session, "Runtime.evaluate", params });
	if ((thrown = json_get(reply, "exceptionDetails")) == NULL)
		return json_get(reply, "result");
	str_cut(console_describe_exception(v->arena, thrown), "\n", &first, &rest);
	return visit_fail(v, "%.*s", STR_ARG(first));
}

const struct json *
frame_call(
    struct visit *v, const struct frame *frame, const char *function, const struct json *args)
{
	return json_get(evaluate(v, frame, function, args, true), "value");
}

static const struct frame *
enter(struct visit *v, struct frame *frame, struct str id)
{
	struct json *params = json_object(v->arena);
	const struct json *made;

	json_put_str(params, "frameId", id);
	json_put_cstr(params, "worldName", "facet-desktop");
	made = visit_send(
	    v, (struct cdp_command){ frame->session, "Page.createIsolatedWorld", params });
	frame->world = json_int_or(json_get(made, "executionContextId"), 0);
	return made != NULL ? frame : NULL;
}

const struct frame *
frame_main(struct visit *v)
{
	struct frame *frame = ARENA_NEW(v->arena, struct frame);

	*frame = (struct frame){ .session = v->page->session, .scale = 1, .prefix = "" };
	return enter(v, frame, str_from(v->page->target));
}

struct json *
element_args(struct arena *arena, struct element element)
{
	struct json *args = json_object(arena), *place = json_put_object(args, "place");

	json_put(args, "handle", element.handle);
	json_put(place, "x", json_real(arena, element.frame->x));
	json_put(place, "y", json_real(arena, element.frame->y));
	json_put(place, "scale", json_real(arena, element.frame->scale));
	json_put_cstr(place, "prefix", element.frame->prefix);
	return args;
}

static struct str
frame_id_of(struct visit *v, struct element owner)
{
	const char *session = owner.frame->session;
	const struct json *object = evaluate(
			      v, owner.frame, "element", element_args(v->arena, owner), false),
			  *node;
	struct json *params = json_object(v->arena);

	if (object == NULL)
		return STR_NONE;
	json_put(params, "objectId", json_get(object, "objectId"));
	node = json_get(
	    visit_send(v, (struct cdp_command){ session, "DOM.describeNode", params }), "node");
	cdp_send(v->page->cdp, (struct cdp_command){ session, "Runtime.releaseObject", params });
	return json_str(json_get(node, "frameId"));
}

const struct frame *
frame_within(struct visit *v, struct element owner)
{
	struct frame *frame = ARENA_NEW(v->arena, struct frame);
	const struct json *place;
	struct str id;

	if (owner.frame->depth >= FRAME_MAX_DEPTH || (id = frame_id_of(v, owner)).len == 0 ||
	    (place = frame_call(v, owner.frame, "placeWithin", element_args(v->arena, owner))) ==
		NULL)
		return visit_goes_on(v) ? visit_fail(v, "A frame cannot be entered") : NULL;
	*frame = (struct frame){
		.session = arena_cstr(
		    v->arena, str_from(page_session_of(v->page, id, owner.frame->session))),
		.parent = owner.frame,
		.depth = owner.frame->depth + 1,
		.owner = owner.handle,
		.x = json_to_double(v->arena, json_get(place, "x")),
		.y = json_to_double(v->arena, json_get(place, "y")),
		.scale = json_to_double(v->arena, json_get(place, "scale")),
		.prefix = json_cstr(v->arena, json_get(place, "prefix")),
	};
	return enter(v, frame, id);
}

/* A frame that cannot be searched is still loading, or has just gone, and so has no match. */
static bool
find_in(struct visit *v, const struct frame *frame, const struct json *query, int64_t *skips,
    struct element *found)
{
	struct json *args = json_object(v->arena);
	const struct json *leads;

	json_put(args, "query", query);
	json_put_int(args, "wanted", *skips + 1);
	if ((leads = frame_call(v, frame, "find", args)) == NULL)
		return false;
	if ((v->is_refused |= json_is(leads, JSON_STRING)))
		return visit_fail(v, "%.*s", STR_ARG(json_str(leads)));
	JSON_FOREACH (lead, leads) {
		struct element element = { frame, json_get(lead->value, "handle") };
		const struct json *inner_query = json_get(lead->value, "query");
		const struct frame *inner;

		if (inner_query == NULL && (*skips)-- == 0)
			*found = element;
		if (inner_query != NULL && (inner = frame_within(v, element)) != NULL)
			find_in(v, inner, inner_query, skips, found);
		if (found->handle != NULL || !visit_goes_on(v))
			return found->handle != NULL;
	}
	return true;
}

bool
frame_find(struct visit *v, const struct json *query, int64_t index, struct element *found)
{
	*found = (struct element){ .frame = frame_main(v) };
	return found->frame != NULL && find_in(v, found->frame, query, &index, found);
}

enum focus
frame_focus(struct visit *v)
{
	for (const struct frame *frame = frame_main(v); frame != NULL;) {
		const struct json *focus = frame_call(v, frame, "focus", NULL);

		if (json_is_text(focus, "field"))
			return FOCUS_ON_FIELD;
		if (!json_is(focus, JSON_NUMBER))
			return json_is_text(focus, "none") ? FOCUS_ON_NO_FIELD : FOCUS_ON_SECRET;
		frame = frame_within(v, (struct element){ frame, focus });
	}
	return FOCUS_ON_SECRET;
}
