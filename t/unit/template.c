#include <string.h>
#include <sys/stat.h>

#include "template/template.h"
#include "template/workers.h"

#include "scratch.h"
#include "support.h"

static const char context_text[] =
    "{'time_range': 'Last week', 'literals': {'date': 'TO_DATE(\\u0027{}\\u0027, \\u0027YYYY-MM-DD\\u0027)',"
    "  'timestamp': 'TO_TIMESTAMP(\\u0027{}\\u0027, \\u0027YYYY-MM-DD HH24:MI:SS.US\\u0027)'},"
    " 'user': {'id': 7, 'username': 'o\\u0027neil', 'email': '', 'roles': ['b', 'a'],"
    "  'rls_rules': []},"
    " 'url_params': {'q': 'it\\u0027s 5% \\\\', 'code': '{{ 1 + 3 }}', 'nul': 'a\\u0000'},"
    " 'variables': {'row_limit': 1000, 'from_dttm': null, 'columns': ['city'], 'metric': 1},"
    " 'release': {'escaped_val': true, 'null_filters': false},"
    " 'column_types': {'day': 'DATE'},"
    " 'filters': [{'col': 'city', 'op': 'IN', 'val': ['Krak\\u00f3w', 'o\\u0027k']},"
    "  {'col': 'city', 'op': 'not in', 'val': '{{ 1 + 3 }}'},"
    "  {'col': 'zero', 'op': '==', 'val': 0},"
    "  {'col': 'n', 'op': 'IN', 'val': [9007199254740993, 0.12345678901234567890123, 2.50]},"
    "  {'col': 'day', 'op': 'TEMPORAL_RANGE', 'val': 'until'}]}";

static const char *const no_secrets[] = { NULL };
static struct template_options options = { "/usr/bin/python3", 1, no_secrets };
static struct reactor *reactor;
static struct arena *owner;
static struct templates *templates;

static void
set_up(void)
{
	scratch_make();
	reactor = reactor_new(REACTOR_SOCKETS);
	owner = arena_new();
}

static void
tear_down(void)
{
	arena_free(owner);
	reactor_free(reactor);
	scratch_remove();
}

TestSuite(template, .init = set_up, .fini = tear_down, .timeout = 60);

struct call {
	const char *text;
	struct task *task; /* NULL once it has ended */
	struct rendering out;
	int questions;
};

static void run_call(struct task *, void *);

/* Echoes the question, but for time ranges and two metrics. */
static const struct json *
resolve(void *arg, const struct json *question, const char **fault)
{
	struct call *call = arg, inner = { .text = "{{ 6 * 7 }}" };

	call->questions++;
	if (json_is_text(json_get(question, "text"), "until"))
		return test_json("[null, '2024-03-01T00:00:00']");
	if (json_is_text(json_get(question, "macro"), "time_range"))
		return test_json("['2024-01-01T00:00:00', '2024-01-08T12:30:00']");
	if (json_is_text(json_get(question, "name"), "missing")) {
		*fault = "no such metric";
		return NULL;
	}
	if (json_is_text(json_get(question, "name"), "nested")) {
		run_call(call->task, &inner);
		return json_string(test_arena(), inner.out.text);
	}
	return json_string(test_arena(), str_from(test_json_text(question)));
}

static void
run_call(struct task *task, void *arg)
{
	struct call *call = arg;
	struct template_job job = { .text = str_from(call->text),
		.user = str_from(call->text),
		.context = test_json(context_text),
		.resolve = resolve,
		.arg = call };

	if (templates == NULL)
		templates = templates_new(owner, reactor, &options);
	call->task = task;
	call->out = template_render(templates, task, test_arena(), &job);
	call->task = NULL;
}

static void
begin(struct call *call, const char *text)
{
	*call = (struct call){ .text = text };
	call->task = task_spawn(reactor, run_call, call);
}

static struct rendering
finish(struct call *call)
{
	while (call->task != NULL)
		event_base_loop(reactor->base, EVLOOP_ONCE);
	return call->out;
}

static struct rendering
render(const char *text)
{
	struct call call;

	begin(&call, text);
	return finish(&call);
}

static void
expect_text(const char *text, const char *expected)
{
	struct rendering out = render(text);

	cr_expect(out.error.for_log == NULL && str_is(out.text, expected), "%s gave %.*s (%s)",
	    text, STR_ARG(out.text), out.error.for_log != NULL ? out.error.for_log : "no fault");
}

