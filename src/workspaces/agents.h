/* The agents that a caller may name.  What each one runs is for the device alone to say. */
#pragma once

#include <stddef.h>

enum agent {
	AGENT_CLAUDE,
	AGENT_CODEX,
	AGENT_GEMINI,
	AGENT_OPENCODE,
	AGENT_COPILOT,
	AGENT_CURSOR,
	AGENT_CHAT,
	AGENT_COUNT
};

static const char *const agent_names[] = { "claude", "codex", "gemini", "opencode", "copilot",
	"cursor-agent", "superset-chat", NULL };
