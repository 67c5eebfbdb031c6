#include <criterion/criterion.h>
#include <criterion/redirect.h>

#include "superset/store/metadata.h"

Test(metadata, a_read_after_the_close_is_logged_once_and_fails_the_call, .init = cr_redirect_stderr)
{
	struct metadata m = { 0 };
	char line[256];

	metadata_close(&m);
	cr_assert_eq(m.error.code, ERROR_NONE);
	cr_expect_null(metadata_read_one(&m, (struct pg_statement){ .sql = "SELECT 1" }).ptr);
	cr_expect_eq(m.error.code, ERROR_METADATA);
	cr_expect_null(m.error.for_caller);
	cr_expect_not(metadata_run_cached(&m, &(struct pg_statement){ .sql = "SELECT 2" }, 1));

	fclose(stderr);
	cr_assert_not_null(fgets(line, sizeof(line), cr_get_redirected_stderr()));
	cr_expect(str_ends(str_from(line),
		      "error: bug: a statement came after its snapshot closed: SELECT 1\n"),
	    "%s", line);
	cr_expect_null(fgets(line, sizeof(line), cr_get_redirected_stderr()));
}
