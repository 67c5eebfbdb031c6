#include <stdlib.h>

#include "base/scalar_set.h"
#include "support.h"

/* From a block of the exact size, so that ASan sees a read past the end. */
static const struct json *
read_exactly(struct str text, const char **cause)
{
	char *copy = arena_array(test_arena(), text.len, 1);

	for (size_t i = 0; i < text.len; i++)
		copy[i] = text.ptr[i];
	return json_read(test_arena(), (struct str){ copy, text.len }, cause);
}

static const char *
cause_of(struct str text)
{
	const char *cause = NULL;

	return read_exactly(text, &cause) == NULL ? cause : "accepted";
}

Test(json, numbers_keep_their_text)
{
	static const char *const numbers[] = { "123", "18446744073709551616",
		"-9223372036854775809", "1e400", "1E-400", "9007199254740993.0", "19.99", "-0",
		"1.50e+2" };

	for (size_t i = 0; i < nitems(numbers); i++) {
		cr_expect(json_is(test_json(numbers[i]), JSON_NUMBER), "%s", numbers[i]);
		cr_expect_str_eq(test_json_text(test_json(numbers[i])), numbers[i]);
	}
}

Test(json, nothing_looser_than_the_standard_is_read)
{
	static const char *const texts[] = { "", " ", "NaN", "Infinity", "-Infinity", "1.", "-.5",
		".5", "01.5", "-01", "+1", "-", "1e", "1e+", "0x1", "True", "nul", "nullx",
		"{'a':1}", "{a:1}", "{1:1}", "{\"a\"}", "{\"a\":}", "{\"a\":1,}", "[1,]", "[,1]",
		"[1 2]", "[1}", "{}x", "{}{}", "/**/1", "\f1", "\xef\xbb\xbf{}", "\"a\tb\"",
		"\"a\nb\"", "\"\\x\"", "\"\\\n\"", "\"\\u12\"", "\"\\u+123\"", "\"\\U0041\"",
		"\"\\\xc3\xa9\"", "\"\xc0\x80\"", "\"\xed\xa0\x80\"", "\"\xf4\x90\x80\x80\"",
		"\"\xc3\"", "\"\x80\"", "{\"\xff\":1}" };

	for (size_t i = 0; i < nitems(texts); i++)
		cr_expect_str_neq(cause_of(str_from(texts[i])), "accepted", "%s", texts[i]);
	cr_expect_str_eq(cause_of(STR("{}\0x")), "text follows the value");
	cr_expect_str_neq(cause_of(STR("\"\\\0\"")), "accepted");
	cr_expect_null(json_read(test_arena(), STR_NONE, NULL));
}

Test(json, every_cut_off_text_is_an_error)
{
	struct str text = STR(" {\"a\" : [1.5e3, true, null, \"é\\n\\ud83d\\ude00\"], \"b\": {}}");

	cr_expect_str_eq(cause_of(text), "accepted");
	for (size_t len = 0; len < text.len; len++)
		cr_expect_str_neq(cause_of(str_slice(text, 0, len)), "accepted", "%zu bytes", len);
	cr_expect_str_eq(cause_of(STR("[1,")), "the text ends too early");
}

Test(json, escapes_decode_to_exact_bytes)
{
	const struct {
		const char *text;
		struct str bytes;
	} rows[] = {
		{ "'\\'\\\\\\/\\b\\f\\n\\r\\t'", STR("\"\\/\b\f\n\r\t") },
		{ "'a\\u0000b'", STR("a\0b") },
		{ "'\\u00e9\\u20AC\\uffff'", STR("é€\xef\xbf\xbf") },
		{ "'\\ud83d\\ude00'", STR("\U0001f600") },
		{ "'\\ud836\\udc00'", STR("\U0001d800") },
		{ "'\\ud876\\udc00'", STR("\U0002d800") },
		{ "'\\udbff\\udfff'", STR("\xf4\x8f\xbf\xbf") },
	};

	for (size_t i = 0; i < nitems(rows); i++)
		cr_expect(
		    str_eq(json_str(test_json(rows[i].text)), rows[i].bytes), "%s", rows[i].text);
}

