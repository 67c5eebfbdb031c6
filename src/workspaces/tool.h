/* The tools, and the kinds of argument that they share. */
#pragma once

#include "workspaces/call.h"

struct ws_tool {
	const char *name, *title, *description;
	const struct arg *args;
	const char *output_schema; /* NULL for those that a device answers */
	const char *resource; /* as scopes name it */
	bool writes, destructive, idempotent;

	/* Gets valid arguments only.  NULL, with the call's failure set, if it fails. */
	const struct json *(*run)(struct ws_call *, const struct json *args);
};

extern const struct ws_tool tool_create_task, tool_update_task, tool_delete_task, tool_list_tasks,
    tool_get_task, tool_list_task_statuses, tool_list_members, tool_list_devices,
    tool_list_projects, tool_list_workspaces, tool_create_workspace, tool_update_workspace,
    tool_delete_workspace, tool_switch_workspace, tool_get_app_context, tool_get_workspace_details,
    tool_start_agent_session;

/* A clean copy; or NULL, with the failure set. */
const struct json *tool_validate(
    const struct ws_tool *, const struct json *args, struct ws_failure *);

/* A server of all the tools.  Free it only after its tasks have ended. */
struct mcp_server *tool_server_new(struct ws_service *);

/* PostgreSQL and other programs' arguments can hold no NUL. */
const char *check_text(struct arena *, struct str);
const char *check_id(struct arena *, struct str);

#define ARG_TEXT(least, most, more) \
	.type = ARG_STRING, .flags = ARG_HAS_MAX | ((least) > 0 ? ARG_HAS_MIN : 0) | (more), \
	.min = (least), .max = (most), .check_text = check_text
#define ARG_ID(more) .type = ARG_STRING, .flags = (more), .check_text = check_id
#define ARG_BATCH(most, each) \
	.type = ARG_LIST, .flags = ARG_REQUIRED | ARG_RANGE(1, most), .item = (each)

#define PAGE_SIZE 50
/* clang-format off */
#define ARG_PAGING \
	{ "limit", ARG_INTEGER, ARG_RANGE(1, 100), .description = "50 unless given." }, \
	{ "offset", ARG_INTEGER, ARG_RANGE(0, INT32_MAX) }
/* clang-format on */

/* Pieces of output schemas. */
#define OUT_OBJECT(fields) "{\"type\":\"object\",\"properties\":{" fields "}}"
#define OUT_LIST(name, item) "\"" name "\":{\"type\":\"array\",\"items\":" item "}"
#define OUT_STRING "{\"type\":\"string\"}"
#define OUT_FIELD(name, type) "\"" name "\":{\"type\":\"" type "\"}"
#define OUT_TEXT(name) OUT_FIELD(name, "string")
#define OUT_NULLABLE(name, type) "\"" name "\":{\"type\":[\"" type "\",\"null\"]}"
#define OUT_MAYBE(name) OUT_NULLABLE(name, "string")
#define OUT_PAGING OUT_FIELD("count", "integer") "," OUT_FIELD("hasMore", "boolean")

/* A statement's LIMIT and OFFSET.  It reads one row more than the page has. */
const char *page_limit(struct arena *, const struct json *args);
const char *page_offset(struct arena *, const struct json *args);

/* {key: rows, count, hasMore}; NULL if the rows are. */
const struct json *page_of(
    struct arena *, const char *key, const struct json *rows, const struct json *args);
