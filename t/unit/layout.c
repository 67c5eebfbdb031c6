/*
 * A layout is written as "R1(c1:6 K1:4(c2 m1))".  The first letter of an ID gives the type, a
 * chart's number is its ID, and a width other than 4 follows a colon.  New components are "R+".
 */
#include <stdlib.h>

#include "base/json_merge.h"
#include "dashboard/chart_index.h"
#include "dashboard/layout_edit.h"
#include "dashboard/placements.h"
#include "dashboard/scopes.h"
#include "support.h"

static const char letters[] = "RKGTcmh";
static const char *const types[] = { "ROW", "COLUMN", "TABS", "TAB", "CHART", "MARKDOWN", "HEADER",
	NULL };

static struct json *
read_children(struct json *layout, const char **text)
{
	struct json *children = json_new_array(test_arena());

	while (*(*text += strspn(*text, " ")) != '\0' && **text != ')') {
		struct str id = { *text, strcspn(*text, " :()") };
		struct json *component = json_new_object(test_arena());
		struct json *meta = json_put_object(component, "meta");

		json_push_str(children, id);
		json_set(layout, id, component);
		json_put_str(component, "id", id);
		json_put_cstr(component, "type", types[strchr(letters, *id.ptr) - letters]);
		if (*id.ptr == 'c')
			json_put_int(meta, "chartId", strtol(id.ptr + 1, NULL, 10));
		if (*id.ptr == 'T')
			json_put_printf(meta, "text", "Tab %c", id.ptr[1]);
		if (*(*text += id.len) == ':')
			json_put_int(meta, "width", strtol(*text + 1, (char **)text, 10));
		if (**text == '(') {
			++*text;
			json_put(component, "children", read_children(layout, text));
			++*text;
		}
	}
	return children;
}

/* A group of tabs that comes first is on top; after a space, it is in the grid. */
static struct json *
layout_of(const char *text)
{
	struct json *layout = json_new_object(test_arena());
	struct json *root = test_json("{'id':'ROOT_ID','type':'ROOT','children':['GRID_ID']}");
	struct json *grid = test_json("{'id':'GRID_ID','type':'GRID'}"), *top;
	const char *error;

	json_put(layout, "ROOT_ID", root);
	json_put(layout, "GRID_ID", grid);
	top = *text == 'G' ? root : grid;
	json_put(top, "children", read_children(layout, &text));
	layout = layout_open(test_arena(), layout, &error);
	cr_assert_not_null(layout, "%s", error);
	return layout;
}

static void
write_children(struct buf *out, const struct json *layout, const struct json *parent)
{
	JSON_FOREACH (child, json_get(parent, "children")) {
		const struct json *component = json_find(layout, json_str(child->value));
		int width = (int)json_int_or(json_get(json_get(component, "meta"), "width"), 4);

		buf_printf(out, "%s", child->index > 0 ? " " : "");
		if (str_contains(json_str(child->value), "-"))
			buf_printf(
			    out, "%c+", letters[str_index(json_get_str(component, "type"), types)]);
		else
			buf_add(out, json_str(child->value));
		if (width != 4)
			buf_printf(out, ":%d", width);
		if (json_count(json_get(component, "children")) > 0) {
			buf_putc(out, '(');
			write_children(out, layout, component);
			buf_putc(out, ')');
		}
	}
}

static const char *
text_of(const struct json *layout)
{
	struct buf out = { .arena = test_arena() };
	const char *error;
	const struct json *closed = layout_close(layout, json_new_array(test_arena()), &error);

	cr_assert_not_null(closed, "%s", error);
	write_children(&out, closed,
	    json_get(closed,
		str_is(layout_child(closed, STR("ROOT_ID"), 0), "GRID_ID") ? "GRID_ID" :
									     "ROOT_ID"));
	return arena_cstr(test_arena(), buf_str(&out));
}

/* An outcome that starts with "!" is part of an error. */
static void
expect_outcome(const char *before, const struct json *layout, const char *error, const char *after)
{
	if (*after == '!')
		cr_expect(error != NULL && strstr(error, after + 1) != NULL, "%s: %s, not %s",
		    before, error != NULL ? error : text_of(layout), after);
	else
		cr_expect_str_eq(error != NULL ? error : text_of(layout), after, "%s: %s, not %s",
		    before, error != NULL ? error : text_of(layout), after);
}

