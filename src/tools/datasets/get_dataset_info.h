#pragma once

#include "service/tool.h"

/* For create_dataset, which answers as this does. */
extern const struct tool tool_get_dataset_info;
