#include "desktop/pointer.h"

#define LOOK_MS 30
#define LEAST_LOOKS \
	4 /* however short the patience: to scroll, and to see that it has come to rest */

bool
pointer_click_at(struct visit *v, double x, double y)
{
	static const char *const steps[] = { "mouseMoved", "mousePressed", "mouseReleased" };

	for (size_t i = 0; i < nitems(steps); i++) {
		struct json *params = json_object(v->arena);

		json_put_cstr(params, "type", steps[i]);
		json_put(params, "x", json_real(v->arena, x));
		json_put(params, "y", json_real(v->arena, y));
		if (i > 0) {
			json_put_cstr(params, "button", "left");
			json_put_int(params, "clickCount", 1);
		}
		if (visit_call(v, "Input.dispatchMouseEvent", params) == NULL)
			return false;
	}
	return true;
}

/* Each frame above must let the click through as well. */
static bool
look_at(struct visit *v, struct element element, bool scrolls, struct sighting *seen)
{
	struct json *args = element_args(v->arena, element);
	const struct json *aim, *obstacle;

	json_put_bool(args, "scrolls", scrolls);
	if ((aim = frame_call(v, element.frame, "aim", args)) == NULL)
		return false;
	obstacle = json_get(aim, "obstacle");
	for (const struct frame *at = element.frame;
	     json_is_text(obstacle, "") && at->parent != NULL; at = at->parent) {
		args = element_args(v->arena, (struct element){ at->parent, at->owner });
		json_put(args, "x", json_get(aim, "x"));
		json_put(args, "y", json_get(aim, "y"));
		if ((obstacle = frame_call(v, at->parent, "obstacle", args)) == NULL)
			return false;
	}
	*seen = (struct sighting){ element, json_cstr(v->arena, json_get(aim, "name")),
		json_cstr(v->arena, obstacle), json_to_double(v->arena, json_get(aim, "x")),
		json_to_double(v->arena, json_get(aim, "y")) };
	return true;
}

static bool
is_clear(const struct sighting *seen)
{
	return seen->name != NULL && seen->obstacle[0] == '\0';
}

bool
pointer_click(struct visit *v, const struct sighting *seen)
{
	const struct frame *top = seen->element.frame;

	while (top->parent != NULL)
		top = top->parent;
	return (top == seen->element.frame || frame_call(v, top, "drawn", NULL) != NULL) &&
	    pointer_click_at(v, seen->x, seen->y);
}

/* A look fails while the page is being replaced, so it is tried again like any other. */
bool
pointer_aim(struct visit *v, const struct json *query, int64_t index, int64_t patience_ms,
    struct sighting *seen)
{
	int64_t until = clock_ms() + patience_ms;
	struct sighting before = { 0 };
	bool has_looked;

	for (int looks = 1;; looks++, before = *seen) {
		struct element element;

		*seen = (struct sighting){ 0 };
		has_looked = frame_find(v, query, index, &element) &&
		    (element.handle == NULL ||
			look_at(v, element, before.name != NULL && !is_clear(&before), seen));
		if (is_clear(seen) && is_clear(&before) && seen->x == before.x &&
		    seen->y == before.y)
			return true;
		if ((looks >= LEAST_LOOKS && clock_ms() >= until) || !visit_goes_on(v) ||
		    !task_sleep(v->task, LOOK_MS))
			break;
	}
	if (has_looked && seen->name == NULL)
		visit_fail(v, "Element not found");
	else if (has_looked)
		visit_fail(
		    v, "%s %s", seen->name, is_clear(seen) ? "keeps moving" : seen->obstacle);
	return false;
}