Test(layout, a_move_keeps_rows_within_their_width)
{
	static const struct {
		const char *before, *id, *parent, *beside;
		size_t position;
		int width;
		const char *after;
	} rows[] = {
		{ "R1(c1 c2 c3)", "c1", "R1", NULL, 2, 0, "R1(c2 c3 c1)" },
		{ "R1(c1:9 c2:9)", "c2", "R1", NULL, 0, 0, "R1(c2:9 c1:9)" },
		{ "R1(c1)", "c1", "R1", NULL, 7, 0, "R1(c1)" },
		{ "R1(c1) R2(c2)", "c1", "R2", NULL, 0, 0, "R2(c1 c2)" },
		{ "R1(c1) R2(c2) R3(c3)", "c1", "GRID_ID", NULL, 1, 0, "R2(c2) R+(c1) R3(c3)" },
		{ "R1(c1) h1", "h1", "GRID_ID", NULL, 0, 0, "h1 R1(c1)" },
		{ "R1(c1:6) R2(c2:8)", "c1", "R2", NULL, 0, 0,
		    "!14 wide, and there is room for 12" },
		{ "R1(c1:6) R2(c2:8)", "c1", "R2", NULL, 0, 3, "R2(c1:3 c2:8)" },
		{ "R1(K1:12(c1)) R2(c2)", "c1", "GRID_ID", NULL, 9, 0, "R2(c2) R+(c1:12)" },
		{ "R1(K1:6(c1) c2)", "c2", "K1", NULL, 9, 0, "R1(K1:6(c1 c2:6))" },
		{ "R1(K1:6(R2(c1)) c2)", "c2", "R2", NULL, 9, 0,
		    "!8 wide, and there is room for 6" },
		{ "R1(K1:6(c1)) R2(c2:8)", "R2", "K1", NULL, 9, 0, "!room for 6" },
		{ "R1(K1:3(G1(T1))) R2(c2:8)", "c2", "T1", NULL, 9, 0,
		    "R1(K1:3(G1(T1(R+(c2:3)))))" },
		{ "R1(K1(c1) K2(c2) c3)", "c1", NULL, "c2", 0, 0, "R1(K2(c2) c1 c3)" },
		{ "R1(c1 c2)", "c1", NULL, "c1", 0, 0, "!beside itself" },
		{ "R1(c1) h1", "c1", NULL, "h1", 0, 0, "!not in a row" },
		{ "R1(c1) h1", "h1", "R1", NULL, 0, 0, "!A HEADER cannot go in a ROW" },
		{ "R1(c1) h1", "h1", "GRID_ID", NULL, 0, 3, "!has a width" },
		{ "R1(K1(c1))", "R1", "K1", NULL, 0, 0, "!inside itself" },
		{ "G1(T1(R1(c1)) T2)", "c1", "T2", NULL, 0, 0, "G1(T1 T2(R+(c1)))" },
		{ "G1(T1(R1(c1)) T2)", "T2", "G1", NULL, 0, 0, "G1(T2 T1(R1(c1)))" },
		{ "G1(T1(R1(c1)))", "c1", "GRID_ID", NULL, 0, 0, "!name a tab" },
		{ "G1(T1)", "G1", "T1", NULL, 0, 0, "!stay where they are" },
		{ "G1(T1(G2(T2)))", "T2", "G1", NULL, 0, 0, "!only tab" },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		struct json *layout = layout_of(rows[i].before);
		const char *saved = test_json_text(layout);
		struct json *copy = json_copy(test_arena(), layout);
		const struct layout_move move = { str_from(rows[i].id), str_from(rows[i].parent),
			rows[i].position, str_from(rows[i].beside), rows[i].width };

		expect_outcome(rows[i].before, copy, layout_move(copy, &move), rows[i].after);
		cr_expect_str_eq(test_json_text(layout), saved);
	}
}

