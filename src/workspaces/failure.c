#include "workspaces/failure.h"

void *
fail(struct ws_failure *failure, const char *code, const char *format, ...)
{
	failure->code = code;
	failure->text = FORMAT_ARGS(failure->arena, format);
	return NULL;
}
