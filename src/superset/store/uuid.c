#include <openssl/evp.h>

#include "base/buf.h"
#include "base/log.h"
#include "superset/store/uuid.h"

const char *
uuid_from_name(struct arena *arena, struct str seed, bool by_sha256, struct str name)
{
	struct buf input = { .arena = arena };
	uint8_t digest[EVP_MAX_MD_SIZE];

	EVP_Digest(seed.ptr, seed.len, digest, NULL, by_sha256 ? EVP_sha256() : EVP_md5(), NULL);
	buf_add(&input, (struct str){ (char *)digest, UUID_BYTES });
	buf_add(&input, name);
	if (!EVP_Digest(input.data, input.len, digest, NULL, EVP_md5(), NULL))
		log_fatal("OpenSSL lacks MD5");
	return uuid_of_bytes(arena, 3, digest);
}
