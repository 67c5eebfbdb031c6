/* The [extensions] section. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct extension_options {
	const char *servers; /* a .mcp.json */
	const char *modules, *prompts; /* folders */
	bool dotted_names; /* default no */
	const char *const *secret_paths; /* the configuration and its secret files, ended by NULL */
};

static inline bool
extension_options_name_any(const struct extension_options *options)
{
	return options->servers != NULL || options->modules != NULL || options->prompts != NULL;
}