Test(json, a_lone_surrogate_is_not_text_and_goes_back_as_it_came)
{
	static const char *const texts[] = { "'\\ud800'", "'\\udc00'", "'a\\ud800b'",
		"'\\udc00\\ud800'", "'\\ud800\\n'" };

	for (size_t i = 0; i < nitems(texts); i++) {
		cr_expect_not(str_is_utf8(json_str(test_json(texts[i]))), "%s", texts[i]);
		cr_expect_str_eq(test_json_text(test_json(texts[i])), texts[i]);
	}
}

static struct str
object_ending_in(size_t keys, const char *last_key)
{
	struct buf text = { .arena = test_arena() };

	buf_putc(&text, '{');
	for (size_t i = 0; i < keys; i++)
		buf_printf(&text, "\"k%zu\":0,", i);
	buf_printf(&text, "\"%s\":0}", last_key);
	return buf_str(&text);
}

Test(json, a_key_is_not_repeated_and_holds_no_nul)
{
	static const size_t sizes[] = { 1, 23, 24, 1000 };

	for (size_t i = 0; i < nitems(sizes); i++) {
		cr_expect_str_eq(cause_of(object_ending_in(sizes[i], "k")), "accepted");
		cr_expect_str_eq(
		    cause_of(object_ending_in(sizes[i], "\\u006b0")), "an object repeats a key");
	}
	cr_expect_str_eq(cause_of(STR("{\"limit\\u0000x\":1}")), "a key holds NUL");
}

static struct str
nested(size_t depth)
{
	struct buf text = { .arena = test_arena() };

	for (size_t i = 0; i < 2 * depth; i++)
		buf_putc(&text, i < depth ? '[' : ']');
	return buf_str(&text);
}

static struct str
list_of(const char *item, size_t items)
{
	struct buf text = { .arena = test_arena() };

	for (size_t i = 0; i < items; i++)
		buf_printf(&text, "%c%s", i == 0 ? '[' : ',', item);
	buf_putc(&text, ']');
	return buf_str(&text);
}

Test(json, depth_and_the_number_of_values_have_limits)
{
	cr_expect_str_eq(cause_of(nested(JSON_MAX_DEPTH)), "accepted");
	cr_expect_str_eq(cause_of(nested(JSON_MAX_DEPTH + 1)), "the nesting is too deep");
	cr_expect_str_eq(cause_of(nested(500000)), "the nesting is too deep");
	cr_expect_str_eq(cause_of(list_of("[]", JSON_MAX_VALUES - 1)), "accepted");
	cr_expect_str_eq(cause_of(list_of("[]", JSON_MAX_VALUES)), "there are too many values");
	cr_expect_str_eq(cause_of(list_of("{}", JSON_MAX_OBJECTS)), "accepted");
	cr_expect_str_eq(
	    cause_of(list_of("{}", JSON_MAX_OBJECTS + 1)), "there are too many values");
}

Test(json, null_is_not_absence_and_readers_never_convert)
{
	const struct json *object =
	    test_json("{'n':null,'s':'12','f':'false','d':12.0,'i':4294967297,'a':[0]}");
	int64_t number = 0;

	cr_expect(
	    json_is(json_get(object, "n"), JSON_NULL) && json_is_scalar(json_get(object, "n")));
	cr_expect_null(json_get(object, "absent"));
	cr_expect(json_is_nothing(NULL) && !json_is_scalar(NULL));
	cr_expect_null(json_get(json_at(json_get(object, "absent"), 0), "x"));
	cr_expect_not(json_to_int(json_get(object, "s"), &number));
	cr_expect_not(json_to_int(json_get(object, "d"), &number));
	cr_expect_not(json_to_int(test_json("9223372036854775808"), &number));
	cr_expect(json_to_int(json_get(object, "i"), &number) && number == 4294967297);
	cr_expect(!json_is_true(json_get(object, "f")) && !json_is_false(json_get(object, "f")));
	cr_expect_null(json_str(json_get(object, "i")).ptr);
	cr_expect_null(json_at(object, 0));
	cr_expect_null(json_at(json_get(object, "a"), 1));
	cr_expect_null(json_get(json_get(object, "a"), ""));
	cr_expect_eq(json_count(json_get(object, "s")), 0);
}

