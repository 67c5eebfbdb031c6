#include <stdio.h>

#include <utf8proc.h>

#include "cli/terminal.h"

const char *
terminal_safe(struct arena *arena, struct str text)
{
	struct buf out = { .arena = arena };

	for (int32_t code; text.len > 0;) {
		struct str character = str_take_character(&text, &code);

		if (str_code_misleads(code))
			buf_printf(&out, "\\u%04x", code < 0 ? 0xfffd : (unsigned)code);
		else
			buf_add(&out, character);
	}
	return buf_str(&out).ptr;
}

int
terminal_width(const char *text)
{
	int width = 0;
	int32_t code;

	while (*text != '\0') {
		text += utf8proc_iterate((const uint8_t *)text, -1, &code);
		width += utf8proc_charwidth(code);
	}
	return width;
}

void
terminal_cell(const char *text, int width)
{
	printf("%s%*s", text, width - terminal_width(text) + TERMINAL_GAP, "");
}

void
terminal_word(const char *word, int indent, int *at)
{
	if (*at > indent && *at + 1 + terminal_width(word) > TERMINAL_WIDTH) {
		printf("\n%*s", indent, "");
		*at = indent;
	} else if (*at > indent) {
		putchar(' ');
		++*at;
	}
	fputs(word, stdout);
	*at += terminal_width(word);
}