Test(layout, a_new_size_must_fit)
{
	static const struct {
		const char *before, *id, *meta, *after;
	} rows[] = {
		{ "R1(c1 c2)", "c1", "{'width':8}", "R1(c1:8 c2)" },
		{ "R1(c1 c2)", "c1", "{'width':9}", "!13 wide" },
		{ "R1(c1:9 c2:9)", "c1", "{'width':8}", "R1(c1:8 c2:9)" },
		{ "R1(K1:12(c1))", "c1", "{'width':6}", "R1(K1:6(c1:6))" },
		{ "R1(K1(m1) c2)", "m1", "{'width':9}", "!13 wide" },
		{ "R1(K1:8(R2(c1 c2)))", "K1", "{'width':7}", "!8 wide, and there is room for 7" },
		{ "R1(K1:8(R2(c1 c2)))", "c1", "{'width':5}", "!9 wide, and there is room for 8" },
		{ "R1(c1)", "R1", "{'width':5}", "!has a width" },
		{ "R1(K1(c1))", "K1", "{'height':5}", "!has a height" },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		struct json *layout = layout_of(rows[i].before);

		expect_outcome(rows[i].before, layout,
		    layout_set_meta(layout, str_from(rows[i].id), test_json(rows[i].meta)),
		    rows[i].after);
	}
}

Test(layout, a_tab_that_is_removed_leaves_its_content)
{
	static const struct {
		const char *before, *id, *heir, *after;
	} rows[] = {
		{ "G1(T1(h1) T2(h2) T3(h3))", "T3", NULL, "G1(T1(h1) T2(h2 h3))" },
		{ "G1(T1(h1) T2(h2) T3(h3))", "T1", NULL, "G1(T2(h2 h1) T3(h3))" },
		{ "G1(T1(h1) T2(h2) T3(h3))", "T1", "T3", "G1(T2(h2) T3(h3 h1))" },
		{ "G1(T1(h1 R1(c1)))", "T1", NULL, "h1 R1(c1)" },
		{ "h1 G1(T1(h2 h3)) h4", "T1", NULL, "h1 h2 h3 h4" },
		{ "R1(K1(G1(T1(K2(c1)))))", "T1", NULL, "R1(K1(R+(K2(c1))))" },
		{ "G1(T1(G2(T3(h1))) T2)", "T3", "T2", "G1(T1 T2(h1))" },
		{ "G1(T1(G2(T3)) T2)", "T1", "T3", "!inside itself" },
		{ "G1(T1(R1(c1:9)) T2(R2(K1(G2(T3)))))", "T1", "T3", "!room for 4" },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		struct json *layout = layout_of(rows[i].before);

		expect_outcome(rows[i].before, layout,
		    layout_remove_tab(layout, str_from(rows[i].id), str_from(rows[i].heir)),
		    rows[i].after);
	}
}

Test(layout, the_first_tab_takes_the_grid)
{
	static const char *const rows[][2] = {
		{ "", "G+(T+)" },
		{ "h1 R1(c1)", "G+(T+(h1 R1(c1)))" },
		{ "G1(T1(h1))", "G1(T+ T1(h1))" },
		{ "h1 G1(T1)", "h1 G1(T+ T1)" },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		struct json *layout = layout_of(rows[i][0]);

		layout_add_tab(layout, STR("New"), 0);
		expect_outcome(rows[i][0], layout, NULL, rows[i][1]);
	}
}

Test(layout, a_chart_goes_with_the_rows_that_it_leaves_empty)
{
	struct json *layout = layout_of("G1(T1(R1(K1(c1))) T2(R2(c1b c2)))");
	struct json *removed = json_new_array(test_arena());

	layout_remove_chart(layout, 1, removed);
	cr_expect_str_eq(text_of(layout), "G1(T1 T2(R2(c2)))");
	cr_expect_str_eq(test_json_text(removed), "['c1','K1','R1','c1b']");
	layout_adopt(layout, test_json("[2,3,4,5,6]"));
	cr_expect_str_eq(text_of(layout), "G1(T1(R+(c+ c+ c+) R+(c+)) T2(R2(c2)))");
	cr_expect_str_eq(test_json_text(layout_chart_ids(test_arena(), layout)), "[3,4,5,6,2]");
}

