#include "dashboard/layout.h"
#include "base/json_merge.h"
#include "base/yield.h"

#define ROOT LAYOUT_ROOT
#define GRID LAYOUT_GRID
#define TITLE "HEADER_ID"
#define VERSION_KEY "DASHBOARD_VERSION_KEY"

#define CELLS "CHART MARKDOWN DYNAMIC"
#define BLOCKS CELLS " ROW TABS HEADER DIVIDER"

/* clang-format off */
static const struct component_kind {
	const char *type;
	const char *children; /* the types that it may hold */
	const char *meta; /* JSON: what Superset's editor gives a new one */
	const char *content; /* the member of `meta' that someone wrote */
} kinds[] = {
	{ "ROOT", "GRID TABS", NULL, NULL },
	{ "GRID", BLOCKS " COLUMN", NULL, NULL },
	{ "TABS", "TAB", "{}", NULL },
	{ "TAB", BLOCKS " COLUMN", "{\"text\":\"\"}", "text" },
	{ "ROW", CELLS " COLUMN", "{\"background\":\"BACKGROUND_TRANSPARENT\"}", NULL },
	{ "COLUMN", BLOCKS, "{\"background\":\"BACKGROUND_TRANSPARENT\",\"width\":4}", NULL },
	{ "CHART", "", "{\"width\":4,\"height\":50}", NULL },
	{ "MARKDOWN", "", "{\"width\":4,\"height\":50}", "code" },
	{ "HEADER", "", "{\"text\":\"\",\"headerSize\":\"MEDIUM_HEADER\","
			"\"background\":\"BACKGROUND_TRANSPARENT\"}", "text" },
	{ "DIVIDER", "", "{}", NULL },
	{ "DYNAMIC", "", "{}", "componentKey" },
};

/* The members of `meta' that the page reads: each is text, one of `choices', or from 1 to `most'. */
static const struct {
	const char *key, *choices;
	int most;
} members[] = {
	{ "background", .choices = "BACKGROUND_TRANSPARENT BACKGROUND_WHITE" },
	{ "headerSize", .choices = "SMALL_HEADER MEDIUM_HEADER LARGE_HEADER" },
	{ "width", .most = LAYOUT_COLUMNS },
	{ "height", .most = LAYOUT_MAX_HEIGHT },
	{ .key = "text" },
	{ .key = "defaultText" },
	{ .key = "placeholder" },
	{ .key = "code" },
	{ .key = "sliceName" },
	{ .key = "sliceNameOverride" },
};
/* clang-format on */

struct layout_check {
	struct arena *arena;
	const struct json *sent, *saved;
	const struct json *saved_charts; /* each chart's `meta', by chart ID */
	struct json *made; /* the completed components so far, by ID */
	struct json *chart_ids;
};

static const struct json *
chart_id(const struct json *component)
{
	return json_get(json_get(component, "meta"), "chartId");
}

static const struct component_kind *
kind_of(const struct json *component)
{
	for (size_t i = 0; i < nitems(kinds); i++)
		if (layout_is_a(component, kinds[i].type))
			return &kinds[i];
	return NULL;
}

bool
layout_may_hold(const struct json *parent, const struct json *child)
{
	const struct component_kind *kind = kind_of(parent);

	return kind != NULL &&
	    str_has_word(str_from(kind->children), " ", json_get_str(child, "type"));
}

void
layout_fill_meta(const struct json *component, struct json *meta)
{
	json_fill(meta, kind_of(component)->meta);
}

static const char *PRINTF_LIKE(3, 4)
    reject(const struct layout_check *w, struct str id, const char *format, ...)
{
	return arena_printf(
	    w->arena, "component \"%.*s\" %s", LAYOUT_ECHO(id), FORMAT_ARGS(w->arena, format));
}

