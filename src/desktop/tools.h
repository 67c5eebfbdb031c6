/* The tools.  Each returns its text; or NULL, with the call's error set. */
#pragma once

#include "desktop/page.h"
#include "mcp/server/server.h"

struct desktop_tool {
	const char *name, *title, *description;
	const struct arg *args;
	bool acts; /* on the page, which may then do anything that a person could have it do */
	bool gives_png; /* so its text is base64 */
	bool runs_on_blocked_site;
	bool is_retried; /* since the last call may have begun a navigation, which ends scripts */
	const char *(*run)(struct desktop_call *, const struct json *args);
};

extern const struct desktop_tool tool_take_screenshot, tool_inspect_dom, tool_get_console_logs,
    tool_get_window_info, tool_click, tool_type_text, tool_send_keys, tool_navigate,
    tool_evaluate_js;

/* clang-format off */
#define ARG_SELECTOR \
	{ "selector", ARG_STRING, ARG_RANGE(1, 10000), \
	  .description = "CSS. Shadow roots and frames are searched too; `a >>> b` looks inside a." }
#define ARG_DIALOG \
	{ "acceptDialog", ARG_BOOLEAN, \
	  .description = "Answer a confirm() with OK. Otherwise it is dismissed." }
/* clang-format on */

struct mcp_server *tools_server_new(struct desktop_page *, bool allows_evaluate);