Test(layout, a_tab_is_found_by_id_or_name)
{
	static const char *const rows[][2] = {
		{ NULL, "T1" },
		{ "T3", "T3" },
		{ " TAB 2 ", "T2" },
		{ "école", "T3" },
		{ "Tab 1", "T1" },
		{ "tab 1", "!Several tabs" },
		{ "", "!No tab" },
		{ "🙂",
		    "!The tabs are \"Tab 1\" (T1), \"📈 École ❤️\" (T3), \"Tab 2\" (T2)," },
	};
	struct json *layout = layout_of("G1(T1(G2(T3)) T2 T4)");

	layout_set_meta(layout, STR("T3"), test_json("{'text':'📈 École ❤️'}"));
	layout_set_meta(layout, STR("T4"), test_json("{'text':'TAB 1'}"));
	for (size_t i = 0; i < nitems(rows); i++) {
		const char *error;
		struct str id = layout_find_tab(test_arena(), layout, str_from(rows[i][0]), &error);

		if (*rows[i][1] == '!')
			expect_outcome(rows[i][0], layout, error, rows[i][1]);
		else
			cr_expect(str_is(id, rows[i][1]), "row %zu", i);
	}
}

Test(layout, a_broken_one_can_be_walked_but_not_opened)
{
	const struct json *layout = test_json(
	    "{'ROOT_ID':{'id':'ROOT_ID','type':'ROOT','children':['a','gone',7]},"
	    "'a':{'type':'ROW','children':['a','b']},'b':{'type':'CHART','meta':{'chartId':'5'}}}");
	const char *error;

	cr_expect_str_eq(test_json_text(layout_chart_ids(test_arena(), layout)), "[5]");
	cr_expect_null(layout_open(test_arena(), layout, &error));
	cr_expect_str_eq(text_of(layout_open(test_arena(), NULL, &error)), "");
}

static const struct json *
followed(const char *before, const char *after, const struct json *settings, struct json *warnings)
{
	return scopes_follow(test_arena(),
	    &(struct scopes_change){ layout_of(before), settings, layout_of(after), settings },
	    warnings);
}

