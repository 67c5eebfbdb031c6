/* Each call is one transaction, and locks its organization, so that slugs cannot race. */
#include <time.h>

#include "base/fold.h"
#include "base/uuid.h"
#include "workspaces/slug.h"
#include "workspaces/tasks.h"

#define BATCH_MAX 25
#define TO_SECONDS "%Y-%m-%dT%H:%M:%S"

/* clang-format off */

#define SUMMARY " RETURNING json_build_object('id', t.id, 'slug', t.slug, 'title', t.title)"
#define OUT_SUMMARIES(key) OUT_OBJECT(OUT_LIST(key, \
	OUT_OBJECT(OUT_TEXT("id") "," OUT_TEXT("slug") "," OUT_TEXT("title"))))

/* Items come as JSON objects whose keys are columns. */
static const char create_sql[] =
	"INSERT INTO tasks AS t (organization_id, creator_id, slug, title, title_folded, description,"
	"  description_folded, status_id, priority, assignee_id, labels, estimate, due_date)"
	" SELECT $1, $2, free_slug($1, $3, $4), title, title_folded, description, description_folded,"
	"  status_id, coalesce(priority, 'none'), assignee_id, coalesce(labels, '{}'), estimate, due_date"
	" FROM json_populate_record(NULL::tasks, $5)" SUMMARY;

#define CHANGEABLE \
	" title, title_folded, description, description_folded, status_id, priority, assignee_id," \
	" labels, estimate, due_date, branch, pr_url, deleted_at, is_taken"

static const char update_sql[] =
	"UPDATE tasks t SET (" CHANGEABLE ") = (SELECT" CHANGEABLE " FROM json_populate_record(t, $2))"
	" WHERE t.id = $1" SUMMARY;

static const char comment_sql[] =
	"INSERT INTO comments (organization_id, task_id, author_id, body) VALUES ($1, $2, $3, $4)";

static const char delete_sql[] = "UPDATE tasks SET deleted_at = now() WHERE id = $1";

static const char lock_sql[] = "SELECT 0 FROM organizations WHERE id = $1 FOR NO KEY UPDATE";

static const char find_sql[] =
	"SELECT json_build_object('id', t.id, 'creator', t.creator_id, 'assignee', t.assignee_id,"
	"  'isTaken', t.is_taken)"
	" FROM tasks t WHERE" SQL_IS_TASK " AND ($4 OR t.deleted_at IS NULL)";

static const char member_sql[] =
	"SELECT 0 FROM colleagues WHERE organization_id = $1 AND user_id = $2";

static const char status_sql[] =
	"SELECT to_json(id) FROM statuses WHERE organization_id = $1"
	" AND coalesce(id = $2, type = 'backlog') ORDER BY position, id LIMIT 1";

/* clang-format on */

static const struct {
	const char *key, *column, *folded_column;
} fields[] = {
	{ "title", "title", "title_folded" },
	{ "description", "description", "description_folded" },
	{ "priority", "priority", NULL },
	{ "assigneeId", "assignee_id", NULL },
	{ "statusId", "status_id", NULL },
	{ "labels", "labels", NULL },
	{ "dueDate", "due_date", NULL },
	{ "estimate", "estimate", NULL },
	{ "branch", "branch", NULL },
	{ "prUrl", "pr_url", NULL },
};

/* timegm() turns 31 February into a day in March, so the time is printed and compared. */
static const char *
check_time(struct arena *arena, struct str text)
{
	const char *whole = arena_cstr(arena, text), *rest;
	char again[CLOCK_ISO_SIZE];
	struct tm parts = { 0 };
	size_t digits;

	if (strptime(whole, TO_SECONDS, &parts) != NULL && parts.tm_year >= 0) {
		timegm(&parts);
		strftime(again, sizeof(again), TO_SECONDS, &parts);
		rest = str_starts(text, again) ? whole + strlen(again) : "";
		if (rest[0] == '.' && (digits = strspn(rest + 1, STR_DIGITS)) > 0 && digits <= 9)
			rest += 1 + digits;
		if (strcmp(rest, "Z") == 0 && !str_has_nul(text))
			return NULL;
	}
	return "Expected a time in UTC, such as 2027-01-31T09:30:00Z";
}

static const char *
check_url(struct arena *arena, struct str text)
{
	if (!str_starts(text, "https://") && !str_starts(text, "http://"))
		return "Expected an http or https URL";
	return check_text(arena, text);
}

static struct json *
columns_of(struct arena *arena, const struct json *item)
{
	struct json *columns = json_new_object(arena);

	for (size_t i = 0; i < nitems(fields); i++) {
		const struct json *value = json_get(item, fields[i].key);

		if (value == NULL)
			continue;
		json_put(columns, fields[i].column, value);
		if (fields[i].folded_column != NULL)
			json_put_str(columns, fields[i].folded_column,
			    json_is_nothing(value) ? STR_NONE : fold_text(arena, json_str(value)));
	}
	return columns;
}