static void
expect_fault(const char *text, const char *cause)
{
	struct rendering out = render(text);

	cr_assert_not_null(out.error.for_log, "%s gave %.*s", text, STR_ARG(out.text));
	cr_expect_not_null(strstr(out.error.for_log, cause), "%s: %s", text, out.error.for_log);
	cr_expect(out.error.code != ERROR_BUSY && out.text.ptr == NULL &&
		strlen(out.error.for_log) <= 400,
	    "%s", text);
}

#define ENDLESS "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}"

Test(template, markup_is_any_of_three_openings)
{
	cr_expect(template_has_markup(STR("a {{")));
	cr_expect(template_has_markup(STR("{% if")));
	cr_expect(template_has_markup(STR("a {# b #}")));
	cr_expect_not(template_has_markup(STR("'{a}' = '{ {' || '}}' || '{")));
}

Test(template, macros_answer_as_supersets_do)
{
	static const char *const rows[][2] = {
		{ "{# nothing #}", "" },
		{ "{{ row_limit }} {{ from_dttm }} {{ columns }}\r\n<\n", "1000 None ['city']\n<" },
		{ "{{ current_user_id() }} {{ current_username(add_to_cache_keys=False) }}",
		    "7 o'neil" },
		{ "{{ current_user_email() }} {{ current_user_rls_rules() }}", "None None" },
		{ "{{ current_user_roles() | where_in }}", "('a', 'b')" },
		{ "{{ cache_key_wrapper((1, 'a')) }}", "[1, 'a']" },
		{ "{{ url_param('q') }}", "it''s 5% \\" },
		{ "{{ url_param('q', escape_result=False) }}", "it's 5% \\" },
		{ "{{ url_param('x') }} {{ url_param('x', \"'\") }}", "None ''" },
		{ "{{ url_param('code') }}", "{{ 1 + 3 }}" },
		{ "{{ filter_values('city') | where_in }}", "('Kraków', 'o''k', '{{ 1 + 3 }}')" },
		{ "{{ filter_values('zero') }} {{ filter_values('x', 'd') }}", "[] ['d']" },
		{ "{{ get_filters('city')[1] }}",
		    "{'op': 'NOT IN', 'col': 'city', 'val': ['{{ 1 + 3 }}']}" },
		{ "{{ get_filters('city')[0].escaped_val[1] }}", "o''k" },
		{ "{{ get_filters('city')[0].val.pop() }} {{ get_filters('city')[0].val[1] }}",
		    "o'k o'k" },
		{ "{{ ['5%\\\\', -2.5, true, none] | where_in }}", "('5%\\', -2.5, true, NULL)" },
		{ "{{ [] | where_in }} {{ [] | where_in(default_to_none=True) }}", "() None" },
		{ "{{ filter_values('n') | where_in }}",
		    "(9007199254740993, 0.12345678901234567890123, 2.5)" },
		{ "{{ filter_values('n') }} {{ filter_values('n')[1] }}",
		    "[9007199254740993, 0.12345678901234567890123, 2.5] 0.12345678901234567890123" },
		{ "{{ {'b': [1], 'a': none} | tojson }}", "{\"a\": null, \"b\": [1]}" },
		{ "{{ (\"'2024-02-03 04:05:06'\" | to_datetime).strftime('%d/%m') }}", "03/02" },
		{ "{{ '2024' | to_datetime(format='%Y') }} {{ none | to_datetime }}",
		    "2024-01-01 00:00:00 None" },
		{ "{% set t = get_time_filter() %}{{ t.time_range }} {{ t.from_expr }}",
		    "Last week None" },
		{ "{{ get_time_filter(target_type='TIMESTAMP').to_expr }}",
		    "TO_TIMESTAMP('2024-01-08 12:30:00.000000', 'YYYY-MM-DD HH24:MI:SS.US')" },
		{ "{{ get_time_filter('x', 'until', strftime='%Y%m%d').to_expr }}", "20240108" },
		{ "{% set t = get_time_filter('day') %}{{ t.from_expr }} {{ t.to_expr }}",
		    "None TO_DATE('2024-03-01', 'YYYY-MM-DD')" },
		{ "{{ dataset('3', columns=('a',)) }}",
		    "{'macro':'dataset','id':3,'include_metrics':false,'columns':['a']}" },
		{ "{{ metric('m') }}", "{'macro':'metric','name':'m','id':null}" },
	};

	for (size_t i = 0; i < nitems(rows); i++)
		expect_text(rows[i][0], rows[i][1]);
}

