#include <inttypes.h>

#include "workspaces/tasks.h"

#define COMMENTS_SHOWN 20

const char *const task_priorities[] = { "urgent", "high", "medium", "low", "none", NULL };
const struct arg task_label = { ARG_TEXT(1, 100, 0) };

static const char *const status_types[] = { "backlog", "unstarted", "started", "completed",
	"canceled", NULL };

/* clang-format off */

#define FIELDS \
	" 'id', t.id, 'slug', t.slug, 'title', t.title, 'description', t.description," \
	" 'priority', t.priority, 'statusId', s.id, 'statusName', s.name, 'statusType', s.type," \
	" 'assigneeId', a.id, 'assigneeName', a.name, 'creatorId', c.id, 'creatorName', c.name," \
	" 'labels', t.labels, 'dueDate'," SQL_TIME("t.due_date") ", 'estimate', t.estimate,"

#define OUT_FIELDS \
	OUT_TEXT("id") "," OUT_TEXT("slug") "," OUT_TEXT("title") "," OUT_MAYBE("description") "," \
	OUT_TEXT("priority") "," OUT_TEXT("statusId") "," OUT_TEXT("statusName") "," \
	OUT_TEXT("statusType") "," OUT_MAYBE("assigneeId") "," OUT_MAYBE("assigneeName") "," \
	OUT_TEXT("creatorId") "," OUT_MAYBE("creatorName") "," OUT_LIST("labels", OUT_STRING) "," \
	OUT_MAYBE("dueDate") "," OUT_NULLABLE("estimate", "integer") ","

#define JOINS \
	" JOIN statuses s ON s.id = t.status_id JOIN users c ON c.id = t.creator_id" \
	" LEFT JOIN users a ON a.id = t.assignee_id"

static const char get_sql[] =
	"SELECT json_build_object(" FIELDS
	" 'statusColor', s.color, 'assigneeEmail', a.email, 'branch', t.branch, 'prUrl', t.pr_url,"
	" 'startedAt'," SQL_TIME("t.started_at") ", 'completedAt'," SQL_TIME("t.completed_at") ")"
	" FROM tasks t" JOINS " WHERE" SQL_IS_TASK " AND t.deleted_at IS NULL";

/* The offset counts from the newest comment, but a page lists its oldest first. */
static const char comments_sql[] =
	"SELECT json_build_object('commentCount', (SELECT count(*) FROM comments WHERE task_id = $1),"
	" 'comments', coalesce(json_agg(json_build_object('id', m.id, 'authorId', u.id,"
	"  'authorName', u.name, 'body', m.body, 'createdAt'," SQL_TIME("m.created_at") ")"
	"  ORDER BY m.number), '[]'))"
	" FROM (SELECT * FROM comments WHERE task_id = $1 ORDER BY number DESC LIMIT $2 OFFSET $3) AS m"
	" JOIN users u ON u.id = m.author_id";

static const char get_output[] = OUT_OBJECT("\"task\":" OUT_OBJECT(OUT_FIELDS
	OUT_TEXT("statusColor") "," OUT_MAYBE("assigneeEmail") "," OUT_MAYBE("branch") ","
	OUT_MAYBE("prUrl") "," OUT_MAYBE("startedAt") "," OUT_MAYBE("completedAt") ","
	OUT_FIELD("commentCount", "integer") "," OUT_LIST("comments", OUT_OBJECT(
	OUT_TEXT("id") "," OUT_TEXT("authorId") "," OUT_MAYBE("authorName") "," OUT_TEXT("body") ","
	OUT_TEXT("createdAt")))));

static const char list_sql[] =
	"SELECT coalesce(json_agg(json_build_object(" FIELDS " 'deletedAt'," SQL_TIME("t.deleted_at") ")"
	"  ORDER BY t.number DESC), '[]')"
	" FROM (SELECT * FROM tasks WHERE organization_id = $1"
	"  AND ($2::uuid IS NULL OR status_id = $2)"
	"  AND ($3::uuid[] IS NULL OR status_id = ANY ($3))"
	"  AND ($4::text IS NULL OR priority = $4)"
	"  AND ($5::uuid IS NULL OR assignee_id = $5)"
	"  AND ($6::uuid IS NULL OR creator_id = $6)"
	"  AND ($7::text[] IS NULL OR labels @> $7)"
	"  AND ($8::text IS NULL OR title_folded LIKE $8 OR description_folded LIKE $8)"
	"  AND ($9 OR deleted_at IS NULL)"
	"  ORDER BY number DESC LIMIT $10 OFFSET $11) AS t" JOINS;

static const char list_output[] = OUT_OBJECT(
	OUT_LIST("tasks", OUT_OBJECT(OUT_FIELDS OUT_MAYBE("deletedAt"))) "," OUT_PAGING);

static const char of_type_sql[] =
	"SELECT to_json(ARRAY(SELECT id FROM statuses WHERE organization_id = $1 AND type = $2))";

