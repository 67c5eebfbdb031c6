#pragma once

#include "cli/setup/files.h"

/* Name the settings that replacing the configuration would add, change or remove. */
void setup_print_changes(struct arena *, const struct planned_file *config);