Test(template, names_of_the_templates_own_are_known)
{
	static const char *const rows[][2] = {
		{ "{% if from_dttm %}{% set a = 1 %}{% else %}{% set a = 2 %}{% endif %}{{ a }}",
		    "2" },
		{ "{% for a, b in [(1, 2)] %}{{ a + b }} {{ loop.last }}{% endfor %}", "3 True" },
		{ "{% macro m(a, b) %}{{ a }} {{ b is defined }} {{ varargs }}{% endmacro %}{{ m(1) }}",
		    "1 False ()" },
		{ "{% set n = namespace(a=1) %}{% set n.a = 2 %}{{ n.a }} {{ dict(n=1) }}",
		    "2 {'n': 1}" },
		{ "{{ columns[5] | default('d') }}{{ 1 if from_dttm }}{{ [] | first is defined }}",
		    "dFalse" },
		{ "{{ {}.a }}", "{{ no such element: dict object['a'] }}" },
	};

	for (size_t i = 0; i < nitems(rows); i++)
		expect_text(rows[i][0], rows[i][1]);
}

Test(template, a_fault_names_its_cause)
{
	static const char *const rows[][2] = {
		{ "{{ tenant }}", "unknown name 'tenant'" },
		{ "{% if tenant is defined %}a{% endif %}", "unknown name 'tenant'" },
		{ "{{ tenant | default(1) }}", "unknown name 'tenant'" },
		{ "{% if false %}{{ can_view(1) }}{% endif %}", "unknown name 'can_view'" },
		{ "{% set tenant = tenant | default(0) %}", "unknown name 'tenant'" },
		{ "{% if from_dttm %}{% set a = 1 %}{% endif %}{{ a is defined }}",
		    "unknown name 'a'" },
		{ "{% for a in [1] %}{% endfor %}{{ a | default(1) }}", "unknown name 'a'" },
		{ "{% if false %}{{ 1 | mask }}{% endif %}", "unknown filter 'mask'" },
		{ "{{ 1 if true else 1 is staff }}", "unknown test 'staff'" },
		{ "{{ [] | map('mask') | list }}", "unknown filter 'mask'" },
		{ "{{ [] | selectattr('a', 'staff') | list }}", "unknown test 'staff'" },
		{ "{{ 'mask' is filter }}", "unknown filter 'mask'" },
		{ "\n{% if %}", "line 2" },
		{ "{{ 1 / 0 }}", "ZeroDivisionError" },
		{ "{{ url_param.__self__.job }}", "SecurityError" },
		{ "{% include 'other' %}", "no loader" },
		{ "{{ url_param('nul') }}", "NUL" },
		{ "{{ '\\ud800' }}", "UnicodeEncodeError" },
		{ "{{ 1 }}\xff", "not UTF-8" },
		{ "{{ url_param('x', 1) }}", "only escape text" },
		{ "{{ [[1]] | where_in }}", "cannot write this list" },
		{ "{{ [url_param('x', 'nan') | float] | where_in }}", "cannot write this float" },
		{ "{{ filter_values('n') | tojson }}", "would round" },
		{ "{{ dataset('1 x') }}", "whole number" },
		{ "{{ dataset(1, columns=[{}]) }}", "list of names" },
		{ "{{ metric('missing') }}", "no such metric" },
		{ "{% for i in range(65) %}{{ metric('m' ~ i) }}{% endfor %}", "too many" },
		{ "{{ ('x' * 5000) | to_datetime }}", "ValueError" },
		{ "{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}", "RecursionError" },
	};

	for (size_t i = 0; i < nitems(rows); i++)
		expect_fault(rows[i][0], rows[i][1]);
}