static const char statuses_sql[] =
	"SELECT json_build_object('statuses', coalesce(json_agg(json_build_object('id', id,"
	"  'name', name, 'color', color, 'type', type, 'position', position) ORDER BY position, id), '[]'))"
	" FROM statuses WHERE organization_id = $1";

static const char statuses_output[] = OUT_OBJECT(OUT_LIST("statuses", OUT_OBJECT(
	OUT_TEXT("id") "," OUT_TEXT("name") "," OUT_TEXT("color") "," OUT_TEXT("type") ","
	OUT_FIELD("position", "number"))));

/* clang-format on */

const struct json *
task_read(struct ws_call *call, const struct json *reference)
{
	return store_require(call->store, STATEMENT(get_sql, TASK_PARAMS(call, reference)),
	    "task_not_found", "Task not found");
}

static const struct json *
get(struct ws_call *call, const struct json *args)
{
	struct arena *arena = call->arena;
	const struct json *task = task_read(call, json_get(args, "taskId")), *page;
	int64_t limit = json_int_or(json_get(args, "commentLimit"), COMMENTS_SHOWN);
	int64_t offset = json_int_or(json_get(args, "commentOffset"), 0);
	struct json *result = json_new_object(arena), *whole;

	if (task == NULL)
		return NULL;
	page = store_ask(call->store,
	    STATEMENT(comments_sql, json_get_cstr(task, "id"),
		arena_printf(arena, "%" PRId64, limit), arena_printf(arena, "%" PRId64, offset)));
	json_put(result, "task", whole = json_copy(arena, task));
	JSON_FOREACH (member, page)
		json_add(whole, member->key, member->value);
	return page != NULL ? result : NULL;
}

static const struct arg get_args[] = {
	{ .name = "taskId", ARG_REFERENCE },
	{ "commentLimit", ARG_INTEGER, ARG_RANGE(0, 100), .description = "20 unless given." },
	{ "commentOffset", ARG_INTEGER, ARG_RANGE(0, INT32_MAX),
	    .description = "How many of the newest comments to pass over." },
	{ 0 },
};

const struct ws_tool tool_get_task = {
	.name = "get_task",
	.title = "Get a task",
	.description = "Read one task in full, with its latest comments.",
	.args = get_args,
	.output_schema = get_output,
	.resource = "task",
	.run = get,
};

static const char *
person(
    const struct ws_call *call, const struct json *args, const char *id_key, const char *self_key)
{
	const char *id = json_get_cstr(args, id_key);

	return id == NULL && json_is_true(json_get(args, self_key)) ? call->user : id;
}

/* The best index depends on the values, so the planner is given each, and plans anew each time. */
static const struct json *
list(struct ws_call *call, const struct json *args)
{
	struct arena *arena = call->arena;
	const char *type = json_get_cstr(args, "statusType");
	const struct json *of_type = type != NULL ?
	    store_ask(call->store, STATEMENT(of_type_sql, call->organization, type)) :
	    NULL;
	const char *params[] = { call->organization, json_get_cstr(args, "statusId"),
		store_array(arena, of_type), json_get_cstr(args, "priority"),
		person(call, args, "assigneeId", "assignedToMe"),
		person(call, args, "creatorId", "createdByMe"),
		store_array(arena, json_get(args, "labels")),
		store_pattern(arena, json_get(args, "search")),
		json_is_true(json_get(args, "includeDeleted")) ? "true" : "false",
		page_limit(arena, args), page_offset(arena, args) };

	if (type != NULL && of_type == NULL)
		return NULL;
	return page_of(
	    arena, "tasks", store_ask(call->store, PG_STATEMENT(list_sql, params)), args);
}

static const struct arg list_args[] = {
	{ .name = "statusId", ARG_ID(0) },
	{ .name = "statusType", .choices = status_types },
	{ .name = "priority", .choices = task_priorities },
	{ .name = "assigneeId", ARG_ID(0) },
	{ .name = "assignedToMe", .type = ARG_BOOLEAN },
	{ .name = "creatorId", ARG_ID(0) },
	{ .name = "createdByMe", .type = ARG_BOOLEAN },
	{ .name = "labels", ARG_LABELS, .description = "A task must have them all." },
	{ .name = "search",
	    ARG_TEXT(0, 500, 0),
	    .description = "Literal text in the title or description, in any case." },
	{ .name = "includeDeleted", .type = ARG_BOOLEAN },
	ARG_PAGING,
	{ 0 },
};

const struct ws_tool tool_list_tasks = {
	.name = "list_tasks",
	.title = "List tasks",
	.description = "List the tasks that meet all the filters given, newest first.",
	.args = list_args,
	.output_schema = list_output,
	.resource = "task",
	.run = list,
};

static const struct json *
list_statuses(struct ws_call *call, const struct json *args UNUSED)
{
	return store_ask(call->store, STATEMENT(statuses_sql, call->organization));
}

const struct ws_tool tool_list_task_statuses = {
	.name = "list_task_statuses",
	.title = "List task statuses",
	.description =
	    "List the statuses that a task can have, with the IDs that other tools take.",
	.output_schema = statuses_output,
	.resource = "task",
	.run = list_statuses,
};