Test(scopes, a_filter_reaches_the_same_charts)
{
	static const char tabs[] = "G1(T1(c1 c2) T2(c3))";
	static const struct {
		const char *after, *roots, *excluded, *scope, *warning;
	} rows[] = {
		{ "G1(T2(c3) T1(c2 c1))", "'T1'", "", "['T1'],[],[2,1],['T1']", NULL },
		{ "G1(T1(c1) T2(c3 c2))", "'ROOT_ID'", "3", "['ROOT_ID'],[3],[1,2],['T1','T2']",
		    NULL },
		{ "G1(T1(c1) T2(c3 c2))", "'T1'", "", "['T1','T2'],[3],[1,2],['T1','T2']",
		    "is now \"Tab 1\", \"Tab 2\"" },
		{ "G1(T1(c1 c2 c3) T2)", "'T1'", "", "['T1'],[3],[1,2],['T1']", "same charts" },
		{ "G1(T1(c1) T2(c3 c2))", "'T1'", "1", "['T2'],[3],[2],['T2']", "same charts" },
		{ "G1(T1(c1 c2 c3))", "'T2'", "", "['T1'],[1,2],[3],['T1']", "same charts" },
		{ "c1 c2 c3", "'T2'", "", "['ROOT_ID'],[1,2],[3],[]", "the whole dashboard" },
		{ "G1(T1(c1 c2 c4) T2(c3 c5))", "'T1'", "", "['T1'],[],[1,2,4],['T1']",
		    "does not reach the added chart 5." },
		{ "G1(T1(c1 c2 c4) T2(c3))", "'ROOT_ID'", "",
		    "['ROOT_ID'],[],[1,2,4,3],['T1','T2']", NULL },
		{ "G1(T1(c1 c2 c4) T2(c3))", "'ROOT_ID'", "2,3", "['ROOT_ID'],[2,3,4],[1],['T1']",
		    "does not reach the added chart 4." },
		{ "G1(T1(c1 c2 c4) T2(c3))", "'ROOT_ID'", "3", "['ROOT_ID'],[3],[1,2,4],['T1']",
		    "now also reaches the added chart 4." },
		{ "G1(T1(c1 c2) T2(c3) T3(c4 c5))", "'ROOT_ID'", "3",
		    "['ROOT_ID'],[3],[1,2,4,5],['T1','T3']",
		    "also reaches the added charts 4, 5." },
		{ "G1(T1(c1 c2) T2(c3) T3(c4 c5))", "'ROOT_ID'", "2,3",
		    "['ROOT_ID'],[2,3,4,5],[1],['T1']", "does not reach the added charts 4, 5." },
		{ "G1(T1(c1) T2(c3 c2))", "'T1'", "2", "['T1'],[],[1],['T1']", NULL },
		{ "G1(T1(c1) T2(c3))", "'T1'", "2", "['T1'],[],[1],['T1']", NULL },
		{ "G1(T1(c1 c2) T2)", "'T2'", "", "['T2'],[],[],[]", "reaches no chart" },
		{ "G1(T1(c1 c2 c3))", "'T2'", "3", "[],[],[],[]", "reaches no chart" },
		{ "c1 c2 c3", "", "", "[],[],[],[]", NULL },
	};
	struct arena *arena = test_arena();

	for (size_t i = 0; i < nitems(rows); i++) {
		struct json *warnings = json_new_array(arena);
		const struct json *settings = followed(tabs, rows[i].after,
		    test_json(arena_printf(arena,
			"{'native_filter_configuration':[{'id':'f','chartsInScope':[9],"
			"'tabsInScope':['T9'],'scope':{'rootPath':[%s],'excluded':[%s]}}]}",
			rows[i].roots, rows[i].excluded)),
		    warnings);
		const struct json *filter =
		    json_at(json_get(settings, "native_filter_configuration"), 0);
		const char *got = test_json_text(
		    JSON_ARRAY_OF(arena, json_get(json_get(filter, "scope"), "rootPath"),
			json_get(json_get(filter, "scope"), "excluded"),
			json_get(filter, "chartsInScope"), json_get(filter, "tabsInScope")));

		cr_expect_str_eq(
		    got, arena_printf(arena, "[%s]", rows[i].scope), "%zu: %s", i, got);
		cr_expect(rows[i].warning == NULL ?
			json_count(warnings) == 0 :
			str_contains(json_str(json_at(warnings, 0)), rows[i].warning),
		    "row %zu: %s", i, test_json_text(warnings));
	}
}

static const char mentions[] =
    "{'expanded_slices':{'1':true,'2':true},'timed_refresh_immune_slices':[1,2],"
    "'default_filters':'{\\'1\\':{}}',"
    "'filter_scopes':{'1':{},'2':{'a':{'scope':['T1'],'immune':[1]}}},"
    "'global_chart_configuration':{'scope':{'rootPath':['T1'],'excluded':[]},"
    "'chartsInScope':[1,2]},"
    "'chart_configuration':{'1':{'id':1},"
    "'2':{'id':2,'crossFilters':{'scope':'global','chartsInScope':[1]}},"
    "'3':{'id':3,'crossFilters':{'scope':{'rootPath':['T2'],'excluded':[1],"
    "'selectedLayers':['chart-2-layer-1']}}}},'stagger_time':1}";

Test(scopes, every_mention_follows)
{
	const struct json *got =
	    followed("G1(T1(c1 c2) T2(c3))", "G1(T2(c3 c2))", test_json(mentions), NULL);

	cr_expect(
	    json_equal(test_arena(), got,
		test_json("{'expanded_slices':{'2':true},'timed_refresh_immune_slices':[2],"
			  "'default_filters':'{}',"
			  "'filter_scopes':{'2':{'a':{'scope':['T2'],'immune':[3]}}},"
			  "'global_chart_configuration':{'scope':{'rootPath':['T2'],"
			  "'excluded':[3]},'chartsInScope':[2]},'chart_configuration':{"
			  "'2':{'id':2,'crossFilters':{'scope':'global','chartsInScope':[]}},"
			  "'3':{'id':3,'crossFilters':{'scope':{'rootPath':['T2'],'excluded':[2],"
			  "'selectedLayers':['chart-2-layer-1']}}}},'stagger_time':1}")),
	    "%s", test_json_text(got));
}

