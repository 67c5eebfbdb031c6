/* Prompts that are Markdown files. */
#pragma once

#include "extension/registry.h"

/*
 * Register each *.md, replacing the earlier ones.  A NULL folder has none.  If the folder
 * cannot be read, nothing changes, and the cause is returned in the arena.
 */
const char *prompt_files_load(struct extension_registry *, struct arena *, const char *folder);