Test(json, the_writer_escapes_only_what_it_must_and_never_emits_bad_bytes)
{
	const struct {
		struct str bytes;
		const char *text;
	} rows[] = {
		{ STR("a/é\x7f😀"), "\"a/é\x7f😀\"" },
		{ STR("\"\\\n\0\x1f"), "\"\\\"\\\\\\n\\u0000\\u001f\"" },
		{ STR("a\xffz\xc3"), "\"a\\ufffdz\\ufffd\"" },
		{ STR_NONE, "null" },
	};

	for (size_t i = 0; i < nitems(rows); i++)
		cr_expect_str_eq(
		    json_text(test_arena(), json_string(test_arena(), rows[i].bytes)).ptr,
		    rows[i].text);
}

Test(json, changes_keep_the_order_and_leave_the_original_of_a_copy_alone)
{
	const struct json *original = test_json("{'a':1,'b':2,'c':3,'d':4,'e':5}");
	struct json *copy = json_copy(test_arena(), original);

	json_put_bool(copy, "b", true);
	json_remove(copy, "a");
	json_remove(copy, "absent");
	json_remove(copy, "d");
	json_remove(copy, "e");
	json_put(copy, "z", NULL);
	json_put_int(json_push_object(json_put_array(copy, "y")), "x", INT64_MIN);
	cr_expect_str_eq(
	    test_json_text(copy), "{'b':true,'c':3,'z':null,'y':[{'x':-9223372036854775808}]}");
	cr_expect_str_eq(test_json_text(original), "{'a':1,'b':2,'c':3,'d':4,'e':5}");
}

static size_t
pick(size_t count)
{
	static unsigned short seed[3] = { 2, 0, 26 };

	return (size_t)nrand48(seed) % count;
}

static struct str
random_text(void)
{
	static const char *const pieces[] = { "a", " ", "\"", "\\", "\\u", "/", "\n", "\x01",
		"\x7f", "é", "€", "\U0001d800", "\xef\xbf\xbf" };
	struct buf text = { .arena = test_arena() };

	for (size_t left = pick(6); left > 0; left--)
		buf_puts(&text, pieces[pick(nitems(pieces))]);
	return buf_str(&text);
}

static const struct json *
random_value(int depth)
{
	static const char *const atoms[] = { "null", "true", "false", "0", "-1.50", "1e400",
		"'\\u0000'", "'\\udc00'" };
	size_t kind = pick(depth > 0 ? 5 : 2);
	struct json *container =
	    kind == 2 ? json_new_array(test_arena()) : json_new_object(test_arena());

	if (kind == 0)
		return test_json(atoms[pick(nitems(atoms))]);
	if (kind == 1)
		return json_string(test_arena(), random_text());
	for (size_t left = pick(6); left > 0; left--) {
		if (kind == 2)
			json_push(container, random_value(depth - 1));
		else
			json_put(container, random_text().ptr, random_value(depth - 1));
	}
	return container;
}

static bool
are_equal(const struct json *a, const struct json *b)
{
	if (!json_is(b, json_kind(a)) || json_is_true(a) != json_is_true(b) ||
	    json_count(a) != json_count(b) || !str_eq(json_scalar_text(a), json_scalar_text(b)))
		return false;
	for (struct json_member x = json_members(a), y = json_members(b);
	     json_next(&x) && json_next(&y);)
		if (!str_eq(x.key, y.key) || !are_equal(x.value, y.value))
			return false;
	return true;
}

