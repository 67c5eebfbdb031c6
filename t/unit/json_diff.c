#include <criterion/criterion.h>

#include "base/json_diff.h"

/* The tables write ' for ". */
static const struct json *
value_of(struct arena *arena, const char *text)
{
	struct buf json = { .arena = arena };

	if (text == NULL)
		return NULL;
	for (; *text != '\0'; text++)
		buf_putc(&json, (char)(*text == '\'' ? '"' : *text));
	return json_literal(arena, buf_str(&json).ptr);
}

Test(json_diff, each_difference_has_its_path)
{
	static const struct {
		const char *before, *after;
		int depth;
		const char *changes;
	} rows[] = {
		{ "{'a':1,'b':2}", "{'b':2.0,'a':1}", 9, "[]" },
		{ "{'a':null}", "{'b':null}", 9, "[]" },
		{ "{'a':1}", "{'b':1}", 9, "[['a',1,null],['b',null,1]]" },
		{ "{'a':{'b':1}}", "{'a':{'b':2}}", 9, "[['a.b',1,2]]" },
		{ "{'a':{'b':1}}", "{'a':{'b':2}}", 1, "[['a',{'b':1},{'b':2}]]" },
		{ "{}", "{'a':{'b':2}}", 9, "[['a',null,{'b':2}]]" },
		{ "{'a':[1,2]}", "{'a':[2]}", 9, "[['a',[1,2],[2]]]" },
		{ "{}", "{'a':[]}", 9, "[['a',null,[]]]" },
		{ "{}", "{'f':[{'id':'x'}]}", 9, "[['f[x]',null,{'id':'x'}]]" },
		{ "[{'id':'x'},{'id':7,'n':1}]", "[{'id':7,'n':2}]", 9,
		    "[['[x]',{'id':'x'},null],['[7].n',1,2]]" },
		{ "[{'id':1},{'id':2}]", "[{'id':2},{'id':1}]", 9, "[['',[1,2],[2,1]]]" },
		{ "[{'id':1},{'id':1}]", "[]", 9, "[['',[{'id':1},{'id':1}],[]]]" },
		{ NULL, "'t'", 0, "[['',null,'t']]" },
	};
	struct arena *arena = arena_new();

	for (size_t i = 0; i < nitems(rows); i++) {
		struct json *changes = json_new_array(arena), *brief = json_new_array(arena);

		json_diff(changes, "", value_of(arena, rows[i].before),
		    value_of(arena, rows[i].after), rows[i].depth);
		JSON_FOREACH (change, changes)
			json_push(brief,
			    JSON_ARRAY_OF(arena, json_get(change->value, "path"),
				json_get(change->value, "old"), json_get(change->value, "new")));
		cr_expect_str_eq(json_text(arena, brief).ptr,
		    json_text(arena, value_of(arena, rows[i].changes)).ptr, "row %zu", i);
	}
	arena_free(arena);
}

Test(json_diff, a_reversal_keeps_later_edits_or_names_the_path)
{
	static const struct {
		const char *before, *after, *now, *result, *conflict;
	} rows[] = {
		{ "1", "2", "2", "1", NULL },
		{ "1", "1", "3", "3", NULL },
		{ "1", "2", "3", NULL, "p" },
		{ "1", "2", "1", NULL, "p" },
		{ "{'a':1}", "{'a':2}", "{'a':2,'b':3}", "{'a':1,'b':3}", NULL },
		{ "{'a':null}", "{'b':1}", "{'b':1,'c':3}", "{'c':3,'a':null}", NULL },
		{ "{'a':{'x':1}}", "{'a':{'x':2}}", "{'a':{'x':3}}", NULL, "p.a.x" },
		{ "{'a':{'x':1}}", "{'a':{'x':2}}", "{}", NULL, "p.a" },
		{ "{}", "{'a':{'x':2}}", "{'a':{'x':2,'y':1}}", NULL, "p.a" },
		{ "[1]", "[1,2]", "[1,2,3]", "[1,3]", NULL },
		{ NULL, "[2]", "[2,3]", "[3]", NULL },
		{ "[1,2,3,4]", "[3]", "[5,3,6]", "[1,2,5,3,4,6]", NULL },
		{ "[1,2,3]", "[1,2]", "[1]", "[1,3]", NULL },
		{ "[1,2,3]", "[3,1,2]", "[3,4,1,2]", "[1,4,2,3]", NULL },
		{ "[1,2]", "[1,2,3]", "[3,2,1]", "[2,1]", NULL },
		{ "[1,2,3]", "[1,3]", "[3,1]", NULL, "p" },
		{ "[1,2,3]", "[2,1,3]", "[3,2,1]", NULL, "p" },
		{ "[1]", "[1,2]", "[1,3]", NULL, "p" },
		{ "[1,2]", "[1]", "[1,2,3]", NULL, "p" },
		{ "[1,1]", "[1]", "[1,3]", NULL, "p" },
		{ "[{'id':'a','n':1}]", "[{'id':'a','n':2}]", "[{'id':'b'},{'id':'a','n':2,'m':1}]",
		    "[{'id':'b'},{'id':'a','n':1,'m':1}]", NULL },
		{ "[]", "[{'id':'a'}]", "[{'id':'a','n':1}]", NULL, "p[a]" },
		{ "[{'id':'a','n':1}]", "[{'id':'a','n':2}]", "[]", NULL, "p[a]" },
	};
	struct arena *arena = arena_new();

	for (size_t i = 0; i < nitems(rows); i++) {
		struct json_reversal reversal = json_reverse(arena, "p",
		    value_of(arena, rows[i].before), value_of(arena, rows[i].after),
		    value_of(arena, rows[i].now), JSON_MAX_DEPTH);

		cr_assert_eq(reversal.conflict != NULL, rows[i].conflict != NULL, "row %zu", i);
		if (rows[i].conflict != NULL)
			cr_expect_str_eq(reversal.conflict, rows[i].conflict, "row %zu", i);
		else
			cr_expect_str_eq(json_text(arena, reversal.value).ptr,
			    json_text(arena, value_of(arena, rows[i].result)).ptr, "row %zu", i);
	}
	arena_free(arena);
}

Test(json_diff, a_value_at_the_depth_is_reversed_whole)
{
	struct arena *arena = arena_new();
	struct json_reversal reversal = json_reverse(arena, "p", value_of(arena, "{'a':[1]}"),
	    value_of(arena, "{'a':[1,2]}"), value_of(arena, "{'a':[1,2,3]}"), 1);

	cr_expect_str_eq(reversal.conflict, "p.a");
	arena_free(arena);
}
