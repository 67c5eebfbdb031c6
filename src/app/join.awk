# Prints page.html with the files of STYLES, CHART_JS and SCRIPTS in place of the lines that name them.

function fail(message) {
	print message >"/dev/stderr"
	exit 1
}

function print_files(list,    paths, count, i, line, status) {
	count = split(list, paths)
	for (i = 1; i <= count; i++) {
		while ((status = getline line <paths[i]) > 0) {
			if (tolower(line) ~ /<\/(script|style)|<!--/)
				fail(paths[i] ": has text that would end its element in the page")
			print line
		}
		if (status < 0)
			fail(paths[i] ": cannot be read")
		close(paths[i])
	}
}

/^[ \t]*\/\* STYLES \*\/$/ { print_files(STYLES); next }
/^[ \t]*\/\* CHART_JS \*\/$/ { print_files(CHART_JS); next }
/^[ \t]*\/\* SCRIPTS \*\/$/ { print_files(SCRIPTS); next }
{ print }
