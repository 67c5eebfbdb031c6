#include "service/oauth/html.h"
#include "base/log.h"

static void
add_text(struct buf *out, struct str rest)
{
	while (rest.len > 0) {
		int32_t code;
		struct str character = str_take_character(&rest, &code);

		if (str_code_misleads(code))
			buf_puts(out, "\xef\xbf\xbd");
		else if (code < 0x80 && strchr("&<>\"'", code) != NULL)
			buf_printf(out, "&#%d;", code);
		else
			buf_add(out, character);
	}
}

void
html_add(struct buf *out, const char *markup, ...)
{
	struct str rest = str_from(markup), plain;
	va_list args;

	va_start(args, markup);
	while (str_cut(rest, "%", &plain, &rest)) {
		buf_add(out, plain);
		if (str_starts(rest, "s")) {
			add_text(out, str_from(va_arg(args, const char *)));
			rest = str_slice(rest, 1, rest.len);
		} else if (str_starts(rest, ".*s")) {
			size_t len = (size_t)va_arg(args, int);

			add_text(out, (struct str){ va_arg(args, const char *), len });
			rest = str_slice(rest, 3, rest.len);
		} else {
			log_fatal("markup has an unknown conversion");
		}
	}
	buf_add(out, plain);
	va_end(args);
}