Test(template, filter_macros_report_their_columns)
{
	static const char *const rows[][3] = {
		{ "{{ 1 }}", "[]", "[]" },
		{ "{{ filter_values('city') }}{{ get_filters('city') }}", "['city']", "[]" },
		{ "{{ get_filters('city', True) }}", "['city']", "['city']" },
		{ "{{ filter_values('x', remove_filter=True) }}", "['x']", "[]" },
		{ "{{ get_filters('zero', True) }}", "['zero']", "[]" },
		{ "{{ get_time_filter('day', remove_filter=True).to_expr }}", "['day']",
		    "['day']" },
		{ "{{ get_time_filter(remove_filter=True).to_expr }}", "[]", "[]" },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		struct rendering out = render(rows[i][0]);

		cr_assert_null(out.error.for_log, "%s", out.error.for_log);
		cr_expect_str_eq(test_json_text(out.read_columns), rows[i][1], "%s", rows[i][0]);
		cr_expect_str_eq(test_json_text(out.removed_columns), rows[i][2], "%s", rows[i][0]);
	}
}

Test(template, a_question_is_asked_once_and_holds_no_worker)
{
	struct call call;

	begin(&call, "{{ metric('nested') }} {{ metric('nested') }} {{ metric('nested', 2) }}");
	cr_expect(str_is(finish(&call).text, "42 42 42"));
	cr_expect_eq(call.questions, 2);
}

Test(template, a_job_leaves_nothing_for_the_next)
{
	for (int i = 0; i < 2; i++)
		expect_text("{% set a = [] %}{{ a.append(1) or columns.append(1) or a + columns }}",
		    "[1, 'city', 1]");
	expect_text("{% set tenant = 1 %}", "");
	expect_fault("{{ tenant }}", "unknown name");
}

Test(template, a_runaway_fails_alone)
{
	static const char *const rows[][2] = {
		{ ENDLESS, "took too long" },
		{ "{{ 'x' * (1048 * row_limit + 577) }}", "longer than 1048576 bytes" },
		{ "{{ ('x' * row_limit ** 3) | length }}", "too much memory" },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		expect_fault(rows[i][0], rows[i][1]);
		expect_text("{{ 1 + 1 }}", "2");
	}
	cr_expect_eq(render("{{ '\\x01' * (1048 * row_limit + 576) }}").text.len, 1048576);
}

Test(template, other_workers_serve_meanwhile)
{
	struct call stuck;

	options.workers = 2;
	begin(&stuck, ENDLESS);
	expect_text("{{ 1 + 1 }}", "2");
	cr_assert_not_null(stuck.task);
	task_cancel(stuck.task);
	cr_expect_not_null(strstr(finish(&stuck).error.for_log, "the call ended"));
}

Test(template, the_queue_is_bounded_and_can_be_left)
{
	static struct call stuck, waiting[WORKERS_QUEUE_LENGTH];

	expect_text("{{ -1 }}", "-1");
	begin(&stuck, ENDLESS);
	for (size_t i = 0; i < nitems(waiting); i++)
		begin(&waiting[i], arena_printf(test_arena(), "{{ %zu }}", i));
	cr_expect_eq(render("{{ 1 }}").error.code, ERROR_BUSY);

	task_cancel(waiting[0].task);
	cr_expect_neq(finish(&waiting[0]).error.code, ERROR_BUSY);
	cr_expect_not_null(waiting[0].out.error.for_log);
	cr_assert_not_null(stuck.task);

	task_cancel(stuck.task);
	for (size_t i = 1; i < nitems(waiting); i++)
		cr_expect(str_is(finish(&waiting[i]).text, arena_printf(test_arena(), "%zu", i)));
}

Test(template, a_program_that_is_no_worker_is_a_fault)
{
	static const char *const rows[][2] = {
		{ "#!/bin/sh\nexec /usr/bin/python3 -S \"$@\"", "No module named 'jinja2'" },
		{ "#!/bin/sh\necho; while read -r a; do case $a in {*) echo no; esac; done",
		    "not JSON" },
		{ "#!/bin/sh\necho; while read -r a; do case $a in {*) echo {}; esac; done",
		    "incomplete" },
		{ "#!/bin/sh\nwhile :; do printf %9999s; done", "reply is too long" },
		{ "text", "cannot be run: Exec format error" },
	};

	options.python = scratch_path("python");
	expect_fault("{{ 1 }}", "No such file");
	for (size_t i = 0; i < nitems(rows); i++) {
		arena_clear(owner);
		templates = NULL;
		cr_assert_eq(chmod(scratch_write("python", str_from(rows[i][0])), 0700), 0);
		expect_fault("{{ 1 }}", rows[i][1]);
	}
}
