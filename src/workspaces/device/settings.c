#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "auth/provider.h"
#include "workspaces/command.h"
#include "workspaces/device/settings.h"
#include "workspaces/keys.h"

#define SETTING(...) CONFIG_ROW(struct device_settings, __VA_ARGS__)
#define PRESET(name, agent) SETTING("agents", name, TEXT, presets[agent])

/* No default turns off an agent's questions: any member can write the text that it is given. */
const struct config_row device_settings_table[] = {
	{ SETTING("server", "url", TEXT, url), .required = "the server's URL, https://HOST" },
	{ SETTING("server", "key_file", SECRET_FILE, key),
	    .required = "the path of a file that holds what `admin device add` printed" },
	{ SETTING("server", "ca_file", SECRET_FILE, ca) },

	{ SETTING("workspaces", "root", TEXT, root), .fallback = "~/.superset/worktrees" },
	{ SETTING("workspaces", "state", TEXT, state), .fallback = "~/.local/state/" CONFIG_NAME },
	{ SETTING("workspaces", "tmux_socket", TEXT, tmux_socket), .fallback = CONFIG_NAME },
	{ SETTING("workspaces", "teardown_timeout", INTEGER, teardown_timeout), .fallback = "60",
	    .min = 1, .max = 3600 },

	{ PRESET("claude", AGENT_CLAUDE), .fallback = "claude" },
	{ PRESET("codex", AGENT_CODEX), .fallback = "codex" },
	{ PRESET("gemini", AGENT_GEMINI), .fallback = "gemini --prompt-interactive" },
	{ PRESET("opencode", AGENT_OPENCODE), .fallback = "opencode --prompt" },
	{ PRESET("copilot", AGENT_COPILOT), .fallback = "copilot --interactive" },
	{ PRESET("cursor-agent", AGENT_CURSOR), .fallback = "cursor-agent" },
	{ PRESET("superset-chat", AGENT_CHAT) },
	{ 0 },
};

static void
settle_folder(struct arena *arena, struct config *config, const char *home, const char **field)
{
	if (str_starts(str_from(*field), "~/"))
		*field = arena_printf(arena, "%s%s", home, *field + 1);
	else if (!str_starts(str_from(*field), "/"))
		config_refuse(config, field, "must begin with / or ~/");
}

static void
settle_server(struct arena *arena, struct config *config, struct device_settings *s)
{
	struct str url = str_trim(str_from(s->url), "/");

	s->key = str_trim(s->key, STR_BLANKS);
	if (s->key.len > 0 &&
	    (!str_starts(s->key, KEY_OF_DEVICE) ||
		!str_is_made_of(arena_cstr(arena, s->key), STR_LETTERS STR_DIGITS "_-")))
		config_refuse(config, &s->key,
		    "must name a file that holds only a device's key, which begins " KEY_OF_DEVICE);
	if (s->url == NULL)
		return;
	if (!provider_url_is_safe(url) || strpbrk(s->url, "?#") != NULL)
		config_refuse(config, &s->url,
		    "must be an https URL with no user, query or fragment; http will do only on loopback");
	s->url = arena_cstr(
	    arena, str_slice(url, 0, url.len - (str_ends(url, "/mcp") ? strlen("/mcp") : 0)));
}

struct device_settings *
device_settings_load(struct arena *arena, const char *path)
{
	struct device_settings *s = ARENA_NEW(arena, struct device_settings);
	struct config *config;

	if ((s->home = getenv("HOME")) == NULL || s->home[0] != '/') {
		warnx("HOME is not set to an absolute path");
		return NULL;
	}
	if (path == NULL)
		path = arena_printf(arena, "%s/.config/" CONFIG_NAME "/device.conf", s->home);
	config = config_read(arena, path, device_settings_table, s);
	settle_server(arena, config, s);
	settle_folder(arena, config, s->home, &s->root);
	settle_folder(arena, config, s->home, &s->state);
	if (!str_is_made_of(s->tmux_socket, STR_LETTERS STR_DIGITS "_-"))
		config_refuse(
		    config, &s->tmux_socket, "must be a name of letters, digits, - and _");
	if (config_errors(config) == NULL)
		return s;
	fprintf(stderr, "%s\n", config_errors(config));
	return NULL;
}