static const char *
check_meta(const struct layout_check *w, struct str id, const struct json *meta)
{
	for (size_t i = 0; i < nitems(members); i++) {
		const struct json *value = json_get(meta, members[i].key);
		double number = json_to_double(value);

		if (json_is_nothing(value))
			continue;
		if (members[i].most > 0 && (number < 1 || number > members[i].most))
			return reject(w, id, "needs a number from 1 to %d as meta.%s",
			    members[i].most, members[i].key);
		if (members[i].choices != NULL &&
		    !str_has_word(str_from(members[i].choices), " ", json_str(value)))
			return reject(w, id, "needs as meta.%s one of %s", members[i].key,
			    members[i].choices);
		if (members[i].most == 0 && !json_is(value, JSON_STRING))
			return reject(w, id, "needs text as meta.%s", members[i].key);
	}
	return NULL;
}

/* A chart keeps its size and its own title under any ID, and hands neither to another chart. */
static const struct json *
saved_meta(const struct layout_check *w, struct str id, const struct json *sent)
{
	const struct json *saved = json_find(w->saved, id), *chart = chart_id(sent);

	if (layout_is_a(sent, "CHART") && json_is(chart, JSON_NUMBER) &&
	    !json_equal(w->arena, chart, chart_id(saved)))
		return json_find(w->saved_charts, json_scalar_text(chart));
	return kind_of(saved) == kind_of(sent) ? json_get(saved, "meta") : NULL;
}

static const char *
put_meta(struct layout_check *w, struct str id, struct json *component)
{
	const struct json *saved = saved_meta(w, id, component),
			  *sent = json_get(component, "meta");
	struct json *meta = json_merged_object(w->arena, saved, sent);
	const struct json *plugin = json_get(saved, "componentKey");
	int64_t chart;

	if (!json_is_nothing_or(sent, JSON_OBJECT))
		return reject(w, id, "needs an object as meta");
	layout_fill_meta(component, meta);
	json_put(component, "meta", meta);
	if (layout_is_a(component, "DYNAMIC") &&
	    (plugin == NULL || !json_equal(w->arena, plugin, json_get(meta, "componentKey"))))
		return reject(w, id, "is DYNAMIC, and can be added only in Superset");
	if (layout_is_a(component, "CHART")) {
		if (!json_to_int(chart_id(component), &chart))
			return reject(w, id, "needs an integer as meta.chartId");
		json_push(w->chart_ids, chart_id(component));
	}
	return check_meta(w, id, meta);
}

static const char *
check_outline(const struct layout_check *w, struct str id, const struct json *sent,
    const struct component_kind *parent)
{
	const struct json *children = json_get(sent, "children");

	if (!str_eq(json_get_str(sent, "id"), id) || !json_is_nothing_or(children, JSON_ARRAY))
		return reject(w, id, "needs its own key as id, and a list of children");
	if (parent != NULL &&
	    !str_has_word(str_from(parent->children), " ", json_get_str(sent, "type")))
		return reject(w, id, "cannot be in a %s, which holds %s", parent->type,
		    parent->children[0] != '\0' ? parent->children : "nothing");
	if (layout_is_a(sent, "GRID") != str_is(id, GRID) || str_is(id, TITLE))
		return reject(
		    w, id, "has the wrong ID: " GRID " is the GRID, and " TITLE " is reserved");
	if (layout_is_a(sent, "ROOT") && json_count(children) != 1)
		return reject(w, id, "needs exactly one child, of type GRID or TABS");
	if (layout_is_a(sent, "TABS") && json_count(children) == 0)
		return reject(w, id, "needs at least one TAB");
	return NULL;
}

/* The page decides by `parents' which filters reach a chart, so they are never taken as sent. */
static const char *
reach(struct layout_check *w, struct str id, const struct component_kind *parent,
    const struct json *parents)
{
	const struct json *found = json_find(w->sent, id);
	struct json *made, *path = json_copy(w->arena, parents);
	const char *error;

	yield_if_allowed();
	if (json_is_nothing(found))
		return reject(w, id, "is missing");
	if (json_find(w->made, id) != NULL)
		return reject(w, id, "is reached more than once");
	if (json_count(parents) >= LAYOUT_MAX_DEPTH)
		return reject(w, id, "is nested more than %d deep", LAYOUT_MAX_DEPTH);
	if ((error = check_outline(w, id, found, parent)) != NULL)
		return error;
	json_add(w->made, id, made = json_copy(w->arena, found));
	if (json_is_nothing(json_get(made, "children")))
		json_put_array(made, "children");
	if (parent != NULL)
		json_put(made, "parents", parents);
	else
		json_remove(made, "parents");
	if (kind_of(made)->meta != NULL)
		error = put_meta(w, id, made);
	json_push_str(path, id);
	JSON_FOREACH (child, json_get(made, "children"))
		if (error == NULL)
			error = json_is(child->value, JSON_STRING) ?
			    reach(w, json_str(child->value), kind_of(made), path) :
			    reject(w, id, "has a child that is not an ID");
	return error;
}