/* Check the assignee and the status that the columns name.  A new task always needs a status. */
static bool
check_references(struct ws_call *call, struct json *columns, bool is_new)
{
	const char *assignee = json_get_cstr(columns, "assignee_id");
	const char *status = json_get_cstr(columns, "status_id");
	const struct json *found;

	if (assignee != NULL &&
	    store_require(call->store, STATEMENT(member_sql, call->organization, assignee),
		"member_not_found", "assigneeId names no member; see list_members") == NULL)
		return false;
	if (status == NULL && !is_new)
		return true;
	found = store_require(call->store, STATEMENT(status_sql, call->organization, status),
	    "status_not_found",
	    status != NULL ? "statusId names no status; see list_task_statuses" :
			     "There is no backlog status; give a statusId");
	json_put(columns, "status_id", found);
	return found != NULL;
}

static const struct json *
find(struct ws_call *call, const struct json *reference, bool even_deleted)
{
	return store_require(call->store,
	    STATEMENT(find_sql, TASK_PARAMS(call, reference), even_deleted ? "true" : "false"),
	    "task_not_found",
	    arena_printf(call->arena, "Task not found: %s", json_str(reference).ptr));
}

static bool
is_caller(const struct ws_call *call, const struct json *id)
{
	return str_is_nocase(json_str(id), call->user);
}

static bool
owns(const struct ws_call *call, const struct json *task)
{
	return call->is_admin || is_caller(call, json_get(task, "creator"));
}

/* A slug that looks like an ID could never be looked up, so it always gets a suffix. */
static const struct json *
create_one(struct ws_call *call, const struct json *item)
{
	struct json *columns = columns_of(call->arena, item);
	struct str stem = slug_stem(call->arena, json_get_str(item, "title"));

	if (!check_references(call, columns, true))
		return NULL;
	return store_ask(call->store,
	    STATEMENT(create_sql, call->organization, call->user, arena_cstr(call->arena, stem),
		uuid_is_valid(stem) ? "1" : "0", json_text(call->arena, columns).ptr));
}

/* A task's words become an agent's prompt, so taking a task gives no right to change them. */
static bool
may_change(struct ws_call *call, const struct json *task, const struct json *item)
{
	bool is_free = json_is_nothing(json_get(task, "assignee"));
	bool rewords = json_get(item, "title") != NULL || json_get(item, "description") != NULL ||
	    json_get(item, "labels") != NULL;

	if (owns(call, task))
		return true;
	if (json_is_true(json_get(item, "restore")))
		return fail(
		    call->failure, "forbidden", "Only its creator or an admin may restore a task");
	if (!is_caller(call, is_free ? json_get(item, "assigneeId") : json_get(task, "assignee")))
		return fail(call->failure, "forbidden",
		    "Only its creator, its assignee or an admin may change a task; to take one that"
		    " has no assignee, set assigneeId to your own ID, %s",
		    call->user);
	if (rewords && (is_free || json_is_true(json_get(task, "isTaken"))))
		return fail(call->failure, "forbidden",
		    "To change its title, description or labels, have its creator or an admin assign it to you");
	return true;
}

static bool
add_comment(struct ws_call *call, const struct json *task, const struct json *comment)
{
	return store_ask(call->store,
		   STATEMENT(comment_sql, call->organization, json_get_cstr(task, "id"), call->user,
		       json_str(comment).ptr)) != NULL;
}

/* Any member may comment, since any may set an agent to work on a task. */
static const struct json *
update_one(struct ws_call *call, const struct json *item)
{
	bool restores = json_is_true(json_get(item, "restore"));
	struct json *columns = columns_of(call->arena, item);
	const struct json *task, *assignee = json_get(item, "assigneeId");
	const struct json *comment = json_get(item, "comment");

	if (restores)
		json_put(columns, "deleted_at", NULL);
	if (json_count(columns) == 0 && comment == NULL)
		return fail(call->failure, "invalid_arguments", "No field to change was given");
	if ((task = find(call, json_get(item, "taskId"), restores)) == NULL ||
	    (json_count(columns) > 0 && !may_change(call, task, item)) ||
	    !check_references(call, columns, false) ||
	    (comment != NULL && !add_comment(call, task, comment)))
		return NULL;
	if (assignee != NULL &&
	    (owns(call, task) || !str_eq(json_str(assignee), json_get_str(task, "assignee"))))
		json_put_bool(columns, "is_taken", !owns(call, task));
	return store_ask(call->store,
	    STATEMENT(update_sql, json_get_cstr(task, "id"), json_text(call->arena, columns).ptr));
}

static const struct json *
delete_one(struct ws_call *call, const struct json *reference)
{
	const struct json *task = find(call, reference, false);

	if (task == NULL)
		return NULL;
	if (!owns(call, task))
		return fail(
		    call->failure, "forbidden", "Only its creator or an admin may delete a task");
	if (store_ask(call->store, STATEMENT(delete_sql, json_get_cstr(task, "id"))) == NULL)
		return NULL;
	return json_get(task, "id");
}

