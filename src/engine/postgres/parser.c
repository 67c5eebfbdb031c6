#include <ctype.h>
#include <string.h>

#include <pg_query.h>
#include <pg_query/pg_query.pb-c.h>

#include "base/yield.h"
#include "engine/postgres/parser.h"
#include "loop/fiber.h"

#define STACK_SIZE ((size_t)32 * 1024 * 1024)
#define TREE_DEPTH_MAX 1000
#define MESSAGE_MAX_CHARACTERS 300

struct parse_job {
	const char *text;
	void (*visit)(const struct json *, void *);
	void *arg;
	struct syntax_error *error;
	bool parsed;
};

static void
note_error(struct syntax_error *out, const PgQueryError *error)
{
	if (out == NULL || error == NULL)
		return;
	out->message = arena_cstr(
	    out->arena, str_first_characters(str_from(error->message), MESSAGE_MAX_CHARACTERS));
	out->position = (size_t)error->cursorpos;
}

bool
parser_scan(struct arena *arena, struct str text, struct tokens *tokens)
{
	return parser_scan_locating(arena, text, tokens, NULL);
}

bool
parser_scan_locating(
    struct arena *arena, struct str text, struct tokens *tokens, struct syntax_error *error)
{
	PgQueryScanResult result = pg_query_scan(text.ptr);
	bool scanned = result.error == NULL;

	*tokens = (struct tokens){ 0 };
	note_error(error, result.error);
	if (scanned) {
		PgQuery__ScanResult *scan = must(pg_query__scan_result__unpack(
		    NULL, result.pbuf.len, (const uint8_t *)result.pbuf.data));

		tokens->items = arena_array(arena, scan->n_tokens, sizeof(*tokens->items));
		for (size_t i = 0; i < scan->n_tokens; i++) {
			const PgQuery__ScanToken *t = scan->tokens[i];

			if (t->token != PG_QUERY__TOKEN__SQL_COMMENT &&
			    t->token != PG_QUERY__TOKEN__C_COMMENT)
				tokens->items[tokens->count++] =
				    (struct token){ t->token, (size_t)t->start, (size_t)t->end };
		}
		pg_query__scan_result__free_unpacked(scan, NULL);
	}
	pg_query_free_scan_result(result);
	return scanned;
}

static bool
continues_name(char byte)
{
	return isalnum((unsigned char)byte) || byte == '_' || byte == '$' || (byte & 0x80) != 0;
}

struct str
parser_blank_newer_numbers(struct arena *arena, struct str text)
{
	char *copy = arena_cstr(arena, text);

	for (char *at = copy; *at != '\0'; at++) {
		size_t len;

		if (!isdigit((unsigned char)*at) || (at > copy && continues_name(at[-1])))
			continue;
		if (at[0] == '0' && at[1] != '\0' && strchr("xXoObB", at[1]) != NULL)
			len = 2 + strspn(at + 2, "0123456789abcdefABCDEF_");
		else
			len = strspn(at, "0123456789_");
		memset(at, '0', len);
	}
	return (struct str){ copy, text.len };
}

static void
parse(void *arg)
{
	struct parse_job *job = arg;
	struct arena *scratch = arena_new();
	PgQueryParseResult result = pg_query_parse(job->text);
	const struct json *tree = json_read_within(scratch, str_from(result.parse_tree),
	    (struct json_limits){ TREE_DEPTH_MAX, JSON_MAX_VALUES, JSON_MAX_VALUES }, NULL);
	const struct json *statements = json_get(tree, "stmts");

	note_error(job->error, result.error);
	job->parsed = result.error == NULL && (tree == NULL || json_count(statements) == 1);
	if (job->parsed)
		job->visit(json_get(json_at(statements, 0), "stmt"), job->arg);
	pg_query_free_parse_result(result);
	arena_free(scratch);
}

static void
pause_parsing(void *stack)
{
	fiber_pause(stack);
}

bool
parser_visit(const char *text, void (*visit)(const struct json *, void *), void *arg)
{
	return parser_visit_locating(text, visit, arg, NULL);
}

/* The deep stack hands each yield on to its task, so another parse may need a second stack. */
bool
parser_visit_locating(const char *text, void (*visit)(const struct json *, void *), void *arg,
    struct syntax_error *error)
{
	static struct fiber *spare;
	struct fiber *stack = spare != NULL ? spare : fiber_new(STACK_SIZE);
	struct parse_job job = { .text = text, .visit = visit, .arg = arg, .error = error };
	struct yielder parsing = { pause_parsing, stack, true };

	spare = NULL;
	fiber_assign(stack, parse, &job);
	for (bool has_ended = false; !has_ended;) {
		struct yielder *task;

		yield_if_allowed();
		task = yield_switch(&parsing);
		has_ended = fiber_resume(stack);
		yield_switch(task);
	}
	if (spare != NULL)
		fiber_free(spare);
	spare = stack;
	return job.parsed;
}

struct str
parser_name_at(const struct json *names, size_t index)
{
	return json_get_str(json_get(json_at(names, index), "String"), "sval");
}

struct str
parser_builtin_name(const struct json *names)
{
	if (json_count(names) == 2 && str_is(parser_name_at(names, 0), "pg_catalog"))
		return parser_name_at(names, 1);
	return json_count(names) == 1 ? parser_name_at(names, 0) : STR_NONE;
}
