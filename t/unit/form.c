#include "http/form.h"
#include "support.h"

/* The fields, or the cause. */
static const char *
reading_of(struct str text)
{
	const char *cause;
	const struct json *fields = http_form_read(test_arena(), text, &cause);

	return fields != NULL ? test_json_text(fields) : cause;
}

Test(form, is_decoded_whole_or_refused)
{
	static const char *const rows[][2] = {
		{ "", "{}" },
		{ "a=1&b=x+y%20z%2B", "{'a':'1','b':'x y z+'}" },
		{ "%61=%C3%A9", "{'a':'\xc3\xa9'}" },
		{ "a=b=c;d=e", "{'a':'b=c;d=e'}" },
		{ "&a=&b&&c=1&", "{'c':'1'}" },
		{ "a=100%", "{'a':'100%'}" },
		{ "a=1&a=1", "a parameter is given twice" },
		{ "a=&%61=2", "a parameter is given twice" },
		{ "a=x%00y", "a parameter is not UTF-8 text" },
		{ "a%00=1", "a parameter is not UTF-8 text" },
		{ "a=%ff", "a parameter is not UTF-8 text" },
	};

	for (size_t i = 0; i < nitems(rows); i++)
		cr_expect_str_eq(reading_of(str_from(rows[i][0])), rows[i][1], "%s", rows[i][0]);
	cr_expect_str_eq(reading_of(STR("a=x\0y")), "a parameter is not UTF-8 text");
}

Test(form, is_bounded_in_size_and_fields)
{
	struct buf many = { .arena = test_arena() };

	for (int i = 0; i < HTTP_FORM_MAX_FIELDS; i++)
		buf_printf(&many, "%d=&", i);
	cr_expect_str_eq(reading_of(buf_str(&many)), "{}");
	buf_puts(&many, "more=");
	cr_expect_str_eq(reading_of(buf_str(&many)), "there are more than 64 parameters");
	cr_expect_str_eq(
	    reading_of(str_printf(test_arena(), "%0*d", HTTP_FORM_MAX_BYTES, 0)), "{}");
	cr_expect_str_eq(reading_of(str_printf(test_arena(), "%0*d", HTTP_FORM_MAX_BYTES + 1, 0)),
	    "the parameters are longer than 16384 bytes");
}

Test(form, is_written_with_nothing_that_could_end_a_value_or_a_header)
{
	cr_expect_str_eq(
	    http_form_write(test_arena(), test_json("{'a':'x&y=#\\r\\n +','b':'-._~'}")),
	    "a=x%26y%3D%23%0D%0A%20%2B&b=-._~");
}
