/* For the files of base/ that call json-c. */
#pragma once

#include <json-c/json_object.h>

#include "base/json.h"

/* NULL for null, as json-c has it. */
struct json_object *json_node(const struct json *);