Test(json, any_value_survives_a_round_trip_at_its_predicted_size)
{
	for (int round = 0; round < 2000; round++) {
		const struct json *value = random_value(3);
		struct str text = json_text(test_arena(), value);

		cr_assert(json_size(value) == text.len && str_is_utf8(text) &&
			are_equal(value, read_exactly(text, NULL)),
		    "%s", text.ptr);
		cr_assert(
		    json_excess(value, text.len) == 0 && json_excess(value, text.len - 1) == 1,
		    "%s", text.ptr);
	}
}

Test(json, damaged_text_is_refused_or_read_as_something_that_can_be_written)
{
	int accepted = 0;

	for (int round = 0; round < 3000; round++) {
		struct str whole = json_text(test_arena(), random_value(2));
		char *text = arena_cstr(test_arena(), whole);
		struct str damaged = { text, whole.len };
		const struct json *value;

		text[pick(damaged.len)] = (char)pick(256);
		if ((value = read_exactly(damaged, NULL)) == NULL)
			continue;
		accepted++;
		cr_assert(are_equal(value, read_exactly(json_text(test_arena(), value), NULL)),
		    "round %d", round);
	}
	cr_expect(accepted > 0 && accepted < 1500, "%d", accepted);
}

Test(json, a_value_outlives_its_place_in_a_tree_and_counts_toward_its_arena)
{
	struct arena *arena = arena_child(test_arena());
	struct json *object = json_literal(arena, "{\"a\":[\"x\",\"y\"]}");
	const struct json *list = json_get(object, "a");
	struct json *other = json_copy(arena, list);
	size_t before = arena_size(arena);

	json_remove(object, "a");
	json_truncate(other, 1);
	json_set_at(other, 0, list);
	cr_expect_str_eq(test_json_text(other), "[['x','y']]");
	json_string(arena, str_from(arena_printf(test_arena(), "%100000s", "")));
	cr_expect_geq(arena_size(arena), before + 100000);
}

Test(json, a_key_of_any_length_is_found_and_one_with_nul_is_not)
{
	struct json *object = json_new_object(test_arena());

	for (int length = 0; length < 300; length++) {
		struct str key = str_from(arena_printf(test_arena(), "%*s", length, ""));

		cr_assert_null(json_find(object, key));
		json_set(object, key, json_int(test_arena(), length));
		cr_assert_eq(json_int_or(json_find(object, key), -1), length);
	}
	cr_expect_null(json_find(object, STR(" \0")));
}

Test(json, indented_text_has_a_member_on_each_line)
{
	const struct json *value = json_literal(test_arena(), "{\"a\":[1,{}],\"b\":[]}");

	cr_expect_str_eq(json_indented(test_arena(), value).ptr,
	    "{\n  \"a\": [\n    1,\n    {}\n  ],\n  \"b\": []\n}");
}

Test(json, items_are_joined_and_found_by_a_member)
{
	struct arena *arena = test_arena();
	const struct json *list = json_literal(arena, "[\"\",1.50,{\"k\":7},{\"k\":\"\"}]");

	cr_expect_str_eq(json_join(arena, list, "; "), "; 1.50; {\"k\":7}; {\"k\":\"\"}");
	cr_expect_str_eq(json_join(arena, NULL, "; "), "");
	cr_expect_eq(json_item_with(list, "k", STR("")), json_at(list, 3));
	cr_expect_null(json_item_with(list, "k", STR("7")));
}

Test(json, only_what_is_given_is_put)
{
	struct json *object = json_read_object(test_arena(), STR("{}"));

	json_put_given(object, "a", NULL);
	json_put_given_cstr(object, "b", NULL);
	json_put_given(object, "c", json_null());
	json_put_printf(object, "d", "%d%%", 5);
	cr_expect(str_is(json_text(test_arena(), object), "{\"c\":null,\"d\":\"5%\"}"));
	cr_expect_null(json_read_object(test_arena(), STR("[]")));
}

