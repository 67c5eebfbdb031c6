#include <string.h>

#include "schema/args.h"
#include "schema/suggest.h"
#include "support.h"

#define SURROGATE "Invalid value; send text without unpaired surrogates"
#define NOT_IDENTIFIER "Expected an integer or a string"
#define TWO_PROBES "Invalid value; send search or exact, not both"
#define MISPLACED "Unexpected top-level argument (place under request)"
#define NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define FIELDS(...) ((const struct arg[]){ __VA_ARGS__, { 0 } })

struct row {
	const char *sent, *outcome;
};

static const char *
check_probe(struct arena *arena UNUSED, const struct json *clean)
{
	if (json_get(clean, "search") != NULL && json_get(clean, "exact") != NULL)
		return "send search or exact, not both";
	return NULL;
}

static const struct arg probe = {
	.type = ARG_OBJECT,
	.flags = ARG_STRICT,
	.check_members = check_probe,
	.fields = FIELDS({ .name = "filter_id", .flags = ARG_REQUIRED }, { .name = "search" },
	    { .name = "exact", .type = ARG_SCALAR }),
};

static const struct arg request[] = {
	{ .name = "identifier", .type = ARG_IDENTIFIER, .aliases = NAMES("id", "dashboard_id") },
	{ .name = "state", .type = ARG_OBJECT },
	{ .name = "columns", .type = ARG_LIST, .flags = ARG_COMMA_LIST },
	{ .name = "probes", .type = ARG_LIST, .item = &probe },
	{ .name = "use_cache", .type = ARG_BOOLEAN, .flags = ARG_UNLISTED },
	{ 0 },
};

static const struct arg wrapped[] = {
	{ .name = "request", .type = ARG_OBJECT, .flags = ARG_REQUIRED, .fields = request },
	{ 0 },
};

/* The clean copy, or the faults. */
static const char *
outcome_of(const struct arg *fields, const struct json *arguments)
{
	const char *faults = NULL;
	const struct json *clean = args_validate(test_arena(), fields, arguments, &faults);

	return clean != NULL ? test_json_text(clean) : faults;
}

static void
expect_calls(const struct arg *fields, const struct row *rows)
{
	for (; rows->sent != NULL; rows++) {
		const char *outcome = outcome_of(fields, test_json(rows->sent));

		cr_expect_str_eq(outcome, rows->outcome, "%s gave %s", rows->sent, outcome);
	}
}

/* Rows of one value, and its clean form or its reason. */
static void
expect_values(struct arg field, const struct row *rows)
{
	field.name = "v";
	for (; rows->sent != NULL; rows++) {
		const char *sent = arena_printf(test_arena(), "{'v':%s}", rows->sent);
		bool is_reason = rows->outcome[0] >= 'A' && rows->outcome[0] <= 'Z';
		const char *outcome =
		    arena_printf(test_arena(), is_reason ? "v: %s" : "{'v':%s}", rows->outcome);

		expect_calls((const struct arg[]){ field, { 0 } },
		    (const struct row[]){ { sent, outcome }, { 0 } });
	}
}

Test(args, a_lenient_integer_takes_whole_numbers_in_any_spelling)
{
	static const struct row rows[] = {
		{ "7", "7" },
		{ "'7'", "7" },
		{ "7.0", "7" },
		{ "'-7.00'", "-7" },
		{ "1e2", "100" },
		{ "-0", "0" },
		{ "9223372036854775807", "9223372036854775807" },
		{ "9223372036854775808",
		    "Must be at most the allowed maximum (9223372036854775807)" },
		{ "-1e999999999999999999",
		    "Must be at least the allowed minimum (-9223372036854775808)" },
		{ "2.5", "Expected an integer without a fractional part" },
		{ "7.0000000000000000000001", "Expected an integer without a fractional part" },
		{ "'7 '", "Expected an integer" },
		{ "''", "Expected an integer" },
		{ "true", "Expected an integer" },
		{ "null", "Expected an integer" },
		{ "[7]", "Expected an integer" },
		{ 0 },
	};

	expect_values((struct arg){ .type = ARG_INTEGER }, rows);
}

