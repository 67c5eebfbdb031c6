#include "template/workers.h"
#include "loop/fair_queue.h"
#include "process/child.h"

/* worker.py as a C string.  It reaches Python through the pipe, so there is no file to find. */
EMBED_TEXT(worker_source, "template/worker.py");

struct worker_slot {
	struct child *child; /* NULL until first needed */
	bool taken;
};

struct workers {
	struct reactor *reactor;
	const struct template_options *options;
	struct worker_slot *slots;
	struct fair_queue queue;
};

static const char interrupted[] = "the call ended before its template was rendered";

static void
stop_workers(void *arg)
{
	struct workers *workers = arg;

	for (int64_t i = 0; i < workers->options->workers; i++)
		child_free(workers->slots[i].child);
}

struct workers *
workers_new(struct arena *arena, struct reactor *reactor, const struct template_options *options)
{
	struct workers *workers = ARENA_NEW(arena, struct workers);

	workers->reactor = reactor;
	workers->options = options;
	workers->slots = arena_array(arena, (size_t)options->workers, sizeof(*workers->slots));
	fair_queue_init(&workers->queue,
	    (struct fair_queue_limits){ (size_t)options->workers, WORKERS_QUEUE_LENGTH,
		WORKERS_QUEUE_MS, true, "templates" });
	arena_defer(arena, stop_workers, workers);
	return workers;
}

static bool
slot_is_ready(struct worker_slot *slot)
{
	return slot->child != NULL && child_is_running(slot->child);
}

/* The queue admits no more tasks than there are slots.  Prefer an idle worker to a new one. */
static struct worker_slot *
find_free_slot(struct workers *workers)
{
	struct worker_slot *found = workers->slots;

	for (struct worker_slot *slot = found; slot < workers->slots + workers->options->workers;
	     slot++) {
		if (!slot->taken && slot_is_ready(slot))
			return slot;
		if (found->taken)
			found = slot;
	}
	return found;
}

/* Send the text and read one line.  On failure the worker is killed, and the cause returned. */
static const char *
converse(struct child *child, struct task *task, struct str text, struct buf *line, int64_t until)
{
	enum child_io outcome = child_write(child, task, text, until);
	struct str words;

	while (outcome == CHILD_DONE && line->len <= WORKERS_LINE_BYTES) {
		outcome = child_read(child, task, line, until);
		if (outcome == CHILD_DONE && line->data[line->len - 1] == '\n')
			return NULL;
	}
	child_kill(child);
	if (outcome == CHILD_INTERRUPTED)
		return interrupted;
	if (outcome == CHILD_TIMED_OUT)
		return "the template worker took too long, and was stopped";
	if (outcome == CHILD_DONE)
		return "the template worker's reply is too long";
	words = child_stderr_tail(child, line->arena);
	return arena_printf(line->arena, "the template worker ended%s%.*s",
	    words.len > 0 ? ": " : "", STR_ARG(words));
}

static const char *
start_worker(
    struct workers *workers, struct worker_slot *slot, struct task *task, struct arena *arena)
{
	struct str source = str_from(worker_source);
	const char *loader = arena_printf(
	    arena, "import sys; exec(sys.stdin.buffer.read(%zu)) # facetd template", source.len);
	const char *argv[] = { workers->options->python, "-IB", "-Wignore", "-c", loader, NULL };
	struct child_options options = { argv, workers->options->secret_paths, WORKERS_MEMORY };
	int64_t until = clock_ms() + WORKERS_START_MS;
	struct buf greeting = { .arena = arena };
	const char *error;

	if (slot->child != NULL && !child_await_end(slot->child, task, until))
		return task_is_interrupted(task) ? interrupted : "the one before it has not ended";
	child_free(slot->child);
	if ((slot->child = child_start(workers->reactor, arena, &options, &error)) == NULL)
		return error;
	error = converse(slot->child, task, source, &greeting, until);

	/* Complaints that did not stop it are not to be taken for the cause of a later end. */
	child_stderr_tail(slot->child, arena);
	return error;
}

static struct workers_reply
ask(struct child *child, struct task *task, struct arena *arena, struct str request,
    int64_t allowed_ms)
{
	struct buf line = { .arena = arena };
	int64_t start = clock_ms();
	struct workers_reply reply = { .error.code = ERROR_DEFINITION };

	if ((reply.error.for_log = converse(child, task, request, &line, start + allowed_ms)) !=
	    NULL)
		return reply;
	reply.elapsed_ms = clock_ms() - start;
	if ((reply.message = json_read(arena, buf_str(&line), NULL)) == NULL)
		reply.error.for_log = "the template worker's reply is not JSON";
	else
		reply.error.code = ERROR_NONE;
	if (reply.message == NULL || json_is_true(json_get(reply.message, "spent")))
		child_kill(child);
	return reply;
}

static struct workers_reply
ask_in_slot(struct workers *workers, struct task *task, struct arena *arena, struct str line,
    int64_t allowed_ms)
{
	struct worker_slot *slot = find_free_slot(workers);
	struct workers_reply reply = { 0 };
	const char *error = NULL;

	slot->taken = true;
	if (slot_is_ready(slot) || (error = start_worker(workers, slot, task, arena)) == NULL)
		reply = ask(slot->child, task, arena, line, allowed_ms);
	else
		reply.error = (struct error){ ERROR_NEEDS_SUPERSET,
			.for_log = arena_printf(arena, "cannot start %s for templates: %s",
			    workers->options->python, error) };
	slot->taken = false;
	return reply;
}

struct workers_reply
workers_ask(struct workers *workers, struct task *task, struct arena *arena, struct str user,
    bool is_guest, const struct json *request, int64_t allowed_ms)
{
	struct workers_reply reply = { .error = { ERROR_DEFINITION,
					   .for_log =
					       "the template and its context are too long" } };
	struct buf line = { .arena = arena };
	struct user_queue *user_queue;

	json_write(&line, request);
	buf_putc(&line, '\n');
	if (line.len > WORKERS_LINE_BYTES)
		return reply;
	user_queue =
	    fair_queue_enter(&workers->queue, task, user, is_guest ? JOB_GUEST : JOB_SHORT);
	if (task_is_interrupted(task))
		reply.error.for_log = interrupted;
	else if (user_queue == NULL)
		reply.error =
		    (struct error){ ERROR_BUSY, .for_log = "no template worker came free" };
	else
		reply = ask_in_slot(workers, task, arena, buf_str(&line), allowed_ms);
	if (user_queue != NULL)
		fair_queue_leave(&workers->queue, user_queue);
	return reply;
}
