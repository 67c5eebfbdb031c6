# Writes the table of countries.h from iso_3166-1.json, which has one member to a line.
BEGIN {
	FS = "\""
	split("alpha_2 alpha_3 name official_name common_name", keys, " ")
	print "#include \"filter/terms/countries.h\""
	print "const char *const countries[][COUNTRY_SPELLINGS] = {"
}

NF == 5 { member[$2] = "\"" $4 "\"" }

/}/ && "alpha_2" in member && "alpha_3" in member && "name" in member {
	printf "\t{"
	for (i = 1; i in keys; i++)
		printf " %s,", (keys[i] in member ? member[keys[i]] : "NULL")
	print " },"
	split("", member)
	count++
}

END {
	print "};"
	print "const size_t country_count = " count ";"
	if (count < 200) {
		print FILENAME ": not the list of countries that was expected" >"/dev/stderr"
		exit 1
	}
}
