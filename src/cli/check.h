/* The parts of `facetd check', and how each tells what it finds. */
#pragma once

#include "cli/runtime.h"

enum verdict {
	PASS,
	NOTE,
	FAIL
};

struct check {
	struct runtime *runtime;
	size_t failures;
};

void check_report(struct check *, enum verdict, const char *format, ...) PRINTF_LIKE(3, 4);

/* A line more, below the last report. */
void check_advise(const char *advice);

void check_tls(struct check *);
void check_sign_in(struct check *);
void check_extensions(struct check *);