Test(scopes, one_that_the_edit_set_stays)
{
	const struct json *set =
	    test_json("{'global_chart_configuration':{'scope':{'rootPath':['T2'],'excluded':[]}}}");
	const struct scopes_change change = { layout_of("G1(T1(c1) T2)"), test_json(mentions),
		layout_of("G1(T1 T2(c1))"), set };

	cr_expect(json_equal(test_arena(), scopes_follow(test_arena(), &change, NULL), set));
}

Test(scopes, copies_take_the_place_of_their_charts)
{
	const struct json *got =
	    scopes_renumber(test_arena(), test_json(mentions), test_json("{'1':2,'2':7}"));

	cr_expect_str_eq(test_json_text(got),
	    "{'expanded_slices':{'2':true,'7':true},'timed_refresh_immune_slices':[2,7],"
	    "'default_filters':'{\\'2\\':{}}',"
	    "'filter_scopes':{'2':{},'7':{'a':{'scope':['T1'],'immune':[2]}}},"
	    "'global_chart_configuration':{'scope':{'rootPath':['T1'],'excluded':[]},"
	    "'chartsInScope':[2,7]},'chart_configuration':{'2':{'id':2},"
	    "'7':{'id':7,'crossFilters':{'scope':'global','chartsInScope':[2]}},"
	    "'3':{'id':3,'crossFilters':{'scope':{'rootPath':['T2'],'excluded':[2],"
	    "'selectedLayers':['chart-7-layer-1']}}}},'stagger_time':1}");
}

static struct str
any_of(const struct json *layout, const char *type, unsigned *seed)
{
	struct json *ids = json_new_array(json_arena(layout));

	LAYOUT_FOREACH (place, json_arena(layout), layout)
		if (type == NULL || layout_is_a(place->component, type))
			json_push_str(ids, place->id);
	return json_str(
	    json_at(ids, (size_t)rand_r(seed) % (json_count(ids) + (json_count(ids) == 0))));
}

static const char *
edit_at_random(struct json *layout, unsigned *seed)
{
	struct str tab = any_of(layout, "TAB", seed), heir = any_of(layout, "TAB", seed);
	struct layout_move move = { any_of(layout, NULL, seed), STR_NONE, 0, STR_NONE, 0 };
	int choice = rand_r(seed) % 12;

	if (choice == 0 || (choice <= 2 && tab.ptr == NULL)) {
		layout_add_tab(layout, STR("New"), (size_t)rand_r(seed) % 3);
		return NULL;
	}
	if (choice <= 2)
		return layout_remove_tab(layout, tab, choice == 1 ? heir : STR_NONE);
	*(choice <= 4 ? &move.beside : &move.parent) = any_of(layout, NULL, seed);
	move.position = (size_t)rand_r(seed) % 3;
	move.width = choice % 3 == 0 ? 1 + rand_r(seed) % 12 : 0;
	return layout_move(layout, &move);
}

static unsigned
as_bits(const struct json *chart_ids)
{
	unsigned bits = 0;

	JSON_FOREACH (id, chart_ids)
		bits |= 1U << json_int_or(id->value, 0);
	return bits;
}

static void
expect_rows_to_fit(const struct json *layout)
{
	LAYOUT_FOREACH (row, json_arena(layout), layout) {
		const struct layout_place *column = row;
		int64_t room;

		while (column != NULL && !layout_is_a(column->component, "COLUMN"))
			column = column->parent;
		room = column == NULL ?
		    12 :
		    json_int_or(json_get(json_get(column->component, "meta"), "width"), 0);
		JSON_FOREACH (child, json_get(row->component, "children"))
			room -= json_int_or(
			    json_get(json_get(json_find(layout, json_str(child->value)), "meta"),
				"width"),
			    0);
		if (layout_is_a(row->component, "ROW") && room < 0)
			cr_assert_fail("%s", text_of(layout));
	}
}