/* A caller that sends a whole layout may not know what it would overwrite. */
static const char *
find_lost_content(const struct layout_check *w)
{
	struct buf lost = { .arena = w->arena };
	size_t count = 0;

	JSON_FOREACH (member, w->saved) {
		const struct component_kind *kind = kind_of(member->value);
		const struct json *sent = json_find(w->sent, member->key);
		struct str text;

		if (kind == NULL || kind->content == NULL || str_is(member->key, TITLE) ||
		    json_is(sent, JSON_NULL) || kind_of(sent) == kind)
			continue;
		text = json_get_str(json_get(member->value, "meta"), kind->content);
		if (text.len > 0 && count++ < LAYOUT_ECHO_COMPONENTS)
			buf_printf(&lost, "%s%s \"%.*s\" (%.*s)", count > 1 ? ", " : "", kind->type,
			    STR_ARG(member->key), LAYOUT_ECHO(text));
	}
	if (count == 0)
		return NULL;
	return arena_printf(w->arena,
	    "it leaves out %s%s. To keep one, place it as {id, type}; to remove it, send null under"
	    " its ID",
	    buf_str(&lost).ptr, count > LAYOUT_ECHO_COMPONENTS ? " and more" : "");
}

/* Two components stand apart: the title, and the grid while tabs are on top. */
static const char *
collect(const struct layout_check *w, const struct json *sent, struct json *layout)
{
	json_put_cstr(layout, VERSION_KEY, "v2");
	JSON_FOREACH (member, sent) {
		const struct json *made = json_find(w->made, member->key);

		if (made != NULL)
			json_add(layout, member->key, made);
		else if (str_is(member->key, TITLE) && layout_is_a(member->value, "HEADER"))
			json_add(layout, member->key, member->value);
		else if (!json_is(member->value, JSON_NULL) && !str_is(member->key, VERSION_KEY) &&
		    !(str_is(member->key, GRID) &&
			json_count(json_get(member->value, "children")) == 0))
			return reject(w, member->key, "cannot be reached from " ROOT);
	}
	if (json_get(layout, GRID) == NULL)
		json_put(layout, GRID,
		    json_literal(w->arena,
			"{\"id\":\"" GRID
			"\",\"type\":\"GRID\",\"children\":[],\"parents\":[\"" ROOT "\"]}"));
	return NULL;
}

static const struct json *
index_charts(struct arena *arena, const struct json *layout)
{
	struct json *charts = json_new_object(arena);

	JSON_FOREACH (member, layout)
		if (layout_is_a(member->value, "CHART") &&
		    json_is(chart_id(member->value), JSON_NUMBER) &&
		    json_find(charts, json_scalar_text(chart_id(member->value))) == NULL)
			json_add(charts, json_scalar_text(chart_id(member->value)),
			    json_get(member->value, "meta"));
	return charts;
}

const struct json *
layout_complete(struct arena *arena, const struct json *sent, const struct json *saved,
    struct json *chart_ids, const char **error)
{
	struct layout_check w = { arena, sent, saved, index_charts(arena, saved),
		json_new_object(arena), chart_ids };
	struct json *layout = json_new_object(arena);

	*error = layout_is_a(json_get(sent, ROOT), "ROOT") ?
	    reach(&w, STR(ROOT), NULL, json_new_array(arena)) :
	    ROOT " must be of type ROOT, with one child of type GRID or TABS";
	if (*error == NULL && json_count(chart_ids) > LAYOUT_MAX_CHARTS)
		*error = arena_printf(arena, "it has more than %d charts", LAYOUT_MAX_CHARTS);
	if (*error == NULL)
		*error = collect(&w, sent, layout);
	if (*error == NULL)
		*error = find_lost_content(&w);
	return *error == NULL ? layout : NULL;
}
