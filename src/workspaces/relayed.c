/* The tools that a device answers.  It checks their arguments again, by these same tables. */
#include "workspaces/agents.h"
#include "workspaces/protocol.h"
#include "workspaces/relay.h"
#include "workspaces/tasks.h"

#define BATCH_MAX 5

#define ARG_DEVICE \
	{ \
		.name = "deviceId", ARG_TEXT(1, 200, ARG_REQUIRED), \
		.description = "One of your own, from list_devices." \
	}
#define ARG_RETRY \
	{ \
		.name = "idempotencyKey", ARG_TEXT(1, 200, 0), \
		.description = \
		    "A call that repeats this key gets the first one's result, and does not run again." \
	}
#define ARG_NAME(flags) ARG_TEXT(1, 200, flags)

static const struct arg device_alone[] = { ARG_DEVICE, { 0 } };

const struct ws_tool tool_list_projects = {
	.name = "list_projects",
	.title = "List projects",
	.description = "List the git repositories that are registered on a device.",
	.args = device_alone,
	.resource = "device",
	.run = relay,
};

const struct ws_tool tool_list_workspaces = {
	.name = "list_workspaces",
	.title = "List workspaces",
	.description = "List the workspaces of all the projects on a device.",
	.args = device_alone,
	.resource = "device",
	.run = relay,
};

const struct ws_tool tool_get_app_context = {
	.name = "get_app_context",
	.title = "Get the current workspace",
	.description = "Say which workspace a device shows its owner.",
	.args = device_alone,
	.resource = "device",
	.run = relay,
};

const struct ws_tool tool_get_workspace_details = {
	.name = "get_workspace_details",
	.title = "Get a workspace's tabs",
	.description =
	    "List a workspace's tabs and panes. An agent's pane is `working` while it runs,"
	    " and `review` once it has ended.",
	.args = (const struct arg[]){ ARG_DEVICE, { .name = "workspaceId", ARG_NAME(ARG_REQUIRED) },
	    { 0 } },
	.resource = "device",
	.run = relay,
};

static const struct arg new_fields[] = {
	{ .name = "name", ARG_NAME(0), .description = "Its label; the branch unless given." },
	{ .name = "branchName",
	    ARG_TEXT(1, 1000, 0),
	    .description = "Tidied into a legal name; a random word unless given." },
	{ .name = "baseBranch",
	    ARG_TEXT(1, 255, 0),
	    .description = "Where a new branch starts; the project's usual base unless given." },
	{ 0 },
};
static const struct arg new_workspace = { .type = ARG_OBJECT, .fields = new_fields };

static const struct arg create_args[] = {
	ARG_DEVICE,
	{ .name = "projectId", ARG_NAME(ARG_REQUIRED), .description = "From list_projects." },
	{ .name = "workspaces", ARG_BATCH(BATCH_MAX, &new_workspace) },
	ARG_RETRY,
	{ 0 },
};

const struct ws_tool tool_create_workspace = {
	.name = "create_workspace",
	.title = "Create workspaces",
	.description =
	    "Make git worktrees, each on a branch of its own, and answer once they exist."
	    " A branch that exists, here or on origin, keeps its commits; one that already has a"
	    " worktree gets that one back.",
	.args = create_args,
	.resource = "device",
	.writes = true,
	.run = relay,
};

static const struct arg renaming_fields[] = {
	{ .name = "workspaceId", ARG_ID(ARG_REQUIRED) },
	{ .name = "name", ARG_NAME(ARG_REQUIRED) },
	{ 0 },
};
static const struct arg renaming = { .type = ARG_OBJECT, .fields = renaming_fields };

const struct ws_tool tool_update_workspace = {
	.name = "update_workspace",
	.title = "Rename workspaces",
	.description = "Change workspaces' labels. Their branches and folders stay.",
	.args = (const struct arg[]){ ARG_DEVICE,
	    { .name = "updates", ARG_BATCH(BATCH_MAX, &renaming) }, ARG_RETRY, { 0 } },
	.resource = "device",
	.writes = true,
	.idempotent = true,
	.run = relay,
};

static const struct arg to_delete = { ARG_ID(0) };

static const struct arg delete_args[] = {
	ARG_DEVICE,
	{ .name = "workspaceIds", ARG_BATCH(BATCH_MAX, &to_delete) },
	{ .name = "force",
	    .type = ARG_BOOLEAN,
	    .description =
		"Despite uncommitted work or a running agent. Only if the user has said so." },
	ARG_RETRY,
	{ 0 },
};

const struct ws_tool tool_delete_workspace = {
	.name = "delete_workspace",
	.title = "Delete workspaces",
	.description =
	    "End workspaces' terminals and remove their folders. Their branches stay. One"
	    " with uncommitted work, or a running agent or program, is refused. Files that git"
	    " cannot restore, such as .env, are kept for " TRASH_DAYS " days in the trashPath.",
	.args = delete_args,
	.resource = "device",
	.writes = true,
	.destructive = true,
	.run = relay,
};

static const struct json *
relay_switch(struct ws_call *call, const struct json *args)
{
	if (json_get(args, "workspaceId") == NULL && json_get(args, "workspaceName") == NULL)
		return fail(
		    call->failure, "invalid_arguments", "Give workspaceId or workspaceName");
	return relay(call, args);
}

static const struct arg switch_args[] = {
	ARG_DEVICE,
	{ .name = "workspaceId", ARG_ID(0) },
	{ .name = "workspaceName",
	    ARG_NAME(0),
	    .description = "Or its whole name or branch, in any case." },
	ARG_RETRY,
	{ 0 },
};

const struct ws_tool tool_switch_workspace = {
	.name = "switch_workspace",
	.title = "Switch workspace",
	.description = "Make a workspace the one that a device shows its owner.",
	.args = switch_args,
	.resource = "device",
	.writes = true,
	.idempotent = true,
	.run = relay_switch,
};

static const struct json *
relay_with_task(struct ws_call *call, const struct json *args)
{
	return call_check_scope(call, "task", "read") ? relay(call, args) : NULL;
}

static const struct arg start_args[] = {
	ARG_DEVICE,
	{ .name = "taskId", ARG_ID(ARG_REQUIRED), .description = "Its ID, not its slug." },
	{ .name = "workspaceId", ARG_NAME(ARG_REQUIRED) },
	{ .name = "paneId",
	    ARG_NAME(0),
	    .description = "Start beside this pane, and not in a new tab." },
	{ .name = "agent", .choices = agent_names, .description = "claude unless given." },
	ARG_RETRY,
	{ 0 },
};

const struct ws_tool tool_start_agent_session = {
	.name = "start_agent_session",
	.title = "Start an agent",
	.description = "Start a coding agent on a task, in a terminal of a workspace.",
	.args = start_args,
	.resource = "device",
	.writes = true,
	.destructive = true,
	.run = relay_with_task,
};
