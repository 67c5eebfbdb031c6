#pragma once

#include "cli/settings.h"

/* Print how to start facetd with this configuration, and what people need in order to connect. */
void setup_print_next_steps(struct arena *, const struct settings *, const char *config_path);