/* The tool's first argument lists the items. */
static const struct json *
write_all(struct ws_call *call, const struct json *args, const char *key,
    const struct json *(*write)(struct ws_call *, const struct json *item))
{
	struct json *result = json_new_object(call->arena), *written = json_put_array(result, key);

	if (store_begin(call->store, STATEMENT(lock_sql, call->organization)) == NULL)
		return NULL;
	JSON_FOREACH (item, json_get(args, call->tool->args[0].name)) {
		const struct json *one = write(call, item->value);

		if (one == NULL)
			return fail(call->failure, call->failure->code,
			    "%s (at index %zu; nothing was changed)", call->failure->text,
			    json_count(written));
		json_push(written, one);
	}
	return store_commit(call->store) ? result : NULL;
}

static const struct json *
create(struct ws_call *call, const struct json *args)
{
	return write_all(call, args, "created", create_one);
}

static const struct json *
update(struct ws_call *call, const struct json *args)
{
	return write_all(call, args, "updated", update_one);
}

static const struct json *
discard(struct ws_call *call, const struct json *args)
{
	return write_all(call, args, "deleted", delete_one);
}

/* clang-format off */
#define TASK_ARGS(title_flags, optional) \
	{ .name = "title", ARG_TEXT(1, 500, title_flags) }, \
	{ .name = "description", ARG_TEXT(0, 65536, optional), \
	    .description = "What is to be done, in Markdown; the whole text. Never a report." }, \
	{ .name = "priority", .choices = task_priorities }, \
	{ .name = "assigneeId", ARG_ID(optional), .description = "From list_members." }, \
	{ .name = "statusId", ARG_ID(0), .description = "From list_task_statuses." }, \
	{ .name = "labels", ARG_LABELS }, \
	{ .name = "dueDate", .flags = (optional), .check_text = check_time, \
	    .description = "As in 2027-01-31T09:30:00Z." }, \
	{ "estimate", ARG_INTEGER, optional | ARG_RANGE(1, INT32_MAX) }
/* clang-format on */

static const struct arg new_task = { .type = ARG_OBJECT,
	.fields = (const struct arg[]){ TASK_ARGS(ARG_REQUIRED, 0), { 0 } } };

const struct ws_tool tool_create_task = {
	.name = "create_task",
	.title = "Create tasks",
	.description =
	    "Create tasks: all of them, or none. They start in the backlog unless given a status.",
	.args = (const struct arg[]){ { .name = "tasks", ARG_BATCH(BATCH_MAX, &new_task) }, { 0 } },
	.output_schema = OUT_SUMMARIES("created"),
	.resource = "task",
	.writes = true,
	.run = create,
};

static const struct arg change_fields[] = {
	{ .name = "taskId", ARG_REFERENCE },
	{ .name = "comment",
	    ARG_TEXT(1, 16384, 0),
	    .description = "A report or a remark to add, in Markdown." },
	TASK_ARGS(0, ARG_CLEARABLE),
	{ .name = "branch", ARG_TEXT(1, 255, ARG_CLEARABLE) },
	{ .name = "prUrl", .flags = ARG_CLEARABLE | ARG_UP_TO(2000), .check_text = check_url },
	{ .name = "restore", .type = ARG_BOOLEAN, .description = "Bring back a deleted task." },
	{ 0 },
};
static const struct arg change = { .type = ARG_OBJECT, .fields = change_fields };

const struct ws_tool tool_update_task = {
	.name = "update_task",
	.title = "Update tasks",
	.description =
	    "Change tasks: all of them, or none. Report progress with comment: description"
	    " replaces the requirements. An absent field stays, null clears it, and"
	    " labels replaces the list. Open to a task's creator, its assignee and admins;"
	    " anyone may comment, or take a task that has no assignee.",
	.args = (const struct arg[]){ { .name = "updates", ARG_BATCH(BATCH_MAX, &change) }, { 0 } },
	.output_schema = OUT_SUMMARIES("updated"),
	.resource = "task",
	.writes = true,
	.destructive = true,
	.run = update,
};

static const struct arg to_delete = { ARG_REFERENCE };

const struct ws_tool tool_delete_task = {
	.name = "delete_task",
	.title = "Delete tasks",
	.description = "Delete tasks: all of them, or none. Open to a task's creator and admins."
		       " update_task with restore brings one back.",
	.args =
	    (const struct arg[]){ { .name = "taskIds", ARG_BATCH(BATCH_MAX, &to_delete) }, { 0 } },
	.output_schema = OUT_OBJECT(OUT_LIST("deleted", OUT_STRING)),
	.resource = "task",
	.writes = true,
	.destructive = true,
	.run = discard,
};
