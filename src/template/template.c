#include <stdlib.h>

#include "template/renders.h"
#include "template/template.h"
#include "template/workers.h"

#define RENDERS_MAX_BYTES ((size_t)8 * 1024 * 1024)
#define MAX_QUESTIONS 64
#define MAX_ERROR_CHARACTERS 400

struct templates {
	struct workers *workers;
	struct cache *renders;
};

struct templates *
templates_new(struct arena *arena, struct reactor *reactor, const struct template_options *options)
{
	struct templates *templates = ARENA_NEW(arena, struct templates);

	templates->renders = cache_new(arena, "templates", RENDERS_MAX_BYTES, free);
	templates->workers = workers_new(arena, reactor, options);
	return templates;
}

bool
template_has_markup(struct str text)
{
	return str_contains(text, "{{") || str_contains(text, "{%") || str_contains(text, "{#");
}

static struct rendering
failure(struct arena *arena, enum error_code code, struct str message)
{
	return (struct rendering){ .error = { code,
				       .for_log = arena_cstr(arena,
					   str_first_characters(message, MAX_ERROR_CHARACTERS)) } };
}

static struct rendering
read_outcome(struct arena *arena, const struct json *message)
{
	struct str error = json_get_str(message, "error");
	struct rendering rendering = {
		.text = json_get_str(message, "text"),
		.read_columns = json_get(message, "read"),
		.removed_columns = json_get(message, "removed"),
	};

	if (error.ptr != NULL)
		return failure(arena,
		    json_is_true(json_get(message, "unknown")) ? ERROR_NEEDS_SUPERSET :
								 ERROR_DEFINITION,
		    error);
	if (rendering.text.ptr == NULL || !json_is(rendering.read_columns, JSON_ARRAY) ||
	    !json_is(rendering.removed_columns, JSON_ARRAY))
		return failure(
		    arena, ERROR_DEFINITION, STR("the template worker's reply is incomplete"));

	/* It would end the SQL early, and what follows may be a row rule. */
	if (str_has_nul(rendering.text))
		return failure(arena, ERROR_DEFINITION, STR("the template's output holds a NUL"));
	return rendering;
}

/* A worker abandons the render to ask a question, and starts over with the answers so far. */
struct rendering
template_render(struct templates *templates, struct task *task, struct arena *arena,
    const struct template_job *job)
{
	struct json *request = json_new_object(arena),
		    *answers = json_put_array(request, "answers");
	const struct json *remembered = renders_recall(templates->renders, arena, job);
	int64_t allowed_ms = WORKERS_RENDER_MS;

	if (remembered != NULL)
		return read_outcome(arena, remembered);
	if (!str_is_utf8(job->text))
		return failure(arena, ERROR_DEFINITION, STR("the template is not UTF-8"));
	json_put_str(request, "text", job->text);
	json_put(request, "context", job->context);
	for (;;) {
		struct workers_reply reply = workers_ask(
		    templates->workers, task, arena, job->user, job->is_guest, request, allowed_ms);
		const struct json *question = json_get(reply.message, "question"), *answer;
		const char *error = "a macro of the template has no answer";
		struct json *pair;

		if (reply.error.code != ERROR_NONE)
			return failure(arena, reply.error.code, str_from(reply.error.for_log));
		if (question == NULL) {
			renders_keep(templates->renders, arena, job, reply.message);
			return read_outcome(arena, reply.message);
		}
		if (json_count(answers) == MAX_QUESTIONS)
			return failure(arena, ERROR_DEFINITION,
			    STR("the template asks for too many datasets, metrics and time ranges"));
		if ((answer = job->resolve(job->arg, question, &error)) == NULL)
			return failure(arena, ERROR_NEEDS_SUPERSET, str_from(error));
		pair = json_push_object(answers);
		json_put(pair, "question", question);
		json_put(pair, "answer", answer);
		allowed_ms -= reply.elapsed_ms;
	}
}