Test(args, a_strict_integer_is_written_as_one_and_keeps_its_bounds)
{
	static const struct row rows[] = {
		{ "1", "1" },
		{ "100", "100" },
		{ "0", "Must be at least the allowed minimum (1)" },
		{ "101", "Must be at most the allowed maximum (100)" },
		{ "'5'", "Expected an integer" },
		{ "5.0", "Expected an integer" },
		{ "1E1", "Expected an integer" },
		{ "true", "Expected an integer" },
		{ "2.5", "Expected an integer without a fractional part" },
		{ 0 },
	};
	struct arg limit = { .type = ARG_INTEGER, .min = 1, .max = 100 };

	limit.flags = ARG_STRICT | ARG_HAS_MIN | ARG_HAS_MAX;
	expect_values(limit, rows);
}

Test(args, a_number_keeps_its_text_and_is_compared_exactly)
{
	static const struct row rows[] = {
		{ "0.50", "0.50" },
		{ "'0.5'", "0.5" },
		{ "1.0", "1.0" },
		{ "1.00000000000000000001", "Must be at most the allowed maximum (1)" },
		{ "-1e-400", "Must be at least the allowed minimum (0)" },
		{ "1e400", "Expected a finite number" },
		{ "'NaN'", "Expected a number" },
		{ "false", "Expected a number" },
		{ 0 },
	};

	expect_values(
	    (struct arg){ .type = ARG_NUMBER, .flags = ARG_HAS_MIN | ARG_HAS_MAX, .max = 1 }, rows);
}

Test(args, a_boolean_has_four_more_spellings_unless_strict)
{
	static const struct row lenient[] = {
		{ "'true'", "true" },
		{ "'false'", "false" },
		{ "1", "true" },
		{ "0", "false" },
		{ "2", "Expected a boolean" },
		{ "''", "Expected a boolean" },
		{ 0 },
	};
	static const struct row strict[] = {
		{ "false", "false" },
		{ "'true'", "Expected a boolean" },
		{ "1", "Expected a boolean" },
		{ 0 },
	};

	expect_values((struct arg){ .type = ARG_BOOLEAN }, lenient);
	expect_values((struct arg){ .type = ARG_BOOLEAN, .flags = ARG_STRICT }, strict);
}

Test(args, a_string_is_valid_text_measured_in_characters)
{
	static const struct row rows[] = {
		{ "'é😀'", "'é😀'" },
		{ "'a\\u0000'", "'a\\u0000'" },
		{ "'abc'", "String exceeds the allowed maximum length (2)" },
		{ "''", "String is shorter than the allowed minimum (1)" },
		{ "'\\udc00'", SURROGATE },
		{ "7", "Expected a string" },
		{ "null", "Expected a string" },
		{ 0 },
	};

	expect_values((struct arg){ .flags = ARG_HAS_MIN | ARG_HAS_MAX, .min = 1, .max = 2 }, rows);
}

Test(args, a_choice_is_matched_whole)
{
	static const struct row rows[] = {
		{ "'desc'", "'desc'" },
		{ "'DESC'",
		    "Expected one of the allowed values (allowed: asc, desc, \"\". Nearest: desc)" },
		{ "'asc\\u0000'",
		    "Expected one of the allowed values (allowed: asc, desc, \"\". Nearest: asc)" },
		{ "1", "Expected one of the allowed values (allowed: asc, desc, \"\")" },
		{ 0 },
	};

	expect_values((struct arg){ .choices = NAMES("asc", "desc", "") }, rows);
}

Test(args, a_scalar_is_never_converted)
{
	static const struct row rows[] = {
		{ "'7'", "'7'" },
		{ "'null'", "'null'" },
		{ "'[1]'", "'[1]'" },
		{ "7.0", "7.0" },
		{ "9007199254740993", "9007199254740993" },
		{ "true", "true" },
		{ "null", "null" },
		{ "-1e400", "Expected a finite number" },
		{ "'\\ud800'", SURROGATE },
		{ "['East']", "Expected a string, number, boolean or null" },
		{ "{}", "Expected a string, number, boolean or null" },
		{ 0 },
	};

	expect_values((struct arg){ .type = ARG_SCALAR }, rows);
}

