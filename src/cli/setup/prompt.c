#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/setup/prompt.h"

static int
open_terminal(void)
{
	return isatty(STDIN_FILENO) ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) :
				      open("/dev/tty", O_RDWR | O_NOCTTY | O_CLOEXEC);
}

bool
prompt_has_terminal(void)
{
	int fd = open_terminal();

	return fd >= 0 && close(fd) == 0;
}

bool
prompt_agrees(const char *question)
{
	int fd = open_terminal();
	char answer[256];
	ssize_t got;

	if (fd < 0)
		return false;
	dprintf(fd, "%s [y/N] ", question);
	got = read(fd, answer, sizeof(answer));
	close(fd);
	return got > 0 &&
	    str_index_nocase(
		str_trim((struct str){ answer, (size_t)got }, STR_BLANKS), WORDS("y", "yes")) >= 0;
}

struct str
prompt_password(struct arena *arena, const char *question)
{
	return prompt_has_terminal() ? arena_str(arena, str_from(getpass(question))) : STR_NONE;
}