/* The rows as they are taken, and then the rest; or why they cannot be read. */
static const char *
rows_of(const char *text)
{
	struct arena *arena = test_arena(), *scratch = arena_child(arena);
	char *doubled = arena_strdup(arena, text);
	struct buf out = { .arena = arena };
	const struct json *rest, *row;
	struct json_rows rows;

	for (char *at = doubled; *at != '\0'; at++)
		*at = (char)(*at == '\'' ? '"' : *at);
	if ((rest = json_read_but_rows(arena, str_from(doubled), 1, &rows, NULL)) == NULL)
		return "bad text";
	for (size_t i = 0; i < rows.count; i++) {
		if ((row = json_take_row(scratch, &rows)) == NULL)
			return "bad row";
		buf_printf(&out, "%s ", test_json_text(row));
	}
	buf_puts(&out, test_json_text(rest));
	return out.data;
}

Test(json, rows_are_read_one_at_a_time)
{
	static const char *const rows[][2] = {
		{ "{'data':[ ],'z':1}", "{'data':[],'z':1}" },
		{ "{'data': [ [1,2] , {'a':'],\\''},3 ],'z':1}",
		    "[1,2] {'a':'],\\''} 3 {'data':[],'z':1}" },
		{ "{'a':{'data':[1]},'data':['\\\\']}", "'\\\\' {'a':{'data':[1]},'data':[]}" },
		{ "{'data':null}", "{'data':null}" },
		{ "{'data':[1,]}", "bad row" },
		{ "{'data':[1 2]}", "bad row" },
		{ "{'data':[[1},2]}", "bad row" },
		{ "{'data':[1}}", "bad text" },
		{ "{'data':[1],'data':[2]}", "bad text" },
		{ "{'data':['\\", "bad text" },
		{ "{'data':['", "bad text" },
		{ "{'data':[", "bad text" },
	};

	for (size_t i = 0; i < nitems(rows); i++)
		cr_expect_str_eq(rows_of(rows[i][0]), rows[i][1], "%s", rows[i][0]);
}

Test(json, a_set_holds_what_its_list_contains)
{
	const struct json *all = test_json(
	    "[1,1.0,10e-1,'1',0,-0,true,false,'true',null,'','a\\u0000b','a',1e30,[1],{}]");

	JSON_FOREACH (held, all) {
		const struct json *list = JSON_ARRAY_OF(test_arena(), held->value, held->value);
		const struct scalar_set *set = scalar_set_of(test_arena(), list);

		JSON_FOREACH (sought, all)
			cr_expect_eq(scalar_set_has(set, sought->value),
			    json_contains(test_arena(), list, sought->value), "%zu in %zu",
			    sought->index, held->index);
	}
}

Test(json, a_list_is_split_by_another_in_its_own_order)
{
	struct arena *arena = test_arena();
	const struct json *list = json_literal(arena, "[3,\"1\",1,2,3]");
	const struct json *others = json_literal(arena, "[1.0,3,4]");

	cr_expect_str_eq(json_text(arena, scalars_among(arena, list, others)).ptr, "[3,1,3]");
	cr_expect_str_eq(json_text(arena, scalars_except(arena, list, others)).ptr, "[\"1\",2]");
	cr_expect_eq(json_count(scalars_except(arena, list, NULL)), 5);
}

Test(json, the_size_of_each_byte_is_that_of_its_text)
{
	for (int byte = 0; byte < 256; byte++) {
		const struct json *text =
		    json_string(test_arena(), (struct str){ &(char){ (char)byte }, 1 });

		cr_expect_eq(json_size(text), json_text(test_arena(), text).len, "%d", byte);
	}
}

Test(json, a_large_value_is_printed_in_parts_as_it_was_read)
{
	struct buf text = { .arena = test_arena() };

	buf_puts(&text, "{\"\\ud800/\\n\":[");
	for (int i = 0; i < 3000; i++)
		buf_printf(&text, "%d,null,{\"a\":[]},", i);
	buf_puts(&text, "true],\"\":{}}");
	cr_expect(
	    str_eq(json_text(test_arena(), read_exactly(buf_str(&text), NULL)), buf_str(&text)));
}