Test(args, an_identifier_is_an_integer_or_stays_a_string)
{
	static const struct row lenient[] = {
		{ "7.0", "7" },
		{ "'7'", "'7'" },
		{ "true", "1" },
		{ "2.5", "Expected an integer without a fractional part" },
		{ "'\\ud800'", SURROGATE },
		{ "[7]", NOT_IDENTIFIER },
		{ "null", NOT_IDENTIFIER },
		{ 0 },
	};
	static const struct row strict[] = {
		{ "7", "7" },
		{ "true", NOT_IDENTIFIER },
		{ "7.0", "Expected an integer" },
		{ "null", "null" },
		{ 0 },
	};

	expect_values((struct arg){ .type = ARG_IDENTIFIER }, lenient);
	expect_values(
	    (struct arg){ .type = ARG_IDENTIFIER, .flags = ARG_STRICT | ARG_NULLABLE }, strict);
}

Test(args, a_list_may_come_as_text_unless_strict)
{
	static const struct row commas[] = {
		{ "' a, b c ,,'", "['a','b c']" },
		{ "' [\\'a,b\\']'", "['a,b']" },
		{ "''", "[]" },
		{ "'[\\'a\\', '", "Expected a list" },
		{ "{}", "Expected a list" },
		{ 0 },
	};
	static const struct row plain[] = {
		{ "'[\\'a\\']'", "['a']" },
		{ "'a, b'", "Expected a list" },
		{ "'\\'[]\\''", "Expected a list" },
		{ 0 },
	};
	static const struct row strict[] = {
		{ "['a','b']", "['a','b']" },
		{ "'[\\'a\\']'", "Expected a list" },
		{ "null", "Expected a list" },
		{ "[]", "Too few items for the allowed minimum (1)" },
		{ "[1,2,3]", "Too many items for the allowed maximum (2)" },
		{ 0 },
	};
	struct arg bounded = { .type = ARG_LIST, .min = 1, .max = 2 };

	expect_values((struct arg){ .type = ARG_LIST, .flags = ARG_COMMA_LIST }, commas);
	expect_values((struct arg){ .type = ARG_LIST }, plain);
	bounded.flags = ARG_STRICT | ARG_HAS_MIN | ARG_HAS_MAX;
	expect_values(bounded, strict);
}

Test(args, the_clean_copy_has_the_declared_keys_that_were_sent)
{
	static const struct row rows[] = {
		{ "{'request':{}}", "{'request':{}}" },
		{ "{'request':{'use_cache':0}}", "{'request':{'use_cache':false}}" },
		{ "{'request':{'dashboard_id':'2','id':2}}", "{'request':{'identifier':2}}" },
		{ "{'request':{'id':null,'identifier':1}}", "{'request':{'identifier':1}}" },
		{ "{'request':{'id':1,'identifier':null}}", "{'request':{'identifier':1}}" },
		{ "{'request':{'state':{'a':['\\ud800']}}}",
		    "{'request':{'state':{'a':['\\ud800']}}}" },
		{ "{'request':'{\\'id\\':7,\\'state\\':\\'{}\\'}'}",
		    "{'request':{'identifier':7,'state':{}}}" },
		{ 0 },
	};

	expect_calls(wrapped, rows);
}

Test(args, arguments_are_an_object_or_absent)
{
	static const struct row rows[] = {
		{ "{}", "{}" },
		{ "null", "{}" },
		{ "[]", "arguments: Expected an object" },
		{ "'{}'", "arguments: Expected an object" },
		{ "{'request':{}}", "[field]: Unexpected argument (allowed: none)" },
		{ 0 },
	};

	expect_calls(NULL, rows);
	cr_expect_str_eq(outcome_of(NULL, NULL), "{}");
	cr_expect_str_eq(outcome_of(wrapped, NULL), "request: Field required");
}

