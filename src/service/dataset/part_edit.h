/* The tools that create, update and delete a dataset's metrics and calculated columns. */
#pragma once

#include "service/changes.h"
#include "service/dataset/change.h"
#include "service/dataset/part.h"

/* clang-format off */

/* `noun' is that of the part's kind. */
#define PART_CHOICE_ARG(noun) \
	{ noun, ARG_IDENTIFIER, ARG_REQUIRED | ARG_STRICT, .description = "Its name, ID or UUID. Digits mean an ID." }

/* What the six tools have in common, as members of a `struct tool'. */
#define PART_TOOL \
	.method = "write", .class_name = "Dataset", .writes = WRITES_DATASETS, \
	.needs_data_model = true, .is_unlisted = true, .identity_fields = WORDS("dataset_id")

/* clang-format on */

struct reply part_create(struct call *, const struct json *request, const struct part_kind *);
struct reply part_update(struct call *, const struct json *request, const struct part_kind *);
struct reply part_delete(struct call *, const struct json *request, const struct part_kind *);