Test(scopes, random_edits_keep_the_content_and_each_filter_s_charts)
{
	struct arena *arena = test_arena();
	const char *start =
	    "G1(T1(R1(c1 K1:8(R2(c2 m1) c3)) h1) T2(G2(T3(R3(c4:12)) T4(R4(c5 c6)))))";
	unsigned seed = 1, done = 0;

	for (int round = 0; round < 20; round++) {
		const struct json
		    *layout = layout_of(start),
		    *settings = test_json(
			"{'native_filter_configuration':[{'id':'a','scope':{'rootPath':['T1','T4'],"
			"'excluded':[2]}},{'id':'b','scope':{'rootPath':['T2'],'excluded':[]}}]}");

		for (int step = 0; step < 40; step++) {
			struct json *next = json_copy(arena, layout);

			if (edit_at_random(next, &seed) != NULL)
				continue;
			cr_assert(
			    strstr(text_of(next), "m1") != NULL && json_get(next, "h1") != NULL);
			expect_rows_to_fit(next);
			settings = scopes_follow(arena,
			    &(struct scopes_change){ layout, settings, next, settings }, NULL);
			layout = next;
			done++;
			cr_assert_eq(as_bits(layout_chart_ids(arena, layout)), 0x7E);
			JSON_FOREACH (filter, json_get(settings, "native_filter_configuration"))
				cr_assert_eq(as_bits(chart_index_reached(arena,
						 chart_index_new(arena, layout),
						 json_get(filter->value, "scope"))),
				    filter->index == 0 ? 0x6A : 0x70, "%s", text_of(layout));
		}
	}
	cr_expect_gt(done, 200);
}

Test(layout, the_index_and_the_placement_agree_on_what_a_scope_reaches)
{
	struct arena *arena = test_arena();
	const struct json *layout = layout_of("G1(T1(R1(c1 c2) G2(T3(R2(c3)) T4)) T2(R3(c4)))");
	const struct placements all = placements_of(arena, layout);

	JSON_FOREACH (scope,
	    test_json("[null,{},{'rootPath':[]},{'rootPath':'T1'},{'rootPath':['T1']},"
		      "{'rootPath':['T3','R3',7,'T4','c1']},{'rootPath':['G2','T9']},"
		      "{'rootPath':['ROOT_ID'],'excluded':[1,'2',3.0,4.5,1e40,null]}]")) {
		const struct json *ids =
		    chart_index_reached(arena, chart_index_new(arena, layout), scope->value);

		for (int64_t id = 1; id <= 4; id++) {
			const struct placement place = placements_find(&all, id);

			cr_expect_eq(json_contains(arena, ids, json_int(arena, id)),
			    placement_reach(&place, scope->value) == REACH_HOLDS, "%zu",
			    scope->index);
		}
	}
}

/* After chart 1 moves to a tab of 999 others, each scope must exclude those. */
static const struct json *
follow_many(int scopes, struct json *warnings)
{
	struct arena *arena = test_arena();
	const struct json *cross = test_json("{'crossFilters':{'scope':{'rootPath':['T1']}}}");
	struct json *settings = json_new_object(arena), *next;
	struct json *crosses = json_put_object(settings, "chart_configuration");
	struct buf text = { .arena = arena };
	const struct json *layout;

	for (int id = 2; id <= 1000; id++)
		buf_printf(&text, "R%d(c%d)", id, id);
	layout = layout_of(arena_printf(arena, "G1(T1(R1(c1)) T2(%s))", buf_str(&text).ptr));
	cr_assert_null(layout_put(next = json_copy(arena, layout), STR("c1"), STR("T2"), 0));
	for (int id = 1; id <= scopes; id++)
		json_add(crosses, str_printf(arena, "%d", id), cross);
	return scopes_follow(
	    arena, &(struct scopes_change){ layout, settings, next, settings }, warnings);
}

Test(layout, many_scopes_give_few_warnings_and_never_unreadable_settings)
{
	struct json *warnings = json_new_array(test_arena());

	cr_expect_not_null(follow_many(60, warnings));
	cr_expect_eq(json_count(warnings), 51);
	cr_expect(json_is_text(json_at(warnings, 50), "10 more scopes changed too."));
	cr_expect_null(follow_many(2100, NULL));
}