Test(args, a_field_outside_the_wrapper_gets_a_hint)
{
	static const struct row rows[] = {
		{ "{'identifier':7}", "request: Field required; request.identifier: " MISPLACED },
		{ "{'dashboard_id':7,'request':{}}", "request.dashboard_id: " MISPLACED },
		{ "{'request':{},'filter_id':'x'}",
		    "[field]: Unexpected argument (allowed: request)" },
		{ "{'request':{},'Identifier':7}",
		    "[field]: Unexpected argument (allowed: request)" },
		{ 0 },
	};

	expect_calls(wrapped, rows);
}

Test(args, faults_come_in_the_tables_order_with_unknown_keys_masked)
{
	static const struct row rows[] = {
		{ "{'request':'oops'}", "request: Expected an object" },
		{ "{'request':{'columns':['a',1],'id':{}}}",
		    "request.identifier: " NOT_IDENTIFIER
		    "; request.columns.1: Expected a string" },
		{ "{'request':{'probes':[{'filter_id':'a'},{'state':1}]}}",
		    "request.probes.1.filter_id: Field required; "
		    "request.probes.1.[field]: Unexpected field (allowed: filter_id, search, exact)" },
		{ "{'request':{'other':1,'more':2}}",
		    "request.[field]: Unexpected field (allowed: identifier, state, columns, probes); "
		    "request.[field]: Unexpected field" },
		{ "{'request':{'dashboard_id':3,'id':2}}",
		    "request.identifier: Also given as dashboard_id, with another value; send one" },
		{ "{'request':{'probes':['{}']}}", "request.probes.0: Expected an object" },
		{ 0 },
	};

	expect_calls(wrapped, rows);
}

Test(args, a_check_is_reported_on_the_enclosing_value_once_its_members_are_valid)
{
	static const struct row rows[] = {
		{ "{'request':{'probes':[{'filter_id':'a','search':'','exact':null}]}}",
		    "request.probes.0: " TWO_PROBES },
		{ "{'request':{'probes':[{'filter_id':1,'search':'','exact':null}]}}",
		    "request.probes.0.filter_id: Expected a string" },
		{ "{'request':{'state':1,'probes':[{'filter_id':'a','search':'','exact':1}]}}",
		    "request.state: Expected an object; request.probes.0: " TWO_PROBES },
		{ 0 },
	};

	expect_calls(wrapped, rows);
}

Test(args, a_path_is_cut_at_eight_segments_and_masked_from_a_long_one)
{
	static const struct arg lists = { .name = "v", .type = ARG_LIST, .item = &lists };
	char name[66] = "";
	const struct arg fields[] = { { .name = name, .type = ARG_LIST }, { 0 } };
	struct json *arguments = json_new_object(test_arena());

	cr_expect_str_eq(outcome_of(FIELDS(lists), test_json("{'v':[[],[[[[[[[[[1]]]]]]]]]]}")),
	    "v.1.0.0.0.0.0.0: Expected a list");

	memset(name, 'n', 64);
	json_put(arguments, name, test_json("[1]"));
	cr_expect_str_eq(outcome_of(fields, arguments),
	    arena_printf(test_arena(), "%s.0: Expected a string", name));
	json_remove(arguments, name);
	name[64] = 'n';
	json_put(arguments, name, test_json("[1]"));
	cr_expect_str_eq(outcome_of(fields, arguments), "[field].[field]: Expected a string");
}

static size_t items_checked;

static const char *
count_and_fail(struct arena *arena UNUSED, const struct json *clean UNUSED)
{
	items_checked++;
	return "send another";
}

static const char *
faults_of_bad_items(size_t count)
{
	static const struct arg item = { .type = ARG_OBJECT, .check_members = count_and_fail };
	struct json *arguments = json_new_object(test_arena());
	struct json *list = json_put_array(arguments, "v");

	while (count-- > 0)
		json_push_object(list);
	items_checked = 0;
	return outcome_of(FIELDS({ .name = "v", .type = ARG_LIST, .item = &item }), arguments);
}

