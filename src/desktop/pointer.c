#include "desktop/pointer.h"

#define DEFAULT_WAIT_MS 3000
#define POLL_MS 30
#define MIN_POLLS 4 /* to scroll, and to see that the element is still */

bool
pointer_click_at(struct desktop_call *call, double x, double y)
{
	static const char *const steps[] = { "mouseMoved", "mousePressed", "mouseReleased" };

	for (size_t i = 0; i < nitems(steps); i++) {
		struct json *params = json_new_object(call->arena);

		json_put_cstr(params, "type", steps[i]);
		json_put_real(params, "x", x);
		json_put_real(params, "y", y);
		if (i > 0) {
			json_put_cstr(params, "button", "left");
			json_put_int(params, "clickCount", 1);
		}
		if (page_command(call, "Input.dispatchMouseEvent", params) == NULL)
			return false;
	}
	return true;
}

/* Each frame above must let the click through as well. */
static bool
locate(struct desktop_call *call, struct desktop_element element, bool scrolls,
    struct click_target *seen)
{
	struct json *args = element_args(call->arena, element);
	const struct json *aim, *obstacle;

	json_put_bool(args, "scrolls", scrolls);
	if ((aim = frame_call(call, element.frame, "aim", args)) == NULL)
		return false;
	obstacle = json_get(aim, "obstacle");
	for (const struct desktop_frame *at = element.frame;
	     json_is_text(obstacle, "") && at->parent != NULL; at = at->parent) {
		args = element_args(call->arena, (struct desktop_element){ at->parent, at->owner });
		json_put(args, "x", json_get(aim, "x"));
		json_put(args, "y", json_get(aim, "y"));
		if ((obstacle = frame_call(call, at->parent, "obstacle", args)) == NULL)
			return false;
	}
	*seen = (struct click_target){ element, json_get_cstr(aim, "name"), json_str(obstacle).ptr,
		json_to_double(json_get(aim, "x")), json_to_double(json_get(aim, "y")) };
	return true;
}

static bool
is_clear(const struct click_target *seen)
{
	return seen->name != NULL && seen->obstacle[0] == '\0';
}

bool
pointer_click(struct desktop_call *call, const struct click_target *seen)
{
	const struct desktop_frame *top = seen->element.frame;

	while (top->parent != NULL)
		top = top->parent;
	return (top == seen->element.frame || frame_call(call, top, "drawn", NULL) != NULL) &&
	    pointer_click_at(call, seen->x, seen->y);
}

/* A poll fails while the page is being replaced, so failures are retried too. */
bool
pointer_aim(struct desktop_call *call, const struct json *query, const struct json *args,
    struct click_target *seen)
{
	int64_t until = clock_ms() + json_int_or(json_get(args, "waitMs"), DEFAULT_WAIT_MS);
	int64_t index = json_int_or(json_get(args, "index"), 0);
	struct click_target before = { 0 };
	bool has_searched;

	for (int polls = 1;; polls++, before = *seen) {
		struct desktop_element element;

		*seen = (struct click_target){ 0 };
		has_searched = frame_find(call, query, index, &element) &&
		    (element.handle == NULL ||
			locate(call, element, before.name != NULL && !is_clear(&before), seen));
		if (is_clear(seen) && is_clear(&before) && seen->x == before.x &&
		    seen->y == before.y)
			return true;
		if ((polls >= MIN_POLLS && clock_ms() >= until) || !page_can_retry(call) ||
		    !task_sleep(call->task, POLL_MS))
			break;
	}
	if (has_searched && seen->name == NULL)
		page_fail(call, "Element not found");
	else if (has_searched)
		page_fail(
		    call, "%s %s", seen->name, is_clear(seen) ? "keeps moving" : seen->obstacle);
	return false;
}
