# Writes the table of countries.h from iso_3166-1.json, which has one member to a line.
BEGIN {
	FS = "\""
	split("alpha_2 alpha_3 name official_name common_name everyday_name", keys, " ")

	# English names in wide use that the standard lacks.
	everyday["BN"] = "Brunei"
	everyday["CD"] = "Democratic Republic of the Congo"
	everyday["CI"] = "Ivory Coast"
	everyday["CV"] = "Cape Verde"
	everyday["FM"] = "Micronesia"
	everyday["GB"] = "Great Britain"
	everyday["MK"] = "Macedonia"
	everyday["MM"] = "Burma"
	everyday["MO"] = "Macau"
	everyday["NL"] = "Holland"
	everyday["PS"] = "Palestine"
	everyday["RU"] = "Russia"
	everyday["SZ"] = "Swaziland"
	everyday["TL"] = "East Timor"
	everyday["TR"] = "Turkey"
	everyday["VA"] = "Vatican City"

	print "#include \"filter/terms/countries.h\""
	print "const char *const countries[][COUNTRY_SPELLINGS] = {"
}

NF == 5 { member[$2] = "\"" $4 "\"" }

/}/ && "alpha_2" in member && "alpha_3" in member && "name" in member {
	code = substr(member["alpha_2"], 2, 2)
	if (code in everyday)
		member["everyday_name"] = "\"" everyday[code] "\""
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