Test(args, eight_faults_are_shown_and_work_stops_past_128)
{
	const char *eight = faults_of_bad_items(8);
	const char *more =
	    arena_printf(test_arena(), "%s; Additional validation errors omitted", eight);
	const char *too_many = "arguments: Invalid arguments; check the input schema";

	cr_expect(str_ends(str_from(eight), "; v.7: Invalid value; send another"), "%s", eight);
	cr_expect_str_eq(faults_of_bad_items(9), more);
	cr_expect_str_eq(faults_of_bad_items(128), more);
	cr_expect_str_eq(faults_of_bad_items(129), too_many);
	cr_expect_str_eq(faults_of_bad_items(10000), too_many);
	cr_expect_eq(items_checked, 129);
}

Test(args, a_schema_leaves_out_aliases_and_unlisted_fields)
{
	cr_expect_str_eq(test_json_text(args_schema(test_arena(), wrapped)),
	    "{'type':'object','properties':{'request':{'type':'object','properties':{"
	    "'identifier':{'anyOf':[{'type':'integer'},{'type':'string'}]},"
	    "'state':{'type':'object'},"
	    "'columns':{'type':'array','items':{'type':'string'}},"
	    "'probes':{'type':'array','items':{'type':'object','properties':{"
	    "'filter_id':{'type':'string'},'search':{'type':'string'},"
	    "'exact':{'anyOf':[{'type':'string'},{'type':'number'},{'type':'boolean'},"
	    "{'type':'null'}]}},'required':['filter_id'],'additionalProperties':false}}},"
	    "'additionalProperties':false}},"
	    "'required':['request']}");
	cr_expect_str_eq(test_json_text(args_schema(test_arena(), NULL)),
	    "{'type':'object','properties':{},'additionalProperties':false}");
}

Test(args, a_schema_states_bounds_and_choices_but_no_null)
{
	const struct {
		struct arg field;
		const char *schema;
	} rows[] = {
		{ { .type = ARG_INTEGER, .flags = ARG_HAS_MIN | ARG_NULLABLE },
		    "{'type':'integer','minimum':0}" },
		{ { .type = ARG_NUMBER, .flags = ARG_HAS_MAX, .max = 9 },
		    "{'type':'number','maximum':9}" },
		{ { .flags = ARG_HAS_MIN | ARG_HAS_MAX, .min = 1, .max = 2 },
		    "{'type':'string','minLength':1,'maxLength':2}" },
		{ { .choices = NAMES("a", "b") }, "{'type':'string','enum':['a','b']}" },
		{ { .type = ARG_LIST, .flags = ARG_HAS_MIN | ARG_HAS_MAX, .min = 1, .max = 20 },
		    "{'type':'array','items':{'type':'string'},'minItems':1,'maxItems':20}" },
		{ { .type = ARG_BOOLEAN, .description = "Why" },
		    "{'type':'boolean','description':'Why'}" },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		struct arg fields[] = { rows[i].field, { 0 } };
		const struct json *schema;

		fields[0].name = "v";
		schema = json_get(json_get(args_schema(test_arena(), fields), "properties"), "v");
		cr_expect_str_eq(test_json_text(schema), rows[i].schema, "%s", rows[i].schema);
	}
}

Test(args, a_mistyped_name_gets_the_nearest_or_else_the_list)
{
	static const struct {
		const char *typed, *known, *said;
	} rows[] = {
		{ "regoin", "['city','region','regions']", " (nearest: region)" },
		{ "REGION", "['regions','region']", " (nearest: region)" },
		{ "q5", "['q1','q2','q3','q4']", " (nearest: q1, q2, q3)" },
		{ "date", "['city','order_date']", " (nearest: order_date)" },
		{ "x", "['y',7,'']", " (available: y, 7, \"\")" },
		{ "zone", "[]", " (available: none)" },
	};
	struct json *many = json_new_array(test_arena());

	for (size_t i = 0; i < nitems(rows); i++)
		cr_expect_str_eq(
		    suggest_names(test_arena(), str_from(rows[i].typed), test_json(rows[i].known)),
		    rows[i].said, "%s", rows[i].typed);
	for (int64_t n = 1; n <= 42; n++)
		json_push(many, json_int(test_arena(), n));
	cr_expect(str_ends(str_from(suggest_list(test_arena(), many)), ", 39, 40 and 2 more"));
}
